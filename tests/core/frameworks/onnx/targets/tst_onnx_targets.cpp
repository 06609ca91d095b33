#include <QTest>

#include "core/frameworks/onnx/dialect.hpp"
#include "core/frameworks/onnx/nodes.hpp"
#include "core/frameworks/onnx/targets/facts.hpp"
#include "core/frameworks/onnx/targets/faults.hpp"
#include "core/frameworks/onnx/targets/limits.hpp"
#include "core/workbench/checking/checking.hpp"
#include "core/workbench/checking/kernel_matrix.hpp"
#include "core/workbench/explain/explain.hpp"

using namespace opscope;

namespace {

/// A model whose inner tensors declare no type, as most exporters leave them.
class Model {
 public:
  explicit Model(int32_t opSet, int32_t irVersion = 8) {
    graph.dialect = &onnx::dialect();
    graph.producerVersion = irVersion;
    graph.opSets = {{"", opSet}};
  }

  TensorRef input(DType dtype, const Shape& shape = {2, 2}) {
    const TensorRef tensor = add("Placeholder", {});
    graph.nodes.back().outputs[0].dtype = dtype;
    graph.nodes.back().outputs[0].shape = shape;
    return graph.inputs.emplace_back(Endpoint{tensor}).tensor;
  }

  TensorRef ints(const Shape& shape, const std::vector<int64_t>& values) {
    return {graph.add(makeConstant("ints" + std::to_string(graph.nodes.size()), Tensor::of(shape, values)))};
  }

  TensorRef add(const std::string& op, std::vector<TensorRef> inputs, std::vector<Attribute> attributes = {}) {
    const std::string name = op + std::to_string(graph.nodes.size());
    const auto version = static_cast<int32_t>(onnx::opSetOf(graph, onnx::domainOf(op)));
    return {graph.add({.name = name,
                       .op = op,
                       .inputs = std::move(inputs),
                       .attributes = std::move(attributes),
                       .outputs = {{.name = name}},
                       .version = version})};
  }

  CheckSubject giving(TensorRef output) {
    graph.outputs = {{output}};
    return subjectOfModel("model", std::make_shared<Graph>(graph));
  }

  Graph graph;
};

NamedTarget target(std::string_view name) { return findTarget(targetFamilies(), name); }

/// "runs", or each finding's kind and op: "missing-kernel Cos".
QString said(const CheckSubject& subject, std::string_view name) {
  QStringList findings;
  for (const Finding& finding : checkAgainst(subject, target(name)).findings)
    findings << QString::fromStdString(std::string(nameOf(finding.kind)) + ' ' + finding.op);
  return findings.empty() ? "runs" : findings.join(", ");
}

CheckSubject oneNode(const std::string& op, DType dtype, int32_t opSet) {
  Model model(opSet);
  return model.giving(model.add(op, {model.input(dtype)}));
}

}  // namespace

class TestOnnxTargets : public QObject {
  Q_OBJECT

 private slots:
  void limitsComeFirst() {
    Model model(13, 10);
    const CheckSubject subject = model.giving(model.add("Relu", {model.input(DType::Float32)}));
    const Finding finding = checkAgainst(subject, target("ort-cpu@1.17.3")).findings.at(0);
    QCOMPARE(finding.cause, onnx::kIrVersionCause);
    QCOMPARE(finding.fixedIn, Release::parse("1.18.0"));
    QCOMPARE(said(subject, "ort-cpu@1.18.0"), "runs");
    QCOMPARE(onnx::highestOpSet(*target("ort-wasm@1.17.3").target, ""), 20);
  }

  void anUnusedDomainHasItsLimitToo() {
    Model model(13);
    model.graph.opSets.insert(model.graph.opSets.end(), {{"ai.onnx.ml", 5}, {"com.example", 99}});
    const CheckSubject subject = model.giving(model.add("Relu", {model.input(DType::Float32)}));
    QCOMPARE(said(subject, "ort-cpu@1.17.3"), "op-version opset");
    QCOMPARE(said(subject, "ort-cpu@1.20.1"), "runs");
  }

