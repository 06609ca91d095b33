#include "core/frameworks/onnx/formats/graph_writer.hpp"

#include <algorithm>
#include <set>

#include "core/formats/protobuf.hpp"
#include "core/formats/reading.hpp"
#include "core/frameworks/onnx/formats/attributes.hpp"
#include "core/frameworks/onnx/formats/file_faults.hpp"
#include "core/frameworks/onnx/formats/graph_reader.hpp"
#include "core/frameworks/onnx/formats/tensor_writer.hpp"
#include "core/frameworks/onnx/formats/writer_names.hpp"
#include "core/frameworks/onnx/nodes.hpp"
#include "core/graph/node_names.hpp"

namespace opscope::onnx {
namespace {

constexpr const char* kDataFile = "model.onnx.data";
/// Shape inference cannot read external data, so shapes and axes stay in the model.
constexpr size_t kLeastExternalBytes = 1024;
/// Until then, a weight had to be listed as an input too.
constexpr int32_t kIrWithPlainWeights = 4;
constexpr int32_t kIrWithTypedFunctions = 10;
/// Until then, a Constant node held only floats.
constexpr int64_t kOpSetWithAnyConstant = 9;

struct NamedTensor {
  TensorRef tensor;
  std::string name;
};

/// A graph, a subgraph or a function that is to be written.
struct Body {
  int32_t function = kMainGraph;
  std::vector<NamedTensor> inputs;
  std::vector<NamedTensor> outputs;
  WrittenNames names;
};

/// By function, with the main graph first: its nodes, each after those that it reads, and otherwise as they lie.
std::vector<std::vector<NodeId>> sortedBodies(const Graph& graph) {
  std::vector<std::vector<NodeId>> readers(graph.nodes.size());
  std::vector<size_t> awaited(graph.nodes.size());
  std::set<NodeId> ready;
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    for (const TensorRef input : graph.node(id).inputs) {
      if (!input) continue;
      readers[input.node].push_back(id);
      ++awaited[id];
    }
    if (awaited[id] == 0) ready.insert(id);
  }
  std::vector<std::vector<NodeId>> bodies(graph.functions.size() + 1);
  while (!ready.empty()) {
    const NodeId id = ready.extract(ready.begin()).value();
    bodies[graph.node(id).function + 1].push_back(id);
    for (const NodeId reader : readers[id]) {
      if (--awaited[reader] == 0) ready.insert(reader);
    }
  }
  if (const auto stuck = std::ranges::find_if(awaited, std::identity()); stuck != awaited.end())
    fail("the node '{}' lies in or after a cycle. Export the model again", graph.nodes[stuck - awaited.begin()].name);
  return bodies;
}

class GraphWriter {
 public:
  GraphWriter(const Graph& graph, const WriteOptions& options)
      : graph_(graph), options_(options), bodies_(sortedBodies(graph)), isNamed_(outputsToName(graph)) {
    for (int32_t index = 0; index < std::ssize(graph.functions); ++index)
      functions_.emplace(graph.functions[index].name, index);
    for (const Node& node : graph.nodes) weightBytes_ += node.value ? node.value.byteSize() : 0;
  }

  WrittenModel write() {
    auto model = protobuf::parse<schema::Model>(graph_.unparsed);
    model.set_ir_version(graph_.producerVersion);
    storeOpSets(graph_.opSets, *model.mutable_op_sets());
    Body main = mainBody();
    writeBody(main, *model.mutable_graph());
    // Writing one may find calls of others.
    for (size_t next = 0; next < called_.size();) *model.add_functions() = storedFunction(called_[next++]);

    WrittenModel written;
    written.files.push_back({"model.onnx", protobuf::serialise(model)});
    if (!data_.empty()) written.files.push_back({kDataFile, std::move(data_)});
    for (const NamedTensor& input : main.inputs) written.inputs.push_back(input.name);
    for (const NamedTensor& output : main.outputs) written.outputs.push_back(output.name);
    return written;
  }

