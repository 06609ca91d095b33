#include "core/tensor/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace opscope {
namespace {

std::string folded(std::string_view text) {
  constexpr size_t kLongestCompared = 80;
  std::string result(text.substr(text.size() - std::min(text.size(), kLongestCompared)));
  for (char& letter : result) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return result;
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

std::string printable(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if ((code < 0x20 && letter != '\n') || code == 0x7F) {
      result += fmt::format("\\x{:02x}", code);
    } else {
      result += letter;
    }
  }
  return result;
}

}  // namespace opscope
