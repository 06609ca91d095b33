// Einsum, products of matrices, bands and diagonals, out of plain products and masks.
#include <algorithm>
#include <array>
#include <numeric>
#include <span>

#include "core/frameworks/tensorflow/repair/rule.hpp"
#include "core/frameworks/tensorflow/repair/sizes.hpp"

namespace opscope::rewrite {
namespace {

/// A tensor with a letter for each axis.
struct Term {
  Shaped value;
  std::string axes;
};

bool has(const std::string& axes, char letter) { return axes.find(letter) != std::string::npos; }

std::string thoseOf(std::string axes, const std::function<bool(char)>& keep) {
  std::erase_if(axes, [&](char letter) { return !keep(letter); });
  return axes;
}

/// The diagonals of the last two axes.
Shaped diagonalsOf(Shaped x, const Size& length) {
  Sketch& sketch = *x.elements.sketch;
  const size_t rank = x.sizes.size();
  x.elements = gather(x.around(rank - 2, rank), placesIn(sketch, length) * (x.sizes.back().in(sketch) + 1), 1);
  x.sizes.pop_back();
  x.sizes.back() = length;
  return x;
}

/// Takes the diagonal of each letter that comes twice.
Term withoutRepeats(Term term) {
  for (size_t first = 0; first < term.axes.size();) {
    const size_t second = term.axes.find(term.axes[first], first + 1);
    if (second == std::string::npos) {
      ++first;
      continue;
    }
    std::vector<int64_t> order(term.axes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_partition(order, [&](size_t axis) { return axis != first && axis != second; });
    term.value.permute(order);
    term.value = diagonalsOf(term.value, term.value.sizes.back());
    const char letter = term.axes[first];
    term.axes.erase(second, 1).erase(first, 1).push_back(letter);
  }
  return term;
}

/// Sums over the axes that `wanted` lacks, and puts the rest in its order.
Shaped arranged(Term term, const std::string& wanted) {
  Shaped& x = term.value;
  std::vector<int64_t> order;
  for (const char letter : wanted + thoseOf(term.axes, [&](char own) { return !has(wanted, own); }))
    order.push_back(static_cast<int64_t>(term.axes.find(letter)));
  x.permute(order);
  if (order.size() == wanted.size()) return x;
  const Expr rows =
      reshaped(x.elements, {merged(x.sizes, 0, wanted.size()), merged(x.sizes, wanted.size(), order.size())});
  x.sizes.resize(wanted.size());
  return {reduce("Sum", rows, rows.sketch->ints({1})), x.sizes};
}

Sizes someOf(const Sizes& sizes, size_t first, size_t count) {
  const auto some = std::span(sizes).subspan(first, count);
  return {some.begin(), some.end()};
}

/// Keeps `batchAxes` axes, makes rows of the next `rowAxes`, and columns of the rest.
Expr asMatrices(const Shaped& x, size_t batchAxes, size_t rowAxes) {
  Sizes sizes = someOf(x.sizes, 0, batchAxes);
  sizes.push_back(merged(x.sizes, batchAxes, batchAxes + rowAxes));
  sizes.push_back(merged(x.sizes, batchAxes + rowAxes, x.sizes.size()));
  return reshaped(x.elements, sizes);
}

/// `left` is [batch, rows, inner], and `right` [batch, inner, columns], each of several axes.
Expr productOf(const Shaped& left, const Shaped& right, size_t batchAxes, size_t rowAxes, size_t innerAxes) {
  const Expr a = asMatrices(left, batchAxes, rowAxes);
  const bool isDotProduct = merged(left.sizes, batchAxes, batchAxes + rowAxes).is(1) &&
                            merged(right.sizes, batchAxes + innerAxes, right.sizes.size()).is(1);
  if (!isDotProduct)
    return binary(batchAxes == 0 ? "MatMul" : "BatchMatMulV2", a, asMatrices(right, batchAxes, innerAxes));
  return reduce("Sum", a * asMatrices(right, batchAxes, 0), a.sketch->ints({static_cast<int64_t>(batchAxes) + 1}));
}

Term multiplied(const Term& a, const Term& b, const std::string& result) {
  const std::string batch = thoseOf(a.axes, [&](char letter) { return has(b.axes, letter) && has(result, letter); });
  const std::string inner = thoseOf(a.axes, [&](char letter) { return has(b.axes, letter) && !has(result, letter); });
  const std::string rows = thoseOf(a.axes, [&](char letter) { return !has(b.axes, letter) && has(result, letter); });
  const std::string columns = thoseOf(b.axes, [&](char letter) { return !has(a.axes, letter) && has(result, letter); });
  const Shaped left = arranged(a, batch + rows + inner);
  const Shaped right = arranged(b, batch + inner + columns);
  const Expr product = productOf(left, right, batch.size(), rows.size(), inner.size());
  Sizes sizes = broadcast(*product.sketch, someOf(left.sizes, 0, batch.size()), someOf(right.sizes, 0, batch.size()));
  std::ranges::copy(someOf(left.sizes, batch.size(), rows.size()), std::back_inserter(sizes));
  std::ranges::copy(someOf(right.sizes, batch.size() + inner.size(), columns.size()), std::back_inserter(sizes));
  return {{product, sizes}, batch + rows + columns};
}

/// Gives the axes behind "..." digits for letters, counted from the right.
std::string spelledOut(std::string axes, size_t hidden) {
  const size_t dots = axes.find("...");
  return dots == std::string::npos
             ? axes
             : axes.replace(dots, 3, std::string("9876543210").substr(10 - std::min<size_t>(hidden, 10)));
}

Results einsum(Sketch& sketch) {
  const std::string equation = thoseOf(sketch.node.stringOr("equation", ""), [](char letter) { return letter != ' '; });
  const size_t arrow = equation.find("->");
  if (arrow == std::string::npos || sketch.node.inputs.size() > 2) return {};
  std::vector<Term> terms;
  size_t mostHidden = 0;
  for (size_t start = 0; start <= arrow;) {
    const std::string axes = equation.substr(start, std::min(equation.find(',', start), arrow) - start);
    start += axes.size() + 1;
    const Shaped operand = shapedInput(sketch, terms.size());
    const size_t hidden = has(axes, '.') ? operand.sizes.size() + 3 - axes.size() : 0;
    mostHidden = std::max(mostHidden, hidden);
    const Term term{operand, spelledOut(axes, hidden)};
    if (term.axes.size() != operand.sizes.size()) return {};
    terms.push_back(withoutRepeats(term));
  }
  const std::string result = spelledOut(equation.substr(arrow + 2), mostHidden);
  return arranged(terms.size() == 1 ? terms[0] : multiplied(terms[0], terms[1], result), result).tensor();
}

/// The names of the attributes that transpose the node's two operands.
std::array<const char*, 2> flipsOf(const Node& node) {
  if (node.op == "MatMul") return {"transpose_a", "transpose_b"};
  return {"adj_x", "adj_y"};
}

Results transposeFirst(Sketch& sketch) {
  std::vector<Expr> operands = sketch.inputs();
  std::vector<Attribute> changes;
  for (size_t i = 0; i < 2; ++i) {
    const char* flip = flipsOf(sketch.node).at(i);
    if (!sketch.node.boolOr(flip, false)) continue;
    std::vector<int64_t> order(inputSizes(sketch, i).size());
    if (order.size() < 2 || operands[i].dtype == DType::Complex64) return {};
    std::iota(order.begin(), order.end(), 0);
    std::swap(order[order.size() - 2], order.back());
    operands[i] = transpose(operands[i], order);
    changes.push_back(Attribute::ofBool(flip, false));
  }
  return changes.empty() ? Results() : redone(sketch, operands, changes);
}

/// Where all the batch shares one matrix, that need not be repeated.
Results multiplyAllRows(Sketch& sketch) {
  Shaped a = shapedInput(sketch, 0);
  const Sizes b = inputSizes(sketch, 1);
  if (a.sizes.size() < 3 || b.size() < 2 || !merged(b, 0, b.size() - 2).is(1) || sketch.node.boolOr("adj_x", false))
    return {};
  const Expr rows = asMatrices(a, 0, a.sizes.size() - 1);
  const Expr product = redone(sketch, {rows, reshaped(sketch.input(1), someOf(b, b.size() - 2, 2))}).at(0);
  a.sizes.back() = b[b.size() - (sketch.node.boolOr("adj_y", false) ? 2 : 1)];
  return reshaped(product, widened(a.sizes, b.size()));
}

Results multiplyInOneBatch(Sketch& sketch) {
  std::array operands{shapedInput(sketch, 0), shapedInput(sketch, 1)};
  if (std::min(operands[0].sizes.size(), operands[1].sizes.size()) < 2) return {};
  const auto batchOf = [](const Shaped& x) { return someOf(x.sizes, 0, x.sizes.size() - 2); };
  const Sizes batch = broadcast(sketch, batchOf(operands[0]), batchOf(operands[1]));
  if (batch.empty()) return {};
  Sizes result = batch;
  std::vector<Expr> inputs;
  for (size_t i = 0; i < operands.size(); ++i) {
    Sizes spread = batch;
    spread.insert(spread.end(), operands[i].sizes.end() - 2, operands[i].sizes.end());
    operands[i].spreadTo(spread);
    inputs.push_back(operands[i].around(batch.size(), batch.size() + 1));
    const bool givesItsRows = (i == 0) != sketch.node.boolOr(flipsOf(sketch.node).at(i), false);
    result.push_back(spread[batch.size() + (givesItsRows ? 0 : 1)]);
  }
  return reshaped(redone(sketch, inputs).at(0), result);
}

/// For each element of a matrix, how far below the diagonal it lies.
Expr depthsBelowDiagonal(Expr rows, Expr columns) { return reshape(countTo(rows), {-1, 1}) - countTo(columns); }

/// Whether the node leaves out the input that names its diagonals, or names only the main one.
bool hasMainDiagonal(const Sketch& sketch, size_t index) {
  return index >= sketch.node.inputs.size() || std::ranges::all_of(constantIntegers(sketch, index), std::logical_not());
}

/// Matrices of those sizes with the rows of `diagonals` on their diagonals, and `rest` elsewhere.
Expr onDiagonals(Shaped diagonals, const Size& rows, const Size& columns, Expr rest) {
  Sketch& sketch = *rest.sketch;
  diagonals.sizes.emplace(rows.number() > columns.number() ? diagonals.sizes.end() - 1 : diagonals.sizes.end());
  return select(compare("Equal", depthsBelowDiagonal(rows.in(sketch), columns.in(sketch)), 0), diagonals.tensor(),
                rest);
}

Results makeDiagonals(Sketch& sketch) {
  const Shaped x = shapedInput(sketch, 0);
  if (x.sizes.empty() || !hasMainDiagonal(sketch, 1)) return {};
  const Size side = x.sizes.back();
  if (sketch.node.inputs.size() == 1) return onDiagonals(x, side, side, sketch.number(0, x.elements.dtype));
  const auto sizeAt = [&](size_t index) {
    const int64_t given = constantIntegers(sketch, index).at(0);
    return given < 0 ? side : Size{given};
  };
  return onDiagonals(x, sizeAt(2), sizeAt(3), sketch.input(4));
}

Results setDiagonals(Sketch& sketch) {
  const Sizes sizes = inputSizes(sketch, 0);
  if (sizes.size() < 2 || !hasMainDiagonal(sketch, 2)) return {};
  return onDiagonals(shapedInput(sketch, 1), sizes[sizes.size() - 2], sizes.back(), sketch.input(0));
}

Results takeDiagonals(Sketch& sketch) {
  Shaped x = shapedInput(sketch, 0);
  const size_t rank = x.sizes.size();
  if (rank < 2 || !hasMainDiagonal(sketch, 1)) return {};
  const Size length{std::min(x.sizes[rank - 2].number(), x.sizes.back().number())};
  return diagonalsOf(x, length).tensor();
}

Results bandPart(Sketch& sketch) {
  if (!sketch.rank(0)) return {};
  const auto rank = static_cast<int64_t>(*sketch.rank(0));
  const Expr x = sketch.input(0);
  const Expr below = depthsBelowDiagonal(sizeOf(x, rank - 2), sizeOf(x, rank - 1));
  // A negative limit keeps the whole triangle.
  const auto isWithin = [](Expr distance, Expr limit) {
    return real(compare("LessEqual", (distance - limit) * real(compare("GreaterEqual", limit, 0)), 0));
  };
  const Expr mask = isWithin(below, real(sketch.input(1))) * isWithin(0 - below, real(sketch.input(2)));
  return select(compare("Greater", mask, 0), x, sketch.number(0, x.dtype));
}

}  // namespace

Rules matrixRules() {
  return {
      {{"Einsum"}, "as transposes and a matrix product", einsum},
      {{"BatchMatMul", "BatchMatMulV2"}, "on the rows of the whole batch", multiplyAllRows},
      {{"BatchMatMul", "BatchMatMulV2"}, "with one batch axis", multiplyInOneBatch},
      {{"MatMul", "BatchMatMul", "BatchMatMulV2"}, "after transposes of its own", transposeFirst},
      {{"MatrixBandPart"}, "as a mask", bandPart},
      {{"MatrixDiag", "MatrixDiagV2", "MatrixDiagV3"}, "as a mask", makeDiagonals},
      {{"MatrixSetDiag", "MatrixSetDiagV2", "MatrixSetDiagV3"}, "as a mask", setDiagonals},
      {{"MatrixDiagPart", "MatrixDiagPartV2", "MatrixDiagPartV3"}, "as a gather", takeDiagonals},
  };
}

}  // namespace opscope::rewrite
