#pragma once

#include <functional>

#include "core/frameworks/tensorflow/repair/sketch.hpp"

namespace opscope::rewrite {

/// Up to this rank, every kernel of every target takes a tensor.
inline constexpr size_t kPlainRank = 4;

/// The size of one axis, or of several together: a number, times a vector of one that only a run can tell.
struct Size {
  int64_t fixed = 1;
  std::optional<Expr> varying;

  bool is(int64_t size) const { return !varying && fixed == size; }
  /// Throws where it varies, which makes the rule decline.
  int64_t number() const;
  /// As a vector of one int32.
  Expr in(Sketch& sketch) const;
};

using Sizes = std::vector<Size>;

Size operator*(const Size& a, const Size& b);
Size sum(Sketch& sketch, const Size& a, const Size& b);
/// Of the axes [first, last).
Size merged(const Sizes& sizes, size_t first, size_t last);
/// The sizes that broadcasting gives.
Sizes broadcast(Sketch& sketch, Sizes a, Sizes b);
/// With ones in front.
Sizes widened(Sizes sizes, size_t rank);
Expr vectorOf(Sketch& sketch, const Sizes& sizes);
Expr reshaped(Expr x, const Sizes& sizes);

/// The elements of a tensor, and the sizes that they stand for. `elements` itself may have any shape.
struct Shaped {
  Expr elements;
  Sizes sizes;

  /// As [the axes before, the axes from `first` up to `last`, the axes after].
  Expr around(size_t first, size_t last) const;
  /// Hands `around` one axis to `change`, which gives the middle axis that size.
  void changeAxis(size_t axis, const Size& size, const std::function<Expr(Expr)>& change);
  /// Repeats the axes that broadcasting to `wanted` would.
  void spreadTo(const Sizes& wanted);
  /// Puts the axes in that order.
  void permute(const std::vector<int64_t>& order);
  /// The same by transposes of four merged axes.
  void permuteInSteps(const std::vector<int64_t>& wanted);
  Expr tensor() const { return reshaped(elements, sizes); }
};

// These throw where they cannot tell, which makes the rule decline.
Sizes inputSizes(Sketch& sketch, size_t index);
inline Shaped shapedInput(Sketch& sketch, size_t index) { return {sketch.input(index), inputSizes(sketch, index)}; }
std::vector<int64_t> constantIntegers(const Sketch& sketch, size_t index);
/// The one axis that a constant input names, counted from the front.
size_t axisInput(const Sketch& sketch, size_t index, size_t rank);

/// The sizes that an input lists, as a shape or as counts.
Sizes listedSizes(Sketch& sketch, size_t index);

/// 0, 1, ... up to a size, as int32.
Expr placesIn(Sketch& sketch, const Size& size);

}  // namespace opscope::rewrite
