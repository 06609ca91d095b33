#include "core/program/ops/movement.hpp"

#include <algorithm>

#include "core/frameworks/tfjs/translation/emitter.hpp"
#include "core/program/ops/blocks.hpp"
#include "core/program/ops/generation.hpp"
#include "core/program/ops/indexing.hpp"
#include "core/program/ops/views.hpp"

namespace opscope::tfjs {
namespace {

/// A rule for a node whose first operand is data, and whose others are whole numbers.
auto withIndices(const char* name) {
  return [name](Emitter& out, const Operation&) {
    Refs operands{out.input(0)};
    for (size_t index = 1; index < out.view().inputCount(); ++index) operands.push_back(out.indices(index));
    return out.node(name, operands);
  };
}

int64_t fromStart(int64_t axis, const Fact& fact) {
  return axis < 0 && fact.knownShape() ? axis + std::ssize(fact.knownShape().value()) : axis;
}

/// Parts that are known to be empty are left out.
TensorRef writeConcat(Emitter& out, const ops::Concat& op) {
  const OpView view = out.view();
  Refs operands;
  for (size_t index = 0; index < view.inputCount(); ++index) {
    const std::optional<Shape>& shape = view.input(index).shape;
    if (!shape || shape->at(normalizeAxis(op.axis, shape->size())) > 0) operands.push_back(out.input(index));
  }
  if (operands.size() < 2) return operands.empty() ? out.input(0) : operands[0];
  const Attribute count = Attribute::ofInt("N", std::ssize(operands));
  operands.push_back(out.number(static_cast<double>(fromStart(op.axis, view.output())), DType::Int32));
  return out.node("ConcatV2", operands, {count});
}

Refs writeSplit(Emitter& out, const ops::Split& op) {
  if (op.parts == 1) return {out.input(0)};
  const Attributes count{Attribute::ofInt("num_split", op.parts)};
  return portsOf(out.view().inputCount() > 2 ? out.node("SplitV", {out.input(0), out.indices(2), out.axis(1)}, count)
                                             : out.node("Split", {out.axis(1), out.input(0)}, count),
                 op.parts);
}

TensorRef writePad(Emitter& out, const ops::Pad& op) {
  const OpView view = out.view();
  Refs operands{out.input(0), out.indices(1)};
  if (op.mode != ops::PadMode::Constant) {
    return out.node("MirrorPad", operands,
                    {Attribute::ofString("mode", op.mode == ops::PadMode::Reflect ? "REFLECT" : "SYMMETRIC")});
  }
  if (view.inputCount() < 3 || (view.isConstant(2) && view.tensor(2).numberAt(0) == 0))
    return out.node("Pad", operands);
  operands.push_back(out.scalar(2, view.input(0).dtype));
  return out.node("PadV2", operands);
}

/// A plain Slice is quicker, and every release gets it right.
bool needsStrides(const OpView& view, const ops::StridedSlice& op) {
  if (!view.input(0).shape || !view.hasConstantSettings()) return true;
  const ops::ResolvedSlice cut = op.resolve(view.program.factsOf(view.op.inputs));
  return std::ranges::any_of(cut.axes, [](const ops::SliceAxis& axis) { return axis.step != 1; });
}

TensorRef writeStridedSlice(Emitter& out, const ops::StridedSlice& op) {
  const ops::SliceMasks& masks = op.masks;
  return out.node("StridedSlice", {out.input(0), out.indices(1), out.indices(2), out.indices(3)},
                  {Attribute::ofInt("begin_mask", masks.begin), Attribute::ofInt("end_mask", masks.end),
                   Attribute::ofInt("ellipsis_mask", masks.ellipsis), Attribute::ofInt("new_axis_mask", masks.newAxis),
                   Attribute::ofInt("shrink_axis_mask", masks.shrinkAxis)});
}

TensorRef writeBroadcast(Emitter& out, const ops::BroadcastTo& /*op*/) {
  if (out.view().isConstant(0) && out.view().tensor(0).size() == 1)
    return out.node("Fill", {out.indices(1), out.scalar(0, out.view().input(0).dtype)});
  return out.node("BroadcastTo", {out.input(0), out.indices(1)});
}

TensorRef writeGather(Emitter& out, const ops::Gather& op) {
  return out.add({.op = "GatherV2",
                  .inputs = {out.input(0), out.indices(1), out.axis(2)},
                  .attributes = {Attribute::ofType("Tparams", out.view().input(0).dtype),
                                 Attribute::ofInt("batch_dims", op.batchDims)}});
}

TensorRef writeScatter(Emitter& out, const ops::ScatterNd& op) {
  const std::array endings{"Update", "Add", "Sub", "", "Min", "Max"};
  return out.node(fmt::format("TensorScatter{}", endings.at(static_cast<size_t>(op.combine))),
                  {out.input(0), out.indices(1), out.input(2)});
}

template <typename Blocks>
TensorRef writeBlocks(Emitter& out, const Blocks& op) {
  return out.node(std::string(op.name()), out.inputs(), {Attribute::ofInt("block_size", op.block)});
}

void addViews(OpTable& table) {
  table.add<ops::Reshape>(withIndices("Reshape"),
                          [](const OpView&, const ops::Reshape& op) { return !op.zeroKeepsSize; });
  table.add<ops::ExpandDims>([](Emitter& out, const ops::ExpandDims&) {
    return out.node("ExpandDims", {out.input(0), out.scalar(1)});
  });
  table.add<ops::Squeeze>([](Emitter& out, const ops::Squeeze& op) {
    std::vector<int64_t> axes = op.axes;
    for (int64_t& axis : axes) axis = fromStart(axis, out.view().input(0));
    return out.node("Squeeze", out.inputs(), {Attribute::ofInts("squeeze_dims", axes)});
  });
  table.add<ops::ShapeOf>(withIndices("Shape"));
}

}  // namespace

void addMovement(OpTable& table) {
  addViews(table);
  table.add<ops::Transpose>(withIndices("Transpose"));
  table.add<ops::Concat>(writeConcat);
  table.add<ops::Split>(writeSplit);
  table.add<ops::Pad>(writePad);
  table.add<ops::Slice>(withIndices("Slice"));
  table.add<ops::StridedSlice>(writeStridedSlice, needsStrides);
  table.add<ops::Reverse>(withIndices("ReverseV2"));
  table.add<ops::Tile>(withIndices("Tile"));
  table.add<ops::BroadcastTo>(writeBroadcast);
  table.add<ops::Gather>(writeGather);
  table.add<ops::GatherNd>(withIndices("GatherNd"));
  table.add<ops::ScatterNd>(
      writeScatter, [](const OpView&, const ops::ScatterNd& op) { return op.combine != ops::Combine::Multiply; });
  table.add<ops::ReverseSequence>([](Emitter& out, const ops::ReverseSequence& op) {
    return out.node("ReverseSequence", {out.input(0), out.indices(1)},
                    {Attribute::ofInt("seq_dim", op.sequenceAxis), Attribute::ofInt("batch_dim", op.batchAxis)});
  });
  table.add<ops::SpaceToBatch>(withIndices("SpaceToBatchND"));
  table.add<ops::BatchToSpace>(withIndices("BatchToSpaceND"));
  table.add<ops::SpaceToDepth>(writeBlocks<ops::SpaceToDepth>);
  table.add<ops::DepthToSpace>(writeBlocks<ops::DepthToSpace>);
}

}  // namespace opscope::tfjs
