#include <fmt/core.h>

#include <algorithm>

#include "core/frameworks/onnx/nodes.hpp"
#include "core/frameworks/onnx/targets/checks.hpp"
#include "core/frameworks/onnx/targets/limits.hpp"

namespace opscope::onnx {
namespace {

/// A sentence for each domain that the model imports at too high a version. It need not use that domain.
std::string opSetsBeyond(const Graph& graph, const Limits& limits) {
  std::string sentences;
  for (const auto& [domain, version] : graph.opSets) {
    const auto highest = limits.opSets.find(domain);
    if (highest == limits.opSets.end() || version <= highest->second) continue;
    sentences += fmt::format(" It imports opset {} of {}, and this runtime goes up to {}.", version,
                             domain.empty() ? "ai.onnx" : domain, highest->second);
  }
  return sentences;
}

bool isWithin(const Graph& graph, const Limits& limits) {
  return graph.producerVersion <= limits.irVersion && opSetsBeyond(graph, limits).empty();
}

Finding tooNew(const Graph& graph, const Build& build) {
  const bool isIr = graph.producerVersion > build.limits().irVersion;
  const std::string ir = fmt::format(" Its IR version is {}, and this runtime goes up to {}.", graph.producerVersion,
                                     build.limits().irVersion);
  Finding finding{.kind = FindingKind::OpVersion,
                  .op = isIr ? "IR version" : "opset",
                  .cause = isIr ? kIrVersionCause : kOpSetCause,
                  .reason = "The model is too new to load." + (isIr ? ir : "") + opSetsBeyond(graph, build.limits()),
                  .remedies = {build.fix("write the model at lower versions"),
                               "Export the model again with an opset and an IR version that the runtime has."},
                  .evidence = Evidence::Seen};
  build.adviseUpgrade(finding, [&](const Build& later) { return isWithin(graph, later.limits()); });
  return finding;
}

bool starts(const Build& build) {
  return build.provider != Provider::WebGpu || std::ranges::count(survey().needAdapterInfo, build.release()) == 0;
}

Finding doesNotStart(const Build& build) {
  Finding finding{
      .kind = FindingKind::UnsupportedArguments,
      .cause = "does-not-start",
      .reason =
          "This release's WebGPU provider does not start in today's Chromium, which has dropped "
          "requestAdapterInfo.",
      .remedies = {"Before you make a session, set GPUAdapter.prototype.requestAdapterInfo = async function () { "
                   "return this.info; }."},
      .evidence = Evidence::Seen};
  build.adviseUpgrade(finding, starts);
  return finding;
}

}  // namespace

std::optional<Finding> checkLimits(const Graph& graph, const Build& build) {
  if (!isWithin(graph, build.limits())) return tooNew(graph, build);
  if (!starts(build)) return doesNotStart(build);
  return std::nullopt;
}

std::optional<Finding> checkExternalData(const Question& question) {
  const Node& node = question.node();
  if (node.attribute(kExternalFile) == nullptr) return std::nullopt;
  if (node.attribute(kUnreadable) != nullptr) {
    return question.finding(
        FindingKind::UnsupportedArguments, "missing-external-data",
        fmt::format("Weights are stored in '{}', which cannot be read from the model's folder.",
                    node.stringOr(kExternalFile, "")),
        {"Copy that file into the model's folder, or export the model again with its weights inside."});
  }
  const auto canTakeIt = [](const Build& build) {
    return build.provider == Provider::Cpu || build.release() >= survey().firstWithExternalData;
  };
  if (canTakeIt(question.build)) return std::nullopt;
  Finding finding = question.finding(FindingKind::UnsupportedArguments, "external-data",
                                     "Weights are stored in a file of their own, which this release cannot be handed.",
                                     {"Save the model with its weights inside."});
  question.build.adviseUpgrade(finding, canTakeIt);
  return finding;
}

}  // namespace opscope::onnx
