#pragma once

#include <limits>

#include "core/targets/target.hpp"

// The classes that a node's arguments fall into. The survey learns its facts in these terms, so a change here needs
// the facts to be learned again: docs/facts.md.
namespace opscope::tfjs {

enum class Holds : uint8_t {
  No,
  Unknown,  ///< it depends on a type or a shape that is not known
  Yes,
};

/// A word, or the range that a number lies in. A default one is not known at all.
struct TraitValue {
  TraitValue() = default;
  TraitValue(std::string_view text) : word(text) {}
  TraitValue(const char* text) : word(text) {}
  TraitValue(int64_t number) : low(static_cast<float>(number)), high(low) {}
  TraitValue(float least, float most) : low(least), high(most) {}

  bool isKnown() const { return !word.empty() || low == high; }
  /// "?" where it is not known.
  std::string text() const;

  std::string_view word;
  float low = -std::numeric_limits<float>::infinity();
  float high = std::numeric_limits<float>::infinity();
};

/// Its texts point into the node, or are static.
struct Trait {
  std::string_view name;
  TraitValue value;
  bool isAttribute = false;
};

using Traits = std::vector<Trait>;

Traits traitsOf(const NodeView& view);

/// Such as "rank>=6" or "type!=int32". A trait that a node lacks has the word "absent".
class TraitTest {
 public:
  /// Nothing where the text has none of =, !=, >= and <=.
  static std::optional<TraitTest> parse(std::string_view text);

  const std::string& name() const { return name_; }
  Holds holdsFor(const Traits& traits) const;
  /// "the rank is 6 or more"
  std::string description() const;

 private:
  enum class Relation : uint8_t { Differs, AtLeast, AtMost, Equals };

  Holds equals(const TraitValue& value) const;

  std::string name_;
  Relation relation_ = Relation::Equals;
  std::string text_;
  std::optional<float> number_;
};

Holds allHold(const std::vector<TraitTest>& tests, const Traits& traits);

}  // namespace opscope::tfjs
