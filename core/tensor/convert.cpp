// The members of Tensor that convert between element types.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "core/tensor/error.hpp"
#include "core/tensor/tensor.hpp"

namespace opscope {
namespace {

struct Half {
  uint16_t bits;
};
struct BrainHalf {
  uint16_t bits;
};
// A file may hold any byte where a bool is declared, so bools are never read as `bool`.
struct BoolByte {
  uint8_t byte;
};

template <typename T>
T widen(T value) {
  return value;
}
float widen(Half value) { return halfToFloat(value.bits); }
float widen(BrainHalf value) { return std::bit_cast<float>(static_cast<uint32_t>(value.bits) << 16U); }
uint8_t widen(BoolByte value) { return value.byte != 0 ? 1 : 0; }

template <typename To, typename From>
To narrow(From value) {
  if constexpr (std::is_same_v<To, Half>) {
    return {floatToHalf(static_cast<float>(value))};
  } else if constexpr (std::is_same_v<To, BrainHalf>) {
    const auto bits = std::bit_cast<uint32_t>(static_cast<float>(value));
    return {static_cast<uint16_t>((bits + 0x7FFFU + ((bits >> 16U) & 1U)) >> 16U)};
  } else if constexpr (std::is_same_v<To, BoolByte>) {
    return {value != 0};
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    using Range = std::numeric_limits<To>;
    if (std::isnan(value)) return 0;
    if (value >= static_cast<From>(Range::max())) return Range::max();
    return value <= static_cast<From>(Range::min()) ? Range::min() : static_cast<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

template <typename Visitor>
void visitStorage(DType dtype, const Visitor& visit) {
  switch (dtype) {
    case DType::Float32: return visit(std::type_identity<float>{});
    case DType::Float16: return visit(std::type_identity<Half>{});
    case DType::BFloat16: return visit(std::type_identity<BrainHalf>{});
    case DType::Float64: return visit(std::type_identity<double>{});
    case DType::Int8: return visit(std::type_identity<int8_t>{});
    case DType::UInt8: return visit(std::type_identity<uint8_t>{});
    case DType::Int16: return visit(std::type_identity<int16_t>{});
    case DType::UInt16: return visit(std::type_identity<uint16_t>{});
    case DType::Int32: return visit(std::type_identity<int32_t>{});
    case DType::UInt32: return visit(std::type_identity<uint32_t>{});
    case DType::Int64: return visit(std::type_identity<int64_t>{});
    case DType::UInt64: return visit(std::type_identity<uint64_t>{});
    case DType::Bool: return visit(std::type_identity<BoolByte>{});
    default: fail("a {} tensor does not hold real numbers", dtypeName(dtype));
  }
}

template <typename To>
To elementAs(const Tensor& tensor, int64_t index) {
  if (index < 0 || index >= tensor.size())
    fail("a tensor of shape {} has no element {}", shapeText(tensor.shape()), index);
  To result{};
  visitStorage(tensor.dtype(), [&]<typename From>(std::type_identity<From>) {
    result = narrow<To>(widen(reinterpret_cast<const From*>(tensor.bytes())[index]));
  });
  return result;
}

}  // namespace

double Tensor::numberAt(int64_t index) const { return elementAs<double>(*this, index); }

int64_t Tensor::integerAt(int64_t index) const { return elementAs<int64_t>(*this, index); }

Tensor Tensor::converted(DType dtype) const {
  if (dtype == dtype_) return *this;
  Tensor result(dtype, shape_);
  visitStorage(dtype_, [&]<typename From>(std::type_identity<From>) {
    visitStorage(dtype, [&]<typename To>(std::type_identity<To>) {
      const auto* source = reinterpret_cast<const From*>(bytes());
      std::transform(source, source + size_, reinterpret_cast<To*>(result.bytes()),
                     [](From value) { return narrow<To>(widen(value)); });
    });
  });
  return result;
}

}  // namespace opscope
