#include "core/frameworks/onnx/formats/graph_reader.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/formats/protobuf.hpp"
#include "core/formats/reading.hpp"
#include "core/frameworks/onnx/formats/attributes.hpp"
#include "core/frameworks/onnx/formats/file_faults.hpp"
#include "core/frameworks/onnx/formats/local_functions.hpp"
#include "core/frameworks/onnx/nodes.hpp"
#include "core/graph/node_names.hpp"
#include "core/tensor/text.hpp"

namespace opscope::onnx {
namespace {

template <typename T>
using Repeated = google::protobuf::RepeatedPtrField<T>;
using OpSets = std::map<std::string, int64_t, std::less<>>;

OpSets opSetsOf(const Repeated<schema::OpSet>& imports, OpSets sets = {}) {
  for (const schema::OpSet& set : imports) sets[set.domain() == "ai.onnx" ? "" : set.domain()] = set.version();
  return sets;
}

/// The outer tensors that the subgraphs of one node read.
struct Captures {
  std::vector<TensorRef> tensors;
  std::map<TensorRef, size_t> places;
};

/// The tensors that one graph, subgraph or function can name.
struct Namespace {
  int32_t function = kMainGraph;
  const OpSets& opSets;
  Namespace* outer = nullptr;
  Captures* captures = nullptr;
  NodeId owner = 0;  ///< the node of `outer` that has this subgraph
  std::unordered_map<std::string, TensorRef> tensors;
  std::map<size_t, NodeId> standIns;  ///< the arguments for captured tensors, by their places
};

bool hidesOuterTensor(const std::string& name, const Namespace& space) {
  if (space.outer == nullptr) return false;
  const auto found = space.outer->tensors.find(name);
  return (found != space.outer->tensors.end() && found->second.node < space.owner) ||
         hidesOuterTensor(name, *space.outer);
}

class GraphReader {
 public:
  GraphReader(schema::Model& model, const ModelFile& file)
      : model_(model), stop_(file.stop), tensors_(file.folder), functions_(model), opSets_(opSetsOf(model.op_sets())) {}

  Graph read() {
    graph_.opSets.assign(opSets_.begin(), opSets_.end());
    Namespace main{.opSets = opSets_};
    const Function whole = readBody(*model_.mutable_graph(), main);
    for (const NodeId input : whole.arguments) graph_.inputs.push_back({.tensor = {input, 0}});
    for (const TensorRef output : whole.results) graph_.outputs.push_back({.tensor = output});
    while (std::optional<LocalFunctions::Copy> copy = functions_.takeNext())
      within("the function", copy->op, [&] { readFunction(copy->op, copy->function); });
    if (const auto missing = tensors_.missingFiles(); !missing.empty()) {
      graph_.notes.push_back(fmt::format("Its external data is missing, so it cannot run. Copy {} into its folder.",
                                         abridged(missing, 3)));
    }
    return std::move(graph_);
  }

 private:
  NodeId add(Node node, Namespace& space) {
    checkStop(stop_);
    node.function = space.function;
    const auto id = static_cast<NodeId>(graph_.nodes.size());
    for (int32_t port = 0; port < std::ssize(node.outputs); ++port) {
      const std::string& name = node.outputs[port].name;
      if (!name.empty() && !space.tensors.try_emplace(name, TensorRef{id, port}).second)
        fail("two of its tensors are named '{}'. Export the model again", name);
    }
    return graph_.add(std::move(node));
  }

  /// For a weight or an input, which is named after its tensor.
  NodeId addSource(Node node, Namespace& space) {
    node.name = names_.fresh(node.outputs[0].name);
    return add(std::move(node), space);
  }

  NodeId addInput(DeclaredTensor declared, Namespace& space) {
    return addSource({.op = "Placeholder", .outputs = {std::move(declared)}}, space);
  }

  TensorRef find(const std::string& name, Namespace& space) {
    if (const auto found = space.tensors.find(name); found != space.tensors.end()) return found->second;
    if (space.outer == nullptr) fail("it needs the tensor '{}', which nothing makes. Export the model again", name);
    const TensorRef outer = find(name, *space.outer);
    const auto [place, isNew] = space.captures->places.try_emplace(outer, space.captures->tensors.size());
    if (isNew) space.captures->tensors.push_back(outer);
    return {space.standIns[place->second] = addInput(declarationOf(outer), space), 0};
  }

  DeclaredTensor& declarationOf(TensorRef tensor) { return graph_.nodes[tensor.node].outputs[tensor.port]; }

  /// What a weight holds, and what an input is declared as, counts for more.
  void declare(const Repeated<schema::Declaration>& declarations, const Namespace& space) {
    for (const schema::Declaration& declaration : declarations) {
      const auto found = space.tensors.find(declaration.name());
      if (found == space.tensors.end() || !declaration.has_type()) continue;
      const Node& node = graph_.node(found->second.node);
      if (!node.isConstant() && !node.isPlaceholder()) declarationOf(found->second) = declaredTensor(declaration);
    }
  }

