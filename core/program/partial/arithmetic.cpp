// Element-wise ops, products, reductions and searches.
#include "core/program/ops/convolution.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/quantized.hpp"
#include "core/program/ops/recurrent_layer.hpp"
#include "core/program/ops/reduction.hpp"
#include "core/program/ops/search.hpp"
#include "core/program/ops/signal.hpp"
#include "core/program/ops/trees.hpp"
#include "core/program/ops/windows.hpp"
#include "core/program/partial/rules.hpp"

namespace opscope::partial {
namespace {

PartialShapes unchanged(Inputs inputs) { return {known(inputs, 0)}; }

PartialShapes binary(Inputs inputs) { return {broadcast(known(inputs, 0), known(inputs, 1))}; }

PartialShapes select(const ops::Select& op, Inputs inputs) {
  const PartialShape& condition = known(inputs, 0);
  const PartialShape operands = broadcast(known(inputs, 1), known(inputs, 2));
  if (!condition || !operands) return {};
  return {broadcast(op.conditionShape(*condition, operands->size()), operands)};
}

PartialShapes matMul(const ops::MatMul& op, Inputs inputs) {
  const PartialShape& a = known(inputs, 0);
  const PartialShape& b = known(inputs, 1);
  if (!a || !b || a->size() < 2 || b->size() < 2) return {};
  Shape shape = broadcast(Shape(a->begin(), a->end() - 2), Shape(b->begin(), b->end() - 2)).value();
  shape.push_back((*a)[a->size() - (op.transposeA ? 1 : 2)]);
  shape.push_back((*b)[b->size() - (op.transposeB ? 2 : 1)]);
  return one(shape);
}

PartialShapes reduce(const ops::Reduce& op, Inputs inputs) {
  const PartialShape& x = known(inputs, 0);
  const Constant& axes = ops::operand(inputs, 1).constant;
  if (!x || !axes) return {};
  const std::vector<bool> isReduced = ops::Reduce::reducedAxes(x->size(), axes.tensor());
  Shape shape;
  for (size_t axis = 0; axis < x->size(); ++axis) {
    if (!isReduced[axis]) shape.push_back((*x)[axis]);
    if (isReduced[axis] && op.keepDims) shape.push_back(1);
  }
  return one(shape);
}

PartialShapes argExtreme(Inputs inputs) {
  PartialShape shape = known(inputs, 0);
  const std::optional<int64_t> axis = ops::integerOf(inputs, 1);
  if (!shape || !axis) return {};
  shape->erase(shape->begin() + static_cast<ptrdiff_t>(normalizeAxis(*axis, shape->size())));
  return {shape};
}

PartialShapes topK(Inputs inputs) {
  PartialShape shape = known(inputs, 0);
  if (!shape || shape->empty()) return {};
  shape->back() = sizesIn(inputs, 1, 1)[0];
  return {shape, shape};
}

PartialShapes where(Inputs inputs) {
  const PartialShape& x = known(inputs, 0);
  return one({kUnknown, x ? std::ssize(*x) : kUnknown});
}

PartialShapes recurrentLayer(Inputs inputs) {
  const Shape drive = knownOfRank(inputs, ops::RecurrentLayer::Drive, 3);
  const int64_t cells = knownOfRank(inputs, ops::RecurrentLayer::Weights, 2)[0];
  return {Shape{drive[0], drive[1], cells}, Shape{drive[1], cells}, Shape{drive[1], cells}};
}

PartialShapes trees(const ops::TreeEnsemble& op, Inputs inputs) {
  return one({knownOfRank(inputs, 0, 2)[0], op.targets});
}

}  // namespace

void addArithmetic(Rules& rules) {
  rules.addFor<ops::Unary, ops::Clamp, ops::Cast, ops::Softmax, ops::Cumulative, ops::LocalResponseNorm,
               ops::ComplexPart>(unchanged);
  rules.addFor<ops::Quantize, ops::Dequantize, ops::FakeQuantize, ops::Rescale, ops::Lookup, ops::RoundToRange>(
      unchanged);
  rules.addFor<ops::Binary, ops::MakeComplex>(binary);
  rules.add(select);
  rules.add(matMul);
  rules.add(reduce);
  rules.addFor<ops::RecurrentLayer>(recurrentLayer);
  rules.add(trees);
  rules.addFor<ops::ArgExtreme>(argExtreme);
  rules.addFor<ops::TopK>(topK);
  rules.addFor<ops::Where>(where);
}

}  // namespace opscope::partial
