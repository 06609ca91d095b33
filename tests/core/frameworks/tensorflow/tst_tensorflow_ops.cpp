#include <QDir>
#include <QTest>
#include <algorithm>
#include <cmath>
#include <set>

#include "core/catalog/catalog.hpp"
#include "core/frameworks/tensorflow/dialect.hpp"
#include "core/frameworks/tfjs/dialect.hpp"
#include "core/lower/lower.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/engine/engine.hpp"
#include "tests/support/tensors.hpp"

using namespace opscope;

namespace {

QDir fixtureFolder() { return {qEnvironmentVariable("OPSCOPE_SOURCE_DIR", ".") + "/tests/data/ops"}; }

QStringList familyFiles() {
  return fixtureFolder().entryList({"*.pb"}, QDir::Files | QDir::AllDirs | QDir::NoDotAndDotDot);
}

/// Each file holds cases: a node "CASE/op" that depends on constants alone, and constants "CASE/expected_PORT" with
/// what TensorFlow 2.19 made of it. tests/data/generate writes them.
Graph readFamily(const QString& file) {
  Graph graph = readModel(fixtureFolder().filePath(file).toStdString());
  if (file == "tfjs.pb") graph.dialect = &tfjsLibraryDialect();
  return graph;
}

struct Answer {
  const Node* expected;
  TensorRef output;
};

std::vector<Answer> answersIn(const Graph& graph) {
  constexpr std::string_view kMark = "/expected_";
  std::vector<Answer> answers;
  for (const Node& node : graph.nodes) {
    const size_t mark = node.name.find(kMark);
    if (mark == std::string::npos) continue;
    const NodeId id = findTensor(graph, node.name.substr(0, mark) + "/op").node;
    answers.push_back({&node, {id, std::stoi(node.name.substr(mark + kMark.size()))}});
  }
  return answers;
}

/// The node and all that it depends on, the nearest first.
std::vector<NodeId> upstreamOf(const Graph& graph, NodeId last) {
  std::vector<NodeId> found{last};
  for (size_t next = 0; next < found.size(); ++next) {
    const Node& node = graph.node(found[next]);
    std::vector<NodeId> sources = node.controlInputs;
    for (const TensorRef input : node.inputs) sources.push_back(input.node);
    for (const NodeId source : sources) {
      if (std::ranges::count(found, source) == 0) found.push_back(source);
    }
  }
  return found;
}

/// Whether an input of a node may be unknown until the run.
bool isFeedable(const Node& node, size_t index) {
  if (node.op == "MaxPoolV2" || node.op.starts_with("MatrixDiag")) return index < 1;
  if (node.op == "Roll" || node.op.starts_with("MatrixSetDiag")) return index < 2;
  if (node.op == "ImageProjectiveTransformV3") return index < 3;
  if (node.op == "Concat") return index > 0;
  return node.op != "ConcatV2" || index + 1 < node.inputs.size();
}

/// The constants that a case can take as inputs instead, those of its own node first.
std::vector<TensorRef> feedableConstants(const Graph& graph, NodeId last) {
  std::vector<TensorRef> constants;
  for (const NodeId id : upstreamOf(graph, last)) {
    const Node& node = graph.node(id);
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const Node& source = graph.node(node.inputs[i].node);
      // A control edge ties a constant to a loop or a branch.
      const bool isFree = source.isConstant() && source.controlInputs.empty();
      if (isFree && isFeedable(node, i) && std::ranges::count(constants, node.inputs[i]) == 0) {
        constants.push_back(node.inputs[i]);
      }
    }
  }
  return constants;
}

/// Runs one output, with the first `fedCount` of its constants fed.
Tensor runPort(const Graph& graph, TensorRef output, size_t fedCount, const std::string& backend = "auto") {
  std::vector<Feed> feeds;
  std::vector<Tensor> values;
  for (const TensorRef input : feedableConstants(graph, output.node)) {
    if (feeds.size() == fedCount) break;
    const Tensor& value = values.emplace_back(graph.node(input.node).value);
    feeds.push_back({input, value.dtype(), value.shape()});
  }
  const auto runner = makeRunner(graph, feeds, {output}, {.backend = backend, .threads = 1});
  runner->run(values);  // so that the second run meets old content in its buffers
  return runner->run(values).outputs.at(0).clone();
}

