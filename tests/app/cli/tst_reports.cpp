// Failures that people have reported, each with its right answer.
#include "tests/app/cli/check_support.hpp"

using namespace opscope::test;

class TestReports : public QObject {
  Q_OBJECT

  const QString inception_ = testData("reported/inception_2015.pb");

 private slots:
  void handposeOnNodeFailsOnceAPalmIsFound() {
    const QJsonObject target = checked({"--pipeline", "handpose", "--target", "tfjs-tensorflow"});
    QCOMPARE(target["findings"].toArray().size(), 1);
    const QJsonObject finding = findingAbout(target, "RotateWithOffset");
    QCOMPARE(finding["when"], "only once a palm is found");
    QVERIFY(finding["fixed_in"].isNull());
    VERIFY_HAS(textOf(target["runs_today"]), "tfjs-wasm");
    QCOMPARE(cli({"check", shipped("models/handdetect.json"), shipped("models/handskeleton.json"), "--target",
                  "tfjs-tensorflow"})
                 .status,
             0);

    const QJsonValue answer = explained("Kernel 'RotateWithOffset' not registered for backend 'tensorflow'").at(0);
    VERIFY_HAS(textOf(answer["cause"]), "handpose calls it from its own JavaScript, only once a palm is found");
    VERIFY_HAS(textOf(answer["cause"]), "hand-pose-detection does not help: it needs Transform");
    VERIFY_HAS(textOf(answer["remedies"]), "wasm");
    VERIFY_HAS(textOf(answer["remedies"]), "egister");
  }

  void flipLeftRightArrivedLater() {
    const QJsonValue answer =
        explained("`Kernel 'FlipLeftRight' not registered for backend 'tensorflow'` on 3.6.0").at(0);
    QCOMPARE(answer["target"], "tfjs-tensorflow@3.6.0");
    VERIFY_HAS(textOf(answer["cause"]), "arrived on tensorflow in 3.8.0");
    VERIFY_HAS(textOf(answer["cause"]), "equals Reverse on the width axis");
    QCOMPARE(cli({"matrix", "--kernel", "FlipLeftRight", "--json"})
                 .json()
                 .value("kernels")["FlipLeftRight"]["tfjs-tensorflow"][0]["since"],
             "3.8.0");
  }

  void resizeNearestNeighborIsMissingOnOldWasm() {
    const QString model = testData("reported/resize_nearest/model.json");
    const QJsonObject finding = findingAbout(checked({model, "--target", "tfjs-wasm@3.2.0"}), "ResizeNearestNeighbor");
    QCOMPARE(finding["fixed_in"], "3.19.0");
    VERIFY_HAS(cli({"explain", "Kernel 'ResizeNearestNeighbor' not registered for backend 'wasm'"}).out, "gathers");
    QCOMPARE(checked({model, "--target", "tfjs-webgl@3.2.0"})["verdict"], "runs");
    QCOMPARE(explained("Kernel 'ResizeNearestNeighbor' not registered for backend 'wasm'", {model}).at(0)["nodes"],
             finding["nodes"]);
  }

  void sparseToDenseComesFromTheConverter() {
    const QString model = shipped("models/nanodet.json");
    const QJsonObject finding = findingAbout(checked({model, "--target", "tfjs-wasm@3.3.0"}), "SparseToDense");
    QCOMPARE(finding["fixed_in"], "4.3.0");
    QCOMPARE(finding["nodes"].toArray().size(), 6);
    const QJsonValue answer = explained("Kernel 'SparseToDense' not registered for backend 'wasm'", {model}).at(0);
    QCOMPARE(answer["nodes"], finding["nodes"]);
    VERIFY_HAS(textOf(answer["cause"]), "onnx-tensorflow");
    VERIFY_HAS(textOf(answer["cause"]), "folding removes every such node");
  }

