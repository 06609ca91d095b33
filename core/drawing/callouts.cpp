#include <fmt/core.h>

#include <optional>

#include "core/drawing/card_painter.hpp"
#include "core/tensor/text.hpp"

namespace opscope::drawing {
namespace {

constexpr double kHeight = 20;
constexpr double kWidest = 380;
constexpr double kPadding = 7;
constexpr size_t kMostCauses = 8;

struct Callout {
  const Card* card = nullptr;
  std::string text;
  Color color = kNoColor;
};

/// An op that fails, on whichever targets.
struct Failure {
  const Card* card = nullptr;  ///< the first in view
  std::set<NodeId> nodes;
  std::vector<std::string> where;
};

bool isInView(const Card* card, const View& view) { return card && card->box.intersects(view.visible); }

std::vector<Callout> causesOf(const Painting& painting, const View& view) {
  const Scene& scene = painting.scene;
  std::map<std::string_view, Failure> failures;
  const auto add = [&](std::string_view op, NodeId node, const std::string& where) {
    const Card* card = scene.cardFor(node);
    if (!card || scene.hostOf[node] != node) return;  // its reader shows it
    Failure& failure = failures[op];
    failure.nodes.insert(node);
    if (!isInView(failure.card, view)) failure.card = card;
    if (std::ranges::count(failure.where, where) == 0) failure.where.push_back(where);
  };
  for (const Column& column : painting.annotations.columns) {
    for (const auto& [node, cause] : column.causes) add(cause.op, node, column.label);
  }
  for (NodeId id = 0; id < std::ssize(scene.source.nodes); ++id) {
    if (!scene.source.nodes[id].problem.empty()) add(scene.source.graph->node(id).op, id, "opscope");
  }
  std::vector<Callout> callouts;
  for (const auto& [op, failure] : failures) {
    if (!isInView(failure.card, view) || callouts.size() == kMostCauses) continue;
    const std::string count = failure.nodes.size() > 1 ? fmt::format(" ×{}", failure.nodes.size()) : "";
    callouts.push_back(
        {failure.card, fmt::format("✗ {}{} fails on {}", op, count, joined(failure.where)), painting.palette.bad});
  }
  return callouts;
}

std::vector<Callout> calloutsOf(const Painting& painting, const View& view) {
  std::vector<Callout> callouts = causesOf(painting, view);
  for (const SlowStep& step : painting.annotations.slowest) {
    const Card* card = painting.scene.cardFor(step.lead);
    const std::string text = timeText(step.ms) + ": " + step.name;
    if (isInView(card, view)) callouts.push_back({card, text, painting.palette.heat(1)});
  }
  return callouts;
}

/// The nearest free place for a label beside a card, on either side, and then ever further above and below.
std::optional<Rect> placeBeside(const Rect& card, double width, const Rect& page, const std::vector<Rect>& taken) {
  constexpr double kDistance = 12;
  constexpr int kMostRows = 16;
  for (int row = 0; row <= kMostRows; ++row) {
    const int rowsDown = row % 2 == 0 ? row / 2 : -(row + 1) / 2;
    const double top = card.center().y - kHeight / 2 + rowsDown * (kHeight + 3);
    const double pushedIn = std::max(std::min(card.center().x - width / 2, page.right() - width), 0.0);
    for (const double left : {card.right() + kDistance, card.x - kDistance - width, pushedIn}) {
      const Rect label{left, top, width, kHeight};
      const auto collides = [&](const Rect& other) { return other.intersects(label); };
      if (page.contains(label) && std::ranges::none_of(taken, collides)) return label;
    }
  }
  return std::nullopt;
}

void paintCallout(const Painting& painting, const Callout& callout, const Rect& card, const Rect& label) {
  Surface& surface = painting.surface;
  const Point end{std::clamp(card.center().x, label.x, label.right()), label.center().y};
  const Point start{std::clamp(end.x, card.x, card.right()), card.center().y};
  surface.line({{PathPiece::Kind::Move, start}, {PathPiece::Kind::Line, end}}, {callout.color, 1.5});
  surface.box(label, 5, blend(painting.palette.card, callout.color, 0.12), {callout.color});
  surface.label(label.grown(1 - kPadding, 0), callout.text, kTagFont, painting.palette.text, Align::Center);
}

/// Above the first piece of each region, where its header is too small to read.
void nameRegions(const Painting& painting, const View& view, std::vector<Rect>& taken) {
  constexpr size_t kMostNames = 40;
  for (const Region& region : painting.scene.regions) {
    if (region.isContinued || !region.box.intersects(view.visible) || taken.size() > kMostNames) continue;
    const Rect box = view.onScreen(region.box);
    const double width = painting.surface.label({0, 0, 160, kHeight}, region.name, kTagFont, kNoColor, Align::Left);
    const Rect label{box.x, std::max(box.y + Region::kHeaderHeight * view.zoom - 15, 0.0), width + 10, 15};
    if (std::ranges::any_of(taken, [&](const Rect& other) { return other.intersects(label); })) continue;
    taken.push_back(label);
    painting.surface.box(label, 4, blend(painting.palette.canvas, painting.palette.seriesAt(region.number), 0.3), {});
    painting.surface.label(label, region.name, kTagFont, painting.palette.text, Align::Center);
  }
}

}  // namespace

void paintCallouts(const Painting& painting, const View& view) {
  if (view.zoom >= View::kDetailZoom) return;
  std::vector<Rect> taken;
  if (view.zoom < View::kTitleZoom) nameRegions(painting, view, taken);
  const std::vector<Callout> callouts = calloutsOf(painting, view);
  for (const Callout& callout : callouts) taken.push_back(view.onScreen(callout.card->box));
  for (const Callout& callout : callouts) {
    // Painting a label without a colour measures it.
    const double width =
        painting.surface.label({0, 0, kWidest, kHeight}, callout.text, kTagFont, kNoColor, Align::Left);
    const Rect card = view.onScreen(callout.card->box);
    const std::optional<Rect> label = placeBeside(card, width + 2 * kPadding, view.onScreen(view.visible), taken);
    if (!label) continue;
    taken.push_back(*label);
    paintCallout(painting, callout, card, *label);
  }
}

}  // namespace opscope::drawing
