#include <QFile>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTest>

#include "core/frameworks/tensorflow/dialect.hpp"
#include "core/tensor/error.hpp"
#include "core/workbench/profiling/profile_exports.hpp"
#include "core/workbench/profiling/profile_file.hpp"
#include "core/workbench/profiling/timeline.hpp"

using namespace opscope;

namespace {

QByteArray fixture() {
  QFile file(qEnvironmentVariable("OPSCOPE_SOURCE_DIR") + "/tests/data/profiles/version1.opsprofile");
  return file.open(QFile::ReadOnly) ? file.readAll() : QByteArray();
}

Recording parsed(const QByteArray& bytes = fixture()) { return parseProfile(bytes.toStdString()); }

QString refusalOf(const QByteArray& bytes) {
  try {
    parsed(bytes);
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

QStringList columnOf(const ProfileTable& table, ProfileColumn column) {
  QStringList cells;
  for (const auto& [row, depth] : outlineOf(table))
    cells << QString(column == ProfileColumn::Name ? depth : 0, '>') + QString::fromStdString(cellText(*row, column));
  return cells;
}

}  // namespace

class ProfilingTest : public QObject {
  Q_OBJECT

 private slots:
  void theWarmUpIsKeptApart() {
    QCOMPARE(summaryText(parsed()), "p50 4.50 ms · p95 11.7 ms · 3 dropped · 3 frames · warm-up 100 ms");
    const ProfileTable table = tabulate(parsed(), Grouping::Step);
    QCOMPARE(columnOf(table, ProfileColumn::Time), QStringList({"4.00 ms", "1.33 ms", "1.33 ms"}));
    QCOMPARE(columnOf(table, ProfileColumn::WarmUp), QStringList({"29.0 ms", "50.0 ms", "20.0 ms"}));
    QCOMPARE(columnOf(table, ProfileColumn::Spread), QStringList({"3.00–5.70", "", "1.00–1.90"}));
  }

  void sharesAndRatesCountEachCall() {
    const ProfileTable table = tabulate(parsed(), Grouping::Step);
    QCOMPARE(columnOf(table, ProfileColumn::Share), QStringList({"60.0%", "20.0%", "20.0%"}));
    QCOMPARE(columnOf(table, ProfileColumn::Rate), QStringList({"2.0", "4.0", "2.0"}));
    QCOMPARE(columnOf(table, ProfileColumn::Runs), QStringList({"×1.3", "1 in 3", "×1.3"}));
  }

  void sharesMatchTimes() {
    for (const Grouping grouping : {Grouping::Step, Grouping::Op, Grouping::Scope}) {
      const ProfileTable table = tabulate(parsed(), grouping);
      const double totalMs = typicalFrame(table.recording).totalMs;
      for (const ProfileRow& row : table.rows)
        QCOMPARE(*cellNumber(row, ProfileColumn::Share), *cellNumber(row, ProfileColumn::Time) / totalMs);
    }
  }

  void groupsAddUpTheirSteps() {
    const ProfileTable kinds = tabulate(parsed(), Grouping::Op);
    QCOMPARE(columnOf(kinds, ProfileColumn::Name), QStringList({"Conv2D", "Conv2D + Relu"}));
    QCOMPARE(columnOf(kinds, ProfileColumn::Backend), QStringList({"↪ mixed", "simd"}));
    QCOMPARE(columnOf(kinds, ProfileColumn::Bytes), QStringList({"340 B", "2.0 kB"}));
    const ProfileTable scopes = tabulate(parsed(), Grouping::Scope);
    QCOMPARE(columnOf(scopes, ProfileColumn::Name), QStringList({"mark/net", ">b", ">a", "find"}));
    QCOMPARE(columnOf(scopes, ProfileColumn::Time), QStringList({"5.33 ms", "4.00 ms", "1.33 ms", "1.33 ms"}));
    QCOMPARE(outlineOf(scopes).front().row->slowestStep, 2);
  }

  void aLoopIsNotNamedByAllItsNodes() {
    const RecordedStep loop{.info = {.kernel = "While", .backend = "runtime"}, .ops = {"Less", "Add"}};
    QCOMPARE(loop.label(), "While");
  }

  void stepsAreComparedByTheirNodes() {
    const Recording before = parsed(fixture().replace("1, 3]", "1, 6]").replace("a/conv", "a/other"));
    const ProfileTable table = tabulate(parsed(), Grouping::Step, before);
    QCOMPARE(columnOf(table, ProfileColumn::Change), QStringList({"-4.00 (-50%)", "+0.000 (+0%)", "new", "gone"}));
    QCOMPARE(columnOf(tabulate(parsed(), Grouping::Scope, before), ProfileColumn::Before).front(), "9.33 ms");
  }

  void theRecorderKeepsTheNewestFramesAndEachFirstRun() {
    const Document document{.graph = std::make_shared<Graph>(Graph{.dialect = &tensorflowDialect()})};
    TimeRecorder recorder(document, {{.kernel = "a"}, {.kernel = "b"}}, {}, 2);
    for (const double ms : {1, 2, 3, 4, 5, 6}) recorder.add({ms, {1, ms < 3 ? -1.0 : 1.0}});
    QStringList kept;
    for (const auto& frame : recorder.recording().frames)
      kept << QString::number(frame->totalMs) + (frame->isWarmUp ? "w" : "");
    QCOMPARE(kept, QStringList({"1w", "3w", "5", "6"}));
  }

  void savingLosesNothing() {
    QCOMPARE(QJsonDocument::fromJson(QByteArray::fromStdString(encodeProfile(parsed()))),
             QJsonDocument::fromJson(fixture()));
  }

  void badFilesAreRefused_data() {
    QTest::addColumn<QByteArray>("bytes");
    QTest::addColumn<QString>("words");
    QTest::newRow("empty") << QByteArray() << "empty";
    QTest::newRow("newer") << fixture().replace("\"version\": 1", "\"version\": 2") << "Update opscope";
    QTest::newRow("cut") << fixture().left(300) << "cut short";
    QTest::newRow("other") << QByteArray(R"({"format": "graph-model"})") << "not an opscope profile";
    QTest::newRow("nested") << QByteArray(100'000, '[') + QByteArray(100'000, ']') << "not an opscope profile";
    QTest::newRow("trace") << QByteArray::fromStdString(chromeTraceOf(parsed())) << "Perfetto";
    QTest::newRow("short frame") << fixture().replace("[4, 2, 6]", "[4, 2]") << "2 times for 3 steps";
    QTest::newRow("short counts") << fixture().replace("[1, 2]", "[1]") << "1 counts for 2 stages";
    QTest::newRow("negative") << fixture().replace("12.5", "-1") << "'ms'";
    QTest::newRow("stage") << fixture().replace("\"stage\": 0", "\"stage\": 2") << "'stage'";
    QTest::newRow("depth") << fixture().replace("\"stage\": 0", R"("stage": 0, "depth": 1)") << "'depth'";
    QTest::newRow("turns") << fixture().replace("[4, 2, 6]", R"([4, 2, 6], "step_turns": [1])")
                           << "1 turns for 3 steps";
    QTest::newRow("missing") << fixture().replace("\"kernel\"", "\"k\"") << "'kernel' is missing";
    QTest::newRow("ops") << fixture().replace("[\"mark/net/a/conv\"]", "[]") << "more ops than nodes";
    QTest::newRow("no frames") << fixture().left(fixture().indexOf("{\"ms\"")) + "]}"
                               << "no frames";
  }
  void badFilesAreRefused() {
    QFETCH(const QByteArray, bytes);
    QFETCH(const QString, words);
    QVERIFY2(refusalOf(bytes).contains(words), qPrintable(refusalOf(bytes)));
  }

  void csvHoldsNoFormula() {
    const Recording odd =
        parsed(fixture().replace("mark/net/b/conv", R"( =1+1;@x,\"\n\t\u202e)").replace("conv 1x1", "-2"));
    const QStringList lines = QString::fromStdString(csvOf(tabulate(odd, Grouping::Step))).split("\r\n");
    QCOMPARE(lines.size(), 5);
    QCOMPARE(lines[1].section("\"conv by", 0, 0), "\"Conv2D\",\" '=1+1;'@x,\"\"\\x0a\\x09\\u202e\",");
    QVERIFY(lines[3].contains("\"'-2\",\"simd\",1,3,1.000000,"));
  }

  void theTraceNestsStepsInStagesInFrames() {
    const QJsonDocument trace = QJsonDocument::fromJson(QByteArray::fromStdString(chromeTraceOf(parsed())));
    QStringList slices;
    for (const auto& item : trace["traceEvents"].toArray()) {
      const QJsonObject event = item.toObject();
      if (event["ph"] != "X") continue;
      slices << QString("%1 %2+%3").arg(event["name"].toString()).arg(event["ts"].toInt()).arg(event["dur"].toInt());
    }
    QCOMPARE(slices.front(), "warm-up 0+100000");
    QCOMPARE(slices.mid(10, 6), QStringList({"frame 104500+12500", "find 104500+4000", "Conv2D + Relu 104500+4000",
                                             "mark ×2 108500+8000", "Conv2D 108500+2000", "Conv2D 110500+6000"}));
  }
};

QTEST_GUILESS_MAIN(ProfilingTest)
#include "tst_profiling.moc"
