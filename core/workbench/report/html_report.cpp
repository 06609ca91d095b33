#include "core/workbench/report/html_report.hpp"

#include <fmt/core.h>

#include <array>

#include "core/tensor/text.hpp"
#include "core/workbench/checking/finding_text.hpp"
#include "core/workbench/drawing/graph_drawing.hpp"
#include "core/workbench/profiling/recording.hpp"
#include "core/workbench/report/html.hpp"
#include "core/workbench/report/profile_section.hpp"
#include "core/workbench/shipping/ship_text.hpp"

namespace opscope {
namespace {

using html::element;
using html::escaped;

constexpr auto kHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; --page: #fff; --well: #f3f4f8; --line: #d8dce6; --text: #1a2030; --muted: #5d677b;
  --accent: #2563eb; --good: #137a46; --warning: #a35c00; --bad: #c92f3a; }
@media (prefers-color-scheme: dark) { :root { --page: #171a21; --well: #222631; --line: #363c4b; --text: #e6e9f0;
  --muted: #9aa3b6; --accent: #7aa7ff; --good: #5fd394; --warning: #f0b050; --bad: #ff7b84; } }
body { margin: 0 auto; max-width: 1180px; padding: 24px; background: var(--page); color: var(--text);
  font: 14px/1.5 Inter, system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 24px; }
h2 { margin: 32px 0 8px; padding-bottom: 4px; border-bottom: 1px solid var(--line); font-size: 18px; }
h3 { margin: 18px 0 4px; font-size: 15px; }
p, ol { margin: 4px 0; }
nav a { margin-right: 16px; color: var(--accent); }
summary { margin-top: 14px; font-weight: 600; cursor: pointer; }
.muted, th { color: var(--muted); }
.runs { color: var(--good); } .suspect, .unknown { color: var(--warning); } .fails { color: var(--bad); }
.finding { margin: 8px 0; padding: 8px 14px; border-radius: 6px; background: var(--well); }
.scroll { max-height: 440px; overflow: auto; }
table { width: 100%; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 3px 8px; border-bottom: 1px solid var(--well); text-align: left; }
th { position: sticky; top: 0; background: var(--page); font-weight: 500; white-space: nowrap; }
.figure { text-align: right; white-space: nowrap; } .word { white-space: nowrap; }
.history { display: flex; align-items: flex-end; height: 56px; margin: 4px 0 10px; background: var(--well); }
.history div { flex: 0 1 24px; background: #2f6fed99; border-right: 1px solid var(--well); }
.history .warm { background: #97a1b5; } .history .dropped { border-bottom: 3px solid var(--bad); }
.lane { position: relative; height: 24px; margin-top: 1px; background: var(--well); font-size: 11px; line-height: 24px; }
.lane div { position: absolute; height: 100%; overflow: hidden; white-space: nowrap; text-indent: 4px;
  text-overflow: ellipsis; min-width: 1px; }
.lane .wide { box-shadow: inset -1px 0 var(--page); }
.c0 { background: #2f6fed70; } .c1 { background: #8352e670; } .c2 { background: #0b948e70; } .c3 { background: #d9700f70; }
.c4 { background: #d23c8a70; } .c5 { background: #5c8f1270; } .c6 { background: #6b778f70; }
.graph { max-height: 90vh; overflow: auto; border: 1px solid var(--line); border-radius: 6px; }
.graph svg { display: block; margin: auto; }
#fit:checked ~ .graph svg { max-width: 100%; height: auto; }
@media print { .scroll, .graph { max-height: none; } .graph svg { max-width: 100%; height: auto; } }
</style>
)";

std::string endpointsOf(const Document& document, const std::vector<Endpoint>& endpoints) {
  std::vector<std::string> names;
  for (const Endpoint& endpoint : endpoints) {
    const auto [node, port] = endpoint.tensor;
    const std::vector<Fact>& facts = document.nodes[node].outputs;
    names.push_back(tensorName(*document.graph, endpoint.tensor));
    if (port < std::ssize(facts) && facts[port].shape)
      names.back() += fmt::format(" ({} {})", dtypeName(facts[port].dtype), shapeText(*facts[port].shape));
  }
  return abridged(names, 12);
}

std::string header(const Document& document) {
  const Graph& graph = *document.graph;
  double multiplyAdds = 0;
  for (const NodeReport& node : document.nodes) multiplyAdds += static_cast<double>(node.multiplyAdds);
  std::string facts = fmt::format("{} · {} nodes", graph.formatName(), graph.nodes.size());
  if (multiplyAdds >= 1e5) facts += fmt::format(" · {:.1f} M multiply-adds", multiplyAdds / 1e6);
  return element("h1", escaped(document.title)) + element("p", escaped(facts), "muted") +
         element("p", escaped("Inputs: " + endpointsOf(document, graph.inputs)), "muted") +
         element("p", escaped("Outputs: " + endpointsOf(document, graph.outputs)), "muted") +
         R"(<nav><a href="#runtimes">Runtimes</a><a href="#findings">Findings</a><a href="#profile">Profile</a><a href="#graph">Graph</a></nav>)";
}

std::string findingBox(const Finding& finding, const std::vector<std::string>& nodeNames) {
  const char* evidence = finding.evidence == Evidence::Seen ? "seen by running" : "read from the registry";
  std::string box = element("b", escaped(subjectOf(finding))) +
                    element("span", fmt::format("{} · {}", nameOf(finding.kind), evidence), "muted");
  for (const std::string& line : {finding.reason, finding.origin}) box += element("p", escaped(line));
  box += element("p", escaped(placeOf(finding, nodeNames)), "muted");
  std::string remedies;
  for (const Remedy& remedy : finding.remedies) remedies += element("li", escaped(remedy.text));
  return element("div", box + element("ol", remedies), "finding");
}

std::string verdictOn(const CheckSubject& subject, const NamedTarget& target) {
  const TargetReport report = checkAgainst(subject, target);
  constexpr std::array kGlyphs{"✓", "?", "!", "✗"};  // in the order of Verdict
  const std::string verdict(nameOf(report.verdict));
  const std::string badge = fmt::format("{} {}", kGlyphs.at(static_cast<size_t>(report.verdict)), verdict);
  std::string text = element("h3", escaped(report.target) + ": " + element("span", badge, verdict));
  for (const Finding& finding : report.findings) text += findingBox(finding, subject.nodeNames);
  for (const std::string& remark : remarksOn(report, outlookOf(subject, target)))
    text += element("p", escaped(remark), "muted");
  return text;
}

/// Nothing was measured, so those columns are left out.
std::string shipLine(std::string_view tag, const auto& cells, std::string_view verdict = {},
                     std::string_view tip = {}) {
  std::string line;
  for (const ShipColumn column : {ShipColumn::Runtime, ShipColumn::Platform, ShipColumn::Verdict, ShipColumn::Model,
                                  ShipColumn::Size, ShipColumn::InTheWay})
    line += element(tag, escaped(cells.at(static_cast<size_t>(column))), column == ShipColumn::Verdict ? verdict : "");
  return element("tr", line, {}, {}, tip);
}

std::string runtimesSection(const Cargo& cargo, const std::vector<NamedTarget>& chosen, const std::stop_token& stop) {
  if (cargo.subject->parts.empty()) return element("p", "There is no model to ship.", "muted");
  Shipper shipper(cargo);
  std::vector<ShipRow> rows;
  for (const Outlet& outlet : allOutlets(chosen)) rows.push_back(shipper.prepare(outlet, nullptr, stop).row);
  rank(rows);
  std::string table = shipLine("th", kShipHeadings);
  for (const ShipRow& row : rows)
    table += shipLine("td", cellsOf(row), nameOf(row.verdict), joined(detailsOf(row), "\n"));
  return element("p", escaped(recommendation(rows))) + element("table", table);
}

std::string findingsSection(const ReportContent& content, const std::shared_ptr<const CheckSubject>& subject) {
  if (content.targets.empty()) return element("p", "No target was checked.", "muted");
  std::string text;
  for (const NamedTarget& target : content.targets) text += verdictOn(*subject, target);
  for (const std::string& note : subject->notes) text += element("p", escaped(note), "muted");
  return text;
}

std::string graphSection(const ReportContent& content, const std::stop_token& stop) {
  std::vector<StepInfo> steps;
  std::vector<double> stepMs;
  if (content.recording) {
    steps = stepsIn(*content.document->graph, *content.recording->plan);
    for (const StepCost& cost : costsOf(*content.recording)) stepMs.push_back(cost.ms);
  }
  const std::string svg =
      graphAsSvg(content.document, {.targets = content.targets, .steps = steps, .stepMs = stepMs}, stop);
  return R"(<input type="checkbox" id="fit" checked> <label for="fit">Fit the width</label>)" +
         element("div", svg, "graph");
}

}  // namespace

std::string htmlReport(const ReportContent& content, const std::stop_token& stop) {
  const Document& document = *content.document;
  std::string page = kHead + element("title", escaped(document.title) + " – opscope") + "</head><body>\n";
  const auto subject = content.subject ? content.subject : std::make_shared<CheckSubject>(subjectOfDocument(document));
  page += header(document) + "<h2 id=\"runtimes\">Runtimes</h2>\n";
  page += runtimesSection({subject, content.request}, content.targets, stop);
  page += "<h2 id=\"findings\">Findings</h2>\n" + findingsSection(content, subject);
  page += "<h2 id=\"profile\">Profile</h2>\n";
  page += content.recording ? profileSection(*content.recording, content.baseline)
                            : element("p", escaped(content.whyNoProfile), "muted");
  return page + "<h2 id=\"graph\">Graph</h2>\n" + graphSection(content, stop) + "</body></html>\n";
}

}  // namespace opscope
