#include <cstdlib>
#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

#include "core/capture/media.hpp"
#include "core/capture/module/demo_scene.hpp"

namespace opscope {
namespace {

constexpr double kUsualRate = 30;
/// Above this width, USB 2 cannot carry raw frames at the full rate.
constexpr int kWidestRawFrame = 640;

/// Adapts a function that makes BGR pictures.
class BgrReader : public PictureReader {
 public:
  using Produce = std::function<bool(cv::Mat&)>;
  using Skip = std::function<bool()>;

  BgrReader(Produce produce, Skip skip, double rate = kUsualRate)
      : produce_(std::move(produce)), skip_(std::move(skip)), rate_(rate) {}

  bool read(int rotation, const Allocate& allocate) override {
    try {
      if (!produce_(bgr_) || bgr_.empty()) return false;
    } catch (const cv::Exception&) {
      return false;
    }
    if (rotation != 0) cv::rotate(bgr_, turned_, cv::ROTATE_90_CLOCKWISE + rotation / 90 - 1);
    const cv::Mat& upright = rotation != 0 ? turned_ : bgr_;
    cv::Mat rgb(upright.size(), CV_8UC3, allocate(upright.cols, upright.rows));
    cv::cvtColor(upright, rgb, cv::COLOR_BGR2RGB);
    return true;
  }

  bool skip() override try { return skip_(); } catch (const cv::Exception&) {
    return false;
  }

  double framesPerSecond() const override { return rate_; }

 private:
  Produce produce_;
  Skip skip_;
  double rate_;
  cv::Mat bgr_;
  cv::Mat turned_;
};

std::unique_ptr<PictureReader> readerOf(const std::shared_ptr<cv::VideoCapture>& capture) {
  if (!capture->isOpened()) return nullptr;
  const double rate = capture->get(cv::CAP_PROP_FPS);
  return std::make_unique<BgrReader>([capture](cv::Mat& picture) { return capture->read(picture); },
                                     [capture] { return capture->grab(); },
                                     rate >= 0.1 && rate <= 1000 ? rate : kUsualRate);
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
  }

  std::unique_ptr<PictureReader> openCamera(const std::string& device, int width, int height) const override {
    const auto capture = std::make_shared<cv::VideoCapture>(device, cv::CAP_V4L2);
    if (width > kWidestRawFrame) capture->set(cv::CAP_PROP_FOURCC, cv::VideoWriter::fourcc('M', 'J', 'P', 'G'));
    if (width > 0) {
      capture->set(cv::CAP_PROP_FRAME_WIDTH, width);
      capture->set(cv::CAP_PROP_FRAME_HEIGHT, height);
    }
    return readerOf(capture);
  }

  std::unique_ptr<PictureReader> openVideo(const std::string& path) const override {
    // Without the prefix, FFmpeg takes a name with a colon for a network address.
    return readerOf(std::make_shared<cv::VideoCapture>("file:" + path, cv::CAP_FFMPEG));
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
};

}  // namespace
}  // namespace opscope

const opscope::Media* opscopeMedia() {
  static const opscope::OpenCvMedia instance;
  return &instance;
}
