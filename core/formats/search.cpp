#include "core/formats/search.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "core/formats/disk_folder.hpp"
#include "core/formats/foreign.hpp"
#include "core/formats/impostors.hpp"
#include "core/formats/reading.hpp"
#include "core/tensor/limits.hpp"
#include "core/tensor/text.hpp"

namespace opscope {
namespace {

namespace fs = std::filesystem;

/// The first three are ranks. A file counts only where there is none of an earlier rank.
enum class Role : uint8_t {
  Model,
  Source,
  Fallback,  ///< a graph without weights, a foreign model, a failed download
  Archive,
  Other,
};

bool isNamedAsModel(const Formats& formats, std::string_view name) {
  std::vector<std::string_view> endings{".task"};  // a bundle of models
  for (const Format* format : formats) std::ranges::copy(format->endings(), std::back_inserter(endings));
  return std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
}

Role roleOf(const Formats& formats, std::string_view name, const Blob& head) {
  if (const Format* format = formatOf(formats, head)) {
    const Standing standing = format->standingOf(name, head);
    if (standing == Standing::Unrelated) return Role::Other;
    if (standing == Standing::Source) return Role::Source;
    return standing == Standing::Model ? Role::Model : Role::Fallback;
  }
  if (Archive::recognises(head)) return Role::Archive;
  const bool isFailedDownload = isNamedAsModel(formats, name) && describeImpostor(head);
  return isFailedDownload || describeForeignModel(head) ? Role::Fallback : Role::Other;
}

/// Such as .git, whose store holds a copy of each large file, and what macOS adds to its archives.
bool isHidden(std::string_view name) {
  return (name.starts_with('.') && !name.starts_with("..")) || name.find("/.") != std::string_view::npos;
}

/// Whether `path` is `outer`, or lies in that folder or archive.
bool isAtOrBelow(std::string_view path, std::string_view outer) {
  return path.starts_with(outer) &&
         (path.size() == outer.size() || path[outer.size()] == '/' || path[outer.size()] == '#');
}

class Search {
 public:
  /// `wanted` is a full "archive#member", or empty for every model.
  Search(const Formats& formats, std::string wanted, const std::stop_token& stop, const ReadProgress& progress)
      : formats_(formats), wanted_(std::move(wanted)), stop_(stop), progress_(progress) {}

  /// Nothing where the folder or archive holds no candidate.
  std::vector<Candidate> run(const std::string& path) {
    std::error_code error;
    if (fs::is_directory(path, error)) {
      searchFolder(path);
    } else {
      searchArchiveFile(path);
    }
    if (byRank_.empty() && !firstFailure_.empty()) throw Error(firstFailure_);
    if (byRank_.empty()) return {};
    std::vector<Candidate>& found = byRank_.begin()->second;
    std::ranges::sort(found, {}, &Candidate::path);
    found.erase(std::ranges::unique(found, {}, &Candidate::path).begin(), found.end());
    return std::move(found);
  }

 private:
  struct Entry {
    Candidate candidate;
    Role role;
    size_t size;
  };

  void searchFolder(const std::string& folder) {
    constexpr size_t kMostFiles = 50'000;
    std::vector<Entry> entries;
    size_t files = 0;
    std::error_code error;
    fs::recursive_directory_iterator walk(folder, fs::directory_options::skip_permission_denied, error);
    for (; !error && walk != fs::end(walk); walk.increment(error)) {
      checkStop(stop_);
      if (++files > kMostFiles) fail("'{}' holds more than {} files. Open the model's own folder", folder, kMostFiles);
      const std::string path = walk->path();
      std::error_code notAFile;
      const size_t size = walk->file_size(notAFile);
      if (isHidden(walk->path().filename().string())) {
        walk.disable_recursion_pending();
      } else if (!notAFile) {
        attempt([&] { entries.push_back({{.path = path}, roleOf(formats_, path, readFileHead(path)), size}); });
      }
    }
    if (error) fail("cannot open the folder '{}': {}", folder, error.message());
    collect(entries, [&](const Candidate& inner) { searchArchiveFile(inner.path); });
  }

  void searchArchiveFile(const std::string& path) {
    const Blob content = readFile(path, stop_, progress_);
    UnpackBudget budget(content.bytes.size());
    searchArchive(path, content, budget, 1);
  }

