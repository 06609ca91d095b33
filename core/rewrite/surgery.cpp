#include "core/rewrite/surgery.hpp"

#include <algorithm>
#include <utility>

#include "core/framework/dialect.hpp"
#include "core/graph/reach.hpp"
#include "core/lower/analysis.hpp"
#include "core/tensor/error.hpp"

namespace opscope::rewrite {
namespace {

/// TensorFlow refuses a node that is to be placed beside one that is gone.
void dropLostColocations(Graph& graph) {
  std::set<std::string> places;
  for (const Node& node : graph.nodes) places.insert("loc:@" + node.name);
  for (Node& node : graph.nodes) {
    const auto found = std::ranges::find(node.attributes, "_class", &Attribute::name);
    if (found == node.attributes.end()) continue;
    std::erase_if(found->strings, [&](const std::string& place) { return !places.contains(place); });
    if (found->strings.empty()) node.attributes.erase(found);
  }
}

/// An empty fact where nothing is known. Throws where the node is known to have no such output.
Fact factOf(const Graph& graph, TensorRef tensor, const std::vector<LowerInput>& inputs, const Evaluator& evaluator) {
  const Lowered lowered = analyse(graph, inputs, {{tensor.node, 0}}, evaluator);
  const std::vector<Fact>& facts = lowered.nodeFacts[tensor.node];
  if (tensor.port < std::ssize(facts)) return facts[tensor.port];
  if (!facts.empty() && lowered.problems.empty()) {
    fail("there is no tensor '{}': its node's last output is {}", tensorName(graph, tensor), facts.size() - 1);
  }
  return {};
}

/// The sizes that change with the model's batch are left open.
DeclaredShape shapeForAnyBatch(const Graph& graph, TensorRef tensor, DeclaredShape shape, const Evaluator& evaluator) {
  std::vector<LowerInput> inputs = assumedInputs(graph);
  for (LowerInput& input : inputs) {
    if (input.shape && input.shape != graph.node(input.tensor.node).outputs[0].shape) input.shape->front() = 2;
  }
  const DeclaredShape doubled = factOf(graph, tensor, inputs, evaluator).knownShape();
  if (!shape || !doubled || shape->size() != doubled->size()) return shape;
  std::ranges::transform(*shape, *doubled, shape->begin(), [](int64_t a, int64_t b) { return a == b ? a : -1; });
  return shape;
}

bool isNamed(const Graph& graph, TensorRef tensor) {
  const std::vector<DeclaredTensor>& outputs = graph.node(tensor.node).outputs;
  return tensor.port < std::ssize(outputs) && !outputs[tensor.port].name.empty();
}

/// A named tensor as the file declares it. What the file leaves out is filled in, and holds for any size of input.
DeclaredTensor fullDeclaration(const Graph& graph, TensorRef tensor, const Evaluator& evaluator) {
  DeclaredTensor declared = graph.node(tensor.node).outputs[tensor.port];
  if (declared.dtype != DType::Unknown && declared.shape) return declared;
  std::vector<LowerInput> inputs = assumedInputs(graph);
  const bool isWhole = std::ranges::all_of(inputs, [](const LowerInput& input) { return input.shape.has_value(); });
  for (LowerInput& input : inputs) input.shape.reset();
  const Fact fact = factOf(graph, tensor, isWhole ? std::vector<LowerInput>{} : inputs, evaluator);
  if (declared.dtype == DType::Unknown) declared.dtype = fact.dtype;
  if (declared.dtype == DType::List) return declared;
  declared.shape = isWhole ? shapeForAnyBatch(graph, tensor, fact.knownShape(), evaluator) : fact.knownShape();
  return declared;
}

Node placeholderFor(const Graph& graph, const CutInput& input, const Evaluator& evaluator) {
  const Fact fact = factOf(graph, input.tensor, {}, evaluator);
  const Node& node = graph.node(input.tensor.node);
  const DType dtype = fact.dtype != DType::Unknown ? fact.dtype : node.typeOr("T", DType::Float32);
  if (dtype == DType::List || dtype == DType::Resource) {
    fail("'{}' is a {}, which cannot be fed. Cut at a tensor of numbers", tensorName(graph, input.tensor),
         dtypeName(dtype));
  }
  if (!isNamed(graph, input.tensor)) {
    return makePlaceholder(node.name, dtype,
                           input.shape ? input.shape : shapeForAnyBatch(graph, input.tensor, fact.shape, evaluator));
  }
  DeclaredTensor declared = fullDeclaration(graph, input.tensor, evaluator);
  if (declared.dtype == DType::Unknown) declared.dtype = dtype;
  if (input.shape) {
    declared.shape = input.shape;
    declared.sizeNames.clear();
  }
  Node placeholder = makePlaceholder(node.name, declared.dtype, declared.shape);
  placeholder.outputs = {std::move(declared)};
  return placeholder;
}

Endpoint endpointOf(const std::vector<Endpoint>& known, TensorRef tensor) {
  const auto found = std::ranges::find(known, tensor, &Endpoint::tensor);
  return found != known.end() ? *found : Endpoint{.tensor = tensor};
}

void redirect(Graph& graph, TensorRef from, TensorRef to) {
  for (Node& node : graph.nodes) std::ranges::replace(node.inputs, from, to);
  for (std::vector<Endpoint>* endpoints : {&graph.inputs, &graph.outputs}) {
    for (Endpoint& endpoint : *endpoints) {
      if (endpoint.tensor == from) endpoint.tensor = to;
    }
  }
}

/// A new placeholder takes its node's place where nothing else of that node is read, and else a name of its own.
void nameNewInput(Graph& graph, TensorRef old, NodeId placeholder, bool isOldNeeded) {
  if (old.port == 0 && !isOldNeeded) {
    graph.nodes[old.node] = graph.node(placeholder);
    redirect(graph, {placeholder, 0}, old);
    return;
  }
  std::string name = fmt::format("{}_{}", graph.node(old.node).name, old.port);
  while (std::ranges::count(graph.nodes, name, &Node::name) > 0) name += '_';
  graph.nodes[placeholder].name = name;
  if (isNamed(graph, old)) {
    graph.nodes[old.node].outputs[old.port].name += "/unused";
  } else {
    std::ranges::find(graph.inputs, TensorRef{placeholder, 0}, &Endpoint::tensor)->key = tensorName(graph, old);
  }
}

/// Such as an assertion about the picture that a cut tensor was made from.
void stopAwaitingLostInputs(Graph& graph) {
  std::vector<NodeId> open;
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    const Node& node = graph.node(id);
    const bool isFed = std::ranges::count(graph.inputs, TensorRef{id, 0}, &Endpoint::tensor) > 0;
    if (node.isPlaceholder() && node.function == kMainGraph && !isFed) open.push_back(id);
  }
  const std::vector<bool> isLost = reachedFrom(graph, std::move(open));
  for (Node& node : graph.nodes) std::erase_if(node.controlInputs, [&](NodeId awaited) { return isLost[awaited]; });
}

}  // namespace

