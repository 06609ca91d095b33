// Convolutions, pooling and resizing. dnn keeps a plane for each channel, so each step turns its picture over and back.
#include <algorithm>
#include <opencv2/dnn/all_layers.hpp>
#include <opencv2/imgproc.hpp>

#include "core/backends/opencv/handlers.hpp"
#include "core/backends/opencv/layer.hpp"

namespace opscope::opencv {
namespace {

using cv::dnn::LayerParams;

/// The picture that a layer sees or makes, with the place of our tensor's first pixel in it.
struct Canvas {
  int64_t height = 0;
  int64_t width = 0;
  int64_t channels = 0;
  int64_t top = 0;
  int64_t left = 0;

  static Canvas of(const Shape& picture) { return {picture[1], picture[2], picture[3]}; }
  Shape planes() const { return {1, channels, height, width}; }
  int64_t size() const { return height * width * channels; }
  bool equals(const Shape& picture) const {
    return top == 0 && left == 0 && height == picture[1] && width == picture[2];
  }
  /// That place, in a matrix with one row for each row of pixels.
  cv::Rect placeOf(const Shape& picture) const {
    return cv::Rect(static_cast<int>(left * channels), static_cast<int>(top), static_cast<int>(picture[2] * channels),
                    static_cast<int>(picture[1]));
  }
};

/// Runs a layer on each picture of a batch.
class PlanarStep {
 public:
  PlanarStep(cv::Ptr<cv::dnn::Layer> layer, const Canvas& input, const Canvas& output)
      : layer_(std::move(layer), input.planes(), output.planes()), input_(input), output_(output) {}

  void operator()(std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
    // The layers read whole vectors, also at the end of a plane.
    constexpr int64_t kSlack = 64;
    const int64_t slot = (std::max(input_.size(), output_.size()) / kSlack + 2) * kSlack;
    auto* const first = reinterpret_cast<float*>(workers.scratch(2 * slot * sizeof(float)));
    float* const second = first + slot;
    const int64_t batch = inputs[0].dim(0);
    for (int64_t i = 0; i < batch; ++i) {
      toPlanes(inputs[0].data<float>() + i * (inputs[0].size() / batch), inputs[0].shape(), second, first);
      std::fill_n(first + input_.size(), kSlack, 0.0F);
      layer_.run(first, second);
      fromPlanes(second, first, outputs[0].shape(), outputs[0].data<float>() + i * (outputs[0].size() / batch));
    }
  }

 private:
  void toPlanes(const float* pixels, const Shape& shape, float* spare, float* planes) const {
    if (!input_.equals(shape)) {
      cv::Mat padded = matrixAt(spare, input_.height, input_.width * input_.channels);
      padded.setTo(0);
      matrixAt(pixels, shape[1], shape[2] * shape[3]).copyTo(padded(input_.placeOf(shape)));
      pixels = spare;
    }
    const int64_t area = input_.height * input_.width;
    cv::transpose(matrixAt(pixels, area, input_.channels), matrixAt(planes, input_.channels, area));
  }

  void fromPlanes(const float* planes, float* spare, const Shape& shape, float* pixels) const {
    const int64_t area = output_.height * output_.width;
    const bool isWhole = output_.equals(shape);
    cv::transpose(matrixAt(planes, output_.channels, area), matrixAt(isWhole ? pixels : spare, area, output_.channels));
    if (isWhole) return;
    const cv::Mat whole = matrixAt(spare, output_.height, output_.width * output_.channels);
    whole(output_.placeOf(shape)).copyTo(matrixAt(pixels, shape[1], shape[2] * shape[3]));
  }

