#include "core/program/rules.hpp"

namespace opscope::ops {

const Fact& operand(std::span<const Fact> inputs, size_t index) {
  if (index >= inputs.size()) fail("it needs at least {} inputs, but has {}", index + 1, inputs.size());
  return inputs[index];
}

const Shape& shapeOf(std::span<const Fact> inputs, size_t index) { return operand(inputs, index).shape.value(); }

const Shape& shapeOfRank(std::span<const Fact> inputs, size_t index, size_t rank) {
  const Shape& shape = shapeOf(inputs, index);
  if (shape.size() != rank) fail("input {} must have rank {}, but its shape is {}", index, rank, shapeText(shape));
  return shape;
}

std::optional<std::vector<int64_t>> integersOf(std::span<const Fact> inputs, size_t index) {
  const Constant& constant = operand(inputs, index).constant;
  if (!constant) return std::nullopt;
  return constant.tensor().integers();
}

std::optional<int64_t> integerOf(std::span<const Fact> inputs, size_t index) {
  const auto values = integersOf(inputs, index);
  if (!values) return std::nullopt;
  if (values->size() != 1) fail("input {} must hold one number, but holds {}", index, values->size());
  return values->front();
}

void requireSameType(std::span<const Fact> inputs, size_t first, size_t last) {
  for (size_t i = first + 1; i < last; ++i) {
    if (operand(inputs, i).dtype != inputs[first].dtype) {
      fail("its inputs mix {} and {}", dtypeName(inputs[first].dtype), dtypeName(inputs[i].dtype));
    }
  }
}

}  // namespace opscope::ops
