#pragma once

#include <string>
#include <string_view>

// The one parser that needs Qt, kept apart from the others.
namespace opscope::fuzz {

void readWindowLayout(std::string_view bytes);
/// The layout in a settings file of release 0.1.
std::string windowLayoutIn(const std::string& settingsPath);

}  // namespace opscope::fuzz
