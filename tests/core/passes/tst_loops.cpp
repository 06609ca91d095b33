#include <QTest>

#include "core/backends/reference/reference_backend.hpp"
#include "core/backends/simd/simd_backend.hpp"
#include "core/passes/loops.hpp"
#include "core/program/ops/control.hpp"
#include "core/program/ops/convolution.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/indexing.hpp"
#include "core/program/ops/movement.hpp"
#include "core/program/ops/views.hpp"
#include "core/runtime/executor.hpp"
#include "tests/support/allocations.hpp"
#include "tests/support/tensors.hpp"

using namespace opscope;
using ops::BinaryKind;

namespace {

constexpr int64_t kSteps = 12;
constexpr int64_t kWidth = 5;
const Shape kRow{1, kWidth};
const Shape kSequence{kSteps, 1, kWidth};

/// A recurrent layer as TFLite's converter writes it. Its inputs are the sequence, a bias and the number of turns.
class Recurrent {
 public:
  /// With a `gap` of 1 a turn replaces one row of the stack, and with 0 it inserts one.
  explicit Recurrent(int32_t gap = 1) : gap_(gap) {}

  Program program() {
    ProgramBuilder outer;
    const std::vector captured{outer.input(DType::Float32, kSequence), outer.input(DType::Float32, kRow),
                               outer.input(DType::Int32, Shape())};
    ops::While loop;
    loop.programs = {std::make_shared<Program>(condition()), std::make_shared<Program>(body())};
    loop.results = {{DType::Int32, Shape()}, {DType::Float32}, {DType::Float32, kRow}, {DType::Float32, kRow}};
    std::vector inputs{outer.constant(Tensor::scalar<int32_t>(0)), outer.constant(Tensor(DType::Float32, kSequence)),
                       floats(outer, kRow), floats(outer, kRow)};
    inputs.insert(inputs.end(), captured.begin(), captured.end());
    return outer.finish(outer.addMany(loop, inputs));
  }

  std::vector<Tensor> inputs(int32_t turns) {
    return {test::randomFloats(random_, kSequence), test::randomFloats(random_, kRow), Tensor::scalar(turns)};
  }

 private:
  ValueId floats(ProgramBuilder& builder, const Shape& shape) {
    return builder.constant(test::randomFloats(random_, shape));
  }

  /// The turn, the stack, the state and the one before it, and then the captured three.
  static std::array<ValueId, 7> inputsOf(ProgramBuilder& b) {
    return {b.input(DType::Int32, Shape()),     b.input(DType::Float32, Shape{-1, 1, kWidth}),
            b.input(DType::Float32, kRow),      b.input(DType::Float32, kRow),
            b.input(DType::Float32, kSequence), b.input(DType::Float32, kRow),
            b.input(DType::Int32, Shape())};
  }

  static Program condition() {
    ProgramBuilder b;
    const auto inputs = inputsOf(b);
    return b.finish({b.add(ops::Binary(BinaryKind::Less), {inputs.front(), inputs.back()})});
  }

  Program body() {
    ProgramBuilder b;
    const auto [turn, stack, state, older, sequence, bias, turns] = inputsOf(b);
    const auto plus = [&](ValueId x, ValueId y) { return b.add(ops::Binary(BinaryKind::Add), {x, y}); };
    const auto bounds = [&](ValueId first, int64_t rest) {
      return b.add(ops::Concat(0), {b.add(ops::Reshape(), {first, b.ints({1})}), b.ints({rest, rest})});
    };
    const ValueId drive =
        b.add(ops::MatMul(), {b.add(ops::Gather(), {sequence, turn, b.ints({0})}), floats(b, {kWidth, kWidth})});
    const ValueId next = b.add(ops::Unary(ops::UnaryKind::Tanh),
                               {plus(plus(drive, older), b.add(ops::Unary(ops::UnaryKind::Exp), {bias}))});
    const ValueId before = b.add(ops::Slice(), {stack, b.ints({0, 0, 0}), bounds(turn, -1)});
    const ValueId after =
        b.add(ops::Slice(), {stack, bounds(plus(turn, b.constant(Tensor::scalar(gap_))), 0), b.ints({-1, -1, -1})});
    const ValueId stacked =
        b.add(ops::Concat(0), {before, b.add(ops::Reshape(), {next, b.ints({1, 1, kWidth})}), after});
    return b.finish({plus(turn, b.constant(Tensor::scalar<int32_t>(1))), stacked, next, state});
  }

  int32_t gap_;
  std::mt19937 random_{1};
};

std::unique_ptr<Runner> streamlined(Program program) {
  passes::streamlineLoops(program);
  return makeExecutor(std::move(program), {.backends = {&simdBackend(), &referenceBackend()}});
}

}  // namespace

class TestLoops : public QObject {
  Q_OBJECT

 private slots:
  void answersStayTheSame() {
    for (const int32_t gap : {1, 0}) {
      Recurrent layer(gap);
      const Program program = layer.program();
      const auto plain = makeExecutor(program, {.backends = {&referenceBackend()}});
      const auto quick = streamlined(program);
      for (const int32_t turns : {12, 0, 1, 7}) {
        const std::vector<Tensor> inputs = layer.inputs(turns);
        const std::vector<Tensor> expected = plain->run(inputs).outputs;
        const std::vector<Tensor> actual = quick->run(inputs).outputs;
        for (size_t i = 0; i < expected.size(); ++i) OPSCOPE_VERIFY_CLOSE(actual[i], expected[i], 1e-5);
      }
    }
  }

  void steadyWorkMovesOut() {
    QStringList outside;
    const auto runner = streamlined(Recurrent().program());
    for (const StepInfo& step : runner->steps()) {
      if (step.depth == 0) outside << QString::fromStdString(step.kernel);
    }
    QCOMPARE(outside.join(' '), "matmul Exp While");
  }

  void aTurnAllocatesNothing() {
    Recurrent layer;
    const auto runner = streamlined(layer.program());
    const auto allocationsOf = [&](int32_t turns) {
      const std::vector<Tensor> inputs = layer.inputs(turns);
      runner->run(inputs);
      const int64_t before = test::allocations;
      runner->run(inputs);
      return test::allocations - before;
    };
    QVERIFY(allocationsOf(3) > 0);
    QCOMPARE(allocationsOf(kSteps), allocationsOf(3));
  }

  void aTurnBeyondTheSequenceIsAnError() {
    Recurrent layer;
    OPSCOPE_VERIFY_ERROR(streamlined(layer.program())->run(layer.inputs(kSteps + 1)), "index 12");
  }
};

QTEST_APPLESS_MAIN(TestLoops)
#include "tst_loops.moc"
