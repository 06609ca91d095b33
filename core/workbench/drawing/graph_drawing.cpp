#include "core/workbench/drawing/graph_drawing.hpp"

#include "core/drawing/constants.hpp"
#include "core/drawing/svg_export.hpp"
#include "core/drawing/wrapping.hpp"
#include "core/graph/named_shape.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/checking/checking.hpp"
#include "core/workbench/drawing/theme_palette.hpp"
#include "core/workbench/engine/node_outputs.hpp"

namespace opscope {
namespace {

using drawing::Answer;

constexpr int64_t kMostShownValues = 5;
constexpr double kScreenAspect = 16.0 / 10;

bool needsNoStep(const Document& document, NodeId node) {
  return document.nodes[node].folded || document.graph->node(node).isConstant();
}

const Fact* factOf(const Document& document, TensorRef tensor) {
  const std::vector<Fact>& facts = document.nodes[tensor.node].outputs;
  return tensor.port >= 0 && tensor.port < std::ssize(facts) ? &facts[tensor.port] : nullptr;
}

/// "0.5" or "[0, 3, 1, 2]": an axis or a permutation says more than its shape. Empty for any other constant.
std::string fewValues(const Document& document, TensorRef tensor) {
  const Fact* fact = factOf(document, tensor);
  if (!fact || !fact->constant || fact->constant.depth() > 0) return {};
  const Tensor& value = fact->constant.tensor();
  const bool isIndex = value.dtype() == DType::Int32 || value.dtype() == DType::Int64;
  if (value.dtype() == DType::Float32 && value.size() == 1) return fmt::format("{:.4g}", value.numberAt(0));
  if (!isIndex || value.rank() > 1 || value.size() > kMostShownValues) return {};
  std::vector<std::string> numbers;
  for (const int64_t number : value.integers()) numbers.push_back(std::to_string(number));
  return value.rank() == 0 ? numbers.front() : '[' + joined(numbers) + ']';
}

Answer answerOf(const NodeReport& report, size_t backend) {
  if (!report.problem.empty()) return Answer::No;
  if (backend >= report.availability.size()) return Answer::NotNeeded;
  switch (report.availability[backend].state) {
    case Availability::State::Available: return Answer::Yes;
    case Availability::State::Missing: return Answer::No;
    case Availability::State::Deferred: return Answer::Unknown;
    case Availability::State::NotNeeded: break;
  }
  return Answer::NotNeeded;
}

Answer answerOf(const Finding& finding) {
  if (finding.kind == FindingKind::NotDelegated) return Answer::Elsewhere;
  return std::array{Answer::Yes, Answer::Unknown, Answer::Suspect,
                    Answer::No}[static_cast<size_t>(verdictOf(finding.kind))];
}

drawing::Column targetAnswers(const Document& document, const NamedTarget& target, const TargetReport& report) {
  drawing::Column column{target.name, badgeLabelOf(target), true};
  const auto refusal = std::ranges::find(report.findings, FindingKind::UnsupportedFormat, &Finding::kind);
  if (refusal != report.findings.end()) return {.name = target.name, .isTarget = true, .cannotLoad = refusal->reason};
  const std::vector<NodeId> sources = worstSources(document, report);
  column.answers.assign(sources.size(), Answer::Yes);
  for (NodeId id = 0; id < std::ssize(sources); ++id) {
    for (const Finding& finding : report.answers[sources[id]].findings) {
      column.answers[id] = std::max(column.answers[id], answerOf(finding));
      if (answerOf(finding) != Answer::No) continue;
      const std::string& op = document.graph->node(sources[id]).op;
      column.causes.try_emplace(
          id, drawing::Cause{op, sources[id] == id ? finding.reason : op + ", in a constant operand"});
    }
  }
  return column;
}

void foldBelow(drawing::Folding& folding, const drawing::Grouping& grouping, int depth) {
  std::vector<int> depths;  // how many scopes a group is inside, itself included
  for (const drawing::Group& group : grouping.groups) {
    const bool isScope = group.kind == drawing::Group::Kind::Scope;
    depths.push_back((group.parent == drawing::kNoGroup ? 0 : depths[group.parent]) + (isScope ? 1 : 0));
    folding.setFolded(group, depths.back() > depth);
  }
}

}  // namespace

std::string shownShape(const Document& document, TensorRef tensor) {
  const Fact* fact = factOf(document, tensor);
  const std::vector<DeclaredTensor>& declared = document.graph->node(tensor.node).outputs;
  const bool isDeclared = tensor.port >= 0 && tensor.port < std::ssize(declared);
  const DeclaredShape shape =
      shapeToShow(fact ? *fact : Fact{}, isDeclared ? declared[tensor.port].shape : std::nullopt);
  if (!shape) return {};
  constexpr size_t kLongestName = 16;  // those that exporters make up are longer, and say nothing
  return namedShapeText(*shape, isDeclared ? declared[tensor.port] : DeclaredTensor(), "×", kLongestName);
}

drawing::Source drawingSourceOf(const std::shared_ptr<const Document>& document) {
  drawing::Source source{document->graph};
  for (const NodeReport& report : document->nodes) source.nodes.push_back({report.folded, report.problem});
  // A weight that is passed to a function goes into its reader's card, as any other does.
  for (const Function& function : document->graph->functions) {
    for (const NodeId argument : function.arguments) {
      const Fact* fact = factOf(*document, {argument, 0});
      if (fact != nullptr && fact->constant) source.nodes[argument].isFolded = true;
    }
  }
  for (const Section& section : document->sections) {
    source.stages.push_back({section.name, section.condition, section.firstNode, section.nodeCount});
  }
  source.shapeText = [document](TensorRef tensor) { return shownShape(*document, tensor); };
  source.operandText = [document](TensorRef tensor) {
    const std::string values = fewValues(*document, tensor);
    return values.empty() ? "⟨" + shownShape(*document, tensor) + "⟩" : values;
  };
  return source;
}

std::vector<drawing::Column> backendAnswers(const Document& document) {
  std::vector<drawing::Column> columns;
  for (const std::string& name : backendNames()) {
    drawing::Column column{name, name == "reference" ? "ref" : name};
    for (const NodeReport& report : document.nodes) column.answers.push_back(answerOf(report, columns.size()));
    columns.push_back(std::move(column));
  }
  return columns;
}

std::string badgeLabelOf(const NamedTarget& target) {
  const TargetFamily& family = *target.family;
  return family.releases().empty() ? family.shortName() : family.shortName() + ' ' + target.release.text();
}

std::vector<NodeId> worstSources(const Document& document, const TargetReport& report) {
  const Graph& graph = *document.graph;
  std::vector<NodeId> worst(report.answers.size());
  std::vector<NodeId> open;
  for (NodeId id = 0; id < std::ssize(worst); ++id) {
    worst[id] = id;
    if (needsNoStep(document, id) && !report.answers[id].findings.empty()) open.push_back(id);
  }
  if (open.empty()) return worst;
  std::vector<std::vector<NodeId>> readers(worst.size());
  for (NodeId id = 0; id < std::ssize(worst); ++id) {
    for (const TensorRef input : graph.node(id).inputs) {
      if (input) readers[input.node].push_back(id);
    }
  }
  const auto verdictAt = [&](NodeId id) { return verdictOf(report.answers[worst[id]].findings); };
  while (!open.empty()) {
    const NodeId id = open.back();
    open.pop_back();
    for (const NodeId reader : readers[id]) {
      if (verdictAt(reader) >= verdictAt(id)) continue;
      worst[reader] = worst[id];
      if (needsNoStep(document, reader)) open.push_back(reader);
    }
  }
  return worst;
}

void annotateTimes(drawing::Annotations& annotations, const Document& document, std::span<const StepInfo> steps,
                   std::span<const double> stepMs) {
  std::vector<drawing::Timing>& times = annotations.times;
  times.assign(steps.empty() ? 0 : document.nodes.size(), {});
  annotations.totalMs = annotations.slowestMs = 0;
  const auto runs = [&](NodeId id) { return id >= 0 && id < std::ssize(times) && !needsNoStep(document, id); };
  for (size_t index = 0; index < steps.size(); ++index) {
    const StepInfo& step = steps[index];
    const double ms = index < stepMs.size() ? stepMs[index] : -1;
    annotations.totalMs += std::max(ms, 0.0);
    annotations.slowestMs = std::max(annotations.slowestMs, ms);
    const auto lead = std::ranges::find_if(step.nodes, runs);
    if (lead == step.nodes.end()) continue;
    if (ms >= 0) times[*lead].ms = std::max(times[*lead].ms, 0.0) + ms;
    const auto column = std::ranges::find(annotations.columns, step.backend, &drawing::Column::name);
    const bool fellBack = !step.fallbackReason.empty();
    for (const NodeId id : step.nodes) {
      if (!runs(id)) continue;
      drawing::Timing& time = times[id];
      if (time.lead == kNoNode || fellBack) time.column = static_cast<int32_t>(column - annotations.columns.begin());
      time.fellBack |= fellBack;
      if (time.lead != id) time.lead = *lead;
      if (id != *lead) ++times[*lead].fusedNodes;
    }
  }
}

std::string graphAsSvg(const std::shared_ptr<const Document>& document, const DrawingOptions& options,
                       const std::stop_token& stop) {
  drawing::Annotations annotations{backendAnswers(*document)};
  if (!options.targets.empty()) {
    const CheckSubject subject = subjectOfDocument(*document);
    for (const NamedTarget& target : options.targets) {
      annotations.columns.push_back(targetAnswers(*document, target, checkAgainst(subject, target)));
    }
  }
  annotateTimes(annotations, *document, options.steps, options.stepMs);
  const int targetRows = drawing::targetRowsFor(std::ranges::count_if(
      annotations.columns, [](const drawing::Column& column) { return column.isTarget && column.cannotLoad.empty(); }));
  const drawing::Source source = drawingSourceOf(document);
  drawing::Folding folding;
  if (options.showsComputedConstants) {
    for (const NodeId id : drawing::computedConstants(source)) folding.unfoldedConstants.insert(id);
  }
  drawing::Scene scene = drawing::buildScene(source, targetRows, folding, stop);
  if (options.scopeDepth >= 0) {
    foldBelow(folding, scene.grouping, options.scopeDepth);
    scene = drawing::buildScene(source, targetRows, folding, stop);
  }
  if (options.isOverview) scene = drawing::wrapScene(std::move(scene), kScreenAspect);
  return drawing::sceneAsSvg(scene, annotations, themePalette(options.isDark), document->title);
}

}  // namespace opscope
