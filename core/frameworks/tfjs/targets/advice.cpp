#include "core/frameworks/tfjs/targets/advice.hpp"

#include <map>

#include "core/frameworks/tensorflow/targets/op_sorts.hpp"

namespace opscope::tfjs {

Remedies remediesForUnknownOp(std::string_view op, bool isKernel) {
  Remedies remedies;
  if (const OpSort* sort = sortOf(op)) {
    remedies.push_back(sort->remedy);
    remedies.back().plain = std::string(sort->cause) + ' ' + sort->remedy.plainText();
    remedies.back().text.insert(0, std::string(sort->cause) + ' ');
  }
  if (isKernel) {
    remedies.push_back(Remedy::of(
        Remedy::Kind::Cut,
        "A kernel of this name exists, but only JavaScript can call it. Cut the node off the graph, and call the "
        "kernel from your own code."));
  }
  if (remedies.empty())
    remedies.push_back(Remedy::cut({}, {"Export the model without this op, or cut it off with ", ".",
                                        "Export the model without this op, or cut it off."}));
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
