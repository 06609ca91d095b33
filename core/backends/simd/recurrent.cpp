// The recurrent layers in their common forms. The state's weights are packed once, and a step is one product and a few
// passes over its gates.
#include <limits>

#include "core/backends/simd/handlers.hpp"
#include "core/backends/simd/integer/dynamic_range.hpp"
#include "core/backends/simd/packed_matrix.hpp"

namespace opscope::simd {
namespace {

using Inputs = std::span<const Tensor>;
using Outputs = std::span<Tensor>;
using ops::Recurrence;
using ops::RecurrentLayer;

Curve curveOf(const ops::Activation& activation, const ElementwiseKernels& kernels) {
  using enum ops::Activation::Kind;
  switch (activation.kind) {
    case Sigmoid: return {kernels.unary(ops::UnaryKind::Sigmoid)};
    case Tanh: return {kernels.unary(ops::UnaryKind::Tanh)};
    case Relu: return {kernels.clamp, 0, std::numeric_limits<float>::infinity()};
    case HardSigmoid: return {kernels.hardSigmoid, activation.alpha, activation.beta};
    default: return {};
  }
}

/// What both ops are brought to.
struct CellPlan {
  ops::CellKind kind = ops::CellKind::Plain;
  int64_t cells = 0;
  Curve gate;
  Curve candidate;
  Curve output;
  std::array<int64_t, 4> places{};  ///< of an LSTM's input, output and forget gates, and its candidate
  bool resetsProduct = false;
  float cellClip = 0;
  ops::DynamicRange range = ops::DynamicRange::None;
  Constant weights;
  bool areWeightsTransposed = false;
  Constant bias;
};

class Cells {
 public:
  Cells(const CellPlan& plan, InstructionSet set)
      : plan_(plan),
        kernels_(&elementwiseKernels(set)),
        bytes_(&byteKernels(set)),
        add_(kernels_->binary(ops::BinaryKind::Add)),
        subtract_(kernels_->binary(ops::BinaryKind::Sub)),
        multiply_(kernels_->binary(ops::BinaryKind::Mul)),
        sums_((static_cast<size_t>(plan.kind) + 1) * plan.cells),
        levels_(plan.cells) {
    const int64_t columns = static_cast<int64_t>(plan.kind) * plan.cells;
    // A GRU's candidate has a product of its own, which its reset gate comes before or after.
    const int64_t joint = plan.kind == ops::CellKind::Gru ? 2 * plan.cells : columns;
    Epilogue epilogue;
    if (plan.bias.tensor().size() > 0) epilogue.biases = {plan.bias};
    for (const Range part : {Range{0, joint}, Range{joint, columns}}) {
      if (part.size() == 0) continue;
      const float* weights = plan.weights.tensor().data<float>();
      PackedMatrix& matrix = matrices_.emplace_back(set, plan.cells, part, epilogue);
      if (plan.areWeightsTransposed) {
        matrix.pack(weights + part.begin * plan.cells, 1, plan.cells);
      } else {
        matrix.pack(weights + part.begin, columns, 1);
      }
    }
    plan_.weights = {};
  }

  void step(const float* drive, float* state, float* cell) {
    const int64_t columns = matrices_[0].columns();
    const float* left = state;
    if (plan_.range != ops::DynamicRange::None) {
      roundRun(*bytes_, plan_.range, state, levels_.data(), spare(), plan_.cells);
      left = spare();
    }
    matrices_[0].multiply({left, 1, plan_.cells}, {sums_.data(), columns}, {drive, columns, columns});
    if (plan_.kind == ops::CellKind::Lstm) return stepLstm(state, cell);
    if (plan_.kind == ops::CellKind::Gru) return stepGru(drive, state);
    plan_.candidate(sums_.data(), state, plan_.cells);
  }

