#include "core/workbench/repair/repairing.hpp"

#include <algorithm>
#include <filesystem>

#include "core/formats/reading.hpp"
#include "core/framework/dialect.hpp"
#include "core/graph/reach.hpp"
#include "core/rewrite/surgery.hpp"
#include "core/tensor/error.hpp"
#include "core/workbench/checking/asked_part.hpp"
#include "core/workbench/engine/backends.hpp"
#include "core/workbench/pipelines/pipeline.hpp"
#include "core/workbench/trying/seen_report.hpp"

namespace opscope {
namespace {

using SharedGraph = std::shared_ptr<const Graph>;

SharedGraph shared(Graph graph) { return std::make_shared<const Graph>(std::move(graph)); }

bool isFault(const Finding& finding) { return verdictOf(finding.kind) >= Verdict::Suspect; }

ModelCost costOf(const Graph& graph) {
  const std::vector<bool> isNeeded = neededNodes(graph, Edges::All);
  ModelCost cost;
  for (size_t id = 0; id < graph.nodes.size(); ++id) {
    const Node& node = graph.nodes[id];
    if (!isNeeded[id]) continue;
    cost.ops += node.isConstant() || node.isPlaceholder() ? 0 : 1;
    cost.bytes += static_cast<int64_t>(node.value.byteSize());
  }
  return cost;
}

/// The target's, or else the model's own.
const Dialect& dialectOfResult(const Graph& graph, const RepairRequest& request) {
  const Dialect* wanted = request.target ? request.target->family->dialect() : nullptr;
  return wanted != nullptr ? *wanted : *graph.dialect;
}

/// Empty where the model can be rewritten for the target.
std::string refusalOf(const Graph& graph, const RepairRequest& request) {
  const std::string own = graph.dialect->whyNotMadeFrom(*graph.dialect);
  return own.empty() ? dialectOfResult(graph, request).whyNotMadeFrom(*graph.dialect) : own;
}

/// A graph on its way. Node ids change from step to step, so the request is looked up in it by names.
class Draft {
 public:
  Draft(const Graph& original, const RepairRequest& request, std::stop_token stop)
      : request_(&request), stop_(std::move(stop)) {
    for (const NodeId id : request.onlyNodes) chosenNames_.push_back(original.node(id).name);
    graph = shared(askedPart(original, request.tensors));
    for (const Endpoint& input : graph->inputs) {
      const std::string name = tensorName(*graph, input.tensor);
      const bool isRenamed = std::ranges::count(original.nodes, graph->node(input.tensor.node).name, &Node::name) == 0;
      if (isRenamed)
        notes.push_back(fmt::format("The input '{}' is now '{}', since its node has other outputs.", input.key, name));
    }
    for (const InputChoice& choice : request.tensors.inputs) {
      if (choice.shape)
        shapes_.inputs.push_back(
            {.name = tensorName(original, findTensor(original, choice.name)), .shape = choice.shape});
    }
  }

  SharedGraph graph;
  std::vector<rewrite::Change> changes;
  std::vector<std::string> notes;

  /// Before a conversion, which may refuse what lies on a branch that is never taken.
  void foldBranches() { take(rewrite::ruleBookOf(*graph).foldBranches(*graph, constantEvaluator())); }

  void prepareFor(const Writer& writer) {
    Graph prepared = writer.prepare(*graph);
    if (prepared.fileType != graph->fileType)
      notes.push_back(fmt::format("Converted the {} to a {}.", graph->formatName(), prepared.formatName()));
    const bool isTranslated = prepared.dialect != graph->dialect;
    graph = shared(std::move(prepared));
    if (isTranslated) take(rewrite::ruleBookOf(*graph).foldWeights(graph, settings({})));
  }

  void simplify() {
    const rewrite::RuleBook& rules = rewrite::ruleBookOf(*graph);
    if (request_->dropDebugOps && hasWork()) take(rules.dropDebugOps(*graph, chosenNodes()));
    if (request_->fixShapes) fixShapes();
    if (request_->foldConstants) take(rules.foldConstants(graph, settings({})));
    if (request_->foldBatchNorms) take(rules.foldBatchNorms(graph, settings({})));
  }

  void fixShapes() { take(rewrite::fixInputShapes(*graph, lowerInputsOf(*graph, shapes_))); }

  void repair() {
    if (hasWork()) take(rewrite::repair(graph, *request_->target->target, settings(chosenNodes())));
  }

  TargetReport report() const {
    return checkSubject(makeSubject(graph, lowerInputsOf(*graph, shapes_), {}, constantEvaluator()), *request_->target);
  }

  /// How many of the nodes that were to be repaired have that verdict or a worse one. A fault of the whole model counts
  /// as one.
  int64_t faultsIn(const TargetReport& report, Verdict least = Verdict::Suspect) const {
    const std::vector<NodeId> chosen = chosenNodes();
    const auto counts = [&](NodeId id) { return chosenNames_.empty() || std::ranges::count(chosen, id) > 0; };
    int64_t faults = 0;
    for (const Finding& finding : report.findings) {
      if (verdictOf(finding.kind) >= least)
        faults += finding.nodes.empty() ? 1 : std::ranges::count_if(finding.nodes, counts);
    }
    return faults;
  }

