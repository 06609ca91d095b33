#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>

#include "core/graph/graph.hpp"

namespace opscope {

/// How much of a file's start is enough to recognise it.
inline constexpr size_t kHeadBytes = size_t{256} << 10U;

/// The bytes of a file. Tensors may look straight into them, by sharing `owner`.
struct Blob {
  std::span<const std::byte> bytes;
  std::shared_ptr<const void> owner;

  std::string_view text() const { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }
};

/// Hears which file is being read, and how much of it is done, from 0 to 1. It is called on the reading thread.
using ReadProgress = std::function<void(const std::string& file, double fraction)>;

/// The files around a model's main file: its folder, or the archive that holds it.
class Folder {
 public:
  virtual ~Folder() = default;
  virtual bool contains(const std::string& relativePath) const = 0;
  /// Throws where the file is missing, or where the path leads out of the folder.
  virtual Blob read(const std::string& relativePath) const = 0;
};

struct ModelFile {
  std::string name;  ///< for messages
  Blob content;
  const Folder* folder = nullptr;
  std::stop_token stop;
};

/// How a file counts in the search of a folder or an archive.
enum class Standing : uint8_t {
  Model,
  Source,    ///< only where there is no other model: what those beside it were most likely converted from
  Fallback,  ///< only where there is neither: a copy of a model, or a graph without weights
  Unrelated,
};

/// One file format. The bytes are untrusted.
class Format {
 public:
  virtual ~Format() = default;
  /// By content alone.
  virtual bool recognises(const Blob& content) const = 0;
  virtual Graph read(const ModelFile& file) const = 0;

  /// For people, where a message lists what can be opened: "TFLite".
  virtual std::string_view title() const = 0;
  /// How the names of its files mostly end. They serve file dialogs, and tell a failed download from other files.
  virtual std::vector<std::string_view> endings() const = 0;
  /// For a file that it recognises.
  virtual Standing standingOf(std::string_view /*name*/, const Blob& /*head*/) const { return Standing::Model; }
  /// For a file that no format recognises, but that is often taken for one of these: what it is and the remedy, worded
  /// to follow "it is".
  virtual std::optional<std::string> describeLookalike(const Blob& /*content*/) const { return std::nullopt; }
};

using Formats = std::vector<const Format*>;

}  // namespace opscope
