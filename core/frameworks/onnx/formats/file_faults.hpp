#pragma once

#include "core/graph/graph.hpp"

// Ways of writing a file that opscope reads, and ONNX Runtime refuses.
namespace opscope::onnx {

/// An attribute of our own, on a node whose name an earlier one of its graph has too.
inline constexpr const char* kRepeatedName = "name in the file";
/// Another, on a node of a subgraph whose first output has the name of an earlier tensor outside it.
inline constexpr const char* kHidesOuterName = "hides a tensor";

/// The places of a subgraph's results that are tensors from outside it, with no node between. `owner` has the subgraph.
std::vector<size_t> outerResults(const Node& owner, const Function& subgraph);

}  // namespace opscope::onnx
