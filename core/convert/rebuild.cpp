#include "core/convert/rebuild.hpp"

#include <algorithm>

#include "core/program/ops/control.hpp"

namespace opscope::convert {
namespace {

template <typename Kind>
void changeInside(Op& op, const std::function<void(Program&)>& change) {
  if (op.as<Kind>() == nullptr) return;
  Kind control = *op.as<Kind>();
  for (ops::Subprogram& inner : control.programs) {
    Program copy = *inner;
    changeEachProgram(copy, change);
    inner = std::make_shared<const Program>(std::move(copy));
  }
  op.operation = std::make_shared<const Kind>(std::move(control));
}

Fact factOf(const Expr& x) { return x.builder().fact(x.id()); }

Fact variableLike(const Expr& x) {
  Fact fact{.dtype = x.dtype()};
  fact.setKnownShape(x.knownShape());
  return fact;
}

/// A program of its own, which takes the variables and those of the captured values that are not constant.
ops::Subprogram partOfLoop(const Op& origin, const Exprs& variables, const Exprs& captured,
                           const std::function<Exprs(const Exprs&, const Exprs&)>& formula) {
  ProgramBuilder builder(variables[0].builder().evaluator());
  builder.setOrigin(origin.nodes, origin.label);
  const auto inputLike = [&](const Expr& x) { return Expr(builder, builder.input(x.dtype(), x.knownShape())); };
  Exprs inner;
  for (const Expr& x : variables) inner.push_back(inputLike(x));
  Exprs seen;
  for (const Expr& x : captured) {
    if (!x) {
      seen.emplace_back();
    } else {
      seen.push_back(x.isConstant() ? Expr(builder, builder.constant(factOf(x))) : inputLike(x));
    }
  }
  const Exprs results = formula(inner, seen);
  std::vector<ValueId> outputs(results.size());
  std::ranges::transform(results, outputs.begin(), &Expr::id);
  return std::make_shared<const Program>(builder.finish(std::move(outputs)));
}

}  // namespace

Program rebuilt(const Program& program, const Evaluator& evaluator, const Replacer& replace) {
  ProgramBuilder builder(evaluator);
  Exprs values(program.values.size());
  for (const ValueId id : program.inputs)
    values[id] = {builder, builder.input(program.values[id].dtype, program.values[id].knownShape())};
  const auto valueOf = [&](ValueId id) {
    if (!values[id]) values[id] = {builder, builder.constant(program.values[id])};
    return values[id];
  };
  for (const Op& op : program.ops) {
    Exprs operands;
    std::vector<ValueId> ids;
    ids.reserve(op.inputs.size());
    for (const ValueId id : op.inputs) ids.push_back(operands.emplace_back(valueOf(id)).id());
    builder.setOrigin(op.nodes, op.label);
    Exprs results = replace({program, op}, operands);
    if (results.empty()) {
      for (const ValueId id : builder.addShared(op.operation, ids)) results.emplace_back(builder, id);
    }
    for (size_t port = 0; port < op.outputs.size(); ++port) values[op.outputs[port]] = results.at(port);
  }
  std::vector<ValueId> outputs;
  outputs.reserve(program.outputs.size());
  for (const ValueId id : program.outputs) outputs.push_back(valueOf(id).id());
  return builder.finish(std::move(outputs));
}

void changeEachProgram(Program& program, const std::function<void(Program&)>& change) {
  for (Op& op : program.ops) {
    changeInside<ops::While>(op, change);
    changeInside<ops::Branch>(op, change);
  }
  change(program);
}

Exprs countedLoop(const Op& origin, const Expr& count, const Exprs& carried, const Exprs& captured, const Turn& turn) {
  Exprs variables = carried;
  variables.insert(variables.begin(), count.like(0));
  Exprs seen = captured;
  seen.push_back(count);
  const auto goesOn = [](const Exprs& now, const Exprs& read) { return Exprs{now[0] < read.back()}; };
  const auto advance = [&](const Exprs& now, const Exprs& read) {
    Exprs next = turn(now[0], {now.begin() + 1, now.end()}, {read.begin(), read.end() - 1});
    next.insert(next.begin(), now[0] + 1);
    return next;
  };
  ops::While loop;
  loop.programs = {partOfLoop(origin, variables, seen, goesOn), partOfLoop(origin, variables, seen, advance)};
  std::ranges::transform(variables, std::back_inserter(loop.results), variableLike);
  Exprs operands = variables;
  std::ranges::copy_if(seen, std::back_inserter(operands), [](const Expr& x) { return x && !x.isConstant(); });
  const Exprs results = lowering::computeAll(std::move(loop), operands);
  return {results.begin() + 1, results.end()};
}

}  // namespace opscope::convert
