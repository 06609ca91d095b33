#pragma once

#include "core/program/ops/activation.hpp"
#include "core/program/program.hpp"

namespace opscope::ops {

/// The value is the number of gates.
enum class CellKind : uint8_t {
  Plain = 1,
  Gru = 3,   ///< update, reset, candidate
  Lstm = 4,  ///< input, output, forget, candidate
};

struct CellRules {
  CellKind kind = CellKind::Plain;
  Activation gate{Activation::Kind::Sigmoid};
  Activation candidate{Activation::Kind::Tanh};  ///< also a plain cell's
  Activation output{Activation::Kind::Tanh};     ///< of an LSTM's cell state
  float clip = 0;                                ///< of each gate's sum; 0 means none
  bool backward = false;
  bool resetsProduct = false;      ///< a GRU resets after the state's weights, and not before
  bool couplesForget = false;      ///< an LSTM forgets what it does not let in
  bool repeatsWhenMasked = false;  ///< a masked step gives the output before it, and not zeros
};

/// One direction of a recurrent layer as ONNX and Keras have it. Gives the output of every step [time, batch, cells],
/// and the last state and cell state [batch, cells]. All are float32.
struct RecurrentLayer final : Operation {
  /// Those from StateBias on may be empty.
  enum Operand : uint8_t {
    Drive,      ///< the inputs times their weights, plus their bias: [time, batch, gates * cells]
    Weights,    ///< [cells, gates * cells]
    State,      ///< [batch, cells]
    Cell,       ///< [batch, cells]
    StateBias,  ///< [gates * cells]
    Peepholes,  ///< [3 * cells]
    Mask,       ///< [time, batch]: where it is 0, the states stay as they are
  };

  explicit RecurrentLayer(const CellRules& how) : rules(how) {}
  std::string_view name() const override;
  std::vector<DType> outputTypes(std::span<const Fact> inputs) const override;
  Shapes outputShapes(std::span<const Fact> inputs) const override;
  int64_t multiplyAdds(std::span<const Fact> inputs, std::span<const Fact> outputs) const override;

  CellRules rules;
};

}  // namespace opscope::ops
