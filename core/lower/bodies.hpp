#pragma once

#include "core/lower/frames.hpp"
#include "core/lower/node_context.hpp"

// Nodes that hold other nodes: calls, branches and loops, in every dialect.
namespace opscope::lowering {

/// Lowers a function in the place of its call, so that constants fold and ops fuse across it.
Values inlineCall(NodeContext& context, const std::string& function, const std::vector<ValueId>& arguments);
/// Calls the function at `index`, or the last where that is out of range.
Values lowerBranch(NodeContext& context, ValueId index, const std::vector<std::string>& functions,
                   const std::vector<ValueId>& arguments);
/// A node whose first input chooses between two functions, which take its other inputs.
Values lowerIf(NodeContext& context, const std::string& whenTrue, const std::string& whenFalse);
/// A node whose inputs are the variables of a loop.
Values lowerWhile(NodeContext& context, const std::string& condition, const std::string& body);
/// The final value of each variable. The context's inputs are the frame's operands.
Values lowerFrame(NodeContext& context, const LoopFrame& frame);

/// What holds for a tensor that may be any of these.
Fact commonFact(const std::vector<Fact>& facts);

}  // namespace opscope::lowering
