#include "core/frameworks/tfjs/runtime/runtimes.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "core/frameworks/keras/dialect.hpp"
#include "core/frameworks/tensorflow/dialect.hpp"
#include "core/frameworks/tfjs/runtime/install.hpp"
#include "core/frameworks/tfjs/runtime/tfjs_runner.hpp"
#include "core/frameworks/tfjs/targets/facts.hpp"
#include "core/resources/data_paths.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"

namespace opscope::tfjs {
namespace {

using hosts::Launch;
using hosts::Session;
using Kind = Obstacle::Kind;

class TfjsRuntime final : public Runtime {
 public:
  explicit TfjsRuntime(std::string variant)
      : variant_(std::move(variant)), backend_(variant_.substr(0, variant_.find('-'))) {}

  const std::string& variant() const { return variant_; }

  std::string name() const override { return "tfjs-" + variant_; }
  std::string product() const override { return "TensorFlow.js"; }
  bool isInstallable() const override { return true; }

  std::vector<Release> installedReleases() const override {
    std::set<Release, std::greater<>> releases;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(userDataPath("tfjs"), ignored)) {
      const std::optional<Release> release = Release::parse(entry.path().filename().string());
      if (release && hasPackagesFor({name(), release})) releases.insert(*release);
    }
    return {releases.begin(), releases.end()};
  }

  std::optional<Obstacle> whyUnavailable(const RuntimeSpec& spec, const Graph* graph) const override {
    const bool needsLayers = graph != nullptr && graph->fileType == &keras::kLayersModelFile;
    if (graph != nullptr && !needsLayers && !hasTensorFlowOps(*graph)) return wrongFormat(*graph->dialect);
    if (std::optional<Obstacle> obstacle = hosts::whyNoHost(host(), name())) return obstacle;
    if (std::optional<Obstacle> obstacle = missingPart(resolved(spec))) return obstacle;
    return needsLayers ? missingLayers(resolved(spec)) : std::nullopt;
  }

  RuntimeSpec install(const RuntimeSpec& wanted, const InstallProgress& progress,
                      const std::stop_token& stop) const override {
    // A user's own project is never written to.
    if (!wanted.project.empty()) return usable(wanted);
    const std::optional<Obstacle> obstacle = whyUnavailable(wanted, nullptr);
    if (obstacle && obstacle->kind == Kind::NoHost) throw Error(obstacle->reason);
    RuntimeSpec spec{name(), wanted.release.value_or(tfjsFacts().releases.back())};
    if (backend_ == "webgpu" && spec.release < Release{{4, 6, 0}}) {
      fail(
          "{} cannot be installed: before 4.6.0 that package had only alpha releases, which cannot start in today's "
          "Chromium. Install {}@{}",
          spec.text(), name(), tfjsFacts().releases.back().text());
    }
    if (missingPart(spec) || missingLayers(spec))
      tfjs::install(launchOf(spec), backend_, spec.release->text(), progress, stop);
    return spec;
  }

  Registry readRegistry(const RuntimeSpec& spec, const std::stop_token& stop) const override {
    return Session(launchOf(usable(spec))).greeting(stop);
  }

  /// Runners that live at the same time share one host.
  std::unique_ptr<Runner> makeRunner(const RuntimeSpec& spec, const RunPlan& plan,
                                     const std::stop_token& /*stop*/) const override {
    const Launch launch = launchOf(usable(spec, &plan.graph), plan.settings.threads);
    const auto warn = [](const std::string& warning) { spdlog::warn(printable(warning)); };
    std::vector<TensorRef> fed(plan.feeds.size());
    std::ranges::transform(plan.feeds, fed.begin(), &Feed::tensor);
    return tfjs::makeRunner(Session::shared(launch, warn), plan.graph, fed, plan.fetches);
  }

 private:
  bool isNative() const { return backend_ == "tensorflow"; }

  hosts::Host host() const {
    return backend_ == "webgl" || backend_ == "webgpu" ? hosts::Host::Browser : hosts::Host::Node;
  }

