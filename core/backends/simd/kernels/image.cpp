#include "core/backends/simd/kernels/image.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/backends/simd/kernels/image.cpp"
#include <hwy/foreach_target.h>  // before any other header of Highway's

#include "core/backends/simd/kernels/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace opscope::simd::HWY_NAMESPACE {
namespace {

using Ints = hn::RebindToSigned<Floats>;
using Mask = hn::Mask<Floats>;
constexpr Ints kInts;

// Each lane is one output pixel.
struct Point {
  Vector x, y;
};
struct Colour {
  Vector r, g, b;
};

HWY_INLINE Vector splatOf(double value) { return splat(static_cast<float>(value)); }
HWY_INLINE Colour grey(float value) { return {splat(value), splat(value), splat(value)}; }
HWY_INLINE Vector mix(Vector a, Vector b, Vector part) { return hn::MulAdd(hn::Sub(b, a), part, a); }
HWY_INLINE Colour mix(Colour a, Colour b, Vector part) {
  return {mix(a.r, b.r, part), mix(a.g, b.g, part), mix(a.b, b.b, part)};
}
HWY_INLINE Colour choose(Mask first, Colour a, Colour b) {
  return {hn::IfThenElse(first, a.r, b.r), hn::IfThenElse(first, a.g, b.g), hn::IfThenElse(first, a.b, b.b)};
}

/// A NaN becomes `low`, so that no coordinate can lead outside the picture.
HWY_INLINE Vector within(Vector x, float low, float high) {
  return hn::IfThenElse(hn::Gt(x, splat(low)), hn::Min(x, splat(high)), splat(low));
}

class Picture {
 public:
  explicit Picture(const Warp& warp)
      : warp_(warp), right_(static_cast<float>(warp.width - 1)), bottom_(static_cast<float>(warp.height - 1)) {}

  HWY_INLINE Point clamped(Point p, float margin = 0) const {
    return {within(p.x, -margin, right_ + margin), within(p.y, -margin, bottom_ + margin)};
  }
  HWY_INLINE Mask holds(Point p) const {
    const Point inside = clamped(p);
    return hn::And(hn::Eq(inside.x, p.x), hn::Eq(inside.y, p.y));
  }

  HWY_INLINE Colour sample(Point place) const {
    if (warp_.isBytes && !warp_.turn && isWellInside(place)) return sampleInside(place);
    const Point p = clamped(place, warp_.blendsEdge ? 1 : 0);
    const Point low{hn::Floor(p.x), hn::Floor(p.y)};
    const Point high{hn::Add(low.x, splat(1)), hn::Add(low.y, splat(1))};
    const Vector across = hn::Sub(p.x, low.x);
    const Colour top = mix(tap(low), tap({high.x, low.y}), across);
    return mix(top, mix(tap({low.x, high.y}), tap(high), across), hn::Sub(p.y, low.y));
  }

  HWY_INLINE Colour turned(Point p) const {
    const Affine& m = *warp_.turn;
    const auto nearest = [&](size_t row) HWY_ATTR {
      return hn::Floor(
          hn::MulAdd(splatOf(m[row]), p.x, hn::MulAdd(splatOf(m[row + 1]), p.y, splatOf(m[row + 2] + 0.5))));
    };
    const Point source{nearest(0), nearest(3)};
    const auto& fill = warp_.turnFill;
    return choose(holds(source), read(source), {splat(fill[0]), splat(fill[1]), splat(fill[2])});
  }

 private:
  /// Whether all four taps of every lane, and the two bytes after them, lie in the picture.
  HWY_INLINE bool isWellInside(Point p) const {
    const Mask before = hn::And(hn::Lt(p.x, splat(right_ - 1)), hn::Lt(p.y, splat(bottom_)));
    return hn::AllTrue(kFloats, hn::And(before, hn::And(hn::Ge(p.x, splat(0)), hn::Ge(p.y, splat(0)))));
  }

