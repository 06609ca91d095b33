#pragma once

#include "core/frameworks/tfjs/targets/conditions.hpp"
#include "core/frameworks/tfjs/targets/facts.hpp"

namespace opscope::tfjs {

/// A way in which a registered kernel throws or gives wrong values.
struct Fault {
  struct OnBackend {
    ReleaseRange range;
    std::vector<Release> seen;  ///< the releases in the range on which it was really run
  };

  std::string cause;
  FindingKind kind = FindingKind::WrongResult;
  size_t place = 0;                   ///< in the list of faults.json
  std::vector<Condition> conditions;  ///< these and the tests must all hold; none where every call has the fault
  std::vector<TraitTest> tests;
  std::map<std::string, OnBackend, std::less<>> backends;
  std::string reason;
  std::vector<std::string> remedies;

  Holds holdsFor(const NodeView& view, const Traits& traits) const;
};

/// By kernel.
using Faults = std::map<std::string, std::vector<Fault>, std::less<>>;

/// `folder` is the installed form of resources/targets.
Faults loadFaults(const std::string& folder);

}  // namespace opscope::tfjs
