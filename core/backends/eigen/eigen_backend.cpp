#include "core/backends/eigen/eigen_backend.hpp"

#include "core/backends/eigen/handlers.hpp"

namespace opscope {

const Backend& eigenBackend() {
  static const HandlerBackend backend("eigen", {
                                                   onFloats<ops::Conv2D, eigen::offerConv>,
                                                   onFloats<ops::TransposedConv2D, eigen::offerTransposedConv>,
                                                   onFloats<ops::MatMul, eigen::offerMatMul>,
                                                   onFloats<ops::DepthwiseConv2D, eigen::offerDepthwise>,
                                                   onFloats<ops::Pool2D, eigen::offerPool>,
                                                   onFloats<ops::Unary, eigen::offerUnary>,
                                                   onFloats<ops::Clamp, eigen::offerClamp>,
                                                   onFloats<ops::Binary, eigen::offerBinary>,
                                                   onFloats<ops::Reduce, eigen::offerReduce>,
                                                   onFloats<ops::Softmax, eigen::offerSoftmax>,
                                               });
  return backend;
}

}  // namespace opscope
