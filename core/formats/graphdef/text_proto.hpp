#pragma once

#include <stop_token>
#include <string>

#include "core/formats/graphdef/text_schema.hpp"

namespace opscope::graphdef {

/// The name of the field that a protocol buffer in text form starts with. Empty for any other text.
std::string_view firstFieldName(std::string_view text);
/// Encodes a message's text form as binary, so that one reader serves both. Throws with the line of a mistake.
std::string encodeText(std::string_view text, Holds message, const std::stop_token& stop);

}  // namespace opscope::graphdef
