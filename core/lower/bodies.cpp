#include "core/lower/bodies.hpp"

#include <algorithm>

#include "core/lower/scope.hpp"
#include "core/program/ops/control.hpp"

namespace opscope::lowering {
namespace {

const Function& functionNamed(const Graph& graph, const std::string& name) {
  const Function* function = graph.function(name);
  if (function == nullptr)
    fail("it calls the function '{}', which the model does not hold. Export the model again", name);
  return *function;
}

std::vector<ValueId> call(Scope& scope, const Function& function, const std::vector<ValueId>& arguments) {
  if (arguments.size() != function.arguments.size()) {
    fail("the function '{}' takes {} arguments, but gets {}", function.name, function.arguments.size(),
         arguments.size());
  }
  for (size_t i = 0; i < arguments.size(); ++i) scope.bind({function.arguments[i], 0}, arguments[i]);
  std::vector<ValueId> results;
  results.reserve(function.results.size());
  for (const TensorRef result : function.results) results.push_back(scope.valueOf(result));
  return results;
}

/// A program of its own, which takes those of the arguments that are not constant.
ops::Subprogram lowerApart(NodeContext& context, const std::vector<Fact>& arguments, const Body& body) {
  ProgramBuilder builder(context.builder.evaluator());
  Scope scope(context.scope, builder);
  std::vector<ValueId> values;
  values.reserve(arguments.size());
  for (const Fact& fact : arguments)
    values.push_back(fact.constant ? builder.constant(fact) : builder.input(fact.dtype, fact.knownShape()));
  return std::make_shared<const Program>(builder.finish(body(scope, values)));
}

/// A branch that does not fit the shapes of its arguments may be one that they never take, as where a model has a
/// branch for each rate of its audio. Lowered without the shapes, it fails only if it runs.
ops::Subprogram lowerOneBranch(NodeContext& context, std::vector<Fact> arguments, const std::string& function) {
  const Body body = [&](Scope& scope, const std::vector<ValueId>& values) {
    return lowerCall(scope, function, values);
  };
  std::vector<NodeProblem>& problems = context.scope.job().report.problems;
  const size_t problemsBefore = problems.size();
  ops::Subprogram program = lowerApart(context, arguments, body);
  const auto hasShape = [](const Fact& fact) { return !fact.constant && fact.knownShape(); };
  if (problems.size() == problemsBefore || std::ranges::none_of(arguments, hasShape)) return program;
  problems.resize(problemsBefore);
  for (Fact& fact : arguments) {
    if (!fact.constant) fact.setKnownShape(std::nullopt);
  }
  return lowerApart(context, arguments, body);
}

std::vector<ValueId> runTimeOperands(const std::vector<ValueId>& values, const std::vector<Fact>& facts) {
  std::vector<ValueId> operands;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!facts[i].constant) operands.push_back(values[i]);
  }
  return operands;
}

/// Forgets the sizes that one turn of the body changes. Gives whether there were any.
bool relax(std::vector<Fact>& facts, const Program& body) {
  bool changed = false;
  for (size_t i = 0; i < body.outputs.size(); ++i) {
    const PartialShape common = commonShape(facts[i].knownShape(), body.values[body.outputs[i]].knownShape());
    if (common == facts[i].knownShape()) continue;
    facts[i].setKnownShape(common);
    changed = true;
  }
  return changed;
}

/// Converters pass weights through a loop as variables that the body hands back untouched.
bool isHandedBack(const Graph& graph, const Function& body, size_t index) {
  constexpr int kLongestChain = 8;
  TensorRef result = body.results[index];
  for (int hops = 0; result && hops < kLongestChain; ++hops) {
    const Node& node = graph.node(result.node);
    if (node.op != "Identity" || node.inputs.empty()) break;
    result = node.inputs[0];
  }
  return result.node == body.arguments[index];
}

}  // namespace

Fact commonFact(const std::vector<Fact>& facts) {
  Fact common{.dtype = facts.at(0).dtype, .shape = facts[0].shape, .partialShape = facts[0].partialShape};
  for (const Fact& fact : facts) {
    if (fact.dtype != common.dtype)
      fail("its branches give both {} and {}", dtypeName(common.dtype), dtypeName(fact.dtype));
    common.setKnownShape(commonShape(common.knownShape(), fact.knownShape()));
  }
  return common;
}

std::vector<ValueId> lowerCall(Scope& scope, const std::string& function, const std::vector<ValueId>& arguments) {
  return call(scope, functionNamed(scope.graph(), function), arguments);
}

