#include <QStringEncoder>
#include <QTest>

#include "core/tensor/error.hpp"
#include "core/workbench/picture/labels.hpp"

using namespace opscope;

namespace {

Labels labelsIn(const QByteArray& bytes) { return parseLabels({std::as_bytes(std::span(bytes.data(), bytes.size()))}); }

QString namesFor(const QByteArray& bytes, int classCount) {
  const Labels labels = labelsIn(bytes);
  QStringList names;
  for (int i = 0; i < classCount; ++i) names << QString::fromStdString(labels.nameOf(i, labels.offsetFor(classCount)));
  return names.join('|');
}

}  // namespace

class LabelsTest : public QObject {
  Q_OBJECT

 private slots:
  void readsFilesAsPeopleSaveThem_data() {
    QTest::addColumn<QByteArray>("bytes");
    const auto row = [](const char* name, const QByteArray& bytes) { QTest::newRow(name) << bytes; };
    row("lines", "cat\nsea lion\n");
    row("Windows",
        "\xef\xbb\xbf"
        "cat\r\nsea lion \r\n\r\n");
    row("UTF-16", QStringEncoder(QStringEncoder::Utf16LE, QStringEncoder::Flag::WriteBom)(u"cat\r\nsea lion"));
    row("numbered", "0 cat\n1  sea lion");
    row("numbered from 1", "1: cat\n2: sea lion");
    row("a spreadsheet", "index,name\r\n0,cat\r\n1,\"sea lion\"\r\n");
    row("synsets", "n02123045 cat\nn02077923 sea lion");
    row("Python", "{0: 'cat',\n 1: 'sea lion'}");
    row("a JSON list", "\xef\xbb\xbf[\"cat\", \"sea lion\"]");
    row("a JSON map", R"({"1": "sea lion", "0": "cat"})");
    row("Keras", R"({"0": ["n02123045", "cat"], "1": ["n02077923", "sea lion"]})");
    row("names to numbers", R"({"sea lion": 1, "cat": 0})");
    row("a configuration", R"({"size": 224, "id2label": {"0": "cat", "1": "sea lion"}})");
    row("a label map",
        "item {\n name: '/m/1'\n id: 1\n display_name: \"cat\"\n}\nitem {\n id: 2\n name: 'sea lion'\n}");
    row("with a background", "background\ncat\nsea lion");
  }
  void readsFilesAsPeopleSaveThem() {
    QFETCH(QByteArray, bytes);
    QCOMPARE(namesFor(bytes, 2), "cat|sea lion");
    QCOMPARE(namesFor(bytes, 3), "background|cat|sea lion");
  }

  void keepsNamesThatStartWithNumbersAndEmptyPlaces() {
    QCOMPARE(namesFor("5 euros\n10 euros", 2), "5 euros|10 euros");
    QCOMPARE(namesFor("0\n1\n2", 3), "0|1|2");
    QCOMPARE(namesFor("cat\n\ndog", 3), "cat||dog");
  }

  void refusesWhatHoldsNoLabels() {
    for (const QByteArray& bytes :
         QByteArrayList{"", " \n", R"(["cat", )", R"({"a": "b"})", "[[[1]]]", {"\x89PNG\0\0\0\1", 8}})
      QVERIFY_THROWS_EXCEPTION(Error, labelsIn(bytes));
  }
};

QTEST_GUILESS_MAIN(LabelsTest)
#include "tst_labels.moc"
