#include <algorithm>

#include "core/program/ops/control.hpp"
#include "core/runtime/plan.hpp"
#include "core/runtime/work.hpp"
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

/// Hands the carried values from turn to turn in two sets of buffers, so that a turn allocates nothing.
class Loop {
 public:
  Loop(Plans plans, Session& session) : plans_(std::move(plans)), session_(&session) {
    // A step that makes its own outputs may keep a tensor for good, as a list does.
    reusesBuffers_ = std::ranges::count(plans_.at(1)->steps(), Step::Kind::Assigns, &Step::kind) == 0;
  }

  void operator()(Inputs inputs, Outputs outputs, Workers& /*workers*/) {
    state_.assign(inputs.begin(), inputs.end());
    spares_.assign(outputs.size(), Tensor());
    isNew_.resize(outputs.size());
    for (size_t i = 0; i < outputs.size(); ++i) state_[i] = state_[i].clone();
    while (isTrue(plans_[0]->run(state_).outputs.at(0))) {
      if (session_->stop.stop_requested()) throw Cancelled();
      if (++session_->loopTurns > limits().loopTurns) {
        fail("the model's loops have not ended after {} turns. If they will, raise --max-loop-turns",
             limits().loopTurns);
      }
      carry(plans_[1]->run(state_).outputs);
    }
    std::copy_n(state_.begin(), outputs.size(), outputs.begin());
    state_.clear();
  }

 private:
  /// All are copied before any takes its place, since one result may be another place's old value.
  void carry(const std::vector<Tensor>& results) {
    for (size_t i = 0; i < results.size(); ++i) {
      const Tensor& result = results[i];
      const auto isLike = [&](const Tensor& other) {
        return result.byteSize() > 0 && other.dtype() == result.dtype() && other.shape() == result.shape();
      };
      isNew_[i] = result.bytes() != state_[i].bytes() || !isLike(state_[i]) ? 1 : 0;
      if (isNew_[i] == 0) continue;
      if (reusesBuffers_ && isLike(spares_[i])) {
        std::copy_n(result.bytes(), result.byteSize(), spares_[i].bytes());
      } else {
        spares_[i] = result.clone();
      }
    }
    for (size_t i = 0; i < results.size(); ++i) {
      if (isNew_[i] != 0) std::swap(state_[i], spares_[i]);
    }
  }

  Plans plans_;  // the condition and the body
  Session* session_;
  bool reusesBuffers_ = false;
  std::vector<Tensor> state_;
  std::vector<Tensor> spares_;
  std::vector<uint8_t> isNew_;
};

void writeRow(Inputs inputs, Outputs outputs, Workers& /*workers*/) {
  const int64_t index = inputs[1].integerAt(0);
  if (index < 0 || index >= inputs[0].dim(0))
    fail("its index {} is not in [0, {}). Check the input's values", index, inputs[0].dim(0));
  outputs[0].shareElementsOf(inputs[0]);
  std::copy_n(inputs[2].bytes(), inputs[2].byteSize(), outputs[0].bytes() + index * inputs[2].byteSize());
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
  if (op.as<ops::WriteRow>() != nullptr) return writeRow;
  return Loop(plans, session);
}

}  // namespace

Step makeControlStep(const Op& op, Session& session) {
  StepInfo info{
      .kernel = std::string(op.operation->name()), .backend = "runtime", .nodes = op.nodes, .work = workName(op)};
  Plans plans;
  for (const ops::Subprogram& program : op.as<ops::Control>()->programs)
    plans.push_back(std::make_shared<Plan>(*program, session));
  return {.kind = op.as<ops::WriteRow>() != nullptr ? Step::Kind::Views : Step::Kind::Assigns,
          .kernel = kernelFor(op, plans, session),
          .inputs = op.inputs,
          .outputs = op.outputs,
          .takesAbsentInputs = op.as<ops::Merge>() != nullptr,
          .label = op.label,
          .info = std::make_shared<StepInfo>(std::move(info)),
          .inner = plans,
          .loopBody = op.as<ops::While>() != nullptr ? plans.at(1).get() : nullptr};
}

}  // namespace opscope::runtime
