#pragma once

#include "core/convert/weights.hpp"
#include "core/graph/graph.hpp"
#include "core/program/builder.hpp"

namespace opscope::convert {

/// An input or output of the model, as the written model must have it too.
struct Port {
  /// Its name is what users type for it, less the ":0" of a format that names nodes. Its shape has -1 for a dynamic
  /// size, and is in the source's own layout.
  DeclaredTensor tensor;
  std::string key;  ///< its name in the signature, if it has one
  NodeId node = kNoNode;
  ValueId value = -1;        ///< an output's may be an input, a constant, or that of another output
  PartialShape likelyShape;  ///< of an input, where the user has given one
};

/// A model that has been made ready for a translator.
struct Source {
  const Graph& graph;
  Program program;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  Storage storage;
  Evaluator evaluator;
};

}  // namespace opscope::convert
