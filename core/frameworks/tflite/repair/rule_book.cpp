#include "core/frameworks/tflite/repair/rule_book.hpp"

#include <algorithm>
#include <numeric>

#include "core/convert/conversion.hpp"
#include "core/frameworks/tflite/dialect.hpp"
#include "core/frameworks/tflite/formats/extras.hpp"
#include "core/frameworks/tflite/formats/file_part.hpp"
#include "core/frameworks/tflite/targets/kernel_form.hpp"
#include "core/frameworks/tflite/targets/op_versions.hpp"
#include "core/graph/reach.hpp"
#include "core/runtime/node_error.hpp"

namespace opscope::tflite {
namespace {

using rewrite::Knowledge;
using rewrite::Patch;
using rewrite::RewriteSettings;
using rewrite::Rewritten;
using SharedGraph = std::shared_ptr<const Graph>;

/// The target's answer about a node by its declared tensors. The loader looks up unneeded ops too.
Verdict verdictOnDeclared(const Target& target, const SharedGraph& graph, NodeId id) {
  const size_t count = graph->nodes.size();
  const Subject subject{graph, std::vector<std::vector<Fact>>(count), std::vector(count, true),
                        std::vector<std::string>(count)};
  return verdictOf(target.check({subject, id}).findings);
}

/// A version is lowered only where the target then has less against the node.
Rewritten withLowestVersions(const Graph& original, const Target& target, const std::vector<NodeId>& onlyNodes) {
  const auto graph = std::make_shared<Graph>(original);
  Rewritten result;
  for (NodeId id = 0; id < std::ssize(graph->nodes); ++id) {
    Node& node = graph->nodes[id];
    if (!isOperator(node) || (!onlyNodes.empty() && std::ranges::count(onlyNodes, id) == 0)) continue;
    const int32_t declared = node.version;
    const int32_t lowest = lowestVersionOf(*graph, node).value_or(declared);
    if (lowest >= declared) continue;
    const Verdict before = verdictOnDeclared(target, graph, id);
    node.version = lowest;
    if (const Verdict after = verdictOnDeclared(target, graph, id); after >= before || after > Verdict::Unknown) {
      node.version = declared;
      continue;
    }
    result.changes.push_back({fmt::format("{} needs only version {}, and not {}", node.op, lowest, declared),
                              node.name,
                              node.op,
                              {node.name},
                              {node.op}});
  }
  result.graph = std::move(*graph);
  return result;
}

/// One node as a model of its own, with its weights.
class Excerpt {
 public:
  Excerpt(const Subject& known, NodeId id) : known_(known) {
    const NodeId copy = copyOf(id);
    for (int32_t port = 0; port < std::ssize(graph.node(copy).outputs); ++port) graph.outputs.push_back({{copy, port}});
  }

  Graph graph{.dialect = &tfliteDialect(), .fileType = &kTfliteFile};
  std::vector<TensorRef> sources;  ///< by input

 private:
  NodeId copyOf(NodeId id) {
    Node node = known_.graph->node(id);
    node.function = kMainGraph;
    for (TensorRef& input : node.inputs) {
      if (input) input = isComputed(*known_.graph, input) ? inputFor(input) : TensorRef{copyOf(input.node), input.port};
    }
    return graph.add(std::move(node));
  }

  TensorRef inputFor(TensorRef source) {
    DeclaredTensor declared = known_.graph->node(source.node).outputs.at(source.port);
    if (const PartialShape& shape = known_.factOf(source).knownShape()) declared.shape = shape;
    sources.push_back(source);
    const TensorRef input{graph.add({.name = declared.name, .op = "Placeholder", .outputs = {declared}})};
    graph.inputs.push_back({input});
    return input;
  }

