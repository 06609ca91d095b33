#include "core/program/ops/movement.hpp"

#include <algorithm>

#include "core/frameworks/onnx/lowering/rule.hpp"
#include "core/program/ops/indexing.hpp"

namespace opscope::onnx {
namespace {

Results transposed(const Call& call) {
  std::vector<int64_t> order = call.node.intsOr("perm");
  if (order.empty()) {
    order = axesBetween(0, call[0].rank());
    std::ranges::reverse(order);
  }
  return transpose(call[0], order);
}

/// Exporters join a tensor of shape [0] to tensors of any rank, and ONNX Runtime lets them.
Results joined(const Call& call) {
  Exprs parts;
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    if (call.nonEmpty(i)) parts.push_back(call[i]);
  }
  return parts.empty() ? call[0] : concat(parts, call.node.intOr("axis", 1));
}

Results parts(const Call& call) {
  const Expr x = call[0];
  const int64_t axis = call.node.intOr("axis", 0);
  const int64_t count = std::ssize(call.node.outputs);
  Expr sizes = call.nonEmpty(1);
  if (const auto stated = call.node.intsOr("split"); !stated.empty()) sizes = x.ints(stated);
  if (!sizes && call.node.version >= 18 && x.dim(axis) % count != 0) {
    Shape uneven(count, x.dim(axis) / count + 1);
    uneven.back() = std::max<int64_t>(0, x.dim(axis) - (count - 1) * uneven.front());
    sizes = x.ints(uneven);
  }
  return sizes ? computeAll(ops::Split(count), {x, x.ints({axis}), sizes}) : split(x, axis, count);
}

/// One element of the starts or the ends, as a vector of int32.
Expr boundAt(const Expr& bounds, int64_t index) {
  Expr bound = slice(bounds, 0, index, index + 1);
  if (bound.isConstant()) return bounds.ints({std::clamp(bound.integers().at(0), -kToTheEnd, kToTheEnd)});
  bound = binary(ops::BinaryKind::Maximum, bound, bound.like(-kToTheEnd));
  return cast(binary(ops::BinaryKind::Minimum, bound, bound.like(kToTheEnd)), DType::Int32);
}

Results sliced(const Call& call) {
  const Expr x = call[0];
  const auto stated = [&](const char* name) {
    const std::vector<int64_t> values = call.node.intsOr(name);
    return x.constant(Tensor::of({std::ssize(values)}, values));
  };
  const Expr starts = call.optional(1) ? call[1] : stated("starts");
  const Expr ends = call.optional(2) ? call[2] : stated("ends");
  const std::vector<int64_t> axes =
      call.integers(3, "axes").value_or(axesBetween(0, std::min(starts.dim(0), x.rank())));
  const std::vector<int64_t> steps = call.integers(4, "steps").value_or(Shape(axes.size(), 1));
  if (steps.size() != axes.size() || starts.dim(0) != std::ssize(axes))
    fail("its starts, axes and steps differ in number");
  if (x.rank() == 0) return x;
  Exprs begin(x.rank(), x.ints({0}));
  Exprs end(x.rank(), x.ints({kToTheEnd}));
  std::vector<int64_t> strides(x.rank(), 1);
  for (int64_t i = 0; i < std::ssize(axes); ++i) {
    const int64_t axis = x.axis(axes[i]);
    begin[axis] = boundAt(starts, i);
    end[axis] = boundAt(ends, i);
    strides[axis] = std::clamp(steps[i], -kToTheEnd, kToTheEnd);
  }
  return compute(ops::StridedSlice(), {x, concat(begin, 0), concat(end, 0), x.ints(strides)});
}

/// Pads one axis with its own elements.
Expr extended(const Expr& x, int64_t axis, int64_t before, int64_t after, const std::string& mode) {
  if (before == 0 && after == 0) return x;
  const int64_t size = x.dim(axis);
  if (size == 0) fail("it cannot pad an empty axis with its own elements");
  Tensor places(DType::Int64, {before + size + after});
  const int64_t period = mode == "wrap" ? size : std::max<int64_t>(2 * size - 2, 1);
  int64_t place = -before;
  for (int64_t& source : places.values<int64_t>()) {
    const int64_t wrapped = (place % period + period) % period;
    source = wrapped < size ? wrapped : period - wrapped;
    if (mode == "edge") source = std::clamp<int64_t>(place, 0, size - 1);
    ++place;
  }
  return gather(x, x.constant(places), axis);
}

/// A negative margin cuts.
Expr padded(Expr x, std::vector<int64_t> margins, const std::string& mode, const Expr& fill) {
  for (int64_t axis = 0; 2 * axis < std::ssize(margins); ++axis) {
    int64_t& before = margins[2 * axis];
    int64_t& after = margins[2 * axis + 1];
    if (std::max(before, after) > kToTheEnd || std::min(before, after) < -kToTheEnd) fail("a padding is out of range");
    if (before < 0 || after < 0) x = slice(x, axis, std::max<int64_t>(-before, 0), after < 0 ? after : kToTheEnd);
    before = std::max<int64_t>(before, 0);
    after = std::max<int64_t>(after, 0);
  }
  if (mode == "constant") return pad(x, margins, fill);
  if (mode != "reflect" && mode != "edge" && mode != "wrap") fail("it has the unknown mode '{}'", mode);
  bool mirrorsOnce = mode == "reflect";
  const Shape sizes = x.knownShape().value_or(Shape(margins.size() / 2, -1));
  for (size_t i = 0; i < margins.size(); ++i)
    mirrorsOnce = mirrorsOnce && (sizes.at(i / 2) < 0 || margins[i] < sizes[i / 2]);
  if (mirrorsOnce)
    return compute(ops::Pad(ops::PadMode::Reflect), {x, x.constant(Tensor::of({std::ssize(sizes), 2}, margins))});
  for (int64_t axis = 0; axis < x.rank(); ++axis) x = extended(x, axis, margins[2 * axis], margins[2 * axis + 1], mode);
  return x;
}

Results padRule(const Call& call) {
  const Expr x = call[0];
  const std::vector<int64_t> pads = call.integers(1, "pads").value_or(call.node.intsOr("paddings"));
  const std::vector<int64_t> axes = call.integers(3, "axes").value_or(axesBetween(0, x.rank()));
  if (pads.size() != 2 * axes.size()) fail("{} paddings do not fit {} axes", pads.size(), axes.size());
  std::vector<int64_t> margins(2 * x.rank());
  for (size_t i = 0; i < axes.size(); ++i) {
    margins[2 * x.axis(axes[i])] = pads[i];
    margins[2 * x.axis(axes[i]) + 1] = pads[axes.size() + i];
  }
  Expr fill = call.nonEmpty(2);
  if (call.node.attribute("value") != nullptr) fill = x.like(call.node.floatOr("value", 0));
  return padded(x, margins, call.node.stringOr("mode", "constant"), fill);
}

Results centreCropOrPad(const Call& call) {
  const Expr x = call[0];
  const std::vector<int64_t> sizes = call[1].integers();
  const std::vector<int64_t> axes = call.node.intsOr("axes", axesBetween(0, x.rank()));
  if (sizes.size() != axes.size()) fail("{} sizes do not fit {} axes", sizes.size(), axes.size());
  elementCount(sizes);  // refuses negative and overflowing sizes
  std::vector<int64_t> margins(2 * x.rank());
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t growth = sizes[i] - x.dim(axes[i]);
    margins[2 * x.axis(axes[i])] = growth / 2;
    margins[2 * x.axis(axes[i]) + 1] = growth - growth / 2;
  }
  return padded(x, margins, "constant", {});
}

