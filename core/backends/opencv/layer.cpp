#include "core/backends/opencv/layer.hpp"

#include "core/tensor/error.hpp"

namespace opscope::opencv {

Layer::Layer(cv::Ptr<cv::dnn::Layer> layer, const Shape& input, const Shape& output)
    : layer_(std::move(layer)), input_(input.begin(), input.end()), output_(output.begin(), output.end()) {
  std::vector<cv::dnn::MatShape> outputs;
  std::vector<cv::dnn::MatShape> internals;
  layer_->getMemoryShapes({input_}, 1, outputs, internals);
  if (outputs.empty() || outputs[0] != output_) {
    fail("OpenCV's layer does not give the shape {}. Choose another backend", shapeText(output));
  }
  for (const cv::dnn::MatShape& shape : internals) internals_.emplace_back(shape, CV_32F);
}

void Layer::run(const float* input, float* output) {
  const std::vector<cv::Mat> inputs{cv::Mat(input_, CV_32F, const_cast<float*>(input))};
  std::vector<cv::Mat> outputs{cv::Mat(output_, CV_32F, output)};
  if (!isFinalized_) layer_->finalize(cv::_InputArray(inputs), cv::_OutputArray(outputs));
  isFinalized_ = true;
  layer_->forward(cv::_InputArray(inputs), cv::_OutputArray(outputs), cv::_OutputArray(internals_));
}

}  // namespace opscope::opencv