  Node nodeFor(schema::Node& stored, const OpSets& opSets) {
    const std::string op = opName(stored.domain(), stored.op());
    std::optional<Node> constant = op == "Constant" ? readConstantNode(stored, tensors_) : std::nullopt;
    if (constant) {
      constant->outputs[0].name = stored.outputs(0);
      stored.clear_attributes();
      return std::move(*constant);
    }
    Node node{.op = op};
    if (std::optional<std::string> call = functions_.opFor(stored)) {
      node.op = std::move(*call);
      auto& inputs = *stored.mutable_inputs();
      inputs.erase(std::remove(inputs.begin(), inputs.end(), ""), inputs.end());
    }
    const auto imported = opSets.find(domainOf(op));
    node.version = imported == opSets.end() ? 0 : static_cast<int32_t>(std::clamp<int64_t>(imported->second, 0, 9999));
    for (const std::string& name : stored.outputs()) node.outputs.push_back({.name = name});
    if (node.outputs.empty()) node.outputs.emplace_back();
    return node;
  }

  /// Names that the file gives are handed out first, so that they stay as they are.
  std::vector<std::string> nodeNames(const Repeated<schema::Node>& nodes) {
    std::vector<std::string> names;
    for (const schema::Node& node : nodes) names.push_back(node.name().empty() ? "" : names_.fresh(node.name()));
    for (int i = 0; i < nodes.size(); ++i) {
      const bool hasOutput = nodes[i].outputs_size() > 0 && !nodes[i].outputs(0).empty();
      if (names[i].empty()) names[i] = names_.fresh(hasOutput ? nodes[i].outputs(0) : nodes[i].op());
    }
    return names;
  }

  /// All nodes are made before any is wired, since some exporters do not sort them.
  NodeId addNodes(Repeated<schema::Node>& nodes, std::vector<std::string> names, Namespace& space) {
    const auto first = static_cast<NodeId>(graph_.nodes.size());
    std::unordered_set<std::string_view> usedNames;
    for (int i = 0; i < nodes.size(); ++i) {
      Node node = within("the node", names[i], [&] { return nodeFor(nodes[i], space.opSets); });
      node.name = std::move(names[i]);
      if (!node.isConstant() && !nodes[i].name().empty() && !usedNames.insert(nodes[i].name()).second)
        node.set(Attribute::ofString(kRepeatedName, nodes[i].name()));
      if (!node.isConstant() && hidesOuterTensor(node.outputs[0].name, space))
        node.set(Attribute::ofString(kHidesOuterName, node.outputs[0].name));
      add(std::move(node), space);
    }
    return first;
  }

  void wireNodes(Repeated<schema::Node>& nodes, NodeId first, Namespace& space) {
    for (int i = 0; i < nodes.size(); ++i)
      within("the node", std::string(graph_.node(first + i).name), [&] { wire(nodes[i], first + i, space); });
  }

  void wire(schema::Node& stored, NodeId id, Namespace& space) {
    std::vector<TensorRef> inputs;
    for (const std::string& name : stored.inputs()) inputs.push_back(name.empty() ? TensorRef() : find(name, space));
    graph_.nodes[id].inputs = std::move(inputs);
    noteNarrowLevels(graph_.nodes[id]);
    readSubgraphs(stored, id, space);
    Repeated<schema::Attribute> attributes;
    attributes.Swap(stored.mutable_attributes());
    for (schema::Attribute& attribute : attributes) {
      if (attribute.has_one_graph()) continue;
      const bool mayPassForOurs = attribute.name().find(' ') != std::string::npos;
      if (std::optional<Attribute> read = mayPassForOurs ? std::nullopt : readAttribute(attribute, tensors_)) {
        graph_.nodes[id].attributes.push_back(std::move(*read));
      } else {
        stored.add_attributes()->Swap(&attribute);
      }
    }
    stored.clear_inputs();
    stored.clear_outputs();
    stored.clear_name();
    stored.clear_op();
    stored.clear_domain();
    stored.clear_overload();
    graph_.nodes[id].unparsed = protobuf::serialise(stored);
  }

  /// A quantised tensor has the type of its zero point. Facts cannot carry that where ours only stands in for it.
  void noteNarrowLevels(Node& node) {
    if (typeOf(node.op) != "QuantizeLinear" || node.inputs.size() < 3 || !node.inputs[2]) return;
    const DeclaredTensor& zeroPoint = declarationOf(node.inputs[2]);
    if (zeroPoint.exactType.empty()) return;
    node.outputs[0].dtype = zeroPoint.dtype;
    node.outputs[0].exactType = zeroPoint.exactType;
  }

