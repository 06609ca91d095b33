#include "core/drawing/card_painter.hpp"

namespace opscope::drawing {
namespace {

constexpr double kLabelWidth = 190;
constexpr double kLabelHeight = 16;
constexpr double kGap = 10;
constexpr double kShortest = 2;
constexpr size_t kMostAttempts = 200;

/// Whether cards stand where the label of this box would go. Moved past them, it would seem to be theirs.
bool hasNeighbours(const Scene& scene, const Rect& box, double zoom) {
  const Rect line{box.right() + 1, box.center().y, (kLabelWidth + kGap) / zoom, 0};
  return !scene.cardIndex.within(line.grown(0, kLabelHeight / 2 / zoom)).empty();
}

/// A bracket along a scope's right side, and its name. Returns false where that would hide something.
bool paintLandmark(const Painting& painting, const View& view, const Landmark& landmark, std::vector<Rect>& taken) {
  const Rect shown = landmark.box.cutTo(view.visible);
  const Rect box = view.onScreen(shown);
  const Rect label{box.right() + kGap + 6, box.center().y - kLabelHeight / 2, kLabelWidth, kLabelHeight};
  const Rect bracket{box.right() + kGap, box.y + 1, 2, box.height - 2};
  const auto collides = [&](const Rect& other) { return other.intersects(label) || other.intersects(bracket); };
  if (std::ranges::any_of(taken, collides) || hasNeighbours(painting.scene, shown, view.zoom)) return false;
  taken.insert(taken.end(), {label, bracket});
  const auto& [surface, scene, annotations, palette] = painting;
  const std::string& name = scene.grouping.groups[landmark.group].name;
  // Edges may run behind the name. Painting it without a colour measures it.
  const double width = surface.label(label, name, kTagFont, kNoColor, Align::Left);
  surface.box({label.x - 3, label.y, width + 6, label.height}, 3, withAlpha(palette.canvas, 0.9), {});
  surface.box(bracket, 1, palette.accent, {});
  surface.label(label, name, kTagFont, palette.text, Align::Left);
  return true;
}

}  // namespace

void paintLandmarks(const Painting& painting, const View& view) {
  if (view.zoom >= View::kTitleZoom) return;
  const std::vector<Group>& groups = painting.scene.grouping.groups;
  std::vector<bool> isNamed(groups.size());
  std::vector<Rect> taken;
  size_t attempts = 0;
  for (const Landmark& landmark : painting.scene.landmarks) {
    const int32_t parent = groups[landmark.group].parent;
    isNamed[landmark.group] = parent != kNoGroup && isNamed[parent];
    // A scope that is taller than the view leaves the naming to those inside it.
    const Rect shown = landmark.box.cutTo(view.visible);
    const bool fits =
        landmark.box.height < view.visible.height && shown.width > 0 && shown.height * view.zoom >= kShortest;
    if (isNamed[landmark.group] || !fits) continue;
    isNamed[landmark.group] = paintLandmark(painting, view, landmark, taken);
    if (++attempts == kMostAttempts) return;
  }
}

}  // namespace opscope::drawing
