// Ops that name an axis or take many operands, in their plainest forms.
#include <algorithm>
#include <array>
#include <numeric>
#include <span>

#include "core/frameworks/tensorflow/repair/op_groups.hpp"
#include "core/frameworks/tensorflow/repair/rule.hpp"
#include "core/frameworks/tensorflow/repair/sizes.hpp"

namespace opscope::rewrite {
namespace {

/// A shader may bind only eight buffers, its result among them.
constexpr size_t kMostOperands = 4;

Results countFromFront(Sketch& sketch) {
  const std::string& op = sketch.node.op;
  std::vector<Expr> operands = sketch.inputs();
  const size_t index = op == "Split" ? 0 : operands.size() - 1;
  const auto rank = std::ssize(inputSizes(sketch, op == "Split" ? 1 : 0));
  std::vector<int64_t> axes = constantIntegers(sketch, index);
  if (std::ranges::none_of(axes, [](int64_t axis) { return axis < 0; })) return {};
  for (int64_t& axis : axes) axis += axis < 0 ? rank : 0;
  const Tensor given = sketch.constantInput(index);
  operands[index] = sketch.constant(Tensor::ofInts(axes).reshaped(given.shape()).converted(operands[index].dtype));
  return redone(sketch, operands);
}

Results reduceNothing(Sketch& sketch) {
  return constantIntegers(sketch, 1).empty() ? Results(sketch.input(0)) : Results();
}

Results tileOnce(Sketch& sketch) {
  return elementCount(constantIntegers(sketch, 1)) == 1 ? Results(sketch.input(0)) : Results();
}

Results reduceRows(Sketch& sketch) {
  Shaped x = shapedInput(sketch, 0);
  const size_t rank = x.sizes.size();
  std::vector<bool> isReduced(rank);
  for (const int64_t axis : constantIntegers(sketch, 1)) isReduced[normalizeAxis(axis, rank)] = true;
  const bool keepsAxes = sketch.node.boolOr("keep_dims", false);
  if (rank == 2 && constantIntegers(sketch, 1) == Shape{1} && !keepsAxes) return {};
  Sizes result;
  for (size_t axis = 0; axis < rank; ++axis) {
    if (!isReduced[axis] || keepsAxes) result.push_back(isReduced[axis] ? Size{} : x.sizes[axis]);
  }
  std::vector<int64_t> order(rank);
  std::iota(order.begin(), order.end(), 0);
  const size_t kept =
      rank - std::ranges::stable_partition(order, [&](int64_t axis) { return !isReduced[axis]; }).size();
  x.permute(order);
  const Expr rows = reshaped(x.elements, {merged(x.sizes, 0, kept), merged(x.sizes, kept, rank)});
  const Expr reduced =
      sketch.like(renamed(sketch.node, sketch.node.op, {"keep_dims"}), {rows, sketch.number(1, sketch.input(1).dtype)});
  return reshaped(portsOf(reduced).at(0), result);
}

/// The places of the maximum count down from the axis's length, so the first has the highest mark.
Results findByMaximum(Sketch& sketch) {
  Shaped x = shapedInput(sketch, 0);
  const size_t axis = axisInput(sketch, 1, x.sizes.size());
  const Expr values = x.around(axis, axis + 1);
  const Expr length = real(x.sizes[axis].in(sketch));
  const Expr isLargest = compare("Equal", values, reduce("Max", values, sketch.ints({1}), true));
  const Expr mark = reduce("Max", real(isLargest) * reshape(length - countTo(length), {-1, 1}), sketch.ints({1}));
  x.sizes.erase(x.sizes.begin() + static_cast<ptrdiff_t>(axis));
  return reshaped(cast(length - binary("Maximum", mark, 1), sketch.results().at(0).dtype), x.sizes);
}

Results expandByReshape(Sketch& sketch) {
  Shaped x = shapedInput(sketch, 0);
  x.sizes.emplace(x.sizes.begin() + static_cast<ptrdiff_t>(axisInput(sketch, 1, x.sizes.size() + 1)));
  return x.tensor();
}

Results squeezeByReshape(Sketch& sketch) {
  const Sizes sizes = inputSizes(sketch, 0);
  std::vector<int64_t> named = sketch.node.intsOr("squeeze_dims", sketch.node.intsOr("axis"));
  for (int64_t& axis : named) axis = static_cast<int64_t>(normalizeAxis(axis, sizes.size()));
  Sizes kept;
  for (int64_t axis = 0; axis < std::ssize(sizes); ++axis) {
    if (named.empty() ? sizes[axis].number() != 1 : std::ranges::count(named, axis) == 0) kept.push_back(sizes[axis]);
  }
  return reshaped(sketch.input(0), kept);
}

Results addInPairs(Sketch& sketch) {
  Expr sum = sketch.input(0);
  for (size_t i = 1; i < sketch.node.inputs.size(); ++i) sum = sum + sketch.input(i);
  return sum;
}

Expr concatAsTree(std::vector<Expr> parts, int64_t axis) {
  while (parts.size() > kMostOperands) {
    std::vector<Expr> joined;
    for (size_t first = 0; first < parts.size(); first += kMostOperands) {
      const auto some = std::span(parts).subspan(first, std::min(kMostOperands, parts.size() - first));
      joined.push_back(concat({some.begin(), some.end()}, axis));
    }
    parts = std::move(joined);
  }
  return concat(parts, axis);
}

Results concatFew(Sketch& sketch) {
  const size_t count = sketch.node.inputs.size() - 1;
  const size_t first = sketch.node.op == "Concat" ? 1 : 0;
  std::vector<Expr> parts;
  for (size_t i = first; i < first + count; ++i) {
    if (!sketch.certainShape(i) || elementCount(*sketch.certainShape(i)) > 0) parts.push_back(sketch.input(i));
  }
  if (parts.empty() || (first == 0 && parts.size() == count && count > 1 && count <= kMostOperands)) return {};
  return concatAsTree(parts, constantIntegers(sketch, first == 0 ? count : 0).at(0));
}

Results packByConcat(Sketch& sketch) {
  Sizes sizes = inputSizes(sketch, 0);
  const size_t axis = normalizeAxis(sketch.node.intOr("axis", 0), sizes.size() + 1);
  std::vector<Expr> parts = sketch.inputs();
  for (Expr& x : parts) x = Shaped{x, sizes}.around(axis, axis);
  sizes.insert(sizes.begin() + static_cast<ptrdiff_t>(axis), Size{std::ssize(parts)});
  return reshaped(concatAsTree(parts, 1), sizes);
}

Results splitBySlices(Sketch& sketch) {
  const Node& node = sketch.node;
  const Shaped x = shapedInput(sketch, node.op == "Split" ? 1 : 0);
  const bool unpacks = node.op == "Unpack";
  const size_t axis = unpacks ? normalizeAxis(node.intOr("axis", 0), x.sizes.size())
                              : axisInput(sketch, node.op == "Split" ? 0 : 2, x.sizes.size());
  const int64_t length = x.sizes[axis].number();
  const auto count = std::ssize(sketch.results());
  if (count == 0) return {};
  Shape lengths = node.op == "SplitV" ? constantIntegers(sketch, 1) : Shape(count, length / count);
  int64_t rest = length;
  for (const int64_t given : lengths) rest -= std::max<int64_t>(given, 0);
  std::ranges::replace(lengths, int64_t{-1}, rest);

  const Expr blocks = x.around(axis, axis + 1);
  Results results;
  int64_t begin = 0;
  for (const int64_t size : lengths) {
    Sizes sizes = x.sizes;
    sizes[axis] = {size};
    if (unpacks) sizes.erase(sizes.begin() + static_cast<ptrdiff_t>(axis));
    results.push_back(reshaped(slice(blocks, sketch.ints({0, begin, 0}), sketch.ints({-1, size, -1})), sizes));
    begin += size;
  }
  return results;
}

Results accumulateRows(Sketch& sketch) {
  const Shaped x = shapedInput(sketch, 0);
  const size_t rank = x.sizes.size();
  const size_t axis = axisInput(sketch, 1, rank);
  if (rank == 2 && axis == 1) return {};
  const Size outer = merged(x.sizes, 0, axis);
  const Size inner = merged(x.sizes, axis + 1, rank);
  const auto swapped = [&](Expr block) { return inner.is(1) ? block : transpose(block, {0, 2, 1}); };
  const Expr rows = reshaped(swapped(x.around(axis, axis + 1)), {outer * inner, x.sizes[axis]});
  const Expr result = redone(sketch, {rows, sketch.number(1, sketch.input(1).dtype)}).at(0);
  return reshaped(swapped(reshaped(result, {outer, inner, x.sizes[axis]})), x.sizes);
}

/// Each round takes in a copy that is shifted twice as far as the last.
Results accumulateShifted(Sketch& sketch) {
  const Shaped input = shapedInput(sketch, 0);
  const size_t axis = axisInput(sketch, 1, input.sizes.size());
  const int64_t length = input.sizes[axis].number();
  const bool multiplies = sketch.node.op == "Cumprod";
  const bool isReversed = sketch.node.boolOr("reverse", false);
  Expr x = input.around(axis, axis + 1);
  if (x.dtype == DType::Bool) x = whole(x);
  const auto shifted = [&](int64_t distance) {
    const Tensor border = Tensor::ofInts({0, 0, isReversed ? 0 : distance, isReversed ? distance : 0, 0, 0});
    const Expr padded =
        sketch.op("PadV2", {x, sketch.constant(border.reshaped({3, 2})), sketch.number(multiplies ? 1 : 0, x.dtype)});
    return slice(padded, sketch.ints({0, isReversed ? distance : 0, 0}), sketch.ints({-1, length, -1}));
  };
  if (sketch.node.boolOr("exclusive", false)) x = shifted(1);
  for (int64_t distance = 1; distance < length; distance *= 2)
    x = binary(multiplies ? "Mul" : "Add", x, shifted(distance));
  return reshaped(x, input.sizes);
}

Results selectRows(Sketch& sketch) {
  Shaped condition = shapedInput(sketch, 0);
  condition.sizes.resize(std::max(condition.sizes.size(), inputSizes(sketch, 1).size()));
  return select(condition.tensor(), sketch.input(1), sketch.input(2));
}

Results takeLargest(Sketch& sketch) {
  if (constantIntegers(sketch, 1) != Shape{1}) return {};
  const Expr largest = reduce("Max", sketch.input(0), sketch.ints({-1}), true);
  const DType dtype = sketch.results().at(1).dtype;
  const Expr place =
      sketch.op("ArgMax", {sketch.input(0), sketch.number(-1, DType::Int32)}, {Attribute::ofType("output_type", dtype)})
          .as(dtype);
  return {largest, reshapeTo(place, {shapeOf(largest)})};
}

Results sortTop(Sketch& sketch) {
  const Node& node = sketch.node;
  if (node.op == "TopKV2" && node.boolOr("sorted", false)) return {};
  const Expr count =
      node.op == "TopK" ? sketch.number(static_cast<double>(node.intOr("k", 1)), DType::Int32) : sketch.input(1);
  return portsOf(
      sketch.like(renamed(node, "TopKV2", {"k"}), {sketch.input(0), count}, {Attribute::ofBool("sorted", true)}));
}

/// These also choose a branch, enter a loop or keep a state.
bool carriesMoreThanValues(const Node& node) {
  constexpr std::array<std::string_view, 7> kStarts{"Enter",  "Exit",        "Merge",     "NextIteration",
                                                    "Switch", "TensorArray", "TensorList"};
  return std::ranges::count(node.attributes, Attribute::Kind::Function, &Attribute::kind) > 0 ||
         std::ranges::any_of(kStarts, [&](std::string_view start) { return node.op.starts_with(start); });
}

/// An empty tensor has no elements to wait for, so it is a constant, and so is what only such tensors make.
Results withoutEmptyTensors(Sketch& sketch) {
  const auto isEmpty = [](const Fact& fact) {
    return fact.shape && elementCount(*fact.shape) == 0 && elementSize(fact.dtype) > 0;
  };
  const auto nothing = [&](const Fact& fact) { return sketch.constant(Tensor(fact.dtype, *fact.shape)); };
  const std::vector<Fact>& facts = sketch.results();
  if (sketch.node.inputs.empty() || carriesMoreThanValues(sketch.node)) return {};
  Results results;
  if (std::ranges::all_of(facts, isEmpty)) {
    for (const Fact& fact : facts) results.push_back(nothing(fact));
    return results;
  }
  const Subject& certain = sketch.knowledge.certain;
  const auto isAwaited = [&](TensorRef input) {
    return isEmpty(certain.factOf(input)) && !certain.factOf(input).constant;
  };
  if (std::ranges::none_of(sketch.node.inputs, isAwaited)) return {};
  std::vector<Expr> operands = sketch.inputs();
  for (size_t i = 0; i < operands.size(); ++i) {
    if (isAwaited(sketch.node.inputs[i])) operands[i] = nothing(certain.factOf(sketch.node.inputs[i]));
  }
  return redone(sketch, operands);
}

}  // namespace

Rule emptinessRule() { return {{}, "with constants for its empty tensors", withoutEmptyTensors}; }

Rules axisRules() {
  std::vector<std::string> withAxes = reductionOps();
  withAxes.insert(withAxes.end(), {"ConcatV2", "Cumprod", "Cumsum", "GatherV2", "ReverseV2", "Split", "SplitV"});
  return {
      {{"All", "Any", "Max", "Mean", "Min", "Prod", "Sum"}, "over no axis, dropped", reduceNothing},
      {{"Tile"}, "of one copy, dropped", tileOnce},
      {reductionOps(), "along the rows of a matrix", reduceRows},
      {{"ArgMax"}, "from Max and a comparison", findByMaximum},
      {{"ExpandDims"}, "as a reshape", expandByReshape},
      {{"Squeeze"}, "as a reshape", squeezeByReshape},
      {{"AddN", "AccumulateNV2"}, "as sums of two", addInPairs},
      {{"Concat", "ConcatV2"}, "of a few operands at a time, none of them empty", concatFew},
      {{"Pack"}, "as a concatenation", packByConcat},
      {{"Split", "SplitV", "Unpack"}, "as slices", splitBySlices},
      {{"Cumsum", "Cumprod"}, "along the rows of a matrix", accumulateRows},
      {{"Cumsum", "Cumprod"}, "from shifted copies", accumulateShifted},
      {{"TopK", "TopKV2"}, "as a sorted TopKV2", sortTop},
      {{"TopKV2"}, "of one element as Max and ArgMax", takeLargest},
      {withAxes, "with its axes counted from the front", countFromFront},
      {{"Select"}, "as SelectV2", selectRows},
  };
}

}  // namespace opscope::rewrite
