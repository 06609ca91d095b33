#include "core/hosts/session.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <nlohmann/json.hpp>

#include "core/hosts/replies.hpp"
#include "core/hosts/wire.hpp"
#include "core/resources/data_paths.hpp"
#include "core/tensor/error.hpp"

namespace opscope::hosts {
namespace {

using namespace std::chrono_literals;
using Json = nlohmann::json;

constexpr std::chrono::seconds kStartLimit = 60s;
constexpr std::chrono::seconds kBrowserStartLimit = 180s;
/// A large model takes minutes on a slow backend.
constexpr std::chrono::seconds kRunLimit = 600s;

/// The header refers to the other parts by their index.
struct Message {
  Json header = Json::object();
  std::vector<std::string> parts{1};

  Json add(const Tensor& tensor) {
    parts.push_back(packedElements(tensor));
    return {{"dtype", dtypeName(tensor.dtype())}, {"shape", tensor.shape()}, {"part", parts.size() - 1}};
  }
};

/// The files follow the request's own parts.
std::vector<std::string> ask(ChildProcess& child, Message request, const std::vector<WrittenFile>& files,
                             const Patience& patience) {
  std::vector<std::string_view> parts(request.parts.begin(), request.parts.end());
  for (const WrittenFile& file : files) {
    request.header["files"].push_back({{"name", file.name}, {"part", parts.size()}});
    parts.emplace_back(file.bytes);
  }
  parts[0] = request.parts[0] = request.header.dump(-1, ' ', false, Json::error_handler_t::replace);
  sendParts(child, parts, patience);
  return receiveParts(child, patience);
}

Json portsOf(const std::vector<Port>& ports) {
  Json list = Json::array();
  for (const Port& port : ports)
    list.push_back({{"node", port.node}, {"index", port.index}, {"isRequired", port.isRequired}});
  return list;
}

Json settingOf(const Attribute& attribute) {
  if (attribute.kind == Attribute::Kind::Type) return dtypeName(static_cast<DType>(attribute.ints.at(0)));
  if (attribute.kind == Attribute::Kind::Bool) return attribute.ints.at(0) != 0;
  Json values = attribute.ints;
  if (attribute.kind == Attribute::Kind::Float) values = attribute.floats;
  if (attribute.kind == Attribute::Kind::String) values = attribute.strings;
  return attribute.isList ? values : values.at(0);
}

Message loadRequest(const Job& job, int64_t id) {
  Message request{{{"load", id}, {"feeds", portsOf(job.feeds)}, {"fetches", portsOf(job.fetches)}}};
  request.header["mayFuse"] = job.mayFuse;
  for (const Node& node : job.calls) {
    Json call{{"name", node.name}, {"op", node.op}, {"inputs", Json::array()}, {"settings", Json::object()}};
    for (const TensorRef input : node.inputs) call["inputs"].push_back(job.calls.at(input.node).name);
    if (node.isConstant()) {
      call["value"] = request.add(node.value);
    } else if (!node.isPlaceholder()) {
      for (const Attribute& attribute : node.attributes) call["settings"][attribute.name] = settingOf(attribute);
    }
    request.header["calls"].push_back(std::move(call));
  }
  return request;
}

/// A crash or a lost device is thrown, so that it is not taken for the model's failure.
Outcome outcomeOf(ChildProcess& child, Reply reply) {
  if (reply.isHostFault) child.blame("failed: " + reply.outcome.error.value_or(""));
  return std::move(reply.outcome);
}

Outcome execute(ChildProcess& child, int64_t id, std::span<const Tensor> inputs, const Patience& patience) {
  const auto start = std::chrono::steady_clock::now();
  Message request{{{"run", id}, {"inputs", Json::array()}}};
  for (const Tensor& input : inputs) request.header["inputs"].push_back(request.add(input));
  Reply reply = readReply(ask(child, std::move(request), {}, patience), true);
  const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
  reply.outcome.totalMs = std::max(0.0, elapsed.count() - reply.timersMs);
  reply.outcome.transferMs = std::max(0.0, reply.outcome.totalMs - reply.runMs);
  return outcomeOf(child, std::move(reply));
}

}  // namespace

Patience patienceOf(std::chrono::seconds usual, const std::stop_token& stop) {
  for (const char* variable : {"OPSCOPE_RUNTIME_TIMEOUT", "OPSCOPE_TFJS_TIMEOUT"}) {
    const char* text = std::getenv(variable);
    if (text == nullptr || *text == '\0') continue;
    int seconds = 0;
    if (*std::from_chars(text, text + std::strlen(text), seconds).ptr != '\0' || seconds < 1)
      fail("{} is '{}'. Set it to a whole number of seconds, or unset it", variable, text);
    return {std::chrono::seconds(seconds), stop};
  }
  return {usual, stop};
}

std::shared_ptr<Session> Session::shared(const Launch& launch, const WarningListener& onWarning) {
  static std::mutex mutex;
  static std::vector<std::weak_ptr<Session>> sessions;
  const std::lock_guard lock(mutex);
  std::erase_if(sessions, [](const auto& session) { return session.expired(); });
  for (const std::weak_ptr<Session>& known : sessions) {
    if (auto session = known.lock(); session && session->launch() == launch) return session;
  }
  auto session = std::make_shared<Session>(launch, onWarning);
  sessions.push_back(session);
  return session;
}

Session::Session(Launch launch, WarningListener onWarning)
    : launch_(std::move(launch)), onWarning_(std::move(onWarning)) {}

template <typename Work>
auto Session::withChild(const std::stop_token& stop, const Work& work) {
  std::unique_lock lock(turn_, std::defer_lock);
  while (!stop.stop_requested() && !lock.try_lock_for(20ms)) continue;
  checkStop(stop);
  try {
    try {
      if (!child_ || child_->hasEnded()) start(stop);
      return work();
    } catch (const Json::exception& error) {
      child_->blame(fmt::format("sent an answer that cannot be read: {}", error.what()));
    }
  } catch (...) {
    child_.reset();
    throw;
  }
}

void Session::start(const std::stop_token& stop) {
  loaded_.clear();
  if (const std::optional<Obstacle> obstacle = whyNoHost(launch_.host, launch_.title)) throw Error(obstacle->reason);
  const bool isBrowser = launch_.host == Host::Browser;
  std::vector<std::string> command = commandOf(launch_.host);
  command.insert(command.end(), {dataPath("scripts/" + launch_.script), launch_.project});
  command.insert(command.end(), launch_.arguments.begin(), launch_.arguments.end());
  child_ = std::make_unique<ChildProcess>(
      fmt::format("{}, running {},", isBrowser ? "The browser" : "Node", launch_.title), command);
  Greeting greeting =
      readGreeting(receiveParts(*child_, patienceOf(isBrowser ? kBrowserStartLimit : kStartLimit, stop)));
  if (greeting.error) child_->blame("could not start its packages: " + *greeting.error);
  greeting_ = std::move(greeting.registry);
  timing_ = std::move(greeting.timing);
  if (onWarning_) std::ranges::for_each(greeting_.warnings, onWarning_);
}

Registry Session::greeting(const std::stop_token& stop) {
  return withChild(stop, [&] { return greeting_; });
}

Outcome Session::run(const std::shared_ptr<const Job>& job, std::span<const Tensor> inputs,
                     const std::stop_token& stop) {
  return withChild(stop, [&] {
    Outcome outcome = loadAndRun(job, inputs, patienceOf(kRunLimit, stop));
    outcome.timing = timing_;
    // An error can leave the runtime unusable, as an abort in WebAssembly does.
    if (outcome.error) {
      child_.reset();
    } else if (outcome.outputs.size() != job->fetches.size()) {
      child_->blame(fmt::format("sent {} tensors in place of {}", outcome.outputs.size(), job->fetches.size()));
    }
    return outcome;
  });
}

Outcome Session::loadAndRun(const std::shared_ptr<const Job>& job, std::span<const Tensor> inputs,
                            const Patience& patience) {
  const auto known = std::ranges::find_if(loaded_, [&](const LoadedJob& entry) { return entry.job.lock() == job; });
  if (known != loaded_.end()) return execute(*child_, known->id, inputs, patience);

  Message request = loadRequest(*job, ++lastId_);
  std::erase_if(loaded_, [](const LoadedJob& entry) { return entry.job.expired(); });
  request.header["keep"] = Json::array();
  for (const LoadedJob& entry : loaded_) request.header["keep"].push_back(entry.id);
  Reply reply = readReply(ask(*child_, std::move(request), job->files, patience), false);
  if (reply.outcome.error) return outcomeOf(*child_, std::move(reply));
  loaded_.push_back({job, lastId_});
  return execute(*child_, lastId_, inputs, patience);
}

}  // namespace opscope::hosts
