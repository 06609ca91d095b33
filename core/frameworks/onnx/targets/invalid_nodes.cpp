// Rules of the standard that a schema does not hold. opscope runs some nodes that break them, but no release does.
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <set>

#include "core/frameworks/onnx/targets/checks.hpp"
#include "core/tensor/text.hpp"

namespace opscope::onnx {
namespace {

using Ints = std::vector<int64_t>;
using Names = std::vector<std::string_view>;
/// What is wrong, after the op's name. Empty where nothing is.
using Complaint = std::string;

constexpr int64_t kAnyRank = std::numeric_limits<int64_t>::max();

struct RankRule {
  Names ops;
  std::vector<size_t> inputs;
  int64_t least;
  int64_t most;
};

Complaint wrongRank(const Question& question) {
  static const std::vector<RankRule> kRules{
      {{"Reshape", "Squeeze", "Split", "Tile", "TopK", "Pad", "ReduceL1", "ReduceL2", "ReduceLogSum", "ReduceLogSumExp",
        "ReduceMax", "ReduceMean", "ReduceMin", "ReduceProd", "ReduceSum", "ReduceSumSquare", "com.microsoft.BiasGelu",
        "com.microsoft.FastGelu"},
       {1},
       1,
       1},
      {{"Unsqueeze"}, {1}, 0, 1},
      {{"Slice", "BatchNormalization", "InstanceNormalization"}, {1, 2, 3, 4}, 1, 1},
      {{"ConstantOfShape"}, {0}, 1, 1},
      {{"Pad"}, {0}, 1, kAnyRank},
      {{"InstanceNormalization"}, {0}, 3, kAnyRank},
      {{"Gemm"}, {0, 1}, 2, 2},
      {{"Gemm"}, {2}, 0, 2},
      {{"EyeLike"}, {0}, 2, 2},
      {{"NonMaxSuppression"}, {0, 1}, 3, 3},
      {{"com.microsoft.SkipLayerNormalization", "com.microsoft.SkipSimplifiedLayerNormalization"}, {0}, 2, 3},
  };
  for (const RankRule& rule : kRules) {
    if (std::ranges::count(rule.ops, question.node().op) == 0) continue;
    for (const size_t index : rule.inputs) {
      const int64_t rank = question.inputRank(index);
      if (rank >= 0 && (rank < rule.least || rank > rule.most))
        return fmt::format("has rank {} at its input {}, where it needs {}", rank, index,
                           std::clamp(rank, rule.least, rule.most));
    }
  }
  return {};
}

struct ChoiceRule {
  Names ops;
  const char* attribute;
  std::vector<std::string> choices;
};

Complaint wrongChoice(const Question& question) {
  static const std::vector<ChoiceRule> kRules{
      {{"Resize", "Upsample"}, "mode", {"nearest", "linear", "cubic"}},
      {{"DepthToSpace"}, "mode", {"DCR", "CRD"}},
      {{"Gelu"}, "approximate", {"none", "tanh"}},
      {{"LpNormalization"}, "p", {"1", "2"}},
      {{"ReverseSequence"}, "batch_axis", {"0", "1"}},
      {{"ReverseSequence"}, "time_axis", {"0", "1"}},
  };
  for (const ChoiceRule& rule : kRules) {
    const Attribute* stated = question.node().attribute(rule.attribute);
    if (stated == nullptr || std::ranges::count(rule.ops, question.node().op) == 0) continue;
    const std::string text = stated->strings.empty() ? attributeText(*stated) : stated->strings[0];
    if (std::ranges::count(rule.choices, text) == 0)
      return fmt::format("has the {} '{}', which is none of {}", rule.attribute, text, joined(rule.choices));
  }
  return {};
}

bool differ(int64_t size, int64_t other) { return size >= 0 && other >= 0 && size != other; }

Complaint when(bool isWrong, const char* complaint) { return isWrong ? complaint : ""; }

Complaint wrongWindow(const Question& question) {
  const Node& node = question.node();
  const Ints window = node.intsOr("kernel_shape");
  for (int64_t axis = 0; axis < std::ssize(window); ++axis) {
    if (differ(window[axis], question.inputSize(1, axis + 2))) return "has a kernel_shape that its weights do not have";
  }
  const PartialShape& result = question.view.output().knownShape();
  const bool isEmpty = result && result->size() > 2 && std::count(result->begin() + 2, result->end(), 0) > 0;
  return when(isEmpty, "has a window that is larger than its padded input");
}

Complaint wrongChannels(const Question& question) {
  return when(question.inputRank(0) > 1 && differ(question.inputSize(1, 0), question.inputSize(0, 1)),
              "needs a scale for each channel");
}

Complaint wrongFeatureBias(const Question& question) {
  return when(differ(question.inputSize(1, 0), question.inputSize(0, -1)), "needs a bias for each feature");
}

Complaint wrongGemmBias(const Question& question) {
  const int64_t rows = question.inputSize(0, question.node().boolOr("transA", false) ? 1 : 0);
  const int64_t columns = question.inputSize(1, question.node().boolOr("transB", false) ? 0 : 1);
  const auto exceeds = [](int64_t size, int64_t result) { return size > 1 && differ(size, result); };
  return when(exceeds(question.inputSize(2, -2), rows) || exceeds(question.inputSize(2, -1), columns),
              "has a bias that does not broadcast to its product");
}

Complaint wrongScales(const Question& question) {
  if (question.node().intOr("block_size", 0) != 0) return {};
  if (question.inputRank(1) > 1) return "has a scale of a rank above 1, and no block_size";
  const int64_t zeroPoints = question.inputRank(2) == 0 ? 1 : question.inputSize(2, 0);
  return when(question.inputSize(1, 0) > 1 && differ(zeroPoints, question.inputSize(1, 0)),
              "needs a zero point for each scale");
}

Complaint wrongSplit(const Question& question) {
  constexpr int32_t kFirstWithCount = 18;
  const bool hasCount = question.node().attribute("num_outputs") != nullptr;
  return when(question.node().version >= kFirstWithCount && hasCount == question.hasInput(1),
              "needs either its sizes or num_outputs");
}

Complaint wrongResize(const Question& question) {
  return when(question.inputSize(2, 0) > 0 && question.inputSize(3, 0) > 0, "has both scales and sizes");
}

Complaint wrongUpsample(const Question& question) {
  const Attribute* stated = question.node().attribute("scales");
  const Tensor scales =
      stated != nullptr ? Tensor::of({std::ssize(stated->floats)}, stated->floats) : question.inputValue(1);
  for (int64_t i = 0; scales && i < scales.size(); ++i) {
    if (scales.numberAt(i) < 1) return "has a scale below 1, which only Resize takes";
  }
  return {};
}

Complaint mixesRanks(const Question& question) {
  std::set<int64_t> ranks;
  for (size_t index = 0; index < question.node().inputs.size(); ++index) ranks.insert(question.inputRank(index));
  ranks.erase(-1);
  return when(ranks.size() > 1, "has inputs of different ranks");
}

Complaint repeatsAxis(const Question& question) {
  const Ints axes = question.inputInts(question.node().op == "Slice" ? 3 : 1);
  return when(std::set(axes.begin(), axes.end()).size() < axes.size(), "names an axis twice");
}

Complaint countsBack(const Question& question) {
  const Ints order = question.node().intsOr("perm");
  return when(std::ranges::any_of(order, [](int64_t axis) { return axis < 0; }), "has a negative axis in perm");
}

Complaint indexesOutside(const Question& question) {
  const Node& node = question.node();
  const bool isByTuple = node.op.ends_with("ND");
  const int64_t width = isByTuple ? question.inputSize(1, -1) : 1;
  const int64_t first = node.intOr(isByTuple ? "batch_dims" : "axis", 0);
  const PartialShape shape = question.inputShape(0);
  if (!shape || width <= 0 || first < -std::ssize(*shape) || first > std::ssize(*shape) - width) return {};
  const Ints indices = question.inputInts(1);
  for (int64_t i = 0; i < std::ssize(indices); ++i) {
    const int64_t size = (*shape)[(first + i % width + std::ssize(*shape)) % std::ssize(*shape)];
    if (size >= 0 && (indices[i] >= size || indices[i] < -size))
      return fmt::format("has the index {} for an axis of size {}", indices[i], size);
  }
  return {};
}

Complaint outgrowsData(const Question& question) {
  const int64_t rank = question.inputRank(0);
  const int64_t along = question.node().intOr("axis", 0);
  for (int64_t axis = 0; axis < rank; ++axis) {
    const int64_t size = question.inputSize(0, axis);
    if (axis != along && axis - rank != along && size >= 0 && question.inputSize(1, axis) > size)
      return "has indices that are larger than its data";
  }
  return {};
}

Complaint dividesByZero(const Question& question) {
  return when(std::ranges::count(question.inputInts(1), 0) > 0, "divides integers by zero");
}

Complaint stepsByZero(const Question& question) {
  const Tensor step = question.inputValue(2);
  return when(step && step.size() == 1 && step.numberAt(0) == 0, "has a step of 0");
}

Complaint outlastsSequence(const Question& question) {
  const int64_t steps = question.inputSize(0, question.node().intOr("layout", 0));
  return when(steps >= 0 && std::ranges::any_of(question.inputInts(4), [&](int64_t length) { return length > steps; }),
              "has a length that is greater than its sequence");
}

Complaint wrongOverlap(const Question& question) {
  const Tensor overlap = question.inputValue(3);
  return when(overlap && overlap.size() == 1 && (overlap.numberAt(0) < 0 || overlap.numberAt(0) > 1),
              "has an iou_threshold outside 0 to 1");
}

Complaint unpoolsToLess(const Question& question) {
  const Ints wanted = question.inputInts(2);
  const Ints window = question.node().intsOr("kernel_shape");
  const Ints strides = question.node().intsOr("strides");
  if (wanted.size() != window.size() + 2 || strides.size() != window.size() ||
      question.node().attribute("pads") != nullptr)
    return {};
  for (int64_t axis = 0; axis < std::ssize(window); ++axis) {
    const auto steps = static_cast<double>(question.inputSize(0, axis + 2) - 1);
    if (steps >= 0 && static_cast<double>(wanted[axis + 2]) <
                          steps * static_cast<double>(strides[axis]) + static_cast<double>(window[axis]))
      return "has an output_shape that its windows do not fit in";
  }
  return {};
}

struct Rule {
  Names ops;  ///< none means any
  Complaint (*test)(const Question&);
};

const std::vector<Rule>& rules() {
  using Q = const Question&;
  static const std::vector<Rule> kRules{
      {{}, wrongRank},
      {{}, wrongChoice},
      {{"Conv", "ConvInteger"}, wrongWindow},
      {{"BatchNormalization", "InstanceNormalization"}, wrongChannels},
      {{"com.microsoft.BiasGelu", "com.microsoft.FastGelu"}, wrongFeatureBias},
      {{"Gemm"}, wrongGemmBias},
      {{"QuantizeLinear", "DequantizeLinear"}, wrongScales},
      {{"Split"}, wrongSplit},
      {{"Resize"}, wrongResize},
      {{"Upsample"}, wrongUpsample},
      {{"Concat"}, mixesRanks},
      {{"Slice", "Unsqueeze"}, repeatsAxis},
      {{"Transpose"}, countsBack},
      {{"Gather", "GatherElements", "GatherND", "ScatterElements", "ScatterND"}, indexesOutside},
      {{"GatherElements", "ScatterElements"}, outgrowsData},
      {{"Div", "Mod"}, dividesByZero},
      {{"Range"}, stepsByZero},
      {{"LSTM", "GRU", "RNN"}, outlastsSequence},
      {{"NonMaxSuppression"}, wrongOverlap},
      {{"MaxUnpool"}, unpoolsToLess},
      {{"RoiAlign"},
       [](Q q) { return when(q.node().intOr("sampling_ratio", 0) < 0, "has a negative sampling_ratio"); }},
      {{"If"}, [](Q q) { return when(q.inputSize(0, -1) > 1, "has a condition of several elements"); }},
  };
  return kRules;
}

}  // namespace

std::string brokenRule(const Question& question) {
  for (const Rule& rule : rules()) {
    if (!rule.ops.empty() && std::ranges::count(rule.ops, question.node().op) == 0) continue;
    if (Complaint complaint = rule.test(question); !complaint.empty()) return complaint;
  }
  return {};
}

}  // namespace opscope::onnx
