#include "core/frameworks/onnx/repair/fitting.hpp"

#include <algorithm>

#include "core/frameworks/onnx/formats/file_faults.hpp"
#include "core/frameworks/onnx/nodes.hpp"
#include "core/frameworks/onnx/repair/inlining.hpp"
#include "core/frameworks/onnx/repair/opset_steps.hpp"
#include "core/frameworks/onnx/repair/versions.hpp"
#include "core/frameworks/onnx/targets/limits.hpp"
#include "core/frameworks/onnx/targets/typed_graph.hpp"
#include "core/rewrite/surgery.hpp"

namespace opscope::onnx::repair {
namespace {

using rewrite::Rewritten;

/// What a target has against a model. Less is better.
struct Score {
  bool isRefused = false;  ///< as a whole
  int64_t faults = 0;
  int64_t doubts = 0;

  bool isFaulty() const { return isRefused || faults > 0; }
  auto operator<=>(const Score&) const = default;
};

bool isAboutAnEnd(const Finding& finding) {
  return finding.cause.ends_with("-input") || finding.cause.ends_with("-output");
}

/// A target without its findings about the types of a model's inputs and outputs. No patch may change those, and the
/// ends of a patch are not the model's.
class InnerTarget final : public Target {
 public:
  explicit InnerTarget(const Target& whole) : whole_(whole) {}

  std::optional<Finding> checkFormat(const Graph& graph) const override { return whole_.checkFormat(graph); }
  bool loads(const NodeView& node) const override { return whole_.loads(node); }
  NodeAnswer check(const NodeView& node) const override {
    NodeAnswer answer = whole_.check(node);
    std::erase_if(answer.findings, isAboutAnEnd);
    return answer;
  }

 private:
  const Target& whole_;
};

/// The writer then puts the weights into the model's own file, if they fit.
Rewritten withWeightsInside(const Graph& graph) {
  Rewritten result{graph};
  for (Node& node : result.graph.nodes) {
    if (node.attribute(kExternalFile) == nullptr || !node.value) continue;
    drop(node, kExternalFile);
    result.changes.push_back({.label = "Weight moved into the model's file", .node = node.name, .op = node.op});
  }
  return result;
}

/// Without the marks, the writer gives every node and tensor a name of its own.
Rewritten withOwnNames(const Graph& graph) {
  Rewritten result{graph};
  for (Node& node : result.graph.nodes) {
    for (const char* mark : {kRepeatedName, kHidesOuterName}) {
      if (node.attribute(mark) == nullptr) continue;
      drop(node, mark);
      result.changes.push_back({.label = "Name that was used twice changed", .node = node.name, .op = node.op});
    }
  }
  return result;
}

Rewritten withOwnResults(const Graph& graph) {
  Rewritten result{graph};
  const TypedGraph typed(graph);
  for (int32_t index = 0; index < std::ssize(graph.functions); ++index) {
    if (typed.callersOf(index).empty()) continue;
    const Node& owner = graph.node(typed.callersOf(index).front());
    for (const size_t place : outerResults(owner, graph.functions[index])) {
      const TensorRef outer = graph.functions[index].results[place];
      Node copy{
          .name = fmt::format("{}/result {}", graph.functions[index].name, place), .op = "Identity", .inputs = {outer}};
      copy.outputs = {{.name = copy.name}};
      copy.version = owner.version;
      copy.function = index;
      result.graph.functions[index].results[place] = {result.graph.add(std::move(copy))};
      result.changes.push_back(
          {.label = "Identity put before a subgraph's result", .node = owner.name, .op = owner.op});
    }
  }
  return result;
}

class Fitter {
 public:
  Fitter(const Graph& graph, const Target& target, const rewrite::RewriteSettings& settings)
      : original_(graph), target_(target), inner_(target), settings_(settings) {}

  Rewritten run() {
    Rewritten best{original_};
    Score least = scoreOf(original_);
    const auto consider = [&](Rewritten attempt) {
      const Score score = scoreOf(attempt.graph);
      if (score >= least) return;
      least = score;
      best = std::move(attempt);
    };
    if (least.isRefused) consider(restamped({original_}));
    if (least == Score()) return best;
    Rewritten flat = withCallsInlined(original_);
    append(flat, withoutDecidedBranches(flat.graph, settings_.evaluator));
    for (const auto step : {withWeightsInside, withOwnNames, withOwnResults}) append(flat, step(flat.graph));
    for (const int64_t opSet : opSetsToTry()) {
      noting("The opset was not changed", [&] { consider(restamped(repairedAt(flat, opSet))); });
      if (!least.isFaulty()) break;
    }
    if (least.isRefused) best.notes.assign(notes_.begin(), notes_.end());
    return best;
  }

