#include "core/frameworks/tfjs/errors/tfjs_gaps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/frameworks/tensorflow/errors/op_advice.hpp"
#include "core/frameworks/tfjs/errors/pasted_releases.hpp"
#include "core/frameworks/tfjs/kernels_script.hpp"
#include "core/frameworks/tfjs/targets/facts.hpp"
#include "core/frameworks/tfjs/targets/family.hpp"
#include "core/tensor/text.hpp"

namespace opscope::explain {
namespace {

constexpr const char* kAlignPackages =
    "Give every @tensorflow/tfjs package the same release. `npm ls @tensorflow/tfjs-core` must show one copy.";

/// The release of the package that decides, or else the first that the text has.
std::optional<Release> pastedRelease(const PastedText& paste, std::string_view package) {
  const std::vector<PackageRelease> found = tfjsReleasesIn(paste);
  if (found.empty()) return std::nullopt;
  const auto own = std::ranges::find_if(found, [&](const auto& entry) { return entry.package.starts_with(package); });
  return (own == found.end() ? found.front() : *own).release;
}

std::optional<Release> backendRelease(const PastedText& paste, const std::string& backend) {
  return pastedRelease(paste, backend == "tensorflow" ? "tfjs-node" : "tfjs-backend-" + backend);
}

/// The newest release with facts that is not after `release`, or else the oldest.
Release knownRelease(Release release) {
  const std::vector<Release>& releases = tfjsFacts().releases;
  const auto later = std::ranges::upper_bound(releases, release);
  return later == releases.begin() ? *later : *std::prev(later);
}

NamedTarget targetAt(const std::string& backend, Release release) {
  return findTarget(tfjs::targetFamilies(), fmt::format("tfjs-{}@{}", backend, knownRelease(release).text()));
}

/// The newest release that lacks a name. Nothing where all have it.
std::optional<Release> lastWithout(const std::function<bool(Release)>& hasIt) {
  const std::vector<Release>& releases = tfjsFacts().releases;
  const auto found = std::find_if_not(releases.rbegin(), releases.rend(), hasIt);
  return found == releases.rend() ? std::nullopt : std::optional(*found);
}

/// Nothing where the newest release lacks it.
std::optional<Release> arrivalOf(const Presence& presence, const std::string& name) {
  const auto found = presence.find(name);
  if (found == presence.end() || found->second.back().end) return std::nullopt;
  return found->second.back().first;
}

/// Before 4.6.0 WebGPU's package had only alpha releases, so every numbered one has what those had.
bool isFromAlpha(const std::string& backend, Release arrival) {
  return backend == "webgpu" && arrival <= Release{{4, 6, 0}};
}

void noteMixedReleases(const PastedText& paste, Explanation& explanation) {
  const std::vector<PackageRelease> found = tfjsReleasesIn(paste);
  const auto other =
      std::ranges::find_if(found, [&](const auto& entry) { return entry.release != found.front().release; });
  if (other == found.end()) return;
  addCause(explanation, fmt::format("The text names both {} and {}, and the packages must be of one release.",
                                    found.front().release.text(), other->release.text()));
  if (std::ranges::count(explanation.remedies, Remedy(kAlignPackages)) == 0)
    explanation.remedies.emplace_back(kAlignPackages);
}

void blamePackages(const Clue& clue, const std::string& backend, Release arrival, Explanation& explanation) {
  explanation.kind = "mismatched-packages";
  explanation.cause = fmt::format(
      "The {} backend has had {} since {}{}. So the packages are mismatched, or the backend is not loaded. The model "
      "is not at fault.",
      backend, clue[0], arrival.text(), arrival == tfjsFacts().releases.front() ? " at least" : "");
  explanation.remedies = {kAlignPackages, "Import the backend's package, and await tf.ready() before the first op.",
                          fmt::format("In a custom bundle, add {} to the list of kernels.", clue[0])};
  if (isFromAlpha(backend, arrival))
    preferRemedies(explanation,
                   {"Upgrade tfjs-backend-webgpu: its early releases, numbered 0.0.1-alpha, lack kernels."});
}

bool isInStack(const PastedText& paste, const LibraryUse& library) {
  const std::string package = library.package.substr(0, library.package.find(' '));
  return !package.empty() && paste.mentions(package.substr(package.rfind('/') + 1));
}

/// A library in the stack that has no pipeline of ours, such as "pose-detection". Empty if there is none.
std::string otherLibraryIn(const Clue& clue) {
  for (const LibraryUse& library : clue.libraries) {
    if (isInStack(clue.paste, library)) return {};
  }
  const std::vector<PastedText::Match> packages = clue.paste.find("tensorflow-models/{}");
  if (packages.empty()) return {};
  const std::string& path = packages.front().captures[0];
  return path.substr(0, path.find('/'));
}

/// The pipelines of ours that a text can be about: those that call the kernel, unless its stack shows another library.
std::vector<std::string> pipelinesCalling(const Clue& clue) {
  if (!otherLibraryIn(clue).empty()) return {};
  std::vector<std::string> callers;
  for (const LibraryUse& library : clue.libraries) {
    const std::string& name = library.name;
    if (isInStack(clue.paste, library)) return {name};
    const auto callsIt = [&](const LibraryUse::Calls& calls) { return std::ranges::count(calls.kernels, clue[0]) > 0; };
    if (std::ranges::any_of(library.calls, callsIt)) callers.push_back(name);
  }
  return callers;
}

void adviseKernelsScript(const Clue& clue, const NamedTarget& target, Explanation& explanation) {
  if (!tfjs::kernelsScript().has(clue[0])) return;
  Remedies remedies;
  for (const std::string& name : pipelinesCalling(clue)) {
    remedies.push_back(standInRemedy(clue[0], name, target.name));
    remedies.back().text.insert(0, fmt::format("With {}: ", name));
  }
  if (remedies.empty()) {
    remedies.push_back(standInRemedy(clue[0], "FILE", target.name));
    remedies.back().text +=
        fmt::format(R"( As FILE, write {{"version":1,"library":{{"calls":[{{"kernels":["{}"]}}]}}}}.)", clue[0]);
  }
  explanation.remedies.insert(afterUpgrade(explanation.remedies), remedies.begin(), remedies.end());
}

/// Says which of the known libraries call the kernel, and which others would fail on this backend too.
bool blameLibraries(const Clue& clue, const std::string& backend, Explanation& explanation) {
  if (const std::string other = otherLibraryIn(clue); !other.empty()) {
    addCause(explanation, fmt::format("The stack shows that the library {} calls it.", other));
    return true;
  }
  std::vector<std::string> callers;
  std::vector<std::string> others;
  for (const LibraryUse& library : clue.libraries) {
    const std::string& name = library.name;
    for (const auto& [when, kernels] : library.calls) {
      for (const std::string& kernel : kernels) {
        if (kernel == clue[0]) {
          callers.push_back(fmt::format("The library {} calls it from its own JavaScript, {}{}.", name,
                                        when.empty() ? "on every frame" : when,
                                        isInStack(clue.paste, library) ? ", and is in this stack" : ""));
        } else if (!arrivalOf(tfjsFacts().kernels.at(backend), kernel)) {
          others.push_back(fmt::format("Moving to {} does not help: it needs {}.", name, kernel));
        }
      }
    }
  }
  if (callers.empty()) return false;
  addCause(explanation, joined(callers, " "));
  if (!others.empty() && !arrivalOf(tfjsFacts().kernels.at(backend), clue[0]))
    addCause(explanation, joined(others, " "));
  return true;
}

void nameCaller(const Clue& clue, const std::string& backend, const std::vector<Finding>& findings,
                Explanation& explanation) {
  for (const Finding& finding : findings) {
    addCause(explanation, finding.when.empty() ? fmt::format("The model's graph calls it, for its op {}.", finding.op)
                                               : fmt::format("The library calls it, not the model, {}.", finding.when));
    addCause(explanation, finding.origin);
  }
  if (!findings.empty()) return;
  const bool isInGraph = clue.paste.mentions("executeOp") || clue.paste.mentions("GraphExecutor");
  if (isInGraph) {
    addCause(explanation, clue.subject == nullptr ? "The stack shows that a model's graph calls it."
                                                  : "The stack shows that a graph calls it, but this model does not.");
    return;
  }
  if (clue.subject != nullptr)
    addCause(explanation, "No node of this model calls it, so the code around the model does.");
  if (!blameLibraries(clue, backend, explanation) && clue.subject == nullptr)
    addCause(explanation, "Give the model too, to see whether its graph calls it, and at which nodes.");
}

std::vector<Finding> findingsAbout(const Clue& clue, const NamedTarget& target, FindingKind kind,
                                   std::string_view kernel) {
  std::vector<Finding> findings = findingsOn(clue, target);
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.kind != kind || (finding.kernel != kernel && finding.op != kernel);
  });
  return findings;
}

