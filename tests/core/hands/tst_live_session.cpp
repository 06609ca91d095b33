#include <QSemaphore>
#include <QTemporaryDir>
#include <QTest>
#include <atomic>
#include <mutex>

#include "core/workbench/tracking/live_session.hpp"
#include "tests/core/hands/scenes.hpp"

using namespace opscope;
using namespace opscope::test;

namespace {

constexpr int kPatienceMs = 120'000;

LiveSettings showing(std::string source) {
  return {.pipeline = "mediapipe-lite",
          .source = {.source = std::move(source), .playback = true},
          .run = {.backend = "simd", .threads = 1}};
}

/// Keeps the last of everything that a session reports.
class Watcher {
 public:
  struct Seen {
    std::shared_ptr<const Document> document;
    std::shared_ptr<const LiveFrame> frame;
    std::optional<LiveProblem> problem;
    int frames = 0;
  };

  LiveListener listener() {
    return {[this](auto document) { locked([&] { seen_.document = std::move(document); }); },
            [this](auto frame) {
              locked([&] {
                seen_.frame = std::move(frame);
                ++seen_.frames;
              });
              if (holdsFrames) release.acquire();
            },
            [this](LiveProblem problem) { locked([&] { seen_.problem = std::move(problem); }); }};
  }

  Seen seen() {
    const std::lock_guard lock(mutex_);
    return seen_;
  }
  bool await(const std::function<bool(const Seen&)>& condition) {
    return QTest::qWaitFor([&] { return condition(seen()); }, kPatienceMs);
  }
  bool awaitFrame(const std::function<bool(const LiveFrame&)>& condition) {
    return await([&](const Seen& now) { return now.frame && condition(*now.frame); });
  }
  bool awaitHand() {
    return awaitFrame([](const LiveFrame& frame) { return !frame.hands.empty(); });
  }
  bool awaitProblem() {
    return await([](const Seen& now) { return now.problem.has_value(); });
  }

  /// Keeps the tracking thread busy after each frame, as a slow backend would.
  std::atomic<bool> holdsFrames = false;
  QSemaphore release;

 private:
  void locked(const std::function<void()>& change) {
    const std::lock_guard lock(mutex_);
    change();
  }

  std::mutex mutex_;
  Seen seen_;
};

}  // namespace

class TestLiveSession : public QObject {
  Q_OBJECT

 private slots:
  void timesEachStepOnTheDocumentsNodes() {
    Watcher watcher;
    LiveSession session(watcher.listener());
    session.apply(showing("demo"));
    QVERIFY(watcher.awaitHand());
    const auto frame = watcher.seen().frame;
    QCOMPARE(frame->document, watcher.seen().document);
    QCOMPARE(frame->stepMs.size(), frame->steps->size());
    QCOMPARE(frame->stages.size(), frame->document->sections.size());
    QVERIFY(frame->stages.front().ms == 0 && frame->stages.back().ms > 0 && frame->stepMs.back() >= 0);
    QVERIFY(frame->document->graph->node(frame->steps->back().nodes.at(0)).name.starts_with("landmarks/"));
    QVERIFY(watcher.awaitFrame([](const LiveFrame& next) { return !next.hands.empty() && next.stepMs.front() < 0; }));
    QCOMPARE(watcher.seen().frame->steps, frame->steps);
  }

  void dropsFramesRatherThanLag() {
    Watcher watcher;
    watcher.holdsFrames = true;
    LiveSession session(watcher.listener());
    session.apply(showing("demo"));
    // Each frame is held until the next poll, a tenth of a second later.
    const bool dropped = watcher.await([&](const Watcher::Seen& now) {
      QTest::qWait(100);
      if (watcher.release.available() == 0) watcher.release.release();
      return now.frame && now.frame->frame.index >= now.frames + 10;
    });
    watcher.holdsFrames = false;
    watcher.release.release();
    QVERIFY(dropped);
    QCOMPARE_GE(watcher.seen().frame->droppedFrames, 10);
  }

  void switchesBackendAndPipelineWhileFramesFlow() {
    Watcher watcher;
    LiveSession session(watcher.listener());
    LiveSettings settings = showing(kOpenHand);
    session.apply(settings);
    QVERIFY(watcher.awaitHand());
    const auto first = watcher.seen().frame;
    for (const std::string backend : {"opencv", "eigen"}) {
      settings.run.backend = backend;
      session.apply(settings);
      QVERIFY(watcher.awaitFrame([&](const LiveFrame& frame) { return frame.backend == backend; }));
      const auto frame = watcher.seen().frame;
      QCOMPARE(frame->document, first->document);
      QCOMPARE_GT(frame->frame.index, first->frame.index);
      QVERIFY(std::ranges::count(*frame->steps, backend, &StepInfo::backend) > 50);
      QCOMPARE(frame->hands.size(), 1U);
      QCOMPARE_LT(fingertipError(frame->hands[0]), kOnTheFinger);
    }
    settings.pipeline = "mediapipe-full";
    session.apply(settings);
    QVERIFY(watcher.awaitFrame([&](const LiveFrame& frame) { return frame.document != first->document; }));
  }

