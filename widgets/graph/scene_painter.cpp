#include "widgets/graph/scene_painter.hpp"

#include <QPainter>
#include <QPainterPath>

#include "widgets/state/text.hpp"
#include "widgets/theme/parts.hpp"

namespace opscope {
namespace {

constexpr double kFullDetailZoom = 0.55;
constexpr double kTitlesZoom = 0.2;
constexpr double kEdgesZoom = 0.03;
constexpr double kRadius = 8;
constexpr double kRegionTint = 0.045;

QPainterPath curveThrough(const QPolygonF& points) {
  QPainterPath path(points.front());
  for (qsizetype i = 1; i < points.size(); ++i) {
    const QPointF from = points[i - 1];
    const QPointF to = points[i];
    const double middle = (from.y() + to.y()) / 2;
    path.cubicTo({from.x(), middle}, {to.x(), middle}, to);
  }
  return path;
}

class ScenePainter {
 public:
  ScenePainter(QPainter& painter, const Scene& scene, const Annotations& annotations, const Theme& colors,
               const QRectF& visible, double zoom)
      : painter_(painter),
        scene_(scene),
        annotations_(annotations),
        colors_(colors),
        visible_(visible),
        zoom_(zoom),
        selected_(scene.cardFor(annotations.selection)) {}

  void paint() {
    painter_.setRenderHint(QPainter::Antialiasing, zoom_ >= kTitlesZoom);
    for (size_t i = 0; i < scene_.regions.size(); ++i) paintRegion(scene_.regions[i], colors_.seriesAt(i));
    if (zoom_ < kTitlesZoom) return paintOverview();
    for (const Edge& edge : scene_.edges) {
      if (edge.bounds.intersects(visible_)) paintEdge(edge);
    }
    for (const Card& card : scene_.cards) {
      if (card.box.intersects(visible_)) paintCard(card);
    }
    for (size_t i = 0; i < scene_.regions.size(); ++i) paintRegionHeader(i);
  }

 private:
  NodeTime timeOf(const Card& card) const {
    return annotations_.times && card.form == Card::Form::Op ? annotations_.times->nodes[card.node] : NodeTime{};
  }
  /// Null where the card has none.
  const NodeMark* markOf(const Card& card) const {
    const bool isMarked = !annotations_.marks.empty() && card.form == Card::Form::Op;
    return isMarked && !annotations_.marks[card.node].text.isEmpty() ? &annotations_.marks[card.node] : nullptr;
  }
  bool hasProblem(const Card& card) const {
    if (const NodeMark* mark = markOf(card); mark && mark->isWrong) return true;
    const auto fails = [&](const BadgeColumn& column) { return column.fails && column.fails(card.node); };
    return !scene_.document->nodes[card.node].problem.empty() || std::ranges::any_of(annotations_.columns, fails);
  }
  QColor colorOf(const Card& card) const {
    return hasProblem(card) ? colors_.bad : colors_.seriesAt(static_cast<size_t>(card.kind));
  }

  void paintRegion(const Region& region, const QColor& color) {
    if (!region.box.intersects(visible_)) return;
    // Cut to the view, since a dashed outline costs by its whole length.
    const QRectF box = region.box & visible_.adjusted(-40, -40, 40, 40);
    QPen pen(withAlpha(color, 0.45), 1, region.condition.isEmpty() ? Qt::SolidLine : Qt::DashLine);
    pen.setCosmetic(true);
    painter_.setPen(pen);
    painter_.setBrush(blend(colors_.canvas, color, kRegionTint));
    painter_.drawRoundedRect(box, 12, 12);
  }

  /// The header stays in view while any of its region does.
  void paintRegionHeader(size_t index) {
    const Region& region = scene_.regions[index];
    QRectF box = region.box & visible_;
    if (box.width() < 90 || box.height() < 2 * Region::kHeaderHeight) return;
    box = QRectF(box.topLeft(), QSizeF(box.width(), Region::kHeaderHeight)).adjusted(6, 6, -6, 0);
    const QColor& color = colors_.seriesAt(index);
    if (region.box.top() < visible_.top()) {
      painter_.fillRect(box.adjusted(0, -7, 0, -kRadius), blend(colors_.canvas, color, kRegionTint));
    }
    fillRounded(painter_, box, kRadius, blend(colors_.canvas, color, 0.16));
    const QRectF line(box.left() + 12, box.top() + 5, box.width() - 24, 18);
    drawLabel(painter_, line, QString("%1  ").arg(index + 1) + region.name, titleFont_, colors_.text);
    drawLabel(painter_, line.translated(0, 16), region.condition.isEmpty() ? "on every frame" : region.condition,
              smallFont_, blend(colors_.muted, color, 0.5));
  }

