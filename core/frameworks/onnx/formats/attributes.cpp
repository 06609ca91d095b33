#include "core/frameworks/onnx/formats/attributes.hpp"

namespace opscope::onnx {
namespace {

/// Early files leave the kind to be told from the field that is set.
AttributeKind kindOf(const schema::Attribute& stored) {
  using enum AttributeKind;
  if (stored.kind() != 0) return static_cast<AttributeKind>(stored.kind());
  if (stored.has_one_float()) return Float;
  if (stored.has_one_int()) return Int;
  if (stored.has_one_string()) return String;
  if (stored.has_one_tensor()) return Tensor;
  if (stored.floats_size() > 0) return Floats;
  if (stored.ints_size() > 0) return Ints;
  return stored.strings_size() > 0 ? Strings : Unstated;
}

Tensor valueOf(const Attribute& attribute) {
  const auto shapeFor = [&](const auto& items) { return attribute.isList ? Shape{std::ssize(items)} : Shape{}; };
  switch (attribute.kind) {
    case Attribute::Kind::Int: return Tensor::of(shapeFor(attribute.ints), attribute.ints);
    case Attribute::Kind::Float:
      return Tensor::of(shapeFor(attribute.floats), attribute.floats).converted(DType::Float32);
    case Attribute::Kind::String: return Tensor::ofStrings(shapeFor(attribute.strings), attribute.strings);
    default: return {};
  }
}

}  // namespace

std::optional<Attribute> readAttribute(schema::Attribute& stored, TensorReader& tensors) {
  const std::string& name = stored.name();
  Attribute held{.name = name, .kind = Attribute::Kind::Tensor};
  switch (kindOf(stored)) {
    case AttributeKind::Float: return Attribute::ofFloat(name, stored.one_float());
    case AttributeKind::Int: return Attribute::ofInt(name, stored.one_int());
    case AttributeKind::String: return Attribute::ofString(name, stored.one_string());
    case AttributeKind::Floats: return Attribute::ofFloats(name, {stored.floats().begin(), stored.floats().end()});
    case AttributeKind::Ints: return Attribute::ofInts(name, {stored.ints().begin(), stored.ints().end()});
    case AttributeKind::Strings: return Attribute::ofStrings(name, {stored.strings().begin(), stored.strings().end()});
    case AttributeKind::Tensor: held.tensors = {tensors.tensor(*stored.mutable_one_tensor())}; return held;
    case AttributeKind::SparseTensor: held.tensors = {tensors.tensor(*stored.mutable_one_sparse())}; return held;
    case AttributeKind::Tensors:
      held.isList = true;
      for (schema::Tensor& tensor : *stored.mutable_tensors()) held.tensors.push_back(tensors.tensor(tensor));
      return held;
    default: return std::nullopt;
  }
}

std::optional<Node> readConstantNode(schema::Node& stored, TensorReader& tensors) {
  if (stored.attributes_size() != 1 || stored.outputs_size() != 1 || stored.inputs_size() != 0) return std::nullopt;
  schema::Attribute& value = *stored.mutable_attributes(0);
  if (value.has_one_tensor()) return tensors.constant(*value.mutable_one_tensor());
  if (value.has_one_sparse()) return tensors.constant(*value.mutable_one_sparse());
  if (value.tensors_size() > 0) return std::nullopt;
  const std::optional<Attribute> attribute = readAttribute(value, tensors);
  const Tensor tensor = attribute ? valueOf(*attribute) : Tensor();
  if (!tensor) return std::nullopt;
  return Node{.op = "Const", .outputs = {{.dtype = tensor.dtype(), .shape = tensor.shape()}}, .value = tensor};
}

}  // namespace opscope::onnx
