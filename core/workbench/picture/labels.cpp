#include "core/workbench/picture/labels.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/formats/disk_folder.hpp"
#include "core/formats/reading.hpp"
#include "core/formats/text.hpp"
#include "core/tensor/text.hpp"

namespace opscope {
namespace {

using nlohmann::json;

constexpr auto kRemedy = "Give a text file with one name on each line, or a JSON list or map";

std::string_view trimmed(std::string_view text, std::string_view unwanted = " \t") {
  text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
  return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

std::string unquoted(std::string_view text) {
  text = trimmed(text);
  const bool isQuoted = text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  return std::string(isQuoted ? text.substr(1, text.size() - 2) : text);
}

/// Takes a class's number off the start of the text.
std::optional<int32_t> takeNumber(std::string_view& text) {
  int32_t number = 0;
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), number);
  if (error != std::errc() || number < 0) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

std::vector<std::string_view> linesOf(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(trimmed(text.substr(0, end)));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

/// "0 cat", "0: cat", "0,cat" under any heading, and the lines of a Python dictionary.
std::optional<Labels> fromNumberedLines(const std::vector<std::string_view>& lines) {
  Labels labels;
  for (size_t i = 0; i < lines.size(); ++i) {
    std::string_view line = trimmed(lines[i], " \t{},");
    if (line.empty()) continue;
    const std::optional<int32_t> number = takeNumber(line);
    const bool isHeading =
        i == 0 && lines.size() > 2 && !number && line.find_first_of(",;\t") != std::string_view::npos;
    if (isHeading) continue;
    constexpr std::string_view kSeparators = " \t:,;";
    if (!number || line.find_first_of(kSeparators) != 0) return std::nullopt;
    if (!labels.names.emplace(*number, unquoted(trimmed(line, kSeparators))).second) return std::nullopt;
  }
  // "5 euros" and "10 euros" are names.
  return !labels.names.empty() && labels.names.begin()->first <= 1 ? std::optional(labels) : std::nullopt;
}

/// Drops the WordNet id of "n01440764 tench".
std::string_view withoutSynset(std::string_view name) {
  constexpr size_t kLength = 9;
  const bool hasOne =
      name.starts_with('n') && name.find_first_not_of("0123456789", 1) == kLength && name[kLength] == ' ';
  return hasOne ? name.substr(kLength + 1) : name;
}

Labels fromLines(const std::vector<std::string_view>& lines) {
  if (std::optional<Labels> numbered = fromNumberedLines(lines)) return *numbered;
  Labels labels;
  for (const std::string_view line : lines) labels.names.emplace(labels.names.size(), unquoted(withoutSynset(line)));
  return labels;
}

/// The value of a field such as `id: 3` or `name: "cat"`.
std::string_view fieldIn(std::string_view item, std::string_view key) {
  const size_t at = item.find(key);
  if (at == std::string_view::npos) return {};
  item = trimmed(item.substr(at + key.size()));
  return item.starts_with('"') || item.starts_with('\'') ? item.substr(1, item.find(item[0], 1) - 1) : item;
}

Labels fromLabelMap(std::string_view text) {
  Labels labels;
  for (size_t end = text.find('}'); end != std::string_view::npos; text.remove_prefix(end + 1), end = text.find('}')) {
    const std::string_view item = text.substr(0, end);
    std::string_view id = fieldIn(item, "id:");
    const std::string_view shown = fieldIn(item, "display_name:");
    if (const auto number = takeNumber(id))
      labels.names.emplace(*number, shown.empty() ? fieldIn(item, "name:") : shown);
  }
  return labels;
}

/// Keras keeps ["n01440764", "tench"] for a class, and COCO an object with a name.
std::string nameIn(const json& entry) {
  const json& name = entry.is_array() && !entry.empty() ? entry.back() : entry.contains("name") ? entry["name"] : entry;
  if (name.is_structured()) fail("one of its entries is not a name. {}", kRemedy);
  return name.is_string() ? name.get<std::string>() : name.is_null() ? "" : name.dump();
}

const json* namesIn(const json& document) {
  for (const char* key : {"id2label", "labels", "names", "classes", "categories"}) {
    if (document.contains(key) && document[key].is_structured()) return &document[key];
  }
  return &document;
}

Labels fromJson(const json& entries) {
  Labels labels;
  for (const auto& item : entries.items()) {
    const json& entry = item.value();
    std::string_view key = item.key();
    if (entry.contains("id") && entry["id"].is_number_unsigned()) {
      labels.names.emplace(entry["id"].get<uint32_t>(), nameIn(entry));
    } else if (entries.is_object() && entry.is_number_unsigned()) {
      labels.names.emplace(entry.get<uint32_t>(), key);
    } else if (const auto number = takeNumber(key); number && key.empty()) {
      labels.names.emplace(*number, nameIn(entry));
    } else {
      fail("its entry '{}' has no class number. {}", item.key().substr(0, 40), kRemedy);
    }
  }
  return labels;
}

Labels fromText(std::string_view text) {
  const std::string_view start = trimmed(text, " \t\r\n");
  if (start.starts_with('[') || start.starts_with('{')) {
    const json document = json::parse(text, nullptr, false);
    if (!document.is_discarded()) return fromJson(*namesIn(document));
    if (std::optional<Labels> numbered = fromNumberedLines(linesOf(text))) return *numbered;
    if (start.starts_with('{') || start.find_first_of("\"'") < start.find(']'))
      fail("it starts like JSON, but is not valid JSON. {}", kRemedy);
  }
  const bool isLabelMap = text.find("item {") != std::string_view::npos || start.starts_with("item{");
  return isLabelMap ? fromLabelMap(text) : fromLines(linesOf(text));
}

}  // namespace

std::string Labels::nameOf(int64_t index, int64_t offset) const {
  const auto found = names.find(index - offset);
  if (found != names.end()) return found->second;
  return index == 0 && (offset == 1 || names.contains(1)) ? "background" : "";
}

int64_t Labels::offsetFor(int64_t classCount) const {
  if (names.empty()) return 0;
  const int64_t numbers = names.rbegin()->first + 1;
  if (numbers == classCount + 1 && (startsWithBackground() || !names.contains(0) || numbers > 100)) return -1;
  return numbers == classCount - 1 && names.contains(0) && !startsWithBackground() ? 1 : 0;
}

bool Labels::startsWithBackground() const {
  if (!names.contains(0)) return false;
  const std::string first = lowerCase(trimmed(names.at(0), "_ "));
  return std::ranges::count(std::to_array<std::string_view>({"background", "???", "dummy", "unlabeled", "n/a", ""}),
                            first) > 0;
}

Labels parseLabels(const Blob& content) {
  const Blob text = asUtf8(content);
  if (text.text().find('\0') != std::string_view::npos) fail("it is not text. {}", kRemedy);
  Labels labels = fromText(text.text());
  if (labels.names.empty()) fail("it holds no names. {}", kRemedy);
  return labels;
}

Labels readLabels(const std::string& path) {
  const Blob content = readFile(path);
  Labels labels = within("the labels file", path, [&] { return parseLabels(content); });
  labels.source = std::filesystem::path(path).filename();
  return labels;
}

}  // namespace opscope
