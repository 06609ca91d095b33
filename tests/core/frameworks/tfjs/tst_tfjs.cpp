// The TF.js reader, and what opening any file involves.
#include <QDir>
#include <QTemporaryDir>
#include <QTest>

#include "core/frameworks/tfjs/dialect.hpp"
#include "core/resources/data_paths.hpp"
#include "core/tensor/limits.hpp"
#include "tests/core/formats/model_files.hpp"
#include "tests/core/formats/tfjs_samples.hpp"

using namespace opscope;
using namespace opscope::test;

namespace {

const std::string kFourFloats = bytesOf<float>({1, 2, 3, 4});
const std::string kPointer = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 16\n";

}  // namespace

class TestTfjs : public QObject {
  Q_OBJECT

 private slots:
  void cleanup() { limits() = {}; }

  void readsAHandModel() {
    const Graph graph = readModel(dataPath("models/handskeleton.json"));
    QCOMPARE(graph.dialect, &tfjsDialect());
    QCOMPARE(graph.node(graph.inputs.at(0).tensor.node).outputs[0].shape->at(1), 256);
    QCOMPARE(graph.outputs.size(), 2U);
    for (const Node& node : graph.nodes) QVERIFY(!node.isConstant() || node.value.shape() == node.outputs.at(0).shape);
  }

  void keepsQuantisedWeightsAsStored() {
    const Graph quantised = readModel(savedPath("tfjs/quant_uint8/model.json"));
    const Node& weights = nodeNamed(quantised, "w1");
    QCOMPARE(weights.value.dtype(), DType::UInt8);
    const Graph plain = readModel(savedPath("tfjs/plain/model.json"));
    OPSCOPE_VERIFY_CLOSE(decodedValue(weights), nodeNamed(plain, "w1").value,
                         weights.outputs[0].quantization.scales.at(0));
  }

  void readsAnySharding() {
    for (size_t cut = 0; cut <= kFourFloats.size(); ++cut) {
      const Graph graph = readBytes(kTwoShards, {{"a", kFourFloats.substr(0, cut)}, {"b", kFourFloats.substr(cut)}});
      OPSCOPE_VERIFY_CLOSE(nodeNamed(graph, "v").value, Tensor::scalar(1.0F));
      OPSCOPE_VERIFY_CLOSE(nodeNamed(graph, "w").value, Tensor::of<float>({3}, {2, 3, 4}));
    }
  }

  void readsGroupsOfOtherTypes() {
    const Graph graph =
        readBytes(kOtherTypes, {{"a", bytesOf<int32_t>({2}) + "up\x05"}, {"b", bytesOf<uint16_t>({0x3E00})}});
    QCOMPARE(nodeNamed(graph, "text").value.strings()[0], "up");
    OPSCOPE_VERIFY_CLOSE(nodeNamed(graph, "flag").value, Tensor::scalar(true));
    OPSCOPE_VERIFY_CLOSE(decodedValue(nodeNamed(graph, "half")), Tensor::scalar(1.5F));
  }

  void namesBrokenShards() {
    const std::string half = kFourFloats.substr(8);
    OPSCOPE_VERIFY_ERROR(readBytes(kTwoShards, {{"a", half}}), "'b' is missing");
    OPSCOPE_VERIFY_ERROR(readBytes(kTwoShards, {{"a", half}, {"b", "1"}}), "truncated, most likely 'b'");
    OPSCOPE_VERIFY_ERROR(readBytes(kTwoShards, {{"a", "1"}, {"b", half}}), "truncated, most likely 'a'");
    OPSCOPE_VERIFY_ERROR(readBytes(kTwoShards, {{"a", half}, {"b", half + "1"}}), "too long");
    OPSCOPE_VERIFY_ERROR(readBytes(kTwoShards, {{"a", kPointer}, {"b", half}}), "'a' is a Git LFS pointer");
  }

