#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/options.hpp"
#include "app/cli/output.hpp"
#include "app/cli/timing_output.hpp"
#include "core/tensor/error.hpp"
#include "core/workbench/files/files.hpp"
#include "core/workbench/profiling/profile_exports.hpp"
#include "core/workbench/profiling/profile_file.hpp"

namespace opscope::cli {
namespace {

Json jsonOf(const ProfileRow& row) {
  const RowFigures& now = row.now;
  Json json = row.step ? Json{{"step_name", row.name}, {"nodes", row.step->nodes}, {"kernel", row.step->info.kernel}}
                       : Json{{"name", row.name}, {"steps", now.steps}};
  json.update({{"backend", now.backend},
               {"time_ms", now.ms},
               {"median_ms", now.medianMs},
               {"p5_ms", now.p5Ms},
               {"p95_ms", now.p95Ms},
               {"share", now.share},
               {"gflops", now.gflops},
               {"multiply_adds", now.multiplyAdds},
               {"bytes", now.bytes}});
  if (row.step) json.update({{"depth", row.step->info.depth}, {"turns", now.turns}});
  if (row.step && now.fellBack) json["fallback_reason"] = row.step->info.fallbackReason;
  if (row.before.frames > 0) json["baseline_median_ms"] = row.before.medianMs;
  return json;
}

Json jsonOf(const FrameSummary& summary) {
  return {{"min_ms", summary.minMs},
          {"median_ms", summary.p50Ms},
          {"p95_ms", summary.p95Ms},
          {"warm_up_ms", summary.warmUpMs < 0 ? Json() : Json(summary.warmUpMs)},
          {"runs", summary.frames}};
}

Json groupsIn(const ProfileTable& table, const ProfileRow& parent) {
  Json groups = Json::array();
  for (const int child : parent.children) {
    const ProfileRow& row = table.rows[child];
    if (row.step) continue;
    groups.push_back(jsonOf(row));
    if (table.grouping == Grouping::Scope) groups.back()["groups"] = groupsIn(table, row);
  }
  return groups;
}

Json jsonOf(const ProfileTable& table) {
  Json json = jsonOf(summariseFrames(table.recording));
  addTiming(json, timingOfInfos(table.recording.plan->steps));
  if (table.baseline) {
    json["baseline"] = jsonOf(summariseFrames(*table.baseline));
    addTiming(json["baseline"], timingOfInfos(table.baseline->plan->steps));
  }
  json["steps"] = Json::array();
  for (const int row : table.rowOfStep) json["steps"].push_back(jsonOf(table.rows[row]));
  if (table.grouping != Grouping::Step) json["groups"] = groupsIn(table, table.rows.front());
  return json;
}

/// Moves a unit from the cells of a column to its heading, so that they line up as numbers.
void hoistUnit(std::vector<std::vector<std::string>>& lines, size_t column, const std::string& unit) {
  bool isFound = false;
  for (std::vector<std::string>& cells : lines) {
    if (!cells[column].ends_with(unit)) continue;
    cells[column].resize(cells[column].size() - unit.size());
    isFound = true;
  }
  if (isFound) lines.front()[column] += unit.front() == ' ' ? unit : ' ' + unit;
}

void printProfile(const ProfileTable& table) {
  // The name goes last but one, since it is long. It says what the ops would.
  std::vector<ProfileColumn> columns = columnsOf(table);
  std::erase(columns, ProfileColumn::Ops);
  std::rotate(columns.begin(), columns.begin() + 1, columns.end() - 1);
  std::vector<std::vector<std::string>> lines(1);
  for (const ProfileColumn column : columns) lines.front().push_back(titleOf(column, table.grouping));
  for (const auto& [row, depth] : outlineOf(table)) {
    std::vector<std::string>& cells = lines.emplace_back();
    for (const ProfileColumn column : columns)
      cells.push_back(std::string(column == ProfileColumn::Name ? 2 * depth : 0, ' ') + cellText(*row, column));
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    if (cellNumber({}, columns[i])) hoistUnit(lines, i, columns[i] == ProfileColumn::Share ? "%" : " ms");
  }
  printTable(lines);
  printLine(
      fmt::format("\nAll steps take {} ms: {}", msText(table.rows.front().now.ms), statisticText(table.recording)));
  printLine(fmt::format("{}: {} · fastest {} ms", settingsText(*table.recording.plan), summaryText(table.recording),
                        msText(summariseFrames(table.recording).minMs)));
  if (const std::string note = timingNote(timingOfInfos(table.recording.plan->steps)); !note.empty()) printLine(note);
  if (table.baseline) {
    printLine(fmt::format("Against {}: {}", settingsText(*table.baseline->plan),
                          changeText(*table.baseline, table.recording)));
  }
}

Recording record(const Arguments& arguments) {
  const auto runs = static_cast<int>(arguments.integer("--runs", 20, 1, 1'000'000));
  const std::string path = arguments.text("MODEL");
  const auto graph = openModel(arguments, path);
  const BoundRequest request = boundRequestOf(*graph, arguments);
  const RunSettings settings = runSettingsOf(arguments);
  const Profile profile =
      profileRunner(*makeRunner(*graph, request.feeds, request.fetches, settings), request.tensors, runs);
  return recordingOf({path.substr(path.rfind('/') + 1), path, graph, reportNodes(*graph, request.feeds)}, profile,
                     settings);
}

Status run(const Arguments& arguments) {
  if (arguments.has("MODEL") == arguments.has("--open")) fail("name either a model, or a saved profile with --open");
  for (const char* input : {"MODEL", "--open", "--baseline"}) {
    for (const char* output : {"--save", "--csv", "--trace"})
      refuseToOverwrite(arguments.text(input), arguments.text(output));
  }
  const auto grouping = static_cast<Grouping>(arguments.choice("--by", {"step", "op", "group"}));
  std::optional<Recording> baseline;
  if (arguments.has("--baseline")) baseline = openProfile(arguments.text("--baseline"));
  const ProfileTable table =
      tabulate(arguments.has("--open") ? openProfile(arguments.text("--open")) : record(arguments), grouping, baseline);
  if (arguments.has("--save")) writeFileAtomically(arguments.text("--save"), encodeProfile(table.recording));
  if (arguments.has("--csv")) writeFileAtomically(arguments.text("--csv"), csvOf(table));
  if (arguments.has("--trace")) writeFileAtomically(arguments.text("--trace"), chromeTraceOf(table.recording));
  if (arguments.has("--json")) {
    printLine(jsonText(jsonOf(table)));
  } else {
    printProfile(table);
  }
  return Status::Yes;
}

}  // namespace

Command profileCommand() {
  return Command{
      "profile",
      "Time each step of a model, or show and compare saved profiles",
      "profile model.tflite --threads 1 --runs 50 --by op --save before.opsprofile",
      {single("MODEL", "PATH", "A model's file, folder or archive"),
       single("--open", "FILE", "Show a saved profile, in the place of a model"),
       single("--baseline", "FILE", "Compare with a saved profile"),
       single("--runs", "N", "Timed runs after the warm-up (default 20)"),
       single("--by", "ROWS", "step (the default), op or group"), jsonFlag(),
       single("--save", "FILE", "Also save the profile"), single("--csv", "FILE", "Also save the table as CSV"),
       single("--trace", "FILE", "Also save a Chrome trace")},
      run}
      .with(tensorOptions())
      .with(backendOptions())
      .with(limitOptions());
}

}  // namespace opscope::cli
