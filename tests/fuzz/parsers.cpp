#include "tests/fuzz/parsers.hpp"

#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/catalog/catalog.hpp"
#include "core/catalog/model_hints.hpp"
#include "core/formats/npz.hpp"
#include "core/frameworks/keras/formats/keras_formats.hpp"
#include "core/frameworks/onnx/formats/onnx_format.hpp"
#include "core/frameworks/tensorflow/formats/graphdef_format.hpp"
#include "core/frameworks/tfjs/formats/tfjs_format.hpp"
#include "core/frameworks/tflite/formats/c_array.hpp"
#include "core/frameworks/tflite/formats/tflite_format.hpp"
#include "core/hosts/replies.hpp"
#include "core/tensor/limits.hpp"
#include "core/tensor/npy.hpp"
#include "core/workbench/checking/checking.hpp"
#include "core/workbench/engine/document.hpp"
#include "core/workbench/explain/explain.hpp"
#include "core/workbench/explore/node_query.hpp"
#include "core/workbench/picture/labels.hpp"
#include "core/workbench/pipelines/pipeline.hpp"
#include "core/workbench/profiling/profile_exports.hpp"
#include "core/workbench/profiling/profile_file.hpp"
#include "core/workbench/tracking/saved_frame.hpp"
#include "tests/fuzz/window_layout.hpp"

namespace opscope::fuzz {
namespace {

namespace fs = std::filesystem;

/// Takes the first file off an input, into memory of exactly its size, so that reading past its end is seen.
Blob takeFile(std::string_view& rest) {
  const std::string_view file = rest.substr(0, rest.find(kNextFile));
  rest.remove_prefix(std::min(rest.size(), file.size() + kNextFile.size()));
  const auto copy = std::make_shared<const std::vector<char>>(file.begin(), file.end());
  return {std::as_bytes(std::span(*copy)), copy};
}

/// Has the same weights under every name, and a checkpoint's index.
class WeightsFolder final : public Folder {
 public:
  explicit WeightsFolder(std::string_view files) : weights_(takeFile(files)), index_(takeFile(files)) {}
  bool contains(const std::string& path) const override { return !read(path).bytes.empty(); }
  Blob read(const std::string& path) const override { return path.ends_with(".index") ? index_ : weights_; }

 private:
  Blob weights_;
  Blob index_;
};

/// For the parsers that take a path.
class Scratch {
 public:
  Scratch() { fs::create_directories(folder_); }
  ~Scratch() { fs::remove_all(folder_); }

  static std::string write(const char* name, std::string_view bytes) {
    static const Scratch scratch;
    const fs::path path = scratch.folder_ / name;
    fs::remove(path);  // truncating would make ext4 wait for the disk
    std::ofstream(path, std::ios::binary) << bytes;
    return path;
  }

 private:
  fs::path folder_ = fs::temp_directory_path() / fmt::format("opscope-fuzz-{}", getpid());
};

/// Does what opening a model does: it is read, lowered, and held against the backends and a target.
void openModel(const Format& format, const char* target, std::string_view bytes) {
  const Blob content = takeFile(bytes);
  if (!format.recognises(content)) fail("It is in another format");
  const WeightsFolder folder(bytes);
  const auto graph = std::make_shared<const Graph>(readModel({.name = "model", .content = content, .folder = &folder}));
  reportNodes(*graph);
  hintsOf(*graph);
  checkAgainst(subjectOfModel("model", graph), findTarget(targetFamilies(), target));
}

void openTflite(std::string_view bytes) { openModel(tfliteFormat(), "tflite-gpu", bytes); }
void openCArray(std::string_view bytes) { openModel(tfliteCArrayFormat(), "tflite", bytes); }
void openTfjs(std::string_view bytes) { openModel(tfjsFormat(), "tfjs-wasm", bytes); }
void openTensorFlow(std::string_view bytes) { openModel(graphDefFormat(), "tensorflow", bytes); }
void openOnnx(std::string_view bytes) { openModel(onnx::format(), "ort-webgpu", bytes); }
void openHdf5(std::string_view bytes) { openModel(keras::hdf5Format(), "tfjs-wasm", bytes); }
void openArchive(std::string_view bytes) { readModel(Scratch::write("archive", bytes)); }

void readArrays(std::string_view bytes) {
  const Npz arrays(takeFile(bytes));
  for (const std::string& name : arrays.names()) arrays.read(name);
}

void openPipeline(std::string_view bytes) {
  const std::string path = Scratch::write("pipeline.json", bytes);
  if (loadLibraryUse(path).hasTracker) loadPipeline(path);
}

/// The first line is the file's kind.
void readLockFile(std::string_view bytes) {
  const size_t end = std::min(bytes.find('\n'), bytes.size());
  const std::string_view kind = bytes.substr(0, end);
  const char* name = kind == "yarn" ? "yarn.lock" : kind == "pnpm" ? "pnpm-lock.yaml" : "package-lock.json";
  targetInProject("tfjs-wasm", Scratch::write(name, bytes.substr(end)));
}

void showProfile(std::string_view bytes) {
  const Recording recording = parseProfile(bytes);
  chromeTraceOf(recording);
  for (const Grouping grouping : {Grouping::Step, Grouping::Op, Grouping::Scope})
    csvOf(tabulate(recording, grouping, recording));
}

/// The parts of a message from Node or a browser. A session takes JSON of the wrong form as the host's fault.
void readHostMessage(std::string_view bytes) try {
  const bool isGreeting = bytes.find("release") != std::string_view::npos;
  std::vector<std::string> parts{std::string(takeFile(bytes).text())};
  while (!bytes.empty()) parts.emplace_back(takeFile(bytes).text());
  if (isGreeting) {
    hosts::readGreeting(parts);
  } else {
    hosts::readReply(parts, true);
  }
} catch (const nlohmann::json::exception& error) {
  throw Error(error.what());
}

constexpr auto kParsers = std::to_array<Parser>({
    {"tflite", openTflite},
    {"carray", openCArray},
    {"tfjs", openTfjs},
    {"graphdef", openTensorFlow},
    {"pbtxt", openTensorFlow},
    {"savedmodel", openTensorFlow},
    {"onnx", openOnnx},
    {"hdf5", openHdf5},
    {"layers", openTfjs},
    {"archive", openArchive},
    {"npy", [](std::string_view bytes) { decodeNpy(bytes); }},
    {"npz", readArrays},
    {"pipeline", openPipeline},
    {"lockfile", readLockFile},
    {"reply", readHostMessage},
    {"error", [](std::string_view bytes) { explainError(bytes, nullptr); }},
    {"query", [](std::string_view bytes) { parseQuery(bytes); }},
    {"labels", [](std::string_view bytes) { parseLabels(takeFile(bytes)).offsetFor(3); }},
    {"layout", readWindowLayout},
    {"profile", showProfile},
    {"frame", [](std::string_view bytes) { decodeSavedFrame(bytes); }},
});

}  // namespace

std::span<const Parser> parsers() { return kParsers; }

void lowerLimits() {
  limits() = {.tensorBytes = 4 << 20, .nodes = 20'000, .unpackedBytes = 64 << 20, .loopTurns = 100};
}

}  // namespace opscope::fuzz
