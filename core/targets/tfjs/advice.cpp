#include "core/targets/tfjs/advice.hpp"

#include <algorithm>
#include <map>

namespace opscope::tfjs {
namespace {

struct Advice {
  std::vector<std::string_view> prefixes;
  std::string_view remedy;
};

const std::vector<Advice>& adviceByOp() {
  static const std::vector<Advice> kAdvice{
      {{"Assert", "CheckNumerics", "Print", "Debug"},
       "It only serves debugging. Remove it with its control edges, as the converter's --strip_debug_ops does."},
      {{"Variable", "VarHandleOp", "VarIsInitializedOp", "ReadVariableOp", "Assign", "ResourceGather", "Restore",
        "Save"},
       "The graph was never frozen. Turn its variables into constants, or convert it from a SavedModel."},
      {{"String", "Regex", "AsString", "ReduceJoin", "Substr", "Unicode", "ParseExample"},
       "Cut the text handling off the graph with `opscope-cli cut`, and do it in JavaScript."},
      {{"Decode", "ReadFile"},
       "Cut the decoder off the graph with `opscope-cli cut`, and feed the model the decoded tensor."},
      {{"BatchNormWithGlobalNormalization"},
       "Fold the batch norm into the convolution before it, or replace it by a Mul and an Add."},
      {{"PartitionedCall", "StatefulPartitionedCall"}, "Convert the model again: the converter inlines such calls."},
  };
  return kAdvice;
}

}  // namespace

std::vector<std::string> remediesForUnknownOp(std::string_view op, bool isKernel) {
  std::vector<std::string> remedies;
  for (const Advice& advice : adviceByOp()) {
    if (std::ranges::any_of(advice.prefixes, [&](std::string_view prefix) { return op.starts_with(prefix); }))
      remedies.emplace_back(advice.remedy);
  }
  if (isKernel) {
    remedies.emplace_back(
        "A kernel of this name exists, but only JavaScript can call it. Cut the node off the graph, and call the "
        "kernel from your own code.");
  }
  if (remedies.empty())
    remedies.emplace_back("Export the model without this op, or cut it off with `opscope-cli cut`.");
  remedies.emplace_back("Write the op in JavaScript, and add it with tf.registerOp().");
  return remedies;
}

std::string originOf(std::string_view op) {
  static const std::map<std::string_view, std::string_view> kOrigins{
      {"SparseToDense", "onnx-tensorflow emits it for each Reshape, to copy the sizes that ONNX writes as 0."},
      {"SpaceToBatchND", "TensorFlow emits it before a dilated convolution."},
      {"BatchToSpaceND", "TensorFlow emits it after a dilated convolution."},
      {"Reciprocal", "The converter's optimiser emits it for 1 / x, and for a division by a constant."},
      {"ResizeNearestNeighbor", "Keras emits it for UpSampling2D, and onnx-tensorflow for Resize and Upsample."},
      {"Conv2DBackpropInput", "Keras emits it for Conv2DTranspose."},
      {"Erf", "TensorFlow emits it for the exact form of GELU."},
      {"BatchNormWithGlobalNormalization", "TensorFlow wrote batch norms in this way until 2016."},
  };
  const auto found = kOrigins.find(op);
  return found == kOrigins.end() ? "" : std::string(found->second);
}

}  // namespace opscope::tfjs
