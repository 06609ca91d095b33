#include <QCheckBox>
#include <QPlainTextEdit>
#include <QSignalSpy>
#include <QToolButton>
#include <QTreeWidget>

#include "core/resources/data_paths.hpp"
#include "tests/app/desktop/ship_fixture.hpp"
#include "widgets/state/settings.hpp"

using namespace opscope;

class WindowTargetsTest : public ShipFixture {
  Q_OBJECT

  const Scene* scene() const { return find<GraphCanvas>()->scene(); }
  const BadgeColumn& firstTarget() const { return workspace().columns().at(backendNames().size()); }
  QString badgeText(NodeId node) const {
    const Badge badge = firstTarget().badge(*workspace().document(), node);
    return badge.glyph() + ' ' + badge.reason;
  }
  QStringList chosen() const {
    QStringList names;
    for (const auto& check : window().targets().checks()) names << lastingName(check.target);
    return names;
  }

  void restart() {
    cleanup();
    reopenWindow();
    window().live().start({.source = {.source = "demo"}}, false);
  }
  void waitForChecks() const { QTRY_VERIFY_WITH_TIMEOUT(window().targets().subject() && scene(), kPatienceMs); }
  void open(const std::string& path) const {
    window().start({.source = {.source = "demo"}}, QString::fromStdString(path));
    waitForChecks();
  }
  void checkChain(const QStringList& ops) const {
    open(write("chain.json", chainModel({2}, ops).toStdString()).toStdString());
  }
  void openTargetsMenu() const { emit find<QToolButton>("targets")->menu()->aboutToShow(); }
  void triggerInMenu(const QString& menuTitle, const QString& words) const {
    for (QMenu* menu : window().findChildren<QMenu*>()) {
      if (menu->title() != menuTitle) continue;
      emit menu->aboutToShow();
      for (QAction* action : menu->actions()) {
        if (action->text().contains(words)) return action->trigger();
      }
    }
    QFAIL("There is no such menu item.");
  }

 private slots:
  void init() {
    QSettings().clear();
    restart();
  }
  void cleanup() { closeWindow(); }

  void theFormatDecidesUntilTheUserDoes() {
    QVERIFY(text("findings").contains("Open a model"));
    checkChain({"Relu"});
    QCOMPARE(chosen(), QStringList({"tfjs-wasm", "tfjs-webgl"}));
    QVERIFY(badgeText(1).startsWith("✓") && badgeText(1).contains("calls Relu"));
    QTRY_VERIFY(text("findings").contains("runs from release 3.0.0"));
    openTargetsMenu();
    find<QCheckBox>("tfjs-webgl")->click();
    pick("tfjs-wasm", "3.3.0");
    restart();
    QCOMPARE(chosen(), QStringList{"tfjs-wasm@3.3.0"});
    openTargetsMenu();
    find<QCheckBox>("byFormat")->click();
    restart();
    open(dataPath("models/hand_landmark_lite.tflite"));
    QCOMPARE(chosen(), QStringList({"tflite", "tflite-gpu"}));
  }

  void anUnknownTargetChangesNothing() {
    window().targets().choose({"tfjs-cpu"});
    QVERIFY_THROWS_EXCEPTION(std::exception, window().targets().choose({"tfjs-wasm", "tfjs-wsam"}));
    QCOMPARE(chosen(), QStringList{"tfjs-cpu"});
    remember("targets/byFormat", false);
    remember("targets/chosen", QStringList{"tfjs-wsam"});
    restart();
    QTRY_VERIFY(find<QLabel>("noticeText") && find<QLabel>("noticeText")->text().contains("tfjs-wasm"));
    QVERIFY(window().targets().choosesByFormat());
  }

  void aTargetThatCannotLoadTheFormatSaysSo() {
    window().targets().choose({"tensorflow"});
    open(dataPath("models/hand_landmark_lite.tflite"));
    QVERIFY(firstTarget().cannotLoad.contains("TFLite"));
    QVERIFY(text("findings").contains("unsupported format"));
  }

  void aTargetOfAnotherFormatHasItsBadgesAfterAConversion() {
    window().targets().choose({"tfjs-wasm"});
    open(dataPath("models/hand_landmark_lite.tflite"));
    QCOMPARE(window().targets().checks().at(0).report->verdict, Verdict::Fails);
    QTRY_COMPARE(firstTarget().summary.reason, "after conversion: runs");
    const Document& document = *workspace().document();
    const auto layer = std::ranges::find(document.graph->nodes, "CONV_2D", &Node::op) - document.graph->nodes.begin();
    QVERIFY(firstTarget().badge(document, static_cast<NodeId>(layer)).reason.contains("FusedConv2D"));
  }

