#include "widgets/map/map_tracks.hpp"

#include <algorithm>

#include "widgets/state/text.hpp"

namespace opscope {
namespace {

using drawing::Answer;

std::vector<MapTrack::Exception> exceptionsOf(const drawing::Annotations& annotations, size_t column,
                                              const RunningOrder& order) {
  std::vector<MapTrack::Exception> exceptions;
  const drawing::Column& asked = annotations.columns[column];
  for (int32_t slot = 0; slot < std::ssize(order.nodes) && !asked.answers.empty(); ++slot) {
    const NodeId node = order.nodes[slot];
    const Answer answer = asked.answers.at(node);
    // A backend may take a node together with its neighbours that it refuses alone.
    const bool runsHere = annotations.timeOf(node).column == static_cast<int32_t>(column);
    if (asked.isTarget ? answer > Answer::Yes : answer == Answer::No && !runsHere) exceptions.push_back({slot, answer});
  }
  return exceptions;
}

Badge backendSummary(const Document& document, const MapTrack& track, const RunningOrder& order) {
  if (track.exceptions.empty()) {
    return std::ranges::any_of(document.nodes, &NodeReport::isDeferred)
               ? Badge{Badge::State::Unknown, "some kernels are chosen only in a run"}
               : Badge{Badge::State::Yes, "no kernel is missing"};
  }
  std::vector<std::string_view> ops;
  bool isCovered = true;
  for (const MapTrack::Exception& gap : track.exceptions) {
    ops.emplace_back(document.graph->node(order.nodes[gap.slot]).op);
    isCovered &= document.nodes[order.nodes[gap.slot]].problem.empty();
  }
  if (!isCovered) return {Badge::State::No, "cannot run " + fewNames(ops)};
  return {Badge::State::Elsewhere, "no kernel for " + fewNames(ops) + ": falls back"};
}

}  // namespace

std::vector<MapTrack> mapTracks(const Workspace& workspace, const drawing::Annotations& annotations,
                                const RunningOrder& order) {
  std::vector<MapTrack> tracks;
  for (size_t index = 0; index < workspace.columns().size(); ++index) {
    const BadgeColumn& column = workspace.columns()[index];
    MapTrack track{index, displayText(column.name), column.isTarget(), column.cannotLoad, column.summary};
    // The answers follow the columns a moment later.
    if (index < annotations.columns.size() && annotations.columns[index].name == column.name) {
      track.exceptions = exceptionsOf(annotations, index, order);
      if (!track.isTarget) track.summary = backendSummary(*workspace.document(), track, order);
    }
    tracks.push_back(std::move(track));
  }
  std::ranges::stable_partition(tracks, &MapTrack::isTarget);
  return tracks;
}

std::vector<double> costsOf(const Workspace& workspace, const RunningOrder& order) {
  std::vector<double> costs;
  costs.reserve(order.nodes.size());
  for (const NodeId node : order.nodes) {
    costs.push_back(workspace.times() ? std::max(workspace.times()->nodes[node].ms, 0.0)
                                      : static_cast<double>(workspace.document()->nodes[node].multiplyAdds));
  }
  return costs;
}

}  // namespace opscope
