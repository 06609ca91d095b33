#include <algorithm>

#include "core/frameworks/tflite/translation/emitter.hpp"
#include "core/program/ops/control.hpp"

namespace opscope::tflite {
namespace {

enum class Role : uint8_t { Branch, LateBranch, Condition, Body };

bool hasOpenArgument(const Program& program) {
  return std::ranges::any_of(program.inputs, [&](ValueId value) { return !program.values[value].shape; });
}

/// TFLite prepares both branches, and fails where the one that is not taken does not fit the shapes. A further
/// argument, which is known only when the branch runs, puts that off.
NodeId delayOpenArguments(Emitter& out, const Program& program) {
  const TensorRef flag = out.addFlagInput();
  if (!hasOpenArgument(program)) return flag.node;
  const TensorRef zero = out.step("SUB", {flag, flag}, {}, DType::Int32, Shape());
  for (const ValueId value : program.inputs) {
    if (!program.values[value].shape) out.delayShapeOf(value, zero);
  }
  return flag.node;
}

/// Writes the program as a subgraph, and gives the option that names it. A rehearsal has none.
Attribute subgraphFor(Emitter& caller, const std::string& part, const Program& program, Role role) {
  const std::string option = part + "_subgraph_index";
  if (caller.draft == nullptr) return Attribute::ofFunction(option, "");
  std::vector<Function>& functions = caller.graph().functions;
  const auto index = static_cast<int32_t>(functions.size());
  Function function{.name = fmt::format("{}_{}", part, index)};
  functions.push_back(function);
  Emitter out(caller.draft, program, caller.target, index);
  for (const ValueId value : program.inputs) function.arguments.push_back(out.addInput(value).node);
  if (role == Role::LateBranch) function.arguments.push_back(delayOpenArguments(out, program));
  out.writeOps();
  function.results = out.results(program.outputs);
  if (role == Role::Condition) function.results[0] = out.cast(function.results.at(0), DType::Bool);
  for (size_t i = function.results.size(); role == Role::Body && i < function.arguments.size(); ++i)
    function.results.push_back({function.arguments[i], 0});
  for (const TensorRef result : function.results) function.resultNames.push_back(out.declared(result).name);
  functions[index] = function;
  return Attribute::ofFunction(option, function.name);
}

Refs loop(Emitter& out, const ops::While& op) {
  const Refs operands = out.inputs();
  return out.finish("WHILE", operands,
                    {subgraphFor(out, "cond", *op.programs.at(0), Role::Condition),
                     subgraphFor(out, "body", *op.programs.at(1), Role::Body)});
}

Refs branch(Emitter& out, const ops::Branch& op) {
  require(op.programs.size() == 2);
  Refs operands = out.inputs();
  operands[0] = out.cast(operands[0], DType::Bool);
  const Role role =
      hasOpenArgument(*op.programs[0]) || hasOpenArgument(*op.programs[1]) ? Role::LateBranch : Role::Branch;
  if (role == Role::LateBranch) operands.push_back(out.scalarIndex(0));
  return out.finish("IF", operands,
                    {subgraphFor(out, "then", *op.programs[1], role), subgraphFor(out, "else", *op.programs[0], role)});
}

}  // namespace

void addControlFlow(OpTable& table) {
  table.add(loop);
  table.add(branch);
}

}  // namespace opscope::tflite
