// Exporters spell activations out in many ways. A few ops on one tensor are known by what they compute, so that no
// spelling needs a pattern of its own.
#include <cmath>
#include <map>
#include <numbers>
#include <set>

#include "core/backends/simd/fused_ops.hpp"
#include "core/backends/simd/layer.hpp"
#include "core/backends/simd/passes/passes.hpp"
#include "core/backends/simd/passes/rewriter.hpp"

namespace opscope::simd {
namespace {

using ops::BinaryKind;
using ops::UnaryKind;

constexpr size_t kMostOps = 10;

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

/// NaN for an op that is in no spelling.
double valueOf(const Op& op, double a, double b) {
  if (const auto* clamp = op.as<ops::Clamp>()) return std::max<double>(std::min<double>(a, clamp->high), clamp->low);
  if (const auto* unary = op.as<ops::Unary>()) {
    switch (unary->kind) {
      case UnaryKind::Erf: return std::erf(a);
      case UnaryKind::Neg: return -a;
      case UnaryKind::Sigmoid: return sigmoid(a);
      case UnaryKind::Square: return a * a;
      case UnaryKind::Tanh: return std::tanh(a);
      default: return NAN;
    }
  }
  const auto* binary = op.as<ops::Binary>();
  switch (binary != nullptr ? binary->kind : BinaryKind::Equal) {
    case BinaryKind::Add: return a + b;
    case BinaryKind::Sub: return a - b;
    case BinaryKind::Mul: return a * b;
    case BinaryKind::Div: return a / b;
    case BinaryKind::Maximum: return std::max(a, b);
    case BinaryKind::Minimum: return std::min(a, b);
    case BinaryKind::Pow: return std::pow(a, b);
    default: return NAN;
  }
}

struct KnownCurve {
  double (*value)(double x);
  std::shared_ptr<const Operation> operation;
};

const std::vector<KnownCurve>& knownCurves() {
  static const std::vector<KnownCurve> kCurves{
      {[](double x) { return x * sigmoid(x); }, std::make_shared<Swish>()},
      {[](double x) { return x * std::clamp(x + 3, 0.0, 6.0) / 6; },
       std::make_shared<ops::Unary>(UnaryKind::HardSwish)},
      {[](double x) { return x / 2 * std::erfc(-x / std::numbers::sqrt2); },
       std::make_shared<ops::Unary>(UnaryKind::Gelu)},
      {[](double x) { return x * sigmoid(2 * std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)); },
       std::make_shared<ops::Unary>(UnaryKind::GeluTanh)}};
  return kCurves;
}

/// The ops that lead from one tensor to a result, the last first.
struct Spelling {
  const Rewriter& rewriter;
  std::vector<const Op*> ops;
  ValueId input = 0;

  double at(double x) const {
    std::map<ValueId, double> values{{input, x}};
    const auto read = [&](ValueId id) { return values.contains(id) ? values[id] : rewriter.scalar(id).value_or(NAN); };
    for (size_t i = ops.size(); i-- > 0;)
      values[ops[i]->outputs[0]] = valueOf(*ops[i], read(ops[i]->inputs.front()), read(ops[i]->inputs.back()));
    return values[ops.front()->outputs[0]];
  }

  /// To within the rounding of its constants: closely where the curves bend, and at points far out.
  bool spells(const KnownCurve& curve) const {
    const auto agrees = [&](double x) { return std::abs(at(x) - curve.value(x)) <= 5e-7 * std::abs(x); };
    for (int i = 0; i < 64; ++i) {
      if (!agrees(1.013 + i * 0.131) || !agrees(0.987 - i * 0.131)) return false;
    }
    return std::ranges::all_of(std::array{-1e30, -1e3, -30.0, 30.0, 1e3, 1e30}, agrees);
  }
};

void joinCurve(const Rewriter& rewriter, Op& op) {
  const bool mayEndOne = isBinary(op, BinaryKind::Mul) || isBinary(op, BinaryKind::Div);
  if (!mayEndOne || rewriter.dtype(op.outputs[0]) != DType::Float32) return;
  Spelling spelling{rewriter};
  std::set<std::pair<OpId, ValueId>> open;  // the tensors that the ops so far read, by when they are made
  for (const Op* next = &op; next != nullptr && spelling.ops.size() < kMostOps && !std::isnan(valueOf(*next, 1, 1));) {
    spelling.ops.push_back(next);
    for (const ValueId input : next->inputs) {
      if (!rewriter.scalar(input)) open.emplace(rewriter.placeOf(input), input);
    }
    if (open.empty()) return;
    spelling.input = open.rbegin()->second;
    const bool isWhole =
        open.size() == 1 && spelling.ops.size() > 1 && rewriter.shape(spelling.input) == rewriter.shape(op.outputs[0]);
    for (const KnownCurve& curve : knownCurves()) {
      if (!isWhole || !spelling.spells(curve)) continue;
      for (size_t i = 1; i < spelling.ops.size(); ++i) Rewriter::credit(op, spelling.ops[i]->nodes);
      op.operation = curve.operation;
      op.inputs = {spelling.input};
      return;
    }
    next = rewriter.producer(spelling.input);
    open.erase(*open.rbegin());
  }
}

}  // namespace

void joinCurves(Program& program) { Rewriter::run(program, joinCurve); }

}  // namespace opscope::simd
