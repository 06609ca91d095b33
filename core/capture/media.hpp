#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/capture/canvas.hpp"

namespace opscope {

/// Decodes one picture after another.
class PictureReader {
 public:
  using Allocate = std::function<uint8_t*(int width, int height)>;

  virtual ~PictureReader() = default;
  /// Writes the next picture as RGB, turned clockwise, into memory from `allocate`. False where there is none.
  virtual bool read(int rotation, const Allocate& allocate) = 0;
  /// Passes over the next picture, at less cost than `read`. False where there is none.
  virtual bool skip() = 0;
  virtual double framesPerSecond() const = 0;
  /// What a video's header says or suggests, or 0.
  virtual int64_t statedFrames() const { return 0; }
  /// For a camera, whose `read` does not wait. False where neither a picture nor a fault has come in that time.
  virtual bool awaitPicture(std::chrono::milliseconds /*limit*/) { return true; }
};

/// A picture in memory that can be painted on.
class Bitmap : public Canvas {
 public:
  virtual std::string png() const = 0;
};

/// Its members throw std::runtime_error with the cause.
class VideoWriter {
 public:
  virtual ~VideoWriter() = default;
  /// The next frame.
  virtual Canvas& canvas() = 0;
  /// Adds what is on the canvas, to be shown from this time on.
  virtual void write(double seconds) = 0;
  virtual void finish() = 0;
};

/// What the module in `module/` does with OpenCV. An `open` gives null where it fails, and the caller says why.
class Media {
 public:
  virtual ~Media() = default;
  /// A width of 0 leaves the size to the camera.
  virtual std::unique_ptr<PictureReader> openCamera(const std::string& device, int width, int height) const = 0;
  virtual std::unique_ptr<PictureReader> openVideo(const std::string& path) const = 0;
  /// How many frames a video had when it was whole, or 0 where nothing tells. May read all of the file.
  virtual int64_t framesOfWholeVideo(const std::string& path) const = 0;
  /// Gives the same picture at every read.
  virtual std::unique_ptr<PictureReader> openImage(const std::string& path) const = 0;
  virtual std::unique_ptr<PictureReader> openDemo(const std::vector<std::string>& photos) const = 0;
  /// Judges by the file's first bytes.
  virtual bool isImage(const std::string& path) const = 0;

  virtual std::unique_ptr<Bitmap> makeBitmap(int width, int height) const = 0;
  /// `container` is FFmpeg's name, such as "mp4". The sizes are even. Throws as the writer does.
  virtual std::unique_ptr<VideoWriter> makeVideo(const std::string& path, const std::string& container, int width,
                                                 int height, double framesPerSecond) const = 0;
};

/// Loads the module from ../lib/opscope, seen from the running program, on first use.
const Media& media();

}  // namespace opscope

/// The module's entry point.
extern "C" const opscope::Media* opscopeMedia();
