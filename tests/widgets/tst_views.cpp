#include <QApplication>
#include <QLabel>
#include <QTest>
#include <QTextDocumentFragment>
#include <QTreeWidget>
#include <QWindow>

#include "core/frameworks/tensorflow/dialect.hpp"
#include "core/workbench/drawing/graph_drawing.hpp"
#include "tests/support/patience.hpp"
#include "widgets/graph/graph_input.hpp"
#include "widgets/graph/search_box.hpp"
#include "widgets/panels/panels.hpp"
#include "widgets/state/text.hpp"
#include "widgets/state/time_keeper.hpp"
#include "widgets/theme/theme.hpp"

using namespace opscope;

namespace {

enum : uint8_t { kInput, kWeights, kDequantize, kConv, kRelu, kOdd };
constexpr auto kMarkup = "<b>odd</b> &amp; <img src=x>";

std::shared_ptr<Document> sampleDocument() {
  auto graph = std::make_shared<Graph>(Graph{.dialect = &tensorflowDialect()});
  graph->add(makePlaceholder("image", DType::Float32, Shape{1, 8, 8, 3}));
  graph->add(makeConstant("weights", Tensor(DType::Float16, {3, 3, 3, 4})));
  graph->add({.name = "unpack", .op = "Cast", .inputs = {{kWeights}}});
  graph->add({.name = "stem", .op = "Conv2D", .inputs = {{kInput}, {kDequantize}}});
  graph->add({.name = "stem/relu", .op = "Relu", .inputs = {{kConv}}});
  graph->add({.name = kMarkup, .op = kMarkup, .inputs = {{kRelu}}});
  auto document = std::make_shared<Document>(Document{.title = "sample", .graph = graph});
  document->nodes.resize(graph->nodes.size());
  document->nodes[kDequantize].folded = true;
  document->nodes[kDequantize].outputs = {{DType::Float32, Shape{3, 3, 3, 4}}};
  document->nodes[kConv].availability = {{Availability::State::Missing, "it needs constant weights"}};
  return document;
}

drawing::Scene sceneOf(const std::shared_ptr<const Document>& document) {
  return drawing::buildScene(drawingSourceOf(document), 0);
}

StepTimes::Steps sampleSteps() {
  return std::make_shared<std::vector<StepInfo>>(std::vector<StepInfo>{
      {"conv + relu", "simd", {kDequantize, kConv, kRelu}}, {"odd", "reference", {kOdd}, "simd has no such kernel"}});
}

}  // namespace

class ViewsTest : public QObject {
  Q_OBJECT

 private slots:
  void capitalisesWordsButNotNames() {
    QCOMPARE(asSentence("cannot run it"), "Cannot run it");
    for (const char* message : {"simd has no kernel", "tfjs-wasm@4.22.0 stopped", "model.json is empty", ""})
      QCOMPARE(asSentence(message), message);
  }

  void constantsLiveInsideTheirReaders() {
    const drawing::Scene scene = sceneOf(sampleDocument());
    QCOMPARE(scene.cards.size(), 4U);
    QCOMPARE(scene.edges.size(), 3U);
    QCOMPARE(scene.cardFor(kWeights), scene.cardFor(kConv));
    QCOMPARE(scene.cardFor(kConv)->detail, std::string("const  ⟨3×3×3×4⟩"));
  }

  void sectionsStandApart() {
    const auto document = sampleDocument();
    document->sections = {{"first", "", kInput, kOdd}, {"second", "only sometimes", kOdd, 1}};
    const drawing::Scene scene = sceneOf(document);
    QCOMPARE(scene.regions.size(), 2U);
    QVERIFY(!scene.regions[0].box.intersects(scene.regions[1].box));
    QVERIFY(scene.regions[1].box.contains(scene.cardFor(kOdd)->box));
  }

  void aFusedStepCountsOnce() {
    const StepTimes times(*sampleDocument(), sampleSteps(), {2, 1});
    QCOMPARE(times.nodes[kConv].ms, 2.0);
    QVERIFY(times.nodes[kRelu].ms < 0);
    QCOMPARE(times.nodes[kRelu].lead, NodeId{kConv});
    QVERIFY(times.nodes[kOdd].fellBack);
    QCOMPARE(times.totalMs, 3.0);
  }

