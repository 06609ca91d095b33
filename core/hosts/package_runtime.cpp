#include "core/hosts/package_runtime.hpp"

#include <spdlog/spdlog.h>

#include <filesystem>
#include <set>

#include "core/hosts/npm.hpp"
#include "core/resources/data_paths.hpp"
#include "core/tensor/error.hpp"

namespace opscope::hosts {
namespace {

constexpr std::chrono::minutes kNpmLimit{30};

}  // namespace

std::vector<Release> PackageRuntime::installedReleases() const {
  std::set<Release, std::greater<>> releases;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(userDataPath(setup_.folder), ignored)) {
    const std::optional<Release> release = Release::parse(entry.path().filename().string());
    if (release && *release >= setup_.oldestRelease && isInstalled({name(), release})) releases.insert(*release);
  }
  return {releases.begin(), releases.end()};
}

std::optional<Obstacle> PackageRuntime::whyUnavailable(const RuntimeSpec& spec, const Graph* graph) const {
  if (std::optional<Obstacle> obstacle = graph != nullptr ? whyNotLoaded(*graph) : std::nullopt) return obstacle;
  if (std::optional<Obstacle> obstacle = whyNotStarted(spec)) return obstacle;
  if (isInstalled(resolved(spec))) return std::nullopt;
  return Obstacle{Obstacle::Kind::NotInstalled, "not installed",
                  spec.project.empty()
                      ? fmt::format("{0} is not installed. Run: opscope-cli install {0}", spec.text())
                      : fmt::format("'{}/node_modules' lacks {}. Install it in that project, or choose another folder",
                                    spec.project, setup_.package)};
}

RuntimeSpec PackageRuntime::install(const RuntimeSpec& wanted, const InstallProgress& progress,
                                    const std::stop_token& stop) const {
  // A user's own project is never written to.
  if (!wanted.project.empty()) return usable(wanted);
  if (const std::optional<Obstacle> obstacle = whyNotStarted(wanted)) throw Error(obstacle->reason);
  RuntimeSpec spec{name(), wanted.release.value_or(setup_.usualRelease)};
  if (!isInstalled(spec)) download(spec, progress, stop);
  return spec;
}

Registry PackageRuntime::readRegistry(const RuntimeSpec& spec, const std::stop_token& stop) const {
  return Session(launchOf(usable(spec))).greeting(stop);
}

std::unique_ptr<Runner> PackageRuntime::makeRunner(const RuntimeSpec& spec, const RunPlan& plan,
                                                   const std::stop_token& /*stop*/) const {
  const auto warn = [](const std::string& warning) { spdlog::warn("{}", warning); };
  return runnerIn(Session::shared(launchOf(usable(spec, &plan.graph), plan.settings.threads), warn), plan);
}

std::string PackageRuntime::folderOf(const RuntimeSpec& spec) const {
  return spec.release ? userDataPath(setup_.folder + '/' + spec.release->text()) : spec.project;
}

bool PackageRuntime::isInstalled(const RuntimeSpec& spec) const {
  return !folderOf(spec).empty() && hasPackage(folderOf(spec), setup_.package);
}

std::optional<Obstacle> PackageRuntime::whyNotStarted(const RuntimeSpec& spec) const {
  if (!spec.release || *spec.release >= setup_.oldestRelease) return whyNoHost(setup_.host, name());
  return Obstacle{Obstacle::Kind::NoSuchRuntime, "too old",
                  fmt::format("opscope runs {} from release {} on. Choose a newer one than {}", name(),
                              setup_.oldestRelease.text(), spec.release->text())};
}

RuntimeSpec PackageRuntime::resolved(RuntimeSpec spec) const {
  if (spec.release || !spec.project.empty()) return spec;
  if (const std::vector<Release> releases = installedReleases(); !releases.empty()) spec.release = releases.front();
  return spec;
}

RuntimeSpec PackageRuntime::usable(const RuntimeSpec& spec, const Graph* graph) const {
  if (const std::optional<Obstacle> obstacle = whyUnavailable(spec, graph)) throw Error(obstacle->reason);
  return resolved(spec);
}

Launch PackageRuntime::launchOf(const RuntimeSpec& spec, int threads) const {
  return {spec.text(), setup_.host, setup_.script, folderOf(spec), {setup_.argument, std::to_string(threads)}};
}

void PackageRuntime::download(const RuntimeSpec& spec, const InstallProgress& progress,
                              const std::stop_token& stop) const {
  const NpmInstall staging(spec.text(), folderOf(spec), stop);
  if (isInstalled(spec)) return;
  Launch trial = launchOf(spec, 1);
  trial.project = staging.folder();
  const std::string release = spec.release.value_or(setup_.usualRelease).text();
  std::string_view remedy = "Check that the release exists, and that npm can reach its registry.";
  try {
    progress(fmt::format("Downloading {} {} with npm", product(), release));
    staging.add({fmt::format("{}@{}", setup_.package, release)}, progress, patienceOf(kNpmLimit, stop));
    remedy = "It does not start here. Try another release.";
    progress("Checking that it starts");
    Session(trial).greeting(stop);
  } catch (const Error& error) {
    fail("{} was not installed. {}\n{}", spec.text(), remedy, error.what());
  }
  staging.complete();
}

}  // namespace opscope::hosts
