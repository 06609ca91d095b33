#include "core/explain/pasted_text.hpp"

#include <algorithm>
#include <charconv>

namespace opscope::explain {
namespace {

constexpr size_t kNone = std::string_view::npos;
/// Bounds the work at each place, so that the time grows only with the length of the paste.
constexpr size_t kLongestCapture = 600;
constexpr size_t kLongestPrefix = 80;
constexpr std::string_view kDigits = "0123456789";

/// Each kind of quote becomes ', and the escape character has one spelling.
constexpr std::array<std::pair<std::string_view, std::string_view>, 39> kSpellings{{
    {"\\u001b", "\x1b"}, {"\\u001B", "\x1b"}, {"\\x1b", "\x1b"}, {"\\033", "\x1b"}, {"^[", "\x1b"},   {"\\n", "\n"},
    {"\\r", ""},         {"\\t", " "},        {"\\u0027", "'"},  {"\\u0022", "'"},  {"\\u2018", "'"}, {"\\u2019", "'"},
    {"\\u201c", "'"},    {"\\u201d", "'"},    {"\\", ""},        {"\u2018", "'"},   {"\u2019", "'"},  {"\u201c", "'"},
    {"\u201d", "'"},     {"\u201e", "'"},     {"\u00ab", "'"},   {"\u00bb", "'"},   {"\u00a0", " "},  {"\u200b", ""},
    {"\u2502", "|"},     {"&#39;", "'"},      {"&#x27;", "'"},   {"&apos;", "'"},   {"&quot;", "'"},  {"&nbsp;", " "},
    {"\"", "'"},         {"`", "'"},          {"\r", ""},        {"\t", " "},       {"**", ""},       {"&lt;", "<"},
    {"&gt;", ">"},       {"\\u003e", ">"},    {"\ufeff", ""},
}};

char lower(char letter) { return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter; }
bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }
bool isWordLetter(char letter) {
  return (lower(letter) >= 'a' && lower(letter) <= 'z') || isDigit(letter) || letter == '_';
}
bool isNameLetter(char letter) { return isWordLetter(letter) || std::string_view("/:.-").find(letter) != kNone; }
bool isIgnored(char letter) { return letter == ' ' || letter == '\n' || letter == '\''; }

std::string respelled(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto* const found =
        isWordLetter(text[0]) || text[0] == ' '
            ? kSpellings.end()
            : std::ranges::find_if(kSpellings, [&](const auto& entry) { return text.starts_with(entry.first); });
    result += found == kSpellings.end() ? text.substr(0, 1) : found->second;
    text.remove_prefix(found == kSpellings.end() ? 1 : found->first.size());
  }
  return result;
}

/// Copying often loses the escape character, and leaves "[31m".
std::string withoutColours(std::string_view text) {
  std::string result;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t end = text[at] == '[' ? text.find_first_not_of("0123456789;", at + 1) : kNone;
    if (end != kNone && ((at > 0 && text[at - 1] == '\x1b') || (end > at + 1 && text[end] == 'm'))) {
      at = end;
    } else if (text[at] != '\x1b') {
      result += text[at];
    }
  }
  return result;
}

/// The length of a time, a "[tag]", a "service |", a logcat tag or a quoting mark at the start of a line, or 0.
size_t prefixLength(std::string_view line) {
  line = line.substr(0, kLongestPrefix);
  if (line.starts_with(' ') || line.starts_with('>')) return 1;
  const std::string_view word = line.substr(0, line.find(' '));
  const size_t next = line.find_first_not_of(' ', word.size());
  if (next != kNone && line[next] == '|') return next + 1;
  if (word.ends_with('|') || word.ends_with("]:") || word == "ERROR:" || word == "INFO:") return word.size();
  if (word.size() > 4 && isDigit(word[0]) && word.find_first_of(":-") != kNone) return word.size();
  if (word.size() > 2 && word[1] == '/' && std::string_view("VDIWEF").find(word[0]) != kNone) return line.find(':') + 1;
  const std::string_view tag = line.substr(0, line.find(']') + 1);
  return tag.starts_with('[') && tag.find_first_of(",=[", 1) == kNone ? tag.size() : 0;
}