  void inceptionOnAndroidHasThreeFaults() {
    const QJsonArray answers = explained(
        "02-23 23:56:11.070 15084-15105/org.tensorflow.demo E/native: Not found: FetchOutputs node output:0: not "
        "found\n"
        "E/native: Invalid argument: No OpKernel was registered to support Op 'BatchNormWithGlobalNormalization' with "
        "these attrs\n"
        "E/native: Invalid argument: No OpKernel was registered to support Op 'DecodeJpeg' with these attrs",
        {inception_});
    QCOMPARE(answers.size(), 3);
    VERIFY_HAS(textOf(answers[0]["cause"]), "softmax:0");
    VERIFY_HAS(textOf(answers[1]["remedies"][0]), "Fold");
    VERIFY_HAS(textOf(answers[2]["remedies"][0]), "Cut at Mul:0");
    QCOMPARE(answers[2]["target"], "tensorflow-mobile");
    QVERIFY(!findingAbout(checked({inception_, "--target", "tensorflow-mobile"}), "DecodeJpeg").isEmpty());
    const QJsonObject cut = checked({inception_, "--target", "tensorflow-mobile", "--input", "Mul:0"});
    QVERIFY(!cut.isEmpty() && findingAbout(cut, "DecodeJpeg").isEmpty());
  }

  void othersGetTheirAnswer_data() {
    QTest::addColumn<QString>("error");
    QTest::addColumn<QString>("cause");
    QTest::addColumn<QString>("remedy");
    QTest::newRow("a library's crop") << "Kernel 'Transform' not registered for backend 'tensorflow'"
                                      << "No upgrade helps"
                                      << "egister";
    QTest::newRow("mismatched packages") << "Kernel 'ExpandDims' not registered for backend 'webgpu' at core 3.19.0"
                                         << "The model is not at fault"
                                         << "the same release";
    QTest::newRow("text") << "TypeError: Unknown op 'StringJoin'. File an issue"
                          << "No release"
                          << "Cut the text handling off";
    QTest::newRow("debug ops") << "ValueError: Unsupported Ops in the model before optimization\nAssert"
                               << "Debug ops"
                               << "control edges";
    QTest::newRow("variables") << "ValueError: Unsupported Ops in the model before optimization\nVariable, Assign"
                               << "never frozen"
                               << "Freeze";
    QTest::newRow("op version") << "Didn't find op for builtin opcode 'FULLY_CONNECTED' version '12'. An older version"
                                << "2.17.0"
                                << "per-channel";
    QTest::newRow("partitions")
        << "97 operations will run on the GPU, and the remaining 200 operations will run on the CPU."
        << "split"
        << "decoding tail";
    QTest::newRow("shard")
        << "Based on the provided shape, [1,1,64,128], the tensor should have 8192 values but has 2381"
        << "32768 bytes were expected and 9524"
        << "binary mode";
  }

  void othersGetTheirAnswer() {
    QFETCH(const QString, error);
    QFETCH(const QString, cause);
    QFETCH(const QString, remedy);
    const QJsonArray answers = explained(error);
    QCOMPARE(answers.size(), 1);
    VERIFY_HAS(textOf(answers[0]["cause"]), cause);
    VERIFY_HAS(textOf(answers[0]["remedies"]), remedy);
  }

  void aDelegatesPartitionsAreShown() {
    const QJsonValue answer =
        explained("3 operations will run on the GPU, and the remaining 1 operations will run on the CPU.",
                  {testData("tflite_ops/detection_float32.tflite")})
            .at(0);
    QVERIFY(!answer["nodes"].toArray().isEmpty());
    VERIFY_HAS(textOf(answer["cause"]), "Partitions, in order");
  }

  void aShortShardIsMeasured() {
    const QTemporaryDir folder;
    QVERIFY(QFile::copy(testData("reported/resize_nearest/model.json"), folder.filePath("model.json")));
    written(folder, "group1-shard1of1.bin", QByteArray(2440, 0));
    const Finished done = cli({"check", folder.filePath("model.json"), "--target", "tfjs-cpu"});
    QCOMPARE(done.status, 2);
    VERIFY_HAS(QString(done.err).remove(','), "2444");
    VERIFY_HAS(QString(done.err).remove(','), "2440");
  }
};

QTEST_GUILESS_MAIN(TestReports)
#include "tst_reports.moc"
