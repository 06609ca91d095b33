#include "core/passes/loops.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "core/passes/links.hpp"
#include "core/passes/loop_shapes.hpp"
#include "core/program/ops/control.hpp"
#include "core/program/ops/convolution.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/indexing.hpp"
#include "core/program/ops/movement.hpp"
#include "core/program/ops/quantized.hpp"
#include "core/program/ops/reduction.hpp"

namespace opscope::passes {
namespace {

/// A loop may not turn at all, so only work that no values can make fail may be done before it.
bool cannotFail(const Program& program, const Op& op) {
  if (op.as<ops::Binary>() != nullptr)
    return isFloating(program.values[op.inputs[0]].dtype) && op.as<ops::Binary>()->kind <= ops::BinaryKind::Prelu;
  return op.operation->isView() || isAnyOf<ops::Unary, ops::Clamp, ops::Cast, ops::Dequantize, ops::RoundToRange,
                                           ops::MatMul, ops::Conv2D, ops::DepthwiseConv2D, ops::Transpose, ops::Concat,
                                           ops::Split, ops::SliceLike, ops::Reduce, ops::Softmax>(op);
}

class Hoister {
 public:
  /// What moves out is appended to the outer program's ops.
  Hoister(Program& outer, Op& loop)
      : outer_(outer),
        loop_(loop),
        body_(*loop.as<ops::While>()->programs[1]),
        condition_(*loop.as<ops::While>()->programs[0]) {
    const Links links(body_);
    for (size_t i = 0; i < body_.inputs.size(); ++i) {
      const ValueId input = body_.inputs[i];
      const bool isSteady = i >= body_.outputs.size() || body_.outputs[i] == input;
      if (isSteady && body_.values[input].shape == outer.values[loop.inputs[i]].shape) outside_[input] = loop.inputs[i];
      const OpId maker = isSteady ? kOutside : links.producers[body_.outputs[i]];
      if (maker != kOutside && isSuccessor(body_, &body_.ops[maker], input)) counters_.push_back(input);
    }
  }

  void run() {
    for (Op& op : std::exchange(body_.ops, {})) {
      const bool isMovable = body_.isStatic(op) && cannotFail(body_, op);
      if (isMovable && std::ranges::all_of(op.inputs, [&](ValueId input) { return isSteady(input); })) {
        moveOut(op);
        continue;
      }
      if (isMovable) moveRowWorkOut(op);
      noteRow(op);
      body_.ops.push_back(std::move(op));
    }
    body_.removeDeadOps();
    captureWhatIsRead();
    ops::While loop = *loop_.as<ops::While>();
    loop.programs = {std::make_shared<Program>(std::move(condition_)), std::make_shared<Program>(std::move(body_))};
    loop_.operation = std::make_shared<ops::While>(std::move(loop));
  }

 private:
  bool isSteady(ValueId value) const { return body_.values[value].constant || outside_.contains(value); }

  ValueId outside(ValueId value) {
    if (!outside_.contains(value)) outside_[value] = outer_.addValue(body_.values[value]);
    return outside_[value];
  }

  void moveOut(Op op) {
    movedOut_.insert(movedOut_.end(), op.outputs.begin(), op.outputs.end());
    for (ValueId& value : op.inputs) value = outside(value);
    for (ValueId& value : op.outputs) value = outside(value);
    outer_.ops.push_back(std::move(op));
  }

  /// The counter tells a sequence, whose rows are all needed, from a table of which few are.
  void noteRow(const Op& op) {
    if (op.as<ops::Gather>() == nullptr || !body_.isStatic(op) || !outside_.contains(op.inputs[0])) return;
    const Fact& axis = body_.values[op.inputs[2]];
    const bool isByCounter =
        std::ranges::count(counters_, op.inputs[1]) > 0 && body_.values[op.inputs[1]].shape->empty();
    if (isByCounter && axis.constant && axis.constant.tensor().integerAt(0) == 0) rows_[op.outputs[0]] = op;
  }

  bool worksOnEachRow(const Op& op) const {
    if (const auto* round = op.as<ops::RoundToRange>()) return !round->byImage;
    const auto* product = op.as<ops::MatMul>();
    return product != nullptr && !product->transposeA && isSteady(op.inputs[1]) &&
           body_.values[op.inputs[1]].shape->size() == 2;
  }

  /// f(sequence[i]) becomes f(sequence)[i], which reads the weights once for all the turns.
  void moveRowWorkOut(Op& op) {
    const auto row = rows_.find(op.inputs[0]);
    if (row == rows_.end() || !worksOnEachRow(op)) return;
    Op gather = row->second;
    Fact all = body_.values[op.outputs[0]];
    all.shape->insert(all.shape->begin(), body_.values[gather.inputs[0]].shape->front());
    Op onAll = op;
    onAll.inputs[0] = gather.inputs[0];
    onAll.outputs[0] = gather.inputs[0] = body_.addValue(std::move(all));
    gather.outputs = op.outputs;
    moveOut(std::move(onAll));
    op = std::move(gather);
  }

  void captureWhatIsRead() {
    const Links links(body_);
    for (const ValueId value : movedOut_) {
      if (links.readers[value].empty()) continue;
      loop_.inputs.push_back(outside_[value]);
      body_.inputs.push_back(value);
      condition_.inputs.push_back(condition_.addValue(body_.values[value]));
    }
  }

  Program& outer_;
  Op& loop_;
  Program body_;
  Program condition_;
  std::map<ValueId, ValueId> outside_;  // from the body's values that never change, to the outer program's
  std::vector<ValueId> movedOut_;
  std::vector<ValueId> counters_;
  std::map<ValueId, Op> rows_;  // the Gathers that read a sequence, by their outputs
};

}  // namespace

void streamlineLoops(Program& program) {
  if (std::ranges::none_of(program.ops, [](const Op& op) { return op.as<ops::While>() != nullptr; })) return;
  settleShapes(program);
  for (Op& op : std::exchange(program.ops, {})) {
    if (op.as<ops::While>() != nullptr) Hoister(program, op).run();
    program.ops.push_back(std::move(op));
  }
  program.removeDeadOps();
}

}  // namespace opscope::passes
