#include "core/targets/report.hpp"

#include <algorithm>

#include "core/lower/analysis.hpp"

namespace opscope {
namespace {

/// Runtimes also run what needed nodes wait for, which lowering leaves out.
std::vector<TensorRef> awaitedNodes(const Graph& graph, const Lowered& lowered) {
  std::vector<TensorRef> awaited;
  for (size_t id = 0; id < graph.nodes.size(); ++id) {
    if (!lowered.isNeeded[id]) continue;
    for (const NodeId other : graph.nodes[id].controlInputs) {
      if (!lowered.isNeeded[other]) awaited.push_back({other, 0});
    }
  }
  return awaited;
}

void markWithInputs(const Graph& graph, std::vector<TensorRef> open, std::vector<bool>& isNeeded) {
  while (!open.empty()) {
    const TensorRef tensor = open.back();
    open.pop_back();
    if (!tensor || isNeeded[tensor.node]) continue;
    isNeeded[tensor.node] = true;
    const Node& node = graph.node(tensor.node);
    open.insert(open.end(), node.inputs.begin(), node.inputs.end());
    for (const NodeId other : node.controlInputs) open.push_back({other, 0});
  }
}

}  // namespace

Subject makeSubject(std::shared_ptr<const Graph> graph, const std::vector<LowerInput>& inputs,
                    const std::vector<TensorRef>& outputs, const Evaluator& evaluator) {
  Lowered lowered = analyse(*graph, inputs, outputs, evaluator);
  markWithInputs(*graph, awaitedNodes(*graph, lowered), lowered.isNeeded);
  Subject subject{std::move(graph), std::move(lowered.nodeFacts), std::move(lowered.isNeeded)};
  // What makes a tensor that is fed does not run.
  for (const LowerInput& input : inputs) {
    if (subject.facts[input.tensor.node].size() == 1) subject.isNeeded[input.tensor.node] = false;
  }
  subject.problems.resize(subject.facts.size());
  for (const NodeProblem& problem : lowered.problems) {
    if (!problem.isUnknownOp) subject.problems[problem.node] = problem.message;
  }
  return subject;
}

void conclude(TargetReport& report) {
  std::ranges::stable_sort(report.findings, std::greater(),
                           [](const Finding& finding) { return verdictOf(finding.kind); });
  report.verdict = verdictOf(report.findings);
}

TargetReport checkSubject(const Subject& subject, const NamedTarget& target) {
  TargetReport report{.target = target.name, .answers = std::vector<NodeAnswer>(subject.facts.size())};
  if (!target.note.empty()) report.notes.push_back(target.note);
  if (std::optional<Finding> refusal = target.target->checkFormat(*subject.graph)) {
    report.findings = {std::move(*refusal)};
    conclude(report);
    // A runtime that does not start may be made to, and its nodes matter then.
    if (report.findings[0].kind == FindingKind::UnsupportedFormat) return report;
  }
  for (NodeId id = 0; id < std::ssize(report.answers); ++id) {
    const NodeView view{subject, id};
    if (!target.target->loads(view)) continue;
    NodeAnswer& answer = report.answers[id] = target.target->check(view);
    // That opscope cannot make sense of a node does not prove that the target cannot.
    if (!subject.problems[id].empty() && verdictOf(answer.findings) != Verdict::Fails) {
      answer.findings.push_back({.kind = FindingKind::Unverified,
                                 .op = view.node().op,
                                 .reason = "opscope cannot run this node: " + subject.problems[id] + ".",
                                 .remedies = {Remedy::of(Remedy::Kind::GiveShape, "Check the input shapes."),
                                              Remedy::of(Remedy::Kind::Try, "Try the model on the real runtime.")}});
    }
    for (Finding& finding : answer.findings) {
      finding.nodes = {id};
      addFinding(report.findings, finding);
    }
  }
  conclude(report);
  std::ranges::move(target.target->summarize(subject, report.answers), std::back_inserter(report.notes));
  return report;
}

}  // namespace opscope
