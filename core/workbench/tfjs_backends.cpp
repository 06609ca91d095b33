#include "core/workbench/tfjs_backends.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/rewrite/convert.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"
#include "core/tfjs/install.hpp"
#include "core/tfjs/tfjs_runner.hpp"
#include "core/workbench/checking/checking.hpp"
#include "core/workbench/data_paths.hpp"

namespace opscope {
namespace {

namespace fs = std::filesystem;
using Kind = TfjsObstacle::Kind;

/// A target taken apart. It has a release, a project, or neither.
struct Choice {
  std::string family;
  std::optional<Release> release;
  std::string project;

  std::string backend() const { return family.substr(family.find('-') + 1); }
  std::string title() const {
    if (!release && project.empty()) return family;
    return fmt::format("{}@{}", family, release ? release->text() : project);
  }
  /// cpu and wasm share their packages. tfjs-node is apart, since it is large and often cannot be built.
  std::string folder() const {
    if (!release) return project;
    return userDataPath(fmt::format("tfjs/{}{}", release->text(), backend() == "tensorflow" ? "-tensorflow" : ""));
  }
  bool hasPackages() const { return !folder().empty() && tfjs::hasPackages(folder(), backend()); }
};

std::string projectAt(const fs::path& path) {
  std::error_code ignored;
  fs::path folder = fs::absolute(path, ignored).lexically_normal();
  if (!folder.has_filename()) folder = folder.parent_path();
  return folder.filename() == "node_modules" ? folder.parent_path() : folder;
}

std::optional<Choice> parse(std::string_view target) {
  if (!isTfjsBackend(target)) return std::nullopt;
  const size_t at = target.find('@');
  Choice choice{.family = std::string(target.substr(0, at))};
  if (at == std::string_view::npos) return choice;
  const std::string_view rest = target.substr(at + 1);
  if (rest.find_first_not_of("v0123456789.") == std::string_view::npos) choice.release = Release::parse(rest);
  if (choice.release) return choice;
  std::error_code ignored;
  if (rest.find('/') == std::string_view::npos && !fs::is_directory(rest, ignored)) return std::nullopt;
  choice.project = projectAt(rest);
  return choice;
}

/// Newest first.
std::set<Release, std::greater<>> releaseFolders() {
  std::set<Release, std::greater<>> releases;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(userDataPath("tfjs"), ignored)) {
    if (const std::optional<Release> release = Release::parse(entry.path().filename().string()))
      releases.insert(*release);
  }
  return releases;
}

/// With the newest installed release, where the target names none and there is one.
std::optional<Choice> resolve(std::string_view target) {
  std::optional<Choice> choice = parse(target);
  if (!choice || !choice->folder().empty()) return choice;
  for (const Release release : releaseFolders()) {
    if (Choice candidate{choice->family, release}; candidate.hasPackages()) return candidate;
  }
  return choice;
}

std::string findNode() {
  const std::string node = tfjs::findProgram("node");
  return node.empty() ? tfjs::findProgram("nodejs") : node;
}

tfjs::Launch launchOf(const Choice& choice, int threads = 0) {
  return {choice.title(), findNode(), dataPath("scripts/tfjs/serve.js"), choice.folder(), choice.backend(), threads};
}

std::optional<TfjsObstacle> missingPart(const Choice& choice) {
  const std::string title = choice.title();
  if (!choice.hasPackages()) {
    if (choice.project.empty())
      return {{Kind::NotInstalled, fmt::format("{0} is not installed. Run: opscope-cli install {0}", title)}};
    const std::string package = choice.backend() == "tensorflow" ? "node" : "backend-" + choice.backend();
    return {{Kind::NotInstalled,
             fmt::format("'{}/node_modules' lacks @tensorflow/tfjs-{}, tfjs-core or tfjs-converter. Install them in "
                         "that project, or choose another folder",
                         choice.project, package)}};
  }
  if (choice.backend() != "tensorflow" || tfjs::hasBinding(choice.folder())) return std::nullopt;
  return {{Kind::NoBinding, fmt::format("{} lacks its native binding. In '{}', run: npm rebuild @tensorflow/tfjs-node",
                                        title, choice.folder())}};
}

Choice usable(std::string_view target, const Graph* graph = nullptr) {
  if (const std::optional<TfjsObstacle> obstacle = whyUnavailable(target, graph)) fail("{}", obstacle->reason);
  return resolve(target).value();
}

}  // namespace

