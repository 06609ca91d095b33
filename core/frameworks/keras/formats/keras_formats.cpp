#include "core/frameworks/keras/formats/keras_formats.hpp"

#include <nlohmann/json.hpp>

#include "core/formats/reading.hpp"
#include "core/formats/text.hpp"
#include "core/frameworks/keras/dialect.hpp"
#include "core/frameworks/keras/formats/hdf5.hpp"
#include "core/frameworks/keras/formats/model_builder.hpp"
#include "core/tensor/text.hpp"

namespace opscope::keras {
namespace {

class Hdf5Format final : public Format {
 public:
  bool recognises(const Blob& content) const override { return Hdf5::recognises(content); }

  Graph read(const ModelFile& file) const override {
    const Hdf5 stored(file.content, file.stop);
    const std::string description = joined(stored.textsOf("", "model_config"), "");
    if (description.empty()) {
      fail(
          "it is an HDF5 file without a model's layers, such as the weights alone that save_weights() writes. Load the "
          "weights into their model, and save that with model.save('model.keras')");
    }
    NamedWeights weights;
    for (const std::string& layer : stored.textsOf("/model_weights", "layer_names")) {
      const std::string group = "/model_weights/" + layer;
      for (const std::string& name : stored.textsOf(group, "weight_names")) {
        const auto array = stored.arrays.find(fmt::format("{}/{}", group, name));
        if (array != stored.arrays.end()) weights.add(makeConstant(name, array->second), layer);
      }
    }
    const std::string release = joined(stored.textsOf("", "keras_version"), "");
    Graph graph = buildModel(parseDescription(description), release.empty() ? "2.0" : release, weights, file.stop);
    graph.fileType = &kHdf5File;
    return graph;
  }

  std::string_view title() const override { return "Keras .h5"; }
  std::vector<std::string_view> endings() const override { return {".h5", ".hdf5"}; }
  Standing standingOf(std::string_view name, const Blob& /*head*/) const override {
    return name.find("weights") != std::string_view::npos ? Standing::Fallback : Standing::Source;
  }
};

class ConfigFormat final : public Format {
 public:
  bool recognises(const Blob& content) const override {
    const std::string start = textStart(content);
    const size_t key = start.find_first_not_of("{ \t\r\n");
    const std::string_view first = std::string_view(start).substr(std::min(key, start.size()));
    return start.starts_with('{') && (first.starts_with("\"module\"") || first.starts_with("\"class_name\""));
  }

  Graph read(const ModelFile& file) const override {
    constexpr const char* kWeights = "model.weights.h5";
    constexpr const char* kMetadata = "metadata.json";
    const auto has = [&](const char* name) { return file.folder != nullptr && file.folder->contains(name); };
    const Json description = parseDescription(asUtf8(file.content).text());
    const Json metadata = has(kMetadata) ? parseDescription(file.folder->read(kMetadata).text()) : description;
    NumberedWeights weights(has(kWeights) ? within("the file", kWeights,
                                                   [&] { return Hdf5(file.folder->read(kWeights), file.stop).arrays; })
                                          : std::map<std::string, Tensor>());
    Graph graph = buildModel(description, textOf(memberOf(metadata, "keras_version")), weights, file.stop);
    graph.fileType = &kArchiveFile;
    if (!has(kWeights))
      graph.notes.emplace_back(
          "It describes the layers without their weights. To run it, save it with model.save('model.keras').");
    return graph;
  }

  std::string_view title() const override { return ".keras"; }
  std::vector<std::string_view> endings() const override { return {".keras"}; }
  Standing standingOf(std::string_view name, const Blob& /*head*/) const override {
    return name.ends_with("config.json") ? Standing::Source : Standing::Fallback;
  }
};

}  // namespace

const Format& hdf5Format() {
  static const Hdf5Format kFormat;
  return kFormat;
}

const Format& configFormat() {
  static const ConfigFormat kFormat;
  return kFormat;
}

}  // namespace opscope::keras
