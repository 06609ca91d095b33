#include "core/frameworks/tflite/targets/interpreter_facts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/resources/fact_file.hpp"

namespace opscope::tflite {
namespace {

constexpr int32_t kPerChannelDenseVersion = 12;

Release releaseOf(const nlohmann::json& text) { return Release::parse(text.get<std::string>()).value_or(Release{}); }

Finding tooNew(const Node& node, const std::optional<Release>& fixedIn) {
  Finding finding{.kind = FindingKind::OpVersion,
                  .op = node.op,
                  .cause = fmt::format("version-{}", node.version),
                  .fixedIn = fixedIn,
                  .reason = fmt::format("This runtime has no version {} of {}, so it refuses to load the model.",
                                        node.version, node.op)};
  if (fixedIn)
    finding.remedies.push_back(
        Remedy::upgrade(*fixedIn, fmt::format("Use TFLite runtime {} or later.", fixedIn->text())));
  if (node.op == "FULLY_CONNECTED" && node.version == kPerChannelDenseVersion) {
    finding.remedies.emplace_back(
        "Convert again without per-channel dense weights: set "
        "converter._experimental_disable_per_channel_quantization_for_dense_layers = True.");
  }
  finding.remedies.emplace_back(
      "Convert again with the TensorFlow release that matches the runtime. Never lower the version field in the file "
      "by hand: an older kernel would misread the op.");
  return finding;
}

Finding unverified(const Node& node) {
  return {.kind = FindingKind::Unverified,
          .op = node.op,
          .reason = fmt::format("opscope's facts do not say whether this runtime has version {} of {}.", node.version,
                                node.op),
          .remedies = {"Load the model on the real runtime: it names any op version that it lacks."}};
}

}  // namespace

InterpreterFacts::InterpreterFacts(const std::string& folder)
    : InterpreterFacts(readFactFile(folder + "/tflite/runtime.json"), folder) {}

InterpreterFacts::InterpreterFacts(const nlohmann::json& file, const std::string& folder)
    : probed(releaseOf(file.at("probed"))),
      customOps(file.at("customOps").get<std::set<std::string>>()),
      laterCustomOps(file.at("laterCustomOps").get<std::set<std::string>>()),
      xnnpackOps(file.at("xnnpackOps").get<std::set<std::string>>()),
      flexOps(readFactFile(folder + "/tflite/flex.json").at("ops").get<std::set<std::string>>()),
      trials_(folder + "/tflite/kernels.json") {
  readFactFile(folder + "/tflite/faults.json").at("faults").get_to(faults_);
  for (const nlohmann::json& release : file.at("releases")) releases.push_back(releaseOf(release));
  for (const auto& [op, entry] : file.at("builtins").items()) {
    const std::set<int32_t> loads = entry.at("loads");
    int32_t version = 0;
    for (const nlohmann::json& first : entry.at("first")) {
      History& history = builtins_[{op, ++version}];
      if (!first.is_null()) history = {.first = releaseOf(first), .isDated = true};
      if (loads.contains(version)) {
        correctByTrials(op, version, history);
      } else {
        history.refused = probed;
        if (history.first <= probed) history = {.refused = probed};
      }
    }
  }
}

/// TFLite's table has gaps and mistakes, so what was seen outranks it.
void InterpreterFacts::correctByTrials(const std::string& op, int32_t version, History& history) const {
  for (size_t column = 0; column < trials_.releases().size(); ++column) {
    const Release tried = trials_.releases()[column];
    if (trials_.newestVersion(op, column) < version) {
      history.refused = tried;
      continue;
    }
    if (!history.first || history.first > tried || history.first <= history.refused)
      history = {.first = tried, .refused = history.refused};
    return;
  }
}

InterpreterFacts::History InterpreterFacts::historyOf(const std::string& op, int32_t version) const {
  const auto known = builtins_.find({op, version});
  return known == builtins_.end() ? History{.refused = probed} : known->second;
}

bool InterpreterFacts::wasTried(Release release) const { return std::ranges::count(trials_.releases(), release) > 0; }

std::optional<Finding> InterpreterFacts::checkVersion(const Node& node, Release release) const {
  const History history = historyOf(node.op, node.version);
  if (history.first && release >= *history.first) return std::nullopt;
  if (!history.isDated && release > history.refused) return unverified(node);
  Finding finding = tooNew(node, history.first);
  if (wasTried(release) && builtins_.contains({node.op, node.version})) finding.evidence = Evidence::Seen;
  return finding;
}

Outcome InterpreterFacts::outcomeOf(const KernelForm& form, const Node& node, Release release) const {
  const std::vector<Release>& tried = trials_.releases();
  const auto column = static_cast<size_t>(std::ranges::lower_bound(tried, release) - tried.begin());
  const Outcome later = trials_.outcomeOf(form, std::min(column, tried.size() - 1));
  if (column == tried.size()) return later == Outcome::Right || later == Outcome::Untried ? later : Outcome::Mixed;
  if (tried[column] == release) return later;
  const Outcome earlier = column == 0 ? Outcome::Untried : trials_.outcomeOf(form, column - 1);
  if (earlier == later) return later;
  if (later != Outcome::Right || column == 0) return Outcome::Mixed;
  // It was mended in between. The table says when, if the mending came with a version.
  const History history = historyOf(node.op, std::max(node.version, trials_.versionOf(form)));
  if (!history.isDated || history.first <= tried[column - 1]) return Outcome::Mixed;
  return release >= history.first ? Outcome::Right : earlier;
}

Outcome InterpreterFacts::outcomeOf(const Fault& fault, Release release) const {
  const std::vector<Release>& tried = trials_.releases();
  const std::string& letters = faults_.at(fault.name);
  const auto column = static_cast<size_t>(std::ranges::lower_bound(tried, release) - tried.begin());
  if (column == tried.size()) return Outcome::Mixed;
  const bool isSettled = tried[column] == release || column == 0 || letters.at(column - 1) == letters.at(column);
  return isSettled ? Outcome{letters.at(column)} : Outcome::Mixed;
}

}  // namespace opscope::tflite
