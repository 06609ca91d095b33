// Files as TensorFlow's users have them: trained SavedModels, quantised graphs, arrays, and what comes beside a model.
#include <QTemporaryDir>
#include <QTest>

#include "core/drawing/scene.hpp"
#include "core/formats/protobuf.hpp"
#include "core/frameworks/tensorflow/formats/graphdef_format.hpp"
#include "core/frameworks/tfjs/convert.hpp"
#include "core/workbench/drawing/graph_drawing.hpp"
#include "core/workbench/engine/input_arrays.hpp"
#include "core/workbench/files/files.hpp"
#include "tests/core/formats/model_files.hpp"

using namespace opscope;
using namespace opscope::test;

namespace {

std::string pathOf(const std::string& name) { return savedPath("../tensorflow_files/" + name); }

Tensor firstOutput(const Graph& graph, const RunRequest& request) {
  const BoundRequest bound = bindRequest(graph, request);
  return makeRunner(graph, bound.feeds, bound.fetches, {.threads = 1})->run(bound.tensors).outputs.at(0).clone();
}

int64_t countOf(const Graph& graph, const char* op) { return std::ranges::count(graph.nodes, op, &Node::op); }

const std::string kLayer =
    "node { name: 'x' op: 'Placeholder' }\n"
    "node { name: 'conv' op: 'Conv2D' input: 'x' input: 'conv/weights' }\n";

}  // namespace

class TensorFlowFilesTest : public QObject {
  Q_OBJECT

 private slots:
  void trainedModelsGiveTensorFlowsAnswer() {
    for (const std::string name : {"trained", "trained_v1"}) {
      const Graph graph = readModel(pathOf(name));
      const InputFile arrays(pathOf(name + ".npz"));
      std::vector<std::string> notes;
      const Tensor output = firstOutput(graph, {.inputs = choicesFromNpz(graph, arrays, notes)});
      OPSCOPE_VERIFY_CLOSE(output, Npz(readFile(arrays.path)).read("expected"), 1e-5);
      QVERIFY(notes.at(0).ends_with("feed no input: expected"));
    }
  }

  void leavesOutTrainingAndSaving() {
    const Graph graph = readModel(pathOf("trained"));
    QCOMPARE(countOf(graph, "VarHandleOp"), 2);
    QCOMPARE(countOf(graph, "SaveV2") + countOf(graph, "RestoreV2"), 0);
    QCOMPARE(graph.functions.size(), 2U);
    QVERIFY(graph.notes.at(0).find("left out") != std::string::npos);

    const Graph old = readModel(pathOf("trained_v1"));
    QCOMPARE(countOf(old, "VarHandleOp"), 1);
    QCOMPARE(countOf(old, "MatMul"), 1);
    QCOMPARE(firstOutput(old, {.outputs = {"probabilities"}}).shape(), (Shape{1, 2}));
  }

  void theDrawingStartsAtTheNetwork() {
    const drawing::Scene scene = drawing::buildScene(drawingSourceOf(openDocument(pathOf("trained"))), 0);
    const auto layer = std::ranges::find(scene.cards, "MatMul", &drawing::Card::title);
    QVERIFY(layer != scene.cards.end());
    const drawing::Region& network = scene.regions.at(1);
    QVERIFY(network.box.intersects(layer->box));
    QCOMPARE(scene.entry.x, network.entry.x);
    // The two inputs, in the main graph and in both functions. No weight has a card.
    QCOMPARE(std::ranges::count(scene.cards, drawing::Card::Form::Terminal, &drawing::Card::form), 6);
  }

  void writesNoGradientOfAFunctionThatIsGone() {
    const auto gradientsIn = [](const Graph& graph) {
      const std::string bytes = writeGraphDef(graph);
      return protobuf::peek(protobuf::peek(bytes, 2), 3).size();
    };
    const std::string savedModel(readFile(pathOf("trained/saved_model.pb")).text());
    const Graph whole = readBytes(std::string(protobuf::peek(protobuf::peek(savedModel, 2), 2)));
    QVERIFY(gradientsIn(whole) > 0);
    QCOMPARE(gradientsIn(readModel(pathOf("trained"))), 0U);
  }

