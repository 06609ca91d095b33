#include "core/rewrite/folding.hpp"

#include <algorithm>

namespace opscope::rewrite {

int64_t constantElementsIn(const Subject& known, const Node& node) {
  int64_t count = 0;
  for (const TensorRef input : node.inputs) {
    if (known.factOf(input).constant) count += elementCount(*known.factOf(input).shape);
  }
  return count;
}

bool isWorthStoring(const Fact& result, int64_t constantElements) {
  constexpr int64_t kAlwaysStored = 1 << 14;
  constexpr int64_t kMostGrowth = 16;
  return result.constant && elementSize(result.dtype) > 0 &&
         elementCount(*result.shape) <= std::max(kAlwaysStored, kMostGrowth * constantElements);
}

bool foldFragment(Patch& patch, const Evaluator& evaluator) {
  const Knowledge known(std::make_shared<const Graph>(patch.fragment), patch.likelyInputs, evaluator);
  const auto isFaulty = [](const std::string& problem) { return !problem.empty(); };
  if (std::ranges::any_of(known.likely.problems, isFaulty)) return false;
  int64_t constantElements = 0;
  for (const Node& node : patch.fragment.nodes) constantElements += node.value.size();
  for (size_t id = 0; id < patch.fragment.nodes.size(); ++id) {
    Node& node = patch.fragment.nodes[id];
    const std::vector<Fact>& results = known.certain.facts[id];
    if (!node.isConstant() && results.size() == 1 && isWorthStoring(results[0], constantElements)) {
      const std::string tensor = node.outputs.empty() ? "" : node.outputs[0].name;
      node = makeConstant(node.name, results[0].constant.tensor());
      node.outputs[0].name = tensor;
    }
  }
  return true;
}

}  // namespace opscope::rewrite
