#include <sys/resource.h>

#include <QDirIterator>
#include <QTest>

#include "core/formats/disk_folder.hpp"
#include "tests/fuzz/parsers.hpp"
#include "tests/support/tensors.hpp"

using namespace opscope;

namespace {

int64_t peakMegabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss >> 10;
}

}  // namespace

class FindingsTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { fuzz::lowerLimits(); }

  /// A fuzzer whose seeds are all refused never gets past the first check.
  void everyParserAcceptsItsSeeds() {
    for (const fuzz::Parser& parser : fuzz::parsers()) {
      const std::vector<std::string> seeds = fuzz::seedsOf(parser.name);
      QVERIFY2(!seeds.empty(), parser.name.data());
      for (const std::string& seed : seeds) {
        const std::string error = test::errorOf([&] { parser.parse(seed); });
        QVERIFY2(error.empty(), (std::string(parser.name) + ": " + error).c_str());
      }
    }
  }

  void whatFuzzingFoundIsReadOrRefused_data() {
    QTest::addColumn<QString>("path");
    QDirIterator files(qEnvironmentVariable("OPSCOPE_SOURCE_DIR") + "/tests/data/fuzz", {"*.bin"}, QDir::Files);
    while (files.hasNext()) {
      const QFileInfo file = files.nextFileInfo();
      QTest::newRow(qPrintable(file.baseName())) << file.filePath();
    }
  }

  void whatFuzzingFoundIsReadOrRefused() {
    QFETCH(const QString, path);
    const std::string name = QFileInfo(path).baseName().section('-', 0, 0).toStdString();
    const auto parser = std::ranges::find(fuzz::parsers(), name, &fuzz::Parser::name);
    QVERIFY(parser != fuzz::parsers().end());
    const Blob input = readFile(path.toStdString());
    const int64_t before = peakMegabytes();
    QVERIFY_THROWS_NO_EXCEPTION(test::errorOf([&] { parser->parse(input.text()); }));
    QVERIFY(peakMegabytes() - before < 300);
  }
};

QTEST_GUILESS_MAIN(FindingsTest)
#include "tst_findings.moc"
