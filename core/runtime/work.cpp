#include "core/runtime/work.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "core/program/ops/convolution.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/matrix.hpp"
#include "core/program/ops/movement.hpp"
#include "core/program/ops/quantized.hpp"
#include "core/tensor/text.hpp"

namespace opscope {
namespace {

enum class Weight : uint8_t { View, Helper, Ordinary, Layer };

bool isConvolution(const Op& op) { return isAnyOf<ops::Conv2D, ops::DepthwiseConv2D, ops::TransposedConv2D>(op); }

Weight weightOf(const Program& program, const Op& op) {
  if (isLayer(program, op)) return Weight::Layer;
  if (op.operation->isView()) return Weight::View;
  const bool helps =
      isAnyOf<ops::Cast, ops::Clamp, ops::Dequantize, ops::Pad, ops::Quantize, ops::Rescale, ops::Transpose>(op);
  return helps ? Weight::Helper : Weight::Ordinary;
}

/// "ResizeBilinear" gives "resize bilinear", and "MaxPool3D" gives "max pool 3d".
std::string lowerWords(std::string_view name) {
  std::string words;
  unsigned char before = 0;
  for (const unsigned char letter : name) {
    if (std::islower(before) != 0 && (std::isupper(letter) != 0 || letter == '2' || letter == '3')) words += ' ';
    words += static_cast<char>(std::tolower(letter));
    before = letter;
  }
  return words;
}

/// Its height and width, or nothing.
Shape windowOf(const Program& program, const Op& op) {
  if (const auto* pool = op.as<ops::Pool2D>()) return {pool->kernelHeight, pool->kernelWidth};
  if (!isConvolution(op) || op.inputs.size() < 2) return {};
  const auto& weights = program.values[op.inputs[1]].shape;
  return weights && weights->size() == 4 ? Shape{(*weights)[0], (*weights)[1]} : Shape();
}

std::string describeOp(const Program& program, const Op& op) {
  const Shape window = windowOf(program, op);
  return window.empty() ? workName(op) : fmt::format("{} {}×{}", workName(op), window[0], window[1]);
}

/// The last of those with the largest window stands for them all: "depthwise 5×5 + 2 convs".
std::string describeLayers(const Program& program, const std::vector<const Op*>& layers) {
  const Op* main = layers.front();
  for (const Op* layer : layers) {
    if (windowOf(program, *layer) >= windowOf(program, *main)) main = layer;
  }
  const bool areConvolutions = std::ranges::all_of(layers, [](const Op* op) { return isConvolution(*op); });
  const char* other = areConvolutions ? "conv" : "layer";
  std::string words = describeOp(program, *main);
  if (layers.size() == 1) return words;
  return layers.size() == 2 ? fmt::format("{} + {}", words, other)
                            : fmt::format("{} + {} {}s", words, layers.size() - 1, other);
}

}  // namespace

bool isLayer(const Program& program, const Op& op) {
  return isConvolution(op) || isAnyOf<ops::MatMul, ops::Einsum>(op) || program.multiplyAdds(op) > 0;
}

std::string workName(const Op& op) {
  using Renaming = std::pair<std::string_view, std::string_view>;
  static constexpr std::array kShorter{Renaming{"Conv2D", "conv"}, Renaming{"DepthwiseConv2D", "depthwise"},
                                       Renaming{"TransposedConv2D", "transposed conv"}, Renaming{"MatMul", "matmul"},
                                       Renaming{"While", "loop"}};
  if (const auto* clamp = op.as<ops::Clamp>(); clamp != nullptr && clamp->low == 0) {
    if (clamp->high == ops::Clamp::relu().high) return "relu";
    if (clamp->high == ops::Clamp::relu6().high) return "relu6";
  }
  const std::string_view name = op.operation->name();
  const auto* shorter = std::ranges::find(kShorter, name, &Renaming::first);
  return shorter == kShorter.end() ? lowerWords(name) : std::string(shorter->second);
}

std::string describeWork(const Program& program, std::span<const OpId> ids) {
  constexpr size_t kMostWords = 3;
  Weight heaviest = Weight::View;
  std::vector<const Op*> main;
  for (const OpId id : ids) {
    const Weight weight = weightOf(program, program.ops[id]);
    if (weight < heaviest) continue;
    if (std::exchange(heaviest, weight) < weight) main.clear();
    main.push_back(&program.ops[id]);
  }
  if (heaviest == Weight::Layer) return describeLayers(program, main);
  std::vector<std::string> words;
  for (const Op* op : main) {
    if (std::string word = describeOp(program, *op); std::ranges::count(words, word) == 0)
      words.push_back(std::move(word));
  }
  if (words.size() > kMostWords) {
    words.resize(kMostWords);
    words.back() = "more";
  }
  return joined(words, " + ");
}

}  // namespace opscope
