#include <algorithm>

#include "core/program/ops/control.hpp"
#include "core/runtime/plan.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/limits.hpp"

namespace opscope::runtime {
namespace {

using Inputs = std::span<const Tensor>;
using Outputs = std::span<Tensor>;
using Plans = std::vector<std::shared_ptr<Plan>>;

bool isTrue(const Tensor& condition) { return condition.numberAt(0) != 0; }

/// A plan's outputs last only until its next run.
void keep(const RunResult& result, Outputs outputs) {
  std::ranges::transform(result.outputs, outputs.begin(), &Tensor::clone);
}

void loop(Plan& condition, Plan& body, Session& session, Inputs inputs, Outputs outputs) {
  std::vector<Tensor> state(inputs.begin(), inputs.end());
  while (isTrue(condition.run(state).outputs.at(0))) {
    if (session.stop.stop_requested()) throw Cancelled();
    if (++session.loopTurns > limits().loopTurns) {
      fail("the model's loops have not ended after {} turns. If they will, raise --max-loop-turns", limits().loopTurns);
    }
    std::vector<Tensor> carried(outputs.size());
    keep(body.run(state), carried);
    std::ranges::move(carried, state.begin());
  }
  std::copy_n(state.begin(), outputs.size(), outputs.begin());
}

void branch(const Plans& plans, Inputs inputs, Outputs outputs) {
  const int64_t index = inputs[0].integerAt(0);
  Plan& chosen = *(index >= 0 && index < std::ssize(plans) ? plans[index] : plans.back());
  keep(chosen.run(inputs.subspan(1)), outputs);
}

void gate(Inputs inputs, Outputs outputs, Workers& /*workers*/) {
  if (isTrue(inputs[1])) outputs[0] = inputs[0];
}

void merge(Inputs inputs, Outputs outputs, Workers& /*workers*/) {
  const auto present = std::ranges::find_if(inputs, [](const Tensor& input) { return static_cast<bool>(input); });
  if (present == inputs.end()) return;
  outputs[0] = *present;
  outputs[1] = Tensor::scalar(static_cast<int32_t>(present - inputs.begin()));
}

Kernel kernelFor(const Op& op, const Plans& plans, Session& session) {
  if (op.as<ops::Gate>() != nullptr) return gate;
  if (op.as<ops::Merge>() != nullptr) return merge;
  if (op.as<ops::Branch>() != nullptr)
    return [plans](Inputs inputs, Outputs outputs, Workers&) { branch(plans, inputs, outputs); };
  return [plans, &session](Inputs inputs, Outputs outputs, Workers&) {
    loop(*plans.at(0), *plans.at(1), session, inputs, outputs);
  };
}

}  // namespace

Step makeControlStep(const Op& op, Session& session) {
  // The time of a loop or a branch is shown once, on all the nodes inside it.
  StepInfo info{.kernel = std::string(op.operation->name()), .backend = "runtime", .nodes = op.nodes};
  Plans plans;
  for (const ops::Subprogram& program : op.as<ops::Control>()->programs) {
    plans.push_back(std::make_shared<Plan>(*program, session));
    for (const Step& step : plans.back()->steps())
      info.nodes.insert(info.nodes.end(), step.info->nodes.begin(), step.info->nodes.end());
  }
  std::sort(info.nodes.begin() + std::ssize(op.nodes), info.nodes.end());
  info.nodes.erase(std::unique(info.nodes.begin(), info.nodes.end()), info.nodes.end());
  return {.kind = Step::Kind::Assigns,
          .kernel = kernelFor(op, plans, session),
          .inputs = op.inputs,
          .outputs = op.outputs,
          .takesAbsentInputs = op.as<ops::Merge>() != nullptr,
          .label = op.label,
          .info = std::make_shared<StepInfo>(std::move(info))};
}

}  // namespace opscope::runtime
