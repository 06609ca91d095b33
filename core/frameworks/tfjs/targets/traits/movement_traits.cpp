// What tells apart the calls of the ops that reshape, slice, join, gather and scatter.
#include <bit>
#include <cmath>

#include "core/frameworks/tfjs/targets/traits/trait_list.hpp"

namespace opscope::tfjs {
namespace {

/// The survey joins up to this many. The GPU backends work through longer lists in parts.
constexpr int64_t kMostInputs = 33;

void inputCount(TraitList& list) { list.addCount("input-count", std::ssize(list.node.inputs), kMostInputs); }

/// Many kernels return early where there is nothing to do.
void sizeChange(TraitList& list) {
  const std::optional<Shape>& before = list.operand().shape;
  const std::optional<Shape>& after = list.view.output().shape;
  const auto isKept = before && after ? std::optional(elementCount(*before) == elementCount(*after)) : std::nullopt;
  list.addEither("element-count", isKept, "kept", "changed");
}

/// Shows a -1, which stands for the rest, and a 0.
template <size_t kInput>
void leastArgument(TraitList& list) {
  const std::optional<Numbers> values = list.integers(kInput);
  if (values && values->empty()) return;
  list.add("least-argument", values ? TraitValue(std::clamp(std::ranges::min(*values), -1L, 2L)) : TraitValue(1, 2));
}

template <size_t kInput>
void axesInInput(TraitList& list) {
  const bool addsAxis = list.node.op == "ExpandDims";
  addAxisTraits(list, list.integers(kInput), rankOf(addsAxis ? list.view.output() : list.operand()));
}

void axesInAttribute(TraitList& list) {
  const Node& node = list.node;
  const Numbers axes = node.op == "Squeeze" ? node.intsOr("squeeze_dims") : Numbers{node.intOr("axis", 0)};
  addAxisTraits(list, axes, rankOf(node.op == "Pack" ? list.view.output() : list.operand()));
}

void concatenation(TraitList& list) {
  const size_t count = list.node.inputs.size();
  addAxisTraits(list, list.integers(list.node.op == "Concat" ? 0 : count - 1), rankOf(list.operand()));
}

/// Beside a size of 0, a -1 could stand for any size.
void reshaping(TraitList& list) {
  const Numbers sizes = list.integers(1).value_or(Numbers{});
  const bool isAmbiguous = std::ranges::count(sizes, -1) > 0 && std::ranges::count(sizes, 0) > 0;
  list.add("open-size", isAmbiguous ? "ambiguous" : "plain");
}

void unevenSplit(TraitList& list) {
  const std::optional<Numbers> sizes = list.integers(1);
  if (!sizes) return list.add("open-size", {});
  const auto open = std::ranges::find(*sizes, -1);
  if (open != sizes->end()) return list.add("open-size", open == sizes->begin() ? "first" : "later");
  list.add("open-size", "none");
}

void transposition(TraitList& list) {
  const std::optional<Numbers> order = list.integers(1);
  if (!order) return list.add("permutation", {});
  Numbers longAxes;
  std::ranges::copy_if(*order, std::back_inserter(longAxes),
                       [&](int64_t axis) { return sizeOf(list.operand(), axis) != 1; });
  if (std::ranges::is_sorted(*order)) return list.add("permutation", "identity");
  if (*order == Numbers{1, 0}) return list.add("permutation", "matrix");
  if (std::ranges::min(*order) < 0) return list.add("permutation", "negative");
  list.add("permutation", std::ranges::is_sorted(longAxes) ? "reshape" : "real");
}

void padding(TraitList& list) {
  const std::optional<Numbers> pads = list.integers(1);
  const bool isKnown = pads && pads->size() >= 2;
  list.addEither("last-axis", isKnown ? std::optional(pads->back() + (*pads)[pads->size() - 2] > 0) : std::nullopt,
                 "padded", "kept");
  if (list.node.op != "PadV2") return;
  const std::optional<double> value = list.number(2);
  if (!value) return list.add("pad-value", {});
  if (*value == 0) return list.add("pad-value", "zero");
  list.add("pad-value", *value == std::trunc(*value) ? "whole" : "fractional");
}

/// What the entries of a StridedSlice ask for, taken together.
struct SliceUse {
  bool hasNegativeBound = false;
  bool hasBoundBeyond = false;
  bool shrinksFromEnd = false;
  bool shrinksMasked = false;
  int64_t axesNamed = 0;
};

SliceUse sliceUseOf(const TraitList& list, const Numbers& begins, const Numbers& ends) {
  const auto maskOf = [&](std::string_view name) { return static_cast<uint64_t>(list.node.intOr(name, 0)); };
  const uint64_t beginMask = maskOf("begin_mask");
  const uint64_t endMask = maskOf("end_mask");
  const uint64_t ellipsis = maskOf("ellipsis_mask");
  const uint64_t added = maskOf("new_axis_mask");
  const uint64_t shrunk = maskOf("shrink_axis_mask");
  SliceUse use{.axesNamed = std::ssize(begins) - std::popcount(ellipsis | added)};
  int64_t axis = 0;
  for (size_t entry = 0; entry < begins.size(); ++entry) {
    const uint64_t bit = uint64_t{1} << entry;
    if ((ellipsis & bit) != 0) axis = axis - use.axesNamed;  // what follows counts from the end
    if (((ellipsis | added) & bit) != 0) continue;
    const int64_t size = sizeOf(list.operand(), axis++);
    if ((shrunk & bit) != 0) {
      use.shrinksFromEnd = use.shrinksFromEnd || begins[entry] < 0;
      use.shrinksMasked = use.shrinksMasked || ((beginMask | endMask) & bit) != 0;
      continue;
    }
    for (const auto& [bound, mask] : {std::pair{begins[entry], beginMask}, {ends[entry], endMask}}) {
      if ((mask & bit) != 0) continue;
      use.hasNegativeBound = use.hasNegativeBound || bound < 0;
      use.hasBoundBeyond = use.hasBoundBeyond || (size >= 0 && (bound > size || bound < -size));
    }
  }
  return use;
}

void stridedSlice(TraitList& list) {
  const std::optional<Numbers> steps = list.integers(3);
  if (!steps || steps->empty()) return list.add("stepping", {});
  const auto [least, most] = std::ranges::minmax(*steps);
  list.add("stepping", least == 1 && most == 1 ? "plain" : "strided");
  list.add("direction", least < 0 ? "backward" : "forward");
  // Bounds that are computed are taken to be inside the tensor, as they nearly always are.
  const Numbers inside(steps->size(), 0);
  const Numbers begins = list.integers(1).value_or(inside);
  const Numbers ends = list.integers(2).value_or(inside);
  if (begins.size() != steps->size() || ends.size() != steps->size()) return;
  const SliceUse use = sliceUseOf(list, begins, ends);
  const int64_t rank = rankOf(list.operand());
  list.add("bound-sign", use.hasNegativeBound ? "negative" : "positive");
  list.add("bound-reach", use.hasBoundBeyond ? "beyond" : "inside");
  list.add("index-sign", use.shrinksFromEnd ? "negative" : "positive");
  list.add("index-mask", use.shrinksMasked ? "set" : "clear");
  list.add("count-of-axes-left-out",
           rank < 0 ? TraitValue(0, 2) : TraitValue(std::clamp(rank - use.axesNamed, 0L, 2L)));
  const int added = std::popcount(static_cast<uint64_t>(list.node.intOr("new_axis_mask", 0)));
  list.add("rank-with-new-axes", rank < 0 ? TraitValue(1, 4) : TraitValue(std::min(rank + added, 8L)));
}

void gathering(TraitList& list) {
  const std::optional<Numbers> indices = list.integers(1);
  if (indices && !indices->empty() && std::ranges::min(*indices) < 0) list.add("index-sign", "negative");
}

template <size_t kIndices>
void indexDepth(TraitList& list) {
  const int64_t depth = sizeOf(list.view.input(kIndices), -1);
  const int64_t rank = rankOf(list.node.op == "GatherNd" ? list.operand() : list.view.output());
  list.add("index-depth", depth < 0 ? TraitValue(1, 4) : TraitValue(std::min(depth, 7L)));
  list.add("slice-rank", depth < 0 || rank < 0 ? TraitValue(0, 3) : TraitValue(std::clamp(rank - depth, 0L, 3L)));
  list.add("index-list", list.view.input(kIndices).shape && elementCount(*list.view.input(kIndices).shape) == depth
                             ? "single"
                             : "other");
}

void topK(TraitList& list) {
  const std::optional<double> count = list.number(1);
  const int64_t size = sizeOf(list.operand(), -1);
  // WebGL sorts on the GPU only a long axis, for a few results.
  constexpr int64_t kLeastOnGpu = 100000;
  list.addEither("sorted-axis", size >= kLeastOnGpu, "long", "short");
  list.addEither("count-against-size",
                 count && size >= 0 ? std::optional(*count == static_cast<double>(size)) : std::nullopt, "equal",
                 "less");
}

}  // namespace

std::vector<OpTraits> movementTraits() {
  return {
      {{"AddN", "Concat", "ConcatV2", "Pack", "IdentityN", "ShapeN"}, inputCount},
      {{"Slice", "StridedSlice", "Tile", "BroadcastTo", "Pad", "PadV2", "MirrorPad", "SpaceToBatchND",
        "BatchToSpaceND"},
       sizeChange},
      {{"Reshape", "Tile", "SplitV", "TopKV2", "ResizeBilinear", "ResizeNearestNeighbor", "Multinomial", "Bincount",
        "DenseBincount"},
       leastArgument<1>},
      {{"Slice", "LinSpace", "SparseReshape"}, leastArgument<2>},
      {{"CropAndResize"}, leastArgument<3>},
      {{"Split"}, axesInInput<0>},
      {{"ExpandDims", "ReverseV2", "UniqueV2"}, axesInInput<1>},
      {{"SplitV", "GatherV2"}, axesInInput<2>},
      {{"Pack", "Unpack", "Squeeze"}, axesInAttribute},
      {{"Concat", "ConcatV2"}, concatenation},
      {{"Reshape"}, reshaping},
      {{"SplitV"}, unevenSplit},
      {{"Transpose"}, transposition},
      {{"Pad", "PadV2", "MirrorPad"}, padding},
      {{"StridedSlice"}, stridedSlice},
      {{"Gather", "GatherV2"}, gathering},
      {{"ScatterNd", "SparseToDense"}, indexDepth<0>},
      {{"GatherNd", "TensorScatterUpdate"}, indexDepth<1>},
      {{"TopKV2"}, topK},
  };
}

}  // namespace opscope::tfjs
