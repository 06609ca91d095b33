#pragma once

#include <stop_token>

#include "core/convert/origins.hpp"
#include "core/lower/lower.hpp"
#include "core/targets/named_target.hpp"

namespace opscope::convert {

struct Settings {
  Evaluator evaluator;
  /// The tensors that are to be the inputs and the outputs; no outputs mean the model's own of both. An input without
  /// a shape has the one that the file declares.
  std::vector<LowerInput> inputs;
  std::vector<TensorRef> outputs;
  /// Shapes for inputs that are left open. They are built in only where the model cannot be written otherwise.
  std::vector<LowerInput> likelyInputs;
  std::stop_token stop;
};

struct Converted {
  Graph graph;
  Origins origins;
  std::vector<std::string> notes;        ///< for people
  std::vector<DType> outputTypes;        ///< the source's, since a format may lack one
  std::vector<LowerInput> likelyInputs;  ///< those of the settings, for the new graph
};

/// The model in a dialect that has a translator, for that target. Its inputs and outputs keep their order, names,
/// shapes and layout. Throws a NodeError with all the nodes that cannot be expressed.
Converted converted(const Graph& graph, const Dialect& dialect, const NamedTarget& target, const Settings& settings);

}  // namespace opscope::convert
