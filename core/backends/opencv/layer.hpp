#pragma once

#include <opencv2/dnn/dnn.hpp>

#include "core/tensor/tensor.hpp"

namespace opscope::opencv {

/// A matrix that looks at floats which it does not own.
inline cv::Mat matrixAt(const float* data, int64_t rows, int64_t columns) {
  return {static_cast<int>(rows), static_cast<int>(columns), CV_32F, const_cast<float*>(data)};
}

/// A tensor's elements as a matrix with that many columns.
inline cv::Mat matrixOf(const Tensor& tensor, int64_t columns) {
  return matrixAt(tensor.data<float>(), tensor.size() / columns, columns);
}

/// One dnn layer, called without a network around it.
class Layer {
 public:
  /// Throws where the layer would not give an output of that shape.
  Layer(cv::Ptr<cv::dnn::Layer> layer, const Shape& input, const Shape& output);

  void run(const float* input, float* output);

 private:
  cv::Ptr<cv::dnn::Layer> layer_;
  cv::dnn::MatShape input_;
  cv::dnn::MatShape output_;
  std::vector<cv::Mat> internals_;
  bool isFinalized_ = false;
};

}  // namespace opscope::opencv
