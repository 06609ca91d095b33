#include "widgets/map/model_map.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include "widgets/graph/graph_canvas.hpp"
#include "widgets/graph/scene_keeper.hpp"
#include "widgets/state/text.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

/// How far from a mark or a bar the pointer still means it.
constexpr double kReach = 4;

}  // namespace

ModelMap::ModelMap(Workspace& workspace, GraphCanvas& canvas) : workspace_(workspace), canvas_(canvas) {
  setAccessibleName("Model map");
  setAttribute(Qt::WA_OpaquePaintEvent);
  setMouseTracking(true);
  setCursor(Qt::PointingHandCursor);
  // The keeper has heard of each change first, since it was made first.
  connect(&workspace, &Workspace::documentChanged, this, &ModelMap::followDocument);
  connect(&workspace, &Workspace::columnsChanged, this, &ModelMap::followAnswers);
  connect(&workspace, &Workspace::timesChanged, this, &ModelMap::followTimes);
  connect(&canvas.keeper(), &SceneKeeper::answersChanged, this, &ModelMap::followAnswers);
  connect(&workspace, &Workspace::selectionChanged, this, qOverload<>(&QWidget::update));
  connect(&canvas, &GraphCanvas::viewChanged, this, qOverload<>(&QWidget::update));
  followDocument();
}

void ModelMap::followDocument() {
  map_.order = workspace_.document() ? RunningOrder(*workspace_.document()) : RunningOrder();
  map_.places = map_.order.placesIn(map_.strip().width());
  followAnswers();
}

void ModelMap::followAnswers() {
  // Others hear of a new document before the map does, and may change the columns at once.
  const auto& document = workspace_.document();
  if (document && document->nodes.size() != map_.order.slotOf.size()) return;
  steps_ = workspace_.times() ? workspace_.times()->steps : nullptr;
  map_.tracks = document ? mapTracks(workspace_, canvas_.keeper().annotations(), map_.order) : std::vector<MapTrack>();
  setFixedHeight(qRound(map_.height()));
  redraw();
}

void ModelMap::followTimes() {
  (workspace_.times() ? workspace_.times()->steps : nullptr) == steps_ ? redraw() : followAnswers();
}

void ModelMap::redraw() {
  drawn_ = {};
  update();
}

void ModelMap::resizeEvent(QResizeEvent* /*event*/) {
  map_.width = width();
  map_.places = map_.order.placesIn(map_.strip().width());
  redraw();
}

void ModelMap::changeEvent(QEvent* event) {
  if (event->type() == QEvent::StyleChange) redraw();
}

void ModelMap::paintEvent(QPaintEvent* /*event*/) {
  if (drawn_.isNull() || drawn_.devicePixelRatio() != devicePixelRatioF()) {
    drawn_ = QPixmap(size() * devicePixelRatioF());
    drawn_.setDevicePixelRatio(devicePixelRatioF());
    drawn_.fill(theme().panel);
    QPainter painter(&drawn_);
    painter.fillRect(0, height() - 1, width(), 1, theme().border);
    map_.costs = costsOf(workspace_, map_.order);
    if (workspace_.document()) map_.paint(painter, workspace_);
  }
  QPainter painter(this);
  painter.drawPixmap(0, 0, drawn_);
  paintFrames(painter);
}

/// The graph may show stretches that lie far apart in the running order, so each gets a frame.
void ModelMap::paintFrames(QPainter& painter) const {
  constexpr double kWidestGap = 12;
  const Scene* scene = canvas_.scene();
  if (!scene || scene->cardOf.size() != map_.order.slotOf.size()) return;
  const drawing::Rect visible = fromQt(canvas_.visibleRect());
  QRectF strip = map_.strip();
  strip.setTop(map_.namesRow().bottom() - 3);  // so that no line crosses a stage's name
  std::vector<QRectF> frames;
  for (int32_t slot = 0; slot < std::ssize(map_.order.nodes); ++slot) {
    const Card* card = scene->cardFor(map_.order.nodes[slot]);
    if (!card || !card->box.intersects(visible)) continue;
    if (frames.empty() || map_.leftOf(slot) > frames.back().right() + kWidestGap)
      frames.emplace_back(map_.leftOf(slot) - 2, strip.top(), 0, strip.height());
    frames.back().setRight(map_.leftOf(slot + 1) + 2);
  }
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(withAlpha(theme().text, 0.55));
  painter.setBrush(withAlpha(theme().text, 0.05));
  for (const QRectF& frame : frames) painter.drawRoundedRect(frame, 3, 3);
  const NodeId selection = workspace_.selection();
  if (selection == kNoNode || map_.order.slotOf[selection] < 0) return;
  const int32_t slot = map_.order.slotOf[selection];
  painter.fillRect(QRectF((map_.leftOf(slot) + map_.leftOf(slot + 1)) / 2 - 0.75, strip.top(), 1.5, strip.height()),
                   theme().accent);
}

