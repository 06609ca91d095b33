// A layer norm reaches us as a dozen small ops, in an order that differs by exporter. Each value is therefore described
// by what it is to the tensor that is normalised, and any that turns out to be the whole norm becomes one op.
#include <map>

#include "core/backends/simd/fused_ops.hpp"
#include "core/backends/simd/layer.hpp"
#include "core/backends/simd/passes/passes.hpp"
#include "core/backends/simd/passes/rewriter.hpp"
#include "core/backends/simd/reduced_axes.hpp"
#include "core/program/ops/reduction.hpp"

namespace opscope::simd {
namespace {

using ops::BinaryKind;
using ops::UnaryKind;

constexpr size_t kMostNodes = 64;  // so that a long chain does not take quadratic time

/// Means are along the last axis.
struct Term {
  enum class Is : uint8_t {
    Input,
    Mean,
    Centred,
    Square,
    Variance,  ///< with the epsilon so far
    Deviation,
    // These are divided by the deviation, and have the gains and the offsets.
    ScaledOne,
    ScaledMean,
    ScaledInput,  ///< a norm by the root mean square, where nothing is centred
    ScaledCentred,
  };

  Is is = Is::Input;
  ValueId input = 0;
  bool isCentred = false;  ///< what was squared
  float epsilon = 0;
  std::vector<float> gains;
  std::vector<float> offsets;
  std::vector<int32_t> nodes;

  bool isScaled() const { return is >= Is::ScaledOne; }
  bool hasOffsets() const {
    return std::ranges::any_of(offsets, [](float offset) { return offset != 0; });
  }
  bool isNorm() const { return is == (isCentred ? Is::ScaledCentred : Is::ScaledInput); }
  Term as(Is other) const {
    Term term = *this;
    term.is = other;
    return term;
  }
};
using Is = Term::Is;

template <typename Combine>
void combine(std::vector<float>& values, const std::vector<float>& others, Combine how) {
  std::ranges::transform(values, others, values.begin(), how);
}

class NormFinder {
 public:
  void visit(Rewriter& rewriter, Op& op) {
    rewriter_ = &rewriter;
    if (rewriter.dtype(op.outputs[0]) != DType::Float32 || op.inputs.empty()) return;
    std::optional<Term> term = termOf(op);
    if (!term) return;
    Op credited = op;
    for (const ValueId input : op.inputs) {
      if (input != term->input) Rewriter::credit(credited, known(input).nodes);
    }
    if (credited.nodes.size() > kMostNodes) return;
    term->nodes = credited.nodes;
    if (term->isNorm() && rewriter.shape(term->input) == rewriter.shape(op.outputs[0])) {
      op = {std::make_shared<LayerNorm>(term->isCentred, term->epsilon, term->gains, term->offsets),
            {term->input},
            op.outputs,
            term->nodes,
            op.label};
    }
    terms_[op.outputs[0]] = std::move(*term);
  }

 private:
  Term known(ValueId value) const {
    const auto found = terms_.find(value);
    return found == terms_.end() ? Term{.input = value} : found->second;
  }
  int64_t widthOf(const Term& term) const { return rewriter_->shape(term.input).back(); }

  std::optional<Term> termOf(const Op& op) const {
    const Term first = known(op.inputs[0]);
    if (const auto* reduce = op.as<ops::Reduce>()) {
      const std::optional<ReducedAxes> axes = reducedAxesOf(rewriter_->program(), op);
      const bool isAlongLast =
          axes && axes->inner == 1 && axes->folded > 1 && axes->folded == rewriter_->shape(op.inputs[0]).back();
      if (reduce->kind != ops::ReduceKind::Mean || !reduce->keepDims || !isAlongLast) return std::nullopt;
      const bool isOfSquare = first.is == Is::Square && rewriter_->shape(first.input) == rewriter_->shape(op.inputs[0]);
      return isOfSquare ? first.as(Is::Variance) : Term{Is::Mean, op.inputs[0]};
    }
    if (const auto* unary = op.as<ops::Unary>()) return afterUnary(unary->kind, op.inputs[0]);
    const auto* binary = op.as<ops::Binary>();
    if (binary == nullptr) return std::nullopt;
    const auto [a, b] = std::pair(op.inputs[0], op.inputs[1]);
    const bool commutes = binary->kind == BinaryKind::Add || binary->kind == BinaryKind::Mul ||
                          binary->kind == BinaryKind::SquaredDifference;
    const std::optional<Term> term = afterBinary(binary->kind, a, b);
    return term || !commutes ? term : afterBinary(binary->kind, b, a);
  }

  Term squareOf(ValueId value) const {
    const Term term = known(value);
    return term.is == Is::Centred ? Term{Is::Square, term.input, true} : Term{Is::Square, value};
  }

