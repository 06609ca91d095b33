#include "tests/app/cli/check_support.hpp"

using namespace opscope;
using namespace opscope::test;

/// `check --run` and `fix --run`.
class TryoutTest : public QObject {
  Q_OBJECT

  static constexpr const char* kWasm = "tfjs-wasm@4.22.0";

  static QJsonObject node(const QString& name, const QString& op, const QStringList& inputs,
                          const QJsonObject& attributes = {}) {
    return {{"name", name}, {"op", op}, {"input", QJsonArray::fromStringList(inputs)}, {"attr", attributes}};
  }
  static QJsonObject input(const QString& name, const QString& type, const QJsonArray& sizes) {
    QJsonArray dims;
    for (const QJsonValueConstRef size : sizes) dims.append(QJsonObject{{"size", QString::number(size.toInt())}});
    return node(
        name, "Placeholder", {},
        {{"dtype", QJsonObject{{"type", type}}}, {"shape", QJsonObject{{"shape", QJsonObject{{"dim", dims}}}}}});
  }
  QString model(const QJsonArray& nodes) const {
    const QJsonObject file{
        {"format", "graph-model"}, {"modelTopology", QJsonObject{{"node", nodes}}}, {"weightsManifest", QJsonArray()}};
    return written(folder_, "model.json", QJsonDocument(file).toJson());
  }
  QString oneOp(const QString& op) const { return model({input("x", "DT_FLOAT", {4}), node("y", op, {"x"})}); }

  static QJsonObject tried(const QString& path, const QString& target, const QStringList& more = {}) {
    return checked(QStringList{path, "--run", "--target", target} + more);
  }
  static QString outcomeOf(const QJsonObject& result) {
    return result["verdict"].toString() + ' ' + result["run"]["outcome"].toString();
  }
  void mock(const QString& program, const QByteArray& script) const {
    QFile::setPermissions(written(folder_, "bin/" + program, "#!/bin/sh\n" + script),
                          QFile::ReadOwner | QFile::ExeOwner);
  }

  QTemporaryDir folder_;
  const QByteArray path_ = qgetenv("PATH");
  const std::string data_ = userCachePath("test-data");

 private slots:
  void init() {
    QDir(folder_.path()).removeRecursively();
    qputenv("XDG_DATA_HOME", data_.c_str());
    qputenv("PATH", folder_.filePath("bin:").toUtf8() + path_);
  }

  void aModelThatAgreesRuns() {
    const Finished done = cli({"check", oneOp("Tanh"), "--run", "--target", kWasm});
    QCOMPARE(done.status, 0);
    VERIFY_HAS(done.out, "It ran on tfjs-wasm@4.22.0, and agrees");
    VERIFY_HAS(done.out, "fixed pattern");
    QVERIFY(!checked({oneOp("Tanh"), "--target", kWasm}).contains("run"));
    VERIFY_HAS(cli({"check", oneOp("Tanh"), "--target", kWasm, "--fill", "x=1"}).err, "Add --run");
  }

  void aPredictedFailureIsSeenAtItsNode() {
    const QJsonObject result = tried(oneOp("Softsign"), kWasm);
    QCOMPARE(outcomeOf(result), "fails fails");
    QCOMPARE(result["run"]["node"], "y");
    QCOMPARE(result["findings"].toArray().size(), 1);
    QCOMPARE(findingAbout(result, "Softsign")["evidence"], "seen");
  }

  /// The cpu backend rounds a product of integers as a float does, which only large values show.
  void aDifferenceInTheDataIsTracedToItsNode() {
    const QString path = model({input("x", "DT_INT32", {4}), node("same", "Neg", {"x"}),
                                node("product", "Mul", {"same", "x"}), node("out", "Neg", {"product"})});
    QCOMPARE(outcomeOf(tried(path, "tfjs-cpu@4.22.0")), "runs agrees");
    const QJsonObject result = tried(path, "tfjs-cpu@4.22.0", {"--fill", "x=1000000007"});
    QCOMPARE(outcomeOf(result), "suspect differs");
    QCOMPARE(result["run"]["node"], "product");
    QCOMPARE(findingAbout(result, "Mul")["evidence"], "seen");
    QVERIFY(!textOf(result["runs_today"]).contains("tfjs-cpu") && result["oldest_release"].isNull());
  }

