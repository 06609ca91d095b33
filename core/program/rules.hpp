#pragma once

#include "core/program/program.hpp"
#include "core/tensor/error.hpp"

// What shape rules share.
namespace opscope::ops {

/// Throws where the op has no such input.
const Fact& operand(std::span<const Fact> inputs, size_t index);
const Shape& shapeOf(std::span<const Fact> inputs, size_t index);
/// Throws where the input has another rank.
const Shape& shapeOfRank(std::span<const Fact> inputs, size_t index, size_t rank);
/// The elements of a constant input, or nothing where it is not constant.
std::optional<std::vector<int64_t>> integersOf(std::span<const Fact> inputs, size_t index);
/// The only element of a constant input, or nothing where it is not constant.
std::optional<int64_t> integerOf(std::span<const Fact> inputs, size_t index);
/// Throws unless the inputs from `first` up to `last` have one type.
void requireSameType(std::span<const Fact> inputs, size_t first, size_t last);

inline Shapes oneShape(Shape shape) { return std::vector<Shape>{std::move(shape)}; }

}  // namespace opscope::ops
