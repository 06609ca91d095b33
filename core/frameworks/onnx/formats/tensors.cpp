#include "core/frameworks/onnx/formats/tensors.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <filesystem>

#include "core/formats/impostors.hpp"
#include "core/formats/protobuf.hpp"
#include "core/formats/reading.hpp"
#include "core/frameworks/onnx/element_types.hpp"
#include "core/frameworks/onnx/nodes.hpp"
#include "core/tensor/limits.hpp"

namespace opscope::onnx {
namespace {

std::string elementName(int32_t number) {
  const ElementType* type = elementTypeNumbered(number);
  return type != nullptr ? std::string(type->name) : fmt::format("type {}", number);
}

std::string typeText(const schema::Type& type) {
  if (type.has_sequence()) return "seq(" + typeText(type.sequence().item()) + ')';
  if (type.has_maybe()) return "optional(" + typeText(type.maybe().item()) + ')';
  if (type.has_map()) return "map(" + elementName(type.map().key()) + ',' + typeText(type.map().value()) + ')';
  if (type.has_sparse()) return "sparse_tensor(" + elementName(type.sparse().element()) + ')';
  return "tensor(" + elementName(type.tensor().element()) + ')';
}

void declareElement(int32_t number, DeclaredTensor& declared) {
  const ElementType* type = elementTypeNumbered(number);
  if (type != nullptr) declared.dtype = type->dtype;
  if (number != 0 && (type == nullptr || type->bits > 0)) declared.exactType = elementName(number);
}

void declareShape(const schema::Type::Sizes& sizes, DeclaredTensor& declared) {
  checkRank(sizes.sizes_size());
  Shape& shape = declared.shape.emplace();
  for (const schema::Type::Size& size : sizes.sizes()) {
    shape.push_back(size.has_number() ? std::max<int64_t>(size.number(), -1) : -1);
    if (size.has_number() || size.name().empty()) continue;
    declared.sizeNames.resize(sizes.sizes_size());
    declared.sizeNames[shape.size() - 1] = size.name();
  }
}

template <typename Sizes>
Shape shapeOf(const Sizes& sizes) {
  checkRank(sizes.size());
  Shape shape(sizes.begin(), sizes.end());
  elementCount(shape);  // refuses negative and overflowing sizes
  return shape;
}

const ElementType& typeOf(const schema::Tensor& stored) {
  const ElementType* type = elementTypeNumbered(stored.type());
  if (type == nullptr || type->dtype == DType::Unknown)
    fail("its elements are of {}, which opscope does not read. Export it as float", elementName(stored.type()));
  return *type;
}

Blob owning(std::string bytes) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  return {std::as_bytes(std::span(*owner)), owner};
}

/// The low `width` bytes of each number.
template <typename Numbers>
Blob packed(const Numbers& numbers, size_t width) {
  width = std::min(width, sizeof(*numbers.data()));
  std::string bytes(numbers.size() * width, '\0');
  for (int i = 0; i < numbers.size(); ++i) std::memcpy(&bytes[i * width], numbers.data() + i, width);
  return owning(std::move(bytes));
}

Blob inlineBytes(schema::Tensor& stored, const ElementType& type) {
  if (!stored.raw().empty()) return owning(std::move(*stored.mutable_raw()));
  const size_t width = type.bits > 0 ? 1 : elementSize(type.dtype);
  if (type.bits > 0) return packed(stored.small_numbers(), width);
  switch (type.dtype) {
    case DType::Float32:
    case DType::Complex64: return packed(stored.floats(), width);
    case DType::Float64: return packed(stored.doubles(), width);
    case DType::Int64: return packed(stored.longs(), width);
    case DType::UInt32:
    case DType::UInt64: return packed(stored.unsigned_numbers(), width);
    default: return packed(stored.small_numbers(), width);
  }
}

/// Several elements share a byte, the first in its lowest bits.
Tensor unpacked(const Blob& blob, const ElementType& type, const Shape& shape) {
  const int64_t perByte = 8 / type.bits;
  const int64_t count = elementCount(shape);
  if (std::ssize(blob.bytes) != count / perByte + (count % perByte != 0 ? 1 : 0))
    fail("{} bytes do not hold {} of {}. Export the model again", blob.bytes.size(), shapeText(shape), type.name);
  std::vector<float> values(size_t{1} << type.bits);
  for (size_t code = 0; code < values.size(); ++code) values[code] = narrowValue(type, static_cast<uint8_t>(code));
  const Tensor table = Tensor::of({std::ssize(values)}, values).converted(type.dtype);
  const size_t width = elementSize(type.dtype);
  Tensor result(type.dtype, shape);
  for (int64_t i = 0; i < count; ++i) {
    const size_t code = std::to_integer<size_t>(blob.bytes[i / perByte] >> (i % perByte * type.bits)) % values.size();
    std::memcpy(result.bytes() + i * width, table.bytes() + code * width, width);
  }
  return result;
}

std::string externalEntry(const schema::Tensor& stored, std::string_view key) {
  const auto found = std::ranges::find(stored.external(), key, &schema::Entry::key);
  return found == stored.external().end() ? "" : found->value();
}

std::optional<size_t> externalNumber(const schema::Tensor& stored, std::string_view key) {
  const std::string text = externalEntry(stored, key);
  if (text.empty()) return std::nullopt;
  size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size())
    fail("the {} of its external data, '{}', is no count of bytes. Export the model again", key, text);
  return number;
}

