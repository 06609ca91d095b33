#include "core/formats/archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <filesystem>

#include "core/formats/reading.hpp"
#include "core/tensor/limits.hpp"

namespace opscope {
namespace {

using namespace std::string_view_literals;

/// MediaPipe's bundles put a few zeros first, to align their members.
bool isZip(std::string_view head) {
  return head.substr(std::min({head.find_first_not_of('\0'), head.size(), size_t{64}})).starts_with("PK\x03\x04") ||
         head.starts_with("PK\x05\x06");
}

/// A zip without a comment that follows other data, as the files packed into a TFLite model do.
bool endsInZip(std::string_view bytes) {
  constexpr size_t kEndRecordBytes = 22;
  return bytes.size() >= kEndRecordBytes && bytes.substr(bytes.size() - kEndRecordBytes).starts_with("PK\x05\x06");
}

bool leadsOutside(const std::string& name) { return name.starts_with('/') || name.starts_with("../"); }

/// libarchive drops a name that the thread's locale cannot spell.
class Utf8Names {
 public:
  Utf8Names() {
    static const locale_t kUtf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_ = uselocale(kUtf8);
  }
  ~Utf8Names() { uselocale(previous_); }
  Utf8Names(const Utf8Names&) = delete;
  Utf8Names& operator=(const Utf8Names&) = delete;

 private:
  locale_t previous_;
};

}  // namespace

std::string normalMemberName(const std::string& name) { return std::filesystem::path(name).lexically_normal(); }

void UnpackBudget::spend(uint64_t bytes) {
  constexpr uint64_t kSuspectRatio = 100;
  const auto limit = static_cast<uint64_t>(limits().unpackedBytes);
  // A compressed tar tells its size only as it is unpacked, and reaching the full limit would take seconds.
  const uint64_t allowed = std::clamp(packedBytes_ * kSuspectRatio, limit / 16, limit);
  if (bytes > allowed - spent_) {
    fail(
        "it unpacks to more than {} MB, the limit for an archive of its size. If that is intended, raise "
        "--max-unpacked-mb",
        allowed >> 20U);
  }
  spent_ += bytes;
}

/// One pass over the members.
class Archive::Cursor {
 public:
  Cursor(const ModelFile& file, const ReadProgress& progress) : file_(file), progress_(progress) {
    if (isZip(file.content.text()) || endsInZip(file.content.text())) {
      archive_read_support_format_zip_seekable(handle_.get());
    } else {
      archive_read_support_filter_gzip(handle_.get());
      archive_read_support_filter_bzip2(handle_.get());
      archive_read_support_filter_xz(handle_.get());
      archive_read_support_filter_zstd(handle_.get());
      archive_read_support_format_tar(handle_.get());
      archive_read_support_format_raw(handle_.get());
    }
    check(archive_read_open_memory(handle_.get(), file.content.bytes.data(), file.content.bytes.size()));
  }

  bool next() {
    checkStop(file_.stop);
    const Utf8Names names;
    const int status = archive_read_next_header(handle_.get(), &entry_);
    if (status == ARCHIVE_EOF) return false;
    check(status);
    const char* const name = archive_entry_pathname(entry_);
    name_ = normalMemberName(name != nullptr ? name : "");
    ++position_;
    return true;
  }

  /// Counts from 1.
  size_t position() const { return position_; }
  const std::string& name() const { return name_; }
  bool isFile() const { return archive_entry_filetype(entry_) == AE_IFREG && !name_.empty(); }
  bool knowsSize() const { return archive_entry_size_is_set(entry_) != 0; }
  size_t size() const { return archive_entry_size(entry_); }

  /// The member's next bytes: fewer than `most` only at its end.
  Blob take(size_t most) {
    constexpr size_t kChunk = size_t{4} << 20U;
    const std::shared_ptr<std::byte> memory = allocateAligned(most);
    size_t done = 0;
    while (done < most) {
      checkStop(file_.stop);
      const la_ssize_t count = archive_read_data(handle_.get(), memory.get() + done, std::min(kChunk, most - done));
      if (count < 0) failDamaged();
      if (count == 0) break;
      done += count;
      const auto consumed = static_cast<double>(archive_filter_bytes(handle_.get(), -1));
      if (progress_) progress_(file_.name, std::min(consumed / static_cast<double>(file_.content.bytes.size()), 1.0));
    }
    return {{memory.get(), done}, memory};
  }

