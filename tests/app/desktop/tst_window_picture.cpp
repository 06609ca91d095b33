#include <QAbstractSlider>
#include <QJsonArray>
#include <QJsonDocument>
#include <QProcess>

#include "core/resources/data_paths.hpp"
#include "tests/app/desktop/window_fixture.hpp"
#include "widgets/live/picture_feed.hpp"

using namespace opscope;

class WindowPictureTest : public WindowFixture {
  Q_OBJECT

  const Picture* picture() const { return find<PictureFeed>()->picture().get(); }
  QAction* action(const char* name) const { return find<QAction>(name); }
  QString account() const { return picture() != nullptr ? picture()->account : QString(); }

  void track(const QString& source = "demo") const {
    window().start({.pipeline = "mediapipe-lite", .source = {.source = source.toStdString()}});
    QTRY_VERIFY(picture() && workspace().times());
  }

  void openLandmarkModel() const { openModel(QString::fromStdString(dataPath("models/hand_landmark_lite.tflite"))); }

  /// Gives the first JSON line, where there is one for each frame of the video.
  void record(const QString& name, QJsonDocument& first) const {
    action("record")->trigger();
    answerFileDialog(pathOf(name + ".mp4"));
    QVERIFY(action("record")->isChecked());
    const int64_t start = picture()->frame.index;
    QTRY_VERIFY(picture()->frame.index > start + 5);
    action("record")->trigger();
    QVERIFY(!action("record")->isChecked());
    QTRY_VERIFY2(notices().contains(name + ".jsonl"), qPrintable(notices()));
    QFile file(pathOf(name + ".jsonl"));
    QVERIFY(file.open(QFile::ReadOnly));
    const QByteArray lines = file.readAll();
    QCOMPARE(openSource({pathOf(name + ".mp4").toStdString()}, {})->next({})->length, lines.count('\n'));
    first = QJsonDocument::fromJson(lines.left(lines.indexOf('\n')));
  }

  QString makeVideo() const {
    QProcess::execute("ffmpeg", {"-v", "error", "-y", "-f", "lavfi", "-i", "testsrc=size=160x120:rate=5:duration=200",
                                 pathOf("long.mp4")});
    return pathOf("long.mp4");
  }

  void clickSeekBar(double share) const {
    showPanel("Live");
    auto* bar = find<QAbstractSlider>("seek");
    QTRY_VERIFY(bar->isVisible() && bar->width() > 200);
    QTest::mouseClick(bar, Qt::LeftButton, {}, {qRound(share * bar->width()), 10});
  }

 private slots:
  void init() { openWindow(); }
  void cleanup() { closeWindow(); }

  void theSlowestStepsLieOffThePictureAndLeadToTheirNodes() {
    track();
    action("pause")->trigger();
    const auto rows = window().findChildren<QAbstractButton*>("slowStep");
    QCOMPARE(rows.size(), 5);
    QTRY_VERIFY(rows.back()->isVisible());
    const auto placeOf = [](const QWidget* widget) { return QRect(widget->mapToGlobal(QPoint()), widget->size()); };
    for (const QAbstractButton* row : rows) QTRY_VERIFY(!placeOf(row).intersects(placeOf(find<QWidget>("picture"))));
    const auto times = workspace().times();
    QCOMPARE(rows[1]->accessibleName(), times->nameOf(times->slowest(2)[1]));
    QTest::mouseClick(rows[1], Qt::LeftButton);
    QCOMPARE(workspace().selection(), times->leads[times->slowest(2)[1]]);
  }

  void smoothingIsRememberedAndLeavesTheResultsRaw() {
    action("smooth")->trigger();
    reopenWindow();
    QVERIFY(action("smooth")->isChecked());
    track();
    const auto isSmoothed = [this] {
      return seesHand() && picture()->overlay.hands.at(0).landmarks[8].x != picture()->tracked->hands[0].landmarks[8].x;
    };
    QTRY_VERIFY(isSmoothed());
    const double reported =
        QJsonDocument::fromJson(picture()->jsonLine().c_str())["hands"][0]["landmarks"][8][0].toDouble();
    QCOMPARE_LT(std::abs(reported - picture()->tracked->hands[0].landmarks[8].x), 1e-4);
  }

