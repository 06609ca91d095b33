// The parts of transformers, and the recurrent layers.
#include <numbers>

#include "core/program/ops/convolution.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/recurrent.hpp"
#include "core/program/ops/recurrent_layer.hpp"
#include "core/program/ops/reduction.hpp"
#include "tests/core/backends/cases/kernel_case.hpp"

namespace opscope::test {
namespace {

using Outputs = std::vector<ValueId>;
using enum ops::BinaryKind;
using enum ops::UnaryKind;

struct Formula {
  KernelCase& c;

  ValueId operator()(ops::UnaryKind kind, ValueId x) const { return c.builder.add(ops::Unary(kind), {x}); }
  ValueId operator()(ops::BinaryKind kind, ValueId a, ValueId b) const {
    return c.builder.add(ops::Binary(kind), {a, b});
  }
  ValueId number(double value) const { return c.builder.constant(Tensor::scalar(static_cast<float>(value))); }
  ValueId mean(ValueId x, int64_t axis = -1) const {
    return c.builder.add(ops::Reduce(ops::ReduceKind::Mean, true), {x, c.builder.ints({axis})});
  }
};

/// In the spellings of several exporters, and in some that only look like one.
Outputs layerNorm(KernelCase& c) {
  const Formula f{c};
  const int64_t width = c.channels() + 3;
  const ValueId x = c.input({c.between(1, 2), width, width}, -2, 4);
  const ValueId gains = c.weights({width});
  const ValueId offsets = c.weights({width});
  const bool isOther = c.seed % 7 >= 4;
  if (!isOther) c.mostFusedSteps = 1;
  const ValueId mean = f.mean(x, c.seed % 7 == 4 ? 1 : -1);
  const ValueId centred = f(Sub, x, mean);
  const auto floored = [&](ValueId squares) { return f(Add, f.mean(squares), f.number(1e-3)); };
  const ValueId scale = f(Mul, f(Rsqrt, floored(f(SquaredDifference, x, mean))), gains);
  switch (c.seed % 7) {
    case 0: return {f(Add, f(Mul, x, scale), f(Sub, offsets, f(Mul, mean, scale)))};
    case 1: return {f(Add, f(Mul, x, scale), f(Add, f(Mul, f(Neg, mean), scale), offsets))};
    case 2: return {f(Mul, gains, f(Mul, x, f(Div, f.number(1), f(Sqrt, floored(f(Mul, x, x))))))};
    case 5: return {f(Add, f(Mul, x, scale), f(Mul, mean, scale))};
    case 6: return {f(Mul, centred, f(Rsqrt, floored(f(Square, x))))};
    default: return {f(Add, f(Mul, f(Div, centred, f(Sqrt, floored(f(Pow, centred, f.number(2))))), gains), offsets)};
  }
}

Outputs spelledCurve(KernelCase& c) {
  const Formula f{c};
  const ValueId x = c.input(c.shape(), -9, 9);
  const auto hardSwish = [&](float top) {
    return f(Div, f(Mul, x, c.builder.add(ops::Clamp(0, top), {f(Add, x, f.number(3))})), f.number(6));
  };
  if (c.seed % 4 == 3) return {hardSwish(5.99F)};
  c.mostFusedSteps = 1;
  if (c.seed % 4 == 0) return {hardSwish(6)};
  if (c.seed % 4 == 1)
    return {f(Mul, f(Mul, x, f(Add, f(Erf, f(Div, x, f.number(std::numbers::sqrt2))), f.number(1))), f.number(0.5))};
  const ValueId inner =
      f(Mul, f.number(std::sqrt(2 / std::numbers::pi)), f(Add, x, f(Mul, f.number(0.044715), f(Pow, x, f.number(3)))));
  return {f(Mul, f(Mul, f.number(0.5), x), f(Add, f.number(1), f(Tanh, inner)))};
}

Outputs attention(KernelCase& c) {
  const Formula f{c};
  const auto [batch, heads, queries, keys, depth] =
      std::array{c.between(1, 2), c.between(1, 3), c.between(1, 20), c.channels(), c.channels()};
  const int64_t keyHeads = c.oneIn(3) ? 1 : heads;
  if (batch * keyHeads > 1) c.mostFusedSteps = 1;
  const ValueId asked = c.input({batch, heads, queries, depth});
  ValueId scores = c.builder.add(ops::MatMul(false, true), {asked, c.input({batch, keyHeads, keys, depth})});
  if (c.oneIn(2)) scores = f(c.oneOf({Mul, Div}), scores, f.number(1.7));
  if (c.oneIn(2))
    scores =
        f(Add, scores, c.input(c.oneOf<Shape>({{keys}, {queries, keys}, {batch, 1, 1, keys}, {heads, queries, 1}})));
  const ValueId shares = c.builder.add(ops::Softmax(), {scores});
  return {c.builder.add(ops::MatMul(), {shares, c.input({batch, keyHeads, keys, c.channels()})})};
}

ValueId nothing(KernelCase& c) { return c.builder.constant(Tensor(DType::Float32, {0})); }
ValueId smallWeights(KernelCase& c, const Shape& shape) {
  return c.builder.constant(randomFloats(c.random, shape, -0.2F, 0.2F));
}

Outputs recurrentLayer(KernelCase& c) {
  ops::CellRules rules{.kind = c.oneOf({ops::CellKind::Plain, ops::CellKind::Gru, ops::CellKind::Lstm}),
                       .backward = c.oneIn(2),
                       .resetsProduct = c.oneIn(2),
                       .repeatsWhenMasked = c.oneIn(2)};
  if (c.oneIn(3)) rules.gate = {ops::Activation::Kind::HardSigmoid, 0.2F, 0.5F};
  const auto [steps, batch, cells] = std::array{c.between(1, 6), c.between(1, 3), c.channels()};
  const int64_t columns = static_cast<int64_t>(rules.kind) * cells;
  const Tensor mask = randomFloats(c.random, {steps, batch}, 0, 3).converted(DType::Int32).converted(DType::Float32);
  return c.builder.addMany(
      ops::RecurrentLayer(rules),
      {c.input({steps, batch, columns}), smallWeights(c, {cells, columns}), c.input({batch, cells}),
       c.input({batch, cells}), c.oneIn(2) ? c.weights({columns}) : nothing(c), nothing(c),
       c.oneIn(2) ? c.input(mask) : nothing(c)});
}

Outputs recurrence(KernelCase& c) {
  const ops::CellSettings settings{.gates = c.oneOf({1, 4}),
                                   .activation = c.oneOf({ops::CellActivation::Tanh, ops::CellActivation::Relu}),
                                   .timeMajor = c.oneIn(2),
                                   .backward = c.oneIn(2),
                                   .cellClip = c.oneOf({0.0F, 0.5F}),
                                   .range = c.oneOf({ops::DynamicRange::None, ops::DynamicRange::Asymmetric})};
  // With rounding, a later step could fall on the other side of a level.
  const int64_t steps = settings.range == ops::DynamicRange::None ? c.between(1, 6) : 1;
  const auto [batch, cells] = std::array{c.between(1, 3), c.channels()};
  const int64_t rows = settings.gates * cells;
  return {c.builder.add(ops::Recurrence(settings),
                        {c.input(settings.timeMajor ? Shape{steps, batch, rows} : Shape{batch, steps, rows}),
                         smallWeights(c, {rows, cells}), c.weights({rows}), c.input({batch, cells}),
                         c.input({batch, cells}), nothing(c), nothing(c), nothing(c), nothing(c)})};
}

}  // namespace

KernelFamilies sequenceFamilies() {
  return {
      {"layer norm", layerNorm, {}, 42},        {"spelled curve", spelledCurve, {}, 24},
      {"attention", attention, {"simd"}, 40},   {"recurrent layer", recurrentLayer, {"simd"}},
      {"recurrence", recurrence, {"simd"}, 40},
  };
}

}  // namespace opscope::test