  /// The usual case, in which the four taps share one index and need no clamping.
  HWY_INLINE Colour sampleInside(Point p) const {
    const auto column = hn::ConvertTo(kInts, p.x);
    const auto row = hn::ConvertTo(kInts, p.y);
    const auto pixel = hn::Add(hn::Mul(row, hn::Set(kInts, warp_.width)), column);
    const auto index = hn::Add(pixel, hn::Add(pixel, pixel));
    const auto* bytes = static_cast<const uint8_t*>(warp_.pixels);
    const int64_t rowBytes = int64_t{3} * warp_.width;
    // The model has pushed the frame out of the cache, so its rows are asked for early.
    constexpr int64_t kRowsAhead = 8;
    constexpr int64_t kLineBytes = 64;
    const int64_t first = hn::GetLane(index) + kRowsAhead * rowBytes;
    for (int64_t ahead = first; ahead < std::min(first + 3 * rowBytes, (warp_.height - 1) * rowBytes);
         ahead += rowBytes) {
      __builtin_prefetch(bytes + ahead);
      __builtin_prefetch(bytes + ahead + std::min(kLineBytes, rowBytes - 1));
    }
    // Eight bytes hold both taps of a row. Plain loads of them cost less than two gathers, which many CPUs microcode.
    HWY_ALIGN int32_t offsets[kLanes];
    HWY_ALIGN int32_t top[2 * kLanes];
    HWY_ALIGN int32_t bottom[2 * kLanes];
    hn::Store(index, kInts, offsets);
#pragma GCC unroll 16
    for (int64_t lane = 0; lane < kLanes; ++lane) {
      std::memcpy(top + 2 * lane, bytes + offsets[lane], sizeof(int64_t));
      std::memcpy(bottom + 2 * lane, bytes + rowBytes + offsets[lane], sizeof(int64_t));
    }
    const Vector across = hn::Sub(p.x, hn::ConvertTo(kFloats, column));
    return mix(mixedPairs(top, across), mixedPairs(bottom, across), hn::Sub(p.y, hn::ConvertTo(kFloats, row)));
  }

  /// `words` has two for each lane, which begin with the bytes of two neighbouring pixels.
  static HWY_INLINE Colour mixedPairs(const int32_t* words, Vector across) {
    hn::Vec<Ints> first;
    hn::Vec<Ints> second;
    hn::LoadInterleaved2(kInts, words, first, second);
    const auto rightRed = hn::And(hn::ShiftRight<24>(first), hn::Set(kInts, 0xFF));
    return mix(unpacked(first), unpacked(hn::Or(rightRed, hn::ShiftLeft<8>(second))), across);
  }

  static HWY_INLINE Colour unpacked(hn::Vec<Ints> rgb) {
    const auto byte = hn::Set(kInts, 0xFF);
    return {hn::ConvertTo(kFloats, hn::And(rgb, byte)), hn::ConvertTo(kFloats, hn::And(hn::ShiftRight<8>(rgb), byte)),
            hn::ConvertTo(kFloats, hn::And(hn::ShiftRight<16>(rgb), byte))};
  }

  HWY_INLINE Colour tap(Point p) const {
    const Colour colour = warp_.turn ? turned(p) : read(p);
    return warp_.blendsEdge ? choose(holds(p), colour, grey(warp_.fill)) : colour;
  }

  HWY_INLINE Colour read(Point place) const {
    const Point p = clamped(place);
    const auto pixel =
        hn::Add(hn::Mul(hn::ConvertTo(kInts, p.y), hn::Set(kInts, warp_.width)), hn::ConvertTo(kInts, p.x));
    const auto index = hn::Add(pixel, hn::Add(pixel, pixel));
    if (!warp_.isBytes) {
      const auto* floats = static_cast<const float*>(warp_.pixels);
      return {hn::GatherIndex(kFloats, floats, index), hn::GatherIndex(kFloats, floats + 1, index),
              hn::GatherIndex(kFloats, floats + 2, index)};
    }
    // One load of four bytes gets all three channels. That of the last pixel starts a byte early, to stay inside.
    const auto start = hn::Min(index, hn::Set(kInts, warp_.width * warp_.height * 3 - 4));
    const auto word = hn::GatherOffset(kInts, static_cast<const int32_t*>(warp_.pixels), start);
    return unpacked(hn::IfThenElse(hn::Eq(start, index), word, hn::ShiftRight<8>(word)));
  }

