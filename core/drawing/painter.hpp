#pragma once

#include "core/drawing/annotations.hpp"
#include "core/drawing/surface.hpp"

namespace opscope::drawing {

/// The part of a scene to paint, and how closely it is seen.
struct View {
  /// Below this zoom a card shows only its title, and below the next only its colour.
  static constexpr double kDetailZoom = 0.5;
  static constexpr double kTitleZoom = 0.2;

  Rect visible;
  double zoom = 1;
  const Card* selected = nullptr;
  bool isHurried = false;  ///< a frame on the screen, which thins out edges where thousands are in view
};

/// All that goes into a picture.
struct Painting {
  Surface& surface;
  const Scene& scene;
  const Annotations& annotations;
  const Palette& palette;
};

void paintScene(const Painting& painting, const View& view);
/// Cards as blocks of colour. `pixel` is the size of one in the scene, which in a minimap is not square.
void paintOverview(const Painting& painting, const View& view, Point pixel);

/// Names the scopes beside an overview. Its text does not shrink with the scene, so the surface's unit is a pixel, with
/// the view's corner at the origin.
void paintLandmarks(const Painting& painting, const View& view);

/// The whole scene in full detail, with its labels as text.
std::string sceneAsSvg(const Scene& scene, const Annotations& annotations, const Palette& palette,
                       std::string_view title);

}  // namespace opscope::drawing
