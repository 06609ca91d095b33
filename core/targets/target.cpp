#include "core/targets/target.hpp"

#include <fmt/core.h>

#include "core/framework/dialect.hpp"

namespace opscope {

const Fact& Subject::factOf(TensorRef tensor) const {
  static const Fact kNothing;
  return tensor && tensor.port < std::ssize(facts.at(tensor.node)) ? facts[tensor.node][tensor.port] : kNothing;
}

const Fact& NodeView::input(size_t index) const {
  return subject.factOf(index < node().inputs.size() ? node().inputs[index] : TensorRef{});
}

NodeAnswer Target::checkKernel(std::string_view kernel) const {
  return {.findings = {{.kind = FindingKind::UnsupportedFormat,
                        .op = std::string(kernel),
                        .kernel = std::string(kernel),
                        .reason = "The library calls TensorFlow.js kernels, and this runtime is not TensorFlow.js.",
                        .remedies = {"Check the pipeline against a tfjs- target."}}}};
}

std::vector<std::string> Target::summarize(const Subject& /*subject*/,
                                           const std::vector<NodeAnswer>& /*answers*/) const {
  return {};
}

Remedy useOwnRuntime(const Graph& graph) {
  const std::string target = graph.dialect->usualTargets().at(0);
  return Remedy::useRuntime(
      {target}, fmt::format("Run it with {}, and check it against the target {}.", graph.dialect->name(), target));
}

}  // namespace opscope
