#include "core/capture/camera.hpp"

#include <fcntl.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "core/capture/frame_source.hpp"
#include "core/tensor/error.hpp"

namespace opscope {
namespace {

constexpr int kDeviceNumbers = 64;

class Device {
 public:
  explicit Device(const std::string& path)
      : descriptor_(open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC)), openError_(descriptor_ < 0 ? errno : 0) {}
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  int openError() const { return openError_; }

  /// Nothing for a device without pictures, such as the metadata node that comes with each webcam.
  std::optional<std::string> cameraName() const {
    v4l2_capability about{};
    if (ioctl(descriptor_, VIDIOC_QUERYCAP, &about) != 0) return std::nullopt;
    const uint32_t abilities =
        (about.capabilities & V4L2_CAP_DEVICE_CAPS) != 0 ? about.device_caps : about.capabilities;
    if ((abilities & V4L2_CAP_VIDEO_CAPTURE) == 0) return std::nullopt;
    const std::string name(std::begin(about.card), std::ranges::find(about.card, 0));
    return name.empty() ? "Camera" : name;
  }

  /// A camera that streams to another program opens as usual, but refuses even the format that it already has.
  bool isBusy() const {
    v4l2_format format{.type = V4L2_BUF_TYPE_VIDEO_CAPTURE};
    return ioctl(descriptor_, VIDIOC_G_FMT, &format) == 0 && ioctl(descriptor_, VIDIOC_S_FMT, &format) != 0 &&
           errno == EBUSY;
  }

  std::vector<Resolution> resolutions() const {
    std::vector<Resolution> found;
    for (v4l2_fmtdesc format{.type = V4L2_BUF_TYPE_VIDEO_CAPTURE}; ioctl(descriptor_, VIDIOC_ENUM_FMT, &format) == 0;
         ++format.index) {
      for (v4l2_frmsizeenum size{.pixel_format = format.pixelformat};
           ioctl(descriptor_, VIDIOC_ENUM_FRAMESIZES, &size) == 0; ++size.index) {
        const bool isDiscrete = size.type == V4L2_FRMSIZE_TYPE_DISCRETE;
        found.push_back({static_cast<int>(isDiscrete ? size.discrete.width : size.stepwise.max_width),
                         static_cast<int>(isDiscrete ? size.discrete.height : size.stepwise.max_height)});
      }
    }
    std::ranges::sort(found, {}, [](Resolution size) { return std::pair(size.width, size.height); });
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
  }

 private:
  int descriptor_;
  int openError_;
};

}  // namespace

std::optional<std::string> cameraDevice(const std::string& source) {
  if (!source.empty() && source.find_first_not_of("0123456789") == std::string::npos) return "/dev/video" + source;
  if (source.starts_with("/dev/video") || source.starts_with("/dev/v4l/")) return source;
  return std::nullopt;
}

std::string requireUsableCamera(const std::string& device) {
  const Device camera(device);
  const int error = camera.openError();
  if (error == EACCES || error == EPERM) {
    fail(
        "You have no permission to use the camera {}. Join the video group (sudo adduser $USER video), and log in "
        "again.",
        device);
  }
  if (error == EBUSY || (error == 0 && camera.isBusy())) {
    fail("The camera {} is busy: another program is using it. Close that program, and try again.", device);
  }
  if (error != 0) {
    fail("There is no camera at {} ({}). Plug one in, or choose a video, an image or the demo.", device,
         std::strerror(error));
  }
  const auto name = camera.cameraName();
  if (!name) fail("{} is not a camera: it gives no pictures. Choose another device.", device);
  return *name;
}

std::vector<CameraInfo> listCameras() {
  std::vector<CameraInfo> cameras;
  for (int number = 0; number < kDeviceNumbers; ++number) {
    const std::string path = fmt::format("/dev/video{}", number);
    const Device device(path);
    // A forbidden camera is listed, so that choosing it tells the user how to get access.
    if (device.openError() == EACCES) cameras.push_back({path, "Camera (no permission)", {}});
    if (device.openError() != 0) continue;
    if (const auto name = device.cameraName()) cameras.push_back({path, *name, device.resolutions()});
  }
  return cameras;
}

}  // namespace opscope
