#include "widgets/graph/graph_input.hpp"

#include <QMouseEvent>
#include <QToolTip>
#include <cmath>

#include "core/drawing/badges.hpp"
#include "core/drawing/painter.hpp"
#include "widgets/graph/scene_keeper.hpp"
#include "widgets/state/text.hpp"

namespace opscope {
namespace {

constexpr double kDragThreshold = 4;

const Card* nearest(const Scene& scene, drawing::Point point, const std::function<bool(const Card&)>& qualifies) {
  const Card* best = nullptr;
  const auto distance = [&](const Card& card) { return (toQt(card.box.center()) - toQt(point)).manhattanLength(); };
  for (const Card& card : scene.cards) {
    if (qualifies(card) && (!best || distance(card) < distance(*best))) best = &card;
  }
  return best;
}

const Card* alongEdge(const Scene& scene, const Card& from, bool downward) {
  std::vector<bool> isLinked(scene.cards.size());
  for (const Edge& edge : scene.edges) {
    if (&scene.cards[downward ? edge.from : edge.to] == &from && edge.from != edge.to)
      isLinked[downward ? edge.to : edge.from] = true;
  }
  return nearest(scene, from.box.center(), [&](const Card& card) { return isLinked[&card - scene.cards.data()]; });
}

const Card* beside(const Scene& scene, const Card& from, bool rightward) {
  return nearest(scene, from.box.center(), [&](const Card& card) {
    return card.form != Card::Form::Connector &&
           (rightward ? card.box.x > from.box.right() : card.box.right() < from.box.x);
  });
}

/// Among a group's nodes, one that gives the answer on its badge.
NodeId worstNode(const Card& card, const BadgeColumn& column, const Document& document, const StepTimes* times) {
  using enum Badge::State;
  constexpr std::array kBestFirst{NotNeeded, Yes, Elsewhere, Unknown, Suspect, No};
  return std::ranges::max(card.nodes(), {}, [&](NodeId node) {
    return std::ranges::find(kBestFirst, column.liveBadge(document, node, times).state);
  });
}

QString explainBadge(const Card& card, const BadgeColumn& column, const Document& document, const StepTimes* times) {
  const NodeId node = worstNode(card, column, document, times);
  const Badge badge = column.liveBadge(document, node, times);
  QString answer = badge.glyph() + ' ' + displayText(column.name) + ": " + badge.reason;
  if (!badge.evidence.isEmpty()) answer += '\n' + badge.evidence;
  if (card.form != Card::Form::Group) return answer;
  return answer + "\nThe worst of the group: " + displayText(document.graph->node(node).name);
}

QString whatFolds(const Scene& scene, const Card& card) {
  if (card.showsConstants) return "its constants into it";
  return card.isUnfolded ? "it into the node that reads it" : displayText(scene.groupAround(card)->path);
}

}  // namespace

QString explainPoint(const SceneKeeper& keeper, const Workspace& workspace, QPointF point) {
  const Scene& scene = *keeper.scene();
  const Card* card = scene.cardAt(fromQt(point));
  if (!card) return {};
  const Document& document = *scene.document;
  for (const drawing::ShownBadge& badge : badgesOf(scene, *card, keeper.annotations())) {
    if (!badge.box.contains(fromQt(point))) continue;
    QStringList answers;
    for (const int column : badge.columns) {
      if (column < std::ssize(workspace.columns()))
        answers << explainBadge(*card, workspace.columns()[column], document, workspace.times().get());
    }
    return answers.join('\n');
  }
  if (card->hasBadges() && scene.canFold(*card) && card->foldBox().contains(fromQt(point))) {
    return "Select the card, and − folds " + whatFolds(scene, *card);
  }
  if (card->form == Card::Form::Group) {
    const QString path = displayText(scene.grouping.groups[card->group].path);
    return path + '\n' + displayText(card->detail) + "\nDouble-click to unfold it.";
  }
  const Node& node = document.graph->node(card->node);
  QStringList lines{displayText(node.op), displayText(node.name), displayText(card->detail),
                    displayText(document.nodes[card->node].problem)};
  if (const auto& times = workspace.times(); times && times->nodes[card->node].step >= 0) {
    const StepInfo& step = (*times->steps)[times->nodes[card->node].step];
    lines << "Runs on " + displayText(step.backend) + " as " + displayText(step.kernel);
    if (!step.fallbackReason.empty()) lines << "Fell back: " + displayText(step.fallbackReason);
  }
  if (card->hidesConstants) lines << "Double-click to unfold its constants.";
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
      const QString text = explainPoint(canvas_.keeper(), workspace_, canvas_.toScene(help->pos()));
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
    // The release that ends a double click would choose whatever has moved under the pointer.
    if (!std::exchange(isDoubleClick_, false)) click(fromQt(canvas_.toScene(point)));
  } else {
    grip_ = point;
    isDoubleClick_ = event.type() == QEvent::MouseButtonDblClick && event.button() == Qt::LeftButton;
    if (isDoubleClick_) doubleClick(point);
  }
}

void GraphInput::click(drawing::Point point) {
  SceneKeeper& keeper = canvas_.keeper();
  const Card* card = canvas_.scene()->cardAt(point);
  const bool showsButtons = card && card->hasBadges() && canvas_.zoom() >= drawing::View::kDetailZoom;
  const bool isSelected = card == keeper.selectedCard();
  if (showsButtons && isSelected && card->foldBox().contains(point)) return keeper.foldSelection();
  const bool showsUnfold = showsButtons && (isSelected || card->form == Card::Form::Group);
  keeper.choose(card);
  if (showsUnfold && card->unfoldBox().contains(point)) keeper.unfoldSelection();
}

void GraphInput::doubleClick(QPointF pixel) {
  const Card* card = canvas_.scene() ? canvas_.scene()->cardAt(fromQt(canvas_.toScene(pixel))) : nullptr;
  const bool isGroup = card && card->form == Card::Form::Group;
  if (card && card->canUnfold() &&
      canvas_.zoom() >= (isGroup ? drawing::View::kTitleZoom : drawing::View::kDetailZoom)) {
    canvas_.choose(card);
    return canvas_.keeper().unfoldSelection();
  }
  const double closer = GraphCanvas::kReadableZoom / canvas_.zoom();
  if (closer > 1) canvas_.zoomBy(closer, pixel);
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
    case Qt::Key_Escape: canvas_.choose(nullptr); return true;
    case Qt::Key_Minus: canvas_.keeper().foldSelection(); return true;
    case Qt::Key_Plus:
    case Qt::Key_Return:
    case Qt::Key_Enter: canvas_.keeper().unfoldSelection(); return true;
    default: return false;
  }
}

void GraphInput::walk(int key) {
  const Scene* scene = canvas_.scene();
  if (!scene) return;
  const Card* next = nullptr;
  if (const Card* from = canvas_.selectedCard(); !from) {
    next = nearest(*scene, fromQt(canvas_.visibleRect().center()),
                   [](const Card& card) { return card.form != Card::Form::Connector; });
  } else if (key == Qt::Key_Up || key == Qt::Key_Down) {
    next = alongEdge(*scene, *from, key == Qt::Key_Down);
  } else {
    next = beside(*scene, *from, key == Qt::Key_Right);
  }
  if (next) canvas_.choose(next);
}

}  // namespace opscope