  void aKernelGoesByVersionAndType() {
    QCOMPARE(said(oneNode("Relu", DType::Int32, 13), "ort-cpu"), "unsupported-arguments Relu");
    QCOMPARE(said(oneNode("Relu", DType::Int32, 14), "ort-cpu"), "runs");
    QCOMPARE(said(oneNode("Relu", DType::Int64, 14), "ort-cpu@1.20.1"), "missing-kernel Relu");
    QCOMPARE(said(oneNode("Relu", DType::Int64, 18), "ort-cpu@1.20.1"), "runs");
    QCOMPARE(said(oneNode("Tan", DType::Float16, 13), "ort-cpu"), "runs");
    QCOMPARE(said(oneNode("HardSwish", DType::Float32, 13), "ort-cpu"), "unknown-op HardSwish");
    QCOMPARE(said(oneNode("com.example.Magic", DType::Float32, 13), "ort-cpu"), "unknown-op com.example.Magic");
    QCOMPARE(said(oneNode("com.microsoft.Gelu", DType::Float32, 13), "ort-wasm@1.14.0"), "runs");
  }

  void anUnusedNodeNeedsAKernelForItsInferredType() {
    Model model(13);
    const TensorRef x = model.input(DType::Float32);
    const TensorRef wide = model.add("Cast", {x}, {Attribute::ofInt("to", 11)});
    model.add("Tan", {model.add("Neg", {wide})});
    QCOMPARE(said(model.giving(model.add("Relu", {x})), "ort-cpu@1.26.0"), "missing-kernel Tan");
  }

  void typesMustAgree() {
    Model model(14);
    const TensorRef sum = model.add("Add", {model.input(DType::Float32), model.input(DType::Float64)});
    QCOMPARE(said(model.giving(sum), "ort-cpu"), "unsupported-arguments Add");
  }

  void aSequenceTakesOnlyItsOwnType() {
    for (const DType item : {DType::Float32, DType::Int32}) {
      Model model(14);
      const TensorRef floats = model.add("SequenceConstruct", {model.input(DType::Float32)});
      const TensorRef length = model.add("SequenceLength", {model.add("SequenceInsert", {floats, model.input(item)})});
      QCOMPARE(said(model.giving(length), "ort-cpu"),
               item == DType::Float32 ? "runs" : "unsupported-arguments SequenceInsert");
    }
  }

  void attentionDoesNotBroadcastItsMask() {
    const auto verdict = [](int64_t queries, const Shape& mask) {
      Model model(23);
      const TensorRef q = model.input(DType::Float32, {2, 2, queries, 4});
      const TensorRef k = model.input(DType::Float32, {2, 2, 3, 4});
      return said(model.giving(model.add("Attention", {q, k, k, model.input(DType::Bool, mask)})), "ort-cpu");
    };
    QCOMPARE(verdict(3, {2, 1, 3, 3}), "runs");
    QCOMPARE(verdict(1, {2, 1, 1, 3}), "runs");
    QCOMPARE(verdict(3, {2, 1, 1, 3}), "unsupported-arguments Attention");
    QCOMPARE(verdict(-1, {2, 1, 1, 3}), "unverified Attention");
  }

  void samePaddingRefusesDilations() {
    const auto verdict = [](int64_t dilation, std::string_view name) {
      Model model(13);
      const std::vector operands{model.input(DType::Float32, {1, 1, 8, 8}), model.input(DType::Float32, {1, 1, 3, 3})};
      const std::vector attributes{Attribute::ofString("auto_pad", "SAME_UPPER"),
                                   Attribute::ofInts("dilations", {dilation, 1})};
      return said(model.giving(model.add("Conv", operands, attributes)), name);
    };
    QCOMPARE(verdict(1, "ort-wasm"), "runs");
    QCOMPARE(verdict(2, "ort-wasm"), "unsupported-arguments Conv");
    QCOMPARE(verdict(2, "ort-webgpu"), "unverified Conv");
  }

  void aNewerReleaseMayRefuseMore() {
    Model model(13);
    const std::vector operands{model.input(DType::Float32, {1, 3}), model.ints({4}, {0, 3, 0, 0})};
    const CheckSubject subject = model.giving(model.add("Pad", operands, {Attribute::ofString("mode", "reflect")}));
    QCOMPARE(said(subject, "ort-cpu@1.23.2"), "runs");
    QCOMPARE(said(subject, "ort-cpu@1.26.0"), "unsupported-arguments Pad");
  }

