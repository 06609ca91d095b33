#include "core/frameworks/tfjs/convert.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/frameworks/tensorflow/dialect.hpp"
#include "core/frameworks/tensorflow/repair/defaults.hpp"
#include "core/frameworks/tensorflow/repair/frame_loops.hpp"
#include "core/frameworks/tensorflow/repair/freeze.hpp"
#include "core/frameworks/tensorflow/repair/list_items.hpp"
#include "core/frameworks/tfjs/dialect.hpp"
#include "core/graph/node_names.hpp"
#include "core/rewrite/surgery.hpp"

namespace opscope::rewrite {
namespace {

DType narrowed(DType dtype) {
  if (isInteger(dtype)) return DType::Int32;
  return isFloating(dtype) ? DType::Float32 : dtype;
}

/// Such a cast keeps its type, so that a check sees it and a repair can spell the wrapping out.
bool wrapsIntegers(const Node& node) {
  const DType from = node.typeOr("SrcT", DType::Unknown);
  const DType to = node.typeOr("DstT", DType::Unknown);
  return isInteger(from) && isInteger(to) && elementSize(to) <= 2 && from != to && elementSize(to) <= elementSize(from);
}

void narrowTypes(Node& node) {
  const bool wraps = wrapsIntegers(node);
  // TF.js decodes a weight that is stored as float16 or quantised when it loads it.
  if (node.isConstant() && !node.outputs.empty() && node.outputs[0].dtype == DType::Float32) return;
  for (DeclaredTensor& declared : node.outputs) declared.dtype = narrowed(declared.dtype);
  for (Attribute& attribute : node.attributes) {
    if (attribute.kind != Attribute::Kind::Type || (wraps && attribute.name == "DstT")) continue;
    if (node.op == "Dequantize" && attribute.name == "T") continue;  // it says how many levels there are
    for (int64_t& type : attribute.ints) type = static_cast<int64_t>(narrowed(static_cast<DType>(type)));
  }
  const DType stored = node.value.dtype();
  // By way of floats, which saturate: the largest int64 often stands for "to the end".
  if (narrowed(stored) != stored) node.value = node.value.converted(DType::Float64).converted(narrowed(stored));
}

void renameOp(Node& node) {
  static const std::map<std::string_view, std::string_view> kSpellings{
      {"AccumulateNV2", "AddN"},       {"BatchMatMulV3", "BatchMatMulV2"},
      {"BiasAddV1", "BiasAdd"},        {"CheckNumerics", "Identity"},
      {"EnsureShape", "Identity"},     {"GuaranteeConst", "Identity"},
      {"Inv", "Reciprocal"},           {"PlaceholderWithDefault", "Identity"},
      {"PreventGradient", "Identity"}, {"Rint", "Round"},
      {"TruncateMod", "Mod"}};
  if (node.op == "PlaceholderWithDefault")
    node.attributes = {Attribute::ofType("T", node.typeOr("dtype", DType::Float32))};
  if (const auto found = kSpellings.find(node.op); found != kSpellings.end()) node.op = found->second;
}

/// Whether waiting for the node means being in a branch or a loop of TensorFlow 1.
bool isPivot(const Graph& graph, NodeId id) {
  const Node& node = graph.node(id);
  return node.op == "Merge" ||
         (node.op == "Identity" && !node.inputs.empty() && graph.node(node.inputs[0].node).op == "Switch");
}

/// Rebuilds one node from others. The one that `become` is given keeps its id and its name.
class Rebuilder {
 public:
  Rebuilder(Graph& graph, NodeNames& names, NodeId id) : graph_(graph), names_(names), id_(id), old_(graph.node(id)) {}

  /// TF.js takes a control input for one more operand, and ignores those of a constant. An Identity is safe from both.
  void moveControlInputs() {
    if (old_.controlInputs.empty() || old_.op == "Identity" || (old_.inputs.empty() && !old_.isConstant())) return;
    if (old_.isConstant()) {
      become(op("Identity", {constant(old_.value)}));
      graph_.nodes[id_].controlInputs = old_.controlInputs;
      return;
    }
    const TensorRef gate = op("Identity", {input(0)});
    graph_.nodes[gate.node].controlInputs = std::exchange(old_.controlInputs, {});
    old_.inputs[0] = gate;
    graph_.nodes[id_] = old_;
  }

