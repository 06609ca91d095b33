#pragma once

#include "core/frameworks/tflite/targets/kernel_trials.hpp"

namespace opscope::tflite {

/// Arguments that even the newest interpreter that was tried gets wrong. faults.json dates each, under its name.
struct Fault {
  const char* name;
  const char* reason;
  const char* remedy;
};

struct FaultOnNode {
  Fault fault;
  bool isCertain = true;  ///< else it depends on a size that is not known

  /// For what a runtime did with such a node: anything but Right or Untried.
  Finding finding(const Node& node, Outcome outcome) const;
};

std::optional<FaultOnNode> faultOn(const NodeView& view);

}  // namespace opscope::tflite
