#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/workbench/profiling/profile_table.hpp"

namespace opscope {
namespace {

std::string timeOf(const RowFigures& figures) {
  if (figures.steps == 0) return "–";
  return figures.frames == 0 ? "idle" : msText(figures.ms) + " ms";
}

std::string changeOf(const ProfileRow& row) {
  if (row.before.steps == 0) return "new";
  if (row.now.steps == 0) return "gone";
  if (row.before.frames == 0 || row.now.frames == 0) return {};
  const double change = row.now.ms - row.before.ms;
  const std::string percent = row.before.ms > 0 ? fmt::format(" ({:+.0f}%)", 100 * change / row.before.ms) : "";
  return (change < 0 ? "-" : "+") + msText(std::abs(change)) + percent;
}

/// Nothing for what runs once on each frame.
std::string runsOf(const ProfileRow& row) {
  const RowFigures& now = row.now;
  const auto brief = [](double count) {
    return fmt::format("{:.{}f}", count, std::abs(count - std::round(count)) < 0.05 ? 0 : 1);
  };
  if (now.runs == 0) return {};
  if (now.turns != 1) return brief(now.turns) + " turns";
  if (now.runs < 0.95) return "1 in " + brief(1 / now.runs);
  return now.runs > 1.05 ? "×" + brief(now.runs) : "";
}

std::string bytesText(int64_t bytes) {
  for (const auto& [unit, suffix] : {std::pair{1e9, "GB"}, {1e6, "MB"}, {1e3, "kB"}}) {
    const double count = static_cast<double>(bytes) / unit;
    if (count >= 1) return fmt::format("{:.{}f} {}", count, count < 100 ? 1 : 0, suffix);
  }
  return bytes > 0 ? fmt::format("{} B", bytes) : "";
}

std::string nodeOf(const ProfileRow& row) {
  if (row.step) return row.step->nodes.empty() ? "" : row.step->nodes.front();
  return fmt::format("{} step{}", row.now.steps, row.now.steps == 1 ? "" : "s");
}

}  // namespace

std::vector<ProfileColumn> columnsOf(const ProfileTable& table) {
  using enum ProfileColumn;
  std::vector<ProfileColumn> columns{Name, Time, Share, Runs, Spread, Rate, Bytes, Backend, WarmUp, Ops, Node};
  const auto isNested = [](const RecordedStep& step) { return step.info.depth > 0; };
  const RecordedPlan& plan = *table.recording.plan;
  if (plan.stages.empty() && std::ranges::none_of(plan.steps, isNested)) std::erase(columns, Runs);
  if (table.grouping != Grouping::Step) std::erase(columns, Ops);
  if (table.baseline) columns.insert(columns.begin() + 2, {Before, Change});
  return columns;
}

std::string titleOf(ProfileColumn column, Grouping grouping) {
  constexpr std::array kGroupings{"Step", "Op kind", "Group"};
  constexpr std::array kTitles{"",        "Time",  "Before",  "Change",  "Share", "Runs", "p5–p95",
                               "GFLOP/s", "Bytes", "Backend", "Warm-up", "Ops",   "Node"};
  if (column == ProfileColumn::Node && grouping != Grouping::Step) return "Covers";
  return column == ProfileColumn::Name ? kGroupings.at(static_cast<size_t>(grouping))
                                       : kTitles.at(static_cast<size_t>(column));
}

std::string cellText(const ProfileRow& row, ProfileColumn column) {
  const RowFigures& now = row.now;
  switch (column) {
    case ProfileColumn::Name: return row.name;
    case ProfileColumn::Time: return timeOf(now);
    case ProfileColumn::Before: return timeOf(row.before);
    case ProfileColumn::Change: return changeOf(row);
    case ProfileColumn::Share: return now.frames > 0 ? fmt::format("{:.1f}%", 100 * now.share) : "";
    case ProfileColumn::Runs: return runsOf(row);
    case ProfileColumn::Spread: return now.frames > 1 ? msText(now.p5Ms) + "–" + msText(now.p95Ms) : "";
    case ProfileColumn::Rate: return now.gflops > 0 ? fmt::format("{:.{}f}", now.gflops, now.gflops < 1 ? 3 : 1) : "";
    case ProfileColumn::Bytes: return bytesText(now.bytes);
    case ProfileColumn::Backend: return (now.fellBack ? "↪ " : "") + now.backend;
    case ProfileColumn::WarmUp: return now.warmUpMs >= 0 ? msText(now.warmUpMs) + " ms" : "";
    case ProfileColumn::Ops: return row.step ? row.step->label() : "";
    case ProfileColumn::Node: return nodeOf(row);
  }
  return {};
}

std::optional<double> cellNumber(const ProfileRow& row, ProfileColumn column) {
  const RowFigures& now = row.now;
  switch (column) {
    case ProfileColumn::Time: return now.frames > 0 ? now.ms : -1;
    case ProfileColumn::Before: return row.before.frames > 0 ? row.before.ms : -1;
    case ProfileColumn::Change: return now.ms - row.before.ms;
    case ProfileColumn::Share: return now.share;
    case ProfileColumn::Runs: return now.runs * now.turns;
    case ProfileColumn::Spread: return now.p95Ms - now.p5Ms;
    case ProfileColumn::Rate: return now.gflops;
    case ProfileColumn::Bytes: return static_cast<double>(now.bytes);
    case ProfileColumn::WarmUp: return now.warmUpMs;
    default: return std::nullopt;
  }
}

}  // namespace opscope
