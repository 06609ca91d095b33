#include "app/cli/command.hpp"

#include <algorithm>
#include <charconv>

#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"

namespace opscope::cli {
namespace {

template <typename T>
std::optional<T> parseWhole(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

}  // namespace

Option flag(std::string name, std::string help) {
  return {std::move(name), "", std::move(help), Option::Takes::Nothing};
}

Option single(std::string name, std::string value, std::string help) {
  return {std::move(name), std::move(value), std::move(help), Option::Takes::One};
}

Option repeated(std::string name, std::string value, std::string help) {
  return {std::move(name), std::move(value), std::move(help), Option::Takes::Many};
}

Option required(Option option) {
  option.isRequired = true;
  return option;
}

std::vector<std::string> Arguments::all(std::string_view name) const {
  std::vector<std::string> values;
  for (const auto& [option, value] : given_) {
    if (option == name) values.push_back(value);
  }
  return values;
}

std::string Arguments::text(std::string_view name, std::string_view fallback) const {
  return has(name) ? all(name).back() : std::string(fallback);
}

int64_t Arguments::integer(std::string_view name, int64_t fallback, int64_t least, int64_t most) const {
  if (!has(name)) return fallback;
  const std::optional<int64_t> value = parseInteger(text(name));
  if (!value || *value < least || *value > most)
    fail("{} takes a whole number from {} to {}, not '{}'", name, least, most, text(name));
  return *value;
}

size_t Arguments::choice(std::string_view name, const std::vector<std::string>& choices) const {
  const auto found = std::ranges::find(choices, text(name, choices.at(0)));
  if (found == choices.end()) fail("{} takes one of {}, not '{}'", name, joined(choices), text(name));
  return found - choices.begin();
}

Command& Command::with(const std::vector<Option>& more) {
  options.insert(options.end(), more.begin(), more.end());
  return *this;
}

std::optional<int64_t> parseInteger(std::string_view text) { return parseWhole<int64_t>(text); }

std::optional<double> parseNumber(std::string_view text) { return parseWhole<double>(text); }

}  // namespace opscope::cli