Values inlineCall(NodeContext& context, const std::string& function, const std::vector<ValueId>& arguments) {
  Scope scope(context.scope, context.builder);
  return lowerCall(scope, function, arguments);
}

Values lowerBranch(NodeContext& context, ValueId index, const std::vector<std::string>& functions,
                   const std::vector<ValueId>& arguments) {
  if (functions.empty()) fail("it has no branches");
  if (const Fact known = context.builder.fact(index); known.constant) {
    const int64_t chosen = known.constant.tensor().integerAt(0);
    return inlineCall(context, chosen >= 0 && chosen < std::ssize(functions) ? functions[chosen] : functions.back(),
                      arguments);
  }
  const std::vector<Fact> facts = context.builder.program().factsOf(arguments);
  ops::Branch branch;
  for (const std::string& name : functions) {
    branch.programs.push_back(lowerOneBranch(context, facts, name));
    if (branch.programs.back()->outputs.size() != branch.programs[0]->outputs.size())
      fail("its branches differ in their number of results");
  }
  for (size_t port = 0; port < branch.programs[0]->outputs.size(); ++port) {
    std::vector<Fact> choices;
    choices.reserve(branch.programs.size());
    for (const ops::Subprogram& program : branch.programs) choices.push_back(program->values[program->outputs[port]]);
    branch.results.push_back(commonFact(choices));
  }
  std::vector<ValueId> operands = runTimeOperands(arguments, facts);
  operands.insert(operands.begin(), index);
  return context.builder.addMany(branch, operands);
}

Values lowerIf(NodeContext& context, const std::string& whenTrue, const std::string& whenFalse) {
  return lowerBranch(context, context.cast(context.input(0), DType::Bool), {whenFalse, whenTrue}, context.inputs(1));
}

Values lowerLoop(NodeContext& context, const std::vector<ValueId>& operands, size_t carried, const Body& condition,
                 const Body& body) {
  std::vector<Fact> facts = context.builder.program().factsOf(operands);
  for (size_t i = 0; i < carried; ++i) {
    facts[i].constant = {};
    if (facts[i].dtype == DType::List) facts[i].setKnownShape(std::nullopt);
  }
  std::vector<NodeProblem>& problems = context.scope.job().report.problems;
  const size_t problemsBefore = problems.size();
  ops::Subprogram turn = lowerApart(context, facts, body);
  while (problems.size() == problemsBefore && relax(facts, *turn)) turn = lowerApart(context, facts, body);

  ops::While loop;
  loop.programs = {lowerApart(context, facts, condition), turn};
  if (loop.programs[0]->outputs.size() != 1) fail("its condition must give one result");
  loop.results.assign(facts.begin(), facts.begin() + static_cast<ptrdiff_t>(carried));
  return context.builder.addMany(loop, runTimeOperands(operands, facts));
}

Values lowerWhile(NodeContext& context, const std::string& condition, const std::string& body) {
  const Function& turn = functionNamed(context.graph, body);
  Values results = context.inputs();
  if (turn.arguments.size() != results.size() || turn.results.size() != results.size())
    fail("its body does not fit its {} variables", results.size());

  std::vector<size_t> order(results.size());
  for (size_t i = 0; i < order.size(); ++i) order[i] = i;
  const auto fixed =
      std::ranges::stable_partition(order, [&](size_t i) { return !isHandedBack(context.graph, turn, i); });
  const size_t carried = order.size() - fixed.size();
  const auto firstInOrder = [&](const std::vector<ValueId>& values, size_t count) {
    std::vector<ValueId> picked(count);
    for (size_t i = 0; i < count; ++i) picked[i] = values[order[i]];
    return picked;
  };
  const auto inFileOrder = [&](const std::vector<ValueId>& values, std::vector<ValueId> placed) {
    for (size_t i = 0; i < values.size(); ++i) placed[order[i]] = values[i];
    return placed;
  };
  const Values finals = lowerLoop(
      context, firstInOrder(results, order.size()), carried,
      [&](Scope& scope, const std::vector<ValueId>& values) {
        return call(scope, functionNamed(context.graph, condition), inFileOrder(values, values));
      },
      [&](Scope& scope, const std::vector<ValueId>& values) {
        return firstInOrder(call(scope, turn, inFileOrder(values, values)), carried);
      });
  return inFileOrder(finals, results);
}

}  // namespace opscope::lowering
