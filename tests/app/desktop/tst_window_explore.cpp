#include <QAbstractItemModelTester>
#include <QInputDialog>
#include <QProcess>
#include <QTabBar>
#include <QTreeView>

#include "core/frameworks/tensorflow/dialect.hpp"
#include "core/resources/data_paths.hpp"
#include "tests/app/desktop/window_fixture.hpp"
#include "widgets/graph/search_box.hpp"
#include "widgets/theme/theme.hpp"

using namespace opscope;

class TestWindowExplore : public WindowFixture {
  Q_OBJECT

  QString nameOf(NodeId node) const { return QString::fromStdString(workspace().document()->graph->node(node).name); }
  QString selected() const { return workspace().selection() == kNoNode ? QString() : nameOf(workspace().selection()); }
  QString count() const { return find<QLabel>("searchCount")->text(); }
  QString legend() const { return find<QWidget>("legend")->accessibleDescription(); }
  QString hint() const {
    const auto* label = find<QLabel>("searchHint");
    return label && label->isVisible() ? label->text() : QString();
  }
  /// The nodes that stand out, or nothing where none is dimmed.
  QString lit() const {
    QStringList names;
    for (NodeId id = 0; id < std::ssize(workspace().looks().isDimmed); ++id) {
      if (!workspace().looks().isDimmed[id]) names << nameOf(id);
    }
    return names.join(' ');
  }
  QRgb colorOf(NodeId node) const {
    return node < std::ssize(workspace().looks().colors) ? workspace().looks().colors[node] : 0;
  }
  void type(const QString& query) const {
    find<SearchBox>()->setFocus();
    find<SearchBox>()->selectAll();
    QTest::keyClicks(find<SearchBox>(), query);
  }
  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const {
    QTest::keyClick(find<GraphCanvas>(), key, modifiers);
  }
  void run() const {
    window().model().start(ModelController::Task::Run);
    QTRY_VERIFY2_WITH_TIMEOUT(workspace().times(), qPrintable(notices()), kPatienceMs);
  }
  void diffWith(const QString& path) const {
    trigger("Compare…");
    pick("against", "another model");
    click("secondModel");
    answerFileDialog(path);
    QTRY_VERIFY_WITH_TIMEOUT(find<QPushButton>("compare")->text() != "Cancel", kPatienceMs);
  }
  QString writeChain(const QStringList& ops) const {
    return write("other.json", chainModel({1, 4}, ops).toStdString());
  }
  QString cell(int row, int column) const {
    return find<QTreeView>("diff")->model()->index(row, column).data().toString();
  }
  void clickRow(int row) const {
    auto* list = find<QTreeView>("diff");
    QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, list->visualRect(list->model()->index(row, 0)).center());
  }

 private slots:
  void init() {
    openWindow();
    QVERIFY(QTest::qWaitForWindowActive(&window(), kPatienceMs));
  }
  void cleanup() { closeWindow(); }

  /// Stands first, since only a program's first window is made before the theme has chosen a font.
  void labelsHaveTheThemesFont() {
    const auto labels = window().findChildren<QLabel*>();
    QVERIFY(!labels.empty());
    for (const QLabel* label : labels) QCOMPARE(label->font().family(), QApplication::font().family());
  }

  void aSearchLightsItsMatches_data() {
    QTest::addColumn<QString>("query");
    QTest::addColumn<QString>("matches");
    for (const auto& [query, matches] : {std::pair{"ELU", "relu elu relu3"},
                                         {"op:/^elu$/", "elu"},
                                         {"name:/\\d$/", "relu3"},
                                         {"op:tanh,relu -relu3", "relu tanh"},
                                         {"tanh:0", "tanh"},
                                         {"shape:[1x4] is:input", "x"},
                                         {"dtype:int", "shape"},
                                         {"verdict:fails", "nonesuch"},
                                         {"fails:reference", "nonesuch"}}) {
      QTest::newRow(query) << query << matches;
    }
  }
  void aSearchLightsItsMatches() {
    QFETCH(QString, query);
    QFETCH(QString, matches);
    openChain({1, 4}, {"Relu", "Elu", "Tanh", "Relu", "Nonesuch", "Shape"});
    type(query);
    QTRY_COMPARE(lit(), matches);
    QCOMPARE(selected(), matches.section(' ', 0, 0));
  }

  void aSearchByBackendFollowsTheRun() {
    openChain({1, 4}, {"Relu", "Tanh"});
    type("backend:simd op:relu");
    QTRY_COMPARE(lit(), "relu");
    pick("backend", "reference");
    run();
    QTRY_COMPARE(count(), "none");
    type("backend:ref");
    QTRY_COMPARE(lit(), "relu tanh");
  }

  void matchesAreSteppedThroughAndFollowTheModel() {
    openChain({1, 4}, {"Relu", "Tanh", "Relu"});
    type("relu");
    QTRY_COMPARE(count(), "1/2");
    QTest::keyClick(find<SearchBox>(), Qt::Key_Return);
    QCOMPARE(selected(), "relu2");
    press(Qt::Key_F3, Qt::ShiftModifier);
    QCOMPARE(selected(), "relu");
    openModel(writeChain({"Tanh"}));
    QTRY_COMPARE(count(), "none");
    QCOMPARE(lit(), "");
    QTest::keyClick(find<SearchBox>(), Qt::Key_Escape);
    QVERIFY(hint().contains("verdict:fails"));
    QTest::keyClick(find<SearchBox>(), Qt::Key_Escape);
    QVERIFY(find<GraphCanvas>()->hasFocus());
    QCOMPARE(hint(), "");
  }

  void aBadQueryIsExplained() {
    openChain({1, 4}, {"Relu", QString(60, 'a') + '!'});
    for (const auto& [query, words] : {std::pair{"/<b>(/", "/<b>(/ is not a regular expression: missing closing"},
                                       {"/^(a+)+$/", "takes too long"},
                                       {"/(*LIMIT_MATCH=999999999)^(a+)+$/", "starts with a setting"},
                                       {"fails:gpu", "Tick other runtimes"},
                                       {"is:fused", "needs a run"}}) {
      type(query);
      QTRY_VERIFY2(hint().contains(words), qPrintable(hint()));
      QCOMPARE(find<QLabel>("searchHint")->textFormat(), Qt::PlainText);
      QCOMPARE(count(), "error");
    }
  }

  void aLongChainIsSearchedAndTraced() {
    constexpr int kNodes = 50'000;
    Graph graph{.dialect = &tensorflowDialect()};
    graph.add(makePlaceholder("x", DType::Float32, Shape{1}));
    for (NodeId id = 1; id < kNodes; ++id)
      graph.add({.name = "n" + std::to_string(id), .op = "Relu", .inputs = {{id - 1}}});
    workspace().setDocument(std::make_shared<const Document>(
        Document{.graph = std::make_shared<const Graph>(std::move(graph)), .nodes = std::vector<NodeReport>(kNodes)}));
    find<SearchBox>()->setText("/n4999[89]/");
    QTRY_COMPARE_WITH_TIMEOUT(lit(), "n49998 n49999", kPatienceMs);
    trigger("Trace Upstream");
    QTRY_COMPARE_WITH_TIMEOUT(lit(), "n49998", kPatienceMs);
  }

  void aTraceFollowsTheWalk() {
    openChain({1, 4}, {"Relu", "Tanh", "Exp"});
    workspace().select(1);
    press(Qt::Key_Up, Qt::AltModifier);
    QTRY_COMPARE(lit(), "x relu");
    press(Qt::Key_Down);
    QTRY_COMPARE(lit(), "x relu tanh");
    press(Qt::Key_Up, Qt::AltModifier);
    press(Qt::Key_Down, Qt::AltModifier);
    QTRY_COMPARE(lit(), "tanh exp");
    press(Qt::Key_Escape);
    QCOMPARE(lit(), "");
  }

  void backAndForwardRetraceTheWalk() {
    openChain({1, 4}, {"Relu", "Tanh", "Tan", "Exp"});
    workspace().select(0);
    press(Qt::Key_Down);
    for (const auto& [query, first] : {std::pair{"t", "tanh"}, {"op:/tan$/", "tan"}, {"exp", "exp"}}) {
      find<SearchBox>()->setText(query);
      QTRY_COMPARE(selected(), first);
    }
    press(Qt::Key_Left, Qt::AltModifier);
    QCOMPARE(selected(), "relu");
    QTest::mouseClick(find<GraphCanvas>(), Qt::BackButton);
    QCOMPARE(selected(), "x");
    press(Qt::Key_Right, Qt::AltModifier);
    press(Qt::Key_Down);
    press(Qt::Key_Right, Qt::AltModifier);
    QCOMPARE(selected(), "tanh");
    press(Qt::Key_Escape);
    press(Qt::Key_Left, Qt::AltModifier);
    QCOMPARE(selected(), "tanh");
    openModel(writeChain({"Tanh"}));
    press(Qt::Key_Left, Qt::AltModifier);
    QCOMPARE(selected(), "");
  }

  void coloursFollowVerdictsAndTheTheme() {
    openChain({1, 4}, {"Relu", "Nonesuch"});
    QTRY_VERIFY(legend().contains("activation"));
    trigger("Verdict");
    QTRY_VERIFY2(legend().startsWith("✗ fails (1), ✓ runs"), qPrintable(legend()));
    QCOMPARE(colorOf(1), theme().good.rgba());
    applyTheme(ThemeChoice::Dark);
    QTRY_COMPARE(colorOf(2), Theme::load(true).bad.rgba());
    applyTheme(ThemeChoice::System);
    pick("colorBy", "Op kind");
    QTRY_VERIFY(workspace().looks().colors.empty());
  }

  void coloursFollowCosts() {
    openModel(QString::fromStdString(dataPath("models/hand_landmark_lite.tflite")));
    const auto& nodes = workspace().document()->nodes;
    const auto busiest =
        static_cast<NodeId>(std::ranges::max_element(nodes, {}, &NodeReport::multiplyAdds) - nodes.begin());
    pick("colorBy", "Multiply-adds");
    QTRY_COMPARE(colorOf(busiest), theme().bad.rgba());
    pick("colorBy", "Memory");
    QTRY_VERIFY2(legend().contains("≥ 3 MB, outputs"), qPrintable(legend()));  // 112 × 112 × 64 floats
    pick("colorBy", "Time");
    QTRY_VERIFY(legend().startsWith("Run or profile"));
    run();
    const StepTimes& times = *workspace().times();
    QTRY_COMPARE(colorOf(times.leads[std::ranges::max_element(times.ms) - times.ms.begin()]), theme().bad.rgba());
    pick("colorBy", "Backend");
    QTRY_VERIFY2(legend().startsWith("simd ") && !legend().contains("not run"), qPrintable(legend()));
  }

  void coloursFollowAComparison() {
    openChain({1, 4}, {"Exp", "Abs"});
    pick("colorBy", "Error");
    QTRY_VERIFY(legend().contains("Run > Compare"));
    diffWith(writeChain({"Exp", "Neg"}));
    find<QTabBar>("compared")->setCurrentIndex(1);
    pick("colorBy", "Error");
    click("compare");
    QTRY_COMPARE_WITH_TIMEOUT(colorOf(2), theme().bad.rgba(), kPatienceMs);
    QCOMPARE(colorOf(1), theme().accent.rgba());
  }

  void aDiffIsTiedToTheGraphOfEitherModel() {
    const QAbstractItemModelTester tester(find<QTreeView>("diff")->model());
    openChain({1, 4}, {"Relu", "Tanh", "Exp"});
    diffWith(writeChain({"Relu", "Sin", "Exp"}));
    QCOMPARE(find<QLabel>("diffSummary")->text(), "other.json: 1 added, 1 removed, 1 changed; 2 the same.");
    QCOMPARE(cell(0, 2), "sin");
    QCOMPARE(cell(2, 3), "input 0: tanh:0 → sin:0");
    QTRY_COMPARE(colorOf(2), theme().bad.rgba());
    workspace().select(3);
    QCOMPARE(find<QTreeView>("diff")->currentIndex().row(), 2);
    clickRow(0);
    QCOMPARE(selected(), "relu");
    click("diffAfter");
    QCOMPARE(selected(), "sin");
    QTRY_COMPARE(colorOf(2), theme().good.rgba());
    pick("diffFilter", "Removed");
    QCOMPARE(cell(0, 2), "tanh");
    click("diffClose");
    QTRY_VERIFY(workspace().looks().colors.empty());
  }

  void aDiffSurvivesABadFileAndEndsWithItsModel() {
    openChain({1, 4}, {"Relu"});
    diffWith(pathOf("chain.json"));
    QVERIFY(find<QLabel>("diffEmpty")->text().contains("the same nodes"));
    diffWith(write("broken.json", "{"));
    QVERIFY2(notices().contains("broken.json"), qPrintable(notices()));
    QVERIFY(find<QLabel>("diffSummary")->text().contains("No differences"));
    openModel(writeChain({"Tanh"}));
    QCOMPARE(find<QLabel>("diffSummary")->text(), "");
  }

  void aDiffAsksWhichOfSeveralModels() {
    openChain({1, 4}, {"Relu"});
    writeChain({"Tanh"});
    QCOMPARE(QProcess::execute("tar", {"-C", pathOf("."), "-cf", pathOf("both.tar"), "chain.json", "other.json"}), 0);
    diffWith(pathOf("both.tar"));
    auto* question = find<QInputDialog>();
    QVERIFY2(question, qPrintable(notices()));
    question->setTextValue(question->comboBoxItems().filter("other.json").value(0));
    question->accept();
    QTRY_VERIFY(find<QLabel>("diffSummary")->text().contains("1 added, 1 removed"));
  }

  void aWeightColoursTheCardThatReadsIt() {
    const QString path = QString::fromStdString(dataPath("models/hand_landmark_lite.tflite"));
    openModel(path);
    QFile file(path);
    QVERIFY(file.open(QIODevice::ReadOnly));
    std::string bytes = file.readAll().toStdString();
    const auto& nodes = workspace().document()->graph->nodes;
    const Tensor& largest =
        std::ranges::max_element(nodes, {}, [](const Node& node) { return node.value.size(); })->value;
    bytes.at(bytes.find(reinterpret_cast<const char*>(largest.bytes()), 0, largest.byteSize())) ^= 1;
    diffWith(write("tuned.tflite", bytes));
    pick("diffFilter", "Weights");
    QVERIFY2(cell(0, 3).startsWith(QString("1 of %1 values differ").arg(largest.size())), qPrintable(cell(0, 3)));
    clickRow(0);
    const NodeId weight = workspace().selection();
    QTRY_VERIFY(find<GraphCanvas>()->selectedCard());
    QCOMPARE(find<GraphCanvas>()->selectedCard()->node, weight);
    QTRY_COMPARE(colorOf(weight), theme().series[1].rgba());
    trigger("Fold All Constants");
    QTRY_VERIFY(workspace().selection() != weight);
    const NodeId reader = find<GraphCanvas>()->selectedCard()->node;
    QTRY_COMPARE(colorOf(reader), theme().series[1].rgba());
    workspace().select(reader);
    QVERIFY(find<QTreeView>("diff")->selectionModel()->hasSelection());
  }
};

QTEST_MAIN(TestWindowExplore)
#include "tst_window_explore.moc"
