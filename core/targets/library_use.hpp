#pragma once

#include <string>
#include <vector>

#include "core/tensor/shape.hpp"

namespace opscope {

/// What a pipeline file says about the JavaScript library that runs its models. docs/files.md has the format.
struct LibraryUse {
  struct Calls {
    std::string when;  ///< empty where they are made on every frame
    std::vector<std::string> kernels;
  };
  /// An input and an output by which one of its models can be told.
  struct ModelShapes {
    Shape input;
    Shape output;
  };

  std::string title;
  std::string package;
  std::vector<Calls> calls;
  std::vector<ModelShapes> modelShapes;
  std::vector<std::string> modelPaths;  ///< of a pipeline without a tracker
  bool hasTracker = false;
  std::string name;  ///< as the command line takes it
};

}  // namespace opscope
