#include "core/workbench/profiling/step_names.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/tensor/text.hpp"

namespace opscope {
namespace {

constexpr std::string_view kSeparator = " · ";
/// What a loop or a branch does beside the steps inside it.
constexpr auto kOwnWork = "control";

/// Without a batch of one, which tells nothing.
std::string briefShape(const Shape& shape) {
  std::vector<std::string> sizes;
  for (const int64_t size : std::span(shape).subspan(shape.size() > 1 && shape.front() == 1 ? 1 : 0))
    sizes.push_back(std::to_string(size));
  return joined(sizes, "×");
}

/// Of the step's nodes that run, the one with the most to do.
const NodeReport* mainNodeOf(const Document& document, const StepInfo& step) {
  const NodeReport* main = nullptr;
  for (const NodeId id : step.nodes) {
    const NodeReport& node = document.nodes[id];
    if (!node.work.empty() && (main == nullptr || node.multiplyAdds > main->multiplyAdds)) main = &node;
  }
  return main;
}

struct NameParts {
  std::string place;
  std::string work;
  Shape shape;
};

/// Another runtime's step does what we would do for its node.
NameParts partsOf(const Document& document, const StepInfo& step) {
  const NodeReport* node = step.timing.isTotalOnly ? nullptr : mainNodeOf(document, step);
  if (node == nullptr) return {{}, step.work.empty() ? step.kernel : step.work, step.shape};
  if (!step.work.empty()) return {node->place, step.work, step.shape};
  return {node->place, node->work, node->outputs.empty() ? Shape() : node->outputs.front().shape.value_or(Shape())};
}

}  // namespace

std::vector<std::string> nameSteps(const Document& document, const std::vector<StepInfo>& steps) {
  std::vector<std::string> names;
  names.reserve(steps.size());
  std::unordered_map<std::string, int> uses;
  std::unordered_map<std::string, int> wholeCounts;
  std::vector<std::string> wholes;  // the loops and branches around the step
  for (size_t index = 0; index < steps.size(); ++index) {
    const StepInfo& step = steps[index];
    NameParts parts = partsOf(document, step);
    wholes.resize(step.depth);
    if (index + 1 < steps.size() && steps[index + 1].depth > step.depth) {
      wholes.push_back(parts.work + ' ' + std::to_string(++wholeCounts[parts.work]));
      parts.work = kOwnWork;
    }
    const int stage = stageOf(document, step.nodes);
    std::vector<std::string> words{stage < 0 ? "" : document.sections[stage].name,
                                   wholes.empty() ? parts.place : wholes.back(), parts.work, briefShape(parts.shape)};
    std::erase(words, "");
    std::string& name = names.emplace_back(joined(words, kSeparator));
    if (const int use = ++uses[name]; use > 1) name += " #" + std::to_string(use);
  }
  return names;
}

std::string nameOfWhole(const std::string& stepName) { return stepName.substr(0, stepName.rfind(kSeparator)); }

int stageOf(const Document& document, const std::vector<NodeId>& nodes) {
  for (int i = 0; !nodes.empty() && i < std::ssize(document.sections); ++i) {
    if (nodes.front() < document.sections[i].firstNode + document.sections[i].nodeCount) return i;
  }
  return -1;
}

}  // namespace opscope
