#include <QTest>
#include <algorithm>

#include "core/catalog/catalog.hpp"
#include "core/frameworks/tensorflow/dialect.hpp"
#include "core/frameworks/tflite/dialect.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/checking/checking.hpp"

using namespace opscope;

namespace {

Graph sample(const char* file) {
  return readModel((qEnvironmentVariable("OPSCOPE_SOURCE_DIR", ".") + "/tests/data/" + file).toStdString());
}

TargetReport check(const Graph& graph, std::string_view target, const RunRequest& request = {}) {
  return checkAgainst(subjectOfModel("model", std::make_shared<const Graph>(graph), request),
                      findTarget(targetFamilies(), target));
}

/// Its kind is Unverified, and its op empty, where there is none.
Finding findingOn(const TargetReport& report, const std::string& op) {
  const auto found = std::ranges::find(report.findings, op, &Finding::op);
  return found == report.findings.end() ? Finding{.kind = FindingKind::Unverified} : *found;
}

bool mentions(const std::vector<std::string>& texts, std::string_view words) {
  return joined(texts).find(words) != std::string::npos;
}

Graph withInput(const Dialect* dialect, DType dtype = DType::Float32) {
  Graph graph{.dialect = dialect, .fileType = dialect == &tfliteDialect() ? &kTfliteFile : &kGraphDefFile};
  graph.inputs = {{{graph.add(makePlaceholder("input", dtype, Shape{1, 4, 4, 2})), 0}}};
  return graph;
}

/// Adds a node, which becomes the only output.
TensorRef append(Graph& graph, Node node) {
  if (node.name.empty()) node.name = "n" + std::to_string(graph.nodes.size());
  if (node.inputs.empty()) node.inputs = {{static_cast<NodeId>(graph.nodes.size()) - 1, 0}};
  if (graph.dialect == &tfliteDialect()) node.outputs = {{.name = node.name, .dtype = DType::Float32}};
  const TensorRef output{graph.add(std::move(node)), 0};
  graph.outputs = {{output}};
  return output;
}

Graph oneOp(const Dialect* dialect, Node node) {
  Graph graph = withInput(dialect);
  append(graph, std::move(node));
  return graph;
}

}  // namespace

class OtherRuntimesTest : public QObject {
  Q_OBJECT

 private slots:
  void perChannelDenseNeedsANewerRuntime() {
    const Graph graph = sample("tflite_ops/sums_dynamic.tflite");
    const Finding finding = findingOn(check(graph, "tflite@2.16.1"), "FULLY_CONNECTED");
    QCOMPARE(finding.kind, FindingKind::OpVersion);
    QCOMPARE(finding.fixedIn, Release::parse("2.17.0"));
    QVERIFY(mentions(textsOf(finding.remedies), "without per-channel dense weights"));
    QVERIFY(mentions(textsOf(finding.remedies), "Never lower the version"));
    QCOMPARE(check(graph, "tflite@2.17.0").verdict, Verdict::Runs);
  }

  void versionsBeyondTheFactsAreNeverSaidToRun() {
    const Graph graph = oneOp(&tfliteDialect(), {.op = "RELU", .version = 40});
    QCOMPARE(check(graph, "tflite@2.19.0").verdict, Verdict::Fails);
    QCOMPARE(check(graph, "tflite").verdict, Verdict::Unknown);
  }

  void customAndFlexOpsSayWhatToLink() {
    const auto findingOfCustom = [](const std::string& op) {
      return findingOn(check(oneOp(&tfliteDialect(), {.op = op, .isCustom = true}), "tflite"), op);
    };
    QVERIFY(mentions({findingOfCustom("FlexErf").remedies.at(0).text}, "select-tf-ops"));
    QVERIFY(mentions({findingOfCustom("FlexMadeUp").reason}, "not on that delegate's list"));
    QVERIFY(mentions(textsOf(findingOfCustom("MadeUp").remedies), "AddCustom"));
    QCOMPARE(check(sample("tflite_ops/detection_float32.tflite"), "tflite").verdict, Verdict::Runs);
  }

