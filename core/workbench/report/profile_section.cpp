#include "core/workbench/report/profile_section.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/runtime/timing_note.hpp"
#include "core/workbench/profiling/profile_table.hpp"
#include "core/workbench/profiling/timeline.hpp"
#include "core/workbench/report/html.hpp"

namespace opscope {
namespace {

using html::element;
using html::escaped;

constexpr size_t kMostRows = 500;
constexpr size_t kMostBars = 320;
constexpr int kColors = 7;

std::string history(const Recording& recording, const FrameSummary& summary) {
  const double topMs = std::max(1.3 * summary.p95Ms, 1e-6);
  std::string bars;
  for (size_t i = recording.frames.size() - std::min(recording.frames.size(), kMostBars); i < recording.frames.size();
       ++i) {
    const FrameTimes& frame = *recording.frames[i];
    const char* kind = frame.isWarmUp ? "warm" : frame.dropped > 0 ? "dropped" : "";
    bars += element("div", "", kind, fmt::format("height:{:.0f}%", 100 * std::min(frame.totalMs / topMs, 1.0)),
                    msText(frame.totalMs) + (frame.isWarmUp ? " ms, warm-up" : " ms"));
  }
  return element("p", "Times in order, with the warm-up in grey", "muted") + element("div", bars, "history");
}

/// Nothing where it would be far below a pixel.
std::string sliceBox(const TimeSlice& slice, double totalMs, int color, const std::string& name) {
  const double ms = slice.endMs - slice.startMs;
  if (ms <= 1e-4 * totalMs) return {};
  const double width = 100 * ms / totalMs;
  return element("div", width > 3 ? escaped(name) : "",
                 fmt::format("c{}{}", color % kColors, width > 0.4 ? " wide" : ""),
                 fmt::format("left:{:.3f}%;width:{:.3f}%", 100 * slice.startMs / totalMs, width),
                 fmt::format("{} ms  {}", msText(ms), name));
}

std::string timelineLanes(const Recording& recording) {
  const RecordedPlan& plan = *recording.plan;
  const FrameTimes frame = typicalFrame(recording);
  const Timeline timeline = timelineOf(plan, frame);
  const std::vector<int> colors = opColorsOf(plan);
  std::string stages;
  for (const TimeSlice& stage : timeline.stages)
    stages += sliceBox(stage, timeline.totalMs, stage.index, stageLabel(plan, frame, stage.index));
  std::string steps;
  for (const TimeSlice& step : timeline.steps)
    steps += sliceBox(step, timeline.totalMs, colors[step.index], plan.steps[step.index].shownName());
  return element("p", fmt::format("All steps take {} ms: {}", msText(frame.totalMs), statisticText(recording)),
                 "muted") +
         (stages.empty() ? "" : element("div", stages, "lane")) + element("div", steps, "lane");
}

const char* classOf(ProfileColumn column, const ProfileRow& row = {}) {
  if (column == ProfileColumn::Backend || (column == ProfileColumn::Node && !row.step)) return "word";
  return cellNumber({}, column) ? "figure" : "";
}

std::string styleOf(const OutlineRow& line, ProfileColumn column) {
  if (column == ProfileColumn::Name && line.depth > 0) return fmt::format("padding-left:{}px", 8 + 16 * line.depth);
  if (column != ProfileColumn::Share) return {};
  return fmt::format("background:linear-gradient(90deg,#2f6fed40 {:.1f}%,#0000 0)", 100 * line.row->now.share);
}

std::string tableOf(const ProfileTable& table) {
  const std::vector<ProfileColumn> columns = columnsOf(table);
  std::string heads;
  for (const ProfileColumn column : columns) heads += element("th", titleOf(column, table.grouping), classOf(column));
  std::string rows = element("tr", heads);
  const std::vector<OutlineRow> outline = outlineOf(table);
  for (const OutlineRow& line : std::span(outline).first(std::min(outline.size(), kMostRows))) {
    std::string cells;
    for (const ProfileColumn column : columns)
      cells += element("td", escaped(cellText(*line.row, column)), classOf(column, *line.row), styleOf(line, column));
    rows += element("tr", cells);
  }
  const std::string rest = outline.size() > kMostRows ? fmt::format("and {} more", outline.size() - kMostRows) : "";
  return element("div", element("table", rows) + element("p", rest, "muted"), "scroll");
}

}  // namespace

std::string profileSection(const Recording& recording, const std::optional<Recording>& baseline) {
  const RecordedPlan& plan = *recording.plan;
  const FrameSummary summary = summariseFrames(recording);
  std::string text = element("h3", escaped(summaryText(recording)));
  text += element("p", escaped(fmt::format("Measured on {}: {}.", plan.title, settingsText(plan))), "muted");
  if (const std::string note = timingNote(timingOfInfos(plan.steps)); !note.empty())
    text += element("p", escaped(note));
  if (baseline) {
    text += element("p", escaped(fmt::format("{} against {} ({})", changeText(*baseline, recording),
                                             baseline->plan->title, settingsText(*baseline->plan))));
  }
  text += history(recording, summary) + timelineLanes(recording);
  for (const auto& [grouping, title] :
       {std::pair{Grouping::Op, "By op kind"}, {Grouping::Scope, "By group"}, {Grouping::Step, "By step"}}) {
    text += grouping == Grouping::Op ? "<details open>" : "<details>";
    text += element("summary", title) + tableOf(tabulate(recording, grouping, baseline)) + "</details>\n";
  }
  return text;
}

}  // namespace opscope
