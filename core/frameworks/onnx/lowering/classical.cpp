// Linear models, and the ops that prepare features.
#include "core/frameworks/onnx/lowering/classical.hpp"

#include <cmath>
#include <numbers>

#include "core/program/ops/search.hpp"

namespace opscope::onnx {
namespace {

using ops::ReduceKind;
using ops::UnaryKind;

Expr floatsOf(const Expr& x) { return cast(x, DType::Float32); }

/// Omitted where the node lacks the attribute.
Expr listed(const Call& call, std::initializer_list<std::string_view> attributes, DType as) {
  const Tensor values = listedValues(call.node, attributes);
  return values ? cast(call[0].constant(values), as) : Expr();
}

/// Winitzki's approximation of the inverse error function, which ONNX Runtime uses too.
Expr probit(const Expr& probabilities) {
  constexpr double kShape = 0.147;
  const Expr x = probabilities * 2 - 1;
  const Expr logarithm = unary(UnaryKind::Log, x * x * -1 + 1);
  const Expr offset = logarithm / 2 + 2 / (std::numbers::pi * kShape);
  const Expr size = unary(UnaryKind::Sqrt, unary(UnaryKind::Sqrt, offset * offset - logarithm / kShape) - offset);
  return unary(UnaryKind::Sign, x) * size * std::numbers::sqrt2;
}

Expr linearScores(const Call& call, int64_t count) {
  const Expr weights = reshape(listed(call, {"coefficients"}, DType::Float32), {count, -1});
  return plusAny(matMul(asRows(floatsOf(call[0])), weights, false, true), listed(call, {"intercepts"}, DType::Float32));
}

Results linearClassifier(const Call& call) {
  const Tensor intercepts = listedValues(call.node, {"intercepts"});
  const int64_t count = intercepts ? intercepts.size() : labelsOf(call.node).size();
  const Expr scores = linearScores(call, count);
  if (count > 1) return decideAmongMany(call.node, scores);
  // One score is always a margin, yet is given as if it were a probability.
  return {decideBetweenTwo(call.node, scores, false)[0], concat({scores * -1 + 1, scores}, 1)};
}

Results scaler(const Call& call) {
  const Expr offset = listed(call, {"offset"}, DType::Float32);
  return timesAny(offset ? floatsOf(call[0]) - offset : floatsOf(call[0]), listed(call, {"scale"}, DType::Float32));
}

Results normalizer(const Call& call) {
  const Expr x = floatsOf(call[0]);
  const std::string kind = call.node.stringOr("norm", "MAX");
  Expr norm = reduce(ReduceKind::Max, x, {-1});
  if (kind == "L1") norm = reduce(ReduceKind::Sum, unary(UnaryKind::Abs, x), {-1});
  if (kind == "L2") norm = unary(UnaryKind::Sqrt, reduce(ReduceKind::Sum, x * x, {-1}));
  return x / select(equal(norm, x.like(0)), x.like(1), norm);
}

/// Here a NaN equals a NaN.
Expr matches(const Expr& x, const Expr& keys) {
  if (!isFloating(x.dtype())) return equal(x, keys);
  return binary(ops::BinaryKind::LogicalOr, equal(x, keys),
                both(unary(UnaryKind::IsNan, x), unary(UnaryKind::IsNan, keys)));
}

Results imputer(const Call& call) {
  const Expr x = call[0];
  const double missing = call.node.floatOr(isFloating(x.dtype()) ? "replaced_value_float" : "replaced_value_int64", 0);
  return select(matches(x, x.like(missing)), listed(call, {"imputed_value_floats", "imputed_value_int64s"}, x.dtype()),
                x);
}

Results oneHotEncoder(const Call& call) {
  const Expr x = call[0].dtype() == DType::String ? call[0] : cast(call[0], DType::Int64);
  return floatsOf(equal(expandDims(x, -1), listed(call, {"cats_int64s", "cats_strings"}, x.dtype())));
}

Tensor defaultOf(const Node& node, DType type) {
  if (const Tensor stated = listedValues(node, {"default_tensor"})) return stated;
  if (type == DType::String) return Tensor::ofStrings({1}, {node.stringOr("default_string", "_Unused")});
  if (isFloating(type)) return Tensor::of<double>({1}, {node.floatOr("default_float", -0.0)}).converted(type);
  return Tensor::of<int64_t>({1}, {node.intOr("default_int64", -1)}).converted(type);
}

Expr lookedUp(const Call& call, const Tensor& keys, const Tensor& values) {
  if (!keys || !values || keys.size() != values.size()) fail("it needs as many values as keys. Export the model again");
  const Expr x = call[0];
  const Expr found = cast(matches(expandDims(x, -1), cast(x.constant(keys), x.dtype())), DType::Int32);
  // The default stands last, and wins only where no key does.
  const Expr candidates = concat({found * 2, slice(found, -1, 0, 1) * 0 + 1}, -1);
  const Expr table = concat({x.constant(values), x.constant(defaultOf(call.node, values.dtype()))}, 0);
  return gather(table, compute(ops::ArgExtreme(true), {candidates, x.ints({-1})}), 0);
}

Results labelEncoder(const Call& call) {
  return lookedUp(call, listedValues(call.node, {"keys_int64s", "keys_floats", "keys_strings", "keys_tensor"}),
                  listedValues(call.node, {"values_int64s", "values_floats", "values_strings", "values_tensor"}));
}

Results categoryMapper(const Call& call) {
  const Tensor strings = listedValues(call.node, {"cats_strings"});
  const Tensor numbers = listedValues(call.node, {"cats_int64s"});
  return call[0].dtype() == DType::String ? lookedUp(call, strings, numbers) : lookedUp(call, numbers, strings);
}

Results featureVectorizer(const Call& call) {
  const Shape widths = call.node.intsOr("inputdimensions");
  Exprs parts;
  for (size_t i = 0; i < widths.size(); ++i) {
    const Expr rows = slice(floatsOf(flattened(asRows(call[i]), 1)), 1, 0, widths[i]);
    parts.push_back(pad(rows, {0, 0, 0, widths[i] - rows.dim(1)}));
  }
  return concat(parts, 1);
}

}  // namespace

Tensor listedValues(const Node& node, std::initializer_list<std::string_view> attributes) {
  for (const std::string_view name : attributes) {
    const Attribute* list = node.attribute(name);
    if (list == nullptr) continue;
    if (!list->tensors.empty()) return list->tensors[0].reshaped({list->tensors[0].size()});
    if (!list->strings.empty()) return Tensor::ofStrings({std::ssize(list->strings)}, list->strings);
    if (!list->ints.empty()) return Tensor::of({std::ssize(list->ints)}, list->ints);
    if (!list->floats.empty()) return Tensor::of({std::ssize(list->floats)}, list->floats).converted(DType::Float32);
  }
  return {};
}

Expr asRows(const Expr& x) { return x.rank() == 1 ? expandDims(x, 0) : x; }

Expr transformedScores(const Expr& scores, const std::string& transform) {
  if (transform == "NONE") return scores;
  if (transform == "LOGISTIC") return unary(UnaryKind::Sigmoid, scores);
  if (transform == "SOFTMAX") return softmax(scores);
  if (transform == "PROBIT") return probit(scores);
  if (transform != "SOFTMAX_ZERO") fail("it has the unknown post_transform '{}'", transform);
  return softmax(select(unary(UnaryKind::Abs, scores) <= scores.like(1e-7), scores.like(-INFINITY), scores));
}

Tensor labelsOf(const Node& node) {
  Tensor labels = listedValues(node, {"classlabels_strings", "classlabels_ints", "classlabels_int64s"});
  if (!labels) fail("it names no classes. Export the model again");
  return labels;
}

Expr labelsAt(const Node& node, const Expr& places) { return gather(places.constant(labelsOf(node)), places, 0); }

Results decideBetweenTwo(const Node& node, const Expr& score, bool isProbability) {
  const Expr place = cast(score.like(isProbability ? 0.5 : 0) < squeeze(score, {1}), DType::Int32);
  const Expr pair = concat({score * -1 + (isProbability ? 1 : 0), score}, 1);
  const bool isSquashed = !isProbability && node.stringOr("post_transform", "NONE") == "LOGISTIC";
  return {labelsAt(node, place), floatsOf(isSquashed ? unary(UnaryKind::Sigmoid, pair) : pair)};
}

Results decideAmongMany(const Node& node, const Expr& scores) {
  return {labelsAt(node, compute(ops::ArgExtreme(true), {scores, scores.ints({1})})),
          floatsOf(transformedScores(scores, node.stringOr("post_transform", "NONE")))};
}

OpRule classifier(std::function<Results(const Call&)> lower) {
  return {.lower = std::move(lower), .types = {DType::Float32}, .firstType = [](const Call& call) {
            return labelsOf(call.node).dtype();
          }};
}

void addClassicalMl(OpRules& rules) {
  const std::vector<DType> floats{DType::Float32};
  rules["ai.onnx.ml.LinearClassifier"] = classifier(linearClassifier);
  rules["ai.onnx.ml.LinearRegressor"] = {[](const Call& call) {
                                           return transformedScores(linearScores(call, call.node.intOr("targets", 1)),
                                                                    call.node.stringOr("post_transform", "NONE"));
                                         },
                                         floats};
  rules["ai.onnx.ml.Scaler"] = {scaler};
  rules["ai.onnx.ml.Normalizer"] = {normalizer};
  rules["ai.onnx.ml.Imputer"] = {imputer};
  rules["ai.onnx.ml.Binarizer"] = {[](const Call& call) {
    return cast(call[0].like(call.node.floatOr("threshold", 0)) < call[0], call[0].dtype());
  }};
  rules["ai.onnx.ml.OneHotEncoder"] = {oneHotEncoder};
  rules["ai.onnx.ml.LabelEncoder"] = {labelEncoder};
  rules["ai.onnx.ml.CategoryMapper"] = {categoryMapper};
  rules["ai.onnx.ml.FeatureVectorizer"] = {featureVectorizer, floats};
  rules["ai.onnx.ml.ArrayFeatureExtractor"] = {
      [](const Call& call) { return gather(asRows(call[0]), reshape(call[1], {-1}), -1); }};
  // No tensor holds maps, so the scores stay a matrix whose columns are in the order of the labels.
  rules["ai.onnx.ml.ZipMap"] = {[](const Call& call) { return call[0]; }};
}

}  // namespace opscope::onnx