  void whatOnlyOpscopeRunsIsInvalid() {
    const auto verdict = [](const std::string& op, const Shape& shape, int64_t value) {
      Model model(13);
      return said(model.giving(model.add(op, {model.input(DType::Int64, {1, 3}), model.ints(shape, {value})})),
                  "ort-cpu");
    };
    QCOMPARE(verdict("Squeeze", {1}, 0), "runs");
    QCOMPARE(verdict("Squeeze", {}, 0), "unsupported-arguments Squeeze");
    QCOMPARE(verdict("Gather", {}, -1), "runs");
    QCOMPARE(verdict("Gather", {}, 1), "unsupported-arguments Gather");
    QCOMPARE(verdict("Div", {}, 1), "runs");
    QCOMPARE(verdict("Div", {}, 0), "unsupported-arguments Div");
  }

  void anAttributeHasItsType() {
    const auto verdict = [](const Attribute& alpha) {
      Model model(13);
      return said(model.giving(model.add("LeakyRelu", {model.input(DType::Float32)}, {alpha})), "ort-cpu");
    };
    QCOMPARE(verdict(Attribute::ofFloat("alpha", 1)), "runs");
    QCOMPARE(verdict(Attribute::ofInt("alpha", 1)), "unsupported-arguments LeakyRelu");
  }

  void theOptimiserBreaksAFusion() {
    Model model(14);
    const TensorRef x = model.input(DType::Float64);
    const CheckSubject subject = model.giving(model.add("Mul", {x, model.add("Sigmoid", {x})}));
    QCOMPARE(said(subject, "ort-wasm@1.26.0"), "unsupported-arguments Sigmoid");
    QCOMPARE(said(subject, "ort-wasm@1.31.1"), "runs");
  }

  void aBinaryForestIsWrongInSomeReleases() {
    Model model(13);
    model.graph.opSets.emplace_back("ai.onnx.ml", 1);
    const std::vector attributes{Attribute::ofInts("classlabels_int64s", {0, 1}), Attribute::ofInts("class_ids", {0}),
                                 Attribute::ofFloats("class_weights", {0.25})};
    const TensorRef label = model.add("ai.onnx.ml.TreeEnsembleClassifier", {model.input(DType::Float32)}, attributes);
    QCOMPARE(said(model.giving(label), "ort-cpu"), "unsupported-arguments ai.onnx.ml.TreeEnsembleClassifier");
    model.graph.nodes.back().outputs.push_back({.name = "scores"});
    const CheckSubject subject = model.giving(label);
    QVERIFY(said(subject, "ort-cpu@1.26.0").contains("wrong-result"));
    QVERIFY(!said(subject, "ort-cpu@1.31.1").contains("wrong-result"));
  }

  void javaScriptLimitsTheEnds() {
    QCOMPARE(said(oneNode("Relu", DType::Float16, 13), "ort-cpu@1.17.3"),
             "unsupported-arguments Placeholder, unsupported-arguments Relu");
    QCOMPARE(said(oneNode("SequenceConstruct", DType::Float32, 13), "ort-wasm"),
             "unsupported-arguments SequenceConstruct");
  }

  void webGpuLeavesWhatItLacksToTheCpu() {
    QCOMPARE(said(oneNode("Relu", DType::Float32, 13), "ort-webgpu"), "runs");
    QCOMPARE(said(oneNode("Softsign", DType::Float32, 13), "ort-webgpu"), "not-delegated Softsign");
    QCOMPARE(said(oneNode("Tan", DType::Float64, 13), "ort-webgpu@1.26.0"), "missing-kernel Tan");
  }

  void aReleaseThatWasNotTriedHasOnlyWhatItsNeighboursShare() {
    QCOMPARE(target("ort-cpu@1.17.0").name, "ort-cpu@1.17.3");
    const std::vector<Release>& releases = onnx::survey().releases;
    const size_t at = std::ranges::find(releases, onnx::survey().untried.at(0)) - releases.begin();
    for (const onnx::History& history : onnx::survey().histories) {
      const std::string& letters = history.letters[0];
      QCOMPARE(letters[at], letters[at - 1] == letters[at + 1] ? letters[at - 1] : '?');
    }
  }

