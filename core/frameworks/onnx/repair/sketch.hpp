#pragma once

#include "core/rewrite/knowledge.hpp"
#include "core/rewrite/patch.hpp"

namespace opscope::onnx::repair {

using rewrite::Knowledge;
using rewrite::Patch;
using Attributes = std::vector<Attribute>;
using Ints = std::vector<int64_t>;

class Sketch;

/// A tensor of a patch in the making. An empty one is an omitted operand or result.
struct Expr {
  Sketch* sketch = nullptr;
  TensorRef tensor;
  DType dtype = DType::Unknown;

  explicit operator bool() const { return sketch != nullptr; }
  /// For the result of an op whose type is not that of its first operand.
  Expr as(DType type) const { return {sketch, tensor, type}; }
};

/// Operands, or results by port.
struct Exprs : std::vector<Expr> {
  Exprs() = default;
  Exprs(Expr only) : vector{only} {}
  Exprs(std::initializer_list<Expr> all) : vector(all) {}
};

/// Builds the patch for one node, in the model's opset. A question that has no certain answer throws an Error, which
/// means that the rule does not fit.
class Sketch {
 public:
  Sketch(const Knowledge& known, NodeId id);

  const Knowledge& knowledge;
  const Node& node;
  const int64_t opSet;  ///< the model's. The node's own `version` differs from it while the model is converted.

  /// These two give 16-bit floats as float32. `finish` rounds the results.
  Expr input(size_t index);
  Expr optional(size_t index) { return has(index) ? input(index) : Expr(); }
  /// All inputs, in their own types.
  Exprs operands();
  /// Any tensor of the node's graph.
  Expr use(TensorRef tensor);

  bool has(size_t index) const { return index < node.inputs.size() && node.inputs[index]; }
  const Fact& fact(size_t index) const {
    return knowledge.certain.factOf(has(index) ? node.inputs[index] : TensorRef());
  }
  const Fact& result(int32_t port = 0) const { return knowledge.certain.factOf({patch_.node, port}); }
  const Tensor& value(size_t index) const;
  std::optional<int64_t> knownRank(size_t index) const;
  int64_t rank(size_t index) const;
  int64_t size(size_t index, int64_t axis) const;
  /// Whether an input is of a type that ours only stands in for, such as int4 or an optional.
  bool hasStandIn() const;

  /// A node with one output, which has the type of its first operand.
  Expr op(const std::string& name, const Exprs& operands, Attributes attributes = {});
  /// A node that has the same outputs as the sketch's own, on other operands.
  Exprs like(Node model, const Exprs& operands);
  Expr constant(const Tensor& value);
  Expr number(double value, DType dtype);
  Expr ints(const Ints& values) { return constant(Tensor::of({std::ssize(values)}, values)); }

  /// Throws where the graph reads an output that the results lack.
  Patch finish(std::string label, const Exprs& results);

 private:
  NodeId add(Node added, const Exprs& operands);

  Patch patch_;
  std::map<TensorRef, Expr> used_;
};

/// The node's ports that the graph reads, or else its first named one.
std::vector<int32_t> readPortsOf(const Graph& graph, NodeId id);
/// Puts an Identity before each output of the fragment that is a source, or another output too.
void separateOutputs(Patch& patch, int64_t opSet);

}  // namespace opscope::onnx::repair
