#pragma once

#include "core/runtime/runner.hpp"

namespace opscope {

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
};

Profile profileRunner(Runner& runner, std::span<const Tensor> inputs, int runs, std::stop_token stop = {});

}  // namespace opscope