 private:
  void noting(std::string_view failure, const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      notes_.insert(fmt::format("{}, since {}.", failure, error.what()));
    }
  }

  /// Node ids change from step to step. What comes of a node is named after it, and after the call that it lay in.
  std::vector<NodeId> chosenIn(const Graph& graph) const {
    std::vector<NodeId> nodes;
    for (const NodeId chosen : settings_.onlyNodes) {
      const std::string name = '/' + original_.node(chosen).name + '/';
      for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
        if (('/' + graph.node(id).name + '/').find(name) != std::string::npos) nodes.push_back(id);
      }
    }
    return nodes;
  }

  rewrite::RewriteSettings settingsFor(const Graph& graph) const {
    rewrite::RewriteSettings settings = settings_;
    for (LowerInput& input : settings.likelyInputs)
      input.tensor = findTensor(graph, tensorName(original_, input.tensor));
    settings.onlyNodes = chosenIn(graph);
    return settings;
  }

  Score scoreOf(const Graph& graph) const {
    checkStop(settings_.stop);
    const rewrite::RewriteSettings settings = settingsFor(graph);
    const Knowledge known(std::make_shared<const Graph>(graph), settings.likelyInputs, settings.evaluator);
    const std::optional<Finding> refusal = target_.checkFormat(graph);
    Score score{.isRefused = refusal && verdictOf(refusal->kind) >= Verdict::Suspect};
    for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
      if (!settings_.onlyNodes.empty() && std::ranges::count(settings.onlyNodes, id) == 0) continue;
      const bool isOnlyLoaded = !known.certain.isNeeded[id] && inner_.loads({known.certain, id});
      const Verdict verdict =
          isOnlyLoaded ? verdictOf(inner_.check({known.certain, id}).findings) : rewrite::verdictOn(inner_, known, id);
      score.faults += verdict >= Verdict::Suspect ? 1 : 0;
      score.doubts += verdict == Verdict::Unknown ? 1 : 0;
    }
    return score;
  }

  /// Kernels and function bodies come and go with the opset. Rules have the most ops to work with from 13 on.
  std::vector<int64_t> opSetsToTry() const {
    const int64_t own = opSetOf(original_, "");
    const int64_t highest = std::min(highestOpSet(target_, "").value_or(own), kNewestOpSet);
    std::vector<int64_t> opSets{own > highest && highestOpSet(target_, "") ? highest : own};
    for (const int64_t other : {int64_t{13}, int64_t{14}, kLowestOpSet, int64_t{21}, highest}) {
      const bool isReachable = other <= highest && other >= std::min(own, kLowestOpSet);
      if (isReachable && std::ranges::count(opSets, other) == 0) opSets.push_back(other);
    }
    return opSets;
  }

  Rewritten repairedAt(Rewritten steps, int64_t opSet) const {
    if (target_.checkFormat(steps.graph)) append(steps, withoutUnusedImports(steps.graph));
    if (opSet > 0) append(steps, withOpSet(steps.graph, "", opSet, settings_.evaluator));
    for (const auto& [domain, version] : std::vector(steps.graph.opSets)) {
      const int64_t highest = highestOpSet(target_, domain).value_or(version);
      if (version > highest) append(steps, withOpSet(steps.graph, domain, highest, settings_.evaluator));
    }
    const rewrite::RewriteSettings settings = settingsFor(steps.graph);
    if (settings_.onlyNodes.empty() || !settings.onlyNodes.empty())
      append(steps, rewrite::patchFaults(std::make_shared<const Graph>(steps.graph), inner_, settings));
    return steps;
  }

  /// Comes last, since a repair may take out the last node of a domain, or the last tensor of a new type.
  Rewritten restamped(Rewritten steps) {
    if (!steps.changes.empty() || target_.checkFormat(steps.graph)) append(steps, withoutUnusedImports(steps.graph));
    const int64_t highest = highestIrVersion(target_).value_or(steps.graph.producerVersion);
    if (steps.graph.producerVersion > highest)
      noting("The IR version was not lowered", [&] { append(steps, withIrVersion(steps.graph, highest)); });
    return steps;
  }

  const Graph& original_;
  const Target& target_;
  InnerTarget inner_;
  const rewrite::RewriteSettings& settings_;
  std::set<std::string> notes_;
};

}  // namespace

Rewritten fitted(const std::shared_ptr<const Graph>& graph, const Target& target,
                 const rewrite::RewriteSettings& settings) {
  return Fitter(*graph, target, settings).run();
}

void append(Rewritten& steps, Rewritten next) {
  steps.graph = rewrite::pruned(next.graph);
  std::ranges::move(next.changes, std::back_inserter(steps.changes));
}

}  // namespace opscope::onnx::repair
