#include "core/workbench/shipping/shipping.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/repair/pipeline_repair.hpp"
#include "core/workbench/trying/seen_report.hpp"

namespace opscope {
namespace {

std::vector<std::string> nodeNamesOf(const Graph& graph) {
  std::vector<std::string> names;
  names.reserve(graph.nodes.size());
  for (const Node& node : graph.nodes) names.push_back(node.name);
  return names;
}

int64_t bytesOf(const std::vector<WrittenFile>& files) {
  int64_t bytes = 0;
  for (const WrittenFile& file : files) bytes += std::ssize(file.bytes);
  return bytes;
}

std::optional<Finding> doubtAfter(const Proof& proof) {
  if (proof.result() == Proof::Result::Proved) return std::nullopt;
  return Finding{.kind = proof.isDisproved() ? FindingKind::WrongResult : FindingKind::Unverified,
                 .op = proof.isDisproved() ? "its answers differ" : "its answers could not be compared",
                 .reason = joined(proof.lines(), " "),
                 .evidence = proof.isDisproved() ? Evidence::Seen : Evidence::Registry};
}

std::string refusalInShort(const Repair& repair) {
  if (repair.needsShapes) return "converting it needs the inputs' sizes";
  return repair.refusedOps.empty() ? "it cannot be converted" : abridged(repair.refusedOps, 2) + " cannot be converted";
}

/// Where the model cannot be rewritten, the runtime gets it as it is.
ShipRow rowOfRefusal(const Outlet& outlet, const Repair& repair) {
  ShipRow row{.outlet = outlet, .findings = repair.report.value().findings, .nodeNames = nodeNamesOf(*repair.graph)};
  for (Finding& finding : row.findings) {
    if (finding.kind != FindingKind::UnsupportedFormat) continue;
    finding.op = refusalInShort(repair);
    finding.reason = repair.refusal;
    finding.remedies.clear();
  }
  return row;
}

Measurement measurementOf(const Tryout::Run& run, double errorOfRewriting) {
  Measurement measurement{.medianMs = run.medianMs, .isSoftware = run.isSoftware, .text = run.text};
  if (run.largestDifference) measurement.largestError = std::max(*run.largestDifference, errorOfRewriting);
  return measurement;
}

/// Of two models that run one after the other.
Measurement together(const Measurement& first, const Measurement& second) {
  Measurement both{.isSoftware = first.isSoftware || second.isSoftware, .text = first.text};
  if (second.text != first.text) both.text += ' ' + second.text;
  if (first.medianMs && second.medianMs) both.medianMs = *first.medianMs + *second.medianMs;
  if (first.largestError && second.largestError) both.largestError = std::max(first.largestError, second.largestError);
  return both;
}

/// Adds one of a pipeline's models, with its files in a folder of its own.
void addModel(Shipment& whole, Shipment model, const std::string& folder) {
  ShipRow& row = whole.row;
  for (Finding& finding : model.row.findings) {
    for (NodeId& node : finding.nodes) node += static_cast<NodeId>(row.nodeNames.size());
    addFinding(row.findings, std::move(finding));
  }
  for (const std::string& name : model.row.nodeNames) row.nodeNames.push_back(fmt::format("{}/{}", folder, name));
  row.isConverted = row.isConverted || model.row.isConverted;
  row.isRepaired = row.isRepaired || model.row.isRepaired;
  row.bytes += model.row.bytes;
  if (const auto& added = model.row.measurement)
    row.measurement = row.measurement ? together(*row.measurement, *added) : *added;
  for (WrittenFile& file : model.files)
    whole.files.push_back({fmt::format("{}/{}", folder, file.name), std::move(file.bytes)});
}

/// A library's own calls concern only the runtimes that it is written for.
void addCalls(Shipment& whole, const CheckSubject& pipeline) {
  const NamedTarget& target = whole.row.outlet.target;
  if (pipeline.calls.empty() || target.family->standIns() == nullptr) return;
  const CheckSubject calls{.nodeNames = pipeline.nodeNames, .calls = pipeline.calls, .pipeline = pipeline.pipeline};
  CallRepair repair = repairCalls(target, checkAgainst(calls, target).findings);
  std::ranges::move(repair.remaining, std::back_inserter(whole.row.findings));
  if (repair.kernels.empty()) return;
  whole.row.isRepaired = true;
  whole.row.bytes += std::ssize(whole.files.emplace_back(repair.standIns->file(repair.kernels)).bytes);
}

/// The prefix of the model's nodes, as far as it is fit for a folder's name.
std::string folderOf(const CheckSubject& pipeline, size_t index) {
  const std::string& name = pipeline.nodeNames.at(pipeline.parts[index].firstNode);
  const auto end = std::ranges::find_if(name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
  return fmt::format("{}-{}", index + 1, std::string(name.begin(), end));
}

void conclude(ShipRow& row) {
  std::ranges::stable_sort(row.findings, std::greater{}, [](const Finding& one) { return verdictOf(one.kind); });
  row.verdict = verdictOf(row.findings);
  if (row.verdict != Verdict::Runs) {
    row.evidence = row.findings.front().evidence;
  } else if (row.measurement && row.measurement->largestError) {
    row.evidence = Evidence::Seen;
  }
}

}  // namespace

const Shipper::Proven& Shipper::proven(const Repair& repair, const Graph& written, const std::stop_token& stop) {
  const size_t hash = hashOf(repair.files);
  if (!proofs_.contains(hash)) {
    const Proof proof = proofOnOurBackends(repair, written, stop);
    proofs_[hash] = {doubtAfter(proof), proof.largestDifference().value_or(0)};
  }
  return proofs_[hash];
}

Shipment Shipper::prepareModel(const std::shared_ptr<const Graph>& model, const Outlet& outlet,
                               const RealRuntime* measureOn, const std::stop_token& stop) {
  const auto repair =
      repairModel(model, {.target = outlet.target, .tensors = cargo_.request, .skipsProof = true}, stop);
  if (!repair->refusal.empty()) return {rowOfRefusal(outlet, *repair)};

  const auto written = std::make_shared<const Graph>(readBack(repair->files));
  Shipment shipment{{.outlet = outlet,
                     .findings = repair->report.value().findings,
                     .nodeNames = nodeNamesOf(*repair->graph),
                     .isConverted = written->dialect != model->dialect,
                     .isRepaired = !repair->changes.empty(),
                     .bytes = bytesOf(repair->files)},
                    repair->files};
  ShipRow& row = shipment.row;
  const Proven proof = row.isConverted || row.isRepaired ? proven(*repair, *written, stop) : Proven{};
  const RunRequest request = inputsOfResult(*repair);
  const TryoutInput input = tryoutInput(*written, request);
  if (measureOn != nullptr) {
    const CheckSubject subject = subjectOfModel("", written, request);
    const Tryout tryout = tryOutAndTime(subject, {input}, *measureOn, stop);
    // A runtime that this machine cannot run, such as a phone's, keeps its prediction.
    if (measureOn->whyNot.empty()) {
      row.findings = withTryout(checkAgainst(subject, outlet.target), tryout).findings;
      row.nodeNames = subject.nodeNames;
    }
    row.measurement = measurementOf(tryout.worst(), proof.largestDifference);
  }
  if (proof.doubt) row.findings.push_back(*proof.doubt);
  if (auto script = loadingScript(outlet, *written, repair->files.front().name, input.request.feeds))
    shipment.files.push_back(std::move(*script));
  return shipment;
}

Shipment Shipper::prepare(const Outlet& outlet, const RealRuntime* measureOn, const std::stop_token& stop) {
  const CheckSubject& subject = *cargo_.subject;
  if (subject.parts.empty()) fail("the pipeline's file names no models. Add them to it, or ship each model by itself");
  Shipment shipment{{.outlet = outlet}};
  try {
    for (size_t i = 0; i < subject.parts.size(); ++i) {
      Shipment model = prepareModel(subject.parts[i].subject.graph, outlet, measureOn, stop);
      if (subject.parts.size() == 1 || model.files.empty()) {
        shipment = std::move(model);
        break;  // a pipeline is of no use without one of its models
      }
      addModel(shipment, std::move(model), folderOf(subject, i));
    }
  } catch (const Error& error) {
    // What cannot be written for one runtime says nothing about the others.
    shipment = {{.outlet = outlet, .findings = {{.kind = FindingKind::UnsupportedFormat, .reason = error.what()}}}};
  }
  addCalls(shipment, subject);
  conclude(shipment.row);
  return shipment;
}

void rank(std::vector<ShipRow>& rows) {
  std::ranges::stable_sort(rows, {}, [](const ShipRow& row) {
    constexpr double kNoTime = std::numeric_limits<double>::infinity();
    const bool counts = row.measurement && !row.measurement->isSoftware;
    return std::tuple(row.verdict, row.outlet.isLastResort,
                      counts ? row.measurement->medianMs.value_or(kNoTime) : kNoTime, !row.findings.empty(),
                      row.isConverted, row.isRepaired, row.outlet.preference);
  });
}

}  // namespace opscope
