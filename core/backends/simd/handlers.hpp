#pragma once

#include "core/backends/simd/fused_ops.hpp"
#include "core/backends/simd/instruction_set.hpp"
#include "core/program/ops/convolution.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/generation.hpp"
#include "core/program/ops/movement.hpp"
#include "core/program/ops/reduction.hpp"
#include "core/program/ops/resize.hpp"
#include "core/runtime/float_backend.hpp"

// One handler for each kind of op; simd_backend.cpp lists them. The op's inputs and outputs all have shapes.
namespace opscope::simd {

Offer offerUnary(const OpSite& site, const ops::Unary& unary, InstructionSet set);
Offer offerClamp(const OpSite& site, const ops::Clamp& clamp, InstructionSet set);
Offer offerBinary(const OpSite& site, const ops::Binary& binary, InstructionSet set);
Offer offerSwish(const OpSite& site, const Swish& swish, InstructionSet set);
Offer offerAddToFirstChannels(const OpSite& site, const AddToFirstChannels& add, InstructionSet set);

Offer offerConcat(const OpSite& site, const ops::Concat& concat, InstructionSet set);
Offer offerSplit(const OpSite& site, const ops::Split& split, InstructionSet set);
Offer offerPad(const OpSite& site, const ops::Pad& pad, InstructionSet set);
Offer offerSlice(const OpSite& site, const ops::SliceLike& slice, InstructionSet set);
Offer offerTranspose(const OpSite& site, const ops::Transpose& transpose, InstructionSet set);
Offer offerBroadcast(const OpSite& site, const ops::BroadcastTo& broadcast, InstructionSet set);
Offer offerTile(const OpSite& site, const ops::Tile& tile, InstructionSet set);

Offer offerConv(const OpSite& site, const ops::Conv2D& conv, InstructionSet set);
Offer offerDepthwise(const OpSite& site, const ops::DepthwiseConv2D& conv, InstructionSet set);
Offer offerTransposedConv(const OpSite& site, const ops::TransposedConv2D& conv, InstructionSet set);
Offer offerMatMul(const OpSite& site, const ops::MatMul& matMul, InstructionSet set);

Offer offerPool(const OpSite& site, const ops::Pool2D& pool, InstructionSet set);
Offer offerResize(const OpSite& site, const ops::Resize& resize, InstructionSet set);
Offer offerReduce(const OpSite& site, const ops::Reduce& reduce, InstructionSet set);
Offer offerSoftmax(const OpSite& site, const ops::Softmax& softmax, InstructionSet set);

inline bool isFloat(const Fact& fact) { return fact.dtype == DType::Float32; }
inline Offer refuseType() { return Offer::refuse("it computes in float32 only"); }

}  // namespace opscope::simd
