#pragma once

#include "core/runtime/backend.hpp"
#include "core/runtime/runner.hpp"

namespace opscope {

struct PlanOptions {
  /// In order of preference; an op goes to the first that takes it. A chain of one has no fallback.
  std::vector<const Backend*> backends;
  int threads = 1;  ///< 0 means one for each core
  bool fuse = true;
  std::stop_token stop;  ///< for planning, which packs the weights
  Evaluator evaluator;   ///< without one, no pass works out a table
};

/// Plans a program on our own backends. Throws, before anything runs, with every op that no backend takes.
std::unique_ptr<Runner> makeExecutor(Program program, const PlanOptions& options);

/// Runs one op on known tensors.
std::vector<Tensor> evaluateOp(const Backend& backend, const Op& op, const std::vector<Tensor>& inputs);

}  // namespace opscope
