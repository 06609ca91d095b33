#include "core/workbench/tracking/saved_frame.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <limits>

#include "core/formats/disk_folder.hpp"
#include "core/formats/reading.hpp"
#include "core/workbench/files/files.hpp"
#include "core/workbench/pipelines/json_field.hpp"
#include "core/workbench/tracking/live_session.hpp"

namespace opscope {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr std::string_view kMagic = "opscope frame ";
constexpr int kFormatVersion = 1;
constexpr size_t kLongestLine = size_t{1} << 20U;
constexpr size_t kLongestName = 255;
constexpr int kLargestSide = 16384;
constexpr int kMostHands = 16;
constexpr double kFarthestPixel = 1e6;

/// FNV-1a. It tells damage, not forgery.
class Checksum {
 public:
  Checksum& add(const Tensor& tensor) {
    for (const std::byte byte : std::span(tensor.bytes(), tensor.byteSize()))
      sum_ = (sum_ ^ std::to_integer<uint64_t>(byte)) * 0x100000001b3U;
    return *this;
  }
  std::string text() const { return fmt::format("{:016x}", sum_); }

 private:
  uint64_t sum_ = 0xcbf29ce484222325U;
};

std::string shareableName(const Pipeline& pipeline) {
  const fs::path path(pipeline.path);
  const bool isBuiltIn =
      std::ranges::count(builtInPipelines(), path.stem().string()) > 0 && pipelinePath(path.stem()) == path;
  return isBuiltIn ? path.stem() : path.filename();
}

std::string withoutProject(const std::string& backend) {
  const std::optional<RuntimeSpec> spec = RuntimeSpec::parse(backend);
  return spec && spec->project.empty() ? backend : std::string(RuntimeSpec::split(backend).family);
}

SavedFrame withPipeline(SavedFrame saved, const Pipeline& pipeline) {
  saved.pipeline = shareableName(pipeline);
  saved.modelsSum = modelsSumOf(pipeline);
  saved.thresholds = thresholdsOf(pipeline.recipe);
  saved.settings.run.backend = withoutProject(saved.settings.run.backend);
  return saved;
}

json jsonOf(const std::vector<hands::Region>& regions) {
  json list = json::array();
  for (const hands::Region& region : regions)
    list.push_back({region.centre.x, region.centre.y, region.side, region.angle});
  return list;
}

json jsonOf(const std::vector<Landmarks>& found) {
  json list = json::array();
  for (const Landmarks& landmarks : found) {
    json& points = list.emplace_back(json::array());
    for (const Point3& point : landmarks) points.push_back({point.x, point.y, point.z});
  }
  return list;
}

json jsonOf(const Thresholds& thresholds) {
  const auto growth = [](const hands::Growth& of) { return json{{"shift", of.shift}, {"scale", of.scale}}; };
  return {{"palm", thresholds.palm},
          {"overlap", thresholds.overlap},
          {"presence", thresholds.presence},
          {"palm_region", growth(thresholds.fromPalm)},
          {"landmarks_region", growth(thresholds.fromLandmarks)}};
}

json jsonOf(const TrackSettings& settings) {
  return {{"backend", settings.run.backend},
          {"threads", settings.run.threads},
          {"fallback", settings.run.fallback},
          {"fusion", settings.run.fuse},
          {"max_hands", settings.maxHands},
          {"mirrored", settings.mirrored},
          {"flip", settings.flip}};
}

std::string readName(const JsonField& field) {
  std::string name = field.text();
  field.require(name.size() <= kLongestName && name.find('\0') == std::string::npos, "a name of at most 255 bytes");
  return name;
}

/// A result may be anything that a faulty backend gave. JSON writes what is not finite as null.
double readResult(const JsonField& field) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  return field.isNull() ? std::numeric_limits<double>::quiet_NaN() : field.number(-kLargest, kLargest);
}

