#include "widgets/graph/minimap.hpp"

#include <QMouseEvent>
#include <QPainter>

#include "core/drawing/painter.hpp"
#include "widgets/graph/scene_keeper.hpp"
#include "widgets/graph/scene_surface.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {

Minimap::Minimap(GraphCanvas& canvas) : QWidget(&canvas), canvas_(canvas) {
  setObjectName("minimap");
  setAccessibleName("Minimap");
  setCursor(Qt::PointingHandCursor);
  setAttribute(Qt::WA_NoMousePropagation);
  resize(116, 148);
  hide();
  connect(&canvas, &GraphCanvas::viewChanged, this, &Minimap::followView);
  const auto redraw = [this] {
    picture_ = {};
    followView();
  };
  connect(&canvas, &GraphCanvas::sceneChanged, this, redraw);
  connect(&canvas.keeper(), &SceneKeeper::colorsChanged, this, redraw);
}

void Minimap::followView() {
  const Scene* scene = canvas_.scene();
  setVisible(scene && !scene->bounds.isEmpty() && !canvas_.visibleRect().contains(toQt(scene->bounds)));
  move(canvas_.width() - width() - 10, canvas_.height() - height() - 10);
  update();
}

/// Each axis has its own scale: in true proportion, a deep model would be a hairline.
QTransform Minimap::sceneToMap() const {
  constexpr double kInset = 8;
  constexpr double kLargestScale = 0.08;
  const QRectF bounds = toQt(canvas_.scene()->bounds);
  return QTransform::fromTranslate(width() / 2.0, height() / 2.0)
      .scale(std::min((width() - 2 * kInset) / bounds.width(), kLargestScale),
             std::min((height() - 2 * kInset) / bounds.height(), kLargestScale))
      .translate(-bounds.center().x(), -bounds.center().y());
}

void Minimap::drawScene() {
  picture_ = QPixmap(size() * devicePixelRatioF());
  picture_.setDevicePixelRatio(devicePixelRatioF());
  picture_.fill(Qt::transparent);
  QPainter painter(&picture_);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(theme().border);
  painter.setBrush(theme().panel);
  painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8);
  const QTransform transform = sceneToMap();
  painter.setTransform(transform);
  LabelCache labels;
  SceneSurface surface(painter, labels);
  drawing::paintOverview(
      {surface, *canvas_.scene(), canvas_.keeper().annotations(), graphPalette(theme())},
      {.visible = canvas_.scene()->bounds, .zoom = std::min(transform.m11(), transform.m22()), .isHurried = true},
      {1 / transform.m11(), 1 / transform.m22()});
}

void Minimap::paintEvent(QPaintEvent* /*event*/) {
  if (!canvas_.scene()) return;
  if (picture_.isNull() || picture_.devicePixelRatio() != devicePixelRatioF()) drawScene();
  QPainter painter(this);
  painter.drawPixmap(0, 0, picture_);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(theme().text, 1.2));
  painter.setBrush(withAlpha(theme().text, 0.12));
  const QRectF view = sceneToMap().mapRect(canvas_.visibleRect()).adjusted(-1, -1, 1, 1);
  painter.drawRoundedRect(view & QRectF(rect()).adjusted(2, 2, -2, -2), 2, 2);
}

void Minimap::mousePressEvent(QMouseEvent* event) { mouseMoveEvent(event); }

void Minimap::mouseMoveEvent(QMouseEvent* event) {
  if (canvas_.scene()) canvas_.centerOn(sceneToMap().inverted().map(event->position()));
}

void Minimap::changeEvent(QEvent* event) {
  if (event->type() == QEvent::StyleChange) picture_ = {};
}

}  // namespace opscope