Expr blockOf(const Call& call) {
  const int64_t block = call.requiredInt("blocksize");
  if (block < 1 || block > INT16_MAX) fail("its block size {} is out of range", block);
  return call[0].ints({block});
}

Results depthToSpace(const Call& call) {
  const Expr x = call[0];
  const Expr block = blockOf(call);
  const Expr batch = sizeOf(x, 0);
  const Expr channels = sizeOf(x, 1) / (block * block);
  const Expr height = sizeOf(x, 2);
  const Expr width = sizeOf(x, 3);
  const Expr spread =
      call.node.stringOr("mode", "DCR") == "CRD"
          ? transpose(reshape(x, concat({batch, channels, block, block, height, width}, 0)), {0, 1, 4, 2, 5, 3})
          : transpose(reshape(x, concat({batch, block, block, channels, height, width}, 0)), {0, 3, 4, 1, 5, 2});
  return reshape(spread, concat({batch, channels, height * block, width * block}, 0));
}

Results spaceToDepth(const Call& call) {
  const Expr x = call[0];
  const Expr block = blockOf(call);
  const Expr batch = sizeOf(x, 0);
  const Expr channels = sizeOf(x, 1);
  const Expr height = sizeOf(x, 2) / block;
  const Expr width = sizeOf(x, 3) / block;
  const Expr blocks = reshape(x, concat({batch, channels, height, block, width, block}, 0));
  return reshape(transpose(blocks, {0, 3, 5, 1, 2, 4}), concat({batch, channels * block * block, height, width}, 0));
}

Results reverseSequence(const Call& call) {
  return compute(ops::ReverseSequence(call.node.intOr("time_axis", 0), call.node.intOr("batch_axis", 1)),
                 {call[0], call[1]});
}

}  // namespace

void addMovement(OpRules& rules) {
  rules["Transpose"] = {transposed};
  rules["Concat"] = {joined};
  rules["Split"] = keepingRank(parts);
  rules["Slice"] = keepingRank(sliced);
  rules["Pad"] = keepingRank(padRule);
  rules["CenterCropPad"] = keepingRank(centreCropOrPad);
  rules["DepthToSpace"] = {depthToSpace};
  rules["SpaceToDepth"] = {spaceToDepth};
  rules["ReverseSequence"] = {reverseSequence};
}

}  // namespace opscope::onnx
