#include "core/backends/simd/image.hpp"

#include <cmath>
#include <cstring>

#include "core/backends/simd/handlers.hpp"
#include "core/backends/simd/kernels/image.hpp"

namespace opscope::simd {
namespace {

constexpr int64_t kSampleCost = 16;

/// One step for a chain of image ops. Its inputs are the images, and then each op's other operands in turn.
struct WarpStep {
  const ImageKernels* kernels = nullptr;
  Warp constants;  ///< the parts that are known before the run
  enum class Aim : uint8_t { Fixed, Transforms, Boxes } aim = Aim::Fixed;

  void operator()(std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) const {
    const Tensor& images = inputs[0];
    Tensor& output = outputs[0];
    Warp warp = constants;
    if (warp.turn) warp.turn = ops::RotateWithOffset::matrix(images.shape(), inputs[1], inputs[2]);
    const std::span<const Tensor> operands = inputs.subspan(warp.turn ? 3 : 1);
    const int64_t floatsEach = productOf(output.shape(), 1, 4);
    for (int64_t item = 0; item < output.dim(0); ++item) {
      warp.output = output.data<float>() + item * floatsEach;
      const int64_t image = aim == Aim::Boxes ? operands[1].integerAt(item) : item;
      if (image < 0 || image >= images.dim(0)) {
        std::fill_n(warp.output, floatsEach, warp.shift);
        continue;
      }
      warp.pixels = images.bytes() + image * (images.byteSize() / images.dim(0));
      if (aim == Aim::Transforms) aimByTransform(warp, operands[0], item);
      if (aim == Aim::Boxes) aimAtBox(warp, operands[0].data<float>() + 4 * item, output.dim(1));
      shareOut(workers, output.dim(1), kSampleCost * warp.outputWidth,
               [&](Range rows, int) { kernels->warp(warp, rows); });
    }
  }

  static void aimByTransform(Warp& warp, const Tensor& transforms, int64_t item) {
    const float* numbers = transforms.data<float>() + (transforms.dim(0) == 1 ? 0 : 8 * item);
    std::copy_n(numbers, 6, warp.map.begin());
    warp.perspective = {numbers[6], numbers[7]};
  }

  static void aimAtBox(Warp& warp, const float* box, int64_t outputHeight) {
    const ops::CropAxis y = ops::CropAndResize::axis(box[0], box[2], warp.height, outputHeight);
    const ops::CropAxis x = ops::CropAndResize::axis(box[1], box[3], warp.width, warp.outputWidth);
    warp.map = {x.step, 0, x.start, 0, y.step, y.start};
    warp.insideColumns = insideOf(x, warp.width, warp.outputWidth);
    warp.insideRows = insideOf(y, warp.height, outputHeight);
  }

  /// In doubles, since a box that ends exactly on the picture's edge is common, and floats might put it outside.
  static Range insideOf(ops::CropAxis axis, int64_t imageSize, int64_t cropSize) {
    Range inside{0, cropSize};
    while (inside.size() > 0 && !axis.isInside(inside.begin, imageSize)) ++inside.begin;
    while (inside.size() > 0 && !axis.isInside(inside.end - 1, imageSize)) --inside.end;
    return inside;
  }
};

ops::CropAxis resizeAxis(const ops::Resize& resize, int64_t from, int64_t to) {
  const int64_t ends = resize.alignCorners && to > 1 ? 1 : 0;
  const double step = static_cast<double>(from - ends) / static_cast<double>(to - ends);
  return {resize.halfPixelCenters ? (step - 1) / 2 : 0, step};
}

/// Takes ops one after another for as long as they fit into a WarpStep.
class WarpChain {
 public:
  explicit WarpChain(const OpSite& first) : site_(first), offer_{.inputs = {first.op().inputs[0]}} {}

  bool takeCast() {
    const auto* cast = peek<ops::Cast>();
    if (cast == nullptr || cast->to != DType::Float32 || site_->input(0).dtype != DType::UInt8) return false;
    step_.constants.isBytes = true;
    return take("bytes");
  }

  bool takeRotation() {
    const auto* rotation = peek<ops::RotateWithOffset>();
    if (rotation == nullptr) return false;
    step_.constants.turn = Affine{};
    step_.constants.turnFill = rotation->fill;
    return take("rotate");
  }

  bool takeSampling() {
    Warp& warp = step_.constants;
    if (const auto* transform = peek<ops::Transform>()) {
      const bool blends = transform->border == ops::Border::Constant;
      if (transform->sampling != ops::Sampling::Bilinear || (!blends && transform->border != ops::Border::Nearest))
        return false;
      step_.aim = WarpStep::Aim::Transforms;
      warp.blendsEdge = blends;
      warp.fill = transform->fill;
      return take("transform");
    }
    if (const auto* crop = peek<ops::CropAndResize>(); crop != nullptr && crop->sampling == ops::Sampling::Bilinear) {
      step_.aim = WarpStep::Aim::Boxes;
      warp.fill = crop->fill;
      return take("crop");
    }
    // A resize by itself has a kernel of its own, for any number of channels.
    const auto* resize = offer_.ops.empty() ? nullptr : peek<ops::Resize>();
    if (resize == nullptr || resize->mode != ops::ResizeMode::Bilinear) return false;
    const ops::CropAxis y = resizeAxis(*resize, site_->input(0).shape->at(1), site_->output().shape->at(1));
    const ops::CropAxis x = resizeAxis(*resize, site_->input(0).shape->at(2), site_->output().shape->at(2));
    warp.map = {x.step, 0, x.start, 0, y.step, y.start};
    return take("resize");
  }

