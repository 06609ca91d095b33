#include "core/frameworks/tfjs/targets/layers/kernel_calls.hpp"

#include <algorithm>

#include "core/frameworks/tfjs/dialect.hpp"

namespace opscope::tfjs {
namespace {

/// A graph op, with what is known of its tensors.
struct KernelCall {
  Node node;
  std::vector<Fact> inputs;
  Fact output;
};
using KernelCalls = std::vector<KernelCall>;

Fact floats(Shape shape) {
  Fact fact{.dtype = DType::Float32};
  fact.setKnownShape(std::move(shape));
  return fact;
}

/// The layers move the channels to the end, and give a sequence a second axis.
class WindowLayer {
 public:
  explicit WindowLayer(const LayerCall& call)
      : layer_(call.layer), image_(imageOf(call.inputs[0])), result_(imageOf(call.output)) {}

  KernelCalls kernelCalls() const {
    const std::string& op = layer_.op;
    const int64_t channels = image_.back();
    const int64_t filters = result_.back();
    const int64_t multiplier = std::clamp<int64_t>(layer_.intOr("depth_multiplier", 1), 1, kLargestMultiplier);
    if (op.find("Pooling") != std::string::npos) return {pool()};
    if (op == "DepthwiseConv2D") return {convolution("DepthwiseConv2dNative", channels, multiplier, result_, false)};
    if (op == "SeparableConv2D") {
      Shape between = result_;
      between.back() = channels < 0 ? -1 : channels * multiplier;
      return {convolution("DepthwiseConv2dNative", channels, multiplier, between, true)};
    }
    if (op == "Conv2DTranspose") {
      KernelCall call = convolution("Conv2DBackpropInput", filters, channels, result_, false);
      call.inputs = {{.dtype = DType::Int32, .shape = Shape{4}}, call.inputs[1], call.inputs[0]};
      return {call};
    }
    if (op == "Conv3DTranspose") return {};  // no graph op calls its kernel
    const int64_t groups = std::max<int64_t>(layer_.intOr("groups", 1), 1);
    return {
        convolution(isVolume() ? "Conv3D" : "Conv2D", channels < 0 ? -1 : channels / groups, filters, result_, true)};
  }

 private:
  static constexpr int64_t kLargestMultiplier = 1 << 16;

  bool isVolume() const { return image_.size() == 5; }
  /// A convolution makes a sequence one row, and a pool makes it one column.
  std::ptrdiff_t addedAxis() const { return layer_.op.starts_with("Conv") ? 0 : 1; }

  Shape imageOf(const Fact& fact) const {
    Shape shape = *fact.knownShape();
    if (layer_.stringOr("data_format", "") == "channels_first")
      std::rotate(shape.begin() + 1, shape.begin() + 2, shape.end());
    if (shape.size() == 3) shape.insert(shape.begin() + 1 + addedAxis(), 1);
    return shape;
  }

  Shape perAxis(const char* option, const Shape& usual = {1}) const {
    Shape sizes = layer_.intsOr(option, usual);
    if (sizes.empty()) sizes = usual;
    if (layer_.op.ends_with("1D")) sizes.insert(sizes.begin() + addedAxis(), 1);
    sizes.resize(image_.size() - 2, Shape::value_type{sizes.back()});
    return sizes;
  }

  static Attribute withOuterAxes(const char* name, Shape sizes) {
    sizes.insert(sizes.begin(), 1);
    sizes.push_back(1);
    return Attribute::ofInts(name, std::move(sizes));
  }

  Node windowNode(const char* op, const Shape& strides) const {
    return {.op = op,
            .attributes = {withOuterAxes("strides", strides),
                           Attribute::ofString("padding", layer_.stringOr("padding", "") == "same" ? "SAME" : "VALID"),
                           Attribute::ofString("data_format", isVolume() ? "NDHWC" : "NHWC")}};
  }

  KernelCall pool() const {
    const bool isMax = layer_.op.starts_with("Max");
    const char* flat = isMax ? "MaxPool" : "AvgPool";
    const char* deep = isMax ? "MaxPool3D" : "AvgPool3D";
    Node node = windowNode(isVolume() ? deep : flat, perAxis("strides", perAxis("pool_size", {2})));
    node.set(withOuterAxes("ksize", perAxis("pool_size", {2})));
    return {node, {floats(image_)}, floats(result_)};
  }

