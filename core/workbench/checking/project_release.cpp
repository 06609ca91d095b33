// Which TensorFlow.js a JavaScript project uses.
#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/formats/disk_folder.hpp"
#include "core/formats/text.hpp"
#include "core/tensor/error.hpp"
#include "core/workbench/checking/checking.hpp"

namespace opscope {
namespace {

namespace fs = std::filesystem;

/// The first release in a version or a range: 3.3.0 for "^3.3.0", the oldest that it allows.
std::optional<Release> firstReleaseIn(std::string_view text) {
  const size_t start = text.find_first_of("0123456789");
  if (start == std::string_view::npos) return std::nullopt;
  text = text.substr(start, text.find_first_not_of("0123456789.", start) - start);
  const std::optional<Release> release = Release::parse(text.substr(0, text.find_last_not_of('.') + 1));
  // The early WebGPU backend was numbered 0.0.1-alpha, and then tfjs-core tells the release.
  return release && release->numbers[0] > 0 ? release : std::nullopt;
}

std::optional<Release> inJson(const fs::path& file, std::string_view text, const std::string& package) {
  const nlohmann::json root = nlohmann::json::parse(text, nullptr, false);
  if (!root.is_object())
    fail("'{}' is not valid JSON. Mend it, or give the release as in --target tfjs-wasm@3.3.0", file.string());
  const auto at = [](const nlohmann::json& object, const std::string& key) -> const nlohmann::json& {
    static const nlohmann::json kNothing;
    return object.contains(key) ? object[key] : kNothing;
  };
  std::vector entries{&at(at(root, "packages"), "node_modules/" + package)};
  for (const char* section : {"dependencies", "devDependencies", "optionalDependencies", "peerDependencies"}) {
    entries.push_back(&at(at(root, section), package));
  }
  if (at(root, "name") == package) entries.push_back(&root);
  for (const nlohmann::json* entry : entries) {
    const nlohmann::json& version = entry->is_string() ? *entry : at(*entry, "version");
    // The digits of a path or a URL are no release.
    if (version.is_string() && version.get<std::string>().find('/') == std::string::npos)
      return firstReleaseIn(version.get<std::string>());
  }
  return std::nullopt;
}

/// Yarn gives the release on the line after `"package@range":`, and pnpm in the key itself, after @ or /.
std::optional<Release> inLockText(const fs::path& file, std::string_view text, const std::string& package) {
  size_t at = text.find(package + "@");
  if (file.filename() == "yarn.lock") {
    at = text.find("  version", at);
  } else if (at == std::string_view::npos) {
    at = text.find(" /" + package + "/");
  }
  return at == std::string_view::npos ? std::nullopt : firstReleaseIn(text.substr(at));
}

std::optional<Release> inFile(const fs::path& file, const std::string& package) {
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) return std::nullopt;
  const Blob content = asUtf8(readFile(file));
  return (file.extension() == ".json" ? inJson : inLockText)(file, content.text(), package);
}

/// The backend's own package decides which kernels there are.
std::vector<std::string> packagesOf(std::string_view family) {
  const std::string backend(family.substr(family.find('-') + 1));
  if (backend == "tensorflow")
    return {"@tensorflow/tfjs-node", "@tensorflow/tfjs-node-gpu", "@tensorflow/tfjs", "@tensorflow/tfjs-core"};
  return {"@tensorflow/tfjs-backend-" + backend, "@tensorflow/tfjs", "@tensorflow/tfjs-core", "@tensorflow/tfjs-node"};
}

}  // namespace

Release releaseInProject(const std::string& path, std::string_view family) {
  std::error_code ignored;
  if (!fs::exists(path, ignored))
    fail("'{}' does not exist. Give a project's folder, its package.json or its lock file", path);
  const bool isFolder = fs::is_directory(path, ignored);
  for (const std::string& package : packagesOf(family)) {
    const std::vector<fs::path> files{fs::path("node_modules") / package / "package.json",
                                      "package-lock.json",
                                      "npm-shrinkwrap.json",
                                      "yarn.lock",
                                      "pnpm-lock.yaml",
                                      "package.json"};
    for (const fs::path& file : files) {
      if (const std::optional<Release> release = inFile(isFolder ? path / file : fs::path(path), package))
        return *release;
      if (!isFolder) break;
    }
  }
  fail("'{}' names no release of TensorFlow.js. Give it as in --target {}@4.22.0", path, family);
}

}  // namespace opscope
