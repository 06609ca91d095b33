#pragma once

#include <map>
#include <set>

#include "core/frameworks/tfjs/targets/traits/traits.hpp"

namespace opscope::tfjs {

/// From mild to grave.
enum class Effect : uint8_t {
  Doubtful,    ///< too few such graphs were seen right, and some close to them failed
  Unreliable,  ///< such graphs threw, but not all of them, or too few were tried to say so
  Wrong,
  Throws,
};

/// A class of arguments that was not seen right.
struct SurveyRule {
  std::vector<TraitTest> tests;  ///< none where every call is in it
  Effect effect = Effect::Wrong;
  std::string symptom;  ///< the error, or what differed
  Presence backends;
};

/// The values that the survey gave one trait.
struct TriedValues {
  std::vector<std::string> words;
  float low = std::numeric_limits<float>::infinity();
  float high = -std::numeric_limits<float>::infinity();

  /// True also where that is not known.
  bool mayInclude(const TraitValue& value) const;
};

struct SurveyedOp {
  std::map<std::string, TriedValues, std::less<>> tried;
  std::vector<std::string> droppedAttributes;  ///< those that the loader does not read
  std::vector<SurveyRule> rules;               ///< the gravest first

  /// The first trait with a value that the survey never gave it, or null.
  const Trait* untried(const Traits& traits) const;
};

/// What was seen by running generated graphs on the real backends. docs/facts.md has the method.
struct Survey {
  /// By backend, the releases on which all its cases were run, oldest first. Those between were bisected.
  std::map<std::string, std::vector<Release>, std::less<>> anchors;
  std::map<std::string, SurveyedOp, std::less<>> ops;
  std::set<std::string, std::less<>> readFromSource;  ///< ops that make no graph of one node, such as Merge

  bool covers(std::string_view backend, Release release) const;
  bool isAnchor(std::string_view backend, Release release) const;
};

/// `folder` is the installed form of resources/targets.
Survey loadSurvey(const std::string& folder);

}  // namespace opscope::tfjs
