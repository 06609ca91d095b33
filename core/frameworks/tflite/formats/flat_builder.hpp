#pragma once

#include <flatbuffers/flatbuffers.h>

#include <initializer_list>
#include <variant>

namespace opscope::tflite {

using FlatOffset = flatbuffers::Offset<void>;

/// Builds a flatbuffer's tables by the numbers of their fields.
class FlatBuilder : public flatbuffers::FlatBufferBuilder {
 public:
  /// A null offset leaves its field out, and so does a scalar of 0.
  using Field = std::pair<int, std::variant<FlatOffset, uint8_t, int32_t>>;

  FlatOffset table(std::initializer_list<Field> fields) {
    const flatbuffers::uoffset_t start = StartTable();
    for (const auto& [number, value] : fields) {
      const flatbuffers::voffset_t place = flatbuffers::FieldIndexToOffset(number);
      if (const auto* offset = std::get_if<FlatOffset>(&value)) AddOffset(place, *offset);
      if (const auto* byte = std::get_if<uint8_t>(&value)) AddElement<uint8_t>(place, *byte, 0);
      if (const auto* word = std::get_if<int32_t>(&value)) AddElement<int32_t>(place, *word, 0);
    }
    return EndTable(start);
  }

  template <typename T>
  FlatOffset list(const std::vector<T>& items) {
    return CreateVector(items).Union();
  }
  FlatOffset ints(const std::vector<int64_t>& numbers) {
    return list(std::vector<int32_t>(numbers.begin(), numbers.end()));
  }
  FlatOffset text(std::string_view string) { return CreateString(string.data(), string.size()).Union(); }
  /// Aligned for any kernel to read in place. Null where there are none.
  FlatOffset bytes(std::string_view data) {
    constexpr size_t kAlignment = 16;
    if (data.empty()) return {};
    ForceVectorAlignment(data.size(), 1, kAlignment);
    return CreateVector(reinterpret_cast<const uint8_t*>(data.data()), data.size()).Union();
  }
};

}  // namespace opscope::tflite
