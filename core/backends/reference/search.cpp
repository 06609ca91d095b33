#include "core/program/ops/search.hpp"

#include <cmath>
#include <map>
#include <numeric>

#include "core/backends/reference/elements.hpp"

namespace opscope::reference {
namespace {

void findExtreme(const ops::ArgExtreme& op, Inputs inputs, Outputs outputs) {
  const Wide x(inputs[0]);
  const Lines lines(inputs[0].shape(), normalizeAxis(inputs[1].integerAt(0), inputs[0].rank()));
  const double sign = op.largest ? 1 : -1;
  auto* out = outputs[0].data<int32_t>();
  for (int64_t line = 0; line < lines.count; ++line) {
    const double* first = x.at + lines.at(line, 0);
    int32_t best = 0;
    for (int32_t i = 1; i < lines.length; ++i) {
      if (sign * first[i * lines.step] > sign * first[best * lines.step]) best = i;
    }
    out[line] = best;
  }
}

void topK(const ops::TopK& /*op*/, Inputs inputs, Outputs outputs) {
  if (outputs[0].size() == 0) return;
  const Wide x(inputs[0]);
  const int64_t length = inputs[0].shape().back();
  const int64_t k = outputs[0].shape().back();
  std::vector<int32_t> order(length);
  for (int64_t row = 0; row * k < outputs[0].size(); ++row) {
    // NaN counts as the largest, so that the order is total.
    const auto rankOf = [values = x.at + row * length](int32_t i) {
      return std::pair(std::isnan(values[i]) ? -HUGE_VAL : -values[i], i);
    };
    std::iota(order.begin(), order.end(), 0);
    std::partial_sort(order.begin(), order.begin() + k, order.end(),
                      [&](int32_t a, int32_t b) { return rankOf(a) < rankOf(b); });
    std::copy_n(order.begin(), k, outputs[1].data<int32_t>() + row * k);
    for (int64_t i = 0; i < k; ++i) copyElements(inputs[0], row * length + order[i], outputs[0], row * k + i);
  }
}

void accumulate(const ops::Cumulative& op, Inputs inputs, Outputs outputs) {
  Tensor result = inputs[0].converted(DType::Float64).clone();
  auto* values = result.data<double>();
  const Lines lines(result.shape(), normalizeAxis(inputs[1].integerAt(0), result.rank()));
  for (int64_t line = 0; line < lines.count; ++line) {
    double total = op.product ? 1 : 0;
    for (int64_t i = 0; i < lines.length; ++i) {
      double& value = values[lines.at(line, op.reverse ? lines.length - 1 - i : i)];
      const double next = op.product ? total * value : total + value;
      value = op.exclusive ? total : next;
      total = next;
    }
  }
  store(result, outputs[0]);
}

void where(const ops::Where& /*op*/, Inputs inputs, Outputs outputs) {
  const Tensor flags = inputs[0].converted(DType::Bool).converted(DType::UInt8);
  const std::span<const uint8_t> isSet = flags.values<uint8_t>();
  outputs[0] = Tensor(DType::Int32, {std::ranges::count(isSet, 1), std::ssize(flags.shape())});
  auto* out = outputs[0].data<int32_t>();
  Cursor cursor(flags.shape(), stridesOf(flags.shape()));
  for (int64_t i = 0; i < flags.size(); ++i, cursor.advance()) {
    if (isSet[i] == 0) continue;
    for (const int64_t index : cursor.index()) *out++ = static_cast<int32_t>(index);
  }
}

/// Equal for equal elements.
std::string keyOf(const Tensor& x, int64_t place) {
  if (x.dtype() == DType::String) return x.strings()[place];
  if (isFloating(x.dtype()) && x.numberAt(place) == 0) return {};  // whatever its sign
  const size_t width = elementSize(x.dtype());
  return {reinterpret_cast<const char*>(x.bytes()) + place * width, width};
}

void unique(const ops::Unique& /*op*/, Inputs inputs, Outputs outputs) {
  const Tensor& x = inputs[0];
  const size_t axis = normalizeAxis(inputs[1].integerAt(0), x.rank());
  const Lines lines(x.shape(), axis);
  outputs[1] = Tensor(DType::Int32, {lines.length});
  std::map<std::vector<std::string>, int32_t> seen;
  std::vector<int64_t> firsts;
  for (int64_t i = 0; i < lines.length; ++i) {
    std::vector<std::string> slice(lines.count);
    for (int64_t line = 0; line < lines.count; ++line) slice[line] = keyOf(x, lines.at(line, i));
    const auto [entry, isNew] = seen.try_emplace(std::move(slice), static_cast<int32_t>(seen.size()));
    if (isNew) firsts.push_back(i);
    outputs[1].data<int32_t>()[i] = entry->second;
  }
  Shape shape = x.shape();
  shape[axis] = std::ssize(firsts);
  outputs[0] = Tensor(x.dtype(), shape);
  const Lines kept(shape, axis);
  for (int64_t line = 0; line < kept.count; ++line) {
    for (int64_t i = 0; i < kept.length; ++i) copyElements(x, lines.at(line, firsts[i]), outputs[0], kept.at(line, i));
  }
}

void searchSorted(const ops::SearchSorted& op, Inputs inputs, Outputs outputs) {
  const Wide sorted(inputs[0]);
  const Wide values(inputs[1]);
  const int64_t length = inputs[0].shape().back();
  for (int64_t i = 0; i < outputs[0].size(); ++i) {
    const double* row = sorted.at + i / inputs[1].shape().back() * length;
    const double* place = op.upper ? std::upper_bound(row, row + length, values.at[i])
                                   : std::lower_bound(row, row + length, values.at[i]);
    outputs[0].data<int32_t>()[i] = static_cast<int32_t>(place - row);
  }
}

void countBins(const ops::Bincount& op, Inputs inputs, Outputs outputs) {
  const std::vector<int64_t> values = inputs[0].integers();
  const int64_t bins = outputs[0].shape().back();
  Tensor result(DType::Float64, outputs[0].shape());
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    if (values[i] >= bins) continue;
    const int64_t row = inputs[0].rank() == 2 ? i / inputs[0].dim(1) : 0;
    double& bin = result.data<double>()[row * bins + checkedIndex(values[i], bins)];
    const double weight = inputs[2].size() == 0 ? 1 : inputs[2].numberAt(i);
    bin = op.binary ? 1 : bin + weight;
  }
  store(result, outputs[0]);
}

}  // namespace

void addSearch(KernelTable& table) {
  table.add(findExtreme);
  table.add(topK);
  table.add(accumulate);
  table.add(where);
  table.add(unique);
  table.add(searchSorted);
  table.add(countBins);
}

}  // namespace opscope::reference
