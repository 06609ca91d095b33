// Chains, blocks and passes against the reference. Single ops are in tst_kernels.cpp.
#include <hwy/targets.h>

#include <QTest>
#include <set>

#include "core/backends/reference/reference_backend.hpp"
#include "core/backends/simd/simd_backend.hpp"
#include "core/program/builder.hpp"
#include "core/program/ops/convolution.hpp"
#include "core/program/ops/elementwise.hpp"
#include "core/program/ops/movement.hpp"
#include "core/program/ops/reduction.hpp"
#include "core/runtime/executor.hpp"
#include "core/tensor/error.hpp"
#include "tests/support/tensors.hpp"

using namespace opscope;
using ops::BinaryKind;

namespace {

constexpr double kTolerance = 2e-5;

/// A program with seeded random weights, in which each op is a node of its own.
class Net {
 public:
  explicit Net(int seed) : random_(seed) {}

  int64_t pick(int64_t low, int64_t high) { return test::randomInt(random_, low, high); }
  Shape shape(ValueId x) const { return *builder_.fact(x).shape; }
  int64_t channels(ValueId x) const { return shape(x).back(); }
  ValueId ints(const std::vector<int64_t>& values) { return builder_.ints(values); }
  ValueId floats(const Shape& shape, float bound = 1) {
    return builder_.constant(test::randomFloats(random_, shape, -bound, bound));
  }

  ValueId zeros(const Shape& shape) { return builder_.constant(Tensor(DType::Float32, shape)); }

  ValueId input(const Shape& shape) {
    inputs_.push_back(test::randomFloats(random_, shape));
    return builder_.input(DType::Float32, shape);
  }

  template <typename T>
  ValueId add(T operation, std::vector<ValueId> inputs) {
    builder_.setOrigin({nodes_++}, "op");
    return builder_.add(std::move(operation), std::move(inputs));
  }

  ValueId binary(BinaryKind kind, ValueId a, ValueId b) { return add(ops::Binary(kind), {a, b}); }

  ValueId conv(ValueId x, int64_t outputs, int64_t size = 1, const ops::Window& window = {}, int64_t groups = 1) {
    const int64_t depth = channels(x) / groups;
    const ValueId weights = floats({size, size, depth, outputs}, 1.5F / (size * std::sqrt(static_cast<float>(depth))));
    return add(ops::Conv2D(window), {x, weights, floats({outputs})});
  }

  /// The filters of the first `dead` even channels are zero.
  ValueId depthwise(ValueId x, int64_t size, const ops::Window& window, int64_t multiplier = 1, int64_t dead = 0) {
    Tensor filters = test::randomFloats(random_, {size, size, channels(x), multiplier}, -1.0F / size, 1.0F / size);
    for (int64_t i = 0; i < filters.size(); ++i) {
      if (i % channels(x) % 2 == 0 && i % channels(x) / 2 < dead) filters.data<float>()[i] = 0;
    }
    return add(ops::DepthwiseConv2D(window), {x, builder_.constant(filters), floats({channels(x) * multiplier})});
  }

  ValueId pad(ValueId x, const std::vector<int64_t>& margins) {
    return add(ops::Pad(), {x, builder_.constant(Tensor::ofInts(margins).reshaped({4, 2}))});
  }

  ValueId clamp(ValueId x) { return add(ops::Clamp(-0.25F, 0.75F), {x}); }

  ValueId anyActivation(ValueId x) {
    switch (pick(0, 6)) {
      case 0: return x;
      case 1: return clamp(x);
      case 2: return binary(BinaryKind::Prelu, x, floats({channels(x)}));
      case 3: return add(ops::Unary(ops::UnaryKind::LeakyRelu, 0.2F), {x});
      case 4: return add(ops::Unary(ops::UnaryKind::HardSwish), {x});
      case 5: return add(ops::Unary(ops::UnaryKind::Sigmoid), {x});
      default: return binary(BinaryKind::Mul, x, add(ops::Unary(ops::UnaryKind::Sigmoid), {x}));
    }
  }

  ValueId maybeResidual(ValueId x) { return pick(0, 1) == 0 ? x : binary(BinaryKind::Add, input(shape(x)), x); }