Graph pruned(const Graph& graph) {
  std::vector<bool> isKept = neededNodes(graph, Edges::All);
  for (const Endpoint& input : graph.inputs) {
    isKept[input.tensor.node] = true;
    // An input with a default reads it.
    markBehind(graph, graph.node(input.tensor.node).inputs, Edges::All, isKept);
  }
  if (const RuleBook* rules = graph.dialect->repairRules())
    markBehind(graph, rules->alsoKept(graph), Edges::All, isKept);
  Graph result = keepingOnly(graph, isKept);
  dropLostColocations(result);
  return result;
}

Graph cut(const Graph& graph, const std::vector<CutInput>& inputs, const std::vector<TensorRef>& outputs,
          const Evaluator& evaluator) {
  if (inputs.empty() && outputs.empty()) return graph;
  Graph result = graph;
  if (!outputs.empty()) {
    result.outputs.clear();
    result.outputsAreGuessed = false;
  }
  for (const TensorRef output : outputs) {
    if (output.port > 0) factOf(graph, output, {}, evaluator);
    if (isNamed(graph, output) && std::ranges::count(graph.outputs, output, &Endpoint::tensor) == 0)
      result.nodes[output.node].outputs[output.port] = fullDeclaration(graph, output, evaluator);
    if (std::ranges::count(result.outputs, output, &Endpoint::tensor) == 0)
      result.outputs.push_back(endpointOf(graph.outputs, output));
  }
  std::map<TensorRef, NodeId> placeholders;
  for (const CutInput& input : inputs) {
    if (graph.node(input.tensor.node).isPlaceholder() || placeholders.contains(input.tensor)) continue;
    const NodeId id = placeholders[input.tensor] = result.add(placeholderFor(graph, input, evaluator));
    if (std::ranges::count(result.inputs, input.tensor, &Endpoint::tensor) == 0)
      result.inputs.push_back({.tensor = input.tensor});
    redirect(result, input.tensor, {id, 0});
  }
  const std::vector<bool> isRead = neededNodes(result, Edges::Data);
  std::erase_if(result.inputs, [&](const Endpoint& input) {
    const bool isAsked =
        input.tensor.node >= std::ssize(graph.nodes) || std::ranges::count(inputs, input.tensor, &CutInput::tensor) > 0;
    return !isAsked && !isRead[input.tensor.node];
  });
  // A signature may leave out a placeholder that only other outputs need.
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    const bool isInput = isRead[id] && graph.node(id).isPlaceholder() && graph.node(id).function == kMainGraph;
    if (isInput && std::ranges::count(result.inputs, TensorRef{id, 0}, &Endpoint::tensor) == 0)
      result.inputs.push_back({.tensor = {id, 0}});
  }
  stopAwaitingLostInputs(result);
  for (const auto& [old, placeholder] : placeholders) nameNewInput(result, old, placeholder, isRead[old.node]);
  return result;
}

Rewritten fixInputShapes(const Graph& graph, const std::vector<LowerInput>& inputs) {
  Rewritten result{graph};
  for (const LowerInput& assumed : assumedInputs(graph)) {
    const auto given = std::ranges::find(inputs, assumed.tensor, &LowerInput::tensor);
    const DeclaredShape shape = given != inputs.end() && given->shape ? given->shape : assumed.shape;
    Node& node = result.graph.nodes[assumed.tensor.node];
    if (!shape || shape == node.outputs[0].shape) continue;
    node.outputs[0].shape = shape;
    node.outputs[0].sizeNames.clear();
    node.set(Attribute::ofShape("shape", shape));
    std::erase_if(node.attributes, [](const Attribute& attribute) { return attribute.name == "_output_shapes"; });
    result.changes.push_back({"Input fixed to the shape " + shapeText(*shape), node.name, node.op, {node.name}});
  }
  return result;
}

}  // namespace opscope::rewrite
