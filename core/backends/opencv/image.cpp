// imgproc's warps place each sample on a grid of 1/32 pixel, as MediaPipe's own CPU path does.
#include <opencv2/imgproc.hpp>

#include "core/backends/opencv/handlers.hpp"

namespace opscope::opencv {
namespace {

constexpr int kWarpFlags = cv::INTER_LINEAR | cv::WARP_INVERSE_MAP;

/// One image of a batch, sharing its elements.
cv::Mat imageOf(const Tensor& images, int64_t index) {
  auto* start = const_cast<std::byte*>(images.bytes()) + index * (images.byteSize() / images.dim(0));
  const int depth = images.dtype() == DType::UInt8 ? CV_8U : CV_32F;
  return {static_cast<int>(images.dim(1)), static_cast<int>(images.dim(2)),
          CV_MAKETYPE(depth, static_cast<int>(images.dim(3))), start};
}

template <typename Run>
Offer offerImageStep(const OpSite& site, std::string name, const Run& run) {
  for (const Shape& shape : {*site.input(0).shape, *site.output().shape}) {
    if (shape[3] < 1 || shape[3] > 4) return Offer::refuse("it takes images of one to four channels");
    if (std::max(shape[1], shape[2]) >= SHRT_MAX) return Offer::refuse("it takes images under 32767 pixels a side");
  }
  return offerStep(site, std::move(name), [run] {
    return [step = run](std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& /*workers*/) mutable {
      for (int64_t item = 0; item < outputs[0].dim(0); ++item) {
        cv::Mat output = imageOf(outputs[0], item);
        step(inputs, item, output);
      }
    };
  });
}

Offer refuseNearest() { return Offer::refuse("its warps would pick other nearest pixels"); }

/// The pixel that each pixel reads. OpenCV's own warp would round halves differently.
void fillNearestMap(cv::Mat_<cv::Vec2s>& map, const std::array<double, 6>& m) {
  const auto nearest = [](double place) { return cv::saturate_cast<int16_t>(std::floor(place + 0.5)); };
  for (int y = 0; y < map.rows; ++y) {
    for (int x = 0; x < map.cols; ++x)
      map(y, x) = {nearest(m[0] * x + m[1] * y + m[2]), nearest(m[3] * x + m[4] * y + m[5])};
  }
}

}  // namespace

Offer offerTransform(const OpSite& site, const ops::Transform& transform) {
  if (transform.sampling != ops::Sampling::Bilinear) return refuseNearest();
  if (transform.border != ops::Border::Constant && transform.border != ops::Border::Nearest)
    return Offer::refuse("it reflects and wraps by other rules");
  const int border = transform.border == ops::Border::Constant ? cv::BORDER_CONSTANT : cv::BORDER_REPLICATE;
  const auto fill = cv::Scalar::all(transform.fill);
  return offerImageStep(site, "warpPerspective", [=](std::span<const Tensor> inputs, int64_t item, cv::Mat& output) {
    auto matrix = cv::Matx33d::ones();
    std::copy_n(inputs[1].data<float>() + (inputs[1].dim(0) == 1 ? 0 : 8 * item), 8, matrix.val);
    cv::warpPerspective(imageOf(inputs[0], item), output, matrix, output.size(), kWarpFlags, border, fill);
  });
}

Offer offerRotation(const OpSite& site, const ops::RotateWithOffset& rotation) {
  const cv::Scalar fill(rotation.fillOf(0), rotation.fillOf(1), rotation.fillOf(2), rotation.fillOf(3));
  return offerImageStep(
      site, "remap",
      [fill, map = cv::Mat_<cv::Vec2s>()](std::span<const Tensor> inputs, int64_t item, cv::Mat& output) mutable {
        map.create(output.size());
        fillNearestMap(map, ops::RotateWithOffset::matrix(inputs[0].shape(), inputs[1], inputs[2]));
        cv::remap(imageOf(inputs[0], item), output, map, cv::noArray(), cv::INTER_NEAREST, cv::BORDER_CONSTANT, fill);
      });
}

Offer offerCrop(const OpSite& site, const ops::CropAndResize& crop) {
  if (crop.sampling != ops::Sampling::Bilinear) return refuseNearest();
  const auto fill = cv::Scalar::all(crop.fill);
  return offerImageStep(site, "warpAffine", [fill](std::span<const Tensor> inputs, int64_t item, cv::Mat& output) {
    const int64_t index = inputs[2].integerAt(item);
    if (index < 0 || index >= inputs[0].dim(0)) {
      output.setTo(cv::Scalar::all(0));
      return;
    }
    const cv::Mat image = imageOf(inputs[0], index);
    const float* box = inputs[1].data<float>() + 4 * item;
    const ops::CropAxis y = ops::CropAndResize::axis(box[0], box[2], image.rows, output.rows);
    const ops::CropAxis x = ops::CropAndResize::axis(box[1], box[3], image.cols, output.cols);
    const cv::Matx23d matrix(x.step, 0, x.start, 0, y.step, y.start);
    cv::warpAffine(image, output, matrix, output.size(), kWarpFlags, cv::BORDER_REPLICATE);
    for (int row = 0; row < output.rows; ++row) {
      if (!y.isInside(row, image.rows)) output.row(row).setTo(fill);
    }
    for (int column = 0; column < output.cols; ++column) {
      if (!x.isInside(column, image.cols)) output.col(column).setTo(fill);
    }
  });
}

std::optional<Offer> offerIfFlip(const OpSite& site) {
  if (site.op().as<ops::FlipLeftRight>() == nullptr) return std::nullopt;
  const DType dtype = site.input(0).dtype;
  if (dtype != DType::UInt8 && dtype != DType::Float32) return Offer::refuse("it flips uint8 and float32 only");
  return offerImageStep(site, "flip", [](std::span<const Tensor> inputs, int64_t item, cv::Mat& output) {
    cv::flip(imageOf(inputs[0], item), output, 1);
  });
}

}  // namespace opscope::opencv
