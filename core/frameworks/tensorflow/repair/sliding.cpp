// Convolutions and pools whose groups, strides, dilations or padding a target refuses, as ones without them.
#include <algorithm>

#include "core/frameworks/tensorflow/lowering/layout.hpp"
#include "core/frameworks/tensorflow/repair/geometry.hpp"
#include "core/frameworks/tensorflow/repair/rule.hpp"
#include "core/frameworks/tensorflow/repair/sizes.hpp"
#include "core/tensor/error.hpp"

namespace opscope::rewrite {
namespace {

using lowering::tensorflow::isChannelsFirst;
using lowering::tensorflow::paddingOf;

/// The sizes of the filter, for a node whose channels come last.
Shape filterOf(Sketch& sketch) {
  Shape shape;
  for (const Size& size : inputSizes(sketch, 1)) shape.push_back(size.number());
  if (isChannelsFirst(sketch.node) || shape.size() < 4 || elementCount(shape) == 0) fail("it has no plain filter");
  return shape;
}

Attribute ones(std::string key, size_t rank) { return Attribute::ofInts(std::move(key), Shape(rank, 1)); }

bool isAllOnes(const Node& node, std::string_view key) { return elementCount(node.intsOr(key, {1})) == 1; }

std::vector<Attribute> unpadded(const Node& node) {
  std::vector<Attribute> changes{Attribute::ofString("padding", "VALID")};
  if (node.attribute("explicit_paddings") != nullptr) changes.push_back(Attribute::ofInts("explicit_paddings", {}));
  return changes;
}

Expr channelsOf(Expr x, size_t rank, int64_t first, int64_t count) {
  Shape begin(rank, 0);
  Shape sizes(rank, -1);
  begin.back() = first;
  sizes.back() = count;
  return slice(x, x.sketch->ints(begin), x.sketch->ints(sizes));
}

/// A convolution's channels cannot change with its input, so the likely count will do.
int64_t groupCount(const Sketch& sketch, const Shape& filter) {
  const PartialShape& input = sketch.knowledge.likely.factOf(sketch.node.inputs[0]).knownShape();
  return input && !input->empty() ? input->back() / filter[filter.size() - 2] : 1;
}

Results groupsAsDepthwise(Sketch& sketch) {
  const Shape filter = filterOf(sketch);
  const int64_t groups = groupCount(sketch, filter);
  if (groups < 2 || filter[2] != 1) return {};
  const Node depthwise = renamed(sketch.node, "DepthwiseConv2dNative", {"use_cudnn_on_gpu"});
  return sketch.like(depthwise, {sketch.input(0), reshape(sketch.input(1), {filter[0], filter[1], groups, -1})});
}

Results groupsApart(Sketch& sketch) {
  const Shape filter = filterOf(sketch);
  const int64_t groups = groupCount(sketch, filter);
  if (groups < 2 || groups > kMostTaps) return {};
  const size_t rank = filter.size();
  const int64_t in = filter[rank - 2];
  const int64_t out = filter.back() / groups;
  std::vector<Expr> parts(groups);
  for (int64_t group = 0; group < groups; ++group) {
    parts[group] = sketch.like(sketch.node, {channelsOf(sketch.input(0), rank, group * in, in),
                                             channelsOf(sketch.input(1), rank, group * out, out)});
  }
  return concat(parts, std::ssize(filter) - 1);
}

/// A before and an after for each axis.
std::vector<int64_t> paddingsOf(Sketch& sketch, const Shape& filter) {
  const Node& node = sketch.node;
  if (paddingOf(node) == ops::Padding::Explicit) return node.intsOr("explicit_paddings");
  std::vector<int64_t> paddings(2 * filter.size());
  for (size_t axis = 1; axis + 1 < filter.size() && paddingOf(node) == ops::Padding::Same; ++axis) {
    const ops::AxisGeometry along = geometryOf(node, axis, inputSizes(sketch, 0).at(axis).number(), filter[axis - 1]);
    const int64_t reach = (along.output - 1) * along.stride + (along.kernel - 1) * along.dilation + 1;
    paddings[2 * axis] = along.padBefore;
    paddings[2 * axis + 1] = std::max<int64_t>(reach - along.input - along.padBefore, 0);
  }
  return paddings;
}

Expr paddedInput(Sketch& sketch, const Shape& filter) {
  if (paddingOf(sketch.node) == ops::Padding::Valid) return sketch.input(0);
  return pad(sketch.input(0), paddingsOf(sketch, filter));
}

Results padFirst(Sketch& sketch) {
  if (paddingOf(sketch.node) == ops::Padding::Valid) return {};
  std::vector<Expr> operands = sketch.inputs();
  operands[0] = paddedInput(sketch, filterOf(sketch));
  return sketch.like(sketch.node, operands, unpadded(sketch.node));
}

/// Copies of the edge leave each maximum as it is, in any type, since every window reaches the edge that it passes.
Results padPoolFirst(Sketch& sketch) {
  const Node& node = sketch.node;
  if (isChannelsFirst(node) || paddingOf(node) != ops::Padding::Explicit) return {};
  Expr x = sketch.input(0);
  for (const int64_t axis : {1, 2}) {
    const auto before = static_cast<double>(entryOf(node, "explicit_paddings", 2 * axis));
    const auto after = static_cast<double>(entryOf(node, "explicit_paddings", 2 * axis + 1));
    if (std::max(before, after) >= static_cast<double>(entryOf(node, "ksize", axis))) return {};
    if (before + after == 0) continue;
    const Expr size = real(inputSizes(sketch, 0).at(axis).in(sketch));
    x = gather(x, clamped(countTo(size + (before + after)) - before, sketch.number(0), size - 1), axis);
  }
  return sketch.like(node, {x}, unpadded(node));
}

Results strideAfterwards(Sketch& sketch) {
  const Node& node = sketch.node;
  if (isAllOnes(node, "strides") || isAllOnes(node, "dilations")) return {};
  const Shape filter = filterOf(sketch);
  std::vector<Attribute> changes = unpadded(node);
  changes.push_back(ones("strides", filter.size()));
  const Expr dense = sketch.like(node, {paddedInput(sketch, filter), sketch.input(1)}, changes);
  Expr x = dense;
  for (int64_t axis = 1; axis + 1 < std::ssize(filter); ++axis) {
    const auto stride = static_cast<double>(entryOf(node, "strides", axis));
    if (stride > 1) x = gather(x, countTo((real(sizeOf(dense, axis)) + (stride - 0.5)) / stride) * stride, axis);
  }
  return x;
}

Results dilateFilter(Sketch& sketch) {
  const Node& node = sketch.node;
  if (isAllOnes(node, "dilations")) return {};
  const size_t rank = filterOf(sketch).size();
  Shaped filter = shapedInput(sketch, 1);
  for (size_t axis = 0; axis + 2 < rank; ++axis) {
    const int64_t dilation = entryOf(node, "dilations", axis + 1);
    const int64_t taps = filter.sizes[axis].number();
    if (dilation > kMostTaps) return {};
    std::vector<int64_t> sources((taps - 1) * dilation + 1, taps);
    for (int64_t tap = 0; tap < taps; ++tap) sources[tap * dilation] = tap;
    filter.changeAxis(axis, {std::ssize(sources)}, [&](Expr block) {
      return gather(pad(block, {0, 0, 0, 1, 0, 0}), sketch.ints(sources), 1);
    });
  }
  std::vector<Expr> operands = sketch.inputs();
  operands[1] = filter.tensor();
  return sketch.like(node, operands, {ones("dilations", rank)});
}

/// The input of a transposed convolution with zeros between its elements and around them.
Expr withZerosBetween(Sketch& sketch, const Shape& filter, const Shape& result) {
  Shaped x = shapedInput(sketch, 2);
  for (size_t axis = 1; axis + 1 < filter.size(); ++axis) {
    const ops::AxisGeometry along = geometryOf(sketch.node, axis, result.at(axis), filter[axis - 1]);
    const int64_t reach = (along.kernel - 1) * along.dilation;
    if (along.dilation > kMostTaps) fail("its dilation is too large");
    std::vector<int64_t> sources(along.input + reach, along.output);
    for (int64_t i = 0; i < along.output; ++i) {
      const int64_t place = i * along.stride + reach - along.padBefore;
      if (place >= 0 && place < std::ssize(sources)) sources[place] = i;
    }
    x.changeAxis(axis, {std::ssize(sources)}, [&](Expr block) {
      return gather(pad(block, {0, 0, 0, 1, 0, 0}), sketch.ints(sources), 1);
    });
  }
  return x.tensor();
}

Results transposeByZeros(Sketch& sketch) {
  const Node& node = sketch.node;
  const Shape filter = filterOf(sketch);
  const size_t rank = filter.size();
  const PartialShape& result = sketch.knowledge.certain.factOf({sketch.id()}).knownShape();
  if (!result || result->size() != rank || !isFullyKnown({result->begin() + 1, result->end()})) return {};
  const Expr x = withZerosBetween(sketch, filter, *result);
  const Expr taps = reshape(sketch.input(1), {-1, filter[rank - 2], filter.back()});
  const Expr flipped = sketch.op("ReverseV2", {taps, sketch.ints({0})});
  const std::vector<Attribute> attributes{ones("strides", rank), Attribute::ofString("padding", "VALID"),
                                          Attribute::ofInts("dilations", node.intsOr("dilations", Shape(rank, 1)))};
  if (node.op.starts_with("Depthwise")) {
    const Expr each =
        sketch.op("DepthwiseConv2dNative", {x, reshape(flipped, {filter[0], filter[1], -1, 1})}, attributes);
    Shape shape = *result;
    shape[0] = -1;
    return reshape(reduce("Sum", reshape(each, {-1, filter[3]}), sketch.ints({1})), shape);
  }
  Shape turned = filter;
  std::swap(turned[rank - 2], turned[rank - 1]);
  return sketch.op(rank == 4 ? "Conv2D" : "Conv3D", {x, reshape(transpose(flipped, {0, 2, 1}), turned)}, attributes);
}

}  // namespace

Rules slidingRules() {
  return {
      {{"Conv2D"}, "in groups of one channel as a depthwise convolution", groupsAsDepthwise},
      {{"Conv2D", "Conv3D"}, "as a convolution for each group", groupsApart},
      {{"Conv2D", "DepthwiseConv2dNative", "Conv3D"}, "at every place, of which gathers keep some", strideAfterwards},
      {{"Conv2D", "DepthwiseConv2dNative", "Conv3D"}, "after a padding of its own", padFirst},
      {{"MaxPool"}, "after a padding of its own", padPoolFirst},
      {{"Conv2DBackpropInput", "DepthwiseConv2dNativeBackpropInput", "Conv3DBackpropInputV2"},
       "as an ordinary convolution of an input that is spread out",
       transposeByZeros},
      {{"Conv2D", "DepthwiseConv2dNative", "Conv3D", "Conv2DBackpropInput"},
       "with zeros between the taps of its filter",
       dilateFilter},
  };
}

}  // namespace opscope::rewrite