  void quantisedWeightsKeepTheirValuesForTfjs() {
    const Graph graph = readModel(pathOf("../ops/quantization.pb"));
    const Graph converted = rewrite::convertedToTfjs(graph);
    QVERIFY(countOf(converted, "Dequantize") > 0);
    for (const Node& node : converted.nodes) {
      if (node.op != "Dequantize") continue;
      const Tensor& expected = nodeNamed(graph, node.name.substr(0, node.name.find('/')) + "/expected_0").value;
      OPSCOPE_VERIFY_CLOSE(firstOutput(converted, {.outputs = {node.name}}), expected, 1e-6);
    }
  }

  void namesWeightsThatDequantizeToNan() {
    const Graph graph = readModel(pathOf("../ops/quantization.pb"));
    QVERIFY(graph.notes.at(0).find("as opscope does: Dequantize_80/op.") != std::string::npos);
  }

  void choosesAnArrayOfAnNpz() {
    const Graph graph = readModel(pathOf("trained_v1"));
    const QTemporaryDir folder;
    const std::string path = folder.filePath("a#1.npz").toStdString();
    const auto fedFrom = [&](const std::string& file) {
      return bindRequest(graph, {.inputs = {{.name = "x", .file = file}}}).tensors.at(0);
    };
    const Tensor first = Tensor::of<float>({1, 3}, {1, 2, 3});
    const Tensor second = Tensor::of<float>({1, 3}, {4, 5, 6});
    writeNpz(path, {{"arr_0", first}});
    OPSCOPE_VERIFY_CLOSE(fedFrom(path), first);
    writeNpz(path, {{"other", first}, {"x:0", second}});
    OPSCOPE_VERIFY_CLOSE(fedFrom(path), second);
    OPSCOPE_VERIFY_CLOSE(fedFrom(path + "#other"), first);
    OPSCOPE_VERIFY_ERROR(fedFrom(path + "#lost"), "no array 'lost'. It has: other, x:0");
    writeNpz(path, {{"a", first}, {"b", second}});
    OPSCOPE_VERIFY_ERROR(fedFrom(path), "none has the input's name: a, b");
    std::vector<std::string> notes;
    OPSCOPE_VERIFY_ERROR(choicesFromNpz(graph, InputFile(path), notes), "Its arrays: a, b. The inputs: x");
    writeFileAtomically(path, readFile(path).text().substr(0, 200));
    OPSCOPE_VERIFY_ERROR(fedFrom(path), "truncated");
  }

  void namesWhatComesBesideAModel() {
    const std::string labelMap = "# classes\r\nitem {\r\n  id: 1\r\n  name: 'hand'\r\n}\r\n";
    for (const std::string& text : {labelMap, "\xEF\xBB\xBF" + labelMap, asUtf16(labelMap, false)})
      OPSCOPE_VERIFY_ERROR(readBytes(text), "it is a label map");
    OPSCOPE_VERIFY_ERROR(readBytes("???\nperson\ntraffic light\n"), "list of labels");
    OPSCOPE_VERIFY_ERROR(readModel(ModelFile{"Labels.txt", Files::blobOf("0: hand")}), "list of labels");
    OPSCOPE_VERIFY_ERROR(readBytes("model {\n  ssd {\n    num_classes: 90\n  }\n}\n"), "pipeline.config");
    OPSCOPE_VERIFY_ERROR(readBytes("input_stream: 'in'\nnode { calculator: 'Flip' }"), "MediaPipe");
    OPSCOPE_VERIFY_ERROR(readBytes("int main() {\n  return 0;\n}\n"), "not in a model format");
  }

  void namesATextGraphWithoutWeights() {
    OPSCOPE_VERIFY_ERROR(readBytes(kLayer), "OpenCV");
    const auto withWeights = [](const std::string& values) {
      return readBytes(kLayer +
                       "node { name: 'conv/weights' op: 'Const' attr { key: 'value' value { tensor { dtype: DT_FLOAT " +
                       values + " } } } }");
    };
    QVERIFY(withWeights("tensor_content: ''").notes.at(0).find("OpenCV") != std::string::npos);
    QVERIFY(withWeights("float_val: 0").notes.empty());

    const QTemporaryDir folder;
    writeFile(folder.filePath("graph.pbtxt"), kLayer);
    OPSCOPE_VERIFY_ERROR(readModel(folder.path().toStdString()), "OpenCV");
    writeFile(folder.filePath("frozen.pb"), savedBytes("graphdef/frozen.pb"));
    QCOMPARE(outline(readModel(folder.path().toStdString())), outline(readModel(savedPath("graphdef/frozen.pb"))));
  }
};

QTEST_APPLESS_MAIN(TensorFlowFilesTest)
#include "tst_tensorflow_files.moc"
