#include "core/program/ops/resize.hpp"

#include <algorithm>
#include <cmath>

#include "core/frameworks/onnx/lowering/resize_taps.hpp"
#include "core/frameworks/onnx/lowering/windows.hpp"

namespace opscope::onnx {
namespace {

std::vector<float> floatsOf(const Expr& x) {
  const Tensor values = x.tensor().converted(DType::Float32);
  return {values.values<float>().begin(), values.values<float>().end()};
}

/// Empty where the node gives sizes.
std::vector<float> scalesOf(const Call& call) {
  if (const Attribute* stated = call.node.attribute("scales")) return {stated->floats.begin(), stated->floats.end()};
  const Expr scales = call.nonEmpty(call.node.op == "Upsample" || call.node.version < 11 ? 1 : 2);
  return scales && !call.nonEmpty(3) ? floatsOf(scales) : std::vector<float>();
}

int64_t wholeSize(float size) {
  if (!(size >= 0 && size < 1e9F))
    fail("it would resize an axis to {}. Check its scales and sizes",
         size);  // NOLINT(readability-simplify-boolean-expr): NaN
  return static_cast<int64_t>(size);
}

void keepAspect(std::vector<ResizedAxis>& axes, const std::string& policy) {
  if (policy == "stretch" || axes.empty()) return;
  const auto [least, most] = std::ranges::minmax(axes, {}, &ResizedAxis::scale);
  for (ResizedAxis& axis : axes) {
    axis.scale = policy == "not_larger" ? least.scale : most.scale;
    axis.output = wholeSize(std::round(axis.scale * static_cast<float>(axis.input)));
  }
}

/// One for each of the axes that the node names.
std::vector<ResizedAxis> resizedAxes(const Call& call, const std::vector<int64_t>& named) {
  const std::vector<float> scales = scalesOf(call);
  const std::vector<int64_t> sizes = scales.empty() ? call[3].integers() : Shape();
  if (scales.size() + sizes.size() != named.size())
    fail("it needs a scale or a size for each of its {} axes", named.size());
  const bool crops = call.node.stringOr("coordinate_transformation_mode", "") == "tf_crop_and_resize";
  const std::vector<float> region = crops ? floatsOf(call[1]) : std::vector<float>();
  if (crops && region.size() != 2 * named.size()) fail("its region does not fit its {} axes", named.size());
  std::vector<ResizedAxis> axes;
  for (size_t i = 0; i < named.size(); ++i) {
    ResizedAxis& axis = axes.emplace_back(ResizedAxis{.input = call[0].dim(named[i])});
    const auto input = static_cast<float>(axis.input);
    axis.scale = scales.empty() ? static_cast<float>(sizes[i]) / input : scales[i];
    axis.output = wholeSize(scales.empty() ? static_cast<float>(sizes[i]) : scales[i] * input);
    if (crops) std::tie(axis.regionStart, axis.regionEnd) = std::pair(region[i], region[named.size() + i]);
  }
  if (scales.empty()) keepAspect(axes, call.node.stringOr("keep_aspect_ratio_policy", "stretch"));
  return axes;
}

bool readsAlike(const ops::Resize& op, const ResizeSettings& settings, const ResizedAxis& axis) {
  if (axis.output < 1 || axis.input < 1) return false;
  const Taps wanted = tapsOf(settings, axis);
  const int64_t count = wanted.places.dim(1);
  const std::vector<ops::ResizeTap> taps = op.taps(axis.input, axis.output);
  for (int64_t i = 0; i < axis.output; ++i) {
    double source = 0;
    for (int64_t tap = i * count; tap < (i + 1) * count; ++tap)
      source += wanted.places.numberAt(tap) * wanted.weights.numberAt(tap);
    const double theirs = taps[i].low + static_cast<double>(taps[i].high - taps[i].low) * taps[i].fraction;
    if (count > 2 || !wanted.isInside.data<bool>()[i] || std::abs(source - theirs) > 1e-6 * (source + 10)) return false;
  }
  return true;
}

/// The op with fast kernels that reads as the node does along both axes, if there is one.
std::optional<ops::Resize> pictureResize(const ResizeSettings& settings, const ResizedAxis& y, const ResizedAxis& x) {
  const ops::ResizeMode mode = settings.mode == "nearest" ? ops::ResizeMode::Nearest : ops::ResizeMode::Bilinear;
  for (const ops::Resize& op :
       {ops::Resize(mode, false, false), ops::Resize(mode, false, true), ops::Resize(mode, true, false)}) {
    if (readsAlike(op, settings, y) && readsAlike(op, settings, x)) return op;
  }
  return std::nullopt;
}

/// Whole scales read alike at every size, so the picture's need not be known.
std::optional<Expr> enlargedByWholeScales(const Call& call, const ResizeSettings& settings) {
  const std::vector<float> scales = scalesOf(call);
  const auto isWhole = [](float scale) { return scale >= 1 && scale <= 64 && scale == std::floor(scale); };
  if (scales.size() != 4 || scales[0] != 1 || scales[1] != 1 || !std::ranges::all_of(scales, isWhole) ||
      call.node.attribute("axes") != nullptr || settings.coordinates == "tf_crop_and_resize" ||
      (settings.mode == "nearest" && settings.coordinates == "align_corners")) {
    return std::nullopt;
  }
  constexpr int64_t kSampleSize = 7;
  const Shape factors{wholeSize(scales[2]), wholeSize(scales[3])};
  const auto op = pictureResize(settings, {kSampleSize, kSampleSize * factors[0], scales[2]},
                                {kSampleSize, kSampleSize * factors[1], scales[3]});
  if (!op) return std::nullopt;
  const Expr x = channelsLast(call[0], 2);
  return channelsFirst(compute(*op, {x, slice(shapeOf(x), 0, 1, 3) * x.ints(factors)}), 2);
}

Expr resizedAlong(const Expr& x, int64_t axis, const Taps& taps) {
  if (taps.places.dim(1) == 1) return gather(x, x.constant(taps.places.reshaped({taps.places.dim(0)})), axis);
  Shape shape = taps.weights.shape();
  shape.resize(x.rank() - axis + 1, 1);
  const Expr weights = x.constant(taps.weights.converted(x.dtype()).reshaped(shape));
  return reduce(ops::ReduceKind::Sum, gather(x, x.constant(taps.places), axis) * weights, {axis + 1}, false);
}

Expr resizedAxisByAxis(const Call& call, const ResizeSettings& settings, const std::map<int64_t, ResizedAxis>& axes) {
  Expr x = settings.mode == "nearest" || isFloating(call[0].dtype()) ? call[0] : cast(call[0], DType::Float64);
  Expr isInside = x.constant(Tensor::scalar(true));
  for (const auto& [axis, resized] : axes) {
    const Taps taps = tapsOf(settings, resized);
    x = resizedAlong(x, axis, taps);
    Shape along(x.rank() - axis, 1);
    along[0] = resized.output;
    isInside = both(isInside, x.constant(taps.isInside.reshaped(along)));
  }
  if (settings.coordinates == "tf_crop_and_resize")
    x = select(isInside, x, x.like(call.node.floatOr("extrapolation_value", 0)));
  return cast(x, call[0].dtype());
}

Results resize(const Call& call) {
  const Expr x = call[0];
  const ResizeSettings settings(call.node);
  const bool hasFastKernels = settings.mode == "nearest" || (settings.mode == "linear" && x.dtype() == DType::Float32);
  if (const auto enlarged = hasFastKernels ? enlargedByWholeScales(call, settings) : std::nullopt) return *enlarged;
  const std::vector<int64_t> named = call.node.intsOr("axes", axesBetween(0, x.rank()));
  const std::vector<ResizedAxis> resized = resizedAxes(call, named);
  std::map<int64_t, ResizedAxis> changed;
  for (size_t i = 0; i < named.size(); ++i) {
    const ResizedAxis& axis = resized[i];
    if (axis.output != axis.input || axis.scale != 1 || axis.regionStart != 0 || axis.regionEnd != 1)
      changed[x.axis(named[i])] = axis;
  }
  const int64_t first = changed.contains(1) ? 1 : 2;
  if (hasFastKernels && x.rank() == 4 && changed.size() == 2 && changed.contains(first) &&
      changed.contains(first + 1)) {
    if (const auto op = pictureResize(settings, changed[first], changed[first + 1])) {
      const Expr size = x.ints({changed[first].output, changed[first + 1].output});
      return first == 1 ? compute(*op, {x, size}) : channelsFirst(compute(*op, {channelsLast(x, 2), size}), 2);
    }
  }
  return resizedAxisByAxis(call, settings, changed);
}

}  // namespace

void addResize(OpRules& rules) { rules["Resize"] = rules["Upsample"] = keepingRank(resize); }

}  // namespace opscope::onnx
