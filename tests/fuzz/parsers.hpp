#pragma once

#include <span>
#include <string>
#include <vector>

namespace opscope::fuzz {

/// Parts an input that stands for several files, such as a model and its weights.
inline constexpr std::string_view kNextFile = "\n--next file--\n";

struct Parser {
  std::string_view name;
  /// Throws an Error for bad input. Any other exception, and any crash, is a finding.
  void (*parse)(std::string_view bytes);
};

std::span<const Parser> parsers();

/// Well-formed inputs, made of the files of the checkout that OPSCOPE_SOURCE_DIR names.
std::vector<std::string> seedsOf(std::string_view parser);

/// Keeps honest requests for memory and time small, so that only runaway ones stand out.
void lowerLimits();

}  // namespace opscope::fuzz
