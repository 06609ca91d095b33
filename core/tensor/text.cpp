#include "core/tensor/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <numeric>
#include <optional>

namespace opscope {
namespace {

std::string folded(std::string_view text) {
  constexpr size_t kLongestCompared = 80;
  return lowerCase(text.substr(text.size() - std::min(text.size(), kLongestCompared)));
}

size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t best = std::min({row[j] + 1, row[j + 1] + 1, diagonal + (letter == b[j] ? 0 : 1)});
      diagonal = row[j + 1];
      row[j + 1] = best;
    }
  }
  return row.back();
}

struct Character {
  uint32_t code;
  size_t bytes;
};

/// Nothing where the text does not start with well-formed UTF-8.
std::optional<Character> firstCharacter(std::string_view text) {
  constexpr std::array<uint32_t, 5> kLeastCodeBySize{0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text[0]);
  const size_t size = std::countl_one(lead);
  if (size == 0) return Character{lead, 1};
  if (size == 1 || size > 4 || size > text.size()) return std::nullopt;
  uint32_t code = lead & (0x7FU >> size);
  for (const unsigned char byte : text.substr(1, size - 1)) {
    if ((byte & 0xC0U) != 0x80) return std::nullopt;
    code = code << 6U | (byte & 0x3FU);
  }
  const bool isSurrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < kLeastCodeBySize[size] || code > 0x10FFFF || isSurrogate) return std::nullopt;
  return Character{code, size};
}

bool steersDisplay(uint32_t code) {
  const auto isIn = [code](uint32_t first, uint32_t last) { return code >= first && code <= last; };
  const bool isControl = (code < 0x20 && code != '\n') || isIn(0x7F, 0x9F);
  const bool setsDirection = code == 0x061C || isIn(0x200E, 0x200F) || isIn(0x202A, 0x202E) || isIn(0x2066, 0x2069);
  const bool separatesLines = isIn(0x2028, 0x2029);
  const bool isInvisibleSpace = code == 0x200B || code == 0xFEFF;
  return isControl || setsDirection || separatesLines || isInvisibleSpace;
}

}  // namespace

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (size_t i = 0; i < parts.size(); ++i) text.append(i > 0 ? separator : "").append(parts[i]);
  return text;
}

std::string abridged(const std::vector<std::string>& parts, size_t most) {
  if (parts.size() <= most) return joined(parts);
  const std::vector<std::string> first(parts.begin(), parts.begin() + static_cast<ptrdiff_t>(most));
  return fmt::format("{} and {} more", joined(first), parts.size() - most);
}

std::vector<std::string> nearestNames(std::string_view wanted, const std::vector<std::string>& candidates,
                                      size_t most) {
  const std::string target = folded(wanted);
  std::vector<std::pair<size_t, size_t>> ranked;
  for (size_t i = 0; i < candidates.size(); ++i) {
    const std::string candidate = folded(candidates[i]);
    // A name that holds the wanted one, such as "scope/softmax" for "softmax", counts as one slip.
    const size_t distance = editDistance(target, candidate);
    const bool holdsIt = !target.empty() && candidate.find(target) != std::string::npos;
    ranked.emplace_back(holdsIt ? std::min<size_t>(distance, 1) : distance, i);
  }
  std::ranges::sort(ranked);
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(most, ranked.size()); ++i) names.push_back(candidates[ranked[i].second]);
  return names;
}

std::string lowerCase(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return result;
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::optional<Character> character = firstCharacter(text);
    const size_t size = character ? character->bytes : 1;
    if (character && !steersDisplay(character->code)) {
      result += text.substr(0, size);
    } else if (size == 1) {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    } else {
      result += fmt::format("\\u{:04x}", character->code);
    }
    text.remove_prefix(size);
  }
  return result;
}

}  // namespace opscope
