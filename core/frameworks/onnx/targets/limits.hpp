#pragma once

#include <optional>
#include <string_view>

#include "core/targets/target.hpp"

namespace opscope::onnx {

/// The `cause` of the finding that `checkFormat` gives for a model beyond each limit. Its kind is `OpVersion`.
inline constexpr const char* kIrVersionCause = "ir-version";
inline constexpr const char* kOpSetCause = "opset";

/// Absent for a target that is not ONNX Runtime.
std::optional<int64_t> highestIrVersion(const Target& target);
/// The default domain is "". Absent also for a domain on which the target sets no limit.
std::optional<int64_t> highestOpSet(const Target& target, std::string_view domain);

}  // namespace opscope::onnx
