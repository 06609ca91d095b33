#pragma once

#include <optional>
#include <string>

namespace opscope {

/// The device that a source such as "0" or "/dev/video0" names, or nothing where it names no camera.
std::optional<std::string> cameraDevice(const std::string& source);

/// The camera's name. Throws where it is absent, forbidden, busy or no camera: OpenCV does not tell these apart.
std::string requireUsableCamera(const std::string& device);

}  // namespace opscope
