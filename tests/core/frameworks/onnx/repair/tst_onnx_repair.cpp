#include <fmt/core.h>

#include <QTest>

#include "core/frameworks/onnx/formats/file_faults.hpp"
#include "core/frameworks/onnx/nodes.hpp"
#include "core/frameworks/onnx/repair/rule.hpp"
#include "core/frameworks/onnx/repair/versions.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/checking/asked_part.hpp"
#include "core/workbench/engine/backends.hpp"
#include "core/workbench/repair/repairing.hpp"
#include "tests/core/frameworks/onnx/repair/cases.hpp"
#include "tests/support/tensors.hpp"

using namespace opscope;
using test::fed;
using test::NodeCase;
using test::OnnxModel;
using test::weights;

namespace {

NamedTarget target(const std::string& name) { return findTarget(targetFamilies(), name); }

int64_t countOf(const Graph& graph, const std::string& op) { return std::ranges::count(graph.nodes, op, &Node::op); }

OnnxModel gated(DType dtype) {
  OnnxModel model(13);
  const TensorRef x = model.add(fed({9}, dtype));
  model.output(model.node("Mul", "y", {x, model.node("Sigmoid", "gate", {x})}));
  return model;
}

/// A product of two decoded tensors, of which the second is int8.
OnnxModel quantizedProduct() {
  OnnxModel model(13);
  const TensorRef scale = model.add({Tensor::scalar(0.01F)});
  const TensorRef x = model.node("DequantizeLinear", "a", {model.add(fed({2, 8}, DType::UInt8, 0, 255)), scale});
  const TensorRef w = model.node("DequantizeLinear", "b", {model.add(weights({8, 3}, DType::Int8, -128, 127)), scale});
  model.output(model.node("MatMul", "y", {x, w}));
  return model;
}

/// Gelu where the input "c" is true, and otherwise Neg.
OnnxModel branching() {
  OnnxModel model(20, 9);
  model.function("yes", "Gelu");
  model.function("no", "Neg");
  const TensorRef condition = model.add({Tensor::scalar(true), true}, "c");
  model.output(model.node("If", "y", {condition, model.add(fed({4}), "x")},
                          {Attribute::ofFunction("then_branch", "yes"), Attribute::ofFunction("else_branch", "no"),
                           Attribute::ofInt(onnx::kCaptured, 1)}));
  return model;
}

/// Empty where the target has nothing against the repaired model, and that gives the old results.
std::string faultOfRepair(const OnnxModel& model, const std::string& name) {
  const NamedTarget wanted = target(name);
  const auto repaired =
      std::make_shared<const Graph>(rewrite::repair(model.shared(), *wanted.target, {constantEvaluator()}).graph);
  const TargetReport report = checkSubject(makeSubject(repaired, {}, {}, constantEvaluator()), wanted);
  return report.verdict >= Verdict::Suspect ? report.findings[0].reason : model.differenceOf(*repaired);
}

}  // namespace

#define VERIFY_EMPTY(text)                  \
  do {                                      \
    const std::string fault = text;         \
    QVERIFY2(fault.empty(), fault.c_str()); \
  } while (false)

class TestOnnxRepair : public QObject {
  Q_OBJECT

