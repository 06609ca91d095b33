#pragma once

#include "core/runtime/step.hpp"

namespace opscope::runtime {

/// A program with its kernels built and its memory laid out. It keeps only the constants that kernels are handed.
class Plan {
 public:
  Plan(Program program, Session& session);

  /// The outputs hold until the next run.
  const RunResult& run(std::span<const Tensor> inputs);
  const std::vector<Step>& steps() const { return steps_; }

 private:
  /// The tensors of one step, kept between runs so that a run allocates nothing.
  struct Operands {
    std::vector<Tensor> inputs;
    std::vector<Tensor> outputs;
    std::vector<size_t> freshOutputs;  ///< those that are allocated for each run
    std::vector<ValueId> releases;
  };

  void bindInputs(std::span<const Tensor> inputs);
  void runStep(const Step& step, Operands& operands);

  Session& session_;
  std::vector<Step> steps_;
  std::vector<Operands> operands_;
  std::vector<Tensor> values_;
  std::vector<ValueId> inputs_;
  std::vector<Fact> inputFacts_;
  std::vector<ValueId> outputs_;
  RunResult result_;
};

}  // namespace opscope::runtime
