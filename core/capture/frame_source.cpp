#include "core/capture/frame_source.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <filesystem>
#include <mutex>
#include <utility>

#include "core/capture/camera.hpp"
#include "core/capture/frame_pool.hpp"
#include "core/capture/media.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"
#include "core/tensor/text_lines.hpp"

namespace opscope {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// Webcams send a damaged frame now and then, above all at the start.
constexpr int kCameraAttempts = 2;
/// Some webcams take three seconds to start.
constexpr Seconds kCameraPatience{4};
constexpr std::chrono::milliseconds kStopCheckTime{50};
constexpr Seconds kSlideTime{1};
constexpr Seconds kStillTime{1.0 / 30};
/// What a film keeps of the frames before the one that was sought, so that further steps back need no decoding.
constexpr size_t kRecentBytes = size_t{96} << 20U;

void requireReadable(const std::string& path) {
  if (access(path.c_str(), R_OK) != 0)
    fail("Cannot read {}: {}. Check the path and its permissions.", path, std::strerror(errno));
}

std::unique_ptr<PictureReader> openImage(const std::string& path) {
  requireReadable(path);
  auto reader = media().openImage(path);
  if (!reader) fail("The image {} is damaged, has size zero or is of an unknown kind. Save it as PNG or JPEG.", path);
  return reader;
}

/// Absent where the reader has no picture.
Tensor readPixels(PictureReader& reader, int rotation, FramePool& pool) {
  Tensor pixels;
  reader.read(rotation, [&](int width, int height) {
    pixels = pool.acquire(width, height);
    return pixels.data<uint8_t>();
  });
  return pixels;
}

/// What all sources share: numbering, turning, and playing at the right rate.
class Source : public FrameSource {
 public:
  Source(SourceSettings settings, std::string name) : settings_(std::move(settings)), name_(std::move(name)) {}

  std::optional<Frame> next(std::stop_token stop) final {
    if (settings_.playback && !isLive()) waitUntilDue(stop);
    if (stop.stop_requested()) return std::nullopt;
    Tensor pixels = nextPixels(stop);
    wasSought_ = false;
    if (!pixels) return std::nullopt;
    return Frame{std::move(pixels), count_++, Clock::now(), position_++, file_, length(), 1 / frameTime().count()};
  }
  std::string name() const final { return name_; }
  bool isLive() const override { return false; }
  bool isContinuous() const override { return true; }
  bool canSeek() const override { return false; }
  void seek(int64_t position) final {
    if (!canSeek()) return;
    position_ = std::max<int64_t>(position, 0);
    wasSought_ = true;
    due_ = {};
  }

 protected:
  /// The frame at `position_`, which it may first set back. Absent at the end.
  virtual Tensor nextPixels(const std::stop_token& stop) = 0;
  virtual int64_t length() const { return 0; }
  virtual Seconds frameTime() const { return Seconds(1 / reader_->framesPerSecond()); }

  Tensor read() { return readPixels(*reader_, settings_.rotation, pool_); }

  SourceSettings settings_;
  std::unique_ptr<PictureReader> reader_;
  int64_t count_ = 0;
  int64_t position_ = 0;
  bool wasSought_ = false;
  std::string file_;

 private:
  void waitUntilDue(const std::stop_token& stop) {
    // After a pause it goes on from now, and does not race to catch up.
    due_ = std::max(due_, Clock::now());
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_until(lock, stop, due_, [] { return false; });
    due_ += std::chrono::duration_cast<Clock::duration>(frameTime());
  }

  std::string name_;
  FramePool pool_;
  Clock::time_point due_;
};

class CameraSource : public Source {
 public:
  CameraSource(const SourceSettings& settings, const std::string& device)
      : Source(settings, requireUsableCamera(device)), device_(device) {
    reader_ = media().openCamera(device, settings.resolution.width, settings.resolution.height);
    if (!reader_)
      fail("The camera {} offers no picture format that can be read. Choose another camera or resolution.", device);
  }
  bool isLive() const override { return true; }

 private:
  Tensor nextPixels(const std::stop_token& stop) override {
    const auto deadline = Clock::now() + kCameraPatience;
    for (int faults = 0; faults < kCameraAttempts && Clock::now() < deadline;) {
      if (stop.stop_requested()) return {};
      if (!reader_->awaitPicture(kStopCheckTime)) continue;
      if (Tensor pixels = read()) return pixels;
      ++faults;
    }
    if (count_ == 0) {
      fail(
          "The camera {} sends no frames, or frames of size zero. If it was unplugged, plug it in again; else choose "
          "another resolution.",
          device_);
    }
    fail("The camera {} was unplugged or has stopped sending frames. Plug it in again, and reconnect.", device_);
  }

