// Convolutions, matrix products, pools and the ops on images.
#include <algorithm>

#include "core/frameworks/tfjs/translation/emitter.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/image.hpp"
#include "core/program/ops/resize.hpp"
#include "core/program/ops/windows.hpp"

namespace opscope::tfjs {
namespace {

using ops::Padding;

/// TF.js's name for an activation that a layer can fuse. Empty for any other op.
std::string fusedName(const OpView& next) {
  if (const auto* clamp = next.as<ops::Clamp>(); clamp != nullptr && clamp->low == 0) {
    if (clamp->high == 6) return "Relu6";
    return clamp->high == ops::Clamp::relu().high ? "Relu" : "";
  }
  if (const auto* unary = next.as<ops::Unary>()) return unary->kind == ops::UnaryKind::LeakyRelu ? "LeakyRelu" : "";
  const auto* binary = next.as<ops::Binary>();
  if (binary == nullptr || binary->kind != ops::BinaryKind::Prelu) return "";
  const Shape image = next.input(0).knownShape().value_or(Shape());
  const Shape& slopes = next.knownShape(1);
  const bool isByChannel = !slopes.empty() && slopes.size() <= 4 && elementCount(slopes) == slopes.back();
  return isByChannel && image.size() == 4 && image.back() == slopes.back() ? "Prelu" : "";
}

/// The layer's node under its plain name, or else with its bias and activation under the other.
TensorRef withEnding(Emitter& out, const convert::Ending& ending, const std::array<const char*, 2>& names,
                     Refs operands, Attributes attributes) {
  if (!ending.bias && ending.activation == nullptr) return out.node(names[0], operands, attributes);
  const OpView layer = out.view();
  const int64_t channels = layer.output().knownShape().value_or(Shape{-1}).back();
  operands.push_back(ending.bias ? out.tensorOf(*ending.bias) : out.constant(Tensor(DType::Float32, {channels})));
  std::vector<std::string> fused{"BiasAdd"};
  if (ending.activation != nullptr) {
    const OpView next{layer.program, *ending.activation};
    fused.push_back(fusedName(next));
    if (fused[1] == "Prelu") operands.push_back(out.constant(next.tensor(1).reshaped({1, 1, channels})));
    if (fused[1] == "LeakyRelu")
      attributes.push_back(Attribute::ofFloat("leakyrelu_alpha", next.as<ops::Unary>()->alpha));
  }
  attributes.push_back(Attribute::ofStrings("fused_ops", fused));
  attributes.push_back(Attribute::ofInt("num_args", std::ssize(operands) - 2));
  return out.node(names[1], operands, attributes);
}

/// A fused activation needs a bias, which can be made only for a known number of channels.
bool canFuse(const OpView& layer) {
  const Shape shape = layer.output().knownShape().value_or(Shape());
  return layer.output().dtype == DType::Float32 && !shape.empty() && shape.back() > 0;
}

Attributes attributesOf(Padding padding, std::span<const ops::WindowAxis> axes, bool hasDilations = true) {
  std::vector<int64_t> strides(axes.size() + 2, 1);
  std::vector<int64_t> dilations = strides;
  std::ranges::transform(axes, strides.begin() + 1, &ops::WindowAxis::stride);
  std::ranges::transform(axes, dilations.begin() + 1, &ops::WindowAxis::dilation);
  Attributes attributes{Attribute::ofString("padding", padding == Padding::Same ? "SAME" : "VALID"),
                        Attribute::ofInts("strides", strides),
                        Attribute::ofString("data_format", axes.size() == 2 ? "NHWC" : "NDHWC")};
  if (hasDilations) attributes.push_back(Attribute::ofInts("dilations", dilations));
  return attributes;
}

Attributes attributesOf(const ops::Window& window, bool hasDilations = true) {
  return attributesOf(window.padding, std::array{window.y, window.x}, hasDilations);
}

bool isDilated(const ops::Window& window) { return window.y.dilation > 1 || window.x.dilation > 1; }

/// TF.js has a stride or a dilation, but not both.
template <typename Conv>
bool hasConvolution(const OpView& view, const Conv& op) {
  const ops::Window& window = op.window;
  if (window.padding == Padding::Explicit || (isDilated(window) && window.y.stride * window.x.stride > 1)) return false;
  const int64_t channels = view.input(0).knownShape().value_or(Shape{-1}).back();
  return channels < 0 || !view.input(1).shape || channels == view.knownShape(1).at(2);
}

Refs writeConvolution(Emitter& out, const ops::Window& window, const std::array<const char*, 2>& names) {
  const bool fuses = canFuse(out.view());
  const convert::Ending ending =
      out.draft.takeEnding(fuses, [&](const OpView& next) { return fuses && !fusedName(next).empty(); });
  out.bind(ending.result, withEnding(out, ending, names, {out.input(0), out.input(1)}, attributesOf(window)));
  return {};
}

/// The shape of a product whose left operand's leading axes were joined.
TensorRef shapeOfProduct(Emitter& out) {
  const Shape shape = out.view().output().knownShape().value();
  if (std::ranges::count(shape, -1) <= 1) return out.ints(shape);
  const Attribute whole = Attribute::ofType("T", DType::Int32);
  const TensorRef sizes = out.node("Shape", {out.input(0)});
  const TensorRef leading = out.node("Slice", {sizes, out.ints({0}), out.ints({std::ssize(shape) - 1})}, {whole});
  return out.node("ConcatV2", {leading, out.ints({shape.back()}), out.number(0, DType::Int32)},
                  {whole, Attribute::ofInt("N", 2)});
}

Refs writeProduct(Emitter& out, const ops::MatMul& op) {
  const OpView view = out.view();
  const size_t leftRank = view.input(0).knownShape().value_or(Shape()).size();
  const Shape right = view.input(1).shape.value_or(Shape());
  const bool isDense = right.size() == 2 && canFuse(view) && (leftRank == 2 || (leftRank > 2 && !op.transposeA));
  if (!isDense) {
    return {out.node("BatchMatMulV2", out.inputs(),
                     {Attribute::ofBool("adj_x", op.transposeA), Attribute::ofBool("adj_y", op.transposeB)})};
  }
  const convert::Ending ending =
      out.draft.takeEnding(true, [](const OpView& next) { return fusedName(next).starts_with("Relu"); });
  const TensorRef rows = leftRank == 2 ? out.input(0) : out.reshape(out.input(0), {-1, right[op.transposeB ? 1 : 0]});
  const TensorRef product =
      withEnding(out, ending, {"MatMul", "_FusedMatMul"}, {rows, out.input(1)},
                 {Attribute::ofBool("transpose_a", op.transposeA), Attribute::ofBool("transpose_b", op.transposeB)});
  out.bind(ending.result, leftRank == 2 ? product : out.node("Reshape", {product, shapeOfProduct(out)}));
  return {};
}

/// Only weights that are not transposed take the quick way through the WebAssembly backend.
bool hasProduct(const OpView& view, const ops::MatMul& op) { return !op.transposeB || !view.isConstant(1); }

template <typename Layer>
bool hasPlainWindow(const OpView& /*view*/, const Layer& op) {
  if constexpr (std::is_same_v<decltype(op.window), ops::Window>) {
    if (isDilated(op.window)) return false;
  }
  return op.window.padding != Padding::Explicit;
}

TensorRef writePool(Emitter& out, const ops::Pool2D& op) {
  Attributes attributes = attributesOf(op.window, false);
  attributes.push_back(Attribute::ofInts("ksize", {1, op.kernelHeight, op.kernelWidth, 1}));
  return out.node(op.kind == ops::PoolKind::Max ? "MaxPool" : "AvgPool", out.inputs(), attributes);
}

TensorRef writeVolumePool(Emitter& out, const ops::Pool3D& op) {
  if (std::ranges::any_of(op.window.axes, [](const ops::WindowAxis& axis) { return axis.dilation > 1; }))
    fail("TensorFlow.js has no dilated pool of volumes");
  Attributes attributes = attributesOf(op.window.padding, op.window.axes, false);
  attributes.push_back(Attribute::ofInts("ksize", {1, op.kernel.at(0), op.kernel.at(1), op.kernel.at(2), 1}));
  return out.node(op.kind == ops::PoolKind::Max ? "MaxPool3D" : "AvgPool3D", out.inputs(), attributes);
}

template <typename Resize>
TensorRef writeResize(Emitter& out, const Resize& op) {
  return out.node(op.name() == "ResizeNearest" ? "ResizeNearestNeighbor" : std::string(op.name()),
                  {out.input(0), out.indices(1)},
                  {Attribute::ofBool("align_corners", op.alignCorners),
                   Attribute::ofBool("half_pixel_centers", op.halfPixelCenters)});
}

Refs writeSuppression(Emitter& out, const ops::NonMaxSuppression& op) {
  const OpView view = out.view();
  Refs operands{out.input(0), out.input(1), out.scalar(2), out.scalar(3, DType::Float32),
                out.scalar(4, DType::Float32)};
  const bool isHard = view.isConstant(5) && view.tensor(5).numberAt(0) == 0;
  if (isHard && !op.padded && !out.draft.isRead(view.op.outputs[1]) && !out.draft.isRead(view.op.outputs[2]))
    return {out.node("NonMaxSuppressionV3", operands)};
  operands.push_back(out.scalar(5, DType::Float32));
  return portsOf(out.node("NonMaxSuppressionV5", operands, {Attribute::ofBool("pad_to_max_output_size", op.padded)}),
                 3);
}

void addImages(OpTable& table) {
  table.add<ops::Resize>(writeResize<ops::Resize>);
  table.add<ops::Resample>(writeResize<ops::Resample>);
  table.add<ops::CropAndResize>([](Emitter& out, const ops::CropAndResize& op) {
    return out.node("CropAndResize", {out.input(0), out.input(1), out.indices(2), out.indices(3)},
                    {Attribute::ofString("method", op.sampling == ops::Sampling::Nearest ? "nearest" : "bilinear"),
                     Attribute::ofFloat("extrapolation_value", op.fill)});
  });
  table.add<ops::NonMaxSuppression>(writeSuppression);
  table.add<ops::LocalResponseNorm>([](Emitter& out, const ops::LocalResponseNorm& op) {
    return out.node("LRN", out.inputs(),
                    {Attribute::ofInt("depth_radius", op.radius), Attribute::ofFloat("bias", op.bias),
                     Attribute::ofFloat("alpha", op.alpha), Attribute::ofFloat("beta", op.beta)});
  });
}

void addVolumes(OpTable& table) {
  table.add<ops::Conv3D>(
      [](Emitter& out, const ops::Conv3D& op) {
        return out.node("Conv3D", out.inputs(), attributesOf(op.window.padding, op.window.axes));
      },
      hasPlainWindow);
  table.add<ops::TransposedConv3D>(
      [](Emitter& out, const ops::TransposedConv3D& op) {
        return out.node("Conv3DBackpropInputV2", {out.indices(2), out.input(1), out.input(0)},
                        attributesOf(op.window.padding, op.window.axes));
      },
      hasPlainWindow);
  table.add<ops::Pool3D>(writeVolumePool, hasPlainWindow);
}

}  // namespace

void addLayers(OpTable& table) {
  table.add<ops::Conv2D>(
      [](Emitter& out, const ops::Conv2D& op) {
        return writeConvolution(out, op.window, {"Conv2D", "_FusedConv2D"});
      },
      hasConvolution);
  table.add<ops::DepthwiseConv2D>(
      [](Emitter& out, const ops::DepthwiseConv2D& op) {
        return writeConvolution(out, op.window, {"DepthwiseConv2dNative", "FusedDepthwiseConv2dNative"});
      },
      hasConvolution);
  table.add<ops::TransposedConv2D>(
      [](Emitter& out, const ops::TransposedConv2D& op) {
        return out.node("Conv2DBackpropInput", {out.indices(2), out.input(1), out.input(0)}, attributesOf(op.window));
      },
      hasPlainWindow);
  table.add<ops::MatMul>(writeProduct, hasProduct);
  table.add<ops::Pool2D>(writePool, hasPlainWindow);
  addImages(table);
  addVolumes(table);
}

}  // namespace opscope::tfjs