  void retriesASourceThatFailed() {
    const QTemporaryDir folder;
    Watcher watcher;
    LiveSession session(watcher.listener());
    session.apply(showing(folder.filePath("late.jpg").toStdString()));
    QVERIFY(watcher.await([](const Watcher::Seen& now) { return now.problem && now.document; }));
    QCOMPARE(watcher.seen().problem->origin, LiveProblem::Origin::Source);
    QVERIFY(watcher.seen().problem->message.find("late.jpg") != std::string::npos);
    QVERIFY(QFile::copy(kOpenHand, folder.filePath("late.jpg")));
    session.retry();
    QVERIFY(watcher.awaitHand());
  }

  void blamesTheNodesThatABackendLacks() {
    Watcher watcher;
    LiveSession session(watcher.listener());
    LiveSettings settings = showing(kOpenHand);
    settings.run = {.backend = "eigen", .fallback = false};
    session.apply(settings);
    QVERIFY(watcher.awaitProblem());
    const Watcher::Seen seen = watcher.seen();
    QCOMPARE(seen.problem->origin, LiveProblem::Origin::Pipeline);
    QVERIFY(std::ranges::any_of(seen.problem->nodes,
                                [&](NodeId id) { return seen.document->graph->node(id).op == "Transform"; }));
    // The flip is switched off, so its kernel is not missed.
    QVERIFY(seen.document->graph->node(seen.problem->nodes.front()).name.starts_with("resize/"));
    session.apply(showing(kOpenHand));
    QVERIFY(watcher.awaitHand());
  }

  void tracksThePausedPictureOnAnotherBackend() {
    Watcher watcher;
    LiveSession session(watcher.listener());
    LiveSettings settings = showing("demo");
    session.setPaused(true);
    session.apply(settings);
    QVERIFY(watcher.awaitHand());
    settings.run.backend = "eigen";
    session.apply(settings);
    QVERIFY(watcher.awaitFrame([](const LiveFrame& frame) { return frame.backend == "eigen"; }));
    QCOMPARE(watcher.seen().frame->frame.index, 0);
    session.setPaused(false);
    QVERIFY(watcher.awaitFrame([](const LiveFrame& frame) { return frame.frame.index > 0; }));
  }

  void pausesOnTheFrameThatWasShownThoughLaterOnesWait() {
    Watcher watcher;
    watcher.holdsFrames = true;
    LiveSession session(watcher.listener());
    session.apply(showing("demo"));
    QVERIFY(watcher.awaitHand());
    const auto shown = watcher.seen().frame;
    QTest::qWait(300);  // the source runs ahead
    session.pauseOn(*shown);
    watcher.holdsFrames = false;
    watcher.release.release();
    session.setKeepsInputs(true);
    QVERIFY(watcher.awaitFrame([](const LiveFrame& frame) { return !frame.stageRuns.empty(); }));
    QCOMPARE(watcher.seen().frame->frame.position, shown->frame.position);
    QCOMPARE(watcher.seen().frame->cropped.at(0).side, shown->cropped.at(0).side);
    session.step(1);
    QVERIFY(watcher.awaitFrame([&](const LiveFrame& frame) { return frame.frame.index != shown->frame.index; }));
    QCOMPARE(watcher.seen().frame->frame.position, shown->frame.position + 1);
  }

  void aPauseSkipsNoImageOfAFolder() {
    const QTemporaryDir folder;
    for (const char* name : {"0.jpg", "1.jpg", "2.jpg", "3.jpg", "4.jpg"})
      QVERIFY(QFile::copy(kOpenHand, folder.filePath(name)));
    Watcher watcher;
    LiveSession session(watcher.listener());
    session.apply(showing(folder.path().toStdString()));
    QVERIFY(watcher.awaitHand());
    const auto shown = watcher.seen().frame;
    session.pauseOn(*shown);
    QTest::qWait(1200);  // the next image falls due
    watcher.holdsFrames = true;
    session.setPaused(false);
    const bool wentOn =
        watcher.awaitFrame([&](const LiveFrame& frame) { return frame.frame.index != shown->frame.index; });
    const int64_t position = watcher.seen().frame->frame.position;
    watcher.holdsFrames = false;
    watcher.release.release();
    QVERIFY(wentOn);
    QCOMPARE(position, (shown->frame.position + 1) % 5);
  }

  void aFrameNamesTheSourceThatItCameFrom() {
    Watcher watcher;
    LiveSession session(watcher.listener());
    session.apply(showing("demo"));
    QVERIFY(watcher.awaitHand());
    session.apply(showing(kOpenHand));
    QVERIFY(watcher.awaitFrame([](const LiveFrame& frame) { return frame.sourceName != "Demo"; }));
    QCOMPARE(watcher.seen().frame->settings.source.source, kOpenHand);
  }

  void stopsDuringInference() {
    Watcher watcher;
    auto session = std::make_unique<LiveSession>(watcher.listener());
    LiveSettings settings = showing(kOpenHand);
    settings.run.backend = "reference";
    session->apply(settings);
    QVERIFY(watcher.await([](const Watcher::Seen& now) { return now.frames > 0; }));
    session.reset();  // the next frame was waiting, and is now under way
    QCOMPARE(watcher.seen().frames, 1);
    QVERIFY(!watcher.seen().problem);
  }
};

QTEST_GUILESS_MAIN(TestLiveSession)
#include "tst_live_session.moc"
