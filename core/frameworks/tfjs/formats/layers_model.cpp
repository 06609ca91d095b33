#include "core/frameworks/tfjs/formats/layers_model.hpp"

#include <nlohmann/json.hpp>

#include "core/frameworks/keras/dialect.hpp"
#include "core/frameworks/keras/formats/model_builder.hpp"
#include "core/frameworks/tfjs/formats/weights.hpp"

namespace opscope::tfjs {
namespace {

/// The converter puts the description one level deeper than TF.js does.
const Json& descriptionIn(const Json& topology) {
  return topology.contains("model_config") ? topology["model_config"] : topology;
}

const Json& topologyOf(const Json& document) {
  return document.contains("modelTopology") ? document["modelTopology"] : document;
}

}  // namespace

bool isLayersModel(const Json& document) { return descriptionIn(topologyOf(document)).contains("class_name"); }

Graph readLayersModel(const Json& document, const ModelFile& file) {
  keras::NamedWeights weights;
  for (const auto& [name, weight] : readWeights(member(document, "weightsManifest"), file)) {
    Node constant = makeConstant(name, weight.stored);
    constant.outputs[0] = weight.declared;
    constant.set(Attribute::ofType("dtype", weight.declared.dtype));
    weights.add(std::move(constant));
  }
  const Json& topology = topologyOf(document);
  const std::string release = keras::textOf(keras::memberOf(topology, "keras_version"));
  Graph graph =
      keras::buildModel(descriptionIn(topology), release.empty() ? "tfjs-layers" : release, weights, file.stop);
  graph.fileType = &keras::kLayersModelFile;
  return graph;
}

}  // namespace opscope::tfjs
