#pragma once

#include "core/rewrite/repair.hpp"

/// Changes of the versions that a model states.
namespace opscope::onnx::repair {

/// The model at another version of one domain, with each node converted whose signature or meaning differs there.
/// An op that this version lacks stays, for the repair to replace. Throws where a node cannot be converted.
/// Calls of local functions must have been inlined.
rewrite::Rewritten withOpSet(const Graph& graph, const std::string& domain, int64_t version,
                             const Evaluator& evaluator);

/// The default domain is always kept.
rewrite::Rewritten withoutUnusedImports(const Graph& graph);

/// Throws where the model has a type of tensor that came with a later IR version.
rewrite::Rewritten withIrVersion(const Graph& graph, int64_t version);

}  // namespace opscope::onnx::repair
