#include "core/workbench/tracking/stage_run.hpp"

#include "core/program/ops/movement.hpp"
#include "core/workbench/engine/backends.hpp"

namespace opscope {
namespace {

Tensor pictureFed(const StageRun& run, const PipelineModel& model) {
  if (!model.isChannelsFirst) return run.inputs.front();
  const Op transpose{.operation = std::make_shared<const ops::Transpose>()};
  return constantEvaluator()(transpose, {run.inputs.front(), Tensor::ofInts({0, 2, 3, 1})}).at(0);
}

}  // namespace

std::vector<StageRun> runsOfStage(const std::vector<StageRun>& runs, size_t stage) {
  std::vector<StageRun> own = runs;
  std::erase_if(own, [stage](const StageRun& run) { return run.stage != stage; });
  return own;
}

std::vector<Crop> cropsOf(const Pipeline& pipeline, const std::vector<StageRun>& runs) {
  std::vector<Crop> crops;
  size_t turn = 0;
  for (const StageRun& run : runs) {
    if (run.role == &TrackerStages::palm) {
      crops.push_back(
          {"palm", run.stage, 0, pictureFed(run, pipeline.palm), pipeline.palm.inputLow, pipeline.palm.inputHigh});
    } else if (run.role == &TrackerStages::landmarks) {
      crops.push_back({"landmarks_" + std::to_string(turn + 1), run.stage, turn, pictureFed(run, pipeline.landmarks),
                       pipeline.landmarks.inputLow, pipeline.landmarks.inputHigh});
      ++turn;
    }
  }
  return crops;
}

}  // namespace opscope
