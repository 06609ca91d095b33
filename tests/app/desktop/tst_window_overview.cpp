// What the window tells at a glance: the model map, the whole graph, the tool bar and the notices.
#include <QDir>
#include <QTemporaryFile>
#include <QToolBar>
#include <QToolButton>
#include <QTreeWidget>

#include "core/resources/data_paths.hpp"
#include "tests/app/desktop/window_fixture.hpp"
#include "widgets/graph/scene_keeper.hpp"
#include "widgets/map/model_map.hpp"

using namespace opscope;

class WindowOverviewTest : public WindowFixture {
  Q_OBJECT

  GraphCanvas& canvas() const { return *find<GraphCanvas>(); }
  ModelMap& map() const { return *find<ModelMap>(); }
  MapTrack track(const QString& name) const {
    const std::vector<MapTrack>& tracks = map().picture().tracks;
    const auto found = std::ranges::find(tracks, name, &MapTrack::name);
    return found == tracks.end() ? MapTrack{} : *found;
  }
  QPoint pointOf(const QString& name, int32_t slot) const {
    const MapPicture& picture = map().picture();
    const size_t row = std::ranges::find(picture.tracks, name, &MapTrack::name) - picture.tracks.begin();
    return QPointF(picture.leftOf(slot) + 1, picture.trackRow(row).center().y()).toPoint();
  }
  QString toolBarButtons() const {
    QStringList texts;
    for (const QToolButton* button : find<QToolBar>()->findChildren<QToolButton*>()) {
      if (button->isVisible()) texts << button->text();
    }
    return texts.join(", ");
  }
  QStringList inspectorKeys() const {
    QStringList keys;
    const auto* tree = find<QTreeWidget>("inspector");
    for (int row = 0; row < tree->topLevelItemCount(); ++row) keys << tree->topLevelItem(row)->text(0);
    return keys;
  }
  void openNanodet() const {
    window().targets().choose({"tfjs-wasm@3.3.0", "tensorflow"});
    openModel(QString::fromStdString(dataPath("models/nanodet.json")));
    QTRY_VERIFY_WITH_TIMEOUT(!track("tfjs-wasm@3.3.0").exceptions.empty(), kPatienceMs);
    click("GraphView");
  }

 private slots:
  void init() { openWindow(); }
  void cleanup() { closeWindow(); }

  void theFirstScreenIsAtTheSlowestStepAndNamesAMissingKernel() {
    window().start({.source = {.source = "demo"}});
    QTRY_VERIFY_WITH_TIMEOUT(seesHand() && workspace().times() && canvas().scene(), kPatienceMs);
    const auto showsSlowest = [this] {
      const StepTimes& times = *workspace().times();
      const Card* card = canvas().scene()->cardFor(times.leads[times.slowest(1).at(0)]);
      return canvas().visibleRect().contains(toQt(card->box));
    };
    QTRY_VERIFY_WITH_TIMEOUT(showsSlowest(), kPatienceMs);
    QCOMPARE(canvas().zoom(), GraphCanvas::kReadableZoom);
    QVERIFY(map().isVisible() && find<Panel>("LiveDock")->width() > window().width() / 2);
    QTRY_VERIFY_WITH_TIMEOUT(track("eigen").summary.reason.startsWith("no kernel for"), kPatienceMs);
    QTRY_COMPARE_WITH_TIMEOUT(track("tflite-gpu").summary.reason, "runs", kPatienceMs);
  }

  void aTargetIsNotSaidToRunAnApplicationsOwnSteps() {
    window().start({.source = {.source = "demo"}});
    QTRY_COMPARE_WITH_TIMEOUT(track("tflite-gpu").summary.reason, "runs", kPatienceMs);
    QTRY_COMPARE_WITH_TIMEOUT(track("tfjs-webgl@4.22.0").summary.reason, "after conversion: runs", kPatienceMs);
    const BadgeColumn& column = workspace().columns().back();
    const std::vector<NodeId>& nodes = map().picture().order.nodes;
    QCOMPARE(column.badge(*workspace().document(), nodes.front()).state, Badge::State::NotNeeded);
    QCOMPARE(column.badge(*workspace().document(), nodes.back()).state, Badge::State::Yes);
  }

  void theMapNamesAFailureAndLeadsToIt() {
    openNanodet();
    const MapTrack wasm = track("tfjs-wasm@3.3.0");
    QVERIFY2(wasm.summary.reason.contains("SparseToDense"), qPrintable(wasm.summary.reason));
    const int32_t slot = wasm.exceptions.back().slot;
    QVERIFY(map().explain(pointOf(wasm.name, slot)).contains("SparseToDense"));
    QTest::mouseClick(&map(), Qt::LeftButton, {}, pointOf(wasm.name, slot));
    QVERIFY(workspace().columns()[wasm.column].fails(workspace().selection()));
    QVERIFY(canvas().visibleRect().contains(toQt(canvas().selectedCard()->box)));
    QTest::mouseClick(&map(), Qt::LeftButton, {}, {100, pointOf(wasm.name, slot).y()});
    QCOMPARE(window().views().current(), View::Ship);
  }

