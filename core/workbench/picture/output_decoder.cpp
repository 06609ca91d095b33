#include "core/workbench/picture/output_decoder.hpp"

#include <algorithm>
#include <cmath>

#include "core/capture/frame_source.hpp"
#include "core/capture/media.hpp"
#include "core/catalog/model_hints.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/picture/decoding.hpp"
#include "core/workbench/tensors/tensor_summary.hpp"

namespace opscope {
namespace {

using namespace decoding;

struct Kind {
  OutputKind kind;
  std::optional<Reading> (*read)(const Evidence&);
  std::string_view needs;
};

/// In the order in which they are guessed: the later a kind, the more outputs would pass for it.
constexpr auto kKinds = std::to_array<Kind>({
    {OutputKind::Boxes, readBoxes, "rows of finished boxes, since opscope decodes no anchors"},
    {OutputKind::Keypoints, readKeypoints, "a list of points or a heat map for each"},
    {OutputKind::Mask, readMask, "an output with the proportions of the picture"},
    {OutputKind::Classes, readClasses, "one row of scores"},
});

std::string wordsFor(const Graph& graph, TensorRef tensor, const std::string& hinted) {
  const Node& node = graph.node(tensor.node);
  std::string words = fmt::format("{} {} {}", hinted, tensorName(graph, tensor), node.op);
  const auto endpoint = std::ranges::find(graph.outputs, tensor, &Endpoint::tensor);
  if (endpoint != graph.outputs.end()) words += ' ' + endpoint->key;
  // That op's outputs have meanings by their places, whatever they are called.
  constexpr std::array kDetectionOutputs{"boxes", "classes", "scores", "count"};
  if (node.op == "TFLite_Detection_PostProcess" && tensor.port < std::ssize(kDetectionOutputs))
    words = fmt::format("postprocess {}", kDetectionOutputs.at(tensor.port));
  return lowerCase(words);
}

Output outputOf(const Graph& graph, const ModelHints& hints, TensorRef fetched, const Tensor& tensor) {
  const size_t index = std::ranges::find(graph.outputs, fetched, &Endpoint::tensor) - graph.outputs.begin();
  const OutputHint none;
  const OutputHint& hint = index < hints.outputs.size() ? hints.outputs[index] : none;
  const std::vector<DeclaredTensor>& declared = graph.node(fetched.node).outputs;
  const bool isQuantised =
      !isFloating(tensor.dtype()) && fetched.port < std::ssize(declared) && declared[fetched.port].quantization;
  const Shape& shape = tensor.shape();
  return {.words = wordsFor(graph, fetched, hint.name),
          .numbers =
              isQuantised ? dequantize(tensor, declared[fetched.port].quantization) : tensor.converted(DType::Float32),
          .sizes = {std::ranges::find_if(shape, [](int64_t size) { return size != 1; }), shape.end()},
          .isInteger = !isFloating(tensor.dtype()) && !isQuantised,
          .boxForm = hint.boxes};
}

/// An input that takes a file's bytes, or one row of pixels, leaves the picture its own size.
Evidence aboutInput(const Graph& graph, const FedPicture& picture, const BoundRequest& fed) {
  const auto feed = std::ranges::find(fed.feeds, findTensor(graph, picture.input), &Feed::tensor);
  Shape shape = feed != fed.feeds.end() && feed->shape.size() >= 3 ? feed->shape : picture.pixels.shape();
  shape.erase(shape.begin(), shape.end() - 3);
  const bool isChannelsFirst = shape[0] <= 3 && shape[2] > 3;
  return {.inputWidth = static_cast<double>(shape[isChannelsFirst ? 2 : 1]),
          .inputHeight = static_cast<double>(shape[isChannelsFirst ? 1 : 0]),
          .isChannelsFirst = isChannelsFirst};
}

std::optional<Reading> readAs(OutputKind kind, Evidence& evidence) {
  const auto read = std::ranges::find(kKinds, kind, &Kind::kind)->read;
  evidence.isWanted = false;
  if (std::optional<Reading> reading = read(evidence)) return reading;
  evidence.isWanted = true;
  return read(evidence);
}

std::string whyNot(std::optional<OutputKind> wanted, std::span<const Tensor> outputs) {
  std::vector<std::string> shapes;
  shapes.reserve(outputs.size());
  for (const Tensor& output : outputs) shapes.push_back(shapeText(output.shape()));
  if (wanted) {
    return fmt::format("The outputs ({}) cannot be drawn as {}, which takes {}.", abridged(shapes, 4), nameOf(*wanted),
                       std::ranges::find(kKinds, *wanted, &Kind::kind)->needs);
  }
  return fmt::format(
      "The outputs ({}) look like no classes, boxes, mask or keypoints. A detector's raw outputs need its anchors, "
      "which opscope does not decode.",
      abridged(shapes, 4));
}

std::optional<std::string> misfitOf(const Labels* labels, int64_t classCount) {
  if (labels == nullptr || classCount == 0) return std::nullopt;
  const int64_t named = labels->names.rbegin()->first + 1 + labels->offsetFor(classCount);
  if (named == classCount) return std::nullopt;
  return fmt::format("{} has {} labels, but the model has {} classes, so the names may be wrong.", labels->source,
                     labels->names.size(), classCount);
}

}  // namespace

std::optional<FedPicture> fedPicture(const RunRequest& request) {
  for (const InputChoice& choice : request.inputs) {
    if (choice.picture) return FedPicture{choice.name, choice.picture};
    const bool mayBeImage = !choice.file.empty() && !choice.file.ends_with(".npy") && !choice.file.ends_with(".npz");
    if (mayBeImage && media().isImage(choice.file)) return FedPicture{choice.name, readImage(choice.file)};
  }
  return std::nullopt;
}

OutputDecoder::OutputDecoder(std::shared_ptr<const Graph> graph) : graph_(std::move(graph)), hints_(hintsOf(*graph_)) {
  const auto hint = std::ranges::find_if(hints_.outputs, [](const OutputHint& of) { return !of.labels.empty(); });
  if (hint == hints_.outputs.end()) return;
  try {
    Labels labels = parseLabels({std::as_bytes(std::span(hint->labels))});
    labels.source = "the model's own " + hint->labelsFile;
    packedLabels_ = std::make_shared<const Labels>(std::move(labels));
  } catch (const Error& error) {
    hints_.fault = fmt::format("{}: {}", hint->labelsFile, error.what());
  }
}

std::optional<PixelRange> OutputDecoder::statedRange() const {
  const auto is = [&](float black, float white) {
    return hints_.pixelValues &&
           std::abs((*hints_.pixelValues)[0] - black) + std::abs((*hints_.pixelValues)[1] - white) < 0.05F;
  };
  if (is(0, 1)) return PixelRange::ZeroToOne;
  if (is(-1, 1)) return PixelRange::MinusOneToOne;
  return is(0, 255) ? std::optional(PixelRange::ZeroTo255) : std::nullopt;
}

DecodedOutputs OutputDecoder::decode(const FedPicture& picture, const BoundRequest& fed,
                                     std::span<const Tensor> outputs, const DrawingChoices& choices) {
  DecodedOutputs decoded;
  if (!hints_.fault.empty())
    decoded.notes.push_back("Some of the model's metadata cannot be read: " + hints_.fault + '.');
  Evidence evidence = aboutInput(*graph_, picture, fed);
  evidence.labels = choices.labels ? choices.labels.get() : packedLabels_.get();
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].size() == 0) {
      if (outputs[i].rank() > 1 && outputs[i].shape().back() >= 4) evidence.emptyList = fed.fetchNames[i];
      continue;
    }
    if (!hasNumbers(outputs[i])) continue;
    Output output = outputOf(*graph_, hints_, fed.fetches[i], outputs[i]);
    output.name = fed.fetchNames[i];
    if (std::ranges::all_of(output.values(), [](float value) { return std::isfinite(value); })) {
      evidence.outputs.push_back(std::move(output));
    } else {
      decoded.notes.push_back(fmt::format("'{}' is left out, since it holds NaN or infinity.", output.name));
    }
  }

  const std::optional<OutputKind> settled = choices.kind ? choices.kind : guess_;
  std::optional<Reading> reading = settled ? readAs(*settled, evidence) : std::nullopt;
  for (const Kind& kind : kKinds) {
    if (settled || reading) break;
    reading = kind.read(evidence);
    if (reading) guess_ = kind.kind;
  }
  if (!reading) {
    decoded.account = whyNot(settled, outputs);
    return decoded;
  }
  decoded.kind = choices.kind ? choices.kind : guess_;
  decoded.overlay = std::move(reading->overlay);
  decoded.account = fmt::format("{} {}: '{}' is read as {}.", choices.kind ? "Drawn as" : "Guessed",
                                nameOf(*decoded.kind), reading->output, reading->form);
  if (evidence.labels != nullptr && decoded.kind != OutputKind::Keypoints)
    decoded.account += " The labels are from " + evidence.labels->source + '.';
  if (const auto misfit = misfitOf(evidence.labels, reading->classCount)) decoded.notes.push_back(*misfit);
  return decoded;
}

}  // namespace opscope
