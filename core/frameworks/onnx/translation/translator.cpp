#include "core/frameworks/onnx/translation/translator.hpp"

#include <numbers>

#include "core/frameworks/onnx/dialect.hpp"
#include "core/frameworks/onnx/translation/emitter.hpp"
#include "core/frameworks/onnx/translation/slices.hpp"
#include "core/rewrite/surgery.hpp"

namespace opscope::onnx {
namespace {

/// From here up to 17, which every release that opscope knows loads, the ops that are written keep their forms.
constexpr int64_t kLowestOpSet = 13;

TensorRef addInput(convert::Draft& draft, const convert::Port& port) {
  draft.startPort(port);
  const TensorRef input{draft.add({.name = port.tensor.name, .op = "Placeholder", .outputs = {port.tensor}})};
  draft.graph.inputs.push_back({input});
  return input;
}

/// A tensor has one name, so one that is already an input, a weight or an output is given again.
void addOutput(Emitter& out, const convert::Port& port, TensorRef tensor) {
  Graph& graph = out.draft.graph;
  out.draft.startPort(port);
  const Node& node = graph.node(tensor.node);
  if (node.isConstant() || !node.outputs.at(tensor.port).name.empty()) tensor = out.add("Identity", {tensor});
  graph.nodes[tensor.node].outputs[tensor.port] = port.tensor;
  graph.outputs.push_back({tensor});
}

/// ONNX has Atan, and no Atan2.
lowering::Expr angleOf(const lowering::Expr& y, const lowering::Expr& x) {
  const lowering::Expr zero = y.like(0);
  const lowering::Expr slope = select(equal(y, zero), zero, y / lowering::unary(ops::UnaryKind::Abs, x));
  const lowering::Expr toTheRight = lowering::unary(ops::UnaryKind::Atan, slope);
  const lowering::Expr halfTurn = select(y < zero, y.like(-std::numbers::pi), y.like(std::numbers::pi));
  return select(x < zero, halfTurn - toTheRight, toTheRight);
}

class OnnxTranslator final : public convert::Translator {
 public:
  bool writes(const OpView& op, const NamedTarget& /*target*/) const override { return static_cast<bool>(emitFor(op)); }

  lowering::Exprs rewrite(const Op& op, const lowering::Exprs& operands, const NamedTarget& /*target*/) const override {
    // ONNX Runtime has no Erf for doubles.
    if (const auto* unary = op.as<ops::Unary>(); unary != nullptr && unary->kind == ops::UnaryKind::Erf)
      return {lowering::unary(unary->kind, cast(operands[0], DType::Float32))};
    if (const auto* binary = op.as<ops::Binary>(); binary != nullptr && binary->kind == ops::BinaryKind::Atan2)
      return {angleOf(operands[0], operands[1])};
    const lowering::Expr result = withPlainSlice(op, operands);
    return result ? lowering::Exprs{result} : lowering::Exprs();
  }

  void write(convert::Draft& draft, const NamedTarget& /*target*/) const override {
    const convert::Source& source = draft.source();
    Graph& graph = draft.graph;
    graph.dialect = &dialect();
    graph.fileType = &kFile;
    int64_t opSet = kLowestOpSet;
    Emitter out(draft, source.program, kMainGraph, opSet);
    std::vector<TensorRef> inputs;
    inputs.reserve(source.inputs.size());
    for (const convert::Port& port : source.inputs) inputs.push_back(addInput(draft, port));
    const std::vector<TensorRef> outputs = out.run(inputs);
    for (size_t i = 0; i < outputs.size(); ++i) addOutput(out, source.outputs[i], outputs[i]);

    graph.opSets = {{"", opSet}};
    graph.producerVersion = opSet > 14 ? 8 : 7;
    for (Node& node : graph.nodes) {
      node.version = static_cast<int32_t>(opSet);
      while (!node.inputs.empty() && !node.inputs.back()) node.inputs.pop_back();
    }
    graph = rewrite::pruned(graph);
  }
};

}  // namespace

const convert::Translator& translator() {
  static const OnnxTranslator kTranslator;
  return kTranslator;
}

}  // namespace opscope::onnx
