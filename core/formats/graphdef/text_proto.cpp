#include "core/formats/graphdef/text_proto.hpp"

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>

#include "core/formats/graphdef/wire.hpp"
#include "core/formats/reading.hpp"
#include "core/formats/tensorflow/data_types.hpp"
#include "core/tensor/limits.hpp"

namespace opscope::graphdef {
namespace {

/// Passes over spaces and comments.
void skipSpace(std::string_view& rest) {
  while (!rest.empty() && (rest.front() == '#' || std::isspace(static_cast<unsigned char>(rest.front())) != 0)) {
    rest.remove_prefix(rest.front() == '#' ? std::min(rest.find_first_of("\r\n"), rest.size()) : 1);
  }
}

/// A name or a number.
std::string_view takeWord(std::string_view& rest) {
  skipSpace(rest);
  const auto inWord = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '.' || letter == '-' || letter == '+';
  };
  return wire::takeBytes(rest, std::ranges::find_if_not(rest, inWord) - rest.begin());
}

class Encoder {
 public:
  Encoder(std::string_view text, std::stop_token stop) : text_(text), rest_(text), stop_(std::move(stop)) {}

  std::string encode(Holds message) {
    for (skipSpace(rest_); !rest_.empty(); skipSpace(rest_)) readField(message, 0);
    return std::move(out_);
  }

 private:
  static constexpr size_t kLengthBytes = 6;

  [[noreturn]] void failExpecting(std::string_view what) const {
    if (rest_.empty()) fail("it is truncated: the text ends where {} belongs. Download or export it again", what);
    const std::string_view before = text_.substr(0, text_.size() - rest_.size());
    const auto breaks = std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r'));
    fail("line {} lacks {}. Mend the line, or export the model again", breaks + 1, what);
  }

  bool nextIsOneOf(std::string_view letters) {
    skipSpace(rest_);
    return !rest_.empty() && letters.find(rest_.front()) != std::string_view::npos;
  }

  bool accept(std::string_view letters) {
    if (!nextIsOneOf(letters)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view readName() {
    if (accept("[")) {  // an extension, or the type of an Any
      rest_.remove_prefix(std::min(rest_.find(']'), rest_.size()));
      if (!accept("]")) failExpecting("a closing bracket");
      return {};
    }
    const std::string_view name = takeWord(rest_);
    if (name.empty()) failExpecting("a field's name or a closing brace");
    return name;
  }

  void readField(Holds message, int64_t depth) {
    const TextField field = textFieldOf(message, readName());
    const size_t start = out_.size();
    accept(":");
    if (accept("[")) {
      for (; !accept("]"); accept(",")) readValue(field, depth);
    } else {
      readValue(field, depth);
    }
    accept(",;");
    if (field.number == 0) out_.resize(start);
  }

  void readValue(const TextField& field, int64_t depth) {
    const bool isSkipped = field.holds == Holds::Skipped;
    if (field.holds > Holds::Skipped || (isSkipped && nextIsOneOf("{<"))) {
      readMessage(field, depth + 1);
    } else if (field.holds == Holds::Bytes || (isSkipped && nextIsOneOf("\"'"))) {
      if (!nextIsOneOf("\"'")) failExpecting("a text in quotes");
      const size_t start = beginBytes(field);
      while (nextIsOneOf("\"'")) readQuoted();
      endBytes(start);
    } else {
      const std::string_view word = takeWord(rest_);
      if (word.empty()) failExpecting("a value");
      if (!isSkipped) appendNumber(field, word);
    }
  }

  void readMessage(const TextField& field, int64_t depth) {
    checkStop(stop_);
    if (depth > limits().nesting) {
      fail("it is nested deeper than the limit of {}. If that is intended, raise --max-nesting", limits().nesting);
    }
    if (field.holds == Holds::Node) checkNodeCount(++nodes_);
    const std::string_view closing = nextIsOneOf("<") ? ">" : "}";
    if (!accept("{<")) failExpecting("an opening brace");
    const size_t start = beginBytes(field);
    while (!accept(closing)) readField(field.holds, depth);
    endBytes(start);
  }

  /// Leaves room for a length of fixed width, so that nothing has to move once it is known.
  size_t beginBytes(const TextField& field) {
    wire::appendTag(out_, field.number, wire::Type::Bytes);
    out_.append(kLengthBytes, '\0');
    return out_.size();
  }

  void endBytes(size_t start) {
    size_t length = out_.size() - start;
    for (size_t at = start - kLengthBytes; at < start; ++at, length >>= 7U) {
      out_[at] = static_cast<char>((length & 0x7FU) | (at + 1 < start ? 0x80U : 0U));
    }
  }

  char takeLetter() {
    if (rest_.empty() || rest_.front() == '\n') failExpecting("a closing quote");
    const char letter = rest_.front();
    rest_.remove_prefix(1);
    return letter;
  }

  void readQuoted() {
    const char quote = takeLetter();
    for (char letter = takeLetter(); letter != quote; letter = takeLetter())
      out_ += letter == '\\' ? takeEscaped() : letter;
  }

  char takeEscaped() {
    const bool isHex = rest_.starts_with('x') || rest_.starts_with('X');
    const std::string_view digits = isHex ? rest_.substr(1, 2) : rest_.substr(0, 3);
    unsigned code = 0;
    const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), code, isHex ? 16 : 8);
    if (parsed.ec == std::errc()) {
      rest_.remove_prefix(parsed.ptr - rest_.data());
      return static_cast<char>(code);
    }
    const size_t index = std::string_view("abfnrtv\\'\"?").find(takeLetter());
    if (index == std::string_view::npos) failExpecting("a known escape after its backslash");
    return std::string_view("\a\b\f\n\r\t\v\\'\"?")[index];
  }

