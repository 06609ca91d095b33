#include "core/frameworks/tensorflow/repair/freeze.hpp"

#include <algorithm>

#include "core/graph/node_names.hpp"
#include "core/graph/reach.hpp"
#include "core/rewrite/surgery.hpp"
#include "core/tensor/limits.hpp"

namespace opscope::rewrite {
namespace {

bool isOneOf(const Node& node, std::initializer_list<std::string_view> ops) {
  return std::ranges::count(ops, node.op) > 0;
}

class Inliner {
 public:
  explicit Inliner(const Graph& graph)
      : original_(graph), graph_(graph), names_(graph), bodies_(graph.functions.size()), depths_(graph.nodes.size()) {
    for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
      if (graph.nodes[id].function != kMainGraph) bodies_[graph.nodes[id].function].push_back(id);
    }
  }

  Graph run() {
    // Copies go to the end, so the calls among them are reached too.
    for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) {
      const Node& node = graph_.nodes[id];
      const Function* called =
          original_.function(node.op.ends_with("PartitionedCall") ? node.stringOr("f", "") : node.op);
      if (called != nullptr) expand(id, *called);
    }
    return std::move(graph_);
  }

 private:
  void expand(NodeId id, const Function& called) {
    const Node call = graph_.node(id);
    if (call.inputs.size() != called.arguments.size()) {
      fail("the node '{}' passes {} tensors to a function that takes {}. Export the model again", call.name,
           call.inputs.size(), called.arguments.size());
    }
    if (depths_[id] >= limits().nesting) {
      fail("the function '{}' calls itself, or calls are nested deeper than --max-nesting allows", called.name);
    }
    std::map<NodeId, TensorRef> passed;
    for (size_t i = 0; i < call.inputs.size(); ++i) passed[called.arguments[i]] = call.inputs[i];
    std::map<NodeId, NodeId> copies;
    for (const NodeId member : bodies_[&called - original_.functions.data()]) {
      if (!passed.contains(member)) copies[member] = graph_.add(original_.node(member));
    }
    depths_.resize(graph_.nodes.size(), depths_[id] + 1);
    const auto moved = [&](TensorRef tensor) {
      return passed.contains(tensor.node) ? passed.at(tensor.node) : TensorRef{copies.at(tensor.node), tensor.port};
    };
    for (const auto& entry : copies) {
      Node& copy = graph_.nodes[entry.second];
      copy.name = names_.fresh(fmt::format("{}/{}", call.name, copy.name));
      copy.function = call.function;
      for (TensorRef& input : copy.inputs) input = moved(input);
      for (NodeId& awaited : copy.controlInputs) awaited = moved({awaited}).node;
      if (copy.inputs.empty()) std::ranges::copy(call.controlInputs, std::back_inserter(copy.controlInputs));
    }
    graph_.nodes[id] = forwarding(call, called);
    for (TensorRef& result : graph_.nodes[id].inputs) result = moved(result);
  }

  /// What takes the call's place and name. It reads the function's own results so far.
  Node forwarding(const Node& call, const Function& called) const {
    Node node{.name = call.name,
              .op = "NoOp",
              .inputs = called.results,
              .controlInputs = call.controlInputs,
              .function = call.function};
    if (called.results.empty()) return node;
    Attribute types{
        .name = "T", .kind = Attribute::Kind::Type, .isList = called.results.size() > 1, .ints = call.intsOr("Tout")};
    for (size_t port = types.ints.size(); port < called.results.size(); ++port) {
      const Node& source = original_.node(called.results[port].node);
      types.ints.push_back(static_cast<int64_t>(source.typeOr("T", source.typeOr("dtype", DType::Float32))));
    }
    node.op = types.isList ? "IdentityN" : "Identity";
    node.set(std::move(types));
    return node;
  }

  const Graph& original_;
  Graph graph_;
  NodeNames names_;
  std::vector<std::vector<NodeId>> bodies_;
  std::vector<int64_t> depths_;
};

