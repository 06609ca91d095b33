#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

// Commands are described as data, so that only the parser includes CLI11, which is slow to compile.
namespace opscope::cli {

enum class Status : uint8_t { Yes = 0, No = 1, Failed = 2 };

struct Option {
  enum class Takes : uint8_t { Nothing, One, Many };

  std::string name;   ///< "--threads", or a word in capitals for a positional argument
  std::string value;  ///< what --help calls its value
  std::string help;
  Takes takes = Takes::One;
  bool isRequired = false;
};

Option flag(std::string name, std::string help);
Option single(std::string name, std::string value, std::string help);
Option repeated(std::string name, std::string value, std::string help);
Option required(Option option);

/// What the user typed for one command, by option name.
class Arguments {
 public:
  explicit Arguments(std::vector<std::pair<std::string, std::string>> given) : given_(std::move(given)) {}

  bool has(std::string_view name) const { return !all(name).empty(); }
  std::vector<std::string> all(std::string_view name) const;
  std::string text(std::string_view name, std::string_view fallback = {}) const;
  /// Throws where the value is no whole number from `least` to `most`.
  int64_t integer(std::string_view name, int64_t fallback, int64_t least, int64_t most) const;
  /// The index of the value among `choices`, or 0 where the option is not given.
  size_t choice(std::string_view name, const std::vector<std::string>& choices) const;

 private:
  std::vector<std::pair<std::string, std::string>> given_;
};

struct Command {
  std::string name;
  std::string summary;
  std::string example;  ///< the words after the program's name
  std::vector<Option> options;
  std::function<Status(const Arguments&)> run;

  Command& with(const std::vector<Option>& more);
};

/// Nothing where the text is not wholly a number.
std::optional<int64_t> parseInteger(std::string_view text);
std::optional<double> parseNumber(std::string_view text);

}  // namespace opscope::cli
