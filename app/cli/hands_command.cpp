#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/options.hpp"
#include "app/cli/output.hpp"
#include "core/tensor/error.hpp"
#include "core/workbench/pipeline_run.hpp"

namespace opscope::cli {
namespace {

/// Drops the digits that a float never had.
double rounded(double value) { return std::round(value * 1e5) / 1e5; }

const char* nameOf(Handedness handedness) { return handedness == Handedness::Left ? "Left" : "Right"; }

Json jsonOf(const Landmarks& landmarks) {
  Json points = Json::array();
  for (const Point3& point : landmarks) points.push_back({rounded(point.x), rounded(point.y), rounded(point.z)});
  return points;
}

std::string jsonLine(const TrackedFrame& tracked) {
  Json hands = Json::array();
  for (const Hand& hand : tracked.hands) {
    hands.push_back({{"landmarks", jsonOf(hand.landmarks)},
                     {"world", hand.world ? jsonOf(*hand.world) : Json()},
                     {"handedness", hand.handedness ? Json(nameOf(*hand.handedness)) : Json()},
                     {"score", rounded(hand.score)},
                     {"gesture", gestureName(hand.gesture)}});
  }
  return jsonText({{"frame", tracked.frame.index}, {"ms", rounded(tracked.ms)}, {"hands", hands}}, -1);
}

std::string textLine(const TrackedFrame& tracked) {
  std::string line = fmt::format("frame {:<5} {:7.2f} ms", tracked.frame.index, tracked.ms);
  for (const Hand& hand : tracked.hands) {
    line += fmt::format("  | {}, wrist at {:.0f},{:.0f}, score {:.2f}, gesture {}",
                        hand.handedness ? nameOf(*hand.handedness) : "Hand", hand.landmarks[0].x, hand.landmarks[0].y,
                        hand.score, gestureName(hand.gesture));
  }
  return tracked.hands.empty() ? line + "  | no hand" : line;
}

Resolution parseResolution(const std::string& text) {
  if (text.empty()) return {};
  const size_t cross = text.find('x');
  const int64_t width = parseInteger(text.substr(0, cross)).value_or(0);
  const int64_t height = cross == std::string::npos ? 0 : parseInteger(text.substr(cross + 1)).value_or(0);
  if (std::min(width, height) < 1 || std::max(width, height) > 16384)
    fail("--resolution takes a size such as 1280x720, not '{}'", text);
  return {static_cast<int>(width), static_cast<int>(height)};
}

Status run(const Arguments& arguments) {
  const SourceSettings source{
      .source = arguments.text("SOURCE"),
      .resolution = parseResolution(arguments.text("--resolution")),
      .rotation = 90 * static_cast<int>(arguments.choice("--rotate", {"0", "90", "180", "270"}))};
  const TrackSettings settings{.run = runSettingsOf(arguments),
                               .maxHands = static_cast<int>(arguments.integer("--max-hands", 2, 1, 16)),
                               .mirrored = arguments.has("--mirrored"),
                               .flip = arguments.has("--flip")};
  int64_t framesLeft = arguments.integer("--frames", INT64_MAX, 1, INT64_MAX);
  const bool asJson = arguments.has("--json");
  trackSource(arguments.text("--pipeline", "mediapipe-full"), source, settings, [&](const TrackedFrame& tracked) {
    printLine(asJson ? jsonLine(tracked) : textLine(tracked));
    flushResults();
    return --framesLeft > 0;
  });
  return Status::Yes;
}

}  // namespace

Command handsCommand() {
  return Command{
      "hands",
      "Track hands, and print a line for each frame",
      "hands demo --frames 30",
      {required(single("SOURCE", "SOURCE", "A camera (0, /dev/video0), a video, an image, a folder of images or demo")),
       single("--pipeline", "NAME", "mediapipe-full (the default), mediapipe-lite, handpose or a file"),
       single("--max-hands", "N", "The most hands (default 2)"), single("--frames", "N", "Stop after this many frames"),
       single("--resolution", "WxH", "What to ask the camera for"),
       single("--rotate", "DEGREES", "Turn each frame clockwise by 90, 180 or 270"),
       flag("--mirrored", "The source is already a mirror image"),
       flag("--flip", "Flip each frame before the models see it"), jsonFlag()},
      run}
      .with(backendOptions());
}

}  // namespace opscope::cli
