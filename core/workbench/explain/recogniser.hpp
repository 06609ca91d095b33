#pragma once

#include "core/workbench/explain/explain.hpp"
#include "core/workbench/explain/pasted_text.hpp"

namespace opscope::explain {

/// One recognised error, with all that may help to explain it.
struct Clue {
  const PastedText& paste;
  const PastedText::Match& match;
  const CheckSubject* subject = nullptr;

  const std::string& operator[](size_t capture) const { return match.captures.at(capture); }
};

/// One kind of error. In its texts, {0} to {3} stand for the captures.
struct Recogniser {
  std::vector<std::string_view> patterns;  ///< as PastedText::find takes them
  std::string_view kind;
  std::string_view title;
  std::string_view cause;
  std::vector<std::string_view> remedies;
  std::string_view target;
  /// Adds what our facts and the subject say.
  void (*refine)(const Clue&, Explanation&) = nullptr;
};

std::vector<Recogniser> tfjsKernelRecognisers();
std::vector<Recogniser> tfjsSetUpRecognisers();
std::vector<Recogniser> tensorflowRecognisers();
std::vector<Recogniser> tfliteRecognisers();
std::vector<Recogniser> delegateRecognisers();
std::vector<Recogniser> nameRecognisers();
std::vector<Recogniser> shapeRecognisers();

void addCause(Explanation& explanation, std::string_view sentences);
/// Puts remedies before those that are there.
void preferRemedies(Explanation& explanation, const std::vector<std::string>& remedies);
/// Selects the subject's nodes of an op, and says what to do about ops of its sort.
void adviseOnOp(const Clue& clue, const std::string& op, Explanation& explanation);
void selectOp(const Clue& clue, std::string_view op, Explanation& explanation);
/// Asks about every node, since a loader also refuses those that no output needs.
void selectNodes(const Clue& clue, const std::function<bool(const NodeView&)>& isWanted, Explanation& explanation);
/// The subject's findings on a target; none without a subject.
std::vector<Finding> findingsOn(const Clue& clue, const NamedTarget& target);

}  // namespace opscope::explain