  std::string device_;
};

/// A video, or the demo. To go back it decodes from the start: a seek by time misses where the frame rate varies.
class Film : public Source {
 public:
  using Open = std::function<std::unique_ptr<PictureReader>()>;
  using AtEnd = std::function<void(int64_t frames)>;

  /// Throws `complaint` where there is no first frame. Calls `atEnd` when it first finds no further one.
  Film(const SourceSettings& settings, std::string name, Open open, std::string complaint, AtEnd atEnd = {})
      : Source(settings, std::move(name)),
        open_(std::move(open)),
        complaint_(std::move(complaint)),
        atEnd_(std::move(atEnd)) {
    rewind();
  }
  bool canSeek() const override { return true; }

 private:
  /// A file's header may be wrong, so what was counted wins.
  int64_t length() const override { return counted_ > 0 ? counted_ : reader_->statedFrames(); }

  void rewind() {
    reader_ = open_();
    recent_ = {reader_ ? read() : Tensor()};
    if (!recent_.front()) throw Error(complaint_);
    decoded_ = 1;
    mostRecent_ = static_cast<int64_t>(kRecentBytes / recent_.front().byteSize()) + 1;
  }

  Tensor nextPixels(const std::stop_token& stop) override {
    if (position_ < firstRecent()) rewind();
    while (decoded_ <= position_) {
      if (stop.stop_requested()) return {};
      if (decodeOne()) continue;
      counted_ = decoded_;
      if (atEnd_) std::exchange(atEnd_, {})(decoded_);
      if (!settings_.playback) return {};
      position_ = 0;
      rewind();
    }
    return recent_[position_ - firstRecent()];
  }

  bool decodeOne() {
    const bool isFarBefore = position_ - decoded_ >= mostRecent_;
    if (isFarBefore || !wasSought_) recent_.clear();
    if (isFarBefore) {
      if (!reader_->skip()) return false;
    } else {
      Tensor pixels = read();
      if (!pixels) return false;
      recent_.push_back(std::move(pixels));
      if (std::ssize(recent_) > mostRecent_) recent_.pop_front();
    }
    ++decoded_;
    return true;
  }

  int64_t firstRecent() const { return decoded_ - std::ssize(recent_); }

  Open open_;
  std::string complaint_;
  AtEnd atEnd_;
  int64_t decoded_ = 0;        ///< how many frames the reader has given
  std::deque<Tensor> recent_;  ///< the last of them
  int64_t mostRecent_ = 1;
  int64_t counted_ = 0;  ///< all of its frames, once the end has been reached
};

class ImageSource : public Source {
 public:
  ImageSource(const SourceSettings& settings, std::string name) : Source(settings, std::move(name)) {
    reader_ = openImage(settings.source);
  }

 private:
  Tensor nextPixels(const std::stop_token& /*stop*/) override {
    position_ = 0;
    return count_ == 0 || settings_.playback ? read() : Tensor();
  }
};

class RepeatedFrame : public Source {
 public:
  RepeatedFrame(Frame frame, std::string name)
      : Source({.playback = true}, std::move(name)), frame_(std::move(frame)) {}

 private:
  Seconds frameTime() const override { return kStillTime; }

  Tensor nextPixels(const std::stop_token& /*stop*/) override {
    position_ = frame_.position;
    return frame_.pixels;
  }

