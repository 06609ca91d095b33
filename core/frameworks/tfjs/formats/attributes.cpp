#include "core/frameworks/tfjs/formats/attributes.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/formats/reading.hpp"
#include "core/frameworks/tensorflow/formats/data_types.hpp"

namespace opscope::tfjs {
namespace {

using Kind = Attribute::Kind;

constexpr std::pair<std::string_view, Kind> kKinds[] = {
    {"s", Kind::String},  {"i", Kind::Int},       {"f", Kind::Float},       {"b", Kind::Bool},
    {"type", Kind::Type}, {"shape", Kind::Shape}, {"tensor", Kind::Tensor}, {"func", Kind::Function}};

DType storedTypeOf(const Json& value) {
  const bool isName = value.is_string() && textOf(value).starts_with("DT_");
  return isName ? tensorflow::dtypeOfName(textOf(value)) : tensorflow::dtypeOfNumber(integerOf(value));
}

void append(Attribute& attribute, const Json& value) {
  switch (attribute.kind) {
    case Kind::String: attribute.strings.push_back(bytesOf(value)); break;
    case Kind::Float: attribute.floats.push_back(realOf(value)); break;
    case Kind::Type: attribute.ints.push_back(static_cast<int64_t>(typeOf(value))); break;
    case Kind::Shape: attribute.shapes.push_back(shapeOf(value)); break;
    case Kind::Tensor: attribute.tensors.push_back(inlineTensor(value)); break;
    case Kind::Function: attribute.strings.push_back(textOf(member(value, "name"))); break;
    default: attribute.ints.push_back(integerOf(value));
  }
}

/// A list of numbers that must have one for each element. TensorFlow's shorthand for repeats is not unfolded.
Tensor listedTensor(const Json& proto, const Shape& shape) {
  for (const char* field : {"floatVal", "doubleVal", "intVal", "int64Val", "boolVal"}) {
    const std::vector<Json>& items = itemsOf(member(proto, field));
    if (std::ssize(items) != elementCount(shape)) continue;
    std::vector<double> numbers;
    numbers.reserve(items.size());
    for (const Json& item : items) numbers.push_back(item.is_boolean() ? integerOf(item) : realOf(item));
    return Tensor::of(shape, numbers);
  }
  return {};
}

/// A cast to a smaller type wraps or rounds, so that type is kept. The wide ones mean what TF.js makes of them.
DType castTypeOf(const Json& value) {
  const DType stored = storedTypeOf(value);
  return stored == DType::Int64 || stored == DType::Float64 ? narrowed(stored) : stored;
}

}  // namespace

DType narrowed(DType dtype) {
  if (isInteger(dtype)) return DType::Int32;
  return isFloating(dtype) ? DType::Float32 : dtype;
}

DType typeOf(const Json& value) { return narrowed(storedTypeOf(value)); }

DeclaredShape shapeOf(const Json& shape) {
  if (shape.is_null() || integerOf(member(shape, "unknownRank")) != 0) return std::nullopt;
  Shape sizes;
  for (const Json& dim : itemsOf(member(shape, "dim")))
    sizes.push_back(std::max<int64_t>(integerOf(member(dim, "size")), -1));
  checkRank(sizes.size());
  return sizes;
}

Tensor inlineTensor(const Json& proto) {
  const DType stored = storedTypeOf(member(proto, "dtype"));
  const Shape shape = shapeOf(member(proto, "tensorShape")).value_or(Shape{});
  if (stored == DType::String) {
    std::vector<std::string> strings;
    for (const Json& item : itemsOf(member(proto, "stringVal"))) strings.push_back(bytesOf(item));
    return std::ssize(strings) == elementCount(shape) ? Tensor::ofStrings(shape, std::move(strings)) : Tensor();
  }
  if (elementSize(stored) == 0) return {};
  const auto content = std::make_shared<const std::string>(bytesOf(member(proto, "tensorContent")));
  const Tensor elements = content->empty() ? listedTensor(proto, shape)
                                           : tensorIn({std::as_bytes(std::span(*content)), content}, stored, shape);
  return elements ? elements.converted(narrowed(stored)) : elements;
}

Attribute readAttribute(const std::string& name, const Json& value) {
  const Json& list = member(value, "list");
  Attribute attribute{.name = name, .isList = !list.is_null()};
  for (const auto& [field, kind] : kKinds) {
    const Json& content = member(attribute.isList ? list : value, field);
    if (attribute.isList ? itemsOf(content).empty() : content.is_null()) continue;
    attribute.kind = kind;
    if (attribute.isList) {
      for (const Json& item : itemsOf(content)) append(attribute, item);
    } else {
      append(attribute, content);
      if (kind == Kind::Type && name == "DstT") attribute.ints = {static_cast<int64_t>(castTypeOf(content))};
    }
    break;
  }
  return attribute;
}

bool isModelledWhole(const Attribute& attribute, const Json& value) {
  switch (attribute.kind) {
    case Kind::None: return attribute.isList || value.empty();
    case Kind::Type: return std::ranges::count(attribute.ints, static_cast<int64_t>(DType::Unknown)) == 0;
    case Kind::Function: return !attribute.isList && member(member(value, "func"), "attr").empty();
    case Kind::Tensor: return false;
    default: return true;
  }
}

}  // namespace opscope::tfjs
