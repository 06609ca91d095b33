#include "core/lower/scope.hpp"

#include <algorithm>

#include "core/tensor/text.hpp"

namespace opscope::lowering {
namespace {

Fact constantFact(const Node& node) {
  const DType declared = node.outputs.empty() ? DType::Unknown : node.outputs[0].dtype;
  if (!node.value || declared == DType::Unknown || declared == node.value.dtype()) return Fact::of(decodedValue(node));
  const Node stored{.name = node.name, .outputs = node.outputs, .value = node.value};
  return {declared, node.value.shape(), Constant([stored] { return decodedValue(stored); }, 1)};
}

/// What can still be said about an output of a node that could not be lowered.
Fact declaredFact(const Node& node, int32_t port) {
  if (port >= std::ssize(node.outputs)) return {.dtype = node.typeOr("T", node.typeOr("dtype", DType::Unknown))};
  const DeclaredTensor& declared = node.outputs[port];
  // Converters give an output that they know nothing about the shape of a scalar.
  const bool isUsable = declared.shape && !declared.shape->empty() && isFullyKnown(*declared.shape);
  return {.dtype = declared.dtype, .shape = isUsable ? declared.shape : std::nullopt};
}

}  // namespace

const RuleTable& rulesOf(Dialect dialect) { return dialect == Dialect::TfLite ? tfLiteRules() : tensorFlowRules(); }

void Scope::bind(TensorRef tensor, ValueId value) {
  bound_[tensor] = value;
  record(tensor, value);
}

ValueId Scope::valueOf(TensorRef tensor) {
  if (!bound_.contains(tensor)) lowerWithInputs(tensor.node);
  return loweredValue(tensor);
}

// Depth first with a stack of its own, since a chain of nodes may be far deeper than the call stack.
void Scope::lowerWithInputs(NodeId root) {
  if (!states_.try_emplace(root).second) return;
  std::vector<std::pair<NodeId, size_t>> path{{root, 0}};
  while (!path.empty()) {
    const NodeId id = path.back().first;
    const std::vector<TensorRef>& inputs = graph_.node(id).inputs;
    if (path.back().second == inputs.size()) {
      lowerNode(id);
      path.pop_back();
      continue;
    }
    const TensorRef input = inputs[path.back().second++];
    if (!input || bound_.contains(input)) continue;
    const auto [state, isNew] = states_.try_emplace(input.node);
    if (isNew) {
      path.emplace_back(input.node, 0);
    } else if (!state->second.isDone && !state->second.isSpoiled) {
      reportCycle(path, input.node);
    }
  }
}

void Scope::reportCycle(const std::vector<std::pair<NodeId, size_t>>& path, NodeId repeated) {
  std::vector<std::string> names;
  for (auto step = path.rbegin(); step != path.rend() && step->first != repeated; ++step) {
    names.push_back(graph_.node(step->first).name);
  }
  const std::string through = names.empty() ? "" : " through " + abridged(names, 5);
  report_.problems.push_back(
      {repeated, false, "it feeds itself" + through + ", a cycle that is no loop. Export the model again"});
  states_[repeated].isSpoiled = true;
}

void Scope::lowerNode(NodeId id) {
  const Node& node = graph_.node(id);
  bool isSpoiled = states_[id].isSpoiled;
  std::vector<ValueId> inputs;
  for (const TensorRef input : node.inputs) {
    inputs.push_back(input ? loweredValue(input) : NodeContext::kOmitted);
    isSpoiled = isSpoiled || (input && !bound_.contains(input) && states_[input.node].isSpoiled);
  }
  Values outputs;
  if (!node.isConstant() && !node.isPlaceholder() && !rulesOf(graph_.dialect).contains(node.op)) {
    report_.problems.push_back({id, true, fmt::format("opscope has no kernel for the op {}", node.op)});
    isSpoiled = true;
  } else {
    try {
      outputs = applyRule(id, std::move(inputs));
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      // After an earlier fault the facts are guesses, and so would this complaint be.
      if (!isSpoiled) report_.problems.push_back({id, false, error.what()});
      isSpoiled = true;
    }
  }
  report_.isNeeded[id] = true;
  for (int32_t port = 0; port < std::ssize(outputs); ++port) record({id, port}, outputs[port]);
  states_[id] = {.isDone = true, .isSpoiled = isSpoiled, .outputs = std::move(outputs)};
}

Values Scope::applyRule(NodeId id, std::vector<ValueId> inputs) {
  const Node& node = graph_.node(id);
  if (node.isConstant()) return builder_.constant(constantFact(node));
  if (node.isPlaceholder()) fail("this input has no value. Give it one with --input");
  builder_.setOrigin({id}, fmt::format("{} '{}'", node.op, node.name));
  NodeContext context(*this, id, std::move(inputs));
  return rulesOf(graph_.dialect).at(node.op)(context);
}

ValueId Scope::loweredValue(TensorRef tensor) {
  if (const auto bound = bound_.find(tensor); bound != bound_.end()) return bound->second;
  NodeState& state = states_[tensor.node];
  if (tensor.port < std::ssize(state.outputs)) return state.outputs[tensor.port];
  if (!state.isSpoiled) {
    report_.problems.push_back(
        {tensor.node, false,
         fmt::format("its output {} is asked for, but it has {}", tensor.port, state.outputs.size())});
    state.isSpoiled = true;
  }
  const ValueId unknown = builder_.constant(declaredFact(graph_.node(tensor.node), tensor.port));
  record(tensor, unknown);
  return unknown;
}

void Scope::record(TensorRef tensor, ValueId value) {
  constexpr int32_t kMostPorts = 1 << 16;
  report_.isNeeded[tensor.node] = true;
  if (tensor.port >= kMostPorts) return;
  std::vector<Fact>& facts = report_.nodeFacts[tensor.node];
  facts.resize(std::max<size_t>(facts.size(), tensor.port + 1));
  facts[tensor.port] = builder_.fact(value);
}

}  // namespace opscope::lowering
