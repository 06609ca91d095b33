#include "core/frameworks/keras/formats/options.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/tensor/error.hpp"
#include "core/tensor/limits.hpp"

namespace opscope::keras {
namespace {

bool isLeftOut(std::string_view key) {
  return key.ends_with("_initializer") || key.ends_with("_regularizer") || key.ends_with("_constraint") ||
         key == "name" || key == "trainable" || key == "seed" || key == "module" || key == "registered_name" ||
         key == "build_config" || key == "shared_object_id" || key == "layers" || key == "input_layers" ||
         key == "output_layers";
}

void addLeaves(const Json& value, std::vector<const Json*>& leaves) {
  const Json& plain = unwrapped(value);
  if (!plain.is_array()) return leaves.push_back(&plain);
  for (const Json& item : plain) addLeaves(item, leaves);
}

/// Nothing for a list of mixed kinds.
std::optional<Attribute> listAttribute(std::string name, const Json& list) {
  std::vector<const Json*> leaves;
  addLeaves(list, leaves);
  const auto all = [&](const auto& test) {
    return std::ranges::all_of(leaves, [&](const Json* leaf) { return test(*leaf); });
  };
  Attribute attribute{.name = std::move(name), .isList = true};
  if (all([](const Json& leaf) { return leaf.is_number_integer() || leaf.is_null(); })) {
    attribute.kind = Attribute::Kind::Int;
    for (const Json* leaf : leaves) attribute.ints.push_back(leaf->is_null() ? -1 : leaf->get<int64_t>());
  } else if (all([](const Json& leaf) { return leaf.is_number(); })) {
    attribute.kind = Attribute::Kind::Float;
    for (const Json* leaf : leaves) attribute.floats.push_back(leaf->get<double>());
  } else if (all([](const Json& leaf) { return leaf.is_string(); })) {
    attribute.kind = Attribute::Kind::String;
    for (const Json* leaf : leaves) attribute.strings.push_back(leaf->get<std::string>());
  } else {
    return std::nullopt;
  }
  return attribute;
}

void addOption(const std::string& name, const Json& stored, Node& node) {
  const Json& value = unwrapped(stored);
  std::vector<Attribute>& attributes = node.attributes;
  const Json& inner = memberOf(value, "config");
  if (value.is_boolean()) attributes.push_back(Attribute::ofBool(name, value.get<bool>()));
  if (value.is_number_integer()) attributes.push_back(Attribute::ofInt(name, value.get<int64_t>()));
  if (value.is_number_float()) attributes.push_back(Attribute::ofFloat(name, value.get<double>()));
  if (value.is_string()) attributes.push_back(Attribute::ofString(name, textOf(value)));
  if (value.is_array()) {
    if (std::optional<Attribute> list = listAttribute(name, value)) attributes.push_back(std::move(*list));
  } else if (name.ends_with("dtype") && inner.is_object()) {
    addOption(name, memberOf(inner, "name"), node);
  } else if (inner.is_string()) {
    addOption(name, inner, node);  // a function, by its name
  } else if (value.is_object() && memberOf(value, "class_name") != "__keras_tensor__") {
    addOption(name, memberOf(value, "class_name"), node);
    addOptions(inner.is_object() ? inner : value, name + '.', node);
  }
}

}  // namespace

Json parseDescription(std::string_view text) {
  const auto checkDepth = [](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    if (depth > limits().nesting)
      fail("it is nested deeper than the limit of {}. If that is intended, raise --max-nesting", limits().nesting);
    return true;
  };
  try {
    return Json::parse(text, checkDepth);
  } catch (const Json::exception& error) {
    const std::string_view reason = error.what();
    fail("its description is truncated or damaged JSON:{}. Download or save it again",
         reason.substr(reason.find(']') + 1, 200));
  }
}

const Json& memberOf(const Json& object, const char* key) {
  static const Json kNull;
  const auto found = object.find(key);
  return found == object.end() ? kNull : *found;
}

std::string textOf(const Json& value) { return value.is_string() ? value.get<std::string>() : std::string(); }

const Json& unwrapped(const Json& value) {
  const Json& kind = memberOf(value, "class_name");
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): like memberOf, it points into the caller's document
  if (kind != "__tuple__" && kind != "__numpy__" && kind != "__tensor__") return value;
  return value.contains("items") ? memberOf(value, "items") : memberOf(memberOf(value, "config"), "value");
}

void addOptions(const Json& options, const std::string& prefix, Node& node) {
  constexpr size_t kLongestPrefix = 200;  // each option repeats it
  if (!options.is_object() || prefix.size() > kLongestPrefix) return;
  for (const auto& entry : options.items()) {
    if (!isLeftOut(entry.key())) addOption(prefix + entry.key(), entry.value(), node);
  }
}

Tensor constantOf(const Json& value) {
  Shape shape;
  for (const Json* level = &unwrapped(value); level->is_array() && !level->empty(); level = &unwrapped(level->front()))
    shape.push_back(std::ssize(*level));
  std::vector<const Json*> leaves;
  addLeaves(value, leaves);
  if (!std::ranges::all_of(leaves, &Json::is_number) || elementCount(shape) != std::ssize(leaves)) return {};
  Tensor tensor(DType::Float64, shape);
  std::ranges::transform(leaves, tensor.data<double>(), [](const Json* leaf) { return leaf->get<double>(); });
  return tensor.converted(DType::Float32);
}

}  // namespace opscope::keras
