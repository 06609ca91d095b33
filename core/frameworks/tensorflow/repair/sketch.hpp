#pragma once

#include "core/rewrite/knowledge.hpp"
#include "core/rewrite/patch.hpp"

namespace opscope::rewrite {

class Sketch;

/// A tensor of a patch in the making.
struct Expr {
  Sketch* sketch = nullptr;
  TensorRef tensor;
  DType dtype = DType::Float32;

  /// For the result of an op whose type is not that of its operands.
  Expr as(DType type) const { return {sketch, tensor, type}; }
};

/// Builds the patch for one node, in TensorFlow's ops. Rules work out sizes with ops too: where the shapes are
/// certain those fold away, and where they are not the patch still holds.
class Sketch {
 public:
  Sketch(const Knowledge& known, NodeId id);

  const Knowledge& knowledge;
  const Node& node;

  NodeId id() const { return patch_.node; }
  Expr input(size_t index) { return use(inputRef(index)); }
  std::vector<Expr> inputs();
  /// Any tensor of the node's graph.
  Expr use(TensorRef tensor);
  /// Absent where the input is not certain to be constant.
  Tensor constantInput(size_t index) const;
  const std::optional<Shape>& certainShape(size_t index) const {
    return knowledge.certain.factOf(inputRef(index)).shape;
  }
  std::optional<size_t> rank(size_t index) const;
  /// What is certain of the node's outputs, by port.
  const std::vector<Fact>& results() const { return knowledge.certain.facts[id()]; }

  /// A node whose first output has the type of `typed`, by default its first input. Type attributes are filled in.
  Expr op(const std::string& name, const std::vector<Expr>& operands, std::vector<Attribute> attributes = {},
          size_t typed = 0);
  /// A copy of a node, on other inputs.
  Expr like(const Node& original, const std::vector<Expr>& operands, const std::vector<Attribute>& changes = {});
  Expr constant(const Tensor& value);
  Expr number(double value, DType dtype = DType::Float32) { return constant(Tensor::scalar(value).converted(dtype)); }
  Expr ints(const std::vector<int64_t>& values) { return constant(Tensor::ofInts(values)); }

  Patch finish(std::string label, const std::vector<Expr>& results);

 private:
  TensorRef inputRef(size_t index) const;
  Expr add(Node added, const std::vector<Expr>& operands, DType dtype);

  Patch patch_;
  std::map<TensorRef, Expr> used_;
};

// A number takes the type of the tensor beside it.
Expr operator+(Expr a, Expr b);
Expr operator-(Expr a, Expr b);
Expr operator*(Expr a, Expr b);
Expr operator/(Expr a, Expr b);
Expr operator+(Expr a, double b);
Expr operator-(Expr a, double b);
Expr operator*(Expr a, double b);
Expr operator/(Expr a, double b);
Expr operator-(double a, Expr b);
Expr operator/(double a, Expr b);

Expr unary(const std::string& op, Expr x);
Expr binary(const std::string& op, Expr a, Expr b);
Expr binary(const std::string& op, Expr a, double b);
/// A comparison, such as "Less".
Expr compare(const std::string& op, Expr a, Expr b);
Expr compare(const std::string& op, Expr a, double b);
/// Adds nothing where x has that type.
Expr cast(Expr x, DType to);
inline Expr real(Expr x) { return cast(x, DType::Float32); }
inline Expr whole(Expr x) { return cast(x, DType::Int32); }

Expr shapeOf(Expr x);
/// `count` elements of a vector from `first` on, as a vector; -1 takes all the rest.
Expr part(Expr vector, int64_t first, int64_t count = 1);
/// The size of one axis, as a vector of one.
inline Expr sizeOf(Expr x, int64_t axis) { return part(shapeOf(x), axis); }
Expr concat(const std::vector<Expr>& parts, int64_t axis = 0);
Expr reshape(Expr x, const Shape& shape);
/// To the shape that these vectors make together.
Expr reshapeTo(Expr x, const std::vector<Expr>& sizes);
Expr transpose(Expr x, const std::vector<int64_t>& order);
Expr slice(Expr x, Expr begin, Expr sizes);
/// With zeros. `paddings` has a before and an after for each axis.
Expr pad(Expr x, const std::vector<int64_t>& paddings);
Expr gather(Expr x, Expr indices, int64_t axis);
/// 0, 1, ... up to a count that has one element, as floats.
Expr countTo(Expr count);
Expr reduce(const std::string& op, Expr x, Expr axes, bool keepDims = false);
/// All three operands broadcast.
Expr select(Expr condition, Expr whereTrue, Expr whereFalse);
Expr clamped(Expr x, Expr least, Expr most);
/// As `cast`, but to bool by a comparison.
Expr castBack(Expr floats, DType to);

/// Whether the tensor is a cast of integers or bools to floats, in any shape. WebGPU only relabels those, and the
/// shaders that read a buffer as it is then fail to compile.
bool isRelabelled(const Graph& graph, TensorRef tensor);

/// The node as another op, without the attributes that this one lacks.
Node renamed(Node node, std::string op, const std::vector<std::string_view>& dropped = {});

}  // namespace opscope::rewrite
