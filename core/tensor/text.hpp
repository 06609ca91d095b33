#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace opscope {

std::string joined(const std::vector<std::string>& parts, std::string_view separator = ", ");
/// The first few, then "and 12 more".
std::string abridged(const std::vector<std::string>& parts, size_t most);
/// Up to `most` candidates that look most like `wanted`, best first.
std::vector<std::string> nearestNames(std::string_view wanted, const std::vector<std::string>& candidates,
                                      size_t most = 3);
/// Only ASCII letters change.
std::string lowerCase(std::string_view text);
/// Text from a file, with control characters spelled out so that it cannot steer a terminal. Keeps line breaks.
std::string printable(std::string_view text);

}  // namespace opscope
