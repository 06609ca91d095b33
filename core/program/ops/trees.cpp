#include "core/program/ops/trees.hpp"

#include <algorithm>

#include "core/program/rules.hpp"

namespace opscope::ops {

Shapes TreeEnsemble::outputShapes(std::span<const Fact> inputs) const {
  return oneShape({shapeOfRank(inputs, 0, 2)[0], targets});
}

void TreeEnsemble::requireSound() const {
  const auto require = [](bool holds) {
    if (!holds) fail("its trees are damaged: they name a node or a target that they lack, or lead in a circle");
  };
  const auto childrenOf = [](const TreeNode& node) {
    return node.test == TreeNode::Test::Leaf ? std::vector<size_t>() : std::vector{node.whenTrue, node.whenFalse};
  };
  require(std::ranges::all_of(roots, [&](size_t root) { return root < nodes.size(); }));
  std::vector<int64_t> parents(nodes.size());
  for (const TreeNode& node : nodes) {
    for (const TreeNode::Vote& vote : node.votes) require(vote.target >= 0 && vote.target < targets);
    for (const size_t child : childrenOf(node)) {
      require(child < nodes.size());
      ++parents[child];
    }
  }
  // Taking away the nodes without parents, again and again, leaves only circles.
  std::vector<size_t> taken;
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (parents[i] == 0) taken.push_back(i);
  }
  for (size_t next = 0; next < taken.size(); ++next) {
    for (const size_t child : childrenOf(nodes[taken[next]])) {
      if (--parents[child] == 0) taken.push_back(child);
    }
  }
  require(taken.size() == nodes.size());
}

}  // namespace opscope::ops