Tensor comparable(const Tensor& tensor) {
  if (tensor.dtype() != DType::Complex64) return tensor;
  Shape shape = tensor.shape();
  shape.push_back(2);
  return Tensor::copyOf(DType::Float32, shape, {tensor.bytes(), tensor.byteSize()});
}

/// Empty where the output is as expected whether its inputs are folded, partly known or unknown.
std::string faultOf(const Graph& graph, TensorRef output, const Tensor& expected) {
  std::string fault;
  for (const size_t fedCount : {size_t{0}, size_t{1}, graph.nodes.size()}) {
    for (const char* backend : {"auto", "reference"}) {
      const std::string error = test::errorOf([&] {
        fault = test::mismatch(comparable(runPort(graph, output, fedCount, backend)), comparable(expected), 2e-5);
      });
      if (!error.empty() || !fault.empty()) return fmt::format("{} fed, on {}: {}{}", fedCount, backend, error, fault);
    }
  }
  return fault;
}

Tensor runOp(const Dialect* dialect, const std::string& op, const std::vector<Tensor>& inputs,
             std::vector<Attribute> attributes = {}) {
  Graph graph{.dialect = dialect};
  Node node{.name = "op", .op = op, .attributes = std::move(attributes)};
  for (const Tensor& input : inputs)
    node.inputs.push_back({graph.add(makeConstant(fmt::format("in{}", node.inputs.size()), input))});
  const NodeId id = graph.add(node);
  return runPort(graph, {id}, 1);
}

Tensor floats(Shape shape, const std::vector<float>& values) { return Tensor::of(std::move(shape), values); }
Tensor ints(Shape shape, const std::vector<int32_t>& values) { return Tensor::of(std::move(shape), values); }

}  // namespace

class TensorFlowOpsTest : public QObject {
  Q_OBJECT

 private slots:
  void agreesWithTensorFlow_data() {
    QTest::addColumn<QString>("file");
    for (const QString& file : familyFiles()) QTest::newRow(qPrintable(file)) << file;
  }

  void agreesWithTensorFlow() {
    QFETCH(QString, file);
    const Graph graph = readFamily(file);
    const std::vector<Answer> answers = answersIn(graph);
    QVERIFY(!answers.empty());
    std::string faults;
    for (const Answer& answer : answers) {
      const std::string fault = faultOf(graph, answer.output, answer.expected->value);
      if (!fault.empty()) faults += fmt::format("\n{}: {}", answer.expected->name, fault);
    }
    QVERIFY2(faults.empty(), faults.c_str());
  }

  void everyAdvertisedOpHasACase() {
    // TensorFlow has nothing like this op of MediaPipe's, so the trackers' tests check it.
    std::set<std::string> covered{"WeightedNonMaxSuppression"};
    for (const QString& file : familyFiles()) {
      const Graph graph = readFamily(file);
      for (const Answer& answer : answersIn(graph)) {
        for (const NodeId id : upstreamOf(graph, answer.output.node)) covered.insert(graph.node(id).op);
      }
      for (const Node& node : graph.nodes) {
        if (node.function != kMainGraph) covered.insert(node.op);
      }
    }
    std::vector<std::string> missing;
    std::ranges::set_difference(knownOps(tensorflowDialect()), covered, std::back_inserter(missing));
    QVERIFY2(missing.empty(), ("Add cases to tests/data/generate for " + joined(missing)).c_str());
  }