void takeOver(const std::vector<Finding>& findings, Explanation& explanation) {
  for (const Finding& finding : findings) {
    explanation.nodes.insert(explanation.nodes.end(), finding.nodes.begin(), finding.nodes.end());
    preferRemedies(explanation, finding.remedies);
  }
}

/// Says what could stand in for the kernel, at the nodes that are selected.
void describeStandIn(const Clue& clue, Explanation& explanation) {
  static const std::map<std::string_view, std::string_view> kEquivalents{
      {"FlipLeftRight", "It equals Reverse on the width axis."},
      {"ResizeNearestNeighbor", "It equals gathers of rows and columns."},
      {"Reciprocal",
       "Writing a division in the source model does not help, since the converter's optimiser turns it "
       "back. Rewrite the converted model."}};
  if (kEquivalents.contains(clue[0])) addCause(explanation, kEquivalents.at(clue[0]));
  Explanation foldable;
  selectNodes(
      clue, [](const NodeView& view) { return static_cast<bool>(view.output().constant); }, foldable);
  const auto folds = [&](NodeId id) { return std::ranges::binary_search(foldable.nodes, id); };
  if (!explanation.nodes.empty() && std::ranges::all_of(explanation.nodes, folds))
    addCause(explanation, "Its results here are constant, so folding removes every such node.");
}

