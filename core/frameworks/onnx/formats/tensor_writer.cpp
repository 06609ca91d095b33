#include "core/frameworks/onnx/formats/tensor_writer.hpp"

#include <bit>
#include <cmath>
#include <unordered_map>

#include "core/formats/protobuf.hpp"
#include "core/frameworks/onnx/element_types.hpp"
#include "core/frameworks/onnx/formats/attributes.hpp"
#include "core/frameworks/onnx/nodes.hpp"
#include "core/tensor/error.hpp"

namespace opscope::onnx {
namespace {

/// So that a runtime can map each tensor into memory.
constexpr size_t kExternalAlignment = 4096;

/// A narrow type counts only while `dtype` is still its stand-in.
const ElementType* elementTypeFor(DType dtype, std::string_view exactType) {
  const ElementType* exact = elementTypeNamed(exactType);
  return exact != nullptr && exact->dtype == dtype ? exact : elementTypeOf(dtype);
}

const ElementType& requireType(DType dtype, std::string_view exactType = {}) {
  const ElementType* type = elementTypeFor(dtype, exactType);
  if (type == nullptr) fail("ONNX has no tensors of {}. Cast it to another type", dtypeName(dtype));
  return *type;
}

/// Tells the two zeros apart, and takes every NaN for the same.
uint32_t keyOf(float value) { return std::isnan(value) ? ~0U : std::bit_cast<uint32_t>(value); }

/// Several elements share a byte, the first in its lowest bits.
std::string packedNarrow(const Tensor& tensor, const ElementType& type) {
  std::unordered_map<uint32_t, uint8_t> codes;
  for (int code = 0; code < 1 << type.bits; ++code)
    codes[keyOf(narrowValue(type, static_cast<uint8_t>(code)))] = static_cast<uint8_t>(code);
  const int64_t perByte = 8 / type.bits;
  std::string bytes((tensor.size() + perByte - 1) / perByte, '\0');
  for (int64_t i = 0; i < tensor.size(); ++i) {
    const auto code = codes.find(keyOf(static_cast<float>(tensor.numberAt(i))));
    if (code == codes.end()) fail("{} is no value of {}. Give it a wider type", tensor.numberAt(i), type.name);
    bytes[i / perByte] = static_cast<char>(bytes[i / perByte] | code->second << (i % perByte * type.bits));
  }
  return bytes;
}

schema::Tensor storedTensor(const Tensor& tensor, std::string_view exactType = {}) {
  const ElementType& type = requireType(tensor.dtype(), exactType);
  schema::Tensor stored;
  stored.set_type(type.number);
  stored.mutable_sizes()->Add(tensor.shape().begin(), tensor.shape().end());
  if (type.dtype == DType::String) {
    for (const std::string& text : tensor.strings()) stored.add_strings(text);
  } else if (type.bits > 0) {
    stored.set_raw(packedNarrow(tensor, type));
  } else if (tensor.size() > 0) {
    stored.set_raw(tensor.bytes(), tensor.byteSize());
  }
  return stored;
}

void storeInts(const std::vector<int64_t>& values, bool isList, schema::Attribute& stored) {
  stored.set_kind(static_cast<int32_t>(isList ? AttributeKind::Ints : AttributeKind::Int));
  if (isList) return stored.mutable_ints()->Add(values.begin(), values.end());
  stored.set_one_int(values.at(0));
}

void storeFloats(const Attribute& attribute, schema::Attribute& stored) {
  stored.set_kind(static_cast<int32_t>(attribute.isList ? AttributeKind::Floats : AttributeKind::Float));
  if (!attribute.isList) return stored.set_one_float(static_cast<float>(attribute.floats.at(0)));
  for (const double value : attribute.floats) stored.add_floats(static_cast<float>(value));
}

void storeStrings(const Attribute& attribute, schema::Attribute& stored) {
  stored.set_kind(static_cast<int32_t>(attribute.isList ? AttributeKind::Strings : AttributeKind::String));
  if (!attribute.isList) return stored.set_one_string(attribute.strings.at(0));
  for (const std::string& text : attribute.strings) stored.add_strings(text);
}

void storeTensors(const Attribute& attribute, schema::Attribute& stored) {
  stored.set_kind(static_cast<int32_t>(attribute.isList ? AttributeKind::Tensors : AttributeKind::Tensor));
  for (const Tensor& tensor : attribute.tensors)
    *(attribute.isList ? stored.add_tensors() : stored.mutable_one_tensor()) = storedTensor(tensor);
}

std::vector<int64_t> typeNumbers(std::vector<int64_t> dtypes) {
  for (int64_t& dtype : dtypes) dtype = requireType(static_cast<DType>(dtype)).number;
  return dtypes;
}

}  // namespace

bool hasType(const DeclaredTensor& declared) {
  return !declared.unparsed.empty() || elementTypeFor(declared.dtype, declared.exactType) != nullptr;
}

schema::Declaration declarationOf(const DeclaredTensor& declared, const std::string& name) {
  auto declaration = protobuf::parse<schema::Declaration>(declared.unparsed);
  declaration.set_name(name);
  const ElementType* type = elementTypeFor(declared.dtype, declared.exactType);
  if (declaration.has_type() || type == nullptr) return declaration;
  schema::Type::OfTensor& tensor = *declaration.mutable_type()->mutable_tensor();
  tensor.set_element(type->number);
  if (!declared.shape) return declaration;
  schema::Type::Sizes& sizes = *tensor.mutable_shape();
  const bool hasNames = declared.sizeNames.size() == declared.shape->size();
  for (size_t axis = 0; axis < declared.shape->size(); ++axis) {
    schema::Type::Size& size = *sizes.add_sizes();
    if ((*declared.shape)[axis] >= 0) {
      size.set_number((*declared.shape)[axis]);
    } else if (hasNames && !declared.sizeNames[axis].empty()) {
      size.set_name(declared.sizeNames[axis]);
    }
  }
  return declaration;
}

schema::Tensor storedConstant(const Node& constant) {
  if (!constant.value) throw Error(constant.stringOr(kUnreadable, "it has no value. Export the model again"));
  return storedTensor(constant.value, constant.outputs.empty() ? "" : constant.outputs[0].exactType);
}

void moveOutside(schema::Tensor& stored, const std::string& fileName, std::string& data) {
  data.resize((data.size() + kExternalAlignment - 1) / kExternalAlignment * kExternalAlignment);
  const auto note = [&](const char* key, const std::string& value) {
    schema::Entry& entry = *stored.add_external();
    entry.set_key(key);
    entry.set_value(value);
  };
  note("location", fileName);
  note("offset", std::to_string(data.size()));
  note("length", std::to_string(stored.raw().size()));
  stored.set_is_external(1);
  const std::unique_ptr<std::string> elements(stored.release_raw());
  if (elements) data += *elements;
}

schema::Attribute storedAttribute(const Attribute& attribute) {
  schema::Attribute stored;
  stored.set_name(attribute.name);
  switch (attribute.kind) {
    case Attribute::Kind::Bool:
    case Attribute::Kind::Int: storeInts(attribute.ints, attribute.isList, stored); break;
    case Attribute::Kind::Type: storeInts(typeNumbers(attribute.ints), attribute.isList, stored); break;
    case Attribute::Kind::Float: storeFloats(attribute, stored); break;
    case Attribute::Kind::String: storeStrings(attribute, stored); break;
    case Attribute::Kind::Tensor: storeTensors(attribute, stored); break;
    default: fail("ONNX has no attribute of the kind of '{}'", attribute.name);
  }
  return stored;
}

}  // namespace opscope::onnx
