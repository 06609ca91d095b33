#pragma once

#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>

// The encoding of protocol buffers. Every length is checked against the bytes that are there.
namespace opscope::wire {

enum class Type : uint8_t { Varint = 0, Fixed64 = 1, Bytes = 2, Fixed32 = 5 };

struct Field {
  uint64_t number = 0;
  Type type = Type::Varint;
  uint64_t bits = 0;       ///< a number's value
  std::string_view bytes;  ///< a string, a message or packed numbers
  std::string_view whole;  ///< with its tag, as the file has it

  int64_t integer() const { return static_cast<int64_t>(bits); }
};

/// Takes one number off the front. Throws where the bytes end first.
uint64_t takeNumber(std::string_view& rest, Type type = Type::Varint);
std::string_view takeBytes(std::string_view& rest, uint64_t count);
void appendNumber(std::string& out, uint64_t bits, Type type = Type::Varint);
inline void appendTag(std::string& out, uint64_t number, Type type) {
  appendNumber(out, number << 3U | static_cast<uint64_t>(type));
}

/// The fields of a message, for a range-based loop. Throws on reaching one that is damaged.
class Fields {
 public:
  explicit Fields(std::string_view message) : rest_(message) { ++*this; }

  Fields begin() const { return *this; }
  static std::default_sentinel_t end() { return {}; }
  bool operator==(std::default_sentinel_t) const { return field_.whole.empty(); }
  const Field& operator*() const { return field_; }
  Fields& operator++();

 private:
  std::string_view rest_;
  Field field_;
};

/// The last field of that number, as the one that counts. Empty and zero where there is none.
Field fieldOf(std::string_view message, uint64_t number);
/// For recognising files: what there is of the first string or message of that number. It never throws.
std::string_view peek(std::string_view message, uint64_t number);

/// Calls `visit` with the bits of each number of a repeated field, packed or not.
template <typename Visit>
void forEachNumber(const Field& field, Type type, const Visit& visit) {
  if (field.type != Type::Bytes) visit(field.bits);
  for (std::string_view rest = field.bytes; !rest.empty();) visit(takeNumber(rest, type));
}

}  // namespace opscope::wire
