#include "core/frameworks/onnx/lowering/resize_taps.hpp"

#include <algorithm>
#include <cmath>

#include "core/tensor/error.hpp"

namespace opscope::onnx {
namespace {

/// In float32, as ONNX Runtime has it, since a place that is just short of a whole number rounds the other way.
float sourceOf(const std::string& coordinates, const ResizedAxis& axis, float place) {
  const auto input = static_cast<float>(axis.input);
  const auto output = static_cast<float>(axis.output);
  const float centred = (place + 0.5F) / axis.scale - 0.5F;
  if (coordinates == "half_pixel") return centred;
  if (coordinates == "asymmetric") return place / axis.scale;
  if (coordinates == "pytorch_half_pixel") return output > 1 ? centred : 0;
  if (coordinates == "align_corners") return output > 1 ? place * (input - 1) / (output - 1) : 0;
  if (coordinates == "tf_half_pixel_for_nn") return (place + 0.5F) / axis.scale;
  if (coordinates == "half_pixel_symmetric") return input / 2 * (1 - output / (axis.scale * input)) + centred;
  if (coordinates != "tf_crop_and_resize") fail("it has the unknown coordinate_transformation_mode '{}'", coordinates);
  if (output <= 1) return (axis.regionStart + axis.regionEnd) / 2 * (input - 1);
  return axis.regionStart * (input - 1) + place * (axis.regionEnd - axis.regionStart) * (input - 1) / (output - 1);
}

float nearestTo(float source, const std::string& rounding, float scale) {
  if (rounding == "round_prefer_floor") return std::ceil(source - 0.5F);
  if (rounding == "round_prefer_ceil") return std::floor(source + 0.5F);
  return rounding == "ceil" || (rounding == "simple" && scale < 1) ? std::ceil(source) : std::floor(source);
}

/// `stretch` above 1 widens the filter, which is what antialiasing is.
void weigh(const ResizeSettings& settings, double source, double stretch, int64_t size, std::span<int64_t> places,
           std::span<double> weights) {
  const int64_t first = static_cast<int64_t>(std::floor(source)) + 1 - std::ssize(places) / 2;
  double total = 0;
  for (int64_t tap = 0; tap < std::ssize(places); ++tap) {
    const double distance = std::abs(static_cast<double>(first + tap) - source) / stretch;
    places[tap] = std::clamp<int64_t>(first + tap, 0, size - 1);
    weights[tap] = settings.mode == "cubic" ? cubicWeight(distance, settings.cubicSlope) : std::max(0.0, 1 - distance);
    if (settings.excludesOutside && places[tap] != first + tap) weights[tap] = 0;
    total += weights[tap];
  }
  for (double& weight : weights) weight /= total == 0 ? 1 : total;
}

}  // namespace

ResizeSettings::ResizeSettings(const Node& node)
    : mode(node.stringOr("mode", "nearest")),
      coordinates(node.stringOr("coordinate_transformation_mode", "half_pixel")),
      rounding(node.stringOr("nearest_mode", "round_prefer_floor")),
      cubicSlope(node.floatOr("cubic_coeff_a", -0.75)),
      excludesOutside(node.boolOr("exclude_outside", false)),
      antialiases(node.boolOr("antialias", false)) {
  if (mode == "bilinear") mode = "linear";
  if (mode != "nearest" && mode != "linear" && mode != "cubic") fail("it has the unknown mode '{}'", mode);
  if (node.op == "Upsample" || node.version < 11) {
    coordinates = "asymmetric";
    rounding = "simple";
  }
}

double cubicWeight(double distance, double slope) {
  if (distance <= 1) return ((slope + 2) * distance - slope - 3) * distance * distance + 1;
  return distance < 2 ? slope * (((distance - 5) * distance + 8) * distance - 4) : 0;
}

Taps tapsOf(const ResizeSettings& settings, const ResizedAxis& axis) {
  if (axis.input < 1 && axis.output > 0) fail("it cannot resize an empty axis");
  const auto input = static_cast<double>(axis.input);
  const double stretch = settings.antialiases ? std::clamp(1.0 / axis.scale, 1.0, std::max(2 * input, 1.0)) : 1;
  const double radius = settings.mode == "cubic" ? 2 : 1;
  const int64_t count = settings.mode == "nearest" ? 1 : 2 * static_cast<int64_t>(std::ceil(radius * stretch));
  Taps taps{{DType::Int64, {axis.output, count}}, {DType::Float64, {axis.output, count}}, {DType::Bool, {axis.output}}};
  for (int64_t i = 0; i < axis.output; ++i) {
    const float wanted = sourceOf(settings.coordinates, axis, static_cast<float>(i));
    taps.isInside.data<bool>()[i] =
        settings.coordinates != "tf_crop_and_resize" || (wanted >= 0 && wanted <= input - 1);
    const auto source = static_cast<float>(std::fmin(std::fmax(wanted, -2.0), input + 2));
    const std::span<int64_t> places = taps.places.values<int64_t>().subspan(i * count, count);
    const std::span<double> weights = taps.weights.values<double>().subspan(i * count, count);
    if (count > 1) {
      weigh(settings, source, stretch, axis.input, places, weights);
    } else {
      places[0] = std::clamp<int64_t>(static_cast<int64_t>(nearestTo(source, settings.rounding, axis.scale)), 0,
                                      axis.input - 1);
      weights[0] = 1;
    }
  }
  return taps;
}

}  // namespace opscope::onnx
