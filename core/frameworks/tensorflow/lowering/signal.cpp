#include "core/program/ops/signal.hpp"

#include "core/frameworks/tensorflow/lowering/families.hpp"
#include "core/program/ops/views.hpp"

namespace opscope::lowering::tensorflow {
namespace {

using ops::FourierKind;

Rule fourier(FourierKind kind, size_t axes) {
  return [operation = ops::Fourier(kind, axes)](NodeContext& context) -> Values {
    return context.add(operation, context.inputs(0, operation.isReal() ? 2 : 1));
  };
}

Values conjugate(NodeContext& context) {
  const auto part = [&](ops::ComplexPartKind kind) { return context.add(ops::ComplexPart(kind), {context.input(0)}); };
  const ValueId negated = context.add(ops::Unary(ops::UnaryKind::Neg), {part(ops::ComplexPartKind::Imaginary)});
  return context.add(ops::MakeComplex(), {part(ops::ComplexPartKind::Real), negated});
}

Values fakeQuantize(NodeContext& context) {
  const Node& node = context.node;
  const ValueId least = context.hasInput(1) ? context.input(1) : context.scalar(node.floatOr("min", -6));
  const ValueId most = context.hasInput(2) ? context.input(2) : context.scalar(node.floatOr("max", 6));
  return context.add(ops::FakeQuantize(node.intOr("num_bits", 8), node.boolOr("narrow_range", false)),
                     {context.input(0), least, most});
}

}  // namespace

void addSignal(RuleTable& rules) {
  rules["Complex"] = direct(ops::MakeComplex());
  rules["Real"] = direct(ops::ComplexPart(ops::ComplexPartKind::Real));
  rules["Imag"] = direct(ops::ComplexPart(ops::ComplexPartKind::Imaginary));
  rules["ComplexAbs"] = direct(ops::ComplexPart(ops::ComplexPartKind::Magnitude));
  rules["Angle"] = direct(ops::ComplexPart(ops::ComplexPartKind::Angle));
  rules["Conj"] = conjugate;
  for (size_t axes = 1; axes <= 3; ++axes) {
    const std::string suffix = axes == 1 ? "" : fmt::format("{}D", axes);
    rules["FFT" + suffix] = fourier(FourierKind::Forward, axes);
    rules["IFFT" + suffix] = fourier(FourierKind::Inverse, axes);
    rules["RFFT" + suffix] = fourier(FourierKind::RealForward, axes);
    rules["IRFFT" + suffix] = fourier(FourierKind::RealInverse, axes);
  }
  rules["Bitcast"] = [](NodeContext& context) -> Values {
    return context.add(ops::Bitcast(context.node.typeOr("type", DType::Unknown)), {context.input(0)});
  };
  rules["FakeQuantWithMinMaxArgs"] = rules["FakeQuantWithMinMaxVars"] = rules["FakeQuantWithMinMaxVarsPerChannel"] =
      fakeQuantize;
}

}  // namespace opscope::lowering::tensorflow
