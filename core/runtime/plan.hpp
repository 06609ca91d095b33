#pragma once

#include "core/runtime/step.hpp"

namespace opscope::runtime {

/// A program with its kernels built and its memory laid out. It keeps only the constants that kernels are handed.
class Plan {
 public:
  Plan(Program program, Session& session);

  /// The outputs hold until the next run. The steps' times add up, since a loop runs its plans many times.
  RunResult& run(std::span<const Tensor> inputs);
  const std::vector<Step>& steps() const { return steps_; }

  /// These two cover the plans inside it as well.
  void clearTimes();
  /// Appends the time and the turns of each step, followed by those inside it. Returns the time of them all.
  double appendTimes(RunResult& result, bool withTurns) const;

 private:
  /// The tensors of one step, kept between runs so that a run allocates nothing.
  struct Operands {
    std::vector<Tensor> inputs;
    std::vector<Tensor> outputs;
    std::vector<size_t> changingInputs;  ///< those that are handed over in each run; the others are bound once
    bool hasFixedOutputs = false;
    std::vector<size_t> freshOutputs;  ///< those that are allocated for each run
    std::vector<ValueId> releases;
  };
  struct Tally {
    double ms = 0;
    int64_t runs = 0;
  };

  void bindFixedValues(const Program& program);
  void bindInputs(std::span<const Tensor> inputs);
  void runStep(const Step& step, Operands& operands);

  Session& session_;
  std::vector<Step> steps_;
  std::vector<Operands> operands_;
  std::vector<Tally> tallies_;  // by step
  int64_t runs_ = 0;
  std::vector<Tensor> values_;
  std::vector<ValueId> inputs_;
  std::vector<Fact> inputFacts_;
  std::vector<ValueId> outputs_;
  RunResult result_;
};

}  // namespace opscope::runtime
