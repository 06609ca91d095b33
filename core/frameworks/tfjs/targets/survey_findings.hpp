#pragma once

#include "core/frameworks/tfjs/targets/survey.hpp"

// The words for what the survey saw, and for what it did not try.
namespace opscope::tfjs {

Finding findingOfRule(const SurveyedOp& op, const SurveyRule& rule);
Finding findingOfUntried(const SurveyedOp& op, const Trait& trait);
/// `what` is an op, or a backend at a release.
Finding findingOfUnsurveyed(const std::string& what);
/// For a backend that was not surveyed, where all that were have the finding.
Finding sharedWithSurveyed(Finding finding);
/// For a fault whose condition cannot be decided before the model runs.
Finding undecided(Finding finding);

}  // namespace opscope::tfjs
