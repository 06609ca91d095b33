// Where fuzzing starts: the small files of the other tests.
#include <algorithm>
#include <filesystem>
#include <map>

#include "core/formats/archive.hpp"
#include "core/formats/disk_folder.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/npy.hpp"
#include "tests/fuzz/parsers.hpp"
#include "tests/fuzz/window_layout.hpp"

namespace opscope::fuzz {
namespace {

namespace fs = std::filesystem;
using Seeds = std::vector<std::string>;

constexpr size_t kLargestSeed = 100'000;
constexpr const char* kKerasCases = "tests/data/keras_layers.tar.xz";

fs::path checkout() {
  const char* path = std::getenv("OPSCOPE_SOURCE_DIR");
  if (path == nullptr) fail("Set OPSCOPE_SOURCE_DIR to the checkout");
  return path;
}

/// Each file below `folder` whose name has that ending, followed by those of its `companions` that exist.
Seeds filesEndingIn(const char* folder, std::string_view ending, const std::vector<const char*>& companions = {}) {
  Seeds seeds;
  for (const fs::path& path : fs::recursive_directory_iterator(checkout() / folder)) {
    if (!fs::is_regular_file(path) || !path.string().ends_with(ending) || fs::file_size(path) > kLargestSeed) continue;
    std::string& seed = seeds.emplace_back(readFile(path).text());
    for (const char* name : companions) {
      const fs::path companion = path.parent_path() / name;
      if (fs::exists(companion)) seed.append(kNextFile).append(readFile(companion).text());
    }
  }
  std::ranges::sort(seeds);
  return seeds;
}

Seeds graphDefs() {
  Seeds seeds;
  for (const char* folder :
       {"tests/data/control_flow", "tests/data/ops", "tests/data/reported", "tests/data/saved/graphdef"}) {
    std::ranges::move(filesEndingIn(folder, ".pb"), std::back_inserter(seeds));
  }
  // A SavedModel needs its variables, and is a seed of its own parser.
  for (const std::string& savedModel : filesEndingIn("tests/data", "saved_model.pb")) std::erase(seeds, savedModel);
  return seeds;
}

/// The members of an archive of cases whose names have that ending, each with its ".bin" where it has one.
Seeds membersEndingIn(const char* path, std::string_view ending) {
  const Blob file = readFile(checkout() / path);
  std::map<fs::path, std::string> members;
  UnpackBudget budget(file.bytes.size());
  const auto take = [&](const std::string& name, size_t /*size*/, const Blob& head) { members[name] = head.text(); };
  const Archive archive({.name = path, .content = file}, budget, take, {});
  Seeds seeds;
  for (const auto& [name, bytes] : members) {
    if (name.extension() != ending) continue;
    const auto weights = members.find(fs::path(name).replace_extension(".bin"));
    seeds.push_back(weights == members.end() ? bytes : bytes + std::string(kNextFile) + weights->second);
  }
  return seeds;
}

/// Keras 3 describes its layers in another way than TF.js does, and that description opens by itself too.
Seeds layersModels() {
  Seeds seeds = membersEndingIn(kKerasCases, ".json");
  for (const std::string& bytes : membersEndingIn(kKerasCases, ".keras")) {
    UnpackBudget budget(bytes.size());
    const auto take = [&](const std::string& name, size_t /*size*/, const Blob& head) {
      if (name == "config.json") seeds.emplace_back(head.text());
    };
    const Archive archive({.name = "model", .content = {std::as_bytes(std::span(bytes))}}, budget, take, {});
  }
  return seeds;
}

Seeds hdf5Files() {
  constexpr size_t kMostSeeds = 8;  // each try starts a process
  Seeds seeds = membersEndingIn(kKerasCases, ".h5");
  seeds.erase(seeds.begin(), seeds.end() - kMostSeeds);
  return seeds;
}

Seeds textGraphs() {
  Seeds seeds = filesEndingIn("tests/data/saved", ".pbtxt");
  seeds.emplace_back(R"(node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }
    attr { key: "shape" value { shape { dim { size: -1 } dim { size: 2 } } } } }
  node { name: "c" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } } attr { key: "value" value { tensor {
    dtype: DT_FLOAT tensor_shape < dim: { size: 2 } > float_val: [1.5e-3, -inf] } } } } # a comment
  node { name: 'y\x41\101' op: "AddV2" input: ["x", "c:0", "^c"] } versions { producer: 27 })");
  return seeds;
}

Seeds cArrays() {
  std::string list = "/* Licence */\n#include \"model.h\"\nalignas(8) const unsigned char model[] = {  // bytes\r\n";
  std::string literal = "const char model[] =\n  \"";
  const Seeds models = filesEndingIn("tests/data/tflite_ops", "variables_float32.tflite");
  for (const unsigned char byte : models.at(0)) {
    list += byte % 2 == 0 ? fmt::format("{},", byte) : fmt::format("{:#x}, ", byte);
    literal += byte % 2 == 0 ? fmt::format("\\{:o}", byte) : fmt::format("\\x{:x}\" \"", byte);
  }
  return {list + "};\n", literal + "\";\n"};
}

