#include "core/workbench/checking/usual_targets.hpp"

#include <algorithm>

#include "core/framework/dialect.hpp"
#include "core/workbench/checking/checking.hpp"

namespace opscope {
namespace {

/// A pipeline gets those of its models, which are its largest stages.
std::vector<std::string> usualFamilies(const Document& document) {
  if (document.sections.empty()) return document.graph->dialect->usualTargets();
  return std::ranges::max_element(document.sections, {}, &Section::nodeCount)->graph->dialect->usualTargets();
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
