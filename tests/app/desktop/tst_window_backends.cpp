#include <QAbstractItemView>
#include <QPlainTextEdit>
#include <QTabBar>
#include <QTableView>
#include <QTreeWidget>
#include <csignal>

#include "core/resources/data_paths.hpp"
#include "core/workbench/engine/runtimes.hpp"
#include "tests/app/desktop/window_fixture.hpp"
#include "widgets/live/run_controls.hpp"
#include "widgets/panels/meter_delegate.hpp"

using namespace opscope;

class WindowBackendsTest : public WindowFixture {
  Q_OBJECT

  QString report() const { return find<QPlainTextEdit>("report")->toPlainText(); }
  QString verdict() const { return find<QLabel>("compare")->text(); }
  double cell(const char* table, int row) const {
    return find<QTableView>(table)->model()->index(row, 0).data().toDouble();
  }

  QModelIndex entry(const QString& start, const char* name = "backend") const {
    auto* box = find<QComboBox>(name);
    box->showPopup();
    box->hidePopup();
    return box->model()->index(box->findText(start, Qt::MatchStartsWith), 0);
  }
  void pickEntry(const QString& start, const char* name = "backend") const {
    const QModelIndex index = entry(start, name);
    QVERIFY2(index.flags().testFlag(Qt::ItemIsEnabled), qPrintable(start));
    emit find<QComboBox>(name)->activated(index.row());
  }
  void press(const char* name) const { find<QPushButton>(name)->click(); }
  void runComparison() const {
    trigger("Compare…");
    press("compare");
    QTRY_VERIFY_WITH_TIMEOUT(find<QPushButton>("compare")->text() != "Cancel", kPatienceMs);
  }

  /// Puts a script ahead of the real program on the PATH.
  void mock(const QString& program, const QString& script) const {
    QFile::setPermissions(write("bin/" + program, "#!/bin/sh\n" + script.toStdString()),
                          QFile::ReadOwner | QFile::ExeOwner);
  }
  void open(const QString& path) const {
    window().start({.source = {.source = "demo"}}, path);
    QTRY_VERIFY_WITH_TIMEOUT(window().model().graph(), kPatienceMs);
  }
  void openFirst(const QStringList& ops) const { open(write("first.json", chainModel({4}, ops).toStdString())); }
  void chooseSecondModel(const QString& path) const {
    pick("against", "another model");
    press("secondModel");
    answerFileDialog(path);
    QTRY_VERIFY_WITH_TIMEOUT(find<QPushButton>("compare")->text() != "Cancel", kPatienceMs);
    showPage("Values");
  }
  void showPage(const QString& title) const {
    trigger("Compare…");
    auto* tabs = find<QTabBar>("compared");
    for (int tab = 0; tab < tabs->count(); ++tab) {
      if (tabs->tabText(tab) == title) QTest::mouseClick(tabs, Qt::LeftButton, {}, tabs->tabRect(tab).center());
    }
    QCOMPARE(tabs->tabText(tabs->currentIndex()), title);
  }
  void trackAHand(const std::string& pipeline) const {
    window().start({.pipeline = pipeline, .source = {.source = dataPath("demo/nocurl.jpg")}});
    QTRY_VERIFY_WITH_TIMEOUT(window().live().frame() && !window().live().frame()->hands.empty(), kPatienceMs);
  }

  const QByteArray path_ = qgetenv("PATH");
  QString realPackages_;

 private slots:
  void initTestCase() {
    qputenv("XDG_DATA_HOME", userCachePath("test-data").c_str());
    for (const char* target : {"tfjs-wasm@3.3.0", "tfjs-wasm@4.22.0"}) installRuntime(target);
    realPackages_ = QString::fromStdString(userDataPath("tfjs/4.22.0"));
  }
  void init() {
    QDir(pathOf(".")).removeRecursively();
    QDir().mkpath(pathOf("bin"));
    qputenv("XDG_DATA_HOME", pathOf(".").toUtf8());
    qputenv("PATH", pathOf("bin:").toUtf8() + path_);
    openWindow();
    window().live().start({.source = {.source = "demo"}}, false);
  }
  void cleanup() { closeWindow(); }

