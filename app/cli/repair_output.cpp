#include "app/cli/repair_output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/cli/findings_output.hpp"
#include "app/cli/tryouts.hpp"
#include "core/tensor/text.hpp"
#include "core/tensor/text_lines.hpp"

namespace opscope::cli {
namespace {

constexpr size_t kMostNodesShown = 3;

std::vector<std::string> nodeNamesOf(const Graph& graph) {
  std::vector<std::string> names(graph.nodes.size());
  std::ranges::transform(graph.nodes, names.begin(), &Node::name);
  return names;
}

std::vector<std::string> namesOf(const Graph& graph, const std::vector<Endpoint>& endpoints) {
  std::vector<std::string> names;
  names.reserve(endpoints.size());
  for (const Endpoint& endpoint : endpoints) names.push_back(tensorName(graph, endpoint.tensor));
  return names;
}

Json jsonOfFindings(const std::vector<Finding>& findings, const std::vector<std::string>& nodeNames) {
  Json json = Json::array();
  for (const Finding& finding : findings) json.push_back(jsonOf(finding, nodeNames));
  return json;
}

Json jsonOfTrial(const Trial& trial) {
  return {{"input", trial.input},
          {"backend", trial.backend},
          {"outcome", nameOf(trial.outcome)},
          {"largest_difference", trial.outcome <= Trial::Outcome::Differs ? Json(trial.largestDifference) : Json()},
          {"detail", trial.detail}};
}

Json jsonOfProof(const Proof& proof) {
  Json trials = Json::array();
  for (const Trial& trial : proof.trials) trials.push_back(jsonOfTrial(trial));
  const std::optional<double> largest = proof.largestDifference();
  return {{"result", nameOf(proof.result())},
          {"largest_difference", largest ? Json(*largest) : Json()},
          {"trials", trials},
          {"real_runtime", proof.onTarget.backend.empty() ? Json() : jsonOfTrial(proof.onTarget)}};
}

/// A line for each kind of change, in the order in which they were made.
std::vector<std::string> linesOf(const std::vector<rewrite::Change>& changes) {
  using Group = std::pair<std::string, std::vector<std::string>>;
  std::vector<Group> groups;
  for (const rewrite::Change& change : changes) {
    const auto found = std::ranges::find(groups, change.label, &Group::first);
    (found != groups.end() ? *found : groups.emplace_back(change.label, Group::second_type{}))
        .second.push_back(change.node);
  }
  std::vector<std::string> lines;
  lines.reserve(groups.size());
  for (const auto& [title, nodes] : groups)
    lines.push_back(fmt::format("{}: {}", title, abridged(nodes, kMostNodesShown)));
  return lines;
}

void addSection(std::vector<std::string>& lines, const std::string& title, const std::vector<std::string>& items) {
  if (!items.empty()) lines.push_back(fmt::format("{}\n  {}", title, joinedLines(items, "\n  ")));
}

}  // namespace

Json jsonOf(const Repair& repair) {
  Json changes = Json::array();
  for (const rewrite::Change& change : repair.changes)
    changes.push_back({{"node", change.node}, {"op", change.op}, {"change", change.label}, {"new_ops", change.newOps}});
  Json json{{"complete", repair.isComplete},
            {"inputs", namesOf(*repair.graph, repair.graph->inputs)},
            {"outputs", namesOf(*repair.graph, repair.graph->outputs)},
            {"changes", changes},
            {"notes", repair.notes},
            {"before", {{"ops", repair.before.ops}, {"bytes", repair.before.bytes}}},
            {"after", {{"ops", repair.after.ops}, {"bytes", repair.after.bytes}}},
            {"proof", jsonOfProof(repair.proof)}};
  if (!repair.refusal.empty()) json["refusal"] = repair.refusal;
  if (repair.tryout) json["run"] = cli::jsonOf(*repair.tryout);
  if (repair.report) {
    json["target"] = repair.report->target;
    json["verdict"] = nameOf(repair.report->verdict);
    json["findings"] = jsonOfFindings(repair.report->findings, nodeNamesOf(*repair.graph));
  }
  return json;
}

Json jsonOf(const PipelineRepair& repair) {
  Json models = Json::array();
  for (const PipelineRepair::Model& model : repair.models) {
    models.push_back({{"model", model.path}, {"repair", model.repair ? jsonOf(*model.repair) : Json()}});
    if (model.tryout) models.back()["run"] = cli::jsonOf(*model.tryout);
  }
  return {{"complete", repair.isComplete},
          {"kernels", repair.calls.kernels},
          {"load", repair.calls.standIns->loadingLines()},
          {"findings", jsonOfFindings(repair.calls.remaining, {})},
          {"models", models}};
}

std::string textOf(const Repair& repair) {
  const Graph& graph = *repair.graph;
  std::vector<std::string> lines;
  std::ranges::transform(repair.notes, std::back_inserter(lines), printableLine);
  if (repair.refusal.empty()) {
    if (repair.changes.empty()) lines.emplace_back("No node was replaced.");
    addSection(lines, "Changes:", linesOf(repair.changes));
    lines.push_back(fmt::format("Inputs: {}\nOutputs: {}", joinedLines(namesOf(graph, graph.inputs), ", "),
                                joinedLines(namesOf(graph, graph.outputs), ", ")));
    lines.push_back(fmt::format("Ops: {} before, {} after. Bytes of weights: {} before, {} after.", repair.before.ops,
                                repair.after.ops, repair.before.bytes, repair.after.bytes));
  } else {
    lines.push_back(printable(repair.refusal));
  }
  if (repair.report) {
    lines.push_back(fmt::format("Checked against {}: {}", repair.report->target, nameOf(repair.report->verdict)));
    const std::vector<std::string> nodeNames = nodeNamesOf(graph);
    for (const Finding& finding : repair.report->findings) lines.push_back(textOf(finding, nodeNames));
    for (const std::string& note : repair.report->notes) lines.push_back("  " + printableLine(note));
  }
  std::ranges::transform(repair.proof.lines(), std::back_inserter(lines), printableLine);
  if (repair.needsRealRun && !repair.hasFaults && repair.proof.onTarget.outcome == Trial::Outcome::Skipped)
    lines.emplace_back("Only the real runtime can settle what is unverified. Add --run.");
  return joined(lines, "\n");
}

std::string textOf(const PipelineRepair& repair) {
  std::vector<std::string> lines;
  lines.reserve(repair.models.size());
  for (const PipelineRepair::Model& model : repair.models) {
    lines.push_back(model.repair
                        ? fmt::format("{}:\n{}\n", model.path, textOf(*model.repair))
                        : model.path + (model.tryout ? " has no known fault to repair." : " needs no repair."));
    if (model.tryout) lines.push_back("  " + printableLine(model.tryout->worst().text));
  }
  if (repair.models.empty()) lines.emplace_back("The pipeline names no models. Repair those by themselves.");
  if (!repair.calls.remaining.empty()) lines.emplace_back("What remains of the library's own calls:");
  for (const Finding& finding : repair.calls.remaining) lines.push_back(textOf(finding, {}));
  lines.push_back(repair.calls.kernels.empty()
                      ? "The library needs no kernel of kernels.js on this target."
                      : fmt::format("kernels.js stands in for {}.", joined(repair.calls.kernels)));
  const auto wasTried = [](const PipelineRepair::Model& model) {
    return model.tryout || (model.repair && model.repair->tryout);
  };
  if (std::ranges::any_of(repair.models, wasTried))
    lines.emplace_back("The library's own calls and kernels.js were not tried.");
  addSection(lines, "Load it after the backend, and before the library:", repair.calls.standIns->loadingLines());
  return joined(lines, "\n");
}

}  // namespace opscope::cli
