// What tells apart the calls of the ops on images: convolutions, pools and resizes.
#include <bit>
#include <numeric>

#include "core/frameworks/tfjs/targets/traits/trait_list.hpp"

namespace opscope::tfjs {
namespace {

bool hasChannelsFirst(const Node& node) { return node.stringOr("data_format", "").starts_with("NC"); }

/// Drops the entries of the batch and the channels.
Numbers spatialOf(const Node& node, const Numbers& all) {
  if (all.size() < 3) return {1};
  return hasChannelsFirst(node) ? Numbers(all.begin() + 2, all.end()) : Numbers(all.begin() + 1, all.end() - 1);
}

/// The largest of a setting over the axes, and whether all have it.
void addPerAxis(TraitList& list, std::string_view name, std::string_view shapeName, const Numbers& values,
                int64_t most) {
  const auto [least, largest] = std::ranges::minmax(values);
  list.addCount(name, least < 0 ? -1 : largest, most);
  list.add(shapeName, least == largest ? "square" : "oblong");
}

void addSteps(TraitList& list) {
  const Node& node = list.node;
  const Numbers strides = node.intsOr("strides");
  const Numbers spatial = spatialOf(node, strides);
  addPerAxis(list, "stride", "stride-shape", spatial, 3);
  const auto ones = [](const Numbers& values) { return std::ssize(values) - std::ranges::count(values, 1); };
  if (ones(strides) != ones(spatial)) list.add("stride-over-batch-or-channels", "present");
  if (node.op.find("Pool") != std::string::npos) return;
  addPerAxis(list, "dilation", "dilation-shape", spatialOf(node, node.intsOr("dilations", node.intsOr("rates"))), 3);
}

/// What the padding comes to, which for a small window or SAME can be nothing.
void addPadding(TraitList& list, const Numbers& window) {
  const Numbers pads = list.node.intsOr("explicit_paddings");
  if (list.node.stringOr("padding", "") != "EXPLICIT" || pads.size() != 8) return;
  const auto first = pads.begin() + (hasChannelsFirst(list.node) ? 4 : 2);
  const auto [least, most] = std::ranges::minmax(Numbers(first, first + 4));
  if (least != most) return list.add("explicit-padding", "uneven");
  if (most >= std::ranges::min(window) && most > 0) return list.add("explicit-padding", "wider-than-window");
  list.add("explicit-padding", most == 0 ? "zero" : "even");
}

/// With SAME, a stride beyond the window can make the padding come out negative, and some kernels then shift.
std::optional<bool> leavesEndUnread(const Node& node, const Numbers& window, const Numbers& image) {
  const Numbers strides = spatialOf(node, node.intsOr("strides"));
  if (node.stringOr("padding", "") != "SAME" || strides.size() != window.size()) return false;
  for (size_t axis = 0; axis < window.size(); ++axis) {
    if (strides[axis] <= std::max(window[axis], 1L)) continue;
    if (image.size() != window.size() || image[axis] < 0) return std::nullopt;
    if ((image[axis] - 1) % strides[axis] >= window[axis]) return true;
  }
  return false;
}

void addWindow(TraitList& list, const Numbers& window) {
  addPerAxis(list, "window", "window-shape", window, 4);
  list.addCount("narrowest-window", std::ranges::min(window), 2);
  addSteps(list);
  addPadding(list, window);
  const PartialShape& shape = list.operand().knownShape();
  const Numbers image = shape ? spatialOf(list.node, *shape) : Numbers{-1};
  const bool isKnown = std::ranges::min(image) >= 0 && image.size() == window.size();
  const bool exceeds = isKnown && !std::ranges::equal(window, image, std::less_equal());
  list.add("window-against-image", exceeds ? "larger" : (isKnown && window == image ? "equal" : "smaller"));
  list.addEither("end-of-image", leavesEndUnread(list.node, window, image), "unread", "read");
  list.addCount("narrowest-image-side", isKnown ? std::ranges::min(image) : 2, 2);
  list.addDivisor("width-divisor", image.back());
  list.addCount("batch", sizeOf(list.operand(), 0), 2);
}

int64_t addChannels(TraitList& list) {
  const int64_t channels = sizeOf(list.operand(), hasChannelsFirst(list.node) ? 1 : -1);
  list.addCount("channel-count", channels, 2);
  list.addDivisor("channel-count-divisor", channels);
  // An ignored layout throws, unless the sizes happen to fit.
  const bool fits = !hasChannelsFirst(list.node) || channels == sizeOf(list.operand(), -1);
  list.add("last-size-against-channels", fits ? "equal" : "different");
  return channels;
}

void convolution(TraitList& list) {
  const Fact& filter = list.view.input(1);
  const std::string& op = list.node.op;
  const Numbers window = op == "Conv3D" ? Numbers{sizeOf(filter, 0), sizeOf(filter, 1), sizeOf(filter, 2)}
                                        : Numbers{sizeOf(filter, 0), sizeOf(filter, 1)};
  addWindow(list, window);
  const int64_t channels = addChannels(list);
  if (op == "Dilation2D") return;
  list.addCount("filter-count", sizeOf(filter, -1), 5);  // WebGPU has other tiles for up to four
  list.addDivisor("filter-count-divisor", sizeOf(filter, -1));
  if (op.find("Depthwise") != std::string::npos) return;
  // Channels that are not known are taken to be the filter's.
  const int64_t perGroup = sizeOf(filter, op == "Conv2DBackpropInput" ? -1 : -2);
  int64_t groups = channels > 0 && perGroup > 0 ? channels / perGroup : 1;
  if (op == "Conv2DBackpropInput" && sizeOf(filter, -2) > 0)
    groups = std::max(1L, sizeOf(list.view.output(), hasChannelsFirst(list.node) ? 1 : -1) / sizeOf(filter, -2));
  list.addCount("group-count", groups, 2);
}

void pool(TraitList& list) {
  const Numbers sizes = list.node.intsOr("ksize");
  const Numbers window = spatialOf(list.node, sizes);
  addWindow(list, window);
  addChannels(list);
  const auto ones = [](const Numbers& values) { return std::ssize(values) - std::ranges::count(values, 1); };
  if (ones(sizes) != ones(window)) list.add("window-over-batch-or-channels", "present");
}

/// Whether some output pixel falls exactly between two choices, with a ratio that a float does not hold exactly.
bool hasRoundedTie(const Node& node, int64_t from, int64_t to) {
  const bool aligns = node.boolOr("align_corners", false) && to > 1;
  if (aligns) --from, --to;
  if (from <= 0 || to <= 0) return false;
  const int64_t common = std::gcd(from, to);
  const int64_t denominator = to / common;
  if (std::has_single_bit(static_cast<uint64_t>(denominator))) return false;
  if (aligns) return denominator % 2 == 0;
  return node.boolOr("half_pixel_centers", false) ? from / common % 2 == 0 : common > 1;
}

void resize(TraitList& list) {
  bool isKnown = true;
  bool hasTie = false;
  bool isWhole = true;
  bool shrinks = false;
  for (const int64_t axis : {1, 2}) {
    const int64_t from = sizeOf(list.operand(), axis);
    const int64_t to = sizeOf(list.view.output(), axis);
    isKnown = isKnown && from > 0 && to > 0;
    hasTie = hasTie || hasRoundedTie(list.node, from, to);
    isWhole = isWhole && from > 0 && to % from == 0;
    shrinks = shrinks || to < from;
  }
  list.addEither("scale", isKnown ? std::optional(isWhole) : std::nullopt, "whole", "fractional");
  list.addEither("direction", isKnown ? std::optional(shrinks) : std::nullopt, "down", "up");
  list.add("tie-between-pixels", hasTie ? "rounded" : "none");
  list.addCount("narrowest-image-side", std::min(sizeOf(list.operand(), 1), sizeOf(list.operand(), 2)), 2);
  list.addCount("batch", sizeOf(list.operand(), 0), 2);
}

void blocks(TraitList& list) { list.addCount("block-axis-count", sizeOf(list.view.input(1), 0), 4); }

void sampling(TraitList& list) {
  list.addCount("batch", sizeOf(list.operand(), 0), 2);
  list.addCount("box-count", sizeOf(list.view.input(1), 0), 2);
  list.addCount("narrowest-image-side", std::min(sizeOf(list.operand(), 1), sizeOf(list.operand(), 2)), 2);
}

void projection(TraitList& list) {
  const std::optional<Shape>& before = list.operand().shape;
  const std::optional<Shape>& after = list.view.output().shape;
  list.addEither("image-size", before && after ? std::optional(before == after) : std::nullopt, "kept", "changed");
  const std::optional<double> fill = list.number(3);
  list.addEither("fill-value", fill ? std::optional(*fill == 0) : std::nullopt, "zero", "other");
}

void softSuppression(TraitList& list) {
  const std::optional<double> sigma = list.number(5);
  list.addEither("suppression", sigma ? std::optional(*sigma > 0) : std::nullopt, "soft", "hard");
}

}  // namespace

std::vector<OpTraits> windowTraits() {
  return {
      {{"Conv2D", "_FusedConv2D", "Conv3D", "Conv2DBackpropInput", "DepthwiseConv2dNative", "DepthwiseConv2d",
        "FusedDepthwiseConv2dNative", "Dilation2D"},
       convolution},
      {{"MaxPool", "AvgPool", "MaxPool3D", "AvgPool3D", "MaxPoolWithArgmax"}, pool},
      {{"ResizeBilinear", "ResizeNearestNeighbor"}, resize},
      {{"SpaceToBatchND", "BatchToSpaceND"}, blocks},
      {{"CropAndResize", "ImageProjectiveTransformV3"}, sampling},
      {{"ImageProjectiveTransformV3"}, projection},
      {{"NonMaxSuppressionV5"}, softSuppression},
  };
}

}  // namespace opscope::tfjs
