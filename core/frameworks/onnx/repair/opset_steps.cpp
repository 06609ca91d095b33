// Each change of an op's signature or meaning, from the schemas of ONNX 1.22. A change that only adds types, or a
// setting whose default is the old behaviour, needs no step on the way up.
#include "core/frameworks/onnx/repair/opset_steps.hpp"

#include <algorithm>
#include <functional>

#include "core/frameworks/onnx/element_types.hpp"

namespace opscope::onnx::repair {
namespace {

/// A node on its way from one version to another.
struct Form {
  Sketch& sketch;
  Node node;
  Exprs inputs;
  bool isChanged = false;

  bool has(std::string_view attribute) const { return node.attribute(attribute) != nullptr; }
  void set(Attribute attribute) {
    node.set(std::move(attribute));
    isChanged = true;
  }
  void remove(std::string_view attribute) {
    isChanged = isChanged || has(attribute);
    drop(node, attribute);
  }
  void setInput(size_t index, Expr operand) {
    inputs.resize(std::max(inputs.size(), index + 1));
    inputs[index] = operand;
    isChanged = true;
  }
  /// Moves a list of integers from an attribute to an input.
  void handIn(std::string_view attribute, size_t index) {
    if (!node.intsOr(attribute).empty()) setInput(index, sketch.ints(node.intsOr(attribute)));
    remove(attribute);
  }
  /// The same for one float, which takes the type of the first input.
  void handInNumber(std::string_view attribute, size_t index) {
    if (has(attribute)) setInput(index, sketch.number(node.floatOr(attribute, 0), sketch.fact(0).dtype));
    remove(attribute);
  }
  /// Removes a setting that must have this value.
  void removeIf(std::string_view attribute, int64_t value) {
    if (node.intOr(attribute, value) != value) fail("it needs its setting {}", attribute);
    remove(attribute);
  }
  void refuse(std::string_view attribute, std::string_view value) const {
    if (node.stringOr(attribute, "") == value) fail("its {} is {}", attribute, value);
  }
  void rename(const char* attribute, std::string_view from, const char* to) {
    if (node.stringOr(attribute, "") == from) set(Attribute::ofString(attribute, to));
  }
};

using Move = std::function<void(Form&)>;

struct Step {
  std::vector<std::string_view> ops;
  int64_t version;  ///< the first with the change
  Move up;          ///< empty where there is nothing to do
  Move down;
};

void impossible(Form& /*form*/) { fail("the two opsets give it different meanings"); }

Move removing(const char* attribute) {
  return [=](Form& form) { form.remove(attribute); };
}

Move handingIn(const char* attribute) {
  return [=](Form& form) { form.handIn(attribute, 1); };
}

/// Before opset 7, `axis` said where the second operand's axes lie among the first one's.
void broadcastAsNumPy(Form& form) {
  if (form.node.boolOr("broadcast", false) && form.has("axis")) {
    const int64_t rank = form.sketch.rank(0);
    const auto axis = static_cast<int64_t>(normalizeAxis(form.node.intOr("axis", 0), rank));
    const int64_t own = form.sketch.rank(1);
    form.setInput(1, unsqueeze(form.inputs[1], axesBetween(own, rank - axis)));
  }
  form.remove("broadcast");
  form.remove("axis");
}

void slopesAlongChannels(Form& form) {
  if (form.sketch.rank(1) == 1) form.setInput(1, unsqueeze(form.inputs[1], axesBetween(1, form.sketch.rank(0) - 1)));
}

void requireOneOutput(Form& form) {
  if (form.node.outputs.size() > 1) fail("its later outputs have changed");
}

/// Only on the last axis do the old meaning and the new agree.
void softmaxOnLastAxis(Form& form) {
  const int64_t axis = form.node.intOr("axis", 1);
  if (axis != -1 && axis != form.sketch.rank(0) - 1) fail("it works on several axes");
}

void sliceWithInputs(Form& form) {
  form.handIn("starts", 1);
  form.handIn("ends", 2);
  form.handIn("axes", 3);
}

void clipWithInputs(Form& form) {
  form.handInNumber("min", 1);
  form.handInNumber("max", 2);
}

void padWithInputs(Form& form) {
  form.handIn("pads", 1);
  form.handInNumber("value", 2);
}

void resizeWithoutEmptyInputs(Form& form) {
  form.refuse("coordinate_transformation_mode", "tf_half_pixel_for_nn");
  for (size_t index = 1; index < 3; ++index) {
    if (form.sketch.fact(index).shape == Shape{0}) form.setInput(index, {});
  }
}

void countSplitOutputs(Form& form) {
  if (form.inputs.size() < 2 || !form.inputs[1])
    form.set(Attribute::ofInt("num_outputs", std::ssize(form.node.outputs)));
}

void withoutDilations(Form& form) {
  if (std::ranges::any_of(form.node.intsOr("dilations"), [](int64_t step) { return step != 1; })) fail("it is dilated");
  form.remove("dilations");
}

/// From opset 22 on, a last window that would start beyond the input is left out. One that reaches beyond the
/// padding does not count that part, which older releases do.
void requireNoWindowBeyond(Form& form) {
  if (!form.node.boolOr("ceil_mode", false)) return;
  if (form.node.boolOr("count_include_pad", false)) fail("its last window may reach beyond its padding");
  const Ints window = form.node.intsOr("kernel_shape");
  for (size_t axis = 0; axis < window.size(); ++axis) {
    const auto at = [&](const char* name, size_t index, int64_t usual) {
      return static_cast<double>(settingAt(form.node, name, index, usual));
    };
    const double reach = (at("kernel_shape", axis, 1) - 1) * at("dilations", axis, 1) + 1;
    if (at("strides", axis, 1) + at("pads", window.size() + axis, 0) > reach)
      fail("its last window may lie beyond its input");
  }
}

void dftAxisAsInput(Form& form) {
  form.setInput(2, form.sketch.constant(Tensor::scalar(form.node.intOr("axis", 1))));
  form.remove("axis");
}

void dftAxisAsSetting(Form& form) {
  if (form.node.boolOr("inverse", false) && form.node.boolOr("onesided", false)) fail("it is a real inverse");
  const int64_t axis = form.sketch.has(2) ? form.sketch.value(2).integerAt(0) : -2;
  form.set(Attribute::ofInt("axis", static_cast<int64_t>(normalizeAxis(axis, form.sketch.rank(0)))));
  form.setInput(2, {});
}

void gridModesUp(Form& form) {
  form.rename("mode", "bilinear", "linear");
  form.rename("mode", "bicubic", "cubic");
}

void gridModesDown(Form& form) {
  if (form.sketch.rank(0) != 4) fail("it samples no picture");
  form.rename("mode", "linear", "bilinear");
  form.rename("mode", "cubic", "bicubic");
}

void requirePlainTypes(Form& form) {
  if (form.sketch.hasStandIn()) fail("the older opset lacks its type");
}

/// The zero point is the older way to choose the type.
void quantizeWithoutSettings(Form& form) {
  requirePlainTypes(form);
  form.removeIf("block_size", 0);
  const ElementType* type = elementTypeNumbered(form.node.intOr("output_dtype", 0));
  if (type != nullptr && !form.sketch.has(2)) {
    const std::optional<Shape>& shape = form.sketch.fact(1).shape;
    if (type->bits > 0 || !shape) fail("the older opset lacks its type");
    form.setInput(2, form.sketch.constant(Tensor(type->dtype, *shape)));
  }
  form.remove("output_dtype");
}

void dequantizeAsItsScale(Form& form) {
  const ElementType* type = elementTypeNumbered(form.node.intOr("output_dtype", 0));
  if (type != nullptr && type->dtype != form.sketch.fact(1).dtype) fail("it chooses its type");
  form.remove("output_dtype");
}

/// From IR 9 on, Cast may name types that an older opset lacks.
Move castWithout(const char* attribute) {
  return [=](Form& form) {
    const ElementType* type = elementTypeNumbered(form.node.intOr("to", 0));
    const bool isNarrow = form.node.op == "Cast" ? type != nullptr && type->bits > 0 : form.sketch.hasStandIn();
    if (isNarrow) fail("it rounds to a type of 8 bits or fewer");
    form.remove(attribute);
  };
}

void encoderWithLists(Form& form) {
  if (form.has("keys_tensor") || form.has("values_tensor") || form.has("default_tensor")) fail("it holds tensors");
}

std::vector<Step> stepsUpTo18() {
  return {
      {{"GlobalLpPool", "LpPool", "Pad", "Split"}, 2, impossible},
      {{"Concat"}, 4, [](Form& form) { form.set(Attribute::ofInt("axis", form.node.intOr("axis", 1))); }},
      {{"Reshape"}, 5, handingIn("shape")},
      {{"Cast", "Tile"}, 6, impossible},
      {{"Add", "Sub", "Mul", "Div", "Pow", "And", "Or", "Xor", "Equal", "Less", "Greater"}, 7, broadcastAsNumPy},
      {{"Gemm"}, 7, removing("broadcast")},
      {{"PRelu"}, 7, slopesAlongChannels},
      {{"BatchNormalization", "Dropout"}, 7, removing("is_test")},
      {{"LSTM", "GRU", "RNN"}, 7, removing("output_sequence")},
      {{"BatchNormalization"}, 9, [](Form& form) { form.removeIf("spatial", 1); }},
      {{"Scan", "Upsample"}, 9, impossible},
      {{"Slice"}, 10, sliceWithInputs},
      {{"TopK"}, 10, handingIn("k")},
      {{"Upsample"}, 10, impossible},
      {{"Clip"}, 11, clipWithInputs},
      {{"Pad"}, 11, padWithInputs},
      {{"Resize", "Scatter"}, 11, impossible},
      {{"Dropout"}, 10, requireOneOutput},
      {{"Dropout"}, 12, removing("ratio")},
      {{"Softmax", "LogSoftmax", "Hardmax"}, 13, softmaxOnLastAxis},
      {{"ReduceSum", "Squeeze", "Unsqueeze"}, 13, handingIn("axes")},
      {{"Split"}, 13, handingIn("split")},
      {{"Resize"}, 13, resizeWithoutEmptyInputs},
      {{"BatchNormalization"}, 14, requireOneOutput},
      {{"RoiAlign"},
       16,
       [](Form& form) { form.set(Attribute::ofString("coordinate_transformation_mode", "output_half_pixel")); }},
      {{"ReduceL1", "ReduceL2", "ReduceLogSum", "ReduceLogSumExp", "ReduceMax", "ReduceMean", "ReduceMin", "ReduceProd",
        "ReduceSumSquare"},
       18,
       handingIn("axes")},
      {{"Split"}, 18, countSplitOutputs},
  };
}

std::vector<Step> laterSteps() {
  return {
      {{"AveragePool"}, 19, {}, withoutDilations},
      {{"Cast", "CastLike"}, 19, {}, castWithout("saturate")},
      {{"Pad"}, 19, {}, [](Form& form) { form.refuse("mode", "wrap"); }},
      {{"Resize"}, 19, {}, [](Form& form) { form.refuse("coordinate_transformation_mode", "half_pixel_symmetric"); }},
      {{"QuantizeLinear", "DequantizeLinear"}, 19, {}, requirePlainTypes},
      {{"QuantizeLinear"}, 19, {}, removing("saturate")},
      {{"DFT"}, 20, dftAxisAsInput, dftAxisAsSetting},
      {{"GridSample"}, 20, gridModesUp, gridModesDown},
      {{"GroupNormalization"}, 21, impossible, impossible},
      {{"QuantizeLinear", "DequantizeLinear"}, 21, {}, quantizeWithoutSettings},
      {{"AveragePool", "MaxPool", "LpPool"}, 22, {}, requireNoWindowBeyond},
      {{"QuantizeLinear"}, 23, {}, [](Form& form) { form.removeIf("precision", 0); }},
      {{"DequantizeLinear"}, 23, {}, dequantizeAsItsScale},
      {{"Attention"}, 24, {}, impossible},
      {{"Cast", "CastLike"}, 24, {}, castWithout("round_mode")},
      {{"Range"}, 27, {}, removing("stash_type")},
      {{"ai.onnx.ml.LabelEncoder"}, 4, {}, encoderWithLists},
  };
}

/// In the order in which they are taken.
std::vector<const Move*> movesOf(const std::string& op, int64_t from, int64_t to) {
  static const std::vector<Step> kSteps = [] {
    std::vector<Step> steps = stepsUpTo18();
    for (Step& step : steps) step.down = impossible;
    std::ranges::move(laterSteps(), std::back_inserter(steps));
    return steps;
  }();
  std::vector<const Move*> moves;
  for (const Step& step : kSteps) {
    const Move& move = from < to ? step.up : step.down;
    const bool isCrossed = std::min(from, to) < step.version && step.version <= std::max(from, to);
    if (isCrossed && move && std::ranges::count(step.ops, op) > 0) moves.push_back(&move);
  }
  if (from > to) std::ranges::reverse(moves);
  return moves;
}

}  // namespace

bool differsBetween(const std::string& op, int64_t from, int64_t to) { return !movesOf(op, from, to).empty(); }

std::optional<Exprs> respelled(Sketch& sketch, int64_t version) {
  Form form{sketch, sketch.node, sketch.operands()};
  for (const Move* move : movesOf(sketch.node.op, sketch.node.version, version)) (*move)(form);
  if (!form.isChanged) return std::nullopt;
  form.node.version = static_cast<int32_t>(version);
  return sketch.like(std::move(form.node), form.inputs);
}

}  // namespace opscope::onnx::repair
