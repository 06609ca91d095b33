// Layers that reshape, pad, crop and resize.
#include <algorithm>

#include "core/frameworks/keras/lowering/layer.hpp"
#include "core/program/ops/generation.hpp"
#include "core/program/ops/resize.hpp"

namespace opscope::keras {
namespace {

int64_t firstPixelAxis(const Layer& layer) { return layer.isChannelsFirst() ? 2 : 1; }

/// Keeps the batch. The other sizes are spelled out where they are known, so that they stay known.
Expr reshapedAfterBatch(const Expr& x, Shape sizes) {
  const Shape known = x.knownShape().value_or(Shape{-1, -1});
  const auto open = std::ranges::find(sizes, -1);
  if (open != sizes.end() && !known.empty() && isFullyKnown({known.begin() + 1, known.end()})) {
    *open = 1;
    *open = elementCount({known.begin() + 1, known.end()}) / std::max<int64_t>(elementCount(sizes), 1);
  }
  if (isFullyKnown(sizes)) {
    sizes.insert(sizes.begin(), -1);
    return reshape(x, sizes);
  }
  return reshape(x, concat({sizeOf(x, 0), x.ints(sizes)}, 0));
}

Results flatten(const Layer& layer) {
  const Expr x = layer.optional(kInput);
  return reshapedAfterBatch(layer.isChannelsFirst() && x.rank() > 2 ? moveAxis(x, 1, -1) : x, {-1});
}

Results permute(const Layer& layer) {
  Shape order = layer.node.intsOr("dims");
  order.insert(order.begin(), 0);
  return transpose(layer.optional(kInput), order);
}

/// What comes before and after each axis. It may be given once for all, or once for each axis.
Shape marginsOf(const Layer& layer, const char* option, size_t axes) {
  if (layer.node.intsOr(option).size() != axes) return layer.sizes(option, 2 * axes, 0);
  Shape margins;
  for (const int64_t margin : layer.sizes(option, axes, 0)) margins.insert(margins.end(), 2, margin);
  return margins;
}

Results zeroPadding(const Layer& layer, size_t axes) {
  Shape margins = marginsOf(layer, "padding", axes);
  margins.insert(margins.begin(), 2 * firstPixelAxis(layer), 0);
  margins.resize(2 * (axes + 2));
  return pad(layer.x(), margins);
}

Results cropping(const Layer& layer, size_t axes) {
  const Shape margins = marginsOf(layer, "cropping", axes);
  Expr x = layer.x();
  for (int64_t i = 0; 2 * i < std::ssize(margins); ++i)
    x = slice(x, firstPixelAxis(layer) + i, margins[2 * i], margins[2 * i + 1] > 0 ? -margins[2 * i + 1] : kToTheEnd);
  return x;
}

/// TF.js does not take a pixel's centre for its place.
Expr resized(const Layer& layer, const std::string& usual, const Expr& size, bool alignsCorners) {
  const std::string method = layer.node.stringOr("interpolation", usual);
  layer.refuseIf(method != "nearest" && method != "bilinear", "the interpolation " + method);
  const ops::Resize resize(method == "nearest" ? ops::ResizeMode::Nearest : ops::ResizeMode::Bilinear, alignsCorners,
                           layer.library() != Library::TensorFlowJs);
  const int64_t channels = layer.isChannelsFirst() ? 1 : -1;
  return moveAxis(compute(resize, {moveAxis(layer.x(), channels, -1), size}), -1, channels);
}

Results upSampling(const Layer& layer, size_t axes) {
  const Shape factors = layer.sizes("size", axes, 2);
  const int64_t first = firstPixelAxis(layer);
  Expr x = layer.x();
  if (axes == 2) return resized(layer, "nearest", slice(shapeOf(x), 0, first, first + 2) * x.ints(factors), false);
  for (int64_t i = 0; i < std::ssize(factors); ++i) {
    const Expr factor = x.ints({factors[i]});
    x = gather(x, countTo(sizeOf(x, first + i) * factor) / factor, first + i);
  }
  return x;
}

Results resizing(const Layer& layer) {
  for (const char* option : {"crop_to_aspect_ratio", "pad_to_aspect_ratio", "antialias"})
    layer.refuseIf(layer.node.boolOr(option, false), option);
  const Expr size = layer.x().ints({layer.node.intOr("height", 0), layer.node.intOr("width", 0)});
  return resized(layer, "bilinear", size, layer.library() == Library::TensorFlowJs);
}

Results centreCrop(const Layer& layer) {
  Expr x = layer.x();
  int64_t axis = firstPixelAxis(layer);
  for (const char* option : {"height", "width"}) {
    const int64_t size = layer.sizes(option, 1, 0)[0];
    layer.refuseIf(x.dim(axis) < size, "a picture that is smaller than its result");
    const int64_t start = (x.dim(axis) - size) / 2;
    x = slice(x, axis++, start, start + size);
  }
  return x;
}

Expr joinedTime(const Expr& x) {
  return reshape(x, concat({sizeOf(x, 0) * sizeOf(x, 1), slice(shapeOf(x), 0, 2, kToTheEnd)}, 0));
}

Expr partedTime(const Expr& x, const Expr& original) {
  return reshape(x, concat({slice(shapeOf(original), 0, 0, 2), slice(shapeOf(x), 0, 1, kToTheEnd)}, 0));
}

Results timeDistributed(const Layer& layer) {
  const Expr x = layer.optional(kInput);
  // A Dense works along the last axis whatever comes before.
  if (layer.node.stringOr("layer", "") == "Dense") return lowerLayer(layer.inner("layer", "", x));
  return partedTime(lowerLayer(layer.inner("layer", "", joinedTime(x))).at(0), x);
}

}  // namespace

void addReshaping(LayerRules& rules) {
  rules["Flatten"] = flatten;
  rules["Reshape"] = [](const Layer& layer) {
    return reshapedAfterBatch(layer.optional(kInput), layer.node.intsOr("target_shape"));
  };
  rules["Permute"] = permute;
  rules["RepeatVector"] = [](const Layer& layer) {
    return compute(ops::Tile(), {expandDims(layer.x(), 1), layer.x().ints({1, layer.node.intOr("n", 1), 1})});
  };
  for (size_t axes = 1; axes <= 3; ++axes) {
    rules[fmt::format("ZeroPadding{}D", axes)] = [axes](const Layer& layer) { return zeroPadding(layer, axes); };
    rules[fmt::format("Cropping{}D", axes)] = [axes](const Layer& layer) { return cropping(layer, axes); };
    rules[fmt::format("UpSampling{}D", axes)] = [axes](const Layer& layer) { return upSampling(layer, axes); };
  }
  rules["Resizing"] = resizing;
  rules["CenterCrop"] = centreCrop;
  rules["TimeDistributed"] = timeDistributed;
  rules[kJoinTime] = [](const Layer& layer) { return joinedTime(layer.optional(kInput)); };
  rules[kPartTime] = [](const Layer& layer) {
    const Exprs inputs = layer.all(kInput);
    layer.refuseIf(inputs.size() != 2, "several inputs or outputs");
    return partedTime(inputs[1], inputs[0]);
  };
}

}  // namespace opscope::keras
