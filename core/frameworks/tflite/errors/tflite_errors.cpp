#include "core/frameworks/tflite/errors/tflite_errors.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/explain/mismatches.hpp"
#include "core/frameworks/tensorflow/errors/op_advice.hpp"
#include "core/frameworks/tflite/dialect.hpp"
#include "core/frameworks/tflite/targets/families.hpp"
#include "core/tensor/text.hpp"

namespace opscope::explain {
namespace {

/// What the oldest known runtime says about a lone node, which includes the release that first takes it.
std::vector<Finding> findingsOnOldest(const std::string& op, int32_t version) {
  const auto graph = std::make_shared<Graph>(Graph{.dialect = &tfliteDialect()});
  graph->add({.name = op, .op = op, .version = version});
  const Subject subject{.graph = graph, .facts = {{}}, .isNeeded = {true}, .problems = {""}};
  const auto family = findTarget(tflite::targetFamilies(), "tflite").family;
  return family->at(family->releases().front())->check({subject, 0}).findings;
}

/// The oldest runtime that has a builtin op. Nothing for any other name.
std::optional<Release> arrivalInTflite(const std::string& op) {
  if (op.empty() || op.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != std::string::npos)
    return std::nullopt;
  const std::vector<Finding> findings = findingsOnOldest(op, 1);
  return findings.empty() ? findTarget(tflite::targetFamilies(), "tflite").family->releases().front()
                          : findings.front().fixedIn;
}

void aboutOpVersion(const Clue& clue, Explanation& explanation) {
  const auto version = static_cast<int32_t>(numberIn(clue[1]));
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
    explanation.remedies.emplace_back("On TFLite Micro, or in a build with only some ops, add the op to the resolver.");
  } else {
    addCause(explanation, "No runtime that opscope knows takes it.");
  }
}

void aboutFlexOps(const Clue& clue, Explanation& explanation) {
  selectNodes(
      clue, [](const NodeView& view) { return view.node().isCustom && view.node().op.starts_with("Flex"); },
      explanation);
}

void aboutUnconvertedOps(const Clue& clue, Explanation& explanation) {
  const std::vector<std::string> ops = listedNames(clue[0]);
  explanation.title += ops.empty() ? "some ops" : joined(ops);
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
        Remedy::of(Remedy::Kind::Check,
                   fmt::format("See the partitions with `opscope-cli check MODEL --target {}`.", explanation.target),
                   "See the partitions."));
    return;
  }
  const TargetReport report = checkAgainst(*clue.subject, findTarget(tflite::targetFamilies(), explanation.target));
  for (const std::string& note : report.notes) addCause(explanation, note);
  for (const Finding& finding : report.findings) {
    if (finding.kind == FindingKind::NotDelegated)
      explanation.nodes.insert(explanation.nodes.end(), finding.nodes.begin(), finding.nodes.end());
  }
}

/// The GPU delegate lists its refusals as lines of "OP: reason".
void aboutRefusedOps(const Clue& clue, Explanation& explanation) {
  constexpr size_t kLongestList = 4000;
  const std::string_view list = std::string_view(clue.paste.text()).substr(clue.match.end, kLongestList);
  std::map<std::string_view, std::vector<std::string>> opsByReason;
  for (size_t colon = list.find(':'); colon != std::string_view::npos; colon = list.find(':', colon + 1)) {
    const size_t start = list.substr(0, colon).find_last_of(" \n") + 1;
    const std::string op(list.substr(start, colon - start));
    if (!arrivalInTflite(op) && !list.substr(0, start).ends_with("CUSTOM ")) continue;
    const std::string reason = inLowerCase(list.substr(colon, list.find_first_of(":\n", colon + 1) - colon));
    const auto says = [&](std::string_view word) { return reason.find(word) != std::string::npos; };
    std::string_view sort = "It refuses the arguments or the shapes of";
    if (says("operation is not supported") || !arrivalInTflite(op)) sort = "It has no kernel for";
    if (says("type") || says("cast")) sort = "It refuses the tensor type, such as int32 or int64, in";
    if (says("version")) sort = "It is too old for the version of";
    if (std::ranges::count(opsByReason[sort], op) == 0) opsByReason[sort].push_back(op);
    selectOp(clue, op, explanation);
  }
  for (const auto& [reason, ops] : opsByReason) addCause(explanation, fmt::format("{} {}.", reason, joined(ops)));
  const auto counts = clue.paste.find("operations will run on the GPU, and the remaining {#}");
  if (!counts.empty())
    addCause(explanation, fmt::format("{} ops run on the GPU, and {} on the CPU.", counts.front().wordBefore,
                                      counts.front().captures[0]));
}

