#include "core/frameworks/tfjs/targets/layers/layer_facts.hpp"

#include <cctype>
#include <nlohmann/json.hpp>

#include "core/resources/data_paths.hpp"
#include "core/resources/fact_file.hpp"

namespace opscope::tfjs {
namespace {

using Json = nlohmann::json;
using Names = std::vector<std::string>;

ByAnchor byAnchor(const Json& values) {
  ByAnchor changes;
  for (const auto& [release, value] : values.items()) changes[Release::parse(release).value()] = value;
  return changes;
}

SurveyedLayer layerOf(const Json& entry) {
  SurveyedLayer layer{.options = entry.at("options"), .sizes = entry.at("sizes")};
  for (const auto& [words, row] : entry.at("rows").items()) {
    layer.rows[words] = {byAnchor(row.at("kernels")),
                         {{"cpu", byAnchor(row.at("cpu"))}, {"wasm", byAnchor(row.at("wasm"))}}};
  }
  return layer;
}

LayerFacts loadLayerFacts() {
  const Json file = readFactFile(dataPath("targets/tfjs/layers.json"));
  LayerFacts facts{.ignoredOptions = file.at("ignored")};
  for (const std::string& anchor : file.at("anchors").get<Names>())
    facts.anchors.push_back(Release::parse(anchor).value());
  for (const auto& [name, ranges] : file.at("classes").items()) {
    for (const std::string& range : ranges.get<Names>()) facts.classes[name].push_back(ReleaseRange::parse(range));
  }
  for (const auto& [name, entry] : file.at("layers").items()) facts.layers[name] = layerOf(entry);
  return facts;
}

}  // namespace

std::optional<Release> LayerFacts::arrivalOf(const std::string& name, Release release) const {
  const auto found = classes.find(name);
  if (found == classes.end() || found->second.back().first <= release) return std::nullopt;
  return found->second.back().first;
}

const LayerFacts& layerFacts() {
  static const LayerFacts kFacts = loadLayerFacts();
  return kFacts;
}

std::string classNameOf(std::string name) {
  std::string joined;
  for (size_t at = 0; at < name.size(); ++at) {
    if (name[at] == '_' && at + 1 < name.size()) {
      name[at + 1] = static_cast<char>(std::toupper(static_cast<unsigned char>(name[at + 1])));
    } else {
      joined += name[at];
    }
  }
  return joined;
}

}  // namespace opscope::tfjs
