#pragma once

#include <QString>
#include <memory>
#include <vector>

#include "core/workbench/engine/document.hpp"

namespace opscope {

struct Recording;

/// A node's part in the plan that is running.
struct NodeTime {
  int32_t step = -1;       ///< the step that stands for it, or -1
  NodeId lead = kNoNode;   ///< the node that shows the time of that step: itself, unless it is fused into another
  int32_t fusedNodes = 0;  ///< on a lead, how many other nodes its time covers
  double ms = -1;          ///< of the steps that it leads; negative where they are not running
  bool fellBack = false;
  double turns = 1;  ///< of a loop, or of a step inside one
};

/// The times of a plan's steps, and the same times by node. Each step counts once, on its first node.
struct StepTimes {
  using Steps = std::shared_ptr<const std::vector<StepInfo>>;
  using Names = std::shared_ptr<const std::vector<QString>>;

  /// `stepMs` is negative for a step that is not running. Without `stepNames`, it makes them.
  StepTimes(const Document& document, Steps planSteps, std::vector<double> stepMs, Names stepNames = {});

  /// The running steps that take longest, slowest first.
  std::vector<int32_t> slowest(size_t count) const;
  /// What a step is called wherever it is shown.
  const QString& nameOf(int32_t step) const { return (*names)[step]; }

  Steps steps;
  Names names;                                 ///< by step
  QString statistic;                           ///< what the times are, such as "median of 50 runs"
  std::shared_ptr<const Recording> recording;  ///< the frames that they come from; may be null
  std::vector<double> ms;       ///< for each frame, so that they add up: a step that runs on one in six counts a sixth
  std::vector<NodeId> leads;    ///< by step; kNoNode where it has no node
  std::vector<NodeTime> nodes;  ///< by NodeId
  std::vector<double> stageMs;  ///< by section; negative where one is not running
  double totalMs = 0;
  double slowestMs = 0;  ///< the top of the colour scale. No step is slower, but it holds still while times waver.
};

/// A figure that a card shows in the place of its time, such as its error in a comparison.
struct NodeMark {
  QString text;         ///< empty where the node has none
  double severity = 0;  ///< from 0 to 1
  bool isWrong = false;
};
/// By NodeId, or empty.
using NodeMarks = std::vector<NodeMark>;

}  // namespace opscope
