#include <QDirIterator>

#include "tests/app/cli/check_support.hpp"

using namespace opscope;
using namespace opscope::test;

class ShipTest : public QObject {
  Q_OBJECT

  static QJsonObject rowOf(const QJsonObject& table, const QString& target) {
    for (const QJsonValueConstRef row : table["targets"].toArray()) {
      if (row.toObject()["target"].toString().section('@', 0, 0) == target) return row.toObject();
    }
    return {};
  }
  QString oneOp(const QString& op, const QString& input = "x", const QString& size = "4") const {
    const QJsonArray sizes{QJsonObject{{"size", "1"}}, QJsonObject{{"size", size}}};
    const QJsonObject shape{{"shape", QJsonObject{{"dim", sizes}}}};
    const QJsonObject attributes{{"dtype", QJsonObject{{"type", "DT_FLOAT"}}}, {"shape", shape}};
    const QJsonArray nodes{QJsonObject{{"name", input}, {"op", "Placeholder"}, {"attr", attributes}},
                           QJsonObject{{"name", "y"}, {"op", op}, {"input", QJsonArray{input}}}};
    const QJsonObject file{
        {"format", "graph-model"}, {"modelTopology", QJsonObject{{"node", nodes}}}, {"weightsManifest", QJsonArray()}};
    return written(folder_, "model.json", QJsonDocument(file).toJson());
  }

  QTemporaryDir folder_;
  const QString data_ = QString::fromStdString(userCachePath("test-data"));

 private slots:
  void init() {
    QDir(folder_.path()).removeRecursively();
    qputenv("XDG_DATA_HOME", data_.toUtf8());
  }

  void eachRowSaysWhatItTakes() {
    const Finished done = cli({"ship", oneOp("Softsign"), "--json"});
    QCOMPARE(done.status, 0);
    const QJsonObject table = done.json();
    QVERIFY(rowOf(table, "tfjs-wasm")["repaired"].toBool() && !rowOf(table, "tfjs-wasm")["converted"].toBool());
    QVERIFY(rowOf(table, "ort-cpu")["converted"].toBool() && rowOf(table, "tflite")["converted"].toBool());
    for (const char* target : {"tfjs-wasm", "ort-cpu", "tflite"}) {
      QCOMPARE(rowOf(table, target)["verdict"], "runs");
      QVERIFY(rowOf(table, target)["bytes"].toInt() > 0 && !rowOf(table, target).contains("median_ms"));
    }
    for (const char* place : {"in a browser", "in Node", "on a phone"})
      VERIFY_HAS(table["recommendation"].toString(), place);
  }

  void whatCannotBeConvertedFailsWithItsNode() {
    const Finished done = cli({"ship", oneOp("NoSuchOp"), "--target", "ort-cpu", "--target", "tfjs-wasm"});
    QCOMPARE(done.status, 1);
    VERIFY_HAS(done.out, "NoSuchOp cannot be converted\n");
    VERIFY_HAS(done.out, "None of these runtimes runs it");
    QVERIFY(!done.out.contains("runs (") && !done.out.contains("unknown ("));
    QCOMPARE(cli({"ship", oneOp("NoSuchOp"), "--target", "ort-cpu", "--out", folder_.filePath("out")}).status, 2);
  }

  void openSizesAreNamedAsTheCause() {
    const QString model = oneOp("Relu", "x", "-1");
    const Finished done = cli({"ship", model, "--target", "tflite-gpu"});
    VERIFY_HAS(done.out, "converting it needs the inputs' sizes\n");
    VERIFY_HAS(done.err, "--shape x:0=1,256\n");
    QCOMPARE(cli({"ship", model, "--target", "tflite-gpu", "--shape", "x=1,8"}).status, 0);
    const Finished refused = cli({"fix", model, "--target", "tflite-gpu", "--out", folder_.filePath("out")});
    QCOMPARE(refused.status, 1);
    QVERIFY(!refused.out.contains("opscope-cli fix"));
  }

  void aConversionWithOpenSizesIsTriedAtTheSizesOfItsProof() {
    const QString model = oneOp("Relu", "x", "-1");
    const Finished done = cli({"fix", model, "--target", "ort-cpu", "--run", "--out", folder_.filePath("out")});
    QVERIFY2(done.status == 0, qPrintable(done.out));
  }

  void aMeasuredRuntimeComesBeforeOneThatCannotBeRun() {
    const QJsonObject table =
        cli({"ship", oneOp("Tanh"), "--run", "--json", "--target", "tflite", "--target", "ort-cpu"}).json();
    const QJsonObject best = table["targets"][0].toObject();
    QCOMPARE(best, rowOf(table, "ort-cpu"));
    QCOMPARE(best["evidence"], "seen");
    QVERIFY(best["median_ms"].toDouble() > 0 && best["largest_error"].toDouble(1) < 1e-5);
    QVERIFY(rowOf(table, "tflite")["median_ms"].isNull());
    QCOMPARE(rowOf(table, "tflite")["evidence"], "registry");
    QCOMPARE(rowOf(table, "tflite")["verdict"], "runs");
  }

  void anExportRunsWithItsOwnLines() {
    const QString model = oneOp("Exp", "a'\"</script>${`<MODEL>");
    const QString out = folder_.filePath("out");
    const QJsonObject table = cli({"ship", model, "--run", "--json", "--target", "ort-cpu", "--out", out}).json();
    const QString release = rowOf(table, "ort-cpu")["target"].toString().section('@', 1);
    QDirIterator packages(data_, {"onnxruntime-node"}, QDir::Dirs, QDirIterator::Subdirectories);
    while (packages.hasNext()) {
      if (packages.next().contains(release)) QFile::link(packages.fileInfo().path(), out + "/node_modules");
    }
    qputenv("ORT_DISABLE_TELEMETRY", "1");
    const Finished ran = run("env", {"-C", out, "node", "run.mjs"});
    QVERIFY2(ran.status == 0, qPrintable(ran.err));
    VERIFY_HAS(ran.out, "[ 1, 1, 1, 1 ]");
  }

  void aPipelineIsExportedWithItsStandIns() {
    const QString out = folder_.filePath("out");
    const Finished done = cli({"ship", "--pipeline", "handpose", "--target", "tfjs-tensorflow@3.2.0", "--out", out});
    VERIFY_HAS(done.out, "repaired");
    QVERIFY(QFile::exists(out + "/kernels.js"));
    QCOMPARE(QDir(out).entryList(QDir::Dirs | QDir::NoDotAndDotDot).size(), 2);
  }
};

QTEST_GUILESS_MAIN(ShipTest)
#include "tst_ship.moc"
