#include "core/program/ops/image.hpp"

#include <algorithm>
#include <cmath>

#include "core/backends/reference/kernels.hpp"

namespace opscope::reference {
namespace {

/// One channel of one image, with `fill` all around it.
struct Plane {
  const Tensor& images;
  int64_t image;
  int64_t channel;
  double fill;

  double at(double x, double y) const {
    const int64_t height = images.dim(1);
    const int64_t width = images.dim(2);
    if (!(x >= 0 && x < static_cast<double>(width) && y >= 0 && y < static_cast<double>(height))) return fill;
    const int64_t pixel = (image * height + static_cast<int64_t>(y)) * width + static_cast<int64_t>(x);
    return images.numberAt(pixel * images.dim(3) + channel);
  }

  double sample(ops::Sampling sampling, double x, double y) const {
    if (sampling == ops::Sampling::Nearest) return at(std::floor(x + 0.5), std::floor(y + 0.5));
    const double left = std::floor(x);
    const double top = std::floor(y);
    const auto row = [&](double rowY) { return std::lerp(at(left, rowY), at(std::ceil(x), rowY), x - left); };
    return std::lerp(row(top), row(std::ceil(y)), y - top);
  }
};

/// Sets each element to value(image, y, x, channel).
template <typename Value>
void paint(Tensor& images, const Value& value) {
  float* out = images.data<float>();
  for (int64_t image = 0; image < images.dim(0); ++image) {
    for (int64_t y = 0; y < images.dim(1); ++y) {
      for (int64_t x = 0; x < images.dim(2); ++x) {
        for (int64_t channel = 0; channel < images.dim(3); ++channel)
          *out++ = static_cast<float>(value(image, y, x, channel));
      }
    }
  }
}

/// Where a coordinate beyond the image reads.
double beyondBorder(ops::Border border, double place, int64_t length) {
  const auto size = static_cast<double>(length);
  const double last = size - 1;
  if (border == ops::Border::Constant || (place >= 0 && place <= last)) return place;
  if (length == 1) return 0;
  if (border == ops::Border::Reflect) {
    place = std::fmod(place, 2 * size);
    if (place < -size) {
      place += 2 * size;
    } else if (place < 0) {
      place = -place - 1;
    } else if (place >= size) {
      place = 2 * size - place - 1;
    }
  } else if (border == ops::Border::Wrap) {
    // TensorFlow and TF.js both count the turns in steps of `last`, not of `size`.
    place += size * (place < 0 ? std::trunc(-place / last) + 1 : -std::trunc(place / last));
  }
  return std::clamp(place, 0.0, last);
}

struct Candidate {
  int32_t row;
  float score;
};

template <typename Passes>
std::vector<Candidate> candidatesOf(const Tensor& scores, const Passes& passes) {
  std::vector<Candidate> candidates;
  for (int32_t row = 0; row < scores.size(); ++row) {
    if (const float score = scores.data<float>()[row]; passes(score)) candidates.push_back({row, score});
  }
  return candidates;
}

/// The earliest of equals.
Candidate takeBest(std::vector<Candidate>& candidates) {
  const auto found = std::ranges::max_element(candidates, {}, &Candidate::score);
  const Candidate best = *found;
  candidates.erase(found);
  return best;
}

const float* rowOf(const Tensor& rows, Candidate candidate) { return rows.data<float>() + candidate.row * rows.dim(1); }
float numberOf(const Tensor& scalar) { return static_cast<float>(scalar.numberAt(0)); }

/// An output that has been allocated is padded with zeros; an absent one takes the values' own size.
template <typename T>
void give(Tensor& output, std::vector<T> values, Shape shape) {
  if (!output) output = Tensor(dtypeOf<T>(), std::move(shape));
  values.resize(output.size());
  std::ranges::copy(values, output.data<T>());
}

void transform(const ops::Transform& op, std::span<const Tensor> inputs, std::span<Tensor> outputs) {
  paint(outputs[0], [&](int64_t image, double y, double x, int64_t channel) -> double {
    const float* t = inputs[1].data<float>() + (inputs[1].dim(0) == 1 ? 0 : 8 * image);
    const double depth = t[6] * x + t[7] * y + 1;
    if (depth == 0) return op.fill;
    return Plane{inputs[0], image, channel, op.fill}.sample(
        op.sampling, beyondBorder(op.border, (t[0] * x + t[1] * y + t[2]) / depth, inputs[0].dim(2)),
        beyondBorder(op.border, (t[3] * x + t[4] * y + t[5]) / depth, inputs[0].dim(1)));
  });
}

void rotateWithOffset(const ops::RotateWithOffset& op, std::span<const Tensor> inputs, std::span<Tensor> outputs) {
  const auto m = ops::RotateWithOffset::matrix(inputs[0].shape(), inputs[1], inputs[2]);
  paint(outputs[0], [&](int64_t image, double y, double x, int64_t channel) {
    return Plane{inputs[0], image, channel, op.fillOf(channel)}.sample(
        ops::Sampling::Nearest, m[0] * x + m[1] * y + m[2], m[3] * x + m[4] * y + m[5]);
  });
}

void cropAndResize(const ops::CropAndResize& op, std::span<const Tensor> inputs, std::span<Tensor> outputs) {
  const Tensor& images = inputs[0];
  paint(outputs[0], [&](int64_t crop, int64_t y, int64_t x, int64_t channel) -> double {
    const int64_t image = inputs[2].integerAt(crop);
    if (image < 0 || image >= images.dim(0)) return 0;
    const float* box = inputs[1].data<float>() + 4 * crop;
    const ops::CropAxis rows = ops::CropAndResize::axis(box[0], box[2], images.dim(1), outputs[0].dim(1));
    const ops::CropAxis columns = ops::CropAndResize::axis(box[1], box[3], images.dim(2), outputs[0].dim(2));
    if (!rows.isInside(y, images.dim(1)) || !columns.isInside(x, images.dim(2))) return op.fill;
    return Plane{images, image, channel, op.fill}.sample(op.sampling, columns.at(x), rows.at(y));
  });
}

void flipLeftRight(const ops::FlipLeftRight& /*op*/, std::span<const Tensor> inputs, std::span<Tensor> outputs) {
  const Tensor& images = inputs[0];
  const int64_t width = images.dim(2);
  const size_t pixelBytes = images.dim(3) * elementSize(images.dtype());
  for (int64_t row = 0; row < images.dim(0) * images.dim(1); ++row) {
    for (int64_t x = 0; x < width; ++x) {
      std::copy_n(images.bytes() + (row * width + width - 1 - x) * pixelBytes, pixelBytes,
                  outputs[0].bytes() + (row * width + x) * pixelBytes);
    }
  }
}

void suppress(const ops::NonMaxSuppression& op, std::span<const Tensor> inputs, std::span<Tensor> outputs) {
  const int64_t most = inputs[2].integerAt(0);
  const float sigma = numberOf(inputs[5]);
  const auto passes = [threshold = numberOf(inputs[4])](float score) { return score > threshold; };
  std::vector<Candidate> candidates = candidatesOf(inputs[1], passes);
  std::vector<int32_t> rows;
  std::vector<float> scores;
  while (std::ssize(rows) < most && !candidates.empty()) {
    const Candidate best = takeBest(candidates);
    rows.push_back(best.row);
    scores.push_back(best.score);
    std::vector<Candidate> left;
    for (Candidate other : candidates) {
      const float overlap = ops::boxOverlap(rowOf(inputs[0], best), rowOf(inputs[0], other));
      if (sigma > 0) other.score *= std::exp(-overlap * overlap / (2 * sigma));
      if (overlap < numberOf(inputs[3]) && passes(other.score)) left.push_back(other);
    }
    candidates = std::move(left);
  }
  const Shape shape{op.padded ? most : std::ssize(rows)};
  give(outputs[0], rows, shape);
  give(outputs[1], scores, shape);
  give<int32_t>(outputs[2], {static_cast<int32_t>(rows.size())}, {});
}

void suppressByWeight(const ops::WeightedNonMaxSuppression& /*op*/, std::span<const Tensor> inputs,
                      std::span<Tensor> outputs) {
  const Tensor& rows = inputs[0];
  const int64_t most = inputs[2].integerAt(0);
  std::vector<Candidate> candidates =
      candidatesOf(inputs[1], [&](float score) { return score >= numberOf(inputs[4]); });
  std::vector<float> means;
  std::vector<float> scores;
  while (std::ssize(scores) < most && !candidates.empty()) {
    const Candidate best = takeBest(candidates);
    const auto joins = [&](Candidate other) {
      return ops::boxOverlap(rowOf(rows, best), rowOf(rows, other)) > numberOf(inputs[3]);
    };
    std::vector<Candidate> group{best};
    std::ranges::copy_if(candidates, std::back_inserter(group), joins);
    std::erase_if(candidates, joins);
    for (int64_t column = 0; column < rows.dim(1); ++column) {
      double sum = 0;
      double weights = 0;
      for (const Candidate member : group) {
        sum += member.score * rowOf(rows, member)[column];
        weights += member.score;
      }
      means.push_back(static_cast<float>(sum / weights));
    }
    scores.push_back(best.score);
  }
  give(outputs[0], means, {most, rows.dim(1)});
  give(outputs[1], scores, {most});
  give<int32_t>(outputs[2], {static_cast<int32_t>(scores.size())}, {});
}

}  // namespace

void addImage(KernelTable& table) {
  table.add(transform);
  table.add(rotateWithOffset);
  table.add(cropAndResize);
  table.add(flipLeftRight);
  table.add(suppress);
  table.add(suppressByWeight);
}

}  // namespace opscope::reference
