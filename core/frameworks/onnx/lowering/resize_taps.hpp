#pragma once

#include "core/graph/graph.hpp"

// Which elements a Resize node reads along one axis.
namespace opscope::onnx {

struct ResizeSettings {
  /// Of a Resize or an Upsample node. Throws for a mode that it does not know.
  explicit ResizeSettings(const Node& node);

  std::string mode;
  std::string coordinates;
  std::string rounding;
  double cubicSlope;
  bool excludesOutside;
  bool antialiases;
};

struct ResizedAxis {
  int64_t input = 0;
  int64_t output = 0;
  float scale = 1;
  float regionStart = 0;
  float regionEnd = 1;
};

struct Taps {
  Tensor places;    ///< int64 [output, taps]
  Tensor weights;   ///< float64 [output, taps]
  Tensor isInside;  ///< bool [output]: false where a cropped region leaves the input
};

Taps tapsOf(const ResizeSettings& settings, const ResizedAxis& axis);

/// The weight of an element at that distance, in cubic convolution.
double cubicWeight(double distance, double slope);

}  // namespace opscope::onnx
