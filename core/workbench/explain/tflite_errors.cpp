// Errors of TFLite, its delegates and its converter.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "core/tensor/text.hpp"
#include "core/workbench/explain/recogniser.hpp"

namespace opscope::explain {
namespace {

/// What the oldest known runtime says about a lone node, which includes the release that first takes it.
std::vector<Finding> findingsOnOldest(const std::string& op, int32_t version) {
  const auto graph = std::make_shared<Graph>(Graph{.dialect = Dialect::TfLite});
  graph->add({.name = op, .op = op, .version = version});
  const Subject subject{.graph = graph, .facts = {{}}, .isNeeded = {true}, .problems = {""}};
  const auto family = findTarget(targetFamilies(), "tflite").family;
  return family->at(family->releases().front())->check({subject, 0}).findings;
}

void aboutOpVersion(const Clue& clue, Explanation& explanation) {
  int32_t version = 0;
  std::from_chars(clue[1].data(), clue[1].data() + clue[1].size(), version);
  selectNodes(
      clue, [&](const NodeView& view) { return view.node().op == clue[0] && view.node().version == version; },
      explanation);
  const std::vector<Finding> findings = findingsOnOldest(clue[0], version);
  if (findings.empty()) {
    explanation.cause =
        "Every known runtime takes this version, so this one was built with only some ops, or is very old.";
    explanation.remedies = {"Use the full runtime, or add the op to your op resolver."};
  } else if (const std::optional<Release> needed = findings.front().fixedIn) {
    addCause(explanation, fmt::format("It needs runtime {} or later.", needed->text()));
    explanation.remedies = findings.front().remedies;
  } else {
    addCause(explanation, "No runtime that opscope knows takes it.");
  }
}

void aboutOp(const Clue& clue, Explanation& explanation) { selectOp(clue, clue[0], explanation); }

void aboutFlexOps(const Clue& clue, Explanation& explanation) {
  selectNodes(
      clue, [](const NodeView& view) { return view.node().isCustom && view.node().op.starts_with("Flex"); },
      explanation);
}

void aboutUnconvertedOps(const Clue& clue, Explanation& explanation) {
  const std::vector<std::string> ops = listedNames(clue[0]);
  explanation.title += joined(ops);
  for (const std::string& op : ops) adviseOnOp(clue, op, explanation);
}

void aboutPartitions(const Clue& clue, Explanation& explanation) {
  if (clue[0] == clue[1]) {
    explanation.cause = "This is no error: the delegate runs the whole model.";
    explanation.remedies.clear();
    return;
  }
  const bool isXnnpack = clue[2].find("XNNP") != std::string::npos;
  if (!isXnnpack && !clue[2].empty() && clue[2].find("Gpu") == std::string::npos) return;
  explanation.target = isXnnpack ? "tflite-xnnpack" : "tflite-gpu";
  if (clue.subject == nullptr) {
    explanation.remedies.push_back(
        fmt::format("See the partitions with `opscope-cli check MODEL --target {}`.", explanation.target));
    return;
  }
  const TargetReport report = checkAgainst(*clue.subject, findTarget(targetFamilies(), explanation.target));
  for (const std::string& note : report.notes) addCause(explanation, note);
  for (const Finding& finding : report.findings) {
    if (finding.kind == FindingKind::NotDelegated)
      explanation.nodes.insert(explanation.nodes.end(), finding.nodes.begin(), finding.nodes.end());
  }
}

constexpr std::string_view kCutTail =
    "Cut the model before its decoding tail with `opscope-cli cut`, and decode in your own code.";
constexpr std::string_view kMeasure =
    "Time the model without the delegate too: with many partitions, that may be faster.";
constexpr std::string_view kPartitionCause =
    "The delegate lacks some of the model's ops, so the graph is split, and data is copied at each border.";

}  // namespace

std::vector<Recogniser> tfliteRecognisers() {
  return {
      {{"Didn't find op for builtin opcode {} version {}"},
       "op-version",
       "This TFLite runtime is too old for version {1} of {0}",
       "The converter gives an op the lowest version that has the features which it uses.",
       {"Upgrade the runtime to the release that converted the model.",
        "Convert with the runtime's own release. Never lower the version field: the old kernel would misread the "
        "node."},
       "tflite",
       aboutOpVersion},
      {{"Op builtin_code out of range: {}"},
       "unknown-op",
       "This TFLite runtime is too old for builtin op {0}",
       "The op was added after the runtime was built.",
       {"Upgrade the runtime. `opscope-cli check MODEL --target tflite` gives the oldest that will do."},
       "tflite"},
      {{"Encountered unresolved custom op: {}", "Didn't find custom op for name {}"},
       "unknown-op",
       "TFLite has no kernel for the custom op {0}",
       "A custom op's kernel is not in the model. The program that runs it must register one.",
       {"Run the model with the library that it was made for, such as MediaPipe or the Edge TPU's delegate.",
        "Register the kernel with AddCustom on the op resolver.",
        "Cut the op off with `opscope-cli cut`, and do its work in your own code."},
       "tflite",
       aboutOp},
      {{"Select TensorFlow op(s), included in the given model",
        "Regular TensorFlow ops are not supported by this interpreter"},
       "flex-op",
       "The model needs the Flex delegate",
       "It has TensorFlow ops that are no TFLite builtins, and this program does not link their kernels.",
       {"Link the Select TF ops: tensorflow-lite-select-tf-ops on Android, TensorFlowLiteSelectTfOps on iOS, or all of "
        "TensorFlow in Python.",
        "Replace those ops in the model, and convert it with builtins alone."},
       "tflite",
       aboutFlexOps},
      {{"TF Select ops: {*}", "Here is a list of operators for which you will need custom implementations: {*}"},
       "unknown-op",
       "The TFLite converter has no builtin for ",
       "The model has TensorFlow ops that TFLite lacks, at least for these types.",
       {"Replace those ops in the model, or cut them off.",
        "Allow SELECT_TF_OPS in the converter, and link the Flex delegate, which is large."},
       "tflite",
       aboutUnconvertedOps},
      {{"Model provided has model identifier", "is not a valid Flatbuffer",
        "does not encode a valid TensorFlow Lite model"},
       "unreadable-model",
       "The file is no whole TFLite model",
       "It is of another format, cut short, or compressed by the app's packaging.",
       {"See what the file is with `opscope-cli info MODEL`.", "On Android, list tflite under noCompress."},
       "tflite"},
  };
}

std::vector<Recogniser> delegateRecognisers() {
  return {
      {{"operations will run on the GPU, and the remaining {} operations will run on the CPU"},
       "not-delegated",
       "The GPU delegate leaves {0} ops on the CPU",
       kPartitionCause,
       {kCutTail, kMeasure},
       "",
       aboutPartitions},
      {{"Replacing {} out of {} node(s) with delegate ({}) node"},
       "not-delegated",
       "{2} takes {0} of {1} ops",
       kPartitionCause,
       {kCutTail, kMeasure},
       "",
       aboutPartitions},
      {{"Attempting to use a delegate that only supports static-sized tensors"},
       "not-delegated",
       "The delegate needs fixed shapes",
       "A tensor's shape depends on the data, or on an input without a fixed size.",
       {"Convert the model with fixed input shapes.", kCutTail},
       "tflite-gpu"},
  };
}

}  // namespace opscope::explain
