#include "core/hosts/lock_file.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <sstream>
#include <utility>

#include "core/tensor/error.hpp"

namespace opscope {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kModules = "node_modules/";
constexpr std::array kSections{"dependencies", "devDependencies", "optionalDependencies", "peerDependencies"};
constexpr const char* kRemedy = "Mend it, or give the release as in --target tfjs-wasm@3.3.0";
/// npm looks for a package in each folder above a project. No real workspace is deeper.
constexpr int kDeepestProject = 32;

bool hasLineStarting(std::string_view text, const std::string& start) {
  return text.starts_with(start) || text.find('\n' + start) != std::string_view::npos;
}

// package.json and npm

const Json& member(const Json& object, const std::string& key) {
  static const Json kNothing;
  return object.contains(key) ? object[key] : kNothing;
}

void addVersion(LockFile::Versions& versions, const std::string& name, const Json& version) {
  if (version.is_string()) versions[name].insert(version.get<std::string>());
}

/// The version that Node finds from a project's folder.
const Json& versionSeenFrom(std::filesystem::path folder, const std::string& name, const Json& packages) {
  for (int level = 0; level < kDeepestProject && !folder.empty(); ++level, folder = folder.parent_path()) {
    if (const std::string place = folder / kModules / name; packages.contains(place))
      return member(packages[place], "version");
  }
  return member(member(packages, std::string(kModules) + name), "version");
}

/// Lock file versions 2 and 3 list each folder: the projects, and all that is in a node_modules.
LockFile readNpmFolders(const Json& packages) {
  LockFile lock;
  for (const auto& [folder, entry] : packages.items()) {
    if (folder.starts_with(kModules) && folder.rfind(kModules) == 0)
      addVersion(lock.installed, folder.substr(kModules.size()), member(entry, "version"));
    if (folder.find(kModules) != std::string::npos) continue;
    LockFile::Versions& own = lock.projects[folder.empty() ? LockFile::kRootProject : folder];
    for (const char* section : kSections) {
      for (const auto& request : member(entry, section).items()) {
        addVersion(own, request.key(), versionSeenFrom(folder, request.key(), packages));
      }
    }
  }
  return lock;
}

/// Version 1 does not list the project's own. They are among those that no other package requires.
LockFile readNpmTree(const Json& dependencies) {
  LockFile lock;
  for (const auto& [name, entry] : dependencies.items()) addVersion(lock.installed, name, member(entry, "version"));
  LockFile::Versions& own = lock.projects[LockFile::kSomeProject] = lock.installed;
  for (const Json& entry : dependencies) {
    for (const auto& required : member(entry, "requires").items()) {
      if (!member(entry, "dependencies").contains(required.key())) own.erase(required.key());
    }
  }
  return lock;
}

LockFile readManifest(const Json& root) {
  LockFile manifest;
  LockFile::Versions& own = manifest.projects[LockFile::kRootProject];
  if (const Json& name = member(root, "name"); name.is_string())
    addVersion(own, name.get<std::string>(), member(root, "version"));
  for (const char* section : kSections) {
    for (const auto& [name, range] : member(root, section).items()) {
      if (!own.contains(name)) addVersion(own, name, range);
    }
  }
  return manifest;
}

LockFile readJson(const std::string& name, std::string_view text) {
  const Json root = Json::parse(text, nullptr, false, true);
  if (!root.is_object()) fail("'{}' is not valid JSON. {}", name, kRemedy);
  if (member(root, "packages").is_object()) return readNpmFolders(root["packages"]);
  const Json& dependencies = member(root, "dependencies");
  const bool isTree = dependencies.is_object() && std::ranges::any_of(dependencies, &Json::is_object);
  return isTree ? readNpmTree(dependencies) : readManifest(root);
}

// pnpm

YAML::Node child(const YAML::Node& map, const char* key) { return map.IsMap() && map[key] ? map[key] : YAML::Node(); }

/// Calls `visit` with each key and value, if this is a map.
template <typename Visit>
void forEachMember(const YAML::Node& map, const Visit& visit) {
  if (!map.IsMap()) return;
  for (const auto& entry : map) visit(entry.first.Scalar(), entry.second);
}

/// Up to version 5 a dependency's value is its version. Later it is a map of the range and the version.
LockFile::Versions readPnpmProject(const YAML::Node& project) {
  LockFile::Versions own;
  for (const char* section : kSections) {
    forEachMember(child(project, section), [&](const std::string& name, const YAML::Node& value) {
      own[name].insert((value.IsMap() ? child(value, "version") : value).Scalar());
    });
  }
  return own;
}

LockFile readPnpm(const YAML::Node& root, std::string_view scope) {
  LockFile lock;
  // Before version 9, only a workspace has importers.
  lock.projects[LockFile::kRootProject] = readPnpmProject(root);
  forEachMember(child(root, "importers"), [&](const std::string& folder, const YAML::Node& project) {
    lock.projects[folder] = readPnpmProject(project);
  });
  // A key is "/name/version" up to version 5, "/name@version" in 6, and "name@version" in 9.
  forEachMember(child(root, "packages"), [&](const std::string& key, const YAML::Node& /*entry*/) {
    const size_t start = key.find(scope);
    // An unscoped name may also end another package's.
    const std::string before = key.substr(0, start);
    if (start == std::string::npos || before.find('@') != std::string::npos ||
        !(before.empty() || before.ends_with('/')))
      return;
    const size_t end = key.find_first_of("@/", start + scope.size());
    if (end != std::string::npos) lock.installed[key.substr(start, end - start)].insert(key.substr(end + 1));
  });
  return lock;
}

// Yarn

std::string withoutQuotes(std::string_view text) {
  constexpr const char* kAround = " \t\r\"'";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kAround)));
  return std::string(text.substr(0, text.find_last_not_of(kAround) + 1));
}

