#pragma once

#include "core/drawing/annotations.hpp"
#include "core/drawing/surface.hpp"

namespace opscope::drawing {

/// The part of a scene to paint, and how closely it is seen.
struct View {
  /// Below this zoom a card shows only its title, and below the next only its colour.
  static constexpr double kDetailZoom = 0.5;
  static constexpr double kTitleZoom = 0.3;

  Rect visible;
  double zoom = 1;
  const Card* selected = nullptr;
  bool isHurried = false;  ///< a frame on the screen, which thins out edges where thousands are in view

  /// In pixels, from the view's corner.
  Rect onScreen(const Rect& box) const {
    return {(box.x - visible.x) * zoom, (box.y - visible.y) * zoom, box.width * zoom, box.height * zoom};
  }
};

/// All that goes into a picture.
struct Painting {
  Surface& surface;
  const Scene& scene;
  const Annotations& annotations;
  const Palette& palette;
};

void paintScene(const Painting& painting, const View& view);

/// These two label a scene from afar. Their text does not shrink with it, so the surface's unit is a pixel, with the
/// view's corner at the origin. Landmarks name the scopes, and callouts the regions, the slowest steps and what fails.
void paintLandmarks(const Painting& painting, const View& view);
void paintCallouts(const Painting& painting, const View& view);

}  // namespace opscope::drawing
