#include "core/formats/impostors.hpp"

#include <algorithm>

#include "core/formats/text.hpp"
#include "core/tensor/text.hpp"

namespace opscope {

std::optional<std::string> describeImpostor(const Blob& content) {
  if (content.bytes.empty()) return "empty (0 bytes). Download or export it again";
  const std::string start = lowerCase(textStart(content));
  if (start.starts_with("version https://git-lfs") || start.starts_with("version https://hawser")) {
    return "a Git LFS pointer, not the file itself. Run 'git lfs pull' in its repository, or download the raw file";
  }
  const auto holds = [&](std::string_view words) { return start.find(words) != std::string::npos; };
  if (start.starts_with('<') && (holds("<!doctype html") || holds("<html") || holds("<head") || holds("<body"))) {
    return "an HTML page that was saved in the file's place, such as an error or sign-in page. Download the raw file "
           "again";
  }
  if (start.starts_with("<?xml") && holds("<error")) {
    return "a server's XML error page that was saved in the file's place. Check the address and download it again";
  }
  if (content.bytes.size() < 200 && (start.starts_with("404") || start.starts_with("403") || holds("not found"))) {
    return "a server's error message that was saved in the file's place. Check the address and download it again";
  }
  return std::nullopt;
}

}  // namespace opscope
