// Loops, branches, and the lists that loops fill.
#include "core/program/ops/control.hpp"

#include <algorithm>

#include "core/frameworks/onnx/nodes.hpp"
#include "core/frameworks/onnx/translation/emitter.hpp"
#include "core/program/ops/lists.hpp"

namespace opscope::onnx {
namespace {

using Tensors = std::vector<TensorRef>;

Tensors operandsOf(Emitter& out, const OpView& view, size_t first) {
  Tensors operands;
  for (size_t i = first; i < view.inputCount(); ++i) operands.push_back(out.in(view.op.inputs[i]));
  return operands;
}

Emitter newSubgraph(Emitter& out, const Program& program, std::string_view part) {
  out.draft.graph.functions.push_back({.name = out.draft.freshName(part)});
  return out.inner(program, static_cast<int32_t>(out.draft.graph.functions.size() - 1));
}

Tensors argumentsFor(Emitter& body) {
  Tensors arguments;
  for (const ValueId input : body.program().inputs) arguments.push_back(body.argument(body.program().values[input]));
  return arguments;
}

/// Each result gets a node of its own, since ONNX wants them distinct and made inside. Gives the attribute.
Attribute finish(Emitter& body, const char* attribute, const Tensors& results) {
  for (const TensorRef result : results) {
    const TensorRef own = body.add("Identity", {result});
    body.draft.graph.functions[body.function()].results.push_back(own);
  }
  return Attribute::ofFunction(attribute, body.draft.graph.functions[body.function()].name);
}

void addCaller(Emitter& out, const OpView& view, const char* op, const Tensors& inputs,
               std::vector<Attribute> attributes, size_t captured) {
  attributes.push_back(Attribute::ofInt(kCaptured, static_cast<int64_t>(captured)));
  const NodeId node = out.add(op, inputs, std::move(attributes), view.op.outputs.size()).node;
  for (int32_t port = 0; port < std::ssize(view.op.outputs); ++port) out.set(view.op.outputs[port], {node, port});
}

/// ONNX asks at the end of a turn whether there is another, so the condition is also written before the loop.
void loop(Emitter& out, const OpView& view) {
  const std::vector<ops::Subprogram>& programs = view.as<ops::While>()->programs;
  const auto condition = [&](Emitter& place, const Tensors& state) {
    const TensorRef answer = place.inner(*programs[0], place.function()).run(state).at(0);
    const Fact& fact = programs[0]->values[programs[0]->outputs[0]];
    return fact.dtype == DType::Bool ? answer : place.cast(answer, DType::Bool);
  };
  Tensors inputs = operandsOf(out, view, 0);
  inputs.insert(inputs.begin(), {TensorRef(), condition(out, inputs)});
  Emitter body = newSubgraph(out, *programs[1], "body");
  body.argument({DType::Int64, Shape()});
  body.argument({DType::Bool, Shape()});
  Tensors state = argumentsFor(body);
  Tensors results = body.run(state);
  std::ranges::copy(results, state.begin());
  const size_t captured = state.size() - results.size();
  results.insert(results.begin(), condition(body, state));
  addCaller(out, view, "Loop", inputs, {finish(body, "body", results)}, captured);
}

void branch(Emitter& out, const OpView& view) {
  const std::vector<ops::Subprogram>& programs = view.as<ops::Branch>()->programs;
  Tensors inputs = operandsOf(out, view, 0);
  if (view.input(0).dtype != DType::Bool) inputs[0] = out.cast(inputs[0], DType::Bool);
  std::vector<Attribute> attributes;
  for (const char* side : {"else_branch", "then_branch"}) {
    Emitter body = newSubgraph(out, *programs[attributes.size()], side);
    attributes.push_back(finish(body, side, body.run(argumentsFor(body))));
  }
  addCaller(out, view, "If", inputs, attributes, inputs.size() - 1);
}

TensorRef unstacked(Emitter& out, TensorRef rows) {
  return out.add("SplitToSequence", {rows}, {Attribute::ofInt("keepdims", 0)});
}

TensorRef stacked(Emitter& out, TensorRef sequence) {
  return out.add("ConcatFromSequence", {sequence}, {Attribute::ofInt("axis", 0), Attribute::ofInt("new_axis", 1)});
}

/// Items that are yet to be set hold a zero, in the items' shape where that is known.
TensorRef reserved(Emitter& out, const OpView& view) {
  Shape item = view.inputCount() > 2 && view.isConstant(2) && view.rank(2) == 1 ? view.integers(2) : Shape();
  if (!isFullyKnown(item)) item.clear();
  const TensorRef length = out.add("Reshape", {out.longsIn(view.op.inputs[1]), out.longs({1})});
  const TensorRef shape =
      item.empty() ? length : out.add("Concat", {length, out.longs(item)}, {Attribute::ofInt("axis", 0)});
  return unstacked(out, out.add("Expand", {out.constant(Tensor(view.as<ops::List>()->elementType, {})), shape}));
}

void list(Emitter& out, const OpView& view) {
  using enum ops::ListKind;
  const ops::ListKind kind = view.as<ops::List>()->kind;
  if (kind == Resize) return out.set(view.op.outputs[0], reserved(out, view));
  const TensorRef first = out.in(view.op.inputs[0]);
  const auto second = [&] { return out.longsIn(view.op.inputs[1]); };
  TensorRef result = kind == Unstack ? unstacked(out, first) : TensorRef();
  if (kind == Length) result = out.cast(out.add("SequenceLength", {first}), DType::Int32);
  if (kind == Get) result = out.add("SequenceAt", {first, second()});
  if (kind == Stack) result = stacked(out, first);
  if (kind == Gather) result = out.add("Gather", {stacked(out, first), second()});
  if (kind == Set)
    result =
        out.add("SequenceInsert", {out.add("SequenceErase", {first, second()}), out.in(view.op.inputs[2]), second()});
  out.set(view.op.outputs[0], result);
}

/// The type of what is put in a list or taken from it, here or in a loop or branch. Unknown where nothing is.
DType itemTypeOf(const Program& program, ValueId list) {
  for (const Op& op : program.ops) {
    const auto place = std::ranges::find(op.inputs, list);
    if (place == op.inputs.end()) continue;
    if (const auto* access = op.as<ops::List>()) {
      const DType type = access->kind == ops::ListKind::Set ? program.values[op.inputs[2]].dtype : access->elementType;
      if (type != DType::Unknown) return type;
    }
    const auto* control = dynamic_cast<const ops::Control*>(op.operation.get());
    if (control == nullptr) continue;
    for (const ops::Subprogram& inner : control->programs) {
      // A branch's programs do not take its index, so the arguments are counted from the end.
      const DType type = itemTypeOf(*inner, *(inner->inputs.end() - (op.inputs.end() - place)));
      if (type != DType::Unknown) return type;
    }
  }
  return DType::Unknown;
}

bool isWritten(const ops::List& op, const OpView& view) {
  using enum ops::ListKind;
  if (op.kind == Resize) return view.tensor(0).items().empty();
  return op.kind != Concat && op.kind != Scatter && op.kind != Split;
}

}  // namespace

TensorRef constantSequence(Emitter& out, ValueId list) {
  const std::vector<Tensor>& items = out.program().values[list].constant.tensor().items();
  const auto isSet = [](const Tensor& item) { return static_cast<bool>(item); };
  if (items.empty()) fail("its list starts empty, and ONNX's cannot grow by being written to");
  if (std::ranges::none_of(items, isSet)) {
    // Unlike a list, a sequence has a type before it is written to.
    const DType type = itemTypeOf(out.program(), list);
    return unstacked(out, out.constant(Tensor(type == DType::Unknown ? DType::Float32 : type, {std::ssize(items)})));
  }
  Shape shape = items[0].shape();
  shape.insert(shape.begin(), std::ssize(items));
  Tensor rows(items[0].dtype(), shape);
  for (size_t i = 0; i < items.size(); ++i) {
    if (items[i].shape() != items[0].shape() || items[i].dtype() != rows.dtype())
      fail("its list's items differ in shape");
    std::copy_n(items[i].bytes(), items[i].byteSize(), rows.bytes() + i * items[i].byteSize());
  }
  if (std::all_of(rows.bytes(), rows.bytes() + rows.byteSize(), [](std::byte byte) { return byte == std::byte{0}; }))
    return unstacked(out, out.add("Expand", {out.constant(Tensor(rows.dtype(), {})), out.longs(shape)}));
  return unstacked(out, out.constant(rows));
}

Emit controlFor(const OpView& view) {
  if (const auto* op = view.as<ops::Branch>()) return op->programs.size() == 2 ? branch : Emit();
  if (const auto* op = view.as<ops::List>()) return isWritten(*op, view) ? list : Emit();
  return view.as<ops::While>() ? loop : Emit();
}

}  // namespace opscope::onnx
