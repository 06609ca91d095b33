#include "core/workbench/profiling/profile_table.hpp"

#include <algorithm>
#include <map>

#include "core/tensor/text.hpp"
#include "core/workbench/profiling/step_names.hpp"

namespace opscope {
namespace {

constexpr size_t kDeepestScope = 12;

std::string kindOf(const RecordedStep& step) {
  std::vector<std::string> kinds;
  for (const std::string& op : step.shownOps()) {
    if (std::ranges::find(kinds, op) == kinds.end()) kinds.push_back(op);
  }
  return joined(kinds, " + ");
}

/// Those of the first node. TFLite's converter joins the names of the nodes that it fused with semicolons.
std::vector<std::string> scopesOf(const RecordedStep& step) {
  std::string_view name;
  if (!step.nodes.empty()) name = step.nodes.front();
  name = name.substr(0, name.find(';'));
  std::vector<std::string> scopes;
  while (name.find('/') != std::string_view::npos && scopes.size() < kDeepestScope) {
    const size_t slash = name.find('/');
    if (slash > 0) scopes.emplace_back(name.substr(0, slash));
    name.remove_prefix(slash + 1);
  }
  return scopes;
}

std::vector<std::string> pathOf(const RecordedStep& step, Grouping grouping) {
  if (grouping == Grouping::Op) return {kindOf(step)};
  return grouping == Grouping::Scope ? scopesOf(step) : std::vector<std::string>();
}

/// Makes the rows, for one plan after another.
class TreeBuilder {
 public:
  explicit TreeBuilder(Grouping grouping) : grouping_(grouping), rows_(1) {}

  /// Gives the row of each step.
  std::vector<int> place(const RecordedPlan& plan) {
    std::map<std::string, int> seen;  // a node may take several steps
    std::vector<int> placed;
    std::vector<int> wholes;  // the rows of the loops and branches around the step
    for (size_t index = 0; index < plan.steps.size(); ++index) {
      const RecordedStep& step = plan.steps[index];
      std::string key = step.label();
      for (size_t i = 0; i < step.ops.size(); ++i) key.append("\n").append(step.nodes[i]);
      const int occurrence = ++seen[key];
      if (grouping_ == Grouping::Step) {
        wholes.resize(step.info.depth);
        if (index + 1 < plan.steps.size() && plan.steps[index + 1].info.depth > step.info.depth)
          wholes.push_back(wholeFor(wholes.empty() ? 0 : wholes.back(), key, occurrence, step));
      }
      int parent = wholes.empty() ? 0 : wholes.back();
      for (const std::string& name : pathOf(step, grouping_)) parent = rowFor(parent, name, 0, nullptr);
      placed.push_back(rowFor(parent, key, occurrence, &step));
    }
    return placed;
  }

  std::vector<ProfileRow> take() { return std::move(rows_); }

 private:
  int rowFor(int parent, const std::string& key, int occurrence, const RecordedStep* step) {
    const auto [found, isNew] = known_.try_emplace({parent, occurrence, key}, static_cast<int>(rows_.size()));
    if (isNew) {
      rows_[parent].children.push_back(found->second);
      rows_.push_back({.name = step ? step->shownName() : key, .parent = parent, .step = step});
    }
    return found->second;
  }

  int wholeFor(int parent, const std::string& key, int occurrence, const RecordedStep& own) {
    const int row = rowFor(parent, key, -occurrence, nullptr);
    rows_[row].name = nameOfWhole(own.shownName());
    rows_[row].isWhole = true;
    return row;
  }

  Grouping grouping_;
  std::vector<ProfileRow> rows_;
  std::map<std::tuple<int, int, std::string>, int> known_;
};

/// Joins each scope that holds nothing but another scope to that one: "model/block1".
void joinLoneScopes(ProfileTable& table, std::vector<int>& baselineRows) {
  std::vector<ProfileRow> kept;
  std::vector<int> moved(table.rows.size());
  std::vector<size_t> childCounts;
  for (ProfileRow& row : table.rows) {
    int& place = moved[childCounts.size()];
    childCounts.push_back(row.children.size());
    if (row.parent > 0 && !row.step && !row.isWhole && childCounts[row.parent] == 1) {
      place = moved[row.parent];
      kept[place].name.append("/").append(row.name);
      continue;
    }
    place = static_cast<int>(kept.size());
    row.children.clear();
    if (row.parent >= 0) {
      row.parent = moved[row.parent];
      kept[row.parent].children.push_back(place);
    }
    kept.push_back(std::move(row));
  }
  table.rows = std::move(kept);
  for (int& row : table.rowOfStep) row = moved[row];
  for (int& row : baselineRows) row = moved[row];
}

/// Fills in one side of the rows from one recording.
class Measurer {
 public:
  Measurer(std::vector<ProfileRow>& rows, RowFigures ProfileRow::*side, const Recording& recording,
           const std::vector<int>& rowOfStep)
      : rows_(rows), side_(side), recording_(recording), rowOfStep_(rowOfStep), frames_(recording.measuredFrames()) {}

  void measure() {
    addPercentiles();
    addWarmUp();
    addCosts();
  }

