// The ops to which the layout of a picture does not matter.
#include <algorithm>
#include <opencv2/dnn/all_layers.hpp>

#include "core/backends/opencv/handlers.hpp"
#include "core/backends/opencv/layer.hpp"

namespace opscope::opencv {
namespace {

using cv::Mat;
using cv::dnn::LayerParams;
using LayerFactory = cv::Ptr<cv::dnn::Layer> (*)(const LayerParams&);
using BinaryFunction = void (*)(const Mat& a, const Mat& b, Mat& result);

template <typename Kind>
cv::Ptr<cv::dnn::Layer> create(const LayerParams& params) {
  return Kind::create(params);
}

LayerFactory activationLayer(ops::UnaryKind kind) {
  using enum ops::UnaryKind;
  namespace dnn = cv::dnn;
  switch (kind) {
    case Abs: return create<dnn::AbsLayer>;
    case Acos: return create<dnn::AcosLayer>;
    case Acosh: return create<dnn::AcoshLayer>;
    case Asin: return create<dnn::AsinLayer>;
    case Asinh: return create<dnn::AsinhLayer>;
    case Atan: return create<dnn::AtanLayer>;
    case Atanh: return create<dnn::AtanhLayer>;
    case Ceil: return create<dnn::CeilLayer>;
    case Cos: return create<dnn::CosLayer>;
    case Cosh: return create<dnn::CoshLayer>;
    case Elu: return create<dnn::ELULayer>;
    case Erf: return create<dnn::ErfLayer>;
    case Exp: return create<dnn::ExpLayer>;
    case Floor: return create<dnn::FloorLayer>;
    case HardSwish: return create<dnn::HardSwishLayer>;
    case LeakyRelu: return create<dnn::ReLULayer>;
    case Log: return create<dnn::LogLayer>;
    case Reciprocal: return create<dnn::ReciprocalLayer>;
    case Round: return create<dnn::RoundLayer>;
    case Selu: return create<dnn::SeluLayer>;
    case Sigmoid: return create<dnn::SigmoidLayer>;
    case Sign: return create<dnn::SignLayer>;
    case Sin: return create<dnn::SinLayer>;
    case Sinh: return create<dnn::SinhLayer>;
    case Softplus: return create<dnn::BNLLLayer>;  // the same function, but it does not overflow
    case Softsign: return create<dnn::SoftsignLayer>;
    case Sqrt: return create<dnn::SqrtLayer>;
    case Tan: return create<dnn::TanLayer>;
    case Tanh: return create<dnn::TanHLayer>;
    default: return nullptr;
  }
}

void prelu(const Mat& a, const Mat& b, Mat& result) {
  cv::min(a, 0, result);
  cv::multiply(result, b, result);
  cv::add(result, cv::max(a, 0), result);
}

BinaryFunction binaryFunction(ops::BinaryKind kind) {
  using enum ops::BinaryKind;
  switch (kind) {
    case Add: return [](const Mat& a, const Mat& b, Mat& result) { cv::add(a, b, result); };
    case Sub: return [](const Mat& a, const Mat& b, Mat& result) { cv::subtract(a, b, result); };
    case Mul: return [](const Mat& a, const Mat& b, Mat& result) { cv::multiply(a, b, result); };
    case Div: return [](const Mat& a, const Mat& b, Mat& result) { cv::divide(a, b, result); };
    case Maximum: return [](const Mat& a, const Mat& b, Mat& result) { cv::max(a, b, result); };
    case Minimum: return [](const Mat& a, const Mat& b, Mat& result) { cv::min(a, b, result); };
    case Prelu: return prelu;
    default: return nullptr;
  }
}

/// A layer whose output has the shape of its input, which it sees as `shape`.
Offer offerShapeKeeping(const OpSite& site, LayerFactory factory, const LayerParams& params, const Shape& shape) {
  return offerStep(site, "dnn " + std::string(site.op().operation->name()), [=]() -> Kernel {
    return [layer = Layer(factory(params), shape, shape)](std::span<const Tensor> inputs, std::span<Tensor> outputs,
                                                          Workers& /*workers*/) mutable {
      layer.run(inputs[0].data<float>(), outputs[0].data<float>());
    };
  });
}

/// Layers share out the last axis between the threads.
Shape onePlane(const OpSite& site) { return {1, 1, elementCount(*site.output().shape)}; }

/// Whether broadcasting repeats the operand as a whole.
bool repeatsWhole(const Shape& operand, const Shape& result) {
  const auto first = std::ranges::find_if(operand, [](int64_t size) { return size != 1; });
  return std::equal(first, operand.end(), result.end() - (operand.end() - first));
}

void runBinary(BinaryFunction function, std::span<const Tensor> inputs, const Tensor& output, Workers& workers) {
  const int64_t count = output.size();
  const auto stretched = [&](const Tensor& operand) {
    if (operand.size() == count) return matrixOf(operand, count);
    const auto* const copies = reinterpret_cast<float*>(workers.scratch(output.byteSize()));  // one operand at most
    const int64_t times = count / operand.size();
    cv::repeat(matrixOf(operand, operand.size()), static_cast<int>(times), 1, matrixAt(copies, times, operand.size()));
    return matrixAt(copies, 1, count);
  };
  Mat result = matrixOf(output, count);
  function(stretched(inputs[0]), stretched(inputs[1]), result);
}

void multiplyBatch(int flags, const Tensor& a, const Tensor& b, const Tensor& output) {
  const auto matrix = [](const Tensor& batch, int64_t index) {
    const int64_t rows = batch.dim(batch.rank() - 2);
    const int64_t columns = batch.shape().back();
    return matrixAt(batch.data<float>() + index * rows * columns % batch.size(), rows, columns);
  };
  for (int64_t i = 0; i < productOf(output.shape(), 0, output.rank() - 2); ++i) {
    cv::gemm(matrix(a, i), matrix(b, i), 1, cv::noArray(), 0, matrix(output, i), flags);
  }
}

Offer refuseBroadcast() { return Offer::refuse("it broadcasts only along the leading axes"); }

}  // namespace

Offer offerMatMul(const OpSite& site, const ops::MatMul& matMul) {
  const auto batchAxes = [](const Fact& fact) { return Shape(fact.shape->begin(), fact.shape->end() - 2); };
  const Shape batch = batchAxes(site.output());
  if (!repeatsWhole(batchAxes(site.input(0)), batch) || !repeatsWhole(batchAxes(site.input(1)), batch))
    return refuseBroadcast();
  const int flags = (matMul.transposeA ? cv::GEMM_1_T : 0) | (matMul.transposeB ? cv::GEMM_2_T : 0);
  return offerStep(site, "cv::gemm", [flags]() -> Kernel {
    return [flags](std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& /*workers*/) {
      multiplyBatch(flags, inputs[0], inputs[1], outputs[0]);
    };
  });
}

Offer offerUnary(const OpSite& site, const ops::Unary& unary) {
  const LayerFactory factory = activationLayer(unary.kind);
  if (factory == nullptr) return refuseUnknownOp(site);
  LayerParams params;
  params.set("negative_slope", unary.alpha);
  return offerShapeKeeping(site, factory, params, onePlane(site));
}

Offer offerClamp(const OpSite& site, const ops::Clamp& clamp) {
  if (!(clamp.low <= clamp.high)) return Offer::refuse("its lower bound must not be above the upper");
  LayerParams params;
  params.set("min_value", clamp.low);
  params.set("max_value", clamp.high);
  return offerShapeKeeping(site, create<cv::dnn::ReLU6Layer>, params, onePlane(site));
}

Offer offerSoftmax(const OpSite& site, const ops::Softmax& softmax) {
  if (softmax.logarithm) return Offer::refuse("its LogSoftmax underflows for unlikely classes");
  const Shape& shape = *site.output().shape;
  return offerShapeKeeping(site, create<cv::dnn::SoftmaxLayer>, {}, {elementCount(shape) / shape.back(), shape.back()});
}

Offer offerBinary(const OpSite& site, const ops::Binary& binary) {
  const BinaryFunction function = binaryFunction(binary.kind);
  if (function == nullptr) return refuseUnknownOp(site);
  const Shape& result = *site.output().shape;
  if (!repeatsWhole(*site.input(0).shape, result) || !repeatsWhole(*site.input(1).shape, result))
    return refuseBroadcast();
  return offerStep(site, std::string(binary.name()), [function]() -> Kernel {
    return [function](std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
      runBinary(function, inputs, outputs[0], workers);
    };
  });
}

}  // namespace opscope::opencv
