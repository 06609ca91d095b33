// Sequences of tensors. Most are made and read in one graph, so their items are followed and no list ever exists.
#include <algorithm>
#include <ranges>

#include "core/frameworks/onnx/element_types.hpp"
#include "core/frameworks/onnx/lowering/rule.hpp"
#include "core/graph/reach.hpp"
#include "core/lower/late.hpp"
#include "core/lower/scope.hpp"
#include "core/program/ops/movement.hpp"

namespace opscope::onnx {
namespace {

bool readsSequence(const Node& node) {
  return node.op != "SequenceEmpty" && node.op != "SequenceConstruct" && node.op != "SplitToSequence";
}

bool givesSequence(const Node& node) {
  return !readsSequence(node) || node.op == "SequenceInsert" || node.op == "SequenceErase";
}

int64_t placeIn(const Exprs& items, const Expr& position, int64_t highest) {
  const int64_t named = position ? position.tensor().integerAt(0) : highest;
  const int64_t place = named < 0 ? named + std::ssize(items) : named;
  if (place < 0 || place > highest)
    fail("a sequence of {} has no position {}. Check the input's values", items.size(), named);
  return place;
}

Exprs splitItems(const Call& call) {
  const Expr x = call[0];
  const int64_t axis = call.node.intOr("axis", 0);
  const Expr stated = call.optional(1);
  Shape sizes = stated ? stated.integers() : Shape{1};
  if (!stated || stated.rank() == 0) {
    constexpr int64_t kMostItems = 1 << 16;
    const int64_t each = sizes[0];
    if (each < 1 || x.dim(axis) / each > kMostItems) fail("it cannot split {} into parts of {}", x.dim(axis), each);
    sizes.assign(x.dim(axis) / each, each);
    if (x.dim(axis) % each != 0) sizes.push_back(x.dim(axis) % each);
  }
  if (sizes.empty()) return {};
  Exprs items = computeAll(ops::Split(std::ssize(sizes)), {x, x.ints({axis}), x.ints(sizes)});
  if (!stated && !call.node.boolOr("keepdims", true)) {
    for (Expr& item : items) item = squeeze(item, {axis});
  }
  return items;
}

/// The items of the sequence that a node gives, or else its one result.
Exprs resultOf(const Call& call, Exprs items) {
  const std::string& op = call.node.op;
  if (op == "SplitToSequence") return splitItems(call);
  if (!readsSequence(call.node)) return call.inputs;
  if (op == "SequenceLength")
    return {{call.builder, call.builder.constant(Tensor::scalar<int64_t>(std::ssize(items)))}};
  if (op == "SequenceAt") return {items[placeIn(items, call[1], std::ssize(items) - 1)]};
  if (op == "SequenceInsert")
    items.insert(items.begin() + placeIn(items, call.optional(2), std::ssize(items)), call[1]);
  if (op == "SequenceErase") items.erase(items.begin() + placeIn(items, call.optional(1), std::ssize(items) - 1));
  if (op != "ConcatFromSequence") return items;
  const int64_t axis = call.requiredInt("axis");
  if (call.node.boolOr("new_axis", false)) {
    for (Expr& item : items) item = expandDims(item, axis);
  }
  return {concat(items, axis)};
}

/// Throws NotKnownYet where the sequence comes from outside this graph, or its length depends on the run.
Exprs itemsOf(TensorRef sequence, Scope& scope) {
  std::vector<const Node*> makers;
  do {
    if (!sequence || scope.isBound(sequence) || !givesSequence(scope.graph().node(sequence.node)) ||
        makers.size() > scope.graph().nodes.size()) {
      throw NotKnownYet();
    }
    makers.push_back(&scope.graph().node(sequence.node));
    sequence = makers.back()->inputs.empty() ? TensorRef() : makers.back()->inputs[0];
  } while (readsSequence(*makers.back()));
  Exprs items;
  for (const Node* maker : std::views::reverse(makers)) {
    Exprs inputs;
    for (const TensorRef input : maker->inputs)
      inputs.push_back(input ? Expr(scope.builder(), scope.valueOf(input)) : Expr());
    items = resultOf({*maker, scope.builder(), inputs}, std::move(items));
  }
  return items;
}

/// What the caller of a function hands to one of its arguments. The two lists end alike.
TensorRef handedTo(const Graph& graph, NodeId argument) {
  if (graph.node(argument).function == kMainGraph) return {};
  const Function& function = graph.functions.at(graph.node(argument).function);
  const auto fromEnd = function.arguments.end() - std::ranges::find(function.arguments, argument);
  for (const Node& node : graph.nodes) {
    const bool callsIt = std::ranges::count(functionNamesIn(node), function.name) > 0;
    if (callsIt && fromEnd > 0 && fromEnd <= std::ssize(node.inputs)) return node.inputs.end()[-fromEnd];
  }
  return {};
}

/// The tensor that a sequence is made from, or the sequence that it was before.
TensorRef sourceOf(const Graph& graph, TensorRef sequence) {
  const Node& node = graph.node(sequence.node);
  if (node.isPlaceholder()) return handedTo(graph, sequence.node);
  const Function* body = graph.function(node.op == "If" ? node.stringOr("then_branch", "") : node.op);
  const std::vector<TensorRef>& sources = body != nullptr ? body->results : node.inputs;
  size_t index = body != nullptr ? sequence.port : 0;
  if (node.op == "Loop") index = sequence.port + 2;
  if (node.op == "SequenceInsert") index = 1;
  return index < sources.size() ? sources[index] : TensorRef();
}

/// From a declaration, or else from the nodes that the sequence has come through.
DType itemTypeBehind(TensorRef sequence, const Job& job) {
  constexpr int kMostHops = 64;
  for (int hops = 0; sequence && hops < kMostHops; ++hops) {
    const Node& node = job.graph.node(sequence.node);
    const DType declared =
        sequence.port < std::ssize(node.outputs) ? itemTypeOf(node.outputs[sequence.port]) : DType::Unknown;
    if (declared != DType::Unknown) return declared;
    if (node.op == "SequenceEmpty") {
      const ElementType* type = elementTypeNumbered(node.intOr("dtype", 1));
      return type != nullptr ? type->dtype : DType::Unknown;
    }
    sequence = sourceOf(job.graph, sequence);
    if (!sequence) break;
    const std::vector<Fact>& facts = job.report.nodeFacts[sequence.node];
    if (sequence.port < std::ssize(facts) && facts[sequence.port].dtype != DType::List)
      return facts[sequence.port].dtype;
  }
  fail("the type of its sequence's items is not declared. Export the model again");
}

Exprs onLists(const Node& node, ProgramBuilder& builder, const Exprs& inputs) {
  const Call call{node, builder, inputs};
  Exprs items;
  if (readsSequence(node)) {
    const Tensor list = call[0].tensor();
    for (const Tensor& item : list.items()) items.push_back(call[0].constant(item));
  }
  items = resultOf(call, std::move(items));
  if (!givesSequence(node)) return items;
  std::vector<Tensor> tensors;
  for (const Expr& item : items) tensors.push_back(item.tensor().clone());
  return {{builder, builder.constant(Tensor::listOf(std::move(tensors)))}};
}

Values sequenceOp(NodeContext& context) {
  const Node& node = context.node;
  const Exprs inputs = operandsOf(context);
  try {
    if (givesSequence(node) || inputs.empty()) return onLists(node, context.builder, inputs).at(0).id();
    return resultOf({node, context.builder, inputs}, itemsOf(node.inputs[0], context.scope)).at(0).id();
  } catch (const NotKnownYet&) {
    DType type = givesSequence(node) ? DType::List : DType::Int64;
    if (node.op == "SequenceAt" || node.op == "ConcatFromSequence")
      type = itemTypeBehind(node.inputs[0], context.scope.job());
    const auto formula = [node](const Exprs& operands) { return onLists(node, operands.at(0).builder(), operands); };
    return applyLate(formula, inputs, {node.op, {type}}).at(0).id();
  }
}

}  // namespace

void addSequences(RuleTable& rules) {
  for (const char* op : {"SequenceEmpty", "SequenceConstruct", "SplitToSequence", "SequenceInsert", "SequenceErase",
                         "SequenceLength", "SequenceAt", "ConcatFromSequence"}) {
    rules[op] = sequenceOp;
  }
}

}  // namespace opscope::onnx
