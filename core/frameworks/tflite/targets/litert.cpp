#include "core/frameworks/tflite/targets/litert.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "core/frameworks/tflite/dialect.hpp"
#include "core/frameworks/tflite/formats/file_part.hpp"
#include "core/frameworks/tflite/runtime/runtimes.hpp"
#include "core/frameworks/tflite/targets/families.hpp"
#include "core/frameworks/tflite/targets/faults.hpp"
#include "core/resources/fact_file.hpp"
#include "core/tensor/text.hpp"

namespace opscope::tflite {
namespace {

/// Kernels mostly widen lower ranks to this one, and limit those above it.
constexpr size_t kUsualRank = 4;

using Declared = std::vector<const DeclaredTensor*>;

Declared operandsOf(const Graph& graph, const Node& node) {
  Declared operands;
  for (const TensorRef input : node.inputs) {
    if (input) operands.push_back(&graph.node(input.node).outputs.at(input.port));
  }
  return operands;
}

Declared resultsOf(const Node& node) {
  Declared results;
  for (const DeclaredTensor& output : node.outputs) results.push_back(&output);
  return results;
}

std::string typesOf(const Declared& tensors) {
  std::vector<std::string> names;
  for (const DeclaredTensor* tensor : tensors) {
    if (names.empty() || names.back() != dtypeName(tensor->dtype)) names.emplace_back(dtypeName(tensor->dtype));
  }
  return joined(names, ",");
}

/// What the trials of one form showed.
struct Trials {
  int32_t version = 0;  ///< the highest that gave the right values; 0 if none did
  size_t rank = 0;
  bool hadTrouble = false;  ///< some trial threw, or gave other values
  bool leftGpu = false;
};

Finding unverified(const Node& node, std::string cause, std::string reason) {
  return {.kind = FindingKind::Unverified,
          .op = node.op,
          .cause = std::move(cause),
          .reason = std::move(reason),
          .remedies = {Remedy::of(Remedy::Kind::Try, "Try it on the real runtime: check --run.",
                                  "Try it on the real runtime.")}};
}

Finding variableTensor(const Node& node) {
  return {.kind = FindingKind::UnsupportedArguments,
          .op = node.op,
          .cause = "variable-tensor",
          .reason = "LiteRT.js does not load a model with variable tensors, in which fused recurrent ops keep state.",
          .remedies = {"Unroll the recurrent layer, as with unroll=True in Keras, and convert again."},
          .evidence = Evidence::Seen};
}

/// LiteRT.js sizes the model's inputs and outputs by the file alone.
std::optional<Finding> checkShapeAtEnd(const Node& node, const DeclaredShape& declared, const Fact& fact) {
  if (declared && !isFullyKnown(*declared)) {
    // Converters store a dynamic batch as 1, and such models run with one item.
    Shape single = *declared;
    single.front() = 1;
    if (fact.shape == single) return std::nullopt;
    return unverified(node, "dynamic-shape",
                      "An input or output has a dynamic size. LiteRT.js gives it only the size that the file stores.");
  }
  if (fact.constant) {
    return unverified(
        node, "constant-output",
        "An output does not depend on the inputs' values. In trials, LiteRT.js gave wrong values for some of those.");
  }
  if (!fact.shape && !declared)
    return unverified(node, "open-shape", "The file stores no shape for an output, and LiteRT.js sizes it by that.");
  if (!fact.shape || *fact.shape == declared.value_or(Shape{})) return std::nullopt;
  return Finding{.kind = FindingKind::WrongResult,
                 .op = node.op,
                 .cause = "stored-shape",
                 .reason = "LiteRT.js gives an output the shape that the file stores, which is not its real one.",
                 .remedies = {"Convert again with a current converter, or cut the model before this op."},
                 .evidence = Evidence::Seen};
}

/// On WebGPU, DIV, MINIMUM and ATAN2 gave wrong values with such an operand. Their kin were tried only with others.
bool isArithmeticWithMatrix(const NodeView& view) {
  static const std::set<std::string> kOps{"ADD", "MAXIMUM", "MUL", "POW", "SQUARED_DIFFERENCE", "SUB"};
  const auto isMatrix = [](const Fact& fact) {
    return fact.constant && fact.shape && fact.shape->size() == 2 && fact.shape->front() > 1;
  };
  return kOps.contains(view.node().op) && (isMatrix(view.input(0)) || isMatrix(view.input(1)));
}

class LitertTarget final : public Target {
 public:
  LitertTarget(const nlohmann::json& forms, bool isGpu, std::shared_ptr<const Target> interpreter)
      : isGpu_(isGpu), interpreter_(std::move(interpreter)) {
    for (const auto& [form, entry] : forms.items()) {
      trials_[form] = {entry.value("version", 0), entry.value("rank", size_t{0}), entry.value("hadTrouble", false),
                       entry.value("leftGpu", false)};
    }
  }

  std::optional<Finding> checkFormat(const Graph& graph) const override { return interpreter_->checkFormat(graph); }

