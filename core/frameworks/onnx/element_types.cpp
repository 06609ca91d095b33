#include "core/frameworks/onnx/element_types.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace opscope::onnx {
namespace {

constexpr std::array kTypes = std::to_array<ElementType>({
    {1, "float", DType::Float32},
    {2, "uint8", DType::UInt8},
    {3, "int8", DType::Int8},
    {4, "uint16", DType::UInt16},
    {5, "int16", DType::Int16},
    {6, "int32", DType::Int32},
    {7, "int64", DType::Int64},
    {8, "string", DType::String},
    {9, "bool", DType::Bool},
    {10, "float16", DType::Float16},
    {11, "double", DType::Float64},
    {12, "uint32", DType::UInt32},
    {13, "uint64", DType::UInt64},
    {14, "complex64", DType::Complex64},
    {15, "complex128", DType::Unknown, 128},
    {16, "bfloat16", DType::BFloat16},
    {17, "float8e4m3fn", DType::Float32, 8},
    {18, "float8e4m3fnuz", DType::Float32, 8},
    {19, "float8e5m2", DType::Float32, 8},
    {20, "float8e5m2fnuz", DType::Float32, 8},
    {21, "uint4", DType::UInt8, 4},
    {22, "int4", DType::Int8, 4},
    {23, "float4e2m1", DType::Float32, 4},
    {24, "float8e8m0", DType::Float32, 8},
    {25, "uint2", DType::UInt8, 2},
    {26, "int2", DType::Int8, 2},
});

template <typename Test>
const ElementType* findType(const Test& test) {
  const auto found = std::ranges::find_if(kTypes, test);
  return found == kTypes.end() ? nullptr : &*found;
}

/// The name spells the layout out: the bits of exponent and mantissa, "fn" for no infinity, "uz" for no negative zero.
float narrowFloat(const ElementType& type, uint8_t bits) {
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  const int exponentBits = type.name[7] - '0';
  const int mantissaBits = type.name[9] - '0';
  if (mantissaBits == 0) return bits == 0xFF ? kNan : std::ldexp(1.0F, bits - 127);
  const bool lacksNegativeZero = type.name.ends_with("uz");
  const int magnitude = bits & ((1 << (type.bits - 1)) - 1);
  const int exponent = magnitude >> mantissaBits;
  const int mantissa = magnitude & ((1 << mantissaBits) - 1);
  const float sign = magnitude == bits ? 1 : -1;
  if (lacksNegativeZero ? bits == 0x80 : magnitude == 0x7F) return kNan;
  if (type.name.ends_with("e5m2") && exponent == 31)
    return mantissa == 0 ? sign * std::numeric_limits<float>::infinity() : kNan;
  const int bias = (1 << (exponentBits - 1)) - (lacksNegativeZero ? 0 : 1);
  const int digits = mantissa + (exponent > 0 ? 1 << mantissaBits : 0);
  return sign * std::ldexp(static_cast<float>(digits), std::max(exponent, 1) - bias - mantissaBits);
}

}  // namespace

const ElementType* elementTypeNumbered(int64_t number) {
  return findType([&](const ElementType& type) { return type.number == number; });
}

const ElementType* elementTypeNamed(std::string_view name) {
  return findType([&](const ElementType& type) { return type.name == name; });
}

const ElementType* elementTypeOf(DType dtype) {
  return findType([&](const ElementType& type) { return type.dtype == dtype && type.bits == 0; });
}

float narrowValue(const ElementType& type, uint8_t bits) {
  if (isFloating(type.dtype)) return narrowFloat(type, bits);
  const bool isNegative = type.dtype == DType::Int8 && bits >= 1 << (type.bits - 1);
  return static_cast<float>(bits - (isNegative ? 1 << type.bits : 0));
}

DType itemTypeOf(const DeclaredTensor& sequence) {
  const ElementType* item = findType([&](const ElementType& type) {
    return sequence.exactType.find("seq(tensor(" + std::string(type.name) + ')') != std::string::npos;
  });
  return item == nullptr ? DType::Unknown : item->dtype;
}

}  // namespace opscope::onnx
