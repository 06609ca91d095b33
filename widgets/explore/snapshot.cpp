#include "widgets/explore/snapshot.hpp"

#include <algorithm>
#include <array>

#include "core/graph/reach.hpp"
#include "widgets/state/text.hpp"
#include "widgets/state/workspace.hpp"

namespace opscope {

Snapshot::Snapshot(const Workspace& workspace)
    : document(workspace.document()), columns(workspace.columns()), times(workspace.times()) {}

Badge::State Snapshot::verdictAt(NodeId node) const {
  using enum Badge::State;
  constexpr std::array kWorstFirst{No, Suspect, Unknown, Elsewhere, Yes, NotNeeded};
  if (!document->nodes[node].problem.empty()) return No;
  auto worst = std::ranges::find(kWorstFirst, NotNeeded);
  for (size_t i = backendNames().size(); i < columns.size(); ++i)
    worst = std::min(worst, std::ranges::find(kWorstFirst, columns[i].badge(*document, node).state));
  return *worst;
}

std::string_view Snapshot::backendAt(NodeId node) const {
  if (times) {
    const int32_t step = times->nodes[node].step;
    return step < 0 ? std::string_view() : (*times->steps)[step].backend;
  }
  if (isKnownAtLoad(*document, node)) return {};
  const std::vector<Availability>& answers = document->nodes[node].availability;
  const auto first = std::ranges::find(answers, Availability::State::Available, &Availability::state);
  return first == answers.end() ? std::string_view() : backendNames()[first - answers.begin()];
}

std::vector<bool> withReadersOfConstants(const Document& document, std::vector<bool> isMarked) {
  std::vector<NodeId> open;
  for (NodeId id = 0; id < std::ssize(isMarked); ++id) {
    if (isMarked[id] && isKnownAtLoad(document, id)) open.push_back(id);
  }
  if (open.empty()) return isMarked;
  const auto readers = readersOf(*document.graph);
  while (!open.empty()) {
    const NodeId constant = open.back();
    open.pop_back();
    for (const NodeId reader : readers[constant]) {
      if (!isMarked[reader] && isKnownAtLoad(document, reader)) open.push_back(reader);
      isMarked[reader] = true;
    }
  }
  return isMarked;
}

}  // namespace opscope
