#include "core/frameworks/tflite/translation/translator.hpp"

#include "core/convert/translator.hpp"
#include "core/frameworks/tflite/dialect.hpp"
#include "core/frameworks/tflite/formats/extras.hpp"
#include "core/frameworks/tflite/translation/emitter.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/generation.hpp"
#include "core/program/ops/reduction.hpp"
#include "core/runtime/node_error.hpp"

namespace opscope::tflite {
namespace {

/// Whether its formula has only ops that delegates take, so that it is worth avoiding one that they do not.
bool hasPlainFormula(const OpView& view) {
  const auto* softmax = view.as<ops::Softmax>();
  const auto* unary = view.as<ops::Unary>();
  const auto* range = view.as<ops::Clamp>();
  return (softmax != nullptr && softmax->logarithm) || (unary != nullptr && unary->kind == ops::UnaryKind::Ceil) ||
         (range != nullptr && range->high == 1) || (view.as<ops::BroadcastTo>() != nullptr && view.output().shape);
}

/// Between two reshapes it is the oldest form of FULLY_CONNECTED, which every target is known to run.
bool isDenseOverSeveralAxes(const OpView& view) {
  return view.as<ops::MatMul>() != nullptr && view.isConstant(1) && view.rank(1) == 2 && view.input(0).knownShape() &&
         view.rank(0) > 2;
}

/// LiteRT.js sizes tensors by the file alone, and the GPU delegate takes no op that works a size out.
bool needsKnownSizes(const NamedTarget& target) {
  return target.family && (target.family->runtime() != nullptr || target.family->name() == "tflite-gpu");
}

void requireShapes(const convert::Source& source, const NamedTarget& target) {
  for (const convert::Port& port : source.inputs) {
    const DeclaredShape& shape = port.tensor.shape;
    if (shape && (isFullyKnown(*shape) || !needsKnownSizes(target))) continue;
    throw NodeError(fmt::format("the model cannot be converted for {}, which needs the {} of the input '{}'. Give it "
                                "with --shape",
                                target.name, shape ? "sizes" : "rank", port.tensor.name),
                    {port.node});
  }
}

Endpoint endpointOf(Emitter& out, TensorRef tensor, const convert::Port& port) {
  DeclaredTensor& declared = out.declared(tensor);
  declared.name = port.tensor.name;
  if (port.tensor.quantization.zeroPoints.size() == 1) declared.quantization = port.tensor.quantization;
  return {tensor, port.key.empty() ? port.tensor.name : port.key};
}

class TfliteTranslator final : public convert::Translator {
 public:
  bool writes(const OpView& view, const NamedTarget& target) const override {
    const std::optional<FindingKind> worst = Emitter(nullptr, view.program, *target.target).rehearse(view.op);
    if (worst == FindingKind::NotDelegated) return !hasPlainFormula(view);
    if (worst == FindingKind::Unverified && isDenseOverSeveralAxes(view)) return false;
    return !worst || verdictOf(*worst) <= Verdict::Unknown;
  }

  lowering::Exprs rewrite(const Op& op, const lowering::Exprs& operands, const NamedTarget& /*target*/) const override {
    return detourFor(op, operands);
  }

  void write(convert::Draft& draft, const NamedTarget& target) const override {
    const convert::Source& source = draft.source();
    requireShapes(source, target);
    Graph& graph = draft.graph;
    graph.dialect = &tfliteDialect();
    graph.fileType = &kTfliteFile;
    graph.metadata = {{"description", fmt::format("Converted by opscope from {}.", source.graph.formatName())}};
    setExtras(graph, {.signature = "serving_default"});

    Emitter out(&draft, source.program, *target.target);
    for (const convert::Port& port : source.inputs) {
      draft.startPort(port);
      const TensorRef input = out.addInput(port.value, port.tensor.name);
      if (port.likelyShape && port.likelyShape != port.tensor.shape)
        graph.nodes[input.node].set(Attribute::ofInts("default_shape", *port.likelyShape));
      graph.inputs.push_back(endpointOf(out, input, port));
    }
    out.writeOps();
    const Refs results = out.results(source.program.outputs);
    for (size_t i = 0; i < results.size(); ++i) graph.outputs.push_back(endpointOf(out, results[i], source.outputs[i]));
  }
};

}  // namespace

const convert::Translator& translator() {
  static const TfliteTranslator kTranslator;
  return kTranslator;
}

}  // namespace opscope::tflite
