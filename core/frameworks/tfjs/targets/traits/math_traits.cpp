// What tells apart the calls of element-wise ops, reductions and matrix products.
#include <bit>
#include <cmath>
#include <span>

#include "core/frameworks/tfjs/targets/op_kernels.hpp"
#include "core/frameworks/tfjs/targets/traits/trait_list.hpp"

namespace opscope::tfjs {
namespace {

using Sizes = std::span<const int64_t>;

/// Along which axes an operand is repeated. Sizes that are not known are taken to be equal.
const char* repetitionOf(Sizes operand, Sizes result) {
  if (operand.size() > result.size()) return "none";
  bool isRepeated = false;
  bool isKept = false;
  for (size_t axis = 0; axis < result.size(); ++axis) {
    if (result[axis] == 1) continue;
    const size_t missing = result.size() - operand.size();
    const bool repeats = axis < missing || operand[axis - missing] == 1;
    if (repeats && isKept) return "inner";
    (repeats ? isRepeated : isKept) = true;
  }
  if (!isRepeated) return "none";
  return isKept ? "leading" : "whole";
}

void addBroadcast(TraitList& list, std::string_view name, size_t input, size_t matrixAxes = 0) {
  const PartialShape& operand = list.view.input(input).knownShape();
  const PartialShape& result = list.view.output().knownShape();
  if (!operand || !result || std::min(operand->size(), result->size()) < matrixAxes) return list.add(name, {});
  list.add(name, repetitionOf(Sizes(*operand).first(operand->size() - matrixAxes),
                              Sizes(*result).first(result->size() - matrixAxes)));
}

/// WebGPU has a shader of its own for a short vector beside a tensor of higher rank.
void addShortVector(TraitList& list) {
  constexpr int64_t kLongVector = 128;
  const auto isShortBeside = [](const Fact& vector, const Fact& other) {
    return rankOf(vector) == 1 && sizeOf(vector, 0) < kLongVector && rankOf(other) > 1;
  };
  const Fact& first = list.view.input(0);
  const Fact& second = list.view.input(1);
  list.add("short-vector", isShortBeside(first, second) || isShortBeside(second, first) ? "present" : "none");
}

void binary(TraitList& list) {
  addShortVector(list);
  addBroadcast(list, "first-broadcast", 0);
  addBroadcast(list, "second-broadcast", 1);
  list.addCount("other-last-size", sizeOf(list.view.input(1), -1), 2);
}

void selection(TraitList& list) {
  addBroadcast(list, "condition-broadcast", 0);
  addBroadcast(list, "first-broadcast", 1);
  addBroadcast(list, "second-broadcast", 2);
  list.addCount("condition-last-size", sizeOf(list.view.input(0), -1), 2);
}

void biasAdd(TraitList& list) {
  addShortVector(list);
  const int64_t channels = sizeOf(list.view.input(1), 0);
  const int64_t last = sizeOf(list.operand(), -1);
  list.addCount("channel-count", channels, 2);
  const bool isLast = list.node.stringOr("data_format", "NHWC").ends_with('C');
  list.addEither("last-size-against-channels", isLast || channels == last, "equal", "different");
}

void reduction(TraitList& list) {
  const std::optional<Numbers> axes = list.integers(1);
  addAxisTraits(list, axes, rankOf(list.operand()));
  int64_t length = axes ? 1 : -1;
  for (const int64_t axis : axes.value_or(Numbers{})) {
    const int64_t size = sizeOf(list.operand(), axis);
    length = std::min(length, size) < 0 ? -1 : std::min(length * std::min(size, 1L << 20), 1L << 20);
  }
  list.addCount("axis-length", length, 3);
  list.addDivisor("axis-length-divisor", length);
}

/// Old releases compare only how many matrices each side has.
void addMatrixCounts(TraitList& list) {
  const auto countOf = [&](size_t input) -> int64_t {
    const std::optional<Shape>& shape = list.view.input(input).shape;
    return shape && shape->size() >= 2 ? productOf(*shape, 0, shape->size() - 2) : -1;
  };
  const auto [fewer, more] = std::minmax({countOf(0), countOf(1)});
  list.add("matrix-counts", fewer <= 1 || fewer == more ? "compatible" : "different");
}

void matrixProduct(TraitList& list) {
  const bool isFlipped = list.node.boolOr("transpose_a", list.node.boolOr("adj_x", false));
  const int64_t depth = sizeOf(list.operand(), isFlipped ? -2 : -1);
  list.addCount("row-count", sizeOf(list.view.output(), -2), 2);
  list.addCount("column-count", sizeOf(list.view.output(), -1), 2);
  list.addCount("depth", depth, 2);
  list.addDivisor("depth-divisor", depth);
  list.addDivisor("row-count-divisor", sizeOf(list.view.output(), -2));
  // WebGL turns a deep product with a vector into a multiplication and a sum.
  list.add("depth-in-thousands", depth < 0 ? TraitValue(0, 2) : TraitValue(std::min(depth / 1000, 2L)));
  if (list.node.op.starts_with("Batch")) {
    addMatrixCounts(list);
    addBroadcast(list, "first-broadcast", 0, 2);
    addBroadcast(list, "second-broadcast", 1, 2);
  }
}

void fusion(TraitList& list) {
  const Attribute* fused = list.node.attribute("fused_ops");
  if (fused == nullptr || fused->strings.empty()) return list.add("first-fused-op", "none");
  const std::vector<std::string>& ops = fused->strings;
  list.add("first-fused-op", std::string_view(ops.front()));
  list.add("second-fused-op", ops.size() > 1 ? std::string_view(ops[1]) : "none");
  list.add("fused-op-count", std::ssize(ops));
  if (ops.back() == "Prelu") list.addCount("slope-rank", rankOf(list.view.input(list.node.inputs.size() - 1)), 4);
}

void einsum(TraitList& list) {
  const Attribute* attribute = list.node.attribute("equation");
  if (attribute == nullptr || attribute->strings.empty()) return;
  const std::string& equation = attribute->strings.front();
  const size_t arrow = equation.find("->");
  uint64_t letters = 0;
  uint64_t inTerm = 0;
  uint64_t shared = 0;
  bool repeats = false;
  const auto bitOf = [](char letter) { return letter >= 'A' && letter <= 'z' ? uint64_t{1} << (letter - 'A') : 0; };
  for (const char letter : equation.substr(0, arrow)) {
    if (letter == ',') inTerm = 0;
    repeats = repeats || (inTerm & bitOf(letter)) != 0;
    shared |= letters & bitOf(letter);
    inTerm |= bitOf(letter);
    letters |= bitOf(letter);
  }
  uint64_t summed = letters;
  for (const char letter : equation.substr(std::min(arrow, equation.size()))) summed &= ~bitOf(letter);
  list.add("arrow", arrow == std::string::npos ? "missing" : "present");
  list.add("ellipsis", equation.find('.') == std::string::npos ? "none" : "present");
  list.add("diagonal", repeats ? "present" : "none");
  list.add("letter-count", int64_t{std::popcount(letters)});
  list.addCount("summed-letter-count", std::popcount(summed), 3);
  list.addCount("count-of-letters-summed-in-one-input", std::popcount(summed & ~shared), 2);
  list.addCount("count-of-letters-summed-before-last-input", std::popcount(summed & ~inTerm), 2);
  list.add("input-count", std::ssize(list.node.inputs));
}

void fourier(TraitList& list) {
  const int64_t size = sizeOf(list.operand(), -1);
  const auto isPowerOfTwo = size < 0 ? std::nullopt : std::optional(std::has_single_bit(static_cast<uint64_t>(size)));
  list.addEither("signal-length", isPowerOfTwo, "power-of-two", "other");
  if (list.node.inputs.size() < 2) return;
  const std::optional<double> given = list.number(1);
  const auto natural = static_cast<double>(list.node.op == "RFFT" ? size : 2 * (size - 1));
  list.addEither("given-length", given && size >= 0 ? std::optional(*given == natural) : std::nullopt, "natural",
                 "other");
}

void bandPart(TraitList& list) {
  for (const auto& [name, input] : {std::pair{"lower-count", 1}, {"upper-count", 2}}) {
    const std::optional<Numbers> count = list.integers(input);
    list.add(name, count && count->size() == 1 ? TraitValue(std::clamp(count->front(), -1L, 1L)) : TraitValue(-1, 1));
  }
  list.addCount("row-count", sizeOf(list.operand(), -2), 2);
}

void oneHot(TraitList& list) {
  const std::optional<double> on = list.number(2);
  const std::optional<double> off = list.number(3);
  const int64_t axis = list.node.intOr("axis", -1);
  const int64_t rank = rankOf(list.operand());
  list.addEither("new-axis", axis != -1 && rank < 0 ? std::nullopt : std::optional(axis == -1 || axis == rank), "last",
                 "inner");
  const std::optional<Numbers> depth = list.integers(1);
  list.addCount("depth", depth && depth->size() == 1 ? depth->front() : -1, 2);
  if (!on || !off) return list.add("pair-of-values", {});
  const bool isWhole = *on == std::trunc(*on) && *off == std::trunc(*off);
  if (*on == 1 && *off == 0) return list.add("pair-of-values", "usual");
  list.add("pair-of-values", isWhole ? "whole" : "fractional");
}

void range(TraitList& list) {
  const std::optional<double> step = list.number(2);
  list.addEither("step", step ? std::optional(*step < 0) : std::nullopt, "negative", "positive");
  list.addEither("step-size", step ? std::optional(std::abs(*step) == 1) : std::nullopt, "one", "other");
}

void otherType(TraitList& list) {
  const DType type = heldType(list.view.input(1));
  list.add("other-type", type == DType::Unknown ? TraitValue() : TraitValue(dtypeName(type)));
}

}  // namespace

std::vector<OpTraits> mathTraits() {
  return {
      {{"Add",       "AddV2",        "Sub",  "Mul",       "Maximum",  "Minimum",  "SquaredDifference",
        "Greater",   "GreaterEqual", "Less", "LessEqual", "Equal",    "NotEqual", "LogicalAnd",
        "LogicalOr", "BitwiseAnd",   "Div",  "RealDiv",   "DivNoNan", "FloorDiv", "FloorMod",
        "Mod",       "Atan2",        "Pow",  "Prelu",     "Complex"},
       binary},
      {{"Select", "SelectV2"}, selection},
      {{"BiasAdd", "FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3"}, biasAdd},
      {{"Sum", "Mean", "Max", "Min", "Prod", "All", "Any", "EuclideanNorm", "ArgMax", "ArgMin", "Cumsum", "Cumprod"},
       reduction},
      {{"MatMul", "BatchMatMul", "BatchMatMulV2", "_FusedMatMul"}, matrixProduct},
      {{"_FusedMatMul", "_FusedConv2D", "FusedDepthwiseConv2dNative"}, fusion},
      {{"Einsum"}, einsum},
      {{"FFT", "IFFT", "RFFT", "IRFFT"}, fourier},
      {{"MatrixBandPart"}, bandPart},
      {{"OneHot"}, oneHot},
      {{"Range"}, range},
      {{"Conv2D", "_FusedConv2D", "Conv3D", "DepthwiseConv2dNative", "DepthwiseConv2d", "FusedDepthwiseConv2dNative"},
       otherType},
  };
}

}  // namespace opscope::tfjs
