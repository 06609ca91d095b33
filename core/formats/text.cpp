#include "core/formats/text.hpp"

#include <algorithm>

namespace opscope {
namespace {

void appendUtf8(std::string& text, uint32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const unsigned tail = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>((0xFF80U >> tail) | (code >> (6 * tail)));
  for (unsigned i = tail; i > 0; --i) text += static_cast<char>(0x80U | ((code >> (6 * (i - 1))) & 0x3FU));
}

Blob fromUtf16(std::span<const std::byte> bytes, bool bigEndian) {
  const auto unit = [&](size_t at) {
    const auto first = std::to_integer<uint32_t>(bytes[at]);
    const auto second = std::to_integer<uint32_t>(bytes[at + 1]);
    return bigEndian ? first << 8U | second : second << 8U | first;
  };
  const auto text = std::make_shared<std::string>();
  text->reserve(bytes.size() / 2);
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    uint32_t code = unit(at);
    if ((code & 0xFC00U) == 0xD800 && at + 3 < bytes.size() && (unit(at + 2) & 0xFC00U) == 0xDC00) {
      at += 2;
      code = 0x10000 + ((code & 0x3FFU) << 10U | (unit(at) & 0x3FFU));
    }
    appendUtf8(*text, code);
  }
  return {std::as_bytes(std::span(*text)), text};
}

}  // namespace

Blob asUtf8(const Blob& content) {
  const std::string_view text = content.text();
  if (text.starts_with("\xEF\xBB\xBF")) return {content.bytes.subspan(3), content.owner};
  if (text.starts_with("\xFF\xFE")) return fromUtf16(content.bytes.subspan(2), false);
  if (text.starts_with("\xFE\xFF")) return fromUtf16(content.bytes.subspan(2), true);
  // Without a mark: the formats that we read start with ASCII, so every other byte is zero.
  if (text.size() >= 4 && (text[0] == 0) != (text[1] == 0) && (text[2] == 0) == (text[0] == 0) &&
      (text[3] == 0) == (text[1] == 0)) {
    return fromUtf16(content.bytes, text[0] == 0);
  }
  return content;
}

Blob textHead(const Blob& content) {
  return asUtf8({content.bytes.first(std::min(content.bytes.size(), kHeadBytes)), content.owner});
}

std::string textStart(const Blob& content) {
  const Blob head = textHead(content);
  const std::string_view text = head.text();
  return std::string(text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()), 1000));
}

}  // namespace opscope
