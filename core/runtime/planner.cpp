#include <algorithm>
#include <map>

#include "core/program/ops/control.hpp"
#include "core/runtime/node_error.hpp"
#include "core/runtime/step.hpp"
#include "core/runtime/work.hpp"
#include "core/tensor/text.hpp"
#include "core/tensor/text_lines.hpp"

namespace opscope::runtime {
namespace {

int64_t bytesOf(const Fact& fact) {
  return fact.shape ? elementCount(*fact.shape) * static_cast<int64_t>(elementSize(fact.dtype)) : 0;
}

StepInfo describe(const Program& program, const Offer& offer) {
  StepInfo info{.kernel = offer.kernel, .work = describeWork(program, offer.ops)};
  if (!offer.outputs.empty()) info.shape = program.values[offer.outputs.front()].shape.value_or(Shape());
  for (const OpId id : offer.ops) {
    const Op& op = program.ops[id];
    for (const int32_t node : op.nodes) {
      if (std::ranges::count(info.nodes, node) == 0) info.nodes.push_back(node);
    }
    info.multiplyAdds += program.multiplyAdds(op);
    for (const ValueId input : op.inputs) {
      const bool isRead = program.values[input].constant || std::ranges::count(offer.inputs, input) > 0;
      info.bytes += isRead && offer.build ? bytesOf(program.values[input]) : 0;
    }
  }
  for (const ValueId output : offer.outputs) info.bytes += offer.build ? bytesOf(program.values[output]) : 0;
  return info;
}

Step stepOf(const Program& program, const Offer& offer) {
  const auto hasShape = [&](ValueId id) { return program.values[id].shape.has_value(); };
  Step step{.inputs = offer.inputs, .outputs = offer.outputs, .label = program.ops[offer.ops.front()].label};
  step.info = std::make_shared<StepInfo>(describe(program, offer));
  if (offer.build) {
    step.kind = std::ranges::all_of(offer.outputs, hasShape) ? Step::Kind::Fills : Step::Kind::Assigns;
    step.kernel = offer.build();
  } else {
    step.kind = Step::Kind::Views;
    step.kernel = [](std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers&) {
      outputs[0].shareElementsOf(inputs[0]);
    };
  }
  return step;
}

/// Before any weights are folded or packed for a model that could never be given its memory.
void checkSizes(const Program& program, const Op& op) {
  for (const ValueId output : op.outputs) {
    const Fact& fact = program.values[output];
    if (fact.shape) checkedByteSize(fact.dtype, *fact.shape);
  }
}

[[noreturn]] void failMissing(const Program& program, const std::map<std::string, std::vector<OpId>>& missing) {
  std::vector<std::string> lines;
  std::vector<int32_t> nodes;
  for (const auto& [reason, ops] : missing) {
    std::vector<std::string> labels;
    for (const OpId id : ops) {
      labels.push_back(program.ops[id].label);
      nodes.insert(nodes.end(), program.ops[id].nodes.begin(), program.ops[id].nodes.end());
    }
    lines.push_back(fmt::format("{}, at {}", reason, abridged(labels, 4)));
  }
  throw NodeError(
      fmt::format("kernels are missing. Allow fallback, or choose another backend:\n  {}", joinedLines(lines, "\n  ")),
      nodes);
}

}  // namespace

Step placeOp(PlanState& state, OpId id, const std::vector<const Backend*>& backends) {
  std::vector<std::string> refusals;
  for (const Backend* backend : backends) {
    const Offer offer = backend->prepare(OpSite(state, id));
    if (!offer) {
      refusals.push_back(
          fmt::format("{} cannot run {}: {}", backend->name(), state.program.ops[id].operation->name(), offer.refusal));
      continue;
    }
    Step step = stepOf(state.program, offer);
    step.info->backend = backend->name();
    step.info->fallbackReason = refusals.empty() ? "" : refusals.front();
    for (const OpId covered : offer.ops) state.taken[covered] = true;
    step.position = offer.ops.back();
    return step;
  }
  return {.label = joined(refusals, "; ")};
}

std::vector<Step> planSteps(const Program& program, Session& session) {
  PlanState state(program, session.options.fuse, session.workers.count());
  std::vector<Step> steps;
  std::map<std::string, std::vector<OpId>> missing;
  for (OpId id = 0; id < std::ssize(program.ops); ++id) {
    const Op& op = program.ops[id];
    if (state.taken[id]) continue;
    checkStop(session.options.stop);
    Step step;
    try {
      checkSizes(program, op);
      if (op.as<ops::Control>() != nullptr) {
        step = makeControlStep(op, session);
      } else if (program.isStatic(op)) {
        step = placeOp(state, id, session.options.backends);
      } else {
        step = makeDynamicStep(program, op, session.options.backends, state.threads);
      }
      step.position = std::max(step.position, id);
    } catch (const Error& error) {
      throw NodeError(fmt::format("{}: {}", op.label, error.what()), op.nodes);
    }
    if (step.info) {
      steps.push_back(std::move(step));
    } else {
      missing[step.label].push_back(id);
    }
  }
  if (!missing.empty()) failMissing(program, missing);
  std::ranges::stable_sort(steps, {}, &Step::position);
  return steps;
}

}  // namespace opscope::runtime
