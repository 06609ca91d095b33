#include "core/drawing/card_painter.hpp"

#include <cmath>

#include "core/drawing/badges.hpp"

namespace opscope::drawing {
namespace {

constexpr double kRadius = 8;
constexpr Font kLargeFont{25, 600};
constexpr Font kTimeFont{12, 600};
constexpr double kSheetOffset = 4;

/// The end of a name says most: "…/block_3/conv".
std::string shortName(std::string_view name) {
  constexpr size_t kFits = 36;
  if (name.size() <= kFits) return std::string(name);
  const size_t slash = std::min(name.find('/', name.size() - kFits), name.rfind('/'));
  return slash == std::string_view::npos ? std::string(name) : "…" + std::string(name.substr(slash));
}

class CardPainter {
 public:
  CardPainter(const Painting& painting, const Palette& faded, const View& view, const Card& card)
      : surface_(painting.surface),
        scene_(painting.scene),
        annotations_(painting.annotations),
        card_(card),
        status_(statusOf(scene_, card, annotations_)),
        isSelected_(&card == view.selected),
        colors_(status_.isDimmed && !isSelected_ ? faded : painting.palette),
        color_(colorOf(card, status_, annotations_, painting.palette)),
        tileColor_(tileColorOf(card, status_, annotations_, painting.palette)),
        inner_(card.box.grown(-Card::kPadding, 0)) {}

  void paint(bool isDetailed) {
    surface_.beginItem(card_.group == kNoGroup ? node().name : scene_.grouping.groups[card_.group].path);
    if (card_.form == Card::Form::Connector) {
      paintFrame(card_.box.height / 2, colors_.hover);
      surface_.label(inner_, card_.title, kSmallFont, colors_.muted, Align::Center);
    } else if (card_.form == Card::Form::Terminal) {
      isDetailed ? paintTerminal() : paintFromAfar();
    } else {
      if (card_.form == Card::Form::Group) paintSheetBehind(isDetailed ? kSheetOffset : 3 * kSheetOffset);
      if (card_.isLoop) paintLoopArrow();
      isDetailed ? paintDetails() : paintFromAfar();
    }
    surface_.endItem();
  }

 private:
  const Node& node() const { return scene_.source.graph->node(card_.node); }
  bool isTinted() const { return status_.tint != kNoColor; }
  void fill(const Rect& box, double radius, Color color) { surface_.box(box, radius, color, {}); }

  Stroke outline() const {
    if (isSelected_) return {colors_.accent, 1.8};
    return status_.faults > 0 ? Stroke{colors_.bad, 1.4} : Stroke{blend(colors_.border, colors_.edge, 0.3)};
  }

  void paintFrame(double radius, Color color) {
    if (isSelected_) fill(card_.box.grown(4), radius + 4, withAlpha(colors_.accent, 0.25));
    surface_.box(card_.box, radius, color, outline());
  }

  void paintSheetBehind(double offset) {
    surface_.box(card_.box.moved(offset, offset), kRadius, blend(colors_.card, color_, 0.2),
                 {blend(colors_.border, color_, 0.5)});
  }

  /// From the card's right side back into it, within the room that edges leave beside a card.
  void paintLoopArrow() {
    const Color color = colors_.seriesAt(static_cast<size_t>(OpKind::Control));
    const Point start{card_.box.right(), card_.box.bottom() - 16};
    const Point tip{start.x, card_.box.y + 16};
    const PathPiece curve{PathPiece::Kind::Curve, {tip.x + 6, tip.y}, {start.x + 21, start.y}, {tip.x + 21, tip.y}};
    surface_.line({{PathPiece::Kind::Move, start}, curve}, {color, 2});
    surface_.triangle({tip, {tip.x + 7, tip.y - 4}, {tip.x + 7, tip.y + 4}}, color);
  }

  void paintButton(const Rect& box, std::string_view sign) {
    fill(box, 5, colors_.card);
    surface_.label(box, sign, {15, 500}, colors_.text, Align::Center);
  }

  void paintFromAfar() {
    const Color color = blend(colors_.card, tileColor_, 0.55);
    isSelected_ || status_.faults > 0 ? paintFrame(kRadius, color) : fill(card_.box, kRadius, color);
    std::string note = card_.members.empty() ? "" : std::to_string(card_.members.size()) + " nodes";
    if (status_.ms >= 0 && card_.hasBadges()) note = timeText(status_.ms);
    surface_.label(inner_.moved(0, note.empty() ? 0 : -16), card_.title, kLargeFont, colors_.text, Align::Center);
    surface_.label(inner_.moved(0, 16), note, {22, 400}, colors_.text, Align::Center);
  }

