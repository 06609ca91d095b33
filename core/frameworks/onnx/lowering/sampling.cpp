// Ops that read a picture or a volume between its pixels.
#include <algorithm>

#include "core/frameworks/onnx/lowering/windows.hpp"
#include "core/program/ops/indexing.hpp"

namespace opscope::onnx {
namespace {

using ops::BinaryKind;
using ops::UnaryKind;

struct Sampler {
  std::string mode = "linear";
  std::string border = "zeros";
  bool alignsCorners = false;
};

/// One pixel's index along an axis, as a float, and what it counts for.
struct Tap {
  Expr index;
  Expr weight;
};

Expr reflected(const Expr& place, double size, bool alignsCorners) {
  const double first = alignsCorners ? 0 : -0.5;
  const double span = alignsCorners ? size - 1 : size;
  if (span <= 0) return place * 0;
  const Expr within = binary(BinaryKind::FloorMod, place - first, place.like(2 * span));
  return unary(UnaryKind::Abs, within - span) * -1 + (span + first);
}

Expr cubicWeightAt(const Expr& distance, bool isNear) {
  constexpr double kSlope = -0.75;
  return isNear ? (distance * (kSlope + 2) - (kSlope + 3)) * distance * distance + 1
                : (((distance - 5) * distance + 8) * distance - 4) * kSlope;
}

std::vector<Tap> tapsAround(const Expr& place, const std::string& mode) {
  if (mode == "nearest") return {{unary(UnaryKind::Round, place), place.like(1)}};
  const Expr low = unary(UnaryKind::Floor, place);
  const Expr past = place - low;
  const Expr before = past * -1 + 1;
  if (mode.ends_with("linear")) return {{low, before}, {low + 1, past}};
  if (!mode.ends_with("cubic")) fail("it has the unknown mode '{}'", mode);
  return {{low - 1, cubicWeightAt(past + 1, false)},
          {low, cubicWeightAt(past, true)},
          {low + 1, cubicWeightAt(before, true)},
          {low + 2, cubicWeightAt(before + 1, false)}};
}

Tap keptInside(Tap tap, double size, const Sampler& sampler) {
  if (sampler.border == "reflection") tap.index = reflected(tap.index, size, sampler.alignsCorners);
  const Expr inside = clamp(tap.index, 0, size - 1);
  return {inside,
          sampler.border == "zeros" ? select(equal(inside, tap.index), tap.weight, inside.like(0)) : tap.weight};
}

/// Reads x [batch, channels, sizes...] at places in pixels, which are one [batch, ...] for each of its sizes.
/// Gives [batch, channels, ...].
Expr sampled(const Expr& x, const Exprs& places, const Sampler& sampler) {
  if (std::ssize(places) != x.rank() - 2 || places.size() > 3) fail("its coordinates do not fit its input");
  std::vector<Tap> corners{{x.constant(Tensor::scalar(0)), x.like(1)}};
  for (int64_t axis = 0; axis < std::ssize(places); ++axis) {
    const auto size = static_cast<double>(x.dim(axis + 2));
    std::vector<Tap> finer;
    for (const Tap& wanted : tapsAround(places[axis], sampler.mode)) {
      const Tap tap = keptInside(wanted, size, sampler);
      for (const Tap& corner : corners)
        finer.push_back({corner.index * size + cast(tap.index, DType::Int32), corner.weight * tap.weight});
    }
    corners = std::move(finer);
  }
  const Expr pixels = regroup(x, {0, 0, -1});
  Expr sum;
  for (const Tap& corner : corners) {
    const Expr weight = corner.weight.knownShape() == Shape() ? corner.weight : expandDims(corner.weight, 1);
    sum = plusAny(compute(ops::Gather(1), {pixels, corner.index, x.ints({2})}) * weight, sum);
  }
  return sum;
}

/// The grid runs from -1 to 1, and has x first.
Results gridSample(const Call& call) {
  const Node& node = call.node;
  const Sampler sampler{node.stringOr("mode", "linear"), node.stringOr("padding_mode", "zeros"),
                        node.boolOr("align_corners", false)};
  const Expr x = cast(call[0], call[1].dtype());
  const int64_t axes = x.rank() - 2;
  Exprs places;
  for (int64_t axis = 0; axis < axes; ++axis) {
    const auto size = static_cast<double>(x.dim(axis + 2));
    const Expr shifted = squeeze(slice(call[1], -1, axes - 1 - axis, axes - axis), {-1}) + 1;
    places.push_back(sampler.alignsCorners ? shifted / 2 * (size - 1) : (shifted * size - 1) / 2);
  }
  return cast(sampled(x, places, sampler), call[0].dtype());
}

Results affineGrid(const Call& call) {
  const Expr matrices = call[0];
  Shape sizes = call[1].integers();
  if (sizes.size() != 4 && sizes.size() != 5) fail("its size {} is that of no picture or volume", shapeText(sizes));
  sizes.erase(sizes.begin(), sizes.begin() + 2);
  Exprs columns{broadcastTo(matrices.like(1), matrices.ints({elementCount(sizes), 1}))};
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    const auto size = static_cast<double>(sizes[axis]);
    Shape along(sizes.size() - axis, 1);
    along[0] = -1;
    const Expr doubled = reshape(countTo(matrices.like(size)), along) * 2;
    const Expr places =
        call.node.boolOr("align_corners", false) ? doubled / std::max(size - 1, 1.0) - 1 : (doubled + 1) / size - 1;
    columns.insert(columns.begin(), reshape(broadcastTo(places, places.ints(sizes)), {-1, 1}));
  }
  sizes.push_back(std::ssize(sizes));
  sizes.insert(sizes.begin(), -1);
  return reshape(matMul(concat(columns, 1), matrices, false, true), sizes);
}

/// Where each tap of each window lies along one axis before its offset: [height, width, rows, columns].
Expr usualPlaces(const Expr& x, const ops::WindowAxis& axis, int64_t taps, int64_t windows, bool isVertical) {
  const auto steps = [&](int64_t count, int64_t step, size_t at) {
    Shape shape(4, 1);
    shape[at + (isVertical ? 0 : 1)] = count;
    return reshape(countTo(x.like(static_cast<double>(count))), shape) * static_cast<double>(step);
  };
  return steps(taps, axis.dilation, 0) + steps(windows, axis.stride, 2) - static_cast<double>(axis.padBefore);
}

Results deformedConvolution(const Call& call) {
  const Expr x = call[0];
  if (x.rank() != 4) fail("opscope runs it only on pictures");
  const Expr weights = call[1];
  const Sliding sliding = statedSliding(call.node, 2);
  const Shape taps{elementCount({x.dim(0), call.node.intOr("offset_group", 1)}), weights.dim(2), weights.dim(3),
                   call[2].dim(2), call[2].dim(3)};
  const Expr offsets = reshape(call[2], {taps[0], taps[1], taps[2], 2, taps[3], taps[4]});
  Exprs places;
  for (int64_t axis = 0; axis < 2; ++axis) {
    places.push_back(squeeze(slice(offsets, 3, axis, axis + 1), {3}) +
                     usualPlaces(x, sliding.axes[axis], taps[1 + axis], taps[3 + axis], axis == 0));
  }
  Expr patches = sampled(reshape(x, {taps[0], -1, x.dim(2), x.dim(3)}), places, {});
  if (call.optional(4)) patches = patches * expandDims(reshape(call[4], taps), 1);
  const int64_t groups = call.node.intOr("group", 1);
  const int64_t depth = productOf(weights.shape(), 1, 4);
  const Expr sums = matMul(reshape(weights, {groups, -1, depth}), reshape(patches, {x.dim(0), groups, depth, -1}));
  return plusAny(reshape(sums, {x.dim(0), -1, taps[3], taps[4]}),
                 call.optional(3) ? reshape(call[3], {-1, 1, 1}) : Expr());
}

}  // namespace

void addSampling(OpRules& rules) {
  rules["GridSample"] = rules["com.microsoft.GridSample"] = keepingRank(gridSample);
  rules["AffineGrid"] = {affineGrid};
  rules["DeformConv"] = keepingRank(deformedConvolution);
}

}  // namespace opscope::onnx
