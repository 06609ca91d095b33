// Errors about what a caller feeds and fetches.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/tensor/text.hpp"
#include "core/workbench/explain/recogniser.hpp"

namespace opscope::explain {
namespace {

/// Says what the model has, and selects it.
void aboutEndpoints(const Clue& clue, bool areInputs, Explanation& explanation) {
  if (clue.subject == nullptr) return;
  std::vector<std::string> described;
  for (const auto& [subject, firstNode] : clue.subject->parts) {
    for (const Endpoint& endpoint : areInputs ? subject.graph->inputs : subject.graph->outputs) {
      const Fact& fact = subject.factOf(endpoint.tensor);
      std::string& text = described.emplace_back(tensorName(*subject.graph, endpoint.tensor));
      if (fact.shape) text += fmt::format(" ({} [{}])", dtypeName(fact.dtype), fmt::join(*fact.shape, ","));
      explanation.nodes.push_back(firstNode + endpoint.tensor.node);
    }
  }
  const std::string_view noun = areInputs ? "input" : "output";
  if (described.empty()) {
    addCause(explanation, fmt::format("This model declares no {}, so one of its inner tensors must serve.", noun));
  } else {
    addCause(explanation, fmt::format("This model's {}{} {}.", noun, described.size() == 1 ? " is" : "s are",
                                      abridged(described, 12)));
  }
}

void aboutInputs(const Clue& clue, Explanation& explanation) { aboutEndpoints(clue, true, explanation); }
void aboutOutputs(const Clue& clue, Explanation& explanation) { aboutEndpoints(clue, false, explanation); }

void aboutBoth(const Clue& clue, Explanation& explanation) {
  aboutInputs(clue, explanation);
  aboutOutputs(clue, explanation);
}

void aboutShard(const Clue& clue, Explanation& explanation) {
  const auto bytesOf = [](const std::string& values) {
    uint32_t count = 0;
    std::from_chars(values.data(), values.data() + values.size(), count);
    return uint64_t{count} * sizeof(float);
  };
  if (bytesOf(clue[1]) > 0)
    addCause(explanation,
             fmt::format("As float32, {} bytes were expected and {} were there.", bytesOf(clue[1]), bytesOf(clue[2])));
  selectNodes(
      clue,
      [&](const NodeView& view) {
        std::string shape = clue[0];
        std::erase(shape, ' ');
        return view.node().isConstant() && view.output().shape &&
               fmt::format("{}", fmt::join(*view.output().shape, ",")) == shape;
      },
      explanation);
}

constexpr std::string_view kSeeInfo =
    "`opscope-cli info MODEL` lists the inputs and outputs, with their types and shapes.";
constexpr std::string_view kCopyAgain =
    "Copy the shards again in binary mode, and keep FTP, Git and the bundler from treating them as text.";
constexpr std::string_view kCheckShards =
    "Run `opscope-cli info` on the deployed copy, which gives the expected and the actual bytes.";
constexpr std::string_view kCheckServer =
    "Check that the server answers each shard's URL with the file, and not with a page or a Git LFS pointer.";

}  // namespace

std::vector<Recogniser> nameRecognisers() {
  return {
      {{"FetchOutputs node {}: not found", "The output {} is not found in the graph"},
       "wrong-name",
       "The model has no output {0}",
       "The code asks for a name that this graph does not have, often one from the model that a sample came with.",
       {"Fetch the model's real output in place of {0}.", kSeeInfo},
       "",
       aboutOutputs},
      {{"FeedInputs: unable to find feed output {}",
        "The dict provided in model.execute(dict) has keys: [{*}] that are not part of graph"},
       "wrong-name",
       "The model has no input {0}",
       "The code feeds a name that this graph does not have, often one from the model that a sample came with.",
       {"Feed the model's real input in place of {0}.", kSeeInfo},
       "",
       aboutInputs},
      {{"The name {} refers to a Tensor which does not exist", "The name {} refers to an Operation not in the graph",
        "Tensor {}, specified in either feed_devices or fetch_devices was not found",
        "No Operation named [{}] in the Graph", "Node {} does not exist in model"},
       "wrong-name",
       "The model has no tensor {0}",
       "The code uses a name that this graph does not have. Note that import_graph_def puts import/ before each name.",
       {"Use the model's real name in place of {0}.", kSeeInfo},
       "",
       aboutBoth},
      {{"You must feed a value for placeholder tensor {}", "Missing the following inputs: [{*}]"},
       "missing-input",
       "Nothing was fed to {0}",
       "The outputs that were asked for need this input.",
       {"Feed {0} too. A switch of training, such as is_training or keep_prob, takes its value for inference.",
        kSeeInfo},
       "",
       aboutInputs},
      {{"Input tensor count mismatch"},
       "missing-input",
       "The model takes another number of inputs",
       "The code passes more or fewer tensors than the graph has inputs.",
       {"Pass an object with one tensor for each input's name.", kSeeInfo},
       "",
       aboutInputs},
  };
}

std::vector<Recogniser> shapeRecognisers() {
  return {
      {{"The shape of dict[{}] provided in model.execute(dict) must be [{*}], but was [{*}]",
        "expected {} to have shape [{*}] but got array with shape [{*}]"},
       "wrong-shape",
       "The input {0} has the wrong shape",
       "The model takes [{1}], and was given [{2}].",
       {"Resize the input to [{1}]. Add the batch axis with expandDims(0), and mind where the channels are.", kSeeInfo},
       "",
       aboutInputs},
      {{"Cannot feed value of shape {*} for Tensor {}, which has shape {*}"},
       "wrong-shape",
       "The input {1} has the wrong shape",
       "The model takes {2}, and was given {0}.",
       {"Resize the input to {2}. Add the batch axis, and mind where the channels are.", kSeeInfo},
       "",
       aboutInputs},
      {{"Cannot set tensor: Dimension mismatch", "Cannot copy to a TensorFlowLite tensor",
        "Cannot copy from a TensorFlowLite tensor", "Cannot convert between a TensorFlowLite buffer"},
       "wrong-shape",
       "A buffer does not have the size of the model's tensor",
       "The shape or the type differs. A factor of 4 in bytes is float32 against uint8.",
       {"Give the buffer the tensor's shape and type, with the batch axis.", kSeeInfo},
       "tflite",
       aboutBoth},
      {{"The dtype of dict[{}] provided in model.execute(dict) must be {}, but was {}"},
       "wrong-type",
       "The input {0} has the wrong type",
       "The model takes {1}, and was given {2}.",
       {"Cast the input to {1}, and scale it to the range that the model was trained on."},
       "",
       aboutInputs},
      {{"Cannot set tensor: Got value of type {} but expected type {} for input {}",
        "Cannot set tensor: Got tensor of type {} but expected type {} for input {}"},
       "wrong-type",
       "The input {2} has the wrong type",
       "The model takes {1}, and was given {0}.",
       {"Convert the input to {1}. For a quantised input, apply its scale and zero point."},
       "tflite",
       aboutInputs},
      {{"Based on the provided shape, [{*}], the tensor should have {} values but has {}"},
       "damaged-weights",
       "A tensor of shape [{0}] has {2} values, not {1}",
       "While a model loads, this means that a weight shard is not the file that was exported: a transfer in text mode "
       "changed it, or it was cut short.",
       {kCopyAgain, kCheckShards, kCheckServer,
        "If your own call of tf.tensor threw this, make its shape fit its data."},
       "",
       aboutShard},
      {{"byte length of {} should be a multiple of"},
       "damaged-weights",
       "A weight shard has the wrong length",
       "The shard is not the file that was exported: a transfer in text mode changed it, or the server sent something "
       "else.",
       {kCopyAgain, kCheckShards, kCheckServer}},
  };
}

}  // namespace opscope::explain
