#include "core/explain/recogniser.hpp"

#include <algorithm>

namespace opscope::explain {

void addCause(Explanation& explanation, std::string_view sentences) {
  if (explanation.cause.find(sentences) != std::string::npos) return;
  explanation.cause.append(explanation.cause.empty() ? "" : " ").append(sentences);
}

void preferRemedies(Explanation& explanation, const Remedies& remedies) {
  std::erase_if(explanation.remedies, [&](const Remedy& known) { return std::ranges::count(remedies, known) > 0; });
  explanation.remedies.insert(explanation.remedies.begin(), remedies.begin(), remedies.end());
}

void selectOp(const Clue& clue, std::string_view op, Explanation& explanation) {
  selectNodes(
      clue, [&](const NodeView& view) { return view.node().op == op; }, explanation);
}

void selectNamed(const Clue& clue, std::string_view name, Explanation& explanation) {
  const auto isNamed = [&](const NodeView& view) {
    const Node& node = view.node();
    // import_graph_def puts import/ before each name.
    const std::string_view own = name.starts_with("import/") ? name.substr(name.find('/') + 1) : name;
    // Where a format names tensors rather than nodes, a colon is part of the name.
    const bool hasPorts = node.outputs.empty() || node.outputs[0].name.empty();
    return node.name == name || (hasPorts && node.name == own.substr(0, own.rfind(':'))) ||
           std::ranges::count(node.outputs, name, &DeclaredTensor::name) > 0;
  };
  if (!name.empty()) selectNodes(clue, isNamed, explanation);
}

void selectNodes(const Clue& clue, const std::function<bool(const NodeView&)>& isWanted, Explanation& explanation) {
  if (clue.subject == nullptr) return;
  for (const auto& [subject, firstNode, conversions] : clue.subject->parts) {
    for (NodeId id = 0; id < std::ssize(subject.graph->nodes); ++id) {
      if (isWanted({subject, id})) explanation.nodes.push_back(firstNode + id);
    }
  }
}

std::vector<Finding> findingsOn(const Clue& clue, const NamedTarget& target) {
  return clue.subject == nullptr ? std::vector<Finding>{} : checkAgainst(*clue.subject, target).findings;
}

}  // namespace opscope::explain
