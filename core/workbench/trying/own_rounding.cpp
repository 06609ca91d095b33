#include "core/workbench/trying/own_rounding.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "core/lower/analysis.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/tensor/error.hpp"
#include "core/workbench/engine/backends.hpp"
#include "core/workbench/engine/engine.hpp"

namespace opscope {
namespace {

/// One nudge is one sample of the noise, and another runtime rounds in more places.
constexpr double kMostMoves = 10;
/// Of the output's largest magnitude. Beyond it, the user should hear of the difference whatever its cause.
constexpr double kMostShare = 0.01;
/// Some kernels work a sigmoid out as 0.5 plus a curve, so its error does not shrink as it nears 0.
constexpr double kErrorOfSigmoid = 2 * std::numeric_limits<float>::epsilon();

Tensor nudged(const Tensor& input, std::mt19937& random) {
  if (input.dtype() != DType::Float32) return input;
  Tensor result = input.clone();
  for (float& value : result.values<float>()) value = std::nextafter(value, random() % 2 == 0 ? 0 : 2 * value);
  return result;
}

}  // namespace

bool OwnRounding::explains(size_t output, const Difference& difference) {
  if (difference.largest <= kErrorOfSigmoid && hasSigmoidBehind(output)) return true;
  if (difference.relative > kMostShare) return false;
  if (moves_.empty()) moves_ = measureMoves();
  return difference.largest <= kMostMoves * moves_[output];
}

bool OwnRounding::hasSigmoidBehind(size_t output) const {
  const Lowered part = analyse(graph_, lowerInputsOf(request_.feeds), {request_.fetches[output]}, constantEvaluator());
  return std::ranges::any_of(part.program.ops, [](const Op& op) {
    const auto* unary = op.as<ops::Unary>();
    return unary != nullptr && unary->kind == ops::UnaryKind::Sigmoid;
  });
}

std::vector<double> OwnRounding::measureMoves() const {
  std::vector<double> moves(request_.fetches.size());
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a verdict can be repeated
  std::vector<Tensor> others = inputs_;
  for (Tensor& input : others) input = nudged(input, random);
  try {
    const auto runner = makeRunner(graph_, request_.feeds, request_.fetches, {}, stop_);
    std::vector<Tensor> before = runner->run(inputs_, stop_).outputs;
    for (Tensor& output : before) output = output.clone();  // the next run writes over them
    const std::vector<Tensor>& after = runner->run(others, stop_).outputs;
    for (size_t i = 0; i < moves.size(); ++i) {
      const Difference move = differenceOf(before[i], after[i]);
      // A large move is a choice that flipped, and no rounding.
      if (isFloating(before[i].dtype()) && move.relative <= kMostShare) moves[i] = move.largest;
    }
  } catch (const Error&) {
    return std::vector<double>(moves.size());
  }
  return moves;
}

}  // namespace opscope
