#pragma once

#include "core/framework/runtime.hpp"

// Runtimes by the names that users type, which are also the values of RunSettings::backend.
namespace opscope {

struct ChosenRuntime {
  const Runtime* runtime = nullptr;
  RuntimeSpec spec;
};

/// Ours or a framework's. Nothing where there is none of that name.
std::optional<ChosenRuntime> findRuntime(std::string_view name);
/// Why it cannot run that graph, or any graph where there is none. Quick enough for the GUI thread.
std::optional<Obstacle> whyUnavailable(std::string_view name, const Graph* graph = nullptr);
/// The same for the graph as it is, where `whyUnavailable` allows for a conversion.
std::optional<Obstacle> whyNotLoaded(std::string_view name, const Graph* graph);

/// Those of the frameworks that can be installed.
std::vector<const Runtime*> installableRuntimes();
std::vector<std::string> namesOf(const std::vector<const Runtime*>& runtimes);
/// Their products, each once: "TensorFlow.js".
std::string productsOf(const std::vector<const Runtime*>& runtimes);

/// The names of what is installed, in a group for each release of a product, newest first.
std::vector<std::vector<std::string>> installedRuntimes();
/// Installs it, unless it is there already, and gives its full name. Without a release it takes the newest known.
std::string installRuntime(std::string_view name, const InstallProgress& progress = {},
                           const std::stop_token& stop = {});
Registry readRegistry(std::string_view name, const std::stop_token& stop = {});

}  // namespace opscope
