#pragma once

#include "core/program/ops/convolution.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/image.hpp"
#include "core/program/ops/reduction.hpp"
#include "core/program/ops/resize.hpp"
#include "core/runtime/float_backend.hpp"

// One handler for each kind of op; opencv_backend.cpp lists them.
namespace opscope::opencv {

Offer offerConv(const OpSite& site, const ops::Conv2D& conv);
Offer offerDepthwise(const OpSite& site, const ops::DepthwiseConv2D& conv);
Offer offerTransposedConv(const OpSite& site, const ops::TransposedConv2D& conv);
Offer offerPool(const OpSite& site, const ops::Pool2D& pool);
Offer offerResize(const OpSite& site, const ops::Resize& resize);

Offer offerMatMul(const OpSite& site, const ops::MatMul& matMul);
Offer offerUnary(const OpSite& site, const ops::Unary& unary);
Offer offerClamp(const OpSite& site, const ops::Clamp& clamp);
Offer offerBinary(const OpSite& site, const ops::Binary& binary);
Offer offerSoftmax(const OpSite& site, const ops::Softmax& softmax);

Offer offerTransform(const OpSite& site, const ops::Transform& transform);
Offer offerRotation(const OpSite& site, const ops::RotateWithOffset& rotation);
Offer offerCrop(const OpSite& site, const ops::CropAndResize& crop);
std::optional<Offer> offerIfFlip(const OpSite& site);

/// Wraps a step that calls OpenCV, so that OpenCV uses the model's threads and its exceptions become Errors.
/// Refuses tensors that are too large for OpenCV's indices.
Offer offerStep(const OpSite& site, std::string name, std::function<Kernel()> build);

/// A refusal where a float32 array of this shape is too large for OpenCV's indices.
std::optional<Offer> refuseIfTooLarge(const Shape& shape);

}  // namespace opscope::opencv
