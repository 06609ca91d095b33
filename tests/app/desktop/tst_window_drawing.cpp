#include <QImage>

#include "core/frameworks/tensorflow/formats/endpoints.hpp"
#include "core/frameworks/tfjs/dialect.hpp"
#include "tests/app/desktop/window_fixture.hpp"
#include "tests/benchmarks/drawing/residual_network.hpp"
#include "widgets/graph/graph_input.hpp"
#include "widgets/graph/scene_export.hpp"
#include "widgets/graph/scene_keeper.hpp"
#include "widgets/state/running_jobs.hpp"

using namespace opscope;

class WindowDrawingTest : public WindowFixture {
  Q_OBJECT

  GraphCanvas& canvas() const { return *find<GraphCanvas>(); }
  int cardCount() const { return static_cast<int>(canvas().scene()->cards.size()); }
  NodeId nodeNamed(const char* name) const { return findTensor(*workspace().document()->graph, name).node; }
  QPoint pixelOf(const drawing::Rect& box) const { return canvas().fromScene(toQt(box.center())).toPoint(); }
  void clickOn(const drawing::Rect& box) const { QTest::mouseClick(&canvas(), Qt::LeftButton, {}, pixelOf(box)); }
  void openBlocks(int count) const {
    openModel(QString::fromStdString(saveAsTfjs(residualNetwork(count), pathOf(QString::number(count)).toStdString())));
    waitForBadges();
  }
  void waitForBadges() const {
    QTRY_VERIFY(window().targets().subject() && canvas().scene()->targetRows > 0 && runningJobCount() == 0);
    QCoreApplication::sendPostedEvents();
  }
  /// relu(x * exp(-weight)), where only the weight has the layer's name.
  void openComputedWeight() const {
    Graph graph{.dialect = &tfjsDialect()};
    const NodeId x = graph.add(makePlaceholder("x", DType::Float32, Shape{2}));
    const NodeId weight = graph.add(makeConstant("block_3_expand/kernel", Tensor::of<float>({2}, {1, 2})));
    const NodeId negated = graph.add({.name = "negated", .op = "Neg", .inputs = {{weight}}});
    const NodeId raised = graph.add({.name = "raised", .op = "Exp", .inputs = {{negated}}});
    const NodeId product = graph.add({.name = "product", .op = "Mul", .inputs = {{x}, {raised}}});
    graph.add({.name = "out", .op = "Relu", .inputs = {{product}}});
    guessEndpoints(graph);
    openModel(QString::fromStdString(saveAsTfjs(graph, pathOf("computed").toStdString())));
    waitForBadges();
  }
  /// The selection, where it is also the card that stands out.
  NodeId highlighted() const {
    const Card* card = canvas().selectedCard();
    return card && card->node == workspace().selection() ? card->node : kNoNode;
  }
  /// Returns the name of the new output.
  std::string cutAtSelection() const {
    const std::shared_ptr<const Graph> before = workspace().document()->graph;
    trigger("Make This the Output");
    if (!QTest::qWaitFor([&] { return find<QPushButton>("cancelRepair")->isHidden(); }, kPatienceMs)) return {};
    const Graph& graph = *workspace().document()->graph;
    return &graph == before.get() ? "not cut" : graph.node(graph.outputs.at(0).tensor.node).name;
  }
  static bool shows(QWidget& widget, QRgb color) {
    const QImage picture = widget.grab().toImage().convertToFormat(QImage::Format_ARGB32);
    const std::span pixels(reinterpret_cast<const QRgb*>(picture.constBits()), picture.width() * picture.height());
    return std::ranges::count(pixels, color) > 0;
  }

 private slots:
  void init() { openWindow(); }
  void cleanup() { closeWindow(); }

  void looksTintAndDimTheCanvas() {
    constexpr QRgb kTint = 0xff12ab34;
    openBlocks(4);
    const size_t count = workspace().document()->nodes.size();
    workspace().setLooks({std::vector<uint32_t>(count, kTint)});
    QVERIFY(shows(canvas(), kTint));
    workspace().setLooks({std::vector<uint32_t>(count, kTint), std::vector<bool>(count, true)});
    QVERIFY(!shows(canvas(), kTint));
  }

