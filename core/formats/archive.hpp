#pragma once

#include <map>

#include "core/formats/format.hpp"

namespace opscope {

/// What a file and the archives nested in it may unpack to.
class UnpackBudget {
 public:
  explicit UnpackBudget(size_t packedBytes) : packedBytes_(packedBytes) {}
  /// Throws past `limits().unpackedBytes`, and sooner for what is packed far tighter than any model.
  void spend(uint64_t bytes);

 private:
  uint64_t packedBytes_;
  uint64_t spent_ = 0;
};

/// A zip or tar file, or a single compressed file. Members are unpacked into memory, and only when they are asked for.
class Archive final : public Folder {
 public:
  /// Hears each member's name, size and first `kHeadBytes` bytes.
  using Visitor = std::function<void(const std::string& name, size_t size, const Blob& head)>;

  static bool recognises(const Blob& head);

  /// Goes through the members once. Throws where the archive is damaged or beyond the budget.
  Archive(ModelFile file, UnpackBudget& budget, const Visitor& visit, ReadProgress progress);
  ~Archive() override;

  bool contains(const std::string& relativePath) const override { return members_.contains(relativePath); }
  Blob read(const std::string& relativePath) const override;

 private:
  class Cursor;
  struct Member {
    size_t position = 0;
    size_t size = 0;
  };

  ModelFile file_;
  ReadProgress progress_;
  std::map<std::string, Member> members_;
  mutable std::unique_ptr<Cursor> cursor_;
  mutable int passes_ = 0;
  mutable std::map<size_t, Blob> unpacked_;  ///< by position
};

/// The files around one member of an archive. No path leads out of that member's folder.
class ArchiveFolder final : public Folder {
 public:
  ArchiveFolder(const Archive& archive, const std::string& member)
      : archive_(archive), prefix_(member.substr(0, member.rfind('/') + 1)) {}

  bool contains(const std::string& relativePath) const override;
  Blob read(const std::string& relativePath) const override;

 private:
  const Archive& archive_;
  std::string prefix_;
};

/// A member's name without "./" and doubled slashes.
std::string normalMemberName(const std::string& name);

}  // namespace opscope
