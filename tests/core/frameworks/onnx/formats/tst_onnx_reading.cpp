#include <fmt/core.h>
#include <onnx.pb.h>

#include <QDir>
#include <QTemporaryDir>
#include <QTest>

#include "core/catalog/catalog.hpp"
#include "core/formats/protobuf.hpp"
#include "core/graph/named_shape.hpp"
#include "core/runtime/runner.hpp"
#include "core/tensor/limits.hpp"
#include "core/workbench/engine/document.hpp"
#include "core/workbench/engine/model_inputs.hpp"
#include "core/workbench/tracking/pipeline_run.hpp"
#include "tests/support/tensors.hpp"

using namespace opscope;

namespace {

/// A float input. A size is a number, or a name in quotes.
std::string input(const std::string& name, const std::vector<std::string>& sizes) {
  std::string shape;
  for (const std::string& size : sizes)
    shape += fmt::format("sizes {{ {}: {} }}", size[0] == '"' ? "name" : "number", size);
  return fmt::format(R"(inputs {{ name: "{}" type {{ tensor {{ element: 1 shape {{ {} }} }} }} }})", name, shape);
}

std::string node(const std::string& op, const std::string& inputs, const std::string& output,
                 const std::string& rest = "") {
  return fmt::format(R"(nodes {{ op: "{}" inputs: [{}] outputs: "{}" {} }})", op, inputs, output, rest);
}

/// With the output "y".
std::string modelOf(const std::string& graph) {
  onnx::schema::Model model;
  protobuf::parseText(fmt::format(R"(ir_version: 8 graph {{ {} outputs {{ name: "y" }} }} op_sets {{ version: 17 }}
                                     metadata {{ key: "author" value: "<b>" }})",
                                  graph),
                      model, [] {});
  return protobuf::serialise(model);
}

std::string withExternalWeight(const std::string& path, const std::string& offset = "4") {
  return modelOf(
      input("x", {"2"}) + node("Add", R"("x", "w")", "y") +
      fmt::format(R"(weights {{ name: "w" type: 1 sizes: 2 is_external: 1 external {{ key: "location" value: "{}" }}
                                external {{ key: "offset" value: "{}" }} }})",
                  path, offset));
}

std::vector<Tensor> outputsOf(const Graph& graph, const RunRequest& request = {}) {
  const BoundRequest bound = bindRequest(graph, request);
  const auto runner = makeRunner(graph, bound.feeds, bound.fetches, {});
  std::vector<Tensor> outputs = runner->run(bound.tensors).outputs;
  for (Tensor& output : outputs) output = output.clone();
  return outputs;
}

}  // namespace

