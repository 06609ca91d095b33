// Errors about what a caller feeds and fetches.
#include <fmt/format.h>

#include <algorithm>

#include "core/explain/mismatches.hpp"
#include "core/tensor/text.hpp"

namespace opscope::explain {
namespace {

/// Says what the model has, and selects it.
void aboutEndpoints(const Clue& clue, bool areInputs, Explanation& explanation) {
  if (clue.subject == nullptr) return;
  std::vector<std::string> described;
  for (const auto& [subject, firstNode, conversions] : clue.subject->parts) {
    for (const Endpoint& endpoint : areInputs ? subject.graph->inputs : subject.graph->outputs) {
      const Fact& fact = subject.factOf(endpoint.tensor);
      std::string& text = described.emplace_back(tensorName(*subject.graph, endpoint.tensor));
      if (fact.shape) text += fmt::format(" ({} [{}])", dtypeName(fact.dtype), fmt::join(*fact.shape, ","));
      explanation.nodes.push_back(firstNode + endpoint.tensor.node);
    }
  }
  const std::string_view noun = areInputs ? "input" : "output";
  if (described.empty()) {
    addCause(explanation, fmt::format("This model declares no {}, so one of its inner tensors must serve.", noun));
  } else {
    addCause(explanation, fmt::format("This model's {}{} {}.", noun, described.size() == 1 ? " is" : "s are",
                                      abridged(described, 12)));
  }
}

void aboutInputs(const Clue& clue, Explanation& explanation) { aboutEndpoints(clue, true, explanation); }
void aboutOutputs(const Clue& clue, Explanation& explanation) { aboutEndpoints(clue, false, explanation); }

void aboutBoth(const Clue& clue, Explanation& explanation) {
  aboutInputs(clue, explanation);
  aboutOutputs(clue, explanation);
}

}  // namespace

Refiners tensorRefiners() {
  return {{"inputs", aboutInputs},
          {"outputs", aboutOutputs},
          {"endpoints", aboutBoth},
          {"shapes", aboutShapes},
          {"ranks", aboutRanks},
          {"channels", aboutChannels},
          {"bytes", aboutByteCounts},
          {"elements", aboutElementCounts},
          {"broadcast", aboutBroadcast},
          {"node", [](const Clue& clue, Explanation& explanation) { selectNamed(clue, clue[0], explanation); }}};
}

}  // namespace opscope::explain
