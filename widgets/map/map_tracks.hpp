#pragma once

#include "core/drawing/annotations.hpp"
#include "widgets/map/running_order.hpp"
#include "widgets/state/workspace.hpp"

namespace opscope {

/// What one backend or target says about a whole document.
struct MapTrack {
  struct Exception {
    int32_t slot = 0;
    drawing::Answer answer = drawing::Answer::No;
  };

  size_t column = 0;  ///< among the workspace's
  QString name;
  bool isTarget = false;
  QString cannotLoad;
  Badge summary;
  std::vector<Exception> exceptions;  ///< in the order of their slots
};

/// The targets' tracks, and then those of our own backends.
std::vector<MapTrack> mapTracks(const Workspace& workspace, const drawing::Annotations& annotations,
                                const RunningOrder& order);

/// By slot: the time of the step that it leads, or before any run its multiply-adds.
std::vector<double> costsOf(const Workspace& workspace, const RunningOrder& order);

}  // namespace opscope
