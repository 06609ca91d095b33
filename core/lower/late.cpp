#include "core/lower/late.hpp"

#include <algorithm>

#include "core/program/ops/late.hpp"

namespace opscope::lowering {
namespace {

/// With constant operands, every op of the formula folds.
struct Evaluation {
  Formula formula;
  Evaluator evaluator;
  std::vector<bool> isGiven;
  std::vector<DType> types;

  std::vector<Tensor> operator()(std::span<const Tensor> inputs) const {
    ProgramBuilder builder(evaluator);
    Exprs operands;
    size_t next = 0;
    for (const bool given : isGiven)
      operands.push_back(given ? Expr(builder, builder.constant(inputs[next++])) : Expr());
    const Exprs values = formula(operands);
    if (values.size() < types.size()) fail("it has {} outputs, but {} are listed", values.size(), types.size());
    std::vector<Tensor> results;
    for (size_t i = 0; i < types.size(); ++i) {
      if (values[i].dtype() != types[i])
        fail("it gave {}, where {} was expected. Check its inputs' types", dtypeName(values[i].dtype()),
             dtypeName(types[i]));
      results.push_back(values[i].tensor().clone());  // it may be an operand, whose memory is used again
    }
    return results;
  }
};

}  // namespace

Exprs applyLate(Formula formula, const Exprs& operands, Promise promise) {
  Evaluation evaluation{.formula = std::move(formula), .types = promise.types};
  Exprs given;
  for (const Expr& operand : operands) {
    evaluation.isGiven.push_back(static_cast<bool>(operand));
    if (operand) given.push_back(operand);
  }
  if (given.empty()) throw NotKnownYet();
  evaluation.evaluator = given[0].builder().evaluator();
  ops::Late late;
  late.op = std::move(promise.op);
  late.types = std::move(promise.types);
  late.shape = std::move(promise.shape);
  late.evaluate = std::move(evaluation);
  return computeAll(std::move(late), given);
}

}  // namespace opscope::lowering