  NodeAnswer check(const NodeView& view) const override {
    NodeAnswer answer;
    checkEnds(view.graph().inputs, view, answer.findings);
    checkEnds(view.graph().outputs, view, answer.findings);
    const Node& node = view.node();
    if (node.isConstant() && node.boolOr("is_variable", false)) answer.findings.push_back(variableTensor(node));
    if (!isOperator(node)) return answer;
    answer.kernels = {node.op};
    if (std::optional<Finding> finding = checkOp(view.graph(), node)) {
      finding->kernel = node.op;
      answer.findings.push_back(std::move(*finding));
    }
    if (const std::optional<FaultOnNode> fault = faultOn(view))
      answer.findings.push_back(fault->finding(node, Outcome::Mixed));
    if (isGpu_ && isArithmeticWithMatrix(view)) {
      answer.findings.push_back(unverified(
          node, "constant-matrix",
          "In trials on WebGPU, ops of this kind gave wrong values where an operand was a constant matrix."));
    }
    return answer;
  }

 private:
  static void checkEnds(const std::vector<Endpoint>& ends, const NodeView& view, std::vector<Finding>& findings) {
    for (const Endpoint& end : ends) {
      if (end.tensor.node != view.id) continue;
      const DeclaredTensor& tensor = view.node().outputs.at(end.tensor.port);
      if (!litertCanPass(tensor.dtype)) {
        findings.push_back(
            {.kind = FindingKind::UnsupportedArguments,
             .op = view.node().op,
             .cause = fmt::format("{}-at-the-end", dtypeName(tensor.dtype)),
             .reason = fmt::format("LiteRT.js does not load a model with an input or output of {}. It passes only "
                                   "float32, int32 and uint8.",
                                   dtypeName(tensor.dtype)),
             .remedies = {"Convert again with inputs and outputs of those types. For a quantised model, set the "
                          "converter's inference_input_type and inference_output_type to tf.float32 or tf.uint8."}});
      } else if (auto finding = checkShapeAtEnd(view.node(), tensor.shape, view.output(end.tensor.port))) {
        findings.push_back(std::move(*finding));
      }
    }
  }

  std::optional<Finding> checkOp(const Graph& graph, const Node& node) const {
    const std::string form = formOf(graph, node);
    const auto known = trials_.find(form);
    const Trials trials = known == trials_.end() ? Trials{} : known->second;
    if (trials.hadTrouble) {
      return unverified(node, "trouble " + form,
                        fmt::format("A trial of {} on this runtime failed, or gave other values.", form));
    }
    if (trials.version == 0)
      return unverified(node, "untried " + form, fmt::format("{} has not been tried on this runtime.", form));
    if (node.version > trials.version || highestRankOf(graph, node) > std::max(trials.rank, kUsualRank)) {
      return unverified(node, "beyond " + form,
                        fmt::format("{} has been tried on this runtime only up to version {} and rank {}.", form,
                                    trials.version, trials.rank));
    }
    if (!trials.leftGpu) return std::nullopt;
    return Finding{.kind = FindingKind::NotDelegated,
                   .op = node.op,
                   .cause = form,
                   .reason = fmt::format("In some trials WebGPU did not take {}, so it may fall to the CPU. In a "
                                         "browser without JSPI, the whole model then does.",
                                         form),
                   .remedies = {cutBeforeDecoding()}};
  }

  bool isGpu_;
  std::map<std::string, Trials> trials_;
  std::shared_ptr<const Target> interpreter_;
};

class LitertFamily final : public TargetFamily {
 public:
  LitertFamily(const Runtime& runtime, const std::string& folder, const std::shared_ptr<const Target>& interpreter)
      : runtime_(runtime) {
    const nlohmann::json file = readFactFile(fmt::format("{}/tflite/{}.json", folder, runtime.name()));
    release_ = Release::parse(file.at("release").get<std::string>()).value_or(Release{});
    target_ =
        std::make_shared<LitertTarget>(file.at("forms"), &runtime == &litertRuntime(Accelerator::WebGpu), interpreter);
  }

  std::string name() const override { return runtime_.name(); }
  std::string product() const override { return runtime_.product(); }
  const Dialect* dialect() const override { return &tfliteDialect(); }
  std::vector<Release> releases() const override { return {release_}; }
  std::shared_ptr<const Target> at(Release /*release*/) const override { return target_; }
  const Runtime* runtime() const override { return &runtime_; }
  std::vector<std::string> packages() const override { return {kLitertPackage}; }

 private:
  const Runtime& runtime_;
  Release release_;
  std::shared_ptr<const Target> target_;
};

}  // namespace

std::string formOf(const Graph& graph, const Node& node) {
  return fmt::format("{} {}>{}", node.op, typesOf(operandsOf(graph, node)), typesOf(resultsOf(node)));
}

size_t highestRankOf(const Graph& graph, const Node& node) {
  size_t rank = 0;
  for (const Declared& tensors : {operandsOf(graph, node), resultsOf(node)}) {
    for (const DeclaredTensor* tensor : tensors) rank = std::max(rank, tensor->shape ? tensor->shape->size() : 0);
  }
  return rank;
}

TargetFamilies litertFamilies(const std::string& folder, const std::shared_ptr<const Target>& runtime) {
  return {std::make_shared<LitertFamily>(litertRuntime(Accelerator::Wasm), folder, runtime),
          std::make_shared<LitertFamily>(litertRuntime(Accelerator::WebGpu), folder, runtime)};
}

}  // namespace opscope::tflite
