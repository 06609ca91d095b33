#include "core/workbench/shipping/outlets.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/resources/data_paths.hpp"
#include "core/resources/fact_file.hpp"
#include "core/tensor/error.hpp"
#include "core/workbench/checking/checking.hpp"
#include "core/workbench/running/model_run.hpp"

namespace opscope {
namespace {

constexpr std::array<std::string_view, 4> kPlatforms{"browser", "node", "phone", "other"};

const std::vector<Outlet>& newestOutlets() {
  static const std::vector<Outlet> kOutlets = [] {
    std::vector<Outlet> outlets;
    for (const nlohmann::json& entry : readFactFile(dataPath("shipping/runtimes.json"))) {
      const auto platform = std::ranges::find(kPlatforms, entry.at("platform").get<std::string>()) - kPlatforms.begin();
      outlets.push_back({.target = findTarget(targetFamilies(), entry.at("target").get<std::string>()),
                         .platform = static_cast<Platform>(platform),
                         .preference = outlets.size(),
                         .isLastResort = entry.value("isLastResort", false),
                         .hasInstallScript = entry.value("hasInstallScript", false),
                         .linesFile = entry.at("lines"),
                         .words = entry.value("words", std::map<std::string, std::string>())});
    }
    return outlets;
  }();
  return kOutlets;
}

/// On one line and in ASCII, so that no name from a model can end a string or a comment.
std::string literal(const nlohmann::ordered_json& value) {
  return value.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

/// A size that is still open is taken as 1.
nlohmann::ordered_json describeInput(const Graph& model, const Endpoint& input, const std::vector<Feed>& knownFeeds) {
  const DeclaredTensor declared = declaredInput(model, input);
  const auto feed = std::ranges::find(knownFeeds, input.tensor, &Feed::tensor);
  Shape shape = feed != knownFeeds.end() ? feed->shape : declared.shape.value_or(Shape{});
  for (int64_t& size : shape) size = size < 0 ? 1 : size;
  return {{"name", tensorName(model, input.tensor)},
          {"dtype", dtypeName(declared.dtype)},
          {"shape", shape},
          {"size", elementCount(shape)}};
}

/// What is put into a gap is not searched for more gaps.
std::string filledIn(const std::string& text, const std::map<std::string, std::string>& words) {
  std::string result;
  size_t done = 0;
  for (size_t open = text.find('<'); open != std::string::npos; open = text.find('<', open + 1)) {
    const size_t close = text.find('>', open);
    const auto word = words.find(text.substr(open + 1, close - open - 1));
    if (word == words.end()) continue;
    result += text.substr(done, open - done) + word->second;
    done = close + 1;
  }
  return result + text.substr(done);
}

}  // namespace

std::string_view nameOf(Platform platform) { return kPlatforms.at(static_cast<size_t>(platform)); }

std::vector<Outlet> allOutlets(const std::vector<NamedTarget>& chosen) {
  std::vector<Outlet> outlets = newestOutlets();
  for (Outlet& outlet : outlets) {
    const auto same = std::ranges::find(chosen, outlet.target.family, &NamedTarget::family);
    if (same != chosen.end()) outlet.target = *same;
  }
  return outlets;
}

Outlet outletOf(const NamedTarget& target) {
  const std::vector<Outlet> outlets = allOutlets({target});
  const auto found = std::ranges::find(outlets, target.family, [](const Outlet& one) { return one.target.family; });
  return found != outlets.end() ? *found : Outlet{.target = target, .preference = outlets.size()};
}

std::optional<WrittenFile> loadingScript(const Outlet& outlet, const Graph& model, const std::string& modelFile,
                                         const std::vector<Feed>& knownFeeds) {
  if (outlet.linesFile.empty()) return std::nullopt;
  const std::filesystem::path path = dataPath("shipping/" + outlet.linesFile);
  std::ostringstream text;
  if (!(text << std::ifstream(path).rdbuf())) fail("{} is missing. Install opscope again", path.string());

  auto inputs = nlohmann::ordered_json::array();
  for (const Endpoint& input : model.inputs) inputs.push_back(describeInput(model, input, knownFeeds));
  std::map<std::string, std::string> words = outlet.words;
  words["RELEASE"] = outlet.target.release.text();
  words["MODEL"] = literal(modelFile);
  words["INPUTS"] = literal(inputs);
  return WrittenFile{"run" + path.stem().extension().string(), filledIn(text.str(), words)};
}

}  // namespace opscope
