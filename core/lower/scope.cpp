#include "core/lower/scope.hpp"

#include <algorithm>

#include "core/framework/dialect.hpp"
#include "core/lower/bodies.hpp"
#include "core/tensor/limits.hpp"
#include "core/tensor/text.hpp"

namespace opscope::lowering {
namespace {

bool isKnown(const Job& job, const Node& node) {
  if (node.isConstant() || node.isPlaceholder() || job.rules.byOp.contains(node.op)) return true;
  return !node.isCustom && job.graph.function(node.op) != nullptr;
}

const Rules& rulesOf(const Graph& graph) {
  if (graph.dialect == nullptr) throw std::logic_error("a graph was made without a dialect");
  return graph.dialect->loweringRules();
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

Fact constantFact(const Node& node) {
  const DType declared = node.outputs.empty() ? DType::Unknown : node.outputs[0].dtype;
  if (!node.value || declared == DType::Unknown || declared == node.value.dtype()) return Fact::of(decodedValue(node));
  const Node stored{.name = node.name, .attributes = node.attributes, .outputs = node.outputs, .value = node.value};
  return {declared, node.value.shape(), Constant([stored] { return decodedValue(stored); }, 1)};
}

Job::Job(const Graph& source)
    : graph(source), rules(rulesOf(source)), nodesLeft(8 * std::ssize(source.nodes) + limits().nodes / 10) {
  report.nodeFacts.resize(graph.nodes.size());
  report.isNeeded.resize(graph.nodes.size());
}

Scope::Scope(Job& job, ProgramBuilder& builder)
    : job_(job),
      builder_(builder),
      flow_(job.rules.makeFlow ? job.rules.makeFlow(job.graph) : std::make_unique<Flow>()) {}

Scope::Scope(Scope& outer, ProgramBuilder& builder)
    : job_(outer.job_),
      builder_(builder),
      flow_(outer.flow_->forBody()),
      depth_(outer.depth_ + 1),
      startsSpoiled_(outer.currentIsSpoiled_) {
  if (depth_ > limits().nesting) {
    fail(
        "functions and loops nest more than {} deep, or a function calls itself. If the depth is intended, raise "
        "--max-nesting",
        limits().nesting);
  }
  if (job_.nodesLeft < 0)
    fail("the model's function calls expand to too many nodes. If that is intended, raise --max-nodes");
}

void Scope::bind(TensorRef tensor, ValueId value) {
  bound_[tensor] = value;
  record(tensor, value);
}

ValueId Scope::valueOf(TensorRef tensor) {
  if (!tensor) fail("one of its results is missing");
  if (!bound_.contains(tensor)) lowerWithInputs(tensor.node);
  const ValueId value = loweredValue(tensor);
  if (value != kDead) return flow_->resultOf(*this, tensor, value);
  job_.report.problems.push_back(
      {tensor.node, false, "it lies on a branch that is never taken. Choose another output"});
  return builder_.constant(Fact{});
}

// Depth first with a stack of its own, since a chain of nodes may be far deeper than the call stack.
void Scope::lowerWithInputs(NodeId root) {
  if (!states_.try_emplace(root).second) return;
  std::vector<Visit> path{{root, flow_->needsOf(graph(), root)}};
  while (!path.empty()) {
    Visit& visit = path.back();
    if (visit.next == visit.needs.size()) {
      lowerNode(visit.id, visit.needs);
      path.pop_back();
      continue;
    }
    const TensorRef input = visit.needs[visit.next++];
    if (!input || bound_.contains(input)) continue;
    const auto [state, isNew] = states_.try_emplace(input.node);
    if (isNew) {
      path.push_back({input.node, flow_->needsOf(graph(), input.node)});
    } else if (!state->second.isDone && !state->second.isSpoiled) {
      reportCycle(path, input.node);
    }
  }
}

void Scope::reportCycle(const std::vector<Visit>& path, NodeId repeated) {
  constexpr size_t kMostNamed = 5;
  std::vector<std::string> names;
  for (auto visit = path.rbegin(); visit != path.rend() && visit->id != repeated && names.size() < kMostNamed;
       ++visit) {
    names.push_back(graph().node(visit->id).name);
  }
  const std::string through = names.empty() ? "" : " through " + joined(names);
  job_.report.problems.push_back(
      {repeated, false, "it feeds itself" + through + ", a cycle that is no loop. Export the model again"});
  states_[repeated].isSpoiled = true;
}

void Scope::lowerNode(NodeId id, const std::vector<TensorRef>& needs) {
  const Node& node = graph().node(id);
  std::vector<NodeProblem>& problems = job_.report.problems;
  NodeState state{.isDone = true, .isSpoiled = startsSpoiled_ || states_[id].isSpoiled};
  std::vector<ValueId> inputs;
  for (const TensorRef input : needs) {
    inputs.push_back(input ? loweredValue(input) : NodeContext::kOmitted);
    if (!input || bound_.contains(input)) continue;
    state.isSpoiled = state.isSpoiled || states_[input.node].isSpoiled;
  }
  std::optional<std::vector<ValueId>> operands = flow_->operandsOf(*this, id, needs, std::move(inputs));
  state.isDead = !operands;
  --job_.nodesLeft;

  const size_t problemsBefore = problems.size();
  currentIsSpoiled_ = state.isSpoiled;
  try {
    if (!state.isDead && !isKnown(job_, node)) {
      problems.push_back({id, true, fmt::format("opscope has no kernel for the op {}", node.op)});
    } else if (!state.isDead) {
      state.outputs = applyRule(id, std::move(*operands));
    }
  } catch (const Error& error) {
    // After an earlier fault the facts are guesses, and so would this complaint be.
    if (!state.isSpoiled) problems.push_back({id, false, error.what()});
  }
  state.isSpoiled = state.isSpoiled || problems.size() > problemsBefore;
  if (!state.isDead) job_.report.isNeeded[id] = true;
  for (int32_t port = 0; port < std::ssize(state.outputs); ++port) record({id, port}, state.outputs[port]);
  states_[id] = std::move(state);
}

Values Scope::applyRule(NodeId id, std::vector<ValueId> inputs) {
  const Node& node = graph().node(id);
  if (const std::string reason = graph().dialect->whyUnreadable(node); !reason.empty()) throw Error(reason);
  if (node.isConstant()) return builder_.constant(constantFact(node));
  if (node.isPlaceholder()) fail("this input has no value. Give it one with --input");
  builder_.setOrigin({id}, fmt::format("{} '{}'", node.op, node.name));
  NodeContext context(*this, id, std::move(inputs));
  const RuleTable& rules = job_.rules.byOp;
  const auto rule = rules.find(node.op);
  return rule != rules.end() ? rule->second(context) : inlineCall(context, node.op, context.inputs());
}

ValueId Scope::loweredValue(TensorRef tensor) {
  if (const auto bound = bound_.find(tensor); bound != bound_.end()) return bound->second;
  NodeState& state = states_[tensor.node];
  if (state.isDead) return kDead;
  if (tensor.port < std::ssize(state.outputs)) return state.outputs[tensor.port];
  if (!state.isSpoiled) {
    job_.report.problems.push_back(
        {tensor.node, false,
         fmt::format("its output {} is asked for, but it has {}", tensor.port, state.outputs.size())});
    state.isSpoiled = true;
  }
  const ValueId unknown = builder_.constant(declaredFact(graph().node(tensor.node), tensor.port));
  record(tensor, unknown);
  return unknown;
}

void Scope::record(TensorRef tensor, ValueId value) {
  constexpr int32_t kMostPorts = 1 << 16;
  job_.report.isNeeded[tensor.node] = true;
  if (tensor.port >= kMostPorts || value == kDead) return;
  std::vector<Fact>& facts = job_.report.nodeFacts[tensor.node];
  facts.resize(std::max<size_t>(facts.size(), tensor.port + 1));
  facts[tensor.port] = builder_.fact(value);
}

}  // namespace opscope::lowering
