// What the kernels of convolutions, pools, padding and sampling refuse.
#include <algorithm>
#include <utility>

#include "core/frameworks/onnx/targets/faults.hpp"

namespace opscope::onnx {
namespace {

using Ints = std::vector<int64_t>;

/// No real setting comes near this, and products of two such numbers fit.
constexpr int64_t kLargestSetting = int64_t{1} << 30;

int64_t settingAt(const Question& question, std::string_view name, size_t axis, int64_t usual) {
  const Ints values = question.node().intsOr(name);
  return axis < values.size() ? std::clamp<int64_t>(values[axis], usual, kLargestSetting) : usual;
}

/// -1 where it is not known.
int64_t spatialSize(const Question& question, size_t input, size_t axis) {
  return std::min(question.inputSize(input, static_cast<int64_t>(axis) + 2), kLargestSetting);
}

bool padsToSame(const Question& question) { return question.node().stringOr("auto_pad", "").starts_with("SAME"); }

Holds isSameAndDilated(const Question& question) {
  const Ints dilations = question.node().intsOr("dilations");
  return holdsIf(padsToSame(question) && std::ranges::any_of(dilations, [](int64_t step) { return step > 1; }));
}

Holds hasTwoPaddings(const Question& question) {
  const std::string mode = question.node().stringOr("auto_pad", "");
  return holdsIf(!mode.empty() && mode != "NOTSET" && question.node().attribute("pads") != nullptr);
}

Holds hasWidePads(const Question& question) {
  const Ints window = question.node().intsOr("kernel_shape");
  const Ints pads = question.node().intsOr("pads");
  for (size_t i = 0; i < pads.size() && !window.empty(); ++i) {
    if (pads[i] >= window[i % window.size()]) return Holds::Yes;
  }
  return Holds::No;
}

/// With a stride longer than the window, the last window can end before the input does.
Holds padsByLessThanNothing(const Question& question) {
  constexpr int32_t kFirstAverageWithOwnKernel = 19;
  const Node& node = question.node();
  if (!padsToSame(question) || (node.op == "AveragePool" && node.version >= kFirstAverageWithOwnKernel))
    return Holds::No;
  Holds holds = Holds::No;
  for (size_t axis = 0; axis < node.intsOr("kernel_shape").size(); ++axis) {
    const int64_t window = settingAt(question, "kernel_shape", axis, 1);
    const int64_t stride = settingAt(question, "strides", axis, 1);
    const int64_t size = spatialSize(question, 0, axis);
    if (window < stride) holds = std::max(holds, size < 0 ? Holds::Maybe : holdsIf((size - 1) % stride >= window));
  }
  return holds;
}

/// Whether a transposed convolution is to give more than any convolution with its stride could have taken in.
Holds growsBeyondStride(const Question& question) {
  const Ints wanted = question.node().intsOr("output_shape");
  const int64_t axes = question.inputRank(1) - 2;
  if (axes > 0 && std::ssize(wanted) > axes) return Holds::Yes;
  for (size_t axis = 0; std::cmp_less(axis, axes); ++axis) {
    const int64_t stride = settingAt(question, "strides", axis, 1);
    if (settingAt(question, "output_padding", axis, 0) >= stride) return Holds::Yes;
    const int64_t size = spatialSize(question, 0, axis);
    const int64_t reach = (spatialSize(question, 1, axis) - 1) * settingAt(question, "dilations", axis, 1);
    if (axis < wanted.size() && size >= 0 && reach >= 0 && wanted[axis] > size * stride + reach) return Holds::Yes;
  }
  return Holds::No;
}

Holds reflectsTwice(const Question& question) {
  if (question.node().stringOr("mode", "") != "reflect") return Holds::No;
  const Ints pads = question.hasInput(1) ? question.inputInts(1) : question.node().intsOr("pads");
  const Ints axes = question.inputInts(3);
  const size_t count = pads.size() / 2;
  if (count == 0 || (question.hasInput(3) && axes.size() != count)) return Holds::No;
  for (size_t i = 0; i < pads.size(); ++i) {
    const int64_t size = question.inputSize(0, axes.empty() ? static_cast<int64_t>(i % count) : axes[i % count]);
    if (size > 0 && pads[i] >= size) return Holds::Yes;
  }
  return Holds::No;
}

/// By axis: whether it is known to change. Empty where the rank is not known.
std::vector<bool> resizedAxes(const Question& question) {
  const PartialShape from = question.inputShape(0);
  const PartialShape& to = question.view.output().knownShape();
  const Tensor scales = question.inputValue(question.node().inputs.size() == 2 ? 1 : 2);
  std::vector<bool> changes(from ? from->size() : 0);
  for (size_t axis = 0; axis < changes.size(); ++axis) {
    if (scales && scales.size() == std::ssize(changes) && question.node().attribute("axes") == nullptr) {
      changes[axis] = scales.numberAt(static_cast<int64_t>(axis)) != 1;
    } else if (to && to->size() == changes.size()) {
      changes[axis] = (*from)[axis] >= 0 && (*to)[axis] >= 0 && (*from)[axis] != (*to)[axis];
    }
  }
  return changes;
}

std::string modeOf(const Question& question) { return question.node().stringOr("mode", "nearest"); }

Holds resizesOtherAxes(const Question& question) {
  const std::vector<bool> changes = resizedAxes(question);
  if (modeOf(question) == "nearest" || changes.empty() || changes.size() == 2) return Holds::No;
  if (changes.size() == 4) return holdsIf(changes[0] || (changes[1] && changes[3]));
  if (modeOf(question) == "cubic") return Holds::Yes;
  return holdsIf(changes.size() != 3 && (changes.size() != 5 || changes[0] || changes[1]));
}

Holds isCubicChannelsLast(const Question& question) {
  const std::vector<bool> changes = resizedAxes(question);
  return holdsIf(modeOf(question) == "cubic" && changes.size() == 4 && changes[1] && !changes[3]);
}

Holds isCubicOfIntegers(const Question& question) {
  return holdsIf(modeOf(question) == "cubic" && question.inputType(0).find("int") != std::string::npos);
}

Holds excludesWithoutFilter(const Question& question) {
  const bool isFiltered = modeOf(question) == "cubic" || question.node().boolOr("antialias", false);
  return holdsIf(question.node().boolOr("exclude_outside", false) && !isFiltered);
}

Holds padsOutputByStride(const Question& question) {
  for (size_t axis = 0; axis < question.node().intsOr("output_padding").size(); ++axis) {
    const int64_t step = std::max(settingAt(question, "strides", axis, 1), settingAt(question, "dilations", axis, 1));
    if (settingAt(question, "output_padding", axis, 0) >= step) return Holds::Yes;
  }
  return Holds::No;
}

/// Opset 20 took the "bi" off the modes' names.
Holds hasModeOfOtherOpSet(const Question& question) {
  const std::string mode = modeOf(question);
  return holdsIf(mode != "nearest" && mode.starts_with("bi") != (question.node().version < 20));
}

Holds samplesOtherRank(const Question& question) {
  const int64_t rank = question.inputRank(0);
  return holdsIf(rank >= 0 && rank != 4 && (rank != 5 || modeOf(question).ends_with("cubic")));
}

constexpr const char* kWritePads = "Write the padding out in pads, and drop auto_pad.";
constexpr const char* kPadAfter = "Pad with a node of its own, after the convolution.";
constexpr const char* kReshape = "Reshape around the node.";

}  // namespace

const std::vector<Fault>& windowFaults() {
  using Q = const Question&;
  static const std::vector<Fault> kFaults{
      {"same-dilated",
       {"Conv", "ConvInteger", "QLinearConv", "com.microsoft.FusedConv"},
       isSameAndDilated,
       "The kernel refuses dilations where auto_pad is SAME_UPPER or SAME_LOWER.",
       kWritePads},
      {"two-paddings",
       {"Conv", "ConvInteger", "QLinearConv", "ConvTranspose", "com.microsoft.FusedConv"},
       hasTwoPaddings,
       "The kernel refuses a node that has both auto_pad and pads.",
       "Drop one of the two."},
      {"conv-bias-rank",
       {"Conv"},
       [](Q q) { return holdsIf(q.inputRank(2) > 1); },
       "The kernel takes only a bias of rank 1.",
       "Flatten the bias."},
      {"transposed-beyond-stride",
       {"ConvTranspose"},
       growsBeyondStride,
       "The kernel refuses an output_padding or an output_shape that adds a whole stride, or that lists the batch.",
       kPadAfter},
      {"wide-output-padding",
       {"ConvTranspose"},
       padsOutputByStride,
       "The kernel wants an output_padding below the stride or the dilation.",
       kPadAfter},
      {"wide-pads",
       {"MaxPool", "AveragePool", "LpPool"},
       hasWidePads,
       "The kernel refuses padding that is as wide as the window.",
       "Pad with a node of its own."},
      {"negative-same-pads",
       {"MaxPool", "AveragePool"},
       padsByLessThanNothing,
       "With a stride longer than the window, auto_pad comes to a negative padding, which the kernel refuses.",
       kWritePads},
      {"global-pool-rank",
       {"GlobalAveragePool", "GlobalMaxPool"},
       [](Q q) { return holdsIf(q.inputRank(0) > 5); },
       "The kernel pools over at most three axes.",
       kReshape},
      {"lrn-window",
       {"LRN"},
       [](Q q) { return holdsIf(q.node().intOr("size", 1) % 2 == 0); },
       "The kernel refuses an even size.",
       "Write it with a pool over the squares."},
      {"lrn-rank",
       {"LRN"},
       [](Q q) { return holdsIf(q.inputRank(0) >= 0 && q.inputRank(0) != 4); },
       "The kernel takes only tensors of rank 4.",
       kReshape},
      {"lrn-factors",
       {"LRN"},
       [](Q q) { return holdsIf(q.node().floatOr("alpha", 1) <= 0 || q.node().floatOr("beta", 1) <= 0); },
       "The kernel takes only an alpha and a beta above 0.",
       "Write it with a pool over the squares."},
      {"wide-reflection",
       {"Pad"},
       reflectsTwice,
       "The kernel refuses to reflect by as much as the input's size.",
       "Pad in several steps, or feed a larger input."},
      {"early-wrap",
       {"Pad"},
       [](Q q) { return holdsIf(q.node().version < 19 && modeOf(q) == "wrap"); },
       "The mode 'wrap' came with opset 19.",
       kOtherOpSet},
  };
  return kFaults;
}

const std::vector<Fault>& samplingFaults() {
  using Q = const Question&;
  static const std::vector<Fault> kFaults{
      {"resize-axes",
       {"Resize", "Upsample"},
       resizesOtherAxes,
       "The kernel interpolates only along the spatial axes of an image, or linearly along those of a volume.",
       "Reshape the tensor to an image around the node, and resize two axes at a time."},
      {"resize-cubic-channels-last",
       {"Resize"},
       isCubicChannelsLast,
       "The cubic kernel needs the channels first.",
       "Transpose around the node."},
      {"resize-cubic-integers", {"Resize"}, isCubicOfIntegers, "The cubic kernel refuses integers.", kInFloat},
      {"resize-nearest-antialias",
       {"Resize"},
       [](Q q) { return holdsIf(modeOf(q) == "nearest" && q.node().boolOr("antialias", false)); },
       "The kernel refuses antialias in the mode 'nearest'.",
       "Drop antialias, which changes nothing in that mode."},
      {"resize-exclude-outside",
       {"Resize"},
       excludesWithoutFilter,
       "The kernel takes exclude_outside only in the mode 'cubic', or with antialias.",
       "Drop exclude_outside."},
      {"resize-symmetric",
       {"Resize"},
       [](Q q) { return holdsIf(q.node().stringOr("coordinate_transformation_mode", "") == "half_pixel_symmetric"); },
       "The kernel does not know half_pixel_symmetric, which came with opset 19.",
       kOtherOpSet},
      {"grid-mode-name", {"GridSample"}, hasModeOfOtherOpSet, "The mode is named as at another opset.", kOtherOpSet},
      {"grid-volume",
       {"GridSample"},
       [](Q q) { return holdsIf(q.inputRank(0) == 5); },
       "The kernel samples only images.",
       kOtherOpSet},
      {"grid-rank",
       {"GridSample"},
       samplesOtherRank,
       "The kernel samples only images and volumes, and only images in the cubic mode.",
       kReshape},
  };
  return kFaults;
}

}  // namespace opscope::onnx
