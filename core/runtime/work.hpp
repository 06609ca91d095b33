#pragma once

#include "core/program/program.hpp"

// What ops do, in words that are the same for every format.
namespace opscope {

/// True for a convolution, a matrix product or a recurrent cell.
bool isLayer(const Program& program, const Op& op);
/// "max pool", "loop"
std::string workName(const Op& op);
/// The ops that matter most among these, with their windows: "depthwise 5×5" for a pad, that convolution and a clamp.
std::string describeWork(const Program& program, std::span<const OpId> ids);

}  // namespace opscope
