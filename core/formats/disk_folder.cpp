#include "core/formats/disk_folder.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "core/formats/reading.hpp"
#include "core/tensor/limits.hpp"

namespace opscope {
namespace {

namespace fs = std::filesystem;

/// Empty where the path cannot be resolved.
fs::path resolved(const fs::path& path) {
  std::error_code error;
  return fs::weakly_canonical(fs::absolute(path, error), error);
}

bool isWithin(const fs::path& path, const fs::path& folder) {
  return !folder.empty() && std::ranges::mismatch(folder, path).in1 == folder.end();
}

size_t checkedFileSize(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (status.type() == fs::file_type::not_found) fail("'{}' does not exist. Check the path", path);
  if (error) fail("cannot open '{}': {}", path, error.message());
  if (fs::is_directory(status)) fail("'{}' is a folder. Name a file in it", path);
  if (!fs::is_regular_file(status)) fail("'{}' is a device or a pipe. Save its content to a file first", path);
  const uintmax_t size = fs::file_size(path, error);
  if (error) fail("cannot open '{}': {}", path, error.message());
  return size;
}

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

Blob readStart(const std::string& path, size_t size, const std::stop_token& stop, const ReadProgress& progress) {
  const std::unique_ptr<std::FILE, CloseFile> file(std::fopen(path.c_str(), "rb"));
  if (!file) fail("cannot open '{}': {}", path, std::generic_category().message(errno));
  const std::shared_ptr<std::byte> memory = allocateAligned(size);
  constexpr size_t kChunk = size_t{8} << 20U;
  for (size_t done = 0; done < size; done += kChunk) {
    checkStop(stop);
    const size_t wanted = std::min(kChunk, size - done);
    if (std::fread(memory.get() + done, 1, wanted, file.get()) != wanted) {
      fail("cannot read '{}' to its end. If it is still being written, wait and open it again", path);
    }
    if (progress) progress(path, static_cast<double>(done + wanted) / static_cast<double>(size));
  }
  return {{memory.get(), size}, memory};
}

}  // namespace

Blob readFile(const std::string& path, const std::stop_token& stop, const ReadProgress& progress) {
  const size_t size = checkedFileSize(path);
  if (size > static_cast<uintmax_t>(limits().unpackedBytes)) {
    fail("'{}' has {} MB, above the limit of {} MB. If that is intended, raise --max-unpacked-mb", path, size >> 20U,
         limits().unpackedBytes >> 20);
  }
  return readStart(path, size, stop, progress);
}

Blob readFileHead(const std::string& path) {
  return readStart(path, std::min(checkedFileSize(path), kHeadBytes), {}, {});
}

DiskFolder::DiskFolder(const std::string& path, std::stop_token stop, ReadProgress progress)
    : root_(resolved(path)), linkRoot_(root_), stop_(std::move(stop)), progress_(std::move(progress)) {}

DiskFolder DiskFolder::around(const std::string& file, std::stop_token stop, ReadProgress progress) {
  const fs::path parent = fs::path(file).parent_path();
  DiskFolder folder(parent.empty() ? "." : parent.string(), std::move(stop), std::move(progress));
  folder.linkRoot_ = resolved(file).parent_path();
  return folder;
}

bool DiskFolder::staysInside(const std::string& relativePath) const {
  const fs::path path = fs::path(root_) / relativePath;
  if (relativePath.find('\0') != std::string::npos || !isWithin(path.lexically_normal(), root_)) return false;
  const fs::path target = resolved(path);
  return isWithin(target, root_) || isWithin(target, linkRoot_);
}

bool DiskFolder::contains(const std::string& relativePath) const {
  std::error_code error;
  return staysInside(relativePath) && fs::is_regular_file(fs::path(root_) / relativePath, error);
}

Blob DiskFolder::read(const std::string& relativePath) const {
  if (!staysInside(relativePath)) failOutsideFolder(relativePath);
  if (!contains(relativePath)) fail("'{}' is missing. Copy all of the model's files into '{}'", relativePath, root_);
  return readFile(fs::path(root_) / relativePath, stop_, progress_);
}

}  // namespace opscope
