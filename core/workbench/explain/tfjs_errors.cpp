// Errors of TensorFlow.js and its converter.
#include "core/workbench/explain/tfjs_gaps.hpp"

namespace opscope::explain {
namespace {

constexpr std::string_view kOtherBackend =
    "Use another backend. `opscope-cli check MODEL --target tfjs-wasm` names those that run the model.";
constexpr std::string_view kFixForWasm = "Rewrite the nodes with `opscope-cli fix MODEL --target tfjs-wasm --out DIR`.";

void aboutCapturedKernel(const Clue& clue, Explanation& explanation) {
  aboutThrowingKernel(clue, clue[0], explanation);
}

void aboutPrecedingKernel(const Clue& clue, Explanation& explanation) {
  explanation.title += clue.match.wordBefore;
  aboutThrowingKernel(clue, clue.match.wordBefore, explanation);
}

void aboutActivation(const Clue& clue, Explanation& explanation) {
  selectNodes(
      clue,
      [&](const NodeView& view) {
        const std::vector<std::string> fused = view.node().strings("fused_ops");
        // The message has the name in lower case.
        return fused.size() > 1 && !fused[1].empty() &&
               (clue[0].ends_with(fused[1].substr(1)) || clue.match.wordBefore.ends_with(fused[1].substr(1)));
      },
      explanation);
}

}  // namespace

std::vector<Recogniser> tfjsKernelRecognisers() {
  return {
      {{"Kernel {} not registered for backend {}"},
       "missing-kernel",
       "The {1} backend has no kernel {0}",
       "",
       {},
       "",
       aboutMissingKernel},
      {{"Unknown op {}", "Tensorflow Op is not supported: {}", "Custom op {} is not registered"},
       "unknown-op",
       "TensorFlow.js's loader does not know the op {0}",
       "",
       {"Rewrite or cut off the nodes, with `opscope-cli fix` or `opscope-cli cut`.",
        "Give the op an implementation with tf.registerOp."},
       "",
       aboutUnknownOp},
      {{"Unsupported Ops in the model before optimization {*}", "Unsupported Ops in the model after optimization {*}"},
       "unknown-op",
       "The TensorFlow.js converter refuses ",
       "",
       {"Convert only the part that you need, by naming its outputs.",
        "Convert with --skip_op_check only if you supply each op with tf.registerOp."},
       "",
       aboutUnconvertedOps},
      {{"for non non-float32 tensors not yet supported"},
       "unsupported-arguments",
       "The wasm backend takes only float32 in ",
       "The kernel is registered, but throws for integers.",
       {"Cast the operands to float32, and the result back.", kFixForWasm, kOtherBackend},
       "tfjs-wasm",
       aboutPrecedingKernel},
      {{"Error in {}: only float32 input is supported"},
       "unsupported-arguments",
       "The wasm backend takes only float32 in {0}",
       "The kernel is registered, but throws for integers.",
       {"Cast the input to float32. tf.browser.fromPixels gives int32.", kFixForWasm, kOtherBackend},
       "tfjs-wasm",
       aboutCapturedKernel},
      {{"Broadcasting along outer dims is not yet supported for {} {}"},
       "unsupported-arguments",
       "The wasm backend cannot broadcast in {1}",
       "Early releases of this kernel broadcast only along the inner axes, for {0}.",
       {"Upgrade TensorFlow.js.", kFixForWasm, kOtherBackend},
       "tfjs-wasm",
       [](const Clue& clue, Explanation& explanation) { aboutThrowingKernel(clue, clue[1], explanation); }},
      {{"Activation {} has not been implemented for the", "Activation: {} has not been implemented for the",
        "activation not yet supported for"},
       "unsupported-arguments",
       "The backend cannot fuse this activation",
       "The converter fused an activation into the op before it, and the backend's fused kernel does not have it.",
       {"Make the activation a node of its own, with `opscope-cli fix MODEL --target TARGET --out DIR`."},
       "",
       aboutActivation},
      {{"The first dimension of a must match the size of condition"},
       "unsupported-arguments",
       "Select cannot broadcast its condition",
       "Early releases take a condition only of the operands' shape, or of their first axis.",
       {"Upgrade TensorFlow.js.", "Broadcast the condition to the operands' shape first."},
       "",
       [](const Clue& clue, Explanation& explanation) { selectOp(clue, "SelectV2", explanation); }},
  };
}

std::vector<Recogniser> tfjsSetUpRecognisers() {
  return {
      {{"No backend found in registry", "Backend name {} not found in registry"},
       "no-backend",
       "TensorFlow.js's backend is not loaded",
       "tfjs-core has no kernels of its own. A backend registers itself when its package is imported. The model is not "
       "at fault.",
       {"Import the backend's package for its side effects, as in import '@tensorflow/tfjs-backend-webgl'.",
        "Check that the bundler keeps that import, and that `npm ls @tensorflow/tfjs-core` shows one copy."}},
      {{"has not yet been initialized. Make sure to await"},
       "no-backend",
       "The backend was used before it was ready",
       "The wasm and webgpu backends start asynchronously. The model is not at fault.",
       {"Await tf.setBackend() or tf.ready() before you load the model."}},
      {{"Initialization of backend {} failed"},
       "no-backend",
       "The {0} backend could not start",
       "The device lacks what it needs, or its files were not found. TensorFlow.js then takes the next backend, which "
       "may be far slower.",
       {"For wasm, serve the .wasm files of the same release, and name their place with setWasmPaths.",
        "For webgl and webgpu, check that the browser has them turned on, and keep wasm as a fallback."}},
      {{"This execution contains the node {}, which has the dynamic op {}"},
       "needs-async",
       "The model needs executeAsync",
       "Its node {0} is a {1}, whose course or shape depends on the data.",
       {"Call await model.executeAsync() in place of predict() or execute()."},
       "",
       [](const Clue& clue, Explanation& explanation) { selectOp(clue, clue[1], explanation); }},
      {{"Improper config format", "Unknown layer: {}"},
       "unsupported-format",
       "loadLayersModel cannot read this model",
       "The file is a graph model, or has a layer that TensorFlow.js's Layers API lacks.",
       {"Load a graph model with tf.loadGraphModel.", "Convert a Keras model with --output_format tfjs_graph_model."}},
  };
}

}  // namespace opscope::explain
