// The real package, which is installed once into the cache folder.
#include <QFile>
#include <QTest>
#include <algorithm>

#include "core/catalog/catalog.hpp"
#include "core/frameworks/tflite/formats/extras.hpp"
#include "core/frameworks/tflite/formats/kept_file.hpp"
#include "core/resources/data_paths.hpp"
#include "core/tensor/error.hpp"
#include "core/workbench/checking/checking.hpp"
#include "core/workbench/compare/comparing.hpp"
#include "core/workbench/engine/runtimes.hpp"
#include "core/workbench/tracking/pipeline_run.hpp"

using namespace opscope;

namespace {

std::shared_ptr<const Graph> fixture(const std::string& name) {
  return std::make_shared<const Graph>(
      readModel(qgetenv("OPSCOPE_SOURCE_DIR").toStdString() + "/tests/data/tflite_ops/" + name + ".tflite"));
}

/// The first node of this op in the main graph.
TensorRef resultOf(const Graph& graph, const std::string& op) {
  return {static_cast<NodeId>(std::ranges::find(graph.nodes, op, &Node::op) - graph.nodes.begin())};
}

QString refusalOf(const Graph& graph, const std::vector<Feed>& feeds, const std::vector<TensorRef>& fetches) {
  try {
    makeRunner(graph, feeds, fetches, {.backend = "litert-wasm"});
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

}  // namespace

class TestRealLitert : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() {
    qputenv("XDG_DATA_HOME", userCachePath("test-data").c_str());
    installRuntime("litert-wasm");
  }

  void feedsAndFetchesInnerTensors_data() {
    QTest::addColumn<QString>("backend");
    QTest::addColumn<int>("threads");
    QTest::newRow("wasm") << "litert-wasm" << 1;
    QTest::newRow("threads") << "litert-wasm" << 2;
    QTest::newRow("webgpu") << "litert-webgpu" << 1;
  }
  void feedsAndFetchesInnerTensors() {
    QFETCH(QString, backend);
    QFETCH(int, threads);
    Graph graph = readModel(dataPath("models/hand_landmark_lite.tflite"));
    const TensorRef sum = resultOf(graph, "ADD");
    std::vector<Feed> feeds;
    for (const TensorRef operand : graph.node(sum.node).inputs)
      feeds.push_back({operand, DType::Float32, graph.node(operand.node).outputs[0].shape.value_or(Shape{})});
    const auto runner =
        makeRunner(graph, feeds, {sum, feeds[0].tensor, sum}, {.backend = backend.toStdString(), .threads = threads});
    graph = {};
    const Tensor input = patternTensor(DType::Float32, feeds[0].shape);
    const RunResult& result = runner->run(std::vector{input, input});
    QCOMPARE(result.outputs[0].shape(), input.shape());
    for (const int64_t i : {int64_t{1}, input.size() - 1}) {
      QCOMPARE(result.outputs[0].numberAt(i), 2 * input.numberAt(i));
      QCOMPARE(result.outputs[1].numberAt(i), input.numberAt(i));
      QCOMPARE(result.outputs[2].numberAt(i), 2 * input.numberAt(i));
    }
    const StepInfo& step = runner->steps().back();
    QCOMPARE(step.nodes, std::vector{sum.node});
    QVERIFY(step.timing.isTotalOnly);
    QCOMPARE(step.timing.renderer.empty(), backend == "litert-wasm");
    QVERIFY(step.fallbackReason.empty());
  }

  void comparesWhatItCanPass() {
    const auto graph = fixture("curves_int8");
    const Comparison comparison = compareRuns({graph, {.backend = "reference"}}, {graph, {.backend = "litert-wasm"}},
                                              bindRequest(*graph, {}), 0.02);
    QVERIFY(comparison.tensors.size() >= graph->outputs.size());
    QVERIFY(!comparison.firstWrong);
    QVERIFY(QString::fromStdString(comparison.notes.at(0)).contains("inner tensors"));
  }

  void refusesOtherTypesAndShapes() {
    const auto graph = fixture("curves_int8");
    BoundRequest request = bindRequest(*graph, {});
    QVERIFY(refusalOf(*graph, request.feeds, {resultOf(*graph, "QUANTIZE")}).contains("is int8"));
    request.feeds[0].shape.push_back(2);
    QVERIFY(refusalOf(*graph, request.feeds, request.fetches).contains("cannot resize"));
    // This file stores no shapes for its results, so LiteRT.js would give one number for each.
    const auto unshaped = fixture("elementwise_float32");
    request = bindRequest(*unshaped, {});
    QVERIFY(refusalOf(*unshaped, request.feeds, request.fetches).contains("the shape in the file"));
  }

  void targetsSayOnlyWhatWasSeen() {
    const auto verdict = [](const std::shared_ptr<const Graph>& graph, const char* target) {
      return checkAgainst(subjectOfModel("model", graph), findTarget(targetFamilies(), target)).verdict;
    };
    auto palm = std::make_shared<Graph>(readModel(dataPath("models/palm_detection_lite.tflite")));
    for (const char* target : {"litert-wasm", "litert-webgpu@2.5.3"}) {
      QCOMPARE(verdict(palm, target), Verdict::Runs);
      QCOMPARE(verdict(fixture("recurrent_float32"), target), Verdict::Fails);
    }
    palm->nodes[resultOf(*palm, "PRELU").node].version = 99;
    QCOMPARE(verdict(palm, "litert-wasm"), Verdict::Unknown);
  }

  void keepsTheFileWithoutCopying() {
    const std::string path = dataPath("models/hand_landmark_lite.tflite");
    Graph graph = readModel(path);
    QFile file(QString::fromStdString(path));
    QVERIFY(file.open(QIODevice::ReadOnly));
    const QByteArray bytes = file.readAll();
    QVERIFY(std::ranges::equal(tflite::keptFile(graph), std::as_bytes(std::span(bytes))));
    QVERIFY(tflite::afterFirstPacked(graph.unparsed).size() < 100);
    graph.nodes.clear();
    QVERIFY_THROWS_EXCEPTION(Error, tflite::keptFile(graph));
  }

  void leavesImageOpsToOurBackends() {
    size_t hands = 0;
    int framesLeft = 10;
    trackSource("mediapipe-lite", {.source = "demo"}, {.run = {.backend = "litert-wasm"}},
                [&](const TrackedFrame& frame) {
                  hands = frame.hands.size();
                  return hands == 0 && --framesLeft > 0;
                });
    QCOMPARE(hands, 1);
  }
};

QTEST_GUILESS_MAIN(TestRealLitert)
#include "tst_real_litert.moc"
