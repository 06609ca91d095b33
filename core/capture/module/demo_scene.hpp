#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

namespace opscope {

/// An endless film of a swaying hand, made from upright photos in which an arm comes in from below before a wall.
class DemoScene {
 public:
  explicit DemoScene(const std::vector<cv::Mat>& photos);

  /// Draws the scene as it is at that time.
  void draw(double seconds, cv::Mat& picture);

 private:
  std::vector<cv::Mat> stages_;
  cv::Point2f pivot_;
  cv::Mat incoming_;
};

}  // namespace opscope