  void theGpuDelegateLeavesOps_data() {
    QTest::addColumn<QString>("op");
    QTest::addColumn<int>("version");
    QTest::addColumn<DType>("dtype");
    QTest::addColumn<int>("rank");
    QTest::addColumn<QString>("words");
    QTest::newRow("without a parser") << "CEIL" << 1 << DType::Float32 << 4 << "CEIL at all";
    QTest::newRow("too new") << "RELU" << 3 << DType::Float32 << 4 << "beyond version 2";
    QTest::newRow("of integers") << "ABS" << 1 << DType::Int32 << 4 << "on int32";
    QTest::newRow("with a result of rank 5") << "RESHAPE" << 1 << DType::Float32 << 5 << "rank 5";
  }

  void theGpuDelegateLeavesOps() {
    QFETCH(const QString, op);
    QFETCH(const int, version);
    QFETCH(const DType, dtype);
    QFETCH(const int, rank);
    QFETCH(const QString, words);
    Graph graph = withInput(&tfliteDialect(), dtype);
    append(graph, {.op = op.toStdString(), .version = version});
    graph.nodes.back().outputs[0].shape = Shape(rank, -1);
    const std::vector<Finding> findings = check(graph, "tflite-gpu").findings;
    const auto left = std::ranges::find(findings, FindingKind::NotDelegated, &Finding::kind);
    QVERIFY(left != findings.end());
    QVERIFY(mentions({left->reason}, words.toStdString()));
  }

  void aDynamicTensorRefusesTheGpuDelegate() {
    Graph graph = withInput(&tfliteDialect(), DType::Bool);
    append(graph, {.op = "WHERE"});
    graph.nodes.back().outputs[0].dtype = DType::Int64;
    const TargetReport report = check(graph, "tflite-gpu");
    QCOMPARE(report.verdict, Verdict::Fails);
    QVERIFY(mentions({report.findings.at(0).reason}, "static-sized"));
    QCOMPARE(check(graph, "tflite-xnnpack").verdict, Verdict::Runs);
  }

  void aDecodingTailFallsToTheCpuAndGetsACut() {
    Graph graph = withInput(&tfliteDialect());
    append(graph, {.op = "RELU"});
    append(graph, {.op = "TANH"});
    const TensorRef heatmap = append(graph, {.name = "heatmap", .op = "LOGISTIC"});
    const TensorRef decoded = append(graph, {.op = "ZEROS_LIKE"});
    const TensorRef offsets = append(graph, {.name = "offsets", .op = "ABS", .inputs = {heatmap}});
    append(graph, {.op = "ADD", .inputs = {decoded, offsets}});

    const TargetReport report = check(graph, "tflite-gpu");
    QCOMPARE(report.verdict, Verdict::Runs);
    QCOMPARE(report.findings.size(), 1U);
    QCOMPARE(findingOn(report, "ZEROS_LIKE").kind, FindingKind::NotDelegated);
    QVERIFY(mentions(report.notes, "at most 5 of 6 ops. Partitions, in order: delegate 4, CPU 1, delegate 1."));
    QVERIFY(mentions(report.notes, "only its largest partition, with 4 of the ops"));
    QVERIFY(mentions(report.notes, "The outputs are then: heatmap, offsets."));
    QVERIFY(mentions(report.notes, "cannot prove support"));
    QVERIFY(!mentions(check(graph, "tflite-xnnpack").notes, "only its largest"));
  }

  void theCutFollowsTheLayersThoughTheTailIsLonger() {
    Graph graph = sample("saved/tflite/float32.tflite");
    const std::string scores = tensorName(graph, graph.outputs.at(0).tensor);
    append(graph, {.op = "ZEROS_LIKE", .inputs = {graph.outputs[0].tensor}});
    for (int count = 0; count < 50; ++count) append(graph, {.op = "ABS"});
    const TargetReport report = check(graph, "tflite-gpu");
    QVERIFY(mentions(report.notes, "has 51 of the ops"));
    QVERIFY(mentions(report.notes, "The outputs are then: " + scores + "."));
  }

  void aDelegateRefusesAnOpForItsType() {
    Graph graph = withInput(&tfliteDialect(), DType::UInt8);
    append(graph, {.op = "CAST"});
    QVERIFY(mentions({findingOn(check(graph, "tflite-gpu"), "CAST").reason}, "on uint8"));
    QVERIFY(check(oneOp(&tfliteDialect(), {.op = "CAST"}), "tflite-gpu").findings.empty());
  }

