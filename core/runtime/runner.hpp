#pragma once

#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "core/tensor/tensor.hpp"

namespace opscope {

/// What a reader must know about a step's time. timing_note.hpp puts it into words.
struct Timing {
  std::string renderer;      ///< the GPU that ran it; empty for the CPU
  bool isSoftware = false;   ///< the renderer is a program that stands in for a GPU
  bool isTotalOnly = false;  ///< the runtime has no times for single ops
  bool isSampled = false;    ///< the runtime timed single ops only in its first runs, and those shares hold for all

  bool operator==(const Timing&) const = default;
};

/// One kernel call of a run.
struct StepInfo {
  std::string kernel;
  std::string backend;
  std::vector<int32_t> nodes;  ///< indices into the graph's nodes
  std::string fallbackReason;  ///< why the chosen backend did not take it; empty where it did
  int64_t multiplyAdds = 0;
  int64_t bytes = 0;  ///< read and written, weights included
  Timing timing;
  std::string work;   ///< in plain words: "depthwise 5×5". Empty where another runtime does it.
  Shape shape;        ///< of its first result, where that is known
  int32_t depth = 0;  ///< in how many loops and branches it is. It follows the step of the innermost.
};

struct RunResult {
  std::vector<Tensor> outputs;
  /// In the order of Runner::steps(), over all turns. A loop's own time leaves out the steps inside it.
  std::vector<double> stepMs;
  double totalMs = 0;
  /// How often each step ran, and for a loop how often its body did. Empty where no step is inside another.
  std::vector<int64_t> stepTurns;
};

/// Runs one whole model or image op, for inputs of the types and shapes that it was made for. One thread at a time.
class Runner {
 public:
  virtual ~Runner() = default;
  /// The result, and the elements of its tensors, hold until the next run. Throws Cancelled when asked to stop.
  virtual const RunResult& run(std::span<const Tensor> inputs, std::stop_token stop = {}) = 0;
  /// Complete once there has been a run.
  virtual const std::vector<StepInfo>& steps() const = 0;
};

}  // namespace opscope
