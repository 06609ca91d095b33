#include "core/frameworks/tensorflow/targets/families.hpp"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "core/frameworks/tensorflow/dialect.hpp"
#include "core/frameworks/tensorflow/targets/op_sorts.hpp"
#include "core/resources/fact_file.hpp"
#include "core/tensor/text.hpp"

namespace opscope::tensorflow {
namespace {

using Names = std::set<std::string>;

constexpr size_t kMostListed = 6;
constexpr std::string_view kOldBatchNorm = "BatchNormWithGlobalNormalization";

Remedy foldBatchNorm() {
  return Remedy::of(Remedy::Kind::Fix, "Fold the batch norm into the weights and bias of the convolution before it.");
}

Remedy tryIt() {
  return Remedy::of(Remedy::Kind::Try, "Load the graph on the real runtime: it names any op that it lacks.");
}

/// By op, then by type attribute: the types that have a kernel. An attribute that is not listed may have any.
using MobileKernels = std::map<std::string, std::map<std::string, Names>>;

struct Facts {
  std::vector<Release> releases;  ///< the registry is that of the last
  Names ops;
  Names withoutCpuKernel;
  Names tfjsOps;
  std::map<std::string, int32_t> retiredAt;  ///< the first GraphDef version that may not use the op
  MobileKernels earlyMobile;                 ///< of 2016
  MobileKernels lastMobile;                  ///< of 1.15
  Names imageCodecs;
};

MobileKernels mobileKernels(const nlohmann::json& groups) {
  MobileKernels kernels;
  for (const nlohmann::json& group : groups) {
    for (const nlohmann::json& op : group.at("ops")) group.at("types").get_to(kernels[op.get<std::string>()]);
  }
  return kernels;
}

/// opscope reads a quantised type as its plain one, and only ops of these names take it for certain.
bool hasType(const Names& types, const std::string& op, const std::string& type) {
  return types.contains(type) || (op.find("uantiz") != std::string::npos && types.contains('q' + type));
}

/// "int32 as T", where the op's kernels lack that. A type other than T is left out of a file only at its default.
std::string lackingType(const std::map<std::string, Names>& kernel, const Node& node) {
  for (const auto& [attribute, types] : kernel) {
    const DType dtype = node.typeOr(attribute, attribute == "T" ? DType::Float32 : DType::Unknown);
    const std::string type = dtype == DType::List ? "variant" : std::string(dtypeName(dtype));
    if (dtype != DType::Unknown && !hasType(types, node.op, type)) return fmt::format("{} as {}", type, attribute);
  }
  return {};
}

Facts loadFacts(const std::string& folder) {
  const nlohmann::json registry = readFactFile(folder + "/tensorflow/registry.json");
  const nlohmann::json mobile = readFactFile(folder + "/tensorflow/mobile.json");
  Facts facts{.ops = registry.at("ops"),
              .withoutCpuKernel = registry.at("withoutCpuKernel"),
              .tfjsOps = registry.at("tfjsOps"),
              .retiredAt = registry.at("retiredAt"),
              .earlyMobile = mobileKernels(mobile.at("early")),
              .lastMobile = mobileKernels(mobile.at("last")),
              .imageCodecs = mobile.at("imageCodecs")};
  for (const nlohmann::json& text : registry.at("releases"))
    facts.releases.push_back(Release::parse(text.get<std::string>()).value_or(Release{}));
  return facts;
}

Finding unknownOp(const Facts& facts, const std::string& op) {
  if (facts.tfjsOps.contains(op)) {
    return {.kind = FindingKind::UnknownOp,
            .reason = "This op is TensorFlow.js's own, and TensorFlow does not know it.",
            .remedies = {"Use the model as it was before tensorflowjs_converter.",
                         "Write the op out as the TensorFlow ops that it stands for."}};
  }
  return {.kind = FindingKind::UnknownOp,
          .reason = fmt::format("TensorFlow {} does not register this op. It is a custom op, or comes from an add-on, "
                                "from tf.contrib or from a newer release.",
                                facts.releases.back().text()),
          .remedies = {"Import the package that defines it, or call tf.load_op_library, before loading the graph.",
                       Remedy::of(Remedy::Kind::Cut, "Cut the op off the graph.")}};
}

Finding retiredOp(const std::string& op, int32_t retiredAt, int32_t producer) {
  return {.kind = FindingKind::RetiredOp,
          .reason = fmt::format("{} was retired at GraphDef version {}, and this graph's producer version is {}.", op,
                                retiredAt, producer),
          .remedies = {op == kOldBatchNorm ? foldBatchNorm() : "Export the model again with the op's successor.",
                       fmt::format("If a tool raised the version when it saved an old graph again, use the original "
                                   "file, whose producer version is below {}.",
                                   retiredAt)}};
}

/// What every build of TensorFlow checks. A subclass says which kernels its build has.
class Build : public Target {
 public:
  explicit Build(std::shared_ptr<const Facts> facts) : facts_(std::move(facts)) {}

