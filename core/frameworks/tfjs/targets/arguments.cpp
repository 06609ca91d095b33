#include "core/frameworks/tfjs/targets/arguments.hpp"

#include <algorithm>

#include "core/frameworks/tfjs/targets/survey_findings.hpp"
#include "core/tensor/error.hpp"

namespace opscope::tfjs {
namespace {

bool isOn(const Fault& fault, std::string_view backend, Release release) {
  const auto where = fault.backends.find(backend);
  return where != fault.backends.end() && where->second.range.holds(release);
}

}  // namespace

ArgumentCheck::ArgumentCheck(const ArgumentFacts& facts, const NodeView* view, std::vector<std::string> kernels)
    : facts_(facts), view_(view), kernels_(std::move(kernels)) {
  const auto found = view == nullptr ? facts.survey.ops.end() : facts.survey.ops.find(view->node().op);
  if (found != facts.survey.ops.end()) {
    surveyed_ = &found->second;
    traits_ = traitsOf(*view);
    for (const SurveyRule& rule : surveyed_->rules) {
      if (const Holds holds = allHold(rule.tests, traits_); holds != Holds::No) rules_.push_back({&rule, holds});
    }
  }
  matchFaults();
}

void ArgumentCheck::matchFaults() {
  const auto faults = kernels_.empty() ? facts_.faults.end() : facts_.faults.find(kernels_.front());
  if (faults == facts_.faults.end()) return;
  for (const Fault& fault : faults->second) {
    if (view_ == nullptr && !(fault.conditions.empty() && fault.tests.empty())) continue;
    const Holds holds = view_ == nullptr ? Holds::Yes : fault.holdsFor(*view_, traits_);
    if (holds != Holds::No) faults_.push_back({&fault, holds});
  }
}

std::vector<Finding> ArgumentCheck::findingsOn(const Variant& variant, Release release) const {
  std::vector<Finding> findings = knownFaultsOn(variant, release);
  // A known fault has the plainer words, so the survey speaks only where it knows worse.
  std::optional<Finding> surveyed = surveyFindingOn(variant, release);
  if (surveyed && verdictOf(surveyed->kind) > verdictOf(findings)) findings.push_back(std::move(*surveyed));
  for (Finding& finding : findings) finding.kernel = kernels_.empty() ? "" : kernels_.front();
  return findings;
}

bool ArgumentCheck::hasKernelsOn(std::string_view backend, Release release) const {
  return std::ranges::all_of(
      kernels_, [&](const std::string& kernel) { return tfjsFacts().hasKernel(backend, kernel, release); });
}

bool ArgumentCheck::runsOn(const Variant& variant, Release release) const {
  // This is asked of every later release, so it words no finding until it must.
  const auto isHere = [&](const Match<Fault>& fault) { return isOn(*fault.what, variant.backend, release); };
  return std::ranges::none_of(faults_, isHere) && gravestRuleOn(variant, release).holds == Holds::No &&
         hasKernelsOn(variant.backend, release) && !surveyFindingOn(variant, release);
}

bool ArgumentCheck::wasSeenOn(const Variant& variant, Release release) const {
  return surveyed_ != nullptr && facts_.survey.isAnchor(variant.name(), release);
}

std::vector<Finding> ArgumentCheck::knownFaultsOn(const Variant& variant, Release release) const {
  std::vector<Finding> findings;
  for (const auto& [known, applies] : faults_) {
    const Fault& fault = *known;
    if (!isOn(fault, variant.backend, release)) continue;
    const std::vector<Release>& seen = fault.backends.find(variant.backend)->second.seen;
    const bool wasSeen = wasSeenOn(variant, release) || std::ranges::count(seen, release) > 0;
    Finding finding{.kind = fault.kind,
                    .cause = fault.cause,
                    .reason = fault.reason,
                    .remedies = {fault.remedies.begin(), fault.remedies.end()},
                    .evidence = wasSeen ? Evidence::Seen : Evidence::Registry};
    findings.push_back(applies == Holds::Yes ? std::move(finding) : undecided(std::move(finding)));
  }
  return findings;
}

ArgumentCheck::Match<SurveyRule> ArgumentCheck::gravestRuleOn(const Variant& variant, Release release) const {
  Match<SurveyRule> best;
  for (const Match<SurveyRule>& match : rules_) {
    // With float16 textures WebGL has its usual faults, and some more.
    const bool isHere = isPresent(match.what->backends, variant.backend, release) ||
                        (variant.isFloat16 && isPresent(match.what->backends, variant.name(), release));
    if (isHere && match.holds > best.holds) best = match;
  }
  return best;
}

std::optional<Finding> ArgumentCheck::faultOfAllSurveyed(Release release) const {
  const auto isFaulty = [&](const std::string& backend) {
    return !hasKernelsOn(backend, release) || gravestRuleOn({backend}, release).holds == Holds::Yes;
  };
  const auto onCpu = gravestRuleOn({"cpu"}, release);
  if (onCpu.holds != Holds::Yes || !isFaulty("wasm") || !isFaulty("webgl")) return std::nullopt;
  return sharedWithSurveyed(findingOfRule(*surveyed_, *onCpu.what));
}

std::optional<Finding> ArgumentCheck::surveyFindingOn(const Variant& variant, Release release) const {
  const Survey& survey = facts_.survey;
  if (view_ == nullptr || survey.readFromSource.contains(view_->node().op)) return std::nullopt;
  if (surveyed_ == nullptr) return findingOfUnsurveyed("this op");
  const auto match = gravestRuleOn(variant, release);
  if (match.holds == Holds::Yes) {
    Finding finding = findingOfRule(*surveyed_, *match.what);
    if (wasSeenOn(variant, release)) finding.evidence = Evidence::Seen;
    return finding;
  }
  if (const Trait* untried = surveyed_->untried(traits_)) return findingOfUntried(*surveyed_, *untried);
  if (match.holds == Holds::Unknown) return undecided(findingOfRule(*surveyed_, *match.what));
  if (!survey.anchors.contains(variant.backend)) return faultOfAllSurveyed(release);
  if (survey.covers(variant.backend, release)) return std::nullopt;
  return findingOfUnsurveyed(fmt::format("the {} backend of {}", variant.backend, release.text()));
}

}  // namespace opscope::tfjs