  void appendNumber(const TextField& field, std::string_view word) {
    wire::Type type = wire::Type::Varint;
    uint64_t bits = 0;
    if (field.holds == Holds::Float) {
      type = wire::Type::Fixed32;
      bits = std::bit_cast<uint32_t>(static_cast<float>(realOf(word)));
    } else if (field.holds == Holds::Double) {
      type = wire::Type::Fixed64;
      bits = std::bit_cast<uint64_t>(realOf(word));
    } else {
      bits = field.holds == Holds::DataType && word.starts_with("DT_") ? tensorflow::numberOfTypeName(word)
                                                                       : integerOf(word);
    }
    wire::appendTag(out_, field.number, type);
    wire::appendNumber(out_, bits, type);
  }

  double realOf(std::string_view word) const {
    double value = 0;
    const auto parsed = std::from_chars(word.data(), word.data() + word.size(), value);
    const std::string_view suffix = word.substr(parsed.ptr - word.data());
    if (parsed.ec != std::errc() || (!suffix.empty() && suffix != "f" && suffix != "F")) failExpecting("a number");
    return value;
  }

  uint64_t integerOf(std::string_view word) const {
    if (word == "true" || word == "True" || word == "t") return 1;
    if (word == "false" || word == "False" || word == "f") return 0;
    const bool isNegative = word.starts_with('-');
    if (isNegative) word.remove_prefix(1);
    const bool isHex = word.starts_with("0x") || word.starts_with("0X");
    if (isHex) word.remove_prefix(2);
    const int otherBase = word.starts_with('0') ? 8 : 10;
    uint64_t value = 0;
    const auto parsed = std::from_chars(word.data(), word.data() + word.size(), value, isHex ? 16 : otherBase);
    if (parsed.ec != std::errc() || parsed.ptr != word.data() + word.size()) failExpecting("a whole number");
    return isNegative ? 0 - value : value;
  }

  std::string_view text_;
  std::string_view rest_;
  std::stop_token stop_;
  std::string out_;
  size_t nodes_ = 0;
};

}  // namespace

std::string_view firstFieldName(std::string_view text) {
  const std::string_view name = takeWord(text);
  skipSpace(text);
  return text.find_first_of(":{<") == 0 ? name : std::string_view();
}

std::string encodeText(std::string_view text, Holds message, const std::stop_token& stop) {
  return Encoder(text, stop).encode(message);
}

}  // namespace opscope::graphdef
