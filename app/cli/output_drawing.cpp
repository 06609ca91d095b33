#include "app/cli/output_drawing.hpp"

#include <strings.h>

#include <algorithm>
#include <filesystem>

#include "app/cli/output.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/text_lines.hpp"
#include "core/workbench/engine/picture_input.hpp"
#include "core/workbench/picture/overlay_painter.hpp"

namespace opscope::cli {
namespace {

void printFindings(const DecodedOutputs& decoded) {
  const Overlay& overlay = decoded.overlay;
  std::vector<std::vector<std::string>> rows{{"class", "label", overlay.mask ? "share" : "score"}};
  const auto add = [&](const ScoredClass& of) {
    rows.push_back({of.index < 0 ? "" : std::to_string(of.index), of.label, fmt::format("{:.3f}", of.score)});
  };
  std::ranges::for_each(overlay.classes, add);
  std::ranges::for_each(overlay.boxes, add, &Detection::what);
  const auto isDrawn = [](const Keypoint& point) { return point.score >= Keypoint::kLeastScore; };
  const auto hasDrawn = [&](const std::vector<Keypoint>& figure) { return std::ranges::any_of(figure, isDrawn); };
  if (rows.size() > 1) return printTable(rows);
  if (!overlay.mask && std::ranges::none_of(overlay.figures, hasDrawn))
    printLine("Nothing scored high enough to be drawn. If something should have, try another --range.");
}

}  // namespace

OutputDrawing::OutputDrawing(const Arguments& arguments, const std::shared_ptr<const Graph>& graph, RunRequest& request)
    : path_(arguments.text("--draw")), decoder_(graph) {
  const std::string ending = std::filesystem::path(path_).extension();
  if (!ending.empty() && strcasecmp(ending.c_str(), ".png") != 0) fail("--draw writes a PNG. End '{}' in .png", path_);
  const std::optional<FedPicture> picture = fedPicture(request);
  if (!picture) {
    // Where an image is missing or damaged, this says so.
    bindRequest(*graph, request);
    const std::optional<size_t> input = pictureInput(*graph);
    fail("--draw needs a picture to draw on. Feed one, as in --input {}=photo.jpg",
         input ? tensorName(*graph, graph->inputs[*input].tensor) : "NAME");
  }
  picture_ = *picture;
  if (arguments.has("--as"))
    choices_.kind =
        static_cast<OutputKind>(arguments.choice("--as", {kOutputKindNames.begin(), kOutputKindNames.end()}));
  if (arguments.has("--labels"))
    choices_.labels = std::make_shared<const Labels>(readLabels(arguments.text("--labels")));
  const std::optional<PixelRange> stated = decoder_.statedRange();
  if (!stated || arguments.has("--range") || stated == request.pixels.range) return;
  request.pixels.range = *stated;
  printMessage("note", "the picture's values have the range that the model's metadata asks for; --range overrides it");
}

void OutputDrawing::draw(const BoundRequest& fed, const std::vector<Tensor>& outputs) {
  const DecodedOutputs decoded = decoder_.decode(picture_, fed, outputs, choices_);
  for (const std::string& note : decoded.notes) printMessage("warning", printableLine(note));
  if (!decoded.kind)
    fail("{} Choose an output with --output and its kind with --as, or save the values with --out", decoded.account);
  writeAnnotatedPng(path_, picture_.pixels, decoded.overlay);
  printLine();
  printLine(printableLine(decoded.account) + (choices_.kind ? "" : " If the guess is wrong, choose with --as."));
  printFindings(decoded);
}

}  // namespace opscope::cli