  void paintTitle(const Rect& line) {
    fill({line.x, line.center().y - 4, 8, 8}, 2.5, color_);
    surface_.label({line.x + 14, line.y, line.width - 14, line.height}, card_.title, kTitleFont, colors_.text,
                   Align::Left);
  }

  void paintTerminal() {
    paintFrame(card_.box.height / 2, blend(colors_.card, color_, isTinted() ? 0.3 : 0));
    const Rect right{inner_.center().x - 10, inner_.y, inner_.width / 2 + 10, inner_.height};
    const std::string note = card_.detail.empty() ? card_.shape : card_.shape + ", " + card_.detail;
    const double taken = surface_.label(right, note, kSmallFont, colors_.muted, Align::Right);
    paintTitle({inner_.x, inner_.y, inner_.width - taken - 6, inner_.height});
  }

  void paintDetails() {
    const Rect& box = card_.box;
    const bool isGroup = card_.form == Card::Form::Group;
    paintFrame(kRadius, blend(colors_.card, color_, isTinted() ? 0.1 : 0));
    const Rect band{box.x + 3, box.y + 3, box.width - 6, 24};
    fill(band, kRadius - 2.5, blend(colors_.card, color_, isTinted() ? 0.42 : 0.14));
    const bool canFold = isSelected_ && scene_.canFold(card_);
    const bool canUnfold = isGroup || (isSelected_ && card_.canUnfold());
    paintTitle({inner_.x, band.y, inner_.width - (canUnfold ? 20 : 0) - (canFold ? 20 : 0), band.height});
    if (canUnfold) paintButton(card_.unfoldBox(), "+");
    if (canFold) paintButton(card_.foldBox(), "−");
    const Rect detail{inner_.x, band.bottom() + 2, inner_.width, Card::kDetailHeight};
    surface_.label(detail, card_.detail, kSmallFont, colors_.muted, Align::Left);
    for (const ShownBadge& badge : badgesOf(scene_, card_, annotations_))
      badge.isTarget ? paintTarget(badge) : paintBackend(badge);
    paintFooter({inner_.x, box.bottom() - Card::kFooterHeight, inner_.width, Card::kFooterHeight - 3});
    paintShape();
  }

  /// Only an exception is loud.
  void paintTarget(const ShownBadge& badge) {
    const Color color = colorOf(badge.answer, colors_);
    const bool fails = badge.answer == Answer::No;
    fill(badge.box, 5, fails ? color : blend(colors_.card, color, badge.answer > Answer::Yes ? 0.2 : 0.08));
    surface_.label(badge.box, badge.text, kTagFont, fails ? colors_.card : color, Align::Center);
  }

  void paintBackend(const ShownBadge& badge) {
    if (badge.isRunning) surface_.box(badge.box.grown(-1), 5, kNoColor, {blend(colors_.card, colors_.accent, 0.6)});
    const Color color = badge.isRunning ? colors_.accent : badge.answer == Answer::No ? colors_.warning : colors_.muted;
    surface_.label(badge.box, badge.text, badge.isRunning ? kTagFont : kSmallFont, color, Align::Center);
  }

  /// Beside the edges that leave the card, on the side with more room.
  void paintShape() {
    constexpr double kGap = 7;
    constexpr double kNarrowest = 84;
    const Rect& box = card_.box;
    const Rect strip{box.x, box.bottom() + 2, box.width, Card::kShapeHeight};
    const std::string text = card_.isOutput ? "output  " + card_.shape : card_.shape;
    const Color color = card_.isOutput ? colors_.accent : blend(colors_.muted, colors_.text, 0.25);
    if (card_.lastExit == 0) {
      surface_.label(strip, text, kSmallFont, color, Align::Center);
      return;
    }
    const double left = card_.firstExit - box.x;
    const double right = box.right() - card_.lastExit;
    const double room = std::max({left, right, kNarrowest}) - kGap;
    const Rect side{left > right ? box.x : box.right() - room, strip.y, room, strip.height};
    // A fan of edges may leave no room, and then the text covers a part of it.
    if (std::max(left, right) < kNarrowest && !text.empty()) fill(side.grown(2, -2), 4, withAlpha(colors_.canvas, 0.9));
    surface_.label(side, text, kSmallFont, color, left > right ? Align::Right : Align::Left);
  }