  Term inverseOf(const Term& spread) const {
    Term term = spread.as(Is::ScaledOne);
    term.gains.assign(widthOf(term), 1);
    term.offsets.assign(widthOf(term), 0);
    return term;
  }

  static Term times(Term term, const std::vector<float>& factors) {
    combine(term.gains, factors, std::multiplies());
    combine(term.offsets, factors, std::multiplies());
    return term;
  }
  static Term negated(const Term& term) { return times(term, std::vector(term.gains.size(), -1.0F)); }

  std::optional<Term> afterUnary(UnaryKind kind, ValueId value) const {
    const Term term = known(value);
    if (kind == UnaryKind::Square) return squareOf(value);
    if (kind == UnaryKind::Sqrt && term.is == Is::Variance) return term.as(Is::Deviation);
    if (kind == UnaryKind::Rsqrt && term.is == Is::Variance) return inverseOf(term);
    if (kind == UnaryKind::Reciprocal && term.is == Is::Deviation) return inverseOf(term);
    if (kind == UnaryKind::Neg && term.isScaled()) return negated(term);
    if (kind != UnaryKind::Neg || term.is != Is::Mean) return std::nullopt;
    return Term{.is = Is::Mean, .input = term.input, .gains = std::vector(widthOf(term), -1.0F)};
  }

  std::optional<Term> afterBinary(BinaryKind kind, ValueId a, ValueId b) const {
    const Term first = known(a);
    const Term second = known(b);
    const std::optional<double> scalar = rewriter_->scalar(b);
    if ((kind == BinaryKind::Mul && a == b) || (kind == BinaryKind::Pow && scalar == 2)) return squareOf(a);
    if (second.is == Is::Mean && second.input == a && second.gains.empty()) {
      if (kind == BinaryKind::Sub) return Term{Is::Centred, a};
      if (kind == BinaryKind::SquaredDifference) return Term{Is::Square, a, true};
    }
    if (kind == BinaryKind::Add && first.is == Is::Variance && scalar) {
      Term term = first;
      term.epsilon += static_cast<float>(*scalar);
      return term;
    }
    if (kind == BinaryKind::Div && second.is == Is::Deviation)
      return rewriter_->scalar(a) != 1 ? scaled(a, inverseOf(second)) : inverseOf(second);
    if (kind == BinaryKind::Mul && second.is == Is::ScaledOne && !rewriter_->fact(a).constant) return scaled(a, second);
    if (kind == BinaryKind::Sub && second.isScaled()) return sumOf(negated(second), a);
    if (kind == BinaryKind::Add && first.isScaled()) return sumOf(first, b);
    const auto factors = kind == BinaryKind::Mul && first.isScaled() ? perChannelOf(b, first) : std::nullopt;
    return factors ? std::optional(times(first, *factors)) : std::nullopt;
  }

  std::optional<std::vector<float>> perChannelOf(ValueId value, const Term& term) const {
    if (!isPerChannel(rewriter_->fact(value), rewriter_->shape(term.input))) return std::nullopt;
    return perChannel(rewriter_->fact(value).constant.tensor(), {0, widthOf(term)});
  }

  std::optional<Term> scaled(ValueId value, const Term& scale) const {
    const Term term = known(value);
    if (scale.hasOffsets()) return std::nullopt;
    if (value == scale.input) return scale.as(Is::ScaledInput);
    if (term.input != scale.input) return std::nullopt;
    if (term.is == Is::Centred) return scale.as(Is::ScaledCentred);
    if (term.is != Is::Mean) return std::nullopt;
    return term.gains.empty() ? scale.as(Is::ScaledMean) : negated(scale).as(Is::ScaledMean);
  }

  std::optional<Term> sumOf(Term term, ValueId addend) const {
    if (const auto offsets = perChannelOf(addend, term)) {
      combine(term.offsets, *offsets, std::plus());
      return term;
    }
    const Term other = known(addend);
    const bool isPair = std::min(term.is, other.is) == Is::ScaledMean && std::max(term.is, other.is) == Is::ScaledInput;
    if (!isPair || other.input != term.input || other.isCentred != term.isCentred || other.epsilon != term.epsilon ||
        negated(other).gains != term.gains)
      return std::nullopt;
    combine(term.offsets, other.offsets, std::plus());
    if (other.is == Is::ScaledInput) term.gains = other.gains;
    return term.as(Is::ScaledCentred);
  }

  const Rewriter* rewriter_ = nullptr;
  std::map<ValueId, Term> terms_;
};

}  // namespace

void joinLayerNorms(Program& program) {
  NormFinder finder;
  Rewriter::run(program, [&](Rewriter& rewriter, Op& op) { finder.visit(rewriter, op); });
}

}  // namespace opscope::simd
