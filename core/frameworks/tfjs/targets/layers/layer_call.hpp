#pragma once

#include "core/frameworks/tfjs/targets/layers/layer_facts.hpp"
#include "core/targets/target.hpp"

namespace opscope::tfjs {

/// One call of one of TF.js's layers. A node makes several where it wraps a layer or has an activation.
struct LayerCall {
  Node layer;                ///< its op, its options and its library
  std::vector<Fact> inputs;  ///< without masks and weights
  Fact output;
  size_t masks = 0;
};

/// The node's own call, and then those that it makes in turn.
std::vector<LayerCall> callsOf(const NodeView& view);

/// The row of the survey for a call, or else what was not tried.
struct RowMatch {
  const LayerRow* row = nullptr;
  std::string description;  ///< "a GRU where reset_after is true"
};

RowMatch findRow(const LayerCall& call);

bool isRecurrentLayer(std::string_view op);

}  // namespace opscope::tfjs
