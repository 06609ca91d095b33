// Conversions by way of the program.
#include <QTest>
#include <algorithm>

#include "core/catalog/catalog.hpp"
#include "core/convert/conversion.hpp"
#include "core/convert/weights.hpp"
#include "core/formats/disk_folder.hpp"
#include "core/formats/npz.hpp"
#include "core/resources/data_paths.hpp"
#include "core/runtime/node_error.hpp"
#include "core/tensor/difference.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/checking/after_conversion.hpp"
#include "core/workbench/engine/backends.hpp"
#include "core/workbench/engine/converting.hpp"
#include "core/workbench/repair/repairing.hpp"
#include "tests/support/tensors.hpp"

using namespace opscope;

namespace {

NamedTarget wasm() { return findTarget(targetFamilies(), "tfjs-wasm@4.22.0"); }

std::vector<Tensor> answersOf(const Graph& graph, std::vector<Tensor> inputs) {
  std::vector<Feed> feeds;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const TensorRef tensor = graph.inputs.at(i).tensor;
    inputs[i] = inputs[i].converted(graph.node(tensor.node).outputs.at(0).dtype);
    feeds.push_back({tensor, inputs[i].dtype(), inputs[i].shape()});
  }
  std::vector<TensorRef> fetches(graph.outputs.size());
  std::ranges::transform(graph.outputs, fetches.begin(), &Endpoint::tensor);
  const auto runner = makeRunner(graph, feeds, fetches, {.backend = "reference", .threads = 1});
  std::vector<Tensor> outputs = runner->run(inputs).outputs;
  for (Tensor& output : outputs) output = output.clone();
  return outputs;
}

/// TF.js multiplies in float32, so whole numbers are exact only up to 2^24.
bool agreesInFloats(const Tensor& expected, const Tensor& actual) {
  const auto isExact = [](int64_t value) { return std::abs(value) <= (1 << 24); };
  const bool isRounded = isInteger(expected.dtype()) && !std::ranges::all_of(expected.integers(), isExact);
  const DType compared = isRounded ? DType::Float32 : expected.dtype();
  return differenceOf(expected.converted(compared), actual.converted(compared)).agrees();
}

bool agrees(const Tensor& expected, const Tensor& actual) {
  return differenceOf(expected, actual.converted(expected.dtype())).agrees();
}

/// Throws a NodeError for a model that is refused.
bool agreesAfterConversion(const Graph& graph, const Npz& arrays, const NamedTarget& target) {
  std::vector<Tensor> inputs;
  inputs.reserve(graph.inputs.size());
  for (const Endpoint& input : graph.inputs) inputs.push_back(arrays.read(tensorName(graph, input.tensor)));
  const Graph converted =
      convert::converted(graph, *target.family->dialect(), target, {.evaluator = constantEvaluator()}).graph;
  const Graph written = readBack(converted.dialect->writer()->write(converted));
  return std::ranges::equal(answersOf(graph, inputs), answersOf(written, inputs),
                            target.name == wasm().name ? agreesInFloats : agrees);
}

std::shared_ptr<const Graph> graphOfText(const std::string& text) {
  return std::make_shared<const Graph>(readModel({.name = "a.pbtxt", .content = {std::as_bytes(std::span(text))}}));
}

int64_t countOf(const Graph& graph, std::string_view op) { return std::ranges::count(graph.nodes, op, &Node::op); }

}  // namespace

class TestConversion : public QObject {
  Q_OBJECT

  const std::shared_ptr<const Graph> landmarks_ = std::make_shared<const Graph>(
      readModel({.name = "landmarks.tflite", .content = readFile(dataPath("models/hand_landmark_lite.tflite"))}));

 private slots:
  void everyOpAgreesOrIsRefusedByItsNodes_data() {
    QTest::addColumn<QString>("target");
    QTest::addColumn<int>("refusedOneIn");
    QTest::newRow("TF.js") << "tfjs-wasm@4.22.0" << 8;
    QTest::newRow("ONNX, whose bitwise ops need a later opset") << "ort-cpu" << 7;
  }
  void everyOpAgreesOrIsRefusedByItsNodes() {
    QFETCH(const QString, target);
    QFETCH(const int, refusedOneIn);
    const NamedTarget named = findTarget(targetFamilies(), target.toStdString());
    const Blob file =
        readFile(qEnvironmentVariable("OPSCOPE_SOURCE_DIR", ".").toStdString() + "/tests/data/onnx_ops.zip");
    std::vector<std::string> members;
    UnpackBudget budget(file.bytes.size());
    const auto note = [&](const std::string& name, size_t, const Blob&) { members.push_back(name); };
    const Archive archive({.name = "cases", .content = file}, budget, note, {});
    std::vector<std::string> wrong;
    std::vector<std::string> refused;
    for (size_t i = 0; i + 1 < members.size(); i += 2) {
      try {
        const Graph graph = readModel({.name = "case", .content = archive.read(members[i])});
        if (!agreesAfterConversion(graph, Npz(archive.read(members[i + 1])), named)) wrong.push_back(members[i]);
      } catch (const NodeError& error) {
        const bool isRefusal = QString(error.what()).contains("cannot be converted") && !error.nodes.empty();
        (isRefusal ? refused : wrong).push_back(isRefusal ? members[i] : members[i] + ": " + error.what());
      } catch (const Error& error) {
        wrong.push_back(members[i] + ": " + error.what());
      }
    }
    qInfo("%zu of %zu are refused: %s", refused.size(), members.size() / 2, joined(refused).c_str());
    QVERIFY2(wrong.empty(), joined(wrong).c_str());
    // Most of those take their axes or sizes as inputs, which real models do not.
    QVERIFY(refused.size() * refusedOneIn < members.size() / 2);
  }

