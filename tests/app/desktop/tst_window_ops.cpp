#include <QAbstractItemModelTester>
#include <QHeaderView>
#include <QSignalSpy>
#include <QTreeView>

#include "core/resources/data_paths.hpp"
#include "tests/app/desktop/ship_fixture.hpp"
#include "widgets/state/running_jobs.hpp"

using namespace opscope;

class WindowOpsTest : public ShipFixture {
  Q_OBJECT

  static constexpr int kCost = 2;
  static constexpr int kFirstRuntime = 3;

  QTreeView& view() const { return *find<QTreeView>("ops"); }
  QAbstractItemModel& table() const { return *view().model(); }
  QString cell(int row, int column, int role = Qt::DisplayRole) const {
    return table().index(row, column).data(role).toString();
  }
  QString header(int column) const { return table().headerData(column, Qt::Horizontal).toString(); }
  void showOps() const { emit window().targets().kernelWanted({}); }
  void clickCell(int row, int column) const {
    QTest::mouseClick(view().viewport(), Qt::LeftButton, {}, view().visualRect(table().index(row, column)).center());
  }

 private slots:
  void init() {
    openWindow();
    window().live().start({.source = {.source = "demo"}}, false);
    new QAbstractItemModelTester(&table(), &table());
  }
  void cleanup() { closeWindow(); }

  void failingOpsComeFirstAndLeadToTheirNodes() {
    openOn(writeChain("ops.json", {"Relu", "Relu", "Relu", "Selu", "Tanh", "Selu"}), {"tfjs-wasm@3.3.0", "tfjs-webgl"});
    showOps();
    QTRY_COMPARE(table().rowCount(), 3);
    QCOMPARE(header(kFirstRuntime), "wasm 3.3.0");
    QCOMPARE(header(kFirstRuntime + 2), "simd");
    QCOMPARE(QStringList({cell(0, 0), cell(0, 1), cell(0, kFirstRuntime), cell(0, kFirstRuntime + 1)}),
             QStringList({"Selu", "2", "✗ 2", "✓ 2"}));
    QVERIFY(cell(0, kFirstRuntime, Qt::ToolTipRole).contains("no kernel Selu"));
    workspace().select(kNoNode);
    for (const NodeId node : {4, 6, 4}) {
      clickCell(0, kFirstRuntime);
      QCOMPARE(workspace().selection(), node);
    }
  }

  void headingsAreShownWhole() {
    openOn(writeChain("ops.json", {"Relu"}), {"tfjs-wasm@3.3.0"});
    showOps();
    QTRY_COMPARE(header(kFirstRuntime), "wasm 3.3.0");
    QHeaderView& headings = *view().header();
    const int width = headings.sectionSize(kFirstRuntime);
    const int height = headings.height() / 2;  // the group's name and line are above
    const auto title = [&] {
      return headings.grab({headings.sectionViewportPosition(kFirstRuntime), height, width, height}).toImage();
    };
    const QImage fitted = title();
    headings.resizeSection(kFirstRuntime, width + 50);
    QCOMPARE(title(), fitted);
  }

  void aTargetThatCannotLoadTheModelHasALineAndNoColumn() {
    openOn(QString::fromStdString(dataPath("models/hand_landmark_lite.tflite")), {"tfjs-wasm", "tflite"});
    showOps();
    QTRY_COMPARE(table().columnCount(), kFirstRuntime + 1 + std::ssize(backendNames()));
    QVERIFY(find<QLabel>("refusals")->text().startsWith("tfjs-wasm"));
    QCOMPARE(cell(0, 0), "CONV_2D");
    QCOMPARE(header(kCost), "Multiply-adds");
    window().model().start(ModelController::Task::Profile);
    QTRY_VERIFY_WITH_TIMEOUT(workspace().times(), kPatienceMs);
    showOps();
    QTRY_COMPARE(header(kCost), "Time");
    QVERIFY2(cell(0, kCost).endsWith('s'), qPrintable(cell(0, kCost)));
  }

  void itHoldsStillWhileTrackingAndRestsWhileHidden() {
    window().targets().choose({"tfjs-tensorflow"});
    window().targets().showPipeline("handpose");
    QTRY_VERIFY_WITH_TIMEOUT(seesHand() && workspace().times() && window().targets().subject(), kPatienceMs);
    showOps();
    QTRY_VERIFY_WITH_TIMEOUT(cell(0, 0) == "RotateWithOffset" && header(kCost) == "Time", kPatienceMs);
    QTRY_COMPARE_WITH_TIMEOUT(runningJobCount(), 0, kPatienceMs);  // a late check would fill the table anew
    const QSignalSpy resets(&table(), &QAbstractItemModel::modelReset);
    QSignalSpy changes(&table(), &QAbstractItemModel::dataChanged);
    QTRY_VERIFY_WITH_TIMEOUT(changes.count() >= 3, kPatienceMs);
    showFindings();
    QTRY_VERIFY(view().visibleRegion().isEmpty());
    changes.clear();
    const QSignalSpy times(&workspace(), &Workspace::timesChanged);
    QTRY_VERIFY_WITH_TIMEOUT(times.count() >= 2, kPatienceMs);
    QCOMPARE(changes.count() + resets.count(), 0);
  }

  void aLargeModelIsCounted() {
    QStringList ops;
    for (int i = 0; i < 25'000; ++i)
      ops << "Relu"
          << "Softsign";
    openOn(writeChain("large.json", ops), {"tfjs-wasm@3.3.0"});
    QBENCHMARK_ONCE {
      showOps();
      QTRY_COMPARE_WITH_TIMEOUT(cell(0, kFirstRuntime), QString("✗ %L1").arg(25'000), kPatienceMs);
    }
  }

  void allOfARuntimesKernelsAreSearched() {
    window().targets().choose({"tfjs-tensorflow@3.6.0"});
    emit window().targets().kernelWanted("FlipLeftRight");
    QTRY_COMPARE(table().rowCount(), 1);
    QCOMPARE(header(kFirstRuntime + 4), "tensorflow 3.6.0");
    QCOMPARE(cell(0, kFirstRuntime + 4), "✗ 3.8.0");
    QTest::keyClicks(find<QLineEdit>("opSearch"), "s");
    QVERIFY(find<QLabel>("opSummary")->text().contains("nearest: FlipLeftRight"));
    find<QLineEdit>("opSearch")->clear();
    QVERIFY(table().rowCount() > 100);
    pick("opScope", "This model's ops");
    QCOMPARE(table().rowCount(), 0);
  }
};

QTEST_MAIN(WindowOpsTest)
#include "tst_window_ops.moc"