  void aReleaseRepaintsWithoutANewLayout() {
    window().targets().choose({"tfjs-wasm@3.0.0"});
    checkChain(QStringList(2000, "Selu"));
    QVERIFY(badgeText(1).startsWith("✗") && badgeText(1).contains("fixed in"));
    const QSignalSpy layouts(find<GraphCanvas>(), &GraphCanvas::sceneChanged);
    openTargetsMenu();
    QBENCHMARK {
      pick("tfjs-wasm", "3.3.0");
      find<GraphCanvas>()->repaint();
    }
    pick("tfjs-wasm", "4.22.0");
    QVERIFY(badgeText(1).startsWith("✓"));
    QTRY_VERIFY_WITH_TIMEOUT(text("findings").contains("runs from release"), kPatienceMs);
    QCOMPARE(layouts.count(), 0);
  }

  void aModelsTextIsNotMarkup() {
    checkChain({"<b>Odd</b>"});
    QVERIFY(text("findings").contains("<b>Odd</b>") && text("findings").contains("<b>odd</b>"));
  }

  void nanodetShowsItsFoldedNodes() {
    triggerInMenu("&Examples", "SparseToDense");
    waitForChecks();
    QVERIFY(text("findings").contains("6 nodes"));
    workspace().select(kNoNode);
    QTest::mouseClick(partsOf<QPushButton>("findings", "targetRow").at(0), Qt::LeftButton);
    QCOMPARE(selectedOp(), "SparseToDense");
    const NodeId first = workspace().selection();
    QVERIFY(badgeText(first).startsWith("✗") && badgeText(first).contains("SparseToDense"));
    QVERIFY(!find<QTreeWidget>("inspector")->findItems("fixed in 4.3.0", Qt::MatchContains, 1).isEmpty());
    emit partsOf<QLabel>("findings", "nodes").at(0)->linkActivated("next");
    QVERIFY(selectedOp() == "SparseToDense" && workspace().selection() != first);
    QTRY_VERIFY_WITH_TIMEOUT(text("findings").contains("runs from release 4.3.0"), kPatienceMs);
    QVERIFY(text("findings").contains("onnx-tensorflow") && text("findings").contains("tfjs-webgl"));
    QCOMPARE(text("findings").count("was not run"), 1);
    QVERIFY(window().minimumSizeHint().width() <= 1366 && window().minimumSizeHint().height() <= 700);
  }

  void handposeNeedsAKernelOfItsLibrary() {
    triggerInMenu("&Examples", "handpose crashes");
    QTRY_COMPARE_WITH_TIMEOUT(selectedOp(), "RotateWithOffset", kPatienceMs);
    QVERIFY(text("findings").contains("once a palm is found"));
  }

  void aModelPointsToItsPipeline() {
    window().targets().choose({"tfjs-tensorflow"});
    open(dataPath("models/handskeleton.json"));
    QVERIFY(!text("findings").contains("RotateWithOffset"));
    for (QPushButton* button : window().findChildren<QPushButton*>()) {
      if (button->text() == "Check its calls too") button->click();
    }
    QTRY_VERIFY_WITH_TIMEOUT(text("findings").contains("RotateWithOffset"), kPatienceMs);
  }

  void aRowChoosesItsReleaseAndShowsItsFindings() {
    window().targets().choose({"tfjs-webgl", "tfjs-wasm@3.3.0"});
    checkChain({"Selu"});
    QVERIFY(text("findings").contains("no kernel Selu"));
    partsOf<QPushButton>("findings", "targetRow").at(0)->click();
    QVERIFY(!text("findings").contains("no kernel Selu"));
    emit partsOf<QComboBox>("findings", "release").at(1)->textActivated("3.8.0");
    QVERIFY(text("findings").contains("no kernel Selu in 3.8.0"));
    restart();
    QCOMPARE(chosen(), QStringList({"tfjs-webgl", "tfjs-wasm@3.8.0"}));
  }

  void aPastedErrorSelectsItsNode() {
    checkChain({"Relu", "Selu"});
    triggerInMenu("&Help", "Explain");
    auto* error = find<QPlainTextEdit>("error");
    error->setPlainText("good morning");
    QTRY_VERIFY(text("explanation").contains("No known error"));
    error->setPlainText("Uncaught Error: Kernel ‘Selu’ not registered for backend ‘wasm’\n    at engine.js:540");
    QTRY_COMPARE(selectedOp(), "Selu");
  }
};

QTEST_MAIN(WindowTargetsTest)
#include "tst_window_targets.moc"
