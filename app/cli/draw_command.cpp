#include <filesystem>

#include "app/cli/commands.hpp"
#include "app/cli/options.hpp"
#include "app/cli/output.hpp"
#include "core/tensor/error.hpp"
#include "core/workbench/checking/checking.hpp"
#include "core/workbench/drawing/graph_drawing.hpp"
#include "core/workbench/files/files.hpp"

namespace opscope::cli {
namespace {

constexpr int kDeepestFold = 100;

DrawingOptions optionsOf(const Arguments& arguments) {
  DrawingOptions options;
  for (const std::string& name : arguments.all("--target")) {
    options.targets.push_back(findTarget(targetFamilies(), name));
    if (!options.targets.back().note.empty()) printMessage("note", options.targets.back().note);
  }
  if (arguments.has("--fold")) options.scopeDepth = static_cast<int>(arguments.integer("--fold", 0, 0, kDeepestFold));
  options.showsComputedConstants = arguments.has("--unfold");
  options.isOverview = arguments.has("--overview");
  options.isDark = arguments.choice("--theme", {"light", "dark"}) == 1;
  return options;
}

Status run(const Arguments& arguments) {
  const std::string path = arguments.text("MODEL");
  const std::string out = arguments.text("--out");
  if (!out.ends_with(".svg") && !out.ends_with(".SVG")) {
    fail("draw writes SVG, but '{}' does not end in .svg. For a PNG, use File > Export the Graph in the window", out);
  }
  refuseToOverwrite(path, out);
  const DrawingOptions options = optionsOf(arguments);
  Document document{.title = std::filesystem::path(path).filename(), .path = path, .graph = openModel(arguments, path)};
  document.nodes = reportNodes(*document.graph);
  writeFileAtomically(out, graphAsSvg(std::make_shared<const Document>(std::move(document)), options));
  return Status::Yes;
}

}  // namespace

Command drawCommand() {
  return Command{"draw",
                 "Draw the whole graph, with each backend's and target's answers, as SVG",
                 "draw model.json --target tfjs-wasm@3.3.0 --out graph.svg",
                 {modelArgument(), required(single("--out", "FILE", "The .svg file to write")),
                  repeated("--target", "TARGET", "Give every node a badge for this runtime, as in check"),
                  single("--fold", "DEPTH", "Fold the name scopes below this depth; 0 folds them all"),
                  flag("--unfold", "Also draw the nodes that are computed from constants at load"),
                  flag("--overview", "Wrap the graph into columns, to about the shape of a screen"),
                  single("--theme", "NAME", "light (the default) or dark")},
                 run}
      .with(limitOptions());
}

}  // namespace opscope::cli
