#include <QAbstractItemModelTester>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSettings>
#include <QSignalSpy>
#include <QTemporaryDir>
#include <QTest>
#include <QTextBrowser>
#include <QToolButton>
#include <QTreeWidget>
#include <list>

#include "core/workbench/data_paths.hpp"
#include "core/workbench/files.hpp"
#include "tests/app/desktop/chain_model.hpp"
#include "widgets/graph/graph_canvas.hpp"
#include "widgets/graph/graph_input.hpp"
#include "widgets/main_window.hpp"
#include "widgets/state/settings.hpp"

using namespace opscope;

class WindowTargetsTest : public QObject {
  Q_OBJECT

  static constexpr int kPatienceMs = 60'000;
  static constexpr int kFirstTarget = 4;

  template <typename Widget>
  Widget* find(const char* name = nullptr) const {
    return window_->findChild<Widget*>(name);
  }
  QString text(const char* article) const { return find<QTextBrowser>(article)->toPlainText(); }
  const Scene* scene() const { return find<GraphCanvas>()->scene(); }
  QString selectedOp() const {
    const Workspace& workspace = window_->workspace();
    return workspace.selection() == kNoNode
               ? QString()
               : QString::fromStdString(workspace.document()->graph->node(workspace.selection()).op);
  }
  QString tooltip(NodeId node) const {
    return explainPoint(*scene(), window_->workspace(), scene()->cardFor(node)->badgeBox(kFirstTarget).center());
  }
  QStringList chosen() const {
    QStringList names;
    for (const auto& check : window_->targets().checks()) names << lastingName(check.target);
    return names;
  }

  void restart() {
    cleanup();
    window_ = std::make_unique<MainWindow>();
    window_->resize(1366, 768);
    window_->show();
    window_->live().start({.source = {.source = "demo"}}, false);
    for (const char* name : {"findings", "kernels"}) testers_.emplace_back(find<QTreeView>(name)->model());
  }
  void waitForChecks() const {
    QTRY_VERIFY_WITH_TIMEOUT(
        window_->targets().subject() && scene() && scene()->badgeCount == std::ssize(window_->workspace().columns()),
        kPatienceMs);
  }
  void open(const std::string& path) const {
    window_->start({.source = {.source = "demo"}}, QString::fromStdString(path));
    waitForChecks();
  }
  void openChain(const QStringList& ops) const {
    const std::string path = folder_.filePath("chain.json").toStdString();
    writeFileAtomically(path, chainModel({2}, ops).toStdString());
    open(path);
  }
  void openTargetsMenu() const { emit find<QToolButton>("targets")->menu()->aboutToShow(); }
  void pickRelease(const char* family, const char* release) const {
    auto* box = find<QComboBox>(family);
    box->setCurrentText(release);
    emit box->activated(box->currentIndex());
  }
  void trigger(const QString& menuTitle, const QString& words) const {
    for (QMenu* menu : window_->findChildren<QMenu*>()) {
      if (menu->title() != menuTitle) continue;
      emit menu->aboutToShow();
      for (QAction* action : menu->actions()) {
        if (action->text().contains(words)) return action->trigger();
      }
    }
    QFAIL("There is no such menu item.");
  }

  QTemporaryDir folder_;
  std::unique_ptr<MainWindow> window_;
  std::list<QAbstractItemModelTester> testers_;

