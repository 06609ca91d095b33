#include "core/workbench/checking/usual_targets.hpp"

#include <algorithm>

#include "core/workbench/checking/checking.hpp"

namespace opscope {
namespace {

/// A pipeline gets targets only where it is a JavaScript library's.
std::vector<std::string> usualFamilies(const Document& document) {
  const auto isTfjs = [](const Section& section) { return section.graph->dialect == Dialect::Tfjs; };
  if (std::ranges::any_of(document.sections, isTfjs)) return {"tfjs-wasm", "tfjs-webgl"};
  if (!document.sections.empty()) return {};
  if (document.graph->dialect == Dialect::TfLite) return {"tflite", "tflite-gpu"};
  if (document.graph->dialect == Dialect::Tfjs) return {"tfjs-wasm", "tfjs-webgl"};
  return {"tensorflow"};
}

}  // namespace

std::vector<NamedTarget> usualTargets(const Document& document) {
  std::vector<NamedTarget> targets;
  const std::vector<std::string> names = usualFamilies(document);
  for (const auto& family : targetFamilies()) {
    if (std::ranges::count(names, family->name()) > 0) targets.push_back(findTarget({family}, family->name()));
  }
  return targets;
}

}  // namespace opscope