const std::vector<std::string>& tfjsBackendNames() {
  static const std::vector<std::string> kNames{"tfjs-cpu", "tfjs-wasm", "tfjs-tensorflow"};
  return kNames;
}

bool isTfjsBackend(std::string_view target) {
  return std::ranges::count(tfjsBackendNames(), target.substr(0, target.find('@'))) > 0;
}

std::vector<InstalledTfjs> installedTfjs() {
  std::vector<InstalledTfjs> all;
  for (const Release release : releaseFolders()) {
    InstalledTfjs installed{release};
    for (const std::string& family : tfjsBackendNames()) {
      if (const Choice choice{family, release}; choice.hasPackages()) installed.backends.push_back(choice.title());
    }
    if (!installed.backends.empty()) all.push_back(std::move(installed));
  }
  return all;
}

bool isInstalled(std::string_view target) {
  const std::optional<Choice> choice = resolve(target);
  return choice && !missingPart(*choice);
}

std::optional<TfjsObstacle> whyUnavailable(std::string_view target, const Graph* graph) {
  const std::optional<Choice> choice = resolve(target);
  if (!choice) {
    return {
        {Kind::NotABackend,
         fmt::format("'{}' is no TensorFlow.js backend that runs in Node. Choose one of {}, alone or with a release "
                     "or a project's folder, as in tfjs-wasm@4.22.0 or tfjs-wasm@./app",
                     target, joined(tfjsBackendNames()))}};
  }
  if (graph != nullptr && graph->dialect == Dialect::TfLite) {
    return {{Kind::TfLiteModel,
             fmt::format("{} cannot load a TFLite model. Choose one of opscope's own backends, or a TF.js graph model; "
                         "for hands, the handpose pipeline has those",
                         choice->family)}};
  }
  if (findNode().empty()) {
    return {
        {Kind::NoNode, fmt::format("{} needs Node.js, and 'node' is not on the PATH. Install Node.js, or choose one "
                                   "of opscope's own backends",
                                   choice->family)}};
  }
  return missingPart(*choice);
}

std::string installTfjs(std::string_view target, const InstallProgress& progress, std::stop_token stop) {
  const std::optional<TfjsObstacle> obstacle = whyUnavailable(target);
  if (obstacle && (obstacle->kind == Kind::NotABackend || obstacle->kind == Kind::NoNode)) fail("{}", obstacle->reason);
  Choice choice = parse(target).value();
  // A user's own project is never written to.
  if (!choice.project.empty()) return usable(target).title();
  const Release release = choice.release ? *choice.release : tfjsFacts().releases.back();
  choice.release = release;
  if (missingPart(choice)) {
    const InstallProgress ignore = [](const std::string&) {};
    tfjs::install(launchOf(choice), release.text(), progress ? progress : ignore, stop);
  }
  return choice.title();
}

TfjsRegistry readTfjsRegistry(std::string_view target, std::stop_token stop) {
  tfjs::Greeting greeting = tfjs::Session(launchOf(usable(target))).greeting(stop);
  return {std::move(greeting.release), std::move(greeting.kernels), std::move(greeting.warnings)};
}

std::unique_ptr<Runner> makeTfjsRunner(const Graph& graph, const std::vector<Feed>& feeds,
                                       const std::vector<TensorRef>& fetches, const RunSettings& settings) {
  const tfjs::Launch launch = launchOf(usable(settings.backend, &graph), settings.threads);
  const auto warn = [](const std::string& warning) { spdlog::warn(printable(warning)); };
  std::vector<TensorRef> fed(feeds.size());
  std::ranges::transform(feeds, fed.begin(), &Feed::tensor);
  return tfjs::makeRunner(tfjs::Session::shared(launch, warn), graph, fed, fetches, rewrite::convertedToTfjs);
}

}  // namespace opscope
