#pragma once

#include <cstdint>

namespace opscope::ops {

/// A function that a layer applies to each of its sums.
struct Activation {
  enum class Kind : uint8_t {
    Affine,  ///< alpha * x + beta
    Relu,
    LeakyRelu,    ///< alpha * x below 0
    Thresholded,  ///< 0 up to alpha
    Clip,         ///< from alpha to beta
    Sigmoid,
    HardSigmoid,  ///< alpha * x + beta, from 0 to 1
    Tanh,
    ScaledTanh,  ///< alpha * tanh(beta * x)
    Elu,         ///< alpha * (exp(x) - 1) below 0
    Softsign,
    Softplus,
  };

  Kind kind = Kind::Affine;
  float alpha = 1;
  float beta = 0;
};

}  // namespace opscope::ops
