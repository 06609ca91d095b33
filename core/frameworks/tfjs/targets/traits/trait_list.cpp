#include "core/frameworks/tfjs/targets/traits/trait_list.hpp"

#include <numeric>

namespace opscope::tfjs {
namespace {

constexpr int64_t kMostElementsRead = 64;
constexpr size_t kUsualTraitCount = 48;

size_t operandIndexOf(std::string_view op) {
  if (op == "Conv2DBackpropInput" || op == "SparseToDense") return 2;
  const bool isSecond =
      op == "Split" || op == "Concat" || op == "Fill" || op == "ScatterNd" || op.starts_with("Select");
  return isSecond ? 1 : 0;
}

bool isSmallConstant(const Fact& fact) {
  return fact.constant && fact.shape && elementCount(*fact.shape) <= kMostElementsRead;
}

}  // namespace

TraitList::TraitList(const NodeView& node)
    : view(node), node(node.node()), operandIndex(operandIndexOf(node.node().op)) {
  traits.reserve(kUsualTraitCount);
}

void TraitList::addCount(std::string_view name, int64_t count, int64_t most) {
  add(name, count < 0 ? TraitValue(1, static_cast<float>(most)) : TraitValue(std::min(count, most)));
}

void TraitList::addDivisor(std::string_view name, int64_t size) {
  add(name, size < 0 ? TraitValue(1, 4) : TraitValue(std::gcd(size, int64_t{4})));
}

void TraitList::addEither(std::string_view name, std::optional<bool> isSo, const char* yes, const char* no) {
  if (!isSo) return add(name, {});
  add(name, *isSo ? yes : no);
}

std::optional<Numbers> TraitList::integers(size_t input) const {
  const Fact& fact = view.input(input);
  if (!isSmallConstant(fact) || !isInteger(fact.dtype)) return std::nullopt;
  return fact.constant.tensor().integers();
}

std::optional<double> TraitList::number(size_t input) const {
  const Fact& fact = view.input(input);
  const bool isNumber = isInteger(fact.dtype) || isFloating(fact.dtype) || fact.dtype == DType::Bool;
  if (!isSmallConstant(fact) || !isNumber || elementCount(*fact.shape) == 0) return std::nullopt;
  return fact.constant.tensor().numberAt(0);
}

int64_t rankOf(const Fact& fact) { return fact.knownShape() ? std::ssize(*fact.knownShape()) : -1; }

int64_t sizeOf(const Fact& fact, int64_t axis) {
  const int64_t rank = rankOf(fact);
  if (rank < 0) return -1;
  return axis < -rank || axis >= rank ? 1 : (*fact.knownShape())[axis < 0 ? axis + rank : axis];
}

void addAxisTraits(TraitList& list, const std::optional<Numbers>& axes, int64_t rank) {
  list.addCount("axis-count", axes ? std::ssize(*axes) : -1, 3);
  if (axes && axes->empty()) return;
  list.addEither("axis-sign", axes ? std::optional(std::ranges::min(*axes) < 0) : std::nullopt, "negative", "positive");
  if (!axes || rank < 0) {
    list.add("axis-from-start", {0, 3});
    list.add("axis-from-end", axes == Numbers{-1} ? TraitValue(int64_t{0}) : TraitValue(0, 3));
    list.add("axis-order", axes && axes->size() == 1 ? "rising" : TraitValue());
    return;
  }
  Numbers places = *axes;
  for (int64_t& place : places)
    place = std::clamp<int64_t>(place < 0 ? place + rank : place, 0, std::max(rank - 1, 0L));
  const int64_t first = std::ranges::min(places);
  list.addCount("axis-from-start", first, 3);
  // How many other axes follow: none where the axes are the innermost.
  list.addCount("axis-from-end", std::max(rank - first - std::ssize(places), 0L), 3);
  list.add("axis-order", std::ranges::is_sorted(places) ? "rising" : "mixed");
}

}  // namespace opscope::tfjs
