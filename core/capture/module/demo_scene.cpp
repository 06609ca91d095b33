#include "core/capture/module/demo_scene.hpp"

#include <cmath>
#include <numbers>
#include <opencv2/imgproc.hpp>

namespace opscope {
namespace {

constexpr int kWidth = 800;
constexpr int kHeight = 600;
constexpr int kMargin = 400;
constexpr int kFeather = 61;
constexpr double kExposure = 1.12;
constexpr double kSecondsPerPhoto = 3;
constexpr double kFadeSeconds = 0.15;

/// Continues the wall around the photo with a blur of its edges, so that no border shows when it moves.
cv::Mat stageFor(const cv::Mat& photo) {
  cv::Mat sharp;
  cv::copyMakeBorder(photo, sharp, kMargin, kMargin, kMargin, kMargin, cv::BORDER_REPLICATE);
  cv::Mat soft;
  cv::blur(sharp, soft, {kFeather, kFeather});
  cv::Mat weight = cv::Mat::zeros(sharp.size(), CV_32F);
  weight(cv::Rect(kMargin + kFeather / 2, kMargin + kFeather / 2, photo.cols - kFeather, photo.rows + kFeather)) = 1;
  cv::blur(weight, weight, {kFeather, kFeather});
  cv::Mat stage;
  cv::blendLinear(sharp, soft, weight, 1 - weight, stage);
  return stage * kExposure;
}

double wave(double seconds, double period) { return std::sin(2 * std::numbers::pi * seconds / period); }

}  // namespace

DemoScene::DemoScene(const std::vector<cv::Mat>& photos) {
  for (const cv::Mat& photo : photos) stages_.push_back(stageFor(photo));
  pivot_ =
      cv::Point2f(kMargin + 0.38F * static_cast<float>(photos[0].cols), static_cast<float>(kMargin + photos[0].rows));
}

void DemoScene::draw(double seconds, cv::Mat& picture) {
  // The hand turns about the end of the arm, which stays just below the picture.
  cv::Mat motion = cv::getRotationMatrix2D(pivot_, 3 + 12 * wave(seconds, 5), 1 + 0.04 * wave(seconds, 11));
  motion.at<double>(0, 2) += kWidth * (0.44 + 0.12 * wave(seconds, 8)) - pivot_.x;
  motion.at<double>(1, 2) += kHeight * 1.045 - pivot_.y;
  const auto drawPhoto = [&](size_t turn, cv::Mat& target) {
    // The photos are shown forth and back.
    const size_t step = turn % (2 * stages_.size() - 2);
    const cv::Mat& stage = stages_[std::min(step, 2 * stages_.size() - 2 - step)];
    cv::warpAffine(stage, target, motion, {kWidth, kHeight}, cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  };
  const auto turn = static_cast<size_t>(seconds / kSecondsPerPhoto);
  drawPhoto(turn, picture);
  const double fade = 1 - (kSecondsPerPhoto - std::fmod(seconds, kSecondsPerPhoto)) / kFadeSeconds;
  if (fade <= 0) return;
  drawPhoto(turn + 1, incoming_);
  cv::addWeighted(picture, 1 - fade, incoming_, fade, 0, picture);
}

}  // namespace opscope
