#include "core/workbench/engine/runtimes.hpp"

#include <algorithm>
#include <map>

#include "core/catalog/catalog.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/engine/backends.hpp"
#include "core/workbench/engine/converting.hpp"

namespace opscope {
namespace {

ChosenRuntime findInstallable(std::string_view name) {
  const std::optional<ChosenRuntime> chosen = findRuntime(name);
  if (chosen && chosen->runtime->isInstallable()) return *chosen;
  fail(
      "'{}' is no {} backend that can be installed. Choose one of {}, alone or with a release or a project's folder, "
      "as in NAME@4.22.0 or NAME@./app",
      name, productsOf(installableRuntimes()), joined(namesOf(installableRuntimes())));
}

}  // namespace

std::optional<ChosenRuntime> findRuntime(std::string_view name) {
  const std::optional<RuntimeSpec> spec = RuntimeSpec::parse(name);
  if (!spec) return std::nullopt;
  const bool isPlain = !spec->release && spec->project.empty();
  for (const std::vector<const Runtime*>& runtimes : {ownRuntimes(), frameworkRuntimes()}) {
    const auto found = std::ranges::find(runtimes, spec->family, &Runtime::name);
    if (found != runtimes.end() && (isPlain || (*found)->isInstallable())) return ChosenRuntime{*found, *spec};
  }
  return std::nullopt;
}

std::optional<Obstacle> whyUnavailable(std::string_view name, const Graph* graph) {
  return whyNotLoaded(name, graph != nullptr && runsConverted(name, *graph) ? nullptr : graph);
}

std::optional<Obstacle> whyNotLoaded(std::string_view name, const Graph* graph) {
  if (const std::optional<ChosenRuntime> chosen = findRuntime(name))
    return chosen->runtime->whyUnavailable(chosen->spec, graph);
  return Obstacle{Obstacle::Kind::NoSuchRuntime, "unknown",
                  fmt::format("there is no backend '{}'. Choose {}, or the real {}, alone or with @RELEASE or @FOLDER",
                              name, joined(namesOf(ownRuntimes())), joined(namesOf(frameworkRuntimes())))};
}

std::vector<const Runtime*> installableRuntimes() {
  std::vector<const Runtime*> runtimes = frameworkRuntimes();
  std::erase_if(runtimes, [](const Runtime* runtime) { return !runtime->isInstallable(); });
  return runtimes;
}

std::vector<std::string> namesOf(const std::vector<const Runtime*>& runtimes) {
  std::vector<std::string> names(runtimes.size());
  std::ranges::transform(runtimes, names.begin(), &Runtime::name);
  return names;
}

std::string productsOf(const std::vector<const Runtime*>& runtimes) {
  std::vector<std::string> products;
  for (const Runtime* runtime : runtimes) {
    if (std::ranges::count(products, runtime->product()) == 0) products.push_back(runtime->product());
  }
  return joined(products, " or ");
}

std::vector<std::vector<std::string>> installedRuntimes() {
  std::map<std::pair<std::string, Release>, std::vector<std::string>, std::greater<>> groups;
  for (const Runtime* runtime : installableRuntimes()) {
    for (const Release release : runtime->installedReleases())
      groups[{runtime->product(), release}].push_back(RuntimeSpec{runtime->name(), release}.text());
  }
  std::vector<std::vector<std::string>> names;
  names.reserve(groups.size());
  for (auto& entry : groups) names.push_back(std::move(entry.second));
  return names;
}

std::string installRuntime(std::string_view name, const InstallProgress& progress, const std::stop_token& stop) {
  const auto [runtime, spec] = findInstallable(name);
  const InstallProgress ignore = [](const std::string&) {};
  return runtime->install(spec, progress ? progress : ignore, stop).text();
}

Registry readRegistry(std::string_view name, const std::stop_token& stop) {
  const auto [runtime, spec] = findInstallable(name);
  return runtime->readRegistry(spec, stop);
}

}  // namespace opscope
