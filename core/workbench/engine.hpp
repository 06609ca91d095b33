#pragma once

#include <memory>
#include <string>

#include "core/graph/graph.hpp"
#include "core/runtime/runner.hpp"

namespace opscope {

struct RunSettings {
  std::string backend = "auto";
  int threads = 0;  ///< 0 means one for each core
  bool fallback = true;
  bool fuse = true;

  bool operator==(const RunSettings&) const = default;
};

/// A tensor that the caller will supply.
struct Feed {
  TensorRef tensor;
  DType dtype = DType::Float32;
  Shape shape;
};

/// Our own backends, in the order of fallback: simd, eigen, opencv, reference.
const std::vector<std::string>& backendNames();

/// A runner that takes the feeds, in order, and gives the fetches, in order. It does not refer to the graph later.
std::unique_ptr<Runner> makeRunner(const Graph& graph, const std::vector<Feed>& feeds,
                                   const std::vector<TensorRef>& fetches, const RunSettings& settings);

}  // namespace opscope
