#include "core/backends/simd/chain.hpp"

#include "core/backends/simd/fused_ops.hpp"
#include "core/tensor/text.hpp"

namespace opscope::simd {
namespace {}  // namespace

Chain::Chain(const OpSite& first, std::string kernel, InstructionSet set, size_t inputs)
    : last_(first), set_(set), offer_(first.offer(std::move(kernel), {})) {
  offer_.inputs.resize(inputs);
}

std::optional<OpSite> Chain::next() const {
  const std::optional<OpSite> site = last_.next();
  return site && site->op().inputs[0] == result() ? site : std::nullopt;
}

void Chain::take(const OpSite& site, std::string_view kernel) {
  last_ = site;
  offer_.ops.push_back(site.id());
  offer_.outputs = site.op().outputs;
  offer_.kernel.append(" + ").append(kernel);
}

std::optional<ValueId> Chain::addend(const OpSite& site) const {
  const Op& op = site.op();
  const bool adds = isBinary(op, ops::BinaryKind::Add) || (op.as<AddToFirstChannels>() && op.inputs[0] == result());
  if (!adds || op.inputs[0] == op.inputs[1]) return std::nullopt;
  return op.inputs[op.inputs[0] == result() ? 1 : 0];
}

void Chain::takeBiases(Epilogue& epilogue) {
  while (const std::optional<OpSite> site = last_.next()) {
    const std::optional<ValueId> other = addend(*site);
    if (!other || !site->op().as<ops::Binary>() || !isPerChannel(site->program().values[*other], shape())) return;
    epilogue.biases.push_back(site->program().values[*other].constant);
    take(*site, "bias");
  }
}

void Chain::takeResidual(Epilogue& epilogue) {
  const std::optional<OpSite> site = last_.next();
  const std::optional<ValueId> other = site ? addend(*site) : std::nullopt;
  if (!other) return;
  const Shape& otherShape = *site->program().values[*other].shape;
  if (otherShape != shape() && !site->op().as<AddToFirstChannels>()) return;
  epilogue.residualChannels = otherShape.back();
  offer_.inputs.push_back(*other);
  take(*site, "add");
}

bool Chain::describeActivation(const OpSite& site, Epilogue& epilogue) const {
  const Op& op = site.op();
  const auto* unary = op.as<ops::Unary>();
  if (const auto* clamp = op.as<ops::Clamp>()) {
    epilogue.rectifier = {Rectifier::Kind::Clamp, clamp->low, clamp->high};
  } else if (isBinary(op, ops::BinaryKind::Prelu) && isPerChannel(site.input(1), shape())) {
    epilogue.rectifier = {Rectifier::Kind::Prelu};
    epilogue.slopes = site.input(1).constant;
  } else if (unary != nullptr && unary->kind == ops::UnaryKind::LeakyRelu) {
    epilogue.rectifier = {Rectifier::Kind::Prelu};
    epilogue.slopes = Constant(Tensor::scalar(unary->alpha));
  } else if (unary != nullptr && unary->kind == ops::UnaryKind::HardSwish) {
    epilogue.rectifier = {Rectifier::Kind::HardSwish};
  } else if (unary != nullptr) {
    epilogue.curve = {elementwiseKernels(set_).unary(unary->kind)};
  } else if (op.as<Swish>() != nullptr) {
    epilogue.curve = {elementwiseKernels(set_).swish};
  }
  return epilogue.rectifier.kind != Rectifier::Kind::None || epilogue.curve;
}

void Chain::takeActivation(Epilogue& epilogue) {
  const std::optional<OpSite> site = next();
  if (site && describeActivation(*site, epilogue)) take(*site, lowerCase(site->op().operation->name()));
}

void Chain::takeAll(Epilogue& epilogue) {
  takeBiases(epilogue);
  takeResidual(epilogue);
  takeActivation(epilogue);
}

Offer Chain::offer(std::function<Kernel()> build) const {
  Offer result = offer_;
  result.build = std::move(build);
  return result;
}

}  // namespace opscope::simd
