#include "core/program/ops/blocks.hpp"

#include "core/backends/reference/elements.hpp"

namespace opscope::reference {
namespace {

/// Calls copy(place in `space`, place in `batched`, count) for each run that lies inside the margins.
template <typename Copy>
void forEachBlockRun(const Tensor& space, const Tensor& batched, Inputs inputs, const Copy& copy) {
  if (space.size() == 0) return;
  const std::vector<int64_t> block = inputs[1].integers();
  const std::vector<int64_t> margins = inputs[2].integers();
  const Shape blockStrides = stridesOf(block);
  const Shape strides = stridesOf(space.shape());
  const int64_t run = strides[block.size()];
  Shape outer = batched.shape();
  outer.resize(block.size() + 1);
  Cursor cursor(outer, Shape(outer.size()));
  for (int64_t inBatched = 0; inBatched < batched.size(); inBatched += run, cursor.advance()) {
    const int64_t phase = cursor.index()[0] / space.dim(0);
    int64_t inSpace = cursor.index()[0] % space.dim(0) * strides[0];
    bool isInside = true;
    for (size_t i = 0; i < block.size(); ++i) {
      const int64_t index = cursor.index()[i + 1] * block[i] + phase / blockStrides[i] % block[i] - margins[2 * i];
      isInside = isInside && index >= 0 && index < space.dim(i + 1);
      inSpace += index * strides[i + 1];
    }
    if (isInside) copy(inSpace, inBatched, run);
  }
}

void spaceToBatch(const ops::SpaceToBatch& /*op*/, Inputs inputs, Outputs outputs) {
  clear(outputs[0]);
  forEachBlockRun(inputs[0], outputs[0], inputs, [&](int64_t from, int64_t to, int64_t count) {
    copyElements(inputs[0], from, outputs[0], to, count);
  });
}

void batchToSpace(const ops::BatchToSpace& /*op*/, Inputs inputs, Outputs outputs) {
  forEachBlockRun(outputs[0], inputs[0], inputs, [&](int64_t to, int64_t from, int64_t count) {
    copyElements(inputs[0], from, outputs[0], to, count);
  });
}

/// Reads the input as [any, a, b, run], and writes it as [any, b, a, run].
void swapRuns(const Tensor& input, int64_t a, int64_t b, int64_t run, Tensor& output) {
  Cursor cursor({output.size(), b, a}, {a * b * run, run, b * run});
  for (int64_t to = 0; to < output.size(); to += run, cursor.advance())
    copyElements(input, cursor.offset(), output, to, run);
}

void spaceToDepth(const ops::SpaceToDepth& op, Inputs inputs, Outputs outputs) {
  swapRuns(inputs[0], op.block, outputs[0].dim(2), op.block * inputs[0].dim(3), outputs[0]);
}

void depthToSpace(const ops::DepthToSpace& op, Inputs inputs, Outputs outputs) {
  swapRuns(inputs[0], inputs[0].dim(2), op.block, op.block * outputs[0].dim(3), outputs[0]);
}

}  // namespace

void addBlocks(KernelTable& table) {
  table.add(spaceToBatch);
  table.add(batchToSpace);
  table.add(spaceToDepth);
  table.add(depthToSpace);
}

}  // namespace opscope::reference
