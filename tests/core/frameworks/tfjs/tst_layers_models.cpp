// What `check` says of Layers models, held against the real packages, which are installed once into the cache folder.
#include <fmt/core.h>

#include <QDir>
#include <QProcess>
#include <QTemporaryDir>
#include <QTest>
#include <fstream>
#include <set>

#include "core/catalog/catalog.hpp"
#include "core/formats/disk_folder.hpp"
#include "core/formats/npz.hpp"
#include "core/resources/data_paths.hpp"
#include "core/targets/report.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/checking/checking.hpp"
#include "core/workbench/engine/backends.hpp"
#include "core/workbench/engine/engine.hpp"
#include "core/workbench/engine/runtimes.hpp"
#include "tests/support/tensors.hpp"

using namespace opscope;

namespace {

constexpr const char* kCpu = "tfjs-cpu@4.22.0";
constexpr const char* kOldWasm = "tfjs-wasm@3.3.0";

TargetReport reportOn(const std::string& path, const std::string& target) {
  const auto graph = std::make_shared<const Graph>(readModel(path));
  return checkSubject(makeSubject(graph, {}, {}, constantEvaluator()), findTarget(targetFamilies(), target));
}

/// A model of the archive, with the inputs that lie beside it.
struct Case {
  explicit Case(const std::string& path) : graph(readModel(path)), arrays(readFile(path + ".npz")) {
    for (const Endpoint& input : graph.inputs) {
      inputs.push_back(arrays.read(fmt::format("in{}", inputs.size())));
      feeds.push_back({input.tensor, inputs.back().dtype(), inputs.back().shape()});
    }
  }

  /// Empty where the backend gives what the reference gives.
  std::string mismatchOn(const std::string& backend, const std::vector<TensorRef>& fetches) const {
    const std::vector<Tensor> right = makeRunner(graph, feeds, fetches, {.backend = "reference"})->run(inputs).outputs;
    const std::vector<Tensor> real = makeRunner(graph, feeds, fetches, {.backend = backend})->run(inputs).outputs;
    std::string faults;
    for (size_t i = 0; i < right.size(); ++i) faults += test::mismatch(real.at(i), right[i], 1e-4);
    return faults;
  }

  std::vector<TensorRef> outputs() const {
    std::vector<TensorRef> tensors(graph.outputs.size());
    std::ranges::transform(graph.outputs, tensors.begin(), &Endpoint::tensor);
    return tensors;
  }

  Graph graph;
  Npz arrays;
  std::vector<Feed> feeds;
  std::vector<Tensor> inputs;
};

}  // namespace

