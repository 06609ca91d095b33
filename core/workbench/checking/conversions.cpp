#include "core/workbench/checking/conversions.hpp"

#include <algorithm>
#include <map>

#include "core/framework/dialect.hpp"
#include "core/graph/reach.hpp"
#include "core/rewrite/surgery.hpp"
#include "core/workbench/checking/asked_part.hpp"
#include "core/workbench/checking/checking.hpp"
#include "core/workbench/engine/backends.hpp"

namespace opscope {
namespace {

/// Finds the node that a converted one came from. A rewrite names what it adds "node/more", the nodes of an inlined
/// function "call/node", and a function's copy "function_2".
class Origins {
 public:
  explicit Origins(const Graph& original) : original_(original) {
    for (NodeId id = 0; id < std::ssize(original.nodes); ++id)
      ids_.emplace(std::pair(original.node(id).function, std::string_view(original.node(id).name)), id);
  }

  std::vector<NodeId> of(const Graph& converted) const {
    std::map<int32_t, int32_t> scopes{{kMainGraph, kMainGraph}};
    for (int32_t index = 0; index < std::ssize(converted.functions); ++index)
      scopes[index] = scopeOf(converted.functions[index].name);
    const NodeId output = find(kMainGraph, converted.node(converted.outputs.at(0).tensor.node).name).value_or(0);
    std::vector<NodeId> origins;
    origins.reserve(converted.nodes.size());
    for (const Node& node : converted.nodes)
      origins.push_back(find(scopes.at(node.function), node.name).value_or(output));
    return origins;
  }

 private:
  int32_t indexOf(const Function* function) const {
    return function == nullptr ? kMainGraph : static_cast<int32_t>(function - original_.functions.data());
  }

  int32_t scopeOf(std::string_view name) const {
    const Function* same = original_.function(name);
    return indexOf(same != nullptr ? same : original_.function(name.substr(0, name.rfind('_'))));
  }

  std::optional<NodeId> find(int32_t scope, std::string_view name) const {
    std::optional<NodeId> nearest;
    for (size_t end = name.size(); end != std::string_view::npos && end > 0;) {
      const auto found = ids_.find({scope, name.substr(0, end)});
      if (found == ids_.end()) {
        end = name.rfind('/', end - 1);
        continue;
      }
      nearest = found->second;
      const Function* called = calledBy(original_.node(found->second));
      if (called == nullptr || end == name.size()) break;
      scope = indexOf(called);
      name.remove_prefix(end + 1);
      end = name.size();
    }
    return nearest;
  }

  /// Null for a loop or a branch, which has several functions and is not inlined.
  const Function* calledBy(const Node& node) const {
    const std::vector<std::string> names = functionNamesIn(node);
    return names.size() > 2 ? nullptr : original_.function(names.back());
  }

  const Graph& original_;
  std::map<std::pair<int32_t, std::string_view>, NodeId> ids_;
};

CheckSubject::Conversion converted(const Graph& graph, const RunRequest& request, const Dialect& dialect) {
  CheckSubject::Conversion conversion{.dialect = &dialect};
  try {
    const auto prepared = std::make_shared<const Graph>(dialect.writer()->prepare(askedPart(graph, request)));
    const rewrite::RuleBook& rules = rewrite::ruleBookOf(*prepared);
    const Graph folded = rules.foldWeights(prepared, {constantEvaluator()}).graph;
    const auto result = std::make_shared<const Graph>(rewrite::pruned(rules.dropDebugOps(folded, {}).graph));
    RunRequest shapes;
    for (const InputChoice& choice : request.inputs)
      shapes.inputs.push_back({.name = tensorName(graph, findTensor(graph, choice.name)), .shape = choice.shape});
    conversion.subject = makeSubject(result, lowerInputsOf(*result, shapes), {}, constantEvaluator());
    conversion.origins = Origins(graph).of(*result);
  } catch (const Error& error) {
    conversion.refusal = error.what();
  }
  return conversion;
}

}  // namespace

std::vector<CheckSubject::Conversion> conversionsOf(const Graph& graph, const RunRequest& request) {
  std::vector<CheckSubject::Conversion> conversions;
  if (graph.dialect->isLibraryCode()) return conversions;
  for (const auto& family : targetFamilies()) {
    const Dialect* wanted = family->dialect();
    const bool isConvertible = wanted != nullptr && wanted != graph.dialect && wanted->writer() != nullptr &&
                               wanted->whyNotMadeFrom(*graph.dialect).empty();
    if (isConvertible && std::ranges::count(conversions, wanted, &CheckSubject::Conversion::dialect) == 0)
      conversions.push_back(converted(graph, request, *wanted));
  }
  return conversions;
}

}  // namespace opscope