 private:
  float* part(int64_t index) { return &sums_[index * plan_.cells]; }
  float* spare() { return part(static_cast<int64_t>(plan_.kind)); }
  void apply(BinaryRows function, const float* a, const float* b, float* out) const {
    function({a, 0, 1}, {b, 0, 1}, out, 1, plan_.cells);
  }

  void stepLstm(float* state, float* cell) {
    const auto [input, output, forget, candidate] = plan_.places;
    for (const int64_t gate : {input, output, forget}) plan_.gate(part(gate), part(gate), plan_.cells);
    plan_.candidate(part(candidate), spare(), plan_.cells);
    apply(multiply_, part(input), spare(), spare());
    apply(multiply_, part(forget), cell, cell);
    apply(add_, cell, spare(), cell);
    if (plan_.cellClip > 0) kernels_->clamp(cell, cell, plan_.cells, -plan_.cellClip, plan_.cellClip);
    plan_.output(cell, state, plan_.cells);
    apply(multiply_, part(output), state, state);
  }

  void stepGru(const float* drive, float* state) {
    const auto [update, reset, candidate] = std::array{part(0), part(1), part(2)};
    plan_.gate(update, update, 2 * plan_.cells);
    if (!plan_.resetsProduct) apply(multiply_, state, reset, spare());
    matrices_[1].multiply({plan_.resetsProduct ? state : spare(), 1, plan_.cells}, {candidate, plan_.cells});
    if (plan_.resetsProduct) apply(multiply_, candidate, reset, candidate);
    apply(add_, candidate, drive + 2 * plan_.cells, candidate);
    plan_.candidate(candidate, candidate, plan_.cells);
    apply(subtract_, state, candidate, state);
    apply(multiply_, state, update, state);
    apply(add_, state, candidate, state);
  }

  CellPlan plan_;
  const ElementwiseKernels* kernels_;
  const ByteKernels* bytes_;
  BinaryRows add_;
  BinaryRows subtract_;
  BinaryRows multiply_;
  std::vector<PackedMatrix> matrices_;
  std::vector<float> sums_;  // the gates, and then a spare part
  std::vector<uint8_t> levels_;
};

struct LayerKernel {
  ops::CellRules rules;
  Cells cells;

  void operator()(Inputs inputs, Outputs outputs, Workers& /*workers*/) {
    const Tensor& drive = inputs[RecurrentLayer::Drive];
    const std::span<const float> mask = inputs[RecurrentLayer::Mask].values<float>();
    const auto [steps, batch, count] = std::array{drive.dim(0), drive.dim(1), outputs[0].dim(2)};
    std::ranges::copy(inputs[RecurrentLayer::State].values<float>(), outputs[1].data<float>());
    std::ranges::copy(inputs[RecurrentLayer::Cell].values<float>(), outputs[2].data<float>());
    for (int64_t index = 0; index < batch; ++index) {
      float* state = outputs[1].data<float>() + index * count;
      bool hasStepped = false;
      for (int64_t step = 0; step < steps; ++step) {
        const int64_t row = (rules.backward ? steps - 1 - step : step) * batch + index;
        const bool counts = mask.empty() || mask[row] != 0;
        if (counts)
          cells.step(drive.data<float>() + row * drive.dim(2), state, outputs[2].data<float>() + index * count);
        hasStepped = hasStepped || counts;
        float* out = outputs[0].data<float>() + row * count;
        if (counts || (hasStepped && rules.repeatsWhenMasked)) {
          std::copy_n(state, count, out);
        } else {
          std::fill_n(out, count, 0.0F);
        }
      }
    }
  }
};

struct RecurrenceKernel {
  ops::CellSettings settings;
  Cells cells;

