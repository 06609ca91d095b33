#pragma once

#include <map>

#include "core/targets/named_target.hpp"
#include "core/workbench/engine/model_inputs.hpp"

// The runtimes that a model can be shipped on, from resources/shipping.
namespace opscope {

enum class Platform : uint8_t { Browser, Node, Phone, Other };

struct Outlet {
  NamedTarget target;
  Platform platform = Platform::Other;
  size_t preference = 0;                     ///< where nothing else decides, the least wins
  bool isLastResort = false;                 ///< so slow that any other which runs is better, converted or not
  bool hasInstallScript = false;             ///< installing it runs its makers' script, so the user must name it
  std::string linesFile;                     ///< the template of its loading lines; empty where there is none
  std::map<std::string, std::string> words;  ///< for the template's gaps
};

/// "browser": as the JSON output spells them.
std::string_view nameOf(Platform platform);

/// At their newest releases, except where `chosen` has another.
std::vector<Outlet> allOutlets(const std::vector<NamedTarget>& chosen = {});
Outlet outletOf(const NamedTarget& target);

/// A script that loads and runs `model`, which lies beside it as `modelFile`. Nothing where the outlet has no lines.
std::optional<WrittenFile> loadingScript(const Outlet& outlet, const Graph& model, const std::string& modelFile,
                                         const std::vector<Feed>& knownFeeds);

}  // namespace opscope
