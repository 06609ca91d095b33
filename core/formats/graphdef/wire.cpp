#include "core/formats/graphdef/wire.hpp"

#include <cstring>
#include <optional>

#include "core/tensor/error.hpp"

namespace opscope::wire {
namespace {

[[noreturn]] void failTruncated() {
  fail("it is truncated or damaged: a field runs past the end of its data. Download or export it again");
}

std::optional<uint64_t> takeVarint(std::string_view& rest) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64 && !rest.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(rest.front());
    rest.remove_prefix(1);
    value |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
  return std::nullopt;
}

size_t widthOf(Type type) { return type == Type::Fixed32 ? 4 : 8; }

}  // namespace

std::string_view takeBytes(std::string_view& rest, uint64_t count) {
  if (count > rest.size()) failTruncated();
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

uint64_t takeNumber(std::string_view& rest, Type type) {
  if (type == Type::Varint) {
    const std::optional<uint64_t> value = takeVarint(rest);
    if (!value) failTruncated();
    return *value;
  }
  uint64_t bits = 0;
  const std::string_view bytes = takeBytes(rest, widthOf(type));
  std::memcpy(&bits, bytes.data(), bytes.size());
  return bits;
}

void appendNumber(std::string& out, uint64_t bits, Type type) {
  if (type != Type::Varint) {
    out.append(reinterpret_cast<const char*>(&bits), widthOf(type));
    return;
  }
  for (; bits >= 0x80; bits >>= 7U) out += static_cast<char>(bits | 0x80U);
  out += static_cast<char>(bits);
}

Fields& Fields::operator++() {
  field_ = {};
  if (rest_.empty()) return *this;
  const std::string_view start = rest_;
  const uint64_t tag = takeNumber(rest_);
  const uint64_t type = tag & 7U;
  field_.number = tag >> 3U;
  if (field_.number == 0 || (type > 2 && type != 5)) {
    fail("it is damaged: it has bytes that are no field of a protocol buffer. Download or export it again");
  }
  field_.type = static_cast<Type>(type);
  if (field_.type == Type::Bytes) {
    const uint64_t length = takeNumber(rest_);
    field_.bytes = takeBytes(rest_, length);
  } else {
    field_.bits = takeNumber(rest_, field_.type);
  }
  field_.whole = start.substr(0, start.size() - rest_.size());
  return *this;
}

Field fieldOf(std::string_view message, uint64_t number) {
  Field found;
  for (const Field& field : Fields(message)) {
    if (field.number == number) found = field;
  }
  return found;
}

std::string_view peek(std::string_view message, uint64_t number) {
  while (const std::optional<uint64_t> tag = takeVarint(message)) {
    const std::optional<uint64_t> value = takeVarint(message);
    const auto type = static_cast<Type>(*tag & 7U);
    if (!value || *tag < 8 || (type != Type::Varint && type != Type::Bytes)) break;
    if (type == Type::Varint) continue;
    const std::string_view content = message.substr(0, *value);
    if (*tag >> 3U == number) return content;
    message.remove_prefix(content.size());
  }
  return {};
}

}  // namespace opscope::wire
