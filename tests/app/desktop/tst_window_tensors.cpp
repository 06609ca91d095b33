#include <QAbstractItemModelTester>
#include <QListView>
#include <QTableView>
#include <QTreeWidget>

#include "core/resources/data_paths.hpp"
#include "core/tensor/npy.hpp"
#include "core/workbench/tracking/saved_frame.hpp"
#include "tests/app/desktop/window_fixture.hpp"
#include "tests/core/capture/fake_camera.hpp"
#include "tests/support/tensors.hpp"

using namespace opscope;

class WindowTensorsTest : public WindowFixture {
  Q_OBJECT

  LiveController& live() const { return window().live(); }
  QString figures() const { return find<QWidget>("tensorFigures")->accessibleDescription(); }
  QString message() const { return find<QLabel>("tensorMessage")->text(); }
  void waitForFigures(const QString& words) const {
    QTRY_VERIFY2_WITH_TIMEOUT(figures().contains(words), qPrintable(figures() + message()), kPatienceMs);
  }
  void select(const std::string& prefix, const std::string& op) const {
    const std::vector<Node>& nodes = workspace().document()->graph->nodes;
    const auto isIt = [&](const Node& node) { return node.name.starts_with(prefix) && node.op == op; };
    workspace().select(static_cast<NodeId>(std::ranges::find_if(nodes, isIt) - nodes.begin()));
  }
  QString goTo(const QString& place) const {
    find<QLineEdit>("valuePlace")->setText(place);
    QTest::keyClick(find<QLineEdit>("valuePlace"), Qt::Key_Return);
    return find<QTableView>("tensor values")->currentIndex().data().toString();
  }
  void saveAs(const QString& name) const {
    answerFileDialog(pathOf(name));
    QTRY_VERIFY2(notices().contains("Saved " + pathOf(name)), qPrintable(notices()));
  }
  Tensor savedTensor(const QString& name) const {
    click("saveTensor");
    saveAs(name);
    QFile file(pathOf(name));
    return file.open(QIODevice::ReadOnly) ? decodeNpy(file.readAll().toStdString()) : Tensor();
  }

  void track() const {
    window().start({.pipeline = "mediapipe-lite", .source = {.source = "demo"}, .maxHands = 1});
    QTRY_VERIFY_WITH_TIMEOUT(seesHand() && live().frame()->frame.position > 2, kPatienceMs);
  }
  void waitForFrame(int64_t position) const {
    QTRY_COMPARE_WITH_TIMEOUT(live().frame()->frame.position, position, kPatienceMs);
  }
  void pauseAt(int position) const {
    live().pause();
    live().step(-1'000'000);
    waitForFrame(0);
    for (int next = 1; next <= position; ++next) {
      trigger("Next Frame");
      waitForFrame(next);
    }
  }
  Tensor handCrop() const { return live().frame()->stageRuns.back().inputs.front(); }

 private slots:
  void init() { openWindow(); }
  void cleanup() { closeWindow(); }

  void showsAndSavesAnInnerTensorOfARun() {
    const QAbstractItemModelTester maps(find<QListView>("maps")->model());
    const QAbstractItemModelTester values(find<QTableView>("tensor values")->model());
    openChain({1, 6, 8, 4}, {"Neg", "Relu"});
    showPanel("Tensor");
    QVERIFY(message().contains("Select a node"));
    select("", "Neg");
    QVERIFY(message().contains("once the model has run"));
    click("runForTensor");
    waitForFigures("Range: -1 to");
    QVERIFY2(figures().contains("1×6×8×4") && figures().contains("Zeros: 1 "), qPrintable(figures()));
    QCOMPARE(find<QListView>("maps")->model()->rowCount(), 4);
    QCOMPARE(goTo("0, 0, 0, 1"), "-0.552");
    QCOMPARE(goTo("min"), "-1");
    goTo("0, 6, 0, 0");
    QVERIFY(notices().contains("has no value at"));
    Tensor expected = patternTensor(DType::Float32, {1, 6, 8, 4});
    for (float& value : expected.values<float>()) value = -value;
    OPSCOPE_VERIFY_CLOSE(savedTensor("neg.npy"), expected);
  }

  void reachesTheLastOfMillionsOfValues() {
    openChain({3'000'000}, {"Neg", "Sqrt"});
    showPanel("Tensor");
    select("", "Neg");
    click("runForTensor");
    waitForFigures("Range");
    QCOMPARE(goTo("2999999"), QString::number(-(2'999'999LL * 7919 % 251) / 250.0));
    select("", "Sqrt");
    waitForFigures("Not finite");
    QCOMPARE(goTo("nan"), "nan");
  }

  void theInspectorOpensAWeight() {
    openModel(QString::fromStdString(dataPath("models/hand_landmark_lite.tflite")));
    select("", "CONV_2D");
    auto* inspector = find<QTreeWidget>("inspector");
    inspector->setCurrentItem(inspector->findItems("constant", Qt::MatchExactly).front());
    QTest::keyClick(inspector, Qt::Key_Return);
    waitForFigures("24×3×3×3");
    QCOMPARE(selectedOp(), "CONV_2D");
    auto* maps = find<QListView>("maps");
    QCOMPARE(maps->model()->rowCount(), 72);
    // Each weight of a kernel is one flat square.
    const QImage tile = maps->viewport()->grab(maps->visualRect(maps->model()->index(0, 0))).toImage();
    QCOMPARE(tile.pixel(6, 6), tile.pixel(20, 20));
  }

