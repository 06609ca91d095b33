#include "core/frameworks/onnx/targets/facts.hpp"

#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/resources/data_paths.hpp"
#include "core/resources/fact_file.hpp"

namespace opscope::onnx {
namespace {

using Json = nlohmann::json;

std::vector<std::string> wordsOf(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

Release releaseOf(const std::string& text) { return Release::parse(text).value_or(Release{}); }

History historyOf(const std::string& text) {
  const std::vector<std::string> words = wordsOf(text);
  return {{words.at(0), words.at(1), words.at(2)}};
}

std::vector<Formal> formalsOf(const std::string& text) {
  std::vector<Formal> formals;
  for (const std::string& word : wordsOf(text)) {
    const char mark = word.back();
    formals.push_back({std::stoul(word), mark == '?', mark == '*' || mark == '~', mark == '~'});
  }
  return formals;
}

Schema schemaOf(const Json& entry, const Survey& survey) {
  Schema schema{.since = entry.at("since"),
                .inputs = formalsOf(entry.value("in", "")),
                .outputs = formalsOf(entry.value("out", ""))};
  for (const size_t set : entry.at("types")) schema.types.push_back(&survey.typeSets.at(set));
  for (const std::string& word : wordsOf(entry.value("attributes", ""))) {
    const size_t mark = word.find_first_of("?!");
    schema.attributes[word.substr(0, mark)] = {word.substr(mark + 1), word.at(mark) == '!'};
  }
  for (const auto& [opSet, rows] : entry.at("forms").items()) {
    for (const Json& row : rows) {
      Form& form = schema.forms[std::stoll(opSet)].emplace_back(Form{&survey.histories.at(row.at(0))});
      for (size_t i = 1; i < row.size(); ++i) form.types.push_back(&survey.typeSets.at(row[i]));
    }
  }
  if (!entry.contains("later")) return schema;
  for (const auto& [feature, release] : entry.at("later").items()) schema.later[feature] = releaseOf(release);
  return schema;
}

Survey readSurvey(const Json& file) {
  Survey survey{.schemasFrom = releaseOf(file.at("schemasFrom")),
                .firstWebGpu = releaseOf(file.at("firstWebGpu")),
                .firstWithExternalData = releaseOf(file.at("firstWithExternalData"))};
  for (const Json& entry : file.at("releases")) {
    survey.releases.push_back(releaseOf(entry.at("release")));
    if (entry.contains("untried")) survey.untried.push_back(survey.releases.back());
    if (entry.contains("needsAdapterInfo")) survey.needAdapterInfo.push_back(survey.releases.back());
    Limits& limits = survey.limits.emplace_back(Limits{entry.at("ir")});
    for (const auto& [domain, opSet] : entry.at("opsets").items()) limits.opSets[domain] = opSet;
  }
  for (const Json& text : file.at("histories")) survey.histories.push_back(historyOf(text));
  for (const Json& text : file.at("typeSets")) survey.typeSets.push_back(wordsOf(text));
  for (const auto& [name, text] : file.at("faults").items()) survey.faults[name] = historyOf(text);
  for (const auto& [op, versions] : file.at("ops").items()) {
    for (const Json& entry : versions) survey.ops[op].push_back(schemaOf(entry, survey));
  }
  return survey;
}

}  // namespace

Outcome History::at(Provider provider, size_t release) const {
  const auto outcome = static_cast<Outcome>(letters.at(static_cast<size_t>(provider)).at(release));
  return provider == Provider::WebGpu && outcome == Outcome::Untried ? at(Provider::Wasm, release) : outcome;
}

const std::vector<Form>& Schema::formsAt(int64_t opSet) const {
  const auto after = forms.upper_bound(opSet);
  return (after == forms.begin() ? after : std::prev(after))->second;
}

const Formal* formalAt(const std::vector<Formal>& formals, size_t index) {
  if (index < formals.size()) return &formals[index];
  return !formals.empty() && formals.back().repeats ? &formals.back() : nullptr;
}

const Schema* Survey::schemaOf(std::string_view op, int64_t opSet) const {
  const auto found = ops.find(op);
  if (found == ops.end()) return nullptr;
  const auto after = std::ranges::upper_bound(found->second, opSet, {}, &Schema::since);
  return after == found->second.begin() ? nullptr : &*std::prev(after);
}

const Survey& survey() {
  static const Survey kSurvey = readSurvey(readFactFile(dataPath("targets") + "/onnx/survey.json"));
  return kSurvey;
}

}  // namespace opscope::onnx
