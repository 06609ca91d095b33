#include <algorithm>

#include "core/frameworks/onnx/targets/faults.hpp"

namespace opscope::onnx {
namespace {

/// Such a model gives the second class's share, and leaves the first's to the runtime.
Holds isBinaryForest(const Question& question) {
  const Node& node = question.node();
  const Attribute* names = node.attribute("classlabels_strings");
  const size_t classes = names != nullptr ? names->strings.size() : node.intsOr("classlabels_int64s").size();
  const std::vector<int64_t> voted = node.intsOr("class_ids");
  const Attribute* weights = node.attribute("class_weights");
  if (classes != 2 || std::ranges::adjacent_find(voted, std::not_equal_to()) != voted.end()) return Holds::No;
  if (weights == nullptr) return Holds::Maybe;
  return holdsIf(std::ranges::all_of(weights->floats, [](double weight) { return weight >= 0; }));
}

/// How a pool with ceil_mode ends along its worst axis.
enum class LastWindow : uint8_t { Fits, Unknown, HangsOver, StartsBeyond };

LastWindow lastWindowOf(const Question& question) {
  const Node& node = question.node();
  if (node.intOr("ceil_mode", 0) == 0 || node.stringOr("auto_pad", "NOTSET").starts_with("SAME"))
    return LastWindow::Fits;
  const PartialShape shape = question.inputShape(0);
  const std::vector<int64_t> kernel = node.intsOr("kernel_shape");
  const auto entry = [&](const char* name, size_t index, int64_t usual) {
    const std::vector<int64_t> values = node.intsOr(name);
    return std::clamp<int64_t>(index < values.size() ? values[index] : usual, usual, INT32_MAX);
  };
  LastWindow worst = LastWindow::Fits;
  for (size_t axis = 0; axis < kernel.size(); ++axis) {
    const int64_t stride = entry("strides", axis, 1);
    const int64_t span = (entry("kernel_shape", axis, 1) - 1) * entry("dilations", axis, 1) + 1;
    const int64_t size = shape && axis + 2 < shape->size() ? std::min<int64_t>((*shape)[axis + 2], INT32_MAX) : -1;
    const int64_t end = size + entry("pads", axis, 0);
    const int64_t room = end + entry("pads", axis + kernel.size(), 0) - span;
    if (stride == 1 || (size >= 0 && room % stride == 0)) continue;
    const bool mayStartBeyond = span - entry("pads", axis + kernel.size(), 0) < stride;
    if (size < 0) {
      worst = std::max(worst, mayStartBeyond ? LastWindow::Unknown : LastWindow::HangsOver);
    } else {
      worst = std::max(worst, (room / stride + 1) * stride >= end ? LastWindow::StartsBeyond : LastWindow::HangsOver);
    }
  }
  return worst;
}

Holds startsBeyond(const Question& question) {
  const LastWindow window = lastWindowOf(question);
  return window == LastWindow::Unknown ? Holds::Maybe : holdsIf(window == LastWindow::StartsBeyond);
}

Holds countsOverhang(const Question& question) {
  return holdsIf(question.node().intOr("count_include_pad", 0) != 0 && lastWindowOf(question) != LastWindow::Fits);
}

Holds isOfNothing(const Question& question) {
  const PartialShape shape = question.inputShape(0);
  return holdsIf(shape && std::ranges::count(*shape, 0) > 0);
}

constexpr const char* kPadInstead = "Export the model with padding in place of ceil_mode.";

}  // namespace

const std::vector<Fault>& wrongValues() {
  static const std::vector<Fault> kFaults{
      {"wrong-binary-forest",
       {"ai.onnx.ml.TreeEnsembleClassifier"},
       isBinaryForest,
       "For two classes whose weights are all positive, the kernel gives the first class a negative probability.",
       "Take the first class's probability as 1 less the second's."},
      {"wrong-window-beyond",
       {"MaxPool", "AveragePool", "LpPool"},
       startsBeyond,
       "With ceil_mode, the kernel keeps a last window that starts beyond the input, so its result is too large.",
       kPadInstead},
      {"wrong-ceil-average",
       {"AveragePool"},
       countsOverhang,
       "With ceil_mode and count_include_pad, the kernel also counts the part of a window that is beyond the padding.",
       kPadInstead},
      {"wrong-empty-reduction",
       {"ReduceSum", "ReduceProd", "ReduceL1", "ReduceL2", "ReduceSumSquare"},
       isOfNothing,
       "The kernel gives a wrong result for an input without elements.",
       "Put a constant in the node's place."},
  };
  return kFaults;
}

}  // namespace opscope::onnx
