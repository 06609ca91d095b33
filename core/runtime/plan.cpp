#include "core/runtime/plan.hpp"

#include <algorithm>
#include <chrono>

#include "core/program/ops/control.hpp"
#include "core/runtime/memory_plan.hpp"
#include "core/runtime/node_error.hpp"

namespace opscope::runtime {
namespace {

/// Keeps the capacity of the tensor's shape, which a move would give up.
void clear(Tensor& tensor) {
  static const Tensor kAbsent;
  tensor = kAbsent;
}

bool mayLeaveValuesAbsent(const Program& program) {
  return std::ranges::any_of(program.ops, [](const Op& op) {
    const auto* control = op.as<ops::Control>();
    const auto isSo = [](const ops::Subprogram& inner) { return mayLeaveValuesAbsent(*inner); };
    return op.as<ops::Gate>() != nullptr || (control != nullptr && std::ranges::any_of(control->programs, isSo));
  });
}

}  // namespace

Plan::Plan(Program program, Session& session) : session_(session) {
  if (session.options.fuse) session.options.backends.at(0)->optimize(program, session.options.evaluator);
  steps_ = planSteps(program, session);
  inputs_ = program.inputs;
  inputFacts_ = program.factsOf(inputs_);
  outputs_ = program.outputs;
  values_.resize(program.values.size());
  const auto keepIfConstant = [&](ValueId id) {
    if (program.values[id].constant) values_[id] = program.values[id].constant.tensor();
  };
  for (const ValueId output : outputs_) keepIfConstant(output);

  MemoryPlan memory = planMemory(program, steps_);
  const std::shared_ptr<std::byte> arena = allocateAligned(memory.arenaBytes);
  for (size_t index = 0; index < steps_.size(); ++index) {
    const Step& step = steps_[index];
    Operands& operands = operands_.emplace_back(
        Operands{.inputs = std::vector<Tensor>(step.inputs.size()), .releases = std::move(memory.releases[index])});
    for (const ValueId input : step.inputs) keepIfConstant(input);
    for (const ValueId output : step.outputs) {
      const Fact& fact = program.values[output];
      const bool isInArena = memory.offsets[output] != MemoryPlan::kNotInArena;
      if (step.kind == Step::Kind::Fills && !isInArena) operands.freshOutputs.push_back(operands.outputs.size());
      const std::byte* data = isInArena ? arena.get() + memory.offsets[output] : nullptr;
      operands.outputs.push_back(step.kind == Step::Kind::Assigns ? Tensor()
                                                                  : Tensor::view(fact.dtype, *fact.shape, data, arena));
    }
  }
  result_.outputs.resize(outputs_.size());
  tallies_.resize(steps_.size());
  bindFixedValues(program);
}

/// A constant or a value in the arena is the same tensor in every run. Handing it over each time would cost more than
/// the small steps of a loop do. Behind a Gate, any value may be absent.
void Plan::bindFixedValues(const Program& program) {
  const bool hasGates = mayLeaveValuesAbsent(program);
  for (size_t index = 0; index < steps_.size(); ++index) {
    const Step& step = steps_[index];
    Operands& operands = operands_[index];
    for (size_t i = 0; i < step.inputs.size(); ++i) {
      operands.inputs[i] = values_[step.inputs[i]];
      if (!operands.inputs[i]) operands.changingInputs.push_back(i);
    }
    const bool isFixedView = step.kind == Step::Kind::Views && operands.inputs[0];
    const bool isInArena = step.kind == Step::Kind::Fills && operands.freshOutputs.empty();
    operands.hasFixedOutputs = !hasGates && (isFixedView || isInArena);
    if (!operands.hasFixedOutputs) continue;
    if (isFixedView) operands.outputs[0].shareElementsOf(operands.inputs[0]);
    for (size_t i = 0; i < step.outputs.size(); ++i) values_[step.outputs[i]] = operands.outputs[i];
  }
  for (Operands& operands : operands_)
    std::erase_if(operands.releases, [this](ValueId id) { return static_cast<bool>(values_[id]); });
}

void Plan::bindInputs(std::span<const Tensor> inputs) {
  if (inputs.size() != inputs_.size()) fail("the model takes {} inputs, but got {}", inputs_.size(), inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Fact& wanted = inputFacts_[i];
    if (inputs[i].dtype() != wanted.dtype || !fitsPartialShape(inputs[i].shape(), wanted.knownShape())) {
      fail("input {} must be {} {}, but is {} {}", i, dtypeName(wanted.dtype),
           shapeText(wanted.knownShape().value_or(Shape{-1})), dtypeName(inputs[i].dtype()),
           shapeText(inputs[i].shape()));
    }
    values_[inputs_[i]] = inputs[i];
  }
}

void Plan::runStep(const Step& step, Operands& operands) {
  bool isSkipped = false;
  for (const size_t i : operands.changingInputs) {
    operands.inputs[i] = values_[step.inputs[i]];
    isSkipped = isSkipped || (!operands.inputs[i] && !step.takesAbsentInputs);
  }
  if (isSkipped && operands.hasFixedOutputs) fail("one of its inputs has no value");
  if (isSkipped) {
    for (const ValueId output : step.outputs) clear(values_[output]);
  } else {
    for (const size_t i : operands.freshOutputs)
      operands.outputs[i] = Tensor(operands.outputs[i].dtype(), operands.outputs[i].shape());
    step.kernel(operands.inputs, operands.outputs, session_.workers);
    for (size_t i = 0; i < step.outputs.size() && !operands.hasFixedOutputs; ++i)
      values_[step.outputs[i]] = operands.outputs[i];
  }
  for (const size_t i : operands.changingInputs) clear(operands.inputs[i]);
  if (step.kind == Step::Kind::Assigns) {
    for (Tensor& output : operands.outputs) clear(output);
  }
  for (const ValueId released : operands.releases) clear(values_[released]);
}

RunResult& Plan::run(std::span<const Tensor> inputs) {
  using Clock = std::chrono::steady_clock;
  using Milliseconds = std::chrono::duration<double, std::milli>;
  const Clock::time_point start = Clock::now();
  bindInputs(inputs);
  ++runs_;
  Clock::time_point before = start;
  for (size_t index = 0; index < steps_.size(); ++index) {
    if (session_.stop.stop_requested()) throw Cancelled();
    try {
      runStep(steps_[index], operands_[index]);
    } catch (const Error& error) {
      throw NodeError(fmt::format("{}: {}", steps_[index].label, error.what()), steps_[index].info->nodes);
    }
    const Clock::time_point after = Clock::now();
    tallies_[index].ms += Milliseconds(after - before).count();
    ++tallies_[index].runs;
    before = after;
  }
  for (size_t i = 0; i < outputs_.size(); ++i) result_.outputs[i] = values_[outputs_[i]];
  for (const ValueId input : inputs_) clear(values_[input]);  // so that a frame's buffer can be used again
  result_.totalMs = Milliseconds(Clock::now() - start).count();
  return result_;
}

void Plan::clearTimes() {
  runs_ = 0;
  std::ranges::fill(tallies_, Tally{});
  for (const Step& step : steps_) {
    for (const auto& inner : step.inner) inner->clearTimes();
  }
}

double Plan::appendTimes(RunResult& result, bool withTurns) const {
  double allMs = 0;
  for (size_t index = 0; index < steps_.size(); ++index) {
    const Step& step = steps_[index];
    const Tally& tally = tallies_[index];
    const size_t place = result.stepMs.size();
    result.stepMs.push_back(tally.ms);
    if (withTurns) result.stepTurns.push_back(step.loopBody != nullptr ? step.loopBody->runs_ : tally.runs);
    double insideMs = 0;
    for (const auto& inner : step.inner) insideMs += inner->appendTimes(result, withTurns);
    result.stepMs[place] = std::max(tally.ms - insideMs, 0.0);
    allMs += tally.ms;
  }
  return allMs;
}

}  // namespace opscope::runtime
