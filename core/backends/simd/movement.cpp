// Every op here is a list of blocks to copy, worked out before the run.
#include <cstring>
#include <utility>

#include "core/backends/simd/handlers.hpp"
#include "core/backends/simd/strided_walk.hpp"

namespace opscope::simd {
namespace {

/// Where a block lies in a tensor, in elements.
struct Place {
  size_t tensor = 0;
  int64_t offset = 0;
  Shape strides;
};

struct Copy {
  Copy(const Shape& shape, const Place& source, const Place& target)
      : from(source), to(target), walk(shape, source.strides, target.strides) {}

  Place from;
  Place to;
  StridedWalk walk;
};

/// One pixel's channels are mostly too few to pay for a call.
inline void copyRun(const std::byte* from, std::byte* to, int64_t bytes) {
  constexpr int64_t kVector = 16;
  if (bytes < kVector || bytes > 8 * kVector) {
    std::memcpy(to, from, bytes);
    return;
  }
  for (int64_t i = 0; i < bytes - kVector; i += kVector) std::memcpy(to + i, from + i, kVector);
  std::memcpy(to + bytes - kVector, from + bytes - kVector, kVector);
}

template <size_t Bytes>
inline void copyRow(const std::byte* from, std::byte* to, StridedWalk::Offsets steps, int64_t count) {
  constexpr int64_t kBytes = Bytes;
  if (steps[0] == 1 && steps[1] == 1) {
    copyRun(from, to, count * kBytes);
  } else if (steps[0] == 0 && steps[1] == 1 && std::count(from, from + Bytes, *from) == kBytes) {
    std::fill_n(to, count * kBytes, *from);
  } else {
    for (int64_t i = 0; i < count; ++i) std::memcpy(to + i * steps[1] * kBytes, from + i * steps[0] * kBytes, Bytes);
  }
}

template <size_t Bytes>
void runCopy(const Copy& copy, const std::byte* source, std::byte* target, Workers& workers) {
  constexpr int64_t kBytes = Bytes;
  const StridedWalk::Offsets rowStrides = copy.walk.rows().strides;
  const StridedWalk::Offsets steps = copy.walk.columns().strides;
  copy.walk.run(workers, [&](StridedWalk::Offsets offsets, int64_t /*index*/, int64_t rows, int64_t columns) {
    // A transpose goes in strips, so that each cache line that it reads serves many rows before it is dropped.
    constexpr int64_t kStrip = 8;
    const int64_t strip = steps[0] > 1 && rowStrides[0] == 1 ? kStrip : columns;
    for (int64_t column = 0; column < columns; column += strip) {
      const std::byte* from = source + (copy.from.offset + offsets[0] + column * steps[0]) * kBytes;
      std::byte* to = target + (copy.to.offset + offsets[1] + column * steps[1]) * kBytes;
      for (int64_t row = 0; row < rows; ++row)
        copyRow<Bytes>(from + row * rowStrides[0] * kBytes, to + row * rowStrides[1] * kBytes, steps,
                       std::min(strip, columns - column));
    }
  });
}

auto copierFor(DType dtype) -> decltype(&runCopy<1>) {
  switch (elementSize(dtype)) {
    case 1: return runCopy<1>;
    case 2: return runCopy<2>;
    case 4: return runCopy<4>;
    case 8: return runCopy<8>;
    default: return nullptr;
  }
}

/// A copy from an input that the op does not have reads a zero.
Offer offerCopies(const OpSite& site, const std::vector<Copy>& copies) {
  const auto copier = copierFor(site.input(0).dtype);
  if (copier == nullptr) return Offer::refuse("it moves only numbers");
  return site.offer(std::string(site.op().operation->name()), [copier, copies]() -> Kernel {
    return [copier, copies](std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
      static constexpr std::array<std::byte, 8> kZero{};
      for (const Copy& copy : copies) {
        const std::byte* source = copy.from.tensor < inputs.size() ? inputs[copy.from.tensor].bytes() : kZero.data();
        copier(copy, source, outputs[copy.to.tensor].bytes(), workers);
      }
    };
  });
}

/// Repeats the input along each axis until it fills the output.
Offer offerRepeats(const OpSite& site) {
  const Shape& whole = *site.output().shape;
  if (elementCount(whole) == 0) return offerCopies(site, {});
  Shape part = *site.input(0).shape;
  part.insert(part.begin(), whole.size() - part.size(), 1);
  const Shape strides = stridesOf(part);
  // Each axis becomes two: which copy, and where in it.
  Shape block;
  Place from;
  for (size_t axis = 0; axis < whole.size(); ++axis) {
    block.insert(block.end(), {whole[axis] / part[axis], part[axis]});
    from.strides.insert(from.strides.end(), {0, strides[axis]});
  }
  return offerCopies(site, {Copy(block, from, Place{0, 0, stridesOf(block)})});
}

/// For a Concat of many short rows. It writes the output once and in order, where copying each input in turn would walk
/// over all of it again and again.
Offer offerInterleaving(const OpSite& site, int64_t rows) {
  std::vector<int64_t> rowBytes;
  rowBytes.reserve(site.op().inputs.size());
  for (size_t i = 0; i < site.op().inputs.size(); ++i)
    rowBytes.push_back(elementCount(*site.input(i).shape) / rows *
                       static_cast<int64_t>(elementSize(site.output().dtype)));
  return offerKernel(site, "Concat",
                     [rows, rowBytes](std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
                       const int64_t line = static_cast<int64_t>(outputs[0].byteSize()) / rows;
                       shareOut(workers, rows, line / 4, [&](Range part, int) {
                         std::byte* to = outputs[0].bytes() + part.begin * line;
                         for (int64_t row = part.begin; row < part.end; ++row) {
                           for (size_t i = 0; i < inputs.size(); to += rowBytes[i++])
                             copyRun(inputs[i].bytes() + row * rowBytes[i], to, rowBytes[i]);
                         }
                       });
                     });
}

/// Along each axis the output is the input backward, forward and backward again. `skipped` is 1 where the edge itself
/// is not repeated.
Offer offerMirrors(const OpSite& site, const std::vector<int64_t>& margins, int64_t skipped) {
  constexpr size_t kMostBlocks = 81;
  struct Block {
    Shape shape;
    Place from;
    Place to;
  };
  const Shape& inner = *site.input(0).shape;
  std::vector<Block> blocks{{inner, {0, 0, stridesOf(inner)}, {0, 0, stridesOf(*site.output().shape)}}};
  for (size_t axis = 0; axis < inner.size(); ++axis) {
    const auto [before, size, after] = std::array{margins[2 * axis], inner[axis], margins[2 * axis + 1]};
    for (const Block& whole : std::exchange(blocks, {})) {
      const auto add = [&](int64_t count, int64_t source, int64_t direction, int64_t target) {
        if (count == 0) return;
        Block& block = blocks.emplace_back(whole);
        block.shape[axis] = count;
        block.from.offset += source * whole.from.strides[axis];
        block.from.strides[axis] *= direction;
        block.to.offset += target * whole.to.strides[axis];
      };
      add(before, before - 1 + skipped, -1, 0);
      add(size, 0, 1, before);
      add(after, size - 1 - skipped, -1, before + size);
    }
    if (blocks.size() > kMostBlocks) return Offer::refuse("it mirrors along four axes at most");
  }
  std::vector<Copy> copies;
  copies.reserve(blocks.size());
  for (const Block& block : blocks) copies.emplace_back(block.shape, block.from, block.to);
  return offerCopies(site, copies);
}

Offer refuseVariable() { return Offer::refuse("it needs constant axes and sizes"); }

}  // namespace

Offer offerConcat(const OpSite& site, const ops::Concat& concat, InstructionSet /*set*/) {
  Place to{0, 0, stridesOf(*site.output().shape)};
  const size_t axis = normalizeAxis(concat.axis, to.strides.size());
  const int64_t rows = productOf(*site.output().shape, 0, axis);
  const auto hasLongRuns = [&](ValueId input) {
    const Fact& fact = site.program().values[input];
    return elementCount(*fact.shape) / rows * elementSize(fact.dtype) >= 16;
  };
  if (rows >= 64 && std::ranges::all_of(site.op().inputs, hasLongRuns)) return offerInterleaving(site, rows);
  std::vector<Copy> copies;
  for (size_t i = 0; i < site.op().inputs.size(); ++i) {
    const Shape& shape = *site.input(i).shape;
    if (elementCount(shape) == 0) continue;
    copies.emplace_back(shape, Place{i, 0, stridesOf(shape)}, to);
    to.offset += shape[axis] * to.strides[axis];
  }
  return offerCopies(site, copies);
}

Offer offerSplit(const OpSite& site, const ops::Split& /*split*/, InstructionSet /*set*/) {
  if (!site.input(1).constant) return refuseVariable();
  Place from{0, 0, stridesOf(*site.input(0).shape)};
  const size_t axis = normalizeAxis(site.input(1).constant.tensor().integerAt(0), from.strides.size());
  std::vector<Copy> copies;
  for (size_t i = 0; i < site.op().outputs.size(); ++i) {
    const Shape& shape = *site.output(i).shape;
    copies.emplace_back(shape, from, Place{i, 0, stridesOf(shape)});
    from.offset += shape[axis] * from.strides[axis];
  }
  return offerCopies(site, copies);
}

Offer offerPad(const OpSite& site, const ops::Pad& pad, InstructionSet /*set*/) {
  if (!site.input(1).constant) return refuseVariable();
  const std::vector<int64_t> margins = site.input(1).constant.tensor().integers();
  if (pad.mode != ops::PadMode::Constant) return offerMirrors(site, margins, pad.mode == ops::PadMode::Reflect ? 1 : 0);
  const Shape& inner = *site.input(0).shape;
  const Place fill{2, 0, Shape(inner.size(), 0)};
  Shape block = *site.output().shape;
  Place to{0, 0, stridesOf(block)};
  std::vector<Copy> copies;
  // Each axis in turn peels its two margins off the block, until only the input's place is left.
  for (size_t axis = 0; axis < inner.size(); ++axis) {
    block[axis] = margins[2 * axis];
    copies.emplace_back(block, fill, to);
    to.offset += block[axis] * to.strides[axis];
    block[axis] = margins[2 * axis + 1];
    copies.emplace_back(block, fill, Place{0, to.offset + inner[axis] * to.strides[axis], to.strides});
    block[axis] = inner[axis];
  }
  copies.emplace_back(inner, Place{0, 0, stridesOf(inner)}, to);
  return offerCopies(site, copies);
}

Offer offerSlice(const OpSite& site, const ops::SliceLike& slice, InstructionSet /*set*/) {
  const std::vector<Fact> inputs = site.program().factsOf(site.op().inputs);
  if (std::any_of(inputs.begin() + 1, inputs.end(), [](const Fact& fact) { return !fact.constant; })) {
    return refuseVariable();
  }
  Place from{0, 0, stridesOf(*site.input(0).shape)};
  Shape block;
  for (const ops::SliceAxis& axis : slice.resolve(inputs).axes) {
    int64_t& stride = from.strides[block.size()];
    from.offset += axis.start * stride;
    if (axis.count > 1) stride *= axis.step;
    block.push_back(axis.count);
  }
  return offerCopies(site, {Copy(block, from, Place{0, 0, stridesOf(block)})});
}

Offer offerTranspose(const OpSite& site, const ops::Transpose& /*transpose*/, InstructionSet /*set*/) {
  if (!site.input(1).constant) return refuseVariable();
  const Shape strides = stridesOf(*site.input(0).shape);
  Place from;
  for (const int64_t axis : site.input(1).constant.tensor().integers()) {
    from.strides.push_back(strides[normalizeAxis(axis, strides.size())]);
  }
  const Shape& shape = *site.output().shape;
  return offerCopies(site, {Copy(shape, from, Place{0, 0, stridesOf(shape)})});
}

Offer offerBroadcast(const OpSite& site, const ops::BroadcastTo& /*broadcast*/, InstructionSet /*set*/) {
  return offerRepeats(site);
}

Offer offerTile(const OpSite& site, const ops::Tile& /*tile*/, InstructionSet /*set*/) { return offerRepeats(site); }

}  // namespace opscope::simd
