#include "core/capture/module/opencv_bitmap.hpp"

#include <filesystem>
#include <opencv2/freetype.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

namespace opscope {
namespace {

/// OpenCV takes places between pixels as fixed-point numbers.
constexpr int kShift = 4;
/// The size of OpenCV's own font at a scale of 1.
constexpr double kStrokeFontSize = 32;

int fixed(double value) { return cvRound(value * (1U << unsigned{kShift})); }
cv::Point fixed(Canvas::Point point) { return {fixed(point.x - 0.5), fixed(point.y - 0.5)}; }

cv::Scalar rgbOf(Canvas::Color color) {
  const auto byte = [color](unsigned shift) { return static_cast<double>(color >> shift & 0xffU); };
  return {byte(16), byte(8), byte(0)};
}

/// Null where neither font is installed. OpenCV's own then serves, which has only ASCII.
cv::freetype::FreeType2* outlineFont() {
  thread_local const cv::Ptr<cv::freetype::FreeType2> font = [] {
    for (const char* path :
         {"/usr/share/fonts/opentype/inter/Inter-Medium.otf", "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"}) {
      if (std::error_code ignored; !std::filesystem::exists(path, ignored)) continue;
      cv::Ptr<cv::freetype::FreeType2> loaded = cv::freetype::createFreeType2();
      loaded->loadFontData(path, 0);
      return loaded;
    }
    return cv::Ptr<cv::freetype::FreeType2>();
  }();
  return font.get();
}

void blend(cv::Mat under, const cv::Mat& over, const cv::Mat& alpha, double opacity) {
  cv::Mat weight;
  alpha.convertTo(weight, CV_32F, opacity / 255);
  cv::blendLinear(over, under, weight, 1 - weight, under);
}

}  // namespace

cv::Rect OpenCvBitmap::pixelsOf(const Area& area) const {
  return cv::Rect(cvRound(area.x), cvRound(area.y), cvRound(area.width), cvRound(area.height)) &
         cv::Rect({}, rgb_.size());
}

void OpenCvBitmap::image(const Image& image, const Area& area, bool isMirrored) {
  const cv::Rect place = pixelsOf(area);
  if (place.empty()) return;
  const cv::Mat given(image.height, image.width, image.hasAlpha ? CV_8UC4 : CV_8UC3,
                      const_cast<uint8_t*>(image.pixels));
  cv::Mat scaled;
  cv::resize(given, scaled, place.size(), 0, 0, place.width < image.width ? cv::INTER_AREA : cv::INTER_LINEAR);
  if (isMirrored) cv::flip(scaled, scaled, 1);
  if (!image.hasAlpha) return scaled.copyTo(rgb_(place));
  cv::Mat colors;
  cv::Mat alpha;
  cv::cvtColor(scaled, colors, cv::COLOR_RGBA2RGB);
  cv::extractChannel(scaled, alpha, 3);
  blend(rgb_(place), colors, alpha, 1);
}

void OpenCvBitmap::line(Point from, Point to, double width, Color color) {
  // Smoothing adds about a pixel.
  cv::line(rgb_, fixed(from), fixed(to), rgbOf(color), std::max(cvRound(width - 1), 1), cv::LINE_AA, kShift);
}

void OpenCvBitmap::disc(Point centre, double radius, Color color) {
  cv::circle(rgb_, fixed(centre), fixed(std::max(radius - 0.5, 0.0)), rgbOf(color), cv::FILLED, cv::LINE_AA, kShift);
}

void OpenCvBitmap::fill(const Area& area, double radius, Color color) {
  const cv::Rect place = pixelsOf(area);
  if (place.empty()) return;
  const int corner = std::min({cvRound(radius), (place.width - 1) / 2, (place.height - 1) / 2});
  cv::Mat shape = cv::Mat::zeros(place.size(), CV_8U);
  for (const int x : {corner, place.width - 1 - corner}) {
    for (const int y : {corner, place.height - 1 - corner})
      cv::circle(shape, {x, y}, corner, 255, cv::FILLED, cv::LINE_AA);
  }
  shape.colRange(corner, place.width - corner) = 255;
  shape.rowRange(corner, place.height - corner) = 255;
  blend(rgb_(place), cv::Mat(place.size(), CV_8UC3, rgbOf(color)), shape, (color >> 24U) / 255.0);
}

void OpenCvBitmap::text(Point start, const std::string& text, double size, Color color) {
  constexpr double kHalfCapital = 0.36;
  const cv::Point baseline(cvRound(start.x), cvRound(start.y + kHalfCapital * size));
  if (auto* font = outlineFont()) {
    font->putText(rgb_, text, baseline, cvRound(size), rgbOf(color), cv::FILLED, cv::LINE_AA, true);
  } else {
    cv::putText(rgb_, text, baseline, cv::FONT_HERSHEY_SIMPLEX, size / kStrokeFontSize, rgbOf(color), 1, cv::LINE_AA);
  }
}

double OpenCvBitmap::textWidth(const std::string& text, double size) {
  int below = 0;
  if (auto* font = outlineFont()) return font->getTextSize(text, cvRound(size), cv::FILLED, &below).width;
  return cv::getTextSize(text, cv::FONT_HERSHEY_SIMPLEX, size / kStrokeFontSize, 1, &below).width;
}

std::string OpenCvBitmap::png() const {
  cv::Mat bgr;
  cv::cvtColor(rgb_, bgr, cv::COLOR_RGB2BGR);
  std::vector<uint8_t> bytes;
  cv::imencode(".png", bgr, bytes);
  return {bytes.begin(), bytes.end()};
}

}  // namespace opscope