  void keepMeaning() {
    const std::string& name = old_.op;
    const bool isWhole = old_.typeOr("T", DType::Float32) == DType::Int32;
    if (name == "BiasAdd" && old_.stringOr("data_format", "") == "NCHW") return become(channelsFirstBias());
    if (name == "TruncateDiv" || (name == "Div" && isWhole)) return become(truncatedQuotient(input(0), input(1)));
    if (name == "Mod") return become(truncatedRemainder());
    if (name == "Mean" && isWhole) return become(truncatedMean());
    if (name.starts_with("FakeQuantWithMinMax") && !name.ends_with("Gradient")) return become(fakeQuantized());
    if (name == "OneHot" && old_.intOr("axis", -1) != -1) return become(oneHotAlongAxis());
    if (name.starts_with("FusedBatchNorm") && old_.boolOr("is_training", true)) {
      fail("the batch norm '{}' is in training mode, which TF.js lacks. Export the model with training=False",
           old_.name);
    }
    modernize();
  }

 private:
  /// Older ops, whose operands or attributes have moved since.
  void modernize() {
    const std::string& name = old_.op;
    if (name == "BatchNormWithGlobalNormalization") {
      const TensorRef scale = old_.boolOr("scale_after_normalization", false) ? input(4) : op("OnesLike", {input(4)});
      become(op("FusedBatchNorm", {input(0), scale, input(3), input(1), input(2)},
                {Attribute::ofFloat("epsilon", old_.floatOr("variance_epsilon", 0.001)),
                 Attribute::ofBool("is_training", false)}));
    } else if (name == "TopK") {
      become(op("TopKV2", {input(0), whole(old_.intOr("k", 1))}));
    } else if (name == "SpaceToBatch" || name == "BatchToSpace") {
      const int64_t block = old_.intOr("block_size", 2);
      become(op(name + "ND", {input(0), ints({block, block}), input(1)}));
    } else if (name == "NonMaxSuppression") {
      become(op("NonMaxSuppressionV3", {input(0), input(1), input(2), real(old_.floatOr("iou_threshold", 0.5)),
                                        real(std::numeric_limits<float>::lowest())}));
    }
  }

  TensorRef channelsFirstBias() {
    const TensorRef ones = op("OnesLike", {op("Slice", {op("Shape", {input(0)}), ints({2}), ints({-1})})});
    return op("Add", {input(0), op("Reshape", {input(1), concat({ints({-1}), ones})})});
  }

  TensorRef truncatedQuotient(TensorRef a, TensorRef b) {
    const TensorRef size = op("FloorDiv", {op("Abs", {a}), op("Abs", {b})});
    return typed(op("Mul", {size, op("Mul", {op("Sign", {a}), op("Sign", {b})})}));
  }

  TensorRef truncatedRemainder() {
    return typed(op("Mul", {op("FloorMod", {op("Abs", {input(0)}), op("Abs", {input(1)})}), op("Sign", {input(0)})}));
  }

  TensorRef truncatedMean() {
    const TensorRef sum = op("Sum", old_.inputs, old_.attributes);
    return truncatedQuotient(sum, op("FloorDiv", {op("Size", {input(0)}), op("Size", {sum})}));
  }

  TensorRef fakeQuantized() {
    const bool hasRange = old_.inputs.size() > 2;
    const TensorRef least = hasRange ? input(1) : real(old_.floatOr("min", -6));
    const TensorRef most = hasRange ? input(2) : real(old_.floatOr("max", 6));
    const int64_t levels = int64_t{1} << std::clamp<int64_t>(old_.intOr("num_bits", 8), 2, 16);
    const TensorRef steps = real(static_cast<double>(levels - (old_.boolOr("narrow_range", false) ? 2 : 1)));
    const TensorRef scale = op("RealDiv", {op("Sub", {most, least}), steps});
    const TensorRef divisor = op("Maximum", {scale, real(1e-30)});
    const auto nearestStep = [&](TensorRef distance) {
      const TensorRef step = op("Floor", {op("Add", {op("RealDiv", {distance, divisor}), real(0.5)})});
      return op("Minimum", {op("Maximum", {step, real(0)}), steps});
    };
    // The range is shifted so that 0 falls on a step.
    const TensorRef shift = op("Mul", {nearestStep(op("Neg", {least})), scale});
    return op("Sub", {op("Mul", {nearestStep(op("Add", {input(0), shift})), scale}), shift});
  }

