#include <QContextMenuEvent>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QMessageBox>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSettings>
#include <QTemporaryDir>
#include <QTest>
#include <QTextBrowser>

#include "core/workbench/data_paths.hpp"
#include "core/workbench/files.hpp"
#include "tests/app/desktop/chain_model.hpp"
#include "widgets/graph/graph_canvas.hpp"
#include "widgets/main_window.hpp"

using namespace opscope;

class WindowRepairTest : public QObject {
  Q_OBJECT

  static constexpr int kPatienceMs = 180'000;

  template <typename Widget>
  Widget* find(const char* name = nullptr) const {
    return window_->findChild<Widget*>(name);
  }
  QString text(const char* article) const { return find<QTextBrowser>(article)->toPlainText(); }
  const Graph& graph() const { return *window_->workspace().document()->graph; }
  int64_t count(const char* op) const { return std::ranges::count(graph().nodes, op, &Node::op); }
  Verdict verdict() const { return window_->targets().checks().front().report->verdict; }
  NodeId nodeNamed(const char* name) const { return findTensor(graph(), name).node; }
  QString notices() const {
    QString all;
    for (const QLabel* label : window_->findChildren<QLabel*>("noticeText")) all += label->text();
    return all;
  }

  void settle() const {
    QTRY_VERIFY_WITH_TIMEOUT(
        find<QPushButton>("cancelRepair")->isHidden() && window_->targets().subject() && find<GraphCanvas>()->scene(),
        kPatienceMs);
  }
  void open(const QString& path, const QString& target) const {
    window_->targets().choose({target});
    window_->start({.source = {.source = "demo"}}, path);
    settle();
  }
  QString writeChain(const QString& name, const QStringList& ops) const {
    const QString path = folder_.filePath(name);
    writeFileAtomically(path.toStdString(), chainModel({1, 4}, ops).toStdString());
    return path;
  }
  void press(const char* button) const {
    QVERIFY2(find<QPushButton>(button)->isEnabled() && !find<QPushButton>(button)->isHidden(), button);
    find<QPushButton>(button)->click();
    settle();
  }
  void trigger(const QString& words) const {
    for (QAction* action : window_->findChildren<QAction*>()) {
      if (!action->text().remove('&').startsWith(words)) continue;
      QVERIFY2(action->isEnabled(), qPrintable(words));
      action->trigger();
      return settle();
    }
    QFAIL("There is no such menu item.");
  }
  void answer(const QString& words) const {
    QTRY_VERIFY_WITH_TIMEOUT(find<QMessageBox>(), kPatienceMs);
    for (QAbstractButton* button : find<QMessageBox>()->buttons()) {
      if (button->text().contains(words)) button->click();
    }
    QTRY_VERIFY(!find<QMessageBox>());
  }
  void chooseDestination(const QString& path) const {
    press("export");
    auto* dialog = find<QFileDialog>();
    QVERIFY(dialog);
    dialog->findChild<QLineEdit*>("fileNameEdit")->setText(path);
    static_cast<QDialog*>(dialog)->accept();
    QTRY_VERIFY(!find<QFileDialog>());
  }
  void exportTo(const QString& path) const {
    chooseDestination(path);
    QTRY_VERIFY_WITH_TIMEOUT(notices().contains("Exported"), kPatienceMs);
  }
  QString makeFolder(const QString& name) const {
    QDir(folder_.path()).mkdir(name);
    return folder_.filePath(name);
  }

  QTemporaryDir folder_;
  std::unique_ptr<MainWindow> window_;