 private:
  template <typename OpSets>
  static void storeOpSets(const OpSets& sets, google::protobuf::RepeatedPtrField<schema::OpSet>& stored) {
    stored.Clear();
    for (const auto& [domain, version] : sets) {
      schema::OpSet& set = *stored.Add();
      set.set_domain(domain);
      set.set_version(version);
    }
  }

  const std::vector<NodeId>& nodesOf(int32_t function) const { return bodies_[function + 1]; }

  Body mainBody() const {
    const auto named = [&](const Endpoint& end) {
      return NamedTensor{end.tensor, end.key.empty() ? wantedName(graph_, end.tensor) : end.key};
    };
    Body body;
    std::ranges::transform(graph_.inputs, std::back_inserter(body.inputs), named);
    std::ranges::transform(graph_.outputs, std::back_inserter(body.outputs), named);
    return body;
  }

  /// The last arguments stand for the outer tensors of these names.
  Body innerBody(int32_t index, const WrittenNames* outer, const std::vector<std::string>& captured) const {
    const Function& function = graph_.functions[index];
    if (captured.size() > function.arguments.size()) fail("'{}' lacks arguments for outer tensors", function.name);
    Body body{.function = index, .names = WrittenNames(outer)};
    const size_t own = function.arguments.size() - captured.size();
    for (size_t i = 0; i < function.arguments.size(); ++i) {
      const TensorRef argument{function.arguments[i], 0};
      if (i < own) body.inputs.push_back({argument, wantedName(graph_, argument)});
      if (i >= own) body.names.alias(argument, captured[i - own]);
    }
    for (size_t i = 0; i < function.results.size(); ++i) {
      const TensorRef result = function.results[i];
      body.outputs.push_back(
          {result, i < function.resultNames.size() ? function.resultNames[i] : wantedName(graph_, result)});
    }
    return body;
  }

  /// Endpoints choose first, and invented names come last. An output whose tensor has another name gets a new one.
  void nameTensors(Body& body) const {
    std::map<TensorRef, std::string> wanted;
    for (const NodeId id : nodesOf(body.function)) {
      if (body.names.has({id, 0})) wanted[{id, 0}] = wantedName(graph_, {id, 0});
    }
    for (const NodeId id : nodesOf(body.function)) {
      if (options_.keepsFaults && graph_.node(id).attribute(kHidesOuterName) != nullptr)
        body.names.alias({id, 0}, wantedName(graph_, {id, 0}));
    }
    for (NamedTensor& input : body.inputs) {
      wanted.try_emplace(input.tensor, input.name);
      input.name = body.names.claim(input.tensor, input.name);
    }
    for (NamedTensor& output : body.outputs) {
      const bool isOwnName = wanted.try_emplace(output.tensor, output.name).first->second == output.name;
      output.name = isOwnName ? body.names.claim(output.tensor, output.name) : body.names.fresh(output.name);
    }
    for (const bool invents : {false, true}) {
      for (const NodeId id : nodesOf(body.function)) {
        for (TensorRef tensor{id, 0}; tensor.port < std::ssize(isNamed_[id]); ++tensor.port) {
          if (isNamed_[id][tensor.port] && declaredAt(graph_, tensor).name.empty() == invents)
            body.names.claim(tensor, wantedName(graph_, tensor));
        }
      }
    }
  }

  void writeBody(Body& body, schema::Graph& stored) {
    if (!open_.insert(body.function).second) fail("a subgraph holds itself. Export the model again");
    nameTensors(body);
    if (stored.name().empty()) stored.set_name("graph");
    std::set<TensorRef> declared;
    const auto declare = [&](const NamedTensor& end) {
      declared.insert(end.tensor);
      return declarationOf(declaredAt(graph_, end.tensor), end.name);
    };
    for (const NamedTensor& input : body.inputs) *stored.add_inputs() = declare(input);
    for (const NamedTensor& output : body.outputs) *stored.add_outputs() = declare(output);
    for (const NodeId id : nodesOf(body.function)) {
      const Node& node = graph_.node(id);
      if (node.isConstant()) within("the weight", node.name, [&] { writeConstant(id, body, stored); });
      if (node.isConstant() || node.isPlaceholder()) continue;
      *stored.add_nodes() = within("the node", node.name, [&] { return storedNode(id, body.names); });
      for (TensorRef tensor{id, 0}; tensor.port < std::ssize(node.outputs); ++tensor.port) {
        if (hasType(node.outputs[tensor.port]) && body.names.has(tensor) && !declared.contains(tensor))
          *stored.add_inner_tensors() = declare({tensor, body.names.of(tensor)});
      }
    }
    for (const NamedTensor& output : body.outputs) {
      if (output.name != body.names.of(output.tensor))
        addNode(stored, "Identity", output.name, output.name).add_inputs(body.names.of(output.tensor));
    }
    open_.erase(body.function);
  }

