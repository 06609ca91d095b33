#include <fmt/core.h>

#include <array>
#include <cmath>

#include "core/workbench/profiling/profile_table.hpp"

namespace opscope {
namespace {

std::string timeOf(const RowFigures& figures) {
  if (figures.steps == 0) return "–";
  return figures.frames == 0 ? "idle" : msText(figures.medianMs) + " ms";
}

std::string changeOf(const ProfileRow& row) {
  if (row.before.steps == 0) return "new";
  if (row.now.steps == 0) return "gone";
  if (row.before.frames == 0 || row.now.frames == 0) return {};
  const double change = row.now.medianMs - row.before.medianMs;
  const std::string percent =
      row.before.medianMs > 0 ? fmt::format(" ({:+.0f}%)", 100 * change / row.before.medianMs) : "";
  return (change < 0 ? "-" : "+") + msText(std::abs(change)) + percent;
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
  std::vector<ProfileColumn> columns{Name, Time, Share, Spread, Rate, Bytes, Backend, WarmUp, Node};
  if (table.baseline) columns.insert(columns.begin() + 2, {Before, Change});
  return columns;
}

std::string titleOf(ProfileColumn column, Grouping grouping) {
  constexpr std::array kGroupings{"Step", "Op kind", "Group"};
  constexpr std::array kTitles{"",        "Time",  "Before",  "Change",  "Share", "p5–p95",
                               "GFLOP/s", "Bytes", "Backend", "Warm-up", "Node"};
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
    case ProfileColumn::Spread: return now.frames > 1 ? msText(now.p5Ms) + "–" + msText(now.p95Ms) : "";
    case ProfileColumn::Rate: return now.gflops > 0 ? fmt::format("{:.{}f}", now.gflops, now.gflops < 1 ? 3 : 1) : "";
    case ProfileColumn::Bytes: return bytesText(now.bytes);
    case ProfileColumn::Backend: return (now.fellBack ? "↪ " : "") + now.backend;
    case ProfileColumn::WarmUp: return now.warmUpMs >= 0 ? msText(now.warmUpMs) + " ms" : "";
    case ProfileColumn::Node: return nodeOf(row);
  }
  return {};
}

std::optional<double> cellNumber(const ProfileRow& row, ProfileColumn column) {
  const RowFigures& now = row.now;
  switch (column) {
    case ProfileColumn::Time: return now.frames > 0 ? now.medianMs : -1;
    case ProfileColumn::Before: return row.before.frames > 0 ? row.before.medianMs : -1;
    case ProfileColumn::Change: return now.medianMs - row.before.medianMs;
    case ProfileColumn::Share: return now.share;
    case ProfileColumn::Spread: return now.p95Ms - now.p5Ms;
    case ProfileColumn::Rate: return now.gflops;
    case ProfileColumn::Bytes: return static_cast<double>(now.bytes);
    case ProfileColumn::WarmUp: return now.warmUpMs;
    default: return std::nullopt;
  }
}

}  // namespace opscope
