// Every kernel of every backend against the reference. The cases are in cases/.
#include <QTest>
#include <algorithm>
#include <cmath>

#include "core/backends/eigen/eigen_backend.hpp"
#include "core/backends/opencv/opencv_backend.hpp"
#include "core/backends/reference/reference_backend.hpp"
#include "core/backends/simd/simd_backend.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/runtime/executor.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"
#include "tests/core/backends/cases/guarded_backend.hpp"
#include "tests/core/backends/cases/kernel_case.hpp"

using namespace opscope;
using namespace opscope::test;

namespace {

std::vector<std::pair<std::string, const Backend*>> backendsUnderTest() {
  std::vector<std::pair<std::string, const Backend*>> backends;
#ifndef OPSCOPE_SIMD_ALONE  // as in packaging/arm
  backends = {{"eigen", &eigenBackend()}, {"opencv", &opencvBackend()}};
#endif
  for (const simd::InstructionSet set : simd::availableInstructionSets()) {
    backends.emplace_back("simd " + std::string(simd::instructionSetName(set)), &simdBackend(set));
  }
  return backends;
}

double scaleOf(const Tensor& tensor) {
  double largest = 1;
  if (tensor.dtype() != DType::Float32) return largest;
  for (const float value : tensor.values<float>()) {
    if (std::isfinite(value)) largest = std::max<double>(largest, std::abs(value));
  }
  return largest;
}

std::string describe(const Program& program) {
  std::string text;
  for (const Op& op : program.ops) {
    text += fmt::format(" {}(", op.operation->name());
    for (const ValueId input : op.inputs) text += " " + shapeText(program.values[input].shape.value_or(Shape{-1}));
    text += " )";
  }
  return text;
}

/// Throws where the backend refuses a case that it should take, or gives another answer than `expected`.
void check(const Backend& backend, const KernelCase& c, const Program& program, const std::vector<Tensor>& expected) {
  const GuardedBackend guarded(backend);
  PlanOptions options{.backends = {&guarded}, .threads = 1 + c.seed % 3, .fuse = c.seed % 5 != 4};
  options.evaluator = [](const Op& op, const std::vector<Tensor>& inputs) {
    return evaluateOp(referenceBackend(), op, inputs);
  };
  const bool mustFuse = c.mostFusedSteps > 0 && options.fuse && backend.name() == "simd";
  if (!mustFuse && !c.takenBy.contains(std::string(backend.name()))) options.backends.push_back(&referenceBackend());
  const std::unique_ptr<Runner> runner = makeExecutor(program, options);
  if (mustFuse && runner->steps().size() > c.mostFusedSteps) fail("it takes {} steps", runner->steps().size());
  for (int run = 0; run < 2; ++run) {  // the second finds whatever the first left behind
    const std::vector<Tensor>& actual = runner->run(c.inputs).outputs;
    for (size_t i = 0; i < expected.size(); ++i) {
      const std::string fault = mismatch(actual.at(i), expected[i], c.tolerance * scaleOf(expected[i]));
      if (!fault.empty()) fail("output {} of run {}: {}", i, run, fault);
    }
  }
}

/// Copies its input, and then does one thing wrong.
class FaultyBackend final : public Backend {
 public:
  explicit FaultyBackend(std::function<void(Tensor&)> fault) : fault_(std::move(fault)) {}
  std::string_view name() const override { return "faulty"; }
  Offer prepare(const OpSite& site) const override {
    return site.offer("copy", [this]() -> Kernel {
      return [this](std::span<const Tensor> inputs, std::span<Tensor> outputs, Workers& /*workers*/) {
        std::copy_n(inputs[0].data<float>(), inputs[0].size() - 1, outputs[0].data<float>());
        fault_(outputs[0]);
      };
    });
  }

 private:
  std::function<void(Tensor&)> fault_;
};

}  // namespace

class TestKernels : public QObject {
  Q_OBJECT

 private slots:
  void agreeWithReference_data() {
    QTest::addColumn<int>("index");
    int index = 0;
    for (const KernelFamily& family : allKernelFamilies()) QTest::newRow(family.name.c_str()) << index++;
  }

  void agreeWithReference() {
    QFETCH(int, index);
    const KernelFamily family = allKernelFamilies()[index];
    std::vector<std::string> faults;
    for (int seed = 0; seed < family.cases; ++seed) {
      KernelCase c(seed);
      c.takenBy = family.takenBy;
      const Program program = c.builder.finish(family.build(c));
      const std::unique_ptr<Runner> reference = makeExecutor(program, {.backends = {&referenceBackend()}});
      const std::vector<Tensor>& expected = reference->run(c.inputs).outputs;
      for (const auto& [name, backend] : backendsUnderTest()) {
        const std::string fault = errorOf([&, tested = backend] { check(*tested, c, program, expected); });
        if (!fault.empty()) faults.push_back(fmt::format("\n{}, seed {},{}: {}", name, seed, describe(program), fault));
      }
    }
    QVERIFY2(faults.empty(), abridged(faults, 5).c_str());
  }

  void guardsCatchFaultyKernels() {
    KernelCase c(0);
    const ValueId zeros = c.input(Tensor(DType::Float32, {5}));
    const Program program = c.builder.finish({c.builder.add(ops::Clamp::relu(), {zeros})});
    const FaultyBackend overruns([](Tensor& output) { std::fill_n(output.data<float>(), output.size() + 1, 0.0F); });
    OPSCOPE_VERIFY_ERROR(check(overruns, c, program, c.inputs), "wrote outside");
    const FaultyBackend stopsShort([](Tensor& /*output*/) {});
    OPSCOPE_VERIFY_ERROR(check(stopsShort, c, program, c.inputs), "output 0");
  }
};

QTEST_APPLESS_MAIN(TestKernels)
#include "tst_kernels.moc"