TrackingState readState(const JsonField& field) {
  TrackingState state{.framesUntilSearch = field["frames_until_search"].integer(0, 1000)};
  for (const JsonField& region : field["regions"].items(0, kMostHands)) {
    const std::vector<JsonField> at = region.items(4, 4);
    state.regions.push_back(
        {{at[0].number(-kFarthestPixel, kFarthestPixel), at[1].number(-kFarthestPixel, kFarthestPixel)},
         at[2].number(0, kFarthestPixel),
         at[3].number(-7, 7)});
  }
  if (!field.has("handedness_votes")) return state;
  for (const JsonField& vote : field["handedness_votes"].items(0, kMostHands))
    state.handednessVotes.push_back(vote.number(-kLargestVote, kLargestVote));
  return state;
}

FrameResults readResults(const JsonField& field) {
  FrameResults results;
  for (const JsonField& region : field["crops"].items(0, 2 * kMostHands)) {
    const std::vector<JsonField> at = region.items(4, 4);
    results.cropped.push_back({{readResult(at[0]), readResult(at[1])}, readResult(at[2]), readResult(at[3])});
  }
  for (const JsonField& hand : field["hands"].items(0, kMostHands)) {
    Landmarks& landmarks = results.hands.emplace_back();
    std::ranges::transform(hand.items(landmarks.size(), landmarks.size()), landmarks.begin(),
                           [](const JsonField& point) {
                             const std::vector<JsonField> at = point.items(3, 3);
                             const auto axis = [&](size_t index) { return static_cast<float>(readResult(at[index])); };
                             return Point3{axis(0), axis(1), axis(2)};
                           });
  }
  return results;
}

Thresholds readThresholds(const JsonField& field) {
  const auto growth = [&](const char* key) {
    return hands::Growth{field[key]["shift"].number(-10, 10), field[key]["scale"].number(0.1, 10)};
  };
  return {field["palm"].number(0.001, 1), field["overlap"].number(0, 1), field["presence"].number(0.001, 1),
          growth("palm_region"), growth("landmarks_region")};
}

TrackSettings readSettings(const JsonField& field) {
  return {.run = {readName(field["backend"]), field["threads"].integer(0, 1024), field["fallback"].flag(),
                  field["fusion"].flag()},
          .maxHands = field["max_hands"].count(kMostHands),
          .mirrored = field["mirrored"].flag(),
          .flip = field["flip"].flag()};
}

Frame readFrame(const JsonField& field, std::string_view bytes) {
  const Shape shape{1, field["height"].count(kLargestSide), field["width"].count(kLargestSide), 3};
  if (std::ssize(bytes) != elementCount(shape))
    fail("its picture has {} bytes, and should have {}.", bytes.size(), elementCount(shape));
  const int number = field["number"].integer(0, std::numeric_limits<int>::max());
  Frame frame{.pixels = Tensor::copyOf(DType::UInt8, shape, std::as_bytes(std::span(bytes))),
              .index = number,
              .position = number};
  if (Checksum().add(frame.pixels).text() != field["checksum"].text()) fail("its picture does not match its checksum.");
  return frame;
}

std::string_view takeLine(std::string_view& bytes) {
  const size_t end = bytes.substr(0, kLongestLine).find('\n');
  if (end == std::string_view::npos) fail("it ends before its picture.");
  const std::string_view line = bytes.substr(0, end);
  bytes.remove_prefix(end + 1);
  return line;
}

int takeVersion(std::string_view& bytes) {
  if (!bytes.starts_with(kMagic))
    fail("it does not start with \"{}\" and a version.", kMagic.substr(0, kMagic.size() - 1));
  const std::string_view digits = takeLine(bytes).substr(kMagic.size());
  int version = 0;
  const char* end = std::to_address(digits.end());
  if (std::from_chars(std::to_address(digits.begin()), end, version).ptr != end || version < 1)
    fail("its version is not a number.");
  return version;
}

SavedFrame readContent(std::string_view bytes) {
  const json content = json::parse(takeLine(bytes), nullptr, false);
  if (content.is_discarded()) fail("its settings are not valid JSON.");
  const JsonField root(content, "It is needed.");
  SavedFrame saved{.frame = readFrame(root["frame"], bytes),
                   .sourceName = readName(root["frame"]["source"]),
                   .pipeline = readName(root["pipeline"]),
                   .modelsSum = readName(root["models_checksum"]),
                   .settings = readSettings(root["settings"]),
                   .thresholds = readThresholds(root["thresholds"]),
                   .state = readState(root["tracking"]),
                   .results = readResults(root["results"])};
  root["pipeline"].require(!saved.pipeline.empty() && saved.pipeline.find('/') == std::string::npos,
                           "a name without a folder");
  return saved;
}

