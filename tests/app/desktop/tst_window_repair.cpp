#include <QContextMenuEvent>
#include <QMessageBox>
#include <QSignalSpy>

#include "core/resources/data_paths.hpp"
#include "tests/app/desktop/ship_fixture.hpp"

using namespace opscope;

class WindowRepairTest : public ShipFixture {
  Q_OBJECT

  const Graph& graph() const { return *workspace().document()->graph; }
  int64_t count(const char* op) const { return std::ranges::count(graph().nodes, op, &Node::op); }
  Verdict verdict() const { return window().targets().checks().front().report->verdict; }
  NodeId nodeNamed(const char* name) const { return findTensor(graph(), name).node; }

  void use(const char* name) const {
    QVERIFY2(find<QPushButton>(name)->isEnabled() && !find<QPushButton>(name)->isHidden(), name);
    find<QPushButton>(name)->click();
    waitForEdit();
  }
  void fix(const QString& label = "Fix") const {
    showFindings();
    press("findings", label);
    waitForEdit();
  }
  void command(const QString& words) const {
    trigger(words);
    waitForEdit();
  }
  void answer(const QString& words) const {
    QTRY_VERIFY_WITH_TIMEOUT(find<QMessageBox>(), kPatienceMs);
    for (QAbstractButton* choice : find<QMessageBox>()->buttons()) {
      if (choice->text().contains(words)) choice->click();
    }
    QTRY_VERIFY(!find<QMessageBox>());
  }
  void chooseDestination(const QString& path) const {
    use("export");
    answerFileDialog(path);
  }
  void exportTo(const QString& path) const {
    chooseDestination(path);
    QTRY_VERIFY_WITH_TIMEOUT(notices().contains("Exported"), kPatienceMs);
  }

 private slots:
  void init() {
    openWindow();
    window().live().start({.source = {.source = "demo"}}, false);
  }
  void cleanup() { closeWindow(); }

  void nanodetGoesFromFailsToRuns() {
    openOn(QString::fromStdString(dataPath("models/nanodet.json")), {"tfjs-wasm@3.3.0"});
    QCOMPARE(verdict(), Verdict::Fails);
    QVERIFY(!text("findings").contains("opscope-cli"));
    fix("Fix All");
    QCOMPARE(verdict(), Verdict::Runs);
    QCOMPARE(count("SparseToDense"), 0);
    for (const char* words : {"SparseToDense", "Ops:", "Bytes of weights:", "Proof"})
      QVERIFY2(text("repairText").contains(words), words);

    use("before");
    QCOMPARE(verdict(), Verdict::Fails);
    QVERIFY(workspace().selection() != kNoNode);
    QVERIFY(find<QWidget>("repairText")->isVisible() && !button("findings", "Fix")->isEnabled());
    QVERIFY(text("findings").contains("before the last edit"));
    use("after");
    use("undo");
    QCOMPARE(count("SparseToDense"), 6);
    QVERIFY(!find<QPushButton>("export")->isEnabled());
    command("Fold Constants");
    QCOMPARE(count("SparseToDense"), 0);
    use("undo");
    fix();
    use("undo");
    use("redo");

    const QString folder = makeFolder("nanodet");
    exportTo(folder);
    const CheckSubject written = subjectOfModel("", openGraph(folder.toStdString()));
    QCOMPARE(checkAgainst(written, window().targets().checks().front().target).verdict, Verdict::Runs);
    QVERIFY(window().close());
  }

  void fixMendsOneFindingAndCanBeCancelled() {
    openOn(writeChain("two.json", {"Reciprocal", "Selu"}), {"tfjs-wasm@3.3.0"});
    button("findings", "Fix")->click();
    use("cancelRepair");
    QVERIFY(text("repairText").contains("No changes"));
    fix();
    QCOMPARE(count("Reciprocal") + count("Selu"), 1);
    QVERIFY(text("repairText").contains("Remains"));
    fix();
    QCOMPARE(verdict(), Verdict::Runs);
    command("Undo");
    command("Undo");
    QCOMPARE(count("Reciprocal") + count("Selu"), 2);
  }

  void aModelIsCutAtTheSelection() {
    openOn(writeChain("cut.json", {"Relu", "Tanh", "Neg", "Abs"}), {"tfjs-wasm"});
    auto* canvas = find<GraphCanvas>();
    const QPoint card = canvas->fromScene(toQt(canvas->scene()->cardFor(nodeNamed("relu"))->box.center())).toPoint();
    QContextMenuEvent click(QContextMenuEvent::Mouse, card, canvas->mapToGlobal(card));
    QCoreApplication::sendEvent(canvas, &click);
    QVERIFY(find<QMenu>("nodeMenu")->isVisible());
    find<QMenu>("nodeMenu")->close();
    command("Make This the Input");
    QCOMPARE(graph().inputs.at(0).tensor.node, nodeNamed("relu"));
    workspace().select(nodeNamed("neg"));
    command("Make This the Output");
    QCOMPARE(graph().nodes.size(), 3);
    workspace().select(nodeNamed("tanh"));
    command("Add This to the Outputs");
    QCOMPARE(graph().outputs.size(), 2);
    command("Fold Batch Norms");
    QVERIFY(text("repairText").contains("not applied"));
    for (int i = 0; i < 3; ++i) command("Undo");
    QCOMPARE(graph().nodes.size(), 5);
  }

