#include <QTest>

#include "core/backends/reference/reference_backend.hpp"
#include "core/backends/simd/simd_backend.hpp"
#include "core/program/builder.hpp"
#include "core/program/ops/convolution.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/movement.hpp"
#include "core/program/ops/reduction.hpp"
#include "core/program/ops/views.hpp"
#include "core/runtime/executor.hpp"
#include "tests/support/tensors.hpp"

using namespace opscope;

namespace {

/// Takes nothing, as a backend without the needed kernels would.
class EmptyBackend final : public Backend {
 public:
  std::string_view name() const override { return "empty"; }
  Offer prepare(const OpSite& /*site*/) const override { return Offer::refuse("it has no kernels"); }
};

/// One op on constants, by folding.
template <typename T>
Tensor computed(T operation, const std::vector<Tensor>& inputs) {
  return evaluateOp(referenceBackend(), {.operation = std::make_shared<const T>(std::move(operation))}, inputs).at(0);
}

Program sineOfAbsolute() {
  ProgramBuilder builder;
  const ValueId absolute = builder.add(ops::Unary(ops::UnaryKind::Abs), {builder.input(DType::Float32, Shape{2})});
  return builder.finish({builder.add(ops::Unary(ops::UnaryKind::Sin), {absolute})});
}

}  // namespace

class TestExecutor : public QObject {
  Q_OBJECT

 private slots:
  // The other backends are held against reference, so reference is held against sums worked out on paper.
  void referenceConvolvesWithSamePadding() {
    const Tensor picture = Tensor::of<float>({1, 2, 3, 1}, {1, 2, 3, 4, 5, 6});
    const Tensor weights = Tensor::of<float>({2, 2, 1, 1}, {1, 10, 100, 1000});
    const ops::Conv2D convolution({.padding = ops::Padding::Same, .x = {.stride = 2}});
    OPSCOPE_VERIFY_CLOSE(computed(convolution, {picture, weights}),
                         Tensor::of<float>({1, 2, 2, 1}, {5421, 603, 54, 6}));
    const ops::Pool2D average(ops::PoolKind::Average, 2, 2, convolution.window);
    OPSCOPE_VERIFY_CLOSE(computed(average, {picture}), Tensor::of<float>({1, 2, 2, 1}, {3, 4.5, 4.5, 6}));
  }

  void referenceSlicesAsPythonDoes() {
    const Tensor x = Tensor::of<int32_t>({2, 3}, {1, 2, 3, 4, 5, 6});
    // x[-1, None, ::-2]
    const ops::StridedSlice slice({.begin = 4, .end = 4, .newAxis = 2, .shrinkAxis = 1});
    OPSCOPE_VERIFY_CLOSE(
        computed(slice, {x, Tensor::ofInts({-1, 0, 0}), Tensor::ofInts({0, 0, 0}), Tensor::ofInts({1, 1, -2})}),
        Tensor::of<int32_t>({1, 2}, {6, 4}));
    OPSCOPE_VERIFY_CLOSE(computed(ops::Pad(ops::PadMode::Reflect), {Tensor::ofInts({1, 2, 3}), Tensor::ofInts({2, 1})}),
                         Tensor::ofInts({3, 2, 1, 2, 3, 2}));
  }

  void referenceFloorsIntegers() {
    const std::vector<Tensor> operands{Tensor::ofInts({7, -7, 7}), Tensor::ofInts({2, 2, -2})};
    OPSCOPE_VERIFY_CLOSE(computed(ops::Binary(ops::BinaryKind::FloorDiv), operands), Tensor::ofInts({3, -4, -4}));
    OPSCOPE_VERIFY_CLOSE(computed(ops::Binary(ops::BinaryKind::FloorMod), operands), Tensor::ofInts({1, 1, -1}));
    OPSCOPE_VERIFY_ERROR(computed(ops::Binary(ops::BinaryKind::Div), {operands[0], Tensor::ofInts({0})}), "by zero");
  }