  void paintFigure(Rect footer, const std::string& text, Color textColor, double fraction, Color barColor) {
    constexpr double kHeight = 5;
    const double taken = surface_.label(footer, text, kTimeFont, textColor, Align::Right);
    Rect bar{footer.x, footer.center().y - kHeight / 2, footer.width - std::max(taken + 8, 64.0), kHeight};
    if (bar.width < kHeight) return;
    fill(bar, kHeight / 2, colors_.hover);
    bar.width = std::max(kHeight, bar.width * std::min(fraction, 1.0));
    if (fraction > 0) fill(bar, kHeight / 2, barColor);
  }

  void paintFooter(const Rect& footer) {
    if (const Mark* mark = status_.mark) {
      const Color color = mark->isWrong ? colors_.bad : colors_.good;
      return paintFigure(footer, mark->text, color, mark->severity, color);
    }
    if (status_.isPlanned) return paintTime(footer);
    const std::string fault = faultText();
    if (!fault.empty()) {
      surface_.label(footer, "✗ " + fault, kTagFont, colors_.bad, Align::Left);
      return;
    }
    const bool isFolded = card_.form == Card::Form::Op && scene_.source.nodes[card_.node].isFolded;
    const std::string_view name = card_.group == kNoGroup ? ownName(node()) : scene_.grouping.groups[card_.group].path;
    surface_.label(footer, isFolded ? "folded at load" : shortName(name), kSmallFont, colors_.muted, Align::Left);
  }

  /// A target's fault is spelled out, since it may lie in a constant operand, which has no card.
  std::string faultText() const {
    if (status_.faults == 0) return {};
    if (card_.form == Card::Form::Group)
      return std::to_string(status_.faults) + (status_.faults == 1 ? " node fails" : " nodes fail");
    if (const std::string& problem = scene_.source.nodes[card_.node].problem; !problem.empty()) return problem;
    for (const Column& column : annotations_.columns) {
      if (const auto cause = column.causes.find(card_.node); cause != column.causes.end()) return cause->second.text;
    }
    return {};
  }

  std::string_view slowRank() const {
    constexpr std::array kRanks{"slowest", "2nd slowest", "3rd slowest"};
    for (size_t rank = 0; rank < std::min(kRanks.size(), annotations_.slowest.size()); ++rank) {
      if (annotations_.slowest[rank].lead == card_.node) return kRanks[rank];
    }
    return {};
  }

  void paintTime(Rect footer) {
    const auto tag = [&](const std::string& text, Color color) {
      const double taken = surface_.label(footer, text, kTagFont, color, Align::Left) + 8;
      footer = {footer.x + taken, footer.y, footer.width - taken, footer.height};
    };
    if (status_.fellBack) tag("↪ fell back", colors_.warning);
    const auto leadsAStep = [&](NodeId id) { return annotations_.timeOf(id).lead == id; };
    if (status_.ms < 0 && std::ranges::none_of(card_.nodes(), leadsAStep)) {
      NodeId lead = kNoNode;
      for (const NodeId id : card_.nodes()) lead = std::max(lead, annotations_.timeOf(id).lead);
      return tag("↑ fused into " + scene_.source.graph->node(lead).op, colors_.muted);
    }
    // A scope is measured against the whole model, and a step against the slowest one.
    const bool isScope = card_.group != kNoGroup && scene_.grouping.groups[card_.group].kind != Group::Kind::Step;
    const double whole = isScope ? annotations_.totalMs : annotations_.slowestMs;
    const double fraction = whole > 0 ? status_.ms / whole : 0;
    const int32_t fused = annotations_.timeOf(card_.node).fusedNodes;
    if (isScope && status_.ms >= 0) tag(std::to_string(std::lround(100 * fraction)) + '%', colors_.muted);
    if (const std::string_view rank = slowRank(); !isScope && !rank.empty()) tag(std::string(rank), colors_.heat(1));
    if (!isScope && fused > 0) tag(std::to_string(fused + 1) + " fused", colors_.muted);
    if (status_.ms < 0) return paintFigure(footer, "idle", colors_.muted, 0, kNoColor);
    paintFigure(footer, timeText(status_.ms), colors_.text, fraction, colors_.heat(fraction));
  }

  Surface& surface_;
  const Scene& scene_;
  const Annotations& annotations_;
  const Card& card_;
  CardStatus status_;
  bool isSelected_;
  const Palette& colors_;
  Color color_;
  Color tileColor_;
  Rect inner_;
};

}  // namespace

void paintCard(const Painting& painting, const Palette& faded, const View& view, const Card& card) {
  CardPainter(painting, faded, view, card).paint(view.zoom >= View::kDetailZoom);
}

}  // namespace opscope::drawing
