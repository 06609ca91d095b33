#pragma once

#include "core/workbench/repair/pipeline_repair.hpp"

namespace opscope {

/// What came of one command: a fix, a cut or a fold. It is immutable, and crosses threads.
struct Edit {
  std::string title;
  std::shared_ptr<const Document> before;
  std::shared_ptr<const Document> after;  ///< null where nothing was applied, and for a pipeline
  std::shared_ptr<const Repair> repair;   ///< null where no single model was rewritten
  std::optional<PipelineRepair> pipeline;
  CallRepair calls;
};

using Edits = std::vector<std::shared_ptr<const Edit>>;

// These take seconds, so keep them off the GUI thread.

/// Rewrites the edit's `before`. The result is applied where something changed and is not disproved.
void rewriteModel(Edit& edit, RepairRequest request, const std::string& newTitle, const std::stop_token& stop);
/// Mends the findings, which are all the target's or else one of them.
void fixFindings(Edit& edit, const NamedTarget& target, const std::vector<Finding>& findings, bool areAll,
                 const std::string& newTitle, const std::stop_token& stop);

/// The edit's target, where a proof of it has not run on that target's real runtime. Otherwise null.
const NamedTarget* targetNotRunOn(const Edit& edit);
/// Installs that runtime if need be, and runs the edit's proofs again. Throws where it cannot be used.
Edit provedAgain(Edit edit, const std::stop_token& stop);

/// The result of edits that were made one after another: the last model, and the kernels of them all.
std::vector<WrittenFile> filesOf(const Edits& edits);
/// The type of that result where it is one file, and otherwise null.
const FileType* singleFileOf(const Edits& edits);
/// The models that they were made from.
std::vector<std::string> sourcesOf(const Edits& edits);

/// The names of the node's tensors that are read, or else of its first.
std::vector<std::string> usedTensorsOf(const Graph& graph, NodeId node);
/// Keeps what comes after these nodes, whose results become inputs.
RepairRequest startingAfter(const Graph& graph, const std::vector<NodeId>& nodes);
/// Keeps what does not need these nodes. It names no outputs where only inputs and constants would remain.
RepairRequest endingBefore(const Graph& graph, const std::vector<NodeId>& nodes);

}  // namespace opscope