std::string missingFileText(const schema::Tensor& stored) {
  return fmt::format("its external data file '{}' is missing. Copy it into the model's folder",
                     externalEntry(stored, "location"));
}

/// The flat place of one stored element. The indices hold it, or a row of coordinates.
int64_t sparsePlace(const Tensor& indices, int64_t row, const Shape& shape) {
  const Shape sizes = indices.rank() == 2 ? shape : Shape{elementCount(shape)};
  int64_t place = 0;
  for (int64_t axis = 0; axis < std::ssize(sizes); ++axis) {
    const int64_t index = indices.integerAt(row * std::ssize(sizes) + axis);
    if (index < 0 || index >= sizes[axis]) fail("a sparse index lies outside {}. Export it again", shapeText(shape));
    place = place * sizes[axis] + index;
  }
  return place;
}

}  // namespace

DeclaredTensor declaredTensor(const schema::Declaration& declaration) {
  DeclaredTensor declared{.name = declaration.name()};
  const schema::Type& outer = declaration.type();
  const schema::Type& type = outer.has_maybe() ? outer.maybe().item() : outer;
  const schema::Type::OfTensor& tensor = type.has_sparse() ? type.sparse() : type.tensor();
  declareElement(tensor.element(), declared);
  if (tensor.has_shape()) declareShape(tensor.shape(), declared);
  if (type.has_sequence()) declared.dtype = DType::List;
  if (outer.has_sequence() || outer.has_maybe() || outer.has_map() || outer.has_sparse()) {
    declared.exactType = typeText(outer);
    declared.unparsed = protobuf::serialise(declaration);
  }
  return declared;
}

Node TensorReader::constant(schema::Tensor& stored) {
  return within("the weight", stored.name(), [&] {
    Node node{.name = stored.name(), .op = "Const"};
    DeclaredTensor& declared = node.outputs.emplace_back(DeclaredTensor{.name = stored.name()});
    declared.shape = shapeOf(stored.sizes());
    declareElement(stored.type(), declared);
    if (stored.is_external() != 0) node.set(Attribute::ofString(kExternalFile, externalEntry(stored, "location")));
    if (stored.is_external() != 0 && !externalBytes(stored)) {
      node.set(Attribute::ofString(kUnreadable, missingFileText(stored)));
    } else {
      node.value = tensor(stored);
    }
    return node;
  });
}

