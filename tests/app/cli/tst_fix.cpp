#include <QDir>
#include <QTemporaryDir>
#include <QTest>

#include "core/resources/data_paths.hpp"
#include "tests/app/cli/program.hpp"
#include "tests/support/full_disk.hpp"

using opscope::test::cli;
using opscope::test::Finished;

namespace {

constexpr const char* kOldWasm = "tfjs-wasm@3.3.0";

/// Splits x, checks it with an assertion, and gives the reciprocal of one half plus the other.
constexpr const char* kHalves = R"(
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }
       attr { key: "shape" value { shape { dim { size: -1 } dim { size: 4 } } } } }
node { name: "one" op: "Const" attr { key: "dtype" value { type: DT_INT32 } }
       attr { key: "value" value { tensor { dtype: DT_INT32 tensor_shape {} int_val: 1 } } } }
node { name: "yes" op: "Const" attr { key: "dtype" value { type: DT_BOOL } }
       attr { key: "value" value { tensor { dtype: DT_BOOL tensor_shape {} bool_val: true } } } }
node { name: "check" op: "Assert" input: "yes" input: "x" }
node { name: "halves" op: "Split" input: "one" input: "x" attr { key: "T" value { type: DT_FLOAT } }
       attr { key: "num_split" value { i: 2 } } }
node { name: "grown" op: "Exp" input: "halves" attr { key: "T" value { type: DT_FLOAT } } }
node { name: "inverse" op: "Reciprocal" input: "grown" attr { key: "T" value { type: DT_FLOAT } } }
node { name: "y" op: "Add" input: "inverse" input: "halves:1" input: "^check"
       attr { key: "T" value { type: DT_FLOAT } } }
)";

QByteArray contentOf(const QString& path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

QString saved(const QString& path, const QByteArray& bytes) {
  QFile file(path);
  return file.open(QIODevice::WriteOnly) && file.write(bytes) == bytes.size() ? path : QString();
}

}  // namespace

class TestFix : public QObject {
  Q_OBJECT

  std::unique_ptr<QTemporaryDir> folder_;
  QString halves_;

  QString path(const QString& name) const { return folder_->filePath(name); }

 private slots:
  void init() {
    folder_ = std::make_unique<QTemporaryDir>();
    halves_ = saved(path("halves.pbtxt"), kHalves);
  }

  void repairsAndProves() {
    const Finished done =
        cli({"fix", halves_, "--target", kOldWasm, "--shape", "x=3,4", "--out", path("a/b"), "--json"});
    QVERIFY2(done.status == 0, qPrintable(done.out + done.err));
    const QJsonObject result = done.json();
    QCOMPARE(result["changes"][0]["op"], "Reciprocal");
    QCOMPARE(result["proof"]["trials"].toArray().size(), 4);
    QCOMPARE(result["proof"]["trials"][3]["outcome"], "agrees");
    QCOMPARE(cli({"check", path("a/b"), "--target", kOldWasm}).status, 0);
    // The likely shape is not built in.
    QCOMPARE(cli({"run", path("a/b"), "--shape", "x=5,4", "--out", path("y.npz")}).status, 0);
  }

  void fixesShapesWhenAsked() {
    QCOMPARE(
        cli({"fix", halves_, "--target", "tensorflow", "--shape", "x=3,4", "--fix-shapes", "--out", path("a")}).status,
        0);
    QCOMPARE(cli({"info", path("a/model.pb"), "--json"}).json().value("inputs")[0]["shape"].toArray(),
             QJsonArray({3, 4}));
  }

  void dropsDebugOps() {
    const QJsonObject result = cli({"fix", halves_, "--target", "tensorflow", "--out", path("a"), "--json"}).json();
    QCOMPARE(result["changes"][0]["op"], "Assert");
    QCOMPARE(result["after"]["ops"], 4);
  }

  void writesAnIncompleteRepair() {
    const QString model = saved(path("odd.pbtxt"), QByteArray(kHalves).replace("\"Exp\"", "\"Digamma\""));
    const Finished done = cli({"fix", model, "--target", kOldWasm, "--out", path("a"), "--json"});
    QCOMPARE(done.status, 1);
    QCOMPARE(done.json().value("findings")[0]["nodes"][0], "grown");
    QVERIFY(QFile::exists(path("a/model.json")));
  }

