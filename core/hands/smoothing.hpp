#pragma once

#include <span>
#include <vector>

#include "core/hands/hand.hpp"

namespace opscope {

/// A one-euro filter on the landmarks' places in the picture: a hand at rest is smoothed much, and a quick one hardly.
class HandSmoother {
 public:
  /// The hands of the next frame, which is `seconds` after the last. A hand that has just appeared stays as it is.
  std::vector<Hand> smooth(std::span<const Hand> found, double seconds);

 private:
  struct Track {
    Landmarks places;
    Landmarks speeds;  ///< in pixels per second
  };

  const Track* trackOf(const Hand& hand) const;

  std::vector<Track> tracks_;
};

}  // namespace opscope
