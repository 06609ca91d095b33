#include "core/program/ops/reduction.hpp"

#include "core/frameworks/tensorflow/dialect.hpp"
#include "core/frameworks/tensorflow/lowering/families.hpp"

namespace opscope::lowering::tensorflow {
namespace {

Values reduce(NodeContext& context, ops::ReduceKind kind) {
  using enum ops::ReduceKind;
  ValueId x = context.input(0);
  if (context.graph.dialect != &tensorflowDialect()) {
    // Where TensorFlow would refuse the type, TF.js averages in float32, and counts bools as int32.
    if (kind == Mean && !isInteger(context.node.typeOr("T", context.dtype(x)))) x = context.cast(x, DType::Float32);
    if ((kind == Sum || kind == Prod) && context.dtype(x) == DType::Bool) x = context.cast(x, DType::Int32);
  }
  return context.add(ops::Reduce(kind, context.node.boolOr("keep_dims", false)), {x, context.input(1)});
}

}  // namespace

void addReduction(RuleTable& rules) {
  using enum ops::ReduceKind;
  for (const ops::ReduceKind kind : {Sum, Mean, Max, Min, Prod, All, Any}) {
    rules[std::string(ops::Reduce(kind, false).name())] = [kind](NodeContext& context) {
      return reduce(context, kind);
    };
  }
  rules["EuclideanNorm"] = [](NodeContext& context) -> Values {
    const ValueId squares = context.add(ops::Unary(ops::UnaryKind::Square), {context.input(0)});
    const ValueId sum =
        context.add(ops::Reduce(Sum, context.node.boolOr("keep_dims", false)), {squares, context.input(1)});
    return context.add(ops::Unary(ops::UnaryKind::Sqrt), {sum});
  };
  rules["Softmax"] = direct(ops::Softmax());
  rules["LogSoftmax"] = direct(ops::Softmax(true));
}

}  // namespace opscope::lowering::tensorflow