  void refusesWhatTensorFlowRefuses() {
    const Dialect* const kTf = &tensorflowDialect();
    const Tensor matrix = floats({2, 2}, {1, 2, 3, 4});
    const Tensor zero = floats({}, {0});
    const Tensor unsaid = ints({}, {-1});
    OPSCOPE_VERIFY_ERROR(runOp(kTf, "MatrixDiagPartV3", {matrix, ints({}, {2}), zero}), "diagonals 2 to 2");
    OPSCOPE_VERIFY_ERROR(runOp(kTf, "MatrixDiagPartV3", {matrix, ints({2}, {1, 0}), zero}), "the lower first");
    OPSCOPE_VERIFY_ERROR(runOp(kTf, "MatrixDiagV3", {matrix, ints({2}, {-1, 1}), unsaid, unsaid, zero}), "must end in");
    OPSCOPE_VERIFY_ERROR(runOp(kTf, "MatrixDiagV3", {matrix, ints({}, {1000000}), unsaid, unsaid, zero}),
                         "--max-tensor-mb");
    OPSCOPE_VERIFY_ERROR(
        runOp(kTf, "AvgPool", {matrix.reshaped({1, 1, 1, 4})}, {Attribute::ofInts("ksize", {1, 1, 1, 2})}),
        "only MaxPool pools over channels");
  }

  void refusesIndicesOutOfRange() {
    const Tensor x = floats({2}, {1, 2});
    const Tensor one = floats({1}, {1});
    const Dialect* const kTf = &tensorflowDialect();
    OPSCOPE_VERIFY_ERROR(runOp(kTf, "Gather", {x, ints({1}, {2})}), "index 2");
    OPSCOPE_VERIFY_ERROR(runOp(kTf, "GatherNd", {x, ints({1, 1}, {-1})}), "index -1");
    OPSCOPE_VERIFY_ERROR(runOp(kTf, "TensorScatterAdd", {x, ints({1, 1}, {7}), one}), "index 7");
    OPSCOPE_VERIFY_ERROR(runOp(kTf, "UnsortedSegmentSum", {x, ints({2}, {0, 3}), ints({}, {3})}), "index 3");
    OPSCOPE_VERIFY_ERROR(runOp(kTf, "DynamicStitch", {ints({2}, {1, -2}), x}), "index -2");
    OPSCOPE_VERIFY_ERROR(runOp(kTf, "Bincount", {ints({1}, {-4}), ints({}, {3}), one}), "index -4");
    OPSCOPE_VERIFY_ERROR(runOp(kTf, "Range", {ints({}, {0}), ints({}, {3}), ints({}, {0})}), "steps of 0");
  }

  void refusesBrokenImages() {
    const Graph graph = readFamily("decoding.pb");
    const auto fileOf = [&](std::string_view name) {
      return graph.node(findTensor(graph, name).node).value.strings()[0];
    };
    const auto decode = [](const std::string& file) {
      return runOp(&tensorflowDialect(), "DecodeImage", {Tensor::ofStrings({}, {file})});
    };
    std::string jpeg = fileOf("DecodeJpeg_0/contents");
    const std::string png = fileOf("DecodePng_6/contents");
    OPSCOPE_VERIFY_ERROR(decode(jpeg.substr(0, jpeg.size() - 40)), "cannot be decoded");
    OPSCOPE_VERIFY_ERROR(decode(png.substr(0, png.size() / 2)), "ends early");
    OPSCOPE_VERIFY_ERROR(decode("<html>"), "neither JPEG nor PNG");
    jpeg.replace(jpeg.find("\xFF\xC0") + 5, 4, "\xF0\xF0\xF0\xF0");  // the frame's height and width
    OPSCOPE_VERIFY_ERROR(decode(jpeg), "--max-tensor-mb");
  }

  void keepsTheMeaningsOfTfjs() {
    const Tensor x = floats({4}, {0.123F, 9, -1, 0});
    OPSCOPE_VERIFY_CLOSE(runOp(&tfjsDialect(), "ArgMax", {x, ints({}, {0})}), ints({}, {1}));
    OPSCOPE_VERIFY_CLOSE(runOp(&tfjsDialect(), "Where", {x}), ints({3, 1}, {0, 1, 2}));
    OPSCOPE_VERIFY_CLOSE(runOp(&tfjsDialect(), "Conv1D", {floats({1, 4, 1}, {1, 2, 3, 4}), floats({2, 1, 1}, {1, 10})},
                               {Attribute::ofInt("stride", 2)}),
                         floats({1, 2, 1}, {21, 43}));
  }