  const Subject& known_;
};

/// Not so for quantised results, whose last bits would differ, nor for a node with state or with subgraphs.
bool canBeWrittenAnew(const Graph& graph, const Node& node) {
  const auto isBound = [&](TensorRef input) {
    if (!input) return false;
    const Node& source = graph.node(input.node);
    return source.boolOr("is_variable", false) ||
           (isComputed(graph, input) && source.outputs.at(input.port).quantization);
  };
  const auto isQuantized = [](const DeclaredTensor& output) { return static_cast<bool>(output.quantization); };
  return isOperator(node) && !node.outputs.empty() && std::ranges::none_of(node.inputs, isBound) &&
         std::ranges::none_of(node.outputs, isQuantized) &&
         std::ranges::count(node.attributes, Attribute::Kind::Function, &Attribute::kind) == 0;
}

std::optional<Patch> writtenAnew(const Knowledge& known, NodeId id, const Target& target,
                                 const RewriteSettings& settings) try {
  const Node& node = known.graph().node(id);
  if (rewrite::verdictOn(target, known, id) < Verdict::Suspect || !canBeWrittenAnew(known.graph(), node))
    return std::nullopt;
  const Excerpt excerpt(known.certain, id);
  const NamedTarget borrowed{.target = std::shared_ptr<const Target>(std::shared_ptr<void>(), &target)};
  convert::Converted converted = convert::converted(excerpt.graph, tfliteDialect(), borrowed,
                                                    {.evaluator = settings.evaluator, .stop = settings.stop});
  Patch patch{
      .label = node.op + " written with ops that the target has", .node = id, .fragment = std::move(converted.graph)};
  if (!patch.fragment.functions.empty()) return std::nullopt;
  for (size_t i = 0; i < excerpt.sources.size(); ++i) {
    const NodeId input = patch.fragment.inputs.at(i).tensor.node;
    const DeclaredShape& open = excerpt.graph.node(excerpt.graph.inputs[i].tensor.node).outputs[0].shape;
    if (patch.fragment.node(input).outputs[0].shape != open) return std::nullopt;  // a size was built in
    patch.sources[input] = excerpt.sources[i];
  }
  patch.ports.resize(node.outputs.size());
  std::iota(patch.ports.begin(), patch.ports.end(), 0);
  return patch;
} catch (const NodeError&) {
  return std::nullopt;
}

class TfliteRuleBook final : public rewrite::RuleBook {
 public:
  const std::vector<rewrite::Proposer>& replacements() const override { return none_; }

  Rewritten fit(const SharedGraph& graph, const Target& target, const RewriteSettings& settings) const override {
    Rewritten lowered = withLowestVersions(*graph, target, settings.onlyNodes);
    Rewritten result = rewrite::rewriteEach(
        std::make_shared<const Graph>(std::move(lowered.graph)), settings,
        [&](const Knowledge& known, NodeId id, const Evaluator&) { return writtenAnew(known, id, target, settings); });
    result.changes.insert(result.changes.begin(), lowered.changes.begin(), lowered.changes.end());
    return result;
  }

  /// The other signatures, and where a variable or a table is still used, the ops that write to it.
  std::vector<TensorRef> alsoKept(const Graph& graph) const override {
    std::vector<TensorRef> kept;
    for (const Function& function : graph.functions) {
      if (signatureOf(function).empty()) continue;
      kept.insert(kept.end(), function.results.begin(), function.results.end());
      for (const NodeId argument : function.arguments) kept.push_back({argument, 0});
    }
    std::vector<bool> isNeeded = neededNodes(graph, Edges::All);
    markBehind(graph, kept, Edges::All, isNeeded);
    bool hasState = false;
    for (size_t id = 0; id < graph.nodes.size(); ++id)
      hasState =
          hasState || (isNeeded[id] && (graph.nodes[id].op == "VAR_HANDLE" || graph.nodes[id].op == "HASHTABLE"));
    for (NodeId id = 0; id < std::ssize(graph.nodes) && hasState; ++id) {
      if (graph.node(id).outputs.empty()) kept.push_back({id, 0});
    }
    return kept;
  }

  // TFLite's converters have done all of these.
  Rewritten restructure(const Graph& graph, const std::vector<NodeId>&) const override { return {graph}; }
  Rewritten foldBranches(const Graph& graph, const Evaluator&) const override { return {graph}; }
  Rewritten foldConstants(const SharedGraph& graph, const RewriteSettings&) const override { return {*graph}; }
  Rewritten foldWeights(const SharedGraph& graph, const RewriteSettings&) const override { return {*graph}; }
  Rewritten foldBatchNorms(const SharedGraph& graph, const RewriteSettings&) const override { return {*graph}; }
  Rewritten dropDebugOps(const Graph& graph, const std::vector<NodeId>&) const override { return {graph}; }

 private:
  std::vector<rewrite::Proposer> none_;
};

}  // namespace

const rewrite::RuleBook& ruleBook() {
  static const TfliteRuleBook kRules;
  return kRules;
}

}  // namespace opscope::tflite
