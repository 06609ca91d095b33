#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/frameworks/tflite/targets/faults.hpp"

namespace opscope::tflite {

/// What we know about TFLite's interpreter across its releases: its own table of op versions, and our trials.
class InterpreterFacts {
 public:
  explicit InterpreterFacts(const std::string& folder);

  /// Why a release does not load this version of a builtin.
  std::optional<Finding> checkVersion(const Node& node, Release release) const;
  /// What its kernel does with a form. Between the releases that were tried, both neighbours have a say.
  Outcome outcomeOf(const KernelForm& form, const Node& node, Release release) const;
  /// Mixed after the newest release that was tried, and between two that differ.
  Outcome outcomeOf(const Fault& fault, Release release) const;
  bool wasTried(Release release) const;

  std::vector<Release> releases;
  Release probed;                        ///< the newest that was tried
  std::set<std::string> customOps;       ///< those that the stock runtime registers
  std::set<std::string> laterCustomOps;  ///< those that it gained after `probed`
  std::set<std::string> xnnpackOps;      ///< custom ops that only its default delegate runs
  std::set<std::string> flexOps;

 private:
  /// What is known about one version of a builtin op.
  struct History {
    std::optional<Release> first;    ///< from which on it loads
    std::optional<Release> refused;  ///< the newest that was seen to refuse it
    bool isDated = false;            ///< no release before `first` loads it
  };

  InterpreterFacts(const nlohmann::json& file, const std::string& folder);
  void correctByTrials(const std::string& op, int32_t version, History& history) const;
  History historyOf(const std::string& op, int32_t version) const;

  KernelTrials trials_;
  std::map<std::string, std::string> faults_;  ///< by name, a letter for each release that was tried
  std::map<std::pair<std::string, int32_t>, History> builtins_;
};

}  // namespace opscope::tflite
