#include "widgets/live/picture_view.hpp"

#include <QPainter>

#include "core/workbench/engine/picture_input.hpp"
#include "core/workbench/picture/overlay_painter.hpp"
#include "widgets/live/painter_canvas.hpp"
#include "widgets/live/picture_feed.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

/// The square that the landmark model was shown. Its solid side is the crop's top.
void paintCrop(QPainter& painter, const hands::Region& region, const QTransform& toView) {
  // Whatever lies over the picture is light on dark, in both themes.
  static const Theme kDark = Theme::load(true);
  QPolygonF corners;
  for (const hands::Vec corner : {hands::Vec{0, 0}, hands::Vec{1, 0}, hands::Vec{1, 1}, hands::Vec{0, 1}}) {
    const hands::Vec point = region.toFrame(corner, 1);
    corners << toView.map(QPointF(point.x, point.y));
  }
  painter.setBrush(Qt::NoBrush);
  painter.setPen(QPen(withAlpha(kDark.canvas, 0.5), 3.5));
  painter.drawPolygon(corners);
  painter.setPen(QPen(kDark.warning, 1.5, Qt::DashLine));
  painter.drawPolygon(corners);
  painter.setPen(QPen(kDark.warning, 2.5));
  painter.drawLine(corners[0], corners[1]);
}

void paintCrops(QPainter& painter, const LiveFrame& tracked, const QRectF& area, bool isMirrored) {
  const bool flips = isMirrored != tracked.settings.flip;
  const double scale = area.width() / tracked.frame.width();
  const QTransform toView(flips ? -scale : scale, 0, 0, scale, flips ? area.right() : area.left(), area.top());
  for (const hands::Region& region : tracked.cropped) paintCrop(painter, region, toView);
}

QString hintFor(const PictureFeed& feed) {
  const ModelController& model = feed.model();
  if (!model.graph())
    return feed.live().hasFailed() ? "✗ Stopped" : feed.isPlaying() ? "Starting…" : "Choose Track to follow a hand";
  if (!pictureInput(*model.graph()))
    return "This model takes no picture, so there is nothing to draw on.\nRun it to see its outputs as numbers.";
  if (model.isRunning()) return "Running…";
  return "Choose Run Live to see this model's outputs on the source,\nor feed it an image in the Model panel.";
}

}  // namespace

PictureView::PictureView(PictureFeed& feed) : feed_(feed) {
  setObjectName("picture");
  setAccessibleName("Live picture");
  setAttribute(Qt::WA_OpaquePaintEvent);
  setMinimumSize(160, 100);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  connect(&feed, &PictureFeed::stateChanged, this, qOverload<>(&QWidget::update));
  connect(&feed, &PictureFeed::pictureChanged, this, [this] {
    isNew_ = true;
    update();
  });
}

void PictureView::setMirrored(bool mirrored) {
  isMirrored_ = mirrored;
  update();
}

void PictureView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().panel);
  if (!feed_.picture()) {
    painter.setPen(theme().muted);
    painter.drawText(rect().adjusted(16, 0, -16, 0), int{Qt::AlignCenter} | int{Qt::TextWordWrap}, hintFor(feed_));
    return;
  }
  paintFrame(painter);
  if (std::exchange(isNew_, false)) feed_.notePainted();
}

void PictureView::paintFrame(QPainter& painter) const {
  const Picture& picture = *feed_.picture();
  const Canvas::Area area =
      fittedArea(picture.frame.pixels, {0, 0, static_cast<double>(width()), static_cast<double>(height())});
  const QRectF place(area.x, area.y, area.width, area.height);
  painter.setClipRect(place.toRect());
  painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
  PainterCanvas canvas(painter);
  paintPicture(canvas, picture.frame.pixels, picture.overlay, area, isMirrored_);
  if (picture.tracked && feed_.live().isPaused()) paintCrops(painter, *picture.tracked, place, isMirrored_);
}

}  // namespace opscope
