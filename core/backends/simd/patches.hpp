#pragma once

#include "core/backends/simd/kernels/gemm.hpp"
#include "core/backends/simd/layer.hpp"

namespace opscope::simd {

/// Presents the windows of a convolution as the rows of a matrix, copying as little as it can.
class Patches {
 public:
  /// Equally spaced matrices that together have one row for each output pixel.
  struct Lines {
    LeftRows first;
    int64_t count = 1;
    int64_t stride = 0;

    LeftRows operator[](int64_t index) const {
      LeftRows line = first;
      line.data += index * stride;
      return line;
    }
  };

  explicit Patches(const Layer& layer);

  /// The number of elements in a window.
  int64_t depth() const { return geometry_.y.kernel * geometry_.x.kernel * channels_; }
  /// What `gather` needs for this many output rows.
  int64_t scratchFloats(int64_t rows) const;
  /// The windows of some output rows of one picture, over one group's channels.
  Lines gather(const float* picture, Range rows, int64_t group, float* scratch) const;

 private:
  enum class Method : uint8_t {
    InPlace,     ///< a 1x1 window is its pixel
    PaddedRows,  ///< with few channels, each line of a window is read from a padded copy of the input's row
    Unfolded,    ///< each window is copied out, which is cheap beside its product once there are many channels
  };

  static Method methodFor(const Layer& layer);
  Lines padRows(const float* picture, Range rows, float* scratch) const;
  void unfoldWindow(const float* picture, int64_t row, int64_t column, float* out) const;

  ops::WindowGeometry geometry_;
  int64_t channels_;  ///< of one group
  Method method_;
};

/// How many inputs, padding included, lie under this many neighbouring outputs.
inline int64_t extentOf(const ops::AxisGeometry& axis, int64_t outputs) {
  return (outputs - 1) * axis.stride + (axis.kernel - 1) * axis.dilation + 1;
}

/// The length of a row with its padding on both sides.
inline int64_t paddedLength(const ops::AxisGeometry& axis) {
  return std::max(extentOf(axis, axis.output), axis.padBefore + axis.input);
}

/// Calls work(picture, rows) for the rows of each picture that lie in a range of a whole batch's rows.
template <typename Work>
void forEachPicture(Range rows, int64_t height, const Work& work) {
  for (int64_t picture = rows.begin / height; picture * height < rows.end; ++picture) {
    const int64_t top = picture * height;
    work(picture, Range{std::max<int64_t>(rows.begin - top, 0), std::min(rows.end - top, height)});
  }
}

}  // namespace opscope::simd
