#include "core/frameworks/tensorflow/targets/op_sorts.hpp"

#include <algorithm>
#include <array>

namespace opscope {
namespace {

/// The end of the chain that converts, resizes and scales what a decoder gives.
NodeId endOfPreparation(const Graph& graph, NodeId id) {
  static constexpr std::array<std::string_view, 11> kPreparing{
      "Cast", "ExpandDims", "Squeeze", "Reshape", "Identity", "ResizeBilinear", "ResizeNearestNeighbor",
      "Sub",  "Mul",        "Div",     "RealDiv"};
  const auto readsIt = [&](const Node& node) { return std::ranges::count(node.inputs, id, &TensorRef::node) > 0; };
  // The bound ends a cycle.
  for (size_t step = 0; step < kPreparing.size() && std::ranges::count_if(graph.nodes, readsIt) == 1; ++step) {
    const auto reader = std::ranges::find_if(graph.nodes, readsIt);
    if (std::ranges::count(kPreparing, reader->op) == 0) break;
    id = static_cast<NodeId>(reader - graph.nodes.begin());
  }
  return id;
}

}  // namespace

const OpSort* sortOf(std::string_view op) {
  static const std::vector<OpSort> kSorts{
      {{"Variable", "VarHandleOp", "VarIsInitialized", "ReadVariable", "Assign", "Save", "Restore", "Apply",
        "ResourceApply", "ResourceGather"},
       "The graph was never frozen: it still has the variables of training.",
       "Freeze the graph, so that its variables become constants, or convert from the SavedModel."},
      {{"Assert", "Print", "CheckNumerics", "Debug"},
       "Debug ops add nothing to the result, and only control edges keep them in the graph.",
       Remedy::fix(
           {}, {"Remove the debug ops and their control edges: ", " does, as does the converter's --strip_debug_ops.",
                "Remove the debug ops and their control edges."})},
      {{"String", "Regex", "StaticRegex", "Unicode", "AsString", "Substr", "ReduceJoin", "Sentencepiece", "Wordpiece"},
       "The graph handles text itself.",
       Remedy::cut({}, {"Cut the text handling off the graph with ", ", and do it in your own code.",
                        "Cut the text handling off the graph, and do it in your own code."})},
      {{"Decode", "ReadFile", "ParseExample", "ParseSingleExample", "Iterator", "OneShotIterator", "FIFOQueue",
        "Queue"},
       "The graph reads or decodes its own input.",
       Remedy::cut({}, {"Cut the decoder off the graph with ", ", and feed the decoded values.",
                        "Cut the decoder off the graph, and feed the decoded values."})},
      {{"BatchNormWithGlobalNormalization"},
       "This is TensorFlow's first batch norm, which later ones replaced.",
       Remedy::fix({}, {"Fold the batch norm into the convolution before it, with ", ".",
                        "Fold the batch norm into the convolution before it."})},
      {{"PartitionedCall", "StatefulPartitionedCall"},
       "The graph calls a function of its own.",
       Remedy::fix({}, {"Convert the model again, or with ", ": both inline such calls.", "Inline the call."})},
      {{"PyFunc", "EagerPyFunc"},
       "The graph calls Python code, which is not in the file.",
       "Write that function with TensorFlow's ops, and export the model again."},
  };
  const auto found = std::ranges::find_if(kSorts, [&](const OpSort& sort) {
    return std::ranges::any_of(sort.beginnings, [&](std::string_view beginning) { return op.starts_with(beginning); });
  });
  return found == kSorts.end() ? nullptr : &*found;
}

Remedy cutOffDecoder(const Graph& graph, NodeId decoder) {
  const std::string tensor = tensorName(graph, {endOfPreparation(graph, decoder), 0});
  const std::string lead = "Cut at " + tensor + " to drop the decoder";
  return Remedy::cut(tensor, {lead + ", with ", ", and feed that tensor.", lead + ", and feed that tensor."});
}

}  // namespace opscope
