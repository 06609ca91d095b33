#pragma once

#include <string>
#include <string_view>

namespace opscope::html {

/// Any text, as the content of an element or the value of a quoted attribute.
std::string escaped(std::string_view text);
/// `content` is markup. `cssClass` and `style` are our own words, and `tip` is any text.
std::string element(std::string_view tag, std::string_view content, std::string_view cssClass = {},
                    std::string_view style = {}, std::string_view tip = {});

}  // namespace opscope::html
