#pragma once

#include "core/workbench/profiling/recording.hpp"

// A saved profile. docs/files.md describes the format.
namespace opscope {

std::string encodeProfile(const Recording& recording);
/// Throws with the cause and the remedy for anything but a whole profile of a version that we know.
Recording parseProfile(std::string_view bytes);
Recording openProfile(const std::string& path);

}  // namespace opscope
