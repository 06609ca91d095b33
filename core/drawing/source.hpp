#pragma once

#include <functional>
#include <memory>

#include "core/graph/graph.hpp"

namespace opscope::drawing {

/// A graph to draw, with what analysis knows about it.
struct Source {
  struct Stage {
    std::string name;
    std::string condition;  ///< empty where it runs on every frame
    NodeId firstNode = 0;
    NodeId nodeCount = 0;
  };
  struct NodeFacts {
    bool isFolded = false;  ///< computed from constants at load
    std::string problem;    ///< why no backend can run it
  };

  std::shared_ptr<const Graph> graph;
  std::vector<NodeFacts> nodes;                       ///< by NodeId
  std::vector<Stage> stages;                          ///< of a pipeline
  std::function<std::string(TensorRef)> shapeText;    ///< empty where it is not known
  std::function<std::string(TensorRef)> operandText;  ///< of a constant: its few values, or else its shape
};

}  // namespace opscope::drawing