  const Warp warp_;  // a copy, which the compiler knows that no store changes
  float right_;
  float bottom_;
};

HWY_INLINE void storeScaled(Colour colour, Vector scale, Vector shift, float* to, int64_t left) {
  float tail[3 * kLanes];
  hn::StoreInterleaved3(hn::MulAdd(colour.r, scale, shift), hn::MulAdd(colour.g, scale, shift),
                        hn::MulAdd(colour.b, scale, shift), kFloats, left >= kLanes ? to : tail);
  if (left < kLanes) std::memcpy(to, tail, 3 * left * sizeof(float));
}

void warpRows(const Warp& warp, Range rows) {
  const Picture picture(warp);
  const Affine& m = warp.map;
  const auto [t6, t7] = warp.perspective;
  const Vector lanes = hn::Iota(kFloats, 0);  // built in memory, which would stall each round of the loop
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    const auto y = static_cast<double>(row);
    const Point start{splatOf(m[1] * y + m[2]), splatOf(m[4] * y + m[5])};
    const Range inside = row >= warp.insideRows.begin && row < warp.insideRows.end ? warp.insideColumns : Range{};
    const Point step{splatOf(m[0]), splatOf(m[3])};
    for (int64_t column = 0; column < warp.outputWidth; column += kLanes) {
      const Vector x = hn::Add(lanes, splat(static_cast<float>(column)));
      Point place{hn::MulAdd(step.x, x, start.x), hn::MulAdd(step.y, x, start.y)};
      Mask shown =
          hn::And(hn::Ge(x, splat(static_cast<float>(inside.begin))), hn::Lt(x, splat(static_cast<float>(inside.end))));
      if (t6 != 0 || t7 != 0) {
        const Vector depth = hn::MulAdd(splat(t6), x, splatOf(t7 * y + 1));
        shown = hn::AndNot(hn::Eq(depth, splat(0)), shown);
        place = {hn::Div(place.x, depth), hn::Div(place.y, depth)};
      }
      const Colour colour = warp.turnsOnly ? picture.turned({x, splatOf(y)}) : picture.sample(place);
      storeScaled(choose(shown, colour, grey(warp.fill)), splat(warp.scale), splat(warp.shift),
                  warp.output + 3 * (row * warp.outputWidth + column), warp.outputWidth - column);
    }
  }
}

void overlaps(BoxColumns boxes, int64_t chosen, float* out) {
  const auto one = [&](int64_t column) HWY_ATTR { return splat(boxes.data[column * boxes.stride + chosen]); };
  for (int64_t i = 0; i < boxes.count; i += kLanes) {
    const auto each = [&](int64_t column)
                          HWY_ATTR { return loadUpTo(boxes.data + column * boxes.stride + i, boxes.count - i); };
    const auto shared = [&](int64_t axis) HWY_ATTR {
      return hn::Max(splat(0), hn::Sub(hn::Min(one(axis + 2), each(axis + 2)), hn::Max(one(axis), each(axis))));
    };
    const Vector both = hn::Mul(shared(0), shared(1));
    const Vector ratio = hn::Div(both, hn::Sub(hn::Add(one(4), each(4)), both));
    storeUpTo(hn::IfThenElseZero(hn::Gt(both, splat(0)), ratio), out + i, boxes.count - i);
  }
}

constexpr ImageKernels kKernels{warpRows, overlaps};

}  // namespace
}  // namespace opscope::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opscope::simd {

const ImageKernels& imageKernels(InstructionSet set) { return *OPSCOPE_SIMD_PICK(set, kKernels); }

}  // namespace opscope::simd
#endif
