#include <QDir>
#include <QTemporaryDir>
#include <QTest>
#include <csignal>

#include "core/capture/frame_source.hpp"
#include "core/resources/data_paths.hpp"
#include "tests/app/cli/program.hpp"

using namespace opscope;
using namespace opscope::test;

namespace {

QString dataFile(const char* name) { return QString::fromStdString(dataPath(name)); }

int framesOf(const QString& video) {
  const std::unique_ptr<FrameSource> source = openSource({video.toStdString()}, {});
  int frames = 0;
  while (source->next({})) ++frames;
  return frames;
}

/// The pixels that differ by more than compression would make them.
int changedPixels(const Tensor& before, const Tensor& after) {
  int changed = 0;
  for (int64_t i = 0; i < before.size(); i += 3)
    changed += std::abs(before.data<uint8_t>()[i] - after.data<uint8_t>()[i]) > 60 ? 1 : 0;
  return changed;
}

}  // namespace

class DrawnOutputsTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;
  const QString photo_ = dataFile("demo/nocurl.jpg");
  const QStringList landmarks_{"run", dataFile("models/hand_landmark_lite.tflite"), "--input", "input_1=" + photo_};

 private slots:
  void runDrawsItsGuessOnThePhoto() {
    const QString png = folder_.filePath("hand.png");
    const Finished run = cli(landmarks_ + QStringList{"--draw", png});
    QVERIFY2(run.status == 0 && run.out.contains("Guessed keypoints") && run.out.contains("21 points"),
             qPrintable(run.out + run.err));
    const Tensor before = readImage(photo_.toStdString());
    const Tensor after = readImage(png.toStdString());
    QCOMPARE(after.shape(), before.shape());
    QCOMPARE_GT(changedPixels(before, after), 500);
    QCOMPARE_LT(changedPixels(before, after), before.size() / 30);
  }

  void runSaysWhyItCannotDraw() {
    const QString png = folder_.filePath("none.png");
    const QStringList draw{"--draw", png};
    const QStringList palm{"run", dataFile("models/palm_detection_lite.tflite")};
    for (const auto& [arguments, words] : std::vector<std::pair<QStringList, QString>>{
             {landmarks_, "--out is required"},
             {landmarks_ + QStringList{"--out", png, "--as", "mask"}, "Add --draw"},
             {landmarks_ + draw + QStringList{"--as", "mask"}, "cannot be drawn as mask"},
             {landmarks_ + draw + QStringList{"--labels", photo_}, "is not text"},
             {landmarks_ + QStringList{"--draw", photo_}, "would be overwritten"},
             {landmarks_ + QStringList{"--draw", png + ".jpg"}, "writes a PNG"},
             {palm + draw, "--input input_1=photo.jpg"},
             {palm + draw + QStringList{"--input", "input_1=" + photo_}, "anchors"}}) {
      const Finished run = cli(arguments);
      QVERIFY2(run.status == 2 && run.err.contains(words), qPrintable(words + ": " + run.err));
      QVERIFY(!QFile::exists(png));
    }
  }

  void handsRecordsEveryFrameWithItsSkeleton() {
    const QString video = folder_.filePath("demo.mp4");
    QCOMPARE(cli({"hands", "demo", "--frames", "7", "--record", video}).status, 0);
    QCOMPARE(framesOf(video), 7);
    const Frame first = openSource({video.toStdString()}, {})->next({}).value();
    QCOMPARE(first.length, 7);
    const int changed = changedPixels(openSource({}, dataPath("demo"))->next({})->pixels, first.pixels);
    QVERIFY2(changed > 500 && changed < 20'000, qPrintable(QString::number(changed)));

    const Finished folder = cli({"hands", dataFile("demo"), "--json", "--record", folder_.filePath("photos.mkv")});
    QVERIFY2(folder.out.contains(R"("file":"nocurl.jpg")"), qPrintable(folder.err));
    QCOMPARE(framesOf(folder_.filePath("photos.mkv")), 3);
  }

  void anInterruptEndsTheRecordingWhole() {
    const QString video = folder_.filePath("endless.mp4");
    QProcess process;
    process.start(QCoreApplication::applicationDirPath() + "/../bin/opscope-cli", {"hands", "demo", "--record", video});
    QVERIFY(process.waitForReadyRead(90'000));
    kill(static_cast<pid_t>(process.processId()), SIGINT);
    QVERIFY(process.waitForFinished(90'000));
    QCOMPARE(process.exitCode(), 0);
    QCOMPARE(framesOf(video), process.readAllStandardOutput().count('\n'));
  }

  void aRecordingThatFailsLeavesNothing() {
    const QTemporaryDir empty;
    for (const auto& [source, name, words] : {std::tuple{"demo", "a.gif", ".mp4"},
                                              {"demo", "no/a.mp4", "cannot write"},
                                              {"missing.mp4", "a.mp4", "missing.mp4"}}) {
      const Finished run = cli({"hands", source, "--frames", "1", "--record", empty.filePath(name)});
      QVERIFY2(run.status == 2 && run.err.contains(words), qPrintable(run.err));
      QVERIFY(QDir(empty.path()).isEmpty());
    }
  }
};

QTEST_GUILESS_MAIN(DrawnOutputsTest)
#include "tst_drawn_outputs.moc"
