#include "core/frameworks/onnx/targets/typed_graph.hpp"

#include <algorithm>
#include <numeric>

#include "core/frameworks/onnx/element_types.hpp"
#include "core/frameworks/onnx/nodes.hpp"
#include "core/graph/reach.hpp"

namespace opscope::onnx {
namespace {

using Types = std::vector<std::string>;

std::string declaredType(const DeclaredTensor& declared) {
  if (declared.exactType.empty()) return typeNameOf(declared.dtype);
  constexpr std::string_view kTensor = "tensor(";
  std::string type = declared.exactType;
  const size_t start = type.find(kTensor);
  if (start != std::string::npos && !type.starts_with("sparse"))
    type.erase(type.find(')', start), 1).erase(start, kTensor.size());
  return type.find("type ") == std::string::npos ? type : "";
}

std::string wrapped(const std::string& holder, const std::string& type) {
  return type.empty() ? "" : holder + '(' + type + ')';
}

std::string unwrapped(const std::string& holder, const std::string& type) {
  return type.starts_with(holder + '(') ? type.substr(holder.size() + 1, type.size() - holder.size() - 2) : type;
}

std::string typeFromAttributes(const Node& node) {
  for (const char* name : {"to", "dtype", "output_datatype", "output_dtype", "stash_type"}) {
    if (const ElementType* type = elementTypeNumbered(node.intOr(name, 0))) return std::string(type->name);
  }
  for (const char* name : {"value", "values_tensor"}) {
    const Attribute* held = node.attribute(name);
    if (held != nullptr && !held->tensors.empty()) return typeNameOf(held->tensors[0].dtype());
  }
  if (!node.strings("classlabels_strings").empty() || node.attribute("values_strings") != nullptr) return "string";
  for (const char* name : {"classlabels_ints", "classlabels_int64s", "values_int64s"}) {
    if (node.attribute(name) != nullptr) return "int64";
  }
  return node.attribute("values_floats") != nullptr ? "float" : "";
}

/// For an output whose parameter no input binds.
std::string chosenType(const Node& node, const Types& inputs) {
  const std::string_view op = typeOf(node.op);
  std::string first = inputs.empty() ? "" : inputs[0];
  std::string named = typeFromAttributes(node);
  if (op == "SequenceEmpty") return wrapped("seq", named.empty() ? "float" : named);
  if (op == "ZipMap") return "seq(map(" + named + ",float))";
  if (!named.empty()) return named;
  if (op == "SequenceConstruct" || op == "SplitToSequence") return wrapped("seq", first);
  if (op == "SequenceAt" || op == "ConcatFromSequence") return unwrapped("seq", first);
  if (op == "Optional") return wrapped("optional", first);
  if (op == "OptionalGetElement") return unwrapped("optional", first);
  if (op == "QuantizeLinear") return inputs.size() > 2 && node.inputs[2] ? "" : "uint8";
  if (op == "DequantizeLinear") return inputs.size() > 1 ? inputs[1] : "";
  if (op == "Multinomial") return "int32";
  if (op == "Bernoulli" || (op.ends_with("Like") && op != "CastLike")) return first;
  const bool isFloatByDefault = op.starts_with("Random") || op.ends_with("Window") || op == "MelWeightMatrix" ||
                                op == "ConstantOfShape" || op.ends_with("LayerNormalization");
  return isFloatByDefault ? "float" : "";
}

}  // namespace

std::string outputType(const Node& node, const Schema& schema, const Types& inputs, size_t port) {
  const Formal* formal = formalAt(schema.outputs, port);
  if (formal == nullptr || formal->mixesTypes) return "";
  if (const TypeSet& allowed = *schema.types[formal->parameter]; allowed.size() == 1) return allowed[0];
  bool isBound = false;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Formal* input = formalAt(schema.inputs, i);
    if (input == nullptr || input->parameter != formal->parameter || !node.inputs[i]) continue;
    if (!inputs[i].empty()) return inputs[i];
    isBound = true;
  }
  return isBound ? "" : chosenType(node, inputs);
}

std::string typeNameOf(DType dtype) {
  const ElementType* type = dtype == DType::Unknown ? nullptr : elementTypeOf(dtype);
  return type == nullptr ? "" : std::string(type->name);
}

std::shared_ptr<const TypedGraph> TypedGraph::of(const Subject& subject) {
  thread_local std::vector<std::pair<std::weak_ptr<const Graph>, std::shared_ptr<const TypedGraph>>> known;
  for (const auto& [graph, typed] : known) {
    if (graph.lock() == subject.graph) return typed;
  }
  std::erase_if(known, [](const auto& entry) { return entry.first.expired(); });
  return known.emplace_back(subject.graph, std::make_shared<TypedGraph>(*subject.graph)).second;
}

