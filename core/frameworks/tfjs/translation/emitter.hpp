#pragma once

#include <typeindex>

#include "core/convert/draft.hpp"

namespace opscope::tfjs {

using convert::OpView;
using Refs = std::vector<TensorRef>;
using Attributes = std::vector<Attribute>;

/// Writes one program as TensorFlow's nodes, in the main graph or in a function.
class Emitter {
 public:
  Emitter(convert::Draft& graphDraft, const Program& program, int32_t function);

  convert::Draft& draft;

  void bind(ValueId value, TensorRef tensor) { tensors_[value] = tensor; }
  void writeOps();
  /// A constant gets its node when it is first asked for.
  TensorRef tensorOf(ValueId value);
  TensorRef add(Node node);

  // About the op in hand.

  OpView view() const { return {program_, *op_}; }
  TensorRef input(size_t index) { return tensorOf(op_->inputs.at(index)); }
  Refs inputs(size_t first = 0);
  /// As int32, as indices, shapes and axes must be.
  TensorRef indices(size_t index);
  /// An operand of one element as a scalar of that type.
  TensorRef scalar(size_t index, DType dtype = DType::Int32);
  /// An axis of the first operand, counted from the start where that can be done.
  TensorRef axis(size_t index);

  /// A node whose `T` is the type of the op's first operand, unless the attributes give it.
  TensorRef node(std::string op, Refs operands, Attributes attributes = {});
  TensorRef constant(const Tensor& value);
  TensorRef ints(const std::vector<int64_t>& values) { return constant(Tensor::ofInts(values)); }
  TensorRef number(double value, DType dtype) { return constant(Tensor::scalar(value).converted(dtype)); }
  TensorRef cast(TensorRef x, DType from, DType to);
  TensorRef reshape(TensorRef x, const Shape& shape) { return node("Reshape", {x, ints(shape)}); }

 private:
  const Program& program_;
  const Op* op_ = nullptr;
  int32_t function_;
  Refs tensors_;
};

/// The first few outputs of a node.
Refs portsOf(TensorRef node, size_t count);

/// How each kind of op is written.
class OpTable {
 public:
  struct Entry {
    /// Gives the op's results; or none, where it has bound the result of what it fused.
    std::function<Refs(Emitter&)> write;
    std::function<bool(const OpView&)> accepts;
  };

  /// `write` takes the emitter and the op's parameters, and gives one tensor or several.
  template <typename T, typename Write>
  void add(Write write, bool (*accepts)(const OpView&, const T&) = nullptr) {
    entries_[typeid(T)] = {[write](Emitter& out) { return Refs{write(out, *out.view().as<T>())}; },
                           [accepts](const OpView& view) { return !accepts || accepts(view, *view.as<T>()); }};
  }
  /// Null where there is none.
  const Entry* find(const Operation& operation) const;

 private:
  std::unordered_map<std::type_index, Entry> entries_;
};

const OpTable& opTable();

void addArithmetic(OpTable& table);
void addLayers(OpTable& table);
void addMovement(OpTable& table);
void addControlFlow(OpTable& table);

}  // namespace opscope::tfjs
