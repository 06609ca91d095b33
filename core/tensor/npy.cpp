#include "core/tensor/npy.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>

#include "core/tensor/error.hpp"

namespace opscope {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

constexpr std::array<std::pair<std::string_view, DType>, 13> kTypeCodes{{
    {"f4", DType::Float32},
    {"f2", DType::Float16},
    {"f8", DType::Float64},
    {"i1", DType::Int8},
    {"u1", DType::UInt8},
    {"i2", DType::Int16},
    {"u2", DType::UInt16},
    {"i4", DType::Int32},
    {"u4", DType::UInt32},
    {"i8", DType::Int64},
    {"u8", DType::UInt64},
    {"b1", DType::Bool},
    {"c8", DType::Complex64},
}};

[[noreturn]] void failDamaged() { fail("the .npy file is truncated or damaged. Save it again with numpy.save"); }

/// What follows `'key':` in the header's Python dictionary.
std::string_view valueOf(std::string_view header, std::string_view key) {
  const size_t start = header.find_first_not_of(": ", header.find(':', header.find(key)));
  if (start == std::string_view::npos) failDamaged();
  return header.substr(start);
}

Shape parseShape(std::string_view tuple) {
  tuple = tuple.substr(0, tuple.find(')'));
  Shape shape;
  for (size_t at = tuple.find_first_of("-0123456789"); at != std::string_view::npos;) {
    const auto [end, error] = std::from_chars(tuple.data() + at, tuple.data() + tuple.size(), shape.emplace_back());
    if (error != std::errc()) failDamaged();
    at = tuple.find_first_of("-0123456789", end - tuple.data());
  }
  return shape;
}

Tensor fromColumnMajor(const Tensor& stored) {
  Tensor result(stored.dtype(), stored.shape());
  const size_t width = elementSize(stored.dtype());
  const Shape strides = stridesOf(stored.shape());
  for (int64_t i = 0; i < stored.size(); ++i) {
    int64_t target = 0;
    int64_t rest = i;
    for (size_t axis = 0; axis < stored.rank(); rest /= stored.dim(axis++))
      target += rest % stored.dim(axis) * strides[axis];
    std::memcpy(result.bytes() + target * width, stored.bytes() + i * width, width);
  }
  return result;
}

void swapBytes(Tensor& tensor) {
  const size_t width = tensor.dtype() == DType::Complex64 ? sizeof(float) : elementSize(tensor.dtype());
  for (size_t at = 0; at < tensor.byteSize(); at += width)
    std::reverse(tensor.bytes() + at, tensor.bytes() + at + width);
}

/// NumPy's byte strings have one width, and are padded with zeros.
Tensor decodeStrings(const Shape& shape, std::string_view data) {
  const auto count = static_cast<size_t>(elementCount(shape));
  if (count > data.size()) failDamaged();
  std::vector<std::string> strings;
  for (size_t i = 0; i < count; ++i) {
    const std::string_view padded = data.substr(i * (data.size() / count), data.size() / count);
    strings.emplace_back(padded.substr(0, padded.find_last_not_of('\0') + 1));
  }
  return Tensor::ofStrings(shape, std::move(strings));
}

std::string withHeader(std::string_view typeCode, const Shape& shape, std::string_view data) {
  std::string sizes;
  for (const int64_t size : shape) sizes += fmt::format("{}, ", size);
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", typeCode, sizes);
  header.append(63 - (header.size() + 10) % 64, ' ').push_back('\n');
  std::string bytes(kMagic);
  bytes += {1, 0, static_cast<char>(header.size() & 0xFFU), static_cast<char>(header.size() >> 8U)};
  return bytes.append(header).append(data);
}

std::string encodeStrings(const Tensor& tensor) {
  size_t width = 1;
  for (const std::string& text : tensor.strings()) width = std::max(width, text.size());
  std::string data;
  for (const std::string& text : tensor.strings()) data.append(text).append(width - text.size(), '\0');
  return withHeader(fmt::format("|S{}", width), tensor.shape(), data);
}

}  // namespace

bool isNpy(std::string_view bytes) { return bytes.starts_with(kMagic); }

Tensor decodeNpy(std::string_view bytes) {
  if (!isNpy(bytes)) fail("this is not a .npy file. Save the array with numpy.save");
  if (bytes.size() < 12) failDamaged();
  const size_t headerStart = bytes[6] == 1 ? 10 : 12;
  uint32_t headerSize = 0;
  std::memcpy(&headerSize, bytes.data() + 8, headerStart - 8);
  if (headerSize > bytes.size() - headerStart) failDamaged();
  const std::string_view header = bytes.substr(headerStart, headerSize);
  const std::string_view data = bytes.substr(headerStart + headerSize);

  std::string_view type = valueOf(header, "descr").substr(1);
  type = type.substr(0, type.find_first_of("'\""));
  if (type.empty()) failDamaged();
  const Shape shape = parseShape(valueOf(header, "shape"));
  if (type.starts_with("|S")) return decodeStrings(shape, data);
  const auto* code = std::ranges::find_if(kTypeCodes, [&](const auto& entry) { return entry.first == type.substr(1); });
  if (code == kTypeCodes.end()) fail("the .npy file holds '{}', which is no number type. Save it as float32", type);
  if (checkedByteSize(code->second, shape) != data.size()) failDamaged();

  Tensor tensor = Tensor::copyOf(code->second, shape, std::as_bytes(std::span(data)));
  if (type[0] == '>') swapBytes(tensor);
  return valueOf(header, "fortran_order").starts_with("True") ? fromColumnMajor(tensor) : tensor;
}

std::string encodeNpy(const Tensor& tensor) {
  if (tensor.dtype() == DType::String) return encodeStrings(tensor);
  if (tensor.dtype() == DType::BFloat16) return encodeNpy(tensor.converted(DType::Float32));
  const auto* code =
      std::ranges::find_if(kTypeCodes, [&](const auto& entry) { return entry.second == tensor.dtype(); });
  if (code == kTypeCodes.end())
    fail("a {} tensor cannot be saved as .npy. Choose another tensor", dtypeName(tensor.dtype()));
  return withHeader(fmt::format("{}{}", elementSize(tensor.dtype()) == 1 ? '|' : '<', code->first), tensor.shape(),
                    {reinterpret_cast<const char*>(tensor.bytes()), tensor.byteSize()});
}

}  // namespace opscope
