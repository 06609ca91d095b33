// Errors of TensorFlow itself, on a desktop or a phone.
#include "core/workbench/explain/recogniser.hpp"

namespace opscope::explain {
namespace {

void aboutOp(const Clue& clue, Explanation& explanation) { adviseOnOp(clue, clue[0], explanation); }

void aboutOpKernel(const Clue& clue, Explanation& explanation) {
  aboutOp(clue, explanation);
  for (const std::string_view sign : {"android", "Android", "/native", "_jni", "iOS", "iPhone"}) {
    if (clue.paste.mentions(sign)) explanation.target = "tensorflow-mobile";
  }
}

void aboutVariables(const Clue& clue, Explanation& explanation) {
  selectNodes(
      clue,
      [](const NodeView& view) { return view.node().op.starts_with("Variable") || view.node().op == "VarHandleOp"; },
      explanation);
}

void aboutAttribute(const Clue& clue, Explanation& explanation) {
  selectNodes(
      clue, [&](const NodeView& view) { return view.node().attribute(clue[0]) != nullptr; }, explanation);
}

}  // namespace

std::vector<Recogniser> tensorflowRecognisers() {
  return {
      {{"No OpKernel was registered to support Op {}", "No registered {} OpKernel for"},
       "missing-kernel",
       "This build of TensorFlow has no kernel for {0}",
       "TensorFlow knows the op, but has no kernel for it on this device with these types. Mobile builds leave out "
       "many kernels, and keep most others only for float, int32 and bool.",
       {"If the message lists registered kernels, export the model with one of their types, or on one of their "
        "devices.",
        "Build TensorFlow with the kernel of {0}.",
        "Find the other gaps at once with `opscope-cli check MODEL --target tensorflow-mobile`, or `--target "
        "tensorflow`."},
       "tensorflow",
       aboutOpKernel},
      {{"Op {} is not available in GraphDef version {}. It has been removed in version {}"},
       "retired-op",
       "TensorFlow has retired {0}",
       "It refuses {0} in a graph of version {2} or later. This one says {1}, as happens when a newer TensorFlow saves "
       "an old graph again.",
       {"Replace the op as the message says, and export the model again.",
        "Use the original file, whose version is below {2}."},
       "tensorflow",
       aboutOp},
      {{"Op type not registered {}", "No op named {} in defined operations"},
       "unknown-op",
       "This TensorFlow does not know the op {0}",
       "The model was saved by a newer TensorFlow, or the op comes from a library that is not loaded, such as "
       "tensorflow_text.",
       {"Import the library that defines {0} before you load the model.",
        "Run it on the release of TensorFlow that saved it, or a newer one."},
       "tensorflow",
       aboutOp},
      {{"NodeDef mentions attr {} not in Op"},
       "op-version",
       "This TensorFlow does not know the attribute {0}",
       "The model was saved by a newer TensorFlow than the one that loads it.",
       {"Run it on the release that saved it, or a newer one.",
        "Export it again with strip_default_attrs, which drops attributes that have their default value."},
       "tensorflow",
       aboutAttribute},
      {{"Attempting to use uninitialized value", "Error while reading resource variable",
        "Could not find variable {*} This could mean", "incompatible with expected float_ref",
        "incompatible with expected resource"},
       "not-frozen",
       "The graph's variables have no values",
       "The graph was never frozen, or only in part. Its weights are in a checkpoint, which was not loaded.",
       {"Freeze the graph for inference, so that its variables become constants.",
        "Or load the whole SavedModel, with its variables folder."},
       "tensorflow",
       aboutVariables},
      {{"only supports the NHWC tensor format", "only supports NHWC", "does not support dataFormat"},
       "unsupported-arguments",
       "This runtime has the op only with channels last",
       "The model has its channels first (NCHW), as PyTorch and ONNX do.",
       {"Export the model with its channels last (NHWC)."},
       "",
       [](const Clue& clue, Explanation& explanation) {
         selectNodes(
             clue, [](const NodeView& view) { return view.node().stringOr("data_format", "") == "NCHW"; }, explanation);
       }},
      {{"Error parsing message", "Invalid GraphDef", "Wire format was corrupt", "SavedModel file does not exist at"},
       "unreadable-model",
       "TensorFlow cannot read the file as a model",
       "The file is cut short, or is of another kind: a saved_model.pb is no frozen graph, and the reverse.",
       {"See what the file is with `opscope-cli info MODEL`, and load it with the call for that kind.",
        "Download it again, in binary mode."},
       "tensorflow"},
  };
}

}  // namespace opscope::explain
