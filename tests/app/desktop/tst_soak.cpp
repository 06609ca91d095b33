// The window under ill use. OPSCOPE_SOAK_FRAMES lengthens the soak, and OPSCOPE_SOAK_SEED varies it.
#include <malloc.h>

#include <QDirIterator>
#include <QThread>
#include <array>
#include <random>

#include "core/resources/data_paths.hpp"
#include "core/workbench/engine/runtimes.hpp"
#include "tests/app/desktop/window_fixture.hpp"
#include "tests/core/capture/fake_camera.hpp"
#include "tests/support/full_disk.hpp"
#include "widgets/state/settings.hpp"

using namespace opscope;

namespace {

constexpr std::array kOutsideRuntimes{"tfjs-wasm@4.22.0", "ort-cpu@1.31.1", "litert-wasm@2.5.3"};

QByteArray contentOf(const QString& path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

QByteArray childProcesses() {
  QByteArray children;
  for (QDirIterator threads("/proc/self/task", QDir::Dirs | QDir::NoDotAndDotDot); threads.hasNext();)
    children += contentOf(threads.next() + "/children");
  return children;
}

double megabytesInUse() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / 1e6;
}

}  // namespace

class SoakTest : public WindowFixture {
  Q_OBJECT

  LiveController& live() const { return window().live(); }
  template <typename T>
  T oneOf(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  /// Up to `count` frames, as time allows. Getting none at all is a hang.
  void watch(int count) {
    const int first = frames_;
    QTRY_VERIFY_WITH_TIMEOUT(frames_ > first || live().hasFailed(), kPatienceMs);
    std::ignore = QTest::qWaitFor([&] { return frames_ >= first + count || live().hasFailed(); }, 1500);
  }

  void switchBackend() {
    const std::string backend = oneOf({true, true, false})
                                    ? oneOf({"auto", "simd", "simd", "eigen", "opencv", "reference"})
                                    : kOutsideRuntimes.at(random_() % kOutsideRuntimes.size());
    live().change([&](LiveSettings& settings) {
      settings.run = {.backend = backend, .threads = oneOf({0, 1, 2}), .fuse = oneOf({true, true, false})};
    });
  }
  void switchPipeline() {
    live().change([&](LiveSettings& settings) {
      settings.pipeline = oneOf({"mediapipe-full", "mediapipe-lite", "handpose"});
      settings.run.backend = "auto";
    });
  }
  void switchSource() {
    live().change([&](LiveSettings& settings) {
      settings.source.source =
          oneOf<std::string>({"demo", "/dev/video0", dataPath("demo"), dataPath("demo/nocurl.jpg")});
      settings.source.rotation = oneOf({0, 0, 90, 180});
    });
  }
  void visitAModel() {
    const auto before = workspace().document();
    const char* name = oneOf({"hand_landmark_lite.tflite", "palm_detection_full.tflite", "nanodet.json"});
    window().start(live().settings(), QString::fromStdString(dataPath("models/") + name));
    QTRY_VERIFY_WITH_TIMEOUT(workspace().showsFile() && workspace().document() != before, kPatienceMs);
    click(oneOf({"Run", "Profile"}));
    // It is left at once, while its graph is new, or when it has answered.
    if (oneOf({true, true, false})) QTRY_VERIFY(find<GraphCanvas>()->scene());
    if (oneOf({true, false, false})) QTRY_VERIFY_WITH_TIMEOUT(!window().model().isRunning(), kPatienceMs);
    live().resume();
  }
  void unplugTheCamera() {
    live().change([](LiveSettings& settings) { settings.source.source = "/dev/video0"; });
    watch(3);
    fakeCamera.openError = ENOENT;
    fakeCamera.framesUntilUnplugged = 0;
    QTRY_VERIFY_WITH_TIMEOUT(live().hasFailed() && notices().contains("camera"), kPatienceMs);
    fakeCamera.plugIn();
    live().resume();
  }
  void switchView() { window().views().choose(oneOf({View::Live, View::Graph, View::Profile, View::Ship})); }
  void restart() {
    const LiveSettings settings = live().settings();
    closeWindow();
    QTRY_COMPARE_WITH_TIMEOUT(childProcesses(), QByteArray(), kPatienceMs);
    reopenWindow();
    startCounting(settings);
    ++restarts_;
  }
  void startCounting(const LiveSettings& settings) {
    connect(&live(), &LiveController::frameArrived, this, [this] { ++frames_; });
    window().start(settings);
    watch(1);
  }
  void pauseBriefly() {
    live().pause();
    if (oneOf({true, false})) QCoreApplication::processEvents();
    live().resume();
  }

  void soakUntil(int frames) {
    while (frames_ < frames && !QTest::currentTestFailed()) {
      (this->*oneOf({&SoakTest::switchBackend, &SoakTest::switchBackend, &SoakTest::switchPipeline,
                     &SoakTest::switchSource, &SoakTest::visitAModel, &SoakTest::unplugTheCamera,
                     &SoakTest::pauseBriefly, &SoakTest::switchView, &SoakTest::switchView, &SoakTest::restart}))();
      ++changes_;
      // At times the next change comes while this one is still being made.
      if (oneOf({true, true, false})) watch(oneOf({1, 10, 45}));
      QVERIFY2(!live().hasFailed(), qPrintable(notices()));
    }
  }
  /// Memory is compared in one and the same state.
  double settledMegabytes() {
    window().views().choose(View::Live);
    live().change([](LiveSettings& settings) { settings = {}; });
    const auto isSettled = [&] { return live().frame()->backend == "simd" && seesHand(); };
    if (!QTest::qWaitFor(isSettled, kPatienceMs)) QTest::qFail("Tracking did not settle", __FILE__, __LINE__);
    watch(45);
    return megabytesInUse();
  }

  std::mt19937 random_{static_cast<uint32_t>(qEnvironmentVariableIntValue("OPSCOPE_SOAK_SEED"))};
  int frames_ = 0;
  int changes_ = 0;
  int restarts_ = 0;

 private slots:
  void init() { openWindow(); }
  void cleanup() { closeWindow(); }

  void survivesRandomChanges() {
    qputenv("XDG_DATA_HOME", userCachePath("test-data").c_str());
    for (const char* runtime : kOutsideRuntimes) installRuntime(runtime);
    fakeCamera.msPerFrame = 30;
    const int frames = std::max(qEnvironmentVariableIntValue("OPSCOPE_SOAK_FRAMES"), 300);
    startCounting({});
    visitAModel();
    soakUntil(frames / 5);
    const double early = settledMegabytes();
    soakUntil(frames);
    const double late = settledMegabytes();
    qInfo("%d frames, %d changes, %d restarts; the heap went from %.1f MB to %.1f MB", frames_, changes_, restarts_,
          early, late);
    QVERIFY(late - early < 20);
    closeWindow();
    QTRY_COMPARE(childProcesses(), QByteArray());
  }

  void aProblemWithAnEarlierSourceIsNotShown() {
    window().start({.source = {.source = "no such film.mp4"}});
    // No event is handled meanwhile, so the problem is still on its way when the source changes.
    for (const QDeadlineTimer limit(kPatienceMs); !live().hasSourceFailed() && !limit.hasExpired();)
      QThread::yieldCurrentThread();
    QVERIFY(live().hasSourceFailed() && !live().hasFailed());
    live().change([](LiveSettings& settings) { settings.source.source = "demo"; });
    QTRY_VERIFY_WITH_TIMEOUT(seesHand(), kPatienceMs);
    QVERIFY2(!live().hasFailed(), qPrintable(notices()));
  }

  void aFullDiskLeavesTheSettingsAsTheyWere() {
    trigger("Dark");
    const QString path = QSettings().fileName();
    const QByteArray before = contentOf(path);
    {
      const test::FullDisk full;
      trigger("Light");
    }
    QCOMPARE(contentOf(path), before);
    QTRY_VERIFY(notices().contains("cannot be saved") && notices().contains("disk space"));
    QCOMPARE(remembered<QString>("view/theme"), "Light");
  }

  void damagedSettingsAreKeptAndTheRestIsRead() {
    closeWindow();
    const QString path = QSettings().fileName();
    const QByteArray damaged("[v1]\nview\\theme=Dark\n\x01\xff rubbish\nwindow\\docks=@ByteArray(\\0\\0\\0\\xff)\n[v");
    QVERIFY(QDir().mkpath(QFileInfo(path).path()));
    writeFileAtomically(path.toStdString(), damaged.toStdString());
    reopenWindow();
    QTRY_VERIFY(notices().contains(path + ".damaged"));
    QCOMPARE(contentOf(path + ".damaged"), damaged);
    QCOMPARE(remembered<QString>("view/theme"), "Dark");
    reopenWindow();
    QCoreApplication::processEvents();
    QCOMPARE(notices(), QString());
  }
};

QTEST_MAIN(SoakTest)
#include "tst_soak.moc"