/// TFLite numbers the ops of a subgraph, without its weights and inputs.
void selectNumbered(const Clue& clue, int64_t number, const std::string& op, Explanation& explanation) {
  int64_t count = 0;
  const size_t before = explanation.nodes.size();
  const auto isIt = [&](const NodeView& view) {
    const Node& node = view.node();
    if (node.isConstant() || node.isPlaceholder() || node.function != kMainGraph) return false;
    return count++ == number && node.op == op;
  };
  selectNodes(clue, isIt, explanation);
  if (explanation.nodes.size() == before) selectOp(clue, op, explanation);
}

void aboutFailedNode(const Clue& clue, Explanation& explanation) {
  std::vector<PastedText::Match> matches = clue.paste.find("Node number {#} ({*})");
  if (matches.empty()) matches = clue.paste.find("Node {1} (number {0#}");
  if (matches.empty()) return;
  const auto next = std::ranges::lower_bound(matches, clue.match.position, {}, &PastedText::Match::position);
  const Captures& failed = (next == matches.end() ? matches.back() : *next).captures;
  addCause(explanation, fmt::format("It failed at op number {}, which is {}.", failed[0], failed[1]));
  selectNumbered(clue, numberIn(failed[0]), failed[1], explanation);
}

/// Older kernels print the numbers of TfLiteType in place of its names.
void aboutTypeCodes(const Clue& clue, Explanation& explanation) {
  static constexpr std::array<std::string_view, 12> kTypes{
      "", "float32", "int32", "uint8", "int64", "string", "bool", "int16", "complex64", "int8", "float16", "float64"};
  for (const size_t capture : {0, 1, 2}) {
    const int64_t code = numberIn(clue[capture]);
    if (code > 0 && code < std::ssize(kTypes))
      addCause(explanation, fmt::format("Type {} is {}.", code, kTypes.at(code)));
  }
}

/// Captures 1 and 2 are the shapes of an output and of the array that should take it.
void aboutOutputArray(const Clue& clue, Explanation& explanation) {
  const Shape tensor = shapeIn(clue[1]);
  const Shape array = shapeIn(clue[2]);
  if (tensor.empty() || array.empty()) return;
  const bool wantsBoxes = array.size() == 3 && array[2] == 4;
  const bool givesBoxes = tensor.size() == 3 && tensor[2] == 4;
  if (wantsBoxes && tensor.size() == 3 && !givesBoxes) {
    addCause(explanation, "The code expects an SSD's decoded boxes, and this is a raw head, such as YOLO's.");
    preferRemedies(explanation, {"Decode this output in your own code, or use a plugin that is made for this model."});
  } else if (wantsBoxes != givesBoxes && tensor.size() + array.size() < 6) {
    addCause(explanation,
             "A detector's boxes meet another of its outputs, so the outputs are in another order than the "
             "code assumes. Exports from TensorFlow 2 often have scores, boxes, count, classes.");
    preferRemedies(explanation, {"Match the outputs by their shapes and names, and change their order in the map."});
  } else if (tensor.size() == 2 && array.size() == 2 && tensor[0] == array[0]) {
    addCause(explanation,
             fmt::format("The model gives {} values, and the array has room for {}. An array is often sized "
                         "by the file of labels, or by the most detections.",
                         tensor[1], array[1]));
    preferRemedies(explanation, {fmt::format("Size the array for {}. For a classifier, use the file of {} labels that "
                                             "belongs to the model.",
                                             tensor[1], tensor[1])});
  }
}