  void aTensorFlowModelIsExportedAsOneFile() {
    openOn(QFINDTESTDATA("../../data/saved/graphdef/frozen.pb"), {"tensorflow"});
    const NodeId inner = graph().node(graph().outputs.at(0).tensor.node).inputs.at(0).node;
    const std::string name = graph().node(inner).name;
    workspace().select(inner);
    command("Make This the Output");
    exportTo(pathOf("cut"));
    const auto written = openGraph(pathOf("cut.pb").toStdString());
    QCOMPARE(written->node(written->outputs.at(0).tensor.node).name, name);
  }

  void inceptionIsCutAndFolded() {
    openOn(QFINDTESTDATA("../../data/reported/inception_2015.pb"), {"tensorflow-mobile"});
    workspace().select(nodeNamed("Mul"));
    command("Make This the Input");
    QCOMPARE(count("DecodeJpeg"), 0);
    QVERIFY(count("CheckNumerics") > 0 && count("BatchNormWithGlobalNormalization") > 0);
    command("Drop Debug Ops");
    QCOMPARE(count("CheckNumerics"), 0);
    command("Fold Batch Norms");
    QCOMPARE(count("BatchNormWithGlobalNormalization"), 0);
    QCOMPARE(verdict(), Verdict::Runs);
  }

  void givenSizesOutlastAnEdit() {
    const QString path = pathOf("dynamic.json");
    writeFileAtomically(path.toStdString(), chainModel({1, -1}, {"Reciprocal", "Selu"}).toStdString());
    openOn(path, {"tfjs-wasm@3.3.0"});
    const auto shape = [this] { return workspace().document()->nodes[nodeNamed("x")].outputs.at(0).shape; };
    QVERIFY(window().model().setShape(0, "1x7"));
    QTRY_VERIFY(shape());
    for (int i = 0; i < 2; ++i) {
      fix();
      QVERIFY(shape() == Shape({1, 7}));
      QVERIFY2(text("repairText").contains("largest difference"), qPrintable(text("repairText")));
    }
  }

  void nothingIsLostWithoutAsking() {
    const QString own = makeFolder("own");
    openOn(writeChain("own/model.json", {"Reciprocal"}), {"tfjs-wasm@3.3.0"});
    fix();
    chooseDestination(own);
    answer("Replace");
    QTRY_VERIFY(notices().contains("Nothing was exported"));
    QCOMPARE(openGraph(own.toStdString())->node(1).op, "Reciprocal");

    QVERIFY(!window().close());
    answer("Keep");
    window().start({.source = {.source = "demo"}}, writeChain("other.json", {"Tanh"}));
    answer("Keep");
    QCOMPARE(count("Reciprocal") + count("Tanh"), 0);
    window().start({.source = {.source = "demo"}}, pathOf("other.json"));
    answer("Discard");
    QTRY_COMPARE_WITH_TIMEOUT(count("Tanh"), 1, kPatienceMs);
    QVERIFY(!find<QPushButton>("undo")->isEnabled() && window().close());
  }

  void handposeGetsItsKernels() {
    window().targets().choose({"tfjs-tensorflow"});
    window().targets().showPipeline("handpose");
    waitForEdit();
    fix("Fix All");
    QVERIFY(text("repairText").contains("RotateWithOffset") && text("repairText").contains("register(tf);"));
    exportTo(makeFolder("handpose"));
    QFile script(pathOf("handpose/kernels.js"));
    QVERIFY(script.open(QIODevice::ReadOnly) && script.readLine().contains("RotateWithOffset"));
  }

  void fixIsOfferedForTflite() {
    openOn(QString::fromStdString(dataPath("models/hand_landmark_lite.tflite")), {"tfjs-wasm"});
    const QPushButton* fixAll = button("findings", "Fix All");
    QVERIFY(fixAll->isEnabled());
  }

  void theQuestionComesBeforeTheNextModelWhichFollowsTheExport() {
    openOn(writeChain("first.json", {"Reciprocal"}), {"tfjs-wasm@3.3.0"});
    fix();
    const QSignalSpy documents(&workspace(), &Workspace::documentChanged);
    const QSignalSpy posted(&workspace(), &Workspace::noticePosted);
    window().start({.source = {.source = "demo"}}, writeChain("second.json", {"Tanh"}));
    answer("Export");
    QCOMPARE(documents.count(), 0);
    answerFileDialog(makeFolder("first"));
    QTRY_COMPARE_WITH_TIMEOUT(count("Tanh"), 1, kPatienceMs);
    QVERIFY(!find<QMessageBox>() && QFile::exists(pathOf("first/model.json")));
    const auto exported = posted.front().front().value<Notice>();
    QVERIFY(exported.text.startsWith("Exported") && exported.isNews);
  }

  void changesOutlastAModelThatCannotBeOpened() {
    openOn(writeChain("kept.json", {"Reciprocal"}), {"tfjs-wasm@3.3.0"});
    fix();
    window().start({.source = {.source = "demo"}}, pathOf("absent.json"));
    answer("Discard");
    QTRY_VERIFY(notices().contains("absent.json") && !notices().contains("Opening"));
    QVERIFY(find<QPushButton>("export")->isEnabled() && !window().close());
  }
};

QTEST_MAIN(WindowRepairTest)
#include "tst_window_repair.moc"
