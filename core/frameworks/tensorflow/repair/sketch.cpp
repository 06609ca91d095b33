#include "core/frameworks/tensorflow/repair/sketch.hpp"

#include <algorithm>

#include "core/frameworks/tensorflow/repair/defaults.hpp"
#include "core/frameworks/tensorflow/repair/op_groups.hpp"
#include "core/tensor/error.hpp"

namespace opscope::rewrite {
namespace {

/// Those that TensorFlow gives no default.
std::vector<Attribute> typeAttributes(const std::string& op, DType dtype, size_t operands) {
  const auto int32 = [](const char* name) { return Attribute::ofType(name, DType::Int32); };
  if (op == "Range") return {Attribute::ofType("Tidx", dtype)};
  if (op == "GatherV2") return {Attribute::ofType("Tparams", dtype), int32("Tindices"), int32("Taxis")};
  if (op == "Cast" || op.starts_with("Logical")) return {};
  std::vector<Attribute> attributes{Attribute::ofType("T", dtype)};
  if (op == "Slice") attributes.push_back(int32("Index"));
  if (op == "ScatterNd") attributes.push_back(int32("Tindices"));
  if (op == "ConcatV2") attributes.push_back(Attribute::ofInt("N", static_cast<int64_t>(operands) - 1));
  return attributes;
}

bool onlyReshapes(const Node& node) {
  return node.op == "Reshape" || node.op == "ExpandDims" || node.op == "Squeeze" || node.op == "Identity";
}

}  // namespace

Sketch::Sketch(const Knowledge& known, NodeId id) : knowledge(known), node(known.graph().node(id)), patch_{.node = id} {
  patch_.fragment.dialect = known.graph().dialect;
  patch_.fragment.producerVersion = known.graph().producerVersion;
}

TensorRef Sketch::inputRef(size_t index) const {
  if (index >= node.inputs.size() || !node.inputs[index]) fail("its input {} is missing", index);
  return node.inputs[index];
}

std::vector<Expr> Sketch::inputs() {
  std::vector<Expr> all;
  all.reserve(node.inputs.size());
  for (size_t i = 0; i < node.inputs.size(); ++i) all.push_back(input(i));
  return all;
}

Expr Sketch::use(TensorRef tensor) {
  if (const auto known = used_.find(tensor); known != used_.end()) return known->second;
  const Fact& fact = knowledge.certain.factOf(tensor);
  const DType dtype = fact.dtype == DType::Unknown ? node.typeOr("T", DType::Float32) : fact.dtype;
  const Expr stand =
      fact.constant ? constant(fact.constant.tensor()) : add(makePlaceholder("", dtype, fact.knownShape()), {}, dtype);
  if (!fact.constant) {
    patch_.fragment.inputs.push_back({stand.tensor});
    patch_.likelyInputs.push_back({stand.tensor, dtype, knowledge.likely.factOf(tensor).knownShape()});
  }
  patch_.sources[stand.tensor.node] = tensor;
  return used_[tensor] = stand;
}

Tensor Sketch::constantInput(size_t index) const {
  const Constant& constant = knowledge.certain.factOf(inputRef(index)).constant;
  return constant ? constant.tensor() : Tensor();
}

std::optional<size_t> Sketch::rank(size_t index) const {
  const PartialShape& shape = knowledge.likely.factOf(inputRef(index)).knownShape();
  return shape ? std::optional(shape->size()) : std::nullopt;
}

Expr Sketch::add(Node added, const std::vector<Expr>& operands, DType dtype) {
  addDefaults(added);
  const bool convertsOperands = onlyReshapes(added) || std::ranges::count(elementwiseOps(), added.op) > 0;
  for (const Expr& operand : operands) {
    const bool needsCopy = !convertsOperands && isRelabelled(patch_.fragment, operand.tensor);
    added.inputs.push_back(needsCopy ? (operand * 1).tensor : operand.tensor);
  }
  added.name = std::to_string(patch_.fragment.nodes.size());
  return {this, {patch_.fragment.add(std::move(added))}, dtype};
}

Expr Sketch::op(const std::string& name, const std::vector<Expr>& operands, std::vector<Attribute> attributes,
                size_t typed) {
  const DType dtype = operands.at(typed).dtype;
  Node added{.op = name, .attributes = typeAttributes(name, dtype, operands.size())};
  for (Attribute& attribute : attributes) added.set(std::move(attribute));
  return add(std::move(added), operands, dtype);
}

Expr Sketch::like(const Node& original, const std::vector<Expr>& operands, const std::vector<Attribute>& changes) {
  Node added{.op = original.op, .attributes = original.attributes};
  std::erase_if(added.attributes, [](const Attribute& attribute) { return attribute.name.starts_with('_'); });
  for (const Attribute& change : changes) added.set(change);
  const DType dtype = added.typeOr("T", operands.at(0).dtype);
  return add(std::move(added), operands, dtype);
}

Expr Sketch::constant(const Tensor& value) { return add(makeConstant("", value), {}, value.dtype()); }

Patch Sketch::finish(std::string label, const std::vector<Expr>& results) {
  patch_.label = std::move(label);
  for (const Expr& result : results) patch_.fragment.outputs.push_back({result.tensor});
  return std::move(patch_);
}

Expr unary(const std::string& op, Expr x) { return x.sketch->op(op, {x}); }
Expr binary(const std::string& op, Expr a, Expr b) { return a.sketch->op(op, {a, b}, {}, isFloating(b.dtype) ? 1 : 0); }
Expr binary(const std::string& op, Expr a, double b) { return binary(op, a, a.sketch->number(b, a.dtype)); }
Expr compare(const std::string& op, Expr a, Expr b) { return binary(op, a, b).as(DType::Bool); }
Expr compare(const std::string& op, Expr a, double b) { return binary(op, a, b).as(DType::Bool); }

Expr operator+(Expr a, Expr b) { return binary("Add", a, b); }
Expr operator-(Expr a, Expr b) { return binary("Sub", a, b); }
Expr operator*(Expr a, Expr b) { return binary("Mul", a, b); }
Expr operator/(Expr a, Expr b) { return binary("RealDiv", a, b); }
Expr operator+(Expr a, double b) { return binary("Add", a, b); }
Expr operator-(Expr a, double b) { return binary("Sub", a, b); }
Expr operator*(Expr a, double b) { return binary("Mul", a, b); }
Expr operator/(Expr a, double b) { return binary("RealDiv", a, b); }
Expr operator-(double a, Expr b) { return b.sketch->number(a, b.dtype) - b; }
Expr operator/(double a, Expr b) { return b.sketch->number(a, b.dtype) / b; }

Expr cast(Expr x, DType to) {
  if (x.dtype == to) return x;
  return x.sketch->op("Cast", {x}, {Attribute::ofType("SrcT", x.dtype), Attribute::ofType("DstT", to)}).as(to);
}

Expr shapeOf(Expr x) { return unary("Shape", x).as(DType::Int32); }

Expr part(Expr vector, int64_t first, int64_t count) {
  return slice(vector, vector.sketch->ints({first}), vector.sketch->ints({count}));
}

Expr concat(const std::vector<Expr>& parts, int64_t axis) {
  if (parts.size() == 1) return parts[0];
  Sketch& sketch = *parts.at(0).sketch;
  std::vector<Expr> operands = parts;
  operands.push_back(sketch.number(static_cast<double>(axis), DType::Int32));
  return sketch.op("ConcatV2", operands);
}

Expr reshape(Expr x, const Shape& shape) { return reshapeTo(x, {x.sketch->ints(shape)}); }

Expr reshapeTo(Expr x, const std::vector<Expr>& sizes) { return x.sketch->op("Reshape", {x, concat(sizes)}); }

Expr transpose(Expr x, const std::vector<int64_t>& order) {
  return x.sketch->op("Transpose", {x, x.sketch->ints(order)});
}

Expr slice(Expr x, Expr begin, Expr sizes) { return x.sketch->op("Slice", {x, begin, sizes}); }

Expr pad(Expr x, const std::vector<int64_t>& paddings) {
  return x.sketch->op("Pad", {x, x.sketch->constant(Tensor::ofInts(paddings).reshaped({std::ssize(paddings) / 2, 2}))});
}

Expr gather(Expr x, Expr indices, int64_t axis) {
  return x.sketch->op("GatherV2", {x, whole(indices), x.sketch->number(static_cast<double>(axis), DType::Int32)});
}

Expr countTo(Expr count) {
  Sketch& sketch = *count.sketch;
  return real(
      sketch.op("Range", {sketch.number(0, DType::Int32), reshape(whole(count), {}), sketch.number(1, DType::Int32)}));
}

Expr reduce(const std::string& op, Expr x, Expr axes, bool keepDims) {
  return x.sketch->op(op, {x, axes}, {Attribute::ofBool("keep_dims", keepDims)});
}

Expr select(Expr condition, Expr whereTrue, Expr whereFalse) {
  return condition.sketch->op("SelectV2", {condition, whereTrue, whereFalse}, {}, 1);
}

Expr clamped(Expr x, Expr least, Expr most) { return binary("Maximum", binary("Minimum", x, most), least); }

Expr castBack(Expr floats, DType to) { return to == DType::Bool ? compare("NotEqual", floats, 0) : cast(floats, to); }

bool isRelabelled(const Graph& graph, TensorRef tensor) {
  for (size_t hops = 0; tensor && hops < graph.nodes.size(); ++hops) {
    const Node& node = graph.node(tensor.node);
    if (!onlyReshapes(node) || node.inputs.empty()) {
      return node.op == "Cast" && !isFloating(node.typeOr("SrcT", DType::Float32)) &&
             isFloating(node.typeOr("DstT", DType::Bool));
    }
    tensor = node.inputs[0];
  }
  return false;
}

Node renamed(Node node, std::string op, const std::vector<std::string_view>& dropped) {
  node.op = std::move(op);
  std::erase_if(node.attributes,
                [&](const Attribute& attribute) { return std::ranges::count(dropped, attribute.name) > 0; });
  return node;
}

}  // namespace opscope::rewrite
