#include <cmath>

#include "core/frameworks/tfjs/translation/emitter.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/generation.hpp"
#include "core/program/ops/indexing.hpp"
#include "core/program/ops/reduction.hpp"
#include "core/program/ops/search.hpp"
#include "core/program/ops/signal.hpp"

namespace opscope::tfjs {
namespace {

using ops::BinaryKind;
using ops::UnaryKind;

/// For the ops whose names and operands are TensorFlow's.
TensorRef writeByName(Emitter& out, const Operation& op) { return out.node(std::string(op.name()), out.inputs()); }

bool hasUnary(const OpView& /*view*/, const ops::Unary& op) {
  return op.kind != UnaryKind::Gelu && op.kind != UnaryKind::GeluTanh && op.kind != UnaryKind::HardSwish;
}

TensorRef writeUnary(Emitter& out, const ops::Unary& op) {
  if (op.kind != UnaryKind::LeakyRelu) return writeByName(out, op);
  return out.node("LeakyRelu", out.inputs(), {Attribute::ofFloat("alpha", op.alpha)});
}

TensorRef writeBinary(Emitter& out, const ops::Binary& op) {
  if (op.kind == BinaryKind::Add) return out.node("AddV2", out.inputs());
  if (op.kind == BinaryKind::Div && isFloating(out.view().input(0).dtype)) return out.node("RealDiv", out.inputs());
  return writeByName(out, op);
}

bool isRelu(const ops::Clamp& op) { return op.low == 0 && op.high == ops::Clamp::relu().high; }

bool hasClamp(const OpView& view, const ops::Clamp& op) {
  return isFloating(view.input(0).dtype) && (isRelu(op) || (std::isfinite(op.low + op.high) && op.low < op.high));
}

TensorRef writeClamp(Emitter& out, const ops::Clamp& op) {
  if (isRelu(op)) return out.node("Relu", out.inputs());
  if (op.low == 0 && op.high == 6) return out.node("Relu6", out.inputs());
  return out.node("ClipByValue",
                  {out.input(0), out.number(op.low, DType::Float32), out.number(op.high, DType::Float32)});
}

TensorRef writeSelect(Emitter& out, const ops::Select& op) {
  const OpView view = out.view();
  return out.node(op.picksRows ? "Select" : "SelectV2",
                  {out.cast(out.input(0), view.input(0).dtype, DType::Bool), out.input(1), out.input(2)},
                  {Attribute::ofType("T", view.output().dtype)});
}

bool reducesAnything(const OpView& view, const ops::Reduce& /*op*/) { return view.input(1).shape != Shape{0}; }

TensorRef writeReduce(Emitter& out, const ops::Reduce& op) {
  const OpView view = out.view();
  const Attributes attributes{Attribute::ofBool("keep_dims", op.keepDims)};
  if (!view.isConstant(1) || !view.input(0).knownShape())
    return out.node(std::string(op.name()), {out.input(0), out.indices(1)}, attributes);
  const std::vector<bool> isReduced = ops::Reduce::reducedAxes(view.rank(0), view.tensor(1));
  std::vector<int64_t> axes;
  for (int64_t axis = 0; axis < std::ssize(isReduced); ++axis) {
    if (isReduced[axis]) axes.push_back(axis);
  }
  return out.node(std::string(op.name()), {out.input(0), out.ints(axes)}, attributes);
}

TensorRef writeRandom(Emitter& out, const ops::Random& op) {
  const std::array names{"RandomUniform", "RandomStandardNormal", "TruncatedNormal"};
  return out.node(names.at(static_cast<size_t>(op.distribution)), {out.indices(0)},
                  {Attribute::ofType("dtype", DType::Float32)});
}

TensorRef writeRange(Emitter& out, const ops::Range& /*op*/) {
  const DType dtype = out.view().output().dtype;
  return out.add({.op = "Range",
                  .inputs = {out.scalar(0, dtype), out.scalar(1, dtype), out.scalar(2, dtype)},
                  .attributes = {Attribute::ofType("Tidx", dtype)}});
}

TensorRef writeFourier(Emitter& out, const ops::Fourier& op) {
  return out.node(std::array{"FFT", "IFFT", "RFFT", "IRFFT"}.at(static_cast<size_t>(op.kind)), out.inputs());
}

void addSearches(OpTable& table) {
  table.add<ops::ArgExtreme>([](Emitter& out, const ops::ArgExtreme& op) {
    return out.node(std::string(op.name()), {out.input(0), out.axis(1)},
                    {Attribute::ofType("output_type", DType::Int32)});
  });
  table.add<ops::TopK>([](Emitter& out, const ops::TopK&) {
    return portsOf(out.node("TopKV2", {out.input(0), out.scalar(1)}, {Attribute::ofBool("sorted", true)}), 2);
  });
  table.add<ops::Cumulative>([](Emitter& out, const ops::Cumulative& op) {
    return out.node(std::string(op.name()), {out.input(0), out.axis(1)},
                    {Attribute::ofBool("exclusive", op.exclusive), Attribute::ofBool("reverse", op.reverse)});
  });
  table.add<ops::Where>(writeByName);
  table.add<ops::Unique>(
      [](Emitter& out, const ops::Unique&) { return portsOf(out.node("Unique", {out.input(0)}), 2); },
      [](const OpView& view, const ops::Unique&) { return view.rank(0) == 1; });
  table.add<ops::Bincount>([](Emitter& out, const ops::Bincount& op) {
    return out.node("DenseBincount", {out.indices(0), out.scalar(1), out.input(2)},
                    {Attribute::ofBool("binary_output", op.binary), Attribute::ofType("T", out.view().output().dtype)});
  });
  table.add<ops::SegmentReduce>(
      [](Emitter& out, const ops::SegmentReduce&) {
        return out.node("UnsortedSegmentSum", {out.input(0), out.indices(1), out.scalar(2)});
      },
      [](const OpView& view, const ops::SegmentReduce& op) {
        return op.kind == ops::SegmentKind::Sum && view.inputCount() > 2;
      });
}

void addSignals(OpTable& table) {
  table.add<ops::MakeComplex>([](Emitter& out, const ops::MakeComplex&) { return out.node("Complex", out.inputs()); });
  table.add<ops::ComplexPart>([](Emitter& out, const ops::ComplexPart& op) {
    return out.node(std::array{"Real", "Imag", "ComplexAbs", "Angle"}.at(static_cast<size_t>(op.kind)), out.inputs());
  });
  table.add<ops::Fourier>(writeFourier, [](const OpView&, const ops::Fourier& op) { return op.axes == 1; });
  table.add<ops::FakeQuantize>([](Emitter& out, const ops::FakeQuantize& op) {
    return out.node("FakeQuantWithMinMaxVars", out.inputs(),
                    {Attribute::ofInt("num_bits", op.bits), Attribute::ofBool("narrow_range", op.narrowRange)});
  });
}

}  // namespace

void addArithmetic(OpTable& table) {
  table.add<ops::Unary>(writeUnary, hasUnary);
  table.add<ops::Binary>(writeBinary);
  table.add<ops::Clamp>(writeClamp, hasClamp);
  table.add<ops::Select>(writeSelect);
  table.add<ops::Cast>(
      [](Emitter& out, const ops::Cast& op) { return out.cast(out.input(0), out.view().input(0).dtype, op.to); },
      [](const OpView& view, const ops::Cast& op) {
        return op.to != DType::String && view.input(0).dtype != DType::String;
      });
  table.add<ops::Reduce>(writeReduce, reducesAnything);
  table.add<ops::Softmax>(writeByName);
  table.add<ops::Random>(writeRandom);
  table.add<ops::Range>(writeRange);
  addSearches(table);
  addSignals(table);
}

}  // namespace opscope::tfjs
