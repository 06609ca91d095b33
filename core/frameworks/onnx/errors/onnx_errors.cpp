#include "core/frameworks/onnx/errors/onnx_errors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/frameworks/onnx/nodes.hpp"
#include "core/frameworks/onnx/targets/facts.hpp"
#include "core/frameworks/onnx/targets/families.hpp"
#include "core/tensor/text.hpp"

namespace opscope::onnx {
namespace {

using explain::Clue;
using explain::numberIn;

/// The first release that passes a test of its index among the survey's.
std::optional<Release> firstRelease(const std::function<bool(size_t)>& passes) {
  for (size_t index = 0; index < survey().releases.size(); ++index) {
    if (passes(index) && std::ranges::count(survey().untried, survey().releases[index]) == 0)
      return survey().releases[index];
  }
  return std::nullopt;
}

void adviseRelease(const std::optional<Release>& release, Explanation& explanation) {
  if (!release) return;
  explain::preferRemedies(explanation,
                          {Remedy::upgrade(*release, fmt::format("Use ONNX Runtime {} or later.", release->text()))});
}

/// The limit in a message narrows down the release. What runs on the oldest with that limit runs on the others.
void aboutLimit(int64_t wanted, int64_t highest, const std::function<int64_t(const Limits&)>& limitOf,
                Explanation& explanation) {
  const auto limitAt = [&](size_t index) { return limitOf(survey().limits[index]); };
  if (const auto oldest = firstRelease([&](size_t index) { return limitAt(index) == highest; }))
    explanation.target += '@' + oldest->text();
  adviseRelease(firstRelease([&](size_t index) { return limitAt(index) >= std::max(wanted, highest + 1); }),
                explanation);
}

void aboutIrVersion(const Clue& clue, Explanation& explanation) {
  aboutLimit(numberIn(clue[0]), numberIn(clue[1]), &Limits::irVersion, explanation);
}

/// The message names the two opsets in sentences that lie far apart.
void aboutOpSet(const Clue& clue, Explanation& explanation) {
  const auto wanted = clue.paste.find("Opset {#} is under development");
  const auto limit = clue.paste.find("support for domain {} is till opset {#}");
  if (limit.empty()) return;
  const explain::Captures& has = limit.front().captures;
  explain::addCause(explanation, fmt::format("The runtime has {} up to opset {}.", has[0], has[1]));
  const std::string domain = has[0] == "ai.onnx" ? "" : has[0];
  if (!survey().limits.front().opSets.contains(domain)) return;
  const auto limitOf = [&](const Limits& limits) { return limits.opSets.at(domain); };
  aboutLimit(wanted.empty() ? 0 : numberIn(wanted.front().captures[0]), numberIn(has[1]), limitOf, explanation);
}

/// The release in "onnxruntime-web@1.20.1" or "onnxruntime==1.20.1", if it is one that we know.
std::optional<Release> pastedRelease(const Clue& clue) {
  const std::string& text = clue.paste.plainText();
  for (const std::string_view prefix : {"onnxruntime-web@", "onnxruntime-node@", "onnxruntime==", "onnxruntime-"}) {
    const size_t start = text.find(std::string(prefix) + "1.");
    if (start == std::string::npos) continue;
    const int64_t minor = numberIn(std::string_view(text).substr(start + prefix.size() + 2));
    if (auto release = firstRelease([&](size_t index) { return survey().releases[index].numbers[1] == minor; }))
      return release;
  }
  return std::nullopt;
}

/// The tables are written for ort-cpu. This puts in the target and the release that the text points to.
void aboutTarget(const Clue& clue, Explanation& explanation) {
  const auto mentions = [&](std::string_view word) { return clue.paste.mentions(word); };
  const size_t at = std::min(explanation.target.find('@'), explanation.target.size());
  std::string family = explanation.target.substr(0, at);
  if (std::ranges::any_of(std::array{"create a session", "OrtRun()", "onnxruntime-web", "ort-wasm"}, mentions))
    family = "ort-wasm";
  const std::optional<Release> release = pastedRelease(clue);
  explanation.target = family + (release ? '@' + release->text() : explanation.target.substr(at));
  const bool isDated = explanation.target != family;
  for (Remedy& remedy : explanation.remedies) {
    if (remedy.kind != Remedy::Kind::Fix && remedy.kind != Remedy::Kind::Check) continue;
    const size_t start = remedy.text.find("ort-");
    const size_t end = remedy.text.find("@RELEASE");
    if (end != std::string::npos) remedy.text.replace(start, end - start + (isDated ? 8 : 0), explanation.target);
    if (isDated) remedy.target = explanation.target;
  }
}

/// Messages often leave an op's domain out.
std::string knownOp(const std::string& name) {
  for (const std::string_view domain : {std::string_view(), kClassicalMl, kMicrosoft}) {
    if (survey().ops.contains(opName(domain, name))) return opName(domain, name);
  }
  return "";
}

void selectOfType(const Clue& clue, const std::string& name, Explanation& explanation) {
  const auto isIt = [&](const NodeView& view) { return view.node().op == name || typeOf(view.node().op) == name; };
  explain::selectNodes(clue, isIt, explanation);
}

std::optional<Release> arrivalOf(const std::string& op) {
  const Presence& kernels = *targetFamilies().front()->kernels();
  const auto found = kernels.find(op);
  return found == kernels.end() ? std::nullopt : std::optional(found->second.front().first);
}

void aboutOp(const Clue& clue, Explanation& explanation) {
  selectOfType(clue, clue[0], explanation);
  const std::string op = knownOp(clue[0]);
  if (op.empty() || explanation.kind != "unknown-op") return;
  if (domainOf(op).empty()) {
    explain::addCause(explanation, fmt::format("{} came with opset {}.", op, survey().ops.at(op).front().since));
  } else if (arrivalOf(op) > survey().releases.front()) {
    adviseRelease(arrivalOf(op), explanation);
  }
}

/// Which types of the op's first choice the newest release runs, and which of them came late.
void describeTypes(const std::string& op, const Schema& schema, Explanation& explanation) {
  const auto hasChoice = [](const TypeSet* types) { return types->size() > 1; };
  const size_t parameter = std::ranges::find_if(schema.types, hasChoice) - schema.types.begin();
  std::set<std::string> types;
  bool hasGrown = false;
  for (const Form& form : schema.formsAt(schema.since)) {
    if (form.history->at(Provider::Cpu, survey().releases.size() - 1) != Outcome::Ran) continue;
    hasGrown = hasGrown || form.history->letters[0].find(static_cast<char>(Outcome::NoKernel)) != std::string::npos;
    if (parameter < form.types.size()) types.insert(form.types[parameter]->begin(), form.types[parameter]->end());
  }
  if (!types.empty()) {
    explain::addCause(explanation, fmt::format("Release {} runs {}({}) for {}.", survey().releases.back().text(), op,
                                               schema.since, abridged({types.begin(), types.end()}, 12)));
  }
  if (hasGrown)
    explanation.remedies.push_back(
        Remedy::of(Remedy::Kind::Upgrade, "Upgrade ONNX Runtime, which has gained kernels for it."));
}

void aboutKernel(const Clue& clue, Explanation& explanation) {
  explain::selectNamed(clue, clue[2], explanation);
  if (explanation.nodes.empty()) selectOfType(clue, clue[0], explanation);
  const std::string op = knownOp(clue[0]);
  if (const Schema* schema = survey().schemaOf(op, numberIn(clue[1]))) describeTypes(op, *schema, explanation);
  // Without a release in the text, the newest on which the model lacks that kernel says most.
  const auto& family = targetFamilies().front();
  for (auto release = survey().releases.rbegin(); clue.subject && release != survey().releases.rend(); ++release) {
    if (std::ranges::count(survey().untried, *release) > 0) continue;
    for (const Finding& finding : explain::findingsOn(clue, NamedTarget::of(family, *release))) {
      if (finding.kind != FindingKind::MissingKernel || finding.op != op) continue;
      explain::addCause(explanation, fmt::format("On {}: {}", release->text(), finding.reason));
      std::erase_if(explanation.remedies, [](const Remedy& remedy) { return remedy.kind == Remedy::Kind::Upgrade; });
      return adviseRelease(finding.fixedIn, explanation);
    }
  }
}

/// The message lists each axis that differs.
void aboutDimensions(const Clue& clue, Explanation& explanation) {
  std::map<int64_t, std::pair<int64_t, int64_t>> axes;
  for (const explain::PastedText::Match& match : clue.paste.find("index: {#} Got: {#} Expected: {#}"))
    axes.try_emplace(numberIn(match.captures[0]), numberIn(match.captures[1]), numberIn(match.captures[2]));
  for (const auto& [axis, sizes] : axes)
    explain::addCause(explanation, fmt::format("Axis {} is {}, and must be {}.", axis, sizes.first, sizes.second));
  if (!axes.contains(1) || !axes.contains(3)) return;
  if (axes[1].second <= 4 && axes[3].first == axes[1].second) {
    explain::preferRemedies(explanation, {"The model wants the channels first (NCHW). Transpose by [0, 3, 1, 2]."});
  } else if (axes[3].second <= 4 && axes[1].first == axes[3].second) {
    explain::preferRemedies(explanation, {"The model wants the channels last (NHWC). Transpose by [0, 2, 3, 1]."});
  }
}

}  // namespace

const explain::ErrorTables& errorTables() {
  static const explain::ErrorTables kTables{{"onnx/errors.json"},
                                            {{"ort-ir-version", aboutIrVersion},
                                             {"ort-opset", aboutOpSet},
                                             {"ort-target", aboutTarget},
                                             {"ort-op", aboutOp},
                                             {"ort-kernel", aboutKernel},
                                             {"ort-dimensions", aboutDimensions}}};
  return kTables;
}

}  // namespace opscope::onnx