 private:
  /// By row; negative where nothing below it ran.
  std::vector<double> sumsOf(const FrameTimes& frame) const {
    std::vector<double> sums(rows_.size(), -1);
    for (size_t step = 0; step < rowOfStep_.size(); ++step) sums[rowOfStep_[step]] = frame.stepMs[step];
    for (size_t row = rows_.size() - 1; row > 0; --row) {
      double& above = sums[rows_[row].parent];
      if (sums[row] >= 0) above = std::max(above, 0.0) + sums[row];
    }
    return sums;
  }

  void addPercentiles() {
    std::vector<std::vector<double>> samples(rows_.size());
    for (const FrameTimes* frame : frames_) {
      const std::vector<double> sums = sumsOf(*frame);
      for (size_t row = 0; row < sums.size(); ++row) {
        if (sums[row] >= 0) samples[row].push_back(sums[row]);
      }
    }
    for (size_t row = 0; row < rows_.size(); ++row) {
      if (samples[row].empty()) continue;
      std::ranges::sort(samples[row]);
      RowFigures& figures = rows_[row].*side_;
      figures.frames = static_cast<int>(samples[row].size());
      figures.medianMs = percentile(samples[row], 0.5);
      figures.p5Ms = percentile(samples[row], 0.05);
      figures.p95Ms = percentile(samples[row], 0.95);
    }
  }

  void addWarmUp() {
    for (const auto& frame : recording_.frames) {
      if (!frame->isWarmUp) continue;
      const std::vector<double> sums = sumsOf(*frame);
      for (size_t row = 0; row < sums.size(); ++row) {
        double& ms = (rows_[row].*side_).warmUpMs;
        if (ms < 0) ms = sums[row];
      }
    }
  }

  static void count(RowFigures& figures, const StepInfo& step) {
    constexpr int64_t kMost = INT64_MAX / 2;  // a file may claim anything
    figures.backend = ++figures.steps == 1 || figures.backend == step.backend ? step.backend : "mixed";
    figures.fellBack |= !step.fallbackReason.empty();
    figures.multiplyAdds = std::min(figures.multiplyAdds + std::min(step.multiplyAdds, kMost), kMost);
    figures.bytes = std::min(figures.bytes + std::min(step.bytes, kMost), kMost);
  }

  void addCosts() {
    const std::vector<StepCost> costs = costsOf(recording_);
    std::vector<double> flops(rows_.size());
    for (size_t step = 0; step < rowOfStep_.size(); ++step) {
      const StepCost& cost = costs[step];
      const StepInfo& info = recording_.plan->steps[step].info;
      for (int row = rowOfStep_[step]; row >= 0; row = rows_[row].parent) {
        RowFigures& figures = rows_[row].*side_;
        // A loop's own step is the first in it.
        if (figures.steps == 0 && (rows_[row].step || rows_[row].isWhole))
          std::tie(figures.runs, figures.turns) = std::tie(cost.runs, cost.turns);
        figures.ms += std::max(cost.ms, 0.0);
        flops[row] += 2 * static_cast<double>(info.multiplyAdds) * cost.runs * cost.turns;
        count(figures, info);
      }
    }
    for (size_t row = 0; row < rows_.size(); ++row) {
      RowFigures& figures = rows_[row].*side_;
      if (figures.ms <= 0) continue;
      figures.share = figures.ms / (rows_.front().*side_).ms;
      figures.gflops = 1e-6 * flops[row] / figures.ms;
    }
  }

  std::vector<ProfileRow>& rows_;
  RowFigures ProfileRow::*side_;
  const Recording& recording_;
  const std::vector<int>& rowOfStep_;
  std::vector<const FrameTimes*> frames_;
};

void findSlowestSteps(ProfileTable& table) {
  const auto shareOf = [&](int step) { return step < 0 ? -1 : table.rows[table.rowOfStep[step]].now.share; };
  for (int step = 0; step < std::ssize(table.rowOfStep); ++step) {
    for (int row = table.rowOfStep[step]; row >= 0; row = table.rows[row].parent) {
      if (shareOf(step) > shareOf(table.rows[row].slowestStep)) table.rows[row].slowestStep = step;
    }
  }
}

void addOutline(const ProfileTable& table, const ProfileRow& parent, int depth, std::vector<OutlineRow>& outline) {
  for (const int child : parent.children) {
    const ProfileRow& row = table.rows[child];
    if (row.step && depth > 0 && !parent.isWhole) continue;
    outline.push_back({&row, depth});
    addOutline(table, row, depth + 1, outline);
  }
}

}  // namespace

ProfileTable tabulate(Recording recording, Grouping grouping, std::optional<Recording> baseline) {
  ProfileTable table{std::move(recording), std::move(baseline), grouping};
  TreeBuilder builder(grouping);
  table.rowOfStep = builder.place(*table.recording.plan);
  std::vector<int> baselineRows = table.baseline ? builder.place(*table.baseline->plan) : std::vector<int>();
  table.rows = builder.take();
  joinLoneScopes(table, baselineRows);
  Measurer(table.rows, &ProfileRow::now, table.recording, table.rowOfStep).measure();
  if (table.baseline) Measurer(table.rows, &ProfileRow::before, *table.baseline, baselineRows).measure();
  findSlowestSteps(table);
  for (ProfileRow& row : table.rows)
    std::ranges::stable_sort(row.children, std::greater(), [&](int child) { return table.rows[child].now.share; });
  return table;
}

std::vector<OutlineRow> outlineOf(const ProfileTable& table) {
  std::vector<OutlineRow> outline;
  addOutline(table, table.rows.front(), 0, outline);
  return outline;
}

}  // namespace opscope
