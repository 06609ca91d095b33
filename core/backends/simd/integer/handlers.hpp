#pragma once

#include "core/backends/simd/handlers.hpp"
#include "core/backends/simd/integer/integer_ops.hpp"

// The handlers of the ops that read or make quantised bytes.
namespace opscope::simd {

Offer offerIntegerLayer(const OpSite& site, const IntegerLayer& layer, InstructionSet set);
Offer offerIntegerBinary(const OpSite& site, const IntegerBinary& binary, InstructionSet set);

Offer offerDequantize(const OpSite& site, const ops::Dequantize& dequantize, InstructionSet set);
Offer offerQuantize(const OpSite& site, const ops::Quantize& quantize, InstructionSet set);
Offer offerQuantizeToEven(const OpSite& site, const QuantizeToEven& quantize, InstructionSet set);
Offer offerQuantizeToRange(const OpSite& site, const QuantizeToRange& quantize, InstructionSet set);
Offer offerRoundToRange(const OpSite& site, const ops::RoundToRange& round, InstructionSet set);
Offer offerRescale(const OpSite& site, const ops::Rescale& rescale, InstructionSet set);
Offer offerLookup(const OpSite& site, const ops::Lookup& lookup, InstructionSet set);

Offer offerByteMaxPool(const OpSite& site, const ops::WindowGeometry& geometry);
Offer offerByteResize(const OpSite& site, const ops::Resize& nearest);
Offer offerFixedPointResize(const OpSite& site, const ops::FixedPointResize& resize, InstructionSet set);

inline Offer refuseUnlessBytes() { return Offer::refuse("it takes only 8-bit levels with one scale"); }

}  // namespace opscope::simd