  ops::Window anyWindow() {
    const int64_t stride = pick(1, 2);
    const int64_t dilation = stride == 1 && pick(0, 3) == 0 ? 2 : 1;
    if (pick(0, 2) > 0) return {ops::Padding::Same, {stride, dilation}, {stride, dilation}};
    return {ops::Padding::Explicit, {pick(1, 3), 1, pick(2, 6), pick(2, 6)}, {pick(1, 3), 1, pick(2, 6), pick(2, 6)}};
  }

  /// Runs it on each instruction set and 1 to 3 threads, and says what is wrong, if anything.
  std::string fault(std::vector<ValueId> outputs, size_t mostSteps) {
    program_ = builder_.finish(std::move(outputs));
    const auto reference = makeExecutor(program_, {{&referenceBackend()}});
    const std::vector<Tensor> expected = reference->run(inputs_).outputs;
    for (const simd::InstructionSet set : simd::availableInstructionSets()) {
      for (int threads = 1; threads <= 3; ++threads) {
        const std::string found = faultOf(*makeExecutor(program_, {{&simdBackend(set)}, threads}), expected, mostSteps);
        if (!found.empty()) return fmt::format("{}, {} threads: {}", simd::instructionSetName(set), threads, found);
      }
    }
    return {};
  }

  std::string lastKernel() const { return makeExecutor(program_, {{&simdBackend()}})->steps().back().kernel; }

  /// The shape of the first op's output after the passes.
  Shape firstShapeOnceOptimized() {
    simdBackend().optimize(program_, {});
    return *program_.values[program_.ops[0].outputs[0]].shape;
  }

 private:
  std::string faultOf(Runner& runner, const std::vector<Tensor>& expected, size_t mostSteps) const {
    runner.run(inputs_);  // leaves old content in the scratch memory and the outputs
    const RunResult& result = runner.run(inputs_);
    for (size_t i = 0; i < expected.size(); ++i) {
      std::string difference = test::mismatch(result.outputs[i], expected[i], kTolerance);
      if (!difference.empty()) return runner.steps()[0].kernel + ": " + difference;
    }
    std::set<int32_t> covered;
    for (const StepInfo& step : runner.steps()) covered.insert(step.nodes.begin(), step.nodes.end());
    if (std::ssize(covered) != nodes_) return "a node belongs to no step";
    return runner.steps().size() <= mostSteps ? "" : fmt::format("{} steps", runner.steps().size());
  }

  std::mt19937 random_;
  ProgramBuilder builder_;
  Program program_;
  std::vector<Tensor> inputs_;
  int32_t nodes_ = 0;
};

/// Checks the nets that `describe` makes from a run of seeds. It returns their outputs.
void checkNets(int seeds, size_t mostSteps, const std::function<std::vector<ValueId>(Net&)>& describe) {
  for (int seed = 0; seed < seeds; ++seed) {
    Net net(seed);
    const std::string fault = net.fault(describe(net), mostSteps);
    QVERIFY2(fault.empty(), fmt::format("seed {}, {}", seed, fault).c_str());
  }
}

constexpr ops::Window kSame{ops::Padding::Same};

}  // namespace

class TestSimd : public QObject {
  Q_OBJECT

 private slots:
  void fusesConvolutionsWithTheirEpilogues() {
    checkNets(40, 1, [](Net& net) {
      const int64_t groups = net.pick(0, 3) == 0 ? 3 : 1;
      ValueId x =
          net.input({net.pick(1, 2), net.pick(1, 14), net.pick(1, 55), groups * net.pick(groups == 1 ? 1 : 2, 7)});
      x = net.conv(x, groups * net.pick(1, 90 / groups), net.pick(1, 3), net.anyWindow(), groups);
      return std::vector{net.anyActivation(net.maybeResidual(x))};
    });
  }

  void convolvesWideLayersByWinogradsMethod() {
    checkNets(24, 1, [](Net& net) {
      const int64_t side = net.pick(0, 1) == 0 ? 12 : 30;
      const ValueId x = net.input({net.pick(1, 2), net.pick(6, side), net.pick(6, side), net.pick(12, 35)});
      const ops::Window window{
          ops::Padding::Explicit, {1, 1, net.pick(0, 2), net.pick(0, 2)}, {1, 1, net.pick(0, 2), net.pick(0, 2)}};
      return std::vector{net.anyActivation(net.maybeResidual(net.conv(x, net.pick(12, 35), 3, window)))};
    });
  }

