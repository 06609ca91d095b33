#include <algorithm>
#include <array>
#include <charconv>

#include "core/frameworks/tfjs/targets/traits/traits.hpp"
#include "core/tensor/error.hpp"

namespace opscope::tfjs {
namespace {

Holds holdsBetween(bool always, bool ever) {
  if (always) return Holds::Yes;
  return ever ? Holds::Unknown : Holds::No;
}

}  // namespace

std::string TraitValue::text() const {
  if (!word.empty()) return std::string(word);
  return isKnown() ? fmt::format("{}", low) : "?";
}

std::optional<TraitTest> TraitTest::parse(std::string_view text) {
  const size_t sign = text.find('=');
  if (sign == std::string_view::npos || sign == 0) return std::nullopt;
  const size_t relation = std::string_view("!><").find(text[sign - 1]);
  TraitTest test;
  if (relation != std::string_view::npos) test.relation_ = static_cast<Relation>(relation);
  test.name_ = text.substr(0, test.relation_ == Relation::Equals ? sign : sign - 1);
  test.text_ = text.substr(sign + 1);
  const char* const end = test.text_.data() + test.text_.size();
  if (float number = 0; std::from_chars(test.text_.data(), end, number).ptr == end) test.number_ = number;
  return test;
}

Holds TraitTest::equals(const TraitValue& value) const {
  if (!value.word.empty()) return value.word == text_ ? Holds::Yes : Holds::No;
  if (!number_) return value.isKnown() || text_ == "absent" ? Holds::No : Holds::Unknown;
  return holdsBetween(value.isKnown() && value.low == *number_, value.low <= *number_ && *number_ <= value.high);
}

Holds TraitTest::holdsFor(const Traits& traits) const {
  const auto found = std::ranges::find(traits, name_, &Trait::name);
  const TraitValue value = found == traits.end() ? TraitValue("absent") : found->value;
  if (relation_ == Relation::Equals) return equals(value);
  if (relation_ == Relation::Differs) {
    const Holds isEqual = equals(value);
    return holdsBetween(isEqual == Holds::No, isEqual != Holds::Yes);
  }
  if (!value.word.empty() || !number_) return Holds::No;
  return relation_ == Relation::AtLeast ? holdsBetween(value.low >= *number_, value.high >= *number_)
                                        : holdsBetween(value.high <= *number_, value.low <= *number_);
}

std::string TraitTest::description() const {
  if (name_ == "size-class")
    return relation_ == Relation::AtLeast ? "its inputs are on the GPU" : "its inputs are small";
  static constexpr std::array<std::string_view, 4> kTails{"", " or more", " or less", ""};
  std::string noun = name_;
  std::ranges::replace(noun, '-', ' ');
  return fmt::format("the {} is {}{}{}", noun, relation_ == Relation::Differs ? "not " : "", text_,
                     kTails.at(static_cast<size_t>(relation_)));
}

Holds allHold(const std::vector<TraitTest>& tests, const Traits& traits) {
  Holds all = Holds::Yes;
  for (const TraitTest& test : tests) {
    all = std::min(all, test.holdsFor(traits));
    if (all == Holds::No) break;
  }
  return all;
}

}  // namespace opscope::tfjs