const MapTrack* ModelMap::trackAt(QPointF point) const {
  for (size_t index = 0; index < map_.tracks.size(); ++index) {
    if (map_.trackRow(index).contains(point)) return &map_.tracks[index];
  }
  return nullptr;
}

/// The worst or the costliest node near the pointer. Beside the strip, that of the whole row.
NodeId ModelMap::nodeAt(QPointF point) const {
  if (map_.order.nodes.empty()) return kNoNode;
  const QRectF strip = map_.strip();
  const bool isBeside = point.x() < strip.left() || point.x() > strip.right();
  const int32_t first = map_.slotAt(isBeside ? strip.left() : point.x() - kReach);
  const int32_t last = map_.slotAt(isBeside ? strip.right() : point.x() + kReach);
  int32_t found = isBeside ? -1 : map_.slotAt(point.x());
  if (const MapTrack* track = trackAt(point)) {
    drawing::Answer worst = drawing::Answer::Yes;
    for (const auto& [slot, answer] : track->exceptions) {
      if (slot < first || slot > last || answer <= worst) continue;
      worst = answer;
      found = slot;
    }
  } else {
    const std::vector<double> costs = costsOf(workspace_, map_.order);
    const auto costliest = std::max_element(costs.begin() + first, costs.begin() + last + 1);
    if (*costliest > 0) found = static_cast<int32_t>(costliest - costs.begin());
  }
  return found < 0 ? kNoNode : map_.order.nodes[found];
}

QString ModelMap::explain(QPointF point) const {
  const MapTrack* track = trackAt(point);
  if (track && !track->cannotLoad.isEmpty()) return track->cannotLoad;
  if (track && !map_.strip().contains(point)) {
    const char* role = track->isTarget ? "A runtime that you may ship to. Click for its findings."
                                       : "One of opscope's own backends. Its gaps do not keep a model from shipping.";
    return track->name + ": " + track->summary.reason + '\n' + role;
  }
  const NodeId node = nodeAt(point);
  if (node == kNoNode) return {};
  const Document& document = *workspace_.document();
  const StepTimes* times = workspace_.times().get();
  QStringList lines{displayText(document.graph->node(node).op),
                    displayText(drawing::ownName(document.graph->node(node)))};
  if (track) {
    const Badge badge = workspace_.columns().at(track->column).liveBadge(document, node, times);
    lines << badge.glyph() + ' ' + track->name + ": " + badge.reason;
  } else if (times && times->nodes[node].ms >= 0) {
    lines << timeText(times->nodes[node].ms) + "  " + times->nameOf(times->nodes[node].step);
  } else if (document.nodes[node].multiplyAdds > 0) {
    lines << countText(document.nodes[node].multiplyAdds) + " multiply-adds";
  }
  return lines.join('\n');
}

void ModelMap::showStretchAt(double x) {
  const int32_t slot = map_.slotAt(x);
  const auto after = std::ranges::upper_bound(map_.order.stretches, slot, {}, &RunningOrder::Stretch::first);
  canvas_.showRegion(std::prev(after)->name);
}

void ModelMap::mousePressEvent(QMouseEvent* event) {
  const QPointF point = event->position();
  const MapTrack* track = trackAt(point);
  const bool isInStrip = map_.strip().contains(point) && !map_.order.nodes.empty();
  if (track && track->isTarget && (!isInStrip || !track->cannotLoad.isEmpty())) return emit targetsWanted();
  if (isInStrip && map_.order.stretches.size() > 1 && map_.namesRow().contains(point)) return showStretchAt(point.x());
  const NodeId node = nodeAt(point);
  if (node == kNoNode) return;
  workspace_.select(node);
  canvas_.revealSelection();
}

void ModelMap::mouseMoveEvent(QMouseEvent* event) {
  const QPointF point = event->position();
  if (event->buttons() == Qt::LeftButton && map_.strip().contains(point)) workspace_.select(nodeAt(point));
  QToolTip::showText(event->globalPosition().toPoint(), plainTooltip(explain(point)), this);
}

}  // namespace opscope
