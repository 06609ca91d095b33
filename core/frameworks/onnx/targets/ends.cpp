#include <fmt/core.h>

#include <algorithm>

#include "core/frameworks/onnx/element_types.hpp"
#include "core/frameworks/onnx/targets/checks.hpp"
#include "core/frameworks/onnx/targets/faults.hpp"

namespace opscope::onnx {
namespace {

constexpr const char* kOtherLanguage = "Use ONNX Runtime from Python, C or C#, which this limit does not bind.";

/// Those for which JavaScript has an array.
bool isPlain(const std::string& type) {
  const ElementType* element = elementTypeNamed(type);
  return element != nullptr && element->bits == 0 && element->dtype != DType::BFloat16 &&
         element->dtype != DType::Complex64;
}

std::optional<Finding> checkEnd(const Question& question, const std::string& type, std::string_view end) {
  const std::string kind = type.substr(0, type.find('('));
  const std::string name = fmt::format("{}-{}", kind, end);
  const std::string reason = fmt::format("This release's JavaScript API cannot pass an {} of {}.", end, type);
  Remedies remedies{fmt::format("Give the model an {} that is a tensor of float or integers instead.", end),
                    kOtherLanguage};
  if (type.starts_with("seq(map")) remedies.front() = "Convert the classifier again with the option zipmap=False.";
  if (survey().faults.contains(name)) return datedFinding(question, name, Holds::Yes, reason, std::move(remedies));
  if (type.empty() || isPlain(type)) return std::nullopt;
  if (kind == "optional" || kind.ends_with("int4") || kind.ends_with("int2"))
    return question.unverified(name, fmt::format("The JavaScript API may not pass an {} of {}.", end, type));
  return question.finding(FindingKind::UnsupportedArguments, name, reason, std::move(remedies));
}

}  // namespace

void addEndFaults(const Question& question, std::vector<Finding>& findings) {
  const auto add = [&](const std::vector<Endpoint>& ends, std::string_view end) {
    for (const Endpoint& endpoint : ends) {
      if (endpoint.tensor.node != question.view.id) continue;
      if (auto finding = checkEnd(question, question.typeOf(endpoint.tensor), end))
        findings.push_back(std::move(*finding));
    }
  };
  add(question.view.graph().inputs, "input");
  add(question.view.graph().outputs, "output");
}

}  // namespace opscope::onnx
