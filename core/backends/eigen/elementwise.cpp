#include <array>

#include "core/backends/eigen/arrays.hpp"
#include "core/backends/eigen/handlers.hpp"

namespace opscope::eigen {
namespace {

using UnaryFunction = void (*)(const In& x, Out& y);
using BinaryFunction = void (*)(const In& a, const In& b, Out& y);

UnaryFunction unaryFunction(ops::UnaryKind kind) {
  using enum ops::UnaryKind;
  switch (kind) {
    case Abs: return [](const In& x, Out& y) { y = x.abs(); };
    case Acos: return [](const In& x, Out& y) { y = x.acos(); };
    case Acosh: return [](const In& x, Out& y) { y = x.acosh(); };
    case Asin: return [](const In& x, Out& y) { y = x.asin(); };
    case Asinh: return [](const In& x, Out& y) { y = x.asinh(); };
    case Atan: return [](const In& x, Out& y) { y = x.atan(); };
    case Atanh: return [](const In& x, Out& y) { y = x.atanh(); };
    case Ceil: return [](const In& x, Out& y) { y = x.ceil(); };
    case Cos: return [](const In& x, Out& y) { y = x.cos(); };
    case Cosh: return [](const In& x, Out& y) { y = x.cosh(); };
    case Elu: return [](const In& x, Out& y) { y = x.max(0) + x.min(0).expm1(); };
    case Exp: return [](const In& x, Out& y) { y = x.exp(); };
    case Expm1: return [](const In& x, Out& y) { y = x.expm1(); };
    case Floor: return [](const In& x, Out& y) { y = x.floor(); };
    case HardSwish: return [](const In& x, Out& y) { y = x * (x + 3).max(0).min(6) / 6; };
    case Log: return [](const In& x, Out& y) { y = x.log(); };
    case Log1p: return [](const In& x, Out& y) { y = x.log1p(); };
    case Neg: return [](const In& x, Out& y) { y = -x; };
    case Reciprocal: return [](const In& x, Out& y) { y = x.inverse(); };
    case Round: return [](const In& x, Out& y) { y = x.rint(); };
    case Rsqrt: return [](const In& x, Out& y) { y = x.sqrt().inverse(); };
    case Selu: return [](const In& x, Out& y) { y = 1.05070099F * x.max(0) + 1.75809934F * x.min(0).expm1(); };
    case Sigmoid: return [](const In& x, Out& y) { y = (1 + (-x).exp()).inverse(); };
    case Sign: return [](const In& x, Out& y) { y = x.sign(); };
    case Sin: return [](const In& x, Out& y) { y = x.sin(); };
    case Sinh: return [](const In& x, Out& y) { y = x.sinh(); };
    case Softplus: return [](const In& x, Out& y) { y = x.max(0) + (-x.abs()).exp().log1p(); };
    case Softsign: return [](const In& x, Out& y) { y = x / (1 + x.abs()); };
    case Sqrt: return [](const In& x, Out& y) { y = x.sqrt(); };
    case Square: return [](const In& x, Out& y) { y = x.square(); };
    case Tan: return [](const In& x, Out& y) { y = x.tan(); };
    case Tanh: return [](const In& x, Out& y) { y = x.tanh(); };
    default: return nullptr;
  }
}

BinaryFunction binaryFunction(ops::BinaryKind kind) {
  using enum ops::BinaryKind;
  switch (kind) {
    case Add: return [](const In& a, const In& b, Out& y) { y = a + b; };
    case Sub: return [](const In& a, const In& b, Out& y) { y = a - b; };
    case Mul: return [](const In& a, const In& b, Out& y) { y = a * b; };
    case Div: return [](const In& a, const In& b, Out& y) { y = a / b; };
    case DivNoNan: return [](const In& a, const In& b, Out& y) { y = (b == 0).select(0, a / b); };
    case FloorDiv: return [](const In& a, const In& b, Out& y) { y = (a / b).floor(); };
    case Maximum: return [](const In& a, const In& b, Out& y) { y = a.max(b); };
    case Minimum: return [](const In& a, const In& b, Out& y) { y = a.min(b); };
    case Pow: return [](const In& a, const In& b, Out& y) { y = a.pow(b); };
    case SquaredDifference: return [](const In& a, const In& b, Out& y) { y = (a - b).square(); };
    case Prelu: return [](const In& a, const In& b, Out& y) { y = a.max(0) + a.min(0) * b; };
    default: return nullptr;
  }
}

template <typename Function>
Offer offerMap(const OpSite& site, Function function) {
  return offerKernel(site, std::string(site.op().operation->name()),
                     [function](std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
                       inParts(workers, outputs[0].size(), 1, [&](int64_t begin, int64_t end, int) {
                         Out result(outputs[0].data<float>() + begin, end - begin);
                         function(In(inputs[0].data<float>() + begin, end - begin), result);
                       });
                     });
}

/// Cuts the result into runs along which each operand either lies in order or repeats one element.
class BinaryKernel {
 public:
  BinaryKernel(BinaryFunction function, const Shape& a, const Shape& b, const Shape& result)
      : function_(function), operands_{Broadcast(a, result), Broadcast(b, result)} {
    for (size_t axis = result.size(); axis-- > 0;) {
      if (result[axis] == 1) continue;
      const std::array repeats{operands_[0](run_) == 0, operands_[1](run_) == 0};
      if (run_ > 1 && repeats != repeats_) break;
      repeats_ = repeats;
      run_ *= result[axis];
    }
  }

  void operator()(std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) const {
    const std::array sources{inputs[0].data<float>(), inputs[1].data<float>()};
    float* const result = outputs[0].data<float>();
    inParts(workers, outputs[0].size(), 1, [&](int64_t begin, int64_t end, int) {
      std::array<float, kMostAtOnce> repeated;  // only one operand can repeat
      while (begin < end) {
        const int64_t count = std::min({end - begin, run_ - begin % run_, kMostAtOnce});
        const auto operand = [&](size_t i) {
          const float* const first = sources[i] + operands_[i](begin);
          if (repeats_[i]) std::fill_n(repeated.data(), count, *first);
          return In(repeats_[i] ? repeated.data() : first, count);
        };
        Out part(result + begin, count);
        function_(operand(0), operand(1), part);
        begin += count;
      }
    });
  }

 private:
  static constexpr int64_t kMostAtOnce = 2048;

  BinaryFunction function_;
  std::array<Broadcast, 2> operands_;
  std::array<bool, 2> repeats_{};
  int64_t run_ = 1;
};

}  // namespace

Offer offerUnary(const OpSite& site, const ops::Unary& unary) {
  if (unary.kind == ops::UnaryKind::LeakyRelu) {
    return offerMap(site, [slope = unary.alpha](const In& x, Out& y) { y = x.max(0) + x.min(0) * slope; });
  }
  const UnaryFunction function = unaryFunction(unary.kind);
  return function != nullptr ? offerMap(site, function) : refuseUnknownOp(site);
}

Offer offerClamp(const OpSite& site, const ops::Clamp& clamp) {
  return offerMap(site, [low = clamp.low, high = clamp.high](const In& x, Out& y) { y = x.max(low).min(high); });
}

Offer offerBinary(const OpSite& site, const ops::Binary& binary) {
  const BinaryFunction function = binaryFunction(binary.kind);
  if (function == nullptr) return refuseUnknownOp(site);
  return offerKernel(site, std::string(binary.name()),
                     BinaryKernel(function, *site.input(0).shape, *site.input(1).shape, *site.output().shape));
}

}  // namespace opscope::eigen