std::string nameInRequest(const std::string& request) { return request.substr(0, request.find('@', 1)); }

/// Yarn 2 and later write "npm:" before most ranges, and package.json does not.
std::string withoutProtocol(std::string request) {
  constexpr std::string_view kProtocol = "npm:";
  if (const size_t at = request.find(kProtocol); at != std::string::npos) request.erase(at, kProtocol.size());
  return request;
}

/// An entry's heading lists the requests that it answers: "name@^1.0.0", "name@^1.2.0".
void addAnswers(LockFile& lock, const std::string& heading, const std::string& version) {
  std::istringstream requests(heading);
  for (std::string request; std::getline(requests, request, ',');) {
    request = withoutProtocol(withoutQuotes(request));
    lock.answers[request] = version;
    lock.installed[nameInRequest(request)].insert(version);
  }
}

LockFile readYarnBerry(const YAML::Node& root) {
  constexpr std::string_view kWorkspace = "@workspace:";
  LockFile lock;
  forEachMember(root, [&](const std::string& heading, const YAML::Node& entry) {
    addAnswers(lock, heading, child(entry, "version").Scalar());
  });
  forEachMember(root, [&](const std::string& /*heading*/, const YAML::Node& entry) {
    const std::string resolution = child(entry, "resolution").Scalar();
    const size_t at = resolution.find(kWorkspace);
    if (at == std::string::npos) return;
    LockFile::Versions& own = lock.projects[resolution.substr(at + kWorkspace.size())];
    forEachMember(child(entry, "dependencies"), [&](const std::string& name, const YAML::Node& range) {
      const auto answer = lock.answers.find(withoutProtocol(name + '@' + range.Scalar()));
      if (answer != lock.answers.end()) own[name].insert(answer->second);
    });
  });
  return lock;
}

/// Yarn 1's format is no YAML, and does not list the project's own requests. They are among those that no entry makes.
LockFile readYarnClassic(std::string_view text) {
  LockFile lock;
  std::set<std::string> madeByPackages;
  std::string heading;
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string key;
    std::string value;
    if (!(words >> key) || key.starts_with('#')) continue;
    std::getline(words, value);
    if (line.starts_with(key)) {
      heading = line.substr(0, line.rfind(':'));
    } else if (key == "version") {
      addAnswers(lock, std::exchange(heading, {}), withoutQuotes(value));
    } else {
      madeByPackages.insert(withoutQuotes(key) + '@' + withoutQuotes(value));
    }
  }
  for (const auto& [request, version] : lock.answers) {
    if (!madeByPackages.contains(request))
      lock.projects[LockFile::kSomeProject][nameInRequest(request)].insert(version);
  }
  return lock;
}

/// pnpm may put a document about its own tools before the project's.
YAML::Node lastYamlDocument(std::string_view text) {
  const size_t start = text.rfind("\nlockfileVersion:");
  const size_t marker = start == std::string_view::npos ? start : text.rfind("\n---", start);
  return YAML::Load(std::string(marker == std::string_view::npos ? text : text.substr(marker)));
}

LockFile parseKnownKind(const std::string& name, std::string_view text, std::string_view scope) try {
  if (hasLineStarting(text, "<<<<<<< ")) fail("'{}' has an unresolved merge conflict. {}", name, kRemedy);
  const size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return {};
  if (text[first] == '{') return readJson(name, text);
  if (hasLineStarting(text, "__metadata:")) return readYarnBerry(lastYamlDocument(text));
  for (const char* key : {"lockfileVersion:", "shrinkwrapVersion:", "importers:", "packages:"}) {
    if (hasLineStarting(text, key)) return readPnpm(lastYamlDocument(text), scope);
  }
  if (text.find("yarn lockfile") != std::string_view::npos || text.find("version \"") != std::string_view::npos)
    return readYarnClassic(text);
  fail("'{}' is neither a package.json nor a lock file of npm, pnpm or Yarn. Give one of those, or their folder", name);
} catch (const YAML::Exception& error) {
  fail("'{}' is not valid YAML: {} in line {}. {}", name, error.msg, error.mark.line + 1, kRemedy);
}

}  // namespace

LockFile parseLockFile(const std::string& name, std::string_view text, std::string_view scope) {
  LockFile lock = parseKnownKind(name, text, scope);
  const auto isOutside = [&](const auto& entry) { return !entry.first.starts_with(scope); };
  for (auto& [folder, versions] : lock.projects) std::erase_if(versions, isOutside);
  std::erase_if(lock.answers, isOutside);
  std::erase_if(lock.installed, isOutside);
  return lock;
}

}  // namespace opscope
