// Casts to the types that TF.js lacks, and ops whose kernels are right only on floats.
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/frameworks/tensorflow/dialect.hpp"
#include "core/frameworks/tensorflow/repair/rule.hpp"

namespace opscope::rewrite {
namespace {

/// Veltkamp's split, which keeps the upper bits of a float's 24.
Expr roundedToBits(Expr x, int bits) {
  const Expr scaled = x * (std::ldexp(1.0, 24 - bits) + 1);
  return scaled - (scaled - x);
}

Expr roundedToHalf(Expr x) {
  constexpr double kFirstOverflow = 65520;
  const Expr magnitude = unary("Abs", x);
  const Expr bounded = clamped(x, x.sketch->number(-kFirstOverflow), x.sketch->number(kFirstOverflow));
  const Expr normal = roundedToBits(bounded, 11) / real(compare("Less", magnitude, kFirstOverflow));
  // Below 2^-14 the steps are 2^-24, as are those of a float near 0.75.
  return select(compare("Less", magnitude, std::ldexp(1.0, -14)), (x + 0.75) - 0.75, normal);
}

Expr wrapped(Expr x, DType dtype) {
  const double count = elementSize(dtype) == 1 ? 256 : 65536;
  if (dtype == DType::UInt8 || dtype == DType::UInt16) return binary("FloorMod", x, count);
  return binary("FloorMod", x + count / 2, count) - count / 2;
}

/// TF.js holds every number as int32 or float32, so the wrapping or rounding of a smaller type becomes ops.
Results castNarrowly(Sketch& sketch) {
  const DType to = sketch.node.typeOr("DstT", DType::Float32);
  const Expr x = sketch.input(0);
  const bool isLacking = (isInteger(to) || isFloating(to)) && to != DType::Int32 && to != DType::Float32;
  if (!isLacking || sketch.knowledge.graph().dialect == &tensorflowDialect()) return {};
  if (to == DType::Float16) return roundedToHalf(real(x));
  if (isFloating(to)) return to == DType::BFloat16 ? roundedToBits(real(x), 8) : real(x);
  return elementSize(to) <= 2 && isInteger(x.dtype) ? wrapped(x, to) : whole(x);
}

/// Which of an op's inputs hold its elements, rather than axes, sizes or indices.
struct Elements {
  size_t first = 0;
  size_t count = 1;
  size_t othersAtEnd = 0;
};

constexpr size_t kAll = std::numeric_limits<uint32_t>::max();

Results onFloats(Sketch& sketch, const std::vector<Expr>& operands) {
  const std::string& op = sketch.node.op;
  Results results =
      redone(sketch, operands, {Attribute::ofType(op.starts_with("Gather") ? "Tparams" : "T", DType::Float32)});
  if (op.starts_with("Arg") || op.ends_with("Equal") || op == "Less" || op == "Greater") return results;
  for (size_t port = 0; port < (op == "TopKV2" || op == "Unique" ? 1 : results.size()); ++port) {
    const DType wanted = std::exchange(results[port].dtype, DType::Float32);
    // A driver's power of whole numbers may fall just short of one.
    if (op == "Pow" && isInteger(wanted)) results[port] = unary("Floor", results[port] + 0.5);
    results[port] = castBack(results[port], wanted);
  }
  return results;
}

Rule throughFloats(std::vector<std::string> ops, Elements elements) {
  return {std::move(ops), "on floats, which is exact up to 16,777,216", [elements](Sketch& sketch) -> Results {
            std::vector<Expr> operands = sketch.inputs();
            bool hasChanged = false;
            for (size_t i = elements.first;
                 i - elements.first < elements.count && i + elements.othersAtEnd < operands.size(); ++i) {
              if (!isInteger(operands[i].dtype) && operands[i].dtype != DType::Bool) continue;
              operands[i] = real(operands[i]);
              hasChanged = true;
            }
            return hasChanged ? onFloats(sketch, operands) : Results();
          }};
}

Results padOnFloats(Sketch& sketch) {
  const DType dtype = sketch.input(0).dtype;
  if (!isInteger(dtype) && dtype != DType::Bool) return {};
  return onFloats(sketch, {real(sketch.input(0)), sketch.input(1), real(sketch.input(2))});
}

Results copyCastFirst(Sketch& sketch) {
  std::vector<Expr> operands = sketch.inputs();
  if (operands.empty() || !isRelabelled(sketch.knowledge.graph(), sketch.node.inputs[0])) return {};
  operands[0] = operands[0] * 1;
  return redone(sketch, operands);
}

}  // namespace

Rules typeRules() {
  return {
      {{"Cast"}, "to int32 or float32, with the wrapping or rounding of its own type", castNarrowly},
      throughFloats(
          {"MatMul", "BatchMatMul", "BatchMatMulV2", "Conv2D", "Conv3D", "DepthwiseConv2dNative", "Add", "AddV2", "Sub",
           "Mul", "Maximum", "Minimum", "Pow", "Equal", "NotEqual", "Less", "LessEqual", "Greater", "GreaterEqual"},
          {.count = 2}),
      throughFloats(
          {"MaxPool",   "AvgPool",        "Sum",          "Prod",         "Max",       "Min",      "ArgMax",
           "Cumsum",    "Cumprod",        "Floor",        "Tile",         "Transpose", "Pad",      "MirrorPad",
           "ReverseV2", "Slice",          "StridedSlice", "DepthToSpace", "GatherV2",  "GatherNd", "TopKV2",
           "Unique",    "ResizeBilinear", "CropAndResize"},
          {}),
      throughFloats({"ScatterNd", "Fill"}, {.first = 1}),
      throughFloats({"SelectV2"}, {.first = 1, .count = 2}),
      throughFloats({"ConcatV2"}, {.count = kAll, .othersAtEnd = 1}),
      {{"PadV2"}, "on floats, which is exact up to 16,777,216", padOnFloats},
      {{"Transpose", "Sum", "Mean", "Prod", "Max", "Min", "ArgMax", "ArgMin", "Cumsum", "Cumprod"},
       "of a copy of the cast before it",
       copyCastFirst},
  };
}

}  // namespace opscope::rewrite
