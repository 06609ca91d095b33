#include "core/frameworks/tfjs/runtime/install.hpp"

#include <filesystem>

#include "core/hosts/npm.hpp"
#include "core/tensor/error.hpp"

namespace opscope::tfjs {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::chrono::seconds kNpmLimit = 30min;

std::vector<std::string> packagesFor(const std::string& backend, const std::string& release) {
  if (backend == "tensorflow") return {"@tensorflow/tfjs-node@" + release};
  const std::string besideCpu = backend == "cpu" ? "wasm" : backend;
  return {"@tensorflow/tfjs-core@" + release, "@tensorflow/tfjs-converter@" + release,
          "@tensorflow/tfjs-layers@" + release, "@tensorflow/tfjs-backend-cpu@" + release,
          fmt::format("@tensorflow/tfjs-backend-{}@{}", besideCpu, release)};
}

/// Runs `work`, and puts an explanation before its error.
void explained(const std::string& explanation, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    fail("{}\n{}", explanation, error.what());
  }
}

}  // namespace

bool hasPackages(const std::string& project, std::string_view backend) {
  const auto has = [&](const std::string& name) { return hasPackage(project, "@tensorflow/" + name); };
  if (backend == "tensorflow") return has("tfjs-node");
  // These two bring the others with them, though not always to the top folder.
  const bool hasBackend = has(fmt::format("tfjs-backend-{}", backend));
  if (has("tfjs") || has("tfjs-node")) return backend == "cpu" || backend == "webgl" || hasBackend;
  return has("tfjs-core") && has("tfjs-converter") && hasBackend;
}

bool hasLayers(const std::string& project) {
  return hasPackage(project, "@tensorflow/tfjs-layers") || hasPackage(project, "@tensorflow/tfjs") ||
         hasPackage(project, "@tensorflow/tfjs-node");
}

bool hasBinding(const std::string& project) {
  std::error_code ignored;
  for (const auto& entry :
       fs::directory_iterator(fs::path(project) / "node_modules/@tensorflow/tfjs-node/lib", ignored)) {
    if (fs::exists(entry.path() / "tfjs_binding.node", ignored)) return true;
  }
  return false;
}

void install(const hosts::Launch& launch, const std::string& backend, const std::string& release,
             const ChildProcess::LineListener& progress, const std::stop_token& stop) {
  const bool needsBinding = backend == "tensorflow";
  const NpmInstall staging(launch.title, launch.project, stop);
  if (hasPackages(launch.project, backend) && hasLayers(launch.project) &&
      (!needsBinding || hasBinding(launch.project)))
    return;
  hosts::Launch trial = launch;
  trial.project = staging.folder();
  const Patience patience = hosts::patienceOf(kNpmLimit, stop);

  progress(fmt::format("Downloading TensorFlow.js {} with npm", release));
  explained(fmt::format("{} was not installed. Check that the release exists, and that npm can reach its registry.",
                        launch.title),
            [&] { staging.add(packagesFor(backend, release), progress, patience); });
  if (needsBinding) {
    progress("Fetching or building the native binding, with the install script of tfjs-node");
    explained(fmt::format("{} was not installed, since its native binding could be neither downloaded nor built. That "
                          "needs Google's download server, and may need a C++ compiler. If a project of yours has a "
                          "working tfjs-node, use tfjs-tensorflow@FOLDER.",
                          launch.title),
              [&] {
                staging.rebuild("@tensorflow/tfjs-node", progress, patience);
                if (!hasBinding(trial.project)) fail("npm made no binding. It may be set to ignore scripts.");
              });
  }
  progress("Checking that it starts");
  explained(fmt::format("{} was not installed, since it does not start here. Try another release.", launch.title),
            [&] { hosts::Session(trial).greeting(stop); });
  staging.complete();
}

}  // namespace opscope::tfjs
