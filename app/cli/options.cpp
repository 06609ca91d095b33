#include "app/cli/options.hpp"

#include <algorithm>

#include "app/cli/output.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/limits.hpp"
#include "core/workbench/checking/asked_part.hpp"
#include "core/workbench/engine/document.hpp"
#include "core/workbench/engine/input_arrays.hpp"

namespace opscope::cli {
namespace {

constexpr int kMegabyteShift = 20;

std::pair<std::string, std::string> splitAssignment(std::string_view option, const std::string& text) {
  const size_t equals = text.rfind('=');
  if (equals == std::string::npos || equals == 0) fail("{} takes NAME=VALUE, not '{}'", option, text);
  return {text.substr(0, equals), text.substr(equals + 1)};
}

Shape parseShape(const std::string& text) {
  Shape shape;
  for (size_t start = 0; !text.empty() && start <= text.size();) {
    const size_t end = std::min(text.find_first_of(",x", start), text.size());
    const std::optional<int64_t> size = parseInteger(text.substr(start, end - start));
    if (!size || *size < 0) fail("--shape takes sizes such as 1,256,256,3, not '{}'", text);
    shape.push_back(*size);
    start = end + 1;
  }
  return shape;
}

/// "NAME", "NAME=FILE", or a .npz file by itself, which leaves the name empty.
InputChoice inputChoiceOf(const std::string& text) {
  const size_t equals = text.find('=');
  if (equals != std::string::npos) return {.name = text.substr(0, equals), .file = text.substr(equals + 1)};
  return InputFile(text).path.ends_with(".npz") ? InputChoice{.file = text} : InputChoice{.name = text};
}

void applyLimits(const Arguments& arguments) {
  constexpr int64_t kMost = int64_t{1} << 30;
  const Limits usual;
  limits() = {
      .tensorBytes = arguments.integer("--max-tensor-mb", usual.tensorBytes >> kMegabyteShift, 1, kMost)
                     << kMegabyteShift,
      .nodes = arguments.integer("--max-nodes", usual.nodes, 1, kMost),
      .nesting = arguments.integer("--max-nesting", usual.nesting, 1, 1000),
      .unpackedBytes = arguments.integer("--max-unpacked-mb", usual.unpackedBytes >> kMegabyteShift, 1, kMost)
                       << kMegabyteShift,
      .loopTurns = arguments.integer("--max-loop-turns", usual.loopTurns, 1, kMost * kMost),
  };
}

}  // namespace

Option modelArgument() { return required(single("MODEL", "PATH", "A model's file, folder or archive")); }

Option jsonFlag() { return flag("--json", "Print JSON"); }

std::vector<Option> limitOptions() {
  const Limits usual;
  return {
      single("--max-tensor-mb", "N",
             fmt::format("The largest tensor (default {})", usual.tensorBytes >> kMegabyteShift)),
      single("--max-nodes", "N", fmt::format("The most nodes (default {})", usual.nodes)),
      single("--max-nesting", "N",
             fmt::format("The deepest nesting of functions and records (default {})", usual.nesting)),
      single("--max-unpacked-mb", "N",
             fmt::format("The most that an archive may unpack to (default {})", usual.unpackedBytes >> kMegabyteShift)),
      single("--max-loop-turns", "N", fmt::format("The most turns of loops in one run (default {})", usual.loopTurns)),
  };
}

std::shared_ptr<const Graph> openModel(const Arguments& arguments, const std::string& path) {
  applyLimits(arguments);
  std::shared_ptr<const Graph> graph = openGraph(path);
  for (const std::string& note : graph->notes) printMessage("note", note);
  return graph;
}

std::vector<Option> backendOptions() {
  return {
      single("--backend", "NAME",
             "auto (the default), simd, eigen, opencv, reference, or an installed runtime such as ort-cpu, "
             "litert-wasm, tfjs-wasm@4.22.0 or tfjs-wasm@PROJECT"),
      single("--threads", "N", "The number of threads (default: one for each core)"),
      flag("--no-fallback", "Fail, listing every missing kernel, rather than use another backend"),
      flag("--no-fusion", "Give each node a step of its own"),
  };
}

RunSettings runSettingsOf(const Arguments& arguments) {
  return {.backend = arguments.text("--backend", "auto"),
          .threads = static_cast<int>(arguments.integer("--threads", 0, 1, 1024)),
          .fallback = !arguments.has("--no-fallback"),
          .fuse = !arguments.has("--no-fusion")};
}

std::vector<Option> pixelOptions() {
  return {
      single("--range", "RANGE", "An image's values: 0..1 (the default), -1..1 or 0..255"),
      single("--layout", "LAYOUT", "An image's axes: auto (the default), nhwc or nchw"),
  };
}

std::vector<Option> tensorOptions() {
  std::vector<Option> options{
      repeated("--input", "NAME[=FILE]",
               "Feed a tensor from a .npy or .npz file or an image; a .npz by itself feeds inputs by name"),
      repeated("--output", "NAME", "A tensor to compute (default: the model's outputs)"),
      repeated("--shape", "NAME=1,256,256,3", "Fix a dynamic shape; NAME= is a scalar"),
      repeated("--fill", "NAME=0.5", "Give an input one value in place of the fixed pattern"),
  };
  std::ranges::move(pixelOptions(), std::back_inserter(options));
  return options;
}

RunRequest runRequestOf(const Arguments& arguments) {
  RunRequest request{.outputs = arguments.all("--output")};
  request.pixels.range = static_cast<PixelRange>(arguments.choice("--range", {"0..1", "-1..1", "0..255"}));
  request.pixels.layout = static_cast<PixelLayout>(arguments.choice("--layout", {"auto", "nhwc", "nchw"}));
  for (const std::string& text : arguments.all("--input")) {
    request.inputs.push_back(inputChoiceOf(text));
  }
  for (const std::string& text : arguments.all("--shape")) {
    const auto [name, sizes] = splitAssignment("--shape", text);
    request.inputs.push_back({.name = name, .shape = parseShape(sizes)});
  }
  for (const std::string& text : arguments.all("--fill")) {
    const auto [name, value] = splitAssignment("--fill", text);
    if (!parseNumber(value)) fail("--fill takes a number, not '{}'", value);
    request.inputs.push_back({.name = name, .fill = parseNumber(value)});
  }
  return request;
}

RunRequest runRequestOf(const Graph& graph, const Arguments& arguments) {
  RunRequest request = runRequestOf(arguments);
  const auto isUnnamed = [](const InputChoice& choice) { return choice.name.empty() && !choice.file.empty(); };
  std::vector<InputChoice> choices;
  std::vector<std::string> notes;
  for (const InputChoice& choice : request.inputs) {
    if (isUnnamed(choice))
      std::ranges::move(choicesFromNpz(graph, InputFile(choice.file), notes), std::back_inserter(choices));
  }
  for (const std::string& note : notes) printMessage("note", note);
  // A file that is given for one input comes later, and so wins.
  std::erase_if(request.inputs, isUnnamed);
  request.inputs.insert(request.inputs.begin(), choices.begin(), choices.end());
  return request;
}

Option pinOption() {
  return repeated("--pin", "NAME=0", "Make an input a constant, and fold the branches that it decides");
}

std::shared_ptr<const Graph> pinnedModel(const Graph& graph, const Arguments& arguments, RunRequest& request) {
  std::vector<Pin> pins;
  for (const std::string& text : arguments.all("--pin")) {
    const auto [name, word] = splitAssignment("--pin", text);
    const bool isTrue = word == "true" || word == "True";
    const bool isFalse = word == "false" || word == "False";
    const std::optional<double> value = isTrue || isFalse ? std::optional(isTrue ? 1.0 : 0.0) : parseNumber(word);
    if (!value) fail("--pin takes a number, true or false, not '{}'", word);
    pins.push_back({name, *value});
  }
  return std::make_shared<const Graph>(withPins(graph, pins, request));
}

BoundRequest boundRequestOf(const Graph& graph, const Arguments& arguments) {
  BoundRequest bound = bindRequest(graph, runRequestOf(graph, arguments));
  for (const std::string& note : bound.notes) printMessage("note", note);
  return bound;
}

}  // namespace opscope::cli
