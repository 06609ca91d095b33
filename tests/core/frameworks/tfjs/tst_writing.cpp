#include <QDirIterator>

#include "core/frameworks/tensorflow/dialect.hpp"
#include "core/frameworks/tensorflow/formats/graphdef_format.hpp"
#include "core/frameworks/tensorflow/repair/freeze.hpp"
#include "core/frameworks/tfjs/convert.hpp"
#include "core/frameworks/tfjs/formats/tfjs_format.hpp"
#include "core/resources/data_paths.hpp"
#include "core/workbench/engine/model_inputs.hpp"
#include "tests/core/formats/model_files.hpp"

using namespace opscope;
using namespace opscope::test;

namespace {

Graph throughTfjs(const Graph& graph) {
  const std::vector<WrittenFile> written = writeTfjs(graph);
  Files files;
  for (const WrittenFile& file : written) files.contents[file.name] = file.bytes;
  return readBytes(written[0].bytes, files);
}

/// A GraphDef has no signature, so the endpoints are found again by name.
Graph throughGraphDef(const Graph& graph) {
  Graph again = readBytes(writeGraphDef(graph));
  again.outputs = graph.outputs;
  for (Endpoint& output : again.outputs) output.tensor = findTensor(again, tensorName(graph, output.tensor));
  return again;
}

void compareOutputs(const Graph& actual, const Graph& expected, double tolerance = 0) {
  const auto outputsOf = [](const Graph& graph) {
    const BoundRequest bound = bindRequest(graph, {});
    const auto runner = makeRunner(graph, bound.feeds, bound.fetches, {});
    std::vector<Tensor> outputs = runner->run(bound.tensors).outputs;
    for (Tensor& output : outputs) output = output.converted(DType::Float32).clone();
    return outputs;
  };
  const std::vector<Tensor> got = outputsOf(actual);
  const std::vector<Tensor> wanted = outputsOf(expected);
  QCOMPARE(got.size(), wanted.size());
  for (size_t i = 0; i < got.size(); ++i) OPSCOPE_VERIFY_CLOSE(got[i], wanted[i], tolerance);
}

void addFiles(const std::string& folder, const QString& pattern) {
  for (QDirIterator files(QString::fromStdString(folder), {pattern}, QDir::Files, QDirIterator::Subdirectories);
       files.hasNext();) {
    const QString path = files.next();
    QTest::newRow(qPrintable(path.section('/', -2))) << path;
  }
}

Graph oneOp(const std::string& op, const std::vector<Tensor>& operands, std::vector<Attribute> attributes) {
  Graph graph{.dialect = &tensorflowDialect()};
  Node node{.name = "y", .op = op, .attributes = std::move(attributes)};
  node.set(Attribute::ofType("T", operands[0].dtype()));
  for (const Tensor& operand : operands) {
    node.inputs.push_back({graph.add(makeConstant(fmt::format("c{}", node.inputs.size()), operand))});
  }
  graph.outputs = {{{graph.add(std::move(node))}}};
  return graph;
}

}  // namespace

class WritingTest : public QObject {
  Q_OBJECT

 private slots:
  void writesBackTfjs_data() {
    QTest::addColumn<QString>("path");
    addFiles(savedPath(""), "model.json");
    addFiles(dataPath("models"), "*.json");
  }

  void writesBackTfjs() {
    QFETCH(QString, path);
    const Graph graph = readModel(path.toStdString());
    const Graph again = throughTfjs(graph);
    QCOMPARE(again.nodes.size(), graph.nodes.size());
    QCOMPARE(again.producerVersion, graph.producerVersion);
    QVERIFY(again.metadata == graph.metadata);
    for (size_t id = 0; id < graph.nodes.size(); ++id) {
      QCOMPARE(again.nodes[id].value.dtype(), graph.nodes[id].value.dtype());
      QCOMPARE(again.nodes[id].unparsed, graph.nodes[id].unparsed);
    }
    QVERIFY(std::ranges::equal(again.outputs, graph.outputs, {}, &Endpoint::key, &Endpoint::key));
    compareOutputs(again, graph);
  }