  schema::Node& addNode(schema::Graph& stored, const char* op, const std::string& name, const std::string& output) {
    schema::Node& node = *stored.add_nodes();
    node.set_op(op);
    node.set_name(nodeNames_.fresh(name));
    node.add_outputs(output);
    return node;
  }

  /// A function has no weights. Elsewhere, only a Constant node can have a name besides that of its tensor.
  bool needsConstantNode(const Node& node, const Body& body) const {
    if (isInFunction_ || (body.function != kMainGraph && graph_.producerVersion < kIrWithPlainWeights)) return true;
    if (node.outputs.empty() || node.outputs[0].name.empty() || node.outputs[0].name == node.name) return false;
    return node.outputs[0].exactType.empty() && opSetOf(graph_, "") >= kOpSetWithAnyConstant;
  }

  void writeConstant(NodeId id, const Body& body, schema::Graph& stored) {
    const Node& node = graph_.node(id);
    const std::string name = body.names.of({id, 0});
    schema::Tensor tensor = storedConstant(node);
    tensor.set_name(name);
    const bool isLarge = weightBytes_ > options_.mostInlineBytes && tensor.raw().size() >= kLeastExternalBytes;
    const bool wasExternal = options_.keepsFaults && node.attribute(kExternalFile) != nullptr && tensor.has_raw();
    if (isLarge || wasExternal) moveOutside(tensor, kDataFile, data_);
    const bool isListed = std::ranges::count(body.inputs, TensorRef{id, 0}, &NamedTensor::tensor) > 0;
    const bool mayBeFed = node.boolOr(kOverridable, false) && !isInFunction_;
    if (!isListed && !mayBeFed && needsConstantNode(node, body)) {
      schema::Attribute& value = *addNode(stored, "Constant", node.name, name).add_attributes();
      value.set_name("value");
      value.set_kind(static_cast<int32_t>(AttributeKind::Tensor));
      *value.mutable_one_tensor() = std::move(tensor);
      return;
    }
    *stored.add_weights() = std::move(tensor);
    if (isListed || (!mayBeFed && graph_.producerVersion >= kIrWithPlainWeights)) return;
    const std::string& exactType = declaredAt(graph_, {id, 0}).exactType;
    *stored.add_inputs() =
        declarationOf({.dtype = node.value.dtype(), .shape = node.value.shape(), .exactType = exactType}, name);
  }

  schema::Node storedNode(NodeId id, const WrittenNames& names) {
    const Node& node = graph_.node(id);
    auto stored = protobuf::parse<schema::Node>(node.unparsed);
    stored.set_name(nodeNames_.fresh(node.name));
    if (options_.keepsFaults && node.attribute(kRepeatedName) != nullptr)
      stored.set_name(node.stringOr(kRepeatedName, ""));
    stored.set_op(std::string(typeOf(node.op)));
    if (!domainOf(node.op).empty()) stored.set_domain(std::string(domainOf(node.op)));
    std::vector<std::string> captured;
    for (size_t i = 0; i < node.inputs.size(); ++i)
      (i < ownInputCount(node) ? *stored.add_inputs() : captured.emplace_back()) = names.of(node.inputs[i]);
    for (int32_t port = 0; port < std::ssize(isNamed_[id]); ++port) stored.add_outputs(names.of({id, port}));
    for (const Attribute& attribute : node.attributes) {
      if (attribute.name.find(' ') != std::string::npos) continue;  // one of our own
      const bool isSubgraph = attribute.kind == Attribute::Kind::Function;
      *stored.add_attributes() = isSubgraph ? storedSubgraph(attribute, names, captured) : storedAttribute(attribute);
    }
    noteUse(node);
    return stored;
  }

