// Ops on tensors of a rank that a kernel lacks, as the same ops on a few axes.
#include <algorithm>

#include "core/frameworks/tensorflow/repair/op_groups.hpp"
#include "core/frameworks/tensorflow/repair/rule.hpp"
#include "core/frameworks/tensorflow/repair/sizes.hpp"

namespace opscope::rewrite {
namespace {

bool hasHighRank(const Sketch& sketch) {
  const auto isHigh = [](const Fact& fact) { return fact.knownShape() && fact.knownShape()->size() > kPlainRank; };
  const Subject& likely = sketch.knowledge.likely;
  return std::ranges::any_of(likely.facts[sketch.id()], isHigh) ||
         std::ranges::any_of(sketch.node.inputs,
                             [&](TensorRef input) { return input && isHigh(likely.factOf(input)); });
}

Rule forHighRanks(std::vector<std::string> ops, std::string label, Results (*build)(Sketch&)) {
  return {std::move(ops), std::move(label), [build](Sketch& s) { return hasHighRank(s) ? build(s) : Results(); }};
}

/// The node's operands, all of one rank, and the sizes of its result.
std::pair<std::vector<Shaped>, Sizes> broadcastOperands(Sketch& sketch) {
  std::vector<Shaped> operands;
  Sizes result;
  for (size_t i = 0; i < sketch.node.inputs.size(); ++i)
    result = broadcast(sketch, result, operands.emplace_back(shapedInput(sketch, i)).sizes);
  for (Shaped& operand : operands) operand.sizes = widened(operand.sizes, result.size());
  return {operands, result};
}

/// Neighbouring axes can be one where each operand has both in full, or broadcasts both.
Results mergeAxes(Sketch& sketch) {
  const auto [operands, result] = broadcastOperands(sketch);
  const auto roleOf = [](const Size& size) { return size.varying ? 0 : (size.is(1) ? 1 : 2); };
  std::vector<Sizes> shapes(operands.size());
  std::vector<int> lastRoles;
  for (size_t axis = 0; axis < result.size(); ++axis) {
    if (result[axis].is(1)) continue;
    std::vector<int> roles(operands.size());
    std::ranges::transform(operands, roles.begin(), [&](const Shaped& x) { return roleOf(x.sizes[axis]); });
    const bool joins = roles == lastRoles && std::ranges::count(roles, 0) == 0;
    for (size_t i = 0; i < shapes.size(); ++i) {
      if (!joins) shapes[i].emplace_back();
      shapes[i].back() = shapes[i].back() * operands[i].sizes[axis];
    }
    lastRoles = roles;
  }
  if (shapes.at(0).size() > kPlainRank) return {};
  std::vector<Expr> inputs(operands.size());
  for (size_t i = 0; i < shapes.size(); ++i)
    inputs[i] = sketch.rank(i) == 0 ? operands[i].elements : reshaped(operands[i].elements, widened(shapes[i], 1));
  return reshaped(redone(sketch, inputs).at(0), result);
}

Results flatten(Sketch& sketch) {
  auto [operands, result] = broadcastOperands(sketch);
  std::vector<Expr> inputs = sketch.inputs();
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (sketch.rank(i) == 0) continue;
    operands[i].spreadTo(result);
    inputs[i] = reshape(operands[i].elements, {-1});
  }
  return reshaped(redone(sketch, inputs).at(0), result);
}

Results onPairs(Sketch& sketch) {
  const std::optional<Shape>& shape = sketch.knowledge.certain.factOf({sketch.id()}).shape;
  if (!shape || elementCount(*shape) != 1) return {};
  std::vector<Expr> inputs = sketch.inputs();
  for (Expr& x : inputs) x = concat(std::vector(2, reshape(x, {1})));
  return reshape(part(redone(sketch, inputs).at(0), 0), *shape);
}

Results broadcastByAxis(Sketch& sketch) {
  Shaped x = shapedInput(sketch, 0);
  const Sizes wanted = listedSizes(sketch, 1);
  x.spreadTo(wanted);
  return reshaped(x.elements, wanted);
}

Results fillFlat(Sketch& sketch) {
  const Expr shape = whole(sketch.input(0));
  const Expr count = reduce("Prod", shape, sketch.ints({0}), true);
  return reshapeTo(sketch.op("Fill", {count, sketch.input(1)}, {}, 1), {shape});
}

Results padByAxis(Sketch& sketch) {
  Shaped x = shapedInput(sketch, 0);
  const std::vector<int64_t> paddings = constantIntegers(sketch, 1);
  std::vector<Expr> operands = sketch.inputs();
  for (size_t axis = 0; axis < x.sizes.size(); ++axis) {
    const int64_t before = paddings.at(2 * axis);
    const int64_t after = paddings.at(2 * axis + 1);
    if (before == 0 && after == 0) continue;
    const Size grown = sum(sketch, x.sizes[axis], {before + after});
    const Tensor middle = Tensor::ofInts({0, 0, before, after, 0, 0}).reshaped({3, 2});
    operands[1] = sketch.constant(middle.converted(operands[1].dtype));
    x.changeAxis(axis, grown, [&](Expr block) {
      operands[0] = block;
      return redone(sketch, operands).at(0);
    });
  }
  return x.tensor();
}

Results sliceByAxis(Sketch& sketch) {
  Shaped x = shapedInput(sketch, 0);
  const Tensor begins = sketch.constantInput(1);
  const Tensor counts = sketch.constantInput(2);
  for (int64_t axis = 0; axis < std::ssize(x.sizes); ++axis) {
    const bool isWhole = counts && (x.sizes[axis].is(counts.integerAt(axis)) ||
                                    (begins && begins.integerAt(axis) == 0 && counts.integerAt(axis) < 0));
    if (isWhole) continue;
    const Expr begin = concat({sketch.ints({0}), part(whole(sketch.input(1)), axis), sketch.ints({0})});
    const Expr count = concat({sketch.ints({-1}), part(whole(sketch.input(2)), axis), sketch.ints({-1})});
    x.elements = slice(x.around(axis, axis + 1), begin, count);
    const bool isFixed = counts && counts.integerAt(axis) >= 0;
    x.sizes[axis] = isFixed ? Size{counts.integerAt(axis)} : Size{1, sizeOf(x.elements, 1)};
  }
  return x.tensor();
}

Results tileByAxis(Sketch& sketch) {
  Shaped x = shapedInput(sketch, 0);
  const Sizes counts = listedSizes(sketch, 1);
  for (size_t axis = 0; axis < x.sizes.size(); ++axis) {
    const Size& copies = counts.at(axis);
    if (copies.is(1)) continue;
    const Expr multiples = vectorOf(sketch, {Size{}, copies, Size{}});
    x.changeAxis(axis, x.sizes[axis] * copies, [&](Expr block) { return sketch.op("Tile", {block, multiples}); });
  }
  return x.tensor();
}

Results transposeInSteps(Sketch& sketch) {
  Shaped x = shapedInput(sketch, 0);
  std::vector<int64_t> wanted = constantIntegers(sketch, 1);
  if (wanted.size() != x.sizes.size()) return {};
  for (int64_t& axis : wanted) axis = static_cast<int64_t>(normalizeAxis(axis, wanted.size()));
  x.permuteInSteps(wanted);
  return x.tensor();
}

Results concatMerged(Sketch& sketch) {
  const size_t count = sketch.node.inputs.size() - 1;
  Sizes sizes = inputSizes(sketch, 0);
  const size_t axis = axisInput(sketch, count, sizes.size());
  std::vector<Expr> parts;
  Size length{0};
  for (size_t i = 0; i < count; ++i) {
    const Shaped x = shapedInput(sketch, i);
    parts.push_back(x.around(axis, axis + 1));
    length = sum(sketch, length, x.sizes.at(axis));
  }
  sizes[axis] = length;
  return reshaped(concat(parts, 1), sizes);
}

Results onRows(Sketch& sketch) {
  Shaped x = shapedInput(sketch, 0);
  if (x.sizes.empty()) return {};
  std::vector<Expr> operands = sketch.inputs();
  operands[0] = reshaped(x.elements, {merged(x.sizes, 0, x.sizes.size() - 1), x.sizes.back()});
  Results results = redone(sketch, operands);
  if (sketch.node.op == "TopKV2") x.sizes.back() = {1, reshape(whole(operands.at(1)), {1})};
  for (Expr& result : results) result = reshaped(result, x.sizes);
  return results;
}

Results onMatrices(Sketch& sketch) {
  const Shaped x = shapedInput(sketch, 0);
  const size_t rank = x.sizes.size();
  if (rank < 2) return {};
  std::vector<Expr> operands = sketch.inputs();
  operands[0] = x.around(rank - 2, rank - 1);
  return reshaped(redone(sketch, operands).at(0), x.sizes);
}

}  // namespace

Rules rankRules() {
  const std::string merging = "on merged axes";
  const std::string stepping = "along one axis at a time";
  return {
      forHighRanks(elementwiseOps(), merging, mergeAxes),
      forHighRanks(elementwiseOps(), "on flat operands that are broadcast first", flatten),
      {{"RealDiv"}, "on two copies of its one element", onPairs},
      forHighRanks({"BroadcastTo"}, stepping, broadcastByAxis),
      forHighRanks({"Fill"}, merging, fillFlat),
      forHighRanks({"Pad", "PadV2", "MirrorPad"}, stepping, padByAxis),
      forHighRanks({"Slice"}, stepping, sliceByAxis),
      forHighRanks({"Tile"}, stepping, tileByAxis),
      forHighRanks({"Transpose"}, "in steps on merged axes", transposeInSteps),
      forHighRanks({"ConcatV2"}, merging, concatMerged),
      forHighRanks({"Softmax", "LogSoftmax", "TopKV2"}, merging, onRows),
      forHighRanks({"MatrixBandPart"}, merging, onMatrices),
  };
}

}  // namespace opscope::rewrite
