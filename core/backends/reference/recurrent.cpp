#include "core/program/ops/recurrent.hpp"

#include <cmath>
#include <numeric>

#include "core/backends/reference/kernels.hpp"

namespace opscope::reference {
namespace {

using ops::Recurrence;
using Vector = std::vector<float>;

float sigmoid(float x) { return 1 / (1 + std::exp(-x)); }
float clipped(float x, float limit) { return limit > 0 ? std::clamp(x, -limit, limit) : x; }

float activate(ops::CellActivation kind, float x) {
  switch (kind) {
    case ops::CellActivation::Relu: return std::max(x, 0.0F);
    case ops::CellActivation::ReluOne: return std::clamp(x, -1.0F, 1.0F);
    case ops::CellActivation::Relu6: return std::clamp(x, 0.0F, 6.0F);
    case ops::CellActivation::Tanh: return std::tanh(x);
    default: return x;
  }
}

void normalize(std::span<float> values, const float* weights) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double variance = 0;
  for (const float value : values) variance += (value - mean) * (value - mean) / count;
  const double scale = 1 / std::sqrt(variance + 1e-8);
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>((values[i] - mean) * scale * weights[i]);
}

/// One sequence of the batch, a step at a time.
class Sequence {
 public:
  Sequence(const ops::CellSettings& settings, Inputs inputs, int64_t index)
      : settings_(settings), inputs_(inputs), cells_(inputs[Recurrence::Drive].dim(2) / settings.gates) {
    const auto rowOf = [&](Recurrence::Operand which, int64_t size) {
      return Vector(operand(which).begin() + index * size, operand(which).begin() + (index + 1) * size);
    };
    state_ = rowOf(Recurrence::State, inputs[Recurrence::Weights].dim(1));
    if (settings.gates > 1) cell_ = rowOf(Recurrence::Cell, cells_);
  }

  const Vector& step(const float* drive) {
    sums_.assign(drive, drive + cells_ * settings_.gates);
    addProduct(operand(Recurrence::Weights), state_, sums_);
    state_ = settings_.gates == 1 ? plainOutput() : gatedOutput();
    if (!operand(Recurrence::Projection).empty()) project();
    if (settings_.stateScale > 0) {
      for (float& value : state_) value = std::round(value / settings_.stateScale) * settings_.stateScale;
    }
    return state_;
  }

 private:
  std::span<const float> operand(Recurrence::Operand which) const { return inputs_[which].values<float>(); }

  void addProduct(std::span<const float> matrix, Vector x, Vector& sums) const {
    ops::roundToRange(x, settings_.range);
    for (size_t row = 0; row < sums.size(); ++row) {
      sums[row] += static_cast<float>(std::inner_product(x.begin(), x.end(), &matrix[row * x.size()], 0.0));
    }
  }

  /// A gate's values before its activation. The cell gate has no peephole.
  std::span<float> gate(int64_t index, std::optional<int64_t> peephole = std::nullopt) {
    const std::span<float> values = std::span(sums_).subspan(index * cells_, cells_);
    if (const auto weights = operand(Recurrence::Peepholes); peephole && !weights.empty()) {
      for (int64_t i = 0; i < cells_; ++i) values[i] += weights[*peephole * cells_ + i] * cell_[i];
    }
    if (const auto norms = operand(Recurrence::Norms); !norms.empty()) normalize(values, &norms[index * cells_]);
    const auto bias = operand(Recurrence::Bias).subspan(index * cells_);
    for (int64_t i = 0; i < cells_; ++i) values[i] += bias[i];
    return values;
  }

  Vector plainOutput() {
    for (float& value : gate(0)) value = activate(settings_.activation, value);
    return sums_;
  }

  Vector gatedOutput() {
    const int64_t first = settings_.gates - 3;
    const std::span<float> input = first == 1 ? gate(0, 0) : std::span<float>();
    const std::span<float> forget = gate(first, first);
    const std::span<float> update = gate(first + 1);
    for (int64_t i = 0; i < cells_; ++i) {
      const float kept = sigmoid(forget[i]);
      const float added = (input.empty() ? 1 - kept : sigmoid(input[i])) * activate(settings_.activation, update[i]);
      cell_[i] = clipped(kept * cell_[i] + added, settings_.cellClip);
    }
    const std::span<float> output = gate(first + 2, first + 1);
    for (int64_t i = 0; i < cells_; ++i) output[i] = sigmoid(output[i]) * activate(settings_.activation, cell_[i]);
    return {output.begin(), output.end()};
  }

  void project() {
    Vector projected(inputs_[Recurrence::Weights].dim(1));
    std::ranges::copy(operand(Recurrence::ProjectionBias), projected.begin());
    addProduct(operand(Recurrence::Projection), state_, projected);
    for (float& value : projected) value = clipped(value, settings_.projectionClip);
    state_ = std::move(projected);
  }

  const ops::CellSettings& settings_;
  Inputs inputs_;
  int64_t cells_;
  Vector state_;
  Vector cell_;
  Vector sums_;
};

void recur(const Recurrence& op, Inputs inputs, Outputs outputs) {
  const Tensor& drive = inputs[Recurrence::Drive];
  const bool timeMajor = op.settings.timeMajor;
  const int64_t steps = drive.dim(timeMajor ? 0 : 1);
  const int64_t batch = drive.dim(timeMajor ? 1 : 0);
  for (int64_t index = 0; index < batch; ++index) {
    Sequence sequence(op.settings, inputs, index);
    for (int64_t step = 0; step < steps; ++step) {
      const int64_t time = op.settings.backward ? steps - 1 - step : step;
      const int64_t row = timeMajor ? time * batch + index : index * steps + time;
      std::ranges::copy(sequence.step(drive.data<float>() + row * drive.dim(2)),
                        outputs[0].data<float>() + row * outputs[0].dim(2));
    }
  }
}

}  // namespace

void addRecurrent(KernelTable& table) { table.add(recur); }

}  // namespace opscope::reference
