#include "core/program/ops/trees.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/frameworks/onnx/lowering/classical.hpp"

namespace opscope::onnx {
namespace {

using ops::ReduceKind;
using ops::TreeNode;

/// A list of numbers that runs beside others. Reading past its end throws.
Tensor column(const Node& node, const std::string& name) {
  Tensor values = listedValues(node, {name, name + "_as_tensor"});
  return values ? values : Tensor(DType::Int64, {0});
}

/// The place of a name among those that may be given.
size_t placeOf(const std::string& name, std::initializer_list<std::string_view> names) {
  const auto* found = std::ranges::find(names, name);
  if (found == names.end()) fail("it has the unknown setting '{}'. Export the model again", name);
  return found - names.begin();
}

template <typename T>
T numbered(int64_t number, std::initializer_list<T> choices) {
  if (number < 0 || number >= std::ssize(choices))
    fail("it has the unknown setting {}. Export the model again", number);
  return choices.begin()[number];
}

ReduceKind combinationNumbered(int64_t number) {
  return numbered(number, {ReduceKind::Mean, ReduceKind::Sum, ReduceKind::Min, ReduceKind::Max});
}

std::vector<TreeNode> splitsOf(const Node& node, const Tensor& thresholds) {
  const Tensor features = column(node, "nodes_featureids");
  const Tensor nanPasses = column(node, "nodes_missing_value_tracks_true");
  std::vector<TreeNode> nodes(features.size());
  for (int64_t i = 0; i < features.size(); ++i) {
    nodes[i] = {.nanPasses = i < nanPasses.size() && nanPasses.integerAt(i) != 0,
                .feature = features.integerAt(i),
                .threshold = thresholds.numberAt(i)};
  }
  return nodes;
}

/// The older ops name a node by its tree and its number there. A tree's first node is its root.
ops::TreeEnsemble treesByNumbers(const Node& node, const std::string& votes, int64_t targets) {
  ops::TreeEnsemble forest;
  forest.targets = targets;
  forest.nodes = splitsOf(node, column(node, "nodes_values"));
  const Tensor trees = column(node, "nodes_treeids");
  const Tensor numbers = column(node, "nodes_nodeids");
  std::map<std::pair<int64_t, int64_t>, size_t> places;
  std::set<int64_t> seenTrees;
  for (int64_t i = 0; i < std::ssize(forest.nodes); ++i) {
    places[{trees.integerAt(i), numbers.integerAt(i)}] = i;
    if (seenTrees.insert(trees.integerAt(i)).second) forest.roots.push_back(i);
  }
  const auto find = [&](const Tensor& ofTrees, const Tensor& ofNumbers, int64_t i) {
    const auto found = places.find({ofTrees.integerAt(i), ofNumbers.integerAt(i)});
    if (found == places.end())
      fail("its tree {} has no node {}. Export the model again", ofTrees.integerAt(i), ofNumbers.integerAt(i));
    return found->second;
  };
  const std::vector<std::string> modes = node.strings("nodes_modes");
  const Tensor whenTrue = column(node, "nodes_truenodeids");
  const Tensor whenFalse = column(node, "nodes_falsenodeids");
  for (int64_t i = 0; i < std::min(std::ssize(modes), std::ssize(forest.nodes)); ++i) {
    TreeNode& own = forest.nodes[i];
    own.test = static_cast<TreeNode::Test>(placeOf(modes[i], {"BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT",
                                                              "BRANCH_EQ", "BRANCH_NEQ", "BRANCH_MEMBER", "LEAF"}));
    if (own.test != TreeNode::Test::Leaf)
      std::tie(own.whenTrue, own.whenFalse) = std::pair(find(trees, whenTrue, i), find(trees, whenFalse, i));
  }
  const Tensor voteTrees = column(node, votes + "_treeids");
  const Tensor voteNodes = column(node, votes + "_nodeids");
  const Tensor voteTargets = column(node, votes + "_ids");
  const Tensor weights = column(node, votes + "_weights");
  for (int64_t i = 0; i < weights.size(); ++i)
    forest.nodes[find(voteTrees, voteNodes, i)].votes.push_back({voteTargets.integerAt(i), weights.numberAt(i)});
  return forest;
}

Expr votesOf(ops::TreeEnsemble forest, const Expr& x) {
  forest.requireSound();
  return compute(std::move(forest), {asRows(x)});
}

Expr baseValuesOf(const Call& call) {
  const Tensor values = column(call.node, "base_values");
  return values.size() > 0 ? call[0].constant(values) : Expr();
}

Results regressor(const Call& call) {
  const Node& node = call.node;
  ops::TreeEnsemble forest = treesByNumbers(node, "target", node.intOr("n_targets", 1));
  forest.combination = combinationNumbered(
      static_cast<int64_t>(placeOf(node.stringOr("aggregate_function", "SUM"), {"AVERAGE", "SUM", "MIN", "MAX"})));
  const Expr scores = plusAny(votesOf(std::move(forest), call[0]), baseValuesOf(call));
  return cast(transformedScores(scores, node.stringOr("post_transform", "NONE")), DType::Float32);
}

/// Converters give two classes one score, under either's number. It is a margin where any weight is negative.
Results classify(const Call& call) {
  const Node& node = call.node;
  const int64_t classes = labelsOf(node).size();
  const Expr scores = votesOf(treesByNumbers(node, "class", classes), call[0]);
  const Expr base = baseValuesOf(call);
  const std::vector<int64_t> voted = column(node, "class_ids").integers();
  if (classes != 2 || std::set(voted.begin(), voted.end()).size() != 1)
    return decideAmongMany(node, plusAny(scores, base));
  const Tensor weights = column(node, "class_weights").converted(DType::Float64);
  const bool isProbability = std::ranges::all_of(weights.values<double>(), [](double weight) { return weight >= 0; });
  const Expr score = reduce(ReduceKind::Sum, scores, {1});
  return decideBetweenTwo(node, plusAny(score, base ? slice(base, 0, -1, kToTheEnd) : base), isProbability);
}

/// The newest op lists splits and leaves apart. The sets of all membership tests are in one list, with NaNs between.
Results ensemble(const Call& call) {
  const Node& node = call.node;
  ops::TreeEnsemble forest;
  forest.targets = node.intOr("n_targets", 1);
  forest.combination = combinationNumbered(node.intOr("aggregate_function", 1));
  forest.nodes = splitsOf(node, column(node, "nodes_splits"));
  for (const int64_t root : node.intsOr("tree_roots")) forest.roots.push_back(root);
  const int64_t splits = std::ssize(forest.nodes);
  const auto children = [&](const std::string& side, size_t TreeNode::*child) {
    const Tensor numbers = column(node, "nodes_" + side + "nodeids");
    const Tensor isLeaf = column(node, "nodes_" + side + "leafs");
    for (int64_t i = 0; i < splits; ++i)
      forest.nodes[i].*child = static_cast<size_t>(numbers.integerAt(i)) + (isLeaf.integerAt(i) != 0 ? splits : 0);
  };
  children("true", &TreeNode::whenTrue);
  children("false", &TreeNode::whenFalse);
  const Tensor modes = column(node, "nodes_modes");
  const Tensor members = column(node, "membership_values");
  for (int64_t i = 0, next = 0; i < splits; ++i) {
    using enum TreeNode::Test;
    TreeNode& split = forest.nodes[i];
    split.test = numbered(modes.integerAt(i), {LessEqual, Less, GreaterEqual, Greater, Equal, NotEqual, Member});
    while (split.test == Member && next < members.size() && !std::isnan(members.numberAt(next++)))
      split.members.push_back(members.numberAt(next - 1));
  }
  const Tensor targets = column(node, "leaf_targetids");
  const Tensor weights = column(node, "leaf_weights");
  for (int64_t i = 0; i < weights.size(); ++i)
    forest.nodes.push_back({.votes = {{targets.integerAt(i), weights.numberAt(i)}}});
  const char* transform =
      numbered(node.intOr("post_transform", 0), {"NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT"});
  return cast(transformedScores(votesOf(std::move(forest), call[0]), transform), call[0].dtype());
}

}  // namespace

void addTrees(OpRules& rules) {
  rules["ai.onnx.ml.TreeEnsembleRegressor"] = {regressor, {DType::Float32}};
  rules["ai.onnx.ml.TreeEnsembleClassifier"] = classifier(classify);
  rules["ai.onnx.ml.TreeEnsemble"] = {ensemble};
}

}  // namespace opscope::onnx
