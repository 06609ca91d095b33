#include "core/program/ops/movement.hpp"

#include <algorithm>

#include "core/backends/reference/elements.hpp"
#include "core/program/ops/views.hpp"

namespace opscope::reference {
namespace {

void transpose(const ops::Transpose& /*op*/, Inputs inputs, Outputs outputs) {
  const Shape strides = stridesOf(inputs[0].shape());
  Shape permuted;
  for (const int64_t axis : inputs[1].integers()) permuted.push_back(strides[normalizeAxis(axis, strides.size())]);
  gatherAlong(Cursor(outputs[0].shape(), permuted), inputs[0], outputs[0]);
}

void slice(const ops::SliceLike& op, Inputs inputs, Outputs outputs) {
  std::vector<Fact> facts(inputs.size());
  std::ranges::transform(inputs, facts.begin(), Fact::of);
  const ops::ResolvedSlice resolved = op.resolve(facts);
  Shape strides = stridesOf(inputs[0].shape());
  Shape counts;
  int64_t start = 0;
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    start += resolved.axes[axis].start * strides[axis];
    strides[axis] *= resolved.axes[axis].step;
    counts.push_back(resolved.axes[axis].count);
  }
  gatherAlong(Cursor(counts, strides, start), inputs[0], outputs[0]);
}

/// Calls copy(part, offset in the part, offset in the whole, count) for the runs of a whole that is split along `axis`.
template <typename Copy>
void forEachRun(std::span<const Tensor> parts, const Tensor& whole, int64_t axis, const Copy& copy) {
  const size_t along = normalizeAxis(axis, whole.rank());
  for (int64_t outer = 0, offset = 0; offset < whole.size(); ++outer) {
    for (size_t part = 0; part < parts.size(); ++part) {
      const int64_t run = productOf(parts[part].shape(), along, whole.rank());
      copy(part, outer * run, offset, run);
      offset += run;
    }
  }
}

void concat(const ops::Concat& op, Inputs inputs, Outputs outputs) {
  forEachRun(inputs, outputs[0], op.axis, [&](size_t part, int64_t inPart, int64_t inWhole, int64_t count) {
    copyElements(inputs[part], inPart, outputs[0], inWhole, count);
  });
}

void split(const ops::Split& /*op*/, Inputs inputs, Outputs outputs) {
  forEachRun(outputs, inputs[0], inputs[1].integerAt(0),
             [&](size_t part, int64_t inPart, int64_t inWhole, int64_t count) {
               copyElements(inputs[0], inWhole, outputs[part], inPart, count);
             });
}

/// The input index that a padded index reads, or -1 for the fill.
int64_t unpadded(ops::PadMode mode, int64_t index, int64_t size) {
  if (index >= 0 && index < size) return index;
  if (mode == ops::PadMode::Constant) return -1;
  const int64_t skippedEdge = mode == ops::PadMode::Reflect ? 1 : 0;
  return index < 0 ? -index - 1 + skippedEdge : 2 * size - 1 - index - skippedEdge;
}

void pad(const ops::Pad& op, Inputs inputs, Outputs outputs) {
  const Tensor& input = inputs[0];
  const std::vector<int64_t> pads = inputs[1].integers();
  const Tensor fill = inputs.size() > 2 ? inputs[2] : Tensor(input.dtype(), {});
  const Shape strides = stridesOf(input.shape());
  Cursor cursor(outputs[0].shape(), strides);
  for (int64_t i = 0; i < outputs[0].size(); ++i, cursor.advance()) {
    int64_t source = 0;
    for (size_t axis = 0; axis < strides.size() && source >= 0; ++axis) {
      const int64_t index = unpadded(op.mode, cursor.index()[axis] - pads[2 * axis], input.dim(axis));
      source = index < 0 ? -1 : source + index * strides[axis];
    }
    copyElements(source < 0 ? fill : input, std::max<int64_t>(source, 0), outputs[0], i);
  }
}

void shapeOf(const ops::ShapeOf& /*op*/, Inputs inputs, Outputs outputs) {
  store(Tensor::ofInts(inputs[0].shape()), outputs[0]);
}

}  // namespace

void addMovement(KernelTable& table) {
  table.add(transpose);
  table.addFor<ops::Slice>(slice);
  table.addFor<ops::StridedSlice>(slice);
  table.addFor<ops::Reverse>(slice);
  table.add(concat);
  table.add(split);
  table.add(pad);
  table.add(shapeOf);
}

}  // namespace opscope::reference
