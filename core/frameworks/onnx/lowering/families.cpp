#include "core/frameworks/onnx/lowering/families.hpp"

#include "core/frameworks/onnx/lowering/rule.hpp"

namespace opscope::onnx {

const Rules& allRules() {
  static const Rules kRules = [] {
    OpRules ops;
    for (const auto add : {addActivations, addAttention,    addClassicalMl,     addConvolution, addDetection,
                           addElementwise, addIndexing,     addMatrix,          addMovement,    addNormalization,
                           addPooling,     addQuantization, addQuantizedLayers, addRecurrent,   addReduction,
                           addResize,      addSampling,     addShapes,          addSignal,      addTrees})
      add(ops);
    Rules rules;
    for (auto& [op, rule] : ops) rules.byOp[op] = asRule(std::move(rule));
    addControlFlow(rules.byOp);
    addSequences(rules.byOp);
    return rules;
  }();
  return kRules;
}

}  // namespace opscope::onnx
