#include "core/frameworks/tfjs/runtime/tfjs_runner.hpp"

#include <algorithm>
#include <map>

#include "core/frameworks/keras/dialect.hpp"
#include "core/frameworks/tensorflow/dialect.hpp"
#include "core/frameworks/tfjs/convert.hpp"
#include "core/frameworks/tfjs/dialect.hpp"
#include "core/frameworks/tfjs/formats/tfjs_format.hpp"
#include "core/frameworks/tfjs/runtime/layers_job.hpp"
#include "core/runtime/node_error.hpp"

namespace opscope::tfjs {
namespace {

using hosts::Job;
using hosts::KernelTime;
using hosts::Outcome;
using hosts::Place;
using hosts::Port;
using hosts::Session;

/// In a type that TF.js has, or uint8, which the script widens. Throws for an integer that int32 cannot hold.
Tensor inTfjsType(const Tensor& tensor) {
  const DType dtype = tensor.dtype();
  if (isFloating(dtype)) return tensor.converted(DType::Float32);
  if (dtype != DType::String && elementSize(dtype) == 0) fail("TF.js cannot be fed a {}", dtypeName(dtype));
  if (!isInteger(dtype) || dtype == DType::UInt8 || dtype == DType::Int32) return tensor;
  Tensor narrow = tensor.converted(DType::Int32);
  for (int64_t i = 0; i < tensor.size(); ++i) {
    if (narrow.numberAt(i) != tensor.numberAt(i))
      fail("an input holds {}, but the integers of TF.js have 32 bits. Use smaller values", tensor.numberAt(i));
  }
  return narrow;
}

/// Finds the node of the user's graph that a place in the job stands for.
class NodeFinder {
 public:
  explicit NodeFinder(const Graph& graph) {
    for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
      const Node& node = graph.node(id);
      const std::string function = node.function == kMainGraph ? "" : graph.functions.at(node.function).name;
      entries_[{function, node.name}] = {id, node.op, graph.function(node.op) ? node.op : node.stringOr("f", "")};
    }
  }

  struct Entry {
    NodeId id = kNoNode;
    std::string op;
    std::string callee;
  };

  /// Conversion names a node that it adds, or takes from a function, "origin/name".
  const Entry* find(const Place& place) const {
    const std::string& name = place.node;
    for (size_t end = name.size(); end != std::string::npos && end > 0; end = name.rfind('/', end - 1)) {
      const auto found = entries_.find({place.function, name.substr(0, end)});
      if (found == entries_.end()) continue;
      const Entry& entry = found->second;
      const bool isInCallee = end < name.size() && !entry.callee.empty();
      const Entry* inner = isInCallee ? find({entry.callee, name.substr(end + 1)}) : nullptr;
      return inner != nullptr ? inner : &entry;
    }
    return nullptr;
  }

