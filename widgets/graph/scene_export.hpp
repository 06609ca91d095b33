#pragma once

#include "core/drawing/annotations.hpp"

class QImage;

namespace opscope {

/// Twice the scene's size, or less where that would pass 32,000 pixels on a side or 48 million in all.
double pngScale(const drawing::Rect& bounds);
/// The bytes of a PNG file of the whole scene, at `pngScale`. It can run off the GUI thread.
std::string sceneAsPng(const drawing::Scene& scene, const drawing::Annotations& annotations,
                       const drawing::Palette& palette);
std::string pngOf(const QImage& image);

}  // namespace opscope
