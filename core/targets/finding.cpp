#include "core/targets/finding.hpp"

#include <algorithm>

namespace opscope {

Verdict verdictOf(FindingKind kind) {
  if (kind == FindingKind::NotDelegated) return Verdict::Runs;
  if (kind == FindingKind::Unverified) return Verdict::Unknown;
  return kind == FindingKind::WrongResult ? Verdict::Suspect : Verdict::Fails;
}

Verdict verdictOf(const std::vector<Finding>& findings) {
  Verdict worst = Verdict::Runs;
  for (const Finding& finding : findings) worst = std::max(worst, verdictOf(finding.kind));
  return worst;
}

std::string_view nameOf(Verdict verdict) {
  static constexpr std::array<std::string_view, 4> kNames{"runs", "unknown", "suspect", "fails"};
  return kNames.at(static_cast<size_t>(verdict));
}

std::string_view nameOf(FindingKind kind) {
  static constexpr std::array<std::string_view, 9> kNames{
      "missing-kernel", "unknown-op",         "unsupported-arguments", "wrong-result", "op-version",
      "retired-op",     "unsupported-format", "not-delegated",         "unverified"};
  return kNames.at(static_cast<size_t>(kind));
}

std::string_view nameOf(Evidence evidence) { return evidence == Evidence::Seen ? "seen" : "registry"; }

void addFinding(std::vector<Finding>& findings, Finding finding) {
  const auto known = std::ranges::find_if(findings, [&](const Finding& other) {
    return other.kind == finding.kind && other.op == finding.op && other.kernel == finding.kernel &&
           other.cause == finding.cause && other.reason == finding.reason;
  });
  if (known == findings.end()) {
    findings.push_back(std::move(finding));
  } else {
    known->nodes.insert(known->nodes.end(), finding.nodes.begin(), finding.nodes.end());
  }
}

}  // namespace opscope
