#pragma once

#include "core/targets/report.hpp"

namespace opscope {

/// A model, or a pipeline's models and its library's own calls, ready to be held against any number of targets.
struct CheckSubject {
  /// A model as `fix` converts it for the targets of another dialect.
  struct Conversion {
    const Dialect* dialect = nullptr;
    Subject subject;
    std::vector<NodeId> origins;  ///< by node: the node of the model that it came from
    std::string refusal;          ///< why it cannot be converted. There is no subject then.
    bool isRepaired = false;
  };
  struct Part {
    Subject subject;
    NodeId firstNode = 0;
    std::vector<Conversion> conversions;
  };
  struct Call {
    std::string kernel;
    std::string when;           ///< empty where it is made on every frame
    std::vector<NodeId> nodes;  ///< those that stand for it in the pipeline's picture
  };

  std::string title;
  std::vector<std::string> nodeNames;  ///< by the ids that reports use, which for a document are its own
  std::vector<Part> parts;
  std::vector<Call> calls;
  std::vector<std::string> notes;      ///< such as the known pipelines that use a model like this one
  std::vector<std::string> pipelines;  ///< the names of those
  std::string pipeline = "PIPELINE";   ///< how advice names the pipeline that this is, on a command line
};

/// Quick enough for the GUI thread on thousands of nodes.
TargetReport checkAgainst(const CheckSubject& subject, const NamedTarget& target);

/// Whether the family's stand-ins cure a finding about a library's own call.
bool hasStandIn(const TargetFamily& family, const Finding& finding);
/// Says how to get the stand-ins. `pipeline` is as the command line takes it.
Remedy standInRemedy(const std::string& kernel, const std::string& pipeline, const std::string& target);

}  // namespace opscope