  void followsALiveActivationOnlyWhileItShows() {
    track();
    QVERIFY(live().frame()->stageRuns.empty());
    const auto steps = live().frame()->steps;
    select("landmarks/", "DEPTHWISE_CONV_2D");
    showPanel("Tensor");
    waitForFigures("1×112×112×24");
    const QString first = figures();
    QTRY_VERIFY_WITH_TIMEOUT(figures().contains("From: frame") && figures() != first, kPatienceMs);
    QCOMPARE(live().frame()->steps, steps);
    pauseAt(1);
    select("palm/", "CONV_2D");
    QTRY_VERIFY2(message().contains("did not run on this frame"), qPrintable(message()));
    trigger("Previous Frame");
    waitForFigures("From: frame 0");
    trigger("Compare…");
    live().resume();
    QTRY_VERIFY_WITH_TIMEOUT(live().frame()->stageRuns.empty(), kPatienceMs);
  }

  void aStepBackGivesTheSameCrop() {
    const QAbstractItemModelTester crops(find<QListView>("crops")->model());
    track();
    pauseAt(2);
    trigger("Crops");
    QTRY_COMPARE_WITH_TIMEOUT(crops.model()->rowCount(), 1, kPatienceMs);
    QVERIFY(find<QLabel>("cropsStory")->text().contains("from the last frame's hand"));
    const Tensor crop = handCrop();
    trigger("Next Frame");
    waitForFrame(3);
    QVERIFY(!test::mismatch(handCrop(), crop).empty());
    trigger("Previous Frame");
    waitForFrame(2);
    OPSCOPE_VERIFY_CLOSE(handCrop(), crop);

    find<QListView>("crops")->setCurrentIndex(crops.model()->index(0, 0));
    QTest::keyClick(find<QListView>("crops"), Qt::Key_Return);
    waitForFigures("1×224×224×3");
    OPSCOPE_VERIFY_CLOSE(savedTensor("crop.npy"), crop);
  }

  void aSavedFrameComesBackWithItsSettings() {
    track();
    pauseAt(2);
    trigger("Crops");
    QTRY_VERIFY_WITH_TIMEOUT(!live().frame()->stageRuns.empty(), kPatienceMs);
    const Tensor crop = handCrop();
    trigger("Save Frame");
    saveAs("frame.opframe");

    openWindow();
    trigger("Crops");
    window().start({.source = {.source = "demo"}}, pathOf("frame.opframe"));
    QTRY_VERIFY2_WITH_TIMEOUT(notices().contains("Reproduced exactly"), qPrintable(notices()), kPatienceMs);
    QVERIFY(live().isPaused());
    QCOMPARE(find<QComboBox>("pipeline")->currentData(), "mediapipe-lite");
    OPSCOPE_VERIFY_CLOSE(handCrop(), crop);
    pick("pipeline", "mediapipe-full");
    QTRY_VERIFY_WITH_TIMEOUT(notices().contains("Not reproduced"), kPatienceMs);
    pick("source", "Demo");
    QVERIFY(!notices().contains("eproduced"));
    QCOMPARE(live().settings().maxHands, 2);
  }

  void aCameraIsPausedAndOnlyStepsOn() {
    fakeCamera.plugIn();
    fakeCamera.msPerFrame = 30;
    // With no source, it is opened once the cameras are listed. The fake cannot be open twice.
    window().start({.pipeline = "mediapipe-lite", .source = {.source = ""}});
    QTRY_VERIFY_WITH_TIMEOUT(live().frame() && live().frame()->frame.position > 0, kPatienceMs);
    QCOMPARE(live().frame()->sourceName, "Fake camera");
    trigger("Next Frame");
    QVERIFY(live().isPaused() && !live().frame()->canStepBack);
    trigger("Crops");
    QTRY_COMPARE_WITH_TIMEOUT(find<QListView>("crops")->model()->rowCount(), 1, kPatienceMs);
    const int64_t paused = live().frame()->frame.position;
    trigger("Next Frame");
    QTRY_VERIFY_WITH_TIMEOUT(live().frame()->frame.position > paused, kPatienceMs);
    const Tensor pixels = live().frame()->frame.pixels;
    trigger("Save Frame");
    saveAs("camera.opframe");
    OPSCOPE_VERIFY_CLOSE(readSavedFrame(pathOf("camera.opframe").toStdString()).frame.pixels, pixels);
  }

  void aNewerFrameChangesNothing() {
    openChain({2}, {"Relu"});
    const auto document = workspace().document();
    window().start({.source = {.source = "demo"}}, write("newer.opframe", "opscope frame 2\n{}\n"));
    QTRY_VERIFY2(notices().contains("Update opscope"), qPrintable(notices()));
    QCOMPARE(workspace().document(), document);
  }
};

QTEST_MAIN(WindowTensorsTest)
#include "tst_window_tensors.moc"
