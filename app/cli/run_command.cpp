#include <fmt/core.h>

#include "app/cli/commands.hpp"
#include "app/cli/options.hpp"
#include "app/cli/output.hpp"
#include "app/cli/output_drawing.hpp"
#include "app/cli/timing_output.hpp"
#include "core/tensor/error.hpp"
#include "core/workbench/engine/input_arrays.hpp"
#include "core/workbench/files/files.hpp"

namespace opscope::cli {
namespace {

void checkDestinations(const Arguments& arguments) {
  if (!arguments.has("--out") && !arguments.has("--draw")) fail("--out is required, unless --draw is given");
  for (const char* option : {"--as", "--labels"}) {
    if (arguments.has(option) && !arguments.has("--draw")) fail("{} is about the drawing. Add --draw FILE.png", option);
  }
  if (arguments.text("--out") == arguments.text("--draw"))
    fail("--out and --draw name the same file. Give each its own");
  for (const std::string& path : {arguments.text("--out"), arguments.text("--draw")}) {
    for (const char* source : {"MODEL", "--labels"}) refuseToOverwrite(arguments.text(source), path);
    for (const InputChoice& input : runRequestOf(arguments).inputs) refuseToOverwrite(InputFile(input.file).path, path);
  }
}

Status run(const Arguments& arguments) {
  checkDestinations(arguments);
  const auto graph = openModel(arguments, arguments.text("MODEL"));
  RunRequest asked = runRequestOf(*graph, arguments);
  std::optional<OutputDrawing> drawing;
  if (arguments.has("--draw")) drawing.emplace(arguments, graph, asked);
  const BoundRequest request = bindRequest(*graph, asked);
  for (const std::string& note : request.notes) printMessage("note", note);
  const auto runner = makeRunner(*graph, request.feeds, request.fetches, runSettingsOf(arguments));
  const RunResult& result = runner->run(request.tensors);

  std::vector<NamedTensor> arrays;
  std::vector<std::vector<std::string>> rows{{"output", "type", "shape"}};
  for (size_t i = 0; i < result.outputs.size(); ++i) {
    const Tensor& tensor = result.outputs[i];
    if (!tensor) {
      printMessage("note",
                   fmt::format("'{}' is left out: it lies on a branch that was not taken", request.fetchNames[i]));
      continue;
    }
    arrays.push_back({request.fetchNames[i], tensor});
    rows.push_back({request.fetchNames[i], std::string(dtypeName(tensor.dtype())), shapeText(tensor.shape())});
  }
  if (arguments.has("--out")) writeNpz(arguments.text("--out"), arrays);
  printTable(rows);
  // It shows no time, but the values depend on the renderer too.
  if (const Timing timing = timingOf(runner->steps()); !timing.renderer.empty()) printTimingNote(timing);
  size_t fallbacks = 0;
  for (const StepInfo& step : runner->steps()) fallbacks += step.fallbackReason.empty() ? 0 : 1;
  if (fallbacks > 0) {
    printMessage("note", fmt::format("{} of {} steps fell back to another backend; `profile` lists them", fallbacks,
                                     runner->steps().size()));
  }
  if (drawing) drawing->draw(request, result.outputs);
  return Status::Yes;
}

}  // namespace

Command runCommand() {
  return Command{"run",
                 "Run a model, and save or draw its outputs",
                 "run model.tflite --input input_1=photo.jpg --out results.npz",
                 {modelArgument(), single("--out", "FILE.npz", "Where the outputs go"),
                  single("--draw", "FILE.png", "Draw the outputs on the image that is fed"),
                  single("--as", "KIND", "Draw them as classes, boxes, mask or keypoints (default: a guess)"),
                  single("--labels", "FILE", "The names of the classes: one on each line, or JSON")},
                 run}
      .with(tensorOptions())
      .with(backendOptions())
      .with(limitOptions());
}

}  // namespace opscope::cli
