#include "core/workbench/profiling/profile.hpp"

#include <algorithm>

#include "core/tensor/error.hpp"

namespace opscope {
namespace {

double medianOf(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace

Profile profileRunner(Runner& runner, std::span<const Tensor> inputs, int runs, std::stop_token stop) {
  if (runs < 1) fail("a profile needs at least one run");
  const RunResult& warmUp = runner.run(inputs, stop);
  Profile profile{.runs = runs, .warmUpMs = warmUp.totalMs, .frames = {timesOf(warmUp, true)}};
  std::vector<double> totals;
  std::vector<std::vector<double>> stepTimes;
  for (int run = 0; run < runs; ++run) {
    const RunResult& result = runner.run(inputs, stop);
    profile.frames.push_back(timesOf(result, false));
    totals.push_back(result.totalMs);
    stepTimes.resize(result.stepMs.size());
    for (size_t step = 0; step < stepTimes.size(); ++step) stepTimes[step].push_back(result.stepMs[step]);
  }
  profile.minMs = std::ranges::min(totals);
  profile.medianMs = medianOf(totals);
  for (size_t step = 0; step < stepTimes.size(); ++step) {
    profile.steps.push_back({runner.steps().at(step), medianOf(stepTimes[step])});
  }
  return profile;
}

}  // namespace opscope
