#include "core/drawing/scene.hpp"

#include <array>

namespace opscope::drawing {
namespace {

constexpr std::array<double, 4> kBadgeWidths{54, 57, 67, 43};  // the backends' row; the longer names come in the middle
constexpr int kBackendBadges = kBadgeWidths.size();
constexpr int kTargetsInRow = 2;
constexpr double kBadgeHeight = 18;
constexpr double kBadgeGap = 3;

int rowOfBadge(int column) { return column < kBackendBadges ? 0 : 1 + (column - kBackendBadges) / kTargetsInRow; }

double offsetOfRow(const Card& card, int row) {
  return Card::kTitleHeight + (card.detail.empty() ? 0 : Card::kDetailHeight) + row * (kBadgeHeight + kBadgeGap);
}

}  // namespace

double Card::heightFor(int badgeCount) const {
  return offsetOfRow(*this, rowOfBadge(badgeCount - 1) + 1) + kFooterHeight;
}

Rect Card::badgeBox(int column) const {
  const double top = box.y + offsetOfRow(*this, rowOfBadge(column));
  double left = box.x + kPadding;
  if (column >= kBackendBadges) {
    constexpr double kPitch = (kWidth - 2 * kPadding + kBadgeGap) / kTargetsInRow;
    return {left + (column - kBackendBadges) % kTargetsInRow * kPitch, top, kPitch - kBadgeGap, kBadgeHeight};
  }
  for (int i = 0; i < column; ++i) left += kBadgeWidths[i] + kBadgeGap;
  return {left, top, kBadgeWidths[column], kBadgeHeight};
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
