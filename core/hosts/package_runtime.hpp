#pragma once

#include "core/hosts/session.hpp"

namespace opscope::hosts {

/// A runtime that is one npm package, which needs no install script.
struct PackageSetup {
  std::string name;
  std::string product;
  std::string package;
  Release usualRelease;  ///< installed unless another is named
  Release oldestRelease;
  std::string folder;  ///< in the user's data. Runtimes of one package share it.
  Host host = Host::Node;
  std::string script;
  std::string argument;  ///< the script's first. Its second is the number of threads, or 0 for all cores.
};

/// Finds, installs and starts such a runtime.
class PackageRuntime : public Runtime {
 public:
  explicit PackageRuntime(PackageSetup setup) : setup_(std::move(setup)) {}

  std::string name() const final { return setup_.name; }
  std::string product() const final { return setup_.product; }
  bool isInstallable() const final { return true; }
  std::vector<Release> installedReleases() const final;
  std::optional<Obstacle> whyUnavailable(const RuntimeSpec& spec, const Graph* graph) const final;
  RuntimeSpec install(const RuntimeSpec& wanted, const InstallProgress& progress,
                      const std::stop_token& stop) const final;
  Registry readRegistry(const RuntimeSpec& spec, const std::stop_token& stop) const final;
  /// Runners that live at the same time share one host.
  std::unique_ptr<Runner> makeRunner(const RuntimeSpec& spec, const RunPlan& plan,
                                     const std::stop_token& stop) const final;

 private:
  virtual std::optional<Obstacle> whyNotLoaded(const Graph& graph) const = 0;
  virtual std::unique_ptr<Runner> runnerIn(std::shared_ptr<Session> session, const RunPlan& plan) const = 0;

  std::string folderOf(const RuntimeSpec& spec) const;
  bool isInstalled(const RuntimeSpec& spec) const;
  /// What no install can mend.
  std::optional<Obstacle> whyNotStarted(const RuntimeSpec& spec) const;
  /// With the newest installed release, where the spec names none and there is one.
  RuntimeSpec resolved(RuntimeSpec spec) const;
  RuntimeSpec usable(const RuntimeSpec& spec, const Graph* graph = nullptr) const;
  Launch launchOf(const RuntimeSpec& spec, int threads = 0) const;
  void download(const RuntimeSpec& spec, const InstallProgress& progress, const std::stop_token& stop) const;

  PackageSetup setup_;
};

}  // namespace opscope::hosts
