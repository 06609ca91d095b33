#include "core/frameworks/onnx/repair/inlining.hpp"

#include <algorithm>

#include "core/frameworks/onnx/nodes.hpp"
#include "core/frameworks/onnx/repair/sketch.hpp"
#include "core/rewrite/callers.hpp"
#include "core/rewrite/surgery.hpp"
#include "core/tensor/limits.hpp"

namespace opscope::onnx::repair {
namespace {

using rewrite::Rewritten;

/// A node whose work is to run a function on its last inputs.
struct Call {
  NodeId node;
  const Function* function;
  std::string label;
};

Patch patchOf(const Graph& graph, const Call& call, const std::vector<NodeId>& body) {
  const Node& caller = graph.node(call.node);
  const Function& function = *call.function;
  if (function.arguments.size() > caller.inputs.size() || function.results.size() < caller.outputs.size())
    fail("'{}' does not fit the inputs and outputs of '{}'. Export the model again", caller.name, function.name);
  Patch patch{.label = call.label, .node = call.node, .ports = readPortsOf(graph, call.node), .keepsNames = true};
  std::map<NodeId, NodeId> copies{{kNoNode, kNoNode}};
  for (const NodeId id : body) copies[id] = patch.fragment.add(graph.node(id));
  for (Node& node : patch.fragment.nodes) {
    for (TensorRef& input : node.inputs) input.node = copies.at(input.node);
  }
  const size_t first = caller.inputs.size() - function.arguments.size();
  for (size_t i = 0; i < function.arguments.size(); ++i)
    patch.sources[copies.at(function.arguments[i])] = caller.inputs[first + i];
  for (const int32_t port : patch.ports)
    patch.fragment.outputs.push_back({{copies.at(function.results[port].node), function.results[port].port}});
  separateOutputs(patch, opSetOf(graph, ""));
  return patch;
}

/// A function may import a domain that its model does not.
void addImports(Graph& graph) {
  for (const Node& node : graph.nodes) {
    const std::string_view domain = domainOf(node.op);
    if (node.isConstant() || node.isPlaceholder() || node.version == 0) continue;
    if (opSetOf(graph, domain) == 0) graph.opSets.emplace_back(domain, node.version);
  }
}

/// A body may hold more calls, so this goes on until `find` gives none.
Rewritten inlined(const Graph& graph, const std::function<std::vector<Call>(const Graph&)>& find) {
  Rewritten result{graph};
  for (int64_t depth = 0;; ++depth) {
    const std::vector<Call> calls = find(result.graph);
    if (calls.empty()) return result;
    if (depth >= limits().nesting)
      fail("a function calls itself, or calls are nested deeper than --max-nesting allows");
    std::map<const Function*, std::vector<NodeId>> bodies;
    for (NodeId id = 0; id < std::ssize(result.graph.nodes); ++id) {
      const int32_t function = result.graph.node(id).function;
      if (function != kMainGraph) bodies[&result.graph.functions[function]].push_back(id);
    }
    rewrite::PatchedGraph patched(result.graph);
    for (const Call& call : calls)
      result.changes.push_back(patched.apply(patchOf(result.graph, call, bodies[call.function])));
    result.graph = rewrite::withOwnFunctions(rewrite::pruned(patched.take()));
    addImports(result.graph);
  }
}

}  // namespace

Rewritten withCallsInlined(const Graph& graph) {
  return inlined(graph, [](const Graph& current) {
    std::map<std::string_view, const Function*> functions;
    for (const Function& function : current.functions) functions.emplace(function.name, &function);
    std::vector<Call> calls;
    for (NodeId id = 0; id < std::ssize(current.nodes); ++id) {
      if (const auto called = functions.find(current.node(id).op); called != functions.end())
        calls.push_back({id, called->second, "Call replaced by the nodes of its function"});
    }
    return calls;
  });
}

Rewritten withoutDecidedBranches(const Graph& graph, const Evaluator& evaluator) {
  return inlined(graph, [&](const Graph& current) {
    std::vector<Call> calls;
    if (std::ranges::count(current.nodes, "If", &Node::op) == 0) return calls;
    const Knowledge known(std::make_shared<const Graph>(current), {}, evaluator);
    for (NodeId id = 0; id < std::ssize(current.nodes); ++id) {
      const Node& node = current.node(id);
      if (node.op != "If" || node.inputs.empty() || !known.certain.isNeeded[id]) continue;
      const Constant& condition = known.certain.factOf(node.inputs[0]).constant;
      if (!condition || condition.tensor().size() != 1 || condition.tensor().dtype() != DType::Bool) continue;
      const bool holds = condition.tensor().numberAt(0) != 0;
      if (const Function* branch = current.function(node.stringOr(holds ? "then_branch" : "else_branch", "")))
        calls.push_back({id, branch, "If folded, since its condition never changes"});
    }
    return calls;
  });
}

}  // namespace opscope::onnx::repair