class TestLayersModels : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;

  std::string pathOf(const QString& name) const { return folder_.filePath(name).toStdString(); }

  /// A model of one layer that has no weights in its file.
  std::string written(const std::string& op, const std::string& options, const char* shapeKey = "batch_input_shape") {
    std::ofstream(pathOf("one.json")) << fmt::format(
        R"({{"modelTopology": {{"keras_version": "2.19.0", "model_config": {{"class_name": "Sequential", "config": {{
        "name": "model", "layers": [{{"class_name": "InputLayer", "config": {{"name": "x", "{}": [null, 5, 4]}}}},
        {{"class_name": "{}", "config": {{"name": "y", {}}}}}]}}}}}}, "weightsManifest": []}})",
        shapeKey, op, options);
    return pathOf("one.json");
  }

 private slots:
  void initTestCase() {
    qputenv("XDG_DATA_HOME", userCachePath("test-data").c_str());
    for (const char* target : {kCpu, kOldWasm}) installRuntime(target);
    const QString archive = qEnvironmentVariable("OPSCOPE_SOURCE_DIR", ".") + "/tests/data/keras_layers.tar.xz";
    QCOMPARE(QProcess::execute("tar", {"xf", archive, "-C", folder_.path()}), 0);
  }

  void verdictsHoldOnTheRealBackend_data() {
    QTest::addColumn<QString>("target");
    for (const char* target : {kCpu, kOldWasm}) QTest::newRow(target) << target;
  }

  void verdictsHoldOnTheRealBackend() {
    QFETCH(QString, target);
    const std::string name = target.toStdString();
    const Case first(pathOf("tfjs-many_of_a_kind.json"));
    const auto keepsTheHost = makeRunner(first.graph, first.feeds, first.outputs(), {.backend = name});
    std::vector<std::string> faults;
    std::map<Verdict, int> counts;
    for (const QString& file : QDir(folder_.path()).entryList({"tfjs-*.json"})) {
      const Verdict verdict = reportOn(pathOf(file), name).verdict;
      ++counts[verdict];
      const Case model(pathOf(file));
      std::string mismatch;
      const std::string error = test::errorOf([&] { mismatch = model.mismatchOn(name, model.outputs()); });
      const bool isRight = error.empty() && mismatch.empty();
      if ((verdict == Verdict::Runs && !isRight) || (verdict == Verdict::Fails && error.empty()))
        faults.push_back(fmt::format("{} {}: {}{}", file.toStdString(), nameOf(verdict), error, mismatch));
    }
    for (const auto& [verdict, count] : counts) qInfo("%s: %d", std::string(nameOf(verdict)).c_str(), count);
    QVERIFY2(faults.empty(), joined(faults, "\n").c_str());
    QVERIFY(counts[Verdict::Runs] > 2 * counts[Verdict::Unknown]);
  }

  void givesInnerTensorsAndTimesOfSharedAndNestedLayers() {
    const Case model(pathOf("tfjs-nested_and_shared.json"));
    std::vector<TensorRef> all;
    std::set<NodeId> untimed;
    for (NodeId id = 0; id < std::ssize(model.graph.nodes); ++id) {
      all.push_back({id});
      if (!model.graph.node(id).inputs.empty()) untimed.insert(id);
    }
    const std::string mismatch = model.mismatchOn(kCpu, all);
    QVERIFY2(mismatch.empty(), mismatch.c_str());
    const auto runner = makeRunner(model.graph, model.feeds, model.outputs(), {.backend = kCpu});
    runner->run(model.inputs);
    for (const StepInfo& step : runner->steps()) {
      for (const NodeId id : step.nodes) untimed.erase(id);
    }
    QVERIFY(untimed.empty());
  }

  void namesWhatStandsInTheWay_data() {
    QTest::addColumn<QString>("op");
    QTest::addColumn<QString>("options");
    QTest::addColumn<QString>("target");
    QTest::addColumn<QString>("verdict");
    QTest::addColumn<QString>("reason");
    const auto row = [](const char* op, const char* options, const char* verdict, const char* reason,
                        const char* target = kCpu) {
      QTest::newRow(reason) << op << options << target << verdict << reason;
    };
    row("Lambda", R"("function": "")", "fails", "no layer Lambda");
    row("Activation", R"("activation": "mish")", "fails", "It arrives in 3.", kOldWasm);
    row("GRU", R"("units": 2, "reset_after": true)", "fails", "reset_after");
    row("Conv1D", R"("filters": 2, "kernel_size": [2], "padding": "causal")", "fails", "CAUSAL");
    row("Dense", R"("units": 2, "kernel_regularizer": {"class_name": "L2"})", "fails", "no regularizer L2");
    row("Softmax", R"("axis": 1)", "fails", "axis=inner");
    row("ReLU", R"("negative_slope": 0.5)", "suspect", "negative_slope");
    row("ELU", R"("alpha": 1.0)", "fails", "no kernel Elu", kOldWasm);
    row("Flatten", R"("novelty": 3)", "unknown", "novelty");
  }

  void namesWhatStandsInTheWay() {
    QFETCH(QString, op);
    QFETCH(QString, options);
    QFETCH(QString, target);
    QFETCH(QString, verdict);
    QFETCH(QString, reason);
    const TargetReport report = reportOn(written(op.toStdString(), options.toStdString()), target.toStdString());
    QCOMPARE(std::string(nameOf(report.verdict)), verdict.toStdString());
    QVERIFY2(QString::fromStdString(report.findings.at(0).reason).contains(reason), report.findings[0].reason.c_str());
  }

  void doesNotClearALayerThatNeedsWhatAReshapeLeavesOpen() {
    const auto verdictOf = [&](const char* sizes, const char* next) {
      const std::string twoLayers =
          fmt::format(R"("target_shape": {}}}}}, {{"class_name": "{}", "config": {{"name": "z")", sizes, next);
      return reportOn(written("Reshape", twoLayers), kCpu).verdict;
    };
    QCOMPARE(verdictOf("[10, 2]", "Flatten"), Verdict::Runs);
    QCOMPARE(verdictOf("[-1, 2]", "Flatten"), Verdict::Unknown);
    QCOMPARE(verdictOf("[2, -1]", "ReLU"), Verdict::Runs);
  }

  void sendsKeras3AndPythonFilesToFix() {
    const std::string keras3 = written("Flatten", R"("dtype": "float32")", "batch_shape");
    for (const std::string& path : {keras3, pathOf("keras-Activation-0.h5"), pathOf("keras-Activation-1.keras")}) {
      const Finding finding = reportOn(path, kCpu).findings.at(0);
      QCOMPARE(finding.kind, FindingKind::UnsupportedFormat);
      QCOMPARE(finding.remedies.at(0).kind, Remedy::Kind::Fix);
    }
    QVERIFY(reportOn(keras3, kCpu).findings[0].reason.find("batchInputShape") != std::string::npos);
  }

  void aProjectWithoutTheLayersPackageLacksOnlyThat() {
    for (const QString package : {"core", "converter", "backend-cpu"}) {
      const QString place = "app/node_modules/@tensorflow/tfjs-" + package;
      QVERIFY(QDir(folder_.path()).mkpath(place));
      std::ofstream(pathOf(place + "/package.json")) << "{}";
    }
    const std::string backend = "tfjs-cpu@" + pathOf("app");
    const Graph graph = readModel(pathOf("tfjs-many_of_a_kind.json"));
    QVERIFY(!whyUnavailable(backend));
    QVERIFY(whyUnavailable(backend, &graph).value_or(Obstacle()).reason.find("tfjs-layers") != std::string::npos);
  }
};

QTEST_GUILESS_MAIN(TestLayersModels)
#include "tst_layers_models.moc"
