#pragma once

#include <map>

#include "core/explain/pasted_text.hpp"
#include "core/targets/check_subject.hpp"
#include "core/targets/library_use.hpp"

namespace opscope {

/// What one error of a runtime means.
struct Explanation {
  std::string kind;  ///< a short stable name, such as "missing-kernel"
  std::string title;
  std::string cause;  ///< whole sentences
  Remedies remedies;
  std::vector<NodeId> nodes;  ///< those of the subject that it is about, as in CheckSubject::nodeNames
  std::string target;         ///< for findTarget, where the text tells: "tfjs-wasm", "tfjs-wasm@3.3.0"
};

}  // namespace opscope

namespace opscope::explain {

/// One recognised error, with all that may help to explain it.
struct Clue {
  const PastedText& paste;
  const PastedText::Match& match;
  const CheckSubject* subject = nullptr;
  std::span<const LibraryUse> libraries;  ///< those that we have pipelines for

  const std::string& operator[](size_t capture) const { return match.captures.at(capture); }
};

/// Adds to an explanation what the numbers in the text, our facts and the subject say.
using Refiner = void (*)(const Clue&, Explanation&);
/// By the names that the tables use.
using Refiners = std::map<std::string_view, Refiner>;

/// Those that every table may name.
Refiners tensorRefiners();

/// How one framework's errors are told and explained.
struct ErrorTables {
  std::vector<std::string> files;  ///< below resources/targets, the more specific first
  Refiners refiners;
  /// A sentence on an op or a kernel that the framework's facts know. Empty for any other word. It may be null.
  std::string (*factsAbout)(const std::string& name) = nullptr;
};

/// A text is explained by its messages of the first of these roles that it has.
enum class Role : uint8_t {
  Cause,
  Symptom,  ///< says that something failed, but not why
  Notice,   ///< is no failure
};

/// One kind of error: a row of a runtime's errors.json, which docs/extending.md describes.
struct Recogniser {
  std::vector<std::string> patterns;  ///< as PastedText::find takes them
  std::vector<std::string> context;   ///< if there are any, the text must also hold one of these
  Role role = Role::Cause;
  std::string kind;
  std::vector<std::string> titles;
  std::vector<std::string> causes;
  Remedies remedies;
  std::string target;
  std::vector<Refiner> refiners;
};

/// In the tables' order.
std::vector<Recogniser> loadRecognisers(const ErrorTables& tables);

void addCause(Explanation& explanation, std::string_view sentences);
/// Puts remedies before those that are there.
void preferRemedies(Explanation& explanation, const Remedies& remedies);
void selectOp(const Clue& clue, std::string_view op, Explanation& explanation);
/// Selects the node that has this name, or that makes a tensor of this name.
void selectNamed(const Clue& clue, std::string_view name, Explanation& explanation);
/// Asks about every node, since a loader also refuses those that no output needs.
void selectNodes(const Clue& clue, const std::function<bool(const NodeView&)>& isWanted, Explanation& explanation);
/// The subject's findings on a target; none without a subject.
std::vector<Finding> findingsOn(const Clue& clue, const NamedTarget& target);

}  // namespace opscope::explain