  void paintOverview() {
    if (zoom_ >= kEdgesZoom) {
      painter_.setPen(QPen(withAlpha(colors_.edge, 0.7), 0));
      for (const Edge& edge : scene_.edges) {
        if (edge.bounds.intersects(visible_)) painter_.drawPolyline(edge.points);
      }
    }
    const double pixel = 1 / zoom_;
    QPoint last(-1, -1);
    for (const Card& card : scene_.cards) {
      const QPoint place = (card.box.topLeft() * zoom_).toPoint();
      if (!card.box.intersects(visible_) || (place == last && !hasProblem(card))) continue;
      last = place;
      painter_.fillRect(QRectF(card.box.topLeft(), card.box.size().expandedTo({pixel, pixel})), colorOf(card));
    }
    if (!selected_) return;
    painter_.setPen(QPen(colors_.text, 2 * pixel));
    painter_.setBrush(Qt::NoBrush);
    painter_.drawRect(selected_->box.adjusted(-3 * pixel, -3 * pixel, 3 * pixel, 3 * pixel));
  }

  bool isFused(const Card& from, const Card& to) const {
    const NodeTime first = timeOf(from);
    return first.step >= 0 && first.lead == timeOf(to).lead;
  }

  void paintEdge(const Edge& edge) {
    if (edge.points.size() < 2) return;
    const Card& from = scene_.cards[edge.from];
    const Card& to = scene_.cards[edge.to];
    const QPainterPath path = curveThrough(edge.points);
    if (isFused(from, to)) {
      painter_.strokePath(path, QPen(withAlpha(colors_.accent, 0.28), 14, Qt::SolidLine, Qt::FlatCap));
    }
    const bool isLit = &from == selected_ || &to == selected_;
    const QColor& color = isLit ? colors_.accent : colors_.edge;
    painter_.strokePath(path, QPen(color, isLit ? 2 : 1.3, edge.isControl ? Qt::DashLine : Qt::SolidLine, Qt::FlatCap));
    const QPointF tip = edge.points.back();
    const double back = tip.y() <= to.box.center().y() ? -6 : 6;
    const std::array<QPointF, 3> head{tip, tip + QPointF(-3.5, back), tip + QPointF(3.5, back)};
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(color);
    painter_.drawConvexPolygon(head.data(), head.size());
  }

  void paintFrame(const Card& card, double radius, const QColor& fill) {
    const bool isSelected = &card == selected_;
    if (isSelected) fillRounded(painter_, card.box.adjusted(-4, -4, 4, 4), radius + 4, withAlpha(colors_.accent, 0.25));
    const QColor outline = hasProblem(card) ? colors_.bad : blend(colors_.border, colors_.edge, 0.3);
    painter_.setPen(isSelected ? QPen(colors_.accent, 1.8) : QPen(outline, 1));
    painter_.setBrush(fill);
    painter_.drawRoundedRect(card.box, radius, radius);
  }

  void paintCard(const Card& card) {
    const QRectF inner = card.box.adjusted(Card::kPadding, 0, -Card::kPadding, 0);
    if (card.form == Card::Form::Connector) {
      paintFrame(card, card.box.height() / 2, colors_.hover);
      drawLabel(painter_, inner, card.title, smallFont_, colors_.muted, Qt::AlignHCenter);
    } else if (card.form == Card::Form::Terminal) {
      paintFrame(card, card.box.height() / 2, colors_.card);
      paintTitle(card, inner);
    } else if (zoom_ < kFullDetailZoom) {
      paintFrame(card, kRadius, blend(colors_.card, colorOf(card), 0.25));
      drawLabel(painter_, inner, card.title, largeFont_, colors_.text, Qt::AlignHCenter);
    } else {
      paintFrame(card, kRadius, colors_.card);
      paintOp(card, inner);
    }
  }

  void paintTitle(const Card& card, const QRectF& inner) {
    QRectF line(inner.left(), inner.top(), inner.width(), Card::kTitleHeight);
    fillRounded(painter_, {line.left(), line.center().y() - 4, 8, 8}, 2.5, colorOf(card));
    line.setLeft(line.left() + 14);
    const bool hasSecondLine = !card.constants.isEmpty();
    const double wanted = QFontMetricsF(titleFont_).horizontalAdvance(card.title) + 8;
    const bool isCrowded = wanted + QFontMetricsF(smallFont_).horizontalAdvance(card.shape) > line.width();
    const QRectF second(inner.left(), line.bottom() - 5, inner.width(), Card::kConstantsHeight);
    const bool shapeGoesBelow = isCrowded && hasSecondLine;
    const QRectF shapeLine = shapeGoesBelow ? second : line;
    const double taken = drawLabel(painter_, shapeLine.adjusted(shapeLine.width() / 2 - 10, 0, 0, 0), card.shape,
                                   smallFont_, blend(colors_.muted, colors_.text, 0.4), Qt::AlignRight) +
                         6;
    drawLabel(painter_, line.adjusted(0, 0, shapeGoesBelow ? 0 : -taken, 0), card.title, titleFont_, colors_.text);
    if (!hasSecondLine) return;
    drawLabel(painter_, second.adjusted(0, 0, shapeGoesBelow ? -taken : 0, 0), "const  " + card.constants, smallFont_,
              colors_.muted);
  }

