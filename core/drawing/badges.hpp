#pragma once

#include "core/drawing/annotations.hpp"

namespace opscope::drawing {

/// One badge of a card. It stands for one column, or counts several that have nothing to report.
struct ShownBadge {
  Rect box;
  std::string text;
  Answer answer = Answer::Yes;  ///< the worst of its columns
  bool isTarget = false;
  bool isRunning = false;
  std::vector<int> columns;
};

/// The targets' badges, and below them those of our own backends. Of more than six, only the exceptions are named.
std::vector<ShownBadge> badgesOf(const Scene& scene, const Card& card, const Annotations& annotations);

}  // namespace opscope::drawing
