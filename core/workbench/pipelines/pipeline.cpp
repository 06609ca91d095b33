#include "core/workbench/pipelines/pipeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/formats/disk_folder.hpp"
#include "core/formats/reading.hpp"
#include "core/formats/text.hpp"
#include "core/resources/data_paths.hpp"
#include "core/workbench/engine/document.hpp"
#include "core/workbench/pipelines/json_field.hpp"

namespace opscope {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using Field = JsonField;

constexpr int kFormatVersion = 1;
constexpr int kLargestInput = 4096;
constexpr int64_t kMostAnchors = 1'000'000;
constexpr const char* kIfMissing = "Add it as docs/files.md describes.";

json parseFile(const fs::path& path) {
  try {
    return json::parse(asUtf8(readFile(path)).text());
  } catch (const json::exception& error) {
    const std::string_view reason = error.what();
    fail("it is not valid JSON:{}", reason.substr(reason.find(']') + 1));
  }
}

bool isFile(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

std::vector<fs::path> builtInFiles() {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(dataPath("pipelines"), ignored)) {
    if (entry.path().extension() == ".json") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

TrackerKind readKind(const Field& root) {
  if (!root.has("tracker"))
    fail("it has no \"tracker\", so it cannot be run. Those that can: {}.", fmt::join(runnablePipelines(), ", "));
  const std::string name = root["tracker"].text();
  root["tracker"].require(name == "mediapipe" || name == "handpose", R"("mediapipe" or "handpose")");
  return name == "mediapipe" ? TrackerKind::MediaPipe : TrackerKind::Handpose;
}

hands::Growth readGrowth(const Field& region) {
  return {.shift = region["shift"].number(-10, 10), .scale = region["scale"].number(0.1, 10)};
}

TrackerRecipe readRecipe(const Field& root) {
  TrackerRecipe recipe{.kind = readKind(root)};
  const Field palm = root["palm"];
  recipe.palmSize = palm["size"].count(kLargestInput);
  for (const Field& grid : palm["anchors"].items())
    recipe.anchors.push_back({grid["cells"].count(kLargestInput), grid["repeats"].count(64)});
  palm["anchors"].require(recipe.anchorCount() <= kMostAnchors, "at most a million anchors in all");
  recipe.palmThreshold = palm["threshold"].number(0.001, 1);
  recipe.palmOverlap = palm["overlap"].number(0, 1);
  recipe.fromPalm = readGrowth(palm["region"]);

  const Field landmarks = root["landmarks"];
  recipe.landmarkSize = landmarks["size"].count(kLargestInput);
  recipe.presenceThreshold = landmarks["threshold"].number(0.001, 1);
  recipe.fromLandmarks = readGrowth(landmarks["region"]);
  recipe.hasHandedness = landmarks["outputs"].has("handedness");
  recipe.hasWorld = landmarks["outputs"].has("world");
  return recipe;
}

/// Beside the pipeline's file, or else among the program's own.
std::string findModel(const std::string& name, const fs::path& folder) {
  const std::array<fs::path, 2> places{folder / name, dataPath(name)};
  std::error_code ignored;
  for (const fs::path& place : places) {
    if (fs::exists(place, ignored)) return place;
  }
  fail("the model '{}' is neither in {} nor in {}. Correct its path.", name, folder.string(), dataPath(""));
}

/// Also notes where the input has its channels.
void fitImageInput(PipelineModel& model, int size) {
  const Graph& graph = *model.graph;
  if (graph.inputs.size() != 1)
    fail("{} has {} inputs, but a pipeline's model must have just the image.", model.path, graph.inputs.size());
  const Node& input = graph.node(graph.inputs[0].tensor.node);
  if (input.outputs.empty()) return;
  const DeclaredTensor& declared = input.outputs[0];
  const Shape sizes = declared.shape.value_or(Shape());
  model.isChannelsFirst = sizes.size() == 4 && sizes[1] == 3 && sizes[3] != 3;
  const Shape fed = model.inputShape(size);
  const auto fits = [](int64_t wanted, int64_t given) { return wanted < 0 || wanted == given; };
  if (declared.dtype != DType::Float32 || !std::ranges::equal(declared.shape.value_or(fed), fed, fits)) {
    fail("{} takes {} {}, but would be given float32 {}. Correct its \"size\", or name another model.", model.path,
         dtypeName(declared.dtype), shapeText(declared.shape.value_or(fed)), shapeText(fed));
  }
}

struct OutputRole {
  const char* key;
  bool required;
};

PipelineModel readModel(const Field& entry, std::initializer_list<OutputRole> roles, const fs::path& folder,
                        std::stop_token stop) {
  const std::vector<Field> range = entry["range"].items();
  entry["range"].require(range.size() == 2, "two numbers, for black and white");
  PipelineModel model{.path = findModel(entry["model"].text(), folder)};
  model.inputLow = static_cast<float>(range[0].number(-1000, 1000));
  model.inputHigh = static_cast<float>(range[1].number(-1000, 1000));
  entry["range"].require(model.inputLow < model.inputHigh, "in rising order");
  model.graph = openGraph(model.path, stop);
  fitImageInput(model, entry["size"].count(kLargestInput));
  const Field outputs = entry["outputs"];
  for (const auto [key, required] : roles) {
    if (required || outputs.has(key)) model.outputs.push_back(findTensor(*model.graph, outputs[key].text()));
  }
  return model;
}

/// Checks the format's version, and gives the title.
std::string readHeading(const Field& root, const fs::path& path) {
  if (const int version = root["version"].count(1'000'000); version > kFormatVersion)
    fail("it has version {} of the format, and this opscope reads up to {}. Update opscope.", version, kFormatVersion);
  return root.has("title") ? root["title"].text() : path.stem().string();
}

Shape readShape(const Field& field) {
  Shape shape;
  for (const Field& size : field.items()) shape.push_back(size.count(1 << 30));
  return shape;
}

LibraryUse readLibraryUse(const fs::path& path) {
  const json content = parseFile(path);
  const Field root(content, kIfMissing);
  LibraryUse use{.title = readHeading(root, path), .hasTracker = root.has("tracker")};
  if (use.hasTracker && !root.has("library")) return use;
  const Field library = root["library"];
  use.package = library.has("package") ? library["package"].text() : use.title;
  for (const Field& entry : library["calls"].items()) {
    LibraryUse::Calls& calls = use.calls.emplace_back(LibraryUse::Calls{entry.has("when") ? entry["when"].text() : ""});
    for (const Field& kernel : entry["kernels"].items()) calls.kernels.push_back(kernel.text());
  }
  for (const Field& entry : library.itemsIfAny("model_shapes"))
    use.modelShapes.push_back({readShape(entry["input"]), readShape(entry["output"])});
  for (const Field& model : library.itemsIfAny("models"))
    use.modelPaths.push_back(findModel(model.text(), fs::absolute(path).parent_path()));
  return use;
}

Pipeline readPipeline(const fs::path& path, std::stop_token stop) {
  const json content = parseFile(path);
  const Field root(content, kIfMissing);
  Pipeline pipeline{.title = readHeading(root, path), .path = path};
  pipeline.recipe = readRecipe(root);
  const fs::path folder = fs::absolute(path).parent_path();
  pipeline.palm = readModel(root["palm"], {{"boxes", true}, {"scores", false}}, folder, stop);
  pipeline.landmarks =
      readModel(root["landmarks"], {{"landmarks", true}, {"presence", true}, {"handedness", false}, {"world", false}},
                folder, stop);
  return pipeline;
}

}  // namespace

std::string pipelinePath(const std::string& nameOrPath) {
  std::vector<std::string> names;
  for (const fs::path& file : builtInFiles()) {
    names.push_back(file.stem());
    if (names.back() == nameOrPath) return file;
  }
  if (isFile(nameOrPath)) return nameOrPath;
  fail("There is no pipeline '{}'. Choose one of {}, or give the path of a pipeline file.", nameOrPath,
       fmt::join(names, ", "));
}

std::shared_ptr<const Pipeline> loadPipeline(const std::string& nameOrPath, std::stop_token stop) {
  const std::string path = pipelinePath(nameOrPath);
  return within("the pipeline", path, [&] { return std::make_shared<const Pipeline>(readPipeline(path, stop)); });
}

LibraryUse loadLibraryUse(const std::string& nameOrPath) {
  const std::string path = pipelinePath(nameOrPath);
  LibraryUse library = within("the pipeline", path, [&] { return readLibraryUse(path); });
  library.name = nameOrPath;
  return library;
}

const std::vector<LibraryUse>& builtInLibraries() {
  static const std::vector<LibraryUse> kLibraries = [] {
    std::vector<LibraryUse> libraries;
    std::ranges::transform(builtInPipelines(), std::back_inserter(libraries), loadLibraryUse);
    return libraries;
  }();
  return kLibraries;
}

std::vector<std::string> builtInPipelines() {
  std::vector<std::string> names;
  for (const fs::path& file : builtInFiles()) names.push_back(file.stem());
  return names;
}

std::vector<std::string> runnablePipelines() {
  std::vector<std::string> names = builtInPipelines();
  std::erase_if(names, [](const std::string& name) { return !loadLibraryUse(name).hasTracker; });
  return names;
}

}  // namespace opscope