std::string withoutPrefixes(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    while (const size_t length = prefixLength(line)) line.remove_prefix(length);
    result.append(line.substr(0, line.find_last_not_of(' ') + 1)).push_back('\n');
  }
  return result;
}

/// TFLite's bindings join its messages with nothing between them, as in "my-op.Node number 0".
std::string withMessagesApart(std::string_view text) {
  std::string result;
  for (; !text.empty(); text.remove_prefix(1)) {
    const bool startsMessage = text.starts_with("Node number") || text.starts_with("See instructions") ||
                               text.starts_with("Failed to ") || text.starts_with("TfLiteGpuDelegate ");
    if (startsMessage && !result.empty() && !isIgnored(result.back())) result += '\n';
    result += text[0];
  }
  return result;
}

std::array<char, 2> firstLetters(std::string_view text) {
  const auto* const second = std::find_if_not(text.begin() + 1, text.end(), isIgnored);
  return {lower(text[0]), second == text.end() ? ' ' : lower(*second)};
}

/// Where `words` end if they start at `at`, or kNone.
size_t endOfWords(std::string_view text, size_t at, std::string_view words) {
  for (const char letter : words) {
    if (isIgnored(letter)) continue;
    while (at < text.size() && isIgnored(text[at])) ++at;
    if (at == text.size() || lower(text[at++]) != lower(letter)) return kNone;
  }
  return at;
}

/// `rest` starts at the capture, and `following` are the pattern's next words.
size_t captureLength(std::string_view rest, bool isName, std::string_view following) {
  if (following == " ") following = {};
  if (isName && rest.starts_with('\'') && rest.find('\'', 1) != kNone) return rest.find('\'', 1) + 1;
  for (size_t length = 0; length < rest.size(); ++length) {
    const char letter = rest[length];
    if (following.empty()) {
      const bool endsLine = letter == '\n' && length > 0 && rest[length - 1] != ',';
      if (isName ? !isNameLetter(letter) : endsLine) return length;
    } else if ((length > 0 || !isName) && endOfWords(rest, length, following) != kNone) {
      return length;
    } else if (isName && !isNameLetter(letter) && letter != '\n') {
      return kNone;
    }
  }
  return following.empty() ? rest.size() : kNone;
}

std::string tidied(std::string_view capture, bool isName) {
  std::string text(capture);
  std::erase_if(text, [&](char letter) { return letter == '\'' || (isName && letter == '\n'); });
  std::ranges::replace(text, '\n', ' ');
  return text.substr(0, text.find_last_not_of(" .:") + 1);
}

size_t numberLength(std::string_view rest) {
  const size_t start = rest.find_first_not_of("'-");
  const size_t end = std::min(rest.size(), rest.find_first_not_of(kDigits, start));
  return start < end ? end : kNone;
}

/// A stretch before a number runs on until the number is there, as in "a.size() (4 != 3)".
size_t lengthBeforeNumber(std::string_view rest, std::string_view following) {
  for (size_t length = 0; length < rest.size(); ++length) {
    const size_t end = endOfWords(rest, length, following);
    const size_t next = end == kNone ? kNone : rest.find_first_not_of(" \n", end);
    if (next != kNone && numberLength(rest.substr(next)) != kNone) return length;
  }
  return kNone;
}