  void anOpenedModelTakesTheTrackersPlaceAndRunsLive() {
    track();
    QVERIFY(!action("runLive")->isEnabled());
    openLandmarkModel();
    QVERIFY(!picture() && !action("record")->isEnabled());
    action("runLive")->trigger();
    QTRY_VERIFY(account().startsWith("Guessed keypoints"));
    QCOMPARE(picture()->overlay.figures.at(0).size(), 21U);
    QCOMPARE(find<QComboBox>("feed")->currentText(), "Live source");
    QCOMPARE(action("runModel")->iconText(), "Stop");
    QJsonDocument line;
    record("model", line);
    QCOMPARE(line["keypoints"][0].toArray().size(), 21);
    action("runModel")->trigger();
    QVERIFY(!window().model().isRunning() && picture());

    pick("feed", "Pattern");
    action("runModel")->trigger();
    QTRY_VERIFY(!picture());
    openChain({1, 4}, {"Relu"});
    QVERIFY(!action("runLive")->isEnabled() && action("runLive")->toolTip().contains("picture"));
  }

  void aPhotoIsPreviewedDrawnAndSaved() {
    openLandmarkModel();
    pick("feed", "Image…");
    answerFileDialog(QString::fromStdString(dataPath("demo/nocurl.jpg")));
    QTRY_VERIFY(!find<QLabel>("photo")->pixmap().isNull());
    action("runModel")->trigger();
    QTRY_VERIFY(account().startsWith("Guessed keypoints"));
    pick("drawAs", "Classes");
    QTRY_VERIFY(account().startsWith("Drawn as classes"));
    find<QPushButton>("labels")->click();
    answerFileDialog(write("labels.txt", "0 absent\r\n1 present\r\n"));
    QTRY_VERIFY(account().contains("labels.txt"));
    QCOMPARE(picture()->overlay.classes.size(), 2U);
    action("savePicture")->trigger();
    answerFileDialog(pathOf("frame.png"));
    QTRY_COMPARE(QImage(pathOf("frame.png")).width(), picture()->frame.width());
  }

  void theTrackerIsRecorded() {
    track();
    QTRY_VERIFY(seesHand());
    QJsonDocument line;
    record("hands", line);
    QCOMPARE(line["hands"][0]["landmarks"].toArray().size(), 21);
  }

  void aVideoHasASeekBar() {
    track();
    QVERIFY(!find<QAbstractSlider>("seek")->isVisible());
    window().live().change([this](LiveSettings& settings) { settings.source.source = makeVideo().toStdString(); });
    QTRY_COMPARE(picture()->frame.length, 1000);
    clickSeekBar(0.8);
    QTRY_VERIFY(picture()->frame.position > 750);
    action("pause")->trigger();
    clickSeekBar(0.5);
    QTRY_VERIFY(std::abs(picture()->frame.position - 500) < 10);

    openLandmarkModel();
    window().live().change(
        [this](LiveSettings& settings) { settings.source.source = pathOf("long.mp4").toStdString(); });
    action("runLive")->trigger();
    clickSeekBar(0.8);
    QTRY_VERIFY(picture()->frame.position > 750);
  }

  void aDoubleClickGivesTheWholeScreenAndEscLeaves() {
    track();
    auto* view = find<QWidget>("picture");
    QTest::mouseDClick(view, Qt::LeftButton);
    QTRY_VERIFY(view->window() != &window() && view->window()->isFullScreen());
    QTest::keyClick(view->window(), Qt::Key_Escape);
    QVERIFY(view->window() == &window() && view->isVisible());
    action("fullScreen")->trigger();
    view->window()->close();
    QTRY_VERIFY(view->window() == &window() && view->isVisible() && !action("fullScreen")->isChecked());
  }
};

QTEST_MAIN(WindowPictureTest)
#include "tst_window_picture.moc"
