#pragma once

#include "core/rewrite/patch.hpp"
#include "core/workbench/checking/checking.hpp"
#include "core/workbench/repair/exporting.hpp"
#include "core/workbench/repair/proof.hpp"
#include "core/workbench/trying/tryout.hpp"

namespace opscope {

struct RepairRequest {
  std::optional<NamedTarget> target;  ///< without one, the model is only cut and folded
  const Writer* writer = nullptr;     ///< by default the target's, or else the model's own
  /// Where to cut. A shape says what is likely, and leaves the model dynamic. Fills and files are for the proof alone.
  RunRequest tensors;
  std::vector<NodeId> onlyNodes;  ///< those of one finding; none means all
  bool dropDebugOps = true;
  bool foldBranches = false;   ///< those whose conditions never change
  bool foldConstants = false;  ///< it folds those branches too
  bool foldBatchNorms = false;
  bool fixShapes = false;
  std::optional<RealRuntime> tryOn;  ///< the real target, where the result is to be tried out on it
  bool skipsProof = false;           ///< the caller proves the result, or has proved the same files before
};

/// Of what the outputs need.
struct ModelCost {
  int64_t ops = 0;    ///< nodes, without constants and inputs
  int64_t bytes = 0;  ///< of the constants, as they are stored
};

/// All that came of a repair or a cut. It is immutable, and crosses threads.
struct Repair {
  RepairRequest request;
  std::shared_ptr<const Graph> original;
  std::shared_ptr<const Graph> graph;  ///< it can be repaired further. Its node ids are not the original's.
  /// Why nothing could be rewritten. Then `graph` is the original, and there are no files.
  std::string refusal;
  std::vector<std::string> refusedOps;  ///< of the nodes that could not be converted
  bool needsShapes = false;             ///< only the inputs' open sizes are in the way of the conversion
  std::vector<rewrite::Change> changes;
  std::vector<std::string> notes;  ///< what else was done, such as a conversion
  ModelCost before;
  ModelCost after;
  std::optional<TargetReport> report;  ///< the target's on `graph`
  Proof proof;
  std::optional<Tryout> tryout;        ///< where the request asks for one. `report` then holds what it showed.
  std::vector<WrittenFile> files;      ///< for `exportFiles`: the very bytes that the proof ran
  const FileType* fileType = nullptr;  ///< of those
  bool hasFaults = false;              ///< something that was to be repaired fails or is suspect
  bool needsRealRun = false;  ///< the facts leave some of it unknown, which the target's real runtime can settle
  bool isComplete = false;    ///< it has no faults and is proved, on that runtime where it needs to be
};

/// It makes the model fail, or its answers suspect.
inline bool isFault(const Finding& finding) { return verdictOf(finding.kind) >= Verdict::Suspect; }

/// Why the model cannot be rewritten for the request's target. Empty where it can.
std::string refusalOf(const Graph& graph, const RepairRequest& request);

/// Cuts, converts for the target, drops debug ops, folds, repairs, prunes and proves. Writes nothing. It takes
/// seconds, so keep it off the GUI thread. Throws Cancelled when asked to stop.
std::shared_ptr<const Repair> repairModel(const std::shared_ptr<const Graph>& graph, const RepairRequest& request,
                                          const std::stop_token& stop = {});

/// The same repair with its proof run again, as after the target's runtime has been installed.
std::shared_ptr<const Repair> provedAgain(const Repair& repair, const std::stop_token& stop = {});

/// `written` is the repair's files, read back. Starts no other program.
Proof proofOnOurBackends(const Repair& repair, const Graph& written, const std::stop_token& stop = {});
/// The request's inputs, under the names that they have in the written model.
RunRequest inputsOfResult(const Repair& repair);

}  // namespace opscope
