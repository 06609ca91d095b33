#pragma once

#include "core/workbench/engine/document.hpp"
#include "core/workbench/engine/model_inputs.hpp"
#include "core/workbench/files/files.hpp"
#include "core/workbench/profiling/profile.hpp"
#include "core/workbench/tensors/tensor_summary.hpp"

namespace opscope {

struct ModelOutput {
  std::string name;
  Tensor tensor;
  TensorSummary summary;
};

/// All that came of running a model. It owns its tensors, and crosses threads.
struct ModelRun {
  std::shared_ptr<const Document> document;  ///< with the shapes that were fed
  std::shared_ptr<const std::vector<StepInfo>> steps;
  double totalMs = 0;
  int runs = 1;  ///< the times are medians over this many
  std::vector<ModelOutput> outputs;
  BoundRequest fed;  ///< with `ranWith`, what it takes to compute an inner tensor of this run
  RunSettings ranWith;
  std::vector<FrameTimes> frames;  ///< the runs that the times come from, and their warm-up
};

/// Runs one model again and again, and plans it anew only when the shapes of its inputs change. One thread at a time.
class ModelRunner {
 public:
  ModelRunner(std::shared_ptr<const Document> document, RunSettings settings);

  ModelRun run(const RunRequest& request, const std::stop_token& stop = {});
  /// After a run that warms up, times as many runs as fit into about two seconds.
  ModelRun profile(const RunRequest& request, const std::stop_token& stop = {});

 private:
  std::shared_ptr<const Document> document_;
  RunSettings settings_;
  BoundRequest bound_;
  std::unique_ptr<Runner> runner_;
  std::shared_ptr<const std::vector<StepInfo>> steps_;
};

/// The paths of the models in the data folder, in order, without their weight files.
std::vector<std::string> exampleModels();

/// What the file says about one of the model's inputs.
DeclaredTensor declaredInput(const Graph& graph, const Endpoint& input);
/// The shapes that the document's inputs have now. A pipeline gives none, since it sets its models' sizes itself.
RunRequest shapesOf(const Document& document);
/// The document as it is with these feeds: the same object, where it has their shapes already.
std::shared_ptr<const Document> withFeeds(const std::shared_ptr<const Document>& document,
                                          const std::vector<Feed>& feeds);
/// The document with the shapes that `choices`, one for each input, give. Throws where one does not fit the model.
std::shared_ptr<const Document> withShapes(const std::shared_ptr<const Document>& document,
                                           const std::vector<InputChoice>& choices);

}  // namespace opscope
