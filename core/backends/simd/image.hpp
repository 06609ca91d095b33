#pragma once

#include "core/backends/simd/instruction_set.hpp"
#include "core/program/ops/image.hpp"
#include "core/runtime/backend.hpp"

namespace opscope::simd {

/// Whether it samples a picture, and so takes in the cast from bytes before it.
bool isWarp(const Op& op);

/// One pass over the output for as much of this chain as starts at the site: a cast from bytes, a rotation, a
/// transform, crop or resize, and scaling by constants. Nothing where the op is not of these.
std::optional<Offer> offerWarp(const OpSite& site, InstructionSet set);
Offer offerFlip(const OpSite& site, const ops::FlipLeftRight& flip, InstructionSet set);

Offer offerSuppression(const OpSite& site, const ops::NonMaxSuppression& suppression, InstructionSet set);
Offer offerWeightedSuppression(const OpSite& site, const ops::WeightedNonMaxSuppression& suppression,
                               InstructionSet set);

}  // namespace opscope::simd
