#include <QTreeWidget>

#include "core/resources/data_paths.hpp"
#include "tests/app/desktop/ship_fixture.hpp"

using namespace opscope;

class WindowShippingTest : public ShipFixture {
  Q_OBJECT

  QTreeWidget& table() const { return *find<QTreeWidget>("runtimes"); }
  QTreeWidgetItem* rowOf(const QString& target) const {
    return table().findItems(target, Qt::MatchStartsWith).value(0);
  }
  QString lineOf(const QString& target) const {
    QStringList cells;
    for (int column = 0; rowOf(target) != nullptr && column < table().columnCount(); ++column)
      cells << rowOf(target)->text(column);
    return cells.join('|');
  }
  void pressIn(const QString& target, const char* name) const {
    table().scrollToItem(rowOf(target));
    QTest::mouseClick(table().itemWidget(rowOf(target), table().columnCount() - 1)->findChild<QPushButton*>(name),
                      Qt::LeftButton);
  }
  void waitForTable() const {
    QTRY_VERIFY_WITH_TIMEOUT(find<QLabel>("recommendation")->text().startsWith("Use "), kPatienceMs);
  }

 private slots:
  void init() {
    qputenv("XDG_DATA_HOME", userCachePath("test-data").c_str());
    openWindow();
    openOn(writeChain("model.json", {"Softsign"}), {"tfjs-wasm@3.3.0"});
    waitForTable();
  }
  void cleanup() { closeWindow(); }

  void theRowsFollowTheChosenReleaseAndLeadToTheFindings() {
    QVERIFY2(lineOf("tfjs-wasm@3.3.0").contains("runs (predicted)|repaired"), qPrintable(lineOf("tfjs-wasm")));
    QVERIFY(lineOf("ort-cpu").contains("converted"));
    table().scrollToItem(rowOf("ort-cpu"));
    QTest::mouseClick(table().viewport(), Qt::LeftButton, {},
                      table().visualItemRect(rowOf("ort-cpu")).topLeft() + QPoint(9, 9));
    QTRY_VERIFY2(text("findings").contains("About ort-cpu"), qPrintable(text("findings")));
    window().views().choose(View::Graph);
    QVERIFY(!table().isVisible());
  }

  void aRowIsMeasuredAndExported() {
    pressIn("ort-cpu", "measureRow");
    QTRY_VERIFY2_WITH_TIMEOUT(lineOf("ort-cpu").contains(" ms"), qPrintable(lineOf("ort-cpu") + notices()),
                              kPatienceMs);
    QVERIFY(lineOf("ort-cpu").contains("runs (seen)"));
    pressIn("ort-cpu", "exportRow");
    answerFileDialog(makeFolder("out"));
    QTRY_VERIFY_WITH_TIMEOUT(notices().contains("Exported"), kPatienceMs);
    QVERIFY(QFile::exists(pathOf("out/model.onnx")) && QFile::exists(pathOf("out/run.mjs")));
  }
};

QTEST_MAIN(WindowShippingTest)
#include "tst_window_shipping.moc"
