#pragma once

#include <optional>

#include "core/workbench/profiling/recording.hpp"

namespace opscope {

enum class Grouping : uint8_t { Step, Op, Scope };

/// What one recording says about a step, or about a set of steps.
struct RowFigures {
  int steps = 0;
  double ms = 0;    ///< the sum of its steps' StepCost::ms
  double runs = 0;  ///< as in StepCost, of a step or a loop; 0 for any other set of steps
  double turns = 0;
  int frames = 0;  ///< those in which it ran. The percentiles are over these.
  double medianMs = 0;
  double p5Ms = 0;
  double p95Ms = 0;
  double warmUpMs = -1;  ///< on the first warm-up frame in which it ran
  double share = 0;      ///< of all steps' `ms`, from 0 to 1
  double gflops = 0;
  int64_t multiplyAdds = 0;
  int64_t bytes = 0;
  std::string backend;  ///< or "mixed"
  bool fellBack = false;
};

struct ProfileRow {
  std::string name;
  int parent = -1;
  std::vector<int> children;           ///< the largest share first
  const RecordedStep* step = nullptr;  ///< null for an op kind, a scope, or a whole loop or branch
  int slowestStep = -1;                ///< its own, or the slowest below it; -1 where only the baseline has any
  bool isWhole = false;                ///< a loop or a branch, over its own step and those inside it
  RowFigures now;
  RowFigures before;
};

/// A tree whose leaves are steps. Row 0 is the root, and a parent comes before its children.
struct ProfileTable {
  Recording recording;
  std::optional<Recording> baseline;
  Grouping grouping = Grouping::Step;
  std::vector<ProfileRow> rows;
  std::vector<int> rowOfStep;  ///< for the steps of `recording`
};

/// A step of the baseline shares a row with the step that covers the same nodes, and has its own where there is none.
ProfileTable tabulate(Recording recording, Grouping grouping, std::optional<Recording> baseline = {});

enum class ProfileColumn : uint8_t {
  Name,
  Time,
  Before,
  Change,
  Share,
  Runs,
  Spread,
  Rate,
  Bytes,
  Backend,
  WarmUp,
  Ops,
  Node
};

/// In the order of the enum. Before and Change are there only with a baseline.
std::vector<ProfileColumn> columnsOf(const ProfileTable& table);
std::string titleOf(ProfileColumn column, Grouping grouping);
std::string cellText(const ProfileRow& row, ProfileColumn column);
/// What a column is sorted by. Nothing where it holds words.
std::optional<double> cellNumber(const ProfileRow& row, ProfileColumn column);

struct OutlineRow {
  const ProfileRow* row;
  int depth;
};
/// The table as a list: the op kinds, or each step, loop or scope followed by those inside it.
std::vector<OutlineRow> outlineOf(const ProfileTable& table);

}  // namespace opscope
