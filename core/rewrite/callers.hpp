#pragma once

#include "core/graph/graph.hpp"

/// The nodes that name functions in their attributes: loops, branches and calls.
namespace opscope::rewrite {

/// The nodes that name the function with this index.
std::vector<NodeId> callersOf(const Graph& graph, int32_t function);

/// Gives each further caller of a function a copy, whose name starts with the old one. A function can then be changed
/// for its one caller, and what analysis knows of its nodes holds for every call. Node ids are kept.
Graph withOwnFunctions(Graph graph);

}  // namespace opscope::rewrite