  void scopesFoldByMenuKeysAndMouse() {
    openBlocks(20);
    trigger("Fold All Name Scopes");
    QTRY_COMPARE(cardCount(), 3);
    const NodeId first = nodeNamed("stage_0/block_0/conv_1");
    const auto card = [&] { return canvas().scene()->cardFor(first); };
    clickOn(card()->box);
    QCOMPARE(canvas().selectedCard(), card());
    QCOMPARE(workspace().selection(), kNoNode);
    QVERIFY(explainPoint(canvas().keeper(), workspace(), toQt(card()->unfoldBox().center())).contains("50 nodes"));
    const QPoint place = pixelOf(card()->unfoldBox());
    QTest::keyClick(&canvas(), Qt::Key_Return);
    QTRY_COMPARE(cardCount(), 12);
    QCOMPARE(pixelOf(card()->unfoldBox()), place);
    clickOn(card()->unfoldBox());
    QTRY_COMPARE(cardCount(), 16);
    QCOMPARE(workspace().selection(), first);
    clickOn(card()->foldBox());
    QTRY_COMPARE(cardCount(), 12);
    QTest::keyClick(&canvas(), Qt::Key_Minus);
    QTRY_COMPARE(cardCount(), 3);
    QTest::mouseDClick(&canvas(), Qt::LeftButton, {}, pixelOf(card()->box));
    QTRY_COMPARE(cardCount(), 12);
    trigger("Unfold All");
    QTRY_COMPARE(cardCount(), 101);
  }

  void selectingAHiddenNodeRevealsIt() {
    openBlocks(20);
    trigger("Fold All Name Scopes");
    QTRY_COMPARE(cardCount(), 3);
    workspace().select(nodeNamed("stage_1/block_7/conv_2/kernel"));
    QVERIFY(!canvas().selectedCard());
    QTRY_COMPARE(cardCount(), 17);
    QCOMPARE(highlighted(), nodeNamed("stage_1/block_7/conv_2/kernel"));
    QVERIFY(canvas().visibleRect().contains(toQt(canvas().selectedCard()->box)));
  }

  void aNodeThatIsFoldedAwayIsNoLongerSelected() {
    openBlocks(20);
    workspace().select(nodeNamed("stage_1/block_7/add"));
    trigger("Fold All Name Scopes");
    QTRY_COMPARE(cardCount(), 3);
    QCOMPARE(canvas().selectedCard()->title, "stage_1");
    QCOMPARE(workspace().selection(), kNoNode);
  }

  void constantsUnfoldByMenuKeysAndMouse() {
    openComputedWeight();
    const NodeId product = nodeNamed("product");
    const auto card = [&] { return canvas().scene()->cardFor(product); };
    QCOMPARE(cardCount(), 3);
    clickOn(card()->box);
    clickOn(card()->unfoldBox());
    QTRY_COMPARE(cardCount(), 5);
    QCOMPARE(highlighted(), product);
    clickOn(card()->foldBox());
    QTRY_COMPARE(cardCount(), 3);
    QTest::mouseDClick(&canvas(), Qt::LeftButton, {}, pixelOf(card()->box));
    QTRY_COMPARE(cardCount(), 5);

    workspace().select(nodeNamed("negated"));
    QTest::keyClick(&canvas(), Qt::Key_Plus);
    QTRY_COMPARE(cardCount(), 6);
    QTest::keyClick(&canvas(), Qt::Key_Minus);
    QTRY_COMPARE(cardCount(), 5);
    QTest::keyClick(&canvas(), Qt::Key_Minus);
    QTRY_COMPARE(cardCount(), 4);
    QCOMPARE(highlighted(), nodeNamed("raised"));
    trigger("Fold All Constants");
    QTRY_COMPARE(cardCount(), 3);
    QCOMPARE(highlighted(), product);
    trigger("Unfold What Is Computed");
    QTRY_COMPARE(cardCount(), 5);
  }

  void aSearchHitIsHighlightedAndCut_data() {
    QTest::addColumn<QString>("query");
    QTest::addColumn<QString>("hit");
    QTest::newRow("a part of a weight's name") << "block_3_expand"
                                               << "product";
    QTest::newRow("a weight's whole name") << "block_3_expand/kernel"
                                           << "block_3_expand/kernel";
    QTest::newRow("a weight as such") << "block_3 is:constant"
                                      << "block_3_expand/kernel";
    QTest::newRow("a node that is computed at load") << "negated"
                                                     << "negated";
  }
  void aSearchHitIsHighlightedAndCut() {
    QFETCH(QString, query);
    QFETCH(QString, hit);
    openComputedWeight();
    find<QLineEdit>("search")->setText(query);
    QTRY_COMPARE(highlighted(), nodeNamed(qPrintable(hit)));
    QCOMPARE(cutAtSelection(), hit.toStdString());
  }

