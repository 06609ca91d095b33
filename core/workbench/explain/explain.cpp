#include "core/workbench/explain/explain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/workbench/explain/recogniser.hpp"

namespace opscope {
namespace {

using explain::Clue;
using explain::Recogniser;

const std::vector<Recogniser>& recognisers() {
  static const std::vector<Recogniser> kAll = [] {
    std::vector<Recogniser> all;
    for (const auto list : {explain::tfjsKernelRecognisers, explain::tfjsSetUpRecognisers,
                            explain::tensorflowRecognisers, explain::tfliteRecognisers, explain::delegateRecognisers,
                            explain::nameRecognisers, explain::shapeRecognisers}) {
      std::ranges::move(list(), std::back_inserter(all));
    }
    return all;
  }();
  return kAll;
}

Explanation explanationOf(const Recogniser& recogniser, const Clue& clue) {
  const auto filled = [&](std::string_view text) {
    return fmt::format(fmt::runtime(text), clue[0], clue[1], clue[2], clue[3]);
  };
  Explanation explanation{.kind = std::string(recogniser.kind),
                          .title = filled(recogniser.title),
                          .cause = filled(recogniser.cause),
                          .target = std::string(recogniser.target)};
  std::ranges::transform(recogniser.remedies, std::back_inserter(explanation.remedies), filled);
  if (recogniser.refine != nullptr) recogniser.refine(clue, explanation);
  std::ranges::sort(explanation.nodes);
  explanation.nodes.erase(std::ranges::unique(explanation.nodes).begin(), explanation.nodes.end());
  return explanation;
}

}  // namespace

std::vector<Explanation> explainError(std::string_view text, const CheckSubject* subject) {
  const explain::PastedText paste(text);
  std::multimap<size_t, Explanation> byPosition;
  for (const Recogniser& recogniser : recognisers()) {
    // A log repeats its error on every frame.
    std::set<std::pair<explain::Captures, std::string>> seen;
    for (const std::string_view pattern : recogniser.patterns) {
      for (const explain::PastedText::Match& match : paste.find(pattern)) {
        if (seen.emplace(match.captures, match.wordBefore).second)
          byPosition.emplace(match.position, explanationOf(recogniser, {paste, match, subject}));
      }
    }
  }
  std::vector<Explanation> explanations;
  std::set<std::string> titles;
  for (auto& [position, explanation] : byPosition) {
    if (titles.insert(explanation.title).second) explanations.push_back(std::move(explanation));
  }
  return explanations;
}

}  // namespace opscope
