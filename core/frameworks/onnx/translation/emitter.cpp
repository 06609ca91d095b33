#include "core/frameworks/onnx/translation/emitter.hpp"

#include <algorithm>

#include "core/frameworks/onnx/element_types.hpp"
#include "core/program/ops/movement.hpp"

namespace opscope::onnx {

Emit emitFor(const OpView& view) {
  const auto isComplex = [&](ValueId value) { return view.program.values[value].dtype == DType::Complex64; };
  const auto isInside = [&](ValueId value) {
    const Program& program = view.program;
    return !isComplex(value) ||
           (!program.values[value].constant &&
            std::ranges::count(program.inputs, value) + std::ranges::count(program.outputs, value) == 0);
  };
  if (std::ranges::any_of(view.op.inputs, isComplex) || std::ranges::any_of(view.op.outputs, isComplex))
    return std::ranges::all_of(view.op.inputs, isInside) && std::ranges::all_of(view.op.outputs, isInside)
               ? signalFor(view)
               : Emit();
  for (const auto family : {arithmeticFor, layerFor, movementFor, controlFor}) {
    if (Emit emit = family(view)) return emit;
  }
  return {};
}

int64_t placeIn(const Order& layout, int64_t axis) {
  return layout.empty() ? axis : passes::inverse(layout)[normalizeAxis(axis, layout.size())];
}

std::vector<TensorRef> Emitter::run(const std::vector<TensorRef>& inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) set(program_.inputs.at(i), inputs[i]);
  draft.forEachOp(program_, [this](const OpView& view) { emitFor(view)(*this, view); });
  std::vector<TensorRef> outputs;
  outputs.reserve(program_.outputs.size());
  for (const ValueId output : program_.outputs) outputs.push_back(in(output));
  return outputs;
}

Order Emitter::layoutOf(ValueId value) const {
  const auto found = held_.find(value);
  return found == held_.end() ? Order() : found->second.layout;
}

void Emitter::set(ValueId value, TensorRef tensor, Order layout) {
  held_[value] = {tensor, passes::isIdentity(layout) ? Order() : std::move(layout)};
}

TensorRef Emitter::in(ValueId value, const Order& layout) {
  const Order wanted = passes::isIdentity(layout) ? Order() : layout;
  const Fact& fact = program_.values[value];
  if (!fact.constant && !held_.contains(value)) fail("it reads a tensor that could not be written");
  if (!fact.constant && held(value).layout == wanted) return held(value).tensor;
  if (const auto known = arranged_.find({value, wanted}); known != arranged_.end()) return known->second;
  if (fact.constant && fact.dtype == DType::List) return arranged_[{value, wanted}] = constantSequence(*this, value);
  if (fact.constant) return arranged_[{value, wanted}] = constant(transposed(fact.constant.tensor(), wanted));
  const Order& own = held(value).layout;
  const Order places = own.empty() ? wanted : passes::inverse(own);
  const Order order = own.empty() || wanted.empty() ? places : passes::permuted(places, wanted);
  return arranged_[{value, wanted}] = add("Transpose", {held(value).tensor}, {Attribute::ofInts("perm", order)});
}

TensorRef Emitter::longsIn(ValueId value) {
  const Fact& fact = program_.values[value];
  if (fact.constant) return constant(fact.constant.tensor().converted(DType::Int64));
  return fact.dtype == DType::Int64 ? in(value) : cast(in(value), DType::Int64);
}

Tensor Emitter::transposed(const Tensor& tensor, const Order& order) const {
  if (order.empty() || tensor.rank() == 0) return tensor;
  Shape shape = tensor.shape();
  shape.insert(shape.begin(), order.size() - shape.size(), 1);
  return draft.source()
      .evaluator({.operation = std::make_shared<ops::Transpose>()}, {tensor.reshaped(shape), Tensor::ofInts(order)})
      .at(0);
}

TensorRef Emitter::add(std::string op, std::vector<TensorRef> inputs, std::vector<Attribute> attributes,
                       size_t outputs) {
  return {draft.add({.op = std::move(op),
                     .inputs = std::move(inputs),
                     .attributes = std::move(attributes),
                     .outputs = std::vector<DeclaredTensor>(outputs),
                     .function = function_})};
}

TensorRef Emitter::argument(const Fact& fact) {
  const bool isList = fact.dtype == DType::List;
  const DeclaredTensor declared{.dtype = isList ? DType::Unknown : fact.dtype,
                                .shape = isList ? std::nullopt : fact.knownShape()};
  const NodeId id = draft.add({.op = "Placeholder", .outputs = {declared}, .function = function_});
  draft.graph.functions.at(function_).arguments.push_back(id);
  return {id};
}

TensorRef Emitter::plainConstant(const Tensor& tensor) {
  return {draft.add({.op = "Const",
                     .outputs = {{.dtype = tensor.dtype(), .shape = tensor.shape()}},
                     .value = tensor,
                     .function = function_})};
}

/// ONNX Runtime folds plain arithmetic when it loads a model, and would run a DequantizeLinear each time.
TensorRef Emitter::constant(const Tensor& tensor) {
  const auto small =
      tensor.dtype() == DType::Float32 ? convert::smallFormOf(tensor, draft.source().storage) : std::nullopt;
  if (!small) return plainConstant(tensor);
  TensorRef real = cast(plainConstant(small->stored), DType::Float32);
  const Quantization& levels = small->quantization;
  if (!levels) return real;
  Shape along(levels.scales.size() == 1 ? 0 : tensor.rank() - levels.axis, 1);
  if (!along.empty()) along[0] = std::ssize(levels.scales);
  real = add("Mul", {real, plainConstant(Tensor::of(along, levels.scales))});
  return levels.offset == 0 ? real
                            : add("Add", {real, plainConstant(Tensor::scalar(static_cast<float>(levels.offset)))});
}

TensorRef Emitter::cast(TensorRef tensor, DType to) {
  const ElementType* type = elementTypeOf(to);
  if (type == nullptr) fail("ONNX has no type for {}", dtypeName(to));
  return add("Cast", {tensor}, {Attribute::ofInt("to", type->number)});
}

}  // namespace opscope::onnx
