#pragma once

#include "core/drawing/annotations.hpp"

namespace opscope::drawing {

/// The whole scene, with its labels as text. A wrapped one is drawn as on a screen, from as far as it must be, and any
/// other in full detail.
std::string sceneAsSvg(const Scene& scene, const Annotations& annotations, const Palette& palette,
                       std::string_view title);

}  // namespace opscope::drawing
