// The real packages, which are installed once into the cache folder.
#include <QFile>
#include <QTemporaryDir>
#include <QTest>
#include <algorithm>
#include <numeric>

#include "core/frameworks/onnx/nodes.hpp"
#include "core/frameworks/onnx/runtime/kernel_nodes.hpp"
#include "core/hosts/project_release.hpp"
#include "core/resources/data_paths.hpp"
#include "core/runtime/node_error.hpp"
#include "core/workbench/engine/engine.hpp"
#include "core/workbench/engine/runtimes.hpp"
#include "core/workbench/repair/exporting.hpp"
#include "tests/core/frameworks/onnx/built_graph.hpp"
#include "tests/support/tensors.hpp"

using namespace opscope;
using test::BuiltGraph;

namespace {

/// It throws bare numbers.
constexpr const char* kOldWasm = "ort-wasm@1.20.1";

Tensor floats(const std::vector<float>& values) { return Tensor::of({std::ssize(values)}, values); }

struct Trial {
  Trial(const Graph& graph, const std::vector<std::pair<TensorRef, Tensor>>& fed, const std::vector<TensorRef>& fetches,
        const RunSettings& settings) {
    std::vector<Feed> feeds;
    std::vector<Tensor> inputs;
    for (const auto& [tensor, value] : fed) {
      feeds.push_back({tensor, value.dtype(), value.shape()});
      inputs.push_back(value);
    }
    runner = makeRunner(graph, feeds, fetches, settings);
    result = runner->run(inputs);
  }

  std::unique_ptr<Runner> runner;
  RunResult result;
};

void addBackends() {
  QTest::addColumn<QString>("backend");
  for (const char* backend : {"ort-cpu", "ort-wasm", "ort-webgpu"}) QTest::newRow(backend) << backend;
}

RunSettings fetchSettings() {
  QFETCH(const QString, backend);
  return {.backend = backend.toStdString(), .threads = 1};
}

}  // namespace

