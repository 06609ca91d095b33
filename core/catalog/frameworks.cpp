// The one list of frameworks. It stands alone in its file, so that a test can link a list of its own in its place.
#include "core/catalog/catalog.hpp"
#include "core/frameworks/keras/framework.hpp"
#include "core/frameworks/onnx/framework.hpp"
#include "core/frameworks/tensorflow/framework.hpp"
#include "core/frameworks/tfjs/framework.hpp"
#include "core/frameworks/tflite/framework.hpp"

namespace opscope {

std::vector<const Framework*> frameworks() {
  // Keras comes before TensorFlow.js, which takes any other JSON for its own.
  return {&kerasFramework(), &tfjsFramework(), &tfliteFramework(), &tensorflowFramework(), &onnxFramework()};
}

}  // namespace opscope
