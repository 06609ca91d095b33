#pragma once

#include "core/formats/format.hpp"

// Text files, however an editor has saved them.
namespace opscope {

/// The text as UTF-8 without a byte order mark. UTF-16 is recognised with or without one.
Blob asUtf8(const Blob& content);
/// The same for the first `kHeadBytes` only.
Blob textHead(const Blob& content);
/// Up to a thousand bytes of UTF-8 from the first character that is not a space, for recognising a file.
std::string textStart(const Blob& content);

}  // namespace opscope
