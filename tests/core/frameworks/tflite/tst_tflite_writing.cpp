#include <QDir>
#include <QTest>

#include "core/catalog/catalog.hpp"
#include "core/convert/conversion.hpp"
#include "core/frameworks/tflite/dialect.hpp"
#include "core/frameworks/tflite/formats/extras.hpp"
#include "core/frameworks/tflite/formats/tflite_writer.hpp"
#include "core/resources/data_paths.hpp"
#include "core/workbench/engine/backends.hpp"
#include "core/workbench/engine/document.hpp"
#include "core/workbench/repair/exporting.hpp"
#include "core/workbench/repair/repairing.hpp"
#include "tests/support/tensors.hpp"

using namespace opscope;

namespace {

using SharedGraph = std::shared_ptr<const Graph>;

QString dataFolder() { return qEnvironmentVariable("OPSCOPE_SOURCE_DIR", ".") + "/tests/data/"; }

SharedGraph sample(const QString& file) { return openGraph((dataFolder() + file).toStdString()); }

Graph rewritten(const Graph& graph) { return readBack(tflite::writer().write(tflite::writer().prepare(graph))); }

std::shared_ptr<const Repair> fixedFor(const SharedGraph& graph, std::string_view target) {
  return repairModel(graph, {.target = findTarget(frameworkTargets(), target)});
}

Graph translated(const Graph& graph) {
  const NamedTarget target = findTarget(frameworkTargets(), "tflite@2.19");
  return convert::converted(graph, tfliteDialect(), target, {.evaluator = constantEvaluator()}).graph;
}

int64_t countOf(const Graph& graph, std::string_view op) { return std::ranges::count(graph.nodes, op, &Node::op); }

/// All that an op says, with its operands by name.
std::vector<std::string> describeOps(const Graph& graph) {
  std::vector<std::string> lines;
  for (const Node& node : graph.nodes) {
    if (node.isConstant()) continue;
    std::string line = node.name + node.op + std::to_string(node.version) + node.unparsed;
    for (const Attribute& option : node.attributes) line += option.name + attributeText(option);
    for (const TensorRef input : node.inputs) line += input ? tensorName(graph, input) : "-";
    lines.push_back(line);
  }
  return lines;
}

/// A zip of one empty member, as a file of its own.
std::string smallArchive() {
  std::string member = "PK\3\4" + std::string(26, '\0') + "a";
  std::string entry = "PK\1\2" + std::string(42, '\0') + "a";
  std::string end = "PK\5\6" + std::string(18, '\0');
  member[26] = entry[28] = end[8] = end[10] = 1;
  end[12] = static_cast<char>(entry.size());
  end[16] = static_cast<char>(member.size());
  return member + entry + end;
}

}  // namespace

class TestTfLiteWriting : public QObject {
  Q_OBJECT

 private slots:
  void aFileIsWrittenBackAsItWas_data() {
    QTest::addColumn<QString>("file");
    for (const QString& name : QDir(dataFolder() + "tflite_ops").entryList({"*.tflite"}))
      QTest::newRow(qPrintable(name)) << "tflite_ops/" + name;
  }
  void aFileIsWrittenBackAsItWas() {
    QFETCH(QString, file);
    const SharedGraph graph = sample(file);
    const Graph again = rewritten(*graph);
    QCOMPARE(again.metadata, graph->metadata);
    if (countOf(*graph, "DENSIFY") > 0) return;
    QCOMPARE(describeOps(again), describeOps(*graph));
    QCOMPARE(again.nodes.size(), graph->nodes.size());
    for (size_t id = 0; id < graph->nodes.size(); ++id) {
      const Node& node = graph->nodes[id];
      if (!node.outputs.empty()) QVERIFY(again.nodes[id].outputs[0].quantization == node.outputs[0].quantization);
      if (node.value) QCOMPARE(test::mismatch(again.nodes[id].value, node.value), "");
    }
  }

  void aCutKeepsQuantisationTheSignatureAndThePackedFiles() {
    Graph graph = *sample("saved/tflite/int8_int8_io.tflite");
    tflite::Extras extras = tflite::extrasOf(graph);
    extras.archive = smallArchive();
    tflite::setExtras(graph, extras);
    const Node& layer = *std::ranges::find(graph.nodes, "CONV_2D", &Node::op);
    const auto repair =
        repairModel(std::make_shared<const Graph>(rewritten(graph)), {.tensors = {.outputs = {layer.name}}});
    QVERIFY(repair->isComplete);
    const Graph cut = readBack(repair->files);
    QVERIFY(cut.node(cut.outputs.at(0).tensor.node).outputs[0].quantization == layer.outputs[0].quantization);
    QCOMPARE(cut.inputs.at(0).key, graph.inputs[0].key);
    QCOMPARE(tflite::extrasOf(cut).metadata, extras.metadata);
    QCOMPARE(tflite::extrasOf(cut).archive, extras.archive);
  }

