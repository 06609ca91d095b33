#include <cstdlib>
#include <filesystem>
#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>
#include <utility>

#include "core/capture/media.hpp"
#include "core/capture/module/demo_scene.hpp"
#include "core/capture/module/opencv_bitmap.hpp"
#include "core/capture/module/video_container.hpp"
#include "core/capture/module/video_writer.hpp"

namespace opscope {
namespace {

constexpr double kUsualRate = 30;
/// Above this width, USB 2 cannot carry raw frames at the full rate.
constexpr int kWidestRawFrame = 640;

/// `degrees` is 90, 180 or 270.
void turnClockwise(const cv::Mat& picture, cv::Mat& turned, int degrees) {
  cv::rotate(picture, turned, cv::ROTATE_90_CLOCKWISE + degrees / 90 - 1);
}

/// Adapts a function that makes BGR pictures.
class BgrReader : public PictureReader {
 public:
  using Produce = std::function<bool(cv::Mat&)>;
  using Skip = std::function<bool()>;

  BgrReader(Produce produce, Skip skip, double rate = kUsualRate, int64_t frames = 0)
      : produce_(std::move(produce)), skip_(std::move(skip)), rate_(rate), frames_(frames) {}

  bool read(int rotation, const Allocate& allocate) override {
    try {
      if (!produce_(bgr_) || bgr_.empty()) return false;
    } catch (const cv::Exception&) {
      return false;
    }
    if (rotation != 0) turnClockwise(bgr_, turned_, rotation);
    const cv::Mat& upright = rotation != 0 ? turned_ : bgr_;
    cv::Mat rgb(upright.size(), CV_8UC3, allocate(upright.cols, upright.rows));
    cv::cvtColor(upright, rgb, cv::COLOR_BGR2RGB);
    return true;
  }

  bool skip() override try { return skip_(); } catch (const cv::Exception&) {
    return false;
  }

  double framesPerSecond() const override { return rate_; }
  int64_t statedFrames() const override { return frames_; }

 private:
  Produce produce_;
  Skip skip_;
  double rate_;
  int64_t frames_;
  cv::Mat bgr_;
  cv::Mat turned_;
};

using Capture = std::shared_ptr<cv::VideoCapture>;

double rateOf(const Capture& capture) {
  const double rate = capture->get(cv::CAP_PROP_FPS);
  return rate >= 0.1 && rate <= 1000 ? rate : kUsualRate;
}

int64_t statedFramesOf(const Capture& capture) {
  const double frames = capture->get(cv::CAP_PROP_FRAME_COUNT);
  return frames >= 1 && frames <= 1e9 ? static_cast<int64_t>(frames) : 0;
}

class CameraReader : public BgrReader {
 public:
  explicit CameraReader(const Capture& capture)
      : BgrReader([capture](cv::Mat& picture) { return capture->read(picture); }, [capture] { return capture->grab(); },
                  rateOf(capture)),
        capture_(capture) {}

  bool awaitPicture(std::chrono::milliseconds limit) override {
    const bool startsStream = !std::exchange(isStreaming_, true);
    try {
      std::vector<int> ready;
      if (!cv::VideoCapture::waitAny({*capture_}, ready, std::chrono::nanoseconds(limit).count())) return false;
      if (!std::exchange(awaitsFirstFrame_, false)) return true;
      // It is often damaged. OpenCV drops it only where it may wait for it.
      cv::Mat dropped;
      capture_->retrieve(dropped);
      return false;
    } catch (const cv::Exception&) {
      // OpenCV also throws where the stream has started, and its first frame is not there at once.
      awaitsFirstFrame_ = startsStream;
      return !startsStream;
    }
  }

