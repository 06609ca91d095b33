#include "core/lower/bodies.hpp"
#include "core/lower/tensorflow/families.hpp"

namespace opscope::lowering::tensorflow {

void addControlFlow(RuleTable& rules) {
  rules["PartitionedCall"] = rules["StatefulPartitionedCall"] = [](NodeContext& context) {
    return inlineCall(context, context.node.stringOr("f", ""), context.inputs());
  };
  rules["If"] = rules["StatelessIf"] = [](NodeContext& context) {
    return lowerIf(context, context.node.stringOr("then_branch", ""), context.node.stringOr("else_branch", ""));
  };
  rules["Case"] = rules["StatelessCase"] = [](NodeContext& context) {
    return lowerBranch(context, context.input(0), context.node.strings("branches"), context.inputs(1));
  };
  rules["While"] = rules["StatelessWhile"] = [](NodeContext& context) {
    return lowerWhile(context, context.node.stringOr("cond", ""), context.node.stringOr("body", ""));
  };
  // A variable is lowered as the constant that the checkpoint holds for it.
  for (const char* name : {"LoopCond", "NextIteration", "ReadVariableOp"}) {
    rules[name] = [](NodeContext& context) -> Values { return context.input(0); };
  }
  rules["Enter"] = [](NodeContext&) -> Values {
    fail("it leads into a loop. Choose a tensor before or after the loop");
  };
  // TF.js gives a NoOp the value 1, and converted models list such nodes among their outputs.
  rules["NoOp"] = rules["Assert"] = [](NodeContext& context) -> Values { return context.scalar(1); };
}

}  // namespace opscope::lowering::tensorflow