  void paintOp(const Card& card, const QRectF& inner) {
    paintTitle(card, inner);
    const NodeTime time = timeOf(card);
    for (int i = 0; i < std::min<int64_t>(scene_.badgeCount, std::ssize(annotations_.columns)); ++i) {
      const BadgeColumn& column = annotations_.columns[i];
      paintBadge(card.badgeBox(i), column.label, column.liveBadge(*scene_.document, card.node, annotations_.times));
    }
    const QRectF footer(inner.left(), inner.bottom() - Card::kFooterHeight, inner.width(), Card::kFooterHeight - 3);
    if (const NodeMark* mark = markOf(card)) return paintMark(*mark, footer);
    time.step >= 0 ? paintTime(card, time, footer) : paintRemark(card, footer);
  }

  void paintMark(const NodeMark& mark, const QRectF& footer) {
    const QColor& color = mark.isWrong ? colors_.bad : colors_.good;
    drawLabel(painter_, footer, mark.text, timeFont_, color, Qt::AlignRight);
    drawMeter(painter_, {footer.left(), footer.center().y() - 2.5, footer.width() - 90, 5}, mark.severity, color,
              colors_.hover);
  }

  void paintBadge(const QRectF& box, const QString& label, const Badge& badge) {
    const QColor color = badge.color(colors_);
    fillRounded(painter_, box, 5, badge.isRunning ? color : blend(colors_.card, color, 0.12));
    drawLabel(painter_, box, badge.glyph() + ' ' + label, badgeFont_, badge.isRunning ? colors_.card : color,
              Qt::AlignHCenter);
  }

  /// The footer of a card that no step covers.
  void paintRemark(const Card& card, const QRectF& footer) {
    const NodeReport& report = scene_.document->nodes[card.node];
    if (!report.problem.empty()) {
      drawLabel(painter_, footer, "✗ " + displayText(report.problem), smallFont_, colors_.bad);
      return;
    }
    // A target's fault is spelled out, since it may lie in a folded node, which has no card.
    for (const BadgeColumn& column : annotations_.columns) {
      if (!column.fails || !column.fails(card.node)) continue;
      const QString cause = column.badge(*scene_.document, card.node).reason.section('\n', 0, 0);
      drawLabel(painter_, footer, "✗ " + cause, badgeFont_, colors_.bad);
      return;
    }
    const QString name = displayText(scene_.document->graph->node(card.node).name);
    drawLabel(painter_, footer, report.folded ? "folded at load" : name, smallFont_, colors_.muted);
  }

  void paintTime(const Card& card, const NodeTime& time, QRectF footer) {
    const auto tag = [&](const QString& text, const QColor& color) {
      footer.setLeft(footer.left() + drawLabel(painter_, footer, text, badgeFont_, color) + 8);
    };
    if (time.fellBack) tag("↪ fell back", colors_.warning);
    if (time.lead != card.node) {
      return tag("↑ fused into " + displayText(scene_.document->graph->node(time.lead).op), colors_.accent);
    }
    if (time.fusedNodes > 0) tag(QString("%1 fused").arg(time.fusedNodes + 1), colors_.accent);
    const bool isRunning = time.ms >= 0;
    drawLabel(painter_, footer, isRunning ? timeText(time.ms) : "idle", timeFont_,
              isRunning ? colors_.text : colors_.muted, Qt::AlignRight);
    const double fraction = time.ms / annotations_.times->slowestMs;
    drawMeter(painter_, {footer.left(), footer.center().y() - 2.5, footer.width() - 64, 5}, fraction,
              colors_.heat(fraction), colors_.hover);
  }

  QPainter& painter_;
  const Scene& scene_;
  const Annotations& annotations_;
  const Theme& colors_;
  QRectF visible_;
  double zoom_;
  const Card* selected_;
  QFont largeFont_ = paintFont(24, QFont::DemiBold);
  QFont titleFont_ = paintFont(13, QFont::DemiBold);
  QFont timeFont_ = paintFont(12, QFont::DemiBold);
  QFont badgeFont_ = paintFont(11, QFont::Medium);
  QFont smallFont_ = paintFont(11);
};

}  // namespace

void paintScene(QPainter& painter, const Scene& scene, const Annotations& annotations, const Theme& colors,
                const QRectF& visible, double zoom) {
  painter.save();
  ScenePainter(painter, scene, annotations, colors, visible, zoom).paint();
  painter.restore();
}

}  // namespace opscope
