#include "widgets/graph/graph_input.hpp"

#include <QMouseEvent>
#include <QToolTip>
#include <cmath>

#include "widgets/state/text.hpp"

namespace opscope {
namespace {

constexpr double kDragThreshold = 4;

const Card* nearest(const Scene& scene, QPointF point, const std::function<bool(const Card&)>& qualifies) {
  const Card* best = nullptr;
  const auto distance = [&](const Card& card) { return (card.box.center() - point).manhattanLength(); };
  for (const Card& card : scene.cards) {
    if (qualifies(card) && (!best || distance(card) < distance(*best))) best = &card;
  }
  return best;
}

const Card* alongEdge(const Scene& scene, const Card& from, bool downward) {
  std::vector<bool> isLinked(scene.cards.size());
  for (const Edge& edge : scene.edges) {
    if (&scene.cards[downward ? edge.from : edge.to] == &from) isLinked[downward ? edge.to : edge.from] = true;
  }
  return nearest(scene, from.box.center(), [&](const Card& card) { return isLinked[&card - scene.cards.data()]; });
}

const Card* beside(const Scene& scene, const Card& from, bool rightward) {
  return nearest(scene, from.box.center(), [&](const Card& card) {
    return card.form != Card::Form::Connector &&
           (rightward ? card.box.left() > from.box.right() : card.box.right() < from.box.left());
  });
}

}  // namespace

QString explainPoint(const Scene& scene, const Workspace& workspace, QPointF point) {
  const Card* card = scene.cardAt(point);
  if (!card) return {};
  const Document& document = *scene.document;
  for (int i = 0; card->form == Card::Form::Op && i < std::ssize(workspace.columns()); ++i) {
    if (!card->badgeBox(i).contains(point)) continue;
    const BadgeColumn& column = workspace.columns()[i];
    const Badge badge = column.liveBadge(document, card->node, workspace.times().get());
    return badge.glyph() + ' ' + displayText(column.name) + ": " + badge.reason;
  }
  const Node& node = document.graph->node(card->node);
  QStringList lines{displayText(node.op), displayText(node.name), displayText(document.nodes[card->node].problem)};
  if (const auto& times = workspace.times(); times && times->nodes[card->node].step >= 0) {
    const StepInfo& step = (*times->steps)[times->nodes[card->node].step];
    lines << "Runs on " + displayText(step.backend) + " as " + displayText(step.kernel);
    if (!step.fallbackReason.empty()) lines << "Fell back: " + displayText(step.fallbackReason);
  }
  lines.removeAll(QString());
  return lines.join('\n');
}

GraphInput::GraphInput(GraphCanvas& canvas, Workspace& workspace)
    : QObject(&canvas), canvas_(canvas), workspace_(workspace) {
  canvas.installEventFilter(this);
}

bool GraphInput::eventFilter(QObject* /*watched*/, QEvent* event) {
  switch (event->type()) {
    case QEvent::MouseButtonPress:
    case QEvent::MouseButtonDblClick:
    case QEvent::MouseMove:
    case QEvent::MouseButtonRelease: useMouse(*static_cast<QMouseEvent*>(event)); return true;
    case QEvent::Wheel: useWheel(*static_cast<QWheelEvent*>(event)); return true;
    case QEvent::KeyPress: return useKey(*static_cast<QKeyEvent*>(event));
    case QEvent::NativeGesture: {
      const auto* gesture = static_cast<QNativeGestureEvent*>(event);
      if (gesture->gestureType() == Qt::ZoomNativeGesture) canvas_.zoomBy(1 + gesture->value(), gesture->position());
      return true;
    }
    case QEvent::ToolTip: {
      if (!canvas_.scene()) return false;
      const auto* help = static_cast<QHelpEvent*>(event);
      const QString text = explainPoint(*canvas_.scene(), workspace_, canvas_.toScene(help->pos()));
      QToolTip::showText(help->globalPos(), plainTooltip(text), &canvas_);
      return true;
    }
    default: return false;
  }
}

void GraphInput::useMouse(const QMouseEvent& event) {
  const QPointF point = event.position();
  if (event.type() == QEvent::MouseMove) {
    if (!event.buttons() || (!isDragging_ && (point - grip_).manhattanLength() < kDragThreshold)) return;
    isDragging_ = true;
    canvas_.setCursor(Qt::ClosedHandCursor);
    canvas_.panBy(point - std::exchange(grip_, point));
  } else if (event.type() == QEvent::MouseButtonRelease) {
    canvas_.unsetCursor();
    if (std::exchange(isDragging_, false) || event.button() != Qt::LeftButton || !canvas_.scene()) return;
    const Card* card = canvas_.scene()->cardAt(canvas_.toScene(point));
    workspace_.select(card ? card->node : kNoNode);
  } else {
    grip_ = point;
    const double closer = GraphCanvas::kReadableZoom / canvas_.zoom();
    if (event.type() == QEvent::MouseButtonDblClick && closer > 1) canvas_.zoomBy(closer, point);
  }
}

void GraphInput::useWheel(const QWheelEvent& event) {
  const QPointF turn = event.angleDelta();
  if (event.modifiers().testFlag(Qt::ControlModifier))
    return canvas_.zoomBy(std::pow(1.0018, turn.y()), event.position());
  const QPointF move = event.pixelDelta().isNull() ? turn : QPointF(event.pixelDelta());
  canvas_.panBy(event.modifiers().testFlag(Qt::ShiftModifier) ? QPointF(move.y(), move.x()) : move);
}

bool GraphInput::useKey(const QKeyEvent& event) {
  const double page = 0.8 * canvas_.height();
  switch (event.key()) {
    case Qt::Key_Up:
    case Qt::Key_Down:
    case Qt::Key_Left:
    case Qt::Key_Right: walk(event.key()); return true;
    case Qt::Key_PageUp: canvas_.panBy({0, page}); return true;
    case Qt::Key_PageDown: canvas_.panBy({0, -page}); return true;
    case Qt::Key_Home: canvas_.showStart(); return true;
    case Qt::Key_Escape: workspace_.select(kNoNode); return true;
    default: return false;
  }
}

void GraphInput::walk(int key) {
  const Scene* scene = canvas_.scene();
  if (!scene) return;
  const Card* next = nullptr;
  if (const Card* from = canvas_.selectedCard(); !from) {
    next = nearest(*scene, canvas_.visibleRect().center(),
                   [](const Card& card) { return card.form != Card::Form::Connector; });
  } else if (key == Qt::Key_Up || key == Qt::Key_Down) {
    next = alongEdge(*scene, *from, key == Qt::Key_Down);
  } else {
    next = beside(*scene, *from, key == Qt::Key_Right);
  }
  if (next) workspace_.select(next->node);
}

}  // namespace opscope
