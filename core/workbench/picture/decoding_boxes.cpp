#include <algorithm>
#include <cmath>

#include "core/tensor/error.hpp"
#include "core/workbench/picture/decoding.hpp"

namespace opscope::decoding {
namespace {

constexpr double kLeastScore = 0.3;
constexpr double kSameBoxOverlap = 0.5;
constexpr size_t kMostShown = 100;
/// A longer list has not been through non-maximum suppression.
constexpr int64_t kMostSuppressed = 300;
/// A model with quantised weights may give class 2 as 1.99.
constexpr float kClassTolerance = 0.2F;
constexpr BoxForm kYFirst{.columns = {1, 0, 3, 2}};

/// A row for each box.
struct Table {
  std::span<const float> values;
  int64_t rows = 0;
  int64_t columns = 0;
  bool isTransposed = false;

  float at(int64_t row, int64_t column) const {
    return values[isTransposed ? column * rows + row : row * columns + column];
  }
  std::vector<float> column(int64_t index) const {
    std::vector<float> found(rows);
    for (int64_t row = 0; row < rows; ++row) found[row] = at(row, index);
    return found;
  }
};

std::optional<Table> tableOf(const Output& output) {
  if (output.sizes.size() == 2) return Table{output.values(), output.sizes[0], output.sizes[1]};
  // A list of one box has lost its axis with the batch's, and only other outputs tell it from a classifier's row.
  if (output.sizes.size() == 1 && output.numbers.rank() > 1) return Table{output.values(), 1, output.sizes[0]};
  return std::nullopt;
}

Detection boxIn(const Table& table, int64_t row, const BoxForm& form) {
  const auto at = [&](size_t part) -> double { return table.at(row, form.columns[part]); };
  if (form.kind == BoxForm::Kind::Corners) return {at(0), at(1), at(2), at(3)};
  const double back = form.kind == BoxForm::Kind::CentreAndSize ? 0.5 : 0;
  return {at(0) - back * at(2), at(1) - back * at(3), at(0) + (1 - back) * at(2), at(1) + (1 - back) * at(3)};
}

/// In fractions of the picture. Nothing where the rows are no boxes, as offsets from anchors are not.
std::optional<std::vector<Detection>> boxesIn(const Table& table, const BoxForm& form, const Evidence& evidence) {
  std::vector<Detection> boxes;
  boxes.reserve(table.rows);
  int64_t misshapen = 0;
  double farthest = 0;
  for (int64_t row = 0; row < table.rows; ++row) {
    const Detection& box = boxes.emplace_back(boxIn(table, row, form));
    misshapen += box.right < box.left || box.bottom < box.top ? 1 : 0;
    farthest = std::max({farthest, (box.left + box.right) / 2, (box.top + box.bottom) / 2});
  }
  if (misshapen > table.rows / 10) return std::nullopt;
  const double width = farthest > 3 ? evidence.inputWidth : 1;
  const double height = farthest > 3 ? evidence.inputHeight : 1;
  const auto inside = [](double place) { return std::clamp(place, 0.0, 1.0); };
  for (Detection& box : boxes)
    box = {inside(box.left / width), inside(box.top / height), inside(box.right / width), inside(box.bottom / height)};
  return boxes;
}

double overlapOf(const Detection& a, const Detection& b) {
  const auto area = [](const Detection& of) {
    return std::max(of.right - of.left, 0.0) * std::max(of.bottom - of.top, 0.0);
  };
  const double shared = area(
      {std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right), std::min(a.bottom, b.bottom)});
  return shared > 0 ? shared / (area(a) + area(b) - shared) : 0;
}

/// `labelOffset` is as `Labels::nameOf` takes it.
Reading bestOf(std::vector<Detection> boxes, const Evidence& evidence, int64_t labelOffset, std::string_view form) {
  const bool suppresses = std::ssize(boxes) > kMostSuppressed;
  Reading reading{.form = fmt::format("{}, from a score of {}", form, kLeastScore)};
  std::erase_if(boxes, [](const Detection& box) { return box.what.score < kLeastScore; });
  std::ranges::stable_sort(boxes, std::greater(), [](const Detection& box) { return box.what.score; });
  std::vector<Detection>& kept = reading.overlay.boxes;
  for (Detection& box : boxes) {
    const auto covers = [&](const Detection& better) {
      return better.what.index == box.what.index && overlapOf(better, box) > kSameBoxOverlap;
    };
    if (kept.size() == kMostShown) break;
    if (suppresses && std::ranges::any_of(kept, covers)) continue;
    if (evidence.labels != nullptr)
      box.what.label = evidence.labels->nameOf(std::max<int64_t>(box.what.index, 0), labelOffset);
    kept.push_back(box);
  }
  return reading;
}

ScoredClass bestClass(const Table& scores, int64_t row, int64_t firstColumn) {
  int64_t best = firstColumn;
  for (int64_t column = firstColumn; column < scores.columns; ++column) {
    if (scores.at(row, column) > scores.at(row, best)) best = column;
  }
  return {.index = best - firstColumn, .score = scores.at(row, best)};
}

/// The outputs that go with a list of boxes.
struct Companions {
  const Output* scores = nullptr;
  const Output* classes = nullptr;
  const Output* classScores = nullptr;  ///< a row for each box
  const Output* count = nullptr;
};

Companions companionsOf(const Output& boxes, int64_t rows, const Evidence& evidence) {
  Companions found;
  for (const Output& output : evidence.outputs) {
    if (&output == &boxes) continue;
    const std::span<const float> values = output.values();
    const bool isCount = output.mentions("num") || output.mentions("count") || rows > 1;
    if (values.size() == 1 && isCount && areWholeNumbers(values)) {
      found.count = &output;
    } else if (std::ssize(values) != rows) {
      if (output.sizes.size() == 2 && output.sizes[0] == rows && areProbabilities(values)) found.classScores = &output;
    } else if (areProbabilities(values) && (output.mentions("score") || !areWholeNumbers(values))) {
      found.scores = &output;
    } else if (areWholeNumbers(values, kClassTolerance)) {
      // The indices of anchors are whole too, and larger.
      if (found.classes == nullptr || std::ranges::max(values) < std::ranges::max(found.classes->values()))
        found.classes = &output;
    }
  }
  return found;
}

/// TensorFlow's Object Detection counts classes from 1, and TFLite's post-processing from 0 without the background.
int64_t labelOffsetFor(const Output& classes, const Evidence& evidence) {
  if (evidence.labels == nullptr) return 0;
  const bool labelsCountFromOne = evidence.labels->startsWithBackground() || !evidence.labels->names.contains(0);
  if (classes.mentions("postprocess")) return labelsCountFromOne ? -1 : 0;
  return classes.mentions("detection_classes") && !labelsCountFromOne ? 1 : 0;
}

/// Boxes, scores and classes in outputs of their own.
std::optional<Reading> readSeparate(const Output& output, const Table& table, const Evidence& evidence) {
  const Companions with = companionsOf(output, table.rows, evidence);
  const bool foundNothing = with.count != nullptr && with.count->values()[0] <= 0;
  if (with.scores == nullptr && with.classScores == nullptr && !foundNothing && !evidence.isWanted) return std::nullopt;
  const BoxForm form = output.boxForm.value_or(evidence.isChannelsFirst ? BoxForm{} : kYFirst);
  Table counted = table;
  if (with.count != nullptr) counted.rows = std::clamp<int64_t>(std::llround(with.count->values()[0]), 0, table.rows);
  std::optional<std::vector<Detection>> boxes = boxesIn(counted, form, evidence);
  if (!boxes) return std::nullopt;
  int64_t offset = with.classes != nullptr ? labelOffsetFor(*with.classes, evidence) : 0;
  for (int64_t row = 0; row < counted.rows; ++row) {
    ScoredClass& what = (*boxes)[row].what;
    what.score = with.scores != nullptr ? with.scores->values()[row] : 1;
    if (with.scores == nullptr && with.classScores != nullptr) what = bestClass(*tableOf(*with.classScores), row, 0);
    if (with.classes != nullptr) what.index = std::llround(with.classes->values()[row]);
  }
  if (with.classes == nullptr && with.classScores != nullptr && evidence.labels != nullptr)
    offset = evidence.labels->offsetFor(with.classScores->sizes[1]);
  return bestOf(*boxes, evidence, offset, form.columns[0] == 0 ? "boxes with x first" : "boxes with y first");
}

struct RowForm {
  int64_t columns;
  BoxForm box;
  int score;
  int classIndex;  ///< negative for none
  std::string_view text;
};

constexpr auto kRowForms = std::to_array<RowForm>({
    {5, {}, 4, -1, "rows of x1, y1, x2, y2, score"},
    {6, {}, 4, 5, "rows of x1, y1, x2, y2, score, class"},
    {6, {}, 5, 4, "rows of x1, y1, x2, y2, class, score"},
    {6, {.columns = {2, 3, 4, 5}}, 1, 0, "rows of class, score, x1, y1, x2, y2"},
    {7, {.columns = {3, 4, 5, 6}}, 2, 1, "rows of image, class, score, x1, y1, x2, y2"},
    {7, {.columns = {2, 1, 4, 3}}, 5, 6, "rows of image, y1, x1, y2, x2, score, class"},
    {7, {.columns = {1, 2, 3, 4}}, 6, 5, "rows of image, x1, y1, x2, y2, class, score"},
});

/// One output in which each row has a box, its score and its class.
std::optional<Reading> readRows(const Table& table, const Evidence& evidence) {
  for (const RowForm& form : kRowForms) {
    if (form.columns != table.columns) continue;
    const std::vector<float> scores = table.column(form.score);
    const std::vector<float> classes =
        form.classIndex < 0 ? std::vector<float>(table.rows, -1) : table.column(form.classIndex);
    // Rows that are not used may be filled with -1.
    const auto isScore = [](float score) { return score == -1 || areProbabilities({&score, 1}); };
    if (!std::ranges::all_of(scores, isScore) || !areWholeNumbers(classes)) continue;
    std::optional<std::vector<Detection>> boxes = boxesIn(table, form.box, evidence);
    if (!boxes) continue;
    for (int64_t row = 0; row < table.rows; ++row)
      (*boxes)[row].what = {.index = std::llround(classes[row]), .score = scores[row]};
    return bestOf(*boxes, evidence, 0, form.text);
  }
  return std::nullopt;
}

/// YOLO's exports, with a decoded box for each cell of their grids. Where cells are rows, each has an objectness.
std::optional<Reading> readCells(Table table, const Evidence& evidence) {
  if (table.columns > table.rows) table = {table.values, table.columns, table.rows, true};
  const int64_t firstClass = table.isTransposed ? 4 : 5;
  if (table.rows <= kMostSuppressed || table.columns <= firstClass) return std::nullopt;
  std::optional<std::vector<Detection>> boxes = boxesIn(table, {BoxForm::Kind::CentreAndSize}, evidence);
  const auto isOnTheRight = [](const Detection& box) { return box.left + box.right > 1; };
  // The cells of a grid cover the whole picture.
  if (!boxes || std::abs(2 * std::ranges::count_if(*boxes, isOnTheRight) - table.rows) > table.rows / 4)
    return std::nullopt;
  if (!areProbabilities(table.column(4)) || !areProbabilities(table.column(table.columns - 1))) return std::nullopt;
  for (int64_t row = 0; row < table.rows; ++row) {
    ScoredClass& what = (*boxes)[row].what = bestClass(table, row, firstClass);
    if (!table.isTransposed) what.score *= table.at(row, 4);
  }
  const int64_t classCount = table.columns - firstClass;
  Reading reading = bestOf(*boxes, evidence, evidence.labels != nullptr ? evidence.labels->offsetFor(classCount) : 0,
                           "a centre, a size and scores for each cell");
  reading.classCount = classCount;
  return reading;
}

std::optional<Reading> readFrom(const Output& output, const Evidence& evidence) {
  const std::optional<Table> table = tableOf(output);
  if (!table) return std::nullopt;
  if (table->columns == 4) return readSeparate(output, *table, evidence);
  const bool mayBeClasses =
      table->rows == 1 && output.numbers.rank() == 2 && (table->columns == 5 || areProbabilities(output.values()));
  if (mayBeClasses && !evidence.isWanted) return std::nullopt;
  std::optional<Reading> reading = readRows(*table, evidence);
  return reading ? reading : readCells(*table, evidence);
}

}  // namespace

std::optional<Reading> readBoxes(const Evidence& evidence) {
  // A model may give its candidates as well as its final list, which is the shorter.
  std::vector<const Output*> outputs;
  outputs.reserve(evidence.outputs.size());
  for (const Output& output : evidence.outputs) outputs.push_back(&output);
  std::ranges::stable_sort(outputs, {}, [](const Output* of) { return std::pair(!of->boxForm, of->numbers.size()); });
  for (const Output* output : outputs) {
    std::optional<Reading> reading = readFrom(*output, evidence);
    if (!reading) continue;
    reading->output = output->name;
    return reading;
  }
  return evidence.emptyList.empty() ? std::nullopt
                                    : std::optional(Reading{.output = evidence.emptyList, .form = "an empty list"});
}

}  // namespace opscope::decoding
