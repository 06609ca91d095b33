#pragma once

#include <span>

#include "widgets/graph/scene.hpp"
#include "widgets/state/badges.hpp"
#include "widgets/state/step_times.hpp"
#include "widgets/theme/theme.hpp"

class QPainter;

namespace opscope {

/// What is drawn on top of a scene. It can change without a new layout.
struct Annotations {
  std::span<const BadgeColumn> columns;
  const StepTimes* times = nullptr;
  NodeId selection = kNoNode;
  std::span<const NodeMark> marks;
};

/// Draws the part of the scene inside `visible` on any paint device, in scene coordinates. The smaller the `zoom`,
/// the less detail.
void paintScene(QPainter& painter, const Scene& scene, const Annotations& annotations, const Theme& colors,
                const QRectF& visible, double zoom);

}  // namespace opscope
