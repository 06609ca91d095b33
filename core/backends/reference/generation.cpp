#include "core/program/ops/generation.hpp"

#include <cmath>
#include <random>

#include "core/backends/reference/elements.hpp"
#include "core/program/ops/late.hpp"

namespace opscope::reference {
namespace {

void broadcast(const ops::BroadcastTo& /*op*/, Inputs inputs, Outputs outputs) {
  const Shape& shape = outputs[0].shape();
  gatherAlong(Cursor(shape, broadcastStrides(inputs[0].shape(), shape)), inputs[0], outputs[0]);
}

void broadcastArgs(const ops::BroadcastArgs& /*op*/, Inputs inputs, Outputs outputs) {
  const Shape shape = broadcastShapes(inputs[0].integers(), inputs[1].integers());
  store(Tensor::of<int64_t>({std::ssize(shape)}, shape), outputs[0]);
}

void tile(const ops::Tile& /*op*/, Inputs inputs, Outputs outputs) {
  // Each axis becomes two: which copy, and where in it.
  const Shape strides = stridesOf(inputs[0].shape());
  Shape counts;
  Shape steps;
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    counts.insert(counts.end(), {inputs[1].integerAt(static_cast<int64_t>(axis)), inputs[0].dim(axis)});
    steps.insert(steps.end(), {0, strides[axis]});
  }
  gatherAlong(Cursor(counts, steps), inputs[0], outputs[0]);
}

void range(const ops::Range& /*op*/, Inputs inputs, Outputs outputs) {
  inWorkingType(inputs[0].dtype(), [&]<typename T>(T) {
    const T start = inputs[0].converted(dtypeOf<T>()).template values<T>()[0];
    const T step = inputs[2].converted(dtypeOf<T>()).template values<T>()[0];
    Tensor result(dtypeOf<T>(), outputs[0].shape());
    T* out = result.data<T>();
    for (int64_t i = 0; i < result.size(); ++i) out[i] = start + static_cast<T>(i) * step;
    store(result, outputs[0]);
  });
}

std::mt19937& generator() {
  thread_local std::mt19937 engine{std::random_device()()};
  return engine;
}

void drawNumbers(const ops::Random& op, Inputs /*inputs*/, Outputs outputs) {
  std::uniform_real_distribution<float> uniform;
  std::normal_distribution<float> normal;
  for (float& value : outputs[0].values<float>()) {
    value = op.distribution == ops::Distribution::Uniform ? uniform(generator()) : normal(generator());
    while (op.distribution == ops::Distribution::TruncatedNormal && std::abs(value) >= 2) value = normal(generator());
  }
}

void drawClasses(const ops::Multinomial& /*op*/, Inputs inputs, Outputs outputs) {
  const Wide logits(inputs[0]);
  const int64_t classes = inputs[0].dim(1);
  const int64_t draws = outputs[0].dim(1);
  // The largest of the logits plus Gumbel noise is a draw from their softmax, whatever their range.
  std::extreme_value_distribution<double> noise;
  for (int64_t i = 0; i < outputs[0].size(); ++i) {
    std::vector<double> scores(logits.at + i / draws * classes, logits.at + (i / draws + 1) * classes);
    for (double& score : scores) score += noise(generator());
    outputs[0].data<int64_t>()[i] = std::ranges::max_element(scores) - scores.begin();
  }
}

void late(const ops::Late& op, Inputs inputs, Outputs outputs) {
  std::ranges::move(op.evaluate(inputs), outputs.begin());
}

}  // namespace

void addGeneration(KernelTable& table) {
  table.add(late);
  table.add(broadcast);
  table.add(broadcastArgs);
  table.add(tile);
  table.add(range);
  table.add(drawNumbers);
  table.add(drawClasses);
}

}  // namespace opscope::reference