template <typename Read>
auto unlessDamaged(const Read& read) try {
  return read();
} catch (const Error& error) {
  fail("it is damaged: {} Save the frame again, or ask for another copy.", error.what());
}

}  // namespace

FrameResults resultsOf(std::span<const hands::Region> cropped, std::span<const Hand> found) {
  FrameResults results{{cropped.begin(), cropped.end()}, std::vector<Landmarks>(found.size())};
  std::ranges::transform(found, results.hands.begin(), &Hand::landmarks);
  return results;
}

SavedFrame frameToSave(const LiveFrame& live) {
  const LiveSettings& settings = live.settings;
  return {.frame = live.frame,
          .sourceName = live.sourceName,
          .settings = {settings.run, settings.maxHands, settings.mirrored, settings.flip},
          .state = live.stateBefore,
          .results = resultsOf(live.cropped, live.hands)};
}

SavedFrame frameToSave(const TrackedFrame& tracked) {
  return {.frame = tracked.frame,
          .sourceName = tracked.sourceName,
          .settings = tracked.run.settings(),
          .state = tracked.stateBefore,
          .results = resultsOf(tracked.run.cropped(), tracked.hands)};
}

std::string encodeSavedFrame(const SavedFrame& saved) {
  const Tensor& pixels = saved.frame.pixels;
  const json content{{"frame",
                      {{"source", saved.sourceName},
                       {"number", saved.frame.position},
                       {"width", saved.frame.width()},
                       {"height", saved.frame.height()},
                       {"checksum", Checksum().add(pixels).text()}}},
                     {"pipeline", saved.pipeline},
                     {"models_checksum", saved.modelsSum},
                     {"settings", jsonOf(saved.settings)},
                     {"thresholds", jsonOf(saved.thresholds)},
                     {"tracking",
                      {{"regions", jsonOf(saved.state.regions)},
                       {"frames_until_search", saved.state.framesUntilSearch},
                       {"handedness_votes", saved.state.handednessVotes}}},
                     {"results", {{"crops", jsonOf(saved.results.cropped)}, {"hands", jsonOf(saved.results.hands)}}}};
  return fmt::format("{}{}\n{}\n", kMagic, kFormatVersion, content.dump(-1, ' ', false, json::error_handler_t::replace))
      .append(reinterpret_cast<const char*>(pixels.bytes()), pixels.byteSize());
}

SavedFrame decodeSavedFrame(std::string_view bytes) {
  if (const int version = unlessDamaged([&] { return takeVersion(bytes); }); version > kFormatVersion)
    fail("it has version {} of the format, and this opscope reads up to {}. Update opscope.", version, kFormatVersion);
  return unlessDamaged([&] { return readContent(bytes); });
}

bool isSavedFrame(const std::string& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return false;
  try {
    return path.ends_with(kSavedFrameSuffix) || readFileHead(path).text().starts_with(kMagic);
  } catch (const Error&) {
    return false;  // whoever reads it next says why it cannot be read
  }
}

SavedFrame readSavedFrame(const std::string& path) {
  return within("the saved frame", path, [&] { return decodeSavedFrame(readFile(path).text()); });
}

void writeSavedFrame(const std::string& path, const SavedFrame& saved, const Pipeline& pipeline) {
  const std::string bytes = encodeSavedFrame(withPipeline(saved, pipeline));
  try {
    readContent(std::string_view(bytes).substr(bytes.find('\n') + 1));
  } catch (const Error& error) {
    fail("this frame could not be opened again: {} Save an earlier one.", error.what());
  }
  writeFileAtomically(path, bytes);
}

std::string modelsSumOf(const Pipeline& pipeline) {
  Checksum sum;
  for (const PipelineModel* model : {&pipeline.palm, &pipeline.landmarks}) {
    for (const Node& node : model->graph->nodes) sum.add(node.value);
  }
  return sum.text();
}

}  // namespace opscope
