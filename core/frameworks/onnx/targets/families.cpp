#include "core/frameworks/onnx/targets/families.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "core/frameworks/onnx/dialect.hpp"
#include "core/frameworks/onnx/nodes.hpp"
#include "core/frameworks/onnx/targets/checks.hpp"
#include "core/frameworks/onnx/targets/limits.hpp"

namespace opscope::onnx {
namespace {

/// A domain that the model does not import is taken at the runtime's newest version.
std::optional<Finding> checkOp(const Question& question) {
  const Node& node = question.node();
  const auto& limits = question.build.limits().opSets;
  const auto limit = limits.find(domainOf(node.op));
  if (limit == limits.end()) return unknownOp(question, node.version);
  const int64_t opSet = node.version > 0 ? std::min<int64_t>(node.version, limit->second) : limit->second;
  const Schema* schema = survey().schemaOf(node.op, opSet);
  if (schema == nullptr) return unknownOp(question, opSet);
  // The model's opset is too high, which is reported once. The node is not in the form that a lower one would have.
  if (node.version > opSet && schema != survey().schemaOf(node.op, node.version)) return std::nullopt;
  Binding binding;
  if (std::optional<Finding> finding = checkSchema(question, *schema, binding)) return finding;
  std::optional<Finding> finding = checkKernel(question, *schema, opSet, binding);
  return finding ? afterOptimising(question, std::move(*finding)) : std::nullopt;
}

class OrtTarget final : public Target {
 public:
  explicit OrtTarget(Build build) : build_(build) {}

  const Limits& limits() const { return build_.limits(); }

  std::optional<Finding> checkFormat(const Graph& graph) const override {
    if (graph.dialect == &dialect()) return checkLimits(graph, build_);
    return Finding{
        .kind = FindingKind::UnsupportedFormat,
        .reason = fmt::format("ONNX Runtime loads only ONNX files, and this model's format is {}.", graph.formatName()),
        .remedies = {useOwnRuntime(graph)}};
  }

  /// It wants a kernel for every node in the file. Where only a part of the model is asked about, that stands for it.
  bool loads(const NodeView& view) const override {
    const std::vector<bool>& isNeeded = view.subject.isNeeded;
    if (isNeeded[view.id]) return true;
    const auto typed = TypedGraph::of(view.subject);
    const auto isAsked = [&](const Endpoint& output) { return isNeeded[output.tensor.node]; };
    const bool isWhole = std::ranges::all_of(view.graph().outputs, isAsked);
    NodeId id = view.id;
    // A function that calls itself leads round in a circle.
    for (size_t depth = 0; depth < view.graph().functions.size() && !isNeeded[id]; ++depth) {
      const int32_t function = view.graph().node(id).function;
      if (function == kMainGraph || typed->callersOf(function).empty()) break;
      id = typed->callersOf(function).front();
    }
    return isNeeded[id] || (isWhole && typed->isUnused(id));
  }

  NodeAnswer check(const NodeView& view) const override {
    const auto typed = TypedGraph::of(view.subject);
    const Question question{view, *typed, build_};
    const Node& node = view.node();
    NodeAnswer answer;
    std::optional<Finding> finding = checkExternalData(question);
    const bool isOp = !node.isConstant() && !node.isPlaceholder() && !typed->isCall(view.id);
    if (isOp) {
      answer = {.kernels = {node.op}, .evidence = Evidence::Seen};
      finding = checkOp(question);
    }
    if (finding) answer.findings.push_back(std::move(*finding));
    if (isOp && verdictOf(answer.findings) != Verdict::Fails) addFaults(question, answer.findings);
    addEndFaults(question, answer.findings);
    return answer;
  }

