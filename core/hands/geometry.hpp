#pragma once

#include <array>
#include <cmath>
#include <span>

// Plane geometry in the frame's pixels, with y downwards.
namespace opscope::hands {

struct Vec {
  double x = 0;
  double y = 0;

  Vec operator+(Vec other) const { return {x + other.x, y + other.y}; }
  Vec operator-(Vec other) const { return {x - other.x, y - other.y}; }
  Vec operator*(double factor) const { return {x * factor, y * factor}; }
};

/// Clockwise on the screen, about the origin.
class Turn {
 public:
  explicit Turn(double radians) : cos_(std::cos(radians)), sin_(std::sin(radians)) {}
  Vec operator()(Vec v) const { return {v.x * cos_ - v.y * sin_, v.x * sin_ + v.y * cos_}; }

 private:
  double cos_;
  double sin_;
};

/// The turn that points "up" from `base` towards `tip`, in [-pi, pi].
double tilt(Vec base, Vec tip);

struct Box {
  Vec centre;
  Vec size;
};

Box boundsOf(std::span<const Vec> points);

/// How a box around some of a hand becomes a square around all of it.
struct Growth {
  double shift = 0;  ///< along the hand, in heights of the box; negative is towards the fingers
  double scale = 1;

  bool operator==(const Growth&) const = default;
};

/// A turned square.
struct Region {
  Vec centre;
  double side = 0;
  double angle = 0;

  /// The point of the frame that a crop of `size` pixels square shows at `pixel`.
  Vec toFrame(Vec pixel, int size) const;
  /// The same mapping, as the eight numbers that the Transform op takes.
  std::array<float, 8> transform(int size) const;
};

Region grow(const Box& box, double angle, const Growth& growth);
/// Intersection over union, taking no account of the angles.
double overlap(const Region& a, const Region& b);

}  // namespace opscope::hands
