#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/tensor/error.hpp"
#include "core/workbench/picture/decoding.hpp"

namespace opscope::decoding {
namespace {

constexpr size_t kMostShown = 5;

double sumOf(std::span<const float> values) { return std::accumulate(values.begin(), values.end(), 0.0); }

bool isRow(const Output& output) { return output.sizes.empty() || output.sizes.front() == output.numbers.size(); }

/// An output with as many numbers as there are labels wins, then one that sums to 1, and then the longest.
auto meritOf(const Output& output, const Labels* labels) {
  const int64_t size = output.numbers.size();
  const bool fitsLabels = labels != nullptr && std::abs(std::ssize(labels->names) - size) <= 1;
  return std::tuple(fitsLabels, areProbabilities(output.values()) && std::abs(sumOf(output.values()) - 1) < 0.05, size);
}

/// One number: the class itself, the probability of the second of two classes, or a quantity.
Reading readNumber(const Output& output, const Evidence& evidence) {
  const double value = output.values()[0];
  Reading reading{.output = output.name};
  std::vector<ScoredClass>& classes = reading.overlay.classes;
  if (output.isInteger && value >= 0 && areWholeNumbers(output.values())) {
    reading.form = "the number of a class";
    classes = {scoredClass(evidence, std::llround(value), 0, 1)};
  } else if (areProbabilities(output.values())) {
    reading.form = "one probability";
    const bool hasTwoNames = evidence.labels != nullptr && evidence.labels->names.size() == 2;
    classes = {scoredClass(evidence, hasTwoNames ? 1 : 0, hasTwoNames ? 2 : 1, value)};
    if (hasTwoNames)
      classes.insert(value < 0.5 ? classes.begin() : classes.end(), scoredClass(evidence, 0, 2, 1 - value));
  } else {
    reading.form = "one number";
    reading.overlay.scoresAreShares = false;
    classes = {{0, "value", value}};
  }
  return reading;
}

Reading readScores(const Output& output, const Evidence& evidence) {
  std::vector<double> scores(output.values().begin(), output.values().end());
  const int64_t count = std::ssize(scores);
  const bool areLogits = !areProbabilities(output.values());
  // An old quantised model may leave out its scale.
  const bool areBytes =
      output.isInteger && std::ranges::min(scores) >= 0 && std::abs(sumOf(output.values()) - 240) < 30;
  if (areLogits) {
    const double largest = std::ranges::max(scores);
    for (double& score : scores) score = areBytes ? score : std::exp(score - largest);
    const double sum = std::accumulate(scores.begin(), scores.end(), 0.0);
    for (double& score : scores) score /= sum;
  }
  std::vector<int64_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  const auto shown = order.begin() + static_cast<ptrdiff_t>(std::min(order.size(), kMostShown));
  std::ranges::partial_sort(order, shown, {}, [&](int64_t index) { return std::pair(-scores[index], index); });
  Reading reading{
      .output = output.name,
      .form = fmt::format("{} {}", count, areLogits && !areBytes ? "logits, through a softmax" : "probabilities"),
      .classCount = count};
  for (const int64_t index : std::span(order.begin(), shown))
    reading.overlay.classes.push_back(scoredClass(evidence, index, count, scores[index]));
  return reading;
}

}  // namespace

std::optional<Reading> readClasses(const Evidence& evidence) {
  const Output* best = nullptr;
  for (const Output& output : evidence.outputs) {
    if (isRow(output) && (best == nullptr || meritOf(output, evidence.labels) > meritOf(*best, evidence.labels)))
      best = &output;
  }
  if (best == nullptr) return std::nullopt;
  const auto hasRowForEach = [&](const Output& other) {
    return !isRow(other) && other.sizes[0] == best->numbers.size();
  };
  // Such scores are those of a detector's anchors.
  if (!evidence.isWanted && std::ranges::any_of(evidence.outputs, hasRowForEach)) return std::nullopt;
  if (best->numbers.size() > 1) return readScores(*best, evidence);
  // Beside larger outputs, one number is a count or a flag.
  if (!evidence.isWanted && !std::ranges::all_of(evidence.outputs, isRow)) return std::nullopt;
  return readNumber(*best, evidence);
}

}  // namespace opscope::decoding
