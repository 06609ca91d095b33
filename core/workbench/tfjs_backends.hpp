#pragma once

#include <functional>
#include <optional>

#include "core/targets/release.hpp"
#include "core/workbench/engine.hpp"

// The real TensorFlow.js as a backend. A `target` is "tfjs-wasm" (the newest release that is installed),
// "tfjs-wasm@4.22.0", or "tfjs-wasm@PATH" for the packages of a user's own project or its node_modules folder.
// Each is also a value for RunSettings::backend. Only the functions that take a stop token start a process.
namespace opscope {

/// tfjs-cpu, tfjs-wasm and tfjs-tensorflow: those that can run in Node.
const std::vector<std::string>& tfjsBackendNames();
/// Whether the name is one of those, with or without an "@".
bool isTfjsBackend(std::string_view target);

struct InstalledTfjs {
  Release release;
  std::vector<std::string> backends;  ///< such as "tfjs-wasm@4.22.0"
};

/// What `installTfjs` has put in the user's data folder, newest first.
std::vector<InstalledTfjs> installedTfjs();
/// Whether its packages are there. False for a name that is no backend of TensorFlow.js.
bool isInstalled(std::string_view target);

struct TfjsObstacle {
  enum class Kind : uint8_t { TfLiteModel, NotABackend, NoNode, NotInstalled, NoBinding };

  Kind kind = Kind::NotInstalled;
  std::string reason;  ///< with the remedy
};

/// Why the backend cannot run that graph, or any graph where there is none. Quick enough for the GUI thread.
std::optional<TfjsObstacle> whyUnavailable(std::string_view target, const Graph* graph = nullptr);

/// Is told each line of an install's progress, on the installing thread.
using InstallProgress = std::function<void(const std::string& line)>;

/// Installs with npm, unless it is there already, and gives the backend's full name. Without a release it takes the
/// newest that we have facts about. A failed or cancelled install leaves nothing behind.
std::string installTfjs(std::string_view target, const InstallProgress& progress = {}, std::stop_token stop = {});

/// What the running packages say about themselves.
struct TfjsRegistry {
  std::string release;                ///< of the backend's own package
  std::vector<std::string> kernels;   ///< sorted
  std::vector<std::string> warnings;  ///< such as packages whose versions do not match
};

TfjsRegistry readTfjsRegistry(std::string_view target, std::stop_token stop = {});

/// What `makeRunner` gives for these backends. Runners that live at the same time share one Node process.
std::unique_ptr<Runner> makeTfjsRunner(const Graph& graph, const std::vector<Feed>& feeds,
                                       const std::vector<TensorRef>& fetches, const RunSettings& settings);

}  // namespace opscope
