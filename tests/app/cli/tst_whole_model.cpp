#include "core/formats/disk_folder.hpp"
#include "core/formats/npz.hpp"
#include "tests/app/cli/check_support.hpp"
#include "tests/support/tensors.hpp"

using namespace opscope;
using namespace opscope::test;

namespace {

constexpr const char* kOld = "tfjs-wasm@3.3.0";
constexpr const char* kNew = "tfjs-wasm@4.22.0";

/// Adds a float64 weight, and one that is quantised, to x.
constexpr const char* kForeignWeights = R"(
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_DOUBLE } }
       attr { key: "shape" value { shape { dim { size: 4 } } } } }
node { name: "half" op: "Const" attr { key: "dtype" value { type: DT_DOUBLE } }
       attr { key: "value" value { tensor { dtype: DT_DOUBLE tensor_shape {} double_val: 0.5 } } } }
node { name: "sum" op: "AddV2" input: "x" input: "half" attr { key: "T" value { type: DT_DOUBLE } } }
node { name: "inverse" op: "Inv" input: "sum" attr { key: "T" value { type: DT_DOUBLE } } }
node { name: "narrow" op: "Cast" input: "inverse" attr { key: "SrcT" value { type: DT_DOUBLE } }
       attr { key: "DstT" value { type: DT_FLOAT } } }
node { name: "levels" op: "Const" attr { key: "dtype" value { type: DT_QINT8 } }
       attr { key: "value" value { tensor { dtype: DT_QINT8 tensor_shape { dim { size: 4 } }
                                            tensor_content: "\200\001\377\177" } } } }
node { name: "least" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } }
       attr { key: "value" value { tensor { dtype: DT_FLOAT tensor_shape {} float_val: -1 } } } }
node { name: "most" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } }
       attr { key: "value" value { tensor { dtype: DT_FLOAT tensor_shape {} float_val: 2 } } } }
node { name: "weight" op: "Dequantize" input: "levels" input: "least" input: "most"
       attr { key: "T" value { type: DT_QINT8 } } }
node { name: "y" op: "AddV2" input: "narrow" input: "weight" attr { key: "T" value { type: DT_FLOAT } } }
)";

Tensor arrayY(const QString& path) { return Npz(readFile(path.toStdString())).read("y"); }

}  // namespace

/// Loops, lists, branches and conversions: what `check` and `fix` make of a model as a whole.
class WholeModelTest : public QObject {
  Q_OBJECT

  static QString fixture(const QString& name) { return testData("loops/" + name); }
  QString result() const { return folder_.filePath("fixed"); }

  Finished fix(const QString& model, const QString& target, const QStringList& more = {}) const {
    return cli(QStringList{"fix", model, "--target", target, "--output", "y", "--out", result(), "--json"} + more);
  }

  /// Runs the result on the real runtime, and holds it against TensorFlow's answer.
  void verifyResult(const QString& name, const QString& target) const {
    const QString answers = fixture(name + ".npz");
    const QString got = folder_.filePath("y.npz");
    const Finished done =
        cli({"run", result(), "--backend", target, "--input", "x=" + answers + "#x", "--output", "y", "--out", got});
    QVERIFY2(done.status == 0, qPrintable(done.err));
    OPSCOPE_VERIFY_CLOSE(arrayY(got), arrayY(answers), 1e-5);
  }

  QTemporaryDir folder_;
  const std::string data_ = userCachePath("test-data");

 private slots:
  void init() {
    QDir(folder_.path()).removeRecursively();
    qputenv("XDG_DATA_HOME", data_.c_str());
    for (const char* target : {kOld, kNew}) QCOMPARE(cli({"install", target}).status, 0);
  }

  void convertedLoopsRun_data() {
    QTest::addColumn<QString>("name");
    QTest::addColumn<QString>("target");
    for (const char* name : {"recurrent", "nested", "through_two_loops", "growing_in_a_branch", "called_twice"})
      QTest::newRow(name) << name << kNew;
    QTest::newRow("Enter and Exit around lists") << "lowered" << kNew;
    QTest::newRow("an array that is read twice") << "reading_back" << kNew;
    QTest::newRow("a list that is not filled") << "ending_early" << kNew;
    QTest::newRow("recurrent, on an old release") << "recurrent" << kOld;
    QTest::newRow("a list that grows, on an old release") << "growing_in_a_branch" << kOld;
  }
  void convertedLoopsRun() {
    QFETCH(QString, name);
    QFETCH(QString, target);
    const Finished done = fix(fixture(name + ".pb"), target);
    QVERIFY2(done.status == 0, qPrintable(done.out + done.err));
    QCOMPARE(checked({result(), "--target", target})["verdict"], "runs");
    verifyResult(name, target);
  }

  void aLoopThatLosesItsItemsIsFoundAndMended() {
    const QString model = fixture("nested_tfjs");
    QCOMPARE(checked({model, "--target", "tfjs-cpu@4.0.0"})["verdict"], "runs");
    QCOMPARE(checked({model, "--target", "tfjs-cpu@4.1.0"})["verdict"], "fails");
    QCOMPARE(findingAbout(checked({model, "--target", kNew}), "TensorListSetItem")["nodes"].toArray().size(), 3);
    QCOMPARE(checked({model, "--target", kNew, "--run"}).value("run")["outcome"], "fails");
    QCOMPARE(fix(model, kNew).status, 0);
    verifyResult("nested", kNew);
  }

