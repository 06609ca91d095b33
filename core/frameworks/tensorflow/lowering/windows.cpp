#include "core/program/ops/windows.hpp"

#include "core/frameworks/tensorflow/lowering/families.hpp"
#include "core/frameworks/tensorflow/lowering/layout.hpp"
#include "core/program/ops/blocks.hpp"
#include "core/program/ops/movement.hpp"
#include "core/program/ops/views.hpp"

namespace opscope::lowering::tensorflow {
namespace {

/// The depth, height and width entries of an attribute that has one for each axis.
Shape spatialTriple(const Node& node, std::string_view key) {
  const std::vector<int64_t> values = node.intsOr(key, {1, 1, 1, 1, 1});
  if (values.size() != 5) fail("its {} must have 5 entries, but has {}", key, values.size());
  const auto depth = values.begin() + (isChannelsFirst(node) ? 2 : 1);
  return {depth, depth + 3};
}

ops::Window3D volumeWindowOf(const Node& node) {
  ops::Window3D window{.padding = paddingOf(node)};
  const Shape strides = spatialTriple(node, "strides");
  const Shape dilations = spatialTriple(node, "dilations");
  for (size_t i = 0; i < window.axes.size(); ++i) window.axes[i] = {.stride = strides[i], .dilation = dilations[i]};
  return window;
}

/// Applies `operation` to the node's first input with its channels last.
ValueId onVolumes(NodeContext& context, const std::function<ValueId(ValueId)>& operation) {
  if (!isChannelsFirst(context.node)) return operation(context.input(0));
  return context.transpose(operation(context.transpose(context.input(0), {0, 2, 3, 4, 1})), {0, 4, 1, 2, 3});
}

/// The input has a multiple of the filter's channels where the convolution is in groups.
ValueId convolveVolumes(NodeContext& context, ValueId x) {
  constexpr int64_t kMostGroups = 1 << 12;
  const ops::Conv3D convolution(volumeWindowOf(context.node));
  const Shape input = context.builder.fact(x).knownShape().value_or(Shape{});
  const Shape filter = context.builder.fact(context.input(1)).shape.value_or(Shape{});
  const int64_t groups = input.size() == 5 && filter.size() == 5 && filter[3] > 0 ? input[4] / filter[3] : 1;
  if (groups < 2 || groups > kMostGroups) return context.add(convolution, {x, context.input(1)});
  const auto split = [&](ValueId whole) {
    return context.builder.addMany(ops::Split(groups), {whole, context.ints({4})});
  };
  std::vector<ValueId> parts = split(x);
  const std::vector<ValueId> filters = split(context.input(1));
  for (size_t group = 0; group < parts.size(); ++group)
    parts[group] = context.add(convolution, {parts[group], filters[group]});
  return context.add(ops::Concat(4), parts);
}

Values poolVolumes(NodeContext& context) {
  const Node& node = context.node;
  const ops::PoolKind kind = node.op == "MaxPool3D" ? ops::PoolKind::Max : ops::PoolKind::Average;
  const ops::Pool3D pool(kind, spatialTriple(node, "ksize"), volumeWindowOf(node));
  return onVolumes(context, [&](ValueId x) { return context.add(pool, {x}); });
}

Values convolveVolumesTransposed(NodeContext& context) {
  if (isChannelsFirst(context.node)) fail("its channels must come last. Export the model with the layout NDHWC");
  return context.add(ops::TransposedConv3D(volumeWindowOf(context.node)),
                     {context.input(2), context.input(1), context.input(0)});
}

/// TF.js's own op, as a convolution of pictures that are one row high.
Values convolveRows(NodeContext& context) {
  const Node& node = context.node;
  const ops::Window window{.padding = paddingOf(node),
                           .x = {.stride = node.intOr("stride", 1), .dilation = node.intOr("dilation", 1)}};
  const ValueId x = context.add(ops::ExpandDims(), {context.input(0), context.ints({1})});
  const ValueId filter = context.add(ops::ExpandDims(), {context.input(1), context.ints({0})});
  return context.add(ops::Squeeze({1}), {context.add(ops::Conv2D(window), {x, filter})});
}

Values poolWithPlaces(NodeContext& context) {
  const Node& node = context.node;
  const auto [height, width] = spatialPair(node, "ksize");
  const ops::Pool2D pool(ops::PoolKind::Max, height, width, windowOf(node));
  const ValueId places =
      context.add(ops::MaxPoolPlaces(pool, node.boolOr("include_batch_in_index", false)), {context.input(0)});
  return {context.add(pool, {context.input(0)}), asIndices(context, places, "Targmax", DType::Int64)};
}

Values cutPatches(NodeContext& context) {
  const auto [height, width] = spatialPair(context.node, "ksizes");
  return context.add(ops::ImagePatches(height, width, windowOf(context.node)), {context.input(0)});
}

Values normalizeLocally(NodeContext& context) {
  const Node& node = context.node;
  const ops::LocalResponseNorm operation(node.intOr("depth_radius", 5), node.floatOr("bias", 1),
                                         node.floatOr("alpha", 1), node.floatOr("beta", 0.5));
  return context.add(operation, {context.input(0)});
}

Values resample(NodeContext& context) {
  const Node& node = context.node;
  const ops::Resample operation(node.op == "ResizeArea" ? ops::ResampleMode::Area : ops::ResampleMode::Bicubic,
                                node.boolOr("align_corners", false), node.boolOr("half_pixel_centers", false));
  return context.add(operation, context.inputs(0, 2));
}

template <typename T>
Values tradeDepth(NodeContext& context) {
  const ValueId x = toChannelsLast(context, context.input(0));
  return fromChannelsLast(context, context.add(T(context.node.intOr("block_size", 2)), {x}));
}

/// The first version of these ops has one size for both sides of the block.
template <typename T>
Values tradeSquareBlocks(NodeContext& context) {
  const int64_t side = context.node.intOr("block_size", 2);
  return context.add(T(), {context.input(0), context.ints({side, side}), context.input(1)});
}

}  // namespace

void addWindows(RuleTable& rules) {
  rules["Conv1D"] = convolveRows;
  rules["Conv3D"] = [](NodeContext& context) -> Values {
    return onVolumes(context, [&](ValueId x) { return convolveVolumes(context, x); });
  };
  rules["Conv3DBackpropInputV2"] = convolveVolumesTransposed;
  rules["MaxPool3D"] = rules["AvgPool3D"] = poolVolumes;
  rules["MaxPoolWithArgmax"] = poolWithPlaces;
  rules["Dilation2D"] = [](NodeContext& context) -> Values {
    return context.add(ops::Dilation2D(windowOf(context.node)), context.inputs(0, 2));
  };
  rules["ExtractImagePatches"] = cutPatches;
  rules["LRN"] = normalizeLocally;
  rules["ResizeBicubic"] = rules["ResizeArea"] = resample;
  rules["SpaceToDepth"] = tradeDepth<ops::SpaceToDepth>;
  rules["DepthToSpace"] = tradeDepth<ops::DepthToSpace>;
  rules["SpaceToBatchND"] = direct(ops::SpaceToBatch());
  rules["BatchToSpaceND"] = direct(ops::BatchToSpace());
  rules["SpaceToBatch"] = tradeSquareBlocks<ops::SpaceToBatch>;
  rules["BatchToSpace"] = tradeSquareBlocks<ops::BatchToSpace>;
}

}  // namespace opscope::lowering::tensorflow