std::optional<PastedText::Match> matchAt(std::string_view text, size_t at, std::string_view pattern) {
  const auto takeWords = [&] {
    const std::string_view words = pattern.substr(0, pattern.find('{'));
    pattern.remove_prefix(words.size());
    return words;
  };
  const size_t start = at;
  at = endOfWords(text, at, takeWords());
  if (at == kNone) return std::nullopt;
  Captures captures;
  for (size_t slot = 0; !pattern.empty();) {
    std::string_view sort = pattern.substr(1, pattern.find('}') - 1);
    pattern.remove_prefix(sort.size() + 2);
    if (!sort.empty() && isDigit(sort[0])) {
      slot = static_cast<size_t>(sort[0] - '0');
      sort.remove_prefix(1);
    }
    const bool isName = sort.empty();
    const std::string_view following = takeWords();
    // "Unknown op {}" is not in "unknown option".
    if (isName && at < text.size() && isWordLetter(text[at - 1]) && isWordLetter(text[at])) return std::nullopt;
    at = std::min(text.size(), text.find_first_not_of(" \n", at));
    const std::string_view rest = text.substr(at, kLongestCapture);
    const bool precedesNumber = !isName && pattern.substr(0, pattern.find('}')).ends_with('#');
    const size_t length = sort == "#"      ? numberLength(rest)
                          : precedesNumber ? lengthBeforeNumber(rest, following)
                                           : captureLength(rest, isName, following);
    if (length == kNone) return std::nullopt;
    std::string capture = tidied(rest.substr(0, length), isName);
    at = endOfWords(text, at + length, following);
    if (at == kNone || (isName && capture.empty())) return std::nullopt;
    if (sort != "_") captures.at(slot++) = std::move(capture);
  }
  return PastedText::Match{.position = start, .end = at, .captures = std::move(captures)};
}

std::string wordBefore(std::string_view text, size_t end) {
  while (end > 0 && isIgnored(text[end - 1])) --end;
  size_t start = end;
  while (start > 0 && isWordLetter(text[start - 1])) --start;
  return std::string(text.substr(start, end - start));
}

/// A short number is more likely a status than an address.
std::vector<PastedText::Match> asBareNumber(std::string_view text) {
  constexpr size_t kFewestDigits = 5;
  const size_t start = text.find_first_not_of(" \n'");
  if (start == kNone) return {};
  const std::string_view word = text.substr(start, text.find_last_not_of(" \n'") + 1 - start);
  if (word.size() < kFewestDigits || word.find_first_not_of("0123456789") != kNone) return {};
  return {{start, start + word.size(), {std::string(word)}}};
}

}  // namespace

PastedText::PastedText(std::string_view text)
    : original_(text), plain_(withoutColours(respelled(text))), text_(withMessagesApart(withoutPrefixes(plain_))) {
  for (size_t at = 0; at < text_.size(); ++at) {
    if (isWordLetter(text_[at]) && (at == 0 || !isWordLetter(text_[at - 1])))
      wordStarts_[firstLetters(std::string_view(text_).substr(at))].push_back(at);
  }
}

std::vector<PastedText::Match> PastedText::find(std::string_view pattern) const {
  if (pattern == "{#}") return asBareNumber(text_);
  std::vector<Match> matches;
  const auto starts = wordStarts_.find(firstLetters(pattern));
  if (starts == wordStarts_.end()) return matches;
  for (const size_t at : starts->second) {
    if (std::optional<Match> match = matchAt(text_, at, pattern)) {
      match->wordBefore = wordBefore(text_, at);
      matches.push_back(std::move(*match));
    }
  }
  return matches;
}

bool PastedText::mentions(std::string_view word) const {
  return text_.find(word) != kNone || original_.find(word) != kNone;
}

int64_t numberIn(std::string_view capture) {
  int32_t number = 0;
  std::from_chars(capture.data(), capture.data() + capture.size(), number);
  return number;
}

std::string inLowerCase(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), lower);
  return result;
}

std::vector<std::string> listedNames(std::string_view text) {
  std::vector<std::string> names;
  for (bool hasMore = true; hasMore;) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" ,:")));
    if (text.starts_with("tf.")) text.remove_prefix(3);
    const auto length = static_cast<size_t>(std::ranges::find_if_not(text, isWordLetter) - text.begin());
    if (length > 0) names.emplace_back(text.substr(0, length));
    text.remove_prefix(length);
    hasMore = text.starts_with(',');
  }
  return names;
}

}  // namespace opscope::explain
