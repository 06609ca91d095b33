// Windows and products.
#include <algorithm>
#include <numeric>

#include "core/frameworks/onnx/translation/emitter.hpp"
#include "core/program/ops/blocks.hpp"
#include "core/program/ops/matrix.hpp"
#include "core/program/ops/resize.hpp"
#include "core/program/ops/windows.hpp"

namespace opscope::onnx {
namespace {

using Attributes = std::vector<Attribute>;

struct Slide {
  explicit Slide(const ops::Window& window) : padding(window.padding), axes{window.y, window.x} {}
  explicit Slide(const ops::Window3D& window) : padding(window.padding), axes(window.axes.begin(), window.axes.end()) {}

  /// [batch, channels, sizes...]
  Order layout() const { return axes.size() == 2 ? Order{0, 3, 1, 2} : Order{0, 4, 1, 2, 3}; }
  /// From [window..., a, b] to [b, a, window...].
  Order weightsLayout() const { return axes.size() == 2 ? Order{3, 2, 0, 1} : Order{4, 3, 0, 1, 2}; }
  bool isDilated() const {
    return std::ranges::any_of(axes, [](const ops::WindowAxis& axis) { return axis.dilation > 1; });
  }

  Attributes steps(Shape kernel) const {
    kernel.resize(axes.size());
    Attributes attributes{Attribute::ofInts("kernel_shape", kernel), Attribute::ofInts("strides", {}),
                          Attribute::ofInts("dilations", {})};
    for (const ops::WindowAxis& axis : axes) {
      attributes[1].ints.push_back(axis.stride);
      attributes[2].ints.push_back(axis.dilation);
    }
    if (!isDilated()) attributes.pop_back();
    return attributes;
  }

  /// Throws where the padding depends on a size that is not known, and `auto_pad` cannot say it.
  Attribute pads(const Shape& x, const Shape& kernel) const {
    Shape margins(2 * axes.size());
    for (size_t i = 0; i < axes.size() && padding != ops::Padding::Valid; ++i) {
      const ops::WindowAxis& axis = axes[i];
      margins[i] = axis.padBefore;
      margins[axes.size() + i] = axis.padAfter;
      if (padding == ops::Padding::Explicit) continue;
      if (axis.stride > 1 && x.at(i + 1) < 0) {
        if (isDilated() || axis.stride > kernel[i] + 1) fail("its padding needs the picture's size");
        return Attribute::ofString("auto_pad", "SAME_UPPER");
      }
      const int64_t total =
          std::max<int64_t>((kernel[i] - 1) * axis.dilation - std::max<int64_t>(x[i + 1] - 1, 0) % axis.stride, 0);
      margins[i] = total / 2;
      margins[axes.size() + i] = total - total / 2;
    }
    return Attribute::ofInts("pads", margins);
  }

  Attributes over(const Shape& x, const Shape& kernel) const {
    Attributes attributes = steps(kernel);
    attributes.push_back(pads(x, kernel));
    return attributes;
  }

