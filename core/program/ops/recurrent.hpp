#pragma once

#include "core/program/ops/quantized.hpp"

// TFLite's recurrent layers.
namespace opscope::ops {

enum class CellActivation : uint8_t { None, Relu, ReluOne, Relu6, Tanh };

struct CellSettings {
  int64_t gates = 1;  ///< 1 is a plain RNN. An LSTM has input, forget, cell and output, or with 3 no input gate.
  CellActivation activation = CellActivation::Tanh;
  bool timeMajor = true;
  bool backward = false;
  float cellClip = 0;  ///< 0 means none
  float projectionClip = 0;
  DynamicRange range = DynamicRange::None;  ///< how a vector is rounded before weights multiply it
  float stateScale = 0;                     ///< above 0, each step's output is rounded to multiples of this
};

/// float32 operands, to the output of every step, [time, batch, width] or [batch, time, width].
struct Recurrence final : Operation {
  /// Those from Cell on are empty where the layer lacks them.
  enum Operand : uint8_t {
    Drive,           ///< the inputs times their weights: [time, batch, gates * cells] or [batch, time, ...]
    Weights,         ///< [gates * cells, width]
    Bias,            ///< [gates * cells]
    State,           ///< [batch, width]
    Cell,            ///< [batch, cells]
    Peepholes,       ///< [(gates - 1) * cells]: the cell gate has none
    Norms,           ///< [gates * cells], the weights of a layer normalisation
    Projection,      ///< [width, cells]
    ProjectionBias,  ///< [width]
  };

  explicit Recurrence(const CellSettings& how) : settings(how) {}
  std::string_view name() const override { return settings.gates == 1 ? "Rnn" : "Lstm"; }
  Shapes outputShapes(std::span<const Fact> inputs) const override;
  int64_t multiplyAdds(std::span<const Fact> inputs, std::span<const Fact> outputs) const override;

  CellSettings settings;
};

}  // namespace opscope::ops