  void everyFaultHasAWitness() {
    for (const auto* faults : {&onnx::refusedArguments(), &onnx::refusedQuantization(), &onnx::windowFaults(),
                               &onnx::samplingFaults(), &onnx::attentionFaults(), &onnx::fusedTransformerFaults(),
                               &onnx::brokenFusions(), &onnx::gpuFaults(), &onnx::wrongValues()}) {
      for (const onnx::Fault& fault : *faults) QVERIFY2(onnx::survey().faults.contains(fault.name), fault.name);
    }
  }

  void theMatrixIsByProduct() {
    const KernelMatrix& matrix = *kernelMatrixOf(*target("ort-wasm").family);
    QCOMPARE(matrix.columns().size(), 3);
    QCOMPARE(arrivalText(*matrix.columns()[0], "Relu"), "1.14.0");
    QCOMPARE(arrivalText(*matrix.columns()[2], "LSTM"), "never");
    QCOMPARE(kernelMatrix().product(), "TensorFlow.js");
  }

  void explains_data() {
    QTest::addColumn<QString>("kind");
    QTest::addColumn<QString>("part");
    const auto row = [](const char* text, const char* kind, const char* part) { QTest::newRow(text) << kind << part; };
    row("Unsupported model IR version: 10, max supported IR version: 9", "op-version", "Runtime 1.18.0 or later");
    row("Opset 21 is under development and support for this is limited. Current official support for domain ai.onnx is "
        "till opset 20.",
        "op-version", "--target ort-cpu@1.17.3");
    row("Can't create a session. ERROR_CODE: 9, ERROR_MESSAGE: Could not find an implementation for Conv(11) node with "
        "name 'conv_y'",
        "missing-kernel", "--target ort-wasm");
    row("Failed to find kernel for com.microsoft.QuickGelu(1) (node:'QuickGelu')", "missing-kernel", "'disabled'");
    row("Fatal error: com.microsoft:MatMulNBits(-1) is not a registered function/op", "unknown-op", "or later");
    row("No Op registered for HardSwish with domain_version of 13", "unknown-op", "came with opset 14");
    row("Type Error: Type parameter (T) of Optype (Add) bound to different types (tensor(float) and tensor(double) in "
        "node (sum).",
        "invalid-graph", "inputs of Add");
    row("Type Error: Type 'tensor(int32)' of input parameter (x) of operator (Relu) in node (relu_y) is invalid.",
        "invalid-graph", "Relu does not allow int32");
    row("Got invalid dimensions for input: x for the following indices\n index: 1 Got: 8 Expected: 3\n index: 3 Got: 3 "
        "Expected: 8\n Please fix either the inputs or the model.",
        "wrong-shape", "[0, 3, 1, 2]");
    row("Invalid rank for input: x Got: 3 Expected: 4 Please fix either the inputs or the model.", "wrong-shape",
        "batch axis");
    row("Unexpected input data type. Actual: (tensor(double)) , expected: (tensor(float))", "wrong-type",
        "is double, and must be float");
    row("Load model from m.onnx failed:Protobuf parsing failed.", "bad-file", "LFS");
    row("8533456\n", "bare-number", "onnxruntime-node");
  }

  void explains() {
    QFETCH(const QString, kind);
    QFETCH(const QString, part);
    const std::vector<Explanation> answers = explainError(QTest::currentDataTag(), nullptr);
    QCOMPARE(answers.size(), 1);
    QCOMPARE(QString::fromStdString(answers[0].kind), kind);
    std::string all = answers[0].title + answers[0].cause;
    for (const Remedy& remedy : answers[0].remedies) all += remedy.text;
    QVERIFY2(QString::fromStdString(all).contains(part), all.c_str());
  }

  void explainsAMissingKernelByTheModel() {
    const CheckSubject subject = oneNode("Cos", DType::Float64, 13);
    const auto answers = explainError("Could not find an implementation for Cos(7) node with name 'Cos1'", &subject);
    QCOMPARE(answers.at(0).nodes, std::vector<NodeId>{1});
    QCOMPARE(answers[0].remedies.at(0).release, checkAgainst(subject, target("ort-cpu@1.26.0")).findings.at(0).fixedIn);
  }
};

QTEST_GUILESS_MAIN(TestOnnxTargets)
#include "tst_onnx_targets.moc"
