#pragma once

#include <optional>

#include "core/formats/format.hpp"

namespace opscope {

/// Where a file is a model that we do not read: what it is and the command that converts it, worded to follow "it is".
std::optional<std::string> describeForeignModel(const Blob& head);
/// The same for a model that is a zip file, from the name of any of its members.
std::optional<std::string> describeForeignArchive(std::string_view member);

}  // namespace opscope
