#include "core/frameworks/keras/lowering/layer.hpp"

#include <algorithm>

namespace opscope::keras {
namespace {

const LayerRules& layerRules() {
  static const LayerRules kRules = [] {
    LayerRules rules;
    for (const auto add :
         {addActivations, addAttention, addDense, addMerges, addNormalization, addRecurrent, addReshaping, addWindows})
      add(rules);
    return rules;
  }();
  return kRules;
}

Values lowerNode(NodeContext& context) {
  Values values;
  for (const Expr& result : lowerLayer(Layer(context))) {
    if (values.size() < context.node.outputs.size()) values.push_back(result.id());
  }
  return values;
}

}  // namespace

Layer::Layer(NodeContext& context) : node(context.node) {
  const std::vector<std::string> roles = node.strings(kOperands);
  for (size_t i = 0; i < roles.size(); ++i) operands_.emplace_back(roles[i], Expr(context.builder, context.input(i)));
}

Layer Layer::inner(const std::string& option, const std::string& weights, const Expr& input) const {
  Layer wrapped = *this;
  wrapped.node.op = node.stringOr(option, "");
  std::erase_if(wrapped.node.attributes,
                [&](const Attribute& attribute) { return !attribute.name.starts_with(option + '.'); });
  for (Attribute& attribute : wrapped.node.attributes) attribute.name.erase(0, option.size() + 1);
  wrapped.operands_ = {{kInput, input}};
  for (const auto& [role, value] : operands_) {
    if (role != kInput && role.starts_with(weights)) wrapped.operands_.emplace_back(role.substr(weights.size()), value);
  }
  return wrapped;
}

Exprs Layer::all(const std::string& role) const {
  Exprs values;
  for (const auto& operand : operands_) {
    if (operand.first == role) values.push_back(operand.second);
  }
  return values;
}

Expr Layer::optional(const std::string& role) const {
  const Exprs values = all(role);
  return values.empty() ? Expr() : values[0];
}

Expr Layer::weight(const std::string& role) const {
  const Expr value = optional(role);
  if (!value) fail("the file lacks its weight '{}'. Save the model again, with its weights", role);
  refuseIf(!isFloating(value.dtype()), "quantised weights");
  return cast(value, DType::Float32);
}

Expr Layer::weightIf(const char* option, const std::string& role) const {
  return node.boolOr(option, true) ? weight(role) : Expr();
}

Expr Layer::x() const { return cast(optional(kInput), DType::Float32); }

Expr Layer::maskOf(size_t operand) const {
  const Exprs stated = all(kMask);
  return stated.size() == 1 && operand == 0 ? stated[0] : optional(fmt::format("{} {}", kMask, operand));
}

Shape Layer::sizes(const char* option, size_t axes, int64_t usual) const {
  Shape values = node.intsOr(option, {usual});
  if (values.size() == 1) values.resize(axes, values[0]);
  const auto isInRange = [](int64_t value) { return value >= 0 && value <= INT16_MAX; };
  if (values.size() != axes || !std::ranges::all_of(values, isInRange))
    fail("its {} does not fit {} axes. Save the model again", option, axes);
  return values;
}

void Layer::refuseIf(bool isUsed, std::string_view what) const {
  if (isUsed)
    fail("opscope does not run a {} with {}. Export the model with model.export(), and open that", node.op, what);
}

Results lowerLayer(const Layer& layer) {
  const auto rule = layerRules().find(layer.node.op);
  if (rule == layerRules().end()) fail("it holds a {}, a layer that opscope does not know", layer.node.op);
  return rule->second(layer);
}

const Rules& allRules() {
  static const Rules kRules = [] {
    Rules rules;
    for (const auto& entry : layerRules()) rules.byOp[entry.first] = lowerNode;
    return rules;
  }();
  return kRules;
}

}  // namespace opscope::keras
