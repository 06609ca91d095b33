#include "core/workbench/profiling/profile_file.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/formats/disk_folder.hpp"
#include "core/tensor/error.hpp"

namespace opscope {
namespace {

using Json = nlohmann::json;

constexpr auto kFormat = "opscope-profile";
constexpr int kVersion = 1;
constexpr int64_t kMostCount = 1'000'000'000;
constexpr int32_t kDeepestStep = 1000;
constexpr double kLongestMs = 1e9;

/// The clock counts nanoseconds, so further digits would only take room.
Json jsonOfMs(double ms) { return ms < 0 ? Json() : Json(std::round(ms * 1e6) / 1e6); }

Json jsonOf(const RecordedStep& step) {
  Json json{{"nodes", step.nodes},
            {"ops", step.ops},
            {"stage", step.stage},
            {"kernel", step.info.kernel},
            {"backend", step.info.backend},
            {"fallback_reason", step.info.fallbackReason},
            {"multiply_adds", step.info.multiplyAdds},
            {"bytes", step.info.bytes}};
  if (!step.name.empty()) json["name"] = step.name;
  if (step.info.depth > 0) json["depth"] = step.info.depth;
  if (const Timing& timing = step.info.timing; timing != Timing{})
    json["timing"] = {{"renderer", timing.renderer},
                      {"software", timing.isSoftware},
                      {"total_only", timing.isTotalOnly},
                      {"sampled", timing.isSampled}};
  return json;
}

Json jsonOf(const FrameTimes& frame) {
  Json steps = Json::array();
  for (const double ms : frame.stepMs) steps.push_back(jsonOfMs(ms));
  Json json{{"ms", jsonOfMs(frame.totalMs)},
            {"warm_up", frame.isWarmUp},
            {"dropped", frame.dropped},
            {"stage_runs", frame.stageRuns},
            {"step_ms", std::move(steps)}};
  if (!frame.stepTurns.empty()) json["step_turns"] = frame.stepTurns;
  return json;
}

[[noreturn]] void failDamaged(const std::string& cause) {
  fail("the profile is damaged: {}. Copy it again, or record a new one", cause);
}

/// A member of an object, which names itself where it is not what it should be.
class Field {
 public:
  Field(const Json& object, const char* name) : Field(name, memberOf(object, name)) {}

  std::string text() const { return require(value_.is_string(), "text").get<std::string>(); }
  bool truth() const { return require(value_.is_boolean(), "true or false").get<bool>(); }
  double ms() const { return require(isWithin(0, kLongestMs), "a time").get<double>(); }
  double msOrIdle() const { return value_.is_null() ? -1 : ms(); }
  int64_t whole(int64_t least, int64_t most) const {
    const bool fits = value_.is_number_integer() && isWithin(static_cast<double>(least), static_cast<double>(most));
    return require(fits, "a whole number in its range").get<int64_t>();
  }
  int count() const { return static_cast<int>(whole(0, kMostCount)); }
  int64_t largeCount() const { return whole(0, kMostCount * kMostCount); }
  const Json& list() const { return require(value_.is_array(), "a list"); }

  template <typename Item>
  std::vector<Item> each(Item (Field::*read)() const) const {
    std::vector<Item> items;
    items.reserve(list().size());
    for (const Json& item : list()) items.push_back((Field(name_, item).*read)());
    return items;
  }

 private:
  Field(const char* name, const Json& value) : name_(name), value_(value) {}

  static const Json& memberOf(const Json& object, const char* name) {
    if (!object.contains(name)) failDamaged(fmt::format("'{}' is missing", name));
    return object[name];
  }
  bool isWithin(double least, double most) const {
    return value_.is_number() && value_.get<double>() >= least && value_.get<double>() <= most;
  }
  const Json& require(bool holds, const char* what) const {
    if (!holds) failDamaged(fmt::format("'{}' holds something other than {}", name_, what));
    return value_;
  }

