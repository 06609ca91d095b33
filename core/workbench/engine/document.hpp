#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "core/formats/format.hpp"
#include "core/graph/graph.hpp"
#include "core/tensor/fact.hpp"
#include "core/workbench/engine/engine.hpp"

namespace opscope {

/// One backend's answer about one node.
struct Availability {
  enum class State : uint8_t {
    Available,
    Missing,
    NotNeeded,  ///< a constant, an input, a folded or an unused node
    Deferred,   ///< the shapes depend on the data, so the backend is asked while the model runs
  };
  State state = State::NotNeeded;
  std::string detail;  ///< the kernel's name, or the reason
};

struct NodeReport {
  std::vector<Fact> outputs;               ///< may be empty, where nothing is known
  std::vector<Availability> availability;  ///< in the order of backendNames()
  int64_t multiplyAdds = 0;
  bool folded = false;  ///< computed once, at load
  std::string problem;  ///< why no backend can run it: an unknown op, or operands that do not fit
  std::string work;     ///< in plain words: "depthwise 5×5". Empty where it needs no kernel.
  std::string place;    ///< "block 4" or "layer 12". Empty where the model has no such parts.

  /// Its sizes are known only in a run, so its multiply-adds are not counted.
  bool isDeferred() const;
};

/// A stage of a pipeline: a model, or the image ops before or after one.
struct Section {
  std::string name;
  std::string condition;  ///< "only when a palm is found"; empty where it runs on every frame
  NodeId firstNode = 0;
  NodeId nodeCount = 0;
  std::shared_ptr<const Graph> graph;  ///< the stage by itself, in its own dialect; its node 0 is `firstNode`
};

/// A model or pipeline with all that is known about it before it runs. It is immutable, and crosses threads.
struct Document {
  std::string title;
  std::string path;  ///< empty for a pipeline
  std::shared_ptr<const Graph> graph;
  std::vector<NodeReport> nodes;  ///< by NodeId
  std::vector<Section> sections;  ///< empty for a single model
  std::string pipelineFile;       ///< empty for a single model
  int64_t fileBytes = 0;          ///< of all the files that it was read from; 0 where it is of no file
};

/// Infers facts and asks every backend about every node. It never throws for what the graph holds. Without feeds,
/// the graph's own inputs are taken, with a dynamic batch of 1.
std::vector<NodeReport> reportNodes(const Graph& graph, const std::vector<Feed>& feeds = {});

/// Reads a model file. Throws with the cause and the remedy.
std::shared_ptr<const Graph> openGraph(const std::string& path, const std::stop_token& stop = {},
                                       const ReadProgress& progress = {});
std::shared_ptr<const Document> openDocument(const std::string& path, const std::stop_token& stop = {},
                                             const ReadProgress& progress = {});

}  // namespace opscope
