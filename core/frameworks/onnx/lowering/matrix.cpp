#include "core/program/ops/matrix.hpp"

#include <algorithm>
#include <cmath>

#include "core/frameworks/onnx/lowering/activations.hpp"
#include "core/frameworks/onnx/lowering/rule.hpp"

namespace opscope::onnx {
namespace {

Results gemm(const Call& call) {
  const Node& node = call.node;
  Expr y =
      matMul(call[0], call[1], node.boolOr("transA", false), node.boolOr("transB", false)) * node.floatOr("alpha", 1);
  if (call.optional(2) && node.floatOr("beta", 1) != 0) y = y + call[2] * node.floatOr("beta", 1);
  if (node.attribute("activation") == nullptr) return y;
  return activate(requiredActivation(node.stringOr("activation", ""), call.number("activation_alpha"),
                                     call.number("activation_beta")),
                  y);
}

Results fusedMatMul(const Call& call) {
  const auto operand = [&](size_t index, const std::string& letter) {
    Expr x = call[index];
    if (call.node.boolOr("transBatch" + letter, false)) x = moveAxis(x, 0, -2);
    return call.node.boolOr("trans" + letter, false) && x.rank() > 1 ? moveAxis(x, -1, -2) : x;
  };
  return product(operand(0, "A"), operand(1, "B")) * call.node.floatOr("alpha", 1);
}

/// Without an arrow, the result has the letters that come once, in order.
Results einsum(const Call& call) {
  std::string equation = call.node.stringOr("equation", "");
  std::erase(equation, ' ');
  if (equation.find("->") == std::string::npos) {
    std::string result = equation.find("...") != std::string::npos ? "->..." : "->";
    for (char letter = 'A'; letter <= 'z'; ++letter) {
      if (std::ranges::count(equation, letter) == 1) result += letter;
    }
    equation += result;
  }
  return compute(ops::Einsum(equation), call.inputs);
}

/// By elimination, which overwrites the matrix.
double determinantOf(std::span<double> matrix, int64_t size) {
  const auto row = [&](int64_t index) { return matrix.subspan(index * size, size); };
  double determinant = 1;
  for (int64_t k = 0; k < size && determinant != 0; ++k) {
    int64_t pivot = k;
    for (int64_t i = k + 1; i < size; ++i) pivot = std::abs(row(i)[k]) > std::abs(row(pivot)[k]) ? i : pivot;
    if (pivot != k) std::ranges::swap_ranges(row(k), row(pivot));
    determinant *= pivot != k ? -row(k)[k] : row(k)[k];
    for (int64_t i = k + 1; i < size && determinant != 0; ++i) {
      const double factor = row(i)[k] / row(k)[k];
      for (int64_t j = k; j < size; ++j) row(i)[j] -= factor * row(k)[j];
    }
  }
  return determinant;
}

Results determinant(const Call& call) {
  Tensor matrices = call[0].tensor().converted(DType::Float64).clone();
  const int64_t size = call[0].dim(-1);
  if (call[0].dim(-2) != size) fail("{} holds no square matrices", shapeText(matrices.shape()));
  Tensor result(DType::Float64, {matrices.shape().begin(), matrices.shape().end() - 2});
  for (int64_t i = 0; i < result.size(); ++i)
    result.data<double>()[i] = determinantOf(matrices.values<double>().subspan(i * size * size, size * size), size);
  return cast(call[0].constant(result), call[0].dtype());
}

}  // namespace

Expr product(const Expr& a, const Expr& b) {
  if (b.rank() == 1) return squeeze(product(a, expandDims(b, 1)), {-1});
  // Where the other is one matrix, a vector is only a batch of no axes, and the rank need not be known.
  if (!a.knownShape() && b.rank() == 2) return squeeze(matMul(expandDims(a, 0), b), {0});
  return a.rank() == 1 ? squeeze(matMul(expandDims(a, 0), b), {-2}) : matMul(a, b);
}

void addMatrix(OpRules& rules) {
  rules["MatMul"] = {[](const Call& call) { return product(call[0], call[1]); }};
  rules["Gemm"] = rules["com.microsoft.FusedGemm"] = {gemm};
  rules["com.microsoft.FusedMatMul"] = rules["com.microsoft.TransposeMatMul"] = {fusedMatMul};
  rules["Einsum"] = {einsum};
  rules["Det"] = {determinant};
}

}  // namespace opscope::onnx
