#include "core/formats/graphdef/sorted_table.hpp"

#include "core/formats/graphdef/wire.hpp"
#include "core/tensor/error.hpp"

namespace opscope::graphdef {
namespace {

using wire::takeBytes;
using wire::takeNumber;

[[noreturn]] void failDamaged() { fail("it is truncated or damaged. Copy or export the model again"); }

/// Takes a block's offset and size off `handle`, and returns the block without its list of restart points.
std::string_view takeBlock(std::string_view& handle, std::string_view file) {
  takeBytes(file, takeNumber(handle));
  const std::string_view block = takeBytes(file, takeNumber(handle));
  if (takeBytes(file, 1).front() != 0)
    fail("it is damaged or compressed. Load the model in TensorFlow and save it again");
  if (block.size() < 4) failDamaged();
  std::string_view tail = block.substr(block.size() - 4);
  const uint64_t trailer = (takeNumber(tail, wire::Type::Fixed32) + 1) * 4;
  if (trailer > block.size()) failDamaged();
  return block.substr(0, block.size() - trailer);
}

/// Each key shares its start with the one before. `budget` bounds what a crafted table can unfold to.
template <typename Visit>
void forEachEntry(std::string_view block, size_t& budget, const Visit& visit) {
  std::string key;
  while (!block.empty()) {
    const uint64_t shared = takeNumber(block);
    const uint64_t own = takeNumber(block);
    const uint64_t valueSize = takeNumber(block);
    if (shared > key.size()) failDamaged();
    key.resize(shared);
    key += takeBytes(block, own);
    if (key.size() >= budget) failDamaged();
    budget -= key.size() + 1;
    visit(key, takeBytes(block, valueSize));
  }
}

}  // namespace

std::map<std::string, std::string_view> readSortedTable(std::string_view file) {
  constexpr size_t kFooterBytes = 48;
  if (file.size() < kFooterBytes || !file.ends_with("\x57\xFB\x80\x8B\x24\x75\x47\xDB")) failDamaged();
  std::string_view footer = file.substr(file.size() - kFooterBytes);
  takeBlock(footer, file);  // the index of filters
  std::map<std::string, std::string_view> entries;
  size_t budget = file.size() * 32;
  forEachEntry(takeBlock(footer, file), budget, [&](const std::string&, std::string_view handle) {
    forEachEntry(takeBlock(handle, file), budget,
                 [&](const std::string& key, std::string_view value) { entries[key] = value; });
  });
  return entries;
}

}  // namespace opscope::graphdef
