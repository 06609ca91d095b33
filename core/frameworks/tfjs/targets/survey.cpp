#include "core/frameworks/tfjs/targets/survey.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/resources/fact_file.hpp"

namespace opscope::tfjs {
namespace {

using Json = nlohmann::json;
using Names = std::vector<std::string>;

/// Words, then perhaps the least and the most of some numbers. "any" stands for every number.
TriedValues triedValuesOf(const Json& values) {
  TriedValues tried;
  for (const Json& value : values) {
    if (value.is_number()) {
      tried.low = std::min(tried.low, value.get<float>());
      tried.high = std::max(tried.high, value.get<float>());
    } else if (value == "any") {
      std::swap(tried.low, tried.high);
    } else {
      tried.words.push_back(value);
    }
  }
  return tried;
}

SurveyRule ruleOf(const Json& entry) {
  static const std::map<std::string, Effect> kEffects{{"doubtful", Effect::Doubtful},
                                                      {"unreliable", Effect::Unreliable},
                                                      {"wrong", Effect::Wrong},
                                                      {"throws", Effect::Throws}};
  SurveyRule rule{.effect = kEffects.at(entry.at("effect")), .symptom = entry.at("symptom")};
  for (const std::string& test : entry.at("when").get<Names>()) rule.tests.push_back(TraitTest::parse(test).value());
  for (const auto& [backend, ranges] : entry.at("on").items()) {
    for (const std::string& range : ranges.get<Names>()) rule.backends[backend].push_back(ReleaseRange::parse(range));
  }
  return rule;
}

SurveyedOp surveyedOpOf(const Json& entry) {
  SurveyedOp op{.droppedAttributes = entry.at("dropped")};
  for (const auto& [name, values] : entry.at("tried").items()) op.tried[name] = triedValuesOf(values);
  for (const Json& rule : entry.at("rules")) op.rules.push_back(ruleOf(rule));
  std::ranges::stable_sort(op.rules, std::greater(), &SurveyRule::effect);
  return op;
}

/// Newer TensorFlows add attributes, whose defaults are nearly always of this kind and change nothing.
bool isUnsetAttribute(const Trait& trait) {
  const TraitValue& value = trait.value;
  return trait.isAttribute && (value.word == "false" || value.word == "empty" || (value.low == 0 && value.high == 0));
}

}  // namespace

bool TriedValues::mayInclude(const TraitValue& value) const {
  if (!value.word.empty()) return std::ranges::count(words, value.word) > 0;
  return !value.isKnown() || (low <= value.low && value.low <= high);
}

const Trait* SurveyedOp::untried(const Traits& traits) const {
  const auto found = std::ranges::find_if(traits, [&](const Trait& trait) {
    const auto values = tried.find(trait.name);
    if (values != tried.end()) return !values->second.mayInclude(trait.value);
    return trait.value.isKnown() && !isUnsetAttribute(trait);
  });
  return found == traits.end() ? nullptr : &*found;
}

bool Survey::covers(std::string_view backend, Release release) const {
  const auto found = anchors.find(backend);
  return found != anchors.end() && found->second.front() <= release && release <= found->second.back();
}

bool Survey::isAnchor(std::string_view backend, Release release) const {
  const auto found = anchors.find(backend);
  return found != anchors.end() && std::ranges::binary_search(found->second, release);
}

Survey loadSurvey(const std::string& folder) {
  const Json file = readFactFile(folder + "/tfjs/survey.json");
  Survey survey;
  for (const auto& [backend, releases] : file.at("anchors").items()) {
    for (const std::string& release : releases.get<Names>())
      survey.anchors[backend].push_back(Release::parse(release).value());
  }
  for (const auto& [op, entry] : file.at("ops").items()) survey.ops[op] = surveyedOpOf(entry);
  for (const std::string& op : file.at("read_from_source").get<Names>()) survey.readFromSource.insert(op);
  return survey;
}

}  // namespace opscope::tfjs
