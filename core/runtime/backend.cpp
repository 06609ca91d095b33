#include "core/runtime/backend.hpp"

namespace opscope {

PlanState::PlanState(const Program& source, bool fusesNodes, int threadCount)
    : program(source),
      fuse(fusesNodes),
      threads(threadCount),
      readers(source.values.size()),
      isOutput(source.values.size()),
      taken(source.ops.size()) {
  for (OpId id = 0; id < std::ssize(program.ops); ++id) {
    for (const ValueId input : program.ops[id].inputs) readers[input].push_back(id);
  }
  for (const ValueId output : program.outputs) isOutput[output] = true;
}

std::optional<OpSite> OpSite::next() const {
  if (op().outputs.size() != 1) return std::nullopt;
  const ValueId value = op().outputs[0];
  if (state_->isOutput[value] || state_->readers[value].size() != 1) return std::nullopt;
  const OpSite reader(*state_, state_->readers[value][0]);
  if (state_->taken[reader.id()] || !program().isStatic(reader.op())) return std::nullopt;
  if (!state_->fuse && reader.op().nodes != op().nodes) return std::nullopt;
  return reader;
}

Offer OpSite::offer(std::string kernel, std::function<Kernel()> build) const {
  return {.kernel = std::move(kernel),
          .ops = {id_},
          .inputs = op().inputs,
          .outputs = op().outputs,
          .build = std::move(build)};
}

Offer OpSite::offerView() const {
  return {.kernel = "view", .ops = {id_}, .inputs = {op().inputs.at(0)}, .outputs = op().outputs};
}

}  // namespace opscope
