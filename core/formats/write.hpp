#pragma once

#include <string>
#include <vector>

#include "core/graph/graph.hpp"

namespace opscope {

struct WrittenFile {
  std::string name;
  std::string bytes;
};

/// A graph in Dialect::Tfjs as a TensorFlow.js graph model: model.json, then its weights in shards of 4 MB.
std::vector<WrittenFile> writeTfjs(const Graph& graph);

/// A graph in Dialect::TensorFlow or Dialect::Tfjs as a binary GraphDef.
std::string writeGraphDef(const Graph& graph);

}  // namespace opscope