 private:
  Capture capture_;
  bool isStreaming_ = false;
  bool awaitsFirstFrame_ = false;
};

/// Without the prefix, FFmpeg takes a name with a colon for a network address.
std::string urlOf(const std::string& path) { return "file:" + path; }

/// False for a pipe.
bool canBeReadTwice(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

cv::Mat decodeImage(const std::string& path) {
  try {
    return cv::imread(path);
  } catch (const cv::Exception&) {
    return {};
  }
}

class OpenCvMedia : public Media {
 public:
  OpenCvMedia() {
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
    setenv("OPENCV_FFMPEG_LOGLEVEL", "-8", 0);  // FFmpeg's AV_LOG_QUIET
    // A read would else wait 10 s for a silent camera, and could not be stopped.
    setenv("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "0", 1);
  }

  std::unique_ptr<PictureReader> openCamera(const std::string& device, int width, int height) const override {
    const auto capture = std::make_shared<cv::VideoCapture>(device, cv::CAP_V4L2);
    if (width > kWidestRawFrame) capture->set(cv::CAP_PROP_FOURCC, cv::VideoWriter::fourcc('M', 'J', 'P', 'G'));
    if (width > 0) {
      capture->set(cv::CAP_PROP_FRAME_WIDTH, width);
      capture->set(cv::CAP_PROP_FRAME_HEIGHT, height);
    }
    return capture->isOpened() ? std::make_unique<CameraReader>(capture) : nullptr;
  }

  std::unique_ptr<PictureReader> openVideo(const std::string& path) const override {
    const auto capture = std::make_shared<cv::VideoCapture>(urlOf(path), cv::CAP_FFMPEG);
    if (!capture->isOpened()) return nullptr;
    capture->set(cv::CAP_PROP_ORIENTATION_AUTO, 0);
    const Orientation orientation = canBeReadTwice(path) ? orientationOfVideo(urlOf(path)) : Orientation{};
    const auto readUpright = [capture, orientation, stored = cv::Mat()](cv::Mat& picture) mutable {
      if (!capture->read(orientation.rotation != 0 ? stored : picture)) return false;
      if (orientation.rotation != 0) turnClockwise(stored, picture, orientation.rotation);
      if (orientation.mirrored) cv::flip(picture, picture, 1);
      return true;
    };
    return std::make_unique<BgrReader>(
        readUpright, [capture] { return capture->grab(); }, rateOf(capture), statedFramesOf(capture));
  }

  int64_t framesOfWholeVideo(const std::string& path) const override {
    return canBeReadTwice(path) ? opscope::framesOfWholeVideo(urlOf(path)) : 0;
  }

  std::unique_ptr<PictureReader> openImage(const std::string& path) const override {
    const cv::Mat image = decodeImage(path);
    if (image.empty()) return nullptr;
    return std::make_unique<BgrReader>(
        [image](cv::Mat& picture) {
          picture = image;
          return true;
        },
        [] { return true; });
  }

  std::unique_ptr<PictureReader> openDemo(const std::vector<std::string>& photos) const override {
    std::vector<cv::Mat> images;
    for (const std::string& path : photos) {
      if (images.emplace_back(decodeImage(path)).empty()) return nullptr;
    }
    const auto frame = std::make_shared<double>(0);
    const auto skip = [frame] {
      ++*frame;
      return true;
    };
    const auto draw = [scene = DemoScene(images), frame, skip](cv::Mat& picture) mutable {
      scene.draw(*frame / kUsualRate, picture);
      return skip();
    };
    return std::make_unique<BgrReader>(draw, skip);
  }

  bool isImage(const std::string& path) const override { return cv::haveImageReader(path); }

  std::unique_ptr<Bitmap> makeBitmap(int width, int height) const override {
    return std::make_unique<OpenCvBitmap>(width, height);
  }

  std::unique_ptr<VideoWriter> makeVideo(const std::string& path, const std::string& container, int width, int height,
                                         double framesPerSecond) const override {
    return makeVideoWriter(urlOf(path), container, width, height, framesPerSecond);
  }
};

}  // namespace
}  // namespace opscope

const opscope::Media* opscopeMedia() {
  static const opscope::OpenCvMedia instance;
  return &instance;
}
