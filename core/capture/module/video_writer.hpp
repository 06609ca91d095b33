#pragma once

#include "core/capture/media.hpp"

// Written with FFmpeg. OpenCV 4.6 gives no frame a time of its own, and does not say when the disk is full.
namespace opscope {

std::unique_ptr<VideoWriter> makeVideoWriter(const std::string& url, const std::string& container, int width,
                                             int height, double framesPerSecond);

}  // namespace opscope
