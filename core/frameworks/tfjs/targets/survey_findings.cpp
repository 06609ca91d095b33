#include "core/frameworks/tfjs/targets/survey_findings.hpp"

#include <algorithm>

#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"

namespace opscope::tfjs {
namespace {

constexpr size_t kLongestValue = 40;

Remedy runIt() {
  return Remedy::of(Remedy::Kind::Try, "Try the model on the real runtime, with `check --run`.",
                    "Try the model on the real runtime.");
}

bool isDropped(const SurveyedOp& op, std::string_view attribute) {
  return std::ranges::count(op.droppedAttributes, attribute) > 0;
}

std::string whatHappened(const SurveyRule& rule) {
  switch (rule.effect) {
    case Effect::Throws: return fmt::format("throws \"{}\"", rule.symptom);
    case Effect::Wrong: return fmt::format("does not give TensorFlow's answer: {}", rule.symptom);
    case Effect::Unreliable: return fmt::format("can throw \"{}\"", rule.symptom);
    default: return fmt::format("was not seen right often enough, and calls close to it failed ({})", rule.symptom);
  }
}

FindingKind kindOf(Effect effect) {
  if (effect == Effect::Doubtful) return FindingKind::Unverified;
  return effect == Effect::Throws ? FindingKind::UnsupportedArguments : FindingKind::WrongResult;
}

}  // namespace

Finding findingOfRule(const SurveyedOp& op, const SurveyRule& rule) {
  Finding finding{.kind = kindOf(rule.effect)};
  std::vector<std::string> names;
  std::vector<std::string> conditions;
  for (const TraitTest& test : rule.tests) {
    names.push_back(test.name());
    conditions.push_back(test.description());
    if (isDropped(op, test.name())) finding.reason += fmt::format("The loader drops the attribute {}. ", test.name());
  }
  finding.cause = names.empty() ? "every-call" : joined(names, "+");
  const std::string opening = names.empty() ? "The op" : fmt::format("Where {}, the op", joined(conditions, " and "));
  finding.reason += fmt::format("{} {}.", opening, whatHappened(rule));
  if (rule.effect != Effect::Throws) finding.remedies.push_back(runIt());
  return finding;
}

Finding findingOfUntried(const SurveyedOp& op, const Trait& trait) {
  const std::string name = printable(trait.name.substr(0, kLongestValue));
  const std::string value = printable(trait.value.text().substr(0, kLongestValue));
  if (trait.isAttribute && isDropped(op, trait.name)) {
    return {
        .kind = FindingKind::WrongResult,
        .cause = "dropped-attribute",
        .reason = fmt::format("The loader drops the attribute {}, which is {} here and not its default.", name, value),
        .remedies = {runIt()}};
  }
  return {.kind = FindingKind::Unverified,
          .cause = "not-surveyed",
          .reason = fmt::format("opscope has not seen this op run where {} is {}.", name, value),
          .remedies = {runIt()}};
}

Finding findingOfUnsurveyed(const std::string& what) {
  return {.kind = FindingKind::Unverified,
          .cause = "not-surveyed",
          .reason = fmt::format("opscope has not seen {} run.", what),
          .remedies = {runIt()}};
}

Finding sharedWithSurveyed(Finding finding) {
  finding.kind = FindingKind::Unverified;
  finding.reason = "This backend was not surveyed, and all the others fail here. On cpu: " + finding.reason;
  finding.remedies = {runIt()};
  return finding;
}

Finding undecided(Finding finding) {
  finding.kind = FindingKind::Unverified;
  finding.evidence = Evidence::Registry;
  finding.reason += " Whether that happens here depends on a type or a shape that is not known before the model runs.";
  finding.remedies.insert(
      finding.remedies.begin(),
      Remedy::of(Remedy::Kind::GiveShape, "Give the inputs' shapes with --shape, or try the real runtime.",
                 "Give the inputs' shapes, or try the real runtime."));
  return finding;
}

}  // namespace opscope::tfjs