 private:
  std::map<std::pair<std::string, std::string>, Entry> entries_;
};

/// TF.js can feed only whole nodes, so an inner tensor gets a placeholder. Returns the tensor that is now fed.
TensorRef cutAt(Graph& graph, TensorRef fed, std::vector<TensorRef>& fetches) {
  if (graph.node(fed.node).isPlaceholder()) return fed;
  Node placeholder{.name = fmt::format("{}/fed_{}", graph.node(fed.node).name, fed.port), .op = "Placeholder"};
  placeholder.outputs.emplace_back();
  const TensorRef standIn{graph.add(std::move(placeholder))};
  for (Node& node : graph.nodes) {
    std::ranges::replace(node.inputs, fed, standIn);
    std::erase(node.controlInputs, fed.node);
  }
  std::ranges::replace(fetches, fed, standIn);
  return standIn;
}

std::vector<Endpoint> endpointsOf(const std::vector<TensorRef>& tensors) {
  std::vector<Endpoint> endpoints(tensors.size());
  for (size_t i = 0; i < tensors.size(); ++i) endpoints[i].tensor = tensors[i];
  return endpoints;
}

std::vector<Port> portsOf(const Graph& graph, const std::vector<Endpoint>& endpoints) {
  std::vector<Port> ports;
  ports.reserve(endpoints.size());
  for (const Endpoint& end : endpoints) ports.push_back({graph.node(end.tensor.node).name, end.tensor.port});
  return ports;
}

Job jobOf(const Graph& original, std::vector<TensorRef> feeds, const std::vector<TensorRef>& fetches) {
  if (original.fileType == &keras::kLayersModelFile) return layersJobOf(original, feeds, fetches);
  Graph graph = original;
  std::vector<TensorRef> fetched = fetches;
  if (graph.dialect != &tfjsLibraryDialect()) {
    for (TensorRef& feed : feeds) feed = cutAt(graph, feed, fetched);
  }
  std::vector<Endpoint> inputs = endpointsOf(feeds);
  std::vector<Endpoint> outputs = endpointsOf(fetched);
  if (graph.dialect == &tensorflowDialect()) {
    graph.inputs = inputs;
    graph.outputs = outputs;
    graph = rewrite::convertedToTfjs(graph);
    inputs = graph.inputs;
    outputs = graph.outputs;
  }
  Job job{.feeds = portsOf(graph, inputs), .fetches = portsOf(graph, outputs)};
  for (size_t i = 0; i < fetches.size(); ++i)
    job.fetches.at(i).isRequired = std::ranges::count(original.outputs, fetches[i], &Endpoint::tensor) > 0;
  if (graph.dialect == &tfjsLibraryDialect()) {
    job.calls = std::move(graph.nodes);
    for (Node& call : job.calls) {
      if (call.isConstant()) call.value = inTfjsType(call.value);
    }
  } else {
    job.files = writeTfjs(graph);
  }
  return job;
}

class TfjsRunner final : public Runner {
 public:
  TfjsRunner(std::shared_ptr<Session> session, const Graph& graph, Job job)
      : session_(std::move(session)),
        job_(std::make_shared<const Job>(std::move(job))),
        finder_(graph),
        steps_{{.kernel = "transfer", .backend = "pipe"}} {}

  const RunResult& run(std::span<const Tensor> inputs, std::stop_token stop) override {
    if (inputs.size() != job_->feeds.size()) fail("{} inputs were given for {}", inputs.size(), job_->feeds.size());
    std::vector<Tensor> sent(inputs.size());
    std::ranges::transform(inputs, sent.begin(), inTfjsType);
    Outcome outcome = session_->run(job_, sent, stop);
    if (outcome.error) throwError(*outcome.error, outcome.blamed);
    result_.outputs = std::move(outcome.outputs);
    result_.totalMs = outcome.totalMs;
    result_.stepMs.assign(steps_.size(), 0);
    result_.stepMs[0] = outcome.transferMs;
    for (const KernelTime& time : outcome.kernels) {
      const size_t step = stepOf(time);
      result_.stepMs.resize(steps_.size());
      result_.stepMs[step] += time.ms;
    }
    for (StepInfo& step : steps_) step.timing = outcome.timing;
    return result_;
  }

  const std::vector<StepInfo>& steps() const override { return steps_; }

 private:
  /// A node's calls of one kernel are one step, so that a loop does not change the list.
  size_t stepOf(const KernelTime& time) {
    const NodeFinder::Entry* entry = finder_.find(time.place);
    const auto [known, isNew] = stepIndex_.try_emplace({entry ? entry->id : kNoNode, time.kernel}, steps_.size());
    if (isNew) {
      steps_.push_back({.kernel = time.kernel, .backend = session_->launch().title});
      if (entry != nullptr) steps_.back().nodes = {entry->id};
    }
    return known->second;
  }

  [[noreturn]] void throwError(const std::string& message, const Place& place) const {
    const std::string& title = session_->launch().title;
    const NodeFinder::Entry* entry = finder_.find(place);
    if (entry == nullptr) throw NodeError(fmt::format("{} failed: {}", title, message), {});
    throw NodeError(fmt::format("{} failed at node '{}' ({}): {}", title, place.node, entry->op, message), {entry->id});
  }

  std::shared_ptr<Session> session_;
  std::shared_ptr<const Job> job_;
  NodeFinder finder_;
  std::vector<StepInfo> steps_;
  std::map<std::pair<NodeId, std::string>, size_t> stepIndex_;
  RunResult result_;
};

}  // namespace

std::unique_ptr<Runner> makeRunner(std::shared_ptr<Session> session, const Graph& graph,
                                   const std::vector<TensorRef>& feeds, const std::vector<TensorRef>& fetches) {
  return std::make_unique<TfjsRunner>(std::move(session), graph, jobOf(graph, feeds, fetches));
}

}  // namespace opscope::tfjs
