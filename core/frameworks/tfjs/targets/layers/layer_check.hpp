#pragma once

#include "core/targets/target.hpp"

// The answers about a Keras model, which TF.js rebuilds from its own layers.
namespace opscope::tfjs {

struct LayersTarget {
  const Target& graphTarget;  ///< the same backend and release, as it answers about kernels and graph ops
  std::string name;           ///< for `fix`
  std::string backend;
  Release release;

  Remedy fixRemedy() const;
  /// `kind` is "layer", "activation", "regularizer" and so on.
  std::optional<Finding> missingClass(std::string_view kind, const std::string& className) const;
};

/// Why loadLayersModel cannot load the file, apart from its layers' classes and options.
std::optional<Finding> checkLayersFile(const Graph& graph, const LayersTarget& target);
/// About the first layer that may need a size which a Reshape leaves open.
std::optional<Finding> doubtAboutOpenSizes(const Graph& graph);

NodeAnswer checkLayer(const NodeView& view, const LayersTarget& target);

}  // namespace opscope::tfjs
