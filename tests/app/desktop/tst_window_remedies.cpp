#include <QClipboard>
#include <QDialogButtonBox>
#include <QMenuBar>
#include <QPlainTextEdit>

#include "core/workbench/explain/explain.hpp"
#include "tests/app/desktop/ship_fixture.hpp"

using namespace opscope;

class WindowRemediesTest : public ShipFixture {
  Q_OBJECT

  static QAction* actionIn(const QWidget& menu, const QString& words) {
    const QList<QAction*> actions = menu.actions();
    const auto found = std::ranges::find_if(
        actions, [&](const QAction* action) { return action->text().remove('&').contains(words); });
    return found == actions.end() ? nullptr : *found;
  }
  template <typename Menu>
  static QMenu* clickIn(Menu& menu, const QString& words) {
    QAction* action = actionIn(menu, words);
    if (action == nullptr) throw std::runtime_error("no menu item has " + words.toStdString());
    QMenu* below = action->menu();
    QTest::mouseClick(&menu, Qt::LeftButton, {}, menu.actionGeometry(action).center());
    return below;
  }
  void clickExample(const QString& words) const {
    QMenu* examples = clickIn(*clickIn(*find<QMenuBar>(), "File"), "Examples");
    QTRY_VERIFY(examples->isVisible());
    clickIn(*examples, words);
  }
  /// Stands for going to that folder, and keeps the name that the dialog suggests.
  void saveIn(const QString& folder) const {
    QTRY_VERIFY(find<QFileDialog>());
    auto* name = find<QFileDialog>()->findChild<QLineEdit*>("fileNameEdit");
    name->setText(makeFolder(folder) + '/' + name->text());
    const auto* box = find<QFileDialog>()->findChild<QDialogButtonBox*>();
    for (QAbstractButton* one : box->buttons()) {
      if (box->buttonRole(one) == QDialogButtonBox::AcceptRole) QTest::mouseClick(one, Qt::LeftButton);
    }
    QTRY_VERIFY2_WITH_TIMEOUT(notices().contains(pathOf(folder)), qPrintable(notices()), kPatienceMs);
  }
  void checkKernelsScript(const QString& folder, const char* kernel) const {
    saveIn(folder);
    QFile script(pathOf(folder + "/kernels.js"));
    QVERIFY(script.open(QIODevice::ReadOnly));
    QVERIFY(script.readLine().contains(kernel) && script.readAll().contains("registerKernel"));
  }
  void checkExport(const QString& folder, const QString& file, const char* target) const {
    waitForEdit();
    QVERIFY(find<QPushButton>("export")->isVisible());
    click("export");
    saveIn(folder);
    const CheckSubject written = subjectOfModel("", openGraph(pathOf(folder + '/' + file).toStdString()));
    QCOMPARE(checkAgainst(written, findTarget(targetFamilies(), target)).verdict, Verdict::Runs);
  }
  void paste(const QString& error) const {
    trigger("Explain an Error");
    QGuiApplication::clipboard()->setText(error);
    QTest::keySequence(find<QPlainTextEdit>("error"), QKeySequence::Paste);
  }
  std::string firstTarget() const { return window().targets().checks().front().target.name; }
  const Graph& graph() const { return *workspace().document()->graph; }

 private slots:
  void init() {
    openWindow();
    window().live().start({.source = {.source = "demo"}}, false);
  }
  void cleanup() { closeWindow(); }

  void aPastedErrorBecomesAFileWithNoModelOpen() {
    window().live().resume();
    QTRY_VERIFY_WITH_TIMEOUT(window().targets().subject(), kPatienceMs);
    window().live().pause();
    paste("Kernel 'RotateWithOffset' not registered for backend 'tensorflow'");
    press("explanation", "Save kernels.js…");
    checkKernelsScript("pasted", "RotateWithOffset");
    QVERIFY(!text("explanation").contains("opscope-cli"));
    press("explanation", "Copy");
    QVERIFY(QGuiApplication::clipboard()->text().endsWith("\nregister(tf);"));
  }

  void theHandposeReportIsFixed() {
    clickExample("handpose crashes");
    press("findings", "Save kernels.js…");
    window().live().pause();
    checkKernelsScript("handpose", "RotateWithOffset");
  }

  void theFlipReportIsFixed() {
    clickExample("FlipLeftRight");
    press("kernelRemedies", "Save kernels.js…");
    checkKernelsScript("flip", "FlipLeftRight");
    press("kernelRemedies", "Switch to 3.8.0");
    QCOMPARE(firstTarget(), "tfjs-tensorflow@3.8.0");
  }