 private slots:
  void initTestCase() {
    QCoreApplication::setOrganizationName("opscope");
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, folder_.path());
  }
  void init() {
    QSettings().clear();
    restart();
  }
  void cleanup() {
    testers_.clear();
    window_.reset();
  }

  void theFormatDecidesUntilTheUserDoes() {
    QVERIFY(text("findingText").contains("Open a model"));
    openChain({"Relu"});
    QCOMPARE(chosen(), QStringList({"tfjs-wasm", "tfjs-webgl"}));
    QVERIFY(tooltip(1).startsWith("✓") && tooltip(1).contains("calls Relu"));
    QTRY_VERIFY(text("findingText").contains("runs it all: 3.0.0"));
    openTargetsMenu();
    find<QCheckBox>("tfjs-webgl")->click();
    pickRelease("tfjs-wasm", "3.3.0");
    restart();
    QCOMPARE(chosen(), QStringList{"tfjs-wasm@3.3.0"});
    openTargetsMenu();
    find<QCheckBox>("byFormat")->click();
    restart();
    open(dataPath("models/hand_landmark_lite.tflite"));
    QCOMPARE(chosen(), QStringList({"tflite", "tflite-gpu"}));
  }

  void anUnknownTargetChangesNothing() {
    window_->targets().choose({"tfjs-cpu"});
    QVERIFY_THROWS_EXCEPTION(std::exception, window_->targets().choose({"tfjs-wasm", "tfjs-wsam"}));
    QCOMPARE(chosen(), QStringList{"tfjs-cpu"});
    remember("targets/byFormat", false);
    remember("targets/chosen", QStringList{"tfjs-wsam"});
    restart();
    QTRY_VERIFY(find<QLabel>("noticeText") && find<QLabel>("noticeText")->text().contains("tfjs-wasm"));
    QVERIFY(window_->targets().choosesByFormat());
  }

  void aTargetThatCannotLoadTheFormatIsGrey() {
    window_->targets().choose({"tfjs-wasm"});
    open(dataPath("models/hand_landmark_lite.tflite"));
    const auto card = std::ranges::find(scene()->cards, Card::Form::Op, &Card::form);
    QVERIFY(tooltip(card->node).startsWith("–") && tooltip(card->node).contains("TFLite"));
    QVERIFY(text("findingText").contains("unsupported format"));
  }

  void aReleaseRepaintsWithoutANewLayout() {
    window_->targets().choose({"tfjs-wasm@3.0.0"});
    openChain(QStringList(2000, "Selu"));
    QVERIFY(tooltip(1).startsWith("✗") && tooltip(1).contains("fixed in"));
    const QSignalSpy layouts(find<GraphCanvas>(), &GraphCanvas::sceneChanged);
    openTargetsMenu();
    QBENCHMARK {
      pickRelease("tfjs-wasm", "3.3.0");
      find<GraphCanvas>()->repaint();
    }
    pickRelease("tfjs-wasm", "4.22.0");
    QVERIFY(tooltip(1).startsWith("✓"));
    QTRY_VERIFY_WITH_TIMEOUT(text("findingText").contains("Runs today"), kPatienceMs);
    QCOMPARE(layouts.count(), 0);
  }

  void aModelsTextIsNotMarkup() {
    openChain({"<b>Odd</b>"});
    QVERIFY(text("findingText").contains("<b>Odd</b>") && text("findingText").contains("<b>odd</b>"));
  }

  void nanodetShowsItsFoldedNodes() {
    trigger("&Examples", "SparseToDense");
    waitForChecks();
    auto* tree = find<QTreeView>("findings");
    const QModelIndex row = tree->model()->index(0, 1, tree->model()->index(0, 0));
    QVERIFY(row.data().toString().contains("6 nodes"));
    window_->workspace().select(kNoNode);
    QTRY_VERIFY(tree->viewport()->rect().contains(tree->visualRect(row).center()));
    QTest::mouseClick(tree->viewport(), Qt::LeftButton, {}, tree->visualRect(row).center());
    QCOMPARE(selectedOp(), "SparseToDense");
    const NodeId first = window_->workspace().selection();
    QVERIFY(tooltip(first).startsWith("✗") && tooltip(first).contains("SparseToDense"));
    QVERIFY(!find<QTreeWidget>("inspector")->findItems("fixed in 4.3.0", Qt::MatchContains, 1).isEmpty());
    find<QPushButton>("nextNode")->click();
    QVERIFY(selectedOp() == "SparseToDense" && window_->workspace().selection() != first);
    QTRY_VERIFY_WITH_TIMEOUT(text("findingText").contains("runs it all: 4.3.0"), kPatienceMs);
    QVERIFY(text("findingText").contains("Origin") && text("findingText").contains("tfjs-webgl"));
    QVERIFY(window_->minimumSizeHint().width() <= 1366 && window_->minimumSizeHint().height() <= 700);
  }

  void handposeNeedsAKernelOfItsLibrary() {
    trigger("&Examples", "handpose crashes");
    QTRY_COMPARE_WITH_TIMEOUT(selectedOp(), "RotateWithOffset", kPatienceMs);
    QVERIFY(text("findingText").contains("once a palm is found"));
  }

  void aModelPointsToItsPipeline() {
    window_->targets().choose({"tfjs-tensorflow"});
    open(dataPath("models/handskeleton.json"));
    QVERIFY(!text("findingText").contains("RotateWithOffset"));
    for (QPushButton* button : window_->findChildren<QPushButton*>()) {
      if (button->text() == "Check its calls too") button->click();
    }
    QTRY_VERIFY_WITH_TIMEOUT(text("findingText").contains("RotateWithOffset"), kPatienceMs);
  }

  void theMatrixIsSearchedAndNarrowedToTheModel() {
    trigger("&Examples", "FlipLeftRight");
    auto* table = find<QTreeWidget>("kernels");
    QTRY_COMPARE(table->topLevelItemCount(), 1);
    QCOMPARE(table->headerItem()->text(5), "tensorflow 3.6.0");
    QCOMPARE(table->topLevelItem(0)->text(5), "✗ 3.8.0");
    QTest::keyClicks(find<QLineEdit>("kernelSearch"), "s");
    QVERIFY(find<QLabel>("kernelSummary")->text().contains("nearest: FlipLeftRight"));
    find<QLineEdit>("kernelSearch")->clear();
    QVERIFY(table->topLevelItemCount() > 100);
    find<QCheckBox>("onlyUsed")->click();
    openChain({"Relu", "Tanh"});
    QCOMPARE(table->topLevelItemCount(), 2);
  }

  void aPastedErrorSelectsItsNode() {
    openChain({"Relu", "Selu"});
    trigger("&Help", "Explain");
    auto* error = find<QPlainTextEdit>("error");
    error->setPlainText("good morning");
    QTRY_VERIFY(text("explanation").contains("No known error"));
    error->setPlainText("Uncaught Error: Kernel ‘Selu’ not registered for backend ‘wasm’\n    at engine.js:540");
    QTRY_COMPARE(selectedOp(), "Selu");
    trigger("&Examples", "ResizeNearestNeighbor");
    QTRY_VERIFY(text("explanation").contains("3.19.0"));
    trigger("&Examples", "Inception");
    QTRY_VERIFY(text("explanation").contains("BatchNormWithGlobalNormalization") &&
                text("explanation").contains("DecodeJpeg"));
  }
};

QTEST_MAIN(WindowTargetsTest)
#include "tst_window_targets.moc"
