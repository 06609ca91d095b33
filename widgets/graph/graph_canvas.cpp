#include "widgets/graph/graph_canvas.hpp"

#include <QPainter>

#include <QResizeEvent>
#include "core/drawing/painter.hpp"
#include "widgets/graph/scene_keeper.hpp"
#include "widgets/graph/scene_surface.hpp"
#include "widgets/theme/parts.hpp"
#include "widgets/theme/theme.hpp"

namespace opscope {
namespace {

constexpr double kLargestZoom = 4;
constexpr double kSmallestZoom = 0.25;  // unless the whole graph needs less
constexpr double kMargin = 14;

const Card* highestCard(const Scene& scene, const drawing::Rect& area) {
  const Card* highest = nullptr;
  for (const int32_t index : scene.cardIndex.within(area)) {
    const Card& card = scene.cards[index];
    if (card.form != Card::Form::Connector && (!highest || card.box.y < highest->box.y)) highest = &card;
  }
  return highest;
}

}  // namespace

GraphCanvas::GraphCanvas(Workspace& workspace)
    : workspace_(workspace),
      keeper_(std::make_unique<SceneKeeper>(workspace)),
      labels_(std::make_unique<LabelCache>()) {
  setAccessibleName("Op graph");
  setFocusPolicy(Qt::StrongFocus);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setMinimumSize(320, 160);
  connect(&workspace, &Workspace::documentChanged, this, qOverload<>(&QWidget::update));
  connect(keeper_.get(), &SceneKeeper::sceneReplaced, this, &GraphCanvas::followScene);
  connect(keeper_.get(), &SceneKeeper::selectionMoved, this, &GraphCanvas::revealSelection);
  connect(keeper_.get(), &SceneKeeper::colorsChanged, this, qOverload<>(&QWidget::update));
  connect(keeper_.get(), &SceneKeeper::timesChanged, this, [this] {
    if (focus_ == Focus::Start) followSlowestStep();
    update();
  });
}

GraphCanvas::~GraphCanvas() = default;

const Scene* GraphCanvas::scene() const { return keeper_->scene().get(); }

const Card* GraphCanvas::selectedCard() const { return keeper_->selectedCard(); }

bool GraphCanvas::showsTimeTiles() const {
  return zoom_ < drawing::View::kDetailZoom && keeper_->annotations().slowestMs > 0;
}

void GraphCanvas::choose(const Card* card) { keeper_->choose(card); }

void GraphCanvas::followScene(const Scene* before) {
  emit sceneChanged();
  update();
  if (!scene()) return;
  if (before) return focus_ == Focus::None ? keepInPlace(*before) : keepFocus();
  showStart();
  revealSelection();
}

void GraphCanvas::keepFocus() {
  if (!scene() || focus_ == Focus::None) return;
  if (focus_ == Focus::Whole) {
    const double zoom = fittingZoom();
    return setView(toQt(scene()->bounds.center()) - QRectF(rect()).center() / zoom, zoom);
  }
  const bool isPipeline = !scene()->document->sections.empty() && !scene()->regions.empty();
  // Until it has times, a pipeline shows its last stage, since the earlier ones idle while a hand is followed.
  isPipeline ? showTop(toQt(scene()->regions.back().box), toQt(scene()->regions.back().entry))
             : showTop(toQt(scene()->bounds), toQt(scene()->entry));
  followed_ = kNoNode;
  followSlowestStep();
}

/// Two steps of about the same time must not pull the view to and fro, once the figures have settled.
void GraphCanvas::followSlowestStep() {
  constexpr double kBelowHeader = 105;
  constexpr int kSettledAfter = 12;
  const double clearLead = ++timesSeen_ > kSettledAfter ? 1.03 : 1;
  const std::vector<drawing::SlowStep>& slowest = keeper_->annotations().slowest;
  if (!scene() || scene()->document->sections.empty() || slowest.empty()) return;
  const Card* card = scene()->cardFor(slowest.front().lead);
  if (!card || slowest.front().ms <= clearLead * keeper_->annotations().timeOf(followed_).ms) return;
  followed_ = slowest.front().lead;
  setView(toQt(card->box.center()) - QPointF(width() / 2.0, std::max(height() / 3.0, kBelowHeader)) / kReadableZoom,
          kReadableZoom);
}

/// Holds the selected card still on the screen while the others move, or else the highest one in view.
void GraphCanvas::keepInPlace(const Scene& before) {
  const NodeId selection = workspace_.selection();
  NodeId node = selection == kNoNode && selectedCard() ? selectedCard()->node : selection;
  const Card* anchor = before.cardFor(node);
  const drawing::Rect visible = fromQt(visibleRect());
  const bool followsSelection = anchor && anchor->box.intersects(visible);
  if (!followsSelection) {
    anchor = highestCard(before, visible);
    node = anchor ? anchor->node : kNoNode;
  }
  const Card* moved = scene()->cardFor(node);
  const QPointF shift = moved ? toQt(moved->box).topLeft() - toQt(anchor->box).topLeft() : QPointF();
  setView(corner_ + shift, std::max(zoom_, std::min(fittingZoom(), kSmallestZoom)));
  const bool hasNewCard =
      selectedCard() && selectedCard()->isUnfolded && before.hostOf[selectedCard()->node] != selectedCard()->node;
  if ((followsSelection && !shift.isNull()) || hasNewCard) revealSelection();
}

double GraphCanvas::fittingZoom() const {
  if (!scene() || scene()->bounds.isEmpty()) return 1;
  return std::min(
      {(width() - 2 * kMargin) / scene()->bounds.width, (height() - 2 * kMargin) / scene()->bounds.height, 1.0});
}

void GraphCanvas::setView(QPointF corner, double zoom) {
  if (!scene()) return;
  zoom_ = zoom;
  // Some of the graph always stays in sight.
  const QSizeF reach = QSizeF(size()) / zoom_;
  const QRectF bounds = toQt(scene()->bounds);
  corner_ = {std::clamp(corner.x(), bounds.left() - 0.85 * reach.width(), bounds.right() - 0.15 * reach.width()),
             std::clamp(corner.y(), bounds.top() - 0.85 * reach.height(), bounds.bottom() - 0.15 * reach.height())};
  update();
  emit viewChanged();
}

void GraphCanvas::moveView(QPointF corner, double zoom) {
  focus_ = Focus::None;
  setView(corner, zoom);
}

void GraphCanvas::zoomBy(double factor, QPointF anchor) {
  const double zoom = std::clamp(zoom_ * factor, std::min(fittingZoom(), kSmallestZoom), kLargestZoom);
  moveView(toScene(anchor) - anchor / zoom, zoom);
}

void GraphCanvas::centerOn(QPointF point) { moveView(point - QRectF(rect()).center() / zoom_, zoom_); }

void GraphCanvas::showAll() {
  focus_ = Focus::Whole;
  if (!keeper_->setWrapping((width() - 2 * kMargin) / (height() - 2 * kMargin))) keepFocus();
}

void GraphCanvas::showStart() {
  focus_ = Focus::Start;
  timesSeen_ = 0;
  if (!keeper_->setWrapping(0)) keepFocus();
}

void GraphCanvas::showRegion(const std::string& name) {
  if (!scene()) return;
  const auto region = std::ranges::find(scene()->regions, name, &Region::name);
  if (region == scene()->regions.end()) return showStart();
  focus_ = Focus::None;
  showTop(toQt(region->box), toQt(region->entry));
}

void GraphCanvas::showTop(const QRectF& box, QPointF entry) {
  const double reach = width() / kReadableZoom;
  const double spare = box.width() + 2 * kMargin - reach;
  const double left = box.left() - kMargin;
  const double x = spare > 0 ? std::clamp(entry.x() - reach / 2, left, left + spare) : left + spare / 2;
  setView({x, box.top() - kMargin}, kReadableZoom);
}

void GraphCanvas::revealSelection() {
  update();
  const Card* card = selectedCard();
  if (!card && scene()) card = scene()->cardFor(workspace_.selection());  // the place where it is being unfolded
  if (!card) return;
  if (focus_ == Focus::Start) focus_ = Focus::None;
  if (visibleRect().contains(toQt(card->box))) return;
  zoom_ = std::max(zoom_, kReadableZoom);
  centerOn(toQt(card->box.center()));
}

void GraphCanvas::resizeEvent(QResizeEvent* event) {
  // The middle stays where it is, since a view's panels may take half of the width at once.
  const QSizeF growth = event->oldSize().isValid() ? event->size() - event->oldSize() : QSize(0, 0);
  corner_.rx() -= growth.width() / 2 / zoom_;
  focus_ == Focus::Whole ? showAll() : keepFocus();
  emit viewChanged();
}

void GraphCanvas::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), theme().canvas);
  if (!scene() || scene()->cards.empty()) {
    const char* text = scene()                 ? "This model has no nodes."
                       : workspace_.document() ? "Laying out the graph…"
                                               : "Drop a model here, or choose File > Open.";
    drawLabel(painter, rect(), text, paintFont(14), theme().muted, Qt::AlignHCenter);
    return;
  }
  painter.scale(zoom_, zoom_);
  painter.translate(-corner_);
  SceneSurface surface(painter, *labels_);
  const drawing::Palette palette = graphPalette(theme());
  const drawing::Painting painting{surface, *scene(), keeper_->annotations(), palette};
  const drawing::View view{fromQt(visibleRect()), zoom_, selectedCard(), true};
  drawing::paintScene(painting, view);
  painter.resetTransform();
  drawing::paintLandmarks(painting, view);
  drawing::paintCallouts(painting, view);
}

}  // namespace opscope
