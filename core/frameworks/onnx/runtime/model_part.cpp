#include "core/frameworks/onnx/runtime/model_part.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/backends/reference/reference_backend.hpp"
#include "core/frameworks/onnx/formats/graph_writer.hpp"
#include "core/frameworks/onnx/formats/writer_names.hpp"
#include "core/frameworks/onnx/narrow_types.hpp"
#include "core/graph/reach.hpp"
#include "core/lower/lower.hpp"
#include "core/runtime/executor.hpp"
#include "core/runtime/node_error.hpp"

namespace opscope::onnx {
namespace {

std::optional<size_t> placeAmong(const std::vector<Endpoint>& endpoints, TensorRef tensor) {
  const auto found = std::ranges::find(endpoints, tensor, &Endpoint::tensor);
  return found == endpoints.end() ? std::nullopt : std::optional<size_t>(found - endpoints.begin());
}

bool isWhole(const RunPlan& plan) {
  const Graph& graph = plan.graph;
  return plan.feeds.size() == graph.inputs.size() &&
         std::ranges::all_of(plan.feeds, [&](const Feed& feed) { return !!placeAmong(graph.inputs, feed.tensor); }) &&
         std::ranges::all_of(plan.fetches, [&](TensorRef fetch) { return !!placeAmong(graph.outputs, fetch); });
}

/// No release passes bfloat16, and old ones no float16.
bool isHalf(DType dtype) { return dtype == DType::Float16 || dtype == DType::BFloat16; }

/// Writes the model, and names the job's ends: `inputs` and `outputs` are places among the graph's endpoints.
void fillJob(const Graph& graph, const std::vector<size_t>& inputs, const std::vector<size_t>& outputs,
             hosts::Job& job) {
  WrittenModel written = writeModel(graph, {.keepsFaults = true});
  job.files = std::move(written.files);
  for (const size_t input : inputs) job.feeds.push_back({written.inputs[input]});
  for (const size_t output : outputs) job.fetches.push_back({written.outputs[output]});
}

std::vector<NodeId> opsAmong(const Graph& graph, const std::vector<bool>& isKept) {
  std::vector<NodeId> ops;
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    if (isKept[id] && !graph.node(id).isConstant() && !graph.node(id).isPlaceholder()) ops.push_back(id);
  }
  return ops;
}

ModelPart wholeModel(const RunPlan& plan) {
  ModelPart part{.nodes = opsAmong(plan.graph, neededNodes(plan.graph, Edges::Data))};
  std::vector<size_t> inputs;
  std::vector<size_t> outputs;
  for (const Feed& feed : plan.feeds) {
    part.sent.push_back({inputs.size()});
    inputs.push_back(*placeAmong(plan.graph.inputs, feed.tensor));
  }
  for (const TensorRef fetch : plan.fetches) {
    part.sources.push_back({.output = outputs.size()});
    outputs.push_back(*placeAmong(plan.graph.outputs, fetch));
  }
  fillJob(plan.graph, inputs, outputs, part.job);
  return part;
}

/// Gives a copy of the graph the plan's ends. The nodes keep their ids until the last step.
class Cutter {
 public:
  explicit Cutter(const RunPlan& plan) : plan_(plan), graph_(plan.graph), isNamed_(outputsToName(plan.graph)) {
    std::vector<LowerInput> inputs;
    inputs.reserve(plan.feeds.size());
    for (const Feed& feed : plan.feeds) inputs.push_back({feed.tensor, feed.dtype, feed.shape});
    facts_ = lower(plan.graph, inputs, plan.fetches, [](const Op& op, const std::vector<Tensor>& operands) {
               return evaluateOp(referenceBackend(), op, operands);
             }).nodeFacts;
  }

  ModelPart cut() {
    graph_.inputs.clear();
    graph_.outputs.clear();
    for (const Feed& feed : plan_.feeds) addInput(feed);
    for (const TensorRef fetch : plan_.fetches) part_.sources.push_back(sourceOf(fetch));
    if (graph_.outputs.empty()) return std::move(part_);
    const std::vector<bool> isKept = neededNodes(graph_, Edges::Data);
    part_.nodes = opsAmong(plan_.graph, isKept);
    dropUnreadInputs(isKept);
    fillJob(keepingOnly(graph_, isKept), places(graph_.inputs), places(graph_.outputs), part_.job);
    return std::move(part_);
  }

