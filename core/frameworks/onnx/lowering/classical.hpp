#pragma once

#include "core/frameworks/onnx/lowering/rule.hpp"

// What the ops of ai.onnx.ml share.
namespace opscope::onnx {

/// The first of these attributes that the node has, as a vector. Absent where it has none.
Tensor listedValues(const Node& node, std::initializer_list<std::string_view> attributes);
/// [rows, features], where a vector is one row.
Expr asRows(const Expr& x);
/// Scores [rows, classes] after the transform of that name.
Expr transformedScores(const Expr& scores, const std::string& transform);
/// A classifier's labels at those places.
Expr labelsAt(const Node& node, const Expr& places);
Tensor labelsOf(const Node& node);

/// A classifier's two results from one score [rows, 1] for two classes. The score is the second class's probability,
/// or else its margin.
Results decideBetweenTwo(const Node& node, const Expr& score, bool isProbability);
Results decideAmongMany(const Node& node, const Expr& scores);

/// For a rule whose first result is a classifier's label.
OpRule classifier(std::function<Results(const Call&)> lower);

}  // namespace opscope::onnx