class TestRealOrt : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() {
    qputenv("XDG_DATA_HOME", userCachePath("test-data").c_str());
    for (const char* backend : {"ort-cpu", "ort-wasm", kOldWasm}) installRuntime(backend);
  }

  void timesFusedKernelsWithExternalData_data() { addBackends(); }
  void timesFusedKernelsWithExternalData() {
    std::mt19937 random(1);
    BuiltGraph graph;
    const Tensor picture = test::randomFloats(random, {1, 16, 8, 8});
    const TensorRef x = graph.input("x", DType::Float32, picture.shape());
    const TensorRef weights = graph.constant("w", test::randomFloats(random, {16, 16, 3, 3}));
    graph.nodes[weights.node].set(Attribute::ofString(onnx::kExternalFile, "weights.bin"));
    const TensorRef conv = graph.op("conv", "Conv", {x, weights},
                                    {Attribute::ofInts("kernel_shape", {3, 3}), Attribute::ofInts("dilations", {1, 1}),
                                     Attribute::ofInts("strides", {1, 1}), Attribute::ofInts("pads", {0, 0, 0, 0})});
    const TensorRef relu = graph.op("relu", "Relu", {conv});
    const TensorRef y = graph.output(graph.op("y", "Sin", {relu}));
    for (const TensorRef result : {conv, relu, y})
      graph.nodes[result.node].outputs = {{.name = graph.node(result.node).name + " result"}};

    const Trial real(graph, {{x, picture}}, {y}, fetchSettings());
    const Trial ours(graph, {{x, picture}}, {y}, {.backend = "reference"});
    OPSCOPE_VERIFY_CLOSE(real.result.outputs[0], ours.result.outputs[0], 1e-3);
    const std::vector<StepInfo>& steps = real.runner->steps();
    QCOMPARE(std::ranges::count(steps, std::vector{conv.node, relu.node}, &StepInfo::nodes), 1);
    QCOMPARE(std::ranges::count(steps, std::vector{y.node}, &StepInfo::nodes), 1);
    QVERIFY(steps.back().timing.isSampled);
    QVERIFY(std::abs(std::reduce(real.result.stepMs.begin(), real.result.stepMs.end()) - real.result.totalMs) < 1);
  }

  void passesEachTypeAndInnerTensors_data() { addBackends(); }
  void passesEachTypeAndInnerTensors() {
    BuiltGraph graph;
    // Software renderers have no float16 shaders.
    const DType dtype = fetchSettings().backend == "ort-webgpu" ? DType::Float32 : DType::Float16;
    const TensorRef half = graph.input("half", dtype, {2});
    const TensorRef whole = graph.input("whole", DType::Int64, {2});
    const TensorRef doubled = graph.op("doubled", "Add", {half, half});
    const TensorRef squared = graph.output(graph.op("squared", "Mul", {doubled, doubled}));
    const TensorRef negated = graph.output(graph.op("negated", "Neg", {whole}));
    const TensorRef isLess = graph.output(graph.op("less", "Less", {whole, negated}));
    for (const TensorRef result : {doubled, squared}) graph.nodes[result.node].outputs.resize(1);
    const auto halves = [&](float a, float b) { return floats({a, b}).converted(dtype); };
    constexpr int64_t kLarge = (int64_t{1} << 60) + 1;

    const Trial all(graph, {{half, halves(1, 1.5)}, {whole, Tensor::of<int64_t>({2}, {kLarge, -1})}},
                    {squared, negated, isLess}, fetchSettings());
    OPSCOPE_VERIFY_CLOSE(all.result.outputs[0], halves(4, 9));
    QCOMPARE(all.result.outputs[1].integers(), (std::vector<int64_t>{-kLarge, 1}));
    QCOMPARE(all.result.outputs[2].dtype(), DType::Bool);
    QCOMPARE(all.result.outputs[2].integers(), (std::vector<int64_t>{0, 1}));

    const Trial part(graph, {{doubled, halves(3, 4)}}, {squared, doubled, squared}, fetchSettings());
    OPSCOPE_VERIFY_CLOSE(part.result.outputs[0], halves(9, 16));
    OPSCOPE_VERIFY_CLOSE(part.result.outputs[1], halves(3, 4));
    OPSCOPE_VERIFY_CLOSE(part.result.outputs[2], halves(9, 16));
    OPSCOPE_VERIFY_ERROR(Trial(graph, {{doubled, halves(3, 4)}}, {negated}, fetchSettings()), "'whole:0' is needed");
  }

  void judgesNodesThatNothingNeeds() {
    BuiltGraph graph;
    const TensorRef x = graph.input("x", DType::Float64, {1, 1, 1});
    const TensorRef unused = graph.op("unused", "Conv", {x, x});
    const TensorRef y = graph.output(graph.op("y", "Neg", {x}));
    try {
      const Trial trial(graph, {{x, Tensor(DType::Float64, {1, 1, 1})}}, {y}, {.backend = "ort-cpu"});
      QFAIL("it ran");
    } catch (const NodeError& error) {
      QVERIFY2(QString(error.what()).contains("Could not find an implementation for Conv(11)"), error.what());
      QCOMPARE(error.nodes, std::vector{unused.node});
    }
  }

  void judgesRepeatedNames() {
    BuiltGraph built;
    built.output(built.op("twin 2", "Abs", {built.op("twin 1", "Neg", {built.input("x", DType::Float32, {1})})}), "y");
    std::vector<WrittenFile> files = built.dialect->writer()->write(built);
    files[0].bytes.replace(files[0].bytes.find("twin 2"), 6, "twin 1");
    const Graph graph = readBack(files);
    OPSCOPE_VERIFY_ERROR(
        Trial(graph, {{graph.inputs[0].tensor, floats({1})}}, {graph.outputs[0].tensor}, {.backend = "ort-cpu"}),
        "same node name");
  }

  void findsTheTextBehindABareNumber() {
    BuiltGraph graph(13);
    const TensorRef x = graph.input("x", DType::Float32, {1});
    const TensorRef y = graph.output(graph.op("y", "Neg", {x}));
    OPSCOPE_VERIFY_ERROR(Trial(graph, {{x, floats({1})}}, {y}, {.backend = kOldWasm}), "Unsupported model IR version");
    OPSCOPE_VERIFY_ERROR(installRuntime("ort-cpu@1.13.1"), "from release 1.14.0 on");
  }

  void namesWhatWebGpuLeavesToTheCpu() {
    BuiltGraph graph;
    const TensorRef x = graph.input("x", DType::Float64, {2});
    const TensorRef y = graph.output(graph.op("y", "Neg", {x}));
    OPSCOPE_VERIFY_ERROR(
        Trial(graph, {{x, Tensor(DType::Float64, {2})}}, {y}, {.backend = "ort-webgpu", .fallback = false}),
        "leaves 'y' (Neg) to the CPU");
  }

  void givesASumToTheLaterConvolution() {
    BuiltGraph graph;
    const TensorRef x = graph.input("x", DType::Float32, {});
    const TensorRef first = graph.op("first", "Conv", {x});
    const TensorRef second = graph.op("second", "Conv", {x});
    const TensorRef sum = graph.op("sum", "Add", {first, second});
    const auto nodes = onnx::KernelNodes(graph).nodesOf({{{.node = "first"}, "Conv"},
                                                         {{.node = "fused second"}, "FusedConv"},
                                                         {{.node = "sum_token_1"}, "ReorderOutput"}});
    QCOMPARE(nodes, (std::vector<std::vector<NodeId>>{{first.node}, {second.node, sum.node}, {}}));
  }

  void findsAProjectsRelease() {
    const QTemporaryDir folder;
    QFile lock(folder.filePath("pnpm-lock.yaml"));
    QVERIFY(lock.open(QIODevice::WriteOnly));
    lock.write(
        "lockfileVersion: '9.0'\npackages:\n  onnxruntime-node@1.21.0: {}\n"
        "  onnxruntime-web@1.22.0-dev.20250409-89f8206ba4: {}\n  '@other/onnxruntime-web@1.14.0': {}\n");
    lock.close();
    const auto releaseOf = [&](const char* package) {
      return releaseInProject(folder.path().toStdString(), {.packages = {package}}).text();
    };
    QCOMPARE(releaseOf("onnxruntime-node"), "1.21.0");
    QCOMPARE(releaseOf("onnxruntime-web"), "1.22.0");
  }
};

QTEST_GUILESS_MAIN(TestRealOrt)
#include "tst_real_ort.moc"
