#include <fmt/format.h>

#include <algorithm>

#include "core/frameworks/tensorflow/dialect.hpp"
#include "core/frameworks/tflite/dialect.hpp"
#include "core/frameworks/tflite/formats/file_part.hpp"
#include "core/frameworks/tflite/targets/families.hpp"
#include "core/frameworks/tflite/targets/interpreter_facts.hpp"
#include "core/graph/reach.hpp"
#include "core/resources/data_paths.hpp"
#include "core/tensor/text.hpp"

namespace opscope::tflite {
namespace {

constexpr std::string_view kFlexPrefix = "Flex";
/// From 2.0 up to here, a number could also be meant as a release of LiteRT.
constexpr Release kLastSharedNumber{{2, 5, 0}};
/// The oldest release that was seen to hold a tensor's quantisation against its shape. 1.14 does not.
constexpr Release kChecksQuantizedAxis{{2, 4, 0}};

Remedy tryIt() {
  return Remedy::of(Remedy::Kind::Try,
                    "Run the model on that release, and compare its outputs with those of `opscope-cli run`.",
                    "Run the model on that release, and compare its outputs with ours.");
}

std::string conversionOf(const Graph& graph) {
  if (graph.dialect != &tensorflowDialect()) {
    return "Convert the SavedModel or Keras model that it was made from: `tflite_convert --saved_model_dir=DIR "
           "--output_file=model.tflite`";
  }
  if (graph.fileType == &kSavedModelFile)
    return "Convert it: `tflite_convert --saved_model_dir=DIR --output_file=model.tflite`";
  return "Convert the frozen graph: `tflite_convert --enable_v1_converter --graph_def_file=FILE --input_arrays=INPUTS "
         "--output_arrays=OUTPUTS --output_file=model.tflite`";
}

bool lacksQuantizedAxis(const DeclaredTensor& tensor) {
  const int64_t rank = tensor.shape ? std::ssize(*tensor.shape) : 0;
  return tensor.quantization.axis < 0 || (rank > 0 && tensor.quantization.axis >= rank);
}

/// Words that follow "A tensor", or none where the loader takes it.
std::string faultOfQuantization(const DeclaredTensor& tensor) {
  const Quantization& quantization = tensor.quantization;
  if (!quantization) return {};
  if (quantization.zeroPoints.size() != quantization.scales.size()) return "has not one zero point for each scale";
  if (lacksQuantizedAxis(tensor)) return "is quantised along an axis that it does not have";
  if (!tensor.shape || tensor.shape->empty()) return {};
  const int64_t size = (*tensor.shape)[quantization.axis];
  const bool fits = quantization.scales.size() == 1 || size < 0 || size == std::ssize(quantization.scales);
  return fits ? "" : "has neither one scale nor one for each slice";
}

Finding findingOf(Outcome outcome, const KernelForm& form) {
  const std::string what = fmt::format("{} ({})", form.signature, joined({form.traits.begin(), form.traits.end()}));
  Finding finding{.kind = FindingKind::Unverified, .cause = form.text(), .remedies = {tryIt()}};
  if (outcome == Outcome::Untried) {
    finding.reason = fmt::format("{} has not been tried on this runtime, and an op's version is no proof.", what);
  } else if (outcome == Outcome::Mixed) {
    finding.reason = fmt::format("Trials of {} on this release, or on those around it, do not settle it.", what);
  } else {
    const bool threw = outcome == Outcome::Threw;
    finding.kind = threw ? FindingKind::UnsupportedArguments : FindingKind::WrongResult;
    finding.reason = fmt::format("This runtime loads the op's version, but its kernel {} {}.",
                                 threw ? "refuses or crashes on" : "gives wrong values for", what);
    finding.remedies = {"Convert again with the TensorFlow release that matches the runtime, or with other types."};
  }
  return finding;
}

class Interpreter : public Target {
 public:
  Interpreter(std::shared_ptr<const InterpreterFacts> facts, Release release)
      : facts_(std::move(facts)), release_(release) {}

  std::optional<Finding> checkFormat(const Graph& graph) const override {
    if (graph.dialect == &tfliteDialect()) return checkIdleOps(graph);
    return Finding{
        .kind = FindingKind::UnsupportedFormat,
        .reason = fmt::format("TFLite loads only .tflite files, and this model's format is {}.", graph.formatName()),
        .remedies = {conversionOf(graph)}};
  }

