#include "core/program/ops/matrix.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "core/program/rules.hpp"

namespace opscope::ops {
namespace {

const Shape& matricesOf(std::span<const Fact> inputs, size_t index) {
  const Shape& shape = shapeOf(inputs, index);
  if (shape.size() < 2) fail("it needs matrices, but input {} is {}", index, shapeText(shape));
  return shape;
}

Shape diagonalsOf(Shape matrices) {
  const int64_t columns = matrices.back();
  matrices.pop_back();
  matrices.back() = std::min(matrices.back(), columns);
  return matrices;
}

/// A key for each axis of one term of an equation: its letter, or under the ellipsis a count back from -1.
std::vector<int64_t> keysOf(std::string_view term, int64_t ellipsisRank) {
  std::vector<int64_t> keys;
  for (size_t i = 0; i < term.size(); ++i) {
    if (term.substr(i).starts_with("...")) {
      for (int64_t axis = -ellipsisRank; axis < 0; ++axis) keys.push_back(axis);
      i += 2;
    } else if (std::isalpha(static_cast<unsigned char>(term[i])) != 0) {
      keys.push_back(term[i]);
    } else if (term[i] != ' ') {
      fail("the term '{}' of its equation holds more than letters and an ellipsis", term);
    }
  }
  return keys;
}

}  // namespace

Shapes BandPart::outputShapes(std::span<const Fact> inputs) const {
  operand(inputs, 2);
  return oneShape(matricesOf(inputs, 0));
}

Shapes SetDiagonal::outputShapes(std::span<const Fact> inputs) const {
  Shape shape = shapeOf(inputs, 0);
  if (shape.empty()) fail("a scalar is no diagonal");
  if (inputs.size() == 1) {
    shape.push_back(shape.back());
    return oneShape(shape);
  }
  requireSameType(inputs, 0, 2);
  const Shape& matrices = matricesOf(inputs, 1);
  if (diagonalsOf(matrices) != shape)
    fail("diagonals of shape {} do not fit {}", shapeText(shape), shapeText(matrices));
  return oneShape(matrices);
}

Shapes Diagonal::outputShapes(std::span<const Fact> inputs) const {
  return oneShape(diagonalsOf(matricesOf(inputs, 0)));
}

EinsumLabels Einsum::labels(const std::vector<Shape>& shapes) const {
  const size_t arrow = equation.find("->");
  std::string_view terms = std::string_view(equation).substr(0, arrow);
  if (arrow == std::string::npos || std::ranges::count(terms, ',') + 1 != std::ssize(shapes)) {
    fail("its equation '{}' needs a term for each of its {} inputs, and an arrow", equation, shapes.size());
  }
  EinsumLabels result;
  std::map<int64_t, size_t> labelOfKey;
  int64_t widestEllipsis = 0;
  for (const Shape& shape : shapes) {
    const std::string_view term = terms.substr(0, terms.find(','));
    terms.remove_prefix(std::min(terms.size(), term.size() + 1));
    const int64_t ellipsisRank = std::ssize(shape) - std::ssize(keysOf(term, 0));
    const std::vector<int64_t> keys = keysOf(term, ellipsisRank);
    if (keys.size() != shape.size()) fail("the term '{}' of its equation does not fit {}", term, shapeText(shape));
    widestEllipsis = std::max(widestEllipsis, ellipsisRank);
    std::vector<size_t>& axes = result.inputs.emplace_back(keys.size());
    for (size_t axis = 0; axis < keys.size(); ++axis) {
      axes[axis] = labelOfKey.try_emplace(keys[axis], labelOfKey.size()).first->second;
      result.sizes.resize(labelOfKey.size(), 1);
      result.sizes[axes[axis]] = broadcastShapes({result.sizes[axes[axis]]}, {shape[axis]})[0];
    }
  }
  for (const int64_t key : keysOf(std::string_view(equation).substr(arrow + 2), widestEllipsis)) {
    const auto label = labelOfKey.extract(key);
    if (!label) fail("the output of its equation '{}' repeats a letter, or has one that no input has", equation);
    result.output.push_back(label.mapped());
  }
  return result;
}

Shapes Einsum::outputShapes(std::span<const Fact> inputs) const {
  requireSameType(inputs, 0, inputs.size());
  std::vector<Shape> shapes(inputs.size());
  for (size_t i = 0; i < shapes.size(); ++i) shapes[i] = shapeOf(inputs, i);
  const EinsumLabels resolved = labels(shapes);
  Shape shape(resolved.output.size());
  std::ranges::transform(resolved.output, shape.begin(), [&](size_t label) { return resolved.sizes[label]; });
  return oneShape(shape);
}

}  // namespace opscope::ops
