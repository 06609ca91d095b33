// Element-wise ops, reductions and scans.
#include <algorithm>
#include <bit>
#include <map>

#include "core/frameworks/tflite/translation/emitter.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/reduction.hpp"
#include "core/program/ops/search.hpp"
#include "core/program/ops/signal.hpp"

namespace opscope::tflite {
namespace {

using enum DType;
using ops::BinaryKind;
using ops::ReduceKind;
using ops::UnaryKind;

struct Kernel {
  const char* op;
  std::vector<DType> types{Float32};
  size_t broadcastRank = 4;  ///< the highest at which it broadcasts floats. For other types that is 4 at most.
};

const std::vector<DType> kNumbers{Float32, Int32, Int64};
const std::vector<DType> kNarrowNumbers{Float32, Int32};

const std::map<UnaryKind, Kernel> kUnary{{UnaryKind::Abs, {"ABS", kNarrowNumbers}},
                                         {UnaryKind::Ceil, {"CEIL"}},
                                         {UnaryKind::Cos, {"COS"}},
                                         {UnaryKind::Elu, {"ELU"}},
                                         {UnaryKind::Exp, {"EXP"}},
                                         {UnaryKind::Floor, {"FLOOR"}},
                                         {UnaryKind::Gelu, {"GELU"}},
                                         {UnaryKind::GeluTanh, {"GELU"}},
                                         {UnaryKind::HardSwish, {"HARD_SWISH"}},
                                         {UnaryKind::LeakyRelu, {"LEAKY_RELU"}},
                                         {UnaryKind::Log, {"LOG"}},
                                         {UnaryKind::LogicalNot, {"LOGICAL_NOT", {Bool}}},
                                         {UnaryKind::Neg, {"NEG", kNumbers}},
                                         {UnaryKind::Round, {"ROUND"}},
                                         {UnaryKind::Rsqrt, {"RSQRT"}},
                                         {UnaryKind::Sigmoid, {"LOGISTIC"}},
                                         {UnaryKind::Sign, {"SIGN", kNarrowNumbers}},
                                         {UnaryKind::Sin, {"SIN"}},
                                         {UnaryKind::Sqrt, {"SQRT"}},
                                         {UnaryKind::Square, {"SQUARE"}},
                                         {UnaryKind::Tanh, {"TANH"}}};

const std::map<BinaryKind, Kernel> kBinary{{BinaryKind::Add, {"ADD", kNumbers, 6}},
                                           {BinaryKind::Atan2, {"ATAN2", {Float32}, 0}},
                                           {BinaryKind::BitwiseXor, {"BITWISE_XOR", {Int32}}},
                                           {BinaryKind::Div, {"DIV", kNarrowNumbers, 5}},
                                           {BinaryKind::Equal, {"EQUAL", {Float32, Int32, Int64, Bool}}},
                                           {BinaryKind::FloorDiv, {"FLOOR_DIV", kNarrowNumbers}},
                                           {BinaryKind::FloorMod, {"FLOOR_MOD", kNumbers}},
                                           {BinaryKind::Greater, {"GREATER", kNumbers}},
                                           {BinaryKind::GreaterEqual, {"GREATER_EQUAL", kNumbers}},
                                           {BinaryKind::Less, {"LESS", kNumbers}},
                                           {BinaryKind::LessEqual, {"LESS_EQUAL", kNumbers}},
                                           {BinaryKind::LogicalAnd, {"LOGICAL_AND", {Bool}}},
                                           {BinaryKind::LogicalOr, {"LOGICAL_OR", {Bool}}},
                                           {BinaryKind::Maximum, {"MAXIMUM", kNumbers, 5}},
                                           {BinaryKind::Minimum, {"MINIMUM", kNumbers, 5}},
                                           {BinaryKind::Mul, {"MUL", kNumbers, 6}},
                                           {BinaryKind::NotEqual, {"NOT_EQUAL", {Float32, Int32, Int64, Bool}}},
                                           {BinaryKind::Pow, {"POW", kNarrowNumbers}},
                                           {BinaryKind::Prelu, {"PRELU"}},
                                           {BinaryKind::RightShift, {"RIGHT_SHIFT", {Int32}}},
                                           {BinaryKind::SquaredDifference, {"SQUARED_DIFFERENCE", kNarrowNumbers}},
                                           {BinaryKind::Sub, {"SUB", kNumbers, 5}}};

const std::map<ReduceKind, Kernel> kReductions{
    {ReduceKind::All, {"REDUCE_ALL", {Bool}}},   {ReduceKind::Any, {"REDUCE_ANY", {Bool}}},
    {ReduceKind::Max, {"REDUCE_MAX", kNumbers}}, {ReduceKind::Mean, {"MEAN", kNumbers}},
    {ReduceKind::Min, {"REDUCE_MIN", kNumbers}}, {ReduceKind::Prod, {"REDUCE_PROD", kNumbers}},
    {ReduceKind::Sum, {"SUM", kNumbers}}};

template <typename Kind>
const Kernel& kernelFor(const Emitter& out, const std::map<Kind, Kernel>& kernels, Kind kind) {
  const auto found = kernels.find(kind);
  require(found != kernels.end() && std::ranges::count(found->second.types, out.view().input(0).dtype) > 0);
  return found->second;
}

bool broadcasts(const OpView& view) {
  const PartialShape& shape = view.input(0).knownShape();
  const auto differs = [&](ValueId value) { return view.program.values[value].knownShape() != shape; };
  return std::ranges::any_of(view.op.inputs, differs);
}

size_t resultRank(const OpView& view) { return view.output().knownShape().value_or(Shape{-1}).size(); }

Refs unary(Emitter& out, const ops::Unary& op) {
  const Kernel& kernel = kernelFor(out, kUnary, op.kind);
  Attributes options;
  if (op.kind == UnaryKind::LeakyRelu) options = {Attribute::ofFloat("alpha", op.alpha)};
  if (kernel.op == std::string_view("GELU")) options = {Attribute::ofBool("approximate", op.kind != UnaryKind::Gelu)};
  return out.finish(kernel.op, out.inputs(), options);
}

Refs clamp(Emitter& out, const ops::Clamp& op) {
  static const std::map<std::pair<float, float>, const char*> kRanges{
      {{0, ops::Clamp::relu().high}, "RELU"}, {{0, 6}, "RELU6"}, {{-1, 1}, "RELU_N1_TO_1"}, {{0, 1}, "RELU_0_TO_1"}};
  out.requireType({Float32});
  const auto found = kRanges.find({op.low, op.high});
  require(found != kRanges.end() && op.low <= op.high);
  return out.finish(found->second, out.inputs());
}

Refs binary(Emitter& out, const ops::Binary& op) {
  const OpView view = out.view();
  const Kernel& kernel = kernelFor(out, kBinary, op.kind);
  const bool isFloat = view.input(0).dtype == Float32;
  require(!broadcasts(view) || resultRank(view) <= (isFloat ? kernel.broadcastRank : 4));
  if (op.kind == BinaryKind::Prelu)
    require(resultRank(view) <= 4 && view.output().knownShape() == view.input(0).knownShape());
  if (op.kind == BinaryKind::Maximum || op.kind == BinaryKind::Minimum) require(resultRank(view) <= 5);
  const Refs operands = out.inputs();
  const bool hasActivation = op.kind == BinaryKind::Add || op.kind == BinaryKind::Sub || op.kind == BinaryKind::Mul ||
                             op.kind == BinaryKind::Div;
  if (!hasActivation) return out.finish(kernel.op, operands);
  return out.finish(kernel.op, operands, {out.takeEnding(false, isFloat && resultRank(view) <= 4).activation});
}

Refs selection(Emitter& out, const ops::Select& op) {
  const OpView view = out.view();
  out.requireType({Float32, Int32, Int64}, 1);
  const bool isPlain = view.input(0).shape && !broadcasts(view);
  require(isPlain || (!op.picksRows && resultRank(view) <= 4));
  return out.finish(isPlain ? "SELECT" : "SELECT_V2", {out.cast(out.input(0), Bool), out.input(1), out.input(2)});
}

Refs cast(Emitter& out, const ops::Cast& op) {
  const DType from = out.view().input(0).dtype;
  for (const DType type : {from, op.to}) require(type != UInt64 && type != BFloat16 && type != Complex64);
  return {out.cast(out.input(0), op.to)};
}

Refs reduction(Emitter& out, const ops::Reduce& op) {
  const OpView view = out.view();
  const Kernel& kernel = kernelFor(out, kReductions, op.kind);
  const Attributes options{Attribute::ofBool("keep_dims", op.keepDims)};
  if (!view.isConstant(1)) return out.finish(kernel.op, {out.input(0), out.indices(1)}, options);
  std::vector<int64_t> axes = view.integers(1);
  if (axes.empty()) return {out.input(0)};
  std::ranges::transform(axes, axes.begin(), [&](int64_t axis) { return out.axisOf(axis); });
  std::ranges::sort(axes);
  axes.erase(std::ranges::unique(axes).begin(), axes.end());
  return out.finish(kernel.op, {out.input(0), out.ints(axes)}, options);
}

Refs softmax(Emitter& out, const ops::Softmax& op) {
  out.requireType({Float32});
  if (op.logarithm) return out.finish("LOG_SOFTMAX", out.inputs());
  return out.finish("SOFTMAX", out.inputs(), {Attribute::ofFloat("beta", 1)});
}

Refs argExtreme(Emitter& out, const ops::ArgExtreme& op) {
  out.requireType({Float32, Int32});
  return out.finish(op.largest ? "ARG_MAX" : "ARG_MIN",
                    {out.input(0), out.scalar(out.axisOf(out.view().integers(1).at(0)))},
                    {Attribute::ofType("output_type", Int32)});
}

Refs topK(Emitter& out, const ops::TopK& /*op*/) {
  out.requireType({Float32, Int32, Int64});
  return out.finish("TOPK_V2", {out.input(0), out.scalarIndex(1)});
}

Refs cumulative(Emitter& out, const ops::Cumulative& op) {
  out.requireType({Float32, Int32, Int64});
  require(!op.product);
  return out.finish("CUMSUM", {out.input(0), out.scalarIndex(1)},
                    {Attribute::ofBool("exclusive", op.exclusive), Attribute::ofBool("reverse", op.reverse)});
}

Refs complexPart(Emitter& out, const ops::ComplexPart& op) {
  require(op.kind != ops::ComplexPartKind::Angle);
  if (op.kind == ops::ComplexPartKind::Magnitude) return out.finish("COMPLEX_ABS", out.inputs());
  return out.finish(op.kind == ops::ComplexPartKind::Real ? "REAL" : "IMAG", out.inputs());
}

/// The kernel has two axes, whose lengths are powers of two.
Refs fourier(Emitter& out, const ops::Fourier& op) {
  require(op.kind == ops::FourierKind::RealForward && op.axes == 2);
  for (const int64_t length : out.view().integers(1)) require(std::has_single_bit(static_cast<uint64_t>(length)));
  return out.finish("RFFT2D", {out.input(0), out.indices(1)});
}

}  // namespace

void addArithmetic(OpTable& table) {
  table.add(unary);
  table.add(clamp);
  table.add(binary);
  table.add(selection);
  table.add(cast);
  table.add(reduction);
  table.add(softmax);
  table.add(argExtreme);
  table.add(topK);
  table.add(cumulative);
  table.add(complexPart);
  table.add(fourier);
}

}  // namespace opscope::tflite
