#include <fmt/core.h>

#include <algorithm>

#include "core/frameworks/onnx/nodes.hpp"
#include "core/frameworks/onnx/targets/checks.hpp"
#include "core/tensor/text.hpp"

namespace opscope::onnx {
namespace {

constexpr const char* kExportAgain = "Export the model again, and test the file with onnx.checker.";

bool mayHaveGrown(const Question& question) {
  return domainOf(question.node().op) == kMicrosoft && question.build.release() > survey().schemasFrom;
}

Finding invalid(const Question& question, std::string cause, const std::string& what, Remedies remedies) {
  if (mayHaveGrown(question)) {
    return question.unverified(std::move(cause), fmt::format("By the schema of ONNX Runtime {}, {}. It may have grown.",
                                                             survey().schemasFrom.text(), what));
  }
  return question.finding(FindingKind::UnsupportedArguments, std::move(cause),
                          fmt::format("The model is invalid: {}.", what), std::move(remedies));
}

std::string titleOf(const Question& question, const Schema& schema) {
  return fmt::format("{}({})", question.node().op, schema.since);
}

std::optional<Finding> checkOperands(const Question& question, const Schema& schema) {
  const Node& node = question.node();
  const auto refusal = [&](const std::string& what) {
    return invalid(question, "operands", titleOf(question, schema) + ' ' + what, {kExportAgain});
  };
  if (ownInputCount(node) > 0 && formalAt(schema.inputs, ownInputCount(node) - 1) == nullptr)
    return refusal(fmt::format("takes at most {} inputs", schema.inputs.size()));
  if (!node.outputs.empty() && formalAt(schema.outputs, node.outputs.size() - 1) == nullptr)
    return refusal(fmt::format("has at most {} outputs", schema.outputs.size()));
  for (size_t i = 0; i < schema.inputs.size(); ++i) {
    if (!schema.inputs[i].isOptional && !schema.inputs[i].repeats && !question.hasInput(i))
      return refusal(fmt::format("needs its input {}", i));
  }
  const auto required = std::ranges::count_if(schema.outputs, [](const Formal& formal) { return !formal.isOptional; });
  const bool isAsInFile = !node.outputs.empty() && !node.outputs[0].name.empty();
  if (isAsInFile && std::ssize(node.outputs) < required) return refusal(fmt::format("needs {} outputs", required));
  return std::nullopt;
}

/// Empty for the kinds that nobody mistakes for another.
std::string typeOf(const Attribute& attribute) {
  const std::string plural = attribute.isList ? "s" : "";
  switch (attribute.kind) {
    case Attribute::Kind::Int: return "int" + plural;
    case Attribute::Kind::Float: return "float" + plural;
    case Attribute::Kind::String: return "string" + plural;
    default: return "";
  }
}

std::optional<Finding> checkAttributes(const Question& question, const Schema& schema) {
  const Node& node = question.node();
  for (const auto& [name, formal] : schema.attributes) {
    const Attribute* stated = node.attribute(name);
    const std::string type = stated != nullptr ? typeOf(*stated) : "";
    if (stated == nullptr ? !formal.isRequired : type.empty() || type == formal.type) continue;
    const std::string asType = stated == nullptr ? "" : fmt::format(" as {}, and has it as {}", formal.type, type);
    return invalid(question, "attribute",
                   fmt::format("{} needs the attribute '{}'{}", titleOf(question, schema), name, asType),
                   {kExportAgain});
  }
  for (const Attribute& attribute : node.attributes) {
    const bool isOurs = attribute.name.find(' ') != std::string::npos;
    if (isOurs || attribute.name.starts_with("__") || schema.attributes.contains(attribute.name)) continue;
    const std::string what = fmt::format("{} has no attribute '{}'", titleOf(question, schema), attribute.name);
    // Some of ONNX Runtime's own schemas let any attribute pass, and its lists do not say which.
    if (domainOf(node.op) == kMicrosoft || node.op.ends_with("LayerNormalization"))
      return question.unverified("attribute", what + ", and may refuse it.");
    return invalid(question, "attribute", what, {kExportAgain});
  }
  return std::nullopt;
}

/// A contrib op keeps its version as it gains attributes and operands.
std::optional<Finding> checkGrowth(const Question& question, const Schema& schema) {
  const Node& node = question.node();
  std::vector<std::string> used{fmt::format("input {}", ownInputCount(node)),
                                fmt::format("output {}", node.outputs.size())};
  for (const Attribute& attribute : node.attributes) used.push_back(attribute.name);
  std::vector<std::string> lacking;
  Release needed;
  for (const std::string& feature : used) {
    const auto arrival = schema.later.find(feature);
    if (arrival == schema.later.end() || arrival->second <= question.build.release()) continue;
    lacking.push_back(feature);
    needed = std::max(needed, arrival->second);
  }
  if (lacking.empty()) return std::nullopt;
  Finding finding = question.finding(FindingKind::UnsupportedArguments, "newer-arguments",
                                     fmt::format("In this release, {} does not yet have {}.", node.op, joined(lacking)),
                                     {"Optimise the model again with the tools of the release that will run it."});
  finding.evidence = Evidence::Seen;
  question.build.adviseUpgrade(finding, [&](const Build& later) { return later.release() >= needed; });
  return finding;
}

std::optional<Finding> bind(const Question& question, const Schema& schema, const Formal& formal,
                            const std::string& type, Binding& binding) {
  if (type.empty()) return std::nullopt;
  if (std::ranges::count(*schema.types[formal.parameter], type) == 0) {
    return invalid(
        question, "type", fmt::format("{} does not allow {} there", titleOf(question, schema), type),
        {question.build.fix("cast around the node"), "Export the model at an opset whose op has that type."});
  }
  if (formal.mixesTypes) return std::nullopt;
  std::string& bound = binding.types[formal.parameter];
  if (bound.empty()) bound = type;
  if (bound == type) return std::nullopt;
  return invalid(question, "mixed-types",
                 fmt::format("{} has {} and {} where it needs one type", titleOf(question, schema), bound, type),
                 {"Insert a Cast, so that the types agree."});
}

std::optional<Finding> checkTypes(const Question& question, const Schema& schema, Binding& binding) {
  const Node& node = question.node();
  binding.types.resize(schema.types.size());
  std::vector<std::string> inputs;
  for (size_t i = 0; i < ownInputCount(node); ++i) {
    const std::string& type = inputs.emplace_back(question.inputType(i));
    if (type.empty() && question.hasInput(i)) binding.isWhole = false;
    if (auto finding = bind(question, schema, *formalAt(schema.inputs, i), type, binding)) return finding;
  }
  for (int32_t port = 0; port < std::ssize(node.outputs); ++port) {
    const std::string type = question.hasOutput(port) ? question.typed.typeOf({question.view.id, port}) : "";
    if (auto finding = bind(question, schema, *formalAt(schema.outputs, port), type, binding)) return finding;
    // The narrow types have stand-ins in a tensor that an attribute holds.
    if (type.empty() || !domainOf(node.op).empty() || !node.outputs[port].exactType.empty()) continue;
    const std::string made = outputType(node, schema, inputs, port);
    if (made.empty() || made == type) continue;
    return invalid(question, "declared-type",
                   fmt::format("{} makes {}, and its output is declared as {}", node.op, made, type),
                   {"Correct the declaration, or drop the model's value_info."});
  }
  return std::nullopt;
}

/// The schema gives a sequence and its new item a parameter each, and only type inference ties the two.
std::optional<Finding> checkNewItem(const Question& question) {
  if (question.node().op != "SequenceInsert") return std::nullopt;
  const std::string sequence = question.inputType(0);
  const std::string item = question.inputType(1);
  if (sequence.empty() || item.empty() || sequence == "seq(" + item + ')') return std::nullopt;
  return invalid(question, "mixed-types", fmt::format("SequenceInsert puts {} in a {}", item, sequence),
                 {"Insert a Cast, so that the types agree."});
}

/// In a subgraph the facts are those of one call, and a branch that breaks a rule may be one that is never taken.
std::optional<Finding> checkRules(const Question& question, const Schema& schema) {
  const std::string complaint = question.view.subject.isNeeded[question.view.id] ? brokenRule(question) : "";
  if (complaint.empty()) return std::nullopt;
  const std::string what = titleOf(question, schema) + ' ' + complaint;
  if (question.node().function != kMainGraph)
    return question.unverified("broken-rule", what + ". The runtime throws if it gets there.");
  return invalid(question, "broken-rule", what, {kExportAgain});
}

}  // namespace

Finding unknownOp(const Question& question, int64_t opSet) {
  const std::string& op = question.node().op;
  const std::string_view domain = domainOf(op);
  if (const auto known = survey().ops.find(op); known != survey().ops.end()) {
    const int64_t first = known->second.front().since;
    Finding finding = question.finding(
        FindingKind::UnknownOp, "newer-op",
        fmt::format("{} came with opset {}, so there is none at opset {}.", op, first, opSet),
        {question.build.fix("replace it with older ops"), "Export the model again at an opset that the runtime has."});
    if (question.node().version >= first) {
      question.build.adviseUpgrade(
          finding, [&](const Build& later) { return later.limits().opSets.find(domain)->second >= first; });
    }
    return finding;
  }
  const bool isUnsurveyed = domain.starts_with("com.microsoft.") || domain.starts_with("com.ms.") ||
                            domain.starts_with("ai.onnx.preview") || op == "Constant";
  if (isUnsurveyed || mayHaveGrown(question))
    return question.unverified("unsurveyed",
                               fmt::format("opscope's facts do not say whether this runtime has {}.", op));
  if (question.build.limits().opSets.contains(domain)) {
    return question.finding(FindingKind::UnknownOp, "unknown-op", fmt::format("This runtime has no op {}.", op),
                            {"Export the model again with standard ops only."});
  }
  return question.finding(
      FindingKind::UnknownOp, "custom", fmt::format("{} is a custom op, which ONNX Runtime does not come with.", op),
      {"Register the library that has its kernel, or export the model again with standard ops only.",
       Remedy::cut({}, {"If it is at an end of the model, cut it off with ", ".", "Cut it off the model."})});
}

std::optional<Finding> checkSchema(const Question& question, const Schema& schema, Binding& binding) {
  if (auto finding = checkOperands(question, schema)) return finding;
  if (auto finding = checkGrowth(question, schema)) return finding;
  if (auto finding = checkTypes(question, schema, binding)) return finding;
  if (auto finding = checkNewItem(question)) return finding;
  if (auto finding = checkAttributes(question, schema)) return finding;
  return checkRules(question, schema);
}

}  // namespace opscope::onnx
