#include "core/tfjs/install.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "core/tensor/error.hpp"

namespace opscope::tfjs {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::chrono::seconds kNpmLimit = 30min;

fs::path packageFolder(const std::string& project, std::string_view name) {
  return fs::path(project) / "node_modules/@tensorflow" / name;
}

/// The one unfinished install of a folder. Installs take turns, so whatever a killed one has left can be removed.
class Staging {
 public:
  Staging(const fs::path& parent, const std::stop_token& stop) : path_(parent / ".unfinished") {
    std::error_code error;
    fs::create_directories(parent, error);
    lock_ = open(parent.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock_ < 0) refuse(error ? error.message() : std::strerror(errno));
    while (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      if (stop.stop_requested()) {
        close(lock_);
        throw Cancelled();
      }
      std::this_thread::sleep_for(100ms);
    }
    fs::remove_all(path_, error);
  }
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
    close(lock_);
  }

  std::string create() const {
    std::error_code error;
    fs::create_directory(path_, error);
    if (error) refuse(error.message());
    return path_;
  }

  /// What is there can only be an install that has lost files.
  void moveTo(const fs::path& place) const {
    std::error_code error;
    fs::remove_all(place, error);
    fs::rename(path_, place, error);
    if (error) refuse(error.message());
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    fail("cannot write to '{}': {}. Make room there, or set XDG_DATA_HOME to another folder",
         path_.parent_path().string(), cause);
  }

  fs::path path_;
  int lock_ = -1;
};

std::vector<std::string> packagesFor(const std::string& backend, const std::string& release) {
  if (backend == "tensorflow") return {"@tensorflow/tfjs-node@" + release};
  return {"@tensorflow/tfjs-core@" + release, "@tensorflow/tfjs-converter@" + release,
          "@tensorflow/tfjs-backend-cpu@" + release, "@tensorflow/tfjs-backend-wasm@" + release};
}

/// Runs `work`, and puts an explanation before its error.
void explained(const std::string& explanation, const std::function<void()>& work) {
  try {
    work();
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    fail("{}\n{}", explanation, error.what());
  }
}

}  // namespace

bool hasPackages(const std::string& project, std::string_view backend) {
  const auto has = [&](std::string_view name) {
    std::error_code ignored;
    return fs::exists(packageFolder(project, name) / "package.json", ignored);
  };
  if (backend == "tensorflow") return has("tfjs-node");
  // These two bring the others with them, though not always to the top folder.
  if (has("tfjs") || has("tfjs-node")) return backend == "cpu" || has("tfjs-backend-wasm");
  return has("tfjs-core") && has("tfjs-converter") && has(fmt::format("tfjs-backend-{}", backend));
}

bool hasBinding(const std::string& project) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(packageFolder(project, "tfjs-node") / "lib", ignored)) {
    if (fs::exists(entry.path() / "tfjs_binding.node", ignored)) return true;
  }
  return false;
}

void install(const Launch& launch, const std::string& release, const ChildProcess::LineListener& progress,
             const std::stop_token& stop) {
  const std::string npm = findProgram("npm");
  if (npm.empty()) fail("{} cannot be installed without npm, which is not on the PATH. Install npm", launch.title);
  const bool needsBinding = launch.backend == "tensorflow";
  const Staging staging(fs::path(launch.project).parent_path(), stop);
  if (hasPackages(launch.project, launch.backend) && (!needsBinding || hasBinding(launch.project))) return;
  Launch trial = launch;
  trial.project = staging.create();
  const auto runNpm = [&](std::vector<std::string> words, const std::vector<std::string>& packages) {
    words.insert(words.begin(), npm);
    words.insert(words.end(), {"--prefix", trial.project, "--no-audit", "--no-fund", "--no-update-notifier"});
    words.insert(words.end(), packages.begin(), packages.end());
    ChildProcess("npm", words, progress).finish(patienceOf(kNpmLimit, stop));
  };

  progress(fmt::format("Downloading TensorFlow.js {} with npm", release));
  explained(fmt::format("{} was not installed. Check that the release exists, and that npm can reach its registry.",
                        launch.title),
            [&] {
              runNpm({"install", "--ignore-scripts", "--save-exact", "--loglevel=http"},
                     packagesFor(launch.backend, release));
            });
  if (needsBinding) {
    progress("Fetching or building the native binding, with the install script of tfjs-node");
    explained(fmt::format("{} was not installed, since its native binding could be neither downloaded nor built. That "
                          "needs Google's download server, and may need a C++ compiler. If a project of yours has a "
                          "working tfjs-node, use tfjs-tensorflow@FOLDER.",
                          launch.title),
              [&] {
                runNpm({"rebuild", "--foreground-scripts"}, {"@tensorflow/tfjs-node"});
                if (!hasBinding(trial.project)) fail("npm made no binding. It may be set to ignore scripts.");
              });
  }
  progress("Checking that it starts");
  explained(fmt::format("{} was not installed, since it does not start here. Try another release.", launch.title),
            [&] { Session(trial).greeting(stop); });
  staging.moveTo(launch.project);
}

}  // namespace opscope::tfjs
