#include <algorithm>

#include "core/frameworks/onnx/targets/faults.hpp"

namespace opscope::onnx {
namespace {

Holds isSet(const Question& question, std::string_view attribute) {
  return holdsIf(question.node().intOr(attribute, 0) != 0);
}

Holds isOfVolume(const Question& question) {
  const PartialShape shape = question.inputShape(question.node().op.starts_with("Conv") ? 1 : 0);
  return holdsIf(shape ? shape->size() > 4 : question.node().intsOr("kernel_shape").size() > 2);
}

/// The kernel takes the number of axes from the attributes. That was seen on the newest release.
Holds isUnclearConv(const Question& question) {
  const Node& node = question.node();
  if (node.attribute("dilations") == nullptr && node.attribute("kernel_shape") == nullptr)
    return question.build.release() == survey().releases.back() ? Holds::Yes : Holds::Maybe;
  return std::min(isOfVolume(question), Holds::Maybe);
}

/// Only the cap was tried. The kernel's source refuses the others.
Holds hasRareOptions(const Question& question) {
  const Node& node = question.node();
  if (node.floatOr("softcap", 0) != 0) return Holds::Yes;
  const bool hasOthers = node.intOr("local_window_size", -1) != -1 || node.intOr("smooth_softmax", 0) == 1 ||
                         node.intOr("rotary_interleaved", 0) != 0;
  return hasOthers ? Holds::Maybe : Holds::No;
}

Holds hasMaskOrPast(const Question& question) {
  if (question.hasInput(3)) return Holds::Yes;
  return question.hasInput(4) ? Holds::Maybe : Holds::No;
}

constexpr const char* kUseWasm = "Run the model with the wasm provider.";
constexpr const char* kVolume = "The WebGPU kernel takes no more than two spatial axes.";
constexpr const char* kMask = "The WebGPU kernel refuses a mask.";
constexpr const char* kUnfused = "Use the model as it was before its attention was fused.";

}  // namespace

const std::vector<Fault>& gpuFaults() {
  static const std::vector<Fault> kFaults{
      {"gpu-ceil-mode",
       {"MaxPool", "AveragePool"},
       [](const Question& q) { return isSet(q, "ceil_mode"); },
       "The WebGPU kernel refuses ceil_mode.",
       "Export the model with padding in place of ceil_mode."},
      {"gpu-storage-order",
       {"MaxPool"},
       [](const Question& q) { return isSet(q, "storage_order"); },
       "The WebGPU kernel refuses storage_order.",
       kUseWasm},
      {"gpu-pool-indices",
       {"MaxPool"},
       [](const Question& q) { return holdsIf(q.isRead(1)); },
       "The WebGPU kernel does not give the indices.",
       kUseWasm},
      {"gpu-pool-volume", {"MaxPool", "AveragePool"}, isOfVolume, kVolume, kUseWasm},
      {"gpu-conv-volume",
       {"Conv", "com.microsoft.FusedConv"},
       isUnclearConv,
       "The WebGPU kernel refuses a convolution that leaves out its dilations and kernel_shape, and may refuse one "
       "over three axes.",
       "Write those attributes out."},
      {"gpu-transposed-volume", {"ConvTranspose"}, isOfVolume, kVolume, kUseWasm},
      {"gpu-attention-mask", {"com.microsoft.Attention"}, hasMaskOrPast, kMask, kUnfused},
      {"gpu-padding-mask",
       {"com.microsoft.MultiHeadAttention"},
       [](const Question& q) { return holdsIf(q.hasInput(4)); },
       kMask,
       kUnfused},
      {"gpu-group-query",
       {"com.microsoft.GroupQueryAttention"},
       hasRareOptions,
       "The WebGPU kernel refuses a soft cap, a local window, a smooth softmax and interleaved rotation.",
       kUnfused},
      {"gpu-training",
       {"BatchNormalization"},
       [](const Question& q) { return std::min(isSet(q, "training_mode"), Holds::Maybe); },
       "The WebGPU kernel refuses training_mode.",
       "Export the model in evaluation mode."},
  };
  return kFaults;
}

}  // namespace opscope::onnx
