#pragma once

#include "core/framework/runtime.hpp"
#include "core/hosts/session.hpp"

namespace opscope::onnx {

/// The model that ONNX Runtime is handed for a plan. Where the plan feeds all the model's inputs and fetches only its
/// outputs, that is the whole model, with the nodes that nothing needs. Otherwise it is cut out.
struct ModelPart {
  /// Where a fetch comes from: the job's fetches, the plan's feeds, or else `value`, which may be absent.
  struct Source {
    std::optional<size_t> output;
    std::optional<size_t> feed;
    Tensor value;
    DType narrowedTo = DType::Unknown;  ///< for 16-bit floats that travel as float32
  };

  /// One of the job's feeds.
  struct Sent {
    size_t feed = 0;
    bool isWidened = false;  ///< it travels as float32
  };

  hosts::Job job;
  std::vector<Sent> sent;
  std::vector<Source> sources;  ///< by fetch
  std::vector<NodeId> nodes;    ///< the ops that it holds
};

/// A fetch that JavaScript cannot be handed, such as a sequence, is absent unless it is an output of the model.
ModelPart modelPart(const RunPlan& plan);

}  // namespace opscope::onnx