  void convertsForTfLite() {
    const Finished done = cli({"fix", halves_, "--target", "tflite", "--out", path("a")});
    QCOMPARE(done.status, 0);
    QVERIFY(QFile::exists(path("a/model.tflite")));
  }

  void replacesFilesOnlyWhenAskedAndNeverItsInput() {
    const QStringList command{"fix", halves_, "--target", kOldWasm, "--out", folder_->path()};
    saved(path("model.json"), "mine");
    QCOMPARE(cli(command).status, 2);
    QCOMPARE(contentOf(path("model.json")), "mine");
    QCOMPARE(QDir(folder_->path()).entryList(QDir::Files).size(), 2);
    QCOMPARE(cli(command + QStringList{"--force"}).status, 0);
    QCOMPARE(contentOf(halves_), kHalves);

    // Under another name, the input still owns its shard.
    QVERIFY(QFile::rename(path("model.json"), path("old.json")));
    const Finished done = cli({"fix", path("old.json"), "--target", kOldWasm, "--out", folder_->path(), "--force"});
    QCOMPARE(done.status, 2);
    QVERIFY2(done.err.contains("part of the input"), qPrintable(done.err));
  }

  void leavesNothingOnAFullDisk() {
    const Finished done = [this] {
      const opscope::test::FullDisk full;
      return cli({"fix", halves_, "--target", kOldWasm, "--out", path("fixed")});
    }();
    QCOMPARE(done.status, 2);
    QVERIFY2(done.err.contains("'" + path("fixed/model.json") + "'"), qPrintable(done.err));
    QVERIFY(!QFile::exists(path("fixed")));
  }

  void cutsWithAnOpenBatch() {
    const Finished done = cli({"cut", halves_, "--input", "grown", "--output", "inverse", "--out", path("part.pb")});
    QVERIFY2(done.status == 0, qPrintable(done.out + done.err));
    QCOMPARE(cli({"info", path("part.pb"), "--json"}).json()["inputs"].toArray().size(), 1);
    QCOMPARE(cli({"run", path("part.pb"), "--shape", "grown=7,2", "--out", path("y.npz")}).status, 0);
  }

  void cutsAtALaterPort() {
    const Finished done = cli({"cut", halves_, "--input", "halves:1", "--input", "grown", "--output", "y", "--out",
                               path("part/model.json"), "--json"});
    QVERIFY2(done.status == 0, qPrintable(done.out + done.err));
    // The assertion about x has gone with x.
    QCOMPARE(done.json()["inputs"].toArray(), QJsonArray({"halves_1:0", "grown:0"}));
    QCOMPARE(done.json().value("after")["ops"], 2);
    QCOMPARE(done.json().value("proof")["trials"][0]["outcome"], "agrees");
    QCOMPARE(cli({"cut", halves_, "--output", "halves:2", "--out", path("none.pb")}).status, 2);
  }

  void writesKernelsForAPipeline() {
    const Finished done = cli({"fix", "--pipeline", "handpose", "--target", "tfjs-tensorflow", "--out", path("a")});
    QVERIFY2(done.status == 0, qPrintable(done.out + done.err));
    QVERIFY(done.out.contains("stands in for") && done.out.contains("register(tf);"));
    QVERIFY(contentOf(path("a/kernels.js")).contains("RotateWithOffset"));
  }

  void repairsARealModel() {
    const QString model = QString::fromStdString(opscope::dataPath("models/nanodet.json"));
    QCOMPARE(cli({"check", model, "--target", kOldWasm}).status, 1);
    const Finished done = cli({"fix", model, "--target", kOldWasm, "--out", path("a")});
    QVERIFY2(done.status == 0, qPrintable(done.out + done.err));
    QCOMPARE(cli({"check", path("a"), "--target", kOldWasm}).status, 0);
  }
};

QTEST_GUILESS_MAIN(TestFix)
#include "tst_fix.moc"