/// Micro has a kernel for only some builtins, each with a method of its own on the resolver.
void aboutMicroOp(const Clue& clue, Explanation& explanation) {
  static const std::vector<std::string> kOps = listedNames(
      "Abs, Add, AddN, ArgMax, ArgMin, AssignVariable, AveragePool2D, BatchMatMul, BatchToSpaceNd, BroadcastArgs, "
      "BroadcastTo, CallOnce, Cast, Ceil, Concatenation, Conv2D, Cos, CumSum, DepthToSpace, DepthwiseConv2D, "
      "Dequantize, Div, DynamicUpdateSlice, EmbeddingLookup, Elu, Equal, Exp, ExpandDims, Fill, Floor, FloorDiv, "
      "FloorMod, FullyConnected, Gather, GatherNd, Greater, GreaterEqual, HardSwish, If, L2Normalization, L2Pool2D, "
      "LeakyRelu, Less, LessEqual, Log, LogicalAnd, LogicalNot, LogicalOr, Logistic, LogSoftmax, Maximum, MaxPool2D, "
      "MirrorPad, Mean, Minimum, Mul, Neg, NotEqual, Pack, Pad, PadV2, Prelu, Quantize, ReadVariable, ReduceAll, "
      "ReduceMax, ReduceMin, Relu, Relu6, Reshape, ResizeBilinear, ResizeNearestNeighbor, ReverseV2, Round, Rsqrt, "
      "SelectV2, Shape, Sin, Slice, Softmax, SpaceToBatchNd, SpaceToDepth, Split, SplitV, Squeeze, Sqrt, Square, "
      "SquaredDifference, StridedSlice, Sub, Sum, Svdf, Tanh, TransposeConv, Transpose, Unpack, "
      "UnidirectionalSequenceLSTM, VarHandle, While, ZerosLike");
  selectOp(clue, clue[0], explanation);
  std::string wanted = inLowerCase(clue[0]);
  std::erase(wanted, '_');
  const auto found = std::ranges::find(kOps, wanted, inLowerCase);
  if (found != kOps.end()) {
    preferRemedies(explanation,
                   {fmt::format("Call resolver.Add{}() before you make the interpreter, and raise the count in "
                                "MicroMutableOpResolver<N> to match.",
                                *found)});
  } else if (arrivalInTflite(clue[0])) {
    addCause(explanation, fmt::format("TFLite Micro has no kernel for {}, so no resolver offers it.", clue[0]));
    explanation.remedies = {Remedy::cut({}, {"Build the model without that op, or cut it off with ", ".",
                                             "Build the model without that op, or cut it off."})};
  }
}

Refiners ownRefiners() {
  return {{"op-version", aboutOpVersion},  {"flex-ops", aboutFlexOps},         {"unconverted-ops", aboutUnconvertedOps},
          {"partitions", aboutPartitions}, {"refused-ops", aboutRefusedOps},   {"failed-node", aboutFailedNode},
          {"type-codes", aboutTypeCodes},  {"output-array", aboutOutputArray}, {"micro-op", aboutMicroOp}};
}

std::string factsAbout(const std::string& name) {
  const std::optional<Release> arrival = arrivalInTflite(name);
  return arrival ? fmt::format("It names {}, a builtin op of TFLite {} and later.", name, arrival->text()) : "";
}

}  // namespace

const ErrorTables& tfliteErrorTables() {
  // TFLite Micro words some errors as TFLite does, and cures them differently.
  static const ErrorTables kTables{{"tflite/micro_errors.json", "tflite/task_errors.json", "tflite/errors.json"},
                                   withOpRefiners(ownRefiners()),
                                   factsAbout};
  return kTables;
}

}  // namespace opscope::explain
