#pragma once

#include "core/rewrite/repair.hpp"

// From 4.1.0, TensorFlow.js ends a function by freeing every tensor that is not an argument, a result or a weight, even
// one that the function has put into a list. So a loop's body keeps an item alive only by handing it out.
namespace opscope::rewrite {

/// A While or an If, with or without state.
bool isLoop(const Node& node);
bool isBranch(const Node& node);
/// The tensor that a short chain of Identity nodes hands on.
TensorRef behindIdentities(const Graph& graph, TensorRef tensor);

/// Whether the node holds an item that stays in a list, and some function then ends without handing it out.
bool leavesItemBehind(const Graph& graph, NodeId id);

/// Makes each such item one more result of the loops and branches around it. Nothing reads those results.
Rewritten withItemsHandedOut(const Graph& graph);

}  // namespace opscope::rewrite