  ops::Padding padding;
  std::vector<ops::WindowAxis> axes;
};

Shape shapeOfRank(const OpView& view, size_t index, size_t rank) {
  return view.input(index).knownShape().value_or(Shape(rank, -1));
}

TensorRef biasOf(Emitter& out, const convert::Ending& ending) {
  return ending.bias ? out.in(*ending.bias) : TensorRef();
}

convert::Ending endingOf(Emitter& out) {
  return out.draft.takeEnding(true, [](const OpView&) { return false; });
}

Emit convolution(const OpView& view, const Slide& slide) {
  const bool isDepthwise = view.as<ops::DepthwiseConv2D>() != nullptr;
  const Shape x = shapeOfRank(view, 0, slide.axes.size() + 2);
  const Shape& weights = view.knownShape(1);
  if (!isFullyKnown(weights) || (isDepthwise && !view.isConstant(1))) return {};
  const int64_t inputs = weights.end()[-2];
  Attributes attributes = slide.over(x, weights);
  attributes.push_back(Attribute::ofInt("group", isDepthwise ? inputs : std::max<int64_t>(x.back() / inputs, 1)));
  return [=](Emitter& out, const OpView& own) {
    const TensorRef pixels = out.in(own.op.inputs[0], slide.layout());
    const TensorRef filters =
        isDepthwise
            ? out.constant(out.transposed(own.tensor(1).reshaped({weights[0], weights[1], 1, weights[2] * weights[3]}),
                                          slide.weightsLayout()))
            : out.in(own.op.inputs[1], slide.weightsLayout());
    const convert::Ending ending = endingOf(out);
    out.set(ending.result, out.add("Conv", {pixels, filters, biasOf(out, ending)}, attributes), slide.layout());
  };
}

Emit transposedConvolution(const OpView& view, const Slide& slide) {
  const size_t count = slide.axes.size();
  const Shape& x = view.knownShape(0);
  const Shape y = view.output().knownShape().value_or(Shape(count + 2, -1));
  const Shape& weights = view.knownShape(1);
  if (!isFullyKnown({x.begin() + 1, x.end()}) || !isFullyKnown({y.begin() + 1, y.end()})) return {};
  Shape pads(2 * count);
  Shape extras(count);
  for (size_t i = 0; i < count; ++i) {
    const ops::WindowAxis& axis = slide.axes[i];
    pads[i] = ops::resolveAxis(slide.padding, axis, y[i + 1], weights[i]).padBefore;
    const int64_t spare = (x[i + 1] - 1) * axis.stride + (weights[i] - 1) * axis.dilation + 1 - pads[i] - y[i + 1];
    (spare >= 0 ? pads[count + i] : extras[i]) = std::abs(spare);
  }
  Attributes attributes = slide.steps(weights);
  attributes.insert(attributes.end(), {Attribute::ofInts("pads", pads), Attribute::ofInts("output_padding", extras)});
  return [=](Emitter& out, const OpView& own) {
    const std::vector inputs{out.in(own.op.inputs[0], slide.layout()), out.in(own.op.inputs[1], slide.weightsLayout())};
    const convert::Ending ending = endingOf(out);
    out.set(ending.result, out.add("ConvTranspose", {inputs[0], inputs[1], biasOf(out, ending)}, attributes),
            slide.layout());
  };
}

/// An op of one input and one output that wants its channels first.
Emit onPlanes(std::string op, const Attributes& attributes, const Order& layout = {0, 3, 1, 2}) {
  return [op = std::move(op), attributes, layout](Emitter& out, const OpView& view) {
    out.set(view.op.outputs[0], out.add(op, {out.in(view.op.inputs[0], layout)}, attributes), layout);
  };
}

Emit pool(const OpView& view, ops::PoolKind kind, const Slide& slide, const Shape& kernel) {
  const Attributes attributes = slide.over(shapeOfRank(view, 0, kernel.size() + 2), kernel);
  const Shape& pads = attributes.back().ints;
  for (size_t i = 0; i < pads.size(); ++i) {
    if (pads[i] >= kernel[i % kernel.size()]) return {};
  }
  if (kind == ops::PoolKind::Average && slide.isDilated()) return {};
  return onPlanes(kind == ops::PoolKind::Max ? "MaxPool" : "AveragePool", attributes, slide.layout());
}

void resize(Emitter& out, const OpView& view) {
  const ops::Resize& op = *view.as<ops::Resize>();
  const Order layout{0, 3, 1, 2};
  TensorRef x = out.in(view.op.inputs[0], layout);
  if (view.input(0).dtype != view.output().dtype) x = out.cast(x, view.output().dtype);
  const Shape y = passes::permuted(view.output().knownShape().value_or(Shape(4, -1)), layout);
  const TensorRef sizes = isFullyKnown(y)
                              ? out.longs(y)
                              : out.add("Concat",
                                        {out.add("Slice", {out.add("Shape", {x}), out.longs({0}), out.longs({2})}),
                                         out.longsIn(view.op.inputs[1])},
                                        {Attribute::ofInt("axis", 0)});
  const char* coordinates = op.halfPixelCenters ? "half_pixel" : "asymmetric";
  const Attributes attributes{
      Attribute::ofString("mode", op.mode == ops::ResizeMode::Nearest ? "nearest" : "linear"),
      Attribute::ofString("coordinate_transformation_mode", op.alignCorners ? "align_corners" : coordinates),
      Attribute::ofString("nearest_mode", op.alignCorners || op.halfPixelCenters ? "round_prefer_ceil" : "floor")};
  out.set(view.op.outputs[0], out.add("Resize", {x, {}, {}, sizes}, attributes), layout);
}

TensorRef matrices(Emitter& out, const OpView& view, size_t index, bool isTransposed) {
  Order layout(isTransposed ? view.rank(index) : 0);
  std::iota(layout.begin(), layout.end(), 0);
  if (isTransposed) std::swap(layout.end()[-1], layout.end()[-2]);
  return out.in(view.op.inputs[index], layout);
}

void product(Emitter& out, const OpView& view) {
  const ops::MatMul& op = *view.as<ops::MatMul>();
  std::vector inputs{matrices(out, view, 0, op.transposeA), matrices(out, view, 1, op.transposeB)};
  const bool isGemm = view.output().knownShape().value_or(Shape()).size() == 2 && isFloating(view.output().dtype);
  const convert::Ending ending = isGemm ? endingOf(out) : convert::Ending{.result = view.op.outputs[0]};
  if (ending.bias) inputs.push_back(out.in(*ending.bias));
  out.set(ending.result, out.add(ending.bias ? "Gemm" : "MatMul", inputs));
}

void einsum(Emitter& out, const OpView& view) {
  std::vector<TensorRef> inputs(view.inputCount());
  std::ranges::transform(view.op.inputs, inputs.begin(), [&](ValueId input) { return out.in(input); });
  out.set(view.op.outputs[0],
          out.add("Einsum", inputs, {Attribute::ofString("equation", view.as<ops::Einsum>()->equation)}));
}

Emit responseNorm(const ops::LocalResponseNorm& op) {
  const int64_t size = 2 * op.radius + 1;
  return onPlanes("LRN",
                  {Attribute::ofInt("size", size), Attribute::ofFloat("alpha", op.alpha * static_cast<double>(size)),
                   Attribute::ofFloat("beta", op.beta), Attribute::ofFloat("bias", op.bias)});
}

}  // namespace

Emit layerFor(const OpView& view) {
  if (const auto* op = view.as<ops::Conv2D>()) return convolution(view, Slide(op->window));
  if (const auto* op = view.as<ops::DepthwiseConv2D>()) return convolution(view, Slide(op->window));
  if (const auto* op = view.as<ops::Conv3D>()) return convolution(view, Slide(op->window));
  if (const auto* op = view.as<ops::TransposedConv2D>()) return transposedConvolution(view, Slide(op->window));
  if (const auto* op = view.as<ops::TransposedConv3D>()) return transposedConvolution(view, Slide(op->window));
  if (const auto* op = view.as<ops::Pool2D>())
    return pool(view, op->kind, Slide(op->window), {op->kernelHeight, op->kernelWidth});
  if (const auto* op = view.as<ops::Pool3D>()) return pool(view, op->kind, Slide(op->window), op->kernel);
  if (const auto* op = view.as<ops::Resize>()) return op->alignCorners && op->halfPixelCenters ? Emit() : resize;
  if (const auto* op = view.as<ops::DepthToSpace>())
    return onPlanes("DepthToSpace", {Attribute::ofInt("blocksize", op->block)});
  if (const auto* op = view.as<ops::SpaceToDepth>())
    return onPlanes("SpaceToDepth", {Attribute::ofInt("blocksize", op->block)});
  if (const auto* op = view.as<ops::LocalResponseNorm>()) return view.rank(0) == 4 ? responseNorm(*op) : Emit();
  if (view.as<ops::MatMul>()) return product;
  return view.as<ops::Einsum>() ? einsum : recurrentFor(view);
}

}  // namespace opscope::onnx