TypedGraph::TypedGraph(const Graph& graph)
    : readers_(graph.nodes.size()),
      callers_(graph.functions.size()),
      subgraphs_(graph.nodes.size()),
      called_(graph.nodes.size(), kMainGraph),
      isUsed_(neededNodes(graph, Edges::Data)),
      isResult_(graph.nodes.size()),
      isMixed_(graph.functions.size()) {
  link(graph);
  infer(graph);
  // What was learnt from the first caller of such a function does not hold for the others.
  if (std::ranges::count(isMixed_, true) > 0) infer(graph);
}

void TypedGraph::link(const Graph& graph) {
  std::map<std::string_view, int32_t> functions;
  for (int32_t index = 0; index < std::ssize(graph.functions); ++index) {
    functions[graph.functions[index].name] = index;
    for (const TensorRef result : graph.functions[index].results) isResult_[result.node] = true;
  }
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    const Node& node = graph.nodes[id];
    for (const TensorRef input : node.inputs) {
      if (input) readers_[input.node].push_back(id);
    }
    if (const auto called = functions.find(node.op); called != functions.end())
      callers_[called_[id] = called->second].push_back(id);
    for (const Attribute& attribute : node.attributes) {
      if (attribute.kind != Attribute::Kind::Function) continue;
      if (const auto body = functions.find(attribute.strings.at(0)); body != functions.end())
        callers_[subgraphs_[id].emplace_back(body->second)].push_back(id);
    }
  }
}

void TypedGraph::infer(const Graph& graph) {
  types_.assign(graph.nodes.size(), {});
  for (size_t id = 0; id < graph.nodes.size(); ++id) {
    for (const DeclaredTensor& output : graph.nodes[id].outputs) types_[id].push_back(declaredType(output));
    if (types_[id].empty()) types_[id].emplace_back();
  }
  std::vector<NodeId> open(graph.nodes.size());
  std::iota(open.rbegin(), open.rend(), 0);
  while (!open.empty()) {
    const NodeId id = open.back();
    open.pop_back();
    if (isCall(id)) passTypes(graph, id, called_[id], open);
    for (const int32_t body : subgraphs_[id]) passTypes(graph, id, body, open);
    if (!isCall(id) && std::ranges::count(types_[id], "") > 0) inferOutputs(graph, id, open);
  }
}

void TypedGraph::inferOutputs(const Graph& graph, NodeId id, std::vector<NodeId>& open) {
  const Node& node = graph.node(id);
  const Schema* schema = survey().schemaOf(node.op, node.version > 0 ? node.version : INT64_MAX);
  if (schema == nullptr) return;
  Types inputs;
  for (size_t i = 0; i < ownInputCount(node); ++i) inputs.push_back(node.inputs[i] ? typeOf(node.inputs[i]) : "");
  for (int32_t port = 0; port < std::ssize(types_[id]); ++port)
    learn(graph, {id, port}, outputType(node, *schema, inputs, port), open);
}

/// Arguments line up with the caller's inputs from the end, and results with its outputs.
void TypedGraph::passTypes(const Graph& graph, NodeId id, int32_t function, std::vector<NodeId>& open) {
  const Node& node = graph.node(id);
  const Function& body = graph.functions[function];
  const bool passesAll = isCall(id) || node.op == "If" || node.op == "Loop" || node.op == "Scan";
  const size_t passed = passesAll ? node.inputs.size() : node.inputs.size() - ownInputCount(node);
  for (size_t back = 1; back <= std::min(passed, body.arguments.size()) && !isMixed_[function]; ++back) {
    const TensorRef given = node.inputs[node.inputs.size() - back];
    const TensorRef argument{body.arguments[body.arguments.size() - back], 0};
    if (!given || typeOf(given).empty()) continue;
    learn(graph, argument, typeOf(given), open);
    isMixed_[function] = isCall(id) && typeOf(argument) != typeOf(given);
  }
  const size_t skipped = node.op == "Loop" ? 1 : 0;
  for (int32_t port = 0; passesAll && port < std::ssize(types_[id]) && port + skipped < body.results.size(); ++port)
    learn(graph, {id, port}, typeOf(body.results[port + skipped]), open);
}

void TypedGraph::learn(const Graph& graph, TensorRef tensor, const std::string& type, std::vector<NodeId>& open) {
  if (type.empty() || !typeOf(tensor).empty()) return;
  types_[tensor.node][tensor.port] = type;
  open.insert(open.end(), readers_[tensor.node].begin(), readers_[tensor.node].end());
  if (!isResult_[tensor.node]) return;
  const std::vector<NodeId>& callers = callers_[graph.node(tensor.node).function];
  open.insert(open.end(), callers.begin(), callers.end());
}

}  // namespace opscope::onnx