  Frame frame_;
};

bool isNamedLikeAnImage(const fs::path& path) {
  constexpr std::array kEndings{".jpg",  ".jpeg", ".png",  ".bmp",  ".tif", ".tiff",
                                ".webp", ".gif",  ".heic", ".heif", ".avif"};
  const std::string ending = lowerCase(path.extension().string());
  return std::ranges::count(kEndings, ending) > 0;
}

/// Numbers sort by value: 2.png comes before 10.png.
std::vector<fs::path> sortedEntriesOf(const std::string& folder) {
  std::error_code ignored;
  std::vector<fs::path> entries(fs::directory_iterator(folder, ignored), fs::directory_iterator());
  std::ranges::sort(entries, [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return entries;
}

class FolderSource : public Source {
 public:
  FolderSource(const SourceSettings& settings, std::string name, SourceWarning warn)
      : Source(settings, std::move(name)), warn_(std::move(warn)) {
    constexpr size_t kMostNamed = 5;
    std::vector<std::string> others;
    for (const fs::path& path : sortedEntriesOf(settings.source)) {
      std::error_code ignored;
      if (fs::is_regular_file(path, ignored) && media().isImage(path)) {
        images_.push_back(path);
      } else if (!path.filename().string().starts_with('.')) {
        isNamedLikeAnImage(path) ? warnOfSkipping(path) : others.push_back(printableLine(path.filename().string()));
      }
    }
    if (!others.empty()) warn_(fmt::format("Skipped what is no image: {}.", abridged(others, kMostNamed)));
    requireImages();
  }
  bool isContinuous() const override { return false; }
  bool canSeek() const override { return true; }

 private:
  int64_t length() const override { return std::ssize(images_); }
  Seconds frameTime() const override { return kSlideTime; }

  Tensor nextPixels(const std::stop_token& stop) override {
    while (!stop.stop_requested()) {
      if (position_ >= std::ssize(images_)) {
        if (!settings_.playback) return {};
        position_ = 0;
      }
      const auto image = images_.begin() + position_;
      file_ = image->filename();
      reader_ = media().openImage(*image);
      if (Tensor pixels = reader_ ? read() : Tensor()) return pixels;
      warnOfSkipping(*image);
      images_.erase(image);
      requireImages();
    }
    return {};
  }

  void requireImages() const {
    if (images_.empty())
      fail("The folder {} holds no images that can be read. Choose one with PNG or JPEG files.", settings_.source);
  }

  void warnOfSkipping(const fs::path& path) const {
    const std::string cause = access(path.c_str(), R_OK) != 0
                                  ? std::strerror(errno)
                                  : "it is empty, damaged or of an unknown kind. Save it as PNG or JPEG";
    warn_(fmt::format("Skipped {}: {}.", printableLine(path.filename().string()), cause));
  }

  SourceWarning warn_;
  std::vector<fs::path> images_;
};

std::unique_ptr<FrameSource> openVideo(const SourceSettings& settings, const std::string& name,
                                       const SourceWarning& warn) {
  const auto warnOfLostFrames = [path = settings.source, name, warn](int64_t decoded) {
    const int64_t whole = media().framesOfWholeVideo(path);
    if (decoded >= whole) return;
    warn(fmt::format("Only {} of {} frames of {} could be read: it is cut short or damaged. Copy or export it again.",
                     decoded, whole, name));
  };
  return std::make_unique<Film>(
      settings, name, [path = settings.source] { return media().openVideo(path); },
      fmt::format("Cannot read {} as a video or an image: it is empty, damaged or in an unknown format. Convert it to "
                  "MP4, PNG or JPEG.",
                  settings.source),
      warnOfLostFrames);
}

std::unique_ptr<FrameSource> openDemo(const SourceSettings& settings, const std::string& folder) {
  return std::make_unique<Film>(
      settings, "Demo",
      [folder] {
        return media().openDemo({folder + "/nocurl.jpg", folder + "/halfcurl.jpg", folder + "/fullcurl.jpg"});
      },
      fmt::format("The demo's photos in {} are missing or damaged. Install or build opscope again.", folder));
}

}  // namespace

std::unique_ptr<FrameSource> openSource(const SourceSettings& settings, const std::string& demoFolder,
                                        SourceWarning warn) {
  if (!warn) warn = [](const std::string& /*unheard*/) {};
  if (settings.rotation < 0 || settings.rotation > 270 || settings.rotation % 90 != 0) {
    fail("A picture cannot be turned by {} degrees. Use 0, 90, 180 or 270.", settings.rotation);
  }
  if (settings.source == "demo") return openDemo(settings, demoFolder);
  if (const auto device = cameraDevice(settings.source)) return std::make_unique<CameraSource>(settings, *device);

  requireReadable(settings.source);
  const fs::path path(settings.source);
  const std::string name = (path.has_filename() ? path : path.parent_path()).filename();
  if (fs::is_directory(path)) return std::make_unique<FolderSource>(settings, name, std::move(warn));
  if (media().isImage(path)) return std::make_unique<ImageSource>(settings, name);
  return openVideo(settings, name, warn);
}

std::unique_ptr<FrameSource> repeatFrame(const Frame& frame, const std::string& name) {
  return std::make_unique<RepeatedFrame>(frame, name);
}

Tensor readImage(const std::string& path) {
  FramePool pool;
  return readPixels(*openImage(path), 0, pool);
}

}  // namespace opscope