  const char* name_;
  const Json& value_;
};

RecordedStep stepOf(const Json& json, int64_t stages, int64_t deepest) {
  RecordedStep step;
  step.info.kernel = Field(json, "kernel").text();
  step.info.backend = Field(json, "backend").text();
  step.info.fallbackReason = Field(json, "fallback_reason").text();
  step.info.multiplyAdds = Field(json, "multiply_adds").largeCount();
  step.info.bytes = Field(json, "bytes").largeCount();
  step.nodes = Field(json, "nodes").each(&Field::text);
  step.ops = Field(json, "ops").each(&Field::text);
  step.stage = static_cast<int>(Field(json, "stage").whole(-1, stages - 1));
  if (json.contains("name")) step.name = Field(json, "name").text();
  if (json.contains("depth")) step.info.depth = static_cast<int32_t>(Field(json, "depth").whole(0, deepest));
  if (json.contains("timing")) {
    const Json& timing = json["timing"];
    step.info.timing = {Field(timing, "renderer").text(), Field(timing, "software").truth(),
                        Field(timing, "total_only").truth(),
                        timing.contains("sampled") && Field(timing, "sampled").truth()};
  }
  if (step.ops.size() > step.nodes.size()) failDamaged("a step has more ops than nodes");
  return step;
}

RecordedPlan planOf(const Json& json) {
  RecordedPlan plan;
  plan.title = Field(json, "title").text();
  plan.backend = Field(json, "backend").text();
  plan.threads = Field(json, "threads").count();
  plan.isFused = Field(json, "fusion").truth();
  plan.stages = Field(json, "stages").each(&Field::text);
  const Field steps(json, "steps");
  for (const Json& step : steps.list()) {
    const int64_t deepest = plan.steps.empty() ? 0 : std::min(plan.steps.back().info.depth + 1, kDeepestStep);
    plan.steps.push_back(stepOf(step, std::ssize(plan.stages), deepest));
  }
  return plan;
}

FrameTimes frameOf(const Json& json, const RecordedPlan& plan) {
  FrameTimes frame;
  frame.totalMs = Field(json, "ms").ms();
  frame.stepMs = Field(json, "step_ms").each(&Field::msOrIdle);
  frame.isWarmUp = Field(json, "warm_up").truth();
  frame.dropped = Field(json, "dropped").count();
  frame.stageRuns = Field(json, "stage_runs").each(&Field::count);
  if (json.contains("step_turns")) frame.stepTurns = Field(json, "step_turns").each(&Field::largeCount);
  if (!frame.stepTurns.empty() && frame.stepTurns.size() != plan.steps.size())
    failDamaged(fmt::format("a frame has {} turns for {} steps", frame.stepTurns.size(), plan.steps.size()));
  if (frame.stepMs.size() != plan.steps.size())
    failDamaged(fmt::format("a frame has {} times for {} steps", frame.stepMs.size(), plan.steps.size()));
  if (frame.stageRuns.size() != plan.stages.size())
    failDamaged(fmt::format("a frame has {} counts for {} stages", frame.stageRuns.size(), plan.stages.size()));
  return frame;
}

void checkFormat(const Json& json, std::string_view bytes) {
  if (bytes.empty()) fail("the file is empty. Copy it again, or record a new profile");
  if (json.is_discarded() && bytes.find(kFormat) != std::string_view::npos)
    failDamaged("it is cut short, or is no longer JSON");
  if (json.contains("traceEvents")) fail("this is a Chrome trace. Open it in Perfetto, or choose a saved profile");
  if (!json.contains("format") || json["format"] != kFormat)
    fail("this is not an opscope profile. Choose a file from Save Profile, or from opscope-cli profile --save");
  const int64_t version = Field(json, "version").whole(1, kMostCount);
  if (version > kVersion)
    fail("the profile has format version {}, and this opscope reads up to {}. Update opscope", version, kVersion);
}

}  // namespace

std::string encodeProfile(const Recording& recording) {
  const RecordedPlan& plan = *recording.plan;
  Json json{{"format", kFormat},       {"version", kVersion},     {"title", plan.title},
            {"backend", plan.backend}, {"threads", plan.threads}, {"fusion", plan.isFused},
            {"stages", plan.stages},   {"steps", Json::array()},  {"frames", Json::array()}};
  for (const RecordedStep& step : plan.steps) json["steps"].push_back(jsonOf(step));
  for (const auto& frame : recording.frames) json["frames"].push_back(jsonOf(*frame));
  // Keys are sorted, which puts the format before the long lists: a file that is cut short is still recognised.
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Recording parseProfile(std::string_view bytes) {
  const Json json = Json::parse(bytes, nullptr, false);
  checkFormat(json, bytes);
  Recording recording{std::make_shared<const RecordedPlan>(planOf(json))};
  const Field frames(json, "frames");
  for (const Json& frame : frames.list())
    recording.frames.push_back(std::make_shared<const FrameTimes>(frameOf(frame, *recording.plan)));
  if (recording.frames.empty()) failDamaged("it has no frames");
  return recording;
}

Recording openProfile(const std::string& path) {
  const Blob file = readFile(path);
  try {
    return parseProfile(file.text());
  } catch (const Error& error) {
    fail("cannot open '{}': {}", path, error.what());
  }
}

}  // namespace opscope
