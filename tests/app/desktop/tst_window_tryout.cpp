#include "core/resources/data_paths.hpp"
#include "core/workbench/engine/runtimes.hpp"
#include "core/workbench/trying/tryout.hpp"
#include "tests/app/desktop/ship_fixture.hpp"

using namespace opscope;

class WindowTryoutTest : public ShipFixture {
  Q_OBJECT

  const TargetController::Check& check(size_t row = 0) const { return window().targets().checks().at(row); }
  QPushButton* tryButton(int row = 0) const { return partsOf<QPushButton>("findings", "tryIt").at(row); }
  Badge badge(NodeId node) const { return workspace().columns().back().badge(*workspace().document(), node); }

  void open(const QStringList& ops, const QStringList& targets) const {
    window().targets().choose(targets);
    openChain({4}, ops);
    QTRY_VERIFY_WITH_TIMEOUT(window().targets().subject(), kPatienceMs);
    showFindings();
  }
  void tryIt() const {
    tryButton()->click();
    QTRY_VERIFY2_WITH_TIMEOUT(check().tryout, qPrintable(notices()), kPatienceMs);
  }
  void mock(const QString& program, const QString& script) const {
    QFile::setPermissions(write("bin/" + program, "#!/bin/sh\n" + script.toStdString()),
                          QFile::ReadOwner | QFile::ExeOwner);
  }

  const QByteArray path_ = qgetenv("PATH");

  QString realPackages_;

 private slots:
  void initTestCase() {
    qputenv("XDG_DATA_HOME", userCachePath("test-data").c_str());
    installRuntime("tfjs-wasm@4.22.0");
    realPackages_ = QString::fromStdString(userDataPath("tfjs/4.22.0"));
  }
  /// Nothing is installed, and npm hands out the packages that are there.
  void init() {
    QDir(pathOf(".")).removeRecursively();
    mock("npm",
         QString("while [ \"$1\" != --prefix ]; do shift; done; ln -s '%1/node_modules' \"$2\"").arg(realPackages_));
    qputenv("XDG_DATA_HOME", pathOf(".").toUtf8());
    qputenv("PATH", pathOf("bin:").toUtf8() + path_);
    openWindow();
  }
  void cleanup() { closeWindow(); }

  void whatWasSeenStaysUntilSomethingChanges() {
    open({"Relu", "Tanh"}, {"tfjs-wasm@4.22.0"});
    QVERIFY(tryButton()->toolTip().contains("Installs"));
    QVERIFY(badge(1).evidence.contains("not run"));
    tryIt();
    QCOMPARE(check().report->verdict, Verdict::Runs);
    QVERIFY2(text("findings").contains("agrees with our reference"), qPrintable(text("findings")));
    QVERIFY(badge(1).evidence.contains("seen by running"));

    window().targets().choose({"tfjs-wasm@3.3.0"});
    QVERIFY(!check().tryout);
    window().targets().choose({"tfjs-wasm@4.22.0"});
    window().model().feed(0, {.fill = 2}, false);
    QVERIFY(!check().tryout && badge(1).evidence.contains("not run"));
    tryIt();
    open({"Neg"}, {"tfjs-wasm@4.22.0"});
    QVERIFY(!check().tryout);
  }

  void theChosenInputIsUsed() {
    open({"Sqrt"}, {"tfjs-cpu@4.22.0"});
    window().model().feed(0, {.fill = -1}, false);
    tryIt();
    QCOMPARE(check().report->verdict, Verdict::Unknown);
    QVERIFY2(text("findings").contains("no finite number"), qPrintable(text("findings")));
  }

  void aFailureSelectsItsNode() {
    open({"Relu", "Softsign"}, {"tfjs-wasm@4.22.0"});
    workspace().select(0);
    tryIt();
    QCOMPARE(selectedOp(), "Softsign");
    QCOMPARE(check().report->findings.front().evidence, Evidence::Seen);
  }

  void itIsDisabledWithTheReasonAndCanBeCancelled() {
    mock("npm", "echo still here >&2; exec sleep 600");
    open({"Relu"}, {"tfjs-wasm@4.22.0", "tfjs-cpu@4.22.0", "tensorflow-mobile"});
    QVERIFY(!tryButton(2)->isEnabled() && tryButton(2)->toolTip().contains("no way to run"));
    tryButton()->click();
    QTRY_VERIFY_WITH_TIMEOUT(text("findings").contains("still here"), kPatienceMs);
    QCOMPARE(tryButton()->text(), "Cancel");
    QVERIFY(!tryButton(1)->isEnabled());
    tryButton()->click();
    QTRY_COMPARE(tryButton()->text(), "Install and Try");
    QVERIFY(tryButton(1)->isEnabled() && !check().tryout);
  }

  void aTryoutThatEndsAtOnceLeavesNoCancelButton() {
    mock("npm", "exec sleep 600");
    open({"Relu"}, {"tfjs-wasm@4.22.0"});
    tryButton()->click();
    window().targets().choose({"tfjs-wasm@4.22.0"});
    window().model().feed(0, {.fill = 2}, false);
    QTRY_COMPARE(tryButton()->text(), "Install and Try");
  }

  void aProofIsRunAgainAfterAnInstall() {
    open({"Relu", "Softsign"}, {"tfjs-wasm@4.22.0"});
    auto* prove = find<QPushButton>("proveAgain");
    button("findings", "Fix All")->click();
    QTRY_VERIFY_WITH_TIMEOUT(!prove->isHidden(), kPatienceMs);
    QVERIFY(text("repairText").contains("not run on the real"));
    QVERIFY(!text("repairText").contains("opscope-cli"));
    QCOMPARE(prove->text(), "Install and Prove");
    prove->click();
    QTRY_VERIFY_WITH_TIMEOUT(find<QPushButton>("cancelRepair")->isHidden(), kPatienceMs);
    QVERIFY2(text("repairText").contains("Ran it on the real"), qPrintable(text("repairText") + notices()));
    QVERIFY(prove->isHidden() && find<QPushButton>("undo")->isEnabled());
  }

  void aPipelinesModelsAreTriedOnItsFrame() {
    window().targets().choose({"simd"});
    window().start({.pipeline = "mediapipe-lite", .source = {.source = dataPath("demo/nocurl.jpg")}});
    QTRY_VERIFY_WITH_TIMEOUT(seesHand() && window().targets().subject(), kPatienceMs);
    // The pipeline is analysed anew once the frame's size is known, which ends a tryout.
    const auto isTried = [this] {
      if (!check().tryout && tryButton()->text() == "Try It") tryButton()->click();
      return check().tryout != nullptr;
    };
    QTRY_VERIFY2_WITH_TIMEOUT(isTried(), qPrintable(notices()), kPatienceMs);
    QCOMPARE(check().tryout->runs.size(), 2);
    for (const Tryout::Run& run : check().tryout->runs)
      QVERIFY2(run.outcome == Tryout::Outcome::Agrees, run.text.c_str());
    for (const std::string& note : check().tryout->notes)
      QVERIFY2(note.find("pattern") == std::string::npos, note.c_str());
  }
};

QTEST_MAIN(WindowTryoutTest)
#include "tst_window_tryout.moc"
