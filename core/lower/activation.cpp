#include "core/lower/activation.hpp"

namespace opscope::lowering {

Expr activate(const ops::Activation& activation, const Expr& x) {
  using enum ops::Activation::Kind;
  using ops::UnaryKind;
  const auto [kind, alpha, beta] = activation;
  switch (kind) {
    case Affine: return x * alpha + beta;
    case Relu: return compute(ops::Clamp::relu(), {x});
    case LeakyRelu: return compute(ops::Unary(UnaryKind::LeakyRelu, alpha), {x});
    case Thresholded: return select(x.like(alpha) < x, x, x.like(0));
    case Clip: return clamp(x, alpha, beta);
    case Sigmoid: return unary(UnaryKind::Sigmoid, x);
    case HardSigmoid: return clamp(x * alpha + beta, 0, 1);
    case Tanh: return unary(UnaryKind::Tanh, x);
    case ScaledTanh: return unary(UnaryKind::Tanh, x * beta) * alpha;
    case Elu:
      return alpha == 1 ? unary(UnaryKind::Elu, x)
                        : binary(ops::BinaryKind::Prelu, unary(UnaryKind::Elu, x), x.like(alpha));
    case Softsign: return unary(UnaryKind::Softsign, x);
    case Softplus: return unary(UnaryKind::Softplus, x);
  }
  return x;
}

}  // namespace opscope::lowering
