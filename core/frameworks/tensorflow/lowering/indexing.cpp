#include "core/program/ops/indexing.hpp"

#include "core/frameworks/tensorflow/lowering/families.hpp"
#include "core/program/ops/generation.hpp"
#include "core/program/ops/movement.hpp"
#include "core/program/ops/search.hpp"
#include "core/program/ops/views.hpp"

namespace opscope::lowering::tensorflow {
namespace {

using ops::BinaryKind;

ValueId gatherAlong(NodeContext& context, ValueId x, ValueId indices, int64_t axis) {
  return context.add(ops::Gather(), {x, indices, context.ints({axis})});
}

Values gather(NodeContext& context) {
  const ValueId axis = context.hasInput(2) ? context.input(2) : context.ints({0});
  return context.add(ops::Gather(context.node.intOr("batch_dims", 0)), {context.input(0), context.input(1), axis});
}

Values scatterIntoZeros(NodeContext& context) {
  const ValueId zero = context.scalar(0, context.dtype(context.input(1)));
  const ValueId zeros = context.add(ops::BroadcastTo(), {zero, context.input(2)});
  return context.add(ops::ScatterNd(ops::Combine::Add), {zeros, context.input(0), context.input(1)});
}

Values sparseToDense(NodeContext& context) {
  const ValueId fill = context.cast(context.input(3), context.dtype(context.input(2)));
  const ValueId background = context.add(ops::BroadcastTo(), {fill, context.input(1)});
  return context.add(ops::ScatterNd(), {background, context.input(0), context.input(2)});
}

Values oneHot(NodeContext& context) {
  return context.add(ops::OneHot(context.node.intOr("axis", -1)), context.inputs(0, 4));
}

void addSegments(RuleTable& rules) {
  using enum ops::SegmentKind;
  const std::initializer_list<std::pair<std::string, ops::SegmentKind>> kinds{
      {"Sum", Sum}, {"Mean", Mean}, {"Prod", Prod}, {"Max", Max}, {"Min", Min}, {"SqrtN", SumOverRoot}};
  for (const auto& [name, kind] : kinds) {
    const ops::SegmentReduce operation(kind);
    if (kind != SumOverRoot) rules["Segment" + name] = direct(operation);
    if (kind != SumOverRoot && kind != Mean) {
      rules["UnsortedSegment" + name] = rules[fmt::format("Segment{}V2", name)] = direct(operation);
    }
    if (kind != Sum && kind != Mean && kind != SumOverRoot) continue;
    rules["SparseSegment" + name] =
        rules[fmt::format("SparseSegment{}WithNumSegments", name)] = [operation](NodeContext& context) -> Values {
      std::vector<ValueId> operands = context.inputs(2);
      operands.insert(operands.begin(), gatherAlong(context, context.input(0), context.input(1), 0));
      return context.add(operation, operands);
    };
  }
}

Values partition(NodeContext& context) {
  const int64_t count = context.node.intOr("num_partitions", 1);
  constexpr int64_t kMostParts = 1 << 12;
  if (count > kMostParts) fail("its {} partitions are more than {}", count, kMostParts);
  Values parts;
  for (int64_t part = 0; part < count; ++part) {
    const ValueId wanted = context.scalar(static_cast<double>(part), context.dtype(context.input(1)));
    const ValueId places = context.add(ops::Where(), {binary(context, BinaryKind::Equal, context.input(1), wanted)});
    parts.push_back(context.add(ops::GatherNd(), {context.input(0), places}));
  }
  return parts;
}

Values roll(NodeContext& context) {
  ValueId x = context.input(0);
  const ValueId shifts = context.cast(context.reshape(context.input(1), {-1}), DType::Int32);
  const ValueId shape = context.add(ops::ShapeOf(), {x});
  const std::vector<int64_t> axes = context.constantInput(2).integers();
  const auto integer = [&](int64_t value) { return context.scalar(static_cast<double>(value), DType::Int32); };
  for (int64_t i = 0; i < std::ssize(axes); ++i) {
    const ValueId size = context.add(ops::StridedSlice({.shrinkAxis = 1}),
                                     {shape, context.ints({axes[i]}), context.ints({0}), context.ints({1})});
    const ValueId places = context.add(ops::Range(), {integer(0), size, integer(1)});
    const ValueId sources = binary(context, BinaryKind::Sub, places, gatherAlong(context, shifts, integer(i), 0));
    x = gatherAlong(context, x, binary(context, BinaryKind::FloorMod, sources, size), axes[i]);
  }
  return x;
}

}  // namespace

void addIndexing(RuleTable& rules) {
  using enum ops::Combine;
  rules["Gather"] = rules["GatherV2"] = gather;
  rules["GatherNd"] = rules["ResourceGatherNd"] = direct(ops::GatherNd());
  // How an embedding reads its variable.
  rules["ResourceGather"] = [](NodeContext& context) -> Values {
    const int64_t batchAxes = context.node.intOr("batch_dims", 0);
    return context.add(ops::Gather(batchAxes), {context.input(0), context.input(1), context.ints({batchAxes})});
  };
  rules["ScatterNd"] = scatterIntoZeros;
  rules["TensorScatterUpdate"] = direct(ops::ScatterNd(Replace));
  rules["TensorScatterAdd"] = direct(ops::ScatterNd(Add));
  rules["TensorScatterSub"] = direct(ops::ScatterNd(Subtract));
  rules["TensorScatterMin"] = direct(ops::ScatterNd(Minimum));
  rules["TensorScatterMax"] = direct(ops::ScatterNd(Maximum));
  rules["SparseToDense"] = sparseToDense;
  rules["OneHot"] = oneHot;
  addSegments(rules);
  rules["DynamicStitch"] = rules["ParallelDynamicStitch"] = direct(ops::DynamicStitch());
  rules["DynamicPartition"] = partition;
  rules["Roll"] = roll;
  rules["Reverse"] = [](NodeContext& context) -> Values {
    const ValueId axes = context.reshape(context.add(ops::Where(), {context.input(1)}), {-1});
    return context.add(ops::Reverse(), {context.input(0), axes});
  };
  rules["ReverseSequence"] = [](NodeContext& context) -> Values {
    const Node& node = context.node;
    return context.add(ops::ReverseSequence(node.intOr("seq_dim", 0), node.intOr("batch_dim", 0)),
                       context.inputs(0, 2));
  };
}

}  // namespace opscope::lowering::tensorflow
