#pragma once

#include "core/runtime/runner.hpp"

namespace opscope {

/// The times of one run of a model, or of one frame of a pipeline.
struct FrameTimes {
  double totalMs = 0;
  std::vector<double> stepMs;  ///< negative where a step did not run
  bool isWarmUp = false;
  int64_t dropped = 0;             ///< the source's frames that were skipped just before this one
  std::vector<int> stageRuns;      ///< of a pipeline, whose `stepMs` are sums over these runs
  std::vector<int64_t> stepTurns;  ///< as in RunResult
};

inline FrameTimes timesOf(const RunResult& run, bool isWarmUp) {
  return {.totalMs = run.totalMs, .stepMs = run.stepMs, .isWarmUp = isWarmUp, .stepTurns = run.stepTurns};
}

struct StepProfile {
  StepInfo info;
  double medianMs = 0;
};

/// Times over several runs. The first run, which warms caches and threads, is kept apart.
struct Profile {
  int runs = 0;
  double warmUpMs = 0;
  double minMs = 0;
  double medianMs = 0;
  std::vector<StepProfile> steps;
  std::vector<FrameTimes> frames;  ///< every run, the warm-up first
};

Profile profileRunner(Runner& runner, std::span<const Tensor> inputs, int runs, std::stop_token stop = {});

}  // namespace opscope
