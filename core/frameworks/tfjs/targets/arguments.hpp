#pragma once

#include "core/frameworks/tfjs/targets/faults.hpp"
#include "core/frameworks/tfjs/targets/survey.hpp"

namespace opscope::tfjs {

/// A backend, or WebGL with the float16 textures of many phones.
struct Variant {
  std::string backend;
  bool isFloat16 = false;

  std::string name() const { return isFloat16 ? backend + "-f16" : backend; }
};

/// All that is known about which arguments the kernels take.
struct ArgumentFacts {
  Faults faults;
  Survey survey;
};

/// The arguments of one call, held against the known faults and the survey. It can be asked about any backend.
class ArgumentCheck {
 public:
  /// `view` is null for a library's own call, whose arguments we do not know.
  ArgumentCheck(const ArgumentFacts& facts, const NodeView* view, std::vector<std::string> kernels);

  /// Their remedies are only those that belong to the fault itself.
  std::vector<Finding> findingsOn(const Variant& variant, Release release) const;
  bool hasKernelsOn(std::string_view backend, Release release) const;
  /// The backend has the kernels, and nothing speaks against the arguments.
  bool runsOn(const Variant& variant, Release release) const;

 private:
  /// A fault or a rule whose conditions hold, or may hold, for these arguments.
  template <typename T>
  struct Match {
    const T* what = nullptr;
    Holds holds = Holds::No;
  };

  void matchFaults();
  /// Whether graphs like this one were run on that very release.
  bool wasSeenOn(const Variant& variant, Release release) const;
  std::vector<Finding> knownFaultsOn(const Variant& variant, Release release) const;
  std::optional<Finding> surveyFindingOn(const Variant& variant, Release release) const;
  Match<SurveyRule> gravestRuleOn(const Variant& variant, Release release) const;
  std::optional<Finding> faultOfAllSurveyed(Release release) const;

  const ArgumentFacts& facts_;
  const NodeView* view_;
  std::vector<std::string> kernels_;
  const SurveyedOp* surveyed_ = nullptr;
  Traits traits_;
  std::vector<Match<Fault>> faults_;
  std::vector<Match<SurveyRule>> rules_;  ///< the gravest first
};

}  // namespace opscope::tfjs
