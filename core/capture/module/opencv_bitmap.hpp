#pragma once

#include <opencv2/core.hpp>

#include "core/capture/media.hpp"

namespace opscope {

class OpenCvBitmap final : public Bitmap {
 public:
  OpenCvBitmap(int width, int height) : rgb_(cv::Mat::zeros(height, width, CV_8UC3)) {}

  void image(const Image& image, const Area& area, bool isMirrored) override;
  void line(Point from, Point to, double width, Color color) override;
  void disc(Point centre, double radius, Color color) override;
  void fill(const Area& area, double radius, Color color) override;
  void text(Point start, const std::string& text, double size, Color color) override;
  double textWidth(const std::string& text, double size) override;
  std::string png() const override;

  cv::Mat& rgb() { return rgb_; }

 private:
  cv::Rect pixelsOf(const Area& area) const;

  cv::Mat rgb_;
};

}  // namespace opscope
