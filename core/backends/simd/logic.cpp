// Comparisons, arithmetic on indices, Select and Cast. They are plain loops, which the compiler makes loops of vectors.
#include <cmath>
#include <limits>

#include "core/backends/simd/handlers.hpp"
#include "core/backends/simd/strided_walk.hpp"

namespace opscope::simd {
namespace {

using ops::BinaryKind;
using Inputs = std::span<const Tensor>;
using Outputs = std::span<Tensor>;

template <typename T>
const T* elementsOf(const Tensor& tensor) {
  return reinterpret_cast<const T*>(tensor.bytes());
}

using ZipRow = void (*)(const std::byte* a, const std::byte* b, StridedWalk::Offsets steps, std::byte* out,
                        int64_t count);

/// A step is 0 or 1. A bool is stored as a byte.
template <typename T, typename Result, typename Function>
void zipRow(const std::byte* first, const std::byte* second, StridedWalk::Offsets steps, std::byte* to, int64_t count) {
  const T* __restrict a = reinterpret_cast<const T*>(first);
  const T* __restrict b = reinterpret_cast<const T*>(second);
  auto* __restrict out = reinterpret_cast<Result*>(to);
  if (steps[0] == 1 && steps[1] == 1) {
    for (int64_t i = 0; i < count; ++i) out[i] = Function()(a[i], b[i]);
  } else if (steps[0] == 1) {
    for (int64_t i = 0; i < count; ++i) out[i] = Function()(a[i], *b);
  } else {
    for (int64_t i = 0; i < count; ++i) out[i] = Function()(*a, b[i * steps[1]]);
  }
}

template <typename T>
ZipRow comparisonOf(BinaryKind kind) {
  switch (kind) {
    case BinaryKind::Equal: return zipRow<T, uint8_t, std::equal_to<>>;
    case BinaryKind::NotEqual: return zipRow<T, uint8_t, std::not_equal_to<>>;
    case BinaryKind::Less: return zipRow<T, uint8_t, std::less<>>;
    case BinaryKind::LessEqual: return zipRow<T, uint8_t, std::less_equal<>>;
    case BinaryKind::Greater: return zipRow<T, uint8_t, std::greater<>>;
    case BinaryKind::GreaterEqual: return zipRow<T, uint8_t, std::greater_equal<>>;
    default: return nullptr;
  }
}

/// Unsigned, so that overflow wraps as it does in the frameworks.
template <typename T, typename Bits = std::make_unsigned_t<T>>
ZipRow onIntegers(BinaryKind kind) {
  switch (kind) {
    case BinaryKind::Add: return zipRow<Bits, Bits, std::plus<>>;
    case BinaryKind::Sub: return zipRow<Bits, Bits, std::minus<>>;
    case BinaryKind::Mul: return zipRow<Bits, Bits, std::multiplies<>>;
    default: return comparisonOf<T>(kind);
  }
}

ZipRow zipRowFor(DType dtype, BinaryKind kind) {
  if (dtype == DType::Float32) return comparisonOf<float>(kind);
  if (dtype == DType::Int32) return onIntegers<int32_t>(kind);
  if (dtype == DType::Int64) return onIntegers<int64_t>(kind);
  if (dtype == DType::Bool && kind == BinaryKind::LogicalAnd) return zipRow<uint8_t, uint8_t, std::logical_and<>>;
  return dtype == DType::Bool && kind == BinaryKind::LogicalOr ? zipRow<uint8_t, uint8_t, std::logical_or<>> : nullptr;
}

/// The first operand is spread over the output, and the second then replaces it where the condition is false.
template <typename Bits>
Kernel selectKernel(const StridedWalk& first, const StridedWalk& second) {
  return [first, second](Inputs inputs, Outputs outputs, Workers& workers) {
    for (const size_t operand : {1, 2}) {
      const StridedWalk& walk = operand == 1 ? first : second;
      const StridedWalk::Offsets steps = walk.columns().strides;
      walk.run(workers, [&](StridedWalk::Offsets offsets, int64_t index, int64_t rows, int64_t columns) {
        for (int64_t row = 0; row < rows; ++row) {
          const auto* conditions = elementsOf<uint8_t>(inputs[0]) + offsets[0] + row * walk.rows().strides[0];
          const Bits* values = elementsOf<Bits>(inputs[operand]) + offsets[1] + row * walk.rows().strides[1];
          Bits* out = reinterpret_cast<Bits*>(outputs[0].bytes()) + index + row * columns;
          for (int64_t i = 0; i < columns; ++i) {
            const Bits keeps = operand == 2 && conditions[i * steps[0]] != 0 ? ~Bits{0} : Bits{0};
            out[i] = (out[i] & keeps) | (values[i * steps[1]] & ~keeps);
          }
        }
      });
    }
  };
}

struct BoolByte {
  uint8_t byte;
};

/// As Tensor::converted does it.
template <typename To, typename From>
To castOne(From value) {
  if constexpr (std::is_same_v<From, BoolByte>) {
    return castOne<To>(value.byte != 0 ? 1 : 0);
  } else if constexpr (std::is_same_v<To, BoolByte>) {
    return {value != 0};
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    using Range = std::numeric_limits<To>;
    if (value >= static_cast<From>(Range::max())) return Range::max();
    if (value <= static_cast<From>(Range::min())) return Range::min();
    return std::isnan(value) ? 0 : static_cast<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

using CastRun = void (*)(const Tensor& in, Tensor& out, Range part);

template <typename From, typename To>
void castRun(const Tensor& in, Tensor& out, Range part) {
  std::transform(elementsOf<From>(in) + part.begin, elementsOf<From>(in) + part.end,
                 reinterpret_cast<To*>(out.bytes()) + part.begin, [](From value) { return castOne<To>(value); });
}

template <typename Visit>
CastRun withCastType(DType dtype, const Visit& visit) {
  switch (dtype) {
    case DType::Float32: return visit(float{});
    case DType::Int32: return visit(int32_t{});
    case DType::Int64: return visit(int64_t{});
    case DType::UInt8: return visit(uint8_t{});
    case DType::Bool: return visit(BoolByte{});
    default: return nullptr;
  }
}

}  // namespace

Offer offerLogic(const OpSite& site, const ops::Binary& binary) {
  const ZipRow zip = zipRowFor(site.input(0).dtype, binary.kind);
  if (zip == nullptr) return isFloat(site.input(0)) ? refuseUnknownOp(site) : refuseType();
  const StridedWalk walk = StridedWalk::broadcasting(*site.input(0).shape, *site.input(1).shape, *site.output().shape);
  const auto inBytes = static_cast<int64_t>(elementSize(site.input(0).dtype));
  const auto outBytes = static_cast<int64_t>(elementSize(site.output().dtype));
  return offerKernel(site, std::string(binary.name()), [=](Inputs inputs, Outputs outputs, Workers& workers) {
    walk.run(workers, [&](StridedWalk::Offsets offsets, int64_t index, int64_t rows, int64_t columns) {
      for (int64_t row = 0; row < rows; ++row) {
        const auto rowOf = [&](size_t i) {
          return inputs[i].bytes() + (offsets[i] + row * walk.rows().strides[i]) * inBytes;
        };
        zip(rowOf(0), rowOf(1), walk.columns().strides, outputs[0].bytes() + (index + row * columns) * outBytes,
            columns);
      }
    });
  });
}

Offer offerSelect(const OpSite& site, const ops::Select& select, InstructionSet /*set*/) {
  if (site.input(0).dtype != DType::Bool) return Offer::refuse("it needs a condition of bools");
  const Shape condition =
      select.conditionShape(*site.input(0).shape, std::max(site.input(1).shape->size(), site.input(2).shape->size()));
  const auto walkWith = [&](size_t operand) {
    return StridedWalk::broadcasting(condition, *site.input(operand).shape, *site.output().shape);
  };
  switch (elementSize(site.output().dtype)) {
    case 1: return offerKernel(site, "Select", selectKernel<uint8_t>(walkWith(1), walkWith(2)));
    case 4: return offerKernel(site, "Select", selectKernel<uint32_t>(walkWith(1), walkWith(2)));
    case 8: return offerKernel(site, "Select", selectKernel<uint64_t>(walkWith(1), walkWith(2)));
    default: return Offer::refuse("it picks only elements of 1, 4 or 8 bytes");
  }
}

Offer offerCast(const OpSite& site, const ops::Cast& cast, InstructionSet /*set*/) {
  const CastRun run = withCastType(site.input(0).dtype, [&]<typename From>(From) {
    return withCastType(cast.to, []<typename To>(To) -> CastRun { return castRun<From, To>; });
  });
  if (run == nullptr) return Offer::refuse("it casts only between float32, int32, int64, uint8 and bool");
  return offerKernel(site, "Cast", [run](Inputs inputs, Outputs outputs, Workers& workers) {
    shareOut(workers, inputs[0].size(), 1, [&](Range part, int) { run(inputs[0], outputs[0], part); });
  });
}

}  // namespace opscope::simd
