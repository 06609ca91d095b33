#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/tensor/tensor.hpp"

namespace opscope {

struct Frame {
  Tensor pixels;  ///< uint8 RGB of shape [1, height, width, 3]. Never written again while anyone holds it.
  int64_t index = 0;
  std::chrono::steady_clock::time_point captured;
  int64_t position = 0;  ///< its number in the file. Unlike `index`, it goes back with a seek or a new start.
  std::string file;      ///< the image's name, where the source is a folder
  int64_t length = 0;    ///< how many frames the video or folder has, as far as is known; else 0
  double rate = 0;       ///< the frames per second at which its source plays

  int width() const { return static_cast<int>(pixels.dim(2)); }
  int height() const { return static_cast<int>(pixels.dim(1)); }
};

class FrameSource {
 public:
  virtual ~FrameSource() = default;
  /// The next frame, or nothing at the end or when asked to stop. Throws with the cause and the remedy.
  virtual std::optional<Frame> next(std::stop_token stop) = 0;
  /// For people: the camera's name, or the file's.
  virtual std::string name() const = 0;
  /// True for a camera, which does not wait for its reader.
  virtual bool isLive() const = 0;
  /// False for a folder of images, where one frame says nothing about the next.
  virtual bool isContinuous() const = 0;
  /// False for a camera and for a single image.
  virtual bool canSeek() const = 0;
  /// Makes `next` give the frame at this position, as soon as it is decoded. Does nothing unless `canSeek`.
  virtual void seek(int64_t position) = 0;
};

struct Resolution {
  int width = 0;  ///< 0 leaves it to the camera
  int height = 0;

  bool operator==(const Resolution&) const = default;
};

struct SourceSettings {
  std::string source = "demo";  ///< a camera ("0", "/dev/video0"), a video, an image, a folder of images or "demo"
  Resolution resolution;
  int rotation = 0;       ///< degrees clockwise: 0, 90, 180 or 270
  bool playback = false;  ///< a file plays at its own rate and starts again at its end, as the window shows it

  bool operator==(const SourceSettings&) const = default;
};

/// Hears, once each, of what a source leaves out and goes on without: a skipped image, or a video's lost end.
using SourceWarning = std::function<void(const std::string&)>;

/// `demoFolder` holds the photos that the demo is made of.
std::unique_ptr<FrameSource> openSource(const SourceSettings& settings, const std::string& demoFolder,
                                        SourceWarning warn = {});

/// Plays one frame again and again.
std::unique_ptr<FrameSource> repeatFrame(const Frame& frame, const std::string& name);

/// An image file as uint8 RGB of shape [1, height, width, 3].
Tensor readImage(const std::string& path);

struct CameraInfo {
  std::string device;  ///< "/dev/video0"
  std::string name;
  std::vector<Resolution> resolutions;
};

std::vector<CameraInfo> listCameras();

}  // namespace opscope
