#include "core/frameworks/tflite/formats/extras.hpp"

#include <cstring>

namespace opscope::tflite {
namespace {

using Length = uint64_t;

// Places in a zip's records.
constexpr std::string_view kEndMark = "PK\5\6";
constexpr size_t kEndBytes = 22;
constexpr size_t kLongestComment = UINT16_MAX;
constexpr size_t kDirectorySizeAt = 12;
constexpr size_t kDirectoryAt = 16;
constexpr std::string_view kEntryMark = "PK\1\2";
constexpr size_t kEntryBytes = 46;
constexpr size_t kEntryLengthsAt = 28;  ///< those of its name, its extra field and its comment
constexpr size_t kMemberAt = 42;

template <typename T>
T numberAt(std::string_view bytes, size_t at) {
  T number = 0;
  if (at + sizeof(T) <= bytes.size()) std::memcpy(&number, bytes.data() + at, sizeof(T));
  return number;
}

template <typename T>
std::string bytesOf(const std::vector<T>& numbers) {
  const auto* start = reinterpret_cast<const char*>(numbers.data());
  return {start, start + numbers.size() * sizeof(T)};
}

template <typename T>
std::vector<T> numbersIn(std::string_view bytes) {
  std::vector<T> numbers(bytes.size() / sizeof(T));
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = numberAt<T>(bytes, i * sizeof(T));
  return numbers;
}

std::vector<std::string> unpacked(std::string_view bytes) {
  std::vector<std::string> strings;
  for (; !bytes.empty(); bytes = afterFirstPacked(bytes)) strings.emplace_back(firstPacked(bytes));
  return strings;
}

/// Where a zip stores its offsets: first that of its directory, and then those of its members.
struct ZipOffsets {
  std::vector<size_t> places;
  size_t directory = 0;  ///< where that really is
};

ZipOffsets offsetsIn(std::string_view file) {
  const size_t searched = file.size() - std::min(file.size(), kEndBytes + kLongestComment);
  const size_t found = file.substr(searched).rfind(kEndMark);
  if (found == std::string_view::npos || searched + found + kEndBytes > file.size()) return {};
  const size_t end = searched + found;
  const size_t size = numberAt<uint32_t>(file, end + kDirectorySizeAt);
  if (size == 0 || size > end) return {};
  ZipOffsets offsets{{end + kDirectoryAt}, end - size};
  for (size_t entry = offsets.directory; entry < end;) {
    if (entry + kEntryBytes > end || !file.substr(entry).starts_with(kEntryMark)) return {};
    offsets.places.push_back(entry + kMemberAt);
    size_t length = kEntryBytes;
    for (size_t i = 0; i < 3; ++i) length += numberAt<uint16_t>(file, entry + kEntryLengthsAt + i * sizeof(uint16_t));
    entry += length;
  }
  return offsets;
}

void shiftOffsets(std::string& archive, int64_t distance) {
  for (const size_t place : offsetsIn(archive).places) {
    const auto moved = static_cast<uint32_t>(numberAt<uint32_t>(archive, place) + distance);
    std::memcpy(archive.data() + place, &moved, sizeof(moved));
  }
}

}  // namespace

std::string packed(const std::vector<std::string>& strings) {
  std::string bytes;
  for (const std::string& string : strings) bytes += bytesOf<Length>({string.size()}) + string;
  return bytes;
}

std::string_view firstPacked(std::string_view bytes) {
  return bytes.substr(std::min(bytes.size(), sizeof(Length)), numberAt<Length>(bytes, 0));
}

std::string_view afterFirstPacked(std::string_view bytes) {
  return bytes.substr(std::min(bytes.size(), sizeof(Length) + firstPacked(bytes).size()));
}

void setExtras(Graph& graph, const Extras& extras) {
  std::vector<std::string> strings{extras.signature, extras.archive};
  for (const auto& [name, bytes] : extras.metadata) strings.insert(strings.end(), {name, bytes});
  graph.unparsed = packed({packed(strings)});
}

Extras extrasOf(const Graph& graph) {
  const std::vector<std::string> strings = unpacked(firstPacked(graph.unparsed));
  if (strings.size() < 2) return {};
  Extras extras{strings[0], strings[1]};
  for (size_t i = 2; i + 1 < strings.size(); i += 2) extras.metadata.emplace_back(strings[i], strings[i + 1]);
  return extras;
}

std::string archiveAtEndOf(std::string_view file) {
  const ZipOffsets offsets = offsetsIn(file);
  if (offsets.places.empty()) return {};
  uint32_t first = UINT32_MAX;
  for (const size_t place : offsets.places) first = std::min(first, numberAt<uint32_t>(file, place));
  // The offsets count from the start of the file or from that of the zip.
  const size_t membersSize = numberAt<uint32_t>(file, offsets.places[0]) - first;
  if (membersSize > offsets.directory) return {};
  std::string archive(file.substr(offsets.directory - membersSize));
  shiftOffsets(archive, -int64_t{first});
  return archive;
}

void appendArchive(std::string& file, std::string archive) {
  shiftOffsets(archive, std::ssize(file));
  file += archive;
}

void setSignature(Function& function, const std::string& key, const std::vector<Endpoint>& inputs) {
  std::vector<std::string> keys{key};
  for (const Endpoint& input : inputs) keys.push_back(input.key);
  function.unparsed = packed(keys);
}

std::vector<std::string> signatureOf(const Function& function) { return unpacked(function.unparsed); }

void setIntermediates(Node& node, const std::vector<DeclaredTensor>& tensors) {
  for (const DeclaredTensor& tensor : tensors) {
    node.unparsed += packed({std::string(dtypeName(tensor.dtype)), bytesOf(tensor.quantization.scales),
                             bytesOf(tensor.quantization.zeroPoints)});
  }
}

std::vector<DeclaredTensor> intermediatesOf(const Node& node) {
  const std::vector<std::string> strings = unpacked(node.unparsed);
  std::vector<DeclaredTensor> tensors;
  for (size_t i = 0; i + 2 < strings.size(); i += 3) {
    tensors.push_back({.name = node.name + "/intermediate",
                       .dtype = dtypeNamed(strings[i]).value_or(DType::Unknown),
                       .shape = Shape{0},
                       .quantization = {numbersIn<float>(strings[i + 1]), numbersIn<int64_t>(strings[i + 2])}});
  }
  return tensors;
}

}  // namespace opscope::tflite
