#include "core/program/ops/recurrent_layer.hpp"

#include <algorithm>
#include <cmath>

#include "core/backends/reference/kernels.hpp"

namespace opscope::reference {
namespace {

using ops::RecurrentLayer;

float activate(const ops::Activation& activation, float x) {
  using enum ops::Activation::Kind;
  const auto [kind, alpha, beta] = activation;
  switch (kind) {
    case Affine: return alpha * x + beta;
    case Relu: return std::max(x, 0.0F);
    case LeakyRelu: return x >= 0 ? x : alpha * x;
    case Thresholded: return x > alpha ? x : 0;
    case Clip: return std::min(std::max(x, alpha), beta);
    case Sigmoid: return 1 / (1 + std::exp(-x));
    case HardSigmoid: return std::clamp(alpha * x + beta, 0.0F, 1.0F);
    case Tanh: return std::tanh(x);
    case ScaledTanh: return alpha * std::tanh(beta * x);
    case Elu: return x >= 0 ? x : alpha * std::expm1(x);
    case Softsign: return x / (1 + std::abs(x));
    case Softplus: return std::max(x, 0.0F) + std::log1p(std::exp(-std::abs(x)));
  }
  return x;
}

/// Moves the states of one sequence on, a step at a time.
class Cells {
 public:
  Cells(const ops::CellRules& rules, Inputs inputs)
      : rules_(rules),
        weights_(inputs[RecurrentLayer::Weights].data<float>()),
        bias_(inputs[RecurrentLayer::StateBias].values<float>()),
        peepholes_(inputs[RecurrentLayer::Peepholes].values<float>()),
        count_(inputs[RecurrentLayer::Weights].dim(0)),
        sums_(inputs[RecurrentLayer::Weights].dim(1)),
        reset_(count_) {}

  void step(const float* drive, float* state, float* cell) {
    std::ranges::fill(sums_, 0.0F);
    std::ranges::copy(bias_, sums_.begin());
    if (rules_.kind == ops::CellKind::Gru) return stepGru(drive, state);
    addProduct(state, 0, std::ssize(sums_));
    for (size_t i = 0; i < sums_.size(); ++i) sums_[i] += drive[i];
    if (rules_.kind == ops::CellKind::Lstm) return stepLstm(state, cell);
    for (int64_t i = 0; i < count_; ++i) state[i] = fire(rules_.candidate, sums_[i]);
  }

 private:
  float fire(const ops::Activation& activation, float sum) const {
    return activate(activation, rules_.clip > 0 ? std::clamp(sum, -rules_.clip, rules_.clip) : sum);
  }

  void addProduct(const float* x, int64_t first, int64_t last) {
    for (int64_t row = 0; row < count_; ++row) {
      const float* weights = weights_ + row * std::ssize(sums_);
      const float value = x[row];
      for (int64_t column = first; column < last; ++column) sums_[column] += value * weights[column];
    }
  }

  void stepGru(const float* drive, float* state) {
    const int64_t candidates = 2 * count_;
    addProduct(state, 0, candidates);
    for (int64_t i = 0; i < candidates; ++i) sums_[i] = fire(rules_.gate, sums_[i] + drive[i]);
    for (int64_t i = 0; i < count_; ++i) reset_[i] = state[i] * (rules_.resetsProduct ? 1 : sums_[count_ + i]);
    addProduct(reset_.data(), candidates, 3 * count_);
    for (int64_t i = 0; i < count_; ++i) {
      const float recalled = sums_[candidates + i] * (rules_.resetsProduct ? sums_[count_ + i] : 1);
      state[i] = (1 - sums_[i]) * fire(rules_.candidate, drive[candidates + i] + recalled) + sums_[i] * state[i];
    }
  }

  void stepLstm(float* state, float* cell) {
    for (int64_t i = 0; i < count_; ++i) {
      const auto gate = [&](int64_t which) {
        const int64_t at = which * count_ + i;
        return fire(rules_.gate, sums_[at] + (peepholes_.empty() ? 0 : peepholes_[at] * cell[i]));
      };
      const float admitted = gate(0);
      const float kept = rules_.couplesForget ? 1 - admitted : gate(2);
      cell[i] = kept * cell[i] + admitted * fire(rules_.candidate, sums_[3 * count_ + i]);
      state[i] = gate(1) * activate(rules_.output, cell[i]);
    }
  }

  const ops::CellRules& rules_;
  const float* weights_;
  std::span<const float> bias_;
  std::span<const float> peepholes_;
  int64_t count_;
  std::vector<float> sums_;
  std::vector<float> reset_;
};

void recur(const RecurrentLayer& op, Inputs inputs, Outputs outputs) {
  const Tensor& drive = inputs[RecurrentLayer::Drive];
  const std::span<const float> mask = inputs[RecurrentLayer::Mask].values<float>();
  const int64_t steps = drive.dim(0);
  const int64_t batch = drive.dim(1);
  const int64_t count = outputs[0].dim(2);
  store(inputs[RecurrentLayer::State], outputs[1]);
  store(inputs[RecurrentLayer::Cell], outputs[2]);
  Cells cells(op.rules, inputs);
  for (int64_t index = 0; index < batch && count > 0; ++index) {
    float* state = outputs[1].data<float>() + index * count;
    bool hasStepped = false;
    for (int64_t step = 0; step < steps; ++step) {
      const int64_t row = (op.rules.backward ? steps - 1 - step : step) * batch + index;
      const bool counts = mask.empty() || mask[row] != 0;
      if (counts) cells.step(drive.data<float>() + row * drive.dim(2), state, outputs[2].data<float>() + index * count);
      hasStepped = hasStepped || counts;
      const bool isShown = counts || (hasStepped && op.rules.repeatsWhenMasked);
      for (int64_t i = 0; i < count; ++i) outputs[0].data<float>()[row * count + i] = isShown ? state[i] : 0;
    }
  }
}

}  // namespace

void addRecurrentLayer(KernelTable& table) { table.add(recur); }

}  // namespace opscope::reference
