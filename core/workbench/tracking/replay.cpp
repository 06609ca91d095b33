#include "core/workbench/tracking/replay.hpp"

#include <algorithm>
#include <filesystem>
#include <limits>

#include "core/tensor/error.hpp"

namespace opscope {
namespace {

namespace fs = std::filesystem;

constexpr double kSamePixels = 0.1;

bool isSavedOne(const std::string& pipeline, const SavedFrame& saved) {
  return fs::path(pipeline).filename() == saved.pipeline;
}

std::string findPipeline(const SavedFrame& saved, const std::string& path, const ReplayChoices& choices) {
  if (!choices.pipeline.empty()) return choices.pipeline;
  if (std::ranges::count(builtInPipelines(), saved.pipeline) > 0) return saved.pipeline;
  if (isSavedOne(choices.openPipeline, saved)) return choices.openPipeline;
  const fs::path beside = fs::absolute(path).parent_path() / saved.pipeline;
  std::error_code ignored;
  if (fs::is_regular_file(beside, ignored)) return beside;
  fail(
      "the saved frame '{}' needs the pipeline '{}', which does not come with opscope. Put that file beside it, or "
      "name it with --pipeline.",
      path, saved.pipeline);
}

void chooseBackend(Replay& replay, const std::string& chosen) {
  std::string& backend = replay.settings.run.backend;
  if (!chosen.empty()) {
    backend = chosen;
  } else if (backend != "auto" && std::ranges::count(backendNames(), backend) == 0) {
    replay.notes.push_back(
        fmt::format("It was saved on '{}', which runs only when you choose it, so auto runs instead.", backend));
    backend = "auto";
    replay.settings.run.fallback = true;
  }
}

double gap(double a, double b) {
  if (std::isnan(a) && std::isnan(b)) return 0;
  return std::isnan(a - b) ? std::numeric_limits<double>::infinity() : std::abs(a - b);
}

double largestGap(const FrameResults& a, const FrameResults& b) {
  double largest = 0;
  for (size_t i = 0; i < a.cropped.size(); ++i) {
    for (const hands::Vec corner : {hands::Vec{0, 0}, hands::Vec{1, 1}}) {
      const hands::Vec from = a.cropped[i].toFrame(corner, 1);
      const hands::Vec to = b.cropped[i].toFrame(corner, 1);
      largest = std::max({largest, gap(from.x, to.x), gap(from.y, to.y)});
    }
  }
  for (size_t i = 0; i < a.hands.size(); ++i) {
    for (size_t point = 0; point < a.hands[i].size(); ++point) {
      const Point3& from = a.hands[i][point];
      const Point3& to = b.hands[i][point];
      largest = std::max({largest, gap(from.x, to.x), gap(from.y, to.y), gap(from.z, to.z)});
    }
  }
  return largest;
}

std::string countsOf(const FrameResults& results) {
  const auto counted = [](size_t count, const char* noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
  };
  return counted(results.cropped.size(), "hand crop") + " and " + counted(results.hands.size(), "hand");
}

}  // namespace

Replay openReplay(const std::string& path, const ReplayChoices& choices, const std::stop_token& stop) {
  Replay replay{.path = path, .saved = std::make_shared<const SavedFrame>(readSavedFrame(path))};
  const SavedFrame& saved = *replay.saved;
  replay.settings = saved.settings;
  chooseBackend(replay, choices.backend);
  replay.pipelineName = findPipeline(saved, path, choices);
  replay.pipeline = loadPipeline(replay.pipelineName, stop);
  if (modelsSumOf(*replay.pipeline) != saved.modelsSum)
    replay.notes.emplace_back("The pipeline's weights are not those that it was saved with.");
  if (isSavedOne(replay.pipelineName, saved) && thresholdsOf(replay.pipeline->recipe) != saved.thresholds) {
    replay.notes.emplace_back("Its saved thresholds are used, which are not the pipeline's.");
    replay.pipeline = withThresholds(*replay.pipeline, saved.thresholds);
  }
  return replay;
}

ReplayVerdict judgeReplay(const FrameResults& saved, const FrameResults& now) {
  if (saved.cropped.size() != now.cropped.size() || saved.hands.size() != now.hands.size())
    return {false, fmt::format("Not reproduced: {}, where {} were saved.", countsOf(now), countsOf(saved))};
  const double largest = largestGap(saved, now);
  if (largest == 0) return {true, fmt::format("Reproduced exactly: {}.", countsOf(now))};
  const bool isSame = largest <= kSamePixels;
  return {isSame, fmt::format("{}: {}, up to {:.2g} pixels from those saved.", isSame ? "Reproduced" : "Not reproduced",
                              countsOf(now), largest)};
}

}  // namespace opscope
