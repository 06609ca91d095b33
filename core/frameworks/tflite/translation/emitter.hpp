#pragma once

#include <typeindex>

#include "core/convert/draft.hpp"
#include "core/lower/expression.hpp"
#include "core/program/ops/convolution.hpp"
#include "core/targets/target.hpp"

namespace opscope::tflite {

using convert::OpView;
using Refs = std::vector<TensorRef>;
using Attributes = std::vector<Attribute>;

/// Refuses the op in hand where TFLite's kernel cannot do what it asks.
void require(bool isPossible);

/// Adds the nodes of one program. Without a draft it only rehearses, into a graph of its own and without the weights,
/// so that the target can be asked about the nodes that an op would become.
class Emitter {
 public:
  Emitter(convert::Draft* draft, const Program& program, const Target& target, int32_t function = kMainGraph);

  convert::Draft* const draft;
  const Target& target;

  void writeOps();
  /// The worst of the target's findings on the nodes of a rehearsed op. Throws where there are no such nodes.
  std::optional<FindingKind> rehearse(const Op& op);

  // The values of the program.

  TensorRef addInput(ValueId value, std::string name = {});
  /// An int32 scalar that is no value of the program.
  TensorRef addFlagInput();
  /// Adds a zero that the run computes to the value's shape, so that its readers are prepared only when they run.
  void delayShapeOf(ValueId value, TensorRef zero);
  TensorRef tensorOf(ValueId value);
  /// As tensors that ops make, no two the same, which is how a subgraph must give its results.
  Refs results(const std::vector<ValueId>& values);
  Graph& graph() { return draft != nullptr ? draft->graph : *rehearsal_; }
  DeclaredTensor& declared(TensorRef tensor) { return graph().nodes.at(tensor.node).outputs.at(tensor.port); }

  // The operands of the op in hand.

  OpView view() const { return {program_, *op_}; }
  void requireType(std::initializer_list<DType> types, size_t index = 0) const;
  /// An unknown rank passes.
  void requireRank(size_t lowest, size_t highest, size_t index = 0) const;
  TensorRef input(size_t index) { return tensorOf(op_->inputs.at(index)); }
  Refs inputs(size_t first = 0);
  TensorRef reshapedInput(size_t index, const Shape& shape);
  /// As int32, which every kernel takes for sizes, axes and places.
  TensorRef indices(size_t index);
  TensorRef scalarIndex(size_t index);
  TensorRef transposedInput(size_t index, const std::vector<int64_t>& order);
  /// Counted from the first axis of an operand, where its rank is known.
  int64_t axisOf(int64_t axis, size_t index = 0) const;

  // New nodes.

  TensorRef constant(const Tensor& value);
  TensorRef ints(const std::vector<int64_t>& values) { return constant(Tensor::ofInts(values)); }
  TensorRef scalar(int64_t value) { return constant(Tensor::scalar(static_cast<int32_t>(value))); }
  TensorRef cast(TensorRef x, DType to);
  /// The shape may have one -1.
  TensorRef reshape(TensorRef x, const Shape& shape);
  /// A step on the way to the op's results.
  TensorRef step(std::string op, Refs operands, Attributes options, DType dtype, const PartialShape& shape);
  /// The node that gives the op's results.
  Refs finish(std::string op, Refs operands, Attributes options = {});
  /// Whether the target loads that version of an op.
  bool loads(std::string op, int32_t version) const;

  /// What a node takes over from the ops that follow its own.
  struct Fused {
    std::optional<ValueId> bias;
    Attribute activation;
  };
  Fused takeEnding(bool takesBias, bool takesActivation = true);
  /// As `finish`, for a layer whose second operand is its weights. The bias becomes its last operand, and
  /// without one that is `zeros` zeros, if any.
  Refs finishLayer(std::string op, Refs operands, Attributes options, const Fused& ending, int64_t zeros = 0);

 private:
  void write(const Op& op);
  NodeId add(Node node);
  TensorRef storedConstant(const Tensor& value, const Quantization& quantization = {});
  TensorRef dequantized(const convert::SmallWeight& weight);
  std::optional<convert::SmallWeight> smallFormOf(const Tensor& weight) const;
  TensorRef shapeOf(TensorRef x);
  TensorRef copyOf(TensorRef x);

  const Program& program_;
  int32_t function_;
  std::shared_ptr<Graph> rehearsal_;
  const Op* op_ = nullptr;
  std::vector<ValueId> results_;  ///< the op's, or those of the last op that it has absorbed
  std::unordered_map<ValueId, TensorRef> tensors_;
};

/// How each kind of op is written.
class OpTable {
 public:
  template <typename T>
  void add(Refs (*write)(Emitter&, const T&)) {
    writers_[typeid(T)] = [write](Emitter& out) { return write(out, *out.view().as<T>()); };
  }
  Refs write(Emitter& out, const Operation& operation) const;

 private:
  std::unordered_map<std::type_index, std::function<Refs(Emitter&)>> writers_;
};

void addArithmetic(OpTable& table);
void addControlFlow(OpTable& table);
void addIndexing(OpTable& table);
void addLayers(OpTable& table);
void addMovement(OpTable& table);

/// Whether a stride is longer than the window, where XNNPACK can get the padding wrong.
bool skipsWithSamePadding(const ops::Window& window, const Shape& kernel);
/// Ways around the limits of TFLite's kernels. It gives the op's results, or none.
lowering::Exprs detourFor(const Op& op, const lowering::Exprs& operands);

}  // namespace opscope::tflite
