// Finds ONNX's quantising, and the sums and products of two quantised tensors.
#include <cmath>

#include "core/backends/simd/integer/integer_ops.hpp"
#include "core/backends/simd/passes/passes.hpp"
#include "core/backends/simd/passes/rewriter.hpp"

namespace opscope::simd {
namespace {

using ops::BinaryKind;

bool isWhole(double value, double limit) { return value == std::round(value) && std::abs(value) <= limit; }

/// Steps back over `x kind constant`, and gives that constant.
std::optional<double> peelScalar(const Rewriter& rewriter, BinaryKind kind, ValueId& value, Op& survivor) {
  const Op* op = rewriter.producerOf(value, kind);
  const std::optional<double> scalar = op != nullptr ? rewriter.scalar(op->inputs[1]) : std::nullopt;
  if (!scalar || rewriter.shape(op->inputs[0]) != rewriter.shape(value)) return std::nullopt;
  value = op->inputs[0];
  Rewriter::credit(survivor, op->nodes);
  return scalar;
}

struct Operand {
  ValueId value = 0;
  LevelRecipe::Operand recipe;
  float scale = 1;
  std::vector<int32_t> nodes;
};

std::optional<Operand> dequantizedOperand(const Rewriter& rewriter, ValueId value) {
  const Op* op = rewriter.producerOf<ops::Dequantize>(value);
  const auto line =
      op != nullptr ? byteLineOf(op->as<ops::Dequantize>()->quantization, rewriter.dtype(op->inputs[0])) : std::nullopt;
  if (!line) return std::nullopt;
  return Operand{op->inputs[0], {.flip = line->flip, .zero = line->zero}, line->scale, op->nodes};
}

/// Nothing unless it is a single factor in TFLite's usual rounding.
std::optional<LevelRecipe::Factor> factorOf(const Op& op) {
  const auto* rescale = op.as<ops::Rescale>();
  if (rescale == nullptr || rescale->factors.size() != 1 || op.inputs.size() != 1 ||
      rescale->rounding != ops::Rounding::Twice)
    return std::nullopt;
  return LevelRecipe::Factor{static_cast<int32_t>(rescale->factors[0].mantissa), rescale->factors[0].exponent};
}

/// Small enough that float32 holds the product of two exactly.
std::optional<Operand> smallOperand(Rewriter& rewriter, ValueId value) {
  if (const Constant constant = rewriter.fact(value).constant) {
    const auto isSmall = [](float number) { return isWhole(number, UINT8_MAX); };
    if (!std::ranges::all_of(constant.tensor().values<float>(), isSmall)) return std::nullopt;
    return Operand{rewriter.constant(constant.tensor().converted(DType::Int32)), {.isBytes = false}};
  }
  std::optional<Operand> operand = dequantizedOperand(rewriter, value);
  return operand && operand->scale == 1 ? operand : std::nullopt;
}

/// Bytes that were brought to a fine scale in int32, or else that int32 tensor itself.
Operand fineOperand(const Rewriter& rewriter, ValueId value) {
  constexpr double kMostMultiplier = 1 << 22;
  const Op* op = rewriter.producerOf<ops::Rescale>(value);
  const auto factor = op != nullptr ? factorOf(*op) : std::nullopt;
  std::optional<Operand> operand = factor ? dequantizedOperand(rewriter, op->inputs[0]) : std::nullopt;
  if (!operand || factor->exponent > 0 || op->as<ops::Rescale>()->levels.zeroPoint != 0 ||
      !isWhole(operand->scale, kMostMultiplier))
    return {value, {.isBytes = false}};
  operand->recipe.multiplier = static_cast<int32_t>(operand->scale);
  operand->recipe.factor = factor;
  return *operand;
}

void becomeBinary(Op& op, const Op& binary, LevelRecipe recipe, const Operand& first, const Operand& second) {
  recipe.kind = binary.as<ops::Binary>()->kind;
  recipe.first = first.recipe;
  recipe.second = second.recipe;
  op.operation = std::make_shared<IntegerBinary>(recipe);
  op.inputs = {first.value, second.value};
  for (const std::vector<int32_t>* nodes : {&binary.nodes, &first.nodes, &second.nodes}) Rewriter::credit(op, *nodes);
}

void joinExactBinary(Rewriter& rewriter, Op& op) {
  const std::optional<LevelRecipe::Factor> factor = factorOf(op);
  const std::optional<ByteRange> range = factor ? byteRangeOf(op.as<ops::Rescale>()->levels) : std::nullopt;
  const Op* binary = range ? rewriter.producerOf<ops::Binary>(op.inputs[0]) : nullptr;
  if (binary == nullptr) return;
  const LevelRecipe recipe{.factor = *factor, .range = *range};
  const BinaryKind kind = binary->as<ops::Binary>()->kind;
  const DType dtype = rewriter.dtype(op.inputs[0]);
  if (dtype == DType::Int32 &&
      (kind == BinaryKind::Add || kind == BinaryKind::Sub || kind == BinaryKind::SquaredDifference)) {
    becomeBinary(op, *binary, recipe, fineOperand(rewriter, binary->inputs[0]),
                 fineOperand(rewriter, binary->inputs[1]));
  } else if (dtype == DType::Float32 && kind == BinaryKind::Mul) {
    const std::optional<Operand> first = smallOperand(rewriter, binary->inputs[0]);
    const std::optional<Operand> second = smallOperand(rewriter, binary->inputs[1]);
    if (first && second) becomeBinary(op, *binary, recipe, *first, *second);
  }
}

/// A clamp before the rounding becomes one after it.
void takeClamp(const Rewriter& rewriter, Op& op, QuantizeToEven& quantize) {
  const Op* before = rewriter.producerOf<ops::Clamp>(op.inputs[0]);
  if (before == nullptr || !(before->as<ops::Clamp>()->low <= before->as<ops::Clamp>()->high)) return;
  const ByteRange whole = quantize.range;
  const auto levelOf = [&](float real) {
    const double level = std::nearbyint(real / quantize.divisor) + static_cast<double>(whole.zero);
    return static_cast<int32_t>(std::clamp<double>(level, whole.low, whole.high));
  };
  quantize.range = {whole.zero, levelOf(before->as<ops::Clamp>()->low), levelOf(before->as<ops::Clamp>()->high)};
  op.inputs = before->inputs;
  Rewriter::credit(op, before->nodes);
}

/// cast(round(x / divisor) + zero), where the cast saturates.
void joinQuantizeToEven(const Rewriter& rewriter, Op& op) {
  const DType dtype = rewriter.dtype(op.outputs[0]);
  if (op.as<ops::Cast>() == nullptr || !isByte(dtype) || rewriter.dtype(op.inputs[0]) != DType::Float32) return;
  Op joined = op;
  ValueId value = op.inputs[0];
  const double zero = peelScalar(rewriter, BinaryKind::Add, value, joined).value_or(0);
  const Op* round = rewriter.producerOf<ops::Unary>(value);
  if (round == nullptr || round->as<ops::Unary>()->kind != ops::UnaryKind::Round || !isWhole(zero, UINT8_MAX)) return;
  Rewriter::credit(joined, round->nodes);
  value = round->inputs[0];
  const auto divisor = static_cast<float>(peelScalar(rewriter, BinaryKind::Div, value, joined).value_or(1));
  if (!std::isfinite(divisor) || divisor <= 0) return;
  QuantizeToEven quantize(divisor, byteRangeOf(ops::Levels::of(dtype, static_cast<int64_t>(zero))).value());
  joined.inputs = {value};
  takeClamp(rewriter, joined, quantize);
  joined.operation = std::make_shared<QuantizeToEven>(quantize);
  op = std::move(joined);
}

void joinRoundedSum(const Rewriter& rewriter, Op& op) {
  const auto* quantize = op.as<QuantizeToEven>();
  const Op* sum = quantize != nullptr ? rewriter.producerOf(op.inputs[0], BinaryKind::Add) : nullptr;
  if (sum == nullptr) return;
  const std::optional<Operand> first = dequantizedOperand(rewriter, sum->inputs[0]);
  const std::optional<Operand> second = dequantizedOperand(rewriter, sum->inputs[1]);
  if (!first || !second) return;
  const float a = first->scale / quantize->divisor;
  const float b = second->scale / quantize->divisor;
  const auto constant = static_cast<float>(-(double{a} * first->recipe.zero + double{b} * second->recipe.zero));
  becomeBinary(op, *sum, {.range = quantize->range, .line = LevelRecipe::Line{a, b, constant}}, *first, *second);
}

}  // namespace

void joinIntegerElementwise(Program& program) {
  Rewriter::run(program, [](Rewriter& rewriter, Op& op) {
    joinExactBinary(rewriter, op);
    joinQuantizeToEven(rewriter, op);
    joinRoundedSum(rewriter, op);
  });
}

}  // namespace opscope::simd
