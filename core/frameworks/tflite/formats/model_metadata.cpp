#include "core/frameworks/tflite/formats/model_metadata.hpp"

#include <algorithm>

#include "core/formats/archive.hpp"
#include "core/frameworks/tflite/formats/kept_file.hpp"
#include "core/frameworks/tflite/formats/model_fields.hpp"
#include "core/frameworks/tflite/formats/tensors.hpp"
#include "core/tensor/error.hpp"

namespace opscope::tflite {
namespace {

// Field numbers and codes of the metadata's schema. A union takes two fields: its kind, and then its table.
constexpr int kSubgraphs = 3;
constexpr int kInputs = 2;
constexpr int kOutputs = 3;
struct AboutField {
  enum { Name = 0, Content = 3, ProcessUnits = 4, Files = 6 };
};
struct FileField {
  enum { Name = 0, Type = 2 };
};
struct BoxField {
  enum { Index = 0, Type = 1 };
};
struct NormalisationField {
  enum { Mean = 0, Deviation = 1 };
};
constexpr uint8_t kBoxProperties = 3;
constexpr uint8_t kNormalisation = 1;
constexpr uint8_t kAxisLabels = 2;
constexpr uint8_t kValueLabels = 3;

/// The union that a table starts with, where it is of this kind.
FlatTable unionOf(const FlatTable& table, uint8_t kind) {
  return table.scalar<uint8_t>(0) == kind ? table.table(1) : FlatTable();
}

std::optional<BoxForm> boxFormOf(const FlatTable& about) {
  const FlatTable box = unionOf(about.table(AboutField::Content), kBoxProperties);
  const int type = box.scalar<uint8_t>(BoxField::Type);
  if (type < 1 || type > 3) return std::nullopt;
  BoxForm form{static_cast<BoxForm::Kind>(type - 1)};
  const std::vector<int> order = box.numbers<int>(BoxField::Index);
  if (!std::ranges::is_permutation(order, form.columns)) return form;
  // The file lists what each column holds.
  for (int column = 0; column < 4; ++column) form.columns.at(order[column]) = column;
  return form;
}

std::string labelsFileOf(const FlatTable& about) {
  for (const FlatTable& file : about.tables(AboutField::Files)) {
    const auto type = file.scalar<uint8_t>(FileField::Type);
    if (type == kAxisLabels || type == kValueLabels) return file.string(FileField::Name);
  }
  return {};
}

std::optional<std::array<float, 2>> pixelValuesOf(const std::vector<FlatTable>& inputs) {
  for (const FlatTable& input : inputs) {
    for (const FlatTable& unit : input.tables(AboutField::ProcessUnits)) {
      const FlatTable options = unionOf(unit, kNormalisation);
      const std::vector<float> mean = options.numbers<float>(NormalisationField::Mean);
      const std::vector<float> deviation = options.numbers<float>(NormalisationField::Deviation);
      if (mean.empty() || deviation.empty() || deviation[0] == 0) continue;
      return std::array{(0 - mean[0]) / deviation[0], (255 - mean[0]) / deviation[0]};
    }
  }
  return std::nullopt;
}

void describe(ModelHints& hints, const Blob& metadata, size_t outputCount) {
  FlatBuffer flat(metadata.bytes);
  const std::vector<FlatTable> subgraphs = flat.root().tables(kSubgraphs);
  if (subgraphs.empty()) return;
  hints.pixelValues = pixelValuesOf(subgraphs[0].tables(kInputs));
  const std::vector<FlatTable> outputs = subgraphs[0].tables(kOutputs);
  if (outputs.size() != outputCount) return;
  for (const FlatTable& about : outputs)
    hints.outputs.push_back({about.string(AboutField::Name), boxFormOf(about), labelsFileOf(about)});
}

/// Only the first file is unpacked, since one list of labels is drawn.
void unpackLabels(ModelHints& hints, const ModelFile& file) {
  const auto hint = std::ranges::find_if(hints.outputs, [](const OutputHint& of) { return !of.labelsFile.empty(); });
  if (hint == hints.outputs.end()) return;
  UnpackBudget budget(file.content.bytes.size());
  const Archive packed(file, budget, [](const std::string&, size_t, const Blob&) {}, {});
  hint->labels = packed.read(normalMemberName(hint->labelsFile)).text();
}

}  // namespace

ModelHints readHints(const Graph& graph) {
  constexpr std::string_view kEntry = "TFLITE_METADATA";
  ModelHints hints;
  if (std::ranges::none_of(graph.metadata, [&](const auto& entry) { return entry.first == kEntry; })) return hints;
  try {
    const ModelFile file{.name = "the model", .content = {keptFile(graph)}};
    FlatBuffer flat(file.content.bytes);
    const FlatTable model = flat.root();
    const WeightStore store(file, flat, model);
    const std::vector<FlatTable> entries = model.tables(ModelField::Metadata);
    const auto entry =
        std::ranges::find(entries, kEntry, [](const FlatTable& of) { return of.string(EntryField::Name); });
    if (entry == entries.end()) return hints;
    describe(hints, store.buffer(entry->scalar<uint32_t>(EntryField::Index)), graph.outputs.size());
    unpackLabels(hints, file);
  } catch (const Error& error) {
    hints.fault = error.what();
  }
  return hints;
}

}  // namespace opscope::tflite
