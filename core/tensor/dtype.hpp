#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

namespace opscope {

enum class DType : uint8_t {
  Unknown,
  Float32,
  Float16,
  BFloat16,
  Float64,
  Int8,
  UInt8,
  Int16,
  UInt16,
  Int32,
  UInt32,
  Int64,
  UInt64,
  Bool,
  Complex64,
  String,
  List,  ///< a scalar that holds a list of tensors
  Resource,
};

/// "float32", "int8" and so on, as NumPy spells them.
std::string_view dtypeName(DType dtype);
std::optional<DType> dtypeNamed(std::string_view name);
/// Bytes per element, or 0 for the types that are not stored as plain bytes.
size_t elementSize(DType dtype);
bool isFloating(DType dtype);
bool isInteger(DType dtype);

float halfToFloat(uint16_t bits);
uint16_t floatToHalf(float value);

template <typename T>
constexpr DType dtypeOf() {
  if constexpr (std::is_same_v<T, float>) return DType::Float32;
  if constexpr (std::is_same_v<T, double>) return DType::Float64;
  if constexpr (std::is_same_v<T, int8_t>) return DType::Int8;
  if constexpr (std::is_same_v<T, uint8_t>) return DType::UInt8;
  if constexpr (std::is_same_v<T, int16_t>) return DType::Int16;
  if constexpr (std::is_same_v<T, uint16_t>) return DType::UInt16;
  if constexpr (std::is_same_v<T, int32_t>) return DType::Int32;
  if constexpr (std::is_same_v<T, uint32_t>) return DType::UInt32;
  if constexpr (std::is_same_v<T, int64_t>) return DType::Int64;
  if constexpr (std::is_same_v<T, uint64_t>) return DType::UInt64;
  if constexpr (std::is_same_v<T, bool>) return DType::Bool;
  return DType::Unknown;
}

}  // namespace opscope
