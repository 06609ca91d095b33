#include "core/frameworks/onnx/repair/versions.hpp"

#include <algorithm>

#include "core/frameworks/onnx/element_types.hpp"
#include "core/frameworks/onnx/nodes.hpp"
#include "core/frameworks/onnx/repair/opset_steps.hpp"
#include "core/frameworks/onnx/repair/rule.hpp"
#include "core/rewrite/surgery.hpp"

namespace opscope::onnx::repair {
namespace {

using rewrite::Rewritten;

constexpr int64_t kNewestClassicalOpSet = 5;

rewrite::Change changeOfModel(std::string label) { return {.label = std::move(label), .node = "the model"}; }

std::string shownName(const std::string& domain) { return domain.empty() ? "ai.onnx" : domain; }

bool isOpOf(const Node& node, std::string_view domain) {
  return !node.isConstant() && !node.isPlaceholder() && domainOf(node.op) == domain;
}

/// Nothing where the node stays as it is. Where no one node can do its work, its op's rules are asked.
std::optional<Patch> conversionOf(const Knowledge& known, NodeId id, int64_t version, const Evaluator& evaluator) {
  const Node& node = known.graph().node(id);
  try {
    Sketch sketch(known, id);
    const std::optional<Exprs> results = respelled(sketch, version);
    if (!results) return std::nullopt;
    return sketch.finish(fmt::format("{} converted to opset {}", node.op, version), *results);
  } catch (const Error& error) {
    for (const Rule& rule : repairRules()) {
      if (std::optional<Patch> patch = rule.ops.empty() ? std::nullopt : rule.propose(known, id, evaluator))
        return patch;
    }
    if (std::optional<Patch> patch = foldingRule().propose(known, id, evaluator)) return patch;
    fail("{} '{}' cannot be written in opset {}: {}", node.op, node.name, version, error.what());
  }
}

/// False where nothing was left to do. A rule may hand on a copy of its node, which the next round converts.
bool convertOnce(Rewritten& result, const std::string& domain, int64_t version, const Evaluator& evaluator) {
  std::vector<NodeId> differing;
  for (NodeId id = 0; id < std::ssize(result.graph.nodes); ++id) {
    Node& node = result.graph.nodes[id];
    if (!isOpOf(node, domain) || node.version == version) continue;
    drop(node, "consumed_inputs");  // a hint, which opset 6 took out
    if (differsBetween(node.op, node.version, version)) {
      differing.push_back(id);
    } else {
      node.version = static_cast<int32_t>(version);
    }
  }
  if (differing.empty()) return false;
  const Knowledge known(std::make_shared<const Graph>(result.graph), {}, evaluator);
  std::vector<Patch> patches;
  for (const NodeId id : differing) {
    if (std::optional<Patch> patch = conversionOf(known, id, version, evaluator)) patches.push_back(std::move(*patch));
    result.graph.nodes[id].version = static_cast<int32_t>(version);
  }
  rewrite::PatchedGraph patched(std::move(result.graph));
  for (const Patch& patch : patches) result.changes.push_back(patched.apply(patch));
  result.graph = rewrite::pruned(patched.take());
  return !patches.empty();
}

/// The IR version that brought a type. The types are numbered in the order of their arrival.
int64_t irVersionOf(const ElementType* type) {
  constexpr std::array<std::pair<int32_t, int64_t>, 5> kFirstNumbers{{{25, 13}, {24, 12}, {23, 11}, {21, 10}, {17, 9}}};
  for (const auto& [number, version] : kFirstNumbers) {
    if (type != nullptr && type->number >= number) return version;
  }
  return 0;
}

void requireTypesOf(const Node& node, int64_t version) {
  std::vector<const ElementType*> types{elementTypeNumbered(node.intOr(node.op == "Cast" ? "to" : "output_dtype", 0))};
  for (const DeclaredTensor& output : node.outputs) types.push_back(elementTypeNamed(output.exactType));
  for (const ElementType* type : types) {
    if (irVersionOf(type) > version)
      fail("'{}' is of {}, which needs IR version {}", node.name, type->name, irVersionOf(type));
  }
}

}  // namespace

Rewritten withOpSet(const Graph& graph, const std::string& domain, int64_t version, const Evaluator& evaluator) {
  constexpr int kMostRounds = 4;
  const int64_t old = opSetOf(graph, domain);
  const int64_t newest = domain.empty() ? kNewestOpSet : domain == kClassicalMl ? kNewestClassicalOpSet : 0;
  if (old > newest && old != version)
    fail("opscope does not know what opset {} of {} has changed", old, shownName(domain));
  Rewritten result{graph};
  std::erase_if(result.graph.opSets, [&](const auto& set) { return set.first == domain; });
  result.graph.opSets.emplace_back(domain, version);
  std::ranges::sort(result.graph.opSets);
  if (old != version)
    result.changes.push_back(
        changeOfModel(fmt::format("Opset of {} changed from {} to {}", shownName(domain), old, version)));
  for (int round = 0; convertOnce(result, domain, version, evaluator); ++round) {
    if (round == kMostRounds) fail("its nodes cannot be written in opset {}", version);
  }
  return result;
}

Rewritten withoutUnusedImports(const Graph& graph) {
  std::set<std::string_view> used{""};
  for (const Node& node : graph.nodes) used.insert(domainOf(node.op));
  Rewritten result{graph};
  for (const auto& [domain, version] : graph.opSets) {
    if (!used.contains(domain))
      result.changes.push_back(changeOfModel(fmt::format("Unused import of {} dropped", domain)));
  }
  std::erase_if(result.graph.opSets, [&](const auto& set) { return !used.contains(set.first); });
  return result;
}

Rewritten withIrVersion(const Graph& graph, int64_t version) {
  for (const Node& node : graph.nodes) requireTypesOf(node, version);
  Rewritten result{graph};
  result.graph.producerVersion = static_cast<int32_t>(version);
  result.changes.push_back(
      changeOfModel(fmt::format("IR version changed from {} to {}", graph.producerVersion, version)));
  return result;
}

}  // namespace opscope::onnx::repair