  void entriesAreGreyedOutWithTheReason() {
    qputenv("PATH", pathOf("bin").toUtf8());
    QVERIFY(entry("tfjs-wasm").data().toString().contains("needs Node.js"));
    QVERIFY(entry("tfjs-wasm").data(Qt::ToolTipRole).toString().contains("Install Node.js"));
    QVERIFY(!entry("tfjs-wasm").flags().testFlag(Qt::ItemIsEnabled));
    mock("node", "exit 1");
    QVERIFY(entry("tfjs-cpu").data().toString().contains("not installed"));
    QVERIFY(entry("tfjs-cpu").data(Qt::ToolTipRole).toString().contains("install tfjs-cpu"));
    QVERIFY(!entry("tfjs-cpu", "second backend").flags().testFlag(Qt::ItemIsEnabled));
  }

  void aRuntimeOfAnotherFormatRunsTheModelAfterAConversion() {
    qputenv("XDG_DATA_HOME", userCachePath("test-data").c_str());
    open(QString::fromStdString(dataPath("models/hand_landmark_lite.tflite")));
    pickEntry("tfjs-wasm@4.22.0");
    QCOMPARE(window().live().settings().run.backend, "tfjs-wasm@4.22.0");
    QTRY_VERIFY(find<QLabel>("noticeText") && find<QLabel>("noticeText")->text().contains("after a conversion"));
  }

  void aMissingRuntimeIsOfferedAtTheTargetsRelease() {
    window().targets().choose({"tfjs-wasm@3.3.0"});
    openFirst({"Relu"});
    for (const Runtime* runtime : installableRuntimes()) QVERIFY(entry(runtime->name().c_str()).isValid());
    for (const char* family : {"tfjs-wasm", "tfjs-cpu"}) {
      pickEntry(family);
      QVERIFY(find<QDialog>("install")->isVisible());
      QCOMPARE(find<QComboBox>("family")->currentText(), family);
      QCOMPARE(find<QComboBox>("release")->currentText(), "3.3.0");
    }
    QCOMPARE(window().live().settings().run.backend, "auto");
    QCOMPARE(find<QComboBox>("backend")->currentText(), "auto");
  }

  void aRuntimeThatCrashesGivesWayToOurOwn() {
    mock("node", "echo out of luck >&2; exit 9");
    const auto useBroken = [this](LiveSettings& settings) {
      settings.run.backend = "tfjs-wasm@" + realPackages_.toStdString();
    };
    window().start({.pipeline = "handpose", .source = {.source = "demo"}});
    QTRY_VERIFY_WITH_TIMEOUT(window().live().frame(), kPatienceMs);
    window().live().change(useBroken);
    QTRY_COMPARE_WITH_TIMEOUT(window().live().settings().run.backend, "auto", kPatienceMs);
    QVERIFY2(notices().contains("out of luck"), qPrintable(notices()));
    const auto lastFrame = window().live().frame();
    QTRY_VERIFY_WITH_TIMEOUT(window().live().frame() != lastFrame, kPatienceMs);

    openFirst({"Relu"});
    window().live().change(useBroken);
    window().model().start(ModelController::Task::Run);
    QTRY_VERIFY_WITH_TIMEOUT(!window().model().isRunning(), kPatienceMs);
    QVERIFY2(window().model().result() && notices().contains("now auto"), qPrintable(notices()));
  }

