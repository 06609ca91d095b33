// Convolutions, pools, products and recurrent layers.
#include <algorithm>

#include "core/frameworks/onnx/repair/rule.hpp"

namespace opscope::onnx::repair {
namespace {

/// The node as a standard op of the model's opset, without the settings of a fused activation.
Node unfused(const Sketch& sketch, std::string op) {
  Node node = sketch.node;
  node.op = std::move(op);
  node.version = static_cast<int32_t>(sketch.opSet);
  std::erase_if(node.attributes, [](const Attribute& stated) { return stated.name.starts_with("activation"); });
  return node;
}

Expr activated(Expr x, const std::string& name, const std::vector<double>& settings) {
  if (name.empty()) return x;
  if (name == "Relu" || name == "Tanh" || name == "Sigmoid") return unary(name, x);
  if (name == "LeakyRelu" && !settings.empty())
    return x.sketch->op(name, {x}, {Attribute::ofFloat("alpha", settings[0])});
  if (name == "Clip" && settings.size() == 2) return clamped(x, settings[0], settings[1]);
  if (name == "HardSigmoid" && settings.size() == 2) return clamped(x * settings[0] + settings[1], 0, 1);
  fail("its activation is not known");
}

Exprs fusedConv(Sketch& sketch) {
  const Expr x = sketch.input(0);
  const Expr y = sketch.like(unfused(sketch, "Conv"), {x, sketch.input(1), sketch.optional(2)}).at(0).as(x.dtype);
  const Attribute* settings = sketch.node.attribute("activation_params");
  return activated(plusAny(y, sketch.optional(3)), sketch.node.stringOr("activation", ""),
                   settings != nullptr ? settings->floats : std::vector<double>());
}

Exprs gemm(Sketch& sketch) {
  const Node& node = sketch.node;
  const double alpha = node.floatOr("alpha", 1);
  const double beta = node.floatOr("beta", 1);
  if (!isFloating(sketch.fact(0).dtype) && (alpha != 1 || beta != 1)) return {};
  const auto factor = [&](size_t index, const char* isTurned) {
    return node.boolOr(isTurned, false) ? transpose(sketch.input(index), {1, 0}) : sketch.input(index);
  };
  const Expr product = binary("MatMul", factor(0, "transA"), factor(1, "transB")) * alpha;
  std::vector<double> settings;
  for (const char* name : {"activation_alpha", "activation_beta"}) {
    if (node.attribute(name) != nullptr) settings.push_back(node.floatOr(name, 0));
  }
  return activated(sketch.has(2) && beta != 0 ? product + sketch.input(2) * beta : product,
                   node.stringOr("activation", ""), settings);
}

Exprs fusedMatMul(Sketch& sketch) {
  const Node& node = sketch.node;
  if (node.boolOr("transBatchA", false) || node.boolOr("transBatchB", false)) return {};
  const auto factor = [&](size_t index, const char* isTurned) {
    if (!node.boolOr(isTurned, false) || sketch.rank(index) < 2) return sketch.input(index);
    Ints order = axesBetween(0, sketch.rank(index));
    std::reverse(order.end() - 2, order.end());
    return transpose(sketch.input(index), order);
  };
  return binary("MatMul", factor(0, "transA"), factor(1, "transB")) * node.floatOr("alpha", 1);
}

/// Each channel is convolved with ones, as a picture of its own. A picture of ones gives the counts to divide by.
Exprs averageByConvolution(Sketch& sketch) {
  const Ints window = sketch.node.intsOr("kernel_shape");
  if (sketch.node.boolOr("ceil_mode", false) || window.empty()) return {};
  Node conv = unfused(sketch, "Conv");
  drop(conv, "ceil_mode");
  drop(conv, "count_include_pad");
  Shape filterShape{1, 1};
  filterShape.insert(filterShape.end(), window.begin(), window.end());
  const Expr x = sketch.input(0);
  const Expr filter = binary("Expand", numberLike(x, 1), sketch.ints(filterShape));
  const Expr area = slice(shapeOf(x), 0, 2, kToTheEnd);
  const auto summed = [&](Expr pictures) { return sketch.like(conv, {pictures, filter}).at(0).as(x.dtype); };
  const Expr sums = summed(reshape(x, concat({sketch.ints({-1, 1}), area}, 0)));
  const Expr counts = sketch.node.boolOr("count_include_pad", false)
                          ? numberLike(x, static_cast<double>(elementCount(window)))
                          : summed(binary("Expand", numberLike(x, 1), concat({sketch.ints({1, 1}), area}, 0)));
  return reshape(sums / counts, concat({slice(shapeOf(x), 0, 0, 2), slice(shapeOf(sums), 0, 2, kToTheEnd)}, 0));
}

/// Padding that counts towards an average becomes zeros in the input.
Expr withCountedPadding(Node& pool, Expr x) {
  if (!pool.boolOr("count_include_pad", false) || pool.stringOr("auto_pad", "NOTSET").starts_with("SAME")) return x;
  Ints pads = pool.intsOr("pads");
  drop(pool, "count_include_pad");
  drop(pool, "pads");
  if (pads.empty()) return x;
  pads.insert(pads.begin() + std::ssize(pads) / 2, 2, 0);
  pads.insert(pads.begin(), 2, 0);
  return binary("Pad", x, x.sketch->ints(pads));
}

/// For a pool on its way to an opset that keeps a last window which starts beyond the input.
Exprs withoutWindowsBeyond(Sketch& sketch) {
  constexpr int32_t kLastToKeepIt = 21;
  if (sketch.node.version <= kLastToKeepIt || sketch.opSet > kLastToKeepIt || !sketch.has(0)) return {};
  Node pool = sketch.node;
  pool.version = kLastToKeepIt;
  const Expr x = sketch.operands().at(0);
  const Expr padded = withCountedPadding(pool, x);
  Exprs results = sketch.like(pool, {padded});
  if (pool.stringOr("auto_pad", "NOTSET").starts_with("SAME")) return results;
  for (const int64_t axis : axesBetween(0, std::ssize(pool.intsOr("kernel_shape")))) {
    const auto stride = static_cast<double>(settingAt(pool, "strides", axis, 1));
    const auto before = static_cast<double>(settingAt(sketch.node, "pads", axis, 0));
    const Expr starts = (sizeOf(x, 2 + axis) + (before + stride - 1)) / stride;
    for (Expr& result : results) result = result ? slice(result, 2 + axis, sketch.ints({0}), starts) : result;
  }
  return results;
}

/// For a node with auto_pad. Only with a stride does the padding depend on the input's size.
Exprs withPadsWrittenOut(Sketch& sketch) {
  Node node = sketch.node;
  const std::string mode = node.stringOr("auto_pad", "NOTSET");
  if (mode == "NOTSET") return {};
  drop(node, "auto_pad");
  drop(node, "pads");
  if (mode == "VALID") return sketch.like(node, sketch.operands());
  const size_t weights = node.op == "QLinearConv" ? 3 : 1;
  const int64_t axes = sketch.has(weights) ? sketch.rank(weights) - 2 : std::ssize(node.intsOr("kernel_shape"));
  if (axes < 1) return {};
  Ints pads(2 * axes);
  for (const int64_t axis : axesBetween(0, axes)) {
    const int64_t window =
        sketch.has(weights) ? sketch.size(weights, 2 + axis) : settingAt(node, "kernel_shape", axis, 1);
    const int64_t stride = settingAt(node, "strides", axis, 1);
    const int64_t afterLastStart = stride > 1 ? (sketch.size(0, 2 + axis) - 1) % stride : 0;
    const int64_t total = std::max<int64_t>((window - 1) * settingAt(node, "dilations", axis, 1) - afterLastStart, 0);
    pads[axis] = mode == "SAME_UPPER" ? total / 2 : total - total / 2;
    pads[axes + axis] = total - pads[axis];
  }
  node.set(Attribute::ofInts("pads", pads));
  return sketch.like(node, sketch.operands());
}

Exprs timeFirst(Sketch& sketch) {
  constexpr std::array<size_t, 3> kByBatch{0, 5, 6};  // the sequence and the first states
  if (sketch.node.intOr("layout", 0) == 0) return {};
  Exprs operands = sketch.operands();
  for (const size_t index : kByBatch) {
    if (sketch.has(index)) operands[index] = transpose(operands[index], {1, 0, 2});
  }
  Node layer = sketch.node;
  drop(layer, "layout");
  Exprs results = sketch.like(layer, operands);
  for (size_t port = 0; port < results.size(); ++port) {
    if (results[port]) results[port] = transpose(results[port], port == 0 ? Ints{2, 0, 1, 3} : Ints{1, 0, 2});
  }
  return results;
}

}  // namespace

Rules layerRules() {
  return {
      {{"com.microsoft.FusedConv"}, "as Conv and its activation", fusedConv},
      {{"Gemm", "com.microsoft.FusedGemm"}, "through MatMul", gemm},
      {{"com.microsoft.FusedMatMul"}, "through MatMul", fusedMatMul},
      {{"AveragePool"}, "as a convolution", averageByConvolution},
      {{"AveragePool", "MaxPool", "LpPool"}, "without a last window beyond its input", withoutWindowsBeyond},
      {{"Conv", "ConvInteger", "QLinearConv", "com.microsoft.FusedConv", "MaxPool", "AveragePool"},
       "with its padding written out",
       withPadsWrittenOut},
      {{"LSTM", "GRU", "RNN"}, "with time first, between transposes", timeFirst},
  };
}

}  // namespace opscope::onnx::repair
