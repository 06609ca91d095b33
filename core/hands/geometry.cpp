#include "core/hands/geometry.hpp"

#include <algorithm>

namespace opscope::hands {

double tilt(Vec base, Vec tip) { return std::atan2(tip.x - base.x, base.y - tip.y); }

Box boundsOf(std::span<const Vec> points) {
  Vec low = points.front();
  Vec high = low;
  for (const Vec& point : points) {
    low = {std::min(low.x, point.x), std::min(low.y, point.y)};
    high = {std::max(high.x, point.x), std::max(high.y, point.y)};
  }
  return {(low + high) * 0.5, high - low};
}

Vec Region::toFrame(Vec pixel, int size) const {
  return centre + Turn(angle)(pixel * (1.0 / size) - Vec{0.5, 0.5}) * side;
}

std::array<float, 8> Region::transform(int size) const {
  const Vec origin = toFrame({0, 0}, size);
  const Vec right = toFrame({1, 0}, size) - origin;
  const Vec down = toFrame({0, 1}, size) - origin;
  const auto narrow = [](auto... numbers) { return std::array<float, 8>{static_cast<float>(numbers)...}; };
  return narrow(right.x, down.x, origin.x, right.y, down.y, origin.y, 0, 0);
}

Region grow(const Box& box, double angle, const Growth& growth) {
  return {box.centre + Turn(angle)({0, growth.shift * box.size.y}), growth.scale * std::max(box.size.x, box.size.y),
          angle};
}

double overlap(const Region& a, const Region& b) {
  const auto shared = [&](double distance) {
    return std::max(0.0, std::min({(a.side + b.side) / 2 - std::abs(distance), a.side, b.side}));
  };
  const double both = shared(a.centre.x - b.centre.x) * shared(a.centre.y - b.centre.y);
  return both > 0 ? both / (a.side * a.side + b.side * b.side - both) : 0;
}

}  // namespace opscope::hands