  void fusesMatMulWithItsEpilogue() {
    checkNets(20, 1, [](Net& net) {
      const int64_t depth = net.pick(1, 70);
      const int64_t columns = net.pick(1, 200);
      ValueId x = net.input({net.pick(1, 3), net.pick(1, 40), depth});
      x = net.add(ops::MatMul(false, true), {x, net.floats({columns, depth}, 0.2F)});
      return std::vector{net.anyActivation(net.maybeResidual(net.binary(BinaryKind::Add, x, net.floats({columns}))))};
    });
  }

  void fusesDepthwiseWithItsProjection() {
    checkNets(40, 1, [](Net& net) {
      ValueId x = net.input({net.pick(1, 2), net.pick(1, 40), net.pick(1, 33), net.pick(1, 37)});
      x = net.anyActivation(net.depthwise(x, net.pick(2, 5), net.anyWindow(), net.pick(0, 3) == 0 ? 2 : 1));
      if (net.pick(0, 2) > 0) x = net.anyActivation(net.maybeResidual(net.conv(x, net.pick(1, 50))));
      return std::vector{x};
    });
  }

  void takesGroupsOfOneChannelAsDepthwise() {
    checkNets(6, 1, [](Net& net) {
      const ValueId x = net.input({1, net.pick(1, 20), net.pick(1, 20), net.pick(2, 37)});
      // Only a depthwise convolution shares its step with the projection after it.
      return std::vector{net.conv(net.conv(x, net.channels(x) * net.pick(1, 2), 7, kSame, net.channels(x)), 9)};
    });
  }

  void runsLargeBlocksInBands() {
    checkNets(30, 1, [](Net& net) {
      ValueId x = net.input({net.pick(1, 2), net.pick(21, 45), net.pick(21, 55), net.pick(1, 5)});
      x = net.pick(0, 1) == 0 ? net.conv(x, net.pick(1, 85)) : net.conv(x, net.pick(1, 35), 3, net.anyWindow());
      x = net.anyActivation(net.depthwise(net.anyActivation(x), 2 * net.pick(0, 2) + 1, net.anyWindow()));
      if (net.pick(0, 2) > 0) x = net.anyActivation(net.maybeResidual(net.conv(x, net.pick(1, 19))));
      return std::vector{x};
    });
  }

  void runsSmallBlocksInSlabs() {
    checkNets(30, 2, [](Net& net) {
      ValueId x = net.input({net.pick(1, 2), net.pick(1, 15), net.pick(1, 15), net.pick(1, 19)});
      x = net.anyActivation(net.conv(x, net.pick(1, 420)));
      x = net.anyActivation(net.depthwise(x, net.pick(3, 5), net.anyWindow()));
      if (net.pick(0, 2) > 0) x = net.anyActivation(net.maybeResidual(net.conv(x, net.pick(1, 40))));
      return std::vector{x};
    });
  }

  void keepsValuesThatOthersRead() {
    checkNets(3, 4, [](Net& net) {
      const ValueId wide = net.conv(net.input({1, 9, 7, 5}), 21);
      const ValueId scaled = net.binary(BinaryKind::Mul, wide, net.floats({21}));
      const ValueId filtered = net.depthwise(scaled, 3, kSame, 1, 4);
      return std::vector{wide, filtered, net.conv(filtered, 6)};
    });
  }

  void foldsPaddingScaleAndShiftIntoConvolutions() {
    checkNets(12, 1, [](Net& net) {
      ValueId x = net.input({1, net.pick(3, 12), net.pick(3, 30), net.pick(1, 9)});
      x = net.pad(x, {0, 0, net.pick(0, 2), net.pick(0, 2), net.pick(0, 2), net.pick(0, 2), 0, 0});
      x = net.pick(0, 1) == 0 ? net.conv(x, 11, 3, net.anyWindow()) : net.depthwise(x, 3, net.anyWindow(), 2);
      x = net.binary(BinaryKind::Sub, x, net.floats({net.channels(x)}));
      x = net.binary(BinaryKind::Mul, net.floats({1, 1, 1, net.channels(x)}), x);
      return std::vector{net.clamp(net.binary(BinaryKind::Add, x, net.floats({})))};
    });
  }