  TensorRef oneHotAlongAxis() {
    const TensorRef axis = whole(old_.intOr("axis", 0));
    const TensorRef rank = op("Rank", {input(0)});
    const auto range = [&](TensorRef from, TensorRef to) {
      return op("Range", {from, to, whole(1)}, {Attribute::ofType("Tidx", DType::Int32)});
    };
    const TensorRef order = concat({range(whole(0), axis), op("Reshape", {rank, ints({1})}), range(axis, rank)});
    return typed(op("Transpose",
                    {op("OneHot", old_.inputs, {Attribute::ofType("T", old_.typeOr("T", DType::Float32))}), order}));
  }

  TensorRef input(size_t index) const {
    if (index >= old_.inputs.size()) fail("the node '{}' lacks an input. Export the model again", old_.name);
    return old_.inputs[index];
  }
  TensorRef add(Node node) {
    node.name = names_.fresh(fmt::format("{}/{}", old_.name, node.op));
    node.function = old_.function;
    return {graph_.add(std::move(node))};
  }
  TensorRef op(std::string name, std::vector<TensorRef> inputs, std::vector<Attribute> attributes = {}) {
    return add({.op = std::move(name), .inputs = std::move(inputs), .attributes = std::move(attributes)});
  }
  TensorRef constant(const Tensor& value) { return add(makeConstant("", value)); }
  TensorRef real(double value) { return constant(Tensor::scalar(static_cast<float>(value))); }
  TensorRef whole(int64_t value) { return constant(Tensor::scalar(static_cast<int32_t>(value))); }
  TensorRef ints(const std::vector<int64_t>& values) { return constant(Tensor::ofInts(values)); }
  TensorRef typed(TensorRef x) {
    return op("Cast", {x}, {Attribute::ofType("DstT", old_.typeOr("T", DType::Float32))});
  }
  TensorRef concat(std::vector<TensorRef> parts) {
    const int64_t count = std::ssize(parts);
    parts.push_back(whole(0));
    return op("ConcatV2", std::move(parts), {Attribute::ofInt("N", count)});
  }
  void become(TensorRef last) {
    graph_.nodes[id_] = graph_.node(last.node);
    graph_.nodes[id_].name = old_.name;
  }

  Graph& graph_;
  NodeNames& names_;
  NodeId id_;
  Node old_;
};

/// Nothing in TF.js has a side effect to wait for, so only the control inputs that choose a branch stay.
Graph withoutSideEffects(Graph graph) {
  for (Node& node : graph.nodes)
    std::erase_if(node.controlInputs, [&](NodeId awaited) { return !isPivot(graph, awaited); });
  return pruned(graph);
}

void requireValue(const Node& node) {
  if (node.op == "VarHandleOp" || node.op.starts_with("Variable") || (node.isConstant() && !node.value)) {
    fail(
        "the file has no value for '{}' that TF.js could hold. Open the SavedModel, or the .meta file beside its "
        "checkpoint",
        node.name);
  }
}

}  // namespace

Graph convertedToTfjs(const Graph& graph) {
  if (graph.dialect != &tensorflowDialect()) return graph;
  Graph result = withFramesAsFunctions(withoutSideEffects(frozen(graph))).graph;
  result.dialect = &tfjsDialect();
  result.fileType = &kTfjsModelFile;
  result.unparsed.clear();
  for (Function& function : result.functions) function.unparsed.clear();
  for (const Endpoint& input : result.inputs) {
    Node& node = result.nodes[input.tensor.node];
    if (node.op == "PlaceholderWithDefault")
      node = makePlaceholder(node.name, node.outputs.at(0).dtype, node.outputs[0].shape);
  }
  NodeNames names(result);
  const auto count = static_cast<NodeId>(result.nodes.size());
  for (NodeId id = 0; id < count; ++id) {
    Node& node = result.nodes[id];
    requireValue(node);
    node.unparsed.clear();
    std::erase_if(node.attributes, [](const Attribute& attribute) { return attribute.name.starts_with('_'); });
    // Python's == sets it. It matters only for shapes that do not broadcast, which analysis reports.
    std::erase_if(node.attributes, [](const Attribute& setting) { return setting.name == "incompatible_shape_error"; });
    narrowTypes(node);
    renameOp(node);
    addDefaults(node);
    Rebuilder rebuilder(result, names, id);
    rebuilder.moveControlInputs();
    rebuilder.keepMeaning();
  }
  return withItemsHandedOut(pruned(result)).graph;
}

}  // namespace opscope::rewrite