  /// Asks for a byte more than there should be, since a member's checksum is compared at its end.
  Blob takeWhole(size_t size) {
    Blob content = take(size + 1);
    if (content.bytes.size() != size) failDamaged();
    return content;
  }

 private:
  void check(int status) const {
    if (status < ARCHIVE_WARN) failDamaged();
  }

  [[noreturn]] void failDamaged() const {
    if (entry_ != nullptr && archive_entry_is_encrypted(entry_) != 0)
      fail("the archive is encrypted. Unpack it with its password, and open the folder");
    const char* const cause = archive_error_string(handle_.get());
    fail("the archive is truncated or damaged ({}). Download it again", cause != nullptr ? cause : "it ends early");
  }

  const ModelFile& file_;
  const ReadProgress& progress_;
  std::unique_ptr<archive, int (*)(archive*)> handle_{archive_read_new(), archive_read_free};
  archive_entry* entry_ = nullptr;
  std::string name_;
  size_t position_ = 0;
};

bool Archive::recognises(const Blob& head) {
  const std::string_view text = head.text();
  constexpr size_t kTarMagicAt = 257;
  const auto startsWith = [&](std::string_view magic) { return text.starts_with(magic); };
  return isZip(text) || (text.size() > kTarMagicAt && text.substr(kTarMagicAt).starts_with("ustar")) ||
         std::ranges::any_of(std::array{"\x1F\x8B\x08"sv, "BZh"sv, "\xFD\x37zXZ"sv, "\x28\xB5\x2F\xFD"sv}, startsWith);
}

Archive::Archive(ModelFile file, UnpackBudget& budget, const Visitor& visit, ReadProgress progress)
    : file_(std::move(file)), progress_(std::move(progress)) {
  constexpr size_t kEntryCost = 2048;  // so that empty members count too
  for (Cursor cursor(file_, progress_); cursor.next();) {
    budget.spend(kEntryCost + cursor.name().size());
    budget.spend(cursor.size());
    if (!cursor.isFile()) continue;
    const Blob head = cursor.take(cursor.knowsSize() ? std::min(cursor.size(), kHeadBytes) : kHeadBytes);
    size_t size = cursor.size();
    for (size_t more = cursor.knowsSize() ? 0 : head.bytes.size(); more > 0;
         more = cursor.take(kHeadBytes).bytes.size()) {
      budget.spend(more);
      size += more;
    }
    members_[cursor.name()] = {cursor.position(), size};
    visit(cursor.name(), size, head);
  }
}

Archive::~Archive() = default;

Blob Archive::read(const std::string& relativePath) const {
  if (!contains(relativePath)) fail("'{}' is missing from the archive. Pack all of the model's files", relativePath);
  const Member& member = members_.at(relativePath);
  if (const auto found = unpacked_.find(member.position); found != unpacked_.end()) return found->second;
  if (!cursor_ || cursor_->position() >= member.position) {
    cursor_ = std::make_unique<Cursor>(file_, progress_);
    ++passes_;
  }
  // Shards in a shuffled order would each cost a pass, so after a few passes we keep what we go by.
  const bool keepsAll = passes_ > 2;
  while (cursor_->next() && cursor_->position() < member.position) {
    if (keepsAll && cursor_->isFile() && !unpacked_.contains(cursor_->position())) {
      unpacked_[cursor_->position()] = cursor_->takeWhole(cursor_->size());
    }
  }
  return unpacked_[member.position] = cursor_->takeWhole(member.size);
}

bool ArchiveFolder::contains(const std::string& relativePath) const {
  const std::string name = normalMemberName(relativePath);
  return !leadsOutside(name) && archive_.contains(prefix_ + name);
}

Blob ArchiveFolder::read(const std::string& relativePath) const {
  const std::string name = normalMemberName(relativePath);
  if (leadsOutside(name)) failOutsideFolder(relativePath);
  return archive_.read(prefix_ + name);
}

}  // namespace opscope
