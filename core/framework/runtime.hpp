#pragma once

#include <functional>
#include <memory>
#include <stop_token>

#include "core/framework/runtime_spec.hpp"
#include "core/graph/graph.hpp"

namespace opscope {

class Runner;

struct RunSettings {
  std::string backend = "auto";  ///< as RuntimeSpec::parse takes it
  int threads = 0;               ///< 0 means one for each core
  bool fallback = true;
  bool fuse = true;

  bool operator==(const RunSettings&) const = default;
};

/// A tensor that the caller will supply.
struct Feed {
  TensorRef tensor;
  DType dtype = DType::Float32;
  Shape shape;
};

/// The part of a graph that is to be run, and how.
struct RunPlan {
  const Graph& graph;
  const std::vector<Feed>& feeds;
  const std::vector<TensorRef>& fetches;
  const RunSettings& settings;
};

/// Why a runtime cannot run now.
struct Obstacle {
  enum class Kind : uint8_t {
    NoSuchRuntime,
    WrongFormat,
    NoHost,  ///< it runs in a program, such as Node, that is missing
    NotInstalled,
    Incomplete,
  };

  Kind kind = Kind::NotInstalled;
  std::string brief;   ///< for a menu: "not installed"
  std::string reason;  ///< with the remedy
};

/// What a runtime says about itself once it has started.
struct Registry {
  std::string release;
  std::vector<std::string> kernels;   ///< sorted
  std::vector<std::string> warnings;  ///< such as packages whose versions do not match
};

/// Is told each line of an install's progress, on the installing thread.
using InstallProgress = std::function<void(const std::string& line)>;

/// Something that runs models, in all its releases: one of our own backends, or a backend of another product. Only the
/// functions that take a stop token may be slow or start a process. The defaults suit one that is built in.
class Runtime {
 public:
  virtual ~Runtime() = default;

  /// The family of its specs: "tfjs-wasm".
  virtual std::string name() const = 0;
  /// For people: "TensorFlow.js".
  virtual std::string product() const = 0;
  /// Whether it has releases that are installed, or taken from a project.
  virtual bool isInstallable() const { return false; }
  /// Newest first.
  virtual std::vector<Release> installedReleases() const { return {}; }
  /// Why it cannot run that graph, or any graph where that is null.
  virtual std::optional<Obstacle> whyUnavailable(const RuntimeSpec& /*spec*/, const Graph* /*graph*/) const {
    return std::nullopt;
  }
  /// Gives the full spec of what is now there. A failed or cancelled install leaves nothing behind.
  virtual RuntimeSpec install(const RuntimeSpec& spec, const InstallProgress& /*progress*/,
                              const std::stop_token& /*stop*/) const {
    return spec;
  }
  virtual Registry readRegistry(const RuntimeSpec& /*spec*/, const std::stop_token& /*stop*/) const { return {}; }
  /// The runner takes the feeds and gives the fetches, in order. It does not refer to the plan later.
  virtual std::unique_ptr<Runner> makeRunner(const RuntimeSpec& spec, const RunPlan& plan,
                                             const std::stop_token& stop) const = 0;
};

}  // namespace opscope
