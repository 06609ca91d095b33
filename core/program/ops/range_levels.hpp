#pragma once

#include "core/program/ops/quantized.hpp"

namespace opscope::ops {

/// The levels of int8 that a dynamic-range kernel spreads over some values.
struct RangeLevels {
  float scale = 1;
  float inverse = 1;
  float zero = 0;
};

RangeLevels rangeLevelsOf(float least, float most, DynamicRange range);

}  // namespace opscope::ops
