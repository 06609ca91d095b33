#include "core/convert/folding.hpp"

#include <algorithm>
#include <cmath>

#include "core/convert/rebuild.hpp"
#include "core/passes/editor.hpp"
#include "core/program/ops/convolution.hpp"
#include "core/program/ops/movement.hpp"
#include "core/program/ops/views.hpp"

namespace opscope::convert {
namespace {

using namespace lowering;
using ops::BinaryKind;

Op* onlyReader(Program& program, const passes::Links& links, ValueId value) {
  const std::vector<OpId>& readers = links.readers.at(value);
  if (readers.size() != 1 || readers[0] == passes::kOutside) return nullptr;
  return program.ops[readers[0]].operation ? &program.ops[readers[0]] : nullptr;
}

void eraseAbsorbed(Program& program) {
  std::erase_if(program.ops, [](const Op& op) { return !op.operation; });
  program.removeDeadOps();
}

bool takesBias(const Op& op) { return op.as<ops::Conv2D>() != nullptr || op.as<ops::DepthwiseConv2D>() != nullptr; }

/// The shape under which a factor for each channel broadcasts over a layer's weights. Empty for any other op.
Shape channelsInWeights(const OpView& layer) {
  if (layer.inputCount() < 2 || !layer.isConstant(1) || layer.output().dtype != DType::Float32) return {};
  const Shape& weights = layer.knownShape(1);
  const size_t rank = weights.size();
  if (layer.as<ops::Conv2D>() != nullptr && rank == 4) return {weights[3]};
  if (layer.as<ops::DepthwiseConv2D>() != nullptr && rank == 4) return {weights[2], weights[3]};
  if (layer.as<ops::TransposedConv2D>() != nullptr && rank == 4) return {weights[2], 1};
  const auto* product = layer.as<ops::MatMul>();
  if (product == nullptr || rank != 2) return {};
  return product->transposeB ? Shape{weights[0], 1} : Shape{weights[1]};
}

/// The finite constant, one or one for each channel, that an op combines with `sums`.
std::optional<Tensor> channelOperand(const OpView& next, ValueId sums, int64_t channels) {
  const size_t other = next.op.inputs[0] == sums ? 1 : 0;
  const PartialShape& shape = next.input(1 - other).knownShape();
  if (!next.isConstant(other)) return std::nullopt;
  const Shape& own = next.knownShape(other);
  const int64_t count = elementCount(own);
  const bool fits = count == 1 || (count == channels && own.back() == channels);
  if (!fits || own.size() > (shape ? shape->size() : 1)) return std::nullopt;
  const Tensor& operand = next.tensor(other);
  const bool isFinite = std::ranges::all_of(operand.values<float>(), [](float x) { return std::isfinite(x); });
  return isFinite ? std::optional(operand.reshaped({count})) : std::nullopt;
}

/// sums * factor + term, for each channel.
struct Affine {
  Expr factor;  ///< omitted for 1
  Expr term;