  Layer layer_;
  Canvas input_;
  Canvas output_;
};

template <typename MakeLayer>
Offer offerLayer(const OpSite& site, std::string name, const Canvas& input, const Canvas& output,
                 const MakeLayer& makeLayer) {
  for (const Canvas& canvas : {input, output}) {
    if (auto refusal = refuseIfTooLarge(canvas.planes())) return *refusal;
  }
  return offerStep(site, std::move(name), [=]() -> Kernel { return PlanarStep(makeLayer(), input, output); });
}

/// The length of the input that the windows cover, padding included.
int64_t reachOf(const ops::AxisGeometry& axis) {
  return (axis.output - 1) * axis.stride + (axis.kernel - 1) * axis.dilation + 1;
}

int64_t padAfter(const ops::AxisGeometry& axis) {
  return std::max<int64_t>(0, reachOf(axis) - axis.padBefore - axis.input);
}

/// dnn's convolutions pad both sides alike, so we pad, or crop, ourselves.
Canvas paddedInput(const ops::WindowGeometry& geometry) {
  const auto length = [](const ops::AxisGeometry& axis) { return axis.padBefore + axis.input + padAfter(axis); };
  return {length(geometry.y), length(geometry.x), geometry.inChannels, geometry.y.padBefore, geometry.x.padBefore};
}

LayerParams windowParams(const ops::WindowGeometry& geometry) {
  LayerParams params;
  for (const auto& [suffix, axis] : {std::pair{"_h", geometry.y}, std::pair{"_w", geometry.x}}) {
    params.set(std::string("kernel") + suffix, axis.kernel);
    params.set(std::string("stride") + suffix, axis.stride);
    params.set(std::string("dilation") + suffix, axis.dilation);
  }
  return params;
}

/// From [H, W, a, b] to [b, a, H, W].
cv::Mat reorderedWeights(const Tensor& weights) {
  const Shape& shape = weights.shape();
  const std::vector<int> sizes(shape.begin(), shape.end());
  cv::Mat reordered;
  cv::transposeND(cv::Mat(sizes, CV_32F, const_cast<float*>(weights.data<float>())), {3, 2, 0, 1}, reordered);
  return reordered;
}

Offer refuseVariableWeights() { return Offer::refuse("it needs constant weights"); }

Offer offerConvolution(const OpSite& site, const ops::WindowGeometry& geometry, int64_t groups) {
  const Constant weights = site.input(1).constant;
  const bool hasBias = site.op().inputs.size() > 2;
  const Constant bias = hasBias ? site.input(2).constant : Constant();
  if (!weights || (hasBias && !bias)) return refuseVariableWeights();
  return offerLayer(site, "dnn Convolution", paddedInput(geometry), Canvas::of(*site.output().shape), [=] {
    LayerParams params = windowParams(geometry);
    params.set("num_output", geometry.outChannels);
    params.set("group", groups);
    params.set("bias_term", hasBias);
    const Shape shape{geometry.y.kernel, geometry.x.kernel, geometry.inChannels / groups, geometry.outChannels};
    params.blobs.push_back(reorderedWeights(weights.tensor().reshaped(shape)));
    if (hasBias) params.blobs.push_back(matrixOf(bias.tensor(), 1).clone());
    return cv::dnn::ConvolutionLayer::create(params);
  });
}

bool isDilated(const ops::WindowGeometry& geometry) { return geometry.y.dilation != 1 || geometry.x.dilation != 1; }

/// cv::resize works out its indices in double precision, and TensorFlow in single.
bool picksSamePixels(const ops::Resize& resize, int64_t input, int64_t output) {
  const double scale = 1 / (static_cast<double>(output) / static_cast<double>(input));
  int64_t index = 0;
  return std::ranges::all_of(resize.taps(input, output), [&](const ops::ResizeTap& tap) {
    return tap.low == std::min<int64_t>(cvFloor(static_cast<double>(index++) * scale), input - 1);
  });
}

Offer offerImgprocResize(const OpSite& site, cv::InterpolationFlags interpolation) {
  if (site.input(0).shape->back() > CV_CN_MAX) return Offer::refuse("cv::resize takes up to 512 channels");
  return offerStep(site, "cv::resize", [interpolation]() -> Kernel {
    return [interpolation](std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& /*workers*/) {
      const auto picture = [](const Tensor& batch, int64_t index) {
        const float* const first = batch.data<float>() + index * (batch.size() / batch.dim(0));
        return matrixAt(first, batch.dim(1), batch.dim(2) * batch.dim(3)).reshape(static_cast<int>(batch.dim(3)));
      };
      for (int64_t i = 0; i < inputs[0].dim(0); ++i) {
        const cv::Mat result = picture(outputs[0], i);
        cv::resize(picture(inputs[0], i), result, result.size(), 0, 0, interpolation);
      }
    };
  });
}

}  // namespace

Offer offerConv(const OpSite& site, const ops::Conv2D& conv) {
  const Shape& weights = *site.input(1).shape;
  const ops::WindowGeometry geometry = conv.geometry(*site.input(0).shape, weights);
  return offerConvolution(site, geometry, geometry.inChannels / weights[2]);
}

Offer offerDepthwise(const OpSite& site, const ops::DepthwiseConv2D& conv) {
  const ops::WindowGeometry geometry = conv.geometry(*site.input(0).shape, *site.input(1).shape);
  return offerConvolution(site, geometry, geometry.inChannels);
}

Offer offerTransposedConv(const OpSite& site, const ops::TransposedConv2D& conv) {
  const ops::WindowGeometry forward = conv.forwardGeometry(*site.output().shape, *site.input(1).shape);
  const Constant weights = site.input(1).constant;
  if (!weights) return refuseVariableWeights();
  if (isDilated(forward)) return Offer::refuse("its deconvolution has no dilation");
  const Canvas uncropped = paddedInput(forward);
  return offerLayer(site, "dnn Deconvolution", Canvas::of(*site.input(0).shape), uncropped, [=] {
    LayerParams params = windowParams(forward);
    params.set("num_output", forward.inChannels);
    params.set("bias_term", false);
    params.set("adj_h", uncropped.height - reachOf(forward.y));
    params.set("adj_w", uncropped.width - reachOf(forward.x));
    params.blobs.push_back(reorderedWeights(weights.tensor()));
    return cv::dnn::DeconvolutionLayer::create(params);
  });
}

Offer offerPool(const OpSite& site, const ops::Pool2D& pool) {
  const ops::WindowGeometry geometry = pool.geometry(*site.input(0).shape);
  if (isDilated(geometry)) return Offer::refuse("its pooling has no dilation");
  for (const ops::AxisGeometry& axis : {geometry.y, geometry.x}) {
    if (std::max(axis.padBefore, padAfter(axis)) >= axis.kernel)
      return Offer::refuse("a window lies wholly in the padding");
  }
  const char* const kind = pool.kind == ops::PoolKind::Max ? "max" : "ave";
  return offerLayer(site, "dnn Pooling", Canvas::of(*site.input(0).shape), Canvas::of(*site.output().shape), [=] {
    LayerParams params = windowParams(geometry);
    params.set("pool", cv::String(kind));
    params.set("pad_t", geometry.y.padBefore);
    params.set("pad_l", geometry.x.padBefore);
    params.set("pad_b", padAfter(geometry.y));
    params.set("pad_r", padAfter(geometry.x));
    params.set("ceil_mode", false);
    params.set("ave_pool_padded_area", false);
    return cv::dnn::PoolingLayer::create(params);
  });
}

Offer offerResize(const OpSite& site, const ops::Resize& resize) {
  const Canvas input = Canvas::of(*site.input(0).shape);
  const Canvas output = Canvas::of(*site.output().shape);
  if (resize.mode == ops::ResizeMode::Nearest) {
    if (!picksSamePixels(resize, input.height, output.height) || !picksSamePixels(resize, input.width, output.width)) {
      return Offer::refuse("cv::resize would pick other pixels for these sizes");
    }
    return offerImgprocResize(site, cv::INTER_NEAREST);
  }
  if (resize.halfPixelCenters && resize.alignCorners)
    return Offer::refuse("it cannot align corners with half-pixel centres");
  if (resize.halfPixelCenters) return offerImgprocResize(site, cv::INTER_LINEAR);
  return offerLayer(site, "dnn Resize", input, output, [output, alignCorners = resize.alignCorners] {
    LayerParams params;
    params.set("interpolation", cv::String("bilinear"));
    params.set("height", output.height);
    params.set("width", output.width);
    params.set("align_corners", alignCorners);
    return cv::dnn::ResizeLayer::create(params);
  });
}

}  // namespace opscope::opencv