void explainGap(const Clue& clue, const std::string& backend, Release release, Explanation& explanation) {
  const std::optional<Release> arrival = arrivalOf(tfjsFacts().kernels.at(backend), clue[0]);
  explanation.cause = arrival ? fmt::format("{} arrived on {} in {}.", clue[0], backend, arrival->text())
                              : fmt::format("No upgrade helps: {} lacks {} even in {}, the newest release known.",
                                            backend, clue[0], tfjsFacts().releases.back().text());
  const NamedTarget target = targetAt(backend, release);
  const std::vector<Finding> findings = findingsAbout(clue, target, FindingKind::MissingKernel, clue[0]);
  nameCaller(clue, backend, findings, explanation);
  takeOver(findings.empty() ? target.target->checkKernel(clue[0]).findings : findings, explanation);
  // Where the stack is in a graph, a rewrite is the remedy, which needs no library.
  if (findings.empty() && !clue.paste.mentions("executeOp")) adviseKernelsScript(clue, target, explanation);
  // The node may be one that no output needs.
  if (findings.empty()) selectOp(clue, clue[0], explanation);
  if (clue.subject == nullptr && tfjsFacts().graphOps.contains(clue[0])) {
    const auto isBeforeIt = [](const Remedy& remedy) {
      return remedy.kind == Remedy::Kind::Upgrade || remedy.kind == Remedy::Kind::FixPipeline;
    };
    explanation.remedies.insert(std::ranges::find_if_not(explanation.remedies, isBeforeIt),
                                Remedy::fix(target.name, {"Where a graph calls it, try a rewrite: "}));
  }
  describeStandIn(clue, explanation);
}

void describeOp(const Clue& clue, const std::string& op, Explanation& explanation) {
  const std::optional<Release> arrival = arrivalOf(tfjsFacts().graphOps, op);
  if (arrival) {
    addCause(explanation, fmt::format("TensorFlow.js has known {} since {}{}.", op, arrival->text(),
                                      arrival == tfjsFacts().releases.front() ? " at least" : ""));
  } else {
    addCause(explanation, fmt::format("No release of TensorFlow.js knows {} in a graph, on any backend.", op));
  }
  adviseOnOp(clue, op, explanation);
}

}  // namespace

