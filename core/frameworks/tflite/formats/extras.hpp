#pragma once

#include "core/graph/graph.hpp"

// What a file holds beyond our graph, kept in the `unparsed` fields so that it can be written back after changes.
namespace opscope::tflite {

/// Strings of any bytes, each after its length.
std::string packed(const std::vector<std::string>& strings);
std::string_view firstPacked(std::string_view bytes);
std::string_view afterFirstPacked(std::string_view bytes);

struct Extras {
  std::string signature;  ///< the key of the main graph's; empty where it has none
  std::string archive;    ///< the zip of labels that follows the model, as a file of its own
  std::vector<std::pair<std::string, std::string>> metadata;
};
void setExtras(Graph& graph, const Extras& extras);
Extras extrasOf(const Graph& graph);

/// The zip that a file ends with, or nothing.
std::string archiveAtEndOf(std::string_view file);
/// Adds a zip, whose offsets then count from the start of the file.
void appendArchive(std::string& file, std::string archive);

void setSignature(Function& function, const std::string& key, const std::vector<Endpoint>& inputs);
/// Its key, and then those of its arguments. Empty for a subgraph that is no signature.
std::vector<std::string> signatureOf(const Function& function);

/// The tensors in which a quantised LSTM finds the scales of its gates. Only types and quantisation are kept.
void setIntermediates(Node& node, const std::vector<DeclaredTensor>& tensors);
std::vector<DeclaredTensor> intermediatesOf(const Node& node);

}  // namespace opscope::tflite
