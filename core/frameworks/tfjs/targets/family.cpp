#include "core/frameworks/tfjs/targets/family.hpp"

#include <algorithm>

#include "core/framework/dialect.hpp"
#include "core/frameworks/keras/dialect.hpp"
#include "core/frameworks/tensorflow/dialect.hpp"
#include "core/frameworks/tfjs/dialect.hpp"
#include "core/frameworks/tfjs/kernels_script.hpp"
#include "core/frameworks/tfjs/runtime/runtimes.hpp"
#include "core/frameworks/tfjs/targets/advice.hpp"
#include "core/frameworks/tfjs/targets/arguments.hpp"
#include "core/frameworks/tfjs/targets/data_risks.hpp"
#include "core/frameworks/tfjs/targets/float16.hpp"
#include "core/frameworks/tfjs/targets/layers/layer_check.hpp"
#include "core/frameworks/tfjs/targets/op_kernels.hpp"
#include "core/frameworks/tfjs/targets/whole_model.hpp"
#include "core/frameworks/tflite/dialect.hpp"
#include "core/resources/data_paths.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"

namespace opscope::tfjs {
namespace {

Remedy upgradeTo(Release release) {
  return Remedy::upgrade(release, fmt::format("Upgrade TensorFlow.js to {} or later.", release.text()));
}

/// The converter freezes variables, inlines calls and strips debug ops, so the loader never meets these.
bool isRemovedByConversion(const Graph& graph, std::string_view op) {
  static const std::vector<std::string_view> kInAnyGraph{"PartitionedCall", "StatefulPartitionedCall", "Assert",
                                                         "CheckNumerics", "PrintV2"};
  static const std::vector<std::string_view> kVariables{"VarHandleOp", "ReadVariableOp", "VariableV2", "Variable",
                                                        "ResourceGather"};
  if (graph.dialect != &tensorflowDialect()) return false;
  // Only a SavedModel brings the values of its variables.
  return std::ranges::count(kInAnyGraph, op) > 0 ||
         (std::ranges::count(kVariables, op) > 0 && graph.fileType == &kSavedModelFile);
}

class BackendAtRelease final : public Target {
 public:
  BackendAtRelease(std::shared_ptr<const ArgumentFacts> arguments, const Variant& variant, Release release)
      : arguments_(std::move(arguments)), variant_(variant), backend_(variant.backend), release_(release) {}

  std::optional<Finding> checkFormat(const Graph& graph) const override {
    if (hasTensorFlowOps(graph)) return startingFault(backend_, release_);
    if (graph.dialect == &keras::dialect()) {
      const std::optional<Finding> ofFile = checkLayersFile(graph, layersTarget());
      const std::optional<Finding> ofBackend = startingFault(backend_, release_);
      return ofFile && (!ofBackend || verdictOf(ofFile->kind) == Verdict::Fails) ? ofFile : ofBackend;
    }
    Finding finding{
        .kind = FindingKind::UnsupportedFormat,
        .reason = fmt::format("The backends of TensorFlow.js cannot load a {} file.", graph.dialect->name()),
        .remedies = {useOwnRuntime(graph)}};
    if (graph.dialect == &tfliteDialect()) {
      finding.remedies = {"Convert the SavedModel or Keras model that it came from with tensorflowjs_converter.",
                          "Run it with the package tfjs-tflite, and check it against the target tflite."};
    }
    return finding;
  }

  NodeAnswer check(const NodeView& view) const override {
    if (view.graph().dialect == &keras::dialect()) return withPrecision(checkLayer(view, layersTarget()), view);
    const std::string& op = view.node().op;
    const bool isLibraryCall = view.graph().dialect->isLibraryCode() && !facts().graphOps.contains(op);
    if (isLibraryCall) return checkKernel(op);
    if (!facts().knowsOp(op, release_))
      return isRemovedByConversion(view.graph(), op) ? NodeAnswer{} : NodeAnswer{.findings = {unknownOp(view)}};
    NodeAnswer answer{.kernels = kernelsOf(view)};
    if (!handsOnList(view)) addFindings(answer, op, &view);
    addExecutorFaults(answer, view, release_, name());
    return withPrecision(std::move(answer), view);
  }

  NodeAnswer checkKernel(std::string_view kernel) const override {
    NodeAnswer answer{.kernels = {std::string(kernel)}};
    addFindings(answer, std::string(kernel), nullptr);
    if (std::optional<Finding> fault = startingFault(backend_, release_)) answer.findings.push_back(std::move(*fault));
    return answer;
  }