  /// cpu and wasm share their packages. Each of the others is apart, since it may not start where those two do.
  std::string folderOf(const RuntimeSpec& spec) const {
    if (!spec.release) return spec.project;
    const bool isShared = backend_ == "cpu" || backend_ == "wasm";
    return userDataPath(fmt::format("tfjs/{}{}", spec.release->text(), isShared ? "" : "-" + backend_));
  }

  bool hasPackagesFor(const RuntimeSpec& spec) const {
    return !folderOf(spec).empty() && hasPackages(folderOf(spec), backend_);
  }

  /// With the newest installed release, where the spec names none and there is one.
  RuntimeSpec resolved(RuntimeSpec spec) const {
    if (spec.release || !spec.project.empty()) return spec;
    if (const std::vector<Release> releases = installedReleases(); !releases.empty()) spec.release = releases.front();
    return spec;
  }

  RuntimeSpec usable(const RuntimeSpec& spec, const Graph* graph = nullptr) const {
    if (const std::optional<Obstacle> obstacle = whyUnavailable(spec, graph)) throw Error(obstacle->reason);
    return resolved(spec);
  }

  Launch launchOf(const RuntimeSpec& spec, int threads = 0) const {
    return {spec.text(), host(), "tfjs/runtime.js", folderOf(spec), {variant_, std::to_string(threads)}};
  }

  Obstacle wrongFormat(const Dialect& dialect) const {
    return {Kind::WrongFormat, fmt::format("cannot load {} models", dialect.name()),
            fmt::format("{} cannot load a {} model. Choose one of opscope's own backends, or a TF.js graph model",
                        name(), dialect.name())};
  }

  std::optional<Obstacle> missingPart(const RuntimeSpec& spec) const {
    if (hasPackagesFor(spec)) {
      if (!isNative() || hasBinding(folderOf(spec))) return std::nullopt;
      return Obstacle{Kind::Incomplete, "lacks its native binding",
                      fmt::format("{} lacks its native binding. In '{}', run: npm rebuild @tensorflow/tfjs-node",
                                  spec.text(), folderOf(spec))};
    }
    if (spec.project.empty()) {
      return Obstacle{Kind::NotInstalled, "not installed",
                      fmt::format("{0} is not installed. Run: opscope-cli install {0}", spec.text())};
    }
    return Obstacle{
        Kind::NotInstalled, "not installed",
        fmt::format("'{}/node_modules' lacks @tensorflow/tfjs-{}, tfjs-core or tfjs-converter. Install them "
                    "in that project, or choose another folder",
                    spec.project, isNative() ? "node" : "backend-" + backend_)};
  }

  std::optional<Obstacle> missingLayers(const RuntimeSpec& spec) const {
    if (hasLayers(folderOf(spec))) return std::nullopt;
    const std::string remedy =
        spec.project.empty() ? "Run: opscope-cli install " + spec.text() : "Install it in that project";
    return Obstacle{
        Kind::NotInstalled, "lacks tfjs-layers",
        fmt::format("{} lacks @tensorflow/tfjs-layers, which a Layers model needs. {}", spec.text(), remedy)};
  }

  std::string variant_;  ///< "webgl-f16"
  std::string backend_;  ///< as TF.js names it: "webgl"
};

const std::array<TfjsRuntime, 6>& allRuntimes() {
  static const std::array kAll{TfjsRuntime("cpu"),       TfjsRuntime("wasm"),   TfjsRuntime("webgl"),
                               TfjsRuntime("webgl-f16"), TfjsRuntime("webgpu"), TfjsRuntime("tensorflow")};
  return kAll;
}

}  // namespace

const std::vector<const Runtime*>& runtimes() {
  static const std::vector<const Runtime*> kRuntimes = [] {
    std::vector<const Runtime*> all;
    for (const TfjsRuntime& runtime : allRuntimes()) all.push_back(&runtime);
    return all;
  }();
  return kRuntimes;
}

const Runtime& runtimeOf(const std::string& backend) {
  const auto* found = std::ranges::find(allRuntimes(), backend, &TfjsRuntime::variant);
  if (found == allRuntimes().end()) throw std::logic_error("TensorFlow.js has no backend " + backend);
  return *found;
}

}  // namespace opscope::tfjs
