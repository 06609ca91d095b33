#pragma once

#include <algorithm>

#include "core/frameworks/tfjs/targets/traits/traits.hpp"

namespace opscope::tfjs {

using Numbers = std::vector<int64_t>;

/// The traits of one node while they are gathered, and what most of them are read from.
class TraitList {
 public:
  explicit TraitList(const NodeView& node);

  void add(std::string_view name, TraitValue value) { traits.push_back({name, value}); }
  /// A size or a count, where -1 is one that is not known. All from `most` on are one class.
  void addCount(std::string_view name, int64_t count, int64_t most);
  /// Shaders read four elements at a time, so they differ by the largest of 1, 2 and 4 that divides a size.
  void addDivisor(std::string_view name, int64_t size);
  void addEither(std::string_view name, std::optional<bool> isSo, const char* yes, const char* no);

  /// The input that the op works on, which is mostly the first.
  const Fact& operand() const { return view.input(operandIndex); }
  /// The elements of a small constant input.
  std::optional<Numbers> integers(size_t input) const;
  std::optional<double> number(size_t input) const;

  const NodeView& view;
  const Node& node;
  size_t operandIndex = 0;
  Traits traits;
};

/// -1 where it is not known, and 1 where the tensor has no such axis. A negative axis counts from the end.
int64_t sizeOf(const Fact& fact, int64_t axis);
/// -1 where it is not known.
int64_t rankOf(const Fact& fact);

using TraitAdder = void (*)(TraitList& list);

/// Some ops, and what tells their calls apart beyond types, shapes and attributes.
struct OpTraits {
  std::vector<std::string_view> ops;
  TraitAdder add;
};

std::vector<OpTraits> mathTraits();
std::vector<OpTraits> movementTraits();
std::vector<OpTraits> windowTraits();

/// Of the axes that a node names in a tensor of that rank. Nothing stands for axes that are not constant.
void addAxisTraits(TraitList& list, const std::optional<Numbers>& axes, int64_t rank);

}  // namespace opscope::tfjs