  void arenaNeverOverwritesALiveValue() {
    std::mt19937 random(7);
    for (int trial = 0; trial < 40; ++trial) {
      ProgramBuilder builder;
      std::vector<ValueId> values{
          builder.input(DType::Float32, trial % 4 == 0 ? std::nullopt : std::optional(Shape{24}))};
      std::vector<Tensor> expected{test::randomFloats(random, {24})};
      for (int op = 0; op < 30; ++op) {
        const int64_t a = test::randomInt(random, 0, op);
        const int64_t b = test::randomInt(random, 0, op);
        const bool isView = test::randomInt(random, 0, 3) == 0;
        const ops::Binary difference(ops::BinaryKind::Sub);
        values.push_back(isView ? builder.add(ops::Reshape(), {values[a], builder.ints({-1})})
                                : builder.add(difference, {values[a], values[b]}));
        expected.push_back(isView ? expected[a] : computed(difference, {expected[a], expected[b]}));
      }
      const auto runner =
          makeExecutor(builder.finish({values[30], values[29], values[15]}), {{&simdBackend(), &referenceBackend()}});
      for (int run = 0; run < 2; ++run) {
        const RunResult& result = runner->run(std::span(expected).first(1));
        OPSCOPE_VERIFY_CLOSE(result.outputs[0], expected[30]);
        OPSCOPE_VERIFY_CLOSE(result.outputs[1], expected[29]);
        OPSCOPE_VERIFY_CLOSE(result.outputs[2], expected[15]);
      }
    }
  }

  void followsShapesThatChange() {
    ProgramBuilder builder;
    const ValueId x = builder.input(DType::Float32, std::nullopt);
    const ValueId sum = builder.add(ops::Reduce(ops::ReduceKind::Sum, false), {x, builder.ints({0})});
    const auto runner = makeExecutor(builder.finish({sum}), {{&simdBackend(), &referenceBackend()}});
    OPSCOPE_VERIFY_CLOSE(runner->run(std::vector{Tensor::of<float>({2, 1}, {1, 2})}).outputs[0],
                         Tensor::of<float>({1}, {3}));
    OPSCOPE_VERIFY_CLOSE(runner->run(std::vector{Tensor::of<float>({1, 2}, {1, 2})}).outputs[0],
                         Tensor::of<float>({2}, {1, 2}));
  }

  void fallsBackAndSaysWhy() {
    const EmptyBackend empty;
    const auto runner = makeExecutor(sineOfAbsolute(), {{&empty, &referenceBackend()}});
    QCOMPARE(runner->steps().at(1).backend, "reference");
    QCOMPARE(runner->steps().at(1).fallbackReason, "empty cannot run Sin: it has no kernels");
  }

  void withoutFallbackListsEveryMissingKernel() {
    const EmptyBackend empty;
    OPSCOPE_VERIFY_ERROR(makeExecutor(sineOfAbsolute(), {{&empty}}), "cannot run Abs");
    OPSCOPE_VERIFY_ERROR(makeExecutor(sineOfAbsolute(), {{&empty}}), "cannot run Sin");
  }

  void stopsWhenAsked() {
    std::stop_source source;
    source.request_stop();
    const auto runner = makeExecutor(sineOfAbsolute(), {{&referenceBackend()}});
    OPSCOPE_VERIFY_ERROR(runner->run(std::vector{Tensor(DType::Float32, {2})}, source.get_token()), "Cancelled");
    OPSCOPE_VERIFY_ERROR(runner->run(std::vector{Tensor(DType::Float32, {3})}), "must be float32 2");
  }

  void foldsLargeConstantsOnFirstUse() {
    int evaluations = 0;
    ProgramBuilder builder([&](const Op& op, const std::vector<Tensor>& inputs) {
      ++evaluations;
      return evaluateOp(referenceBackend(), op, inputs);
    });
    const Fact ones =
        builder.fact(builder.add(ops::Unary(ops::UnaryKind::Exp), {builder.constant(Tensor(DType::Float32, {1000}))}));
    QCOMPARE(evaluations, 0);
    QCOMPARE(ones.constant.tensor().numberAt(999), 1.0);
    QVERIFY(builder.program().ops.empty());
  }
};

QTEST_APPLESS_MAIN(TestExecutor)
#include "tst_executor.moc"
