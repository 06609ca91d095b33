#include <algorithm>

#include "core/frameworks/onnx/lowering/rule.hpp"
#include "core/frameworks/onnx/nodes.hpp"
#include "core/lower/bodies.hpp"
#include "core/lower/late.hpp"
#include "core/lower/scope.hpp"
#include "core/program/ops/lists.hpp"
#include "core/program/ops/views.hpp"

namespace opscope::onnx {
namespace {

std::vector<ValueId> idsOf(const Exprs& values) {
  std::vector<ValueId> ids(values.size());
  std::ranges::transform(values, ids.begin(), &Expr::id);
  return ids;
}

Exprs part(const Exprs& values, size_t first, size_t last) {
  if (first > last || last > values.size())
    fail("its body does not fit its inputs and outputs. Export the model again");
  return {values.begin() + static_cast<ptrdiff_t>(first), values.begin() + static_cast<ptrdiff_t>(last)};
}

Exprs joined(std::initializer_list<Exprs> groups) {
  Exprs all;
  for (const Exprs& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

Exprs exprsIn(ProgramBuilder& builder, const std::vector<ValueId>& ids) {
  Exprs values;
  for (const ValueId id : ids) values.emplace_back(builder, id);
  return values;
}

/// A loop that counts its turns, carries some values, and stacks what else each turn gives.
struct CountedLoop {
  /// From the turn's number, the carried values and the fixed ones, to the carried values and then the stacked ones.
  using Turn = std::function<Exprs(Scope&, const Expr& turn, const Exprs& carried, const Exprs& fixed)>;

  Expr mostTurns;
  Exprs carried;
  Exprs fixed;
  size_t stackCount = 0;
  bool endsOnFirstCarried = false;  ///< when that is false
};

/// The stack's shape cannot be told from a list, so it is put back where the items' is known.
Expr stacked(const Expr& list, const Fact& item, const Expr& count) {
  Shape known = item.knownShape().value_or(Shape());
  const Expr stack = compute(ops::List(ops::ListKind::Stack, item.dtype), {list, list.ints(known)});
  if (!item.knownShape()) return stack;
  std::ranges::replace(known, -1, 0);
  return compute(ops::Reshape(true), {stack, concat({cast(reshape(count, {1}), DType::Int32), list.ints(known)}, 0)});
}

/// Gives the carried values, and then the stacks.
Exprs lowerCountedLoop(NodeContext& context, const CountedLoop& loop, const CountedLoop::Turn& turn) {
  const Expr zero = loop.mostTurns.like(0);
  const Exprs lists(loop.stackCount, zero.constant(Tensor::listOf({})));
  const size_t firstList = 1 + loop.carried.size();
  const size_t limitAt = firstList + lists.size();
  const Body condition = [&](Scope& scope, const std::vector<ValueId>& ids) {
    const Exprs state = exprsIn(scope.builder(), ids);
    const Expr hasTurns = state[0] < state[limitAt];
    return idsOf({loop.endsOnFirstCarried ? both(hasTurns, reshape(state[1], Shape())) : hasTurns});
  };
  std::vector<Fact> items(lists.size());
  const Body body = [&](Scope& scope, const std::vector<ValueId>& ids) {
    const Exprs state = exprsIn(scope.builder(), ids);
    Exprs next =
        part(turn(scope, state[0], part(state, 1, firstList), part(state, limitAt + 1, state.size())), 0, limitAt - 1);
    next.insert(next.begin(), state[0] + 1);
    for (size_t i = firstList; i < limitAt; ++i) {
      items[i - firstList] = scope.builder().fact(next[i].id());
      next[i] = compute(ops::List(ops::ListKind::Set, next[i].dtype()), {state[i], state[0], next[i]});
    }
    return idsOf(next);
  };
  const Exprs operands = joined({{zero}, loop.carried, lists, {loop.mostTurns}, loop.fixed});
  Exprs finals = exprsIn(context.builder, lowerLoop(context, idsOf(operands), limitAt, condition, body));
  const Expr turns = loop.endsOnFirstCarried ? finals[0] : loop.mostTurns;
  for (size_t i = firstList; i < limitAt; ++i) finals[i] = stacked(finals[i], items[i - firstList], turns);
  return part(finals, 1, limitAt);
}

Exprs callBody(Scope& scope, const Node& node, const Exprs& arguments) {
  return exprsIn(scope.builder(), lowerCall(scope, node.stringOr("body", ""), idsOf(arguments)));
}

/// A body may take its counter and its condition as vectors of one.
Expr asDeclared(const Expr& scalar, const NodeContext& context, size_t argument) {
  const Function* body = context.graph.function(context.node.stringOr("body", ""));
  const bool isVector = body != nullptr && argument < body->arguments.size() &&
                        context.graph.node(body->arguments[argument]).outputs[0].shape.value_or(Shape()).size() == 1;
  return reshape(scalar, isVector ? Shape{1} : Shape());
}

Values loop(NodeContext& context) {
  const Node& node = context.node;
  const Exprs inputs = operandsOf(context);
  const size_t own = ownInputCount(node);
  const auto orElse = [&](size_t index, const Tensor& usual) {
    const bool isGiven = index < own && inputs[index];
    return isGiven ? reshape(inputs[index], Shape()) : Expr(context.builder, context.builder.constant(usual));
  };
  CountedLoop counted{
      .mostTurns = orElse(0, Tensor::scalar<int64_t>(INT64_MAX)),
      .carried = joined({{orElse(1, Tensor::scalar(true))}, part(inputs, std::min<size_t>(own, 2), own)}),
      .fixed = part(inputs, own, inputs.size()),
      .endsOnFirstCarried = true};
  counted.stackCount = node.outputs.size() + 1 - std::min(node.outputs.size() + 1, counted.carried.size());
  const Exprs finals =
      lowerCountedLoop(context, counted, [&](Scope& scope, const Expr& turn, Exprs carried, const Exprs& fixed) {
        carried[0] = asDeclared(carried[0], context, 1);
        Exprs next = callBody(scope, node, joined({{asDeclared(turn, context, 0)}, carried, fixed}));
        if (!next.empty()) next[0] = reshape(next[0], Shape());
        return next;
      });
  return idsOf(part(finals, 1, finals.size()));
}

int64_t settingAt(const Node& node, std::string_view attribute, size_t index) {
  const std::vector<int64_t> values = node.intsOr(attribute);
  return index < values.size() ? values[index] : 0;
}

Expr reversedIf(bool isReversed, const Expr& x, int64_t axis) {
  return isReversed ? slice(x, axis, -1, -kToTheEnd, -1) : x;
}

Expr stackedAlong(const Expr& stack, int64_t axis) {
  const Formula formula = [axis](const Exprs& operands) { return Exprs{moveAxis(operands[0], 0, axis)}; };
  return (axis == 0 || stack.knownShape() ? formula({stack})
                                          : applyLate(formula, {stack}, {"Transpose", {stack.dtype()}}))[0];
}

Values scan(NodeContext& context) {
  const Node& node = context.node;
  if (node.version < 9) fail("opscope runs Scan from opset 9 on. Export the model with a newer opset");
  const Exprs inputs = operandsOf(context);
  const size_t own = ownInputCount(node);
  const auto scanned = static_cast<size_t>(node.intOr("num_scan_inputs", 0));
  if (scanned == 0 || scanned > own || own - scanned > node.outputs.size())
    fail("its num_scan_inputs does not fit its inputs");
  const size_t states = own - scanned;
  CountedLoop counted{.mostTurns = reshape(sizeOf(inputs[states], settingAt(node, "scan_input_axes", 0)), Shape()),
                      .carried = part(inputs, 0, states),
                      .fixed = part(inputs, states, inputs.size()),
                      .stackCount = node.outputs.size() - states};
  for (size_t i = 0; i < scanned; ++i)
    counted.fixed[i] = reversedIf(settingAt(node, "scan_input_directions", i) != 0, counted.fixed[i],
                                  settingAt(node, "scan_input_axes", i));
  Exprs finals =
      lowerCountedLoop(context, counted, [&](Scope& scope, const Expr& turn, const Exprs& carried, Exprs fixed) {
        for (size_t i = 0; i < scanned; ++i) fixed[i] = gather(fixed[i], turn, settingAt(node, "scan_input_axes", i));
        return callBody(scope, node, joined({carried, fixed}));
      });
  for (size_t i = 0; i < counted.stackCount; ++i) {
    const Expr stack = reversedIf(settingAt(node, "scan_output_directions", i) != 0, finals[states + i], 0);
    finals[states + i] = stackedAlong(stack, settingAt(node, "scan_output_axes", i));
  }
  return idsOf(finals);
}

}  // namespace

void addControlFlow(RuleTable& rules) {
  rules["If"] = [](NodeContext& context) {
    return lowerIf(context, context.node.stringOr("then_branch", ""), context.node.stringOr("else_branch", ""));
  };
  rules["Loop"] = loop;
  rules["Scan"] = scan;
}

}  // namespace opscope::onnx
