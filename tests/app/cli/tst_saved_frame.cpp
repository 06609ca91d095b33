#include <QDir>
#include <QTemporaryDir>
#include <QTest>

#include "core/resources/data_paths.hpp"
#include "core/workbench/tracking/replay.hpp"
#include "tests/app/cli/program.hpp"
#include "tests/support/tensors.hpp"

using namespace opscope;
using namespace opscope::test;

namespace {

QByteArray contentOf(const QString& path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

QString fixture() { return qEnvironmentVariable("OPSCOPE_SOURCE_DIR") + "/tests/data/frames/version1.opframe"; }

QJsonArray lastHands(const Finished& run) {
  return QJsonDocument::fromJson(run.out.trimmed().section('\n', -1).toUtf8())["hands"].toArray();
}

}  // namespace

class SavedFrameTest : public QObject {
  Q_OBJECT

  QString write(const QString& name, const QByteArray& bytes) const {
    QFile file(folder_.filePath(name));
    if (file.open(QIODevice::WriteOnly)) file.write(bytes);
    return file.fileName();
  }
  QString edited(const char* from, const char* to) const {
    return write("edited.opframe", contentOf(fixture()).replace(from, to));
  }

  QTemporaryDir folder_;

 private slots:
  void givesTheSameCropsAndHands_data() {
    QTest::addColumn<QStringList>("options");
    QTest::newRow("mediapipe") << QStringList{"--pipeline", "mediapipe-lite", "--flip", "--max-hands", "1"};
    QTest::newRow("handpose") << QStringList{"--pipeline", "handpose"};
  }
  void givesTheSameCropsAndHands() {
    QFETCH(QStringList, options);
    const QString frame = folder_.filePath("frame.opframe");
    const QString before = folder_.filePath("before.npz");
    const QString after = folder_.filePath("after.npz");
    const Finished first = cli(
        QStringList{"hands", "demo", "--frames", "5", "--json", "--save-frame", frame, "--crops", before} + options);
    QCOMPARE(lastHands(first).size(), 1);
    QCOMPARE(readSavedFrame(frame.toStdString()).state.regions.size(), 1U);
    QCOMPARE(readSavedFrame(frame.toStdString()).state.handednessVotes.size(), options.contains("handpose") ? 0U : 1U);
    const Finished again = cli({"hands", frame, "--json", "--crops", after});
    QVERIFY2(again.status == 0 && again.err.contains("Reproduced exactly"), qPrintable(again.err));
    QCOMPARE(again.json()["frame"], 4);
    QCOMPARE(lastHands(again), lastHands(first));
    QVERIFY(contentOf(before).contains("landmarks_1.npy") && contentOf(before) == contentOf(after));

    const Finished other = cli({"hands", frame, "--pipeline", "mediapipe-full"});
    QVERIFY2(other.status == 1 && other.err.contains("weights are not") && other.err.contains("Not reproduced"),
             qPrintable(other.err));
    const Finished stricter =
        cli({"hands", write("strict.opframe", contentOf(frame)
                                                  .replace("\"presence\":0.5", "\"presence\":1.0")
                                                  .replace("\"presence\":0.8", "\"presence\":1.0"))});
    QVERIFY2(stricter.err.contains("saved thresholds"), qPrintable(stricter.err));
  }

  void opensVersion1() {
    const SavedFrame saved = readSavedFrame(fixture().toStdString());
    QCOMPARE(saved.frame.pixels.shape(), (Shape{1, 24, 32, 3}));
    QCOMPARE(saved.pipeline, "mediapipe-lite");
    QCOMPARE(saved.state.regions.at(0).side, 20.0);
    QCOMPARE(saved.state.framesUntilSearch, 3);
    const Finished run = cli({"hands", fixture()});
    QVERIFY2(run.status == 0 && run.err.contains("1 hand crop and 0 hands"), qPrintable(run.err));
  }

  void refusesWhatIsDamagedOrNewer_data() {
    QTest::addColumn<QByteArray>("bytes");
    QTest::addColumn<QString>("words");
    const QByteArray good = contentOf(fixture());
    const auto with = [&](const char* from, const char* to) { return QByteArray(good).replace(from, to); };
    QTest::newRow("newer") << with("opscope frame 1", "opscope frame 2") << "Update opscope";
    QTest::newRow("empty") << QByteArray() << "does not start with";
    QTest::newRow("cut short") << good.chopped(1) << "should have 2304";
    QTest::newRow("a pixel changed") << good.chopped(1) + static_cast<char>(~good.back()) << "checksum";
    QTest::newRow("huge") << with("\"width\":32", "\"width\":2000000000") << "frame.width";
    QTest::newRow("a key missing") << with("\"tracking\"", "\"trucking\"") << "\"tracking\" is missing";
    QTest::newRow("a path") << with("mediapipe-lite", "../mine.json") << "without a folder";
    QTest::newRow("another pipeline") << with("mediapipe-lite", "mine.json") << "Put that file beside it";
  }
  void refusesWhatIsDamagedOrNewer() {
    QFETCH(QByteArray, bytes);
    QFETCH(QString, words);
    const Finished run = cli({"hands", write("bad.opframe", bytes)});
    QVERIFY2(run.status == 2 && run.err.contains(words) && run.err.contains("bad.opframe"), qPrintable(run.err));
  }

  void everyTruncationIsRefused() {
    const std::string bytes = contentOf(fixture()).toStdString();
    for (size_t size = 0; size < bytes.size(); size += 7)
      OPSCOPE_VERIFY_ERROR(decodeSavedFrame(bytes.substr(0, size)), "damaged");
  }

  void aFileCannotChooseTensorFlowJs() {
    const Replay replay =
        openReplay(edited("\"backend\":\"auto\"", "\"backend\":\"tfjs-wasm@./project\"").toStdString(), {});
    QCOMPARE(replay.settings.run.backend, "auto");
    QVERIFY(replay.notes.at(0).find("only when you choose it") != std::string::npos);
  }

  void anOwnPipelineTravelsBesideTheFrame() {
    const QString pipeline =
        write("own.json", contentOf(QString::fromStdString(dataPath("pipelines/mediapipe-lite.json"))));
    const QString frame = folder_.filePath("own.opframe");
    QCOMPARE(cli({"hands", fixture(), "--pipeline", pipeline, "--save-frame", frame}).status, 0);
    QVERIFY(!contentOf(frame).contains(folder_.path().toUtf8()));
    QCOMPARE(openReplay(frame.toStdString(), {}).pipelineName, pipeline.toStdString());
  }

  void savingNeedsALastFrameAndAnotherName() {
    const QString frame = write("kept.opframe", contentOf(fixture()));
    QVERIFY(cli({"hands", "demo", "--save-frame", frame}).err.contains("--frames"));
    QVERIFY(cli({"hands", frame, "--crops", frame}).err.contains("overwritten"));
    QCOMPARE(contentOf(frame), contentOf(fixture()));
  }
};

QTEST_GUILESS_MAIN(SavedFrameTest)
#include "tst_saved_frame.moc"
