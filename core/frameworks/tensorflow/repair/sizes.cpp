#include "core/frameworks/tensorflow/repair/sizes.hpp"

#include <algorithm>
#include <numeric>

#include "core/formats/reading.hpp"
#include "core/tensor/error.hpp"

namespace opscope::rewrite {

int64_t Size::number() const {
  if (varying) fail("it needs a fixed size");
  return fixed;
}

Expr Size::in(Sketch& sketch) const {
  if (!varying) return sketch.ints({fixed});
  return fixed == 1 ? *varying : *varying * sketch.ints({fixed});
}

Size operator*(const Size& a, const Size& b) {
  const int64_t fixed = elementCount({a.fixed, b.fixed});
  if (a.varying && b.varying) return {fixed, *a.varying * *b.varying};
  return {fixed, a.varying ? a.varying : b.varying};
}

Size sum(Sketch& sketch, const Size& a, const Size& b) {
  return a.varying || b.varying ? Size{1, a.in(sketch) + b.in(sketch)} : Size{a.fixed + b.fixed};
}

Size merged(const Sizes& sizes, size_t first, size_t last) {
  Size product;
  for (size_t axis = first; axis < last; ++axis) product = product * sizes.at(axis);
  return product;
}

Sizes widened(Sizes sizes, size_t rank) {
  if (sizes.size() < rank) sizes.insert(sizes.begin(), rank - sizes.size(), Size{});
  return sizes;
}

Sizes broadcast(Sketch& sketch, Sizes a, Sizes b) {
  a = widened(std::move(a), b.size());
  b = widened(std::move(b), a.size());
  for (size_t axis = 0; axis < a.size(); ++axis) {
    if (a[axis].varying && b[axis].varying) {
      a[axis] = {1, binary("Maximum", a[axis].in(sketch), b[axis].in(sketch))};
    } else if (a[axis].is(1) || (a[axis].varying && !b[axis].is(1))) {
      a[axis] = b[axis];
    }
  }
  return a;
}

Expr vectorOf(Sketch& sketch, const Sizes& sizes) {
  std::vector<Expr> parts;
  std::vector<int64_t> numbers;
  for (const Size& size : sizes) {
    if (size.varying) {
      if (!numbers.empty()) parts.push_back(sketch.ints(numbers));
      numbers.clear();
      parts.push_back(size.in(sketch));
    } else {
      numbers.push_back(size.fixed);
    }
  }
  if (!numbers.empty() || parts.empty()) parts.push_back(sketch.ints(numbers));
  return concat(parts);
}

Expr reshaped(Expr x, const Sizes& sizes) {
  Shape shape;
  for (const Size& size : sizes) shape.push_back(size.varying ? -1 : size.fixed);
  const bool isSettled = std::ranges::count(shape, -1) <= (std::ranges::count(shape, 0) == 0 ? 1 : 0);
  return isSettled ? reshape(x, shape) : reshapeTo(x, {vectorOf(*x.sketch, sizes)});
}

Expr Shaped::around(size_t first, size_t last) const {
  return reshaped(elements, {merged(sizes, 0, first), merged(sizes, first, last), merged(sizes, last, sizes.size())});
}

void Shaped::changeAxis(size_t axis, const Size& size, const std::function<Expr(Expr)>& change) {
  elements = change(around(axis, axis + 1));
  sizes[axis] = size;
}

void Shaped::spreadTo(const Sizes& wanted) {
  Sketch& sketch = *elements.sketch;
  sizes = widened(sizes, wanted.size());
  for (size_t axis = 0; axis < wanted.size(); ++axis) {
    const Size from = sizes[axis];
    const Size& to = wanted[axis];
    const bool isSame = from.varying ? to.varying && from.varying->tensor == to.varying->tensor : !from.is(1);
    if (isSame || to.is(1)) continue;
    const Size copies = from.varying ? Size{1, whole(real(to.in(sketch)) / real(from.in(sketch)))} : to;
    changeAxis(axis, to, [&](Expr x) { return sketch.op("Tile", {x, vectorOf(sketch, {Size{}, copies, Size{}})}); });
  }
}

void Shaped::permute(const std::vector<int64_t>& order) {
  constexpr size_t kMostTransposedAxes = 6;
  if (std::ranges::is_sorted(order)) return;
  if (order.size() > kMostTransposedAxes) return permuteInSteps(order);
  elements = transpose(tensor(), order);
  const Sizes before = sizes;
  for (size_t axis = 0; axis < order.size(); ++axis) sizes.at(axis) = before.at(order[axis]);
}

// Each step brings the next run of axes forward, past those that are in its way.
void Shaped::permuteInSteps(const std::vector<int64_t>& wanted) {
  std::vector<int64_t> order(sizes.size());
  std::iota(order.begin(), order.end(), 0);
  if (!std::ranges::is_permutation(order, wanted)) fail("its order of axes does not fit its input");
  for (ptrdiff_t place = 0; place < std::ssize(order); ++place) {
    const ptrdiff_t first = std::ranges::find(order, wanted[place]) - order.begin();
    if (first == place) continue;
    const ptrdiff_t last =
        std::mismatch(order.begin() + first, order.end(), wanted.begin() + place).first - order.begin();
    const Sizes blocks{merged(sizes, 0, place), merged(sizes, place, first), merged(sizes, first, last),
                       merged(sizes, last, sizes.size())};
    if (!blocks[1].is(1) && !blocks[2].is(1)) elements = transpose(reshaped(elements, blocks), {0, 2, 1, 3});
    std::rotate(order.begin() + place, order.begin() + first, order.begin() + last);
    std::rotate(sizes.begin() + place, sizes.begin() + first, sizes.begin() + last);
  }
}

Sizes inputSizes(Sketch& sketch, size_t index) {
  const Expr x = sketch.input(index);
  const std::optional<size_t> rank = sketch.rank(index);
  const PartialShape& known = sketch.knowledge.certain.factOf(sketch.node.inputs[index]).knownShape();
  if (!known && !rank) fail("it needs the rank of its input {}", index);
  Sizes sizes;
  for (const int64_t size : known ? *known : Shape(*rank, -1))
    sizes.push_back(size >= 0 ? Size{size} : Size{1, sizeOf(x, std::ssize(sizes))});
  return sizes;
}

std::vector<int64_t> constantIntegers(const Sketch& sketch, size_t index) {
  const Tensor value = sketch.constantInput(index);
  if (!value) fail("it needs a constant as its input {}", index);
  return value.integers();
}

size_t axisInput(const Sketch& sketch, size_t index, size_t rank) {
  const std::vector<int64_t> axes = constantIntegers(sketch, index);
  if (axes.size() != 1) fail("it needs one axis as its input {}", index);
  return normalizeAxis(axes[0], rank);
}

Sizes listedSizes(Sketch& sketch, size_t index) {
  const Tensor known = sketch.constantInput(index);
  const Sizes list = inputSizes(sketch, index);
  if (list.size() != 1) fail("it needs a vector as its input {}", index);
  checkRank(list[0].number());
  Sizes sizes(list[0].number());
  for (int64_t i = 0; i < std::ssize(sizes); ++i)
    sizes[i] = known ? Size{known.integerAt(i)} : Size{1, part(whole(sketch.input(index)), i)};
  return sizes;
}

Expr placesIn(Sketch& sketch, const Size& size) { return whole(countTo(size.in(sketch))); }

}  // namespace opscope::rewrite
