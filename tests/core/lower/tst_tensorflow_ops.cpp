#include <QTest>
#include <algorithm>
#include <cmath>
#include <set>

#include "core/formats/open.hpp"
#include "core/workbench/engine.hpp"
#include "tests/support/tensors.hpp"

using namespace opscope;

namespace {

/// Each file holds cases of one op each: a node "CASE/op" with constant inputs, and constants "CASE/expected_PORT" with
/// what TensorFlow 2.19 made of them.
Graph readFamily(const QString& family) {
  return readModel(
      (qEnvironmentVariable("OPSCOPE_SOURCE_DIR", ".") + "/tests/data/ops/" + family + ".pb").toStdString());
}

/// Runs one output, with the first `fedCount` inputs of its node fed and the others constant.
Tensor runPort(const Graph& graph, TensorRef output, size_t fedCount, const std::string& backend = "auto") {
  std::vector<Feed> feeds;
  std::vector<Tensor> values;
  for (const TensorRef input : graph.node(output.node).inputs) {
    if (feeds.size() == fedCount) break;
    const Tensor& value = values.emplace_back(graph.node(input.node).value);
    feeds.push_back({input, value.dtype(), value.shape()});
  }
  const auto runner = makeRunner(graph, feeds, {output}, {.backend = backend, .threads = 1});
  runner->run(values);  // so that the second run meets old content in its buffers
  return runner->run(values).outputs.at(0).clone();
}

/// How many of a node's inputs may be unknown until the run.
size_t feedableInputs(const Node& node) {
  if (node.op == "MaxPoolV2" || node.op.starts_with("MatrixDiag")) return 1;
  return node.op == "Roll" || node.op == "MatrixSetDiagV3" ? 2 : node.inputs.size();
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
  for (const size_t fedCount : {size_t{0}, size_t{1}, feedableInputs(graph.node(output.node))}) {
    for (const char* backend : {"auto", "reference"}) {
      const std::string error = test::errorOf([&] {
        fault = test::mismatch(comparable(runPort(graph, output, fedCount, backend)), comparable(expected), 2e-5);
      });
      if (!error.empty() || !fault.empty()) return fmt::format("{} fed, on {}: {}{}", fedCount, backend, error, fault);
    }
  }
  return fault;
}

Tensor runOp(Dialect dialect, const std::string& op, const std::vector<Tensor>& inputs,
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
    QTest::addColumn<QString>("family");
    for (const char* family :
         {"arithmetic", "blocks", "decoding", "generation", "indexing", "matrix", "search", "signal", "windows"}) {
      QTest::newRow(family) << family;
    }
  }

  void agreesWithTensorFlow() {
    QFETCH(QString, family);
    const Graph graph = readFamily(family);
    constexpr std::string_view kMark = "/expected_";
    int checked = 0;
    std::string faults;
    for (const Node& node : graph.nodes) {
      const size_t mark = node.name.find(kMark);
      if (mark == std::string::npos) continue;
      const TensorRef output{findTensor(graph, node.name.substr(0, mark) + "/op").node,
                             std::stoi(node.name.substr(mark + kMark.size()))};
      const std::string fault = faultOf(graph, output, node.value);
      if (!fault.empty()) faults += fmt::format("\n{}: {}", node.name, fault);
      ++checked;
    }
    QVERIFY(checked > 0);
    QVERIFY2(faults.empty(), faults.c_str());
  }

  void refusesIndicesOutOfRange() {
    const Tensor x = floats({2}, {1, 2});
    const Tensor one = floats({1}, {1});
    constexpr Dialect kTf = Dialect::TensorFlow;
    OPSCOPE_VERIFY_ERROR(runOp(kTf, "Gather", {x, ints({1}, {2})}), "index 2");
    OPSCOPE_VERIFY_ERROR(runOp(kTf, "GatherNd", {x, ints({1, 1}, {-1})}), "index -1");
    OPSCOPE_VERIFY_ERROR(runOp(kTf, "TensorScatterAdd", {x, ints({1, 1}, {7}), one}), "index 7");
    OPSCOPE_VERIFY_ERROR(runOp(kTf, "UnsortedSegmentSum", {x, ints({2}, {0, 3}), ints({}, {3})}), "index 3");
    OPSCOPE_VERIFY_ERROR(runOp(kTf, "DynamicStitch", {ints({2}, {1, -2}), x}), "index -2");
    OPSCOPE_VERIFY_ERROR(runOp(kTf, "Bincount", {ints({1}, {-4}), ints({}, {3}), one}), "index -4");
    OPSCOPE_VERIFY_ERROR(runOp(kTf, "Range", {ints({}, {0}), ints({}, {3}), ints({}, {0})}), "steps of 0");
  }

  void refusesBrokenImages() {
    const Graph graph = readFamily("decoding");
    const auto fileOf = [&](std::string_view name) {
      return graph.node(findTensor(graph, name).node).value.strings()[0];
    };
    const auto decode = [](const std::string& file) {
      return runOp(Dialect::TensorFlow, "DecodeImage", {Tensor::ofStrings({}, {file})});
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
    OPSCOPE_VERIFY_CLOSE(runOp(Dialect::Tfjs, "FakeQuantWithMinMaxVars", {x, floats({}, {0}), floats({}, {1})}), x);
    OPSCOPE_VERIFY_CLOSE(runOp(Dialect::Tfjs, "ArgMax", {x, ints({}, {0})}), ints({}, {1}));
    OPSCOPE_VERIFY_CLOSE(runOp(Dialect::Tfjs, "Where", {x}), ints({3, 1}, {0, 1, 2}));
    QCOMPARE(runOp(Dialect::Tfjs, "RFFT", {x, ints({1}, {2})}).shape(), Shape{3});
    OPSCOPE_VERIFY_CLOSE(runOp(Dialect::Tfjs, "Conv1D", {floats({1, 4, 1}, {1, 2, 3, 4}), floats({2, 1, 1}, {1, 10})},
                               {Attribute::ofInt("stride", 2)}),
                         floats({1, 2, 1}, {21, 43}));
  }

  void ignoresGammaUnlessTheOldBatchNormScales() {
    const std::vector<Tensor> inputs{floats({1, 1, 2, 1}, {3, 7}), floats({1}, {1}), floats({1}, {3}),
                                     floats({1}, {10}), floats({1}, {5})};
    const auto normalized = [&](bool scales) {
      return runOp(Dialect::TensorFlow, "BatchNormWithGlobalNormalization", inputs,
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
    constexpr Dialect kTf = Dialect::TensorFlow;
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