 private:
  /// A function's node has its caller's name before its own once it is inlined.
  std::vector<NodeId> chosenNodes() const {
    std::vector<NodeId> nodes;
    for (const std::string& name : chosenNames_) {
      const bool isThere = std::ranges::count(graph->nodes, name, &Node::name) > 0;
      const std::string inlined = "/" + name;
      for (NodeId id = 0; id < std::ssize(graph->nodes); ++id) {
        if (isThere ? graph->node(id).name == name : graph->node(id).name.ends_with(inlined)) nodes.push_back(id);
      }
    }
    return nodes;
  }

  bool hasWork() const { return chosenNames_.empty() || !chosenNodes().empty(); }

  rewrite::RewriteSettings settings(std::vector<NodeId> onlyNodes) const {
    return {constantEvaluator(), lowerInputsOf(*graph, shapes_), std::move(onlyNodes), stop_};
  }

  void take(rewrite::Rewritten step) {
    if (stop_.stop_requested()) throw Cancelled();
    graph = shared(rewrite::pruned(step.graph));
    std::ranges::move(step.changes, std::back_inserter(changes));
  }

  const RepairRequest* request_;
  std::stop_token stop_;
  std::vector<std::string> chosenNames_;
  RunRequest shapes_;
};

/// Gives the target's report on the result. The inputs stay dynamic, unless more can be repaired where they are not.
TargetReport repairDraft(Draft& draft) {
  Draft pinned = draft;
  draft.repair();
  TargetReport report = draft.report();
  if (draft.faultsIn(report) == 0) return report;
  const size_t earlierChanges = pinned.changes.size();
  pinned.fixShapes();
  if (pinned.changes.size() == earlierChanges) return report;
  pinned.repair();
  TargetReport pinnedReport = pinned.report();
  if (pinned.faultsIn(pinnedReport) >= draft.faultsIn(report)) return report;
  draft = std::move(pinned);
  draft.notes.emplace_back("The repair needs known shapes, so the model now takes only inputs of the shapes listed.");
  return pinnedReport;
}

/// Runs the repair's graph on the real target, and lets what is seen decide its report.
void tryResult(Repair& repair, const RunRequest& inputs, const std::stop_token& stop) {
  const CheckSubject subject = subjectOfModel("", repair.graph, inputs);
  repair.tryout = tryOut(subject, {tryoutInput(*repair.graph, inputs)}, repair.request.tryOn.value(), stop);
  repair.report = withTryout(checkAgainst(subject, repair.request.target.value()), *repair.tryout);
}

Repair refused(const SharedGraph& graph, const RepairRequest& request, std::string refusal,
               const std::stop_token& stop) {
  Repair repair{.request = request, .original = graph, .graph = graph, .refusal = std::move(refusal)};
  repair.before = repair.after = costOf(*graph);
  if (!request.target) return repair;
  repair.report = checkAgainst(subjectOfModel("", graph, request.tensors), *request.target);
  repair.isComplete = std::ranges::none_of(repair.report->findings, isFault);
  if (!request.tryOn) return repair;
  tryResult(repair, request.tensors, stop);
  repair.isComplete = repair.report->verdict == Verdict::Runs;
  return repair;
}

Proof proofOf(const Repair& repair, const Graph& written, const std::stop_token& stop) {
  const RepairRequest& request = repair.request;
  ProofSubject subject{*repair.original, *repair.graph, written, request.tensors};
  for (const rewrite::Change& change : repair.changes) {
    if (!change.newOps.empty()) subject.changedNodes.push_back(change.node);
  }
  if (request.target) {
    subject.target = request.tryOn ? request.tryOn->name : request.target->name;
    subject.runtime = request.target->family->runtime();
  }
  return prove(subject, stop);
}

bool isComplete(const Repair& repair) {
  const bool isSettled = !repair.needsRealRun || repair.proof.onTarget.outcome <= Trial::Outcome::Tie;
  return !repair.hasFaults && isSettled && repair.proof.result() == Proof::Result::Proved;
}

/// The request's inputs, under the names that they have in the written model.
RunRequest inputsOfResult(const Repair& repair) {
  RunRequest inputs{.inputs = repair.request.tensors.inputs, .pixels = repair.request.tensors.pixels};
  for (InputChoice& choice : inputs.inputs) {
    const std::string name = tensorName(*repair.original, findTensor(*repair.original, choice.name));
    choice.name = tensorName(*repair.graph, findTensor(*repair.graph, name));
  }
  return inputs;
}

std::vector<std::string> modelPathsOf(const std::string& pipeline, const std::stop_token& stop) {
  LibraryUse library = loadLibraryUse(pipeline);
  if (!library.hasTracker) return std::move(library.modelPaths);
  const auto loaded = loadPipeline(pipeline, stop);
  return {loaded->palm.path, loaded->landmarks.path};
}

std::string folderFor(const std::filesystem::path& model, const std::vector<PipelineRepair::Model>& earlier) {
  std::string folder =
      model.stem() == "model" ? std::filesystem::absolute(model).parent_path().filename() : model.stem();
  while (folder.empty() || folder.starts_with('.') ||
         std::ranges::count(earlier, folder, &PipelineRepair::Model::folder) > 0)
    folder.insert(0, "_");
  return folder;
}

}  // namespace

std::shared_ptr<const Repair> repairModel(const SharedGraph& graph, const RepairRequest& request,
                                          const std::stop_token& stop) {
  if (std::string refusal = refusalOf(*graph, request); !refusal.empty())
    return std::make_shared<const Repair>(refused(graph, request, std::move(refusal), stop));
  const Writer& writer = request.writer != nullptr ? *request.writer : *dialectOfResult(*graph, request).writer();
  Draft draft(*graph, request, stop);
  if (request.foldBranches || request.foldConstants) draft.foldBranches();
  draft.prepareFor(writer);
  draft.simplify();
  Repair repair{.request = request, .original = graph, .before = costOf(*graph)};
  if (request.target) repair.report = repairDraft(draft);
  repair.graph = draft.graph;
  repair.after = costOf(*draft.graph);
  repair.files = writer.write(*draft.graph);
  repair.fileType = &writer.fileType();

  repair.hasFaults = repair.report && draft.faultsIn(*repair.report) > 0;
  repair.needsRealRun = repair.report && request.target->family->runtime() != nullptr &&
                        draft.faultsIn(*repair.report, Verdict::Unknown) > 0;
  repair.changes = std::move(draft.changes);
  repair.notes = std::move(draft.notes);

  const SharedGraph written = shared(readBack(repair.files));
  repair.proof = proofOf(repair, *written, stop);
  if (request.tryOn) {
    const RunRequest inputs = inputsOfResult(repair);
    if (request.target->family->runtime() != nullptr) repair.graph = written;
    tryResult(repair, inputs, stop);
    repair.hasFaults = repair.report->verdict != Verdict::Runs;
    repair.needsRealRun = false;
  }
  repair.isComplete = isComplete(repair);
  return std::make_shared<const Repair>(std::move(repair));
}

std::shared_ptr<const Repair> provedAgain(const Repair& repair, const std::stop_token& stop) {
  Repair result = repair;
  result.proof = proofOf(repair, readBack(repair.files), stop);
  result.isComplete = isComplete(result);
  return std::make_shared<const Repair>(std::move(result));
}

CallRepair repairCalls(const NamedTarget& target, std::vector<Finding> findings) {
  CallRepair calls{.standIns = target.family->standIns()};
  for (Finding& finding : findings) {
    finding.nodes.clear();
    if (hasStandIn(*target.family, finding)) {
      calls.kernels.push_back(finding.kernel);
    } else {
      calls.remaining.push_back(std::move(finding));
    }
  }
  return calls;
}

PipelineRepair repairPipeline(const std::string& nameOrPath, const RepairRequest& request,
                              const std::stop_token& stop) {
  if (!request.target || request.target->family->standIns() == nullptr)
    fail("a pipeline is a JavaScript library's. Choose a tfjs- target, or repair its models one by one");
  PipelineRepair result;
  CheckSubject calls = subjectOfPipeline(nameOrPath);
  calls.parts.clear();
  result.calls = repairCalls(*request.target, checkAgainst(calls, *request.target).findings);
  result.files.push_back(result.calls.standIns->file(result.calls.kernels));
  result.isComplete = std::ranges::none_of(result.calls.remaining, isFault);

  RepairRequest whole = request;
  whole.tensors = {};
  whole.onlyNodes = {};
  for (const std::string& path : modelPathsOf(nameOrPath, stop)) {
    PipelineRepair::Model model{path, folderFor(path, result.models)};
    const SharedGraph graph = openGraph(path, stop);
    const CheckSubject subject = subjectOfModel(path, graph);
    if (std::ranges::any_of(checkAgainst(subject, *request.target).findings, isFault)) {
      model.repair = repairModel(graph, whole, stop);
      result.isComplete = result.isComplete && model.repair->isComplete;
      for (const WrittenFile& file : model.repair->files)
        result.files.push_back({fmt::format("{}/{}", model.folder, file.name), file.bytes});
    } else if (request.tryOn) {
      model.tryout = tryOut(subject, patternInputs(subject), *request.tryOn, stop);
      result.isComplete = result.isComplete && model.tryout->worst().outcome == Tryout::Outcome::Agrees;
    }
    result.models.push_back(std::move(model));
  }
  return result;
}

}  // namespace opscope