Seeds lockFiles() {
  return {
      "yarn\n\"@tensorflow/tfjs@^3.3.0\":\n  version \"3.9.0\"\n",
      "pnpm\npackages:\n  /@tensorflow/tfjs-core/4.2.0:\n  '@tensorflow/tfjs-backend-wasm@4.22.0': {}\n",
      "pnpm\nlockfileVersion: '9.0'\nimporters:\n  .:\n    dependencies:\n      '@tensorflow/tfjs': {version: 4.2.0}\n",
      ("yarn\n__metadata: {}\n'@tensorflow/tfjs@npm:^4': {version: 4.2.0}\n"
       "a: {resolution: 'a@workspace:.', dependencies: {'@tensorflow/tfjs': ^4}}\n"),
      R"(npm
          {"packages": {"node_modules/@tensorflow/tfjs": {"version": "3.3.0"}},
           "dependencies": {"@tensorflow/tfjs-core": "~3.1"}})"};
}

Seeds replies() {
  const std::string results = R"({"outputs": [{"dtype": "float32", "shape": [1, 2], "part": 1}, null,
    {"dtype": "string", "shape": [], "part": 2}], "ms": 1.5, "timersMs": 0.1,
    "kernels": [{"node": "a", "function": "f", "kernel": "Relu", "ms": 0.2, "isFallback": true}]})";
  return {fmt::format("{0}{1}12345678{1}{2}", results, kNextFile, std::string_view("\1\0\0\0a", 5)),
          R"({"error": "no kernel", "node": "a", "isHostFault": false})",
          R"({"release": "4.22.0", "kernels": ["Abs"], "warnings": ["w"], "renderer": "r", "isSoftware": true})"};
}

Seeds labels() {
  return {"\xef\xbb\xbf???\r\nn01440764 tench\r\n",
          "index,name\n0,cat\n1,\"dog\"\n",
          "{0: 'cat',\n 1: 'dog'}",
          R"({"id2label": {"0": ["n01", "cat"], "dog": 1}})",
          R"([{"id": 1, "name": "cat"}, null, 2])",
          "item {\n name: '/m/01'\n id: 1\n display_name: \"cat\"\n}\n"};
}

Seeds errors() {
  return {"Error: Kernel 'RotateWithOffset' not registered for backend 'tensorflow'\n at tfjs@3.3.0/tf.js:17:4",
          "web_1 | 2021-03-14T10:00:00Z \x1b[31mKernel &#39;Prod&#39; not\r\n> registered for backend \\u0027wasm\\\"",
          "Didn't find op for builtin opcode 'CONV_2D' version '5'",
          "Encountered unresolved custom op: Convolution2DTransposeBias.",
          "No OpKernel was registered to support Op 'Switch' with these attrs.",
          "Op BatchNormWithGlobalNormalization is not available in GraphDef version 21.",
          "Unknown op 'TensorListFromTensor'. File an issue"};
}

}  // namespace

Seeds seedsOf(std::string_view parser) {
  if (parser == "tflite") return filesEndingIn("tests/data", ".tflite");
  if (parser == "carray") return cArrays();
  if (parser == "tfjs") return filesEndingIn("tests/data", "/model.json", {"group1-shard1of1.bin"});
  if (parser == "graphdef") return graphDefs();
  if (parser == "onnx") return membersEndingIn("tests/data/onnx_ops.zip", ".onnx");
  if (parser == "hdf5") return hdf5Files();
  if (parser == "layers") return layersModels();
  if (parser == "pbtxt") return textGraphs();
  if (parser == "savedmodel") {
    return filesEndingIn("tests/data", "saved_model.pb",
                         {"variables/variables.data-00000-of-00001", "variables/variables.index"});
  }
  if (parser == "archive") return filesEndingIn("tests/data/saved/archives", "");
  if (parser == "npy") return {encodeNpy(Tensor::of<float>({2, 1}, {1, 2})), encodeNpy(Tensor::of<int64_t>({}, {7}))};
  if (parser == "npz") return filesEndingIn("tests/data", ".npz");
  if (parser == "pipeline") return filesEndingIn("models/pipelines", ".json");
  if (parser == "lockfile") return lockFiles();
  if (parser == "reply") return replies();
  if (parser == "error") return errors();
  if (parser == "query") return {"op:Conv2D,Add -name:\"a b\" /x.*y/", "shape:1x?x?x3 dtype:float32 verdict:fails"};
  if (parser == "labels") return labels();
  if (parser == "layout") return {windowLayoutIn(checkout() / "tests/data/settings/floating_panel.conf")};
  if (parser == "profile") return filesEndingIn("tests", ".opsprofile");
  if (parser == "frame") return filesEndingIn("tests", ".opframe");
  fail("There are no seeds for '{}'", parser);
}

}  // namespace opscope::fuzz
