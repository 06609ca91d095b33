#include "core/formats/graphdef/tensor_proto.hpp"

#include <algorithm>
#include <cstring>

#include "core/formats/graphdef/wire.hpp"
#include "core/formats/reading.hpp"
#include "core/formats/tensorflow/data_types.hpp"
#include "core/tensor/limits.hpp"

namespace opscope::graphdef {
namespace {

using wire::Field;
using wire::fieldOf;
using wire::Fields;

enum TensorField : uint8_t { kDtype = 1, kShape = 2, kContent = 4, kStrings = 8 };

/// The repeated field that lists the values of a type.
struct ValueList {
  uint64_t number;
  wire::Type type = wire::Type::Varint;
};

ValueList valueListOf(DType dtype) {
  switch (dtype) {
    case DType::Float32: return {5, wire::Type::Fixed32};
    case DType::Float64: return {6, wire::Type::Fixed64};
    case DType::Complex64: return {9, wire::Type::Fixed32};
    case DType::Int64: return {10};
    case DType::Bool: return {11};
    case DType::Float16:
    case DType::BFloat16: return {13};
    case DType::UInt32: return {16};
    case DType::UInt64: return {17};
    default: return {7};
  }
}

}  // namespace

Tensor unpackStrings(std::string_view content, const Shape& shape, size_t gap) {
  const int64_t count = elementCount(shape);
  std::string_view lengths = content;
  for (int64_t i = 0; i < count; ++i) wire::takeNumber(content);
  wire::takeBytes(content, gap);
  std::vector<std::string> strings(count);
  for (std::string& text : strings) text = wire::takeBytes(content, wire::takeNumber(lengths));
  return Tensor::ofStrings(shape, std::move(strings));
}

DeclaredShape shapeOf(std::string_view proto) {
  constexpr uint64_t kDim = 2;
  constexpr uint64_t kUnknownRank = 3;
  Shape shape;
  for (const Field& field : Fields(proto)) {
    if (field.number == kUnknownRank && field.bits != 0) return std::nullopt;
    if (field.number == kDim) shape.push_back(std::max<int64_t>(fieldOf(field.bytes, 1).integer(), -1));
    checkRank(shape.size());
  }
  return shape;
}

Tensor TensorReader::read(std::string_view proto) {
  const DType dtype = tensorflow::dtypeOfNumber(fieldOf(proto, kDtype).integer());
  const Shape shape = shapeOf(fieldOf(proto, kShape).bytes).value_or(Shape{});
  if (dtype == DType::String) return readStrings(proto, shape);
  if (elementSize(dtype) == 0) return {};
  const std::string_view content = fieldOf(proto, kContent).bytes;
  if (content.empty()) return readNumbers(proto, dtype, shape);
  if (content.size() != checkedByteSize(dtype, shape)) {
    fail("it has {} bytes, which do not make a {} tensor of {}. Export the model again", content.size(),
         dtypeName(dtype), shapeText(shape));
  }
  return tensorIn({std::as_bytes(std::span(content)), owner_}, dtype, shape);
}

Tensor TensorReader::readNumbers(std::string_view proto, DType dtype, const Shape& shape) {
  Tensor tensor(dtype, shape);
  const ValueList list = valueListOf(dtype);
  const size_t each = elementSize(dtype);
  const size_t width = dtype == DType::Complex64 ? each / 2 : each;
  const size_t total = tensor.byteSize();
  size_t listed = 0;
  for (const Field& field : Fields(proto)) {
    if (field.number != list.number) continue;
    wire::forEachNumber(field, list.type, [&](uint64_t bits) {
      if (listed == total) return;  // TensorFlow ignores the surplus too
      if (dtype == DType::Bool) bits = std::min<uint64_t>(bits, 1);
      std::memcpy(tensor.bytes() + listed, &bits, width);
      listed += width;
    });
  }
  listed -= listed % each;
  countRepeats(total - listed, 1);
  if (listed > 0 && listed < total) unfilled_.emplace_back(tensor, listed);
  return tensor;
}

Tensor TensorReader::readStrings(std::string_view proto, const Shape& shape) {
  const int64_t count = elementCount(shape);
  const std::string_view content = fieldOf(proto, kContent).bytes;
  if (!content.empty()) return unpackStrings(content, shape, 0);
  std::vector<std::string> strings;
  for (const Field& field : Fields(proto)) {
    if (field.number == kStrings && std::ssize(strings) < count) strings.emplace_back(field.bytes);
  }
  const std::string last = strings.empty() ? "" : strings.back();
  constexpr uint64_t kEagerWeight = 64;  // repeated strings cannot wait for `finish`, so they get a small share
  countRepeats(count - strings.size(), (sizeof(std::string) + last.size()) * kEagerWeight);
  strings.resize(count, last);
  return Tensor::ofStrings(shape, std::move(strings));
}

void TensorReader::countRepeats(uint64_t count, uint64_t bytesEach) {
  if (count > (static_cast<uint64_t>(limits().unpackedBytes) - repeatedBytes_) / bytesEach) {
    fail(
        "the constants that repeat one value unfold beyond the limit of {} MB. If that is intended, raise "
        "--max-unpacked-mb",
        limits().unpackedBytes >> 20);
  }
  repeatedBytes_ += count * bytesEach;
}

void TensorReader::finish(const std::stop_token& stop) {
  for (auto& [tensor, listed] : unfilled_) {
    checkStop(stop);
    const size_t each = elementSize(tensor.dtype());
    const std::span run(tensor.bytes() + listed - each, tensor.byteSize() - listed + each);
    if (std::ranges::all_of(run.first(each), [](std::byte byte) { return byte == std::byte{0}; })) continue;
    for (size_t done = each; done < run.size(); done *= 2) {
      std::memcpy(run.data() + done, run.data(), std::min(done, run.size() - done));
    }
  }
  unfilled_.clear();
}

}  // namespace opscope::graphdef