  /// Gives whether it could take the op in.
  bool follow(BinaryKind kind, bool sumsComeFirst, const Expr& operand, bool mayScale) {
    if (kind == BinaryKind::Add || (kind == BinaryKind::Sub && sumsComeFirst)) {
      term = binary(kind, term, operand);
      return true;
    }
    const bool divides =
        kind == BinaryKind::Div && sumsComeFirst && std::ranges::count(operand.tensor().values<float>(), 0.0F) == 0;
    if (!mayScale || (kind != BinaryKind::Mul && !divides)) return false;
    factor = binary(kind, factor ? factor : term.constant(Tensor::scalar(1.0F)), operand);
    term = binary(kind, term, operand);
    return true;
  }
};

void foldInto(Program& program, const passes::Links& links, Op& layer, const Storage& storage,
              const Evaluator& evaluator) {
  const OpView view{program, layer};
  const Shape spread = channelsInWeights(view);
  if (spread.empty() || (takesBias(layer) && !view.hasConstantSettings())) return;
  const int64_t channels = elementCount(spread);
  ProgramBuilder scratch(evaluator);
  const auto constantOf = [&](const Fact& fact) { return Expr(scratch, scratch.constant(fact)); };
  const Expr zeros = constantOf(Fact::of(Tensor(DType::Float32, {channels})));
  Affine affine{.term = takesBias(layer) && layer.inputs.size() > 2 ? reshape(constantOf(view.input(2)), {-1}) : zeros};

  std::vector<Op*> chain;
  bool hasTerm = false;
  ValueId sums = layer.outputs[0];
  while (Op* next = onlyReader(program, links, sums)) {
    const auto* arithmetic = next->as<ops::Binary>();
    const auto operand = arithmetic != nullptr ? channelOperand({program, *next}, sums, channels) : std::nullopt;
    if (!operand) break;
    const bool adds = arithmetic->kind == BinaryKind::Add || arithmetic->kind == BinaryKind::Sub;
    const bool scales = arithmetic->kind == BinaryKind::Mul || arithmetic->kind == BinaryKind::Div;
    const bool mayScale = scales && !smallFormOf(view.tensor(1), storage);
    if (!affine.follow(arithmetic->kind, next->inputs[0] == sums, zeros.constant(*operand), mayScale)) break;
    hasTerm = hasTerm || adds;
    chain.push_back(next);
    sums = next->outputs[0];
  }
  if (chain.empty()) return;

  const auto keep = [&](const Expr& x) { return program.addValue(scratch.fact(x.id())); };
  if (affine.factor) layer.inputs[1] = keep(constantOf(view.input(1)) * reshape(affine.factor + zeros, spread));
  Op& last = *chain.back();
  if (takesBias(layer)) {
    if (hasTerm || layer.inputs.size() > 2) layer.inputs = {layer.inputs[0], layer.inputs[1], keep(affine.term)};
  } else if (hasTerm) {
    last.operation = std::make_shared<ops::Binary>(BinaryKind::Add);
    last.inputs = {layer.outputs[0], keep(affine.term)};
    chain.pop_back();
  }
  if (takesBias(layer) || !hasTerm) layer.outputs = last.outputs;
  for (Op* gone : chain) passes::Editor::absorb(layer, *gone);
}

/// Whether these margins are those of Padding::Same. With a stride of 1 that does not depend on the size.
bool isSame(const ops::WindowAxis& axis, int64_t size, int64_t kernel) {
  if (kernel < 0 || (size < 0 && axis.stride != 1)) return false;
  const int64_t covered = size < 0 ? 0 : (size - 1) / axis.stride * axis.stride + 1 - size;
  const int64_t total = std::max<int64_t>(covered + (kernel - 1) * axis.dilation, 0);
  const int64_t spare = axis.padAfter - (total - total / 2);
  if (axis.padBefore != total / 2 || spare < 0) return false;
  // More padding at the end is idle until another window fits.
  const int64_t reach = (kernel - 1) * axis.dilation + 1;
  return spare == 0 ||
         (size > 0 && (size + axis.padBefore + axis.padAfter - reach) / axis.stride == (size - 1) / axis.stride);
}

std::optional<ops::Window> plainWindow(ops::Window window, const PartialShape& input, int64_t height, int64_t width) {
  const Shape sizes = input && input->size() == 4 ? *input : Shape(4, -1);
  const bool isValid = window.y.padBefore + window.y.padAfter + window.x.padBefore + window.x.padAfter == 0;
  if (!isValid && !(isSame(window.y, sizes[1], height) && isSame(window.x, sizes[2], width))) return std::nullopt;
  return ops::Window{isValid ? ops::Padding::Valid : ops::Padding::Same,
                     {window.y.stride, window.y.dilation},
                     {window.x.stride, window.x.dilation}};
}

/// The margins of a Pad that puts zeros around images; otherwise none.
std::vector<int64_t> zeroMargins(const OpView& pad) {
  const auto* how = pad.as<ops::Pad>();
  if (how == nullptr || how->mode != ops::PadMode::Constant || !pad.hasConstantSettings()) return {};
  std::vector<int64_t> margins = pad.integers(1);
  const bool isZero = pad.inputCount() < 3 || pad.tensor(2).numberAt(0) == 0;
  if (!isZero || margins.size() != 8 || std::ranges::min(margins) < 0) return {};
  return margins[0] + margins[1] + margins[6] + margins[7] == 0 ? margins : std::vector<int64_t>();
}

template <typename Conv>
void settleConvolution(Program& program, const passes::Links& links, Op& op) {
  const Conv* conv = op.as<Conv>();
  if (conv == nullptr || conv->window.padding == ops::Padding::Same) return;
  const PartialShape& weights = program.values[op.inputs[1]].knownShape();
  if (!weights || weights->size() != 4) return;
  const auto settle = [&](const ops::Window& window, ValueId input) {
    const auto plain = plainWindow(window, program.values[input].knownShape(), (*weights)[0], (*weights)[1]);
    if (plain) op.operation = std::make_shared<Conv>(*plain);
    return plain.has_value();
  };
  ops::Window window = conv->window;
  if (window.padding == ops::Padding::Explicit && !settle(window, op.inputs[0])) return;
  const OpId maker = links.producers[op.inputs[0]];
  if (op.as<Conv>()->window.padding != ops::Padding::Valid || maker == passes::kOutside) return;
  Op& pad = program.ops[maker];
  const std::vector<int64_t> margins = zeroMargins({program, pad});
  if (margins.empty() || onlyReader(program, links, op.inputs[0]) != &op) return;
  window.y = {window.y.stride, window.y.dilation, margins[2], margins[3]};
  window.x = {window.x.stride, window.x.dilation, margins[4], margins[5]};
  if (!settle(window, pad.inputs[0])) return;
  op.inputs[0] = pad.inputs[0];
  passes::Editor::absorb(op, pad);
}

template <typename Layer>
void settleWindow(Op& op, const PartialShape& image, int64_t height, int64_t width) {
  if (op.as<Layer>()->window.padding != ops::Padding::Explicit) return;
  Layer layer = *op.as<Layer>();
  layer.window = plainWindow(layer.window, image, height, width).value_or(layer.window);
  op.operation = std::make_shared<Layer>(std::move(layer));
}

/// Whether the op gives its first operand back.
bool isIdle(const OpView& view) {
  if (view.op.outputs.size() != 1 || view.inputCount() == 0 || view.input(0).dtype != view.output().dtype) return false;
  if (view.as<ops::Cast>() != nullptr || (view.as<ops::Concat>() != nullptr && view.inputCount() == 1)) return true;
  if (view.op.operation->isView()) return view.output().shape && view.output().shape == view.input(0).shape;
  const auto* arithmetic = view.as<ops::Binary>();
  if (arithmetic == nullptr || !view.isConstant(1) || elementCount(view.knownShape(1)) != 1) return false;
  const PartialShape& shape = view.input(0).knownShape();
  if (view.rank(1) > (shape ? std::ssize(*shape) : 0)) return false;
  const BinaryKind kind = arithmetic->kind;
  if (kind == BinaryKind::Add || kind == BinaryKind::Sub) return view.tensor(1).numberAt(0) == 0;
  return (kind == BinaryKind::Mul || kind == BinaryKind::Div) && view.tensor(1).numberAt(0) == 1;
}

}  // namespace

void foldScalesAndShifts(Program& program, const Storage& storage, const Evaluator& evaluator) {
  const passes::Links links(program);
  for (Op& op : program.ops) {
    if (op.operation) foldInto(program, links, op, storage, evaluator);
  }
  eraseAbsorbed(program);
}

void settlePaddings(Program& program) {
  const passes::Links links(program);
  for (Op& op : program.ops) {
    settleConvolution<ops::Conv2D>(program, links, op);
    settleConvolution<ops::DepthwiseConv2D>(program, links, op);
    const OpView view{program, op};
    if (const auto* pool = op.as<ops::Pool2D>()) {
      settleWindow<ops::Pool2D>(op, view.input(0).knownShape(), pool->kernelHeight, pool->kernelWidth);
    } else if (op.as<ops::TransposedConv2D>() != nullptr && view.input(1).shape && view.rank(1) == 4) {
      settleWindow<ops::TransposedConv2D>(op, view.output().knownShape(), view.knownShape(1)[0], view.knownShape(1)[1]);
    }
  }
  eraseAbsorbed(program);
}

void spellOutSaturation(Program& program, const Evaluator& evaluator) {
  program = rebuilt(program, evaluator, [](const OpView& view, const Exprs& operands) -> Exprs {
    const DType to = view.as<ops::Cast>() != nullptr ? view.output().dtype : DType::Unknown;
    if (!isInteger(to) || elementSize(to) > 2 || !isFloating(operands[0].dtype())) return {};
    const auto bound = [to](double beyond) { return Tensor::scalar(beyond).converted(to).numberAt(0); };
    return {cast(clamp(operands[0], bound(-1e9), bound(1e9)), to)};
  });
}

void dropIdleOps(Program& program, const Evaluator& evaluator) {
  std::unordered_map<ValueId, Expr> viewed;
  program = rebuilt(program, evaluator, [&](const OpView& view, const Exprs& operands) -> Exprs {
    if (isIdle(view)) return {operands[0]};
    const std::optional<Shape>& shape = view.output().shape;
    if (!view.op.operation->isView() || !shape || elementCount(*shape) == 0) return {};
    const auto earlier = viewed.find(operands[0].id());
    const Expr base = earlier != viewed.end() ? earlier->second : operands[0];
    const Expr result = reshape(base, *shape);
    if (result.id() != base.id()) viewed[result.id()] = base;
    return {result};
  });
}

}  // namespace opscope::convert
