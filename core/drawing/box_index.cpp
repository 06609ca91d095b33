#include "core/drawing/box_index.hpp"

#include <numeric>

namespace opscope::drawing {
namespace {

constexpr size_t kLeafSize = 16;

}  // namespace

BoxIndex::BoxIndex(const std::vector<Rect>& boxes) {
  items_.reserve(boxes.size());
  for (const Rect& box : boxes) items_.push_back({box, static_cast<int32_t>(items_.size())});
  if (!items_.empty()) split({1, 0, items_.size()});
}

void BoxIndex::split(Branch branch) {
  const auto [node, first, end] = branch;
  Rect bounds = items_[first].box;
  for (size_t at = first; at < end; ++at) bounds = bounds.united(items_[at].box);
  if (bounds_.size() <= node) bounds_.resize(2 * node);
  bounds_[node] = bounds;
  if (end - first <= kLeafSize) return;

  const size_t middle = std::midpoint(first, end);
  const auto isBefore = [isWide = bounds.width > bounds.height](const Item& a, const Item& b) {
    return isWide ? a.box.center().x < b.box.center().x : a.box.center().y < b.box.center().y;
  };
  std::nth_element(items_.data() + first, items_.data() + middle, items_.data() + end, isBefore);
  split({2 * node, first, middle});
  split({2 * node + 1, middle, end});
}

void BoxIndex::collect(Branch branch, const Rect& area, std::vector<int32_t>& found) const {
  const auto [node, first, end] = branch;
  if (!bounds_[node].intersects(area)) return;
  if (end - first > kLeafSize) {
    const size_t middle = std::midpoint(first, end);
    collect({2 * node, first, middle}, area, found);
    collect({2 * node + 1, middle, end}, area, found);
    return;
  }
  for (size_t at = first; at < end; ++at) {
    if (items_[at].box.intersects(area)) found.push_back(items_[at].index);
  }
}

std::vector<int32_t> BoxIndex::within(const Rect& area) const {
  std::vector<int32_t> found;
  if (!items_.empty()) collect({1, 0, items_.size()}, area, found);
  return found;
}

}  // namespace opscope::drawing