  void dropsTheChannelPadBeforeAnAdd() {
    checkNets(12, 1, [](Net& net) {
      const ValueId x = net.input({2, 5, 7, net.pick(1, 70)});
      const ValueId padded = net.pad(x, {0, 0, 0, 0, 0, 0, 0, net.pick(1, 40)});
      const ValueId other = net.pick(0, 2) > 0 ? net.conv(x, net.channels(padded)) : net.input(net.shape(padded));
      return std::vector{net.binary(BinaryKind::Add, padded, other)};
    });
  }

  void removesDeadChannelsBeforeAProjection() {
    Net net(1);
    const ValueId x = net.clamp(net.depthwise(net.clamp(net.conv(net.input({1, 9, 7, 5}), 37)), 3, kSame, 1, 10));
    QCOMPARE(net.fault({net.conv(x, 7), net.conv(x, 3)}, 3).c_str(), "");
    QCOMPARE(net.firstShapeOnceOptimized(), (Shape{1, 9, 7, 27}));
  }

  void removesDeadChannelsThroughAMean() {
    Net net(2);
    ValueId x = net.clamp(net.depthwise(net.conv(net.input({2, 5, 5, 4}), 23), 3, kSame, 1, 6));
    x = net.add(ops::Reduce(ops::ReduceKind::Mean, false), {x, net.ints({1, 2})});
    const ValueId plain = net.add(ops::MatMul(), {x, net.floats({23, 5})});
    const ValueId transposed = net.add(ops::MatMul(false, true), {x, net.floats({3, 23})});
    QCOMPARE(net.fault({plain, transposed}, 4).c_str(), "");
    QCOMPARE(net.firstShapeOnceOptimized(), (Shape{2, 5, 5, 17}));
  }

  void keepsDeadChannelsWherePaddingWouldSeeThem() {
    Net net(3);
    const ValueId x = net.depthwise(net.conv(net.input({1, 6, 6, 3}), 12), 3, kSame, 1, 4);
    QCOMPARE(net.fault({net.conv(x, 5, 3, kSame)}, 2).c_str(), "");
    QCOMPARE(net.firstShapeOnceOptimized(), (Shape{1, 6, 6, 12}));
  }

  void readsALargeModelsWeightsInPlace() {
    for (const int64_t rows : {1, 7}) {
      for (const bool isTransposed : {false, true}) {
        Net net(4);
        const ValueId weights = net.floats(isTransposed ? Shape{700, 803} : Shape{803, 700}, 0.03F);
        // Nothing touches these pages, so they cost no memory.
        const ValueId ballast = net.add(ops::Slice(), {net.zeros({150'000'000}), net.ints({0}), net.ints({1})});
        const ValueId product = net.add(ops::MatMul(false, isTransposed), {net.input({rows, 803}), weights});
        QCOMPARE(net.fault({product, ballast}, 2).c_str(), "");
        QCOMPARE(net.lastKernel(), "matmul in place");
      }
    }
  }

  void offersTheInstructionSetsThatHighwayFinds() {
    using enum simd::InstructionSet;
    const std::vector<simd::InstructionSet> offered = simd::availableInstructionSets();
    for (const auto& [set, target] : {std::pair{Sse4, HWY_SSE4}, {Avx2, HWY_AVX2}, {Avx512, HWY_AVX3}}) {
      QCOMPARE(std::ranges::count(offered, set) == 1, (hwy::SupportedTargets() & target) != 0);
    }
  }

  void findsInstructionSetsByName() {
    for (const simd::InstructionSet set : simd::availableInstructionSets()) {
      QCOMPARE(simd::instructionSetNamed(simd::instructionSetName(set)), set);
    }
    QCOMPARE(simd::instructionSetNamed("PORTABLE"), simd::InstructionSet::Portable);
    OPSCOPE_VERIFY_ERROR(simd::instructionSetNamed("mmx"), "OPSCOPE_SIMD");
  }
};

QTEST_APPLESS_MAIN(TestSimd)
#include "tst_simd.moc"
