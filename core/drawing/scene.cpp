#include "core/drawing/scene.hpp"

namespace opscope::drawing {
namespace {

constexpr double kBadgeHeight = 18;
constexpr double kBadgeGap = 3;

double offsetOfRow(const Card& card, int row) {
  return Card::kTitleHeight + (card.detail.empty() ? 0 : Card::kDetailHeight) + row * (kBadgeHeight + kBadgeGap);
}

}  // namespace

int targetRowsFor(size_t targetCount) { return targetCount == 0 ? 0 : targetCount <= 3 ? 1 : 2; }

double Card::heightFor(int targetRows) const { return offsetOfRow(*this, targetRows + 1) + kFooterHeight; }

Rect Card::badgeRow(int row) const {
  return {box.x + kPadding, box.y + offsetOfRow(*this, row), kWidth - 2 * kPadding, kBadgeHeight};
}

const Card* Scene::cardAt(Point point) const {
  const std::vector<int32_t> found = cardIndex.within({point.x, point.y, 0, 0});
  return found.empty() ? nullptr : &cards[found.front()];
}

const Card* Scene::cardFor(NodeId node) const {
  return node >= 0 && node < std::ssize(cardOf) && cardOf[node] >= 0 ? &cards[cardOf[node]] : nullptr;
}

const Group* Scene::groupAround(const Card& card) const {
  if (card.form == Card::Form::Connector) return nullptr;
  const std::vector<int32_t> groups = grouping.around(card.node);
  const auto next = card.group == kNoGroup ? groups.begin() : std::ranges::find(groups, card.group) + 1;
  return next == groups.end() ? nullptr : &grouping.groups[*next];
}

}  // namespace opscope::drawing
