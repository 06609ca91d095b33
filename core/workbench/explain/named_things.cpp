// What can be said about an error that no table knows: the ops, kernels and tensors that it names.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/catalog/catalog.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/explain/explain.hpp"

namespace opscope::explain {
namespace {

constexpr size_t kMostNames = 12;
constexpr size_t kNone = std::string_view::npos;
constexpr std::string_view kCapitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
constexpr std::string_view kDigits = "0123456789";

struct Word {
  std::string text;
  /// In quotes or brackets, or after a word such as "op". Only then is "Add" or "input" more than English.
  bool isSetApart = false;
  bool followsNoun = false;  ///< "tensor" or "node"
};

bool isNameLetter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9') ||
         std::string_view("_/:.-").find(letter) != kNone;
}

void forEachWord(std::string_view text, const std::function<void(const Word&)>& visit) {
  std::string previous;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t start = at;
    while (at < text.size() && isNameLetter(text[at])) ++at;
    std::string_view word = text.substr(start, at - start);
    word = word.substr(0, word.find_last_not_of(":.") + 1);
    if (word.starts_with("tf.") || word.starts_with("tfl.")) word.remove_prefix(word.find('.') + 1);
    if (word.empty()) continue;
    const bool isEnclosed = start > 0 && at < text.size() && std::string_view("'([").find(text[start - 1]) != kNone &&
                            std::string_view("')]").find(text[at]) != kNone;
    const bool followsNoun = previous == "tensor" || previous == "node";
    visit({std::string(word), isEnclosed || previous == "op" || previous == "kernel" || previous == "in", followsNoun});
    previous = inLowerCase(word);
  }
}

/// Whether no sentence could hold the word by chance.
bool isLikeCode(const Word& word) {
  return word.isSetApart || word.text.find_first_of(kCapitals, 1) != kNone ||
         word.text.find_first_of("0123456789_/:") != kNone;
}

/// "scores:0", or a path of scopes after "node". A file's name has a dot, and a line's number is no port.
bool isLikeTensor(const Word& word) {
  const std::string& text = word.text;
  if (text.find('.') != kNone || text.find_first_of("0123456789/:-") == 0) return false;
  const size_t colon = text.find(':');
  if (colon != kNone) return colon + 2 == text.size() && kDigits.find(text.back()) != kNone;
  return (word.followsNoun && isLikeCode(word)) || (word.isSetApart && text.find('/') != kNone);
}

/// What our facts say about an op or a kernel. Empty for any other word.
std::string factsAbout(const std::string& name) {
  if (name.size() < 3 || kCapitals.find(name[0]) == kNone) return {};
  for (const ErrorTables* tables : errorTables()) {
    std::string facts = tables->factsAbout != nullptr ? tables->factsAbout(name) : std::string();
    if (!facts.empty()) return facts;
  }
  return {};
}

struct Vocabulary {
  std::set<std::string_view> ops;
  std::set<std::string_view> names;
};

Vocabulary vocabularyOf(const CheckSubject* subject) {
  Vocabulary vocabulary;
  if (subject == nullptr) return vocabulary;
  for (const CheckSubject::Part& part : subject->parts) {
    for (const Node& node : part.subject.graph->nodes) {
      vocabulary.ops.insert(node.op);
      vocabulary.names.insert(node.name);
    }
  }
  return vocabulary;
}

}  // namespace

std::optional<Explanation> explainNames(const PastedText& paste, const CheckSubject* subject) {
  const Vocabulary model = vocabularyOf(subject);
  Explanation explanation{.kind = std::string(kUnrecognisedError)};
  std::vector<std::string> ops;
  std::vector<std::string> tensors;
  forEachWord(paste.text(), [&](const Word& word) {
    if (!isLikeCode(word) || ops.size() + tensors.size() == kMostNames) return;
    if (std::ranges::count(ops, word.text) + std::ranges::count(tensors, word.text) > 0) return;
    const std::string facts = factsAbout(word.text);
    if (!facts.empty() || model.ops.contains(word.text)) {
      ops.push_back(word.text);
      addCause(explanation, facts.empty() ? fmt::format("It names {}, an op of this model.", word.text) : facts);
    } else if (model.names.contains(word.text) || isLikeTensor(word)) {
      tensors.push_back(word.text);
    }
  });
  if (ops.empty() && tensors.empty()) return std::nullopt;
  if (!tensors.empty()) addCause(explanation, fmt::format("It names the nodes or tensors {}.", joined(tensors)));

  const PastedText::Match none;
  const Clue clue{paste, none, subject};
  for (const std::string& name : tensors) selectNamed(clue, name, explanation);
  // A named node says more than all the nodes of its op.
  if (explanation.nodes.empty()) {
    for (const std::string& op : ops) selectOp(clue, op, explanation);
  }
  explanation.title = "An unknown error about " + abridged(ops.empty() ? tensors : ops, 4);
  explanation.remedies = {
      Remedy::of(Remedy::Kind::Check,
                 "Hold the model against its runtime with `opscope-cli check MODEL --target TARGET`.",
                 "Hold the model against its runtime."),
      Remedy::of(Remedy::Kind::Run,
                 "See whether it runs here, with `opscope-cli run MODEL`. If so, look at the runtime's release "
                 "and at what it is fed.",
                 "See whether it runs here. If so, look at the runtime's release and at what it is fed.")};
  if (subject == nullptr)
    explanation.remedies.push_back(Remedy::of(Remedy::Kind::Inspect, "Give the model too, to find these nodes in it."));
  return explanation;
}

}  // namespace opscope::explain