  std::vector<std::string> summarize(const Subject& subject, const std::vector<NodeAnswer>&) const override {
    std::vector<std::string> notes;
    if (std::ranges::count(survey().untried, build_.release()) > 0)
      notes.emplace_back("This release was not tried. Its facts are those on which the two around it agree.");
    const auto isExternal = [](const Node& node) { return node.attribute(kExternalFile) != nullptr; };
    if (build_.provider != Provider::Cpu && std::ranges::any_of(subject.graph->nodes, isExternal))
      notes.emplace_back("onnxruntime-web does not look for external data. Pass it in the option externalData.");
    return notes;
  }

 private:
  Build build_;
};

class OrtFamily final : public TargetFamily {
 public:
  explicit OrtFamily(Provider provider) : provider_(provider) {}

  std::string name() const override { return runtime()->name(); }
  std::string product() const override { return "ONNX Runtime"; }
  const Dialect* dialect() const override { return &onnx::dialect(); }
  const Runtime* runtime() const override { return &ortRuntime(provider_); }
  std::vector<std::string> packages() const override {
    return {provider_ == Provider::Cpu ? "onnxruntime-node" : "onnxruntime-web"};
  }

  std::vector<Release> releases() const override {
    std::vector<Release> releases = survey().releases;
    if (provider_ == Provider::WebGpu) std::erase_if(releases, [](Release r) { return r < survey().firstWebGpu; });
    return releases;
  }

  std::shared_ptr<const Target> at(Release release) const override {
    const std::vector<Release>& all = survey().releases;
    return std::make_shared<OrtTarget>(
        Build{provider_, static_cast<size_t>(std::ranges::find(all, release) - all.begin())});
  }

  const Presence* kernels() const override {
    std::call_once(listing_, [this] {
      for (const auto& [op, schemas] : survey().ops) {
        if (std::vector<ReleaseRange> ranges = rangesOf(schemas); !ranges.empty()) kernels_[op] = std::move(ranges);
      }
    });
    return &kernels_;
  }

 private:
  /// For any version of the op, and any types.
  bool runs(const std::vector<Schema>& schemas, size_t release) const {
    const Outcome wanted = provider_ == Provider::WebGpu ? Outcome::RanOnGpu : Outcome::Ran;
    const auto ran = [&](const Form& form) { return form.history->at(provider_, release) == wanted; };
    return std::ranges::any_of(schemas, [&](const Schema& schema) {
      return std::ranges::any_of(schema.forms, [&](const auto& at) { return std::ranges::any_of(at.second, ran); });
    });
  }

  std::vector<ReleaseRange> rangesOf(const std::vector<Schema>& schemas) const {
    std::vector<ReleaseRange> ranges;
    for (size_t index = 0; index < survey().releases.size(); ++index) {
      const bool isOpen = !ranges.empty() && !ranges.back().end;
      if (runs(schemas, index) == isOpen) continue;
      if (isOpen) {
        ranges.back().end = survey().releases[index];
      } else {
        ranges.push_back({survey().releases[index]});
      }
    }
    return ranges;
  }

  Provider provider_;
  mutable std::once_flag listing_;
  mutable Presence kernels_;
};

}  // namespace

const TargetFamilies& targetFamilies() {
  static const TargetFamilies kFamilies{std::make_shared<OrtFamily>(Provider::Cpu),
                                        std::make_shared<OrtFamily>(Provider::Wasm),
                                        std::make_shared<OrtFamily>(Provider::WebGpu)};
  return kFamilies;
}

std::optional<int64_t> highestIrVersion(const Target& target) {
  const auto* ours = dynamic_cast<const OrtTarget*>(&target);
  return ours == nullptr ? std::nullopt : std::optional(ours->limits().irVersion);
}

std::optional<int64_t> highestOpSet(const Target& target, std::string_view domain) {
  const auto* ours = dynamic_cast<const OrtTarget*>(&target);
  if (ours == nullptr || !ours->limits().opSets.contains(domain)) return std::nullopt;
  return ours->limits().opSets.find(domain)->second;
}

}  // namespace opscope::onnx
