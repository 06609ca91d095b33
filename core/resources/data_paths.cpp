#include "core/resources/data_paths.hpp"

#include <cstdlib>
#include <filesystem>

#include "core/tensor/error.hpp"

namespace opscope {
namespace {

namespace fs = std::filesystem;

std::string inOwnFolder(const fs::path& parent, std::string_view relative) {
  const fs::path folder = parent / "opscope";
  return relative.empty() ? folder : folder / relative;
}

/// The XDG specification has a relative or empty setting ignored.
fs::path xdgFolder(const char* variable, const char* belowHome) {
  if (const char* set = std::getenv(variable); set != nullptr && fs::path(set).is_absolute()) return set;
  const char* home = std::getenv("HOME");
  if (home == nullptr || *home == '\0') fail("There is no folder for the user's files. Set HOME or {}.", variable);
  return fs::path(home) / belowHome;
}

const fs::path& prefix() {
  static const fs::path kPrefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  return kPrefix;
}

}  // namespace

std::string dataPath(std::string_view relative) { return inOwnFolder(prefix() / "share", relative); }

std::string libraryPath(std::string_view relative) { return inOwnFolder(prefix() / "lib", relative); }

std::string userDataPath(std::string_view relative) {
  return inOwnFolder(xdgFolder("XDG_DATA_HOME", ".local/share"), relative);
}

std::string userCachePath(std::string_view relative) {
  return inOwnFolder(xdgFolder("XDG_CACHE_HOME", ".cache"), relative);
}

}  // namespace opscope