  void theResizeReportIsFixed() {
    clickExample("ResizeNearestNeighbor");
    QTRY_VERIFY_WITH_TIMEOUT(text("explanation").contains("At: "), kPatienceMs);
    press("explanation", "Fix");
    checkExport("resize", "model.json", "tfjs-wasm@3.2.0");
  }

  void theNanodetReportIsFixed() {
    clickExample("SparseToDense");
    press("findings", "Fix");
    checkExport("nanodet", "model.json", "tfjs-wasm@3.3.0");
  }

  void theInceptionReportIsFixed() {
    clickExample("Inception");
    press("explanation", "Cut at Mul:0");
    press("repairText", "Fix");
    checkExport("inception", "inception_2015-edited.pb", "tensorflow-mobile");
  }

  void anErrorAsksForItsModelAndFindsTheBuildThatFails() {
    paste("No OpKernel was registered to support Op 'BatchNormWithGlobalNormalization' with these attrs.");
    press("explanation", "Open the Model…");
    answerFileDialog(QFINDTESTDATA("../../data/reported/inception_2015.pb"));
    QTRY_COMPARE_WITH_TIMEOUT(selectedOp(), "BatchNormWithGlobalNormalization", kPatienceMs);
    press("explanation", "Fix");
    waitForEdit();
    QCOMPARE(std::ranges::count(graph().nodes, "BatchNormWithGlobalNormalization", &Node::op), 0);
    QVERIFY(button("repairText", "Cut at Mul:0"));
  }

  void aButtonSwitchesTheReleaseOrTheRuntime() {
    openOn(writeChain("selu.json", {"Selu"}), {"tfjs-wasm@3.3.0"});
    actionIn(*button("findings", "Use Another")->menu(), "tfjs-webgl@3.3.0")->trigger();
    QTRY_COMPARE(firstTarget(), "tfjs-webgl@3.3.0");
    window().targets().choose({"tfjs-wasm@3.3.0"});
    const Release mended = window().targets().checks().front().report->findings.front().fixedIn.value();
    press("findings", "Switch to " + QString::fromStdString(mended.text()));
    QCOMPARE(window().targets().checks().size(), 1);
    QCOMPARE(window().targets().checks().front().report->verdict, Verdict::Runs);
  }

  void anUnknownOpIsCutOffOnEitherSide() {
    openOn(writeChain("odd.json", {"Relu", "Odd", "Tanh"}), {"tfjs-wasm"});
    actionIn(*button("findings", "Cut")->menu(), "Before")->trigger();
    QTRY_COMPARE_WITH_TIMEOUT(graph().nodes.size(), 2, kPatienceMs);
    QCOMPARE(graph().node(graph().outputs.at(0).tensor.node).op, "Relu");
    trigger("Undo");
    waitForEdit();
    actionIn(*button("findings", "Cut")->menu(), "After")->trigger();
    QTRY_VERIFY2_WITH_TIMEOUT(graph().nodes.size() == 2, qPrintable(notices()), kPatienceMs);
    QCOMPARE(graph().node(graph().inputs.at(0).tensor.node).name, "odd");
  }

  void aCutThatLeavesNothingIsDisabled() {
    openOn(writeChain("alone.json", {"Odd"}), {"tfjs-wasm"});
    for (const char* side : {"Before", "After"}) {
      const QAction* cut = actionIn(*button("findings", "Cut")->menu(), side);
      QVERIFY(!cut->isEnabled() && cut->toolTip().contains("Nothing would remain"));
    }
  }

  void everyRemedyOfTheTablesCanBeOffered() {
    for (const explain::Recogniser& row : explain::recognisers()) {
      if (!row.target.empty()) QVERIFY(window().targets().targetFor(row.target));
      for (const Remedy& remedy : row.remedies) {
        if (remedy.kind != Remedy::Kind::Advice)
          QVERIFY2(remedy.plainText().find("opscope-cli") == std::string::npos, remedy.text.c_str());
        if (!remedy.target.empty()) QVERIFY(window().targets().targetFor(remedy.target));
        for (const std::string& runtime : remedy.runtimes) QVERIFY(window().targets().targetFor(runtime));
      }
    }
  }
};

QTEST_MAIN(WindowRemediesTest)
#include "tst_window_remedies.moc"
