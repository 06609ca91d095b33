#include "core/hands/smoothing.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace opscope {
namespace {

constexpr double kRestingCutoffHz = 1;
constexpr double kSpeedCutoffHz = 1;
/// What a speed of one hand's size per second adds to the cutoff.
constexpr double kCutoffHzPerSpeed = 20;

double distance(const Point3& a, const Point3& b) { return std::hypot(a.x - b.x, a.y - b.y); }

double sizeOf(const Landmarks& landmarks) {
  double size = 1;
  for (const Point3& point : landmarks) size = std::max(size, distance(point, landmarks[0]));
  return size;
}

/// One step of a low-pass filter.
void approach(Point3& filtered, const Point3& raw, double cutoffHz, double seconds) {
  const auto share = static_cast<float>(1 / (1 + 1 / (2 * std::numbers::pi * cutoffHz * seconds)));
  filtered = {std::lerp(filtered.x, raw.x, share), std::lerp(filtered.y, raw.y, share), raw.z};
}

}  // namespace

const HandSmoother::Track* HandSmoother::trackOf(const Hand& hand) const {
  const auto gap = [&](const Track& track) { return distance(track.places[0], hand.landmarks[0]); };
  const auto nearest = std::ranges::min_element(tracks_, {}, gap);
  return nearest != tracks_.end() && gap(*nearest) < sizeOf(hand.landmarks) / 2 ? &*nearest : nullptr;
}

std::vector<Hand> HandSmoother::smooth(std::span<const Hand> found, double seconds) {
  std::vector<Hand> smoothed(found.begin(), found.end());
  std::vector<Track> tracks;
  for (Hand& hand : smoothed) {
    const Track* known = seconds > 0 ? trackOf(hand) : nullptr;
    Track& track = tracks.emplace_back(known != nullptr ? *known : Track{hand.landmarks, {}});
    if (known == nullptr) continue;
    const double size = sizeOf(hand.landmarks);
    for (size_t i = 0; i < track.places.size(); ++i) {
      const Point3& raw = hand.landmarks[i];
      Point3& place = track.places[i];
      const Point3 speed{static_cast<float>((raw.x - place.x) / seconds),
                         static_cast<float>((raw.y - place.y) / seconds)};
      approach(track.speeds[i], speed, kSpeedCutoffHz, seconds);
      approach(place, raw, kRestingCutoffHz + kCutoffHzPerSpeed * distance(track.speeds[i], {}) / size, seconds);
    }
    hand.landmarks = track.places;
  }
  tracks_ = std::move(tracks);
  return smoothed;
}

}  // namespace opscope
