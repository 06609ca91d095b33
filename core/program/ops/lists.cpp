#include "core/program/ops/lists.hpp"

#include <array>

#include "core/program/rules.hpp"

namespace opscope::ops {

std::string_view List::name() const {
  static constexpr std::array<std::string_view, 10> kNames{"ListLength",  "ListGet",    "ListGather", "ListStack",
                                                           "ListConcat",  "ListResize", "ListSet",    "ListScatter",
                                                           "ListUnstack", "ListSplit"};
  return kNames.at(static_cast<size_t>(kind));
}

std::vector<DType> List::outputTypes(std::span<const Fact> /*inputs*/) const {
  if (kind == ListKind::Length) return {DType::Int32};
  if (kind == ListKind::Concat) return {elementType, DType::Int32};
  return {kind >= ListKind::Resize ? DType::List : elementType};
}

Shapes List::outputShapes(std::span<const Fact> /*inputs*/) const {
  return kind == ListKind::Length ? oneShape({}) : std::nullopt;
}

}  // namespace opscope::ops
