#pragma once

#include <string>
#include <vector>

#include "core/hands/hand.hpp"
#include "core/tensor/tensor.hpp"

// What is drawn on a picture. Places are fractions of its width and height, except for those of hands.
namespace opscope {

struct ScoredClass {
  int64_t index = -1;  ///< negative where the model tells no classes apart
  std::string label;
  double score = 0;
};

struct Detection {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;
  ScoredClass what;
};

struct Keypoint {
  /// Below this score a point is not drawn.
  static constexpr double kLeastScore = 0.2;

  double x = 0;
  double y = 0;
  double score = 1;
};

struct Overlay {
  std::vector<Hand> hands;
  std::vector<ScoredClass> classes;  ///< best first. With a mask, each score is the share of the picture.
  bool scoresAreShares = true;       ///< false for a plain number, such as an age
  std::vector<Detection> boxes;
  std::vector<std::vector<Keypoint>> figures;
  Tensor mask;  ///< uint8 RGBA of shape [height, width, 4]
};

/// 0xAARRGGBB. One class has the same colour in a mask, its legend and its boxes.
inline uint32_t colorOfClass(int64_t index) {
  constexpr std::array kColors{0xff6ea8feU, 0xffb592ffU, 0xff3fd0c9U, 0xfff5a05aU, 0xfff585bdU, 0xffa4cf5fU,
                               0xffff7b7bU, 0xffffe066U, 0xff4fd18bU, 0xff66d9ffU, 0xffd9b38cU};
  return kColors[index < 0 ? 0 : index % std::ssize(kColors)];
}

}  // namespace opscope