  std::vector<std::string> summarize(const Subject& subject, const std::vector<NodeAnswer>& answers) const override {
    std::vector<std::string> notes = hostNotes(backend_);
    if (!arguments_->survey.anchors.contains(backend_))
      notes.push_back(fmt::format("The facts about {} are read from its source. It was not surveyed.", backend_));
    std::ranges::move(dataNotes(subject, answers, variant_.name(), release_), std::back_inserter(notes));
    if (variant_.isFloat16) {
      notes.emplace_back(
          "With float16 textures every value keeps about three digits, and none may exceed 65504. Only a run on a real "
          "input shows whether the model bears that.");
    }
    if (backend_ == "webgpu" && release_ < Release{{4, 6, 0}}) {
      notes.emplace_back(
          "Before 4.6.0 the webgpu package was numbered 0.0.1-alpha.N. This is its source at that release of "
          "TensorFlow.js.");
    }
    return notes;
  }

 private:
  static const Facts& facts() { return tfjsFacts(); }
  bool has(std::string_view kernel) const { return facts().hasKernel(backend_, kernel, release_); }
  bool isOnGpu() const { return backend_ == "webgl" || backend_ == "webgpu"; }
  std::string name() const { return fmt::format("tfjs-{}@{}", variant_.name(), release_.text()); }

  LayersTarget layersTarget() const { return {*this, name(), backend_, release_}; }

  /// Adds what follows from how a GPU keeps numbers.
  NodeAnswer withPrecision(NodeAnswer answer, const NodeView& view) const {
    if (variant_.isFloat16 && !answer.kernels.empty()) {
      if (std::optional<Finding> finding = float16Finding(view)) answer.findings.push_back(std::move(*finding));
    } else if (isOnGpu()) {
      if (std::optional<Finding> finding = largeIntegerFinding(view)) answer.findings.push_back(std::move(*finding));
    }
    return answer;
  }

  template <typename Test>
  std::optional<Release> firstLaterRelease(const Test& test) const {
    const std::vector<Release>& releases = facts().releases;
    const auto found = std::find_if(std::ranges::upper_bound(releases, release_), releases.end(), test);
    return found == releases.end() ? std::nullopt : std::optional(*found);
  }

  void suggestBackends(Finding& finding, const ArgumentCheck& call) const {
    std::vector<std::string> others;
    for (const std::string& backend : facts().backends) {
      if (backend != backend_ && !startingFault(backend, release_) && call.runsOn({backend}, release_))
        others.push_back(backend);
    }
    if (others.empty()) return;
    std::vector<std::string> targets(others.size());
    std::ranges::transform(others, targets.begin(), [this](const std::string& other) {
      return fmt::format("tfjs-{}@{}", other, release_.text());
    });
    finding.remedies.push_back(Remedy::useRuntime(
        std::move(targets),
        fmt::format("Use another backend. At {} these have the kernel{}: {}.", release_.text(),
                    finding.cause.empty() ? "" : ", and are not known to have this fault", joined(others))));
  }

  Remedy rewriteRemedy() const { return Remedy::fix(name(), {"Try a rewrite of the model: "}); }

  /// `view` is null for a library's own call, whose arguments we do not know.
  void addFindings(NodeAnswer& answer, const std::string& op, const NodeView* view) const {
    const ArgumentCheck call(*arguments_, view, answer.kernels);
    for (const std::string& kernel : answer.kernels) {
      if (!has(kernel)) answer.findings.push_back(missingKernel(op, kernel, view != nullptr));
    }
    if (answer.findings.empty()) {
      answer.findings = call.findingsOn(variant_, release_);
      for (Finding& finding : answer.findings) completeFault(finding, op, call, view != nullptr);
    }
    for (Finding& finding : answer.findings) {
      suggestBackends(finding, call);
      answer.evidence = std::max(answer.evidence, finding.evidence);
    }
  }

  void completeFault(Finding& finding, const std::string& op, const ArgumentCheck& call, bool isInGraph) const {
    finding.op = op;
    if (finding.kind != FindingKind::Unverified)
      finding.fixedIn = firstLaterRelease([&](Release later) { return call.runsOn(variant_, later); });
    if (finding.fixedIn) finding.remedies.insert(finding.remedies.begin(), upgradeTo(*finding.fixedIn));
    if (!isInGraph) return;
    finding.origin = originOf(op);
    if (finding.kind != FindingKind::Unverified) finding.remedies.push_back(rewriteRemedy());
  }

