#pragma once

#include <mutex>

#include "core/framework/runtime.hpp"
#include "core/framework/writer.hpp"
#include "core/hosts/child_process.hpp"
#include "core/hosts/host.hpp"
#include "core/runtime/runner.hpp"

namespace opscope::hosts {

/// A framework's script, and where to run it. resources/scripts/hosts/serve.js says what the script must do.
struct Launch {
  std::string title;  ///< for people: "tfjs-wasm@4.22.0"
  Host host = Host::Node;
  std::string script;   ///< under resources/scripts: "tfjs/runtime.js"
  std::string project;  ///< the folder that holds node_modules
  std::vector<std::string> arguments;

  bool operator==(const Launch&) const = default;
};

/// A tensor as the runtime names it.
struct Port {
  std::string node;
  int32_t index = 0;
  bool isRequired = true;  ///< false for a fetch that may lie on a branch that is not taken
};

/// What a child must be sent before it can run something.
struct Job {
  std::vector<WrittenFile> files;  ///< a model, or
  std::vector<Node> calls;         ///< a library's own calls, each after those that it reads
  std::vector<Port> feeds;
  std::vector<Port> fetches;
  bool mayFuse = true;
};

/// Where in the job something happened. The node is empty where that is not known.
struct Place {
  std::string function;
  std::string node;
};

struct KernelTime {
  Place place;
  std::string kernel;
  double ms = 0;
  bool isFallback = false;  ///< the runtime left it to the CPU
};

struct Outcome {
  std::optional<std::string> error;  ///< in the runtime's own words
  Place blamed;
  std::vector<Tensor> outputs;
  std::vector<KernelTime> kernels;
  double totalMs = 0;     ///< without starting the child and loading the job
  double transferMs = 0;  ///< the part of that in which the runtime was not executing
  Timing timing;
};

/// One script in its host, started on first use. A failure or a cancelled run ends it, and the next run starts another,
/// so that those who share it do not suffer. Any thread may call; calls take turns.
class Session {
 public:
  using WarningListener = std::function<void(const std::string&)>;

  /// The same session for the same launch, as long as somebody holds it.
  static std::shared_ptr<Session> shared(const Launch& launch, const WarningListener& onWarning);
  explicit Session(Launch launch, WarningListener onWarning = {});

  const Launch& launch() const { return launch_; }
  Registry greeting(const std::stop_token& stop);
  /// The child frees the job once nobody holds it.
  Outcome run(const std::shared_ptr<const Job>& job, std::span<const Tensor> inputs, const std::stop_token& stop);

 private:
  struct LoadedJob {
    std::weak_ptr<const Job> job;
    int64_t id = 0;
  };

  template <typename Work>
  auto withChild(const std::stop_token& stop, const Work& work);
  void start(const std::stop_token& stop);
  Outcome loadAndRun(const std::shared_ptr<const Job>& job, std::span<const Tensor> inputs, const Patience& patience);

  Launch launch_;
  WarningListener onWarning_;
  std::timed_mutex turn_;
  std::unique_ptr<ChildProcess> child_;
  Registry greeting_;
  Timing timing_;
  std::vector<LoadedJob> loaded_;
  int64_t lastId_ = 0;
};

/// Waits `usual`, unless the user has set OPSCOPE_RUNTIME_TIMEOUT, or OPSCOPE_TFJS_TIMEOUT, its older name.
Patience patienceOf(std::chrono::seconds usual, const std::stop_token& stop);

}  // namespace opscope::hosts
