// The ends of detectors. How much they do depends on the data, so they are worked out here, and mostly late.
#include <algorithm>
#include <array>
#include <cmath>

#include "core/frameworks/onnx/lowering/rule.hpp"
#include "core/program/ops/image.hpp"

namespace opscope::onnx {
namespace {

Tensor floatsOf(const Expr& x) { return x.tensor().converted(DType::Float32); }

struct Suppression {
  int64_t most;
  float overlap;
  float leastScore;

  std::vector<int64_t> keptOf(const float* boxes, std::span<const float> scores) const {
    std::vector<int64_t> order;
    for (int64_t i = 0; i < std::ssize(scores); ++i) {
      if (scores[i] > leastScore) order.push_back(i);
    }
    std::ranges::stable_sort(order, std::greater(), [&](int64_t i) { return scores[i]; });
    std::vector<int64_t> kept;
    for (size_t i = 0; i < order.size() && std::ssize(kept) < most; ++i) {
      const auto covers = [&](int64_t other) {
        return ops::boxOverlap(boxes + 4 * other, boxes + 4 * order[i]) > overlap;
      };
      if (std::ranges::none_of(kept, covers)) kept.push_back(order[i]);
    }
    return kept;
  }
};

Results suppress(const Call& call) {
  const Tensor scores = floatsOf(call[1]);
  Expr corners = call[0];
  if (call.node.boolOr("center_point_box", false)) {
    const Exprs halves = split(corners, -1, 2);
    corners = concat({halves[0] - halves[1] / 2, halves[0] + halves[1] / 2}, -1);
  }
  const Tensor boxes = floatsOf(corners);
  if (scores.rank() != 3 || boxes.shape() != Shape{scores.dim(0), scores.dim(2), 4})
    fail("boxes of shape {} do not fit scores of shape {}", shapeText(boxes.shape()), shapeText(scores.shape()));
  const Suppression suppression{call.nonEmpty(2) ? call[2].tensor().integerAt(0) : 0,
                                static_cast<float>(call.nonEmpty(3) ? call[3].number() : 0),
                                static_cast<float>(call.nonEmpty(4) ? call[4].number() : -INFINITY)};
  const int64_t count = scores.dim(2);
  std::vector<int64_t> rows;
  for (int64_t line = 0; line * count < scores.size(); ++line) {
    const int64_t image = line / scores.dim(1);
    for (const int64_t box : suppression.keptOf(boxes.data<float>() + image * count * 4,
                                                scores.values<float>().subspan(line * count, count)))
      rows.insert(rows.end(), {image, line % scores.dim(1), box});
  }
  return call[0].constant(Tensor::of({std::ssize(rows) / 3, 3}, rows));
}

/// The two pixels between which a sample lies along one axis.
struct Between {
  std::array<int64_t, 2> pixels{};
  std::array<float, 2> weights{};
};

/// For each bin along one axis of a region, its samples.
std::vector<std::vector<Between>> samplesOf(const Node& node, float start, float end, int64_t bins, int64_t size) {
  const bool isCentred =
      node.stringOr("coordinate_transformation_mode", node.version >= 16 ? "half_pixel" : "") == "half_pixel";
  const auto scale = static_cast<float>(node.floatOr("spatial_scale", 1));
  const float first = start * scale - (isCentred ? 0.5F : 0);
  const float width =
      (isCentred ? (end - start) * scale : std::max((end - start) * scale, 1.0F)) / static_cast<float>(bins);
  const double stated = node.floatOr("sampling_ratio", 0);
  const double count = stated > 0 ? stated : std::fmax(std::ceil(width), 0);
  if (count > static_cast<double>(4 * size + 64))
    fail("a region is far larger than its picture. Check the input's values");
  std::vector<std::vector<Between>> samples(bins, std::vector<Between>(static_cast<size_t>(count)));
  for (int64_t bin = 0; bin < bins; ++bin) {
    for (size_t i = 0; i < samples[bin].size(); ++i) {
      const float place =
          first + width * (static_cast<float>(bin) + (static_cast<float>(i) + 0.5F) / static_cast<float>(count));
      if (std::isnan(place) || place < -1 || place > static_cast<float>(size)) continue;
      const float inside = std::clamp(place, 0.0F, static_cast<float>(size - 1));
      const auto low = static_cast<int64_t>(inside);
      const float past = inside - static_cast<float>(low);
      samples[bin][i] = {{low, std::min(low + 1, size - 1)}, {1 - past, past}};
    }
  }
  return samples;
}

/// Its maximum is that of the weighted pixels, and not of their sums.
float binValue(const float* plane, int64_t width, const std::vector<Between>& rows, const std::vector<Between>& columns,
               bool takesMax) {
  if (rows.empty() || columns.empty()) return 0;
  float sum = 0;
  float largest = -INFINITY;
  for (const Between& y : rows) {
    for (const Between& x : columns) {
      for (size_t corner = 0; corner < 4; ++corner) {
        const float value =
            plane[y.pixels[corner / 2] * width + x.pixels[corner % 2]] * y.weights[corner / 2] * x.weights[corner % 2];
        sum += value;
        largest = std::max(largest, value);
      }
    }
  }
  return takesMax ? largest : sum / static_cast<float>(rows.size() * columns.size());
}

Results alignRegions(const Call& call) {
  const Node& node = call.node;
  const Tensor x = floatsOf(call[0]);
  const Tensor regions = floatsOf(call[1]);
  const std::vector<int64_t> images = call[2].integers();
  if (x.rank() != 4 || x.size() == 0 || regions.shape() != Shape{std::ssize(images), 4})
    fail("regions of shape {} do not fit pictures of shape {}", shapeText(regions.shape()), shapeText(x.shape()));
  Tensor result(DType::Float32,
                {std::ssize(images), x.dim(1), node.intOr("output_height", 1), node.intOr("output_width", 1)});
  const bool takesMax = node.stringOr("mode", "avg") == "max";
  auto* out = result.data<float>();
  for (size_t region = 0; region < images.size() && result.size() > 0; ++region) {
    if (images[region] < 0 || images[region] >= x.dim(0))
      fail("there is no picture {}. Check the input's values", images[region]);
    const float* box = regions.data<float>() + 4 * region;
    const auto rows = samplesOf(node, box[1], box[3], result.dim(2), x.dim(2));
    const auto columns = samplesOf(node, box[0], box[2], result.dim(3), x.dim(3));
    for (int64_t channel = 0; channel < x.dim(1); ++channel) {
      const float* plane = x.data<float>() + (images[region] * x.dim(1) + channel) * x.dim(2) * x.dim(3);
      for (size_t bin = 0; bin < rows.size() * columns.size(); ++bin)
        *out++ = binValue(plane, x.dim(3), rows[bin / columns.size()], columns[bin % columns.size()], takesMax);
    }
  }
  return cast(call[0].constant(result), call[0].dtype());
}

}  // namespace

void addDetection(OpRules& rules) {
  rules["NonMaxSuppression"] = {.lower = suppress, .types = {DType::Int64}, .rank = 2};
  rules["RoiAlign"] = keepingRank(alignRegions);
}

}  // namespace opscope::onnx
