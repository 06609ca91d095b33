#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/frameworks/onnx/nodes.hpp"
#include "core/frameworks/onnx/targets/checks.hpp"
#include "core/tensor/text.hpp"

namespace opscope::onnx {
namespace {

/// WebGPU takes no node of an older model, though it has kernels of those versions.
constexpr int64_t kFirstGpuOpSet = 7;

bool fits(const Form& form, const Binding& binding) {
  for (size_t i = 0; i < form.types.size(); ++i) {
    if (!binding.types[i].empty() && std::ranges::count(*form.types[i], binding.types[i]) == 0) return false;
  }
  return true;
}

/// A parameter that nothing binds takes whichever type serves. One whose type we do not know could be any.
Outcome outcomeOf(const std::vector<Form>& forms, const Binding& binding, const Build& build) {
  std::set<Outcome> seen;
  for (const Form& form : forms) {
    if (fits(form, binding)) seen.insert(build.outcomeOf(*form.history));
  }
  if (seen.size() == 1) return *seen.begin();
  if (!binding.isWhole) return !seen.empty() && std::ranges::all_of(seen, isSuccess) ? Outcome::Ran : Outcome::Unclear;
  for (const Outcome best : {Outcome::RanOnGpu, Outcome::Ran, Outcome::Unclear}) {
    if (seen.contains(best)) return best;
  }
  return seen.empty() ? Outcome::Unclear : *seen.begin();
}

/// "ConvInteger(10) for uint8, int8", with the types among which the schema has a choice.
std::string titleOf(const Question& question, const Schema& schema, const Binding& binding) {
  std::vector<std::string> types;
  for (size_t i = 0; i < schema.types.size(); ++i) {
    if (schema.types[i]->size() > 1 && !binding.types[i].empty()) types.push_back(binding.types[i]);
  }
  return fmt::format("{}({}){}", question.node().op, schema.since, types.empty() ? "" : " for " + joined(types));
}

Finding refusal(const Question& question, Outcome outcome, const std::string& title, bool takesOtherTypes) {
  const std::string& op = question.node().op;
  const Remedy fix =
      question.build.fix(takesOtherTypes ? "cast around it, or replace it" : "replace it with other ops");
  const char* exportAgain = takesOtherTypes ? "Export the model with other types there, such as float."
                                            : "Export the model again at another opset, or without that op.";
  const auto finding = [&](FindingKind kind, const char* cause, const std::string& reason) {
    return question.finding(kind, cause, reason, {fix, exportAgain});
  };
  switch (outcome) {
    case Outcome::NoOp: return finding(FindingKind::UnknownOp, "newer-op", fmt::format("This release has no {}.", op));
    case Outcome::Retired:
      return finding(FindingKind::RetiredOp, "retired", fmt::format("{} is deprecated at this opset.", op));
    case Outcome::BadType:
      return finding(FindingKind::UnsupportedArguments, "type",
                     fmt::format("This release's schema does not allow {}.", title));
    case Outcome::Threw:
      return finding(FindingKind::UnsupportedArguments, "refused-type",
                     fmt::format("This runtime finds a kernel of {}, which then throws.", title));
    case Outcome::Crashed:
      return finding(FindingKind::MissingKernel, "crash", fmt::format("This runtime crashes on {}.", title));
    default: return finding(FindingKind::MissingKernel, "", fmt::format("This runtime has no kernel of {}.", title));
  }
}

Finding leftToCpu(const Question& question, const std::string& title) {
  return question.finding(FindingKind::NotDelegated, "cpu",
                          fmt::format("WebGPU does not take {}, so it runs on the CPU, with copies around it.", title),
                          {"Time the model on ort-wasm too: with many such nodes, that may be faster.",
                           "If it is part of decoding the results, cut the model before it and decode in the app."});
}

}  // namespace

std::optional<Finding> checkKernel(const Question& question, const Schema& schema, int64_t opSet,
                                   const Binding& binding) {
  const std::vector<Form>& forms = schema.formsAt(opSet);
  const Build& build = question.build;
  Outcome outcome = outcomeOf(forms, binding, build);
  if (outcome == Outcome::RanOnGpu && domainOf(question.node().op).empty() && opSet < kFirstGpuOpSet)
    outcome = Outcome::Ran;
  if (outcome == (build.provider == Provider::WebGpu ? Outcome::RanOnGpu : Outcome::Ran)) return std::nullopt;
  const std::string title = titleOf(question, schema, binding);
  if (outcome == Outcome::Unclear || outcome == Outcome::Untried) {
    return question.unverified("unsettled",
                               binding.isWhole
                                   ? fmt::format("opscope's trials do not settle whether this runtime runs {}.", title)
                                   : fmt::format("The types of the inputs of {} are not all known.", title));
  }
  const auto runs = [&](const Form& form) { return isSuccess(build.outcomeOf(*form.history)); };
  Finding finding = outcome == Outcome::Ran ? leftToCpu(question, title)
                                            : refusal(question, outcome, title, std::ranges::any_of(forms, runs));
  finding.evidence = Evidence::Seen;
  build.adviseUpgrade(finding, [&](const Build& later) {
    const Outcome then = outcomeOf(forms, binding, later);
    return isSuccess(then) && (outcome != Outcome::Ran || (then != outcome && opSet >= kFirstGpuOpSet));
  });
  return finding;
}

}  // namespace opscope::onnx
