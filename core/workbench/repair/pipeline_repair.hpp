#pragma once

#include "core/workbench/repair/repairing.hpp"

// Repairing a JavaScript library: stand-ins for the kernels that it calls, and each of its models.
namespace opscope {

/// What can be done about a library's own calls.
struct CallRepair {
  const KernelStandIns* standIns = nullptr;  ///< the target's
  std::vector<std::string> kernels;          ///< those that they stand in for
  std::vector<Finding> remaining;            ///< about the other calls; they have no nodes
};

/// Of findings that are about such calls.
CallRepair repairCalls(const NamedTarget& target, std::vector<Finding> findings);

struct PipelineRepair {
  struct Model {
    std::string path;
    std::string folder;                    ///< of its files
    std::shared_ptr<const Repair> repair;  ///< null where it needs none
    std::optional<Tryout> tryout;          ///< of one that needs none, where the request asks for it
  };

  CallRepair calls;
  std::vector<Model> models;
  std::vector<WrittenFile> files;  ///< the stand-ins, then the repaired models in their folders
  bool isComplete = false;
};

/// For a target that has stand-ins. Of the request, the tensors and the nodes are not read.
PipelineRepair repairPipeline(const std::string& nameOrPath, const RepairRequest& request,
                              const std::stop_token& stop = {});

}  // namespace opscope
