// The expected verdicts are what the real interpreters did with such ops: tests/tools/old_tflite runs them.
#include <QTest>
#include <algorithm>

#include "core/catalog/catalog.hpp"
#include "core/resources/data_paths.hpp"
#include "core/targets/check_subject.hpp"
#include "core/workbench/checking/checking.hpp"

using namespace opscope;

namespace {

Graph fixture(const std::string& name) {
  return readModel(qEnvironmentVariable("OPSCOPE_SOURCE_DIR", ".").toStdString() + "/tests/data/" + name + ".tflite");
}

TargetReport check(const Graph& graph, std::string_view target) {
  return checkAgainst(subjectOfModel("model", std::make_shared<const Graph>(graph)),
                      findTarget(targetFamilies(), target));
}

Node& firstOf(Graph& graph, std::string_view op) { return *std::ranges::find(graph.nodes, op, &Node::op); }

/// The worst one on the op. Its kind is NotDelegated where there is none.
Finding findingOn(const Graph& graph, std::string_view target, std::string_view op) {
  const std::vector<Finding> findings = check(graph, target).findings;
  const auto found = std::ranges::find(findings, op, &Finding::op);
  return found == findings.end() ? Finding{.kind = FindingKind::NotDelegated} : *found;
}

/// As an early or a careless converter writes it.
Graph atFirstVersions(Graph graph) {
  for (Node& node : graph.nodes) node.version = 1;
  return graph;
}

}  // namespace

class OldInterpretersTest : public QObject {
  Q_OBJECT

 private slots:
  void theHandModelsNeedFloat16Weights() {
    const Graph graph = readModel(dataPath("models/hand_landmark_lite.tflite"));
    const Finding finding = findingOn(graph, "tflite@1.14", "DEQUANTIZE");
    QCOMPARE(finding.kind, FindingKind::UnsupportedArguments);
    QCOMPARE(finding.evidence, Evidence::Seen);
    QCOMPARE(finding.fixedIn, Release::parse("1.15"));
    for (const char* target : {"tflite@2.4", "tflite@2.9", "tflite"})
      QCOMPARE(check(graph, target).verdict, Verdict::Runs);
  }

  void aLowVersionDoesNotHideWhatTheKernelLacks_data() {
    QTest::addColumn<QString>("model");
    QTest::addColumn<QString>("op");
    QTest::addColumn<FindingKind>("kind");
    QTest::newRow("a type") << "sums_int16"
                            << "CONV_2D" << FindingKind::UnsupportedArguments;
    QTest::newRow("operands") << "recurrent_float32"
                              << "UNIDIRECTIONAL_SEQUENCE_LSTM" << FindingKind::UnsupportedArguments;
    QTest::newRow("scales that it ignores") << "sums_dynamic"
                                            << "FULLY_CONNECTED" << FindingKind::WrongResult;
  }

  void aLowVersionDoesNotHideWhatTheKernelLacks() {
    QFETCH(const QString, model);
    QFETCH(const QString, op);
    const Graph graph = atFirstVersions(fixture("tflite_ops/" + model.toStdString()));
    QTEST(findingOn(graph, "tflite@1.14", op.toStdString()).kind, "kind");
    QCOMPARE(check(graph, "tflite@2.19").verdict, Verdict::Runs);
  }

  void theNewestReleaseHasFaultsToo_data() {
    QTest::addColumn<Verdict>("verdict");
    for (const char* name : {"negative-padding", "negative-depthwise-padding", "float32-bias", "transposed-broadcast"})
      QTest::newRow(name) << Verdict::Suspect;
    for (const char* name : {"float32-depthwise-bias", "float16-bias", "reversal-with-gap", "slice-before-start"})
      QTest::newRow(name) << Verdict::Fails;
  }

  void theNewestReleaseHasFaultsToo() {
    const std::string name = std::string("tflite_faults/") + QTest::currentDataTag();
    QTEST(check(fixture(name), "tflite@2.19").verdict, "verdict");
    for (const char* untried : {"tflite@2.20", "litert-wasm"})
      QVERIFY(check(fixture(name), untried).verdict != Verdict::Runs);
    QCOMPARE(check(fixture(name + "-sound"), "tflite@2.19").verdict, Verdict::Runs);
  }

  void aFaultOfXnnpackSparesTheReleasesWithoutIt() {
    QCOMPARE(check(fixture("tflite_faults/negative-padding"), "tflite@1.14").verdict, Verdict::Runs);
  }

  void anUntriedFormIsNoAllClear() {
    Graph graph = fixture("saved/tflite/float32");
    QCOMPARE(check(graph, "tflite@2.8").verdict, Verdict::Runs);
    firstOf(graph, "CONV_2D").set(Attribute::ofString("fused_activation_function", "TANH"));
    QCOMPARE(findingOn(graph, "tflite@2.8", "CONV_2D").kind, FindingKind::Unverified);
  }

  void theLoaderHoldsQuantisationAgainstTheShape() {
    Graph graph = fixture("saved/tflite/int8_int8_io");
    Quantization& bias = graph.nodes[firstOf(graph, "CONV_2D").inputs.at(2).node].outputs[0].quantization;
    bias.axis = 3;
    QCOMPARE(findingOn(graph, "tflite@1.14", "Const").kind, FindingKind::NotDelegated);
    for (const char* target : {"tflite@2.4", "tflite@2.8", "tflite", "tflite-gpu"})
      QCOMPARE(check(graph, target).verdict, Verdict::Fails);
    bias.axis = 0;
    QCOMPARE(check(graph, "tflite@2.10").verdict, Verdict::Runs);
    bias.zeroPoints.clear();
    QCOMPARE(check(graph, "tflite@2.10").verdict, Verdict::Fails);
  }

  void anOpThatTheOutputsDoNotNeedStopsTheLoad() {
    Graph graph = fixture("saved/tflite/float32");
    graph.add({.name = "idle",
               .op = "RELU_0_TO_1",
               .inputs = {graph.inputs[0].tensor},
               .outputs = {{"idle", DType::Float32}}});
    QCOMPARE(findingOn(graph, "tflite@2.8", "RELU_0_TO_1").kind, FindingKind::OpVersion);
    QCOMPARE(check(graph, "tflite@2.10").verdict, Verdict::Runs);
  }

  void theDefaultDelegateBringsMediaPipesOp() {
    Graph graph = fixture("saved/tflite/float32");
    Node& node = firstOf(graph, "CONV_2D");
    node.op = "Convolution2DTransposeBias";
    node.isCustom = true;
    node.set(Attribute::ofString("fused_activation_function", "NONE"));
    const auto isLacking = [&](const char* target) {
      return std::ranges::count(check(graph, target).findings, "custom", &Finding::cause) > 0;
    };
    QVERIFY(isLacking("tflite@2.8"));
    QVERIFY(!isLacking("tflite@2.19"));
    QVERIFY(!isLacking("tflite-gpu"));
  }
};

QTEST_APPLESS_MAIN(OldInterpretersTest)
#include "tst_old_interpreters.moc"
