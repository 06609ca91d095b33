// What the kernels refuse, apart from those of windows and of attention.
#include <algorithm>
#include <cctype>
#include <set>

#include "core/frameworks/onnx/targets/faults.hpp"

namespace opscope::onnx {
namespace {

Holds hasMany(const Question& question, size_t index) {
  if (!question.hasInput(index)) return Holds::No;
  const PartialShape shape = question.inputShape(index);
  return shape && isFullyKnown(*shape) ? holdsIf(elementCount(*shape) > 1) : Holds::Maybe;
}

Holds isBatchFirst(const Question& question) { return holdsIf(question.node().intOr("layout", 0) != 0); }

Holds hasLowerCaseActivation(const Question& question) {
  const Attribute* names = question.node().attribute("activations");
  const auto isLower = [](const std::string& name) { return std::islower(static_cast<unsigned char>(name[0])) != 0; };
  return holdsIf(names != nullptr && std::ranges::any_of(names->strings, isLower));
}

Holds isModOfFloats(const Question& question) {
  const std::string type = question.inputType(0);
  return holdsIf(question.node().intOr("fmod", 0) == 0 && (type == "double" || type.starts_with("float")));
}

Holds hasOneBlock(const Question& question) {
  const PartialShape scales = question.inputShape(1);
  if (question.node().intOr("block_size", 0) == 0) return Holds::No;
  return scales ? holdsIf(scales->empty() || *scales == Shape{1}) : Holds::Maybe;
}

Holds hasInt32ZeroPoint(const Question& question) {
  if (question.inputType(0) != "int32" || !question.hasInput(2)) return Holds::No;
  const Tensor zero = question.inputValue(2);
  return zero ? holdsIf(std::ranges::count(zero.integers(), 0) != zero.size()) : Holds::Maybe;
}

bool hasUnequalItems(const Question& question, size_t index) {
  const std::vector<int64_t> items = question.inputInts(index);
  return std::ranges::adjacent_find(items, std::not_equal_to()) != items.end();
}

/// Whether the optimiser makes a QLinear op of this node and the quantisation around it.
bool isBetweenQuantisation(const Question& question) {
  const auto isFromIntegers = [&](size_t index) {
    return question.hasInput(index) && question.aboutInput(index).node().op == "DequantizeLinear";
  };
  const auto quantises = [&](NodeId reader) { return question.about(reader).node().op == "QuantizeLinear"; };
  return isFromIntegers(0) && isFromIntegers(1) &&
         std::ranges::any_of(question.typed.readersOf(question.view.id), quantises);
}

Holds hasUnequalFilterZeros(const Question& question) {
  if (question.node().op == "QLinearConv") return holdsIf(hasUnequalItems(question, 5));
  return holdsIf(isBetweenQuantisation(question) && hasUnequalItems(question.aboutInput(1), 2));
}

Holds isQuantisedByRow(const Question& question) {
  if (question.node().op == "QLinearMatMul") return hasMany(question, 1);
  return isBetweenQuantisation(question) ? hasMany(question.aboutInput(0), 1) : Holds::No;
}

Holds reducesFloat16(const Question& question) {
  return holdsIf(question.inputType(0) == "float16" && question.node().stringOr("reduction", "none") != "none");
}

/// NumPy broadcasts ellipses of unequal ranks, and sums over one that the result lacks.
Holds hasLooseEllipsis(const Question& question) {
  const std::string equation = question.node().stringOr("equation", "");
  const size_t arrow = equation.find("->");
  std::set<int64_t> ranks;
  size_t input = 0;
  for (size_t start = 0; start < std::min(arrow, equation.size()); ++input) {
    const size_t end = std::min({equation.find(',', start), arrow, equation.size()});
    const std::string term = equation.substr(start, end - start);
    const int64_t letters = std::ranges::count_if(term, [](unsigned char c) { return std::isalpha(c) != 0; });
    if (term.find('.') != std::string::npos && question.inputRank(input) >= 0)
      ranks.insert(question.inputRank(input) - letters);
    start = end + 1;
  }
  const bool isDropped = arrow != std::string::npos && equation.find('.', arrow) == std::string::npos;
  return holdsIf(ranks.size() > 1 || (isDropped && !ranks.empty() && *ranks.begin() > 0));
}

constexpr const char* kBatchFirst = "The kernel refuses layout 1, which has the batch first.";
constexpr const char* kTransposeAround = "Export it with the sequence first, or transpose around the node.";
constexpr const char* kPerTensor = "Quantise the model again with one zero point for each tensor.";
constexpr const char* kFourBits = "Quantise the model again to 4 bits.";

}  // namespace

const std::vector<Fault>& refusedArguments() {
  using Q = const Question&;
  static const std::vector<Fault> kFaults{
      {"lstm-batch-first", {"LSTM"}, isBatchFirst, kBatchFirst, kTransposeAround},
      {"gru-batch-first", {"GRU"}, isBatchFirst, kBatchFirst, kTransposeAround},
      {"rnn-batch-first", {"RNN"}, isBatchFirst, kBatchFirst, kTransposeAround},
      {"no-hidden-size",
       {"LSTM", "GRU", "RNN"},
       [](Q q) { return holdsIf(q.node().attribute("hidden_size") == nullptr); },
       "The kernel does not take the hidden size from the weights.",
       "Set hidden_size."},
      {"clip-at-zero",
       {"LSTM", "GRU"},
       [](Q q) { return holdsIf(q.node().floatOr("clip", 1) <= 0); },
       "The kernel takes only a clip above 0.",
       "Drop the attribute clip."},
      {"rnn-activation-name",
       {"RNN"},
       hasLowerCaseActivation,
       "The kernel knows its activations only by names with capitals.",
       "Write them as in the standard, such as Tanh."},
      {"mod-of-floats",
       {"Mod"},
       isModOfFloats,
       "The kernel refuses floats unless fmod is 1.",
       "Write it as x - Floor(x / y) * y."},
      {"scatter-float16", {"ScatterElements"}, reducesFloat16, "The kernel has no reduction for float16.", kInFloat},
      {"scatter-nd-float16", {"ScatterND"}, reducesFloat16, "The kernel has no reduction for float16.", kInFloat},
      {"early-negative-axis",
       {"Flatten"},
       [](Q q) { return holdsIf(q.node().version < 11 && q.node().intOr("axis", 0) < 0); },
       "A negative axis came with opset 11.",
       kOtherOpSet},
      {"batch-norm-of-vector",
       {"BatchNormalization"},
       [](Q q) { return holdsIf(q.inputRank(0) == 1); },
       "The kernel crashes on a tensor of rank 1.",
       "Reshape around the node."},
      {"loose-ellipsis",
       {"Einsum"},
       hasLooseEllipsis,
       "The runtime wants each ellipsis to stand for as many axes, in the inputs and in the result.",
       "Write the axes out with letters."},
      {"inverse-of-one-side",
       {"DFT"},
       [](Q q) { return holdsIf(q.node().boolOr("inverse", false) && q.node().boolOr("onesided", false)); },
       "The runtime refuses an inverse transform of one side of a spectrum.",
       "Mirror the spectrum, and transform all of it."},
      {"locale",
       {"StringNormalizer"},
       [](Q) { return Holds::Maybe; },
       "The kernel throws on a machine that lacks its locale, which is en_US.UTF-8 by default.",
       "Install that locale."},
  };
  return kFaults;
}

const std::vector<Fault>& refusedQuantization() {
  using Q = const Question&;
  static const std::vector<Fault> kFaults{
      {"conv-weight-zero-only",
       {"ConvInteger"},
       [](Q q) { return holdsIf(!q.hasInput(2) && q.hasInput(3)); },
       "The kernel fails where the weights have a zero point and the input has none.",
       "Give the input a zero point of 0."},
      {"one-block",
       {"QuantizeLinear", "DequantizeLinear"},
       hasOneBlock,
       "The kernel takes a single scale to be for the whole tensor, and then refuses a block_size.",
       "Take block_size off the nodes that have only one block."},
      {"int32-zero-point",
       {"DequantizeLinear"},
       hasInt32ZeroPoint,
       "The kernel refuses a zero point other than 0 for int32.",
       "Subtract the zero point before the node."},
      {"conv-zero-points",
       {"ConvInteger"},
       [](Q q) { return hasMany(q, 3); },
       "The kernel refuses a zero point for each channel.",
       kPerTensor},
      {"unequal-filter-zeros",
       {"QLinearConv", "Conv"},
       hasUnequalFilterZeros,
       "The integer kernel refuses weights whose channels have different zero points.",
       "Quantise the weights again, symmetrically."},
      {"row-zero-points",
       {"MatMulInteger"},
       [](Q q) { return hasMany(q, 2); },
       "The kernel refuses a zero point for each row.",
       kPerTensor},
      {"row-scales",
       {"QLinearMatMul", "MatMul"},
       isQuantisedByRow,
       "The integer kernel takes only one scale and one zero point for its first input.",
       kPerTensor},
      {"eight-bit-blocks",
       {"com.microsoft.MatMulNBits"},
       [](Q q) { return holdsIf(q.node().intOr("bits", 4) == 8); },
       "The kernel refuses weights of 8 bits.",
       kFourBits},
      {"two-bit-blocks",
       {"com.microsoft.MatMulNBits"},
       [](Q q) { return holdsIf(q.node().intOr("bits", 4) < 4); },
       "The kernel refuses weights of fewer than 4 bits.",
       kFourBits},
  };
  return kFaults;
}

}  // namespace opscope::onnx
