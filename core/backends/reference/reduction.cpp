#include "core/program/ops/reduction.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/backends/reference/kernels.hpp"

namespace opscope::reference {
namespace {

using ops::ReduceKind;

double identityOf(ReduceKind kind) {
  if (kind == ReduceKind::Max) return -std::numeric_limits<double>::infinity();
  if (kind == ReduceKind::Min) return std::numeric_limits<double>::infinity();
  return kind == ReduceKind::Prod || kind == ReduceKind::All ? 1 : 0;
}

double combine(ReduceKind kind, double total, double value) {
  switch (kind) {
    case ReduceKind::Max: return std::isnan(value) ? value : std::max(total, value);
    case ReduceKind::Min: return std::isnan(value) ? value : std::min(total, value);
    case ReduceKind::Prod: return total * value;
    case ReduceKind::All: return value != 0 ? total : 0;
    case ReduceKind::Any: return value != 0 ? 1 : total;
    default: return total + value;
  }
}

void reduce(const ops::Reduce& op, Inputs inputs, Outputs outputs) {
  const Tensor input = inputs[0].converted(DType::Float64);
  const std::vector<bool> isReduced = ops::Reduce::reducedAxes(input.rank(), inputs[1]);
  Shape kept = input.shape();
  for (size_t axis = 0; axis < kept.size(); ++axis) kept[axis] = isReduced[axis] ? 1 : kept[axis];

  Tensor result(DType::Float64, kept);
  const std::span<double> totals = result.values<double>();
  std::ranges::fill(totals, identityOf(op.kind));
  Cursor cursor(input.shape(), broadcastStrides(kept, input.shape()));
  for (const double value : input.values<double>()) {
    totals[cursor.offset()] = combine(op.kind, totals[cursor.offset()], value);
    cursor.advance();
  }
  if (op.kind == ReduceKind::Mean) {
    for (double& total : totals) total /= static_cast<double>(input.size()) / static_cast<double>(result.size());
  }
  store(result, outputs[0]);
}

void softmax(const ops::Softmax& op, Inputs inputs, Outputs outputs) {
  Tensor result = inputs[0].converted(DType::Float64).clone();
  const int64_t length = result.shape().back();
  for (int64_t start = 0; start < result.size(); start += length) {
    const std::span<double> row = result.values<double>().subspan(start, length);
    const double largest = std::ranges::max(row);
    double sum = 0;
    for (const double value : row) sum += std::exp(value - largest);
    for (double& value : row) value = op.logarithm ? value - largest - std::log(sum) : std::exp(value - largest) / sum;
  }
  store(result, outputs[0]);
}

}  // namespace

void addReduction(KernelTable& table) {
  table.add(reduce);
  table.add(softmax);
}

}  // namespace opscope::reference
