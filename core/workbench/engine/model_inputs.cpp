#include "core/workbench/engine/model_inputs.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/capture/frame_source.hpp"
#include "core/formats/disk_folder.hpp"
#include "core/formats/reading.hpp"
#include "core/graph/fed_constant.hpp"
#include "core/lower/analysis.hpp"
#include "core/program/ops/movement.hpp"
#include "core/program/ops/resize.hpp"
#include "core/tensor/npy.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/engine/backends.hpp"
#include "core/workbench/engine/input_arrays.hpp"

namespace opscope {
namespace {

template <typename T>
Tensor evaluate(T operation, const std::vector<Tensor>& inputs) {
  return constantEvaluator()({.operation = std::make_shared<const T>(std::move(operation))}, inputs).at(0);
}

/// What a fed tensor must be like. A tensor in the middle of the graph takes any shape.
DeclaredTensor expectationOf(const Graph& graph, TensorRef tensor, bool needsShape) {
  const Node& node = graph.node(tensor.node);
  if (node.isPlaceholder() && !node.outputs.empty()) return node.outputs[0];
  const std::vector<Fact> facts = analyse(graph, {}, {tensor}, constantEvaluator()).nodeFacts[tensor.node];
  if (tensor.port >= std::ssize(facts)) return {};
  return {.dtype = facts[tensor.port].dtype, .shape = needsShape ? facts[tensor.port].shape : std::nullopt};
}

Tensor convertedExactly(const Tensor& tensor, DType dtype) {
  if (dtype == DType::Unknown || dtype == tensor.dtype()) return tensor;
  Tensor converted = tensor.converted(dtype);
  // Rounding a double to a float is what any framework does on the way in.
  if (isFloating(tensor.dtype()) && isFloating(dtype)) return converted;
  for (int64_t i = 0; i < tensor.size(); ++i) {
    if (converted.numberAt(i) != tensor.numberAt(i)) {
      fail("the model takes {}, which cannot hold the file's {} value {}. Save the array as {}", dtypeName(dtype),
           dtypeName(tensor.dtype()), tensor.numberAt(i), dtypeName(dtype));
    }
  }
  return converted;
}

Tensor tensorFromFile(const Graph& graph, TensorRef fed, const InputChoice& choice, const DeclaredTensor& expected,
                      PixelFormat pixels) {
  const InputFile file(choice.file);
  const Blob content = readFile(file.path);
  const bool isNpz = Npz::recognises(content);
  if (!isNpz && !file.array.empty())
    fail("'{}' is not a .npz file, so it has no array '{}'. Leave out the '#' part", file.path, file.array);
  if (isNpz || isNpy(content.text())) {
    const Tensor tensor = isNpz ? arrayFor(graph, fed, Npz(content), file) : decodeNpy(content.text());
    requireFit(tensor.shape(), choice.shape);
    return convertedExactly(tensor, expected.dtype);
  }
  if (expected.dtype == DType::String) {
    return Tensor::ofStrings(Shape(expected.shape ? expected.shape->size() : 0, 1), {std::string(content.text())});
  }
  return pictureTensor(readImage(choice.file), expected.dtype, choice.shape ? choice.shape : expected.shape, pixels);
}

/// Sizes that fit the declared ones, as --shape takes them.
std::string exampleOf(const DeclaredShape& declared) {
  std::vector<std::string> sizes;
  for (const int64_t size : declared.value_or(Shape{1, -1, -1, 3}))
    sizes.push_back(size >= 0 ? std::to_string(size) : sizes.empty() ? "1" : "256");
  return joined(sizes, ",");
}

Shape shapeToMake(const InputChoice& choice, const DeclaredShape& declared) {
  if (choice.shape) return *choice.shape;
  const DeclaredShape shape = assumedShape(declared);
  if (!shape) {
    fail("its shape is {}. Give the sizes, as in --shape {}={}", declared ? shapeText(*declared) : "not declared",
         choice.name, exampleOf(declared));
  }
  return *shape;
}

Tensor tensorFor(const Graph& graph, TensorRef fed, const InputChoice& choice, PixelFormat pixels,
                 std::vector<std::string>& notes) {
  const bool isArray = choice.file.ends_with(".npy") || InputFile(choice.file).path.ends_with(".npz");
  const DeclaredTensor expected = expectationOf(graph, fed, !isArray && !choice.shape);
  if (choice.picture || !choice.file.empty()) {
    Tensor tensor = choice.picture ? pictureTensor(choice.picture, expected.dtype,
                                                   choice.shape ? choice.shape : expected.shape, pixels)
                                   : tensorFromFile(graph, fed, choice, expected, pixels);
    requireFit(tensor.shape(), expected.shape);
    return tensor;
  }
  if (!choice.fill && isFedConstant(graph, fed.node)) {
    Tensor stored = decodedValue(graph.node(fed.node));
    if (!choice.shape || choice.shape == stored.shape()) return stored;
  }
  const Shape shape = shapeToMake(choice, expected.shape);
  requireFit(shape, expected.shape);
  const DType dtype = expected.dtype == DType::Unknown ? DType::Float32 : expected.dtype;
  if (dtype == DType::String) fail("it takes text or a file's bytes. Give it a file with --input");
  checkedByteSize(dtype, shape);
  if (!choice.fill) {
    notes.push_back(fmt::format("the input '{}' gets the fixed pattern, as {} {}", choice.name, dtypeName(dtype),
                                shapeText(shape)));
    return patternTensor(dtype, shape);
  }
  Tensor filled(DType::Float64, shape);
  std::ranges::fill(filled.values<double>(), *choice.fill);
  return convertedExactly(filled, dtype);
}

/// The choices by tensor, so that two names for one tensor meet, and the other placeholders that the fetches need.
std::map<TensorRef, InputChoice> choicesFor(const Graph& graph, const RunRequest& request,
                                            const std::vector<TensorRef>& fetches) {
  std::map<TensorRef, InputChoice> choices;
  for (const InputChoice& given : request.inputs) {
    InputChoice& choice = choices[findTensor(graph, given.name)];
    choice.name = given.name;
    if (!given.file.empty()) choice.file = given.file;
    if (given.shape) choice.shape = given.shape;
    if (given.picture) choice.picture = given.picture;
    if (given.fill) choice.fill = given.fill;
  }
  std::vector<bool> isVisited(graph.nodes.size());
  for (std::vector<TensorRef> open = fetches; !open.empty();) {
    const TensorRef tensor = open.back();
    open.pop_back();
    if (!tensor || choices.contains(tensor) || isVisited[tensor.node]) continue;
    isVisited[tensor.node] = true;
    const Node& node = graph.node(tensor.node);
    const bool isInput = node.isPlaceholder() || isFedConstant(graph, tensor.node);
    if (isInput) choices[{tensor.node, 0}].name = tensorName(graph, {tensor.node, 0});
    open.insert(open.end(), node.inputs.begin(), node.inputs.end());
  }
  return choices;
}

bool isChannelsFirst(const Shape& shape, PixelLayout layout) {
  const auto isChannels = [](int64_t size) { return size == 1 || size == 3; };
  return layout == PixelLayout::Guess ? isChannels(shape[1]) && !isChannels(shape[3])
                                      : layout == PixelLayout::ChannelsFirst;
}

/// [1, height, width, 1] for an input that has no axis of channels: [batch, height, width], or a square in one row.
std::optional<Shape> greyShapeOf(const Shape& shape) {
  constexpr int64_t kSmallestSide = 8;
  if (shape.empty() || shape[0] > 1 || shape[0] == 0) return std::nullopt;
  if (shape.size() == 3 && shape[2] >= kSmallestSide) return Shape{1, shape[1], shape[2], 1};
  if (shape.size() != 2 || shape[1] < kSmallestSide * kSmallestSide) return std::nullopt;
  const int64_t side = std::llround(std::sqrt(static_cast<double>(shape[1])));
  return side * side == shape[1] ? std::optional(Shape{1, side, side, 1}) : std::nullopt;
}

Tensor greyOf(const Tensor& rgb) {
  Tensor grey(DType::Float32, {1, rgb.dim(1), rgb.dim(2), 1});
  const auto* pixel = rgb.data<float>();
  for (float& value : grey.values<float>()) {
    value = 0.299F * pixel[0] + 0.587F * pixel[1] + 0.114F * pixel[2];
    pixel += 3;
  }
  return grey;
}

float inRange(float byte, DType dtype, PixelRange range) {
  if (!isFloating(dtype)) return std::round(byte) - (dtype == DType::Int8 ? 128.0F : 0.0F);
  if (range == PixelRange::ZeroTo255) return byte;
  return range == PixelRange::ZeroToOne ? byte / 255 : byte / 127.5F - 1;
}

}  // namespace

void requireFit(const Shape& shape, const DeclaredShape& declared) {
  const auto fits = [](int64_t size, int64_t wanted) { return wanted < 0 || size == wanted; };
  // Graphs from before 2017 declare an unknown shape as a scalar.
  if (!declared || declared->empty() || std::ranges::equal(shape, *declared, fits)) return;
  fail("its shape is {}, but the model takes {}", shapeText(shape), shapeText(*declared));
}

DeclaredShape assumedShape(const DeclaredShape& declared) {
  Shape shape = declared.value_or(Shape{-1, -1});
  if (!shape.empty() && shape.front() < 0) shape.front() = 1;
  return isFullyKnown(shape) ? DeclaredShape(shape) : std::nullopt;
}

Tensor patternTensor(DType dtype, const Shape& shape) {
  constexpr int64_t kPeriod = 251;
  Tensor period(DType::Float64, {kPeriod});
  for (int64_t i = 0; i < kPeriod; ++i) {
    period.data<double>()[i] = static_cast<double>(i * 7919 % kPeriod) / (isFloating(dtype) ? 250 : 1);
  }
  // Through int32, so that int8 wraps round rather than saturates.
  period = (isFloating(dtype) ? period : period.converted(DType::Int32)).converted(dtype);
  Tensor tensor(dtype, shape);
  for (size_t at = 0; at < tensor.byteSize(); at += period.byteSize()) {
    std::copy_n(period.bytes(), std::min(period.byteSize(), tensor.byteSize() - at), tensor.bytes() + at);
  }
  return tensor;
}

Tensor pictureTensor(const Tensor& pixels, DType dtype, const DeclaredShape& shape, PixelFormat format) {
  if (const std::optional<Shape> grey = shape ? greyShapeOf(*shape) : std::nullopt) {
    const Tensor picture = pictureTensor(pixels, dtype, grey, {format.range, PixelLayout::ChannelsLast});
    return picture.reshaped(shape->size() == 3 ? Shape{1, picture.dim(1), picture.dim(2)} : Shape{1, picture.size()});
  }
  Shape wanted = shape.value_or(pixels.shape());
  const bool hasBatch = wanted.size() != 3;
  if (!hasBatch) wanted.insert(wanted.begin(), 1);
  const bool channelsFirst = wanted.size() == 4 && isChannelsFirst(wanted, format.layout);
  if (channelsFirst) std::rotate(wanted.begin() + 1, wanted.begin() + 2, wanted.end());
  for (size_t axis = 0; axis < wanted.size() && axis < 4; ++axis)
    wanted[axis] = wanted[axis] < 0 ? pixels.dim(axis) : wanted[axis];
  if (wanted.size() != 4 || wanted[0] != 1 || (wanted[3] != 1 && wanted[3] != 3)) {
    fail("its shape {} is not that of one grey or RGB picture. Choose another layout, or give it a .npy file",
         shapeText(shape.value_or(wanted)));
  }
  if (dtype == DType::Unknown) dtype = DType::Float32;
  Tensor picture =
      evaluate(ops::Resize(ops::ResizeMode::Bilinear, false, true), {pixels, Tensor::ofInts({wanted[1], wanted[2]})});
  if (wanted[3] == 1) picture = greyOf(picture);
  for (float& value : picture.values<float>()) value = inRange(value, dtype, format.range);
  if (channelsFirst) picture = evaluate(ops::Transpose(), {picture, Tensor::ofInts({0, 3, 1, 2})});
  return picture.reshaped({picture.shape().begin() + (hasBatch ? 0 : 1), picture.shape().end()}).converted(dtype);
}

BoundRequest bindRequest(const Graph& graph, const RunRequest& request) {
  BoundRequest bound;
  const auto fetch = [&](TensorRef tensor, const std::string& name) {
    if (std::ranges::count(bound.fetchNames, name) > 0) return;
    bound.fetches.push_back(tensor);
    bound.fetchNames.push_back(name);
  };
  for (const std::string& name : request.outputs) fetch(findTensor(graph, name), name);
  if (request.outputs.empty()) {
    for (const Endpoint& output : graph.outputs) fetch(output.tensor, tensorName(graph, output.tensor));
  }
  if (bound.fetches.empty())
    fail("the model has no outputs: each node feeds another, as in a cycle. Name one with --output");

  for (const auto& entry : choicesFor(graph, request, bound.fetches)) {
    const Tensor tensor = within("the input", entry.second.name, [&] {
      return tensorFor(graph, entry.first, entry.second, request.pixels, bound.notes);
    });
    bound.feeds.push_back({entry.first, tensor.dtype(), tensor.shape()});
    bound.tensors.push_back(tensor);
  }
  return bound;
}

}  // namespace opscope
