#include <QComboBox>
#include <QDockWidget>
#include <QDropEvent>
#include <QLabel>
#include <QMimeData>
#include <QSettings>
#include <QTemporaryDir>
#include <QTest>
#include <QTreeView>

#include "core/workbench/data_paths.hpp"
#include "widgets/graph/graph_canvas.hpp"
#include "widgets/main_window.hpp"

using namespace opscope;

namespace {

constexpr int kPatienceMs = 60'000;

}  // namespace

class WindowTest : public QObject {
  Q_OBJECT

  void start(const std::string& source, const std::string& backend = "auto") {
    window_->start({.pipeline = "mediapipe-lite", .source = {.source = source}, .run = {.backend = backend}});
  }

  bool seesHand() const { return window_->live().frame() && !window_->live().frame()->hands.empty(); }

  QString notices() const {
    QString text;
    for (const QLabel* label : window_->findChildren<QLabel*>("noticeText")) {
      if (label->isVisible()) text += label->text();
    }
    return text;
  }

  void choose(const char* control, const char* value) const {
    auto* box = window_->findChild<QComboBox*>(control);
    box->setCurrentIndex(box->findData(value));
    emit box->activated(box->currentIndex());
  }

  void drop(const std::string& path) const {
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(QString::fromStdString(path))});
    QDragEnterEvent enter({20, 20}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QCoreApplication::sendEvent(window_.get(), &enter);
    QDropEvent release({20, 20}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QCoreApplication::sendEvent(window_.get(), &release);
  }

  QTemporaryDir folder_;
  std::unique_ptr<MainWindow> window_;

 private slots:
  void initTestCase() {
    QCoreApplication::setOrganizationName("opscope");
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, folder_.path());
  }

  void init() {
    QSettings().clear();
    window_ = std::make_unique<MainWindow>();
    window_->resize(1366, 768);
    window_->show();
  }

  void cleanup() { window_.reset(); }

  void tracksAHandAndSwitchesBackend() {
    start("demo");
    QTRY_VERIFY_WITH_TIMEOUT(seesHand(), kPatienceMs);
    QVERIFY(window_->minimumSizeHint().width() <= 1366 && window_->minimumSizeHint().height() <= 700);
    choose("backend", "eigen");
    QTRY_VERIFY_WITH_TIMEOUT(window_->live().frame()->backend == "eigen" && seesHand(), kPatienceMs);
    QVERIFY(std::ranges::count(*window_->workspace().times()->steps, "eigen", &StepInfo::backend) > 0);
  }

  void aRowSelectsItsNodeInTheGraph() {
    start("demo");
    const auto* canvas = window_->findChild<GraphCanvas*>();
    auto* table = window_->findChild<QTreeView*>("profile");
    QTRY_VERIFY_WITH_TIMEOUT(seesHand() && canvas->scene(), kPatienceMs);
    QVERIFY(canvas->visibleRect().contains(canvas->scene()->regions.back().entry));
    const QModelIndex row = table->model()->index(1, 0);
    const QString ops = row.data().toString();
    QTest::mouseClick(table->viewport(), Qt::LeftButton, {}, table->visualRect(row).center());
    QVERIFY(canvas->selectedCard());
    QVERIFY(ops.startsWith(canvas->selectedCard()->title));
    QVERIFY(canvas->visibleRect().contains(canvas->selectedCard()->box));
  }

  void opensADroppedModelAndKeepsItPastABadOne() {
    drop(dataPath("models/hand_landmark_lite.tflite"));
    QTRY_VERIFY_WITH_TIMEOUT(window_->findChild<GraphCanvas*>()->scene(), kPatienceMs);
    const auto document = window_->workspace().document();
    drop(folder_.filePath("absent.tflite").toStdString());
    QTRY_VERIFY(notices().contains("absent.tflite") && !notices().startsWith("Opening"));
    QVERIFY(window_->workspace().document() == document);
  }

  void aBadSourceIsExplainedAndCanBeReplaced() {
    start(folder_.filePath("absent.mp4").toStdString());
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

  void closesDuringInferenceAndRemembersItsDocks() {
    start("demo", "reference");
    QTRY_VERIFY_WITH_TIMEOUT(window_->live().frame(), kPatienceMs);
    window_->findChild<QDockWidget*>("InspectorDock")->close();
    QVERIFY(window_->close());
    window_.reset();
    window_ = std::make_unique<MainWindow>();
    window_->show();
    QVERIFY(window_->findChild<QDockWidget*>("InspectorDock")->isHidden());
    QVERIFY(window_->findChild<QDockWidget*>("LiveDock")->isVisible());
  }
};

QTEST_MAIN(WindowTest)
#include "tst_window.moc"
