#include "core/workbench/checking/after_conversion.hpp"

#include <algorithm>
#include <map>

#include "core/framework/translation.hpp"
#include "core/workbench/checking/asked_part.hpp"
#include "core/workbench/engine/backends.hpp"
#include "core/workbench/engine/converting.hpp"

namespace opscope {
namespace {

bool isTranslated(const CheckSubject::Part& part, const NamedTarget& target) {
  return target.family->dialect() != nullptr && isTranslatedTo(*target.family->dialect(), *part.subject.graph);
}

/// By node of the converted model: the first of its sources, in the model that `asked` was cut from.
std::vector<NodeId> firstOrigins(const convert::Converted& converted, const Graph& asked, const Graph& whole) {
  std::map<std::string_view, NodeId> ids;
  for (NodeId id = 0; id < std::ssize(whole.nodes); ++id) ids.emplace(whole.node(id).name, id);
  std::vector<NodeId> origins;
  for (const Node& node : converted.graph.nodes) {
    const std::vector<NodeId> sources = converted.origins.of(node);
    const auto found = ids.find(asked.node(sources.empty() ? asked.outputs.at(0).tensor.node : sources[0]).name);
    origins.push_back(found != ids.end() ? found->second : 0);
  }
  return origins;
}

CheckSubject::Conversion conversionOf(const Subject& subject, const NamedTarget& target, const RunRequest& request,
                                      const std::stop_token& stop) {
  CheckSubject::Conversion conversion{.dialect = target.family->dialect(), .isRepaired = true};
  try {
    const Graph& whole = *subject.graph;
    const Graph asked = askedPart(whole, request);
    convert::Settings settings{.evaluator = constantEvaluator(), .stop = stop};
    for (const Endpoint& input : asked.inputs) {
      const std::string name = input.key.empty() ? tensorName(asked, input.tensor) : input.key;
      const Fact& fact = subject.factOf(findTensor(whole, name));
      if (fact.shape) settings.likelyInputs.push_back({input.tensor, fact.dtype, fact.shape});
    }
    convert::Converted converted = convertedFor(asked, target, settings);
    conversion.origins = firstOrigins(converted, asked, whole);
    conversion.subject = makeSubject(std::make_shared<const Graph>(std::move(converted.graph)), converted.likelyInputs,
                                     {}, constantEvaluator());
  } catch (const Error& error) {
    conversion.refusal = error.what();
  }
  return conversion;
}

}  // namespace

bool failsBeforeConversion(const CheckSubject& subject, const NamedTarget& target, const TargetReport& report) {
  return report.verdict == Verdict::Fails &&
         std::ranges::any_of(subject.parts, [&](const CheckSubject::Part& part) { return isTranslated(part, target); });
}

TargetReport checkAfterConversion(const CheckSubject& subject, const NamedTarget& target, const RunRequest& request,
                                  const std::stop_token& stop) {
  CheckSubject converted = subject;
  for (CheckSubject::Part& part : converted.parts) {
    if (isTranslated(part, target)) part.conversions = {conversionOf(part.subject, target, request, stop)};
  }
  return checkAgainst(converted, target);
}

}  // namespace opscope
