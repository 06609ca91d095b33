#include "core/workbench/repair/exporting.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "core/catalog/catalog.hpp"
#include "core/formats/disk_folder.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/files/files.hpp"
#include "core/workbench/files/interrupt_guard.hpp"

namespace opscope {
namespace {

namespace fs = std::filesystem;

/// Hands each file over when it is read, so that a large model is not in memory twice.
class MemoryFolder final : public Folder {
 public:
  explicit MemoryFolder(std::vector<WrittenFile> files) {
    for (WrittenFile& file : files) {
      const auto bytes = std::make_shared<const std::string>(std::move(file.bytes));
      files_[file.name] = {bytes, bytes};
    }
  }

  bool contains(const std::string& name) const override { return files_.contains(name); }

  Blob read(const std::string& name) const override {
    const auto bytes = contains(name) ? files_[name].whileUsed.lock() : nullptr;
    if (!bytes) fail("'{}' was not written", name);
    files_[name].untilRead.reset();
    return {std::as_bytes(std::span(*bytes)), bytes};
  }

 private:
  struct Held {
    std::shared_ptr<const std::string> untilRead;
    std::weak_ptr<const std::string> whileUsed;
  };

  mutable std::map<std::string, Held> files_;
};

const Writer* writerOfEnding(const std::string& path) {
  for (const Writer* writer : writers()) {
    if (fs::path(path).extension() == writer->fileType().extension) return writer;
  }
  return nullptr;
}

std::vector<std::string> pathsOf(const std::vector<WrittenFile>& files, const std::string& destination) {
  if (destination.empty()) fail("the result needs a place. Name a folder");
  const fs::path place(destination);
  const bool namesFile = writerOfEnding(destination) != nullptr && !fs::is_directory(place);
  const fs::path folder = namesFile ? place.parent_path() : place;
  std::vector<std::string> paths;
  paths.reserve(files.size());
  for (const WrittenFile& file : files) paths.push_back(folder / file.name);
  if (!namesFile) return paths;
  if (fs::path(files.at(0).name).extension() != place.extension())
    fail("the result is a {}, which cannot be saved as '{}'. Name a folder", files[0].name, destination);
  paths[0] = destination;
  return paths;
}

bool isWithin(const fs::path& file, const fs::path& folder) {
  const fs::path relative = fs::weakly_canonical(file).lexically_relative(fs::weakly_canonical(folder));
  return !relative.empty() && *relative.begin() != "..";
}

/// Of an existing file: whether it is in the model's folder, or is its main file, or a weight file that this names.
void refuseToReplacePartOf(const std::string& model, const std::string& path) {
  const fs::path source = fs::absolute(fs::exists(model) ? model : model.substr(0, model.rfind('#')));
  refuseToOverwrite(source, path);
  const bool isShard = fs::is_regular_file(source) && path.ends_with(".bin") && isWithin(path, source.parent_path()) &&
                       readFile(source).text().find(fs::path(path).filename().string()) != std::string_view::npos;
  if (isShard || (fs::is_directory(source) && fs::equivalent(fs::absolute(path).parent_path(), source)))
    fail("'{}' is part of the input, and would be overwritten. Choose another folder for the result", path);
}

/// What an export has put on the disk so far. Unless it is completed, that goes again.
class Staging {
 public:
  Staging() = default;
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() {
    std::error_code ignored;
    for (const Staged& file : files_) fs::remove(file.temporary, ignored);
    for (; !folders_.empty(); folders_.pop_back()) fs::remove(folders_.back(), ignored);
  }

  void add(const std::string& path, std::string_view bytes) {
    makeFolder(fs::path(path).parent_path());
    files_.push_back({path, writeBeside(path, bytes)});
  }

  /// The main file appears last, so that whoever finds it finds the rest.
  void complete() {
    for (; !files_.empty(); files_.pop_back()) fs::rename(files_.back().temporary, files_.back().path);
    folders_.clear();
  }

 private:
  struct Staged {
    std::string path;
    std::string temporary;
  };

  void makeFolder(const fs::path& folder) {
    std::error_code error;
    if (folder.empty() || fs::is_directory(folder, error)) return;
    makeFolder(folder.parent_path());
    if (fs::create_directory(folder, error)) folders_.push_back(folder);
    if (error) fail("cannot make the folder '{}': {}. Choose another place", folder.string(), error.message());
  }

  InterruptGuard guard_;
  std::vector<Staged> files_;
  std::vector<fs::path> folders_;
};

}  // namespace

const Writer& writerFor(const std::string& path) {
  if (const Writer* writer = writerOfEnding(path)) return *writer;
  for (const Writer* writer : writers()) {
    if (!writer->fileType().isOneFile) return *writer;
  }
  fail("opscope writes no model that can be saved as '{}'", path);
}

Graph readBack(std::vector<WrittenFile> files) {
  const std::string name = files.at(0).name;
  const MemoryFolder folder(std::move(files));
  return readModel({.name = name, .content = folder.read(name), .folder = &folder});
}

size_t hashOf(const std::vector<WrittenFile>& files) {
  size_t hash = 0;
  for (const WrittenFile& file : files) hash = hash * 31 + std::hash<std::string>{}(file.bytes);
  return hash;
}

std::vector<std::string> filesInTheWay(const std::vector<WrittenFile>& files, const Destination& destination) {
  std::vector<std::string> paths = pathsOf(files, destination.path);
  std::error_code ignored;
  std::erase_if(paths, [&](const std::string& path) { return !fs::exists(path, ignored); });
  return paths;
}

std::vector<std::string> exportFiles(const std::vector<WrittenFile>& files, const Destination& destination) {
  const std::vector<std::string> inTheWay = filesInTheWay(files, destination);
  for (const std::string& path : inTheWay) {
    if (!fs::is_regular_file(path)) fail("'{}' is in the way, and is no plain file. Choose another place", path);
    for (const std::string& model : destination.inputs) refuseToReplacePartOf(model, path);
  }
  if (!inTheWay.empty() && !destination.mayReplace)
    fail("this would replace {}. Choose another place, or allow it with --force", abridged(inTheWay, 3));
  std::vector<std::string> paths = pathsOf(files, destination.path);
  Staging staging;
  for (size_t i = 0; i < files.size(); ++i) staging.add(paths[i], files[i].bytes);
  staging.complete();
  return paths;
}

}  // namespace opscope