  void aRepairKeepsTheOpsThatWriteVariables() {
    const SharedGraph graph = sample("tflite_ops/variables_float32.tflite");
    const Graph fixed = readBack(fixedFor(graph, "tflite@2.19")->files);
    QCOMPARE(countOf(fixed, "ASSIGN_VARIABLE"), countOf(*graph, "ASSIGN_VARIABLE"));
    QCOMPARE(countOf(fixed, "CALL_ONCE"), 1);
  }

  void aVersionIsLoweredOnlyForATargetThatLacksIt() {
    Graph graph = *sample("saved/tflite/float32.tflite");
    std::ranges::find(graph.nodes, "CONV_2D", &Node::op)->version = 6;
    const auto raised = std::make_shared<const Graph>(rewritten(graph));
    QVERIFY(fixedFor(raised, "tflite@2.19")->changes.empty());
    const auto repair = fixedFor(raised, "tflite@2.7");
    QVERIFY(repair->isComplete);
    const Graph fixed = readBack(repair->files);
    QCOMPARE(std::ranges::find(fixed.nodes, "CONV_2D", &Node::op)->version, 1);
  }

  void anOpThatAReleaseLacksIsWrittenWithOthers() {
    const SharedGraph graph = sample("tflite_ops/curves_float32.tflite");
    QVERIFY(countOf(*graph, "GELU") > 0);
    const auto repair = fixedFor(graph, "tflite@2.7");
    QVERIFY(repair->isComplete);
    QCOMPARE(countOf(readBack(repair->files), "GELU"), 0);
  }

  void theFaultsOfTheNewestReleaseAreWrittenAround() {
    QStringList files = QDir(dataFolder() + "tflite_faults").entryList({"*.tflite"});
    files.removeIf([](const QString& file) { return file.contains("-sound"); });
    QVERIFY(!files.isEmpty());
    for (const QString& file : std::as_const(files)) {
      const auto repair = fixedFor(sample("tflite_faults/" + file), "tflite@2.19");
      QVERIFY2(repair->isComplete && !repair->changes.empty(), qPrintable(file));
    }
  }

  void loopsAndTheirListsAreConverted_data() {
    QTest::addColumn<QString>("file");
    for (const char* file : {"loops/recurrent.pb", "control_flow/nested_v2.pb", "control_flow/scan_v2.pb"})
      QTest::newRow(file) << file;
  }
  void loopsAndTheirListsAreConverted() {
    QFETCH(QString, file);
    const auto repair = fixedFor(sample(file), "tflite@2.19");
    QVERIFY2(repair->isComplete, repair->refusal.c_str());
    QVERIFY(countOf(readBack(repair->files), "WHILE") > 0);
  }

  void aTranslatedModelIsAsLeanAsTheConvertersOwn() {
    const SharedGraph graph = openGraph(dataPath("models/hand_landmark_lite.tflite"));
    const Graph written = translated(*graph);
    for (const char* op : {"CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "ADD", "RELU6", "TRANSPOSE"})
      QCOMPARE(countOf(written, op), countOf(*graph, op));
    QVERIFY(tflite::writtenBytes(written).size() < tflite::writtenBytes(*graph).size() * 11 / 10);
    // XNNPACK misreads a float32 bias beside float16 weights.
    for (const Node& node : written.nodes) {
      if (node.op == "CONV_2D") QCOMPARE(written.node(node.inputs[2].node).op, written.node(node.inputs[1].node).op);
    }
  }

  void aCastToBytesSaturatesThoughTfLitesWraps() {
    Graph graph{.dialect = &tfliteDialect()};
    graph.inputs = {{{graph.add(makePlaceholder("x", DType::Float32, Shape{3}))}}};
    graph.outputs = {
        {{graph.add({.name = "y", .op = "CAST", .inputs = {{0}}, .outputs = {{"y", DType::Int8, Shape{3}}}})}}};
    const Graph written = translated(graph);
    const Node& upper = *std::ranges::find(written.nodes, "MINIMUM", &Node::op);
    QCOMPARE(written.node(upper.inputs[1].node).value.numberAt(0), INT8_MAX);
  }
};

QTEST_GUILESS_MAIN(TestTfLiteWriting)
#include "tst_tflite_writing.moc"
