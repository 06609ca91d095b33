#pragma once

#include "core/runtime/step.hpp"

namespace opscope::runtime {

/// Where each value lives while a program runs.
struct MemoryPlan {
  static constexpr int64_t kNotInArena = -1;

  /// By value. Values whose lives do not overlap share bytes. A value that an assigning step reads is left out,
  /// since that step's outputs may hold on to it for any length of time.
  std::vector<int64_t> offsets;
  int64_t arenaBytes = 0;
  /// By step: the values outside the arena that it is the last to read.
  std::vector<std::vector<ValueId>> releases;
};

MemoryPlan planMemory(const Program& program, const std::vector<Step>& steps);

}  // namespace opscope::runtime