Node TensorReader::constant(schema::SparseTensor& stored) {
  const std::string& name = stored.values().name();
  Node node = within("the weight", name, [&] { return makeConstant(name, tensor(stored)); });
  node.attributes.clear();
  node.outputs[0].name = name;
  return node;
}

Tensor TensorReader::tensor(schema::Tensor& stored) {
  const ElementType& type = typeOf(stored);
  const Shape shape = shapeOf(stored.sizes());
  if (type.dtype == DType::String) {
    if (stored.strings_size() != elementCount(shape)) fail("its strings do not fill {}", shapeText(shape));
    return Tensor::ofStrings(shape, {stored.strings().begin(), stored.strings().end()});
  }
  const std::optional<Blob> blob = stored.is_external() != 0 ? externalBytes(stored) : inlineBytes(stored, type);
  if (!blob) throw Error(missingFileText(stored));
  Tensor result = type.bits > 0 ? unpacked(*blob, type, shape) : tensorIn(*blob, type.dtype, shape);
  // Any number of tensors may name the same external bytes.
  if (result.bytes() != blob->bytes.data()) countUnpacked(result.byteSize());
  return result;
}

Tensor TensorReader::tensor(schema::SparseTensor& stored) {
  const Tensor values = tensor(*stored.mutable_values());
  const Tensor indices = tensor(*stored.mutable_indices());
  const Shape shape = shapeOf(stored.sizes());
  const size_t width = elementSize(values.dtype());
  if (width == 0) fail("it is a sparse tensor of strings, which opscope does not read. Store it dense");
  countUnpacked(checkedByteSize(values.dtype(), shape));
  Tensor dense(values.dtype(), shape);
  for (int64_t row = 0; row < values.size(); ++row)
    std::memcpy(dense.bytes() + sparsePlace(indices, row, shape) * width, values.bytes() + row * width, width);
  return dense;
}

std::optional<Blob> TensorReader::externalBytes(const schema::Tensor& stored) {
  std::string path = externalEntry(stored, "location");
  std::ranges::replace(path, '\\', '/');  // as exporters on Windows write it
  const std::filesystem::path plain = std::filesystem::path(path).lexically_normal();
  if (plain.is_absolute() || (!plain.empty() && *plain.begin() == "..")) failOutsideFolder(path);
  const auto [entry, isNew] = files_.try_emplace(plain.string());
  std::optional<Blob>& file = entry->second;
  if (isNew && folder_ != nullptr && folder_->contains(entry->first)) file = folder_->read(entry->first);
  if (!file) return std::nullopt;

  const size_t size = file->bytes.size();
  const size_t offset = externalNumber(stored, "offset").value_or(0);
  const ElementType& type = typeOf(stored);
  const size_t whole = checkedByteSize(type.bits > 0 ? DType::UInt8 : type.dtype, shapeOf(stored.sizes()));
  const size_t length = externalNumber(stored, "length").value_or(type.bits > 0 ? (whole * type.bits + 7) / 8 : whole);
  if (offset > size || length > size - offset) {
    if (const auto impostor = describeImpostor(*file)) fail("its external data file '{}' is {}", path, *impostor);
    fail("its external data file '{}' is truncated: it has only {} bytes. Download or export it again", path, size);
  }
  return Blob{file->bytes.subspan(offset, length), file->owner};
}

void TensorReader::countUnpacked(size_t bytes) {
  unpackedBytes_ += bytes;
  if (std::cmp_greater(unpackedBytes_, limits().unpackedBytes)) {
    fail("the weights unpack to more than {} MB. If that is intended, raise --max-unpacked-mb",
         limits().unpackedBytes >> 20);
  }
}

std::vector<std::string> TensorReader::missingFiles() const {
  std::vector<std::string> paths;
  for (const auto& [path, file] : files_) {
    if (!file) paths.push_back(path);
  }
  return paths;
}

}  // namespace opscope::onnx