  void givesTensorFlowsAnswerWhereTfjsIsWrong() {
    const Tensor x = floats({1, 2, 1, 2}, {0.123F, 9, -1, 0});
    const Tensor pair = floats({2}, {1, 2});
    const Tensor a = ints({2}, {-7, 300});
    const Tensor b = ints({2}, {2, -1});
    const std::vector<std::tuple<std::string, std::vector<Tensor>, std::vector<Attribute>>> calls{
        {"Div", {a, b}, {}},
        {"Mod", {a, b}, {}},
        {"Mean", {a, ints({}, {0})}, {}},
        {"OneHot", {b, ints({}, {3}), ints({}, {1}), ints({}, {0})}, {Attribute::ofInt("axis", 0)}},
        {"BiasAdd", {x, pair}, {Attribute::ofString("data_format", "NCHW")}},
        {"FusedBatchNormV3", {x, pair, pair, pair, pair}, {Attribute::ofBool("is_training", true)}},
        {"FakeQuantWithMinMaxVars", {x, floats({}, {0}), floats({}, {1})}, {}}};
    for (const auto& [op, inputs, attributes] : calls) {
      OPSCOPE_VERIFY_CLOSE(runOp(&tfjsDialect(), op, inputs, attributes),
                           runOp(&tensorflowDialect(), op, inputs, attributes));
    }
    QCOMPARE(runOp(&tfjsDialect(), "RFFT", {pair, ints({1}, {4})}).shape(), Shape{3});
    OPSCOPE_VERIFY_CLOSE(runOp(&tfjsDialect(), "Cast", {a}, {Attribute::ofType("DstT", DType::UInt8)}),
                         ints({2}, {249, 44}));
  }

  void ignoresGammaUnlessTheOldBatchNormScales() {
    const std::vector<Tensor> inputs{floats({1, 1, 2, 1}, {3, 7}), floats({1}, {1}), floats({1}, {3}),
                                     floats({1}, {10}), floats({1}, {5})};
    const auto normalized = [&](bool scales) {
      return runOp(&tensorflowDialect(), "BatchNormWithGlobalNormalization", inputs,
                   {Attribute::ofFloat("variance_epsilon", 1), Attribute::ofBool("scale_after_normalization", scales)});
    };
    OPSCOPE_VERIFY_CLOSE(normalized(false), floats({1, 1, 2, 1}, {11, 13}), 1e-6);
    OPSCOPE_VERIFY_CLOSE(normalized(true), floats({1, 1, 2, 1}, {15, 25}), 1e-6);
  }

  void drawsRandomNumbersInTheirRanges() {
    const auto distinct = [](const Tensor& tensor) {
      const std::vector<int64_t> values = tensor.integers();
      return std::set(values.begin(), values.end());
    };
    const Tensor count = ints({1}, {2000});
    const Dialect* const kTf = &tensorflowDialect();
    QCOMPARE(distinct(runOp(kTf, "RandomUniformInt", {count, ints({}, {-1}), ints({}, {2})})),
             (std::set<int64_t>{-1, 0, 1}));
    QCOMPARE(distinct(runOp(kTf, "TruncatedNormal", {count})), (std::set<int64_t>{-1, 0, 1}));
    QCOMPARE(distinct(runOp(kTf, "Multinomial", {floats({1, 3}, {0, -INFINITY, 0}), count})),
             (std::set<int64_t>{0, 2}));
    QVERIFY(!test::mismatch(runOp(kTf, "RandomUniform", {count}), runOp(kTf, "RandomUniform", {count})).empty());
  }
};

QTEST_APPLESS_MAIN(TensorFlowOpsTest)
#include "tst_tensorflow_ops.moc"
