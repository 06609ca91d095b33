#include "core/passes/loop_shapes.hpp"

#include <algorithm>

#include "core/passes/links.hpp"
#include "core/program/ops/control.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/movement.hpp"
#include "core/tensor/error.hpp"

namespace opscope::passes {
namespace {

bool isAll(const Fact& fact, int64_t value) {
  if (!fact.constant || !isInteger(fact.dtype) || elementCount(*fact.shape) > 16) return false;
  return std::ranges::all_of(fact.constant.tensor().integers(), [value](int64_t one) { return one == value; });
}

/// TFLite's converter has no lists, and writes "set row i" as concat(stack[:i], row, stack[i + 1:]).
class RowWriteFinder {
 public:
  explicit RowWriteFinder(Program& body) : body_(body), links_(body) {}

  /// For the value that the body takes and gives in that place.
  void rewrite(size_t place) {
    const ValueId stack = body_.inputs[place];
    Op* concat = makerOf<ops::Concat>(body_.outputs[place]);
    if (concat == nullptr || concat->as<ops::Concat>()->axis != 0 || concat->inputs.size() != 3) return;
    const Op* before = makerOf<ops::Slice>(concat->inputs[0]);
    const Op* after = makerOf<ops::Slice>(concat->inputs[2]);
    const auto isOnlyForConcat = [&](const Op* slice) {
      return slice != nullptr && slice->inputs[0] == stack && links_.readers[slice->outputs[0]].size() == 1;
    };
    if (!isOnlyForConcat(before) || !isOnlyForConcat(after) || links_.readers[stack].size() != 2) return;
    const std::optional<ValueId> index = firstOf(before->inputs[2], -1);
    const std::optional<ValueId> next = firstOf(after->inputs[1], 0);
    if (!index || !next || !isSuccessor(body_, makerOf<ops::Binary>(*next), *index) ||
        !isAll(body_.values[before->inputs[1]], 0) || !isAll(body_.values[after->inputs[2]], -1) ||
        !isRowOf(concat->inputs[1], stack))
      return;
    concat->operation = std::make_shared<ops::WriteRow>(body_.values[stack]);
    concat->inputs = {stack, *index, concat->inputs[1]};
    for (const Op* slice : {before, after})
      concat->nodes.insert(concat->nodes.end(), slice->nodes.begin(), slice->nodes.end());
    body_.values[concat->outputs[0]].shape = body_.values[stack].shape;
  }

 private:
  template <typename Kind>
  Op* makerOf(ValueId value) const {
    const OpId id = links_.producers[value];
    return id != kOutside && body_.ops[id].as<Kind>() != nullptr ? &body_.ops[id] : nullptr;
  }

  /// Of a vector whose other elements are all `rest`.
  std::optional<ValueId> firstOf(ValueId vector, int64_t rest) const {
    const Op* concat = makerOf<ops::Concat>(vector);
    const auto isRest = [&](ValueId part) { return isAll(body_.values[part], rest); };
    if (concat == nullptr || !std::all_of(concat->inputs.begin() + 1, concat->inputs.end(), isRest))
      return std::nullopt;
    ValueId first = concat->inputs[0];
    if (body_.values[first].shape != Shape{1}) return std::nullopt;
    while (const Op* view = makerOf<Operation>(first)) {
      if (!view->operation->isView()) break;
      first = view->inputs[0];
    }
    return first;
  }

  bool isRowOf(ValueId row, ValueId stack) const {
    std::optional<Shape> shape = body_.values[stack].shape;
    if (!shape || shape->empty() || elementSize(body_.values[stack].dtype) == 0) return false;
    shape->front() = 1;
    return body_.values[row].shape == shape;
  }

  Program& body_;
  Links links_;
};

void settleOp(Program& program, const Op& op) {
  try {
    const std::vector<Fact> outputs = inferOutputs(*op.operation, program.factsOf(op.inputs));
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (outputs[i].shape) program.values[op.outputs[i]].shape = outputs[i].shape;
    }
  } catch (const Error&) {
    return;  // the run says so, if it ever comes here
  }
}

/// The inner program, supposing that each input keeps the shape with which the loop starts.
Program withFirstShapes(const Program& inner, const Program& outer, const Op& loop) {
  Program result = inner;
  for (size_t i = 0; i < loop.inputs.size(); ++i) {
    if (const auto& shape = outer.values[loop.inputs[i]].shape) result.values[result.inputs[i]].shape = shape;
  }
  settleShapes(result);
  return result;
}

/// Leaves a loop alone in which some value does change its shape.
void settleLoop(Program& program, Op& op) {
  ops::While loop = *op.as<ops::While>();
  Program body = withFirstShapes(*loop.programs[1], program, op);
  RowWriteFinder finder(body);
  for (size_t place = 0; place < body.outputs.size(); ++place) finder.rewrite(place);
  body.removeDeadOps();
  for (size_t place = 0; place < body.outputs.size(); ++place) {
    const auto& shape = body.values[body.inputs[place]].shape;
    if (shape && shape != body.values[body.outputs[place]].shape) return;
  }
  for (size_t place = 0; place < body.outputs.size(); ++place) {
    if (const auto& shape = body.values[body.inputs[place]].shape)
      program.values[op.outputs[place]].shape = loop.results[place].shape = shape;
  }
  loop.programs = {std::make_shared<Program>(withFirstShapes(*loop.programs[0], program, op)),
                   std::make_shared<Program>(std::move(body))};
  op.operation = std::make_shared<ops::While>(std::move(loop));
}

}  // namespace

void settleShapes(Program& program) {
  for (Op& op : program.ops) {
    if (op.as<ops::While>() != nullptr) {
      settleLoop(program, op);
    } else if (op.as<ops::Control>() == nullptr && !program.isStatic(op)) {
      settleOp(program, op);
    }
  }
}

bool isSuccessor(const Program& program, const Op* maker, ValueId counter) {
  const auto* binary = maker != nullptr ? maker->as<ops::Binary>() : nullptr;
  return binary != nullptr && binary->kind == ops::BinaryKind::Add && maker->inputs[0] == counter &&
         isAll(program.values[maker->inputs[1]], 1);
}

}  // namespace opscope::passes
