#include "core/frameworks/tfjs/translation/emitter.hpp"
#include "core/program/ops/control.hpp"

namespace opscope::tfjs {
namespace {

Attribute typesOf(std::string name, const Program& program, std::span<const ValueId> values) {
  Attribute types{.name = std::move(name), .kind = Attribute::Kind::Type, .isList = true};
  for (const ValueId value : values) types.ints.push_back(static_cast<int64_t>(program.values[value].dtype));
  return types;
}

/// Writes the program as a function that gives these of its values, and returns the attribute that names it.
Attribute functionFor(Emitter& caller, const std::string& role, const Program& program,
                      const std::vector<ValueId>& results) {
  convert::Draft& draft = caller.draft;
  const auto index = static_cast<int32_t>(draft.graph.functions.size());
  Function function{.name = fmt::format("{}_{}", role, index)};
  draft.graph.functions.push_back(function);
  Emitter out(draft, program, index);
  for (const ValueId value : program.inputs) {
    const TensorRef argument = out.add(makePlaceholder("", program.values[value].dtype, std::nullopt));
    out.bind(value, argument);
    function.arguments.push_back(argument.node);
  }
  out.writeOps();
  for (const ValueId value : results) {
    const Attribute type = Attribute::ofType("T", program.values[value].dtype);
    function.resultNames.push_back(fmt::format("result_{}", function.results.size()));
    function.results.push_back(out.add({.op = "Identity", .inputs = {out.tensorOf(value)}, .attributes = {type}}));
  }
  draft.graph.functions[index] = function;
  return Attribute::ofFunction(role, function.name);
}

/// TensorFlow's body also hands back what it only reads.
Refs writeLoop(Emitter& out, const ops::While& loop) {
  const Program& condition = *loop.programs.at(0);
  const Program& body = *loop.programs.at(1);
  std::vector<ValueId> next = body.outputs;
  next.insert(next.end(), body.inputs.begin() + std::ssize(next), body.inputs.end());
  const Refs operands = out.inputs();
  const Attributes attributes{typesOf("T", body, body.inputs), functionFor(out, "cond", condition, condition.outputs),
                              functionFor(out, "body", body, next)};
  return portsOf(out.node("StatelessWhile", operands, attributes), body.outputs.size());
}

Refs writeBranch(Emitter& out, const ops::Branch& branch) {
  const Program& whenFalse = *branch.programs.at(0);
  const Program& whenTrue = *branch.programs.at(1);
  Refs operands = out.inputs(1);
  operands.insert(operands.begin(), out.scalar(0, DType::Bool));
  Attributes attributes{typesOf("Tin", whenTrue, whenTrue.inputs), typesOf("Tout", whenTrue, whenTrue.outputs),
                        functionFor(out, "then_branch", whenTrue, whenTrue.outputs),
                        functionFor(out, "else_branch", whenFalse, whenFalse.outputs)};
  const TensorRef node = out.add({.op = "StatelessIf", .inputs = operands, .attributes = std::move(attributes)});
  return portsOf(node, whenTrue.outputs.size());
}

}  // namespace

void addControlFlow(OpTable& table) {
  table.add<ops::While>(writeLoop);
  table.add<ops::Branch>(writeBranch, [](const OpView&, const ops::Branch& op) { return op.programs.size() == 2; });
}

}  // namespace opscope::tfjs
