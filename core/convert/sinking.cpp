// `sinkTransposes` of folding.hpp.
#include <algorithm>

#include "core/convert/folding.hpp"
#include "core/convert/rebuild.hpp"
#include "core/passes/axis_order.hpp"
#include "core/program/ops/movement.hpp"
#include "core/program/ops/views.hpp"

namespace opscope::convert {
namespace {

using namespace lowering;
using passes::Order;

int64_t transposesIn(const Program& program) {
  return std::ranges::count_if(program.ops, [](const Op& op) { return op.as<ops::Transpose>() != nullptr; });
}

class Sinker {
 public:
  Exprs operator()(const OpView& view, const Exprs& operands) {
    if (view.as<ops::Transpose>() != nullptr && view.isConstant(1)) return {transposed(operands[0], view.integers(1))};
    const auto first = std::ranges::find_if(operands, [&](const Expr& x) { return made_.contains(x.id()); });
    if (first == operands.end()) return {};
    const Order order = made_.at(first->id()).order;
    try {
      Exprs results = below(view, operands, order);
      if (view.as<ops::ShapeOf>() != nullptr) return results;
      for (Expr& result : results) {
        if (result.rank() == std::ssize(order)) result = transposed(result, order);
      }
      return results;
    } catch (const NotKnownYet&) {
      return {};
    }
  }

 private:
  struct Made {
    Expr source;
    Order order;
  };

  Expr transposed(const Expr& x, Order order) {
    for (int64_t& axis : order) axis = static_cast<int64_t>(normalizeAxis(axis, order.size()));
    const auto earlier = made_.find(x.id());
    const Made made = earlier == made_.end()
                          ? Made{x, order}
                          : Made{earlier->second.source, passes::chained(earlier->second.order, order)};
    const Expr result = transpose(made.source, made.order);
    if (result.id() != made.source.id() && !result.isConstant()) made_[result.id()] = made;
    return result;
  }

  /// The operand as it is before that order is applied. Throws NotKnownYet where that would take a transpose.
  Expr before(const Expr& x, const Order& order) const {
    if (const auto made = made_.find(x.id()); made != made_.end() && made->second.order == order)
      return made->second.source;
    if (x.rank() > std::ssize(order)) throw NotKnownYet();
    if (std::ranges::count(x.knownShape().value(), 1) == x.rank()) return x;
    if (!x.isConstant()) throw NotKnownYet();
    Shape shape = x.shape();
    shape.insert(shape.begin(), order.size() - shape.size(), 1);
    return transpose(reshape(x, shape), passes::inverse(order));
  }

  /// The op's results from the operands as they were before that order. Those of a lower rank need no order.
  Exprs below(const OpView& view, const Exprs& operands, const Order& order) const {
    const auto axisBefore = [&](int64_t axis) { return order[normalizeAxis(axis, order.size())]; };
    const auto allBefore = [&] {
      Exprs all;
      for (const Expr& x : operands) all.push_back(before(x, order));
      return all;
    };
    const auto* choice = view.as<ops::Select>();
    if (view.as<ops::Unary>() != nullptr || view.as<ops::Binary>() != nullptr || view.as<ops::Clamp>() != nullptr ||
        view.as<ops::Cast>() != nullptr || (choice != nullptr && !choice->picksRows)) {
      return applyShared(view.op.operation, allBefore());
    }
    if (const auto* join = view.as<ops::Concat>()) return {concat(allBefore(), axisBefore(join->axis))};
    if (!view.hasConstantSettings()) return {};
    Exprs moved = operands;
    const Expr x = moved[0] = before(operands[0], order);
    if (view.as<ops::ShapeOf>() != nullptr) return {gather(shapeOf(x), x.ints(order), 0)};
    if (view.as<ops::Pad>() != nullptr) {
      moved[1] = gather(operands[1], x.ints(passes::inverse(order)), 0);
    } else if (view.as<ops::Split>() != nullptr) {
      moved[1] = x.ints({axisBefore(view.integers(1).at(0))});
    } else if (const auto* reduction = view.as<ops::Reduce>(); reduction != nullptr && reduction->keepDims) {
      std::vector<int64_t> axes = view.integers(1);
      std::ranges::transform(axes, axes.begin(), axisBefore);
      moved[1] = x.ints(axes);
    } else {
      return {};
    }
    return applyShared(view.op.operation, moved);
  }

  std::unordered_map<ValueId, Made> made_;
};

}  // namespace

void sinkTransposes(Program& program, const Evaluator& evaluator) {
  const int64_t count = transposesIn(program);
  if (count < 2) return;
  Program sunk = rebuilt(program, evaluator, Sinker());
  if (transposesIn(sunk) < count) program = std::move(sunk);
}

}  // namespace opscope::convert
