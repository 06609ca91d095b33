#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "core/frameworks/tflite/dialect.hpp"
#include "core/frameworks/tflite/targets/families.hpp"
#include "core/frameworks/tflite/targets/kernel_form.hpp"
#include "core/frameworks/tflite/targets/partitions.hpp"
#include "core/resources/fact_file.hpp"
#include "core/tensor/text.hpp"

namespace opscope::tflite {
namespace {

constexpr size_t kMostListed = 12;

using Names = std::set<std::string>;

/// The conditions on an op that we know of. A delegate has more.
struct Limits {
  Names types;             ///< of all that the run computes; empty for any
  Names refusedTypes;      ///< of the first output
  Names inputTypes;        ///< of the first input; empty for any
  std::set<size_t> ranks;  ///< of the first input; empty for any
  std::optional<size_t> highestRank;
  std::optional<int32_t> newestVersion;
  bool takesOneComputedOperand = false;
  Names zeroOptions;
};

std::map<std::string, Limits> limitsByOp(const nlohmann::json& facts) {
  std::map<std::string, Limits> ops;
  Limits common{.types = facts.value("types", Names{}), .refusedTypes = facts.value("refusedTypes", Names{})};
  if (facts.contains("highestRank")) common.highestRank = facts["highestRank"].get<size_t>();
  for (const nlohmann::json& op : facts.at("ops")) ops[op.get<std::string>()] = common;
  for (const auto& [version, names] : facts.value("newestVersions", std::map<std::string, Names>{})) {
    for (const std::string& op : names) ops.at(op).newestVersion = std::stoi(version);
  }
  for (const std::string& op : facts.value("withOneComputedOperand", Names{}))
    ops.at(op).takesOneComputedOperand = true;
  for (const auto& [op, entry] : facts.at("limits").items()) {
    Limits& limits = ops.at(op);
    limits.types.merge(entry.value("moreTypes", Names{}));
    limits.inputTypes = entry.value("inputTypes", Names{});
    limits.ranks = entry.value("ranks", std::set<size_t>{});
    limits.zeroOptions = entry.value("zeroOptions", Names{});
  }
  return ops;
}

std::string breachOfTensor(const Limits& limits, const NodeView& view, TensorRef tensor) {
  const DeclaredTensor& declared = view.graph().node(tensor.node).outputs.at(tensor.port);
  const PartialShape& shape = declared.shape ? declared.shape : view.subject.factOf(tensor).knownShape();
  if (limits.highestRank && shape && shape->size() > *limits.highestRank)
    return fmt::format("on a tensor of rank {}", shape->size());
  const std::string type(dtypeName(declared.dtype));
  const bool isRefused = !limits.types.empty() && !limits.types.contains(type) && isComputed(view.graph(), tensor);
  return isRefused ? "on " + type : "";
}

std::string breachOfTensors(const Limits& limits, const NodeView& view) {
  std::vector<TensorRef> tensors = view.node().inputs;
  std::erase(tensors, TensorRef{});
  const auto computed = std::ranges::count_if(tensors, [&](TensorRef one) { return isComputed(view.graph(), one); });
  if (limits.takesOneComputedOperand && computed > 1) return "with sizes or axes that the run computes";
  for (int32_t port = 0; port < std::ssize(view.node().outputs); ++port) tensors.push_back({view.id, port});
  for (const TensorRef tensor : tensors) {
    if (std::string breach = breachOfTensor(limits, view, tensor); !breach.empty()) return breach;
  }
  return {};
}

/// Words that follow the op's name, or none where the node keeps within the limits.
std::string breachOf(const Limits& limits, const NodeView& view) {
  if (limits.newestVersion && view.node().version > *limits.newestVersion)
    return fmt::format("beyond version {}", *limits.newestVersion);
  const Fact& input = view.input(0);
  const std::string inputType(dtypeName(input.dtype));
  const std::string outputType(dtypeName(view.output().dtype));
  if (limits.refusedTypes.contains(outputType)) return "on " + outputType;
  if (!limits.inputTypes.empty() && input.dtype != DType::Unknown && !limits.inputTypes.contains(inputType))
    return "on " + inputType;
  if (!limits.ranks.empty() && input.shape && !limits.ranks.contains(input.shape->size()))
    return fmt::format("on a tensor of rank {}", input.shape->size());
  for (const std::string& option : limits.zeroOptions) {
    if (view.node().intOr(option, 0) != 0) return "with " + option;
  }
  return breachOfTensors(limits, view);
}

/// Whether the size of a result depends on the values of the operands, and not only on their shapes.
bool makesDynamicTensor(const NodeView& view) {
  const Node& node = view.node();
  if (node.isCustom || node.function != kMainGraph || !view.subject.problems[view.id].empty()) return false;
  const auto hasShape = [&](TensorRef input) { return !input || view.subject.factOf(input).shape; };
  const auto isOpen = [](const Fact& fact) { return elementSize(fact.dtype) != 0 && !fact.shape; };
  return std::ranges::all_of(node.inputs, hasShape) && std::ranges::any_of(view.subject.facts[view.id], isOpen);
}

size_t delegatedSize(const Partition& partition) { return partition.isDelegated ? partition.nodes.size() : 0; }

/// A decoding tail can have more ops than the network, so it is told by having no layers with weights.
std::optional<size_t> lastWithLayers(const Graph& graph, const std::vector<Partition>& partitions) {
  static const std::set<std::string> kLayers{"BATCH_MATMUL", "CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED",
                                             "TRANSPOSE_CONV"};
  const auto isLayer = [&](NodeId id) { return kLayers.contains(graph.node(id).op); };
  for (size_t turn = partitions.size(); turn > 0; --turn) {
    if (std::ranges::any_of(partitions[turn - 1].nodes, isLayer)) return turn - 1;
  }
  return std::nullopt;
}

/// A tensor's name may hold semicolons, or anything else.
std::string shellWord(std::string_view name) {
  std::string word = "'";
  for (const char letter : name) word += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
  return word + "'";
}

std::string cutAdvice(const Graph& graph, const std::vector<Partition>& partitions, size_t last) {
  size_t tail = 0;
  for (size_t turn = last + 1; turn < partitions.size(); ++turn) tail += partitions[turn].nodes.size();
  std::vector<std::string> names;
  for (const TensorRef tensor : tensorsLeaving(graph, partitions, last)) names.push_back(tensorName(graph, tensor));
  std::string options;
  for (const std::string& name : names) options += " --output " + shellWord(name);
  const std::string command = names.size() > kMostListed
                                  ? ""
                                  : fmt::format(" This does it: `opscope-cli cut MODEL{} --out cut.tflite`.", options);
  return fmt::format(
      "The tail after the main layers has {} of the ops. If it only decodes results, cut it off and decode in "
      "the app. The outputs are then: {}.{}",
      tail, abridged(names, kMostListed), command);
}

class Delegate : public Target {
 public:
  Delegate(const nlohmann::json& facts, std::shared_ptr<const Target> runtime)
      : title_(facts.at("title")),
        takesOnePartition_(facts.at("takesOnePartition")),
        needsStaticSizes_(facts.value("needsStaticSizes", false)),
        ops_(limitsByOp(facts)),
        runtime_(std::move(runtime)) {}

