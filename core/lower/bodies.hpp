#pragma once

#include "core/lower/node_context.hpp"

// Nodes that hold other nodes: calls, branches and loops, in every dialect.
namespace opscope::lowering {

/// Lowers a function in a scope that has been made for it, such as that of a loop's body.
std::vector<ValueId> lowerCall(Scope& scope, const std::string& function, const std::vector<ValueId>& arguments);
/// Lowers a function in the place of its call, so that constants fold and ops fuse across it.
Values inlineCall(NodeContext& context, const std::string& function, const std::vector<ValueId>& arguments);
/// Calls the function at `index`, or the last where that is out of range.
Values lowerBranch(NodeContext& context, ValueId index, const std::vector<std::string>& functions,
                   const std::vector<ValueId>& arguments);
/// A node whose first input chooses between two functions, which take its other inputs.
Values lowerIf(NodeContext& context, const std::string& whenTrue, const std::string& whenFalse);
/// A node whose inputs are the variables of a loop.
Values lowerWhile(NodeContext& context, const std::string& condition, const std::string& body);

/// Binds the arguments in a scope and gives the results.
using Body = std::function<std::vector<ValueId>(Scope&, const std::vector<ValueId>&)>;
/// The first `carried` operands change from turn to turn, and the body gives their next values.
Values lowerLoop(NodeContext& context, const std::vector<ValueId>& operands, size_t carried, const Body& condition,
                 const Body& body);

/// What holds for a tensor that may be any of these.
Fact commonFact(const std::vector<Fact>& facts);

}  // namespace opscope::lowering
