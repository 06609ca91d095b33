#include "widgets/tensors/map_pictures.hpp"

#include <cmath>

#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

constexpr int kShades = 127;  // on each side of zero
constexpr int kNotFinite = 2 * kShades + 1;

/// Pictures are light on dark in both themes, so that brighter always means more.
QList<QRgb> makeShades() {
  constexpr double kFullColor = 0.7;
  const Theme dark = Theme::load(true);
  QList<QRgb> shades;
  for (int shade = -kShades; shade <= kShades; ++shade) {
    const double level = std::abs(shade) / double{kShades};
    const QColor& color = shade < 0 ? dark.accent : dark.warning;
    shades << (level < kFullColor ? blend(dark.canvas, color, level / kFullColor)
                                  : blend(color, dark.text, 2 * (level - kFullColor)))
                  .rgb();
  }
  return shades << dark.seriesAt(4).rgb();
}

QSize sizeWithin(const MapLayout& layout, QSize most) {
  return {static_cast<int>(std::clamp<int64_t>(most.width(), 1, layout.width)),
          static_cast<int>(std::clamp<int64_t>(most.height(), 1, layout.height))};
}

std::vector<double> samplesOf(const Tensor& tensor, const MapLayout& layout, int64_t map, QSize size) {
  std::vector<double> samples;
  samples.reserve(static_cast<size_t>(size.width()) * size.height());
  for (int y = 0; y < size.height(); ++y) {
    const int64_t row = layout.flatIndex(map, y * layout.height / size.height(), 0);
    for (int x = 0; x < size.width(); ++x)
      samples.push_back(tensor.numberAt(row + x * layout.width / size.width() * layout.inner));
  }
  return samples;
}

double largestMagnitude(const std::vector<double>& samples) {
  double largest = 0;
  for (const double sample : samples) {
    if (std::isfinite(sample)) largest = std::max(largest, std::abs(sample));
  }
  return largest;
}

}  // namespace

QImage mapPicture(const Tensor& tensor, const MapLayout& layout, int64_t map, double reach, QSize most) {
  static const QList<QRgb> kColors = makeShades();
  QImage image(sizeWithin(layout, most), QImage::Format_RGB32);
  const std::vector<double> samples = samplesOf(tensor, layout, map, image.size());
  if (reach == 0) reach = largestMagnitude(samples);
  std::ranges::transform(samples, reinterpret_cast<QRgb*>(image.bits()), [&](double sample) {
    if (!std::isfinite(sample)) return kColors[kNotFinite];
    return kColors[kShades + (reach > 0 ? qRound(kShades * std::clamp(sample / reach, -1.0, 1.0)) : 0)];
  });
  return image;
}

QImage colorPicture(const Tensor& tensor, const MapLayout& layout, double black, double white, QSize most) {
  QImage image(sizeWithin(layout, most), QImage::Format_RGB32);
  image.fill(Qt::black);
  for (int channel = 0; channel < 3; ++channel) {
    auto* pixel = reinterpret_cast<QRgb*>(image.bits());
    for (const double sample : samplesOf(tensor, layout, channel, image.size())) {
      const double level = (sample - black) / (white - black);
      *pixel++ |= (std::isfinite(level) ? qRound(255 * std::clamp(level, 0.0, 1.0)) : 0) << (16 - 8 * channel);
    }
  }
  return image;
}

}  // namespace opscope