  void operator()(Inputs inputs, Outputs outputs, Workers& workers) {
    const Tensor& drive = inputs[Recurrence::Drive];
    const int64_t steps = drive.dim(settings.timeMajor ? 0 : 1);
    const int64_t batch = drive.dim(settings.timeMajor ? 1 : 0);
    const int64_t count = outputs[0].dim(2);
    float* state = scratchFloats(workers, 2 * count);
    for (int64_t index = 0; index < batch; ++index) {
      std::copy_n(inputs[Recurrence::State].data<float>() + index * count, count, state);
      if (settings.gates > 1) std::copy_n(inputs[Recurrence::Cell].data<float>() + index * count, count, state + count);
      for (int64_t step = 0; step < steps; ++step) {
        const int64_t time = settings.backward ? steps - 1 - step : step;
        const int64_t row = settings.timeMajor ? time * batch + index : index * steps + time;
        cells.step(drive.data<float>() + row * drive.dim(2), state, state + count);
        std::copy_n(state, count, outputs[0].data<float>() + row * count);
      }
    }
  }
};

bool isEmpty(const OpSite& site, size_t operand) { return elementCount(*site.input(operand).shape) == 0; }

Offer refuseRareCell() { return Offer::refuse("it takes only the common cells, with constant weights"); }

}  // namespace

Offer offerRecurrentLayer(const OpSite& site, const RecurrentLayer& layer, InstructionSet set) {
  const ops::CellRules& rules = layer.rules;
  const ElementwiseKernels& kernels = elementwiseKernels(set);
  const CellPlan plan{.kind = rules.kind,
                      .cells = site.output().shape->back(),
                      .gate = curveOf(rules.gate, kernels),
                      .candidate = curveOf(rules.candidate, kernels),
                      .output = curveOf(rules.output, kernels),
                      .places = {0, 1, 2, 3},
                      .resetsProduct = rules.resetsProduct,
                      .weights = site.input(RecurrentLayer::Weights).constant,
                      .bias = site.input(RecurrentLayer::StateBias).constant};
  const bool isCommon = plan.gate && plan.candidate && plan.output && rules.clip == 0 && !rules.couplesForget &&
                        isEmpty(site, RecurrentLayer::Peepholes) && !isEmpty(site, RecurrentLayer::Drive);
  if (!isCommon || !plan.weights || !plan.bias) return refuseRareCell();
  return site.offer(std::string(layer.name()), [rules, plan, set] {
    return Kernel(LayerKernel{rules, Cells(plan, set)});
  });
}

Offer offerRecurrence(const OpSite& site, const Recurrence& recurrence, InstructionSet set) {
  const ops::CellSettings& settings = recurrence.settings;
  const bool isTanh = settings.activation == ops::CellActivation::Tanh;
  const Curve activation =
      curveOf({isTanh ? ops::Activation::Kind::Tanh : ops::Activation::Kind::Relu}, elementwiseKernels(set));
  const CellPlan plan{.kind = settings.gates == 1 ? ops::CellKind::Plain : ops::CellKind::Lstm,
                      .cells = site.output().shape->back(),
                      .gate = curveOf({ops::Activation::Kind::Sigmoid}, elementwiseKernels(set)),
                      .candidate = activation,
                      .output = activation,
                      .places = {0, 3, 1, 2},
                      .cellClip = settings.cellClip,
                      .range = settings.range,
                      .weights = site.input(Recurrence::Weights).constant,
                      .areWeightsTransposed = true,
                      .bias = site.input(Recurrence::Bias).constant};
  const bool isCommon = (isTanh || settings.activation == ops::CellActivation::Relu) && settings.gates != 3 &&
                        settings.stateScale == 0 && isEmpty(site, Recurrence::Peepholes) &&
                        isEmpty(site, Recurrence::Norms) && isEmpty(site, Recurrence::Projection) &&
                        !isEmpty(site, Recurrence::Drive);
  if (!isCommon || !plan.weights || !plan.bias) return refuseRareCell();
  return site.offer(std::string(recurrence.name()), [settings, plan, set] {
    return Kernel(RecurrenceKernel{settings, Cells(plan, set)});
  });
}

}  // namespace opscope::simd
