#include "core/workbench/explain/recogniser.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace opscope::explain {
namespace {

/// Ops that are in a graph by accident, or that do another job than the network's.
struct OpSort {
  std::vector<std::string_view> beginnings;
  std::string_view cause;
  std::string_view remedy;
};

const OpSort* sortOf(std::string_view op) {
  static const std::vector<OpSort> kSorts{
      {{"Variable", "VarHandleOp", "VarIsInitialized", "ReadVariable", "Assign", "Save", "Restore", "Apply",
        "ResourceApply"},
       "The graph was never frozen: it still has the variables of training.",
       "Freeze the graph, so that its variables become constants, or convert from the SavedModel."},
      {{"Assert", "Print", "CheckNumerics", "Debug"},
       "Debug ops add nothing to the result, and only control edges keep them in the graph.",
       "Remove the debug ops and their control edges: `opscope-cli fix` does, as does the converter's "
       "--strip_debug_ops."},
      {{"String", "Regex", "StaticRegex", "Unicode", "AsString", "Substr", "ReduceJoin", "Sentencepiece", "Wordpiece"},
       "The graph handles text itself.",
       "Cut the text handling off the graph with `opscope-cli cut`, and do it in your own code."},
      {{"Decode", "ReadFile", "ParseExample", "ParseSingleExample", "Iterator", "OneShotIterator", "FIFOQueue",
        "Queue"},
       "The graph reads or decodes its own input.",
       "Cut the decoder off the graph with `opscope-cli cut`, and feed the decoded values."},
      {{"BatchNormWithGlobalNormalization"},
       "This is TensorFlow's first batch norm, which later ones replaced.",
       "Fold the batch norm into the convolution before it, with `opscope-cli fix`."},
      {{"PyFunc", "EagerPyFunc"},
       "The graph calls Python code, which is not in the file.",
       "Write that function with TensorFlow's ops, and export the model again."},
  };
  const auto found = std::ranges::find_if(kSorts, [&](const OpSort& sort) {
    return std::ranges::any_of(sort.beginnings, [&](std::string_view beginning) { return op.starts_with(beginning); });
  });
  return found == kSorts.end() ? nullptr : &*found;
}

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

void addCause(Explanation& explanation, std::string_view sentences) {
  if (explanation.cause.find(sentences) != std::string::npos) return;
  explanation.cause.append(explanation.cause.empty() ? "" : " ").append(sentences);
}

void preferRemedies(Explanation& explanation, const std::vector<std::string>& remedies) {
  std::erase_if(explanation.remedies,
                [&](const std::string& known) { return std::ranges::count(remedies, known) > 0; });
  explanation.remedies.insert(explanation.remedies.begin(), remedies.begin(), remedies.end());
}

void adviseOnOp(const Clue& clue, const std::string& op, Explanation& explanation) {
  std::string cut;
  selectNodes(
      clue,
      [&](const NodeView& view) {
        if (view.node().op != op) return false;
        if (op.starts_with("Decode") && cut.empty())
          cut = tensorName(view.graph(), {endOfPreparation(view.graph(), view.id), 0});
        return true;
      },
      explanation);
  const OpSort* sort = sortOf(op);
  if (sort == nullptr) return;
  addCause(explanation, sort->cause);
  preferRemedies(
      explanation,
      {cut.empty()
           ? std::string(sort->remedy)
           : fmt::format(
                 "Cut at {0} to drop the decoder, with `opscope-cli cut MODEL --input {0}`, and feed that tensor.",
                 cut)});
}

void selectOp(const Clue& clue, std::string_view op, Explanation& explanation) {
  selectNodes(
      clue, [&](const NodeView& view) { return view.node().op == op; }, explanation);
}

void selectNodes(const Clue& clue, const std::function<bool(const NodeView&)>& isWanted, Explanation& explanation) {
  if (clue.subject == nullptr) return;
  for (const auto& [subject, firstNode] : clue.subject->parts) {
    for (NodeId id = 0; id < std::ssize(subject.graph->nodes); ++id) {
      if (isWanted({subject, id})) explanation.nodes.push_back(firstNode + id);
    }
  }
}

std::vector<Finding> findingsOn(const Clue& clue, const NamedTarget& target) {
  return clue.subject == nullptr ? std::vector<Finding>{} : checkAgainst(*clue.subject, target).findings;
}

}  // namespace opscope::explain
