#include "core/frameworks/keras/formats/calls.hpp"

#include <nlohmann/json.hpp>

#include "core/frameworks/keras/layers.hpp"

namespace opscope::keras {
namespace {

/// [layer, call, output], and in the older form perhaps the call's keywords.
bool isReference(const Json& value) {
  return value.is_array() && value.size() >= 3 && value[0].is_string() && value[1].is_number();
}

void addArguments(const Json& stored, const std::string& role, LayerCall& call) {
  const Json& history = memberOf(memberOf(stored, "config"), "keras_history");
  const Json& value = unwrapped(history.is_null() ? stored : history);
  if (!isReference(value)) {
    if (!value.is_structured()) return;
    for (const Json& item : value) addArguments(item, role, call);
    return;
  }
  if (value[0] == "_CONSTANT_VALUE") {
    call.arguments.push_back({.role = role, .constant = constantOf(value[2])});
  } else {
    call.arguments.push_back({role, {textOf(value[0]), value[1].get<int64_t>(), value[2].get<int64_t>()}});
  }
  if (value.size() > 3) call.keywords = &value[3];
}

void addArgumentOrConstant(const Json& value, const std::string& role, LayerCall& call) {
  if (Tensor constant = constantOf(value))
    return call.arguments.push_back({.role = role, .constant = std::move(constant)});
  addArguments(value, role, call);
}

}  // namespace

std::vector<Reference> referencesIn(const Json& value) {
  LayerCall call;
  addArguments(value, kInput, call);
  std::vector<Reference> references;
  references.reserve(call.arguments.size());
  for (const Argument& argument : call.arguments) references.push_back(argument.source);
  return references;
}

LayerCall readCall(const Json& inbound) {
  LayerCall call;
  if (const Json& positional = memberOf(inbound, "args"); positional.is_array() && !isReference(positional)) {
    for (const Json& value : positional) addArgumentOrConstant(value, kInput, call);
    call.keywords = &memberOf(inbound, "kwargs");
  } else {
    addArguments(inbound, kInput, call);
  }
  const Json* keywords = call.keywords;
  if (keywords == nullptr || !keywords->is_object()) return call;
  for (const auto& entry : keywords->items()) {
    // These are the names that the functions of arithmetic give their operands.
    const bool isOperand = entry.key() == "x" || entry.key() == "y" || entry.key() == "x1" || entry.key() == "x2";
    isOperand ? addArgumentOrConstant(entry.value(), kInput, call) : addArguments(entry.value(), entry.key(), call);
  }
  call.keywords = keywords;
  return call;
}

}  // namespace opscope::keras
