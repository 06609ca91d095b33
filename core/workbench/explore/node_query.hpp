#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/tensor/shape.hpp"

// The language of the search box, which docs/graph.md describes.
namespace opscope {

/// Sizes to look for in a shape.
struct ShapePattern {
  static constexpr int64_t kAnySize = -2;

  Shape sizes;
  bool isWhole = false;  ///< otherwise they may stand anywhere in the shape, in a row

  bool matches(const Shape& shape) const;
};

/// One word of a query. A node must meet all of them.
struct QueryTerm {
  enum class Field : uint8_t { NameOrOp, Name, Op, Sizes, Dtype, Verdict, Fails, Backend, Is };

  Field field = Field::NameOrOp;
  bool isNegated = false;
  std::string regex;               ///< in the place of `words`
  std::vector<std::string> words;  ///< any one will do; spelled out in full where the field has a fixed set
  ShapePattern shape;              ///< for Field::Sizes
};

/// Throws with the cause and the remedy. Regular expressions are found, but not checked.
std::vector<QueryTerm> parseQuery(std::string_view text);

}  // namespace opscope
