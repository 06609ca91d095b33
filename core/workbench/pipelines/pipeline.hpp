#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "core/graph/graph.hpp"
#include "core/hands/tracker.hpp"
#include "core/targets/library_use.hpp"

namespace opscope {

/// One of a pipeline's two models.
struct PipelineModel {
  std::string path;
  std::shared_ptr<const Graph> graph;
  std::vector<TensorRef> outputs;  ///< in the order that TrackerStages gives
  float inputLow = 0;              ///< what black and white become
  float inputHigh = 1;
  bool isChannelsFirst = false;

  Shape inputShape(int64_t size) const { return isChannelsFirst ? Shape{1, 3, size, size} : Shape{1, size, size, 3}; }
};

/// A pipeline file, with its models read. docs/files.md has the format.
struct Pipeline {
  std::string title;
  std::string path;
  TrackerRecipe recipe;
  PipelineModel palm;
  PipelineModel landmarks;
};

/// Reads no model.
LibraryUse loadLibraryUse(const std::string& nameOrPath);
/// Of the pipelines that come with the program.
const std::vector<LibraryUse>& builtInLibraries();
/// The names of the pipelines that come with the program.
std::vector<std::string> builtInPipelines();

/// The file of a pipeline that comes with the program, or the user's own file. Throws with the names to choose from.
std::string pipelinePath(const std::string& nameOrPath);
/// Throws with the file, the key and the remedy.
std::shared_ptr<const Pipeline> loadPipeline(const std::string& nameOrPath, std::stop_token stop = {});
/// The pipelines that come with the program and can be run.
std::vector<std::string> runnablePipelines();

}  // namespace opscope
