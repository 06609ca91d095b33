#pragma once

#include <optional>

#include "core/framework/model_hints.hpp"
#include "core/workbench/picture/labels.hpp"
#include "core/workbench/picture/overlay.hpp"

// What the decoders of the four kinds of output share.
namespace opscope::decoding {

struct Output {
  std::string name;
  std::string words;  ///< all that it is called, in lower case
  Tensor numbers;     ///< float32, after any quantisation, and never empty
  Shape sizes;        ///< its shape without the leading ones
  bool isInteger = false;
  std::optional<BoxForm> boxForm;

  std::span<const float> values() const { return numbers.values<float>(); }
  bool mentions(std::string_view word) const { return words.find(word) != std::string::npos; }
};

/// One run, as a decoder sees it.
struct Evidence {
  std::vector<Output> outputs;
  double inputWidth = 1;  ///< of the picture as the model got it
  double inputHeight = 1;
  bool isChannelsFirst = false;
  std::string emptyList;  ///< the name of an output without rows, as a detector gives when it has found nothing
  const Labels* labels = nullptr;
  bool isWanted = false;  ///< this kind has been chosen, so a doubtful fit will do
};

struct Reading {
  Overlay overlay;
  std::string output;      ///< the name of the one that is drawn
  std::string form;        ///< how it was understood: "17 points as y, x and score"
  int64_t classCount = 0;  ///< where the output tells
};

/// Each gives nothing where no output fits.
std::optional<Reading> readBoxes(const Evidence& evidence);
std::optional<Reading> readKeypoints(const Evidence& evidence);
std::optional<Reading> readMask(const Evidence& evidence);
std::optional<Reading> readClasses(const Evidence& evidence);

/// An output with a few numbers for each place in the picture.
struct Maps {
  std::span<const float> values;
  int64_t height = 0;
  int64_t width = 0;
  int64_t channels = 1;
  bool isChannelsFirst = false;

  int64_t places() const { return height * width; }
  float at(int64_t place, int64_t channel) const {
    return values[isChannelsFirst ? channel * places() + place : place * channels + channel];
  }
};
/// The layout is the one that gives the maps the input's proportions.
std::optional<Maps> mapsOf(const Output& output, const Evidence& evidence);

/// From 0 to 1, give or take rounding.
bool areProbabilities(std::span<const float> values);
bool areWholeNumbers(std::span<const float> values, float tolerance = 0);
double sigmoid(double logit);
/// For a model that has a score for each of `classCount` classes.
ScoredClass scoredClass(const Evidence& evidence, int64_t index, int64_t classCount, double score);

}  // namespace opscope::decoding