 private slots:
  void everyRuleKeepsTheResult() {
    std::vector<OnnxModel> models{quantizedProduct()};
    for (const NodeCase& c : test::ruleCases()) models.push_back(c.model());
    const onnx::repair::Rules& rules = onnx::repair::repairRules();
    std::vector<int> uses(rules.size());
    std::vector<std::string> faults;
    const auto tryEachRule = [&](const OnnxModel& model, const Graph& graph) {
      const rewrite::Knowledge known(std::make_shared<const Graph>(graph), {}, constantEvaluator());
      bool isUsed = false;
      for (size_t index = 0; index < rules.size(); ++index) {
        const auto patch = rules[index].propose(known, graph.outputs[0].tensor.node, constantEvaluator());
        if (!patch) continue;
        ++uses[index];
        isUsed = true;
        rewrite::PatchedGraph patched(graph);
        patched.apply(*patch);
        if (const std::string fault = model.differenceOf(patched.take()); !fault.empty())
          faults.push_back(fmt::format("\n{}: {}", patch->label, fault));
      }
      if (!isUsed)
        faults.push_back(fmt::format("\nno rule fits {}: {}", graph.nodes.back().op, known.certain.problems.back()));
    };
    for (const OnnxModel& model : models) tryEachRule(model, model.graph);
    // Some rules apply while a model is on its way to another opset.
    for (const NodeCase& c : test::opSetCases()) {
      if (c.op != "Softmax" && c.op != "MaxPool") continue;
      const OnnxModel model = c.model();
      Graph moved = model.graph;
      moved.opSets = {{"", 18}};
      tryEachRule(model, moved);
    }
    for (size_t index = 0; index < rules.size(); ++index) {
      if (uses[index] == 0)
        faults.push_back(fmt::format("\nno case tried {} {}", joined(rules[index].ops), rules[index].label));
    }
    QVERIFY2(faults.empty(), abridged(faults, 30).c_str());
  }

  void anotherOpSetKeepsTheResult() {
    std::vector<std::string> faults;
    for (const NodeCase& c : test::opSetCases()) {
      const OnnxModel model = c.model();
      const int64_t other = c.opSet > 18 ? 18 : 22;
      const rewrite::Rewritten converted = onnx::repair::withOpSet(model.graph, "", other, constantEvaluator());
      const std::string fault = model.differenceOf(converted.graph);
      if (!fault.empty()) faults.push_back(fmt::format("\n{} of opset {}: {}", c.op, c.opSet, fault));
      QCOMPARE(onnx::opSetOf(converted.graph, ""), other);
    }
    QVERIFY2(faults.empty(), abridged(faults, 30).c_str());
  }

  void chainsOfRulesSatisfyAnOldRelease() {
    std::vector<std::string> faults;
    for (const NodeCase& c : test::ruleCases()) {
      // That release's JavaScript cannot pass these, and a repair keeps the types of inputs.
      if (onnx::repair::isHalf(c.operands[0].value.dtype())) continue;
      const std::string fault = faultOfRepair(c.model(), "ort-cpu@1.14.0");
      if (!fault.empty()) faults.push_back(fmt::format("\n{} of opset {}: {}", c.op, c.opSet, fault));
    }
    QVERIFY2(faults.empty(), abridged(faults, 30).c_str());
  }

  void mendsHowTheFileIsWritten() {
    OnnxModel model = branching();
    Function& taken = model.graph.functions[0];
    taken.results = {{taken.arguments[0]}};
    Node& other = model.graph.nodes[model.graph.functions[1].results[0].node];
    other.set(Attribute::ofString(onnx::kHidesOuterName, "x"));
    other.set(Attribute::ofString(onnx::kRepeatedName, "y"));
    const TargetReport report =
        checkSubject(makeSubject(model.shared(), {}, {}, constantEvaluator()), target("ort-cpu"));
    for (const char* cause : {"outer-result", "hidden-name", "repeated-name"})
      QVERIFY2(std::ranges::count(report.findings, cause, &Finding::cause) == 1, cause);
    VERIFY_EMPTY(faultOfRepair(model, "ort-cpu"));
    const Graph repaired = rewrite::repair(model.shared(), *target("ort-cpu").target, {constantEvaluator()}).graph;
    QCOMPARE(checkAgainst(subjectOfModel("", std::make_shared<const Graph>(repaired)), target("ort-cpu")).verdict,
             Verdict::Runs);
  }

