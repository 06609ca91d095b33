#pragma once

#include "core/formats/format.hpp"

namespace opscope {

/// A copy of a whole file, so that a model survives the file being exported again. Throws with the path and the cause.
Blob readFile(const std::string& path, const std::stop_token& stop = {}, const ReadProgress& progress = {});
/// Its first `kHeadBytes` bytes.
Blob readFileHead(const std::string& path);

/// A folder on disk. No path leads out of it, neither by ".." nor by a symbolic link.
class DiskFolder final : public Folder {
 public:
  explicit DiskFolder(const std::string& path, std::stop_token stop = {}, ReadProgress progress = {});
  /// The folder that holds a file. Where that file is itself a link, as in download caches, the other files may be
  /// links into the folder that it points to.
  static DiskFolder around(const std::string& file, std::stop_token stop = {}, ReadProgress progress = {});

  bool contains(const std::string& relativePath) const override;
  Blob read(const std::string& relativePath) const override;

 private:
  bool staysInside(const std::string& relativePath) const;

  std::string root_;
  std::string linkRoot_;
  std::stop_token stop_;
  ReadProgress progress_;
};

}  // namespace opscope
