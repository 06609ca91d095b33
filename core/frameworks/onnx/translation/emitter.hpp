#pragma once

#include <map>

#include "core/convert/draft.hpp"
#include "core/passes/axis_order.hpp"

namespace opscope::onnx {

using convert::OpView;
using passes::Order;

/// A written tensor that holds a value of the program, with its axes in this order. No order means the value's own.
struct Held {
  TensorRef tensor;
  Order layout;
};

/// Writes the nodes for one program. ONNX's layers want the channels first, so a value stays in whatever layout it
/// comes in, and a Transpose is written only where a reader needs another.
class Emitter {
 public:
  /// `opSet` is raised to what the nodes need.
  Emitter(convert::Draft& owner, const Program& program, int32_t function, int64_t& opSet)
      : draft(owner), program_(program), function_(function), opSet_(opSet) {}

  /// Writes the ops, and gives the outputs in their own layouts.
  std::vector<TensorRef> run(const std::vector<TensorRef>& inputs);
  /// For a program inside one of this one's ops.
  Emitter inner(const Program& program, int32_t function) const { return {draft, program, function, opSet_}; }
  int32_t function() const { return function_; }
  const Program& program() const { return program_; }

  /// The value with its axes in that order. A constant of lower rank first gets axes in front, as it would broadcast.
  TensorRef in(ValueId value, const Order& layout = {});
  /// As int64, which is what ONNX takes for shapes and indices.
  TensorRef longsIn(ValueId value);
  /// The layout in which the value is at hand.
  Order layoutOf(ValueId value) const;
  const Held& held(ValueId value) const { return held_.at(value); }
  void set(ValueId value, TensorRef tensor, Order layout = {});

  TensorRef add(std::string op, std::vector<TensorRef> inputs, std::vector<Attribute> attributes = {},
                size_t outputs = 1);
  TensorRef argument(const Fact& fact);
  /// A weight stays as small as the source had it.
  TensorRef constant(const Tensor& tensor);
  TensorRef longs(const std::vector<int64_t>& values) { return constant(Tensor::of({std::ssize(values)}, values)); }
  TensorRef cast(TensorRef tensor, DType to);
  Tensor transposed(const Tensor& tensor, const Order& order) const;
  void needOpSet(int64_t version) { opSet_ = std::max(opSet_, version); }

  convert::Draft& draft;

 private:
  TensorRef plainConstant(const Tensor& tensor);

  const Program& program_;
  int32_t function_;
  int64_t& opSet_;
  std::map<ValueId, Held> held_;
  std::map<std::pair<ValueId, Order>, TensorRef> arranged_;
};

/// Writes one op.
using Emit = std::function<void(Emitter&, const OpView&)>;

// A file for each family. Each gives nothing for an op that it does not write, and may throw for the same.
Emit arithmeticFor(const OpView& view);
Emit layerFor(const OpView& view);
Emit movementFor(const OpView& view);
Emit recurrentFor(const OpView& view);
Emit controlFor(const OpView& view);
/// For the ops that read or make a complex tensor.
Emit signalFor(const OpView& view);
Emit emitFor(const OpView& view);

/// Where one of a value's axes lies in a layout.
int64_t placeIn(const Order& layout, int64_t axis);
/// A sequence that holds a constant list's items.
TensorRef constantSequence(Emitter& out, ValueId list);

}  // namespace opscope::onnx
