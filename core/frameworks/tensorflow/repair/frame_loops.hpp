#pragma once

#include "core/rewrite/repair.hpp"

// TensorFlow 1's loops of Enter and Exit. TensorFlow.js runs a node of one when a tensor of that turn reaches it, so
// much depends on the order of the nodes. A While has no such trouble.
namespace opscope::rewrite {

/// Whether the node lies in such a loop, and reads nothing that belongs to one turn.
bool readsOnlyInvariants(const Graph& graph, const Node& node);

/// Makes a While of each complete loop. What the Exits give keeps its name. Node ids are not kept.
Rewritten withFramesAsFunctions(const Graph& graph);

}  // namespace opscope::rewrite
