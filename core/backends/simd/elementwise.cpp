#include "core/backends/simd/kernels/elementwise.hpp"

#include "core/backends/simd/handlers.hpp"
#include "core/backends/simd/strided_walk.hpp"

namespace opscope::simd {
namespace {

Offer offerCurve(const OpSite& site, Curve curve) {
  if (!isFloat(site.input(0))) return refuseType();
  return site.offer(std::string(site.op().operation->name()), [curve]() -> Kernel {
    return [curve](std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
      const float* in = inputs[0].data<float>();
      float* out = outputs[0].data<float>();
      shareOut(workers, inputs[0].size(), 1,
               [&](Range part, int) { curve(in + part.begin, out + part.begin, part.size()); });
    };
  });
}

Kernel binaryKernel(BinaryRows function, const StridedWalk& walk) {
  return [function, walk](std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
    const std::array data{inputs[0].data<float>(), inputs[1].data<float>()};
    float* out = outputs[0].data<float>();
    walk.run(workers, [&](StridedWalk::Offsets offsets, int64_t index, int64_t rows, int64_t columns) {
      const auto operand = [&](size_t i) {
        return BinaryOperand{data[i] + offsets[i], walk.rows().strides[i], walk.columns().strides[i]};
      };
      function(operand(0), operand(1), out + index, rows, columns);
    });
  };
}

}  // namespace

Offer offerUnary(const OpSite& site, const ops::Unary& unary, InstructionSet set) {
  const Curve curve{elementwiseKernels(set).unary(unary.kind), unary.alpha};
  return curve ? offerCurve(site, curve) : refuseUnknownOp(site);
}

Offer offerClamp(const OpSite& site, const ops::Clamp& clamp, InstructionSet set) {
  return offerCurve(site, {elementwiseKernels(set).clamp, clamp.low, clamp.high});
}

Offer offerSwish(const OpSite& site, const Swish& /*swish*/, InstructionSet set) {
  return offerCurve(site, {elementwiseKernels(set).swish});
}

Offer offerAddToFirstChannels(const OpSite& site, const AddToFirstChannels& add, InstructionSet set) {
  return site.offer(std::string(add.name()), [sum = elementwiseKernels(set).binary(ops::BinaryKind::Add)]() -> Kernel {
    return [sum](std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
      const int64_t wide = inputs[0].shape().back();
      const int64_t narrow = inputs[1].shape().back();
      shareOut(workers, inputs[0].size() / wide, wide, [&](Range part, int) {
        for (int64_t pixel = part.begin; pixel < part.end; ++pixel) {
          const float* in = inputs[0].data<float>() + pixel * wide;
          float* out = outputs[0].data<float>() + pixel * wide;
          sum({in, 0, 1}, {inputs[1].data<float>() + pixel * narrow, 0, 1}, out, 1, narrow);
          std::copy(in + narrow, in + wide, out + narrow);
        }
      });
    };
  });
}

Offer offerLayerNorm(const OpSite& site, const LayerNorm& norm, InstructionSet set) {
  return offerKernel(site, std::string(norm.name()),
                     [norm, normalize = elementwiseKernels(set).normalize](
                         std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
                       const int64_t width = std::ssize(norm.gains);
                       const NormRow row{norm.centres, norm.epsilon, norm.gains.data(), norm.offsets.data()};
                       const float* in = inputs[0].data<float>();
                       float* out = outputs[0].data<float>();
                       shareOut(workers, inputs[0].size() / width, width, [&](Range part, int) {
                         for (int64_t at = part.begin * width; at < part.end * width; at += width)
                           normalize(in + at, out + at, width, row);
                       });
                     });
}

Offer offerBinary(const OpSite& site, const ops::Binary& binary, InstructionSet set) {
  const BinaryRows function = elementwiseKernels(set).binary(binary.kind);
  if (function == nullptr || !isFloat(site.input(0))) return offerLogic(site, binary);
  const StridedWalk walk = StridedWalk::broadcasting(*site.input(0).shape, *site.input(1).shape, *site.output().shape);
  return site.offer(std::string(binary.name()), [function, walk] { return binaryKernel(function, walk); });
}

}  // namespace opscope::simd
