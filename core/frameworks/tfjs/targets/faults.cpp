#include "core/frameworks/tfjs/targets/faults.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/resources/fact_file.hpp"

namespace opscope::tfjs {
namespace {

using Names = std::vector<std::string>;

Fault faultOf(const nlohmann::json& entry, const nlohmann::json& probed) {
  Fault fault{.cause = entry.at("cause"),
              .kind = entry.at("effect") == "throws" ? FindingKind::UnsupportedArguments : FindingKind::WrongResult,
              .reason = entry.at("reason"),
              .remedies = entry.value("remedies", Names{})};
  for (const std::string& text : entry.value("when", Names{})) {
    if (std::optional<TraitTest> test = TraitTest::parse(text)) {
      fault.tests.push_back(std::move(*test));
    } else {
      fault.conditions.push_back(conditionNamed(text));
    }
  }
  for (const auto& [backend, range] : entry.at("backends").items()) {
    Fault::OnBackend& where = fault.backends[backend] = {ReleaseRange::parse(range.get<std::string>())};
    for (const std::string& release : entry.value("seen", probed).value(backend, Names{}))
      where.seen.push_back(Release::parse(release).value());
  }
  return fault;
}

}  // namespace

Holds Fault::holdsFor(const NodeView& view, const Traits& traits) const {
  Holds all = allHold(tests, traits);
  for (const Condition condition : conditions) {
    if (all == Holds::No) break;
    all = std::min(all, condition(view));
  }
  return all;
}

Faults loadFaults(const std::string& folder) {
  const nlohmann::json file = readFactFile(folder + "/tfjs/faults.json");
  Faults faults;
  for (size_t place = 0; const nlohmann::json& entry : file.at("faults")) {
    Fault fault = faultOf(entry, file.at("seen"));
    fault.place = place++;
    for (const std::string& kernel : entry.at("kernels").get<Names>()) faults[kernel].push_back(fault);
  }
  return faults;
}

}  // namespace opscope::tfjs
