#pragma once

#include "core/capture/canvas.hpp"
#include "core/workbench/picture/overlay.hpp"

namespace opscope {

/// The largest area of the picture's proportions in the middle of `room`. `pixels` is a frame's.
Canvas::Area fittedArea(const Tensor& pixels, const Canvas::Area& room);

/// Paints the picture into `area`, and the overlay on it. Text reads the right way round in a mirrored picture too.
void paintPicture(Canvas& canvas, const Tensor& pixels, const Overlay& overlay, const Canvas::Area& area,
                  bool isMirrored = false);

/// By how much to enlarge a picture that is too small for labels: mostly 1.
int legibleZoom(const Tensor& pixels);
void writeAnnotatedPng(const std::string& path, const Tensor& pixels, const Overlay& overlay);

}  // namespace opscope