  void aLoopThatStopsAfterOneTurnIsFoundAndMended() {
    const QString model = fixture("frames_tfjs");
    QCOMPARE(textOf(findingAbout(checked({model, "--target", kNew}), "Enter")["nodes"]),
             "while/while/cond/add/Enter_1");
    QCOMPARE(checked({model, "--target", kNew, "--run"}).value("run")["outcome"], "fails");
    const Finished done = fix(model, kNew);
    QCOMPARE(done.status, 0);
    QCOMPARE(done.json().value("proof")["real_runtime"]["outcome"], "agrees");
  }

  void aSharedListIsNoAllClear() {
    const QStringList check{fixture("sharing_a_list.pb"), "--output", "y", "--target", kNew};
    QCOMPARE(checked(check)["verdict"], "unknown");
    QCOMPARE(checked(check + QStringList{"--run"})["verdict"], "suspect");
  }

  void aVariableThatNoOutputReadsMayChange() {
    const Finished done = cli({"fix", fixture("counting"), "--target", kNew, "--out", result()});
    QVERIFY2(done.status == 0, qPrintable(done.out + done.err));
  }

  void theListsOfOldReleasesAreJudged() {
    const QJsonObject growing = checked({fixture("growing_in_a_branch.pb"), "--output", "y", "--target", kOld});
    QCOMPARE(findingAbout(growing, "TensorListReserve")["fixed_in"], "3.19.0");
    const QJsonObject open = checked({fixture("nested_tfjs"), "--target", "tfjs-cpu@3.0.0"});
    QCOMPARE(findingAbout(open, "TensorListReserve")["fixed_in"], "3.1.0");
  }

  void whatStaysUnknownIsNoSuccess() {
    qputenv("XDG_DATA_HOME", folder_.filePath("nothing installed").toUtf8());
    const Finished done = fix(fixture("ending_early.pb"), kOld);
    QCOMPARE(done.json()["verdict"], "unknown");
    QCOMPARE(done.status, 1);
  }

  void aGraphDefIsJudgedAsItIsConverted() {
    const QString model = written(folder_, "foreign.pbtxt", kForeignWeights);
    QCOMPARE(checked({model, "--target", kNew})["verdict"], "runs");
    const QJsonObject old = checked({model, "--target", kOld});
    QCOMPARE(old["findings"].toArray().size(), 1);
    QCOMPARE(textOf(findingAbout(old, "Reciprocal")["nodes"]), "inverse");

    const Finished done = fix(model, kNew);
    QCOMPARE(done.status, 0);
    QCOMPARE(done.json().value("proof")["real_runtime"]["outcome"], "agrees");
    // One float, and four weights of a byte each.
    QCOMPARE(done.json().value("after")["bytes"], 8);
  }

  void aFindingInsideACallNamesTheModelsOwnNode() {
    const QJsonObject target = checked({fixture("called_twice.pb"), "--output", "y", "--target", "tfjs-cpu@3.0.0"});
    QCOMPARE(textOf(findingAbout(target, "TensorListReserve")["nodes"]), "map/TensorArrayV2_1");
  }

  void aPinnedPhaseIsFoldedAway_data() {
    QTest::addColumn<QString>("name");
    for (const char* name : {"phase_v1", "phase_v2"}) QTest::newRow(name) << name;
  }
  void aPinnedPhaseIsFoldedAway() {
    QFETCH(QString, name);
    const QString model = fixture(name + ".pb");
    QVERIFY(findingAbout(checked({model, "--output", "y", "--target", "tensorflow-mobile", "--pin", "phase=0"}),
                         "RandomUniform")
                .isEmpty());
    QVERIFY(!findingAbout(checked({model, "--output", "y", "--target", "tensorflow-mobile", "--pin", "phase=1"}),
                          "RandomUniform")
                 .isEmpty());

    const Finished done = fix(model, kNew, {"--pin", "phase=false"});
    QVERIFY2(done.status == 0, qPrintable(done.out + done.err));
    QCOMPARE(textOf(done.json()["inputs"]), "x:0");
    QVERIFY(!cli({"info", result(), "--json"}).out.contains("RandomUniform"));
    verifyResult(name, kNew);
  }

  void aWrongPinIsExplained() {
    const QString model = fixture("phase_v1.pb");
    VERIFY_HAS(fix(model, kNew, {"--pin", "phase=maybe"}).err, "a number, true or false");
    VERIFY_HAS(fix(model, kNew, {"--pin", "phase=2"}).err, "cannot hold 2");
    VERIFY_HAS(fix(model, kNew, {"--pin", "phaze=0"}).err, "phase");
    VERIFY_HAS(fix(model, kNew, {"--pin", "phase=0", "--fill", "phase=1"}).err, "also fed");
    VERIFY_HAS(fix(model, kNew, {"--pin", "phase=0", "--output", "cond/switch_t"}).err, "never taken");
  }

  void aBackendThatDoesNotStartFails() {
    const QString model = fixture("nested_tfjs");
    const QJsonObject old = checked({model, "--target", "tfjs-webgpu@4.21.0"});
    QCOMPARE(old["findings"][0]["fixed_in"], "4.22.0");
    VERIFY_HAS(old["findings"][0]["reason"].toString(), "requestAdapterInfo");
    QVERIFY(!findingAbout(old, "TensorListSetItem").isEmpty());
    QCOMPARE(fix(model, "tfjs-webgpu@4.21.0").status, 1);
    VERIFY_HAS(textOf(checked({model, "--target", "tfjs-tensorflow"})["notes"]), "Node 23");
  }
};

QTEST_GUILESS_MAIN(WholeModelTest)
#include "tst_whole_model.moc"