  Finding unknownOp(const NodeView& view) const {
    const std::string& op = view.node().op;
    Finding finding{.kind = FindingKind::UnknownOp,
                    .op = op,
                    .fixedIn = firstLaterRelease([&](Release later) { return facts().knowsOp(op, later); }),
                    .origin = originOf(op)};
    if (!finding.fixedIn) {
      finding.reason = fmt::format("No known release of TensorFlow.js can load the op {}, on any backend.", op);
      const bool isKernel = facts().kernels.at("cpu").contains(op);
      finding.remedies = remediesForUnknownOp(op, isKernel);
      return finding;
    }
    finding.reason = fmt::format("The model loader of TensorFlow.js {} does not know the op {}. It learns it in {}.",
                                 release_.text(), op, finding.fixedIn->text());
    const std::vector<std::string> kernels = kernelsOf(view);
    finding.fixedIn = firstLaterRelease([&](Release later) {
      return facts().knowsOp(op, later) && std::ranges::all_of(kernels, [&](const std::string& kernel) {
               return facts().hasKernel(backend_, kernel, later);
             });
    });
    if (finding.fixedIn) finding.remedies.push_back(upgradeTo(*finding.fixedIn));
    finding.remedies.push_back(rewriteRemedy());
    finding.remedies.emplace_back("Write the op in JavaScript, and add it with tf.registerOp().");
    return finding;
  }

  Finding missingKernel(const std::string& op, const std::string& kernel, bool isInGraph) const {
    Finding finding{
        .kind = FindingKind::MissingKernel,
        .op = op,
        .kernel = kernel,
        .fixedIn = firstLaterRelease([&](Release later) { return facts().hasKernel(backend_, kernel, later); }),
        .origin = isInGraph ? originOf(op) : ""};
    finding.reason = fmt::format(
        "The {} backend has no kernel {} in {}. {}", backend_, kernel, release_.text(),
        finding.fixedIn ? fmt::format("It arrives in {}.", finding.fixedIn->text()) : "No later known release has it.");
    if (finding.fixedIn) finding.remedies.push_back(upgradeTo(*finding.fixedIn));
    finding.remedies.push_back(
        isInGraph ? rewriteRemedy() : Remedy("Write the kernel in JavaScript, and add it with tf.registerKernel()."));
    return finding;
  }

  std::shared_ptr<const ArgumentFacts> arguments_;
  Variant variant_;
  std::string backend_;
  Release release_;
};

class BackendFamily final : public TargetFamily {
 public:
  BackendFamily(std::shared_ptr<const ArgumentFacts> arguments, Variant variant)
      : arguments_(std::move(arguments)), variant_(std::move(variant)) {}

  std::string name() const override { return "tfjs-" + variant_.name(); }
  std::vector<Release> releases() const override { return tfjsFacts().releases; }
  std::shared_ptr<const Target> at(Release release) const override {
    return std::make_shared<const BackendAtRelease>(arguments_, variant_, release);
  }

  std::string product() const override { return "TensorFlow.js"; }
  std::string shortName() const override { return variant_.name(); }
  const Dialect* dialect() const override { return &tfjsDialect(); }
  const Runtime* runtime() const override { return &runtimeOf(variant_.name()); }
  /// Those of float16 are listed under WebGL.
  const Presence* kernels() const override {
    return variant_.isFloat16 ? nullptr : &tfjsFacts().kernels.at(variant_.backend);
  }
  const KernelStandIns* standIns() const override { return &kernelsScript(); }

  /// The backend's own package decides which kernels there are.
  std::vector<std::string> packages() const override {
    if (variant_.backend == "tensorflow")
      return {"@tensorflow/tfjs-node", "@tensorflow/tfjs-node-gpu", "@tensorflow/tfjs", "@tensorflow/tfjs-core"};
    return {"@tensorflow/tfjs-backend-" + variant_.backend, "@tensorflow/tfjs", "@tensorflow/tfjs-core",
            "@tensorflow/tfjs-node"};
  }

 private:
  std::shared_ptr<const ArgumentFacts> arguments_;
  Variant variant_;
};

}  // namespace

const TargetFamilies& targetFamilies() {
  static const TargetFamilies kFamilies = [] {
    const std::string folder = dataPath("targets");
    const auto arguments = std::make_shared<const ArgumentFacts>(ArgumentFacts{loadFaults(folder), loadSurvey(folder)});
    TargetFamilies families;
    for (const std::string& backend : tfjsFacts().backends) {
      families.push_back(std::make_shared<const BackendFamily>(arguments, Variant{backend}));
      if (backend == "webgl")
        families.push_back(std::make_shared<const BackendFamily>(arguments, Variant{backend, true}));
    }
    return families;
  }();
  return kFamilies;
}

}  // namespace opscope::tfjs
