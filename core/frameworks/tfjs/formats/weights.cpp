#include "core/frameworks/tfjs/formats/weights.hpp"

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "core/formats/impostors.hpp"
#include "core/formats/reading.hpp"
#include "core/frameworks/tfjs/formats/attributes.hpp"
#include "core/tensor/limits.hpp"
#include "core/tensor/text.hpp"

namespace opscope::tfjs {
namespace {

/// One weight of the manifest.
struct Entry {
  std::string name;
  DeclaredTensor declared;
  DType stored = DType::Unknown;
  double scale = 0;
  size_t bytes = 0;  ///< for strings the least, since each is a length of four bytes and then its text
};

DType storedType(const Json& name) {
  const std::optional<DType> dtype = dtypeNamed(textOf(name));
  if (!dtype || (elementSize(*dtype) == 0 && dtype != DType::String)) {
    fail("TF.js has no type '{}'. Convert the model again", textOf(name));
  }
  return *dtype;
}

void readQuantization(const Json& quantization, Entry& entry) {
  entry.stored = storedType(member(quantization, "dtype"));
  const bool hasRange = !member(quantization, "scale").is_null() && !member(quantization, "min").is_null();
  const bool isNumber = entry.declared.dtype == DType::Float32 || entry.declared.dtype == DType::Int32;
  const bool isAffine = entry.stored == DType::UInt8 || entry.stored == DType::UInt16;
  if (!isNumber || !(isAffine ? hasRange : entry.stored == DType::Float16)) {
    fail("its quantisation is neither float16, nor uint8 or uint16 with a scale and a min. Convert the model again");
  }
  if (!isAffine) return;
  entry.scale = realOf(member(quantization, "scale"));
  entry.declared.quantization = {.scales = {static_cast<float>(entry.scale)},
                                 .offset = realOf(member(quantization, "min"))};
}

Entry readEntry(const Json& json) {
  Entry entry{.name = textOf(member(json, "name"))};
  within("weight", entry.name, [&] {
    Shape shape;
    for (const Json& size : itemsOf(member(json, "shape"))) shape.push_back(integerOf(size));
    checkRank(shape.size());
    entry.stored = storedType(member(json, "dtype"));
    entry.declared = {.dtype = narrowed(entry.stored), .shape = shape};
    if (const Json& quantization = member(json, "quantization"); !quantization.is_null())
      readQuantization(quantization, entry);
    checkedByteSize(entry.declared.dtype, shape);
    entry.bytes = elementCount(shape) * (entry.stored == DType::String ? sizeof(uint32_t) : elementSize(entry.stored));
  });
  return entry;
}

/// The shards of one group, read as one run of bytes.
class ShardStream {
 public:
  /// `bytesSoFar` counts the shards of all groups.
  ShardStream(const Json& paths, const ModelFile& file, size_t& bytesSoFar) {
    for (const Json& path : itemsOf(paths)) {
      names_.push_back(textOf(path));
      if (file.folder == nullptr)
        fail("its weights are in '{}'. Open it from the folder that has that file", names_.back());
      shards_.push_back(file.folder->read(names_.back()));
      total_ += sizes_.emplace_back(shards_.back().bytes.size());
      if (bytesSoFar + total_ > static_cast<size_t>(limits().unpackedBytes)) {
        fail("its shards hold more than the limit of {} MB. If that is intended, raise --max-unpacked-mb",
             limits().unpackedBytes >> 20);
      }
    }
    bytesSoFar += total_;
  }

  /// Throws unless `bytes` more are there.
  void require(size_t bytes) const {
    if (bytes > total_ - consumed_) failSize(consumed_ + bytes);
  }
  void requireEnd() const {
    if (consumed_ != total_) failSize(consumed_);
  }

  /// In place, unless the bytes straddle shards.
  Blob next(size_t bytes) {
    require(bytes);
    consumed_ += bytes;
    if (bytes == 0) return {};
    Blob piece = nextPiece(bytes);
    if (piece.bytes.size() == bytes) return piece;
    const std::shared_ptr<std::byte> joined = allocateAligned(bytes);
    for (size_t done = 0;; piece = nextPiece(bytes - done)) {
      std::ranges::copy(piece.bytes, joined.get() + done);
      done += piece.bytes.size();
      if (done == bytes) return {{joined.get(), bytes}, joined};
    }
  }

