#include "core/program/ops/matrix.hpp"

#include <algorithm>

#include "core/convert/simpler/simpler.hpp"
#include "core/program/ops/convolution.hpp"
#include "core/program/ops/search.hpp"

namespace opscope::convert {
namespace {

using namespace lowering;
using Labels = std::vector<size_t>;

bool has(const Labels& labels, size_t label) { return std::ranges::count(labels, label) > 0; }

Labels joinedLabels(std::initializer_list<Labels> groups) {
  Labels all;
  for (const Labels& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

/// An operand of an Einsum, with a label for each axis.
struct Term {
  Expr value;
  Labels labels;

  int64_t axisOf(size_t label) const { return std::ranges::find(labels, label) - labels.begin(); }

  Expr inOrder(const Labels& wanted) const {
    std::vector<int64_t> order(wanted.size());
    std::ranges::transform(wanted, order.begin(), [&](size_t label) { return axisOf(label); });
    return transpose(value, order);
  }

  Expr sizesOf(const Labels& group) const {
    Exprs sizes;
    for (const size_t label : group) sizes.push_back(sizeOf(value, axisOf(label)));
    return sizes.empty() ? value.ints({}) : concat(sizes, 0);
  }

  /// The shared axes stay as they are, so that they can broadcast.
  Expr asMatrices(const Labels& shared, const Labels& rows, const Labels& columns) const {
    const Expr ordered = inOrder(joinedLabels({shared, rows, columns}));
    if (rows.size() == 1 && columns.size() == 1) return ordered;
    const auto count = [&](const Labels& group) {
      Expr product = value.ints({1});
      for (const size_t label : group) product = product * sizeOf(value, axisOf(label));
      return product;
    };
    Exprs sizes{count(rows), count(columns)};
    if (!shared.empty()) sizes.insert(sizes.begin(), sizesOf(shared));
    return reshape(ordered, concat(sizes, 0));
  }

  /// Takes diagonals where a label repeats, and sums over the labels that are not needed.
  void keepOnly(const Labels& needed) {
    for (int64_t axis = std::ssize(labels) - 1; axis >= 0; --axis) {
      const int64_t first = axisOf(labels[axis]);
      if (first == axis && has(needed, labels[axis])) continue;
      if (first != axis) {
        const auto places = [&](int64_t along) {
          Shape shape(labels.size(), 1);
          shape[along] = -1;
          return reshape(countTo(sizeOf(value, along)), shape);
        };
        value = value * cast(equal(places(first), places(axis)), value.dtype());
      }
      value = reduce(ops::ReduceKind::Sum, value, {axis}, false);
      labels.erase(labels.begin() + axis);
    }
  }
};

Term contracted(Term a, Term b, const Labels& needed) {
  a.keepOnly(joinedLabels({needed, b.labels}));
  b.keepOnly(joinedLabels({needed, a.labels}));
  Labels shared;
  Labels rows;
  Labels summed;
  Labels columns;
  for (const size_t label : a.labels)
    (!has(b.labels, label) ? rows : has(needed, label) ? shared : summed).push_back(label);
  std::ranges::copy_if(b.labels, std::back_inserter(columns), [&](size_t label) { return !has(a.labels, label); });
  const Expr product = matMul(a.asMatrices(shared, rows, summed), b.asMatrices(shared, summed, columns));
  const Labels labels = joinedLabels({shared, rows, columns});
  if (rows.size() == 1 && columns.size() == 1) return {product, labels};
  Exprs sizes;
  if (!shared.empty()) sizes.push_back(slice(shapeOf(product), 0, 0, std::ssize(shared)));
  if (!rows.empty()) sizes.push_back(a.sizesOf(rows));
  if (!columns.empty()) sizes.push_back(b.sizesOf(columns));
  return {reshape(product, sizes.empty() ? product.ints({}) : concat(sizes, 0)), labels};
}

Expr einsum(const ops::Einsum& op, const Exprs& operands) {
  std::vector<Shape> ranks;
  for (const Expr& x : operands) ranks.emplace_back(x.rank(), 1);
  const ops::EinsumLabels labels = op.labels(ranks);
  Term result{operands[0], labels.inputs[0]};
  for (size_t i = 1; i < operands.size(); ++i) {
    Labels needed = labels.output;
    for (size_t later = i + 1; later < operands.size(); ++later) needed = joinedLabels({needed, labels.inputs[later]});
    result = contracted(result, {operands[i], labels.inputs[i]}, needed);
  }
  result.keepOnly(labels.output);
  return result.inOrder(labels.output);
}

/// By how much each element's column is beyond its row.
Expr offsetsFromDiagonal(const Expr& rows, const Expr& columns) {
  return countTo(columns) - expandDims(countTo(rows), 1);
}

Expr bandPart(const Exprs& operands) {
  const Expr& x = operands[0];
  const Expr offsets = offsetsFromDiagonal(sizeOf(x, -2), sizeOf(x, -1));
  const auto isWithin = [](const Expr& distances, const Expr& count) {
    const Expr most = reshape(cast(count, DType::Int32), Shape());
    return binary(ops::BinaryKind::LogicalOr, most < most.like(0), distances <= most);
  };
  return select(both(isWithin(offsets * -1, operands[1]), isWithin(offsets, operands[2])), x, x.like(0));
}

Expr diagonal(const Expr& x) {
  const int64_t count = std::min(x.dim(-2), x.dim(-1));
  const Expr flat = reshape(x, concat({slice(shapeOf(x), 0, 0, -2), x.ints({x.dim(-2) * x.dim(-1)})}, 0));
  return gather(flat, countTo(x.ints({count})) * static_cast<double>(x.dim(-1) + 1), x.rank() - 2);
}

Expr withDiagonal(const Exprs& operands) {
  const Expr& values = operands[0];
  const Expr rest = operands.size() > 1 ? operands[1] : values.like(0);
  const int64_t rows = operands.size() > 1 ? rest.dim(-2) : values.dim(-1);
  const int64_t columns = operands.size() > 1 ? rest.dim(-1) : rows;
  const Expr offsets = offsetsFromDiagonal(values.ints({rows}), values.ints({columns}));
  return select(equal(offsets, offsets.like(0)), expandDims(values, rows <= columns ? -1 : -2), rest);
}

Expr swapped(const Expr& x, bool isTransposed) { return isTransposed ? moveAxis(x, -1, -2) : x; }

/// The count of the sorted elements that come before each value.
Expr searchSorted(const ops::SearchSorted& op, const Expr& sorted, const Expr& values) {
  const Expr comesBefore = binary(op.upper ? ops::BinaryKind::LessEqual : ops::BinaryKind::Less, expandDims(sorted, -2),
                                  expandDims(values, -1));
  return reduce(ops::ReduceKind::Sum, cast(comesBefore, DType::Int32), {-1}, false);
}

}  // namespace

Exprs simplerMatrix(const OpView& view, const Exprs& operands) {
  if (const auto* op = view.as<ops::Einsum>()) return {einsum(*op, operands)};
  if (view.as<ops::BandPart>() != nullptr) return {bandPart(operands)};
  if (view.as<ops::Diagonal>() != nullptr) return {diagonal(operands[0])};
  if (view.as<ops::SetDiagonal>() != nullptr) return {withDiagonal(operands)};
  if (const auto* op = view.as<ops::SearchSorted>()) return {searchSorted(*op, operands[0], operands[1])};
  if (const auto* op = view.as<ops::MatMul>(); op != nullptr && (op->transposeA || op->transposeB))
    return {matMul(swapped(operands[0], op->transposeA), swapped(operands[1], op->transposeB))};
  return {};
}

}  // namespace opscope::convert
