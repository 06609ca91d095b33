#include "core/targets/tfjs/facts.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "core/targets/fact_file.hpp"

namespace opscope::tfjs {
namespace {

/// Each name has ranges as text: "3.8.0" for since then, or "3.0.0..3.5.0" for until before then.
Presence presenceOf(const nlohmann::json& names) {
  Presence presence;
  for (const auto& [name, ranges] : names.items()) {
    for (const nlohmann::json& range : ranges) presence[name].push_back(ReleaseRange::parse(range.get<std::string>()));
  }
  return presence;
}

bool isPresent(const Presence& presence, std::string_view name, Release release) {
  const auto found = presence.find(name);
  return found != presence.end() &&
         std::ranges::any_of(found->second, [&](const ReleaseRange& range) { return range.holds(release); });
}

}  // namespace

ReleaseRange ReleaseRange::parse(std::string_view text) {
  const size_t dots = text.find("..");
  return {Release::parse(text.substr(0, dots)).value(),
          dots == std::string_view::npos ? std::nullopt : Release::parse(text.substr(dots + 2))};
}

bool Facts::hasKernel(std::string_view backend, std::string_view kernel, Release release) const {
  const auto found = kernels.find(backend);
  return found != kernels.end() && isPresent(found->second, kernel, release);
}

bool Facts::knowsOp(std::string_view op, Release release) const { return isPresent(graphOps, op, release); }

std::vector<std::string> Facts::kernelNames() const {
  std::set<std::string> names;
  for (const auto& [backend, presence] : kernels) {
    for (const auto& entry : presence) names.insert(entry.first);
  }
  return {names.begin(), names.end()};
}

std::shared_ptr<const Facts> Facts::load(const std::string& folder) {
  const nlohmann::json file = readFactFile(folder + "/tfjs/registry.json");
  Facts facts{.backends = file.at("backends"), .graphOps = presenceOf(file.at("graph_ops"))};
  for (const nlohmann::json& release : file.at("releases"))
    facts.releases.push_back(Release::parse(release.at("release").get<std::string>()).value());
  for (const std::string& backend : facts.backends) facts.kernels[backend] = presenceOf(file.at("kernels").at(backend));
  return std::make_shared<const Facts>(std::move(facts));
}

}  // namespace opscope::tfjs
