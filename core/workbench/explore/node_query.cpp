#include "core/workbench/explore/node_query.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "core/tensor/dtype.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"

namespace opscope {
namespace {

using Field = QueryTerm::Field;
constexpr auto kNowhere = std::string_view::npos;

/// In the order of Field, from Name on.
const std::vector<std::string>& fieldNames() {
  static const std::vector<std::string> names{"name", "op", "shape", "dtype", "verdict", "fails", "backend", "is"};
  return names;
}

const std::string& nameOf(Field field) { return fieldNames()[static_cast<size_t>(field) - 1]; }

/// Empty for a field that takes any text.
std::vector<std::string> choicesOf(Field field) {
  if (field == Field::Verdict) return {"fails", "suspect", "unknown", "cpu", "runs"};
  if (field == Field::Is) return {"input", "output", "constant", "folded", "fused", "fallback"};
  std::vector<std::string> names;
  for (auto type = static_cast<int>(DType::Float32); field == Field::Dtype && type <= static_cast<int>(DType::Resource);
       ++type) {
    names.emplace_back(dtypeName(static_cast<DType>(type)));
  }
  return names;
}

bool isLetter(char letter) { return std::isalpha(static_cast<unsigned char>(letter)) != 0; }
bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find_first_of(separators, start), text.size());
    if (end > start) parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

int64_t sizeIn(const std::string& word) {
  if (word == "*") return ShapePattern::kAnySize;
  if (word == "?" || word == "-1") return -1;
  int64_t size = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), size);
  if (error != std::errc() || end != word.data() + word.size() || size < 0)
    fail("'{}' is not a size. Write a shape as 56x56, [1x*x*x3] or scalar.", word);
  return size;
}

ShapePattern shapeIn(std::string_view typed) {
  constexpr std::string_view kTimesSign = "×";
  std::string text = lowerCase(typed);
  if (text == "scalar") return {.isWhole = true};
  for (size_t at = text.find(kTimesSign); at != kNowhere; at = text.find(kTimesSign, at))
    text.replace(at, kTimesSign.size(), "x");
  ShapePattern pattern{.isWhole = text.starts_with('[') && text.ends_with(']')};
  for (const std::string& word : split(text, "x, []")) pattern.sizes.push_back(sizeIn(word));
  if (pattern.sizes.empty() && !pattern.isWhole) fail("shape: takes sizes, such as 56x56, [1x*x*x3] or scalar.");
  return pattern;
}

/// The choices that start with any of the words, so that "int" stands for every signed integer type.
std::vector<std::string> spelledOut(Field field, const std::vector<std::string>& words) {
  const std::vector<std::string> choices = choicesOf(field);
  if (choices.empty()) {
    if (words.empty() && field != Field::NameOrOp) fail("Type what to look for straight after {}:", nameOf(field));
    return words;
  }
  if (words.empty()) fail("{}: takes {}.", nameOf(field), joined(choices));
  std::vector<std::string> chosen;
  for (const std::string& word : words) {
    const size_t before = chosen.size();
    std::ranges::copy_if(choices, std::back_inserter(chosen),
                         [start = lowerCase(word)](const std::string& choice) { return choice.starts_with(start); });
    if (chosen.size() == before) fail("{}: takes {}, not '{}'.", nameOf(field), joined(choices), word);
  }
  return chosen;
}

class QueryParser {
 public:
  explicit QueryParser(std::string_view text) : rest_(text) {}

  std::vector<QueryTerm> parse() {
    std::vector<QueryTerm> terms;
    while (rest_.find_first_not_of(' ') != kNowhere) {
      take(rest_.find_first_not_of(' '));
      QueryTerm term = takeTerm();
      const bool asksNothing = term.field == Field::NameOrOp && term.words.empty() && term.regex.empty();
      if (!asksNothing) terms.push_back(std::move(term));
    }
    return terms;
  }

 private:
  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  QueryTerm takeTerm() {
    QueryTerm term;
    term.isNegated = rest_.starts_with('-');
    if (term.isNegated) take(1);
    term.field = takeField();
    if (term.field == Field::Sizes) {
      const bool isBracketed = rest_.starts_with('[') && rest_.find(']') != kNowhere;
      term.shape = shapeIn(take(isBracketed ? rest_.find(']') + 1 : rest_.find(' ')));
    } else if (const size_t end = endOfRegex(); end != kNowhere && term.field <= Field::Op) {
      term.regex = take(end + 1).substr(1, end - 1);
    } else {
      term.words = spelledOut(term.field, takeWords());
    }
    return term;
  }

  Field takeField() {
    const size_t colon = std::ranges::find_if_not(rest_, isLetter) - rest_.begin();
    if (colon == 0 || colon == rest_.size() || rest_[colon] != ':') return Field::NameOrOp;
    const std::string name = lowerCase(rest_.substr(0, colon));
    const auto found = std::ranges::find(fieldNames(), name);
    if (found != fieldNames().end()) {
      take(colon + 1);
      return static_cast<Field>(1 + (found - fieldNames().begin()));
    }
    if (colon + 1 < rest_.size() && isDigit(rest_[colon + 1])) return Field::NameOrOp;  // a tensor, such as input:0
    fail("There is no field '{}'. The fields are {}. Put a name that has a colon in quotes.", name,
         joined(fieldNames()));
  }

  /// Names hold slashes too, so only one that ends a word closes an expression.
  size_t endOfRegex() const {
    if (!rest_.starts_with('/')) return kNowhere;
    const size_t end = rest_.find("/ ", 2);
    return end == kNowhere && rest_.size() > 2 && rest_.ends_with('/') ? rest_.size() - 1 : end;
  }

  std::vector<std::string> takeWords() {
    if (!rest_.starts_with('"')) return split(take(rest_.find(' ')), ",");
    take(1);
    const std::string quoted(take(rest_.find('"')));
    take(1);
    return quoted.empty() ? std::vector<std::string>() : std::vector{quoted};
  }

  std::string_view rest_;
};

}  // namespace

bool ShapePattern::matches(const Shape& shape) const {
  const auto fits = [](int64_t size, int64_t wanted) { return wanted == kAnySize || size == wanted; };
  return isWhole ? std::ranges::equal(shape, sizes, fits) : !std::ranges::search(shape, sizes, fits).empty();
}

std::vector<QueryTerm> parseQuery(std::string_view text) { return QueryParser(text).parse(); }

}  // namespace opscope