  void aReservedListKeepsItsTypeInOnnx() {
    const std::string text = R"(
      node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_INT32 } }
             attr { key: "shape" value { shape { dim { size: -1 } } } } }
      node { name: "any" op: "Const" attr { key: "value" value { tensor { dtype: DT_INT32 int_val: -1 } } } }
      node { name: "zero" op: "Const" attr { key: "value" value { tensor { dtype: DT_INT32 int_val: 0 } } } }
      node { name: "one" op: "Const" attr { key: "value" value { tensor { dtype: DT_INT32 int_val: 1 } } } }
      node { name: "empty" op: "TensorListReserve" input: ["any", "one"]
             attr { key: "element_dtype" value { type: DT_INT32 } } }
      node { name: "full" op: "TensorListSetItem" input: ["empty", "zero", "x"]
             attr { key: "element_dtype" value { type: DT_INT32 } } }
      node { name: "y" op: "TensorListStack" input: ["full", "any"]
             attr { key: "element_dtype" value { type: DT_INT32 } } })";
    const auto repair =
        repairModel(graphOfText(text), {.target = findTarget(targetFamilies(), "ort-cpu"), .skipsProof = true});
    QCOMPARE(countOf(*repair->graph, "SequenceInsert"), 1);
    QCOMPARE(repair->report.value().verdict, Verdict::Runs);
  }

  void anAngleIsRightInEachQuadrantInOnnx() {
    const std::string text = R"(
      node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }
             attr { key: "shape" value { shape { dim { size: 40 } dim { size: 1 } } } } }
      node { name: "rounded" op: "Round" input: "x" }
      node { name: "y" op: "Const" attr { key: "value" value { tensor {
             dtype: DT_FLOAT tensor_shape { dim { size: 3 } } float_val: [-2, 0, 0.5] } } } }
      node { name: "angle" op: "Atan2" input: ["y", "plain"] }
      node { name: "half" op: "Const" attr { key: "value" value { tensor { dtype: DT_FLOAT float_val: 0.5 } } } }
      node { name: "shifted" op: "Add" input: ["rounded", "half"] }
      node { name: "plain" op: "Sub" input: ["shifted", "half"] })";
    const auto repair = repairModel(graphOfText(text), {.target = findTarget(targetFamilies(), "ort-cpu")});
    QVERIFY2(repair->isComplete, joined(repair->proof.lines()).c_str());
  }

  void fixWritesFusedLayersWithSmallWeights() {
    const auto repair = repairModel(landmarks_, {.target = wasm()});
    QVERIFY(repair->isComplete);
    QCOMPARE(repair->files.at(0).name, "model.json");
    QVERIFY(joined(repair->notes).find("loadGraphModel") != std::string::npos);
    const Graph& graph = *repair->graph;
    QCOMPARE(countOf(graph, "_FusedConv2D"), countOf(*landmarks_, "CONV_2D"));
    QCOMPARE(countOf(graph, "Relu6") + countOf(graph, "Transpose"), 0);
    QVERIFY(repair->after.bytes < repair->before.bytes * 11 / 10);
    QCOMPARE(graph.node(graph.inputs.at(0).tensor.node).name, "input_1");
  }

  void checkSaysFailsAndWhatAConversionGives() {
    const CheckSubject subject = subjectOfModel("", landmarks_);
    const TargetReport report = checkAgainst(subject, wasm());
    QVERIFY(failsBeforeConversion(subject, wasm(), report));
    QCOMPARE(report.findings.at(0).remedies.at(0).kind, Remedy::Kind::Fix);
    const TargetReport converted = checkAfterConversion(subject, wasm());
    QCOMPARE(converted.verdict, Verdict::Runs);
    const auto layer = std::ranges::find(landmarks_->nodes, "CONV_2D", &Node::op) - landmarks_->nodes.begin();
    QCOMPARE(std::ranges::count(converted.answers.at(layer).kernels, "FusedConv2D"), 1);
  }

  void smallWeightsAreFoundByTheirValues() {
    std::mt19937 random(1);
    const convert::Storage storage{.hasHalves = true, .hasLevels = true};
    const Tensor floats = test::randomFloats(random, {16, 8});
    QVERIFY(!convert::smallFormOf(floats, storage));
    const Tensor halves = floats.converted(DType::Float16).converted(DType::Float32);
    QCOMPARE(convert::smallFormOf(halves, storage).value().stored.dtype(), DType::Float16);
    QVERIFY(!convert::smallFormOf(halves, {}));

    const Tensor levels = test::randomFloats(random, {16, 8}, -127, 127).converted(DType::Int8);
    const Quantization whole{.scales = {0.013F}, .offset = 0.4};
    const Quantization byColumn{.scales = {0.11F, 0.23F, 0.031F, 0.47F, 0.053F, 0.61F, 0.71F, 0.083F}, .axis = 1};
    for (const Quantization& how : {whole, byColumn}) {
      const Tensor weight = dequantize(levels, how);
      const convert::SmallWeight small = convert::smallFormOf(weight, storage).value();
      QCOMPARE(elementSize(small.stored.dtype()), 1U);
      OPSCOPE_VERIFY_CLOSE(dequantize(small.stored, small.quantization), weight, 1e-4);
    }
  }
};

QTEST_APPLESS_MAIN(TestConversion)
#include "tst_conversion.moc"
