#pragma once

#include "core/lower/node_context.hpp"
#include "core/program/ops/elementwise.hpp"

// The rules for TensorFlow's op names, which TF.js shares, a file for each family.
namespace opscope::lowering::tensorflow {

void addControlFlow(RuleTable& rules);
void addLists(RuleTable& rules);
void addElementwise(RuleTable& rules);
void addConvolution(RuleTable& rules);
void addImage(RuleTable& rules);
void addMovement(RuleTable& rules);
void addReduction(RuleTable& rules);

/// The values in one type. TF.js widens bool to int32 to float32, where TensorFlow would refuse the mix.
std::vector<ValueId> promoted(NodeContext& context, std::vector<ValueId> values);
ValueId binary(NodeContext& context, ops::BinaryKind kind, ValueId a, ValueId b);

/// A rule that hands all the node's inputs to one op.
template <typename T>
Rule direct(T operation) {
  return [shared = std::make_shared<const T>(std::move(operation))](NodeContext& context) -> Values {
    return context.builder.addShared(shared, context.inputs());
  };
}

}  // namespace opscope::lowering::tensorflow
