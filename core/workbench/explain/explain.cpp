#include "core/workbench/explain/explain.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/catalog/catalog.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/pipelines/pipeline.hpp"

namespace opscope {
namespace {

using explain::Clue;
using explain::PastedText;
using explain::Recogniser;
using explain::Role;

/// Each costs a walk over the model, and nobody reads more.
constexpr size_t kMostOfOneKind = 100;

/// Puts the captures in place of {0} to {3}, and leaves out each text that needs one which the message lacks.
std::vector<std::string> filled(const std::vector<std::string>& texts, const Clue& clue) {
  std::vector<std::string> results;
  for (const std::string& text : texts) {
    std::string result;
    bool isComplete = true;
    for (size_t at = 0; at < text.size(); ++at) {
      if (text[at] == '{' && at + 2 < text.size() && text[at + 2] == '}') {
        const std::string& capture = clue[static_cast<size_t>(text[at + 1] - '0')];
        isComplete = isComplete && !capture.empty();
        result += capture;
        at += 2;
      } else {
        result += text[at];
      }
    }
    if (isComplete) results.push_back(std::move(result));
  }
  return results;
}

Remedies filled(const Remedies& remedies, const Clue& clue) {
  Remedies results;
  for (const Remedy& remedy : remedies) {
    const std::vector<std::string> texts = filled(std::vector{remedy.text, remedy.plain}, clue);
    if (texts.size() < 2) continue;
    Remedy& result = results.emplace_back(remedy);
    result.text = texts[0];
    result.plain = texts[1];
  }
  return results;
}

void tidyNodes(Explanation& explanation) {
  std::ranges::sort(explanation.nodes);
  explanation.nodes.erase(std::ranges::unique(explanation.nodes).begin(), explanation.nodes.end());
}

Explanation explanationOf(const Recogniser& recogniser, const Clue& clue) {
  const std::vector<std::string> titles = filled(recogniser.titles, clue);
  Explanation explanation{.kind = recogniser.kind,
                          .title = titles.empty() ? recogniser.kind : titles.front(),
                          .cause = joined(filled(recogniser.causes, clue), " "),
                          .remedies = filled(recogniser.remedies, clue),
                          .target = recogniser.target};
  for (const explain::Refiner refine : recogniser.refiners) refine(clue, explanation);
  tidyNodes(explanation);
  return explanation;
}

bool hasContext(const PastedText& paste, const Recogniser& recogniser) {
  return recogniser.context.empty() || std::ranges::any_of(recogniser.context, [&](const std::string& words) {
           return paste.mentions(words) || !paste.find(words).empty();
         });
}

/// The stretches of a text that are explained. The first pattern to match one has it, so the specific come first.
class Claims {
 public:
  bool claim(const PastedText::Match& match) {
    const auto later = ends_.lower_bound(match.end);
    if (later != ends_.begin() && std::prev(later)->second > match.position) return false;
    ends_.emplace(match.position, match.end);
    return true;
  }

 private:
  std::map<size_t, size_t> ends_;  // by start
};

std::vector<PastedText::Match> differentMatches(const PastedText& paste, const Recogniser& recogniser, Claims& claims) {
  std::vector<PastedText::Match> matches;
  std::set<std::pair<explain::Captures, std::string>> seen;  // a log repeats its error on every frame
  for (const std::string& pattern : recogniser.patterns) {
    std::vector<PastedText::Match> found = paste.find(pattern);
    if (found.empty() || !hasContext(paste, recogniser)) continue;
    const bool hasFullerMatch = !matches.empty();
    for (PastedText::Match& match : found) {
      const bool addsNothing = hasFullerMatch && match.captures == explain::Captures{};
      if (claims.claim(match) && !addsNothing && seen.size() < kMostOfOneKind &&
          seen.emplace(match.captures, match.wordBefore).second)
        matches.push_back(std::move(match));
    }
  }
  return matches;
}

/// A symptom says little, so what else the text names is worth having.
void addNames(const PastedText& paste, const CheckSubject* subject, Explanation& symptom) {
  const std::optional<Explanation> names = explain::explainNames(paste, subject);
  if (!names) return;
  explain::addCause(symptom, names->cause);
  if (symptom.nodes.empty()) symptom.nodes = names->nodes;
  tidyNodes(symptom);
}

}  // namespace

const std::vector<Recogniser>& explain::recognisers() {
  static const std::vector<Recogniser> kAll = [] {
    std::vector<Recogniser> all;
    for (const ErrorTables* tables : errorTables())
      std::ranges::move(loadRecognisers(*tables), std::back_inserter(all));
    std::ranges::stable_sort(all, {}, &Recogniser::role);
    return all;
  }();
  return kAll;
}

std::vector<Explanation> explainError(std::string_view text, const CheckSubject* subject) {
  const PastedText paste(text);
  Claims claims;
  std::multimap<size_t, Explanation> byPosition;
  Role role = Role::Cause;
  for (const Recogniser& recogniser : explain::recognisers()) {
    // One failure has a chain of symptoms, of which the tables list the most telling first.
    if (!byPosition.empty() && (recogniser.role != role || role == Role::Symptom)) break;
    role = recogniser.role;
    for (const PastedText::Match& match : differentMatches(paste, recogniser, claims))
      byPosition.emplace(match.position, explanationOf(recogniser, {paste, match, subject, builtInLibraries()}));
  }
  std::vector<Explanation> explanations;
  std::set<std::string> titles;
  for (auto& [position, explanation] : byPosition) {
    if (titles.insert(explanation.title).second) explanations.push_back(std::move(explanation));
  }
  if (role == Role::Symptom && !explanations.empty()) addNames(paste, subject, explanations.front());
  // A notice must not pass for the cause of an error that stands beside it.
  const bool hasUnknownError = role == Role::Notice && (paste.mentions("Error") || paste.mentions("Exception"));
  if (hasUnknownError) explanations.clear();
  if (!explanations.empty()) return explanations;
  if (std::optional<Explanation> names = explain::explainNames(paste, subject)) {
    tidyNodes(*names);
    explanations.push_back(std::move(*names));
  }
  return explanations;
}

}  // namespace opscope