class TestOnnxReading : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;

  std::string saved(const QString& name, std::string_view bytes) const {
    QDir().mkpath(QFileInfo(folder_.filePath(name)).path());
    QFile file(folder_.filePath(name));
    file.open(QIODevice::WriteOnly);
    file.write(QByteArrayView(bytes).toByteArray());
    return file.fileName().toStdString();
  }
  Graph opened(std::string_view bytes) const { return readModel(saved("model/m.onnx", bytes)); }

 private slots:
  void keepsNamedSizesAndMetadata() {
    const Graph graph = opened(modelOf(input("x:0", {R"("batch")", "3", "-1"}) + node("Relu", R"("x:0")", "y")));
    const DeclaredTensor& x = graph.node(findTensor(graph, "x:0").node).outputs[0];
    QCOMPARE(namedShapeText(x.shape.value(), x, "×"), "batch×3×?");
    QCOMPARE(namedShapeText(x.shape.value(), x, "×", 4), "?×3×?");
    QCOMPARE(graph.metadata.back().second, "<b>");
  }

  void takesNodesInAnyOrderAndWithEqualNames() {
    const Graph graph = opened(modelOf(input("x", {"2"}) + node("Neg", R"("a")", "y", R"(name: "n")") +
                                       node("Exp", R"("x")", "a", R"(name: "n")")));
    QCOMPARE(outputsOf(graph)[0].numberAt(0), -1);
    QVERIFY(graph.nodes[1].name != graph.nodes[2].name);
  }

  void readsExternalData() {
    const std::vector<float> stored{0, 5, 6};
    saved("model/sub/w.bin", {reinterpret_cast<const char*>(stored.data()), 12});
    for (const char* path : {"sub/w.bin", "./sub/w.bin", R"(sub\\w.bin)"})
      QCOMPARE(outputsOf(opened(withExternalWeight(path)))[0].numberAt(0), 5);
    OPSCOPE_VERIFY_ERROR(opened(withExternalWeight("sub/w.bin", "8")), "'sub/w.bin' is truncated");
    OPSCOPE_VERIFY_ERROR(opened(withExternalWeight("sub/w.bin", "-4")), "no count of bytes");
  }

  void opensWithoutItsExternalDataAndNamesIt() {
    const Graph graph = opened(withExternalWeight("gone.bin"));
    QVERIFY(graph.notes.at(0).find("gone.bin") != std::string::npos);
    OPSCOPE_VERIFY_ERROR(outputsOf(graph), "'gone.bin' is missing");
  }

  void neverLeavesItsFolder() {
    const std::string secret = saved("secret.bin", "123456789012");
    QVERIFY(QDir(folder_.path()).mkpath("model"));
    QVERIFY(QFile::link(QString::fromStdString(secret), folder_.filePath("model/link.bin")));
    for (const std::string& path : {secret, std::string("../secret.bin"), std::string("a/../../secret.bin")})
      OPSCOPE_VERIFY_ERROR(opened(withExternalWeight(path)), "outside the model's folder");
    OPSCOPE_VERIFY_ERROR(outputsOf(opened(withExternalWeight("link.bin"))), "link.bin");
  }

  void namesWhatIsWrongWithAFile() {
    const std::string whole = modelOf(input("x", {"2"}) + node("Relu", R"("x")", "y"));
    for (size_t size = 4; size < whole.find("author") - 4; ++size)
      OPSCOPE_VERIFY_ERROR(opened(whole.substr(0, size)), "truncated");
    const std::string pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 99999\n";
    OPSCOPE_VERIFY_ERROR(opened(pointer), "Git LFS");
    saved("model/pointer.bin", pointer);
    OPSCOPE_VERIFY_ERROR(opened(withExternalWeight("pointer.bin", "4096")), "Git LFS");
    OPSCOPE_VERIFY_ERROR(opened(modelOf(node("Relu", R"("nowhere")", "y"))), "'nowhere', which nothing makes");
    OPSCOPE_VERIFY_ERROR(outputsOf(opened(modelOf(node("Neg", R"("y")", "a") + node("Exp", R"("a")", "y")))),
                         "a cycle");
  }

  void namesAllUnknownOpsAtOnce() {
    const Graph graph = opened(modelOf(input("x", {"2"}) + node("Warp", R"("x")", "a", R"(domain: "org.example")") +
                                       node("Placeholder", R"("a")", "y")));
    OPSCOPE_VERIFY_ERROR(outputsOf(graph), "unknown domain 'org.example'");
    OPSCOPE_VERIFY_ERROR(outputsOf(graph), "ai.onnx.Placeholder is an op that opscope does not know");
  }

  void keepsToTheLimits() {
    const Limits usual = limits();
    const auto restore = qScopeGuard([&] { limits() = usual; });
    const std::string sparse =
        R"(sparse_weights { sizes: 3000000000 values { name: "y" type: 1 sizes: 0 } indices { type: 7 sizes: 0 } })";
    OPSCOPE_VERIFY_ERROR(opened(modelOf(sparse)), "--max-tensor-mb");
    limits().nodes = 1;
    OPSCOPE_VERIFY_ERROR(opened(modelOf(node("Neg", R"("y")", "a") + node("Exp", R"("a")", "y"))), "--max-nodes");
  }

  void givesAClassifiersMapsAsAMatrix() {
    const Graph graph = opened(modelOf(input("x", {"1", "2"}) + R"(outputs { name: "label" }
      nodes { op: "LinearClassifier" domain: "ai.onnx.ml" inputs: "x" outputs: ["label", "scores"]
              attributes { name: "coefficients" floats: [0, -1, 0, 1] }
              attributes { name: "classlabels_strings" strings: ["cat", "dog"] } })" +
                                       node("ZipMap", R"("scores")", "y", R"(domain: "ai.onnx.ml")")));
    const std::vector<Tensor> outputs = outputsOf(graph);
    QCOMPARE(outputs[0].strings()[0], "dog");
    QCOMPARE(outputs[1].shape(), Shape({1, 2}));
  }

  void runsChannelsFirstLayersFusedWithEachNodeInOneStep() {
    std::string floats = "1";
    for (int i = 1; i < 64; ++i) floats += ", 1";
    const Graph graph = opened(
        modelOf(input("x", {"1", "8", "9", "9"}) + R"(weights { name: "w" type: 1 sizes: [8, 8, 1, 1] floats: [)" +
                floats + "] }" + node("Conv", R"("x", "w")", "a") + node("Relu", R"("a")", "b") +
                node("MaxPool", R"("b")", "c", R"(attributes { name: "kernel_shape" ints: [2, 2] })") +
                node("Conv", R"("c", "w")", "d") + node("GlobalAveragePool", R"("d")", "y")));
    const BoundRequest bound = bindRequest(graph, {});
    const auto runner = makeRunner(graph, bound.feeds, bound.fetches, {.backend = "simd", .fallback = false});
    const auto& steps = runner->steps();
    QCOMPARE(std::ranges::count(steps, "Transpose", &StepInfo::kernel), 1);
    const NodeId pool = findTensor(graph, "c").node;
    QCOMPARE(
        std::ranges::count_if(steps, [&](const StepInfo& step) { return std::ranges::count(step.nodes, pool) > 0; }),
        1);
  }

  void aPipelineFeedsAChannelsFirstModel() {
    // Its one row of boxes is made of the picture's first values, so the logit is that of black.
    saved(
        "hand/palm.onnx",
        modelOf(input("x", {"1", "3", "4", "4"}) + node("Flatten", R"("x")", "flat") +
                R"(weights { name: "from" type: 7 sizes: 1 longs: 0 } weights { name: "to" type: 7 sizes: 1 longs: 19 }
                                       weights { name: "axis" type: 7 sizes: 1 longs: 1 })" +
                node("Slice", R"("flat", "from", "to", "axis")", "y")));
    const auto pipeline = loadPipeline(saved("hand/pipeline.json", R"({"version": 1, "tracker": "mediapipe",
      "palm": {"model": "palm.onnx", "size": 4, "range": [-9, -8], "outputs": {"boxes": "y"}, "anchors": [{"cells": 1, "repeats": 1}],
               "threshold": 0.5, "overlap": 0.3, "region": {"shift": 0, "scale": 1}},
      "landmarks": {"model": "models/hand_landmark_lite.tflite", "size": 224, "range": [0, 1], "threshold": 0.5,
                    "outputs": {"landmarks": "Identity", "presence": "Identity_1"}, "region": {"shift": 0, "scale": 1}}})"));
    PipelineRun run(pipeline, {.keepsInputs = true});
    Tensor red(DType::UInt8, {1, 8, 8, 3});
    for (int64_t i = 0; i < red.size(); i += 3) red.data<uint8_t>()[i] = 255;
    QVERIFY(run.track({.pixels = red}, false).empty());
    const auto palm = std::ranges::find(run.stageRuns(), &TrackerStages::palm, &StageRun::role);
    QCOMPARE(palm->inputs[0].shape(), Shape({1, 3, 4, 4}));
    QVERIFY(palm->inputs[0].numberAt(5) > -8.01 && palm->inputs[0].numberAt(21) < -8.99);
    QCOMPARE(cropsOf(*pipeline, run.stageRuns()).at(0).tensor.shape(), Shape({1, 4, 4, 3}));
  }
};

QTEST_APPLESS_MAIN(TestOnnxReading)
#include "tst_onnx_reading.moc"