  KernelCall convolution(const char* op, int64_t from, int64_t to, const Shape& result, bool dilates) const {
    Node node = windowNode(op, perAxis("strides"));
    node.set(withOuterAxes("dilations", dilates ? perAxis("dilation_rate") : Shape(image_.size() - 2, 1)));
    Shape filter = perAxis("kernel_size");
    filter.insert(filter.end(), {from, to});
    return {node, {floats(image_), floats(filter)}, floats(result)};
  }

  const Node& layer_;
  Shape image_;
  Shape result_;
};

KernelCall product(const Shape& input, const Shape& result) {
  const int64_t rows = input.size() == 2 ? input[0] : -1;
  return {{.op = "_FusedMatMul",
           .attributes = {Attribute::ofStrings("fused_ops", {"BiasAdd"}), Attribute::ofInt("num_args", 1)}},
          {floats({rows, input.back()}), floats({input.back(), result.back()}), floats({result.back()})},
          floats({rows, result.back()})};
}

KernelCall slopes(const LayerCall& call) {
  Shape shape = *call.inputs[0].knownShape();
  for (const int64_t axis : call.layer.intsOr("shared_axes")) {
    if (axis > 0 && axis < std::ssize(shape)) shape[axis] = 1;
  }
  shape.erase(shape.begin());
  return {{.op = "Prelu"}, {call.inputs[0], floats(shape)}, call.output};
}

KernelCall anyOfLastAxis(Shape shape) {
  Fact flags = floats(shape);
  shape.pop_back();
  Fact result = floats(shape);
  flags.dtype = result.dtype = DType::Bool;
  return {{.op = "Any"}, {flags, Fact::of(Tensor::of<int32_t>({1}, {-1}))}, result};
}

KernelCalls kernelCallsOf(const LayerCall& call) {
  const std::string& op = call.layer.op;
  const PartialShape& input = call.inputs[0].knownShape();
  const PartialShape& result = call.output.knownShape();
  if (!input || !result || input->size() != result->size() || input->size() < 2) return {};
  if (call.layer.attribute("kernel_size") != nullptr || call.layer.attribute("pool_size") != nullptr)
    return input->size() < 3 ? KernelCalls() : WindowLayer(call).kernelCalls();
  if (op == "Dense") return {product(*input, *result)};
  if (op == "PReLU") return {slopes(call)};
  if (op == "Masking") return {anyOfLastAxis(*input)};
  if (op == "Softmax" || (op == "Activation" && call.layer.stringOr("activation", "") == "softmax"))
    return {{{.op = "Softmax"}, {floats(*input)}, floats(*input)}};
  return {};
}

Subject subjectOf(KernelCall call) {
  auto graph = std::make_shared<Graph>(Graph{.dialect = &tfjsDialect()});
  Subject subject;
  for (Fact& input : call.inputs) {
    call.node.inputs.push_back({graph->add(makePlaceholder("input", input.dtype, input.knownShape()))});
    subject.facts.push_back({std::move(input)});
  }
  graph->add(std::move(call.node));
  subject.facts.push_back({std::move(call.output)});
  subject.isNeeded.assign(subject.facts.size(), true);
  subject.problems.resize(subject.facts.size());
  subject.graph = std::move(graph);
  return subject;
}

}  // namespace

std::vector<Finding> findingsOnSizes(const LayerCall& call, const Target& target) {
  std::vector<Finding> findings;
  for (KernelCall& kernelCall : kernelCallsOf(call)) {
    const Subject subject = subjectOf(std::move(kernelCall));
    for (Finding& finding : target.check({subject, static_cast<NodeId>(subject.facts.size() - 1)}).findings) {
      // The layer's row has the kernels, and no loader of graphs is involved.
      if (finding.kind == FindingKind::MissingKernel || finding.kind == FindingKind::UnknownOp) continue;
      finding.origin.clear();
      findings.push_back(std::move(finding));
    }
  }
  return findings;
}

}  // namespace opscope::tfjs
