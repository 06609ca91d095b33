#pragma once

#include <set>

#include "core/targets/presence.hpp"

// What the survey saw TF.js's layers do. docs/facts.md has the method.
namespace opscope::tfjs {

/// Each value holds from its anchor until the next one that is listed.
using ByAnchor = std::map<Release, std::string>;

/// One combination of a layer's options.
struct LayerRow {
  ByAnchor kernels;                          ///< parted by spaces. None where the layer threw.
  std::map<std::string, ByAnchor> outcomes;  ///< by backend: "right", "lacks", "wrong: ..." or "throws: ..."
};

struct SurveyedLayer {
  std::map<std::string, std::vector<std::string>> options;  ///< the words that were tried, the default first
  std::set<std::string> sizes;                              ///< options that only the kernels see
  std::map<std::string, LayerRow> rows;                     ///< by the options' words, parted by spaces
};

struct LayerFacts {
  std::vector<Release> anchors;  ///< the releases that were run, oldest first
  std::set<std::string> ignoredOptions;
  Presence classes;  ///< layers, activations, initializers, regularizers and constraints
  std::map<std::string, SurveyedLayer> layers;

  /// The release that first has a class which `release` lacks.
  std::optional<Release> arrivalOf(const std::string& name, Release release) const;
};

/// Loaded on first use.
const LayerFacts& layerFacts();

/// A name in a file as TF.js looks it up: "hard_sigmoid" is "hardSigmoid".
std::string classNameOf(std::string name);

}  // namespace opscope::tfjs
