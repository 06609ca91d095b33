#pragma once

#include <algorithm>
#include <functional>
#include <map>

#include "core/frameworks/tensorflow/dialect.hpp"
#include "core/frameworks/tfjs/dialect.hpp"
#include "core/graph/graph.hpp"
#include "core/workbench/engine/engine.hpp"
#include "tests/support/tensors.hpp"

namespace opscope::test {

/// A seeded graph around one op. With an odd seed its inputs declare no shape, or leave their first size open.
class OpCase {
 public:
  OpCase(std::string opName, int caseSeed) : op(std::move(opName)), seed(caseSeed), random(caseSeed) {
    graph.dialect = &tfjsDialect();
  }

  int64_t between(int64_t low, int64_t high) { return randomInt(random, low, high); }
  bool coin() { return between(0, 1) == 1; }
  std::string padding() { return coin() ? "SAME" : "VALID"; }
  Tensor floats(const Shape& shape, float low = -3, float high = 3) { return randomFloats(random, shape, low, high); }
  Tensor integers(const Shape& shape, float low = -50, float high = 50) {
    return floats(shape, low, high).converted(DType::Int32);
  }
  Tensor bools(const Shape& shape) { return integers(shape, 0, 2).converted(DType::Bool); }
  Tensor numbers(const Shape& shape) { return coin() ? floats(shape) : integers(shape); }
  Tensor anyType(const Shape& shape) { return between(0, 3) == 0 ? bools(shape) : numbers(shape); }
  /// Every other one has a rank of 5 or more, if `mostRank` allows it.
  Shape shape(int64_t leastRank = 1, int64_t mostRank = 7) {
    Shape sizes(between(coin() ? leastRank : std::clamp<int64_t>(5, leastRank, mostRank), mostRank));
    for (int64_t& size : sizes) size = between(1, 3);
    return sizes;
  }
  /// One that broadcasts to `full`.
  Shape partOf(Shape full) {
    for (int64_t& size : full) size = coin() ? 1 : size;
    return {full.begin() + (coin() ? 0 : between(0, std::ssize(full))), full.end()};
  }
  /// It may count from the end.
  int64_t axisOf(const Shape& sizes) { return between(-std::ssize(sizes), std::ssize(sizes) - 1); }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, std::ssize(choices) - 1)];
  }
  Shape picture() { return {between(1, 2), between(4, 7), between(4, 7), between(1, 3)}; }

  TensorRef feed(const Tensor& tensor) {
    DeclaredShape declared = seed % 4 == 1 ? std::nullopt : DeclaredShape(tensor.shape());
    if (seed % 4 == 3 && tensor.rank() > 0) declared->front() = -1;
    const TensorRef fed{graph.add(makePlaceholder("in" + std::to_string(feeds.size()), tensor.dtype(), declared))};
    graph.inputs.push_back({fed});
    feeds.push_back({fed, tensor.dtype(), tensor.shape()});
    tensors.push_back(tensor);
    return fed;
  }
  TensorRef weight(const Tensor& tensor) {
    return {graph.add(makeConstant("w" + std::to_string(graph.nodes.size()), tensor))};
  }
  TensorRef ints(const std::vector<int64_t>& values) { return weight(Tensor::ofInts(values)); }
  TensorRef pairs(const std::vector<int64_t>& values) {
    return weight(Tensor::ofInts(values).reshaped({std::ssize(values) / 2, 2}));
  }
  TensorRef integer(int64_t value) { return weight(Tensor::scalar(static_cast<int32_t>(value))); }
  void finish(std::vector<TensorRef> inputs, std::vector<Attribute> attributes = {}, int64_t outputs = 1) {
    const NodeId result =
        graph.add({.name = "result", .op = op, .inputs = std::move(inputs), .attributes = std::move(attributes)});
    for (int32_t port = 0; port < outputs; ++port) graph.outputs.push_back({{result, port}});
  }

  const std::string op;
  const int seed;
  std::mt19937 random;
  Graph graph{.dialect = &tensorflowDialect()};
  std::vector<Feed> feeds;
  std::vector<Tensor> tensors;
};

using CaseMakers = std::multimap<std::string, std::function<void(OpCase&)>>;

inline void add(CaseMakers& makers, const std::vector<std::string>& ops, const std::function<void(OpCase&)>& make) {
  for (const std::string& op : ops) makers.emplace(op, make);
}

void addMovementCases(CaseMakers& m);
void addWindowCases(CaseMakers& m);

/// By op, the ways to make a case of it.
const CaseMakers& ruleCases();
/// The same for the ops that become one which some targets lack, and for which there is no further rule.
CaseMakers casesOfLoneRules();

}  // namespace opscope::test
