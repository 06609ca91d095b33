#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

namespace opscope {

struct Point3 {
  float x = 0;
  float y = 0;
  float z = 0;
};

/// The wrist, then four points for each digit from base to tip: thumb, index, middle, ring, little.
using Landmarks = std::array<Point3, 21>;

inline constexpr std::array<std::pair<int, int>, 21> kBones{{
    {0, 1},   {1, 2},  {2, 3},   {3, 4},   {0, 5},   {5, 6},   {6, 7},  {7, 8},   {5, 9},   {9, 10},  {10, 11},
    {11, 12}, {9, 13}, {13, 14}, {14, 15}, {15, 16}, {13, 17}, {0, 17}, {17, 18}, {18, 19}, {19, 20},
}};

enum class Handedness : uint8_t { Left, Right };
enum class Gesture : uint8_t { None, Open, Fist, Pointing, Victory, ThumbsUp, Pinch };

struct Hand {
  Landmarks landmarks;                   ///< in the frame's pixels
  std::optional<Landmarks> world;        ///< in metres
  std::optional<Handedness> handedness;  ///< the person's real hand
  float score = 0;
  Gesture gesture = Gesture::None;
};

inline std::string_view handednessName(Handedness handedness) {
  return handedness == Handedness::Left ? "Left" : "Right";
}
/// "open", "thumbs up", "none" and so on.
std::string_view gestureName(Gesture gesture);

}  // namespace opscope