  void aFailedOrCancelledInstallLeavesNothing() {
    mock("node", "exit 1");
    mock("npm", "echo \"no such version in $*\" >&2; exit 1");
    pickEntry("Install a runtime");
    QVERIFY(report().isEmpty());
    find<QComboBox>("release")->setCurrentText("3.3.0");
    press("go");
    QTRY_VERIFY_WITH_TIMEOUT(report().contains("was not installed"), kPatienceMs);
    QVERIFY(report().contains("tfjs-backend-wasm@3.3.0"));
    QVERIFY(!find<QPushButton>("use")->isEnabled());

    mock("npm", "echo \"pid $$.\" >&2; exec sleep 600");
    press("go");
    QTRY_VERIFY_WITH_TIMEOUT(report().contains("pid "), kPatienceMs);
    const int pid = report().section("pid ", 1).section('.', 0, 0).toInt();
    press("cancel");
    QVERIFY(report().endsWith("Cancelled."));
    QTRY_VERIFY(kill(pid, 0) != 0);
    QTRY_VERIFY(QDir(QString::fromStdString(userDataPath("tfjs")))
                    .isEmpty(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot));
  }

  void anInstalledReleaseRunsAndIsCompared() {
    mock("npm",
         QString("while [ \"$1\" != --prefix ]; do shift; done; ln -s '%1/node_modules' \"$2\"").arg(realPackages_));
    openFirst({"Relu", "Tanh"});
    pickEntry("Install a runtime");
    find<QComboBox>("release")->setCurrentText("4.22.0");
    press("go");
    QTRY_VERIFY2_WITH_TIMEOUT(find<QPushButton>("use")->isEnabled(), qPrintable(report()), kPatienceMs);
    QCOMPARE(window().live().settings().run.backend, "auto");
    press("use");
    window().model().start(ModelController::Task::Run);
    QTRY_VERIFY2_WITH_TIMEOUT(window().model().result(), qPrintable(notices()), kPatienceMs);
    QVERIFY(window().model().result()->steps->back().backend.starts_with("tfjs-wasm"));
    QCOMPARE(rememberedLiveSettings().run.backend, "auto");
    pickEntry("tfjs-wasm@4.22.0", "second backend");
    runComparison();
    QVERIFY2(verdict().contains("agree"), qPrintable(notices()));
  }

  void aProjectsErrorSelectsItsNode() {
    openFirst({"Relu", "Softsign", "Lgamma"});
    pickEntry("Use a project");
    find<QLineEdit>("folder")->setText(pathOf("."));
    press("go");
    QTRY_VERIFY(report().contains("lacks @tensorflow"));
    find<QLineEdit>("folder")->setText(realPackages_);
    press("go");
    QTRY_VERIFY2_WITH_TIMEOUT(report().contains("Release 4.22.0 registers"), qPrintable(report()), kPatienceMs);
    press("use");
    QVERIFY(find<QComboBox>("backend")->currentText().startsWith("tfjs-wasm in "));
    window().model().start(ModelController::Task::Run);
    QTRY_VERIFY_WITH_TIMEOUT(!window().model().isRunning(), kPatienceMs);
    QVERIFY2(notices().contains("Softsign"), qPrintable(notices()));
    QCOMPARE(selectedOp(), "Softsign");
  }

  void aProjectsMismatchedPackagesAreWarnedOf() {
    const QString packages = "/node_modules/@tensorflow/";
    QDir().mkpath(pathOf(".") + packages);
    for (const QString name : {"tfjs-core", "tfjs-backend-cpu", "tfjs-backend-wasm", "tfjs-converter"}) {
      const QString from = realPackages_ + (name == "tfjs-converter" ? "/../3.3.0" : "");
      QVERIFY(QFile::link(from + packages + name, pathOf(".") + packages + name));
    }
    pickEntry("Use a project");
    find<QLineEdit>("folder")->setText(pathOf("node_modules"));
    press("go");
    QTRY_VERIFY_WITH_TIMEOUT(!report().isEmpty(), kPatienceMs);
    QVERIFY2(report().section("\n! ", 1).contains("3.3.0"), qPrintable(report()));
  }

