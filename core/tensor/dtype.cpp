#include "core/tensor/dtype.hpp"

#include <array>
#include <bit>
#include <cmath>

namespace opscope {
namespace {

struct DTypeInfo {
  std::string_view name;
  size_t size;
};

// In the order of the enumeration.
constexpr std::array<DTypeInfo, 18> kDTypes{{
    {"unknown", 0},
    {"float32", 4},
    {"float16", 2},
    {"bfloat16", 2},
    {"float64", 8},
    {"int8", 1},
    {"uint8", 1},
    {"int16", 2},
    {"uint16", 2},
    {"int32", 4},
    {"uint32", 4},
    {"int64", 8},
    {"uint64", 8},
    {"bool", 1},
    {"complex64", 8},
    {"string", 0},
    {"list", 0},
    {"resource", 0},
}};

}  // namespace

std::string_view dtypeName(DType dtype) { return kDTypes.at(static_cast<size_t>(dtype)).name; }

std::optional<DType> dtypeNamed(std::string_view name) {
  for (size_t i = 0; i < kDTypes.size(); ++i) {
    if (kDTypes[i].name == name) return static_cast<DType>(i);
  }
  return std::nullopt;
}

size_t elementSize(DType dtype) { return kDTypes.at(static_cast<size_t>(dtype)).size; }

bool isFloating(DType dtype) { return dtype >= DType::Float32 && dtype <= DType::Float64; }

bool isInteger(DType dtype) { return dtype >= DType::Int8 && dtype <= DType::UInt64; }

float halfToFloat(uint16_t bits) {
  const uint32_t sign = (bits & 0x8000U) << 16U;
  const uint32_t shifted = (bits & 0x7FFFU) << 13U;
  if ((bits & 0x7C00U) == 0x7C00U) return std::bit_cast<float>(sign | 0x7F800000U | shifted);
  if ((bits & 0x7C00U) != 0) return std::bit_cast<float>(sign | (shifted + (112U << 23U)));
  return std::bit_cast<float>(sign | std::bit_cast<uint32_t>(static_cast<float>(bits & 0x3FFU) * 0x1p-24F));
}

uint16_t floatToHalf(float value) {
  const uint32_t sign = (std::bit_cast<uint32_t>(value) >> 16U) & 0x8000U;
  const float magnitude = std::fabs(value);
  if (std::isnan(value)) return sign | 0x7E00U;
  if (magnitude >= 65520.0F) return sign | 0x7C00U;
  if (magnitude < 0x1p-14F) return sign | static_cast<uint32_t>(std::nearbyint(magnitude * 0x1p24F));
  const auto bits = std::bit_cast<uint32_t>(magnitude);
  const uint32_t roundedToEven = bits + 0xFFFU + ((bits >> 13U) & 1U);
  return sign | ((roundedToEven - (112U << 23U)) >> 13U);
}

}  // namespace opscope
