#include "core/workbench/engine/document.hpp"

#include <algorithm>

#include <filesystem>
#include <set>
#include "core/catalog/catalog.hpp"
#include "core/graph/fed_constant.hpp"
#include "core/lower/analysis.hpp"
#include "core/program/ops/control.hpp"
#include "core/workbench/engine/backends.hpp"
#include "core/workbench/engine/node_words.hpp"

namespace opscope {
namespace {

using State = Availability::State;

Availability answerOf(const Backend& backend, PlanState& state, OpId id) {
  const Op& op = state.program.ops[id];
  if (op.as<ops::Control>() != nullptr) return {State::Available, "control flow, which the runtime does itself"};
  if (!state.program.isStatic(op)) {
    return {State::Deferred, "its shapes are known only when the model runs"};
  }
  const Offer offer = backend.prepare(OpSite(state, id));
  if (!offer) return {State::Missing, offer.refusal};
  for (const OpId covered : offer.ops) state.taken[covered] = true;
  return {State::Available, offer.kernel};
}

/// A node of several ops is as well off as the worst of them.
void merge(Availability& node, const Availability& op) {
  if (node.state == State::Available && op.state == State::Available) {
    if (node.detail.find(op.detail) == std::string::npos) node.detail += ", " + op.detail;
  } else if (node.state == State::NotNeeded || (node.state != State::Missing && op.state != State::Available)) {
    node = op;
  }
}

void askBackends(const Program& program, std::vector<NodeReport>& reports) {
  for (size_t column = 0; column < ownBackends().size(); ++column) {
    PlanState state(program, false, 1);
    for (OpId id = 0; id < std::ssize(program.ops); ++id) {
      if (state.taken[id]) continue;
      const Availability answer = answerOf(*ownBackends()[column], state, id);
      for (const NodeId node : program.ops[id].nodes) merge(reports[node].availability[column], answer);
    }
  }
  for (const Op& op : program.ops) {
    if (!op.nodes.empty()) reports[op.nodes.front()].multiplyAdds += program.multiplyAdds(op);
    if (const auto* control = op.as<ops::Control>()) {
      for (const ops::Subprogram& inner : control->programs) askBackends(*inner, reports);
    }
  }
}

std::string whyNoKernel(const Graph& graph, NodeId id, const NodeReport& report, bool isNeeded) {
  if (graph.node(id).isPlaceholder() || isFedConstant(graph, id)) return "an input needs no kernel";
  if (graph.node(id).isConstant()) return "a constant needs no kernel";
  if (report.folded) return "it is folded into a constant when the model is loaded";
  return isNeeded ? "it only passes its input on" : "no output needs it";
}

}  // namespace

bool NodeReport::isDeferred() const {
  return std::ranges::count(availability, Availability::State::Deferred, &Availability::state) > 0;
}

std::vector<NodeReport> reportNodes(const Graph& graph, const std::vector<Feed>& feeds) {
  Lowered lowered = analyse(graph, lowerInputsOf(feeds), {}, constantEvaluator());
  std::vector<NodeReport> reports(graph.nodes.size());
  for (size_t id = 0; id < reports.size(); ++id) {
    const Node& node = graph.nodes[id];
    NodeReport& report = reports[id];
    report.outputs = std::move(lowered.nodeFacts[id]);
    report.folded =
        !node.isConstant() && !node.isPlaceholder() && !report.outputs.empty() &&
        std::ranges::all_of(report.outputs, [](const Fact& fact) { return static_cast<bool>(fact.constant); });
    report.availability.assign(ownBackends().size(), {State::NotNeeded, whyNoKernel(graph, static_cast<NodeId>(id),
                                                                                    report, lowered.isNeeded[id])});
  }
  askBackends(lowered.program, reports);
  putNodesIntoWords(lowered.program, reports);
  for (const NodeProblem& problem : lowered.problems) {
    reports[problem.node].problem = problem.message;
    std::ranges::fill(reports[problem.node].availability, Availability{State::Missing, problem.message});
  }
  return reports;
}

std::shared_ptr<const Graph> openGraph(const std::string& path, const std::stop_token& stop,
                                       const ReadProgress& progress) {
  return std::make_shared<const Graph>(readModel(path, stop, progress));
}

std::shared_ptr<const Document> openDocument(const std::string& path, const std::stop_token& stop,
                                             const ReadProgress& progress) {
  Document document{.title = path.substr(path.find_last_of('/', path.size() - 2) + 1), .path = path};
  std::set<std::string> files;
  document.graph = openGraph(path, stop, [&](const std::string& file, double fraction) {
    std::error_code error;
    const uintmax_t bytes = files.insert(file).second ? std::filesystem::file_size(file, error) : 0;
    if (!error) document.fileBytes += static_cast<int64_t>(bytes);
    if (progress) progress(file, fraction);
  });
  document.nodes = reportNodes(*document.graph);
  return std::make_shared<const Document>(std::move(document));
}

}  // namespace opscope
