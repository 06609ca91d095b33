#include "core/workbench/picture/result_lines.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

namespace opscope {
namespace {

using Json = nlohmann::ordered_json;

/// Drops the digits that a float never had.
double rounded(double value) { return std::round(value * 1e5) / 1e5; }

Json jsonOf(const Landmarks& landmarks) {
  Json points = Json::array();
  for (const Point3& point : landmarks) points.push_back({rounded(point.x), rounded(point.y), rounded(point.z)});
  return points;
}

Json jsonOf(const ScoredClass& of, const char* scoreName) {
  return {{"class", of.index < 0 ? Json() : Json(of.index)},
          {"label", of.label.empty() ? Json() : Json(of.label)},
          {scoreName, rounded(of.score)}};
}

std::string lineOf(const Frame& frame, double ms, const Timing& timing, const Json& results) {
  Json line{{"frame", frame.position}, {"ms", rounded(ms)}};
  line.update(results);
  if (!frame.file.empty()) line["file"] = frame.file;
  if (!timing.renderer.empty()) line.update({{"renderer", timing.renderer}, {"software_rendering", timing.isSoftware}});
  if (timing.isTotalOnly) line["total_only"] = true;
  if (timing.isSampled) line["sampled"] = true;
  return line.dump(-1, ' ', true, Json::error_handler_t::replace);
}

}  // namespace

std::string handsLine(const Frame& frame, double ms, const Timing& timing, std::span<const Hand> found) {
  Json list = Json::array();
  for (const Hand& hand : found) {
    list.push_back({{"landmarks", jsonOf(hand.landmarks)},
                    {"world", hand.world ? jsonOf(*hand.world) : Json()},
                    {"handedness", hand.handedness ? Json(handednessName(*hand.handedness)) : Json()},
                    {"score", rounded(hand.score)},
                    {"gesture", gestureName(hand.gesture)}});
  }
  return lineOf(frame, ms, timing, {{"hands", list}});
}

std::string outputsLine(const Frame& frame, double ms, const Timing& timing, const Overlay& overlay) {
  const auto x = [&](double fraction) { return rounded(fraction * frame.width()); };
  const auto y = [&](double fraction) { return rounded(fraction * frame.height()); };
  Json results{
      {"classes", Json::array()}, {"boxes", Json::array()}, {"mask", Json::array()}, {"keypoints", Json::array()}};
  for (const ScoredClass& of : overlay.classes)
    results[overlay.mask ? "mask" : "classes"].push_back(jsonOf(of, overlay.mask ? "share" : "score"));
  for (const Detection& box : overlay.boxes)
    results["boxes"].emplace_back(jsonOf(box.what, "score"))["box"] = {x(box.left), y(box.top), x(box.right),
                                                                       y(box.bottom)};
  for (const std::vector<Keypoint>& figure : overlay.figures) {
    Json& points = results["keypoints"].emplace_back(Json::array());
    for (const Keypoint& point : figure) points.push_back({x(point.x), y(point.y), rounded(point.score)});
  }
  return lineOf(frame, ms, timing, results);
}

}  // namespace opscope