/// Follows each variable's handle through the graph, and puts the value in its place.
class Freezer {
 public:
  explicit Freezer(Graph graph) : graph_(std::move(graph)), names_(graph_), isRead_(neededNodes(graph_, Edges::Data)) {
    for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) {
      const std::vector<TensorRef>& inputs = graph_.nodes[id].inputs;
      for (size_t slot = 0; slot < inputs.size(); ++slot) readers_[inputs[slot]].emplace_back(id, slot);
    }
  }

  Graph run() {
    for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) {
      Node& node = graph_.nodes[id];
      if (!isOneOf(node, {"VarHandleOp", "VariableV2", "Variable"}) || !node.value) continue;
      Node constant = makeConstant(node.name, node.value);
      constant.function = node.function;
      node = std::move(constant);
      follow({id}, node.value.dtype());
    }
    return std::move(graph_);
  }

 private:
  void follow(TensorRef handle, DType dtype) {
    std::vector<TensorRef> waiting{handle};
    while (!waiting.empty()) {
      const auto readers = readers_.extract(waiting.back());
      waiting.pop_back();
      if (readers.empty()) continue;
      for (const auto& [id, slot] : readers.mapped()) {
        std::ranges::copy(passOn(id, slot, dtype), std::back_inserter(waiting));
        if (slot == 0 && !isRead_[handle.node]) dropAssignment(graph_.nodes[id]);
        if (slot == 0) replaceRead(id, dtype);
      }
    }
  }

  /// Of a variable on which no output depends, such as the seed that Keras advances for a dropout that is switched off.
  static void dropAssignment(Node& node) {
    if (node.op.starts_with("Assign") && node.op.ends_with("VariableOp"))
      node = {.name = node.name, .op = "NoOp", .controlInputs = node.controlInputs, .function = node.function};
  }

  static void retype(Node& node, std::string_view key, size_t index, DType dtype) {
    node.unparsed.clear();
    std::erase_if(node.attributes, [](const Attribute& attribute) { return attribute.name.starts_with('_'); });
    for (Attribute& attribute : node.attributes) {
      if (attribute.name == key && index < attribute.ints.size()) attribute.ints[index] = static_cast<int64_t>(dtype);
      if (attribute.name == "output_shapes" && key == "T" && index < attribute.shapes.size())
        attribute.shapes[index].reset();
    }
  }

  /// Retypes a node that only hands the variable on, and returns where it comes out.
  std::vector<TensorRef> passOn(NodeId id, size_t slot, DType dtype) {
    Node& node = graph_.nodes[id];
    const TensorRef samePort{id, static_cast<int32_t>(slot)};
    if (isOneOf(node, {"RefIdentity", "RefEnter", "RefSwitch"})) node.op.erase(0, 3);
    if (slot == 0 && isOneOf(node, {"Identity", "Enter", "Switch"})) {
      retype(node, "T", 0, dtype);
      return {{id, 0}, {id, 1}};
    }
    if (isOneOf(node, {"IdentityN", "While", "StatelessWhile"})) {
      retype(node, "T", slot, dtype);
      std::vector<TensorRef> outlets = retypeArguments(node, slot, dtype);
      outlets.push_back(samePort);
      return outlets;
    }
    if (slot == 0 || !isOneOf(node, {"If", "StatelessIf", "Case", "StatelessCase"})) return {};
    retype(node, "Tin", slot - 1, dtype);
    return retypeArguments(node, slot - 1, dtype);
  }

  std::vector<TensorRef> retypeArguments(const Node& caller, size_t index, DType dtype) {
    std::vector<TensorRef> arguments;
    for (Function& function : graph_.functions) {
      const auto namesIt = [&](const Attribute& attribute) {
        return attribute.kind == Attribute::Kind::Function && std::ranges::count(attribute.strings, function.name) > 0;
      };
      if (index >= function.arguments.size() || std::ranges::none_of(caller.attributes, namesIt)) continue;
      function.unparsed.clear();  // it has the old types and shapes
      Node& argument = graph_.nodes[function.arguments[index]];
      argument.outputs = {{.dtype = dtype}};
      argument.set(Attribute::ofType("dtype", dtype));
      arguments.push_back({function.arguments[index]});
    }
    return arguments;
  }

  void replaceRead(NodeId id, DType dtype) {
    const Node old = graph_.node(id);
    if (old.op.starts_with("Assign") || old.op.starts_with("ResourceScatter")) {
      fail(
          "the node '{}' changes a variable, so the model cannot be frozen. Export it with its state as inputs and "
          "outputs",
          old.name);
    }
    Node node{.name = old.name, .inputs = old.inputs, .controlInputs = old.controlInputs, .function = old.function};
    if (isOneOf(old, {"ReadVariableOp", "VariableShape"})) {
      node.op = old.op == "VariableShape" ? "Shape" : "Identity";
      node.set(Attribute::ofType("T", dtype));
      if (const Attribute* type = old.attribute("out_type")) node.set(*type);
    } else if (isOneOf(old, {"ResourceGather", "ResourceGatherNd"})) {
      node.op = old.op == "ResourceGather" ? "GatherV2" : "GatherNd";
      node.attributes = {Attribute::ofType("Tparams", dtype),
                         Attribute::ofType("Tindices", old.typeOr("Tindices", DType::Int32))};
      if (node.op == "GatherV2") addAxis(node, old.intOr("batch_dims", 0));
    } else {
      return;
    }
    graph_.nodes[id] = std::move(node);
  }

  void addAxis(Node& gather, int64_t batchDims) {
    Node axis = makeConstant(names_.fresh(gather.name + "/axis"), Tensor::scalar(static_cast<int32_t>(batchDims)));
    axis.function = gather.function;
    axis.controlInputs = {gather.inputs.back().node};  // which puts it in the gather's loop, if there is one
    gather.inputs.push_back({graph_.add(std::move(axis))});
    gather.set(Attribute::ofType("Taxis", DType::Int32));
    gather.set(Attribute::ofInt("batch_dims", batchDims));
  }

  Graph graph_;
  NodeNames names_;
  std::vector<bool> isRead_;  ///< by node: whether an output depends on its value
  std::map<TensorRef, std::vector<std::pair<NodeId, size_t>>> readers_;  ///< with the input that each reads it by
};

}  // namespace

Graph inlineCalls(const Graph& graph) { return Inliner(graph).run(); }

Graph frozen(const Graph& graph) { return Freezer(pruned(inlineCalls(pruned(graph)))).run(); }

}  // namespace opscope::rewrite