  void repairsInnerTensorsOfTypesThatNoInputMayHave() {
    OnnxModel model(20, 9);
    const TensorRef half = model.node("Cast", "half", {model.add(fed({9}))}, {Attribute::ofInt("to", 10)});
    model.output(model.node("Cast", "y", {model.node("Gelu", "gelu", {half})}, {Attribute::ofInt("to", 1)}));
    VERIFY_EMPTY(faultOfRepair(model, "ort-cpu@1.14.0"));
  }

  void omitsNoZeroPointBeforeAnother() {
    const NodeCase conv{
        "ConvInteger", 13, {fed({1, 1, 3, 3}, DType::UInt8, 0, 9), weights({1, 1, 2, 2}, DType::Int8, -9, 9)}};
    const auto repair = repairModel(conv.model().shared(), {.target = target("ort-wasm@1.17.3")});
    const std::vector<TensorRef>& inputs = repair->graph->node(findTensor(*repair->graph, "y").node).inputs;
    QVERIFY(inputs.size() == 4 && inputs[2]);
  }

  void mendsWhatTheOptimiserBreaks() {
    VERIFY_EMPTY(faultOfRepair(quantizedProduct(), "ort-cpu@1.20.1"));
    VERIFY_EMPTY(faultOfRepair(gated(DType::Float64), "ort-wasm@1.17.3"));
    OnnxModel model(14);
    const TensorRef positive = model.node("Relu", "r", {model.add(fed({9}, DType::Int32, -5, 5))});
    model.output(model.node("Clip", "y", {positive, model.add({Tensor::scalar<int32_t>(1)})}));
    VERIFY_EMPTY(faultOfRepair(model, "ort-wasm@1.17.3"));
  }

  void lowersTheVersionsAndKeepsTheEndpoints() {
    OnnxModel model = NodeCase{"Relu", 23, {fed({1, 3})}}.model();
    model.graph.opSets.emplace_back(onnx::kClassicalMl, 5);
    model.graph.nodes[0].outputs[0].shape = Shape{-1, 3};
    model.graph.nodes[0].outputs[0].sizeNames = {"batch", ""};
    const auto repair = repairModel(model.shared(), {.target = target("ort-wasm@1.17.3")});
    QVERIFY(repair->isComplete);
    const Graph written = readBack(repair->files);
    QCOMPARE(written.producerVersion, 9);
    QCOMPARE(written.opSets, (decltype(written.opSets){{"", 20}}));
    QCOMPARE(written.node(findTensor(written, "t0").node).outputs[0].sizeNames.at(0), "batch");
    VERIFY_EMPTY(model.differenceOf(written));
  }

  void leavesASoundModelAlone() {
    const auto repair = repairModel(gated(DType::Float32).shared(), {.target = target("ort-wasm@1.17.3")});
    QVERIFY(repair->isComplete);
    QVERIFY(repair->changes.empty());
  }

  void namesWhatCannotBeConverted() {
    const NodeCase resize{"Resize",
                          19,
                          {fed({1, 1, 2, 2}), {}, {Tensor::of<float>({4}, {1, 1, 2, 2})}},
                          {Attribute::ofString("coordinate_transformation_mode", "half_pixel_symmetric")}};
    const auto repair = repairModel(resize.model().shared(), {.target = target("ort-cpu@1.14.0")});
    QVERIFY(repair->hasFaults && !repair->isComplete);
    QCOMPARE(onnx::opSetOf(*repair->graph, ""), 19);
    QVERIFY2(joined(repair->notes).find("cannot be written in opset 18: its coordinate_transformation_mode") !=
                 std::string::npos,
             joined(repair->notes).c_str());
  }

  void neverNarrowsWholeNumbers() {
    const NodeCase unique{"PRelu", 16, {fed({4}, DType::UInt64, 0, 9), fed({4}, DType::UInt64, 0, 9)}};
    const auto repair = repairModel(unique.model().shared(), {.target = target("ort-cpu@1.14.0")});
    QCOMPARE(countOf(*repair->graph, "Cast"), 0);
    QVERIFY(!repair->isComplete);
  }

