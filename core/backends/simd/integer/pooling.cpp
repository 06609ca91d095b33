// The ops that combine neighbouring pixels of bytes.
#include <cstring>

#include "core/backends/simd/integer/handlers.hpp"
#include "core/backends/simd/patches.hpp"

namespace opscope::simd {
namespace {

/// The compiler makes this a loop of vectors. `largest` is unsigned.
void takeLarger(uint8_t* __restrict largest, const uint8_t* __restrict in, int64_t count, uint8_t flip) {
  for (int64_t i = 0; i < count; ++i) largest[i] = std::max<uint8_t>(largest[i], in[i] ^ flip);
}

/// Folds a window's lines, and then its taps, along whole rows. That does work which a stride would skip, but keeps
/// the vectors full however few the channels are.
struct ByteMaxPool {
  ops::WindowGeometry geometry;

  void operator()(std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) const {
    const int64_t line = elementCount({paddedLength(geometry.x), geometry.inChannels});
    const int64_t threadFloats = roundUp(divideUp(2 * line, 4), 16);
    float* scratch = scratchFloats(workers, threadFloats * workers.count());
    shareOut(workers, geometry.batch * geometry.y.output, line, [&](Range part, int thread) {
      auto* lines = reinterpret_cast<uint8_t*>(scratch + thread * threadFloats);
      for (int64_t row = part.begin; row < part.end; ++row) {
        std::memset(lines, 0, 2 * line);
        foldRow(inputs[0], row, lines, lines + line);
        store(lines + line, bytesOf(outputs[0]) + row * geometry.x.output * geometry.inChannels,
              flipOf(inputs[0].dtype()));
      }
    });
  }

  void foldRow(const Tensor& input, int64_t row, uint8_t* columns, uint8_t* windows) const {
    const auto& [batch, channels, outChannels, y, x] = geometry;
    for (int64_t tap = 0; tap < y.kernel; ++tap) {
      const int64_t source = row % y.output * y.stride - y.padBefore + tap * y.dilation;
      if (source < 0 || source >= y.input) continue;
      takeLarger(columns + x.padBefore * channels,
                 bytesOf(input) + (row / y.output * y.input + source) * x.input * channels, x.input * channels,
                 static_cast<uint8_t>(flipOf(input.dtype())));
    }
    for (int64_t tap = 0; tap < x.kernel; ++tap)
      takeLarger(windows, columns + tap * x.dilation * channels, ((x.output - 1) * x.stride + 1) * channels, 0);
  }

  void store(const uint8_t* windows, uint8_t* out, int32_t flip) const {
    const int64_t channels = geometry.inChannels;
    const int64_t count = geometry.x.output * channels;
    for (int64_t i = 0; i < geometry.x.output; ++i)
      std::memcpy(out + i * channels, windows + i * geometry.x.stride * channels, channels);
    for (int64_t i = 0; i < count; ++i) out[i] ^= flip;
  }
};

}  // namespace

Offer offerByteMaxPool(const OpSite& site, const ops::WindowGeometry& geometry) {
  return offerKernel(site, "int8 MaxPool", ByteMaxPool{geometry});
}

Offer offerByteResize(const OpSite& site, const ops::Resize& nearest) {
  return site.offer("int8 ResizeNearest",
                    [&nearest, in = *site.input(0).shape, out = *site.output().shape]() -> Kernel {
                      return [in, out, rows = nearest.taps(in[1], out[1]), columns = nearest.taps(in[2], out[2])](
                                 std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
                        const int64_t channels = in[3];
                        shareOut(workers, out[0] * out[1], out[2] * channels, [&](Range part, int) {
                          uint8_t* to = bytesOf(outputs[0]) + part.begin * out[2] * channels;
                          for (int64_t row = part.begin; row < part.end; ++row) {
                            const uint8_t* line =
                                bytesOf(inputs[0]) + (row / out[1] * in[1] + rows[row % out[1]].low) * in[2] * channels;
                            for (const ops::ResizeTap& x : columns)
                              to = std::copy_n(line + x.low * channels, channels, to);
                          }
                        });
                      };
                    });
}

Offer offerFixedPointResize(const OpSite& site, const ops::FixedPointResize& resize, InstructionSet set) {
  const Shape& in = *site.input(0).shape;
  const Shape& out = *site.output().shape;
  if (site.input(0).dtype != DType::Int8 || elementCount(in) == 0 || elementCount(out) == 0) return refuseUnlessBytes();
  return site.offer("int8 ResizeBilinear", [&resize, in, out, resizeRow = byteKernels(set).resizeRow]() -> Kernel {
    return [in, out, resizeRow, rows = resize.taps(in[1], out[1]), columns = resize.taps(in[2], out[2])](
               std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
      const int64_t line = in[2] * in[3];
      const int64_t threadWords = roundUp(line, 16) + 16;
      auto* scratch = reinterpret_cast<int32_t*>(scratchFloats(workers, threadWords * workers.count()));
      shareOut(workers, out[0] * out[1], out[2] * out[3], [&](Range part, int thread) {
        for (int64_t row = part.begin; row < part.end; ++row) {
          const uint8_t* image = bytesOf(inputs[0]) + row / out[1] * in[1] * line;
          const ops::ResizeTap y = rows[row % out[1]];
          resizeRow(image + y.low * line, image + y.high * line, y.fraction, in[2], in[3], columns,
                    scratch + thread * threadWords, bytesOf(outputs[0]) + row * out[2] * out[3]);
        }
      });
    };
  });
}

}  // namespace opscope::simd