  void aSeldomStepAndTheScaleHoldStill() {
    const auto document = sampleDocument();
    const StepTimes::Steps steps = sampleSteps();
    TimeKeeper keeper;
    const auto addFrame = [&](size_t frame, double ms) {
      keeper.add(*document, steps, {}, {.stepMs = {ms, frame % 6 == 0 ? 6.0 : -1}});
      return keeper.times(*document);
    };
    for (size_t frame = 0; frame <= TimeKeeper::kFramesKept; ++frame) addFrame(frame, 2);
    const double scaleMs = keeper.times(*document)->slowestMs;
    for (size_t frame = 1; frame <= TimeKeeper::kFramesKept; ++frame) {
      const auto times = addFrame(frame, 1.8);
      QCOMPARE(times->ms[1], 1.0);
      QCOMPARE(times->slowest(1).front(), 0);
      QCOMPARE(times->slowestMs, scaleMs);
    }
    QCOMPARE(keeper.times(*document)->totalMs, 2.8);
  }

  void aBackendThatRunsANodeFusedIsNotCrossedOut() {
    const auto document = sampleDocument();
    const StepTimes times(*document, sampleSteps(), {2, 1});
    const BadgeColumn simd = backendColumns().front();
    QCOMPARE(simd.liveBadge(*document, kConv, nullptr).state, Badge::State::No);
    const Badge running = simd.liveBadge(*document, kConv, &times);
    QVERIFY(running.isRunning && running.state == Badge::State::Yes);
    QVERIFY(running.reason.contains("constant weights"));
    QVERIFY(!simd.liveBadge(*document, kOdd, &times).isRunning);
  }

  void theInspectorLeadsToNodesThatCannotRun() {
    Workspace workspace;
    const std::unique_ptr<QWidget> inspector(makeInspector(workspace));
    const auto document = sampleDocument();
    document->nodes[kOdd].problem = "unknown op";
    workspace.setDocument(document);
    auto* tree = inspector->findChild<QTreeWidget*>();
    const auto rows = tree->findItems("unknown op", Qt::MatchExactly, 1);
    QCOMPARE(rows.size(), 1);
    emit tree->itemActivated(rows.front(), 0);
    QTRY_COMPARE(workspace.selection(), NodeId{kOdd});
  }

  void markupStaysText() {
    QCOMPARE(QTextDocumentFragment::fromHtml(plainTooltip(kMarkup)).toPlainText(), QString(kMarkup));
    Workspace workspace;
    const std::unique_ptr<QWidget> inspector(makeInspector(workspace));
    workspace.setDocument(sampleDocument());
    workspace.select(kOdd);
    QCOMPARE(inspector->findChild<QLabel*>()->text(), QString(kMarkup));
    QCOMPARE(inspector->findChild<QLabel*>()->textFormat(), Qt::PlainText);
  }

  void theCanvasFollowsMouseKeysAndSearch() {
    Workspace workspace;
    GraphCanvas canvas(workspace);
    new GraphInput(canvas, workspace);
    SearchBox search(workspace);
    canvas.resize(600, 400);
    canvas.show();
    workspace.setDocument(sampleDocument());
    QTRY_VERIFY(canvas.scene());
    QCOMPARE(canvas.zoom(), GraphCanvas::kReadableZoom);
    const Card& conv = *canvas.scene()->cardFor(kConv);
    QTRY_VERIFY(explainPoint(canvas.keeper(), workspace, toQt(conv.badgeRow(0)).topLeft() + QPointF(5, 5))
                    .contains("constant weights"));
    QTest::mouseClick(&canvas, Qt::LeftButton, {}, canvas.fromScene(toQt(conv.box.center())).toPoint());
    QCOMPARE(workspace.selection(), NodeId{kConv});
    QTest::keyClick(&canvas, Qt::Key_Down);
    QCOMPARE(workspace.selection(), NodeId{kRelu});
    QTest::keyClicks(&search, "conv2");
    QTRY_COMPARE(workspace.selection(), NodeId{kConv});
  }

  void theThemeFollowsTheSystemUnlessChosen() {
    const QColor dark = Theme::load(true).panel;
    const QColor light = Theme::load(false).panel;
    const auto shown = [] { return QApplication::palette().color(QPalette::Window); };
    applyTheme(ThemeChoice::System);
    const QColor atStart = shown();
    const bool startsDark = atStart == dark;
    QApplication::setPalette(QPalette(startsDark ? Qt::lightGray : Qt::black));
    QTRY_COMPARE(shown(), startsDark ? light : dark);
    QWindow window;
    QEvent announcement(QEvent::ThemeChange);
    QCoreApplication::sendEvent(&window, &announcement);
    QTRY_COMPARE(shown(), atStart);
    applyTheme(ThemeChoice::Light);
    QApplication::setPalette(QPalette(Qt::black));
    QTRY_COMPARE(shown(), light);
  }
};

QTEST_MAIN(ViewsTest)
#include "tst_views.moc"