  void noteUse(const Node& node) {
    int64_t& version = usedVersions_[std::string(domainOf(node.op))];
    version = std::max<int64_t>(version, node.version);
    const auto function = functions_.find(node.op);
    if (function != functions_.end() && isCalled_.insert(function->second).second) called_.push_back(function->second);
  }

  schema::Attribute storedSubgraph(const Attribute& attribute, const WrittenNames& outer,
                                   const std::vector<std::string>& captured) {
    const auto function = functions_.find(attribute.strings.at(0));
    if (function == functions_.end()) fail("its subgraph '{}' is missing", attribute.strings[0]);
    schema::Attribute stored;
    stored.set_name(attribute.name);
    stored.set_kind(static_cast<int32_t>(AttributeKind::Graph));
    protobuf::parse(graph_.functions[function->second].unparsed, *stored.mutable_one_graph());
    Body body = innerBody(function->second, &outer, captured);
    writeBody(body, *stored.mutable_one_graph());
    return stored;
  }

  /// A function's imports follow its nodes where a rewrite has moved them, and are never newer than the model's.
  void updateImports(schema::Function& stored) const {
    std::map<std::string, int64_t> sets;
    for (const schema::OpSet& set : stored.op_sets())
      sets[set.domain() == "ai.onnx" ? "" : set.domain()] = set.version();
    sets.try_emplace("", opSetOf(graph_, ""));
    for (const auto& [domain, version] : usedVersions_) {
      int64_t& imported = sets.try_emplace(domain, opSetOf(graph_, domain)).first->second;
      imported = std::max(imported, version);
    }
    for (auto& [domain, version] : sets) {
      if (const int64_t models = opSetOf(graph_, domain); models > 0) version = std::min(version, models);
    }
    std::erase_if(sets, [](const auto& set) { return set.second == 0; });
    storeOpSets(sets, *stored.mutable_op_sets());
  }

  schema::Function storedFunction(int32_t index) {
    const Function& function = graph_.functions[index];
    isInFunction_ = true;
    usedVersions_.clear();
    schema::Graph asGraph;
    Body body = innerBody(index, nullptr, {});
    within("the function", function.name, [&] { writeBody(body, asGraph); });
    auto stored = protobuf::parse<schema::Function>(function.unparsed);
    stored.set_name(std::string(typeOf(function.name)));
    stored.set_domain(std::string(domainOf(function.name)));
    stored.clear_overload();
    for (const NamedTensor& input : body.inputs) stored.add_inputs(input.name);
    for (const NamedTensor& output : body.outputs) stored.add_outputs(output.name);
    stored.mutable_nodes()->Swap(asGraph.mutable_nodes());
    if (graph_.producerVersion >= kIrWithTypedFunctions)
      stored.mutable_inner_tensors()->Swap(asGraph.mutable_inner_tensors());
    updateImports(stored);
    return stored;
  }

  const Graph& graph_;
  WriteOptions options_;
  std::vector<std::vector<NodeId>> bodies_;
  std::vector<std::vector<bool>> isNamed_;
  std::map<std::string, int32_t> functions_;
  size_t weightBytes_ = 0;
  std::string data_;
  NodeNames nodeNames_;
  std::set<int32_t> open_;  ///< the bodies that are being written
  std::vector<int32_t> called_;
  std::set<int32_t> isCalled_;
  bool isInFunction_ = false;
  std::map<std::string, int64_t> usedVersions_;  ///< by domain, in the function that is being written
};

}  // namespace

WrittenModel writeModel(const Graph& graph, const WriteOptions& options) { return GraphWriter(graph, options).write(); }

}  // namespace opscope::onnx