  std::optional<Finding> checkFormat(const Graph& graph) const override { return runtime_->checkFormat(graph); }

  NodeAnswer check(const NodeView& view) const override {
    NodeAnswer answer = runtime_->check(view);
    if (answer.kernels.empty()) return answer;
    const std::string& op = view.node().op;
    const auto known = ops_.find(op);
    const std::string breach = known == ops_.end() ? "at all" : breachOf(known->second, view);
    if (needsStaticSizes_ && makesDynamicTensor(view)) answer.findings.push_back(dynamicTensor(op));
    if (breach.empty()) {
      // The delegate brings the kernel.
      std::erase_if(answer.findings, [](const Finding& finding) { return finding.cause == kCustomOpCause; });
      return answer;
    }
    answer.findings.push_back(
        {.kind = FindingKind::NotDelegated,
         .op = op,
         .kernel = op,
         .reason = fmt::format("The {} does not take {} {}, so it falls to TFLite's CPU kernels.", title_, op, breach),
         .remedies = {cutBeforeDecoding(), "Express it with ops that the delegate takes, and convert again."}});
    return answer;
  }

  std::vector<std::string> summarize(const Subject& subject, const std::vector<NodeAnswer>& answers) const override {
    const std::vector<Partition> partitions = partitionsOf(subject, answers);
    if (partitions.empty()) return {};
    std::vector<std::string> notes{overviewOf(partitions)};
    const auto largest = std::ranges::max_element(partitions, {}, delegatedSize);
    if (takesOnePartition_ && std::ranges::count(partitions, true, &Partition::isDelegated) > 1) {
      notes.push_back(fmt::format(
          "By default the {} takes only its largest partition, with {} of the ops. The rest run on the CPU.", title_,
          largest->nodes.size()));
    }
    const size_t last = lastWithLayers(*subject.graph, partitions).value_or(largest - partitions.begin());
    if (largest->isDelegated && last + 1 < partitions.size())
      notes.push_back(cutAdvice(*subject.graph, partitions, last));
    notes.emplace_back(
        "A list of names cannot prove support. Types, shapes, options, the device and an older release can each send "
        "more ops to the CPU.");
    return notes;
  }