  void aGraphThatIsFedThroughAConstantShowsItsNetwork() {
    openModel(QFINDTESTDATA("../../data/reported/inception_2015.pb"));
    const Graph& graph = *workspace().document()->graph;
    const NodeId input = graph.inputs.at(0).tensor.node;
    QCOMPARE(std::ranges::count(canvas().scene()->cards, "Conv2D", &Card::title), 18);
    QCOMPARE(canvas().scene()->cardFor(input)->node, input);
    QCOMPARE(canvas().scene()->cardFor(input)->detail, "has a default");
    QCOMPARE(find<QComboBox>("feed")->currentText(), "The file's value");
  }

  void aFusedStepIsCutAtItsEnd() {
    openBlocks(2);
    trigger("Fold Fused Steps");
    window().model().start(ModelController::Task::Run);
    QTRY_VERIFY_WITH_TIMEOUT(workspace().times() && cardCount() < 11, kPatienceMs);
    canvas().choose(canvas().scene()->cardFor(nodeNamed("stage_0/block_0/relu")));
    QCOMPARE(selectedOp(), "Conv2D");
    QCOMPARE(cutAtSelection(), "stage_0/block_0/relu");
  }

  void functionsFoldAndTheirLoopsShow() {
    openModel(QFINDTESTDATA("../../data/control_flow/scan_v2.pb"));
    QVERIFY(std::ranges::count(canvas().scene()->cards, true, &Card::isLoop) > 0);
    QVERIFY(std::ranges::any_of(canvas().scene()->regions,
                                [](const Region& region) { return region.caption.starts_with("↻ loop body"); }));
    const int before = cardCount();
    trigger("Fold All Functions");
    QTRY_VERIFY(cardCount() < before);
    for (const Region& region : canvas().scene()->regions)
      QCOMPARE(canvas().scene()->cardIndex.within(region.box).size(), 1U);
  }

  void fusedStepsFoldOnceTheyRun() {
    openBlocks(2);
    trigger("Fold Fused Steps");
    window().model().start(ModelController::Task::Run);
    QTRY_VERIFY_WITH_TIMEOUT(workspace().times() && cardCount() < 11, kPatienceMs);
    double total = 0;
    for (const Card& card : canvas().scene()->cards)
      total += std::max(statusOf(*canvas().scene(), card, canvas().keeper().annotations()).ms, 0.0);
    QCOMPARE(total, workspace().times()->totalMs);
    const NodeId relu = nodeNamed("stage_0/block_0/relu");
    QCOMPARE(canvas().scene()->cardFor(relu)->form, Card::Form::Group);
    workspace().select(relu);
    QTRY_COMPARE(highlighted(), relu);
    QCOMPARE(canvas().selectedCard()->form, Card::Form::Op);
  }

  void theGraphIsExported() {
    openBlocks(2);
    trigger("As SVG");
    answerFileDialog(pathOf("graph.svg"));
    QTRY_VERIFY(notices().contains("graph.svg"));
    QFile svg(pathOf("graph.svg"));
    QVERIFY(svg.open(QIODevice::ReadOnly));
    const QByteArray text = svg.readAll();
    QCOMPARE(text.count(">Conv2D</text>"), 4);
    QCOMPARE(text.count("✓ wasm"), 10);

    trigger("As PNG");
    answerFileDialog(pathOf("graph.png"));
    QTRY_VERIFY_WITH_TIMEOUT(notices().contains("graph.png"), kPatienceMs);
    QVERIFY(QImage(pathOf("graph.png")).height() > 2 * canvas().scene()->bounds.height);
  }

  void aFailedExportSaysSo() {
    openBlocks(1);
    trigger("As SVG");
    const QString path = pathOf("missing/graph.svg");
    emit find<QFileDialog>()->fileSelected(path);
    QTRY_VERIFY(notices().contains("was not exported"));
    QVERIFY(!QFile::exists(path));
  }

  void aPictureHasALargestSize() {
    QCOMPARE(pngScale({0, 0, 500, 500}), 2.0);
    QVERIFY(pngScale({0, 0, 300, 7e6}) * 7e6 <= 32'000);
    QVERIFY(pngScale({0, 0, 3e4, 3e4}) * 3e4 < 7'000);
  }
};

QTEST_MAIN(WindowDrawingTest)
#include "tst_window_drawing.moc"