 private:
  static std::vector<size_t> places(const std::vector<Endpoint>& endpoints) {
    std::vector<size_t> all(endpoints.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }

  TensorRef addCast(TensorRef tensor, DType dtype) {
    return {graph_.add({.name = wantedName(graph_, tensor) + " as " + std::string(dtypeName(dtype)),
                        .op = "Cast",
                        .inputs = {tensor},
                        .attributes = {Attribute::ofType("to", dtype)}})};
  }

  void addInput(const Feed& feed) {
    const bool isOwn = graph_.node(feed.tensor.node).isPlaceholder();
    const bool isWidened = isHalf(feed.dtype);
    part_.sent.push_back({graph_.inputs.size(), isWidened});
    if (isOwn && !isWidened) return graph_.inputs.push_back({feed.tensor});
    const TensorRef input{graph_.add(
        makePlaceholder(wantedName(graph_, feed.tensor), isWidened ? DType::Float32 : feed.dtype, feed.shape))};
    graph_.inputs.push_back({input});
    const TensorRef standIn = isWidened ? addCast(input, feed.dtype) : input;
    for (Node& node : graph_.nodes) {
      std::ranges::replace(node.inputs, feed.tensor, standIn);
      // An inner tensor may be fed in another shape than the file foresaw.
      if (node.isConstant() || node.isPlaceholder() || node.function != kMainGraph) continue;
      for (DeclaredTensor& output : node.outputs) output.shape.reset();
    }
  }

  DType typeAt(TensorRef tensor) const {
    const DType declared = declaredAt(graph_, tensor).dtype;
    const std::vector<Fact>& facts = facts_[tensor.node];
    return declared == DType::Unknown && tensor.port < std::ssize(facts) ? facts[tensor.port].dtype : declared;
  }

  bool canBePassed(TensorRef tensor) const {
    const Node& node = graph_.node(tensor.node);
    const std::vector<bool>& isNamed = isNamed_[tensor.node];
    if (node.function != kMainGraph || tensor.port >= std::ssize(isNamed) || !isNamed[tensor.port]) return false;
    return declaredAt(graph_, tensor).exactType.empty() && narrowTypeOf(graph_, tensor) == nullptr &&
           typeAt(tensor) != DType::List && typeAt(tensor) != DType::Complex64;
  }

  ModelPart::Source sourceOf(TensorRef fetch) {
    if (const auto feed = std::ranges::find(plan_.feeds, fetch, &Feed::tensor); feed != plan_.feeds.end())
      return {.feed = feed - plan_.feeds.begin()};
    if (const Node& node = graph_.node(fetch.node); node.isConstant()) return {.value = decodedValue(node)};
    if (!canBePassed(fetch) && !placeAmong(plan_.graph.outputs, fetch)) return {};
    const auto [known, isNew] = outputs_.try_emplace(fetch, graph_.outputs.size());
    const DType dtype = typeAt(fetch);
    if (isNew) graph_.outputs.push_back({isHalf(dtype) ? addCast(fetch, DType::Float32) : fetch});
    return {.output = known->second, .narrowedTo = isHalf(dtype) ? dtype : DType::Unknown};
  }

  void dropUnreadInputs(const std::vector<bool>& isKept) {
    std::erase_if(part_.sent,
                  [&](const ModelPart::Sent& sent) { return !isKept[graph_.inputs[sent.feed].tensor.node]; });
    std::erase_if(graph_.inputs, [&](const Endpoint& input) { return !isKept[input.tensor.node]; });
    for (const Endpoint& input : plan_.graph.inputs) {
      if (isKept[input.tensor.node] && !placeAmong(graph_.inputs, input.tensor)) {
        throw NodeError(fmt::format("the input '{}' is needed too. Feed it", tensorName(graph_, input.tensor)),
                        {input.tensor.node});
      }
    }
  }

  const RunPlan& plan_;
  Graph graph_;
  std::vector<std::vector<bool>> isNamed_;
  std::vector<std::vector<Fact>> facts_;
  std::map<TensorRef, size_t> outputs_;  ///< places among the new outputs, by fetch
  ModelPart part_;
};

}  // namespace

ModelPart modelPart(const RunPlan& plan) { return isWhole(plan) ? wholeModel(plan) : Cutter(plan).cut(); }

}  // namespace opscope::onnx
