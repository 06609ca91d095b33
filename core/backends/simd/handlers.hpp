#pragma once

#include "core/backends/simd/fused_ops.hpp"
#include "core/backends/simd/instruction_set.hpp"
#include "core/program/ops/convolution.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/generation.hpp"
#include "core/program/ops/indexing.hpp"
#include "core/program/ops/movement.hpp"
#include "core/program/ops/recurrent.hpp"
#include "core/program/ops/recurrent_layer.hpp"
#include "core/program/ops/reduction.hpp"
#include "core/program/ops/resize.hpp"
#include "core/program/ops/search.hpp"
#include "core/runtime/float_backend.hpp"

// One handler for each kind of op; simd_backend.cpp lists them. The op's inputs and outputs all have shapes.
namespace opscope::simd {

Offer offerUnary(const OpSite& site, const ops::Unary& unary, InstructionSet set);
Offer offerClamp(const OpSite& site, const ops::Clamp& clamp, InstructionSet set);
Offer offerBinary(const OpSite& site, const ops::Binary& binary, InstructionSet set);
Offer offerSwish(const OpSite& site, const Swish& swish, InstructionSet set);
Offer offerAddToFirstChannels(const OpSite& site, const AddToFirstChannels& add, InstructionSet set);
Offer offerLayerNorm(const OpSite& site, const LayerNorm& norm, InstructionSet set);

/// The binary ops that are no arithmetic on floats.
Offer offerLogic(const OpSite& site, const ops::Binary& binary);
Offer offerSelect(const OpSite& site, const ops::Select& select, InstructionSet set);
Offer offerCast(const OpSite& site, const ops::Cast& cast, InstructionSet set);

Offer offerGather(const OpSite& site, const ops::Gather& gather, InstructionSet set);
Offer offerScatter(const OpSite& site, const ops::ScatterNd& scatter, InstructionSet set);
Offer offerArgExtreme(const OpSite& site, const ops::ArgExtreme& extreme, InstructionSet set);
Offer offerTopK(const OpSite& site, const ops::TopK& topK, InstructionSet set);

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
Offer offerRecurrentLayer(const OpSite& site, const ops::RecurrentLayer& layer, InstructionSet set);
Offer offerRecurrence(const OpSite& site, const ops::Recurrence& recurrence, InstructionSet set);

Offer offerPool(const OpSite& site, const ops::Pool2D& pool, InstructionSet set);
Offer offerResize(const OpSite& site, const ops::Resize& resize, InstructionSet set);
Offer offerReduce(const OpSite& site, const ops::Reduce& reduce, InstructionSet set);
Offer offerSoftmax(const OpSite& site, const ops::Softmax& softmax, InstructionSet set);

inline bool isFloat(const Fact& fact) { return fact.dtype == DType::Float32; }
inline Offer refuseType() { return Offer::refuse("it computes in float32 only"); }

}  // namespace opscope::simd
