#include "core/workbench/profiling/profile_exports.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/tensor/text.hpp"
#include "core/tensor/text_lines.hpp"
#include "core/workbench/profiling/timeline.hpp"

namespace opscope {
namespace {

using Json = nlohmann::json;

constexpr size_t kMostSlices = 100'000;

std::string jsonText(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

bool startsFormula(char letter) { return std::string_view("=+-@").find(letter) != std::string_view::npos; }

/// An apostrophe makes a spreadsheet take the cell as text. Where the locale splits at semicolons, quotes do not hold
/// a cell together, so what follows one is guarded too.
std::string csvCell(std::string_view text) {
  std::string cell = "\"";
  bool mayStartCell = true;
  for (const char letter : printableLine(text)) {
    if (mayStartCell && startsFormula(letter)) cell += '\'';
    mayStartCell = letter == ';' || (mayStartCell && (letter == ' ' || letter == '"'));
    if (letter == '"') cell += '"';
    cell += letter;
  }
  return cell + '"';
}

std::string csvNumber(double value, bool isKnown) { return isKnown ? fmt::format("{:.6f}", value) : ""; }

std::string fullName(const ProfileTable& table, const ProfileRow& row) {
  return row.parent > 0 ? fullName(table, table.rows[row.parent]) + "/" + row.name : row.name;
}

std::string csvLine(const ProfileTable& table, const ProfileRow& row) {
  const RowFigures& now = row.now;
  const bool ran = now.frames > 0;
  std::vector<std::string> cells{csvCell(row.step ? row.step->label() : fullName(table, row)),
                                 csvCell(row.step ? joined(row.step->nodes, " ") : ""),
                                 csvCell(row.step ? row.step->info.kernel : ""),
                                 csvCell(now.backend),
                                 std::to_string(now.steps),
                                 std::to_string(now.frames),
                                 csvNumber(now.medianMs, ran),
                                 csvNumber(now.p5Ms, ran),
                                 csvNumber(now.p95Ms, ran),
                                 csvNumber(now.warmUpMs, now.warmUpMs >= 0),
                                 csvNumber(now.share, ran),
                                 csvNumber(now.gflops, now.gflops > 0),
                                 std::to_string(now.multiplyAdds),
                                 std::to_string(now.bytes)};
  if (table.baseline) cells.push_back(csvNumber(row.before.medianMs, row.before.frames > 0));
  cells.insert(cells.end(),
               {csvCell(row.step ? row.name : ""), csvNumber(now.ms, ran), csvNumber(now.turns, ran && row.step)});
  return joined(cells, ",") + "\r\n";
}

class TraceWriter {
 public:
  explicit TraceWriter(const RecordedPlan& plan) : plan_(plan) {
    addName("process_name", plan.title);
    addName("thread_name", settingsText(plan));
    for (const RecordedStep& step : plan.steps) {
      const Json arguments{{"nodes", joined(step.nodes)},
                           {"ops", step.label()},
                           {"kernel", step.info.kernel},
                           {"multiply_adds", step.info.multiplyAdds},
                           {"bytes", step.info.bytes}};
      stepFields_.push_back(fieldsOf(step.shownName(), step.info.backend, arguments));
    }
  }

  void add(const FrameTimes& frame) {
    const Timeline timeline = timelineOf(plan_, frame);
    const char* name = frame.isWarmUp ? "warm-up" : plan_.stages.empty() ? "run" : "frame";
    addSlice(fieldsOf(name, "frame", {{"dropped_before", frame.dropped}}), {0, 0, timeline.totalMs});
    // A viewer nests slices that start together in the order in which it meets them.
    auto stage = timeline.stages.begin();
    for (const TimeSlice& step : timeline.steps) {
      if (stage != timeline.stages.end() && stage->index == plan_.steps[step.index].stage) {
        addSlice(fieldsOf(stageLabel(plan_, frame, stage->index), "stage", Json::object()), *stage);
        ++stage;
      }
      addSlice(stepFields_[step.index], step);
    }
    frameStartMs_ += timeline.totalMs;
  }

  std::string text() const {
    return "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n" + joined(events_, ",\n") + "]}\n";
  }

 private:
  static std::string fieldsOf(const std::string& name, const std::string& category, const Json& arguments) {
    return fmt::format(R"("name":{},"cat":{},"args":{})", jsonText(name), jsonText(category), jsonText(arguments));
  }

  /// In eighths, which add up exactly: rounding must not make neighbours overlap.
  double microsecondsAt(double ms) const { return std::round((frameStartMs_ + ms) * 8000) / 8; }

  void addName(const char* what, const std::string& name) {
    events_.push_back(fmt::format(R"({{"ph":"M","pid":1,"tid":1,{}}})", fieldsOf(what, "", {{"name", name}})));
  }

  void addSlice(const std::string& fields, const TimeSlice& slice) {
    const double start = microsecondsAt(slice.startMs);
    events_.push_back(fmt::format(R"({{"ph":"X","pid":1,"tid":1,"ts":{:.3f},"dur":{:.3f},{}}})", start,
                                  microsecondsAt(slice.endMs) - start, fields));
  }

  const RecordedPlan& plan_;
  std::vector<std::string> stepFields_;
  std::vector<std::string> events_;
  double frameStartMs_ = 0;
};

}  // namespace

std::string csvOf(const ProfileTable& table) {
  std::string text =
      "name,nodes,kernel,backend,steps,frames,median_ms,p5_ms,p95_ms,warm_up_ms,share,gflops,multiply_adds,bytes";
  if (table.baseline) text += ",baseline_median_ms";
  text += ",step_name,time_ms,turns\r\n";
  for (const OutlineRow& line : outlineOf(table)) {
    if (!line.row->isWhole) text += csvLine(table, *line.row);
  }
  return text;
}

std::string chromeTraceOf(const Recording& recording) {
  const size_t fitting = std::max<size_t>(kMostSlices / (recording.plan->steps.size() + 1), 1);
  TraceWriter writer(*recording.plan);
  for (size_t i = 0; i < recording.frames.size(); ++i) {
    if (i + fitting >= recording.frames.size()) writer.add(*recording.frames[i]);
  }
  return writer.text();
}

}  // namespace opscope
