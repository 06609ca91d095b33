#pragma once

#include <set>

#include "core/targets/target.hpp"

namespace opscope::tflite {

inline constexpr const char* kBlockwise = "blockwise";

/// What decides whether an interpreter's kernel takes an op. The version in the file does not: converters have given
/// too low a one, and kernels have gained types and options without a new one.
struct KernelForm {
  std::string signature;         ///< as `formOf` gives it
  std::set<std::string> traits;  ///< what a kernel can lack, in a word each: "rank5", "broadcast", "dilated"

  std::string text() const;
};

/// Nothing for a weight or an input, and for control flow and variables, which cannot be tried alone.
std::optional<KernelForm> kernelFormOf(const NodeView& view);

/// As declared, or else as worked out: a file made by hand may leave the shapes of inner tensors out.
Shape shapeOf(const Subject& subject, TensorRef tensor);

/// Whether an operand is made by the run, rather than stored in the file or unpacked from it.
bool isComputed(const Graph& graph, TensorRef operand);

}  // namespace opscope::tflite
