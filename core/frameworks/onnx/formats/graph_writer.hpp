#pragma once

#include "core/framework/writer.hpp"

namespace opscope::onnx {

struct WriteOptions {
  /// With more bytes of weights than this, the large ones go to a file of their own. A message holds under 2 GB.
  size_t mostInlineBytes = size_t{1800} << 20U;
  /// Keeps what a runtime may refuse in the file that was read: external weights, and names that are used twice.
  bool keepsFaults = false;
};

struct WrittenModel {
  std::vector<WrittenFile> files;  ///< the model, and then its external data if it has any
  /// What the file calls each of the graph's endpoints.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
};

/// Writes every node, needed or not, and declares only what the graph does. An endpoint is named by its key, or else
/// by its tensor. Throws for a cycle, and for a weight whose external data is missing.
WrittenModel writeModel(const Graph& graph, const WriteOptions& options = {});

}  // namespace opscope::onnx