 private:
  /// Below this the shards are kept, since their content may tell why the size is wrong.
  static constexpr size_t kMostKeptBytes = size_t{256} << 20U;

  Blob nextPiece(size_t most) {
    while (offset_ == shards_[shard_].bytes.size()) {
      // Weights that straddle shards are copied out, so holding on to all of these would double the model.
      if (total_ > kMostKeptBytes) shards_[shard_] = {};
      ++shard_;
      offset_ = 0;
    }
    const Blob& shard = shards_[shard_];
    const Blob piece{shard.bytes.subspan(offset_, std::min(most, shard.bytes.size() - offset_)), shard.owner};
    offset_ += piece.bytes.size();
    return piece;
  }

  /// A converter makes all shards but the last equally long, so one that is wrong by just the difference stands out.
  size_t likeliestCulprit(size_t expected) const {
    for (size_t i = 0; i + 1 < shards_.size(); ++i) {
      const size_t mended = sizes_[i] + expected - total_;
      const size_t neighbour = i > 0 ? i - 1 : 1;
      const bool isOdd = mended == sizes_[neighbour];
      if (isOdd || (shards_.size() == 2 && sizes_[0] < sizes_[1] && expected > total_)) return i;
    }
    return shards_.size() - 1;
  }

  [[noreturn]] void failSize(size_t expected) const {
    if (shards_.empty()) fail("its manifest lists weights, but no shard for them. Convert the model again");
    for (size_t i = 0; i < shards_.size(); ++i) {
      if (shards_[i].bytes.size() != sizes_[i]) continue;  // it was read and let go of
      if (const auto impostor = describeImpostor(shards_[i])) fail("the shard '{}' is {}", names_[i], *impostor);
    }
    const std::string_view fault = expected > total_ ? "truncated" : "too long";
    constexpr std::string_view kRemedy = "Download it again, and take all files from the same export";
    if (shards_.size() == 1) {
      fail("the shard '{}' is {}: it has {} bytes, but the manifest lists {}. {}", names_[0], fault, total_, expected,
           kRemedy);
    }
    fail("a shard is {}, most likely '{}': {} have {} bytes in all, but the manifest lists {}. {}", fault,
         names_[likeliestCulprit(expected)], abridged(names_, 8), total_, expected, kRemedy);
  }

  std::vector<std::string> names_;
  std::vector<Blob> shards_;
  std::vector<size_t> sizes_;
  size_t total_ = 0;
  size_t consumed_ = 0;
  size_t shard_ = 0;
  size_t offset_ = 0;
};

Tensor readStrings(ShardStream& stream, const Shape& shape) {
  std::vector<std::string> strings;
  for (int64_t left = elementCount(shape); left > 0; --left) {
    uint32_t length = 0;
    std::memcpy(&length, stream.next(sizeof length).bytes.data(), sizeof length);
    strings.emplace_back(stream.next(length).text());
  }
  return Tensor::ofStrings(shape, std::move(strings));
}

}  // namespace

Weights readWeights(const Json& manifest, const ModelFile& file) {
  Weights weights;
  size_t bytesSoFar = 0;
  for (const Json& group : itemsOf(manifest)) {
    std::vector<Entry> entries;
    size_t leastBytes = 0;
    for (const Json& json : itemsOf(member(group, "weights")))
      leastBytes += entries.emplace_back(readEntry(json)).bytes;
    ShardStream stream(member(group, "paths"), file, bytesSoFar);
    stream.require(leastBytes);
    for (const Entry& entry : entries) {
      checkStop(file.stop);
      const Shape& shape = *entry.declared.shape;
      weights[entry.name] = {entry.declared,
                             entry.stored == DType::String ? readStrings(stream, shape)
                                                           : tensorIn(stream.next(entry.bytes), entry.stored, shape),
                             entry.scale};
    }
    stream.requireEnd();
  }
  return weights;
}

}  // namespace opscope::tfjs
