// Casts round a node whose type a release lacks.
#include <algorithm>
#include <limits>

#include "core/frameworks/onnx/nodes.hpp"
#include "core/frameworks/onnx/repair/rule.hpp"

namespace opscope::onnx::repair {
namespace {

using Names = std::initializer_list<std::string_view>;

bool isAmong(std::string_view op, Names names) { return std::ranges::count(names, op) > 0; }

/// How an op treats whole numbers.
struct WholeOp {
  std::vector<size_t> data;  ///< the inputs of its main type; none means all
  bool computes = false;     ///< it may overflow or divide, so a float will not do

  bool takes(size_t index) const { return data.empty() || std::ranges::count(data, index) > 0; }
};

std::optional<WholeOp> wholeOpOf(std::string_view op) {
  if (isAmong(op, {"Add", "Sub", "Mul", "Div", "Mod", "Neg", "Abs", "PRelu", "MatMul", "Einsum", "Range", "BitwiseAnd",
                   "BitwiseOr", "BitwiseXor", "BitwiseNot"}))
    return WholeOp{.computes = true};
  if (isAmong(op, {"ReduceSum", "ReduceProd", "ReduceL1", "ReduceSumSquare", "CumSum", "Pow"}))
    return WholeOp{{0}, true};
  if (isAmong(op, {"Max", "Min", "Clip", "Relu", "Sign", "Equal", "Less", "Greater", "LessOrEqual", "GreaterOrEqual"}))
    return WholeOp{};
  if (isAmong(op, {"ReduceMax", "ReduceMin", "ArgMax", "ArgMin", "TopK", "MaxPool", "NonZero", "Unique", "Trilu",
                   "Tile", "Expand", "DepthToSpace", "SpaceToDepth", "ReverseSequence", "CenterCropPad"}))
    return WholeOp{{0}};
  if (op == "Where") return WholeOp{{1, 2}};
  if (op == "Pad") return WholeOp{{0, 2}};
  if (op == "ScatterElements" || op == "ScatterND") return WholeOp{{0, 2}, true};
  return std::nullopt;
}

/// The bits that the magnitudes of a type of whole numbers need, or that another type holds exactly.
int digitsOf(DType dtype) {
  if (dtype == DType::Bool) return 1;
  if (dtype == DType::Float32) return std::numeric_limits<float>::digits;
  if (dtype == DType::Float64) return std::numeric_limits<double>::digits;
  return 8 * static_cast<int>(elementSize(dtype)) - (dtypeName(dtype).starts_with('u') ? 0 : 1);
}

Exprs inWiderWholeType(Sketch& sketch, DType to) {
  const std::optional<WholeOp> op = wholeOpOf(sketch.node.op);
  if (!op || (op->computes && isFloating(to))) return {};
  const DType from = sketch.fact(op->data.empty() ? 0 : op->data[0]).dtype;
  if ((!isInteger(from) && from != DType::Bool) || digitsOf(from) >= digitsOf(to)) return {};
  if (to == DType::UInt8 && from != DType::Bool) return {};
  Exprs operands = sketch.operands();
  for (size_t i = 0; i < operands.size(); ++i) {
    if (operands[i] && op->takes(i)) operands[i] = cast(operands[i], to);
  }
  Exprs results = sketch.like(sketch.node, operands);
  const bool compares = isAmong(sketch.node.op, {"Equal", "Less", "Greater", "LessOrEqual", "GreaterOrEqual"});
  if (results.at(0).dtype == from && !compares) results[0].dtype = to;
  return results;
}

/// The types of these ops' results do not follow their operands', or their operands are no plain tensors.
bool choosesItsTypes(const Node& node) {
  return node.op.find("Cast") != std::string::npos || node.op.find("Sequence") != std::string::npos ||
         node.op.starts_with("Optional") || node.op.ends_with("Like") || node.op == "Bernoulli" ||
         domainOf(node.op) == kClassicalMl;
}

Exprs inFloat32(Sketch& sketch, bool (*isReplaced)(DType)) {
  Exprs operands = sketch.operands();
  if (choosesItsTypes(sketch.node) || std::ranges::none_of(operands, isReplaced, &Expr::dtype)) return {};
  for (Expr& operand : operands) operand = isReplaced(operand.dtype) ? cast(operand, DType::Float32) : operand;
  Exprs results = sketch.like(sketch.node, operands);
  for (Expr& result : results) {
    if (result && result.dtype == DType::Unknown) return {};
    if (isReplaced(result.dtype)) result.dtype = DType::Float32;
  }
  return results;
}

/// Rounding an operand of these moves the result by a rounding error too. That is not so for a comparison or a floor.
bool isSmooth(std::string_view op) {
  return isAmong(op, {"Conv", "ConvTranspose", "AveragePool", "LpPool", "LRN",  "LSTM",      "GRU",
                      "RNN",  "Resize",        "Erf",         "Asin",   "Acos", "Atan",      "Sinh",
                      "Cosh", "Asinh",         "Acosh",       "Atanh",  "Det",  "GridSample"});
}

Exprs doublesInFloat32(Sketch& sketch) {
  return isSmooth(sketch.node.op) ? inFloat32(sketch, [](DType dtype) { return dtype == DType::Float64; }) : Exprs();
}

}  // namespace

Rules typeRules() {
  Rules rules{{{}, "computed in float32", [](Sketch& sketch) { return inFloat32(sketch, isHalf); }}};
  for (const DType to : {DType::UInt8, DType::Int32, DType::Int64, DType::Float32, DType::Float64}) {
    rules.push_back({{}, fmt::format("on whole numbers held as {}", dtypeName(to)), [to](Sketch& sketch) {
                       return inWiderWholeType(sketch, to);
                     }});
  }
  rules.push_back({{}, "computed in float32, which keeps about 7 of float64's 16 digits", doublesInFloat32});
  return rules;
}

}  // namespace opscope::onnx::repair
