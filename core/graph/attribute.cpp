#include "core/graph/attribute.hpp"

#include <fmt/core.h>

#include "core/tensor/text.hpp"

namespace opscope {

Attribute Attribute::ofBool(std::string name, bool value) {
  return {.name = std::move(name), .kind = Kind::Bool, .ints = {value ? 1 : 0}};
}

Attribute Attribute::ofInt(std::string name, int64_t value) {
  return {.name = std::move(name), .kind = Kind::Int, .ints = {value}};
}

Attribute Attribute::ofFloat(std::string name, double value) {
  return {.name = std::move(name), .kind = Kind::Float, .floats = {value}};
}

Attribute Attribute::ofString(std::string name, std::string value) {
  return {.name = std::move(name), .kind = Kind::String, .strings = {std::move(value)}};
}

Attribute Attribute::ofType(std::string name, DType value) {
  return {.name = std::move(name), .kind = Kind::Type, .ints = {static_cast<int64_t>(value)}};
}

Attribute Attribute::ofShape(std::string name, DeclaredShape value) {
  return {.name = std::move(name), .kind = Kind::Shape, .shapes = {std::move(value)}};
}

Attribute Attribute::ofFunction(std::string name, std::string function) {
  return {.name = std::move(name), .kind = Kind::Function, .strings = {std::move(function)}};
}

Attribute Attribute::ofInts(std::string name, std::vector<int64_t> values) {
  return {.name = std::move(name), .kind = Kind::Int, .isList = true, .ints = std::move(values)};
}

Attribute Attribute::ofFloats(std::string name, std::vector<double> values) {
  return {.name = std::move(name), .kind = Kind::Float, .isList = true, .floats = std::move(values)};
}

Attribute Attribute::ofStrings(std::string name, std::vector<std::string> values) {
  return {.name = std::move(name), .kind = Kind::String, .isList = true, .strings = std::move(values)};
}

std::string attributeText(const Attribute& attribute) {
  constexpr size_t kLongestString = 200;
  constexpr size_t kMostItems = 32;
  std::vector<std::string> items;
  for (const int64_t value : attribute.ints) {
    if (attribute.kind == Attribute::Kind::Bool) {
      items.emplace_back(value != 0 ? "true" : "false");
    } else if (attribute.kind == Attribute::Kind::Type) {
      items.emplace_back(dtypeName(static_cast<DType>(value)));
    } else {
      items.push_back(std::to_string(value));
    }
  }
  for (const double value : attribute.floats) items.push_back(fmt::format("{:.7g}", value));
  for (const std::string& text : attribute.strings) {
    items.push_back(text.size() > kLongestString ? fmt::format("({} bytes)", text.size()) : printable(text));
  }
  for (const DeclaredShape& shape : attribute.shapes) items.push_back(shape ? shapeText(*shape) : "unknown rank");
  for (const Tensor& tensor : attribute.tensors) {
    items.push_back(fmt::format("{} {}", dtypeName(tensor.dtype()), shapeText(tensor.shape())));
  }
  return attribute.isList ? "[" + abridged(items, kMostItems) + "]" : joined(items);
}

}  // namespace opscope
