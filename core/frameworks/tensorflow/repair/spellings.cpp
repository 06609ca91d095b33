// Ops that have another name or version which more runtimes know, or whose settings can become ops of their own.
#include <limits>

#include "core/frameworks/tensorflow/repair/defaults.hpp"
#include "core/frameworks/tensorflow/repair/rule.hpp"
#include "core/frameworks/tensorflow/repair/sizes.hpp"

namespace opscope::rewrite {
namespace {

Rule alias(std::string from, const std::string& to) {
  return {{std::move(from)}, "as " + to, [to](Sketch& s) { return portsOf(s.like(renamed(s.node, to), s.inputs())); }};
}

Results spellOutDefaults(Sketch& sketch) {
  Node full{.op = sketch.node.op, .attributes = sketch.node.attributes};
  addDefaults(full);
  return full.attributes.size() > sketch.node.attributes.size() ? redone(sketch, sketch.inputs()) : Results();
}

Results multiplyInOneType(Sketch& sketch) {
  const DType dtype = sketch.results().at(0).dtype;
  return sketch.like(renamed(sketch.node, "BatchMatMulV2", {"Ta", "Tb", "Tout"}),
                     {cast(sketch.input(0), dtype), cast(sketch.input(1), dtype)}, {Attribute::ofType("T", dtype)});
}

Results poolBySettings(Sketch& sketch) {
  return sketch.like(renamed(sketch.node, "MaxPool"), {sketch.input(0)},
                     {Attribute::ofInts("ksize", constantIntegers(sketch, 1)),
                      Attribute::ofInts("strides", constantIntegers(sketch, 2))});
}

Results convolveRows(Sketch& sketch) {
  const Node& node = sketch.node;
  const auto withAxis = [&](size_t index, double axis) {
    return sketch.op("ExpandDims", {sketch.input(index), sketch.number(axis, DType::Int32)});
  };
  const Expr result = sketch.op("Conv2D", {withAxis(0, 1), withAxis(1, 0)},
                                {Attribute::ofInts("strides", {1, 1, node.intOr("stride", 1), 1}),
                                 Attribute::ofInts("dilations", {1, 1, node.intOr("dilation", 1), 1}),
                                 Attribute::ofString("padding", node.stringOr("padding", "VALID"))});
  return sketch.op("Squeeze", {result}, {Attribute::ofInts("squeeze_dims", {1})});
}

Results tradeSquareBlocks(Sketch& sketch) {
  const int64_t side = sketch.node.intOr("block_size", 2);
  return sketch.op(sketch.node.op + "ND", {sketch.input(0), sketch.ints({side, side}), whole(sketch.input(1))});
}

Results reverseByAxes(Sketch& sketch) {
  const std::vector<int64_t> flags = constantIntegers(sketch, 1);
  std::vector<int64_t> axes;
  for (int64_t axis = 0; axis < std::ssize(flags); ++axis) {
    if (flags[axis] != 0) axes.push_back(axis);
  }
  return axes.empty() ? sketch.input(0) : sketch.op("ReverseV2", {sketch.input(0), sketch.ints(axes)});
}

Results shapesApart(Sketch& sketch) {
  Results results;
  for (const Expr& x : sketch.inputs()) results.push_back(cast(shapeOf(x), sketch.results().at(0).dtype));
  return results;
}

Results suppressAboveAnyScore(Sketch& sketch) {
  std::vector<Expr> operands = sketch.inputs();
  if (operands.size() < 4) operands.push_back(sketch.number(sketch.node.floatOr("iou_threshold", 0.5)));
  operands.push_back(sketch.number(std::numeric_limits<float>::lowest()));
  return portsOf(sketch.op("NonMaxSuppressionV3", operands));
}

/// TF.js neither pads the results nor counts them.
Results padSuppressedAfterwards(Sketch& sketch) {
  Results results = redone(sketch, sketch.inputs(), {Attribute::ofBool("pad_to_max_output_size", false)});
  const Expr count = shapeOf(results.at(0));
  results.at(2) = reshape(count, {});
  if (!sketch.node.boolOr("pad_to_max_output_size", false)) return results;
  const Expr missing = reshape(sketch.input(2), {1}) - count;
  for (const size_t port : {0, 1}) {
    const Expr zeros = sketch.op("Fill", {missing, sketch.number(0, results[port].dtype)}, {}, 1);
    results[port] = concat({results[port], zeros});
  }
  return results;
}

Results findTrueElements(Sketch& sketch) {
  if (sketch.input(0).dtype == DType::Bool) return {};
  return redone(sketch, {compare("NotEqual", sketch.input(0), 0)}, {Attribute::ofType("T", DType::Bool)});
}

Results transformOverZeros(Sketch& sketch) {
  return sketch.like(renamed(sketch.node, "ImageProjectiveTransformV3"),
                     {sketch.input(0), sketch.input(1), sketch.input(2), sketch.number(0)});
}

/// TF.js transforms the whole last axis, whatever length the node names.
Results fitSignalFirst(Sketch& sketch) {
  Shaped x = shapedInput(sketch, 0);
  const int64_t length = constantIntegers(sketch, 1).at(0);
  if (x.sizes.empty() || x.sizes.back().is(length)) return {};
  const int64_t missing = length - x.sizes.back().number();
  x.changeAxis(x.sizes.size() - 1, {length}, [&](Expr block) {
    return missing > 0 ? pad(block, {0, 0, 0, missing, 0, 0})
                       : slice(block, sketch.ints({0, 0, 0}), sketch.ints({-1, length, -1}));
  });
  return redone(sketch, {x.tensor(), sketch.input(1)});
}

}  // namespace

Rules spellingRules() {
  return {
      {{}, "with its default settings written out", spellOutDefaults},
      alias("BiasAddV1", "BiasAdd"),
      alias("DepthwiseConv2d", "DepthwiseConv2dNative"),
      alias("_FusedDepthwiseConv2dNative", "FusedDepthwiseConv2dNative"),
      alias("Rint", "Round"),
      {{"BatchMatMulV3"}, "as BatchMatMulV2", multiplyInOneType},
      {{"MaxPoolV2"}, "as MaxPool", poolBySettings},
      {{"Conv1D"}, "as Conv2D", convolveRows},
      {{"SpaceToBatch", "BatchToSpace"}, "in its present form", tradeSquareBlocks},
      {{"Reverse"}, "as ReverseV2", reverseByAxes},
      {{"ShapeN"}, "as a Shape for each input", shapesApart},
      {{"NonMaxSuppression", "NonMaxSuppressionV2"}, "as NonMaxSuppressionV3", suppressAboveAnyScore},
      {{"NonMaxSuppressionV5"}, "with its padding and count as nodes of their own", padSuppressedAfterwards},
      {{"Where"}, "of a comparison with 0", findTrueElements},
      {{"ImageProjectiveTransformV2"}, "as ImageProjectiveTransformV3", transformOverZeros},
      {{"RFFT"}, "of a signal that is cut or padded first", fitSignalFirst},
  };
}

}  // namespace opscope::rewrite
