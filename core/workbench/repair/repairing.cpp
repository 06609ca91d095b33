#include "core/workbench/repair/repairing.hpp"

#include <algorithm>
#include <utility>

#include "core/catalog/catalog.hpp"
#include "core/formats/reading.hpp"
#include "core/framework/dialect.hpp"
#include "core/graph/reach.hpp"
#include "core/rewrite/surgery.hpp"
#include "core/runtime/node_error.hpp"
#include "core/workbench/checking/asked_part.hpp"
#include "core/workbench/engine/backends.hpp"
#include "core/workbench/engine/converting.hpp"
#include "core/workbench/trying/seen_report.hpp"

namespace opscope {
namespace {

using SharedGraph = std::shared_ptr<const Graph>;

constexpr int64_t kLargeModelBytes = int64_t{256} << 20;

SharedGraph shared(Graph graph) { return std::make_shared<const Graph>(std::move(graph)); }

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

std::string conversionNote(const Graph& from, const Graph& to) {
  return fmt::format("Converted it from {} to {}.", from.formatName(), to.formatName());
}

/// The target's, or else the model's own. Where the request's writer is for other ops than the model's, that writer's.
const Dialect& dialectOfResult(const Graph& graph, const RepairRequest& request) {
  for (const Framework* framework : frameworks()) {
    for (const Dialect* dialect : framework->dialects()) {
      const bool isAsked = request.writer != nullptr && dialect->writer() == request.writer;
      if (isAsked && &dialect->vocabulary() != &graph.dialect->vocabulary()) return *dialect;
    }
  }
  const Dialect* wanted = request.target ? request.target->family->dialect() : nullptr;
  return wanted != nullptr ? *wanted : *graph.dialect;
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
      if (isRenamed && !input.key.empty())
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

  /// By way of the program, which folds all that can be folded. The whole of the result is then repaired.
  void translateTo(const Dialect& dialect) {
    const bool isForTarget = request_->target && request_->target->family->dialect() == &dialect;
    const NamedTarget target =
        isForTarget ? *request_->target : findTarget(targetFamilies(), dialect.usualTargets().at(0));
    if (request_->fixShapes) fixShapes();
    convert::Converted result = convert::converted(
        *graph, dialect, target,
        {.evaluator = constantEvaluator(), .likelyInputs = lowerInputsOf(*graph, shapes_), .stop = stop_});
    notes.push_back(conversionNote(*graph, result.graph));
    std::ranges::move(result.notes, std::back_inserter(notes));
    graph = shared(std::move(result.graph));
    chosenNames_.clear();
  }

  void prepareFor(const Writer& writer) {
    Graph prepared = writer.prepare(*graph);
    if (prepared.fileType != graph->fileType) notes.push_back(conversionNote(*graph, prepared));
    const bool isTranslated = prepared.dialect != graph->dialect;
    graph = shared(std::move(prepared));
    if (isTranslated) take(rewrite::ruleBookOf(*graph).foldWeights(graph, settings({})));
  }

  void simplify() {
    if (graph->dialect->repairRules() == nullptr) return;
    const rewrite::RuleBook& rules = rewrite::ruleBookOf(*graph);
    if (request_->dropDebugOps && hasWork()) take(rules.dropDebugOps(*graph, chosenNodes()));
    if (request_->fixShapes) fixShapes();
    if (request_->foldConstants) take(rules.foldConstants(graph, settings({})));
    if (request_->foldBatchNorms) take(rules.foldBatchNorms(graph, settings({})));
  }

  void fixShapes() { take(rewrite::fixInputShapes(*graph, lowerInputsOf(*graph, shapes_))); }

  void repair() {
    if (hasWork() && graph->dialect->repairRules() != nullptr)
      take(rewrite::repair(graph, *request_->target->target, settings(chosenNodes())));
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
    std::ranges::move(step.notes, std::back_inserter(notes));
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

/// Adds what a failed conversion found. `blamed` are nodes of `tried`.
Repair unconverted(Repair refusal, const Graph& tried, const std::vector<NodeId>& blamed) {
  refusal.isComplete = false;
  refusal.needsShapes =
      !blamed.empty() && std::ranges::all_of(blamed, [&](NodeId id) { return tried.node(id).isPlaceholder(); });
  for (const NodeId id : blamed) {
    if (std::ranges::count(refusal.refusedOps, tried.node(id).op) == 0) refusal.refusedOps.push_back(tried.node(id).op);
  }
  if (!refusal.report) return refusal;
  // Advice to convert it would lead back here.
  for (Finding& finding : refusal.report->findings) {
    if (finding.kind == FindingKind::UnsupportedFormat)
      std::erase_if(finding.remedies, [](const Remedy& remedy) { return remedy.kind == Remedy::Kind::Fix; });
  }
  return refusal;
}

/// The request's inputs, under the names that they have in the repair's graph.
RunRequest renamedInputs(const Repair& repair, const RunRequest& request) {
  RunRequest inputs{.inputs = request.inputs, .pixels = request.pixels};
  for (InputChoice& choice : inputs.inputs) {
    const std::string name = tensorName(*repair.original, findTensor(*repair.original, choice.name));
    choice.name = tensorName(*repair.graph, findTensor(*repair.graph, name));
  }
  return inputs;
}

ProofSubject proofSubjectOf(const Repair& repair, const Graph& written) {
  ProofSubject subject{*repair.original, *repair.graph, written, repair.request.tensors};
  for (const rewrite::Change& change : repair.changes) {
    if (!change.newOps.empty()) subject.changedNodes.push_back(change.node);
  }
  return subject;
}

Proof proofOf(const Repair& repair, const Graph& written, const std::stop_token& stop) {
  const RepairRequest& request = repair.request;
  ProofSubject subject = proofSubjectOf(repair, written);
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

}  // namespace

std::string refusalOf(const Graph& graph, const RepairRequest& request) {
  if (isTranslatedTo(dialectOfResult(graph, request), graph)) return {};
  const std::string own = graph.dialect->whyNotMadeFrom(*graph.dialect);
  return own.empty() ? dialectOfResult(graph, request).whyNotMadeFrom(*graph.dialect) : own;
}

std::shared_ptr<const Repair> repairModel(const SharedGraph& graph, const RepairRequest& request,
                                          const std::stop_token& stop) {
  if (std::string refusal = refusalOf(*graph, request); !refusal.empty())
    return std::make_shared<const Repair>(refused(graph, request, std::move(refusal), stop));
  const Writer& writer = request.writer != nullptr ? *request.writer : *dialectOfResult(*graph, request).writer();
  Draft draft(*graph, request, stop);
  if (const Dialect& dialect = dialectOfResult(*graph, request); isTranslatedTo(dialect, *graph)) {
    try {
      draft.translateTo(dialect);
    } catch (const NodeError& error) {
      return std::make_shared<const Repair>(
          unconverted(refused(graph, request, error.what(), stop), *draft.graph, error.nodes));
    }
  } else if (request.foldBranches || request.foldConstants) {
    draft.foldBranches();
  }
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
  if (request.skipsProof) return std::make_shared<const Repair>(std::move(repair));

  // A large model's files make room for the proof, and are written again after it.
  const bool isLarge = repair.after.bytes > kLargeModelBytes;
  const size_t provedHash = isLarge ? hashOf(repair.files) : 0;
  SharedGraph written = shared(readBack(isLarge ? std::exchange(repair.files, {}) : repair.files));
  repair.proof = proofOf(repair, *written, stop);
  if (request.tryOn) {
    const RunRequest inputs = renamedInputs(repair, withLikelySizes(proofSubjectOf(repair, *written)));
    if (request.target->family->runtime() != nullptr) repair.graph = written;
    tryResult(repair, inputs, stop);
    repair.hasFaults = repair.report->verdict != Verdict::Runs;
    repair.needsRealRun = false;
  }
  if (isLarge) {
    written.reset();
    repair.files = writer.write(*draft.graph);
    if (hashOf(repair.files) != provedHash)
      fail("the model was written in two different ways. Please report this fault");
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

Proof proofOnOurBackends(const Repair& repair, const Graph& written, const std::stop_token& stop) {
  return prove(proofSubjectOf(repair, written), stop);
}

RunRequest inputsOfResult(const Repair& repair) { return renamedInputs(repair, repair.request.tensors); }

}  // namespace opscope
