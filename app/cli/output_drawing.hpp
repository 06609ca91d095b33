#pragma once

#include "app/cli/command.hpp"
#include "core/workbench/picture/output_decoder.hpp"

namespace opscope::cli {

/// What `run --draw` and the options that go with it ask for.
class OutputDrawing {
 public:
  /// Gives the request the range of values that the model's metadata asks for, unless the user has chosen one.
  OutputDrawing(const Arguments& arguments, const std::shared_ptr<const Graph>& graph, RunRequest& request);

  /// Writes the picture, and prints what is on it.
  void draw(const BoundRequest& fed, const std::vector<Tensor>& outputs);

 private:
  std::string path_;
  OutputDecoder decoder_;
  FedPicture picture_;
  DrawingChoices choices_;
};

}  // namespace opscope::cli
