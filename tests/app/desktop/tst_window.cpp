#include <QAccessible>
#include <QDockWidget>
#include <QDropEvent>
#include <QInputDialog>
#include <QListView>
#include <QMimeData>
#include <QProgressBar>
#include <QSignalSpy>
#include <QTableView>
#include <QTreeView>

#include "core/resources/data_paths.hpp"
#include "core/tensor/npy.hpp"
#include "tests/app/desktop/window_fixture.hpp"
#include "widgets/graph/search_box.hpp"
#include "widgets/state/running_jobs.hpp"

using namespace opscope;

class WindowTest : public WindowFixture {
  Q_OBJECT

  void start(const std::string& source, const std::string& backend = "auto") {
    window().start({.pipeline = "mediapipe-lite", .source = {.source = source}, .run = {.backend = backend}});
  }

  void choose(const char* control, const char* value) const {
    auto* box = window().findChild<QComboBox*>(control);
    box->setCurrentIndex(box->findData(value));
    emit box->activated(box->currentIndex());
  }

  void drop(const std::string& path) const {
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(QString::fromStdString(path))});
    QDragEnterEvent enter({20, 20}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QCoreApplication::sendEvent(&window(), &enter);
    QDropEvent release({20, 20}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QCoreApplication::sendEvent(&window(), &release);
  }

  void clickInNotice(const QString& label) const {
    for (QPushButton* button : window().findChildren<QPushButton*>()) {
      if (button->isVisible() && button->text() == label) return button->click();
    }
    QFAIL("There is no such button.");
  }
  void typeShape(const QString& text) const {
    find<QLineEdit>("shape")->setText(text);
    QTest::keyClick(find<QLineEdit>("shape"), Qt::Key_Return);
  }
  QList<QAction*> menuItems(const QString& title) const {
    for (QMenu* menu : window().findChildren<QMenu*>()) {
      if (menu->title() != title) continue;
      emit menu->aboutToShow();
      return menu->actions();
    }
    return {};
  }
  bool showsLabel(const QString& text) const {
    return std::ranges::any_of(window().findChildren<QLabel*>(),
                               [&](const QLabel* label) { return label->isVisible() && label->text().contains(text); });
  }

  void run(const char* button = "Run") const {
    click(button);
    QTRY_VERIFY_WITH_TIMEOUT(!window().model().isRunning(), kPatienceMs);
  }
  /// Waits for all background work to end, cancelled or not, and takes what it has posted.
  static bool deliverLateResults() {
    const bool hasEnded = QTest::qWaitFor([] { return runningJobCount() == 0; }, kPatienceMs);
    QCoreApplication::sendPostedEvents();
    return hasEnded;
  }
  QString figures() const { return find<QLabel>("figures")->text(); }

 private slots:

  void init() { openWindow(); }
  void cleanup() { closeWindow(); }

  void tracksAHandAndSwitchesBackend() {
    start("demo");
    QTRY_VERIFY_WITH_TIMEOUT(seesHand(), kPatienceMs);
    QVERIFY(window().minimumSizeHint().width() <= 1366 && window().minimumSizeHint().height() <= 700);
    choose("backend", "eigen");
    QTRY_VERIFY_WITH_TIMEOUT(window().live().frame()->backend == "eigen" && seesHand(), kPatienceMs);
    QVERIFY(std::ranges::count(*workspace().times()->steps, "eigen", &StepInfo::backend) > 0);
  }

  void aRowSelectsItsNodeInTheGraph() {
    start("demo");
    showPanel("Profile");
    const auto* canvas = window().findChild<GraphCanvas*>();
    auto* table = window().findChild<QTreeView*>("profile");
    QTRY_VERIFY_WITH_TIMEOUT(seesHand() && canvas->scene(), kPatienceMs);
    QTRY_VERIFY(table->model()->rowCount() > 1);
    const QModelIndex row = table->model()->index(1, 0);
    const QString name = row.data().toString();
    QTest::mouseClick(table->viewport(), Qt::LeftButton, {}, table->visualRect(row).center());
    QVERIFY(canvas->selectedCard());
    QCOMPARE(workspace().times()->nameOf(workspace().times()->nodes[workspace().selection()].step), name);
    QVERIFY(canvas->visibleRect().contains(toQt(canvas->selectedCard()->box)));
  }

  void opensADroppedModelAndKeepsItPastABadOne() {
    drop(dataPath("models/hand_landmark_lite.tflite"));
    QTRY_VERIFY_WITH_TIMEOUT(window().findChild<GraphCanvas*>()->scene(), kPatienceMs);
    const auto document = workspace().document();
    drop(pathOf("absent.tflite").toStdString());
    QTRY_VERIFY(notices().contains("absent.tflite") && !notices().startsWith("Opening"));
    QVERIFY(workspace().document() == document);
  }

  void openingShowsProgressAndCanBeCancelled() {
    const QSignalSpy documents(&workspace(), &Workspace::documentChanged);
    drop(dataPath("models/hand_landmark_full.tflite"));
    QVERIFY(find<QProgressBar>("opening")->isVisible());
    clickInNotice("Cancel");
    QVERIFY(!find<QProgressBar>("opening")->isVisible());
    QVERIFY(deliverLateResults());
    QCOMPARE(documents.size(), 0);
  }

  void offersTheModelsOfAFolder() {
    write("both/a/model.json", chainModel({2}, {"Relu"}).toStdString());
    write("both/b/model.json", chainModel({2}, {"Tanh"}).toStdString());
    drop(pathOf("both").toStdString());
    QTRY_VERIFY(find<QInputDialog>());
    QCOMPARE(find<QInputDialog>()->comboBoxItems().size(), 2);
    QTest::keyClick(find<QInputDialog>()->findChild<QListView*>(), Qt::Key_Down);
    find<QInputDialog>()->accept();
    QTRY_VERIFY(workspace().document());
    QCOMPARE(workspace().document()->graph->nodes.back().op, "Tanh");
  }

  void anExampleIsProfiledAndBecomesRecent() {
    window().live().start({}, false);
    const QList<QAction*> examples = menuItems("&Examples");
    QVERIFY(std::ranges::none_of(examples, [](const QAction* item) { return item->text().endsWith(".bin"); }));
    const QString name = examples.front()->text();
    examples.front()->trigger();
    QTRY_VERIFY_WITH_TIMEOUT(window().model().graph(), kPatienceMs);
    QVERIFY(menuItems("Open &Recent").front()->text().endsWith(name));
    choose("backend", "eigen");
    run("Profile");
    QTRY_VERIFY(showsLabel("median of"));
    QTRY_VERIFY(find<QTreeView>("profile")->model()->rowCount() > 10);
    QVERIFY(workspace().times()->totalMs > 0);
    QVERIFY(std::ranges::count(*workspace().times()->steps, "eigen", &StepInfo::backend) > 0);
    QVERIFY(window().minimumSizeHint().width() <= 1366 && window().minimumSizeHint().height() <= 700);
  }

  void asksForADynamicShapeAndTheGraphFollows() {
    openChain({-1, -1, -1, 3}, {"Neg"});
    showPanel("Model");
    QVERIFY(showsLabel("guessed"));
    run();
    QVERIFY(notices().contains("dynamic shape") && !window().model().result());
    typeShape("1x?x6x3");
    QVERIFY(notices().contains("not a shape"));
    typeShape("1x8x6x4");
    QTRY_VERIFY(notices().contains("the model takes"));
    typeShape("1, 8, 6, 3");
    QTRY_COMPARE(find<GraphCanvas>()->scene()->cardFor(1)->shape, std::string("1×8×6×3"));
    QVERIFY(workspace().document()->nodes[1].availability.back().state == Availability::State::Available);
    run();
    QCOMPARE(notices(), QString());
    QVERIFY(find<QLabel>("preview")->pixmap().height() > find<QLabel>("preview")->pixmap().width());
    find<QLineEdit>("fill")->setText("2.5");
    pick("feed", "Fill");
    run();
    QVERIFY2(figures().contains("Range -2.5 to -2.5"), qPrintable(figures()));
  }

  void runsOnAnArrayAndSavesTheOutputs() {
    openChain({1, 4}, {"Sqrt"});
    pick("feed", "NumPy file…");
    answerFileDialog(write("in.npy", encodeNpy(Tensor::of<float>({1, 4}, {4, -1, 81, 1}))));
    run();
    QCOMPARE(figures(), QString("float32 1×4\nRange 1 to 9\nMean 4\n1 NaN, 0 infinite"));
    QCOMPARE(find<QLabel>("preview")->text(), QString("Top classes\n#2\t9\n#0\t2\n#3\t1"));
    QCOMPARE(find<QTableView>("values")->model()->index(2, 0).data().toString(), QString("9"));
    click("save");
    answerFileDialog(pathOf("out"));
    QTRY_VERIFY(notices().contains("out.npy"));
    QFile saved(pathOf("out.npy"));
    QVERIFY(saved.open(QIODevice::ReadOnly));
    QCOMPARE(decodeNpy(saved.readAll().toStdString()).numberAt(2), 9);
    click("saveAll");
    answerFileDialog(pathOf("out"));
    QTRY_VERIFY(notices().startsWith("Saved") && QFile::exists(pathOf("out.npz")));
  }

  void runsOnAnImageInTheChosenRangeAndLayout() {
    openChain({1, -1, -1, -1}, {"Neg"});
    QImage image(12, 8, QImage::Format_RGB32);
    image.fill(Qt::red);
    QVERIFY(image.save(pathOf("red.png")));
    pick("feed", "Image…");
    answerFileDialog(pathOf("red.png"));
    pick("range", "−1 to 1");
    pick("layout", "Channels first");
    run();
    QVERIFY2(figures().startsWith("float32 1×3×8×12\nRange -1 to 1"), qPrintable(figures() + notices()));
    QCOMPARE(find<QLabel>("preview")->pixmap().toImage().pixelColor(5, 5), QColor(Qt::cyan));
  }

  void followsTheLiveSourceUntilStopped() {
    openChain({1, 16, 16, 3}, {"Neg"});
    pick("feed", "Live source");
    click("Run");
    QTRY_VERIFY_WITH_TIMEOUT(window().model().result(), kPatienceMs);
    const QString first = figures();
    QTRY_VERIFY_WITH_TIMEOUT(figures() != first, kPatienceMs);
    click("Stop");
    const auto last = window().model().result();
    QVERIFY(deliverLateResults());
    QVERIFY(last && window().model().result() == last);
    click("Run");
    window().findChild<QAction*>("pause")->trigger();
    QTRY_VERIFY_WITH_TIMEOUT(seesHand(), kPatienceMs);
    QVERIFY(!window().model().isRunning() && find<QDockWidget>("ModelDock")->isHidden());
  }

  void anErrorSelectsTheNodesToBlame() {
    openChain({2}, {"Relu", "Strange", "Odd"});
    run();
    QVERIFY(notices().contains("Strange") && notices().contains("Odd"));
    QCOMPARE(workspace().selection(), 2);
    clickInNotice("Next node");
    QCOMPARE(workspace().selection(), 3);
  }

  void drawsEachFunctionInARegion() {
    openModel(QFINDTESTDATA("../../data/control_flow/scan_v2.pb"));
    const Scene& scene = *find<GraphCanvas>()->scene();
    const Graph& graph = *scene.document->graph;
    QVERIFY(!graph.functions.empty());
    QCOMPARE(scene.regions.size(), graph.functions.size());
    for (const Card& card : scene.cards) {
      const int function = graph.node(card.node).function;
      for (int i = 0; i < std::ssize(scene.regions); ++i)
        QCOMPARE(scene.regions[i].box.contains(card.box), i == function);
    }
    pick("functions", QString::fromStdString(scene.regions.back().name));
    QVERIFY(find<GraphCanvas>()->visibleRect().contains(toQt(scene.regions.back().entry)));
  }

  void withoutFallbackAllStagesAreBlamedAtOnce() {
    QString message;
    connect(&workspace(), &Workspace::noticePosted, &window(), [&](const Notice& notice) { message = notice.text; });
    window().start({.pipeline = "mediapipe-lite", .run = {.backend = "opencv", .fallback = false}});
    QTRY_VERIFY_WITH_TIMEOUT(window().live().hasFailed(), kPatienceMs);
    QVERIFY2(message.contains("  resize: ") && message.contains("  select: "), qPrintable(message));
    QCOMPARE(message.count("Allow fallback"), 1);
    closeWindow();
  }

  void aBadSourceIsExplainedAndCanBeReplaced() {
    start(pathOf("absent.mp4").toStdString());
    QTRY_VERIFY_WITH_TIMEOUT(notices().contains("absent.mp4"), kPatienceMs);
    choose("source", "demo");
    QTRY_VERIFY_WITH_TIMEOUT(seesHand(), kPatienceMs);
    QCOMPARE(notices(), QString());
  }

  void withoutACameraTheDemoPlays() {
    if (!listCameras().empty()) QSKIP("This machine has a camera.");
    start("");
    QTRY_VERIFY_WITH_TIMEOUT(seesHand(), kPatienceMs);
    QVERIFY(notices().contains("demo"));
  }

  void allThatTakesTheFocusHasAName() {
    openChain({1, -1, -1, 3}, {"Neg"});
    QStringList nameless;
    for (QWidget* widget : window().findChildren<QWidget*>()) {
      // Qt makes these as parts of other controls.
      const bool isPart = widget->window() != &window() || qobject_cast<QTabBar*>(widget->parent()) ||
                          qobject_cast<QAbstractSpinBox*>(widget->parent()) || qobject_cast<QTabBar*>(widget);
      if ((widget->focusPolicy() & Qt::TabFocus) == 0 || widget->focusProxy() || isPart) continue;
      const QString name = qobject_cast<QComboBox*>(widget)
                               ? widget->accessibleName()
                               : QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name);
      if (name.isEmpty()) nameless << widget->metaObject()->className() + (' ' + widget->objectName());
    }
    QVERIFY2(nameless.isEmpty(), qPrintable(nameless.join(", ")));
  }

  void noTwoCommandsShareAShortcut() {
    QSet<QKeySequence> taken;
    for (const QAction* action : window().findChildren<QAction*>()) {
      if (action->shortcutContext() != Qt::WindowShortcut) continue;
      for (const QKeySequence& keys : action->shortcuts()) {
        QVERIFY2(!taken.contains(keys), qPrintable(keys.toString()));
        taken.insert(keys);
      }
    }
    QVERIFY(taken.contains(QKeySequence::Open));
  }

  void closesDuringInferenceAndRemembersItsDocks() {
    start("demo", "reference");
    QTRY_VERIFY_WITH_TIMEOUT(window().live().frame(), kPatienceMs);
    showPanel("Inspector");
    find<Panel>("InspectorDock")->close();
    QVERIFY(window().close());
    reopenWindow();
    QVERIFY(window().findChild<QDockWidget*>("InspectorDock")->isHidden());
    QVERIFY(find<Panel>("TensorDock")->isVisible());
  }
};

QTEST_MAIN(WindowTest)
#include "tst_window.moc"
