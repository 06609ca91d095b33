#include "core/program/ops/trees.hpp"

#include <cmath>

#include "core/backends/reference/elements.hpp"

namespace opscope::reference {
namespace {

using ops::ReduceKind;
using ops::TreeNode;

bool passes(const TreeNode& node, double value) {
  using enum TreeNode::Test;
  if (node.nanPasses && std::isnan(value)) return true;
  switch (node.test) {
    case LessEqual: return value <= node.threshold;
    case Less: return value < node.threshold;
    case GreaterEqual: return value >= node.threshold;
    case Greater: return value > node.threshold;
    case Equal: return value == node.threshold;
    case NotEqual: return value != node.threshold;
    default: return std::ranges::count(node.members, value) > 0;
  }
}

const TreeNode& leafFor(const ops::TreeEnsemble& op, size_t root, std::span<const double> features) {
  const TreeNode* node = &op.nodes[root];
  while (node->test != TreeNode::Test::Leaf) {
    if (node->feature < 0 || node->feature >= std::ssize(features))
      fail("its trees ask for feature {}, and its input has {}", node->feature, features.size());
    node = &op.nodes[passes(*node, features[node->feature]) ? node->whenTrue : node->whenFalse];
  }
  return *node;
}

double combined(ReduceKind kind, std::optional<double> score, double weight) {
  if (!score) return weight;
  if (kind == ReduceKind::Min) return std::min(*score, weight);
  return kind == ReduceKind::Max ? std::max(*score, weight) : *score + weight;
}

void vote(const ops::TreeEnsemble& op, Inputs inputs, Outputs outputs) {
  const Wide x(inputs[0]);
  const int64_t width = inputs[0].dim(1);
  const double divisor = op.combination == ReduceKind::Mean ? static_cast<double>(op.roots.size()) : 1;
  auto* out = outputs[0].data<double>();
  std::vector<std::optional<double>> scores;
  for (int64_t row = 0; row < inputs[0].dim(0); ++row) {
    scores.assign(op.targets, std::nullopt);
    for (const size_t root : op.roots) {
      for (const auto& [target, weight] : leafFor(op, root, {x.at + row * width, static_cast<size_t>(width)}).votes)
        scores[target] = combined(op.combination, scores[target], weight);
    }
    for (const std::optional<double>& score : scores) *out++ = score.value_or(0) / divisor;
  }
}

}  // namespace

void addTrees(KernelTable& table) { table.add(vote); }

}  // namespace opscope::reference