  void aSecondModelShowsWhereItGoesWrong() {
    openFirst({"Relu", "Neg", "Sqrt"});
    chooseSecondModel(
        write("second.json", chainModel({4}, {"Relu", "Neg", "Sqrt"}).replace("\"Neg\"", "\"Abs\"").toStdString()));
    runComparison();
    QVERIFY2(verdict().contains("goes wrong is Neg 'neg:0'"), qPrintable(verdict() + notices()));
    QVERIFY(verdict().contains("first NaN is in Sqrt 'sqrt:0'"));
    QCOMPARE(selectedOp(), "Neg");
    QVERIFY(!workspace().marks()[1].isWrong && !workspace().marks()[1].text.isEmpty());
    QVERIFY(workspace().marks()[2].isWrong);
    QTRY_VERIFY(cell("second values", 1) > 0);
    QCOMPARE(cell("first values", 1), -cell("second values", 1));
    QCOMPARE(cell("difference values", 1), 2 * cell("second values", 1));
    workspace().select(3);
    QTRY_VERIFY(find<QLabel>("first figures")->text().contains("3 NaN"));

    write("second.json", "rubbish");
    runComparison();
    QVERIFY2(notices().contains("second.json"), qPrintable(notices()));
    QVERIFY(workspace().marks().empty());
  }

  void aFrozenFrameIsComparedStageByStage() {
    trackAHand("mediapipe-lite");
    press("compare");
    QVERIFY(window().live().isPaused());
    QCOMPARE(find<QPushButton>("compare")->text(), "Cancel");
    press("compare");
    QCOMPARE(find<QPushButton>("compare")->text(), "Compare");
    runComparison();
    QVERIFY2(verdict().contains("agree"), qPrintable(verdict() + notices()));
    const Graph& graph = *workspace().document()->graph;
    for (NodeId node = 0; node < std::ssize(graph.nodes); ++node) {
      if (graph.node(node).op == "CONV_2D") QVERIFY(!workspace().marks()[node].text.isEmpty());
    }
    window().live().resume();
    QVERIFY(workspace().marks().empty());
  }

  void aLookAtTheTimesCompletesAComparison() {
    openFirst({"Relu", "Neg"});
    runComparison();
    showPage("Times");
    QTRY_COMPARE_WITH_TIMEOUT(find<QTreeWidget>("sideBySide")->topLevelItemCount(), 3, kPatienceMs);
    QVERIFY(verdict().contains("agree"));
  }

  void aThumbnailHidesNoExponent() {
    window().resize(1000, 640);
    const QStringList ops{"Neg", "Exp", "Square", "Square", "Square", "Square"};
    open(write("tiny.json", chainModel({1, 16, 24, 3}, ops).toStdString()));
    runComparison();
    const auto* figures = find<QLabel>("first figures");
    QTRY_VERIFY(figures->text().contains("e-07") && find<QLabel>("first preview")->isVisible());
    QCoreApplication::sendPostedEvents();
    QTRY_VERIFY(figures->visibleRegion().boundingRect().width() >=
                figures->fontMetrics().size(0, figures->text()).width());
  }

  void backendsAreProfiledSideBySide() {
    open(QString::fromStdString(dataPath("models/hand_landmark_lite.tflite")));
    showPage("Times");
    pickEntry("simd", "first backend");
    pickEntry("opencv", "second backend");
    auto* menu = find<QMenu>("profiled");
    emit menu->aboutToShow();
    menu->actions().at(1)->trigger();
    runComparison();
    auto* rows = find<QTreeWidget>("sideBySide");
    QCOMPARE(rows->columnCount(), 5);
    QCOMPARE(rows->headerItem()->text(4), "eigen");
    QCOMPARE(rows->topLevelItem(0)->text(0), "Total");
    for (const int row : {0, 1}) {
      const auto share = [&](int column) {
        return rows->topLevelItem(row)->data(column, MeterDelegate::kFractionRole).toDouble();
      };
      QVERIFY(std::min({share(2), share(3), share(4)}) > 0);
      QCOMPARE(std::max({share(2), share(3), share(4)}), 1.0);
    }
    rows->setCurrentItem(rows->topLevelItem(1));
    QVERIFY(selectedOp().contains("CONV_2D"));
    window().live().resume();
    QCOMPARE(rows->topLevelItemCount(), 0);
  }
};

QTEST_MAIN(WindowBackendsTest)
#include "tst_window_backends.moc"
