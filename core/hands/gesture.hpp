#pragma once

#include "core/hands/hand.hpp"

namespace opscope {

/// Reads only ratios of distances, so the hand's size, place, turn and side make no difference. All three axes must
/// have the same unit.
Gesture gestureOf(const Landmarks& landmarks);

}  // namespace opscope