  NodeAnswer check(const NodeView& view) const override {
    const Node& node = view.node();
    NodeAnswer answer;
    if (std::optional<Finding> finding = checkTensors(node)) answer.findings.push_back(std::move(*finding));
    if (!isOperator(node)) return answer;
    answer.kernels = {node.op};
    if (std::optional<Finding> finding = node.isCustom ? checkCustom(view) : checkBuiltin(view)) {
      finding->op = finding->kernel = node.op;
      answer.evidence = finding->evidence;
      answer.findings.push_back(std::move(*finding));
    }
    return answer;
  }

  std::vector<std::string> summarize(const Subject& subject, const std::vector<NodeAnswer>& answers) const override {
    std::vector<std::string> notes;
    for (size_t id = 0; id < answers.size() && notes.empty(); ++id) {
      const std::string& op = subject.graph->nodes[id].op;
      if (subject.isNeeded[id] && answers[id].findings.empty() && facts_->xnnpackOps.contains(op))
        notes.push_back(fmt::format("{} runs only through XNNPACK, which is on unless the app turns it off.", op));
    }
    if (release_.numbers[0] == 2 && release_ <= kLastSharedNumber) {
      notes.push_back(
          fmt::format("This is the TFLite of TensorFlow {}. LiteRT numbers its releases differently: for LiteRT.js, "
                      "check litert-wasm or litert-webgpu.",
                      release_.text()));
    }
    return notes;
  }

 private:
  /// The loader looks up every op of the file, those of other signatures too. Needed ones are answered one by one.
  std::optional<Finding> checkIdleOps(const Graph& graph) const {
    std::optional<Finding> idle;
    std::vector<bool> isNeeded;
    for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
      const Node& node = graph.node(id);
      if (!isOperator(node) || node.isCustom) continue;
      std::optional<Finding> finding = facts_->checkVersion(node, release_);
      if (!finding || finding->kind != FindingKind::OpVersion) continue;
      if (isNeeded.empty()) isNeeded = neededNodes(graph, Edges::All);
      if (isNeeded[id]) return std::nullopt;
      finding->nodes = {id};
      finding->reason += " That holds though the outputs do not need the op.";
      if (!idle || finding->fixedIn > idle->fixedIn) idle = std::move(finding);
    }
    return idle;
  }

  std::optional<Finding> checkTensors(const Node& node) const {
    for (const DeclaredTensor& tensor : node.outputs) {
      const std::string fault = faultOfQuantization(tensor);
      if (fault.empty()) continue;
      const bool isChecked = release_ >= kChecksQuantizedAxis;
      const bool isEarlyBias = tensor.dtype == DType::Int32 && lacksQuantizedAxis(tensor);
      if (isEarlyBias && release_ == facts_->releases.front()) continue;
      return Finding{.kind = isChecked ? FindingKind::UnsupportedArguments : FindingKind::Unverified,
                     .op = node.op,
                     .cause = fault,
                     .reason = fmt::format("A tensor {}, so this runtime {} to load the model.", fault,
                                           isChecked ? "refuses" : "may refuse"),
                     .remedies = {"Convert again with a current converter. Some old files give a bias the "
                                  "quantized_dimension 3, where it must be 0."}};
    }
    return std::nullopt;
  }

  std::optional<Finding> checkBuiltin(const NodeView& view) const {
    std::optional<Finding> finding = facts_->checkVersion(view.node(), release_);
    if (!finding) finding = checkKernelOf(view);
    if (finding && verdictOf(finding->kind) == Verdict::Fails) return finding;
    std::optional<Finding> fault = checkFault(view);
    return fault && (!finding || verdictOf(fault->kind) >= verdictOf(finding->kind)) ? fault : finding;
  }

  std::optional<Finding> checkFault(const NodeView& view) const {
    const std::optional<FaultOnNode> found = faultOn(view);
    const Outcome outcome = found ? facts_->outcomeOf(found->fault, release_) : Outcome::Right;
    if (!found || outcome == Outcome::Right || outcome == Outcome::Untried) return std::nullopt;
    Finding finding = found->finding(view.node(), outcome);
    if (finding.kind != FindingKind::Unverified && facts_->wasTried(release_)) finding.evidence = Evidence::Seen;
    return finding;
  }