 private:
  Finding dynamicTensor(const std::string& op) const {
    return {.kind = FindingKind::UnsupportedArguments,
            .op = op,
            .kernel = op,
            .cause = "dynamic-tensor",
            .reason = fmt::format("The size of this op's result depends on the data. The {} takes only graphs whose "
                                  "tensors are all static-sized, so applying it fails.",
                                  title_),
            .remedies = {Remedy::of(Remedy::Kind::Cut, "Cut the model before this op, and do its work in the app."),
                         "Run the model without the delegate."}};
  }

  std::string overviewOf(const std::vector<Partition>& partitions) const {
    size_t all = 0;
    size_t delegated = 0;
    std::vector<std::string> turns;
    turns.reserve(partitions.size());
    for (const Partition& partition : partitions) {
      all += partition.nodes.size();
      delegated += delegatedSize(partition);
      turns.push_back(fmt::format("{} {}", partition.isDelegated ? "delegate" : "CPU", partition.nodes.size()));
    }
    return fmt::format("The {} can take at most {} of {} ops. Partitions, in order: {}.", title_, delegated, all,
                       abridged(turns, kMostListed));
  }

  std::string title_;
  bool takesOnePartition_;
  bool needsStaticSizes_;
  std::map<std::string, Limits> ops_;
  std::shared_ptr<const Target> runtime_;
};

class DelegateFamily : public TargetFamily {
 public:
  DelegateFamily(std::string name, std::shared_ptr<const Target> target)
      : name_(std::move(name)), target_(std::move(target)) {}
  std::string name() const override { return name_; }
  const Dialect* dialect() const override { return &tfliteDialect(); }
  std::vector<Release> releases() const override { return {}; }
  std::shared_ptr<const Target> at(Release /*release*/) const override { return target_; }

 private:
  std::string name_;
  std::shared_ptr<const Target> target_;
};

}  // namespace

Remedy cutBeforeDecoding() {
  return Remedy::of(Remedy::Kind::Cut,
                    "If it is part of decoding the results, cut the model before it and decode in the app.");
}

TargetFamilies delegateFamilies(const std::string& folder, const std::shared_ptr<const Target>& runtime) {
  const nlohmann::json file = readFactFile(folder + "/tflite/delegates.json");
  TargetFamilies families;
  for (const auto& [name, facts] : file.items())
    families.push_back(std::make_shared<DelegateFamily>(name, std::make_shared<Delegate>(facts, runtime)));
  return families;
}

}  // namespace opscope::tflite
