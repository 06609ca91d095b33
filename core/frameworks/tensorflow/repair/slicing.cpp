// Strided slices, reversals and the rarer gathers, out of plain slices and gathers.
#include <algorithm>
#include <cmath>

#include "core/frameworks/tensorflow/repair/rule.hpp"
#include "core/frameworks/tensorflow/repair/sizes.hpp"
#include "core/program/ops/movement.hpp"
#include "core/tensor/error.hpp"

namespace opscope::rewrite {
namespace {

/// Works out a StridedSlice one entry at a time. Its bounds are ops, which fold away where they are certain.
class StridedSlicer {
 public:
  explicit StridedSlicer(Sketch& sketch)
      : sketch_(sketch), sizes_(inputSizes(sketch, 0)), steps_(constantIntegers(sketch, 3)) {}

  Expr build() {
    size_t untouched = sizes_.size();
    for (size_t entry = 0; entry < steps_.size(); ++entry)
      untouched -= has("ellipsis_mask", entry) || has("new_axis_mask", entry) ? 0 : 1;
    if (untouched > sizes_.size()) fail("it slices more axes than its input has");
    for (size_t entry = 0; entry < steps_.size(); ++entry) {
      if (has("ellipsis_mask", entry)) {
        for (; untouched > 0; --untouched) keepAxis();
      } else if (has("new_axis_mask", entry)) {
        result_.emplace_back();
      } else {
        cutAxis(entry);
      }
    }
    for (; untouched > 0; --untouched) keepAxis();
    Expr x = isCut_ ? slice(sketch_.input(0), concat(begins_), concat(counts_)) : sketch_.input(0);
    for (const auto& [axis, places] : gathers_) x = gather(x, places, axis);
    const bool changesRank = sketch_.node.intOr("new_axis_mask", 0) != 0 || result_.size() != sizes_.size();
    return changesRank ? reshaped(x, result_) : x;
  }

 private:
  bool has(const char* mask, size_t entry) const { return ops::SliceMasks::has(sketch_.node.intOr(mask, 0), entry); }

  void addToSlice(Expr begin, Expr count) {
    begins_.push_back(whole(begin));
    counts_.push_back(whole(count));
  }

  void keepAxis() {
    result_.push_back(sizes_[begins_.size()]);
    addToSlice(sketch_.ints({0}), sketch_.ints({-1}));
  }

  void cutAxis(size_t entry) {
    const auto step = static_cast<double>(steps_[entry]);
    const bool shrinks = has("shrink_axis_mask", entry);
    if (!shrinks && step == 1 && has("begin_mask", entry) && has("end_mask", entry)) return keepAxis();
    const Expr size = real(sizes_[begins_.size()].in(sketch_));
    const auto given = [&](size_t input) {
      const Expr bound = real(part(sketch_.input(input), static_cast<int64_t>(entry)));
      return bound + size * real(compare("Less", bound, 0));
    };
    isCut_ = isCut_ || shrinks || step == 1;
    if (shrinks) return addToSlice(given(1), sketch_.ints({1}));

    const Expr lowest = real(sketch_.ints({step > 0 ? 0 : -1}));
    const Expr highest = size + lowest;
    const auto bound = [&](size_t input, const char* mask, bool isLow) {
      if (has(mask, entry)) return isLow ? lowest : highest;
      return clamped(given(input), lowest, highest);
    };
    const Expr begin = bound(1, "begin_mask", step > 0);
    const Expr span = (bound(2, "end_mask", step < 0) - begin) * (step > 0 ? 1 : -1);
    const Expr count = binary("Maximum", unary("Floor", (span - 0.5) / std::abs(step)) + 1, 0);
    result_.push_back({1, whole(count)});
    if (step == 1) return addToSlice(begin, count);
    gathers_.emplace_back(std::ssize(begins_), begin + countTo(count) * step);
    addToSlice(sketch_.ints({0}), sketch_.ints({-1}));
  }

