#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace opscope {

/// How four numbers make a box.
struct BoxForm {
  enum class Kind : uint8_t { Corners, CornerAndSize, CentreAndSize };
  Kind kind = Kind::Corners;
  std::array<int, 4> columns{0, 1, 2, 3};  ///< where x and y are, and then the second x and y or the sizes
};

struct OutputHint {
  std::string name;  ///< the author's, which may say more than the tensor's own
  std::optional<BoxForm> boxes;
  std::string labelsFile;  ///< the name of a packed file of labels
  std::string labels;      ///< its bytes
};

/// What a model's file says about the meaning of its inputs and outputs.
struct ModelHints {
  std::vector<OutputHint> outputs;                  ///< in the order of the graph's, or none
  std::optional<std::array<float, 2>> pixelValues;  ///< what the picture's input takes for black and for white
  std::string fault;                                ///< why some of it could not be read
};

}  // namespace opscope
