#pragma once

#include "core/runtime/executor.hpp"

namespace opscope::runtime {

/// What all the steps of one executor share, those of nested programs included.
struct Session {
  explicit Session(const PlanOptions& planOptions) : options(planOptions), workers(planOptions.threads) {}

  PlanOptions options;
  Workers workers;
  std::stop_token stop;
  int64_t loopTurns = 0;  ///< in this run
};

class Plan;

struct Step {
  enum class Kind : uint8_t {
    Fills,    ///< writes into outputs that it is handed
    Views,    ///< its output shares the elements of its first input
    Assigns,  ///< makes its own outputs, which may share the elements of any input
  };

  Kind kind = Kind::Fills;
  Kernel kernel;
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  bool takesAbsentInputs = false;  ///< otherwise an absent input skips the step, and makes its outputs absent
  OpId position = 0;               ///< the last op that it covers
  std::string label;
  std::shared_ptr<StepInfo> info;            ///< a step whose shapes depend on the data fills it in as it runs
  std::vector<std::shared_ptr<Plan>> inner;  ///< of a loop or a branch
  const Plan* loopBody = nullptr;
};

/// Chooses a backend for each op. Throws with every op that none takes.
std::vector<Step> planSteps(const Program& program, Session& session);

/// The step of the first backend that takes the op, or else a step without `info` and with the reasons as its label.
Step placeOp(PlanState& state, OpId id, const std::vector<const Backend*>& backends);

/// A step for an op whose shapes are known only when it runs. It chooses a backend then, and again when they change.
Step makeDynamicStep(const Program& program, const Op& op, const std::vector<const Backend*>& backends, int threads);

/// A step for an ops::Control. It plans the programs inside it in the same session.
Step makeControlStep(const Op& op, Session& session);

}  // namespace opscope::runtime
