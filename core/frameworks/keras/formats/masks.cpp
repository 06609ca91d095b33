#include "core/frameworks/keras/formats/masks.hpp"

#include <algorithm>
#include <set>

#include "core/frameworks/keras/layers.hpp"

namespace opscope::keras {
namespace {

bool isMerge(const std::string& op) {
  static const std::set<std::string> kMerges{"Add",     "Subtract", "Multiply",   "Average",
                                             "Maximum", "Minimum",  "Concatenate"};
  return kMerges.contains(op);
}

bool isRecurrent(const std::string& op) {
  return op == "LSTM" || op == "GRU" || op == "SimpleRNN" || op == "Bidirectional";
}

}  // namespace

bool readsMasks(const Node& layer) {
  if (isRecurrent(layer.op) || isMerge(layer.op)) return true;
  return libraryOf(layer) != Library::TensorFlowJs &&
         (layer.op == "GlobalAveragePooling1D" || layer.op.ends_with("Attention"));
}

bool makesMask(const Node& layer, size_t masks) {
  if (layer.op == "Masking" || layer.op == "Embedding") return layer.boolOr("mask_zero", layer.op == "Masking");
  if (!isMerge(layer.op) || masks == 0) return false;
  // In Keras 3 an input without a mask counts everywhere, and so does a sum with it.
  const auto inputs = static_cast<size_t>(std::ranges::count(layer.strings(kOperands), kInput));
  return libraryOf(layer) != Library::Keras3 || masks == inputs;
}

bool keepsMask(const Node& layer) {
  static const std::set<std::string> kKeepers{"Dense",
                                              "Activation",
                                              "ReLU",
                                              "LeakyReLU",
                                              "PReLU",
                                              "ELU",
                                              "ThresholdedReLU",
                                              "Softmax",
                                              "Identity",
                                              "GaussianNoise",
                                              "ActivityRegularization",
                                              "TimeDistributed",
                                              kPartTime};
  const std::string& op = layer.op;
  if (isRecurrent(op)) return layer.boolOr("return_sequences", layer.boolOr("layer.return_sequences", false));
  return kKeepers.contains(op) || op.find("Dropout") != std::string::npos || op.ends_with("Normalization") ||
         op.ends_with("Attention");
}

}  // namespace opscope::keras
