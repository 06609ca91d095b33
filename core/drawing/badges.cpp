#include "core/drawing/badges.hpp"

#include <fmt/core.h>

namespace opscope::drawing {
namespace {

using Badges = std::vector<ShownBadge>;

constexpr size_t kMostNamed = 6;
constexpr size_t kTargetsInRow = 2;
constexpr double kGap = 3;
constexpr double kCountWidth = 28;

bool isPlain(const ShownBadge& badge) { return badge.answer <= Answer::Yes && !badge.isRunning; }

/// A backend's gap is no cross, since another backend fills it, and it does not keep the model from shipping.
std::string textOf(const Column& column, Answer answer) {
  if (column.isTarget) return fmt::format("{} {}", glyphOf(answer), column.label);
  return answer == Answer::No ? "no " + column.label : answer == Answer::Unknown ? column.label + '?' : column.label;
}

Badges allOf(const Card& card, const Annotations& annotations, bool ofTargets) {
  Badges badges;
  for (int index = 0; index < std::ssize(annotations.columns); ++index) {
    const Column& column = annotations.columns[index];
    if (column.isTarget != ofTargets || column.answers.empty()) continue;
    const auto [answer, isRunning] = badgeOf(card, annotations, index);
    badges.push_back({{}, textOf(column, answer), answer, ofTargets, isRunning, {index}});
  }
  return badges;
}

/// Puts one badge in the place of all from `first` on.
ShownBadge& merge(Badges& badges, size_t first) {
  ShownBadge count{.answer = Answer::NotNeeded, .isTarget = badges[first].isTarget};
  for (const ShownBadge& badge : std::span(badges).subspan(first)) {
    count.answer = std::max(count.answer, badge.answer);
    count.columns.push_back(badge.columns.front());
  }
  badges.resize(first);
  return badges.emplace_back(std::move(count));
}

/// Names at most `room` exceptions, the worst first, and counts the rest.
void keepExceptions(Badges& badges, size_t room, std::string_view plural) {
  std::ranges::stable_sort(badges, std::greater(),
                           [](const ShownBadge& badge) { return std::pair(badge.isRunning, badge.answer); });
  const size_t named = std::min<size_t>(std::ranges::count_if(badges, std::not_fn(isPlain)), room);
  if (named == badges.size() || (named + 1 == badges.size() && named < room)) return;
  ShownBadge& count = merge(badges, named);
  const size_t rest = count.columns.size();
  count.text = named == 0 ? fmt::format("all {} {}", rest, plural) : fmt::format("+{}", rest);
  if (!count.isTarget) return;
  // Past a full row, there is room for a number only.
  const std::string words = named == 0 ? count.text : std::to_string(rest) + (named < room ? " more" : "");
  count.text = fmt::format("{} {}", glyphOf(count.answer), words);
}

/// In rows of two. A count that follows a full row narrows that row.
void placeTargets(Badges& badges, const Card& card, size_t room) {
  const bool hasOverflow = badges.size() > room;
  for (size_t i = 0; i < badges.size(); ++i) {
    const size_t row = std::min(i, room - 1) / kTargetsInRow;
    const Rect line = card.badgeRow(static_cast<int>(row));
    const bool isNarrowed = hasOverflow && row == (room - 1) / kTargetsInRow;
    const double pitch = (line.width + kGap - (isNarrowed ? kCountWidth + kGap : 0)) / kTargetsInRow;
    const double left = line.x + static_cast<double>(i - row * kTargetsInRow) * pitch;
    badges[i].box = {left, line.y, i < room ? pitch - kGap : kCountWidth, line.height};
  }
}

/// Side by side, each about as wide as its words.
void placeBackends(Badges& badges, const Rect& line) {
  const auto widthOf = [](const ShownBadge& badge) { return 12 + 6.2 * static_cast<double>(badge.text.size()); };
  double wanted = 0;
  for (const ShownBadge& badge : badges) wanted += widthOf(badge);
  double left = line.x;
  for (ShownBadge& badge : badges) {
    badge.box = {left, line.y, widthOf(badge) * std::min(line.width / wanted, 1.0), line.height};
    left = badge.box.right();
  }
}

}  // namespace

std::vector<ShownBadge> badgesOf(const Scene& scene, const Card& card, const Annotations& annotations) {
  if (!card.hasBadges()) return {};
  Badges targets = allOf(card, annotations, true);
  Badges backends = allOf(card, annotations, false);
  const size_t room = kTargetsInRow * scene.targetRows;
  if (room == 0) targets.clear();  // until a layout has made room for them
  const bool isCrowded = targets.size() + backends.size() > kMostNamed;
  if (isCrowded || targets.size() > room) keepExceptions(targets, room, "targets");
  const auto refuses = [](const ShownBadge& badge) { return badge.answer == Answer::No; };
  if (!backends.empty() && std::ranges::all_of(backends, refuses)) {
    merge(backends, 0).text = "opscope cannot run it";
  } else if (isCrowded) {
    keepExceptions(backends, backends.size(), "backends");
  }
  placeTargets(targets, card, room);
  placeBackends(backends, card.badgeRow(scene.targetRows));
  targets.insert(targets.end(), backends.begin(), backends.end());
  return targets;
}

}  // namespace opscope::drawing
