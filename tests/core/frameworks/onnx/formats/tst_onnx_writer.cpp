#include <QTest>
#include <algorithm>

#include "core/frameworks/onnx/formats/graph_writer.hpp"
#include "core/frameworks/onnx/formats/onnx_writer.hpp"
#include "core/frameworks/onnx/nodes.hpp"
#include "core/workbench/engine/engine.hpp"
#include "core/workbench/repair/exporting.hpp"
#include "tests/core/frameworks/onnx/built_graph.hpp"
#include "tests/support/tensors.hpp"

using namespace opscope;
using test::BuiltGraph;

namespace {

Graph rewritten(const Graph& graph) { return readBack(onnx::writer().write(graph)); }

const Node& nodeOf(const Graph& graph, const std::string& tensor) { return graph.node(findTensor(graph, tensor).node); }

Tensor floats(const std::vector<float>& values) { return Tensor::of({std::ssize(values)}, values); }

Tensor firstOutput(const Graph& graph, const Tensor& input) {
  const auto runner = makeRunner(graph, {{graph.inputs.at(0).tensor, input.dtype(), input.shape()}},
                                 {graph.outputs.at(0).tensor}, {.backend = "reference"});
  return runner->run(std::vector{input}).outputs.at(0).clone();
}

}  // namespace

class TestOnnxWriter : public QObject {
  Q_OBJECT

 private slots:
  void sortsNamesAndDeclares() {
    BuiltGraph graph;
    const TensorRef sum = graph.output(graph.op("sum", "Add", {}), "y");
    const TensorRef x = graph.input("x", DType::Float32, {-1, 2});
    graph.nodes[x.node].outputs[0].sizeNames = {"batch", ""};
    graph.inputs[0].key = "picture:0";
    const TensorRef bias = graph.constant("bias", floats({1, 2}));
    const TensorRef negated = graph.op("negated", "Neg", {x});
    graph.nodes[negated.node].outputs = {{.name = "bias"}};
    graph.nodes[sum.node].inputs = {negated, bias};

    const Graph read = rewritten(graph);
    QCOMPARE(nodeOf(read, "picture:0").outputs[0].sizeNames.at(0), "batch");
    QVERIFY(nodeOf(read, "picture:0").attributes.empty());
    QCOMPARE(nodeOf(read, "bias").op, "Neg");
    QVERIFY(findTensor(read, "bias").node < findTensor(read, "y").node);
    QCOMPARE(nodeOf(read, "y").outputs[0].dtype, DType::Float32);
    QCOMPARE(nodeOf(read, "y").outputs[0].shape, (Shape{-1, 2}));
    OPSCOPE_VERIFY_CLOSE(firstOutput(read, floats({5, 7}).reshaped({1, 2})), floats({-4, -5}).reshaped({1, 2}));
    QCOMPARE(onnx::writer().write(rewritten(read))[0].bytes, onnx::writer().write(read)[0].bytes);
  }

  void listsOutputsThatNothingReads() {
    BuiltGraph graph;
    const TensorRef count = graph.constant("k", Tensor::of<int64_t>({1}, {1}));
    graph.output(graph.op("best", "TopK", {graph.input("x", DType::Float32, {3}), count}));
    const Graph read = rewritten(graph);
    QVERIFY(!nodeOf(read, "best").outputs.at(1).name.empty());
  }

  void givesInputsAndConstantsAsOutputs() {
    BuiltGraph graph;
    const TensorRef x = graph.input("x", DType::Float32, {1});
    graph.output(x, "copy");
    graph.output(x);
    graph.output(graph.constant("c", floats({3})));
    const Graph read = rewritten(graph);
    QCOMPARE(nodeOf(read, "copy").op, "Identity");
    QCOMPARE(read.outputs.at(1).tensor, read.inputs.at(0).tensor);
    OPSCOPE_VERIFY_CLOSE(read.node(read.outputs.at(2).tensor.node).value, floats({3}));
  }

