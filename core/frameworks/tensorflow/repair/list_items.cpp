#include "core/frameworks/tensorflow/repair/list_items.hpp"

#include <algorithm>

#include "core/rewrite/callers.hpp"
#include "core/tensor/limits.hpp"

namespace opscope::rewrite {
namespace {

/// Which of the node's inputs it stores as it is. The other ops of lists store new tensors, which no function owns.
std::optional<size_t> itemSlot(const Node& node) {
  const bool isIndexed = node.op == "TensorListSetItem" || node.op == "TensorArrayWriteV3";
  if (!isIndexed && node.op != "TensorListPushBack") return std::nullopt;
  const size_t slot = isIndexed ? 2 : 1;
  return slot < node.inputs.size() && node.inputs[slot] ? std::optional(slot) : std::nullopt;
}

/// A tensor array gives out the very tensor that it holds, which matters where that may be read again.
bool readsItemForReuse(const Graph& graph, const Node& node) {
  const auto keepsItems = [](const Node& array) {
    return array.op == "TensorArrayV3" && !array.boolOr("clear_after_read", true);
  };
  return node.op == "TensorArrayReadV3" && std::ranges::any_of(graph.nodes, keepsItems);
}

/// Whether a function's result, and so on outwards, reaches the main graph. An Identity hands on the very tensor
/// once that is in a list; before then it makes a copy.
bool reachesMainGraph(const Graph& graph, int32_t function, int32_t port) {
  std::set<std::pair<int32_t, int32_t>> seen{{function, port}};
  for (std::vector open(seen.begin(), seen.end()); !open.empty();) {
    const auto [inner, innerPort] = open.back();
    open.pop_back();
    for (const NodeId caller : callersOf(graph, inner)) {
      const int32_t outer = graph.node(caller).function;
      if (outer == kMainGraph) continue;
      const std::vector<TensorRef>& results = graph.functions[outer].results;
      const auto found = std::ranges::find(results, TensorRef{caller, innerPort},
                                           [&](TensorRef result) { return behindIdentities(graph, result); });
      if (found == results.end()) return false;
      const std::pair next(outer, static_cast<int32_t>(found - results.begin()));
      if (seen.insert(next).second) open.push_back(next);
    }
  }
  return true;
}

/// Each function of the graph must have one caller at most.
class ItemCarrier {
 public:
  explicit ItemCarrier(Graph& graph) : graph_(graph), names_(graph) {}

  /// Nothing where the item cannot be handed out.
  std::optional<Change> handOut(NodeId write) {
    const Node old = graph_.node(write);
    dtype_ = old.typeOr("element_dtype", old.typeOr("T", old.typeOr("dtype", DType::Float32)));
    const std::optional<std::vector<NodeId>> callers = callersAround(write);
    if (!callers || elementSize(dtype_) == 0) return std::nullopt;
    change_ = {"List item handed out of its function, so that it is not freed", old.name, old.op, {old.name}};
    const std::optional<size_t> slot = itemSlot(old);
    TensorRef item{write};
    if (slot) item = graph_.nodes[write].inputs[*slot] = identity(old.inputs[*slot], write);
    for (const NodeId caller : *callers) {
      const TensorRef result =
          isLoop(graph_.node(caller)) ? passThroughLoop(caller, item) : passOutOfBranch(caller, item);
      if (caller != callers->back()) item = identity(result, caller);
    }
    return change_;
  }

 private:
  Function* functionOf(NodeId caller, std::string_view role) {
    const auto found = std::ranges::find(graph_.functions, graph_.node(caller).stringOr(role, ""), &Function::name);
    return found == graph_.functions.end() ? nullptr : &*found;
  }

  int32_t indexOf(const Function* function) const { return static_cast<int32_t>(function - graph_.functions.data()); }

  bool canPassOn(NodeId caller, int32_t function) {
    const Node& node = graph_.node(caller);
    if (isBranch(node)) {
      const Function* then = functionOf(caller, "then_branch");
      const Function* otherwise = functionOf(caller, "else_branch");
      return then != nullptr && otherwise != nullptr && then->results.size() == otherwise->results.size();
    }
    const Function& body = graph_.functions[function];
    return isLoop(node) && functionOf(caller, "body") == &body && functionOf(caller, "cond") != nullptr &&
           body.results.size() == node.inputs.size();
  }

  /// The loops and branches around a node, the innermost first. Nothing where anything else calls one of them.
  std::optional<std::vector<NodeId>> callersAround(NodeId id) {
    std::vector<NodeId> around;
    for (int32_t function = graph_.node(id).function; function != kMainGraph;
         function = graph_.node(around.back()).function) {
      const std::vector<NodeId> callers = callersOf(graph_, function);
      if (callers.size() != 1 || !canPassOn(callers[0], function) || std::ssize(around) > limits().nesting)
        return std::nullopt;
      around.push_back(callers[0]);
    }
    return around;
  }

