#pragma once

#include "core/rewrite/repair.hpp"

/// Changes to a graph that no target asks for. All but `pruned` keep the node ids, and may leave dead nodes.
namespace opscope::rewrite {

/// Only the model's inputs and what its outputs need, through control edges and called functions too.
Graph pruned(const Graph& graph);

/// A tensor that is to be an input.
struct CutInput {
  TensorRef tensor;
  DeclaredShape shape;  ///< nothing means what follows from the graph. A placeholder keeps its own.
};

/// The part between `inputs` and `outputs`; no outputs mean the model's own. The model's inputs stay where they are
/// still needed. A cut tensor becomes a placeholder of the same name. Where that cannot be, since only the node is
/// named and it has other outputs, the placeholder gets a new name, and the old one as its signature key.
Graph cut(const Graph& graph, const std::vector<CutInput>& inputs, const std::vector<TensorRef>& outputs,
          const Evaluator& evaluator);

/// Declares these shapes for the inputs, and a batch of 1 for the others where nothing else is open.
Rewritten fixInputShapes(const Graph& graph, const std::vector<LowerInput>& inputs);

}  // namespace opscope::rewrite