 private slots:
  void initTestCase() {
    QCoreApplication::setOrganizationName("opscope");
    QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, folder_.path());
  }
  void init() {
    QSettings().clear();
    window_ = std::make_unique<MainWindow>();
    window_->show();
    window_->live().start({.source = {.source = "demo"}}, false);
  }
  void cleanup() { window_.reset(); }

  void nanodetGoesFromFailsToRuns() {
    open(QString::fromStdString(dataPath("models/nanodet.json")), "tfjs-wasm@3.3.0");
    QCOMPARE(verdict(), Verdict::Fails);
    QVERIFY(text("findingText").contains("nanodet.json") && !text("findingText").contains('`'));
    press("fixAll");
    QCOMPARE(verdict(), Verdict::Runs);
    QCOMPARE(count("SparseToDense"), 0);
    for (const char* words : {"SparseToDense", "Ops:", "Bytes of weights:", "Proof"})
      QVERIFY2(text("repairText").contains(words), words);

    press("before");
    QCOMPARE(verdict(), Verdict::Fails);
    QVERIFY(window_->workspace().selection() != kNoNode);
    QVERIFY(find<QTextBrowser>("repairText")->isVisible() && !find<QPushButton>("fix")->isEnabled());
    press("after");
    press("undo");
    QCOMPARE(count("SparseToDense"), 6);
    QVERIFY(!find<QPushButton>("export")->isEnabled());
    trigger("Fold Constants");
    QCOMPARE(count("SparseToDense"), 0);
    press("undo");
    press("fix");
    press("undo");
    press("redo");

    const QString folder = makeFolder("nanodet");
    exportTo(folder);
    const CheckSubject written = subjectOfModel("", openGraph(folder.toStdString()));
    QCOMPARE(checkAgainst(written, window_->targets().checks().front().target).verdict, Verdict::Runs);
    QVERIFY(window_->close());
  }

  void fixMendsOneFindingAndCanBeCancelled() {
    open(writeChain("two.json", {"Reciprocal", "Selu"}), "tfjs-wasm@3.3.0");
    find<QPushButton>("fix")->click();
    press("cancelRepair");
    QVERIFY(text("repairText").contains("No changes"));
    press("fix");
    QCOMPARE(count("Reciprocal") + count("Selu"), 1);
    QVERIFY(text("repairText").contains("Remains"));
    press("fix");
    QCOMPARE(verdict(), Verdict::Runs);
    trigger("Undo");
    trigger("Undo");
    QCOMPARE(count("Reciprocal") + count("Selu"), 2);
  }

  void aModelIsCutAtTheSelection() {
    open(writeChain("cut.json", {"Relu", "Tanh", "Neg", "Abs"}), "tfjs-wasm");
    auto* canvas = find<GraphCanvas>();
    const QPoint card = canvas->fromScene(canvas->scene()->cardFor(nodeNamed("relu"))->box.center()).toPoint();
    QContextMenuEvent click(QContextMenuEvent::Mouse, card, canvas->mapToGlobal(card));
    QCoreApplication::sendEvent(canvas, &click);
    QVERIFY(find<QMenu>("nodeMenu")->isVisible());
    find<QMenu>("nodeMenu")->close();
    trigger("Make This the Input");
    QCOMPARE(graph().inputs.at(0).tensor.node, nodeNamed("relu"));
    window_->workspace().select(nodeNamed("neg"));
    trigger("Make This the Output");
    QCOMPARE(graph().nodes.size(), 3);
    window_->workspace().select(nodeNamed("tanh"));
    trigger("Add This to the Outputs");
    QCOMPARE(graph().outputs.size(), 2);
    trigger("Fold Batch Norms");
    QVERIFY(text("repairText").contains("not applied"));
    for (int i = 0; i < 3; ++i) trigger("Undo");
    QCOMPARE(graph().nodes.size(), 5);
  }

  void aTensorFlowModelIsExportedAsOneFile() {
    open(QFINDTESTDATA("../../data/saved/graphdef/frozen.pb"), "tensorflow");
    const NodeId inner = graph().node(graph().outputs.at(0).tensor.node).inputs.at(0).node;
    const std::string name = graph().node(inner).name;
    window_->workspace().select(inner);
    trigger("Make This the Output");
    exportTo(folder_.filePath("cut"));
    const auto written = openGraph(folder_.filePath("cut.pb").toStdString());
    QCOMPARE(written->node(written->outputs.at(0).tensor.node).name, name);
  }

  void inceptionIsCutAndFolded() {
    open(QFINDTESTDATA("../../data/reported/inception_2015.pb"), "tensorflow-mobile");
    window_->workspace().select(nodeNamed("Mul"));
    trigger("Make This the Input");
    QCOMPARE(count("DecodeJpeg"), 0);
    QVERIFY(count("CheckNumerics") > 0 && count("BatchNormWithGlobalNormalization") > 0);
    trigger("Drop Debug Ops");
    QCOMPARE(count("CheckNumerics"), 0);
    trigger("Fold Batch Norms");
    QCOMPARE(count("BatchNormWithGlobalNormalization"), 0);
    QCOMPARE(verdict(), Verdict::Runs);
  }

  void givenSizesOutlastAnEdit() {
    const QString path = folder_.filePath("dynamic.json");
    writeFileAtomically(path.toStdString(), chainModel({1, -1}, {"Reciprocal", "Selu"}).toStdString());
    open(path, "tfjs-wasm@3.3.0");
    const auto shape = [this] { return window_->workspace().document()->nodes[nodeNamed("x")].outputs.at(0).shape; };
    QVERIFY(window_->model().setShape(0, "1x7"));
    QTRY_VERIFY(shape());
    for (int i = 0; i < 2; ++i) {
      press("fix");
      QVERIFY(shape() == Shape({1, 7}));
      QVERIFY2(text("repairText").contains("largest difference"), qPrintable(text("repairText")));
    }
  }

  void nothingIsLostWithoutAsking() {
    const QString own = makeFolder("own");
    open(writeChain("own/model.json", {"Reciprocal"}), "tfjs-wasm@3.3.0");
    press("fix");
    chooseDestination(own);
    answer("Replace");
    QTRY_VERIFY(notices().contains("Nothing was exported"));
    QCOMPARE(openGraph(own.toStdString())->node(1).op, "Reciprocal");

    QVERIFY(!window_->close());
    answer("Keep");
    window_->start({.source = {.source = "demo"}}, writeChain("other.json", {"Tanh"}));
    answer("Keep");
    QCOMPARE(count("Reciprocal") + count("Tanh"), 0);
    window_->start({.source = {.source = "demo"}}, folder_.filePath("other.json"));
    answer("Discard");
    QCOMPARE(count("Tanh"), 1);
    QVERIFY(!find<QPushButton>("undo")->isEnabled() && window_->close());
  }

  void handposeGetsItsKernels() {
    window_->targets().choose({"tfjs-tensorflow"});
    window_->targets().showPipeline("handpose");
    settle();
    press("fix");
    QVERIFY(text("repairText").contains("RotateWithOffset") && text("repairText").contains("register(tf);"));
    exportTo(makeFolder("handpose"));
    QFile script(folder_.filePath("handpose/kernels.js"));
    QVERIFY(script.open(QIODevice::ReadOnly) && script.readLine().contains("RotateWithOffset"));
  }

  void tfliteGetsWords() {
    open(QString::fromStdString(dataPath("models/hand_landmark_lite.tflite")), "tfjs-wasm");
    press("fix");
    QVERIFY(text("repairText").contains("does not write TFLite"));
    QVERIFY(!find<QPushButton>("export")->isEnabled());
  }

  void anExampleErrorIsNotAboutTheOpenModel() {
    open(writeChain("selu.json", {"Selu"}), "tfjs-wasm@3.3.0");
    emit window_->targets().explanationWanted("Kernel 'Selu' not registered for backend 'wasm'");
    QTRY_VERIFY(text("explanation").contains("your-model"));
    QVERIFY(!text("explanation").contains("Node:"));
    find<QPlainTextEdit>("error")->appendPlainText("at engine.js:540");
    QTRY_VERIFY(text("explanation").contains("Node: selu") && text("explanation").contains("selu.json"));
  }
};

QTEST_MAIN(WindowRepairTest)
#include "tst_window_repair.moc"
