#pragma once

#include "core/graph/graph.hpp"

namespace opscope {

/// How far apart the real values of two constants are. What cannot be measured, such as a NaN against a number or
/// one string against another, is infinitely far.
struct WeightDifference {
  int64_t differing = 0;
  int64_t elements = 0;
  double largest = 0;
  double relative = 0;  ///< the L2 norm of the difference, over the larger of the two constants' norms
};

/// Quantised constants are compared by the numbers that they stand for. Both must have values, of one shape.
WeightDifference weightDifference(const Node& first, const Node& second);
/// The same type, shape and elements, bit for bit.
bool isIdentical(const Tensor& first, const Tensor& second);

}  // namespace opscope
