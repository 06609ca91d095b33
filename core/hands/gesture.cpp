#include "core/hands/gesture.hpp"

#include <algorithm>
#include <cmath>

namespace opscope {
namespace {

constexpr int kWrist = 0;
constexpr int kThumbTip = 4;
// The knuckles. A finger's middle joint follows its knuckle, and its tip is two further on.
constexpr int kIndex = 5;
constexpr int kMiddle = 9;
constexpr int kRing = 13;
constexpr int kLittle = 17;

class HandShape {
 public:
  explicit HandShape(const Landmarks& points) : points_(points) {}

  bool isStraight(int knuckle) const { return reach(knuckle) > 1.15F; }
  bool isCurled(int knuckle) const { return reach(knuckle) < 1.0F; }

  /// Clear of the fingers, rather than lying against or across them.
  bool thumbIsOut() const {
    constexpr std::array kNeighbours{kIndex, kIndex + 1, kIndex + 2, kMiddle + 1, kMiddle + 2, kRing + 1, kRing + 2};
    return distance(kThumbTip, kLittle) > distance(kThumbTip - 2, kLittle) &&
           std::ranges::all_of(kNeighbours, [&](int point) { return distance(kThumbTip, point) > 0.4F * palm(); });
  }

  /// In a fist the two tips are close as well, but the index finger is rolled into the palm.
  bool pinches() const { return distance(kThumbTip, kIndex + 3) < 0.25F * palm() && reach(kIndex) > 0.85F; }

 private:
  float distance(int a, int b) const {
    return std::hypot(points_[a].x - points_[b].x, points_[a].y - points_[b].y, points_[a].z - points_[b].z);
  }
  float palm() const { return distance(kWrist, kMiddle); }
  /// How far the tip is from the wrist, against the finger's middle joint.
  float reach(int knuckle) const { return distance(kWrist, knuckle + 3) / distance(kWrist, knuckle + 1); }

  const Landmarks& points_;
};

}  // namespace

Gesture gestureOf(const Landmarks& landmarks) {
  const HandShape hand(landmarks);
  if (hand.pinches()) return Gesture::Pinch;
  if (std::ranges::all_of(std::array{kIndex, kMiddle, kRing, kLittle}, [&](int f) { return hand.isStraight(f); }))
    return Gesture::Open;
  if (!hand.isCurled(kRing) || !hand.isCurled(kLittle)) return Gesture::None;
  if (hand.isStraight(kIndex) && hand.isStraight(kMiddle)) return Gesture::Victory;
  if (!hand.isCurled(kMiddle)) return Gesture::None;
  if (hand.isStraight(kIndex)) return Gesture::Pointing;
  if (!hand.isCurled(kIndex)) return Gesture::None;
  return hand.thumbIsOut() ? Gesture::ThumbsUp : Gesture::Fist;
}

std::string_view gestureName(Gesture gesture) {
  switch (gesture) {
    case Gesture::Open: return "open";
    case Gesture::Fist: return "fist";
    case Gesture::Pointing: return "pointing";
    case Gesture::Victory: return "victory";
    case Gesture::ThumbsUp: return "thumbs up";
    case Gesture::Pinch: return "pinch";
    case Gesture::None: break;
  }
  return "none";
}

}  // namespace opscope