  /// ONNX Runtime's sigmoid is off by some percent down there, which is a few hundred-millionths.
  void aScoreNearZeroIsNoFault() {
    const Finished done = cli(
        {"fix", oneOp("Sigmoid"), "--target", "ort-cpu", "--run", "--fill", "x=-15", "--out", folder_.filePath("out")});
    QVERIFY2(done.status == 0, qPrintable(done.out));
  }

  void aBranchThatIsNotTakenKeepsItsPrediction() {
    const QString path = model({input("x", "DT_FLOAT", {4}), input("flag", "DT_BOOL", {}),
                                node("switch", "Switch", {"x", "flag"}), node("plain", "Neg", {"switch:0"}),
                                node("rare", "Softsign", {"switch:1"}), node("merge", "Merge", {"plain", "rare"})});
    const QJsonObject result = tried(path, kWasm, {"--fill", "flag=0", "--shape", "flag=", "--output", "merge"});
    QCOMPARE(outcomeOf(result), "fails agrees");
    QCOMPARE(findingAbout(result, "Softsign")["evidence"], "registry");
  }

  void whatCannotBeComparedIsNotSaidToRun() {
    QCOMPARE(outcomeOf(tried(oneOp("Sqrt"), kWasm, {"--fill", "x=-1"})), "unknown not-compared");
    const QJsonObject open = tried(written(folder_, "open.json", oneNodeModel("y", "Relu")), kWasm);
    QCOMPARE(outcomeOf(open), "unknown not-tried");
    VERIFY_HAS(open["run"]["detail"].toString(), "--shape");
    QCOMPARE(outcomeOf(tried(shipped("models/hand_landmark_lite.tflite"), "tflite-gpu")), "unknown not-tried");
  }

  void aBrokenHostIsNotTheModelsFault() {
    QCOMPARE(cli({"install", kWasm}).status, 0);
    mock("node", "echo out of luck >&2; exit 9");
    const QJsonObject crashed = tried(oneOp("Relu"), kWasm);
    QCOMPARE(outcomeOf(crashed), "unknown not-tried");
    VERIFY_HAS(crashed["run"]["detail"].toString(), "out of luck");
    const Finished fixed =
        cli({"fix", oneOp("Softsign"), "--run", "--json", "--target", kWasm, "--out", folder_.filePath("out")});
    QCOMPARE(fixed.status, 1);
    QCOMPARE(outcomeOf(fixed.json()), "unknown not-tried");
    QCOMPARE(fixed.json()["proof"].toObject()["result"], "proved");

    qputenv("XDG_DATA_HOME", folder_.path().toUtf8());
    mock("npm", "echo no registry >&2; exit 1");
    const Finished done = cli({"check", oneOp("Relu"), "--run", "--target", kWasm});
    QCOMPARE(done.status, 1);
    VERIFY_HAS(done.out, ": unknown");
    VERIFY_HAS(done.err, "no registry");
  }

  void aProjectsOwnPackagesAreUsed() {
    QCOMPARE(cli({"install", kWasm}).status, 0);
    const QString project = QString::fromStdString(userDataPath("tfjs/4.22.0"));
    const QJsonObject result = tried(oneOp("Relu"), "tfjs-wasm", {"--project", project});
    QCOMPARE(outcomeOf(result), "runs agrees");
    QCOMPARE(result["run"]["runtime"], "tfjs-wasm@" + QFileInfo(project).canonicalFilePath());
  }

  void fixTriesTheWrittenModel() {
    const Finished done = cli({"fix", oneOp("Softsign"), "--run", "--json", "--fill", "x=3", "--target", kWasm, "--out",
                               folder_.filePath("out")});
    QCOMPARE(done.status, 0);
    QCOMPARE(outcomeOf(done.json()), "runs agrees");
  }
};

QTEST_GUILESS_MAIN(TryoutTest)
#include "tst_tryout.moc"
