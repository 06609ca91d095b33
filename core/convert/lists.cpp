#include "core/convert/lists.hpp"

#include <algorithm>

#include "core/convert/rebuild.hpp"
#include "core/program/ops/control.hpp"
#include "core/program/ops/lists.hpp"
#include "core/program/ops/movement.hpp"

// A list that has no item yet has no shape for its rows, so a scalar with its length stands for it.
namespace opscope::convert {
namespace {

using namespace lowering;

bool isBlank(const Expr& list) { return list.knownShape() == Shape(); }

Expr scalarOf(const Expr& number) { return reshape(cast(number, DType::Int32), Shape()); }

Expr lengthOf(const Expr& list) { return isBlank(list) ? list : scalarOf(sizeOf(list, 0)); }

Expr zeroRows(const Expr& length, DType dtype, const Expr& itemShape) {
  return broadcastTo(length.constant(Tensor(dtype, {})), concat({reshape(length, {1}), itemShape}, 0));
}

/// A constant list as rows. Anything else is handed back.
Expr unfolded(const Expr& x) {
  if (x.dtype() != DType::List) return x;
  const Tensor list = x.tensor();
  const std::vector<Tensor>& items = list.items();
  const auto given = std::ranges::find_if(items, [](const Tensor& item) { return static_cast<bool>(item); });
  if (given == items.end()) return x.constant(Tensor::scalar(static_cast<int32_t>(items.size())));
  Exprs rows;
  for (const Tensor& item : items)
    rows.push_back(expandDims(x.constant(item ? item : Tensor(given->dtype(), given->shape())), 0));
  return concat(rows, 0);
}

/// A list of a known length keeps its shape, unless the item is known to be a further one.
Expr withItem(Expr list, const Expr& index, const Expr& item) {
  if (isBlank(list)) list = zeroRows(list, item.dtype(), shapeOf(item));
  const Expr row = expandDims(item, 0);
  const int64_t length = list.knownShape() ? list.knownShape().value().at(0) : -1;
  if (length > 0 && !(index.isConstant() && index.number() >= static_cast<double>(length))) {
    Shape column(list.rank(), 1);
    column[0] = length;
    return select(equal(reshape(countTo(lengthOf(list)), column), index), row, list);
  }
  const Expr at = reshape(index, {1});
  const auto rowsBetween = [&](const Expr& begin, const Expr& end) {
    return compute(ops::StridedSlice(), {list, begin, end, list.ints({1})});
  };
  const Expr joined = concat({rowsBetween(list.ints({0}), at), row, rowsBetween(at + 1, list.ints({kToTheEnd}))}, 0);
  return reshape(joined, concat({list.ints({-1}), shapeOf(item)}, 0));
}

/// Only a list that is filled in order, from its first row to its last.
Expr scattered(const Expr& list, const Expr& indices, const Expr& rows) {
  const bool coversList = isBlank(list) && list.number() <= static_cast<double>(indices.dim(0));
  if (!coversList || indices.integers() != axesBetween(0, indices.dim(0))) throw NotKnownYet();
  return rows;
}

Expr listFormula(ops::ListKind kind, const Exprs& operands) {
  using enum ops::ListKind;
  const Expr& list = operands[0];
  if (kind == Length) return lengthOf(list);
  if (kind == Set) return withItem(list, scalarOf(operands[1]), operands[2]);
  if (kind == Scatter) return scattered(list, operands[1], operands[2]);
  if (kind == Resize && isBlank(list)) return scalarOf(operands[1]);
  if (isBlank(list)) throw NotKnownYet();
  if (kind == Stack || kind == Unstack) return list;
  if (kind == Get || kind == Gather) return gather(list, kind == Get ? scalarOf(operands[1]) : operands[1], 0);
  throw NotKnownYet();
}

Program withRows(const Program& program, const Evaluator& evaluator);

ops::Subprogram withArguments(Program program, const std::vector<Fact>& arguments, const Evaluator& evaluator) {
  for (size_t i = 0; i < arguments.size(); ++i) program.values[program.inputs.at(i)] = arguments[i];
  return std::make_shared<const Program>(withRows(program, evaluator));
}

std::vector<Fact> variablesLike(const Exprs& operands) {
  std::vector<Fact> facts;
  for (const Expr& x : operands) facts.emplace_back(Fact{.dtype = x.dtype()}).setKnownShape(x.knownShape());
  return facts;
}

/// A trial turn shows what the loop puts into each list that starts blank.
void shapeBlankLists(const Program& body, Exprs& operands) {
  const ops::Subprogram trial = withArguments(body, variablesLike(operands), operands[0].builder().evaluator());
  for (size_t i = 0; i < body.outputs.size(); ++i) {
    if (body.values[body.inputs[i]].dtype != DType::List || !isBlank(operands[i])) continue;
    const Fact& filled = trial->values[trial->outputs[i]];
    if (!filled.knownShape()) throw NotKnownYet();
    if (filled.knownShape()->empty()) continue;
    const Shape item(filled.knownShape()->begin() + 1, filled.knownShape()->end());
    if (!isFullyKnown(item)) throw NotKnownYet();
    operands[i] = zeroRows(operands[i], filled.dtype, operands[i].ints(item));
  }
}

Exprs loopWithRows(const ops::While& old, Exprs operands) {
  const Evaluator& evaluator = operands.at(0).builder().evaluator();
  const Program& body = *old.programs.at(1);
  shapeBlankLists(body, operands);
  std::vector<Fact> facts = variablesLike(operands);
  ops::Subprogram turn;
  for (bool isSettled = false; !isSettled;) {
    turn = withArguments(body, facts, evaluator);
    isSettled = true;
    for (size_t i = 0; i < turn->outputs.size(); ++i) {
      const PartialShape common = commonShape(facts[i].knownShape(), turn->values[turn->outputs[i]].knownShape());
      isSettled = isSettled && common == facts[i].knownShape();
      facts[i].setKnownShape(common);
    }
  }
  ops::While loop;
  loop.programs = {withArguments(*old.programs[0], facts, evaluator), turn};
  loop.results.assign(facts.begin(), facts.begin() + std::ssize(body.outputs));
  return computeAll(std::move(loop), operands);
}

Program withRows(const Program& program, const Evaluator& evaluator) {
  return rebuilt(program, evaluator, [](const OpView& view, Exprs operands) -> Exprs {
    const auto* loop = view.as<ops::While>();
    const auto* list = view.as<ops::List>();
    if (loop == nullptr && list == nullptr) {
      const auto isList = [&](ValueId value) { return view.program.values[value].dtype == DType::List; };
      if (std::ranges::any_of(view.op.inputs, isList)) throw NotKnownYet();
      return {};
    }
    std::ranges::transform(operands, operands.begin(), unfolded);
    return loop != nullptr ? loopWithRows(*loop, operands) : Exprs{listFormula(list->kind, operands)};
  });
}

}  // namespace

void stackLists(Program& program, const Evaluator& evaluator) try {
  const auto isList = [&](ValueId value) { return program.values[value].dtype == DType::List; };
  if (std::ranges::none_of(program.outputs, isList)) program = withRows(program, evaluator);
} catch (const Error&) {
  return;  // the list's ops are then refused, with their nodes
}

}  // namespace opscope::convert