  void searchArchive(const std::string& path, const Blob& content, UnpackBudget& budget, int64_t depth) {
    std::vector<Entry> entries;
    std::optional<std::string> foreign;
    const auto visit = [&](const std::string& name, size_t size, const Blob& head) {
      if (!foreign) foreign = describeForeignArchive(name);
      Candidate candidate{.path = fmt::format("{}#{}", path, name), .member = name};
      Role role = roleOf(formats_, name, head);
      if (candidate.path == wanted_ && role != Role::Archive) role = Role::Model;
      const bool isWanted = wanted_.empty()
                                ? !isHidden(name)
                                : isAtOrBelow(candidate.path, wanted_) || isAtOrBelow(wanted_, candidate.path);
      if (isWanted && role != Role::Other) entries.push_back({std::move(candidate), role, size});
    };
    const auto archive = within("cannot read", path, [&] {
      if (depth > limits().nesting) {
        fail("archives are nested deeper than the limit of {}. If that is intended, raise --max-nesting",
             limits().nesting);
      }
      auto opened = std::make_shared<const Archive>(ModelFile{path, content, nullptr, stop_}, budget, visit, progress_);
      const auto isModel = [](const Entry& entry) { return entry.role < Role::Fallback; };
      if (foreign && std::ranges::none_of(entries, isModel)) fail("it is {}", *foreign);
      return opened;
    });
    for (Entry& entry : entries) entry.candidate.archive = archive;
    collect(entries,
            [&](const Candidate& inner) { searchArchive(inner.path, archive->read(inner.member), budget, depth + 1); });
  }

  template <typename SearchInner>
  void collect(const std::vector<Entry>& entries, const SearchInner& searchInner) {
    for (const Entry& entry : entries) {
      if (entry.role <= Role::Fallback) byRank_[entry.role].push_back(entry.candidate);
    }
    // A large archive beside a model is most likely its data set.
    constexpr size_t kLargeBytes = size_t{128} << 20U;
    for (const Entry& entry : entries) {
      const bool hasModel = byRank_.contains(Role::Model) || byRank_.contains(Role::Source);
      if (entry.role == Role::Archive && (!hasModel || entry.size < kLargeBytes))
        attempt([&] { searchInner(entry.candidate); });
    }
  }

  /// A file that cannot be read matters only where nothing else is found.
  template <typename Action>
  void attempt(const Action& action) {
    try {
      action();
    } catch (const Error& error) {
      if (firstFailure_.empty()) firstFailure_ = error.what();
    }
  }

  const Formats& formats_;
  std::string wanted_;
  const std::stop_token& stop_;
  const ReadProgress& progress_;
  std::map<Role, std::vector<Candidate>> byRank_;
  std::string firstFailure_;
};

/// The length of the part of "archive#member" that is on disk. A '#' may be part of a real name too.
size_t lengthOnDisk(const std::string& path) {
  std::error_code error;
  for (size_t end = path.size(); end != std::string::npos && end > 0; end = path.rfind('#', end - 1)) {
    if (fs::exists(path.substr(0, end), error)) return end;
  }
  return path.size();
}

}  // namespace

const Format* formatOf(const Formats& formats, const Blob& head) {
  const auto found = std::ranges::find_if(formats, [&](const Format* format) { return format->recognises(head); });
  return found == formats.end() ? nullptr : *found;
}

std::string titlesOf(const Formats& formats) {
  std::vector<std::string> titles;
  titles.reserve(formats.size());
  for (const Format* format : formats) titles.emplace_back(format->title());
  return joined(titles);
}

std::vector<std::string> pathsOf(const std::vector<Candidate>& candidates) {
  std::vector<std::string> paths(candidates.size());
  std::ranges::transform(candidates, paths.begin(), &Candidate::path);
  return paths;
}

std::vector<Candidate> findModels(const Formats& formats, const std::string& path, const std::stop_token& stop,
                                  const ReadProgress& progress) {
  const std::string container = path.substr(0, lengthOnDisk(path));
  std::string member = normalMemberName(path.substr(std::min(container.size() + 1, path.size())));
  if (member.ends_with('/')) member.pop_back();
  std::error_code error;
  if (fs::is_directory(container, error)) {
    if (!member.empty()) return findModels(formats, fs::path(container) / member, stop, progress);
  } else if (roleOf(formats, container, readFileHead(container)) != Role::Archive) {
    if (!member.empty())
      fail("'{}' is not an archive, so it has no member '{}'. Leave out the '#' part", container, member);
    return {{.path = container}};
  }
  std::vector<Candidate> found =
      Search(formats, member.empty() ? "" : fmt::format("{}#{}", container, member), stop, progress).run(container);
  if (!found.empty()) return found;
  if (!member.empty()) {
    fail("'{}' has no model '{}'. Open one of: {}", container, member,
         abridged(pathsOf(findModels(formats, container, stop, progress)), 20));
  }
  fail("'{}' holds no model. opscope reads {}", container, titlesOf(formats));
}

}  // namespace opscope