  void theMapsMarksLeaveItsNamesClear() {
    openNanodet();
    QTRY_VERIFY_WITH_TIMEOUT(canvas().scene(), kPatienceMs);
    const MapPicture& picture = map().picture();
    const auto shown = [&](int32_t slot, const QRectF& part) {
      QTest::mouseClick(&map(), Qt::LeftButton, {}, pointOf("tfjs-wasm@3.3.0", slot));
      return map().grab(part.toRect()).toImage();
    };
    const int32_t last = std::ssize(picture.order.nodes) - 1;
    const QRectF names(picture.strip().left(), 0, picture.strip().width(), 18);
    QVERIFY(shown(0, picture.costRow()) != shown(last, picture.costRow()));
    QCOMPARE(shown(0, names), shown(last, names));
  }

  void aBackendIsNotClearedWhereSizesAreOpen() {
    QTemporaryFile file(QDir::temp().filePath("XXXXXX.pbtxt"));
    QVERIFY(file.open());
    file.write(R"(node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
                  node { name: "y" op: "Erf" input: "x" })");
    file.close();
    openModel(file.fileName());
    QTRY_COMPARE(track("opencv").summary.state, Badge::State::Unknown);
  }

  void theMapIsInRunningOrder() {
    for (const char* file : {"../../data/reported/inception_2015.pb", "../../data/control_flow/scan_v2.pb"}) {
      openModel(QFINDTESTDATA(file));
      const RunningOrder& order = map().picture().order;
      QVERIFY(order.nodes.size() > 5);
      for (const NodeId node : order.nodes) {
        for (const TensorRef input : workspace().document()->graph->node(node).inputs)
          QVERIFY(order.slotOf[input.node] < order.slotOf[node]);
      }
    }
  }

  void aTargetThatCannotLoadTheModelHasOneLine() {
    openNanodet();
    const MapTrack native = map().picture().tracks.at(1);
    QVERIFY(!native.cannotLoad.isEmpty() && native.exceptions.empty());
    QCOMPARE(native.summary.state, Badge::State::No);
    QVERIFY(canvas().keeper().annotations().columns.at(native.column).answers.empty());
  }

  void theWholeGraphFillsTheCanvasAtAnySize() {
    openNanodet();
    trigger("Whole Graph");
    const auto isFilled = [this] {
      const QRectF bounds = toQt(canvas().scene()->bounds);
      const QRectF visible = canvas().visibleRect();
      return visible.contains(bounds) && bounds.width() > 0.7 * visible.width() &&
             bounds.height() > 0.7 * visible.height();
    };
    QTRY_VERIFY(isFilled());
    window().resize(1000, 1000);
    QTRY_VERIFY(canvas().width() < canvas().height() && isFilled());
    QTest::keyClick(&canvas(), Qt::Key_Home);
    QTRY_VERIFY(!canvas().scene()->isWrapped && canvas().zoom() == GraphCanvas::kReadableZoom);
  }

  void whatIsInViewIsSaved() {
    openChain({2}, {"Neg"});
    trigger("What Is in View");
    answerFileDialog(pathOf("view.png"));
    QTRY_VERIFY(notices().contains("view.png"));
    QCOMPARE(QImage(pathOf("view.png")).width(), canvas().width());
  }

  void theToolBarFollowsTheDocument() {
    openChain({1, 8, 8, 3}, {"Neg"});
    QCOMPARE(window().views().current(), View::Graph);
    QCOMPARE(find<QComboBox>("pipeline")->currentText(), "chain.json");
    QTRY_COMPARE(toolBarButtons(), "Run, Run Live, Profile, Record");
    trigger("Run Live");
    QCOMPARE(window().views().current(), View::Live);
    pick("pipeline", "mediapipe-lite");
    QTRY_VERIFY_WITH_TIMEOUT(seesHand(), kPatienceMs);
    QCOMPARE(find<QComboBox>("pipeline")->currentText(), "MediaPipe Hands (lite)");
    trigger("Fusion");
    QTRY_COMPARE(toolBarButtons(), "Pause, Record, Fusion is off");
  }

  void theSummaryHasSizesAndANodeLeadsWithItsTensors() {
    openNanodet();
    const auto sizeOf = [](const char* file) { return QFileInfo(QString::fromStdString(dataPath(file))).size(); };
    QCOMPARE(workspace().document()->fileBytes, sizeOf("models/nanodet.json") + sizeOf("models/nanodet.bin"));
    QVERIFY(inspectorKeys().contains("File size") && inspectorKeys().contains("Parameters"));
    window().targets().choose({"tfjs-wasm", "tfjs-webgl", "tfjs-cpu"});
    workspace().select(map().picture().order.nodes.at(2));
    const QStringList keys = inspectorKeys();
    QCOMPARE(keys.filter(QRegularExpression("^[A-Z ]{2,}$")),
             QStringList({"INPUTS", "OUTPUTS", "ATTRIBUTES", "SHIP TO", "RUN HERE"}));
    QCOMPARE(keys.count("Evidence"), 1);
  }

  void newsGivesWayToNewsAndToTheNextModel() {
    openChain({2}, {"Neg"});
    workspace().post({"trouble", "Trouble", true});
    workspace().post({.topic = "first", .text = "First", .isNews = true});
    workspace().post({.topic = "second", .text = "Second", .isNews = true});
    QCOMPARE(notices(), "Trouble\nSecond");
    openChain({2}, {"Neg", "Relu"});
    QCOMPARE(notices(), "Trouble");
  }
};

QTEST_MAIN(WindowOverviewTest)
#include "tst_window_overview.moc"