  void readSubgraphs(schema::Node& stored, NodeId id, Namespace& outer) {
    Captures captures;
    std::vector<Namespace> spaces;
    for (schema::Attribute& attribute : *stored.mutable_attributes()) {
      if (!attribute.has_one_graph()) continue;
      const std::string name = functionNames_.fresh(graph_.node(id).name + '/' + attribute.name());
      Namespace& space = spaces.emplace_back(Namespace{newFunction(), outer.opSets, &outer, &captures, id});
      Function body = readBody(*attribute.mutable_one_graph(), space);
      body.name = name;
      body.unparsed = protobuf::serialise(attribute.one_graph());
      graph_.functions[space.function] = std::move(body);
      graph_.nodes[id].attributes.push_back(Attribute::ofFunction(attribute.name(), name));
    }
    if (captures.tensors.empty()) return;
    for (Namespace& space : spaces) appendCaptured(captures, space);
    Node& node = graph_.nodes[id];
    node.inputs.insert(node.inputs.end(), captures.tensors.begin(), captures.tensors.end());
    node.set(Attribute::ofInt(kCaptured, std::ssize(captures.tensors)));
  }

  void appendCaptured(const Captures& captures, Namespace& space) {
    space.tensors.clear();  // a tensor of its own may have the name of one that only another branch captures
    for (size_t place = 0; place < captures.tensors.size(); ++place) {
      const auto standIn = space.standIns.find(place);
      const NodeId argument =
          standIn != space.standIns.end() ? standIn->second : addInput(declarationOf(captures.tensors[place]), space);
      graph_.functions[space.function].arguments.push_back(argument);
    }
  }

  int32_t newFunction() {
    graph_.functions.emplace_back();
    return static_cast<int32_t>(graph_.functions.size() - 1);
  }

  /// Before IR 4 every weight had to be listed as an input, so that said nothing.
  void addInputs(const schema::Graph& stored, Namespace& space, Function& body) {
    for (const schema::Declaration& input : stored.inputs()) {
      const auto weight = space.tensors.find(input.name());
      if (weight == space.tensors.end() || !graph_.node(weight->second.node).isConstant()) {
        body.arguments.push_back(addInput(declaredTensor(input), space));
      } else if (model_.ir_version() >= 4) {
        graph_.nodes[weight->second.node].set(Attribute::ofBool(kOverridable, true));
      }
    }
  }

  /// Leaves in the message only what the graph does not hold.
  Function readBody(schema::Graph& stored, Namespace& space) {
    Function body;
    std::vector<std::string> names = nodeNames(stored.nodes());
    for (schema::Tensor& weight : *stored.mutable_weights()) addSource(tensors_.constant(weight), space);
    for (schema::SparseTensor& weight : *stored.mutable_sparse_weights()) addSource(tensors_.constant(weight), space);
    addInputs(stored, space, body);
    const NodeId first = addNodes(*stored.mutable_nodes(), std::move(names), space);
    declare(stored.inner_tensors(), space);
    declare(stored.outputs(), space);
    wireNodes(*stored.mutable_nodes(), first, space);
    for (const schema::Declaration& output : stored.outputs()) {
      body.results.push_back(find(output.name(), space));
      body.resultNames.push_back(output.name());
    }
    stored.clear_nodes();
    stored.clear_weights();
    stored.clear_sparse_weights();
    stored.clear_inputs();
    stored.clear_outputs();
    stored.clear_inner_tensors();
    return body;
  }

  void readFunction(const std::string& op, schema::Function& stored) {
    const OpSets opSets = opSetsOf(stored.op_sets(), opSets_);
    Namespace space{newFunction(), opSets};
    Function body{.name = op, .resultNames = {stored.outputs().begin(), stored.outputs().end()}};
    std::vector<std::string> names = nodeNames(stored.nodes());
    for (const std::string& name : stored.inputs()) body.arguments.push_back(addInput({.name = name}, space));
    const NodeId first = addNodes(*stored.mutable_nodes(), std::move(names), space);
    declare(stored.inner_tensors(), space);
    wireNodes(*stored.mutable_nodes(), first, space);
    for (const std::string& name : stored.outputs()) body.results.push_back(find(name, space));
    stored.clear_nodes();
    stored.clear_inputs();
    stored.clear_outputs();
    stored.clear_inner_tensors();
    body.unparsed = protobuf::serialise(stored);
    graph_.functions[space.function] = std::move(body);
  }

  schema::Model& model_;
  std::stop_token stop_;
  TensorReader tensors_;
  LocalFunctions functions_;
  OpSets opSets_;
  Graph graph_;
  NodeNames names_;
  NodeNames functionNames_;
};

}  // namespace

Graph readGraph(schema::Model& model, const ModelFile& file) { return GraphReader(model, file).read(); }

}  // namespace opscope::onnx
