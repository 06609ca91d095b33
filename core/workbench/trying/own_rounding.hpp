#pragma once

#include <stop_token>

#include "core/tensor/difference.hpp"
#include "core/workbench/engine/model_inputs.hpp"

namespace opscope {

/// Some models magnify rounding on some inputs, so far that no two runtimes agree. This tells that from a fault, for
/// one run. It does no work until it is asked.
class OwnRounding {
 public:
  /// `inputs` take the place of the request's tensors. All three must outlive it.
  OwnRounding(const Graph& graph, const BoundRequest& request, const std::vector<Tensor>& inputs, std::stop_token stop)
      : graph_(graph), request_(request), inputs_(inputs), stop_(std::move(stop)) {}

  /// Of the fetch with that index.
  bool explains(size_t output, const Difference& difference);

 private:
  bool hasSigmoidBehind(size_t output) const;
  std::vector<double> measureMoves() const;

  const Graph& graph_;
  const BoundRequest& request_;
  const std::vector<Tensor>& inputs_;
  std::stop_token stop_;
  std::vector<double> moves_;  // by output: how far it moves when the inputs change in their last bit
};

}  // namespace opscope