  bool takeScaling() {
    const auto* binary = peek<ops::Binary>();
    if (binary == nullptr || !site_->input(1).constant || elementCount(*site_->input(1).shape) != 1 ||
        site_->output().shape != site_->input(0).shape) {
      return false;
    }
    const auto number = static_cast<float>(site_->input(1).constant.tensor().numberAt(0));
    const float factor = binary->kind == ops::BinaryKind::Div ? 1 / number : number;
    if (!std::isfinite(factor)) return false;
    switch (binary->kind) {
      case ops::BinaryKind::Add: step_.constants.shift += number; break;
      case ops::BinaryKind::Sub: step_.constants.shift -= number; break;
      case ops::BinaryKind::Mul:
      case ops::BinaryKind::Div:
        step_.constants.scale *= factor;
        step_.constants.shift *= factor;
        break;
      default: return false;
    }
    return take("scale");
  }

  Offer finish(const Shape& images, bool samples, InstructionSet set) {
    step_.kernels = &imageKernels(set);
    step_.constants.turnsOnly = !samples;
    step_.constants.height = static_cast<int32_t>(images[1]);
    step_.constants.width = static_cast<int32_t>(images[2]);
    offer_.build = [step = step_] { return Kernel(step); };
    return std::move(offer_);
  }

 private:
  /// The next op, where it is of this kind and its first operand is what the chain has made.
  template <typename Kind>
  const Kind* peek() const {
    if (!site_ || !site_->program().isStatic(site_->op())) return nullptr;
    const Op& op = site_->op();
    return offer_.ops.empty() || op.inputs[0] == offer_.outputs[0] ? op.as<Kind>() : nullptr;
  }

  bool take(std::string_view word) {
    const Op& op = site_->op();
    if (!offer_.kernel.ends_with(word)) offer_.kernel.append(offer_.ops.empty() ? "" : " + ").append(word);
    offer_.ops.push_back(site_->id());
    offer_.inputs.insert(offer_.inputs.end(), op.inputs.begin() + 1, op.inputs.end());
    offer_.outputs = op.outputs;
    step_.constants.outputWidth = site_->output().shape->at(2);
    site_ = site_->next();
    return true;
  }

  std::optional<OpSite> site_;
  Offer offer_;
  WarpStep step_;
};

/// Floats hold each coordinate exactly, and an int32 each offset.
bool isRgbPicture(const Shape& shape) {
  constexpr int64_t kLongestSide = 1 << 14;
  return shape.size() == 4 && shape[3] == 3 && std::max(shape[1], shape[2]) <= kLongestSide && shape[1] * shape[2] > 1;
}

template <size_t PixelBytes>
void flipRow(const std::byte* in, std::byte* out, int64_t width, size_t pixelBytes) {
  const size_t size = PixelBytes != 0 ? PixelBytes : pixelBytes;
  for (int64_t x = 0; x < width; ++x) std::memcpy(out + x * size, in + (width - 1 - x) * size, size);
}

}  // namespace

bool isWarp(const Op& op) {
  return op.as<ops::Transform>() || op.as<ops::RotateWithOffset>() || op.as<ops::CropAndResize>();
}

std::optional<Offer> offerWarp(const OpSite& site, InstructionSet set) {
  const Op& op = site.op();
  const bool isImageOp = isWarp(op);
  if (!isImageOp && !op.as<ops::Cast>()) return std::nullopt;
  const Shape& images = *site.input(0).shape;
  if (isRgbPicture(images)) {
    WarpChain chain(site);
    if (chain.takeCast() || isFloat(site.input(0))) {
      const bool turns = chain.takeRotation();
      const bool samples = chain.takeSampling();
      if (turns || samples) {
        while (chain.takeScaling()) {
        }
        return chain.finish(images, samples, set);
      }
    }
  }
  if (!isImageOp) return std::nullopt;
  if (!isFloat(site.input(0))) return refuseType();
  if (!isRgbPicture(images)) return Offer::refuse("it takes pictures of three channels, up to 16384 pixels a side");
  return Offer::refuse("it samples bilinearly, with a constant or repeated border and an output of known size");
}

Offer offerFlip(const OpSite& site, const ops::FlipLeftRight& /*flip*/, InstructionSet /*set*/) {
  return site.offer("flip", [] {
    return [](std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& workers) {
      const Tensor& images = inputs[0];
      const int64_t width = images.dim(2);
      const size_t pixelBytes = images.dim(3) * elementSize(images.dtype());
      const auto flip = pixelBytes == 3 ? flipRow<3> : flipRow<0>;
      shareOut(workers, images.dim(0) * images.dim(1), width, [&](Range rows, int) {
        for (int64_t row = rows.begin; row < rows.end; ++row) {
          const size_t start = row * width * pixelBytes;
          flip(images.bytes() + start, outputs[0].bytes() + start, width, pixelBytes);
        }
      });
    };
  });
}

}  // namespace opscope::simd
