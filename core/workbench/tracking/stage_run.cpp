#include "core/workbench/tracking/stage_run.hpp"

namespace opscope {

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
      crops.push_back({"palm", run.stage, 0, run.inputs.front(), pipeline.palm.inputLow, pipeline.palm.inputHigh});
    } else if (run.role == &TrackerStages::landmarks) {
      crops.push_back({"landmarks_" + std::to_string(turn + 1), run.stage, turn, run.inputs.front(),
                       pipeline.landmarks.inputLow, pipeline.landmarks.inputHigh});
      ++turn;
    }
  }
  return crops;
}

}  // namespace opscope
