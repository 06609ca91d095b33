#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/findings_output.hpp"
#include "app/cli/options.hpp"
#include "app/cli/tryouts.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/repair/exporting.hpp"
#include "core/workbench/shipping/ship_text.hpp"

namespace opscope::cli {
namespace {

Cargo cargoOf(const Arguments& arguments) {
  if (arguments.has("MODEL") == arguments.has("--pipeline"))
    fail("name either a model to ship, or a pipeline with --pipeline");
  if (arguments.has("--pipeline")) {
    if (std::ranges::any_of(tensorOptions(), [&](const Option& option) { return arguments.has(option.name); }))
      fail("a pipeline's models are shipped whole. To name tensors, ship that model by itself");
    return {std::make_shared<const CheckSubject>(subjectOfPipeline(arguments.text("--pipeline")))};
  }
  const auto graph = openModel(arguments, arguments.text("MODEL"));
  const RunRequest request = runRequestOf(*graph, arguments);
  return {std::make_shared<const CheckSubject>(subjectOfModel(arguments.text("MODEL"), graph, request)), request};
}

Json jsonOf(const ShipRow& row) {
  Json findings = Json::array();
  for (const Finding& finding : row.findings) findings.push_back(cli::jsonOf(finding, row.nodeNames));
  Json json{{"target", row.outlet.target.name},
            {"platform", nameOf(row.outlet.platform)},
            {"verdict", nameOf(row.verdict)},
            {"evidence", nameOf(row.evidence)},
            {"converted", row.isConverted},
            {"repaired", row.isRepaired},
            {"bytes", row.bytes},
            {"findings", findings}};
  if (const auto& seen = row.measurement) {
    json["median_ms"] = seen->medianMs ? Json(*seen->medianMs) : Json();
    json["largest_error"] = seen->largestError ? Json(*seen->largestError) : Json();
    json["software_renderer"] = seen->isSoftware;
    json["detail"] = seen->text;
  }
  return json;
}

void printRows(const std::vector<ShipRow>& rows) {
  std::vector<std::vector<std::string>> table{{kShipHeadings.begin(), kShipHeadings.end()}};
  for (const ShipRow& row : rows) {
    const auto cells = cellsOf(row);
    table.emplace_back(cells.begin(), cells.end());
  }
  if (std::ranges::none_of(rows, [](const ShipRow& row) { return row.measurement.has_value(); })) {
    for (std::vector<std::string>& cells : table) {
      const auto time = cells.begin() + static_cast<int>(ShipColumn::Time);
      cells.erase(time, time + 2);
    }
  }
  printTable(std::move(table));
  if (const std::string sentence = recommendation(rows); !sentence.empty()) printLine("\n" + sentence);
}

/// Open sizes are the usual cause of a conversion that is refused or cannot be proved.
void noteOpenSizes(const Cargo& cargo, const std::vector<ShipRow>& rows) {
  if (rows.back().verdict == Verdict::Runs || cargo.subject->parts.size() != 1) return;
  const TryoutInput input = tryoutInput(*cargo.subject->parts[0].subject.graph, cargo.request);
  if (!input.whyNone.empty()) printMessage("note", input.whyNone);
}

RealRuntime runtimeFor(const Outlet& outlet, const std::string& target, bool isNamed) {
  const std::string name = realRuntimeName(target);
  if (isNamed || !outlet.hasInstallScript || !needsInstall(whyNotTried(name))) return installedForTryout(name);
  return {name, "its installation runs a script, so it is installed only where --target names it"};
}

Shipment shipTo(Shipper& shipper, const std::string& target, const Arguments& arguments) {
  const Outlet outlet = outletOf(findTarget(targetFamilies(), target));
  if (!arguments.has("--run")) return shipper.prepare(outlet);
  printMessage("note", "measuring on " + outlet.target.name);
  const RealRuntime runtime = runtimeFor(outlet, target, arguments.has("--target"));
  Shipment shipment = shipper.prepare(outlet, &runtime);
  if (const auto& seen = shipment.row.measurement; seen && !seen->medianMs) printMessage("warning", seen->text);
  return shipment;
}

std::vector<std::string> exportShipment(const Shipment& shipment, const Arguments& arguments) {
  if (shipment.files.empty()) fail("there is nothing to export. {}", joined(detailsOf(shipment.row), " "));
  return exportFiles(shipment.files, {arguments.text("--out"), arguments.all("MODEL"), arguments.has("--force")});
}

Status run(const Arguments& arguments) {
  std::vector<std::string> targets = arguments.all("--target");
  if (arguments.has("--out") && targets.size() != 1) fail("--out exports for one runtime. Name it with one --target");
  for (const std::string& target : targets)
    findTarget(targetFamilies(), target);  // a typo is told before the slow work
  if (targets.empty()) {
    for (const Outlet& outlet : allOutlets()) targets.push_back(outlet.target.name);
  }
  const Cargo cargo = cargoOf(arguments);
  Shipper shipper(cargo);
  std::vector<ShipRow> rows;
  std::vector<std::string> paths;
  for (const std::string& target : targets) {
    Shipment shipment = shipTo(shipper, target, arguments);
    if (arguments.has("--out")) paths = exportShipment(shipment, arguments);
    rows.push_back(std::move(shipment.row));
  }
  rank(rows);
  if (arguments.has("--json")) {
    Json json{{"targets", Json::array()}, {"recommendation", recommendation(rows)}};
    for (const ShipRow& row : rows) json["targets"].push_back(jsonOf(row));
    if (!paths.empty()) json["files"] = paths;
    printLine(jsonText(json));
  } else {
    printRows(rows);
    noteOpenSizes(cargo, rows);
    if (!paths.empty()) printLine(fmt::format("Wrote {}.", joined(paths)));
  }
  return rows.front().verdict == Verdict::Runs ? Status::Yes : Status::No;
}

}  // namespace

Command shipCommand() {
  return Command{"ship",
                 "Say on which runtimes a model can be shipped, after any conversion and repair",
                 "ship model.onnx --run",
                 {single("MODEL", "PATH", "A model's file, folder or archive"),
                  single("--pipeline", "NAME", "A hand pipeline's name or file, in the place of a model"),
                  repeated("--target", "TARGET", "A runtime, as in check (default: all for browsers, Node and phones)"),
                  flag("--run", "Also time it on each real runtime, which is installed if need be"),
                  single("--out", "DIR", "Export it for the one target, with a script that runs it there"),
                  flag("--force", "Replace files of the same names, though never the input's"), jsonFlag()},
                 run}
      .with(tensorOptions())
      .with(limitOptions());
}

}  // namespace opscope::cli