  void repairsInsideBranches() {
    VERIFY_EMPTY(faultOfRepair(branching(), "ort-cpu@1.14.0"));
    QCOMPARE(countOf(*repairModel(branching().shared(), {.target = target("ort-cpu@1.14.0")})->graph, "If"), 1);
  }

  void repairsEachCallOfAFunctionInItsOwnType() {
    OnnxModel model(14);
    model.function("local.Rectify", "Relu");
    model.output(model.node("local.Rectify", "whole", {model.add(fed({4}, DType::Int64))}));
    model.output(model.node("local.Rectify", "real", {model.add(fed({4}))}));
    VERIFY_EMPTY(faultOfRepair(model, "ort-wasm@1.17.3"));
  }

  void aPinFoldsItsBranch() {
    RepairRequest request{.foldBranches = true};
    const Graph pinned = withPins(branching().graph, {{"c", 0}}, request.tensors);
    const auto repair = repairModel(std::make_shared<const Graph>(pinned), request);
    QVERIFY(repair->isComplete);
    QCOMPARE(countOf(*repair->graph, "If") + countOf(*repair->graph, "Gelu"), 0);
    QCOMPARE(tensorName(*repair->graph, repair->graph->outputs.at(0).tensor), "y");
  }

  void foldsBatchNormsAndConstants() {
    OnnxModel model(13);
    const TensorRef filter = model.node("Neg", "filter", {model.add(weights({3, 2, 2, 2}))});
    std::vector<TensorRef> inputs{model.node("Conv", "conv", {model.add(fed({1, 2, 4, 4})), filter})};
    for (int i = 0; i < 4; ++i) inputs.push_back(model.add(weights({3}, DType::Float32, 0.5, 1)));
    model.output(model.node("BatchNormalization", "y", inputs));
    const auto repair = repairModel(model.shared(), {.foldConstants = true, .foldBatchNorms = true});
    QCOMPARE(repair->after.ops, 1);
    VERIFY_EMPTY(model.differenceOf(*repair->graph));
  }

  void aCutTensorKeepsItsName() {
    OnnxModel model(13);
    const TensorRef halves = model.node("Split", "halves", {model.add(fed({4}), "x")}, {}, 2);
    model.output(model.node("Neg", "y", {model.node("Add", "sum", {halves, {halves.node, 1}})}));
    const auto repair =
        repairModel(model.shared(), {.tensors = {.inputs = {{.name = "halves.1"}}, .outputs = {"sum"}}});
    QVERIFY(repair->isComplete);
    const Graph written = readBack(repair->files);
    QCOMPARE(tensorName(written, written.inputs.at(1).tensor), "halves.1");
    QCOMPARE(written.node(written.inputs[1].tensor.node).outputs[0].shape, Shape{2});
    QCOMPARE(tensorName(written, written.outputs.at(0).tensor), "sum");
  }

  void aCutTensorOfOpenSizeFitsTheOtherInputs() {
    OnnxModel model(13);
    const TensorRef x = model.add(fed({1, 5}), "x");
    model.graph.nodes[x.node].outputs[0].shape = Shape{-1, -1};
    model.output(model.node("Add", "y", {x, model.node("Neg", "minus", {x})}));
    const auto repair =
        repairModel(model.shared(), {.tensors = {.inputs = {{.name = "minus"}, {.name = "x", .shape = Shape{2, 5}}}}});
    QVERIFY(repair->isComplete);
    const Graph written = readBack(repair->files);
    QCOMPARE(written.node(findTensor(written, "minus").node).outputs[0].shape, Shape({-1, -1}));
  }

  void isNotWrittenInAnotherFormat() {
    QVERIFY(!refusalOf(branching().graph, {.writer = &writerFor("part.pb")}).empty());
    QVERIFY(refusalOf(branching().graph, {.writer = &writerFor("part.onnx")}).empty());
  }
};

QTEST_GUILESS_MAIN(TestOnnxRepair)
#include "tst_onnx_repair.moc"
