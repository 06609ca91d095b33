#include "core/workbench/repair/edit.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "core/graph/reach.hpp"
#include "core/tensor/error.hpp"
#include "core/workbench/running/model_run.hpp"

namespace opscope {
namespace {

Fact factOf(const Document& document, TensorRef tensor) {
  const std::vector<Fact>& facts = document.nodes[tensor.node].outputs;
  return tensor.port < std::ssize(facts) ? facts[tensor.port] : Fact{};
}

bool isDynamic(const Graph& graph, const Endpoint& input) { return !assumedShape(declaredInput(graph, input).shape); }

/// Tells the repair the sizes that the user gave to dynamic inputs, without which it could prove nothing.
void addGivenShapes(const Document& document, RunRequest& request) {
  const Graph& graph = *document.graph;
  const auto dynamic = [&](const Endpoint& input) { return isDynamic(graph, input); };
  if (std::ranges::none_of(graph.inputs, dynamic)) return;
  if (request.inputs.empty()) {
    for (const Endpoint& input : graph.inputs | std::views::filter(dynamic))
      request.inputs.push_back({.name = tensorName(graph, input.tensor)});
  }
  for (InputChoice& choice : request.inputs) choice.shape = factOf(document, findTensor(graph, choice.name)).shape;
}

/// Those sizes for the inputs of the edited graph, so that it can be edited further. None where one is unknown.
std::vector<Feed> carriedFeeds(const Document& before, const Graph& graph) {
  std::vector<Feed> feeds;
  for (const Endpoint& input : graph.inputs) {
    const auto old = std::ranges::find(before.graph->nodes, graph.node(input.tensor.node).name, &Node::name);
    if (old == before.graph->nodes.end()) return {};
    const Fact fact = factOf(before, {static_cast<NodeId>(old - before.graph->nodes.begin()), 0});
    if (!fact.shape) return {};
    feeds.push_back({input.tensor, declaredInput(graph, input).dtype, *fact.shape});
  }
  return feeds;
}

bool isLibraryCall(const Finding& finding) { return finding.nodes.empty() && !finding.kernel.empty(); }

const Repair* lastRepair(const Edits& edits) {
  for (const auto& edit : edits | std::views::reverse) {
    if (edit->repair && edit->after && edit->after->graph == edit->repair->graph) return edit->repair.get();
  }
  return nullptr;
}

std::vector<NodeId> nodesOf(const std::vector<Endpoint>& endpoints) {
  std::vector<NodeId> nodes(endpoints.size());
  std::ranges::transform(endpoints, nodes.begin(), [](const Endpoint& end) { return end.tensor.node; });
  return nodes;
}

}  // namespace

void rewriteModel(Edit& edit, RepairRequest request, const std::string& newTitle, const std::stop_token& stop) {
  const bool isCut = !request.tensors.inputs.empty() || !request.tensors.outputs.empty();
  addGivenShapes(*edit.before, request.tensors);
  edit.repair = repairModel(edit.before->graph, request, stop);
  const Repair& repair = *edit.repair;
  // Some runtimes want a kernel even for a node that nothing reads, so dropping it is a repair.
  const bool isMendedByPruning = repair.report && repair.report->verdict == Verdict::Runs &&
                                 repair.graph->nodes.size() < repair.original->nodes.size();
  const bool isChanged =
      isCut || isMendedByPruning || !repair.changes.empty() || repair.graph->fileType != repair.original->fileType;
  if (!repair.refusal.empty() || !isChanged || repair.proof.isDisproved()) return;
  edit.after = std::make_shared<const Document>(
      Document{.title = newTitle,
               .path = edit.before->path,
               .graph = repair.graph,
               .nodes = reportNodes(*repair.graph, carriedFeeds(*edit.before, *repair.graph))});
}

void fixFindings(Edit& edit, const NamedTarget& target, const std::vector<Finding>& findings, bool areAll,
                 const std::string& newTitle, const std::stop_token& stop) {
  RepairRequest request{.target = target};
  if (!edit.before->pipelineFile.empty()) {
    edit.pipeline = repairPipeline(edit.before->pipelineFile, request, stop);
    edit.calls = edit.pipeline->calls;
    return;
  }
  std::vector<Finding> calls;
  std::ranges::copy_if(findings, std::back_inserter(calls), isLibraryCall);
  edit.calls = repairCalls(target, std::move(calls));
  if (!areAll) request.onlyNodes = findings.front().nodes;
  if (!std::ranges::all_of(findings, isLibraryCall)) rewriteModel(edit, std::move(request), newTitle, stop);
  if (!edit.after && !edit.calls.kernels.empty()) edit.after = edit.before;
}

const NamedTarget* targetNotRunOn(const Edit& edit) {
  std::vector<const Repair*> repairs{edit.repair.get()};
  if (edit.pipeline) {
    for (const PipelineRepair::Model& model : edit.pipeline->models) repairs.push_back(model.repair.get());
  }
  const auto skipped = std::ranges::find_if(repairs, [](const Repair* repair) {
    return repair != nullptr && !repair->proof.onTarget.backend.empty() &&
           repair->proof.onTarget.outcome == Trial::Outcome::Skipped;
  });
  return skipped == repairs.end() ? nullptr : &(*skipped)->request.target.value();
}

Edit provedAgain(Edit edit, const std::stop_token& stop) {
  if (const NamedTarget* target = targetNotRunOn(edit)) {
    const RealRuntime runtime = madeReady(target->name, {}, stop);
    if (!runtime.whyNot.empty()) throw Error(runtime.whyNot);
  }
  if (edit.repair) edit.repair = provedAgain(*edit.repair, stop);
  if (!edit.pipeline) return edit;
  for (PipelineRepair::Model& model : edit.pipeline->models) {
    if (model.repair) model.repair = provedAgain(*model.repair, stop);
  }
  return edit;
}

std::vector<WrittenFile> filesOf(const Edits& edits) {
  if (edits.back()->pipeline) return edits.back()->pipeline->files;
  std::vector<WrittenFile> files;
  if (const Repair* repair = lastRepair(edits)) files = repair->files;
  std::set<std::string> kernels;
  const KernelStandIns* standIns = nullptr;
  for (const auto& edit : edits) {
    kernels.insert(edit->calls.kernels.begin(), edit->calls.kernels.end());
    if (!edit->calls.kernels.empty()) standIns = edit->calls.standIns;
  }
  if (standIns != nullptr) files.push_back(standIns->file({kernels.begin(), kernels.end()}));
  return files;
}

const FileType* singleFileOf(const Edits& edits) {
  const Repair* repair = lastRepair(edits);
  return repair != nullptr && repair->fileType->isOneFile ? repair->fileType : nullptr;
}

std::vector<std::string> sourcesOf(const Edits& edits) {
  const Edit& edit = *edits.front();
  if (!edit.pipeline) return {edit.before->path};
  std::vector<std::string> paths(edit.pipeline->models.size());
  std::ranges::transform(edit.pipeline->models, paths.begin(), &PipelineRepair::Model::path);
  return paths;
}

std::vector<std::string> usedTensorsOf(const Graph& graph, NodeId node) {
  std::set<TensorRef> used;
  for (const Node& reader : graph.nodes) {
    for (const TensorRef input : reader.inputs) {
      if (input.node == node) used.insert(input);
    }
  }
  if (used.empty()) used.insert({node, 0});
  std::vector<std::string> names;
  names.reserve(used.size());
  for (const TensorRef tensor : used) names.push_back(tensorName(graph, tensor));
  return names;
}

RepairRequest startingAfter(const Graph& graph, const std::vector<NodeId>& nodes) {
  RepairRequest request{.dropDebugOps = false};
  std::vector<TensorRef> operands;
  for (const NodeId node : nodes) std::ranges::copy(graph.node(node).inputs, std::back_inserter(operands));
  std::vector<bool> isDropped(graph.nodes.size());
  markBehind(graph, std::move(operands), Edges::Data, isDropped);
  for (const NodeId node : nodes) {
    if (isDropped[node]) continue;
    for (const std::string& name : usedTensorsOf(graph, node)) request.tensors.inputs.push_back({.name = name});
  }
  return request;
}

RepairRequest endingBefore(const Graph& graph, const std::vector<NodeId>& nodes) {
  const std::vector<bool> isDropped = reachedFrom(graph, nodes);
  const std::vector<bool> isFed = reachedFrom(graph, nodesOf(graph.inputs));
  const std::vector<bool> isNeeded = neededNodes(graph, Edges::Data);
  std::set<TensorRef> ends;
  for (const Endpoint& output : graph.outputs) ends.insert(output.tensor);
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    if (isDropped[id] && isNeeded[id]) ends.insert(graph.node(id).inputs.begin(), graph.node(id).inputs.end());
  }
  RepairRequest request{.dropDebugOps = false};
  for (const TensorRef end : ends) {
    if (end && !isDropped[end.node] && isFed[end.node] && !graph.node(end.node).isPlaceholder())
      request.tensors.outputs.push_back(tensorName(graph, end));
  }
  return request;
}

}  // namespace opscope
