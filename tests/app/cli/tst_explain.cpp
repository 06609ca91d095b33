#include <QRandomGenerator>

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