  Sketch& sketch_;
  Sizes sizes_;
  std::vector<int64_t> steps_;
  std::vector<Expr> begins_;
  std::vector<Expr> counts_;
  std::vector<std::pair<int64_t, Expr>> gathers_;
  Sizes result_;
  bool isCut_ = false;
};

void gatherAxis(Shaped& x, size_t axis, Expr places) {
  x.changeAxis(axis, x.sizes[axis], [&](Expr block) { return gather(block, places, 1); });
}

Results reverse(Sketch& sketch) {
  Shaped x = shapedInput(sketch, 0);
  for (const int64_t named : constantIntegers(sketch, 1)) {
    const size_t axis = normalizeAxis(named, x.sizes.size());
    const Expr size = real(x.sizes[axis].in(sketch));
    gatherAxis(x, axis, size - 1 - countTo(size));
  }
  return x.tensor();
}

Results roll(Sketch& sketch) {
  Shaped x = shapedInput(sketch, 0);
  const std::vector<int64_t> axes = constantIntegers(sketch, 2);
  const Expr shifts = whole(reshape(sketch.input(1), {-1}));
  for (int64_t i = 0; i < std::ssize(axes); ++i) {
    const size_t axis = normalizeAxis(axes[i], x.sizes.size());
    const Size size = x.sizes[axis];
    gatherAxis(x, axis, binary("FloorMod", placesIn(sketch, size) - part(shifts, i), size.in(sketch)));
  }
  return x.tensor();
}

/// Batches are laid end to end along the gathered axis, and each one's indices are moved up to its part.
Results gatherFlat(Sketch& sketch) {
  const Shaped x = shapedInput(sketch, 0);
  const Sizes places = inputSizes(sketch, 1);
  const size_t rank = x.sizes.size();
  const int64_t named = sketch.node.intOr("batch_dims", 0);
  const int64_t batchAxes = named < 0 ? named + std::ssize(places) : named;
  const size_t axis = sketch.node.inputs.size() > 2 ? axisInput(sketch, 2, rank) : 0;
  const bool isPlain = sketch.node.op == "GatherV2" && named == 0 && places.size() == 1 && rank <= kPlainRank;
  if (isPlain || batchAxes < 0 || batchAxes > std::min(std::ssize(places), static_cast<int64_t>(axis))) return {};
  Sizes result = x.sizes;
  result.insert(result.erase(result.begin() + static_cast<ptrdiff_t>(axis)), places.begin() + batchAxes, places.end());
  if (batchAxes == 0) return reshaped(gather(x.around(axis, axis + 1), reshape(sketch.input(1), {-1}), 1), result);

  const Size batch = merged(x.sizes, 0, batchAxes);
  const Size between = merged(x.sizes, batchAxes, axis);
  const Size inner = merged(x.sizes, axis + 1, rank);
  const Size each = merged(places, batchAxes, places.size());
  const auto swapped = [&](Expr block) { return between.is(1) ? block : transpose(block, {1, 0, 2}); };
  const Expr joined = reshaped(swapped(x.around(batchAxes, axis)), {between, batch * x.sizes[axis], inner});
  const Expr starts = reshape(placesIn(sketch, batch) * x.sizes[axis].in(sketch), {-1, 1});
  const Expr moved = reshape(reshaped(whole(sketch.input(1)), {batch, each}) + starts, {-1});
  return reshaped(swapped(reshaped(gather(joined, moved, 1), {between, batch, each * inner})), result);
}

/// For each row of coordinates in the first `depth` of these axes, its place among them all.
Expr flatPlaces(Expr coordinates, const Sizes& sizes, int64_t depth) {
  Sketch& sketch = *coordinates.sketch;
  if (depth < 1 || depth > std::ssize(sizes)) fail("its indices do not fit its input");
  if (depth == 1) return reshape(whole(coordinates), {-1});
  Sizes strides;
  for (int64_t axis = 0; axis < depth; ++axis) strides.push_back(merged(sizes, axis + 1, depth));
  return reduce("Sum", reshape(whole(coordinates), {-1, depth}) * vectorOf(sketch, strides), sketch.ints({1}));
}

Results gatherByCoordinates(Sketch& sketch) {
  const Shaped x = shapedInput(sketch, 0);
  Sizes result = inputSizes(sketch, 1);
  if (result.empty()) return {};
  const int64_t depth = result.back().number();
  const Expr places = flatPlaces(sketch.input(1), x.sizes, depth);
  result.pop_back();
  result.insert(result.end(), x.sizes.begin() + depth, x.sizes.end());
  return reshaped(gather(x.around(0, depth), places, 1), result);
}

Results scatterRows(Sketch& sketch) {
  const Sizes result = listedSizes(sketch, 2);
  const Sizes indices = inputSizes(sketch, 0);
  if (indices.empty() || (result.size() == 2 && indices.size() == 2 && indices[1].is(1))) return {};
  const int64_t depth = indices.back().number();
  const Expr places = reshape(flatPlaces(sketch.input(0), result, depth), {-1, 1});
  const Size inner = merged(result, depth, result.size());
  const Expr rows = reshaped(sketch.input(1), {merged(indices, 0, indices.size() - 1), inner});
  return reshaped(sketch.op("ScatterNd", {places, rows, vectorOf(sketch, {merged(result, 0, depth), inner})}, {}, 1),
                  result);
}

/// Gathers from the plane of the two named axes, once those are at the front.
Results reverseSequences(Sketch& sketch) {
  const Sizes sizes = inputSizes(sketch, 0);
  const size_t batchAxis = normalizeAxis(sketch.node.intOr("batch_dim", 0), sizes.size());
  const size_t timeAxis = normalizeAxis(sketch.node.intOr("seq_dim", 0), sizes.size());
  std::vector<int64_t> order{static_cast<int64_t>(batchAxis), static_cast<int64_t>(timeAxis)};
  for (int64_t axis = 0; axis < std::ssize(sizes); ++axis) {
    if (std::ranges::count(order, axis) == 0) order.push_back(axis);
  }
  Shaped x{sketch.input(0), sizes};
  x.permute(order);
  std::vector<int64_t> back(order.size());
  for (int64_t place = 0; place < std::ssize(order); ++place) back.at(order[place]) = place;
  const Expr steps = real(sizes[timeAxis].in(sketch));
  const Expr times = countTo(steps);
  const Expr left = reshape(real(sketch.input(1)), {-1, 1}) - times;
  const Expr sources = times + real(compare("Greater", left, 0)) * (left - 1 - times);
  const Expr starts = reshape(countTo(sizes[batchAxis].in(sketch)) * steps, {-1, 1});
  x.elements = gather(x.around(0, 2), reshape(sources + starts, {-1}), 1);
  return transpose(x.tensor(), back);
}

}  // namespace

Rules slicingRules() {
  return {
      {{"StridedSlice"}, "as a slice and gathers", [](Sketch& s) -> Results { return StridedSlicer(s).build(); }},
      {{"ReverseV2"}, "as gathers", reverse},
      {{"Roll"}, "as gathers", roll},
      {{"Gather", "GatherV2"}, "by a flat list of indices", gatherFlat},
      {{"GatherNd"}, "by a flat list of indices", gatherByCoordinates},
      {{"ScatterNd"}, "into the rows of a matrix", scatterRows},
      {{"ReverseSequence"}, "as a gather", reverseSequences},
  };
}

}  // namespace opscope::rewrite