  void doesNotBlameAShardThatItHasLetGoOf() {
    const std::string model = R"({"modelTopology": {"node": [{"name": "w", "op": "Const"}]}, "weightsManifest": [
      {"paths": ["a", "b", "c"], "weights": [{"name": "w", "shape": [270, 262144], "dtype": "float32"}]}]})";
    const std::string third(size_t{90} << 20U, '\0');
    OPSCOPE_VERIFY_ERROR(readBytes(model, {{"a", third}, {"b", third + "1234"}, {"c", third}}),
                         "too long, most likely 'b'");
  }

  void readsEverySpellingOfAttributes() {
    const Graph graph = readBytes(kSpellings);
    const Node& node = graph.nodes.at(0);
    for (const char* name : {"base64", "bytes"}) QCOMPARE(node.stringOr(name, ""), "SAME");
    for (const char* name : {"text", "number", "long"}) QCOMPARE(node.intOr(name, 0), -3);
    for (const char* name : {"int64", "uint8"}) QCOMPARE(node.typeOr(name, DType::Unknown), DType::Int32);
    QCOMPARE(node.typeOr("double", DType::Unknown), DType::Float32);
    QCOMPARE(node.floatOr("infinity", 0), -std::numeric_limits<double>::infinity());
    QCOMPARE(node.intsOr("ints"), (Shape{1, 2}));
    QCOMPARE(node.strings("strings"), (std::vector<std::string>{"Relu", "A"}));
    QCOMPARE(node.attribute("shapes")->shapes, (std::vector<DeclaredShape>{Shape{-1, 0}, Shape{}, std::nullopt}));
    QCOMPARE(node.unparsed, kSpellingsLeftOver);
    QVERIFY(graph.unparsed.find("futureField") != std::string::npos);
  }

  void linksNamesInAnyOrder() {
    const Graph graph = readBytes(kLinks);
    QCOMPARE(graph.nodes.at(0).inputs, (std::vector<TensorRef>{{1, 1}, {2, 0}}));
    QCOMPARE(graph.nodes[0].controlInputs, std::vector<NodeId>{2});
    QCOMPARE(graph.outputs.at(0).key, "z");  // the file's order
    QCOMPARE(graph.outputs.at(1).tensor, (TensorRef{1, 1}));
    QVERIFY(!graph.outputsAreGuessed);
    const Function& function = *graph.function("f");
    QCOMPARE(tensorName(graph, function.results.at(0)), "top:1");
    QCOMPARE(graph.node(function.results[0].node).inputs.at(0).node, function.arguments.at(0));
  }

  void readsConvertedLoops() {
    const Graph graph = readModel(savedPath("control_flow/tf2_stateless_while_if_tfjs/model.json"));
    QCOMPARE(graph.functions.size(), 4U);
    for (const Node& node : graph.nodes) QVERIFY(!node.isConstant() || node.value);
  }

  void readsWhatEditorsSave() {
    const std::string expected = outline(readBytes(kLinks));
    for (const std::string& bytes :
         {"\xEF\xBB\xBF\r\n " + kLinks, "\xFF\xFE" + asUtf16(kLinks, false), "\xFE\xFF" + asUtf16(kLinks, true),
          asUtf16(kLinks, false), asUtf16(kLinks, true)}) {
      QCOMPARE(outline(readBytes(bytes)), expected);
    }
  }

  void namesOtherFilesAsWhatTheyAre() {
    OPSCOPE_VERIFY_ERROR(readBytes(""), "empty");
    OPSCOPE_VERIFY_ERROR(readBytes(kPointer), "Git LFS");
    OPSCOPE_VERIFY_ERROR(readBytes("\n<!DOCTYPE html><html>"), "HTML");
    OPSCOPE_VERIFY_ERROR(readBytes(kLayersModel), "its model is of the class");
    OPSCOPE_VERIFY_ERROR(readBytes("{}"), "not a TF.js graph model");
    OPSCOPE_VERIFY_ERROR(readBytes(kDangling), "'sum' has a dangling input: there is no node 'gone'");
  }

  void mindsLimitsAndCancellation() {
    OPSCOPE_VERIFY_ERROR(readBytes("{\"a\":" + std::string(100000, '[')), "--max-nesting");
    std::stop_source source;
    source.request_stop();
    OPSCOPE_VERIFY_ERROR(readModel(savedPath("tfjs/plain/model.json"), source.get_token()), "Cancelled");
    limits().nodes = 2;
    OPSCOPE_VERIFY_ERROR(readBytes(kLinks), "--max-nodes");
  }

  void pathsStayInTheFolder() {
    const QTemporaryDir top;
    QVERIFY(QDir(top.path()).mkpath("model/sub"));
    writeFile(top.filePath("outside"), "1");
    writeFile(top.filePath("model/sub/inside"), "2");
    QVERIFY(QFile::link(top.filePath("outside"), top.filePath("model/link")));
    const DiskFolder folder(top.filePath("model").toStdString());
    QCOMPARE(folder.read("./sub/../sub/inside").text(), "2");
    for (const QString& path : {QString("../outside"), QString("link"), top.filePath("outside")}) {
      QVERIFY(!folder.contains(path.toStdString()));
      OPSCOPE_VERIFY_ERROR(folder.read(path.toStdString()), "outside the model's folder");
    }
  }

  void followsADownloadCachesLinks() {
    const QTemporaryDir top;
    QVERIFY(QDir(top.path()).mkpath("blobs") && QDir(top.path()).mkpath("snapshot"));
    for (const auto& [name, bytes] : Files{{"model.json", kTwoShards}, {"a", kFourFloats}, {"b", ""}}.contents) {
      const QString blob = top.filePath("blobs/0" + QString::fromStdString(name));
      writeFile(blob, bytes);
      QVERIFY(QFile::link(blob, top.filePath("snapshot/" + QString::fromStdString(name))));
    }
    QCOMPARE(readModel(top.filePath("snapshot/model.json").toStdString()).nodes.size(), 2U);
  }

  void namesTruncation() {
    for (size_t length = 1; length < kSpellings.size(); ++length)
      OPSCOPE_VERIFY_ERROR(readBytes(kSpellings.substr(0, length)), "truncated");
  }

  void survivesChangedBytes() {
    const Files files{{"a", kFourFloats}, {"b", ""}};
    for (const std::string& text : {kSpellings, kLinks, kTwoShards}) {
      QVERIFY(refusedMutants(text, files, 500) > 0);
      QVERIFY(refusedMutants(text, files, 2000, "0123456789-e.:^[]{}\" ") < 2000);
    }
  }
};

QTEST_APPLESS_MAIN(TestTfjs)
#include "tst_tfjs.moc"
