#pragma once

#include "core/formats/format.hpp"

// The real runtime loads the file itself, so a graph remembers it, in `Graph::unparsed` after its extras.
namespace opscope::tflite {

/// Where a weight looks into the file, and so keeps it alive, this notes only its place. Otherwise it copies the file.
void keepFile(Graph& graph, const Blob& file);
/// For a graph that is about to change.
void forgetFile(Graph& graph);
bool isWithoutFile(const Graph& graph);
/// The bytes hold as long as the graph. Throws for a graph that was not read from a file, or has lost that weight.
std::span<const std::byte> keptFile(const Graph& graph);

}  // namespace opscope::tflite
