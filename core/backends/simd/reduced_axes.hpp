#pragma once

#include "core/runtime/backend.hpp"

namespace opscope::simd {

/// A reduction's input as [outer, folded, inner].
struct ReducedAxes {
  int64_t outer = 1;
  int64_t folded = 1;
  int64_t inner = 1;
};

/// Of an ops::Reduce. Nothing unless its axes are constant, and lie next to each other.
std::optional<ReducedAxes> reducedAxesOf(const Program& program, const Op& op);
inline std::optional<ReducedAxes> reducedAxesOf(const OpSite& site) { return reducedAxesOf(site.program(), site.op()); }

}  // namespace opscope::simd
