// Reads each runtime's table of errors.
#include <nlohmann/json.hpp>

#include "core/explain/recogniser.hpp"
#include "core/formats/disk_folder.hpp"
#include "core/resources/data_paths.hpp"
#include "core/tensor/error.hpp"

namespace opscope::explain {
namespace {

using Json = nlohmann::json;

/// A field holds one item or a list of them. "@name" stands for an item that the table's rows share.
std::vector<const Json*> itemsOf(const Json& row, const char* field, const Json& table) {
  std::vector<const Json*> items;
  if (!row.contains(field)) return items;
  // Iterating over a lone text gives that text.
  for (const Json& item : row.at(field)) {
    const std::string text = item.is_string() ? item.get<std::string>() : std::string();
    items.push_back(text.starts_with('@') ? &table.at("shared").at(text.substr(1)) : &item);
  }
  return items;
}

std::vector<std::string> textsOf(const Json& row, const char* field, const Json& table) {
  std::vector<std::string> texts;
  for (const Json* item : itemsOf(row, field, table)) texts.push_back(item->get<std::string>());
  return texts;
}

Remedy remedyOf(const Json& item) {
  using enum Remedy::Kind;
  static const std::map<std::string, Remedy::Kind> kKinds{{"upgrade", Upgrade}, {"fix", Fix},     {"cut", Cut},
                                                          {"use", UseRuntime},  {"check", Check}, {"run", Run},
                                                          {"inspect", Inspect}};
  if (item.is_string()) return item.get<std::string>();
  Remedy remedy = Remedy::of(kKinds.at(item.at("do").get<std::string>()), item.at("text"), item.value("plain", ""));
  remedy.target = item.value("target", "");
  remedy.runtimes = item.value("runtimes", std::vector<std::string>{});
  return remedy;
}

Recogniser recogniserOf(const Json& row, const Json& table, const Refiners& refiners) {
  static const std::map<std::string, Role> kRoles{
      {"cause", Role::Cause}, {"symptom", Role::Symptom}, {"notice", Role::Notice}};
  Recogniser recogniser{.patterns = textsOf(row, "match", table),
                        .context = textsOf(row, "beside", table),
                        .role = kRoles.at(row.value("role", "cause")),
                        .kind = row.at("kind").get<std::string>(),
                        .titles = textsOf(row, "title", table),
                        .causes = textsOf(row, "cause", table),
                        .target = row.value("target", table.value("target", ""))};
  for (const Json* item : itemsOf(row, "remedies", table)) recogniser.remedies.push_back(remedyOf(*item));
  for (const std::string& name : textsOf(row, "refine", table)) recogniser.refiners.push_back(refiners.at(name));
  return recogniser;
}

void addTable(const std::string& name, Refiners refiners, std::vector<Recogniser>& all) {
  refiners.merge(tensorRefiners());
  const std::string path = dataPath("targets/" + name);
  const Blob file = readFile(path);
  try {
    const Json table = Json::parse(file.text());
    for (const Json& row : table.at("errors")) all.push_back(recogniserOf(row, table, refiners));
  } catch (const std::exception& error) {
    fail("{} is damaged ({}). Install opscope again", path, error.what());
  }
}

}  // namespace

std::vector<Recogniser> loadRecognisers(const ErrorTables& tables) {
  std::vector<Recogniser> all;
  for (const std::string& file : tables.files) addTable(file, tables.refiners, all);
  return all;
}

}  // namespace opscope::explain