  void theFormatComesFirst() {
    const TargetReport report = check(sample("saved/graphdef/frozen.pb"), "tflite-gpu");
    QCOMPARE(report.findings.size(), 1U);
    QCOMPARE(report.findings[0].kind, FindingKind::UnsupportedFormat);
    QVERIFY(mentions(textsOf(report.findings[0].remedies), "--graph_def_file"));
    QCOMPARE(check(sample("saved/tflite/float32.tflite"), "tensorflow").findings.at(0).kind,
             FindingKind::UnsupportedFormat);
  }

  void inceptionLacksTwoKernelsOnAndroid() {
    const Graph graph = sample("reported/inception_2015.pb");
    const TargetReport whole = check(graph, "tensorflow-mobile");
    QCOMPARE(findingOn(whole, "DecodeJpeg").kind, FindingKind::MissingKernel);
    QVERIFY(mentions(textsOf(findingOn(whole, "BatchNormWithGlobalNormalization").remedies), "Fold"));

    const TargetReport cut = check(graph, "tensorflow-mobile", {.inputs = {{.name = "Mul:0"}}, .outputs = {"softmax"}});
    QCOMPARE(cut.findings.size(), 1U);
    QCOMPARE(cut.findings[0].op, "BatchNormWithGlobalNormalization");
  }

  void anOpIsRetiredByTheProducerVersion() {
    Graph graph = sample("reported/inception_2015.pb");
    graph.producerVersion = 8;
    QCOMPARE(check(graph, "tensorflow").verdict, Verdict::Runs);
    QVERIFY(mentions(check(graph, "tensorflow").notes, "stays below 9"));
    graph.producerVersion = 9;
    QCOMPARE(findingOn(check(graph, "tensorflow"), "BatchNormWithGlobalNormalization").kind, FindingKind::RetiredOp);
  }

  void tensorFlowDoesNotKnowTheOpsOfTfjs() {
    Graph graph = oneOp(&tensorflowDialect(), {.op = "Prelu"});
    const Finding finding = findingOn(check(graph, "tensorflow"), "Prelu");
    QCOMPARE(finding.kind, FindingKind::UnknownOp);
    QVERIFY(mentions({finding.reason}, "TensorFlow.js"));
    append(graph, {.op = "Relu", .inputs = {graph.inputs[0].tensor}});
    QVERIFY(mentions(check(graph, "tensorflow").notes, "from loading: Prelu"));
  }

  void olderTensorFlowIsUnverifiedForNewerOps() {
    QCOMPARE(check(oneOp(&tensorflowDialect(), {.op = "Relu"}), "tensorflow@1.15").verdict, Verdict::Runs);
    QCOMPARE(check(oneOp(&tensorflowDialect(), {.op = "Asinh"}), "tensorflow@1.15").verdict, Verdict::Unknown);
    QCOMPARE(check(oneOp(&tensorflowDialect(), {.op = "Asinh"}), "tensorflow").verdict, Verdict::Runs);
  }

  void theMobileBuildKeepsFewTypes_data() {
    QTest::addColumn<QString>("op");
    QTest::addColumn<DType>("dtype");
    QTest::addColumn<Verdict>("verdict");
    QTest::newRow("any type") << "Identity" << DType::Float64 << Verdict::Runs;
    QTest::newRow("a dropped type") << "Relu" << DType::Float64 << Verdict::Fails;
    QTest::newRow("a kept type") << "Relu" << DType::Int32 << Verdict::Runs;
    QTest::newRow("the first type") << "Neg" << DType::Float32 << Verdict::Runs;
    QTest::newRow("a later type") << "Neg" << DType::Int32 << Verdict::Fails;
    QTest::newRow("only in the last build") << "OnesLike" << DType::Bool << Verdict::Unknown;
    QTest::newRow("in no build") << "Asinh" << DType::Float32 << Verdict::Fails;
  }

  void theMobileBuildKeepsFewTypes() {
    QFETCH(const QString, op);
    QFETCH(const DType, dtype);
    Graph graph = withInput(&tensorflowDialect(), dtype);
    append(graph, {.op = op.toStdString(), .attributes = {Attribute::ofType("T", dtype)}});
    QTEST(check(graph, "tensorflow-mobile").verdict, "verdict");
  }
};

QTEST_APPLESS_MAIN(OtherRuntimesTest)
#include "tst_other_runtimes.moc"