  void takesFusedOpsApartForTensorFlow() {
    const Graph graph = readModel(savedPath("tfjs/quant_uint8/model.json"));
    const Graph again = throughGraphDef(graph);
    const auto isFused = [](const Node& node) { return node.attribute("fused_ops") != nullptr; };
    QVERIFY(std::ranges::any_of(graph.nodes, isFused) && std::ranges::none_of(again.nodes, isFused));
    compareOutputs(again, graph, 1e-5);
  }

  void freezesAndConverts_data() {
    QTest::addColumn<QString>("path");
    addFiles(savedPath("graphdef"), "*.pb");
    addFiles(savedPath("savedmodel"), "saved_model.pb");
    addFiles(savedPath("../control_flow"), "*.pb");
  }

  void freezesAndConverts() {
    QFETCH(QString, path);
    const Graph graph = readModel(path.toStdString());
    compareOutputs(throughGraphDef(rewrite::frozen(graph)), graph, 1e-6);
    compareOutputs(throughTfjs(rewrite::convertedToTfjs(graph)), graph, 1e-6);
  }

  void keepsMeaningsThatDifferInTfjs() {
    std::mt19937 random(1);
    const Tensor a = Tensor::ofInts({7, -7, 7, -8});
    const Tensor b = Tensor::ofInts({2, 2, -2, -3});
    const Tensor x = randomFloats(random, {1, 3, 2, 3});
    const Tensor perChannel = randomFloats(random, {3}, 0.5, 1);
    const std::vector<Graph> graphs{
        oneOp("Div", {a, b}, {}),
        oneOp("Mod", {a, b}, {}),
        oneOp("Mean", {b, Tensor::ofInts({0})}, {}),
        oneOp("BiasAdd", {x, perChannel}, {Attribute::ofString("data_format", "NCHW")}),
        oneOp("FakeQuantWithMinMaxVars", {x, Tensor::scalar(-0.3F), Tensor::scalar(0.8F)},
              {Attribute::ofInt("num_bits", 4)}),
        oneOp("OneHot", {b, Tensor::scalar(3), Tensor::scalar(1), Tensor::scalar(0)}, {Attribute::ofInt("axis", 0)}),
        oneOp("BatchNormWithGlobalNormalization", {x, perChannel, perChannel, perChannel, perChannel}, {})};
    for (const Graph& graph : graphs) compareOutputs(throughTfjs(rewrite::convertedToTfjs(graph)), graph, 1e-6);
  }

  void keepsTheWrappingOfACast() {
    const Graph graph = oneOp("Cast", {Tensor::ofInts({300, -1})},
                              {Attribute::ofType("SrcT", DType::Int32), Attribute::ofType("DstT", DType::UInt8)});
    QCOMPARE(std::ranges::count(throughTfjs(rewrite::convertedToTfjs(graph)).nodes, DType::UInt8,
                                [](const Node& node) { return node.typeOr("DstT", DType::Unknown); }),
             1);
  }

  void writesEveryKindOfConstant() {
    for (const Tensor& value : {Tensor(DType::Float32, {0, 3}), Tensor::scalar(true),
                                Tensor::ofStrings({2}, {"", "\xff"}), Tensor(DType::Int32, {3 << 19})}) {
      const Graph graph = rewrite::convertedToTfjs(oneOp("Identity", {value}, {}));
      for (const Graph& again : {throughTfjs(graph), throughGraphDef(graph)}) {
        const Tensor& read = nodeNamed(again, "c0").value;
        QVERIFY(read.dtype() == value.dtype() && read.shape() == value.shape());
        if (value.dtype() == DType::String) {
          QVERIFY(std::ranges::equal(read.strings(), value.strings()));
        } else {
          OPSCOPE_VERIFY_CLOSE(read, value);
        }
      }
    }
  }

  void givesEachOutputItsOwnNode() {
    Graph graph = oneOp("Unpack", {Tensor::ofInts({4, 5})}, {Attribute::ofInt("num", 2)});
    graph.outputs.push_back({{graph.outputs[0].tensor.node, 1}});
    const Graph again = throughTfjs(rewrite::convertedToTfjs(graph));
    QCOMPARE(again.outputs.at(1).key, "y:1");
    QVERIFY(again.outputs[0].tensor.node != again.outputs[1].tensor.node);
    compareOutputs(again, graph);
  }
};

QTEST_GUILESS_MAIN(WritingTest)
#include "tst_writing.moc"
