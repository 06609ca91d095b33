#include "core/rewrite/repair.hpp"

#include <algorithm>

#include "core/framework/dialect.hpp"
#include "core/tensor/error.hpp"

namespace opscope::rewrite {
namespace {

constexpr size_t kLongestChain = 5;

/// Finds patches in which no node has a worse verdict than `tolerated`.
class Repairer {
 public:
  Repairer(const Target& target, const RewriteSettings& settings, Verdict tolerated)
      : target_(target), settings_(settings), tolerated_(tolerated) {}

  std::optional<Patch> cleanPatchFor(const Knowledge& known, NodeId id) {
    if (settings_.stop.stop_requested()) throw Cancelled();
    for (const Proposer& rule : ruleBookOf(known.graph()).replacements()) {
      if (chain_.size() >= kLongestChain || std::ranges::count(chain_, &rule) > 0) continue;
      std::optional<Patch> patch = rule(known, id, settings_.evaluator);
      if (!patch) continue;
      chain_.push_back(&rule);
      const bool isClean = clean(*patch);
      chain_.pop_back();
      if (isClean) return patch;
    }
    return std::nullopt;
  }

 private:
  /// Patches the patch until the target has nothing against it. False where that cannot be done.
  bool clean(Patch& patch) {
    const Knowledge known(std::make_shared<const Graph>(patch.fragment), patch.likelyInputs, settings_.evaluator);
    PatchedGraph patched(patch.fragment);
    for (const NodeId id : nodesBehindOutputs(patch.fragment, patch.sources)) {
      if (verdictOn(target_, known, id) <= tolerated_) continue;
      const std::optional<Patch> inner = cleanPatchFor(known, id);
      if (!inner) return false;
      patched.apply(*inner);
    }
    patch.fragment = patched.take();
    return true;
  }

  const Target& target_;
  const RewriteSettings& settings_;
  Verdict tolerated_;
  std::vector<const Proposer*> chain_;
};

}  // namespace

Verdict verdictOn(const Target& target, const Knowledge& known, NodeId id) {
  if (!known.certain.isNeeded[id]) return Verdict::Runs;
  const Subject& subject = known.likely.isNeeded[id] ? known.likely : known.certain;
  return verdictOf(target.check({subject, id}).findings);
}

const RuleBook& ruleBookOf(const Graph& graph) {
  const RuleBook* rules = graph.dialect->repairRules();
  if (rules == nullptr)
    fail("opscope cannot rewrite {} files. Change the model that this one was converted from", graph.dialect->name());
  return *rules;
}

Rewritten rewriteEach(const std::shared_ptr<const Graph>& graph, const RewriteSettings& settings,
                      const Proposer& propose) {
  const Knowledge known(graph, settings.likelyInputs, settings.evaluator);
  const std::set<NodeId> chosen(settings.onlyNodes.begin(), settings.onlyNodes.end());
  PatchedGraph patched(*graph);
  std::vector<Change> changes;
  for (NodeId id = 0; id < std::ssize(graph->nodes); ++id) {
    if (!known.certain.isNeeded[id] || (!chosen.empty() && !chosen.contains(id))) continue;
    if (const std::optional<Patch> patch = propose(known, id, settings.evaluator))
      changes.push_back(patched.apply(*patch));
  }
  return {patched.take(), std::move(changes)};
}

Rewritten RuleBook::fit(const std::shared_ptr<const Graph>& graph, const Target& target,
                        const RewriteSettings& settings) const {
  return patchFaults(graph, target, settings);
}

Rewritten repair(const std::shared_ptr<const Graph>& graph, const Target& target, const RewriteSettings& settings) {
  return ruleBookOf(*graph).fit(graph, target, settings);
}

Rewritten patchFaults(const std::shared_ptr<const Graph>& graph, const Target& target,
                      const RewriteSettings& settings) {
  Repairer sure(target, settings, Verdict::Runs);
  Repairer hopeful(target, settings, Verdict::Unknown);
  std::vector<NodeId> unmended;
  Rewritten patched = rewriteEach(graph, settings, [&](const Knowledge& known, NodeId id, const Evaluator&) {
    const Verdict verdict = verdictOn(target, known, id);
    std::optional<Patch> patch = verdict == Verdict::Runs ? std::nullopt : sure.cleanPatchFor(known, id);
    if (patch || verdict < Verdict::Suspect) return patch;
    patch = hopeful.cleanPatchFor(known, id);
    if (!patch) unmended.push_back(id);
    return patch;
  });
  if (unmended.empty()) return patched;
  Rewritten result = ruleBookOf(*graph).restructure(patched.graph, unmended);
  result.changes.insert(result.changes.begin(), patched.changes.begin(), patched.changes.end());
  return result;
}

}  // namespace opscope::rewrite
