#include "core/program/ops/blocks.hpp"

#include <algorithm>

#include "core/program/rules.hpp"

namespace opscope::ops {
namespace {

constexpr int64_t kLargestSetting = 1 << 24;

/// The block's sizes, and two margins for each.
struct Blocks {
  std::vector<int64_t> sizes;
  std::vector<int64_t> margins;

  int64_t margin(size_t axis) const { return margins[2 * axis] + margins[2 * axis + 1]; }
};

void checkBlock(int64_t size) {
  if (size < 1 || size > kLargestSetting) fail("its block size {} is out of range", size);
}

std::optional<Blocks> blocksOf(std::span<const Fact> inputs) {
  const auto sizes = integersOf(inputs, 1);
  const auto margins = integersOf(inputs, 2);
  if (!sizes || !margins) return std::nullopt;
  if (sizes->size() >= shapeOf(inputs, 0).size() || margins->size() != 2 * sizes->size()) {
    fail("a block of {} with {} margins does not fit {}", shapeText(*sizes), margins->size(),
         shapeText(shapeOf(inputs, 0)));
  }
  std::ranges::for_each(*sizes, checkBlock);
  for (const int64_t margin : *margins) {
    if (margin < 0 || margin > kLargestSetting) fail("its margin {} is out of range", margin);
  }
  return Blocks{*sizes, *margins};
}

int64_t divided(int64_t size, int64_t block) {
  if (size % block != 0) fail("a size of {} does not divide into blocks of {}", size, block);
  return size / block;
}

}  // namespace

Shapes SpaceToBatch::outputShapes(std::span<const Fact> inputs) const {
  const auto blocks = blocksOf(inputs);
  if (!blocks) return std::nullopt;
  Shape shape = shapeOf(inputs, 0);
  shape[0] = elementCount({shape[0], elementCount(blocks->sizes)});
  for (size_t i = 0; i < blocks->sizes.size(); ++i)
    shape[i + 1] = divided(shape[i + 1] + blocks->margin(i), blocks->sizes[i]);
  return oneShape(shape);
}

Shapes BatchToSpace::outputShapes(std::span<const Fact> inputs) const {
  const auto blocks = blocksOf(inputs);
  if (!blocks) return std::nullopt;
  Shape shape = shapeOf(inputs, 0);
  shape[0] = divided(shape[0], elementCount(blocks->sizes));
  for (size_t i = 0; i < blocks->sizes.size(); ++i)
    shape[i + 1] = elementCount({shape[i + 1], blocks->sizes[i]}) - blocks->margin(i);
  return oneShape(shape);
}

Shapes SpaceToDepth::outputShapes(std::span<const Fact> inputs) const {
  const Shape& x = shapeOfRank(inputs, 0, 4);
  checkBlock(block);
  return oneShape({x[0], divided(x[1], block), divided(x[2], block), elementCount({x[3], block, block})});
}

Shapes DepthToSpace::outputShapes(std::span<const Fact> inputs) const {
  const Shape& x = shapeOfRank(inputs, 0, 4);
  checkBlock(block);
  return oneShape({x[0], elementCount({x[1], block}), elementCount({x[2], block}), divided(x[3], block * block)});
}

}  // namespace opscope::ops
