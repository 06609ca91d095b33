#include "core/frameworks/tfjs/targets/arguments.hpp"

#include <algorithm>

#include "core/frameworks/tfjs/targets/survey_findings.hpp"
#include "core/tensor/error.hpp"

namespace opscope::tfjs {

ArgumentCheck::ArgumentCheck(const ArgumentFacts& facts, const NodeView* view, std::vector<std::string> kernels)
    : facts_(facts), view_(view), kernels_(std::move(kernels)) {
  if (view == nullptr) return;
  const auto found = facts.survey.ops.find(view->node().op);
  if (found == facts.survey.ops.end()) return;
  surveyed_ = &found->second;
  traits_ = traitsOf(*view);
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
  return hasKernelsOn(variant.backend, release) && findingsOn(variant, release).empty();
}

bool ArgumentCheck::wasSeenOn(const Variant& variant, Release release) const {
  return surveyed_ != nullptr && facts_.survey.isAnchor(variant.name(), release);
}

Holds ArgumentCheck::holds(const Fault& fault) const {
  if (view_ != nullptr) return fault.holdsFor(*view_, traits_);
  return fault.conditions.empty() && fault.tests.empty() ? Holds::Yes : Holds::No;
}

std::vector<Finding> ArgumentCheck::knownFaultsOn(const Variant& variant, Release release) const {
  std::vector<Finding> findings;
  const auto faults = kernels_.empty() ? facts_.faults.end() : facts_.faults.find(kernels_.front());
  if (faults == facts_.faults.end()) return findings;
  for (const Fault& fault : faults->second) {
    const auto where = fault.backends.find(variant.backend);
    if (where == fault.backends.end() || !where->second.range.holds(release)) continue;
    const Holds applies = holds(fault);
    if (applies == Holds::No) continue;
    const bool wasSeen = wasSeenOn(variant, release) || std::ranges::count(where->second.seen, release) > 0;
    Finding finding{.kind = fault.kind,
                    .cause = fault.cause,
                    .reason = fault.reason,
                    .remedies = {fault.remedies.begin(), fault.remedies.end()},
                    .evidence = wasSeen ? Evidence::Seen : Evidence::Registry};
    findings.push_back(applies == Holds::Yes ? std::move(finding) : undecided(std::move(finding)));
  }
  return findings;
}

ArgumentCheck::Match ArgumentCheck::gravestRuleOn(const Variant& variant, Release release) const {
  Match best;
  for (const SurveyRule& rule : surveyed_->rules) {
    // With float16 textures WebGL has its usual faults, and some more.
    const bool isHere = isPresent(rule.backends, variant.backend, release) ||
                        (variant.isFloat16 && isPresent(rule.backends, variant.name(), release));
    const Holds applies = isHere ? allHold(rule.tests, traits_) : Holds::No;
    if (applies > best.holds) best = {&rule, applies};
    if (applies == Holds::Yes) break;
  }
  return best;
}

std::optional<Finding> ArgumentCheck::faultOfAllSurveyed(Release release) const {
  const auto isFaulty = [&](const std::string& backend) {
    return !hasKernelsOn(backend, release) || gravestRuleOn({backend}, release).holds == Holds::Yes;
  };
  const Match onCpu = gravestRuleOn({"cpu"}, release);
  if (onCpu.holds != Holds::Yes || !isFaulty("wasm") || !isFaulty("webgl")) return std::nullopt;
  return sharedWithSurveyed(findingOfRule(*surveyed_, *onCpu.rule));
}

std::optional<Finding> ArgumentCheck::surveyFindingOn(const Variant& variant, Release release) const {
  const Survey& survey = facts_.survey;
  if (view_ == nullptr || survey.readFromSource.contains(view_->node().op)) return std::nullopt;
  if (surveyed_ == nullptr) return findingOfUnsurveyed("this op");
  const Match match = gravestRuleOn(variant, release);
  if (match.holds == Holds::Yes) {
    Finding finding = findingOfRule(*surveyed_, *match.rule);
    if (wasSeenOn(variant, release)) finding.evidence = Evidence::Seen;
    return finding;
  }
  if (const Trait* untried = surveyed_->untried(traits_)) return findingOfUntried(*surveyed_, *untried);
  if (match.holds == Holds::Unknown) return undecided(findingOfRule(*surveyed_, *match.rule));
  if (!survey.anchors.contains(variant.backend)) return faultOfAllSurveyed(release);
  if (survey.covers(variant.backend, release)) return std::nullopt;
  return findingOfUnsurveyed(fmt::format("the {} backend of {}", variant.backend, release.text()));
}

}  // namespace opscope::tfjs