  TensorRef passThroughLoop(NodeId loop, TensorRef item) {
    for (const char* role : {"cond", "body"}) {
      Function& function = *functionOf(loop, role);
      Node argument = makePlaceholder(names_.fresh("last_item"), dtype_, std::nullopt);
      argument.function = indexOf(&function);
      function.arguments.push_back(graph_.add(std::move(argument)));
      function.unparsed.clear();
    }
    const TensorRef first = filler(loop, graph_.node(loop).function);
    graph_.nodes[loop].inputs.push_back(first);
    declareResult(loop, "T");
    return {loop, addResult(*functionOf(loop, "body"), item)};
  }

  TensorRef passOutOfBranch(NodeId branch, TensorRef item) {
    int32_t port = 0;
    for (const char* role : {"then_branch", "else_branch"}) {
      Function& function = *functionOf(branch, role);
      const bool holdsItem = graph_.node(item.node).function == indexOf(&function);
      port = addResult(function, holdsItem ? item : filler(branch, indexOf(&function)));
    }
    declareResult(branch, "Tout");
    return {branch, port};
  }

  int32_t addResult(Function& function, TensorRef result) {
    function.results.push_back(result);
    function.resultNames.push_back(names_.fresh("item"));
    function.unparsed.clear();
    return static_cast<int32_t>(function.results.size() - 1);
  }

  void declareResult(NodeId caller, std::string_view types) {
    Node& node = graph_.nodes[caller];
    node.unparsed.clear();
    std::erase_if(node.attributes, [](const Attribute& attribute) { return attribute.name.starts_with('_'); });
    for (Attribute& attribute : node.attributes) {
      if (attribute.name == types) attribute.ints.push_back(static_cast<int64_t>(dtype_));
      if (attribute.name == "output_shapes" && !attribute.shapes.empty()) attribute.shapes.emplace_back();
    }
  }

  /// What is handed on where there is no item. It is a copy, since a loop frees the variables that it replaces.
  TensorRef filler(NodeId beside, int32_t function) {
    const TensorRef zero = add(makeConstant("", Tensor::scalar(0.0).converted(dtype_)), beside, function);
    return add(identityOf(zero), beside, function);
  }

  TensorRef identity(TensorRef tensor, NodeId beside) {
    return add(identityOf(tensor), beside, graph_.node(beside).function);
  }

  Node identityOf(TensorRef tensor) const {
    return {.op = "Identity", .inputs = {tensor}, .attributes = {Attribute::ofType("T", dtype_)}};
  }

  TensorRef add(Node node, NodeId beside, int32_t function) {
    node.name = change_.newNodes.emplace_back(names_.fresh(fmt::format("{}/{}", graph_.node(beside).name, node.op)));
    node.function = function;
    return {graph_.add(std::move(node))};
  }

  Graph& graph_;
  NodeNames names_;
  DType dtype_ = DType::Float32;
  Change change_;
};

std::vector<NodeId> writesToMend(const Graph& graph) {
  std::vector<NodeId> writes;
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    if (leavesItemBehind(graph, id)) writes.push_back(id);
  }
  return writes;
}

}  // namespace

bool isLoop(const Node& node) { return node.op == "While" || node.op == "StatelessWhile"; }
bool isBranch(const Node& node) { return node.op == "If" || node.op == "StatelessIf"; }

TensorRef behindIdentities(const Graph& graph, TensorRef tensor) {
  constexpr int kLongestChain = 8;
  for (int hops = 0; hops < kLongestChain && tensor; ++hops) {
    const Node& node = graph.node(tensor.node);
    if (node.op != "Identity" || node.inputs.empty()) break;
    tensor = node.inputs[0];
  }
  return tensor;
}

bool leavesItemBehind(const Graph& graph, NodeId id) {
  const Node& node = graph.node(id);
  if (node.function == kMainGraph) return false;
  const std::optional<size_t> slot = itemSlot(node);
  if (slot ? graph.node(node.inputs[*slot].node).isConstant() : !readsItemForReuse(graph, node)) return false;
  const std::vector<TensorRef>& results = graph.functions[node.function].results;
  const auto found = std::ranges::find(results, slot ? node.inputs[*slot] : TensorRef{id});
  return found == results.end() ||
         !reachesMainGraph(graph, node.function, static_cast<int32_t>(found - results.begin()));
}

Rewritten withItemsHandedOut(const Graph& graph) {
  if (writesToMend(graph).empty()) return {graph};
  Rewritten result{withOwnFunctions(graph)};
  ItemCarrier carrier(result.graph);
  for (const NodeId write : writesToMend(result.graph)) {
    if (std::optional<Change> change = carrier.handOut(write)) result.changes.push_back(std::move(*change));
  }
  return result;
}

}  // namespace opscope::rewrite