  std::optional<Finding> checkFormat(const Graph& graph) const override {
    if (graph.dialect == &tensorflowDialect()) return std::nullopt;
    Finding finding{.kind = FindingKind::UnsupportedFormat,
                    .reason = fmt::format("TensorFlow's graph loader cannot read this format: {}.", graph.formatName()),
                    .remedies = {"Use the SavedModel or frozen graph that it was converted from."}};
    finding.remedies.push_back(hasTensorFlowOps(graph)
                                   ? Remedy("Convert it back with the third-party package tfjs-graph-converter: "
                                            "`tfjs_graph_converter DIR frozen.pb`")
                                   : useOwnRuntime(graph));
    return finding;
  }

  NodeAnswer check(const NodeView& view) const override {
    const Node& node = view.node();
    if (node.isConstant() || node.isPlaceholder() || view.graph().function(node.op) != nullptr) return {};
    NodeAnswer answer{.kernels = {node.op}};
    std::optional<Finding> finding = checkOp(view.graph(), node.op);
    if (!finding) finding = checkBuild(view);
    if (finding) {
      finding->op = finding->kernel = node.op;
      answer.findings.push_back(std::move(*finding));
    }
    return answer;
  }

  std::vector<std::string> summarize(const Subject& subject,
                                     const std::vector<NodeAnswer>& /*answers*/) const override {
    const Graph& graph = *subject.graph;
    std::map<std::string, bool> isNeededByOp;
    for (size_t id = 0; id < graph.nodes.size(); ++id) {
      bool& isNeeded = isNeededByOp[graph.nodes[id].op];
      isNeeded = isNeeded || subject.isNeeded[id];
    }
    std::vector<std::string> notes;
    std::vector<std::string> idle;
    for (const auto& [op, isNeeded] : isNeededByOp) {
      if (graph.function(op) != nullptr) continue;
      if (checkOp(graph, op)) {
        if (!isNeeded) idle.push_back(op);
      } else if (const auto retired = facts_->retiredAt.find(op); retired != facts_->retiredAt.end()) {
        notes.push_back(fmt::format("{} is accepted only while the graph's producer version, now {}, stays below {}.",
                                    op, graph.producerVersion, retired->second));
      }
    }
    if (!idle.empty()) {
      notes.push_back(fmt::format(
          "The outputs do not need these unknown or retired ops, but they can stop the file from loading: {}.",
          abridged(idle, kMostListed)));
    }
    return notes;
  }

 protected:
  const Facts& facts() const { return *facts_; }

 private:
  virtual std::optional<Finding> checkBuild(const NodeView& view) const = 0;

  std::optional<Finding> checkOp(const Graph& graph, const std::string& op) const {
    if (!facts_->ops.contains(op) && !facts_->withoutCpuKernel.contains(op)) return unknownOp(*facts_, op);
    const auto retired = facts_->retiredAt.find(op);
    if (retired == facts_->retiredAt.end() || graph.producerVersion < retired->second) return std::nullopt;
    return retiredOp(op, retired->second, graph.producerVersion);
  }

  std::shared_ptr<const Facts> facts_;
};

class Desktop : public Build {
 public:
  Desktop(std::shared_ptr<const Facts> facts, Release release) : Build(std::move(facts)), release_(release) {}

 private:
  std::optional<Finding> checkBuild(const NodeView& view) const override {
    const Node& node = view.node();
    if (facts().withoutCpuKernel.contains(node.op)) {
      return Finding{.kind = FindingKind::Unverified,
                     .reason =
                         "TensorFlow knows this op but has no CPU kernel for it. It runs only on another device, "
                         "or where TensorFlow rewrites it.",
                     .remedies = {tryIt()}};
    }
    const bool isOld = facts().lastMobile.contains(node.op) || facts().imageCodecs.contains(node.op);
    if (isOld || release_ == facts().releases.back()) return std::nullopt;
    return Finding{.kind = FindingKind::Unverified,
                   .reason = fmt::format("TensorFlow {} has this op, but opscope does not know when it arrived.",
                                         facts().releases.back().text()),
                   .remedies = {tryIt()}};
  }

