#pragma once

#include <optional>

#include "core/formats/format.hpp"

namespace opscope {

/// Where a download left something else in a file's place (nothing, a Git LFS pointer or a web page): what it is and
/// the remedy, worded to follow "it is".
std::optional<std::string> describeImpostor(const Blob& content);

}  // namespace opscope
