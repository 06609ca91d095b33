#include "core/rewrite/repair.hpp"

#include <algorithm>
#include <array>

#include "core/rewrite/rule.hpp"
#include "core/tensor/error.hpp"

namespace opscope::rewrite {
namespace {

constexpr size_t kLongestChain = 5;

class Repairer {
 public:
  Repairer(const Target& target, const RewriteSettings& settings) : target_(target), settings_(settings) {}

  bool isFaulty(const Knowledge& known, NodeId id) const {
    if (!known.certain.isNeeded[id]) return false;
    const Subject& subject = known.likely.isNeeded[id] ? known.likely : known.certain;
    return verdictOf(target_.check({subject, id}).findings) >= Verdict::Suspect;
  }

  std::optional<Patch> cleanPatchFor(const Knowledge& known, NodeId id) {
    if (settings_.stop.stop_requested()) throw Cancelled();
    for (const Rule& rule : repairRules()) {
      if (chain_.size() >= kLongestChain || std::ranges::count(chain_, &rule) > 0) continue;
      std::optional<Patch> patch = rule.propose(known, id, settings_.evaluator);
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
      if (!isFaulty(known, id)) continue;
      const std::optional<Patch> inner = cleanPatchFor(known, id);
      if (!inner) return false;
      patched.apply(*inner);
    }
    patch.fragment = patched.take();
    return true;
  }

  const Target& target_;
  const RewriteSettings& settings_;
  std::vector<const Rule*> chain_;
};

using Proposer = std::function<std::optional<Patch>(const Knowledge&, NodeId)>;

Rewritten rewriteEach(const std::shared_ptr<const Graph>& graph, const RewriteSettings& settings,
                      const Proposer& propose) {
  if (graph->dialect == Dialect::TfLite)
    fail("opscope cannot rewrite TFLite files. Change the model that this one was converted from");
  const Knowledge known(graph, settings.likelyInputs, settings.evaluator);
  const std::set<NodeId> chosen(settings.onlyNodes.begin(), settings.onlyNodes.end());
  PatchedGraph patched(*graph);
  std::vector<Change> changes;
  for (NodeId id = 0; id < std::ssize(graph->nodes); ++id) {
    if (!known.certain.isNeeded[id] || (!chosen.empty() && !chosen.contains(id))) continue;
    if (const std::optional<Patch> patch = propose(known, id)) changes.push_back(patched.apply(*patch));
  }
  return {patched.take(), std::move(changes)};
}

/// A function's nodes may be called with other constants elsewhere, and these ops carry more than a value.
bool mayFold(const Graph& graph, const Node& node) {
  constexpr std::array<std::string_view, 9> kKept{
      "Const", "Enter", "Exit", "Switch", "Merge", "NoOp", "Assert", "NextIteration", "PlaceholderWithDefault"};
  // Folding the read of a quantised weight would store it a second time, in full.
  const bool readsWeight = node.op == "Identity" && graph.node(node.inputs.at(0).node).isConstant();
  return node.function == kMainGraph && !readsWeight && std::ranges::count(kKept, node.op) == 0;
}

}  // namespace

Rewritten repair(const std::shared_ptr<const Graph>& graph, const Target& target, const RewriteSettings& settings) {
  Repairer repairer(target, settings);
  return rewriteEach(graph, settings, [&](const Knowledge& known, NodeId id) {
    return repairer.isFaulty(known, id) ? repairer.cleanPatchFor(known, id) : std::nullopt;
  });
}

Rewritten foldConstants(const std::shared_ptr<const Graph>& graph, const RewriteSettings& settings) {
  // Around TensorFlow 1's loops and conditions, a constant would also lose its place inside them.
  const bool hasFrames = std::ranges::count(graph->nodes, "Switch", &Node::op) > 0;
  return rewriteEach(graph, settings, [&](const Knowledge& known, NodeId id) -> std::optional<Patch> {
    if (hasFrames || !known.certain.problems[id].empty() || !mayFold(*graph, graph->node(id))) return std::nullopt;
    return foldingRule().propose(known, id, settings.evaluator);
  });
}

Rewritten foldBatchNorms(const std::shared_ptr<const Graph>& graph, const RewriteSettings& settings) {
  return rewriteEach(graph, settings, [&](const Knowledge& known, NodeId id) {
    return batchNormFoldingRule().propose(known, id, settings.evaluator);
  });
}

}  // namespace opscope::rewrite
