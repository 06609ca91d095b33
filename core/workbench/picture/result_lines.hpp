#pragma once

#include "core/capture/frame_source.hpp"
#include "core/runtime/timing_note.hpp"
#include "core/workbench/picture/overlay.hpp"

// One line of JSON for each frame, without its line break. Places are in the frame's pixels.
namespace opscope {

std::string handsLine(const Frame& frame, double ms, const Timing& timing, std::span<const Hand> found);
std::string outputsLine(const Frame& frame, double ms, const Timing& timing, const Overlay& overlay);

}  // namespace opscope
