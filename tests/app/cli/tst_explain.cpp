#include <QRandomGenerator>
#include <QRegularExpression>
#include <QTemporaryDir>

#include "core/explain/recogniser.hpp"
#include "core/workbench/explain/explain.hpp"
#include "tests/app/cli/check_support.hpp"

using namespace opscope::test;
using opscope::explainError;

class TestExplain : public QObject {
  Q_OBJECT

  const QString error_ = "Kernel 'SparseToDense' not registered for backend 'wasm'";

 private slots:
  void seesThroughHowItWasPasted_data() {
    QTest::addColumn<QString>("text");
    QTest::newRow("stack") << "Uncaught (in promise) Error: " + error_ + "\n    at Engine.runKernel (engine.js:391:19)";
    QTest::newRow("curly quotes") << "Kernel ‘SparseToDense’ not registered for backend “wasm”";
    QTest::newRow("no quotes") << "kernel SparseToDense not registered for backend wasm.";
    QTest::newRow("colours")
        << "\x1b[31mKernel \x1b[1;33m'SparseToDense'\x1b[0m not registered for backend [32m'wasm'[39m";
    QTest::newRow("JSON")
        << "{\"msg\":\"Error:\\nKernel \\u0027SparseToDense\\u0027 not registered for backend \\\"wasm\\\"\\n at x\"}";
    QTest::newRow("HTML") << "Kernel &#39;SparseToDense&#39; not registered for backend &#39;wasm&#39;";
    QTest::newRow("wrapped in words") << "Kernel 'SparseTo\r\nDense' not regis\r\ntered for backend 'wa\r\nsm'";
    QTest::newRow("wrapped in a log") << "web_1  | 2021-03-14T10:00:00Z [error] Kernel 'SparseToDense' not\nweb_1  | "
                                         "2021-03-14T10:00:00Z [error] registered for backend 'wasm'";
    QTest::newRow("quoted in a mail") << "> > Kernel 'SparseToDense' not registered\n> > for backend 'wasm'";
    QTest::newRow("on every frame") << (error_ + "\n").repeated(20'000);
  }

  void seesThroughHowItWasPasted() {
    QFETCH(const QString, text);
    const auto answers = explainError(text.toStdString(), nullptr);
    QCOMPARE(answers.size(), 1);
    QCOMPARE(QString::fromStdString(answers[0].title), "The wasm backend has no kernel SparseToDense");
  }

  void picksUpTheRelease_data() {
    QTest::addColumn<QString>("line");
    QTest::addColumn<QString>("target");
    QTest::newRow("URL") << "at https://example.org/@tensorflow/tfjs@3.3.0/dist/tf.js:17:4"
                         << "tfjs-wasm@3.3.0";
    QTest::newRow("pnpm") << "at node_modules/.pnpm/@tensorflow+tfjs-core@3.9.0/x.js"
                          << "tfjs-wasm@3.9.0";
    QTest::newRow("prose") << "TensorFlow.js version (use command below): 3.2.0"
                           << "tfjs-wasm@3.2.0";
    QTest::newRow("the backend's decides") << "'@tensorflow/tfjs': '^4.9.0', '@tensorflow/tfjs-backend-wasm': '^3.3.0'"
                                           << "tfjs-wasm@3.3.0";
    QTest::newRow("other software") << "Node.js v4.2.0, @tensorflow-models/pose-detection@3.3.0, tfjs-vis@1.5.1"
                                    << "tfjs-wasm";
  }

  void picksUpTheRelease() {
    QFETCH(const QString, line);
    QFETCH(const QString, target);
    QCOMPARE(QString::fromStdString(explainError((error_ + "\n" + line).toStdString(), nullptr).at(0).target), target);
  }

  void knowsTheCommonErrors_data() {
    QTest::addColumn<QString>("kind");
    QTest::addColumn<QString>("titlePart");
    const auto row = [](const char* text, const char* kind, const char* titlePart) {
      QTest::newRow(text) << kind << titlePart;
    };
    row("Kernel 'SparseToDense' not registered for backend 'wasm' on 4.22.0", "mismatched-packages", "SparseToDense");
    row("Kernel 'ExpandDims' not registered for backend 'webgpu'", "mismatched-packages", "ExpandDims");
    row("Kernel 'Sparse2Dense' not registered for backend 'wasm'", "missing-kernel", "Sparse2Dense");
    row("Kernel 'Add' not registered for backend 'undefined'", "missing-kernel", "undefined");
    row("quantized_dimension must be in range [0, 1). Was 3.Tensor 33 has invalid quantization parameters.",
        "unsupported-arguments", "does not fit its shape");
    row("Only float32 and uint8 is supported currently, got INT8.Node number 0 (LEAKY_RELU) failed to invoke.",
        "unsupported-arguments", "the type INT8");
    row("Unknown op 'Einsum'. File an issue", "unknown-op", "Einsum");
    row("Error: BatchMatMul for non non-float32 tensors not yet supported.", "unsupported-arguments", "BatchMatMul");
    row("Broadcasting along outer dims is not yet supported for float32 Less.", "unsupported-arguments", "in Less");
    row("Error in MaxPool: only float32 input is supported. Got int32.", "unsupported-arguments", "MaxPool");
    row("elu activation not yet supported for FusedConv2D in the wasm backend.", "unsupported-arguments", "activation");
    row("Activation: tanh has not been implemented for the Node.js backend", "unsupported-arguments", "activation");
    row("wasm backend Conv2D does not support dataFormat:'channelsFirst'.", "unsupported-arguments", "channels last");
    row("The first dimension of `a` must match the size of `condition`.", "unsupported-arguments", "Select");
    row("Error: No backend found in registry.", "no-backend", "not loaded");
    row("The shape of dict['x'] provided in model.execute(dict) must be [-1,9,9,3], but was [9,9,3]", "wrong-shape",
        "input x");
    row("The dtype of dict['x'] provided in model.execute(dict) must be int32, but was float32", "wrong-type",
        "input x");
    row("The dict provided in model.execute(dict) has keys: [a,b] that are not part of graph", "wrong-name", "a,b");
    row("Cannot feed value of shape (9, 3) for Tensor 'x:0', which has shape '(?, 9, 3)'", "wrong-shape", "x:0");
    row("KeyError: \"The name 'y:0' refers to a Tensor which does not exist.", "wrong-name", "y:0");
    row("Attempting to use uninitialized value dense/kernel", "not-frozen", "variables");
    row("Op TopK is not available in GraphDef version 21. It has been removed in version 7.", "retired-op", "TopK");
    row("Op type not registered 'SentencepieceOp' in binary running on box", "unknown-op", "SentencepieceOp");
    row("Encountered unresolved custom op: edgetpu-custom-op. See instructions", "unknown-op", "edgetpu-custom-op");
    row("Select TensorFlow op(s), included in the given model, is(are) not supported", "flex-op", "Flex");
    row("TF Select ops: Erf, Roll Details:", "unknown-op", "Erf, Roll");
    row("Replacing 9 out of 12 node(s) with delegate (TfLiteXNNPackDelegate) node, yielding 3", "not-delegated",
        "9 of 12");
  }

  void knowsTheCommonErrors() {
    QFETCH(const QString, kind);
    QFETCH(const QString, titlePart);
    const auto answers = explainError(QTest::currentDataTag(), nullptr);
    QCOMPARE(answers.size(), 1);
    QCOMPARE(QString::fromStdString(answers[0].kind), kind);
    VERIFY_HAS(QString::fromStdString(answers[0].title), titlePart);
    QVERIFY(!answers[0].cause.empty() && !answers[0].remedies.empty());
  }

  void saysWhatTheTextReveals_data() {
    QTest::addColumn<QString>("said");
    QTest::addColumn<QString>("unsaid");
    const auto row = [](const char* text, const char* said, const char* unsaid) {
      QTest::newRow(text) << said << unsaid;
    };
    row("The shape of dict['x'] provided in model.execute(dict) must be [-1,-1,-1,3], but was [9,9,3]", "expandDims(0)",
        "Resize");
    row("The shape of dict['x'] provided in model.execute(dict) must be [1,3,64,64], but was [1,64,64,3]",
        "[0, 3, 1, 2]", "Resize");
    row("expected x to have shape [null,64,48,3] but got array with shape [1,32,48,3].", "Axis 1 is 32, and must be 64",
        "Axis 2");
    row("expected x to have shape [,28,28,1] but got array with shape [1,28,28].", "expandDims(-1)", "expandDims(0)");
    row("Cannot feed value of shape (1, 9, 9, 4) for Tensor 'x:0', which has shape '(?, 9, 9, 3)'", "alpha", "Resize");
    row("Cannot set tensor: Dimension mismatch. Got 3 but expected 4 for input 0.", "batch axis", "squeeze");
    row("Cannot copy to a TensorFlowLite tensor (x) with 12288 bytes from a Java Buffer with 49152 bytes.",
        "is quantised", "is float32");
    row("Provided data count 30000 must match the required count 49152.", "64x64x3 of float32", "factor of 4");
    row("Cannot copy from a TensorFlowLite tensor (y) with shape [1, 25, 4] to a Java object with shape [1, 25].",
        "another order", "labels");
    row("Cannot copy from a TensorFlowLite tensor (y) with shape [1, 7] to a Java object with shape [1, 5].",
        "7 labels", "order");
    row("Error in conv2d: depth of input (32) must match input depth for filter 4.", "8 groups", "alpha");
    row("Error in conv2d: depth of input (4) must match input depth for filter 3.", "alpha", "fits a grouped");
    row("Based on the provided shape, [8,8,3], the tensor should have 192 values but has 256", "alpha", "binary");
    row("lite/kernels/conv.cc:201 filter->type != data_type (3 != 1)Node number 1 (CONV_2D) failed to prepare.",
        "3 is uint8", "Paste");
    row("Given shapes, [1,38,38,8] and [1,37,37,8], are not broadcastable.", "On axis 1, 38 meets 37", "axis 3");
    row("Failed to get registration from op code BATCH_MATMUL\nAllocateTensors() failed", "AddBatchMatMul()", "arena");
    row("Failed to get registration from op code TOPK_V2", "has no kernel", "resolver.Add");
    row("Failed to resize buffer. Requested: 900, available 700, missing: 200", "at least 200", "resolver");
    row("Encountered unresolved custom op: Mine.Node number 0 (Mine) failed to prepare.", "custom op Mine",
        "Mine.Node");
    row("Following operations are not supported by GPU delegate:\nTILE: Operation is not supported.",
        "no kernel for TILE", "type");
    row("Kernel 'Draw' not registered for backend 'webgl'", "registerKernel", "fix --pipeline");
    row("Kernel 'RotateWithOffset' not registered for backend 'tensorflow'", "--pipeline handpose ",
        "--pipeline hand-");
    row("Kernel 'Transform' not registered for backend 'tensorflow'\n at @tensorflow-models/pose-detection/x.js",
        "library pose-detection", "hand-pose");
    row("ValueError: Unknown layer: Lambda. This may be due to", "registerClass", "custom_objects");
    row("An InputLayer should be passed either a `batchInputShape` or an `inputShape`.", "opscope-cli fix", "Paste");
    row("Error: 'zerosLike' not yet implemented or not found in the registry.", "have ZerosLike", "Paste");
    row("Error occurred when initializing ObjectDetector: AllocateTensors() failed.", "Flex", "arena");
    row("lite/kernels/mfcc.cc:131 count != output.size() (40 != 0)", "found 40 where it needs 0", "Paste");
    row("Unknown optimizer: Lion.", "Lion", "registerOp");
  }

  void saysWhatTheTextReveals() {
    QFETCH(const QString, said);
    QFETCH(const QString, unsaid);
    const auto answers = explainError(QTest::currentDataTag(), nullptr);
    QCOMPARE(answers.size(), 1);
    QString text = QString::fromStdString(answers[0].title + "\n" + answers[0].cause);
    for (const std::string& remedy : textsOf(answers[0].remedies)) text += "\n" + QString::fromStdString(remedy);
    VERIFY_HAS(text, said);
    QVERIFY2(!text.contains(unsaid), qPrintable(text));
  }

  /// Catches a row that an earlier one hides, and a text that needs a capture which its pattern lacks.
  void everyPatternReachesItsRow() {
    static const QRegularExpression kCapture(R"(\{[^}]*\})");
    QStringList faults;
    for (const opscope::explain::Recogniser& row : opscope::explain::recognisers()) {
      for (const std::string& pattern : row.patterns) {
        const char* filling = pattern == "{#}" ? "8533456" : " 7 ";
        const QString text = "W/tag: " + QString::fromStdString(pattern).replace(kCapture, filling) + "\n" +
                             QString::fromStdString(row.context.empty() ? "" : row.context.front());
        const auto answers = explainError(text.toStdString(), nullptr);
        const auto own = std::ranges::find(answers, row.kind, &opscope::Explanation::kind);
        if (own == answers.end() || own->title == row.kind || own->cause.empty()) faults << text;
      }
    }
    QVERIFY2(faults.isEmpty(), qPrintable(faults.join("\n")));
  }

  void anUnknownErrorStillHasItsNames() {
    const Finished unknown = cli({"explain", "Oddness in 'DecodeJpeg' near softmax:0, at main.js:3. Add more.",
                                  "--json", testData("reported/inception_2015.pb")});
    QCOMPARE(unknown.status, 1);
    const QJsonValue answer = unknown.json().value("explanations").toArray().at(0);
    QCOMPARE(answer["kind"], "unrecognised");
    QCOMPARE(answer["title"], "An unknown error about DecodeJpeg");
    VERIFY_HAS(textOf(answer["cause"]), "tensors softmax:0.");
    QCOMPARE(answer["nodes"].toArray(), QJsonArray{"softmax"});
    VERIFY_HAS(cli({"explain", "Oddness in RESIZE_BILINEAR"}).out, "builtin op of TFLite");
    QVERIFY(explainError("tool: unknown option --FAST", nullptr).empty());
  }

  void aNoticeIsNotTakenForTheError() {
    const std::string notice = "INFO: Created TensorFlow Lite XNNPACK delegate for CPU.\n";
    QCOMPARE(explainError(notice, nullptr).at(0).kind, "notice");
    QVERIFY(explainError(notice + "ZeroDivisionError: division by zero", nullptr).empty());
  }

  void checkAdvisesKernelsJsOnlyWhereItHelps() {
    VERIFY_HAS(cli({"check", "--pipeline", "handpose", "--target", "tfjs-tensorflow"}).out, "--pipeline handpose");
    const QTemporaryDir folder;
    QFile file(folder.filePath("library.json"));
    QVERIFY(file.open(QIODevice::WriteOnly));
    file.write(R"({"version": 1, "library": {"calls": [{"kernels": ["Reciprocal"]}]}})");
    file.close();
    const Finished other = cli({"check", "--pipeline", file.fileName(), "--target", "tfjs-wasm@4.0.0"});
    VERIFY_HAS(other.out, "registerKernel");
    QVERIFY(!other.out.contains("fix --pipeline"));
  }

  void anErrorIsFoundAfterAnyNoise() {
    const QStringList pieces{"Kernel ", "'", "[",  "\x1b[", "\\", "\n",  "{0}", "tfjs@",
                             "3.",      "9", "E/", "|",     " ",  "Op ", "é"};
    QRandomGenerator random(1);
    for (int round = 0; round < 200; ++round) {
      QString text;
      for (int i = 0; i < 60; ++i) text += pieces[random.bounded(pieces.size())];
      const auto answers =
          explainError((text + ".\nError: No backend found in registry.\n" + text).toStdString(), nullptr);
      QVERIFY2(answers.size() == 1 && answers[0].kind == "no-backend", qPrintable(text));
    }
  }

  void findsTheNodesWhoseKernelHasAnotherName() {
    const QJsonValue answer = explained("Kernel 'Transform' not registered for backend 'tensorflow'",
                                        {testData("reported/flip_rotate/model.json")})
                                  .at(0);
    VERIFY_HAS(textOf(answer["cause"]), "graph calls it, for its op ImageProjectiveTransformV3");
    QCOMPARE(answer["nodes"].toArray().size(), 1);
  }

  void theStatusSaysWhetherItWasExplained() {
    const Finished known = cli({"explain", error_});
    QCOMPARE(known.status, 0);
    VERIFY_HAS(known.out, "4.3.0");
    const Finished unknown = cli({"explain", "-"}, "Segmentation fault");
    QCOMPARE(unknown.status, 1);
    QVERIFY(unknown.out.isEmpty());
    QCOMPARE(cli({"explain", "-"}).status, 1);
    QCOMPARE(cli({"explain", error_, "absent.json"}).status, 2);
  }
};

QTEST_GUILESS_MAIN(TestExplain)
#include "tst_explain.moc"
