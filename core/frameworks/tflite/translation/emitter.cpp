#include "core/frameworks/tflite/translation/emitter.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/frameworks/tflite/dialect.hpp"
#include "core/frameworks/tflite/targets/faults.hpp"
#include "core/frameworks/tflite/targets/op_versions.hpp"
#include "core/program/ops/elementwise.hpp"

namespace opscope::tflite {
namespace {

/// A rehearsal reads no longer constant, since that is no list of axes or sizes.
constexpr int64_t kLongestSetting = 16;

const OpTable& opTable() {
  static const OpTable kTable = [] {
    OpTable table;
    for (const auto addFamily : {addArithmetic, addControlFlow, addIndexing, addLayers, addMovement}) addFamily(table);
    return table;
  }();
  return kTable;
}

/// Whether a size is known is settled for the whole model, and not op by op.
std::optional<FindingKind> worstFindingIn(const std::shared_ptr<const Graph>& graph, const Target& target) {
  const size_t count = graph->nodes.size();
  Subject subject{graph, {}, std::vector(count, true), std::vector<std::string>(count)};
  for (const Node& node : graph->nodes) {
    std::vector<Fact>& facts = subject.facts.emplace_back();
    for (const DeclaredTensor& output : node.outputs)
      facts.emplace_back(Fact{.dtype = output.dtype}).setKnownShape(output.shape);
  }
  std::optional<FindingKind> worst;
  for (NodeId id = 0; id < std::ssize(graph->nodes); ++id) {
    // A known fault is avoided even for a release on which it has not been seen.
    if (faultOn({subject, id})) return FindingKind::UnsupportedArguments;
    for (const Finding& finding : target.check({subject, id}).findings) {
      if (finding.cause != "dynamic-tensor" && (!worst || verdictOf(finding.kind) > verdictOf(*worst)))
        worst = finding.kind;
    }
  }
  return worst;
}

Verdict verdictOn(Graph graph, const Target& target) {
  graph.dialect = &tfliteDialect();
  const std::optional<FindingKind> worst = worstFindingIn(std::make_shared<const Graph>(std::move(graph)), target);
  return worst ? verdictOf(*worst) : Verdict::Runs;
}

/// As int8, which delegates unpack once, when they load the model. TFLite has a whole zero point and no offset.
std::optional<convert::SmallWeight> withZeroPoint(const convert::SmallWeight& levels) {
  constexpr double kSlack = 2e-4;  // of a level
  constexpr int kHalfRange = 128;
  const double zero = -levels.quantization.offset / levels.quantization.scales.at(0);
  if (std::abs(zero - std::round(zero)) > kSlack || zero < -kSlack || zero > UINT8_MAX + kSlack) return std::nullopt;
  Tensor stored(DType::Int8, levels.stored.shape());
  std::ranges::transform(levels.stored.values<uint8_t>(), stored.data<int8_t>(),
                         [](uint8_t level) { return level - kHalfRange; });
  return convert::SmallWeight{stored, {levels.quantization.scales, {std::lround(zero) - kHalfRange}}};
}

std::string activationName(const ops::Clamp* range) {
  if (range == nullptr) return "NONE";
  if (range->low == 0 && range->high == ops::Clamp::relu().high) return "RELU";
  if (range->low == 0 && range->high == ops::Clamp::relu6().high) return "RELU6";
  return range->low == -1 && range->high == 1 ? "RELU_N1_TO_1" : "NONE";
}

}  // namespace

void require(bool isPossible) {
  if (!isPossible) fail("TFLite has no kernel for it, with these types, shapes and settings");
}

Refs OpTable::write(Emitter& out, const Operation& operation) const {
  const auto found = writers_.find(typeid(operation));
  require(found != writers_.end());
  return found->second(out);
}

Emitter::Emitter(convert::Draft* into, const Program& program, const Target& meant, int32_t function)
    : draft(into), target(meant), program_(program), function_(function) {
  if (draft == nullptr) rehearsal_ = std::make_shared<Graph>(Graph{.dialect = &tfliteDialect()});
}

void Emitter::write(const Op& op) {
  op_ = &op;
  results_ = op.outputs;
  const Refs results = opTable().write(*this, *op.operation);
  for (size_t port = 0; port < results_.size(); ++port) tensors_[results_[port]] = results.at(port);
}

void Emitter::writeOps() {
  draft->forEachOp(program_, [&](const OpView& view) { write(view.op); });
}

std::optional<FindingKind> Emitter::rehearse(const Op& op) {
  write(op);
  return worstFindingIn(rehearsal_, target);
}

bool Emitter::loads(std::string op, int32_t version) const {
  return verdictOn({.nodes = {{.op = std::move(op), .version = version}}}, target) <= Verdict::Unknown;
}

NodeId Emitter::add(Node node) {
  node.function = function_;
  for (const DeclaredTensor& output : node.outputs) require(elementSize(output.dtype) > 0);
  if (!node.isConstant() && !node.isPlaceholder()) node.version = lowestVersionOf(graph(), node).value_or(1);
  const NodeId id = draft != nullptr ? draft->add(std::move(node)) : rehearsal_->add(std::move(node));
  Node& added = graph().nodes[id];
  for (size_t port = 0; port < added.outputs.size(); ++port)
    added.outputs[port].name = port == 0 ? added.name : fmt::format("{}:{}", added.name, port);
  return id;
}

TensorRef Emitter::addFlagInput() {
  return {add({.op = "Placeholder", .outputs = {{.dtype = DType::Int32, .shape = Shape()}}})};
}

TensorRef Emitter::addInput(ValueId value, std::string name) {
  const Fact& fact = program_.values[value];
  return tensors_[value] = {add({.name = std::move(name),
                                 .op = "Placeholder",
                                 .outputs = {{.dtype = fact.dtype, .shape = fact.knownShape()}}})};
}

TensorRef Emitter::tensorOf(ValueId value) {
  if (const auto known = tensors_.find(value); known != tensors_.end()) return known->second;
  const Fact& fact = program_.values[value];
  if (!fact.constant) {
    require(draft == nullptr);
    return addInput(value);
  }
  if (draft != nullptr || elementCount(fact.shape.value()) <= kLongestSetting)
    return tensors_[value] = constant(fact.constant.tensor());
  return {add({.op = "Const", .outputs = {{.dtype = fact.dtype, .shape = fact.shape}}})};
}

void Emitter::delayShapeOf(ValueId value, TensorRef zero) {
  const TensorRef x = tensorOf(value);
  const DeclaredTensor tensor = declared(x);
  const TensorRef shape = shapeOf(x);
  const TensorRef late = step("ADD", {shape, zero}, {}, DType::Int32, declared(shape).shape);
  tensors_[value] = step("RESHAPE", {x, late}, {}, tensor.dtype, tensor.shape);
}

TensorRef Emitter::shapeOf(TensorRef x) {
  const DeclaredShape shape = declared(x).shape;
  return step("SHAPE", {x}, {Attribute::ofType("out_type", DType::Int32)}, DType::Int32,
              Shape{shape ? std::ssize(*shape) : -1});
}

TensorRef Emitter::copyOf(TensorRef x) {
  const DeclaredTensor tensor = declared(x);
  if (tensor.shape && std::ranges::count(*tensor.shape, -1) <= 1) return reshape(x, *tensor.shape);
  return step("RESHAPE", {x, shapeOf(x)}, {}, tensor.dtype, tensor.shape);
}

Refs Emitter::results(const std::vector<ValueId>& values) {
  Refs tensors;
  for (const ValueId value : values) {
    const TensorRef tensor = tensorOf(value);
    const bool isOwn = !program_.values[value].constant && !graph().node(tensor.node).isPlaceholder();
    tensors.push_back(isOwn && std::ranges::count(tensors, tensor) == 0 ? tensor : copyOf(tensor));
  }
  return tensors;
}

void Emitter::requireType(std::initializer_list<DType> types, size_t index) const {
  require(std::ranges::count(types, view().input(index).dtype) > 0);
}

void Emitter::requireRank(size_t lowest, size_t highest, size_t index) const {
  const PartialShape& shape = view().input(index).knownShape();
  require(!shape || (shape->size() >= lowest && shape->size() <= highest));
}

Refs Emitter::inputs(size_t first) {
  Refs operands;
  for (size_t index = first; index < op_->inputs.size(); ++index) operands.push_back(input(index));
  return operands;
}

TensorRef Emitter::reshapedInput(size_t index, const Shape& shape) {
  if (view().input(index).shape == shape) return input(index);
  if (!view().isConstant(index)) return reshape(input(index), shape);
  if (draft == nullptr)
    return {add({.op = "Const", .outputs = {{.dtype = view().input(index).dtype, .shape = shape}}})};
  return constant(view().tensor(index).reshaped(shape));
}

TensorRef Emitter::indices(size_t index) {
  if (!view().isConstant(index) || view().input(index).dtype == DType::Int32) return cast(input(index), DType::Int32);
  return constant(view().tensor(index).converted(DType::Float64).converted(DType::Int32));  // so that it saturates
}

TensorRef Emitter::scalarIndex(size_t index) {
  if (view().isConstant(index)) return scalar(std::clamp<int64_t>(view().integers(index).at(0), INT32_MIN, INT32_MAX));
  return cast(reshapedInput(index, {}), DType::Int32);
}

TensorRef Emitter::transposedInput(size_t index, const std::vector<int64_t>& order) {
  const Fact& fact = view().input(index);
  Shape shape(order.size());
  std::ranges::transform(order, shape.begin(), [&](int64_t axis) { return view().knownShape(index).at(axis); });
  if (!fact.constant) return step("TRANSPOSE", {input(index), ints(order)}, {}, fact.dtype, shape);
  if (draft == nullptr) return reshapedInput(index, shape);
  ProgramBuilder builder(draft->source().evaluator);
  return constant(lowering::transpose({builder, builder.constant(fact)}, order).tensor());
}

int64_t Emitter::axisOf(int64_t axis, size_t index) const {
  const PartialShape& shape = view().input(index).knownShape();
  return shape ? static_cast<int64_t>(normalizeAxis(axis, shape->size())) : axis;
}

TensorRef Emitter::storedConstant(const Tensor& value, const Quantization& quantization) {
  return {add({.op = "Const",
               .outputs = {{.dtype = value.dtype(), .shape = value.shape(), .quantization = quantization}},
               .value = value})};
}

std::optional<convert::SmallWeight> Emitter::smallFormOf(const Tensor& weight) const {
  std::optional<convert::SmallWeight> small = convert::smallFormOf(weight, draft->source().storage);
  if (!small || small->stored.dtype() == DType::UInt16) return std::nullopt;
  if (small->stored.dtype() == DType::UInt8) small = withZeroPoint(*small);
  if (!small) small = draft->source().storage.hasHalves ? convert::asHalves(weight) : std::nullopt;
  if (!small) return std::nullopt;
  small->quantization.zeroPoints.resize(small->quantization.scales.size());
  const DeclaredTensor stored{
      .dtype = small->stored.dtype(), .shape = weight.shape(), .quantization = small->quantization};
  Graph trial{
      .nodes = {
          {.op = "Const", .outputs = {stored}},
          {.op = "DEQUANTIZE", .inputs = {{0, 0}}, .outputs = {{.dtype = DType::Float32, .shape = weight.shape()}}}}};
  trial.nodes[1].version = lowestVersionOf(trial, trial.nodes[1]).value();
  return verdictOn(std::move(trial), target) == Verdict::Runs ? small : std::nullopt;
}

TensorRef Emitter::constant(const Tensor& value) {
  const std::optional<convert::SmallWeight> small = draft != nullptr ? smallFormOf(value) : std::nullopt;
  return small ? dequantized(*small) : storedConstant(value);
}

TensorRef Emitter::dequantized(const convert::SmallWeight& weight) {
  return {add({.name = draft->freshName("weights"),
               .op = "DEQUANTIZE",
               .inputs = {storedConstant(weight.stored, weight.quantization)},
               .outputs = {{.dtype = DType::Float32, .shape = weight.stored.shape()}}})};
}

TensorRef Emitter::cast(TensorRef x, DType to) {
  const DeclaredTensor tensor = declared(x);
  return tensor.dtype == to ? x : step("CAST", {x}, {}, to, tensor.shape);
}

TensorRef Emitter::reshape(TensorRef x, const Shape& shape) {
  // An empty constant has no buffer, so it would count as computed. The option serves for a scalar.
  if (shape.empty()) return step("RESHAPE", {x}, {Attribute::ofInts("new_shape", {})}, declared(x).dtype, shape);
  const TensorRef sizes = ints(shape);
  return step("RESHAPE", {x, sizes}, {Attribute::ofInts("new_shape", shape)}, declared(x).dtype, shape);
}

TensorRef Emitter::step(std::string op, Refs operands, Attributes options, DType dtype, const PartialShape& shape) {
  return {add({.op = std::move(op),
               .inputs = std::move(operands),
               .attributes = std::move(options),
               .outputs = {{.dtype = dtype, .shape = shape}}})};
}

Refs Emitter::finish(std::string op, Refs operands, Attributes options) {
  Node node{.op = std::move(op), .inputs = std::move(operands), .attributes = std::move(options)};
  for (const ValueId value : results_)
    node.outputs.push_back({.dtype = program_.values[value].dtype, .shape = program_.values[value].knownShape()});
  // A loop also gives back what it only reads.
  for (size_t slot = results_.size(); node.op == "WHILE" && slot < node.inputs.size(); ++slot)
    node.outputs.push_back(declared(node.inputs[slot]));
  const NodeId id = add(std::move(node));
  Refs results(results_.size());
  for (int32_t port = 0; port < std::ssize(results); ++port) results[port] = {id, port};
  return results;
}

Emitter::Fused Emitter::takeEnding(bool takesBias, bool takesActivation) {
  Fused fused{.activation = Attribute::ofString("fused_activation_function", "NONE")};
  if (draft == nullptr) return fused;
  const convert::Ending ending = draft->takeEnding(takesBias, [&](const OpView& next) {
    return takesActivation && activationName(next.as<ops::Clamp>()) != "NONE";
  });
  results_ = {ending.result};
  fused.bias = ending.bias;
  if (ending.activation != nullptr) fused.activation.strings = {activationName(ending.activation->as<ops::Clamp>())};
  return fused;
}

// XNNPACK misreads a bias unless it is float16 just where the weights are. One that does not fit is added afterwards.
Refs Emitter::finishLayer(std::string op, Refs operands, Attributes options, const Fused& ending, int64_t zeros) {
  const Node& weights = graph().node(operands.at(1).node);
  const bool hasHalves = weights.op == "DEQUANTIZE" && declared(weights.inputs[0]).dtype == DType::Float16;
  const auto likeWeights = [&](const Tensor& bias) {
    return hasHalves ? dequantized(convert::asHalves(bias).value()) : storedConstant(bias);
  };
  const Constant* bias = ending.bias ? &program_.values[*ending.bias].constant : nullptr;
  const bool isApart = bias != nullptr && hasHalves && !(*bias && convert::asHalves(bias->tensor()));
  if (bias != nullptr && !isApart) {
    operands.push_back(*bias ? likeWeights(bias->tensor()) : tensorOf(*ending.bias));
  } else if (zeros > 0) {
    operands.push_back(likeWeights(Tensor(DType::Float32, {zeros})));
  } else if (op != "TRANSPOSE_CONV") {
    operands.emplace_back();
  }
  if (!isApart) {
    options.push_back(ending.activation);
    return finish(std::move(op), std::move(operands), std::move(options));
  }
  const TensorRef sums = finish(std::move(op), std::move(operands), std::move(options)).at(0);
  return finish("ADD", {sums, tensorOf(*ending.bias)}, {ending.activation});
}

}  // namespace opscope::tflite