  /// From the newest release that was tried on, a form that no trial covers is judged by its version alone.
  std::optional<Finding> checkKernelOf(const NodeView& view) const {
    const std::optional<KernelForm> form = kernelFormOf(view);
    if (!form) return std::nullopt;
    const Outcome outcome = facts_->outcomeOf(*form, view.node(), release_);
    // Blockwise weights came without a new version, and 2.19 was seen to refuse some.
    const bool trustsVersion =
        form->traits.contains(kBlockwise) ? release_ > facts_->probed : release_ >= facts_->probed;
    if (outcome == Outcome::Right || (outcome == Outcome::Untried && trustsVersion)) return std::nullopt;
    Finding finding = findingOf(outcome, *form);
    if (finding.kind != FindingKind::Unverified && facts_->wasTried(release_)) finding.evidence = Evidence::Seen;
    const auto mended = std::ranges::find_if(facts_->releases, [&](Release later) {
      return later > release_ && facts_->outcomeOf(*form, view.node(), later) == Outcome::Right;
    });
    if (mended == facts_->releases.end()) return finding;
    finding.fixedIn = *mended;
    finding.remedies.insert(finding.remedies.begin(),
                            Remedy::upgrade(*mended, fmt::format("Use TFLite runtime {} or later.", mended->text())));
    return finding;
  }

  std::optional<Finding> checkCustom(const NodeView& view) const {
    const std::string& op = view.node().op;
    if (facts_->customOps.contains(op)) return checkKernelOf(view);
    if (op.starts_with(kFlexPrefix)) return checkFlex(op);
    Finding finding{.cause = kCustomOpCause,
                    .reason = "This is a custom op. The stock runtime has no kernel for it, so the app must bring one.",
                    .remedies = {"Link the kernel from the library that the model was made for, and register it under "
                                 "this name with the op resolver's AddCustom.",
                                 "Cut the model before the op, and do its work in the app."}};
    if (facts_->laterCustomOps.contains(op) && release_ > facts_->probed) {
      finding.kind = FindingKind::Unverified;
      finding.reason = "LiteRT has this custom op from its release 1.3.0. Which TensorFlow has it is not known.";
    } else if (facts_->xnnpackOps.contains(op)) {
      const std::optional<KernelForm> form = kernelFormOf(view);
      const Outcome outcome = form ? facts_->outcomeOf(*form, view.node(), release_) : Outcome::Untried;
      if (outcome == Outcome::Right) return std::nullopt;
      if (outcome != Outcome::Threw) finding.kind = FindingKind::Unverified;
      finding.reason = fmt::format("Only a delegate has this custom op, and this runtime's default one {} take it.",
                                   outcome == Outcome::Threw ? "does not" : "may not");
      finding.remedies.emplace(finding.remedies.begin(), "Apply the XNNPACK or the GPU delegate of a current runtime.");
    }
    return finding;
  }

  Finding checkFlex(const std::string& op) const {
    Finding finding{.cause = "flex",
                    .reason = "This is a TensorFlow op, which runs only where the app links the Flex delegate.",
                    .remedies = {"Link the Select TF ops library: org.tensorflow:tensorflow-lite-select-tf-ops on "
                                 "Android, TensorFlowLiteSelectTfOps on iOS, or tensorflowlite_flex in C++.",
                                 "Express the op with builtin ops, and convert again without SELECT_TF_OPS."}};
    if (!facts_->flexOps.contains(op.substr(kFlexPrefix.size()))) {
      finding.reason += " It is not on that delegate's list of ops, so the prebuilt mobile library may lack it too.";
      std::swap(finding.remedies.front(), finding.remedies.back());
    }
    return finding;
  }

  std::shared_ptr<const InterpreterFacts> facts_;
  Release release_;
};

class RuntimeFamily : public TargetFamily {
 public:
  explicit RuntimeFamily(const std::string& folder) : facts_(std::make_shared<const InterpreterFacts>(folder)) {}
  std::string name() const override { return "tflite"; }
  const Dialect* dialect() const override { return &tfliteDialect(); }
  std::vector<Release> releases() const override { return facts_->releases; }
  std::shared_ptr<const Target> at(Release release) const override {
    return std::make_shared<Interpreter>(facts_, release);
  }

 private:
  std::shared_ptr<const InterpreterFacts> facts_;
};

}  // namespace

std::shared_ptr<const TargetFamily> runtimeFamily(const std::string& folder) {
  return std::make_shared<RuntimeFamily>(folder);
}

const TargetFamilies& targetFamilies() {
  static const TargetFamilies kFamilies = [] {
    const std::string folder = dataPath("targets");
    const auto interpreter = runtimeFamily(folder);
    const auto newest = interpreter->at(interpreter->releases().back());
    TargetFamilies families = delegateFamilies(folder, newest);
    std::ranges::copy(litertFamilies(folder, newest), std::back_inserter(families));
    families.insert(families.begin(), interpreter);
    return families;
  }();
  return kFamilies;
}

}  // namespace opscope::tflite