  Release release_;
};

class Mobile : public Build {
 public:
  using Build::Build;

  std::optional<Finding> checkFormat(const Graph& graph) const override {
    if (graph.dialect != &tensorflowDialect() || graph.fileType == &kGraphDefFile) return Build::checkFormat(graph);
    return Finding{
        .kind = FindingKind::UnsupportedFormat,
        .reason = fmt::format("The mobile build loads a frozen GraphDef, and this is a {}.", graph.formatName()),
        .remedies = {"Freeze it: `python -m tensorflow.python.tools.freeze_graph --input_saved_model_dir=DIR "
                     "--output_node_names=OUTPUTS --output_graph=frozen.pb`"}};
  }

 private:
  std::optional<Finding> checkBuild(const NodeView& view) const override {
    const Node& node = view.node();
    if (node.op == kOldBatchNorm) {
      return Finding{.reason = "Early Android builds do not link this kernel, though later ones do.",
                     .remedies = {foldBatchNorm(), "Use a later build of the library."}};
    }
    if (facts().imageCodecs.contains(node.op)) {
      return Finding{
          .reason = "TensorFlow 1's mobile build links no image codecs.",
          .remedies = {node.op.starts_with("Decode")
                           ? cutOffDecoder(view.graph(), view.id)
                           : Remedy::of(Remedy::Kind::Cut,
                                        "Cut the codec off the graph, and let the app handle the image file.")}};
    }
    const std::optional<Finding> early = checkKernels(facts().earlyMobile, node);
    std::optional<Finding> last = checkKernels(facts().lastMobile, node);
    if (early.has_value() == last.has_value()) return last;
    Finding finding = early.value_or(last.value_or(Finding{}));
    finding.kind = FindingKind::Unverified;
    finding.reason =
        fmt::format("The mobile build of {} lacks this kernel{}, and that of {} has it.", early ? "2016" : "1.15",
                    finding.cause.empty() ? "" : " for " + finding.cause, early ? "1.15" : "2016");
    finding.remedies.emplace(finding.remedies.begin(), tryIt());
    return finding;
  }

  static std::optional<Finding> checkKernels(const MobileKernels& kernels, const Node& node) {
    const auto kernel = kernels.find(node.op);
    if (kernel == kernels.end()) {
      return Finding{.reason = "TensorFlow 1's mobile build does not link this kernel.",
                     .remedies = {Remedy::of(Remedy::Kind::Cut, "Cut the op off the graph."),
                                  Remedy::of(Remedy::Kind::Fix, "Express it with other ops."),
                                  "Build the library yourself, with the kernel's source file added."}};
    }
    const std::string lacking = lackingType(kernel->second, node);
    if (lacking.empty()) return std::nullopt;
    return Finding{.kind = FindingKind::UnsupportedArguments,
                   .cause = lacking,
                   .reason = fmt::format("By default the mobile build keeps few types of each kernel, and of most "
                                         "element-wise ones only the first. It has no {} with {}.",
                                         node.op, lacking),
                   .remedies = {"Build the library with -D__ANDROID_TYPES_FULL__, which keeps more types.",
                                "Export the model with another type there: as a rule float32."}};
  }
};

class Family : public TargetFamily {
 public:
  Family(std::shared_ptr<const Facts> facts, bool isMobile) : facts_(std::move(facts)), isMobile_(isMobile) {}
  std::string name() const override { return isMobile_ ? "tensorflow-mobile" : "tensorflow"; }
  std::string shortName() const override { return isMobile_ ? "TF-mobile" : "TF"; }
  const Dialect* dialect() const override { return &tensorflowDialect(); }
  std::vector<Release> releases() const override { return isMobile_ ? std::vector<Release>{} : facts_->releases; }
  std::shared_ptr<const Target> at(Release release) const override {
    if (isMobile_) return std::make_shared<Mobile>(facts_);
    return std::make_shared<Desktop>(facts_, release);
  }

 private:
  std::shared_ptr<const Facts> facts_;
  bool isMobile_;
};

}  // namespace

TargetFamilies families(const std::string& folder) {
  const auto facts = std::make_shared<const Facts>(loadFacts(folder));
  return {std::make_shared<Family>(facts, false), std::make_shared<Family>(facts, true)};
}

}  // namespace opscope::tensorflow
