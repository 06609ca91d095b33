// What loadLayersModel refuses in a file as a whole.
#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "core/frameworks/keras/dialect.hpp"
#include "core/frameworks/keras/formats/options.hpp"
#include "core/frameworks/keras/layers.hpp"
#include "core/frameworks/tfjs/targets/layers/layer_check.hpp"
#include "core/frameworks/tfjs/targets/layers/layer_facts.hpp"
#include "core/frameworks/tfjs/targets/survey_findings.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"

namespace opscope::tfjs {
namespace {

using keras::Json;
using keras::memberOf;
using keras::textOf;
using Layers = std::vector<const Json*>;

/// With those of nested models and wrappers.
void addLayers(const Json& layer, Layers& layers) {
  layers.push_back(&layer);
  const Json& options = memberOf(layer, "config");
  for (const Json& inner : options.is_array() ? options : memberOf(options, "layers")) addLayers(inner, layers);
  if (memberOf(options, "layer").is_object()) addLayers(memberOf(options, "layer"), layers);
}

const Json& optionOf(const Json& layer, const char* name) { return memberOf(memberOf(layer, "config"), name); }

std::optional<Finding> keras3Form(const Json& layer, const LayersTarget& target) {
  const Json& calls = memberOf(layer, "inbound_nodes");
  const char* error = nullptr;
  if (memberOf(layer, "class_name") == "InputLayer" && !optionOf(layer, "batch_shape").is_null() &&
      optionOf(layer, "batch_input_shape").is_null()) {
    error = "An InputLayer should be passed either a `batchInputShape` or an `inputShape`";
  } else if (calls.is_array() && !calls.empty() && calls.front().is_object()) {
    error = "Corrupted configuration, expected array for nodeData";
  }
  if (error == nullptr) return std::nullopt;
  return Finding{
      .kind = FindingKind::UnsupportedFormat,
      .cause = "keras-3",
      .reason =
          fmt::format("Keras 3 wrote this model, in a form that loadLayersModel cannot read. It throws \"{}\".", error),
      .remedies = {target.fixRemedy(), "Save the model with Keras 2 (the package tf_keras), and convert it again."}};
}

/// TF.js builds these even to predict, for the layers that it has.
std::optional<Finding> unknownPartOfTraining(const Json& layer, const LayersTarget& target) {
  const Json& options = memberOf(layer, "config");
  const std::string op = textOf(memberOf(layer, "class_name"));
  if (!options.is_object() || !layerFacts().layers.contains(op)) return std::nullopt;
  for (const auto& entry : options.items()) {
    const std::string& key = entry.key();
    const std::string kind = key.substr(key.rfind('_') + 1);
    const std::string name = textOf(memberOf(entry.value(), "class_name"));
    if (name.empty() || (kind != "initializer" && kind != "regularizer" && kind != "constraint")) continue;
    if (std::optional<Finding> finding = target.missingClass(kind, name)) {
      finding->remedies.emplace_back(fmt::format(
          "It matters only in training. In model.json, {}.",
          kind == "regularizer" ? "change its class to L1L2, or set it to null" : "replace it with a known one"));
      return finding;
    }
    if (optionOf(entry.value(), "distribution") == "untruncated_normal")
      return findingOfUnsurveyed("a model with an initializer of the distribution untruncated_normal");
  }
  return std::nullopt;
}

std::optional<Finding> separableWithKernel(const Json& layer, const LayersTarget& target) {
  if (memberOf(layer, "class_name") != "SeparableConv2D" || optionOf(layer, "kernel_initializer").is_null())
    return std::nullopt;
  return Finding{.kind = FindingKind::UnsupportedArguments,
                 .op = "SeparableConv2D",
                 .cause = "kernel-initializer",
                 .reason =
                     "Keras 2 gives this layer a kernel_initializer, for which loadLayersModel throws \"Fields "
                     "kernelInitializer, kernelRegularizer and kernelConstraint are invalid for SeparableConv2D\".",
                 .remedies = {target.fixRemedy(), "In model.json, remove kernel_initializer from these layers."}};
}

/// TF.js finds a weight by the name of its layer, which the name of a direction and of a cell may follow.
bool isNamedAfterLayer(const std::string& weight, const std::map<std::string, int>& innerNames) {
  if (weight.empty() || std::isalpha(static_cast<unsigned char>(weight.back())) == 0) return false;
  size_t end = weight.rfind('/');
  for (int skipped = 0; skipped <= 2 && end != std::string::npos && end > 0; ++skipped) {
    const auto layer = innerNames.find(weight.substr(0, end));
    if (layer != innerNames.end() && skipped <= layer->second) return true;
    end = weight.rfind('/', end - 1);
  }
  return false;
}

std::optional<Finding> doubtAboutWeights(const Graph& graph, const Layers& layers) {
  std::map<std::string, int> innerNames;
  for (const Json* layer : layers) {
    if (optionOf(*layer, "layers").is_null())
      innerNames[textOf(optionOf(*layer, "name"))] = memberOf(*layer, "class_name") == "Bidirectional" ? 2 : 1;
  }
  for (const Node& node : graph.nodes) {
    if (node.version == static_cast<int32_t>(keras::Library::Keras3))
      return findingOfUnsurveyed("a Layers model that was written by Keras 3 and then changed");
    if (node.isConstant() && !node.unparsed.empty() && !isNamedAfterLayer(node.unparsed, innerNames))
      return findingOfUnsurveyed(fmt::format("a Layers model with a weight named like '{}'", printable(node.unparsed)));
  }
  if (graph.notes.empty()) return std::nullopt;
  return findingOfUnsurveyed("a Layers model with weights that no layer needs");
}

}  // namespace

std::optional<Finding> checkLayersFile(const Graph& graph, const LayersTarget& target) {
  if (graph.fileType != &keras::kLayersModelFile) {
    return Finding{.kind = FindingKind::UnsupportedFormat,
                   .reason = fmt::format("TensorFlow.js cannot load a {} file.", graph.formatName()),
                   .remedies = {target.fixRemedy()}};
  }
  const Json description = Json::parse(graph.unparsed, nullptr, false);
  Layers layers;
  addLayers(description, layers);
  std::optional<Finding> doubt;
  for (const auto faultOf : {keras3Form, separableWithKernel, unknownPartOfTraining}) {
    for (const Json* layer : layers) {
      std::optional<Finding> finding = faultOf(*layer, target);
      if (finding && finding->kind != FindingKind::Unverified) return finding;
      if (finding) doubt = std::move(finding);
    }
  }
  if (!doubt) doubt = doubtAboutOpenSizes(graph);
  return doubt ? doubt : doubtAboutWeights(graph, layers);
}

}  // namespace opscope::tfjs
