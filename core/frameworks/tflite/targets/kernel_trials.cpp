#include "core/frameworks/tflite/targets/kernel_trials.hpp"

#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/resources/fact_file.hpp"

namespace opscope::tflite {

KernelTrials::KernelTrials(const std::string& path) {
  const nlohmann::json file = readFactFile(path);
  for (const nlohmann::json& text : file.at("releases")) {
    releases_.push_back(Release::parse(text.get<std::string>()).value_or(Release{}));
    releases_.back().numbers[2] = 0;
  }
  file.at("newestVersions").get_to(newestVersions_);
  for (const auto& [signature, byOutcome] : file.at("forms").items()) {
    for (const auto& [outcome, forms] : byOutcome.items()) {
      Trial trial;
      std::istringstream(outcome) >> trial.letters >> trial.version;
      for (const nlohmann::json& traits : forms) {
        std::istringstream words(traits.get<std::string>());
        bySignature_[signature][{std::istream_iterator<std::string>(words), {}}] = trial;
      }
    }
  }
}

int32_t KernelTrials::newestVersion(const std::string& op, size_t column) const {
  const auto found = newestVersions_.find(op);
  return found == newestVersions_.end() ? 0 : found->second.at(column);
}

Outcome KernelTrials::outcomeOf(const KernelForm& form, size_t column) const {
  const auto trials = bySignature_.find(form.signature);
  if (trials == bySignature_.end()) return Outcome::Untried;
  const auto same = trials->second.find(form.traits);
  const Outcome seen = same == trials->second.end() ? Outcome::Untried : Outcome{same->second.letters.at(column)};
  return seen != Outcome::Untried ? seen : inferred(trials->second, form.traits, column);
}

int32_t KernelTrials::versionOf(const KernelForm& form) const {
  const auto trials = bySignature_.find(form.signature);
  if (trials == bySignature_.end()) return 0;
  const auto same = trials->second.find(form.traits);
  return same == trials->second.end() ? 0 : same->second.version;
}

/// A trait only asks more of a kernel. So a form fails where one with fewer traits did, and runs where each of its
/// traits was seen right.
Outcome KernelTrials::inferred(const ByTraits& trials, const std::set<std::string>& traits, size_t column) {
  std::set<std::string> unproven = traits;
  std::set<Outcome> ofSimplerForms;
  size_t thrown = 0;
  for (const auto& [tried, trial] : trials) {
    const Outcome outcome{trial.letters.at(column)};
    if (outcome == Outcome::Right)
      std::erase_if(unproven, [&own = tried](const auto& one) { return own.contains(one); });
    if (std::ranges::includes(traits, tried)) ofSimplerForms.insert(outcome);
    if (outcome == Outcome::Threw) ++thrown;
  }
  // Where several forms threw and none did anything else, it is the types that the kernel lacks.
  if (thrown > 1 && thrown == trials.size()) return Outcome::Threw;
  if (ofSimplerForms.contains(Outcome::Threw)) return unproven.empty() ? Outcome::Mixed : Outcome::Threw;
  if (ofSimplerForms.contains(Outcome::Wrong) || ofSimplerForms.contains(Outcome::Mixed)) return Outcome::Mixed;
  return unproven.empty() ? Outcome::Right : Outcome::Untried;
}

}  // namespace opscope::tflite
