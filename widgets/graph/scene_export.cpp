#include "widgets/graph/scene_export.hpp"

#include <QBuffer>
#include <QImage>
#include <QPainter>
#include <cmath>

#include "core/drawing/painter.hpp"
#include "core/tensor/error.hpp"
#include "widgets/graph/scene_surface.hpp"

namespace opscope {
namespace {

constexpr double kSharpScale = 2;
constexpr double kLongestSide = 32'000;  // most viewers, and QPainter, stop at 32,767
constexpr double kMostPixels = 48e6;
constexpr int kMargin = 12;

}  // namespace

double pngScale(const drawing::Rect& bounds) {
  if (bounds.isEmpty()) return kSharpScale;
  return std::min({kSharpScale, (kLongestSide - 2 * kMargin) / std::max(bounds.width, bounds.height),
                   std::sqrt(kMostPixels / (bounds.width * bounds.height))});
}

std::string sceneAsPng(const drawing::Scene& scene, const drawing::Annotations& annotations,
                       const drawing::Palette& palette) {
  const double scale = pngScale(scene.bounds);
  const drawing::Rect page = scene.bounds.grown(kMargin / scale);
  QImage image(qRound(page.width * scale), qRound(page.height * scale), QImage::Format_RGB32);
  if (image.isNull()) fail("there is not enough memory for the picture. Export it as SVG");
  image.fill(palette.canvas);
  QPainter painter(&image);
  painter.scale(scale, scale);
  painter.translate(-page.x, -page.y);
  LabelCache labels;
  SceneSurface surface(painter, labels);
  drawing::paintScene({surface, scene, annotations, palette}, {.visible = page, .zoom = scale});
  painter.end();
  return pngOf(image);
}

std::string pngOf(const QImage& image) {
  QBuffer buffer;
  buffer.open(QIODevice::WriteOnly);
  if (!image.save(&buffer, "PNG")) fail("Qt cannot encode the picture as PNG. Export it as SVG");
  return buffer.data().toStdString();
}

}  // namespace opscope