void aboutMissingKernel(const Clue& clue, Explanation& explanation) {
  const std::string backend = clue[1].find("webgl") != std::string::npos || clue[1] == "humangl" ? "webgl" : clue[1];
  const std::vector<std::string> kernels = tfjsFacts().kernelNames();
  if (!tfjsFacts().kernels.contains(backend)) {
    explanation.cause = fmt::format("opscope knows no backend '{}', only {}.", backend, joined(tfjsFacts().backends));
    explanation.remedies = {
        "Import one of those backends, then await tf.setBackend() and tf.ready() before the first op."};
    return;
  }
  const std::optional<Release> pasted = backendRelease(clue.paste, backend);
  explanation.target = pasted ? targetAt(backend, *pasted).name : "tfjs-" + backend;
  const auto hasIt = [&](Release release) { return tfjsFacts().hasKernel(backend, clue[0], knownRelease(release)); };
  const std::optional<Release> lacking = pasted && !hasIt(*pasted) ? pasted : lastWithout(hasIt);
  const std::optional<Release> arrival = arrivalOf(tfjsFacts().kernels.at(backend), clue[0]);
  if (std::ranges::count(kernels, clue[0]) == 0) {
    explanation.cause = fmt::format("No backend has had a kernel {} since {}. The nearest: {}.", clue[0],
                                    tfjsFacts().releases.front().text(), joined(nearestNames(clue[0], kernels)));
    explanation.remedies = {kAlignPackages,
                            "If the kernel is your own, register it for this backend with tf.registerKernel."};
  } else if (arrival && (!lacking || (pasted ? *pasted >= *arrival : isFromAlpha(backend, *arrival)))) {
    blamePackages(clue, backend, *arrival, explanation);
    if (pasted && *pasted < *arrival)
      preferRemedies(explanation,
                     {fmt::format("Upgrade from {}, which is older than opscope's facts.", pasted->text())});
  } else if (lacking) {
    explainGap(clue, backend, *lacking, explanation);
    addCause(explanation, pasted ? fmt::format("The text is from {}.", pasted->text())
                                 : fmt::format("The text names no release, so {} is assumed.", lacking->text()));
    if (!pasted && arrival)
      explanation.remedies.push_back(fmt::format("If you have {} or later already, the packages are mismatched. {}",
                                                 arrival->text(), kAlignPackages));
  }
  noteMixedReleases(clue.paste, explanation);
}

void aboutKernelOnUnnamedBackend(const Clue& clue, Explanation& explanation) {
  std::vector<std::string> arrivals;
  for (const std::string& backend : tfjsFacts().backends) {
    if (const std::optional<Release> arrival = arrivalOf(tfjsFacts().kernels.at(backend), clue[0]))
      arrivals.push_back(fmt::format("{} since {}", backend, arrival->text()));
  }
  if (!arrivals.empty()) addCause(explanation, fmt::format("These backends have {}: {}.", clue[0], joined(arrivals)));
  selectOp(clue, clue[0], explanation);
  noteMixedReleases(clue.paste, explanation);
}

void aboutUnknownOp(const Clue& clue, Explanation& explanation) {
  describeOp(clue, clue[0], explanation);
  const std::optional<Release> arrival = arrivalOf(tfjsFacts().graphOps, clue[0]);
  const std::optional<Release> pasted = pastedRelease(clue.paste, "tfjs-converter");
  if (arrival && pasted && *pasted >= *arrival) {
    addCause(explanation,
             fmt::format("The text is from {}, so an older copy of tfjs-converter loads the model.", pasted->text()));
    explanation.remedies = {kAlignPackages};
  } else if (arrival) {
    preferRemedies(
        explanation,
        {Remedy::upgrade(*arrival, fmt::format("Upgrade tfjs-converter, with the other packages, to {} or later.",
                                               arrival->text()))});
  } else if (std::ranges::count(tfjsFacts().kernelNames(), clue[0]) > 0) {
    addCause(explanation, "It is a kernel that only JavaScript can call.");
    preferRemedies(explanation, {Remedy::of(Remedy::Kind::Cut,
                                            "Take the node out of the graph, and call the kernel from your code.")});
  }
  noteMixedReleases(clue.paste, explanation);
}

void aboutUnconvertedOps(const Clue& clue, Explanation& explanation) {
  const std::vector<std::string> ops = listedNames(clue[0]);
  explanation.title += ops.empty() ? "some ops" : joined(ops);
  if (ops.empty()) addCause(explanation, "The next line of the message lists them. Paste that too.");
  if (std::ranges::any_of(ops, [](const std::string& op) { return tfjsFacts().graphOps.contains(op); }))
    preferRemedies(explanation,
                   {"Upgrade the converter, which is the tensorflowjs package of pip, and TensorFlow.js with it."});
  for (const std::string& op : ops) describeOp(clue, op, explanation);
}

void aboutThrowingKernel(const Clue& clue, std::string_view kernel, Explanation& explanation) {
  const std::string backend = explanation.target.substr(explanation.target.find('-') + 1);
  const std::optional<Release> pasted = backendRelease(clue.paste, backend);
  if (pasted) explanation.target = targetAt(backend, *pasted).name;
  std::vector<Finding> findings;
  // Without a release, the fault may be one that has been mended.
  for (const Release release : {pasted.value_or(tfjsFacts().releases.back()), tfjsFacts().releases.front()}) {
    if (findings.empty())
      findings = findingsAbout(clue, targetAt(backend, release), FindingKind::UnsupportedArguments, kernel);
  }
  if (findings.empty()) {
    selectOp(clue, kernel, explanation);
  } else {
    explanation.remedies.clear();
    takeOver(findings, explanation);
  }
}

}  // namespace opscope::explain