  void keepsSubgraphsAndFunctions() {
    BuiltGraph graph;
    graph.opSets.emplace_back("local", 1);
    graph.unaryFunction("local.Flip", "Neg");
    graph.unaryFunction("then", "local.Flip");
    graph.unaryFunction("else", "Abs");
    const TensorRef x = graph.input("x", DType::Float32, {1});
    const TensorRef isLarge = graph.op("large", "Greater", {x, graph.constant("limit", floats({5}))});
    graph.output(graph.op("y", "If", {isLarge, x},
                          {Attribute::ofFunction("then_branch", "then"), Attribute::ofFunction("else_branch", "else"),
                           Attribute::ofInt(onnx::kCaptured, 1)}));
    const Graph read = rewritten(rewritten(graph));
    OPSCOPE_VERIFY_CLOSE(firstOutput(read, floats({7})), floats({-7}));
    OPSCOPE_VERIFY_CLOSE(firstOutput(read, floats({-2})), floats({2}));
  }

  void keepsNarrowAndOverridableWeights() {
    BuiltGraph graph(10, 21);
    const Tensor nibbles = Tensor::of<int8_t>({3}, {-8, 7, -1});
    const TensorRef narrow = graph.output(graph.constant("narrow", nibbles));
    const TensorRef tiny = graph.output(graph.constant("tiny", floats({448, -0.5})));
    graph.output(graph.op("turned", "Transpose", {narrow}));
    graph.nodes[narrow.node].outputs[0].exactType = "int4";
    graph.nodes[tiny.node].outputs[0].exactType = "float8e4m3fn";
    graph.nodes[tiny.node].set(Attribute::ofBool(onnx::kOverridable, true));
    const Graph read = rewritten(graph);
    OPSCOPE_VERIFY_CLOSE(nodeOf(read, "narrow").value, nibbles);
    OPSCOPE_VERIFY_CLOSE(nodeOf(read, "tiny").value, floats({448, -0.5}));
    QCOMPARE(nodeOf(read, "narrow").outputs[0].exactType, "int4");
    QCOMPARE(nodeOf(read, "turned").outputs[0].exactType, "int4");
    QVERIFY(nodeOf(read, "tiny").boolOr(onnx::kOverridable, false));
    graph.nodes[tiny.node].value = floats({0.3F, 1});
    OPSCOPE_VERIFY_ERROR(rewritten(graph), "is no value of float8e4m3fn");
  }

  void listsWeightsAsInputsInIr3() {
    BuiltGraph graph(3, 8);
    graph.output(graph.op("y", "Neg", {graph.constant("w", floats({1}))}));
    std::vector<WrittenFile> files = onnx::writer().write(graph);
    files[0].bytes[1] = 4;  // from this IR version on, the reader tells such a weight
    const Graph read = readBack(files);
    QVERIFY(nodeOf(read, "w").boolOr(onnx::kOverridable, false));
  }

  void movesLargeWeightsOutside() {
    BuiltGraph graph;
    std::mt19937 random(1);
    const std::vector<Tensor> values{test::randomFloats(random, {300}), floats({1}), test::randomFloats(random, {500})};
    for (size_t i = 0; i < values.size(); ++i) graph.output(graph.constant("w" + std::to_string(i), values[i]));
    QCOMPARE(onnx::writeModel(graph).files.size(), 1);
    const Graph read = readBack(onnx::writeModel(graph, {.mostInlineBytes = 2000}).files);
    for (size_t i = 0; i < values.size(); ++i) {
      const Node& weight = read.node(read.outputs.at(i).tensor.node);
      OPSCOPE_VERIFY_CLOSE(weight.value, values[i]);
      QCOMPARE(weight.attribute(onnx::kExternalFile) != nullptr, i != 1);
    }
  }

  void refusesCycles() {
    BuiltGraph graph;
    graph.output(graph.op("snake", "Neg", {{0}}));
    OPSCOPE_VERIFY_ERROR(onnx::writeModel(graph), "'snake' lies in or after a cycle");
  }
};

QTEST_GUILESS_MAIN(TestOnnxWriter)
#include "tst_onnx_writer.moc"
