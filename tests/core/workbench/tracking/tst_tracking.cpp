// The real models on real photos, moved about.
#include <QTemporaryDir>
#include <QTest>
#include <atomic>
#include <random>
#include <ranges>
#include <set>

#include "core/frameworks/tfjs/dialect.hpp"
#include "core/hands/gesture.hpp"
#include "core/hands/smoothing.hpp"
#include "core/resources/data_paths.hpp"
#include "core/workbench/tracking/pipeline_run.hpp"
#include "tests/core/workbench/tracking/scenes.hpp"
#include "tests/support/allocations.hpp"
#include "tests/support/tensors.hpp"

using namespace opscope;
using namespace opscope::test;

namespace {

using test::allocations;

/// Without fallback, so these tests also show that simd has every kernel of every pipeline.
PipelineRun runOf(const QString& pipeline, TrackSettings settings = {}) {
  settings.run = {.backend = "simd", .threads = 1, .fallback = false};
  return {loadPipeline(pipeline.toStdString()), settings};
}

bool searched(const PipelineRun& run) { return run.stageMs().rbegin()[3] > 0; }

void addPipelineRows() {
  QTest::addColumn<QString>("pipeline");
  for (const std::string& name : runnablePipelines()) QTest::newRow(name.c_str()) << QString::fromStdString(name);
}

enum class Thumb { Out, Tucked, OnIndex };

/// A hand with a palm of length 1 and its fingers upwards. Each bend is that of all three joints, in radians.
Landmarks posed(std::array<float, 4> bends, Thumb thumb) {
  Landmarks points{};
  for (size_t finger = 0; finger < bends.size(); ++finger) {
    Point3 joint = points[5 + 4 * finger] = {-0.25F + 0.22F * static_cast<float>(finger), -1, 0};
    float angle = 0;
    size_t index = 6 + 4 * finger;
    for (const float length : {0.42F, 0.26F, 0.22F}) {
      angle += bends[finger];
      points[index++] = joint = {joint.x, joint.y - length * std::cos(angle), joint.z - length * std::sin(angle)};
    }
  }
  points[1] = {-0.25F, -0.2F, -0.05F};
  points[2] = {-0.5F, -0.45F, -0.1F};
  points[4] = thumb == Thumb::Out ? Point3{-1, -0.8F, -0.1F} : Point3{0.1F, -0.85F, -0.55F};
  if (thumb == Thumb::OnIndex) points[4] = {points[8].x, points[8].y + 0.1F, points[8].z};
  points[3] = {(points[2].x + points[4].x) / 2, (points[2].y + points[4].y) / 2, (points[2].z + points[4].z) / 2};
  return points;
}

Landmarks movedAtRandom(Landmarks points, std::mt19937& random) {
  const auto between = [&](float low, float high) { return std::uniform_real_distribution(low, high)(random); };
  const float scale = std::exp(between(-4, 6));
  for (int axis = 0; axis < 3; ++axis) {
    const float angle = between(-3.2F, 3.2F);
    const float shift = between(-5, 5);
    for (Point3& p : points)
      p = {p.z + shift, p.x * std::cos(angle) - p.y * std::sin(angle), p.x * std::sin(angle) + p.y * std::cos(angle)};
  }
  const float side = between(0, 1) < 0.5F ? -scale : scale;
  for (Point3& p : points) p = {p.x * side, p.y * scale, p.z * scale};
  return points;
}

}  // namespace

class TestTracking : public QObject {
  Q_OBJECT

  const QImage photo_{kOpenHand};
  const QTransform left_ = placing(photo_, {200, 320}, 0.55, -90);
  const QTransform right_ = QTransform(left_) * QTransform(-1, 0, 0, 1, 800, 0);
  QTemporaryDir folder_;

  /// A copy of a pipeline that comes with the program, with one piece of its text changed.
  std::string edited(const QByteArray& before, const QByteArray& after) {
    QFile original(QString::fromStdString(pipelinePath("mediapipe-lite")));
    QFile copy(folder_.filePath("own.json"));
    if (original.open(QFile::ReadOnly) && copy.open(QFile::WriteOnly))
      copy.write(original.readAll().replace(before, after));
    return copy.fileName().toStdString();
  }

 private slots:
  void initTestCase() { QVERIFY2(!photo_.isNull(), "Install opencv-doc, which has the photo."); }

  void findsAHandAtAnyTurnAndSize_data() { addPipelineRows(); }
  void findsAHandAtAnyTurnAndSize() {
    QFETCH(QString, pipeline);
    PipelineRun run = runOf(pipeline);
    for (const auto& [scale, degrees] : {std::pair{0.8, -90}, {0.8, 0}, {0.5, 180}, {0.6, -135}, {0.4, -60}}) {
      const QTransform motion = placing(photo_, {400, 300}, scale, degrees);
      const Frame frame = sceneOf(photo_, {motion});
      run.track(frame, false);
      const std::span<const Hand> hands = run.track(frame, true);
      QCOMPARE(hands.size(), 1U);
      QCOMPARE_LT(fingertipError(hands[0], motion), kOnTheFinger);
      QCOMPARE(gestureName(hands[0].gesture), "open");
    }
  }

  void aTrackedHandKeepsItsHandedness() {
    const std::shared_ptr<const Pipeline> pipeline = loadPipeline("mediapipe-full");
    PipelineRun voting(pipeline, {.maxHands = 1});
    PipelineRun forgetting(pipeline, {.maxHands = 1});
    const std::unique_ptr<FrameSource> demo = openSource({}, dataPath("demo"));
    std::vector<Handedness> voted;
    std::vector<Handedness> unvoted;
    for (int i = 0; i < 300; ++i) {
      const Frame frame = demo->next({}).value();
      for (const Hand& hand : forgetting.trackFrom({.regions = voting.state().regions}, frame))
        unvoted.push_back(hand.handedness.value());
      for (const Hand& hand : voting.track(frame, true)) voted.push_back(hand.handedness.value());
    }
    QCOMPARE(voted.size(), 300U);
    const auto changes = [](std::vector<Handedness> all) {
      return std::unique(all.begin(), all.end()) - all.begin() - 1;
    };
    QCOMPARE_LE(changes(voted), 2);
    QCOMPARE_GT(changes(unvoted), 2);
  }

  void aWrongVoteIsOverturned() {
    PipelineRun run = runOf("mediapipe-full", {.maxHands = 1});
    const Frame frame = sceneOf(photo_, {left_});
    QCOMPARE(run.track(frame, false)[0].handedness, Handedness::Left);
    TrackingState state = run.state();
    state.handednessVotes = {kLargestVote};
    QCOMPARE(run.trackFrom(state, frame)[0].handedness, Handedness::Right);
    for (int i = 0; i < 30; ++i) run.track(frame, true);
    QCOMPARE(run.track(frame, true)[0].handedness, Handedness::Left);
  }

  void smoothingSteadiesAHandAtRestAndKeepsUpWithAQuickOne() {
    const auto worstError = [](float pixelsPerFrame) {
      HandSmoother smoother;
      float worst = 0;
      for (int i = 0; i < 60; ++i) {
        const float place = pixelsPerFrame * static_cast<float>(i);
        Hand hand{.landmarks = posed({}, Thumb::Out)};
        for (Point3& point : hand.landmarks)
          point = {100 * point.x + place + (i % 2 == 0 ? 2.0F : -2.0F), 100 * point.y};
        const float drawn = smoother.smooth({&hand, 1}, 1.0 / 30).at(0).landmarks[0].x;
        if (i > 30) worst = std::max(worst, std::abs(drawn - place));
      }
      return worst;
    };
    QCOMPARE_LT(worstError(0), 0.7F);
    QCOMPARE_LT(worstError(20), 5.0F);
  }

  void findsAHandThatLeftAndReturns_data() { addPipelineRows(); }
  void findsAHandThatLeftAndReturns() {
    QFETCH(QString, pipeline);
    PipelineRun run = runOf(pipeline, {.maxHands = 1});
    QCOMPARE(run.track(sceneOf(photo_, {left_}), true).size(), 1U);
    QVERIFY(searched(run));
    QCOMPARE(run.track(sceneOf(photo_, {left_}), true).size(), 1U);
    QVERIFY(!searched(run));
    for (int frame = 0; frame < 2; ++frame) QVERIFY(run.track(sceneOf(photo_, {}), true).empty());
    QCOMPARE(run.stageMs().back(), 0);
    const std::span<const Hand> hands = run.track(sceneOf(photo_, {right_}), true);
    QCOMPARE(hands.size(), 1U);
    QCOMPARE_LT(fingertipError(hands[0], right_), kOnTheFinger);
  }

  void tellsTwoHandsApart() {
    const Frame frame = sceneOf(photo_, {left_, right_});
    for (const TrackSettings& settings : {TrackSettings{}, {.mirrored = true}, {.flip = true}}) {
      PipelineRun run = runOf("mediapipe-full", settings);
      // In the detector's loose crop the model can take this flat palm for the back of the other hand.
      for (int settling = 0; settling < 3; ++settling) run.track(frame, true);
      const std::span<const Hand> hands = run.track(frame, true);
      QCOMPARE(hands.size(), 2U);
      QVERIFY(hands[0].handedness != hands[1].handedness);
      for (const Hand& hand : hands) {
        const bool isPhoto = (hand.handedness == Handedness::Left) != settings.mirrored;
        QCOMPARE_LT(fingertipError(hand, isPhoto ? left_ : right_), kOnTheFinger);
        // The thumb is on the same side in the world, and a hand is about 17 cm long.
        const Landmarks& world = hand.world.value();
        QCOMPARE(world[4].x < world[20].x, isPhoto);
        QCOMPARE_LT(std::abs(world[0].y - world[12].y - 0.17), 0.04);
      }
    }
    QCOMPARE(runOf("mediapipe-full", {.maxHands = 1}).track(frame, true).size(), 1U);
  }

  void looksForASecondHandLessOftenWhenLive() {
    const Frame one = sceneOf(photo_, {left_});
    const Frame two = sceneOf(photo_, {left_, right_});
    for (const bool live : {false, true}) {
      PipelineRun run = runOf("mediapipe-lite", {.live = live});
      int searches = 0;
      for (int frame = 0; frame < 12; ++frame) {
        QCOMPARE(run.track(one, true).size(), 1U);
        searches += searched(run) ? 1 : 0;
      }
      QCOMPARE(searches, live ? 2 : 12);
      const std::span<const Hand> hands = run.track(two, true);
      QCOMPARE(hands.size(), 2U);
      QCOMPARE_LT(fingertipError(hands[0], left_), kOnTheFinger);
    }
  }

  void followsAChangeOfFrameSize() {
    PipelineRun run = runOf("mediapipe-lite");
    for (const QSize size : {QSize(800, 600), QSize(401, 733)}) {
      const std::span<const Hand> hands = run.track(sceneOf(photo_, {left_}, size), true);
      QCOMPARE(hands.size(), 1U);
      QCOMPARE_LT(fingertipError(hands[0], left_), kOnTheFinger);
    }
    QVERIFY(run.track(sceneOf(photo_, {}, {2, 1}), true).empty());
    OPSCOPE_VERIFY_ERROR(run.track({.pixels = Tensor(DType::UInt8, {1, 0, 0, 3})}, true), "no pixels");
  }

  void allocatesNothingOnceWarm_data() { addPipelineRows(); }
  void allocatesNothingOnceWarm() {
    QFETCH(QString, pipeline);
    PipelineRun run = runOf(pipeline, {.flip = true});
    const std::array frames{sceneOf(photo_, {left_}), sceneOf(photo_, {left_, right_}), sceneOf(photo_, {})};
    run.track(frames[0], true);
    const int64_t before = allocations;
    for (const Frame& frame : frames) run.track(frame, true);
    QVERIFY(!run.track(frames[0], true).empty());
    QCOMPARE(allocations - before, 0);
  }

  void namesGesturesWhateverTheSizeAndTurn() {
    constexpr float kCurl = 1.35F;
    const std::array<std::pair<Landmarks, std::string_view>, 7> poses{{
        {posed({0.1F, 0, 0.1F, 0.2F}, Thumb::Out), "open"},
        {posed({kCurl, kCurl, kCurl, kCurl}, Thumb::Tucked), "fist"},
        {posed({0, kCurl, kCurl, kCurl}, Thumb::Tucked), "pointing"},
        {posed({0, 0, kCurl, kCurl}, Thumb::Tucked), "victory"},
        {posed({kCurl, kCurl, kCurl, kCurl}, Thumb::Out), "thumbs up"},
        {posed({0.7F, 0.1F, 0.1F, 0.1F}, Thumb::OnIndex), "pinch"},
        {posed({0, kCurl, kCurl, 0}, Thumb::Tucked), "none"},
    }};
    std::mt19937 random(1);
    for (const auto& [pose, name] : poses) {
      for (int trial = 0; trial < 50; ++trial) QCOMPARE(gestureName(gestureOf(movedAtRandom(pose, random))), name);
    }
    QCOMPARE(gestureName(gestureOf({})), "none");
  }

  void namesTheGesturesOfPhotos() {
    PipelineRun run = runOf("mediapipe-full");
    for (const auto& [file, name] : {std::pair{"demo/nocurl.jpg", "pointing"}, {"demo/fullcurl.jpg", "fist"}}) {
      const QImage photo(QString::fromStdString(dataPath(file)));
      for (const auto& [scale, degrees] : {std::pair{0.9, 0}, {0.6, 70}}) {
        const std::span<const Hand> hands =
            run.track(sceneOf(photo, {placing(photo, {400, 300}, scale, degrees)}), false);
        QCOMPARE(hands.size(), 1U);
        QCOMPARE(gestureName(hands[0].gesture), name);
      }
    }
  }

  void runsAPipelineFileOfOnesOwn() {
    QFile::copy(QString::fromStdString(dataPath("models/hand_landmark_full.tflite")), folder_.filePath("mine.tflite"));
    const std::string path = edited(R"("models/hand_landmark_lite.tflite")", R"("mine.tflite", "unheard-of": 1)");
    QCOMPARE(runOf(QString::fromStdString(path)).track(sceneOf(photo_, {left_}), true).size(), 1U);
  }

  void saysWhatIsWrongWithAPipelineFile() {
    OPSCOPE_VERIFY_ERROR(loadPipeline("mediapipe"), "mediapipe-lite");
    const std::vector<std::array<const char*, 3>> faults{
        {"{", "[", "not valid JSON"},
        {R"("version": 1)", R"("version": 2)", "Update opscope"},
        {R"("mediapipe")", R"("other")", R"("tracker" must be)"},
        {R"("overlap")", R"("lap")", R"("palm.overlap" is missing)"},
        {R"("cells": 12)", R"("cells": -1)", "palm.anchors[1].cells"},
        {"[0, 1]", "[1]", "palm.range"},
        {"palm_detection_lite", "absent", "absent.tflite"},
        {"224", "200", "1x224x224x3"},
        {"Identity_3", "Nothing", "Nothing"},
        {R"("cells": 12)", R"("cells": 13)", "anchors"},
        {R"("landmarks": "Identity")", R"("landmarks": "Identity_1")", "needs 63"},
    };
    const Frame frame = sceneOf(photo_, {left_});
    for (const auto& fault : faults)
      OPSCOPE_VERIFY_ERROR(runOf(QString::fromStdString(edited(fault[0], fault[1]))).track(frame, true), fault[2]);
  }

  void drawsTheImageOpsAroundTheModels() {
    std::set<std::string> ops;
    for (const std::string& name : runnablePipelines()) {
      const auto pipeline = loadPipeline(name);
      const auto document = pipelineDocument(*pipeline, pipelineStages(*pipeline, {.width = 64, .height = 48}));
      QCOMPARE(document->nodes.size(), document->graph->nodes.size());
      QCOMPARE(document->sections.back().condition, "only when a palm is found");
      for (const Section& section : document->sections | std::views::drop(1)) {
        const auto nodes = std::span(document->graph->nodes).subspan(section.firstNode, section.nodeCount);
        QVERIFY(std::ranges::any_of(
            nodes, [&](const Node& node) { return !node.inputs.empty() && node.inputs[0].node < section.firstNode; }));
      }
      for (const NodeReport& report : document->nodes) QCOMPARE(report.problem, "");
      for (const Node& node : document->graph->nodes) ops.insert(node.op);
    }
    for (const char* op : {"ResizeBilinear", "Transform", "RotateWithOffset", "CropAndResize", "FlipLeftRight",
                           "NonMaxSuppressionV3", "WeightedNonMaxSuppression"}) {
      QVERIFY2(ops.contains(op), op);
    }
  }

  void refusesALibraryKernelInAModelFile() {
    const auto stages = pipelineStages(*loadPipeline("mediapipe-lite"), {.width = 4, .height = 4});
    Graph model = *stages[0].graph;
    model.dialect = &tfjsDialect();
    OPSCOPE_VERIFY_ERROR(makeRunner(model, stages[0].feeds, stages[0].fetches, {}), "only a library's own code");
  }
};

QTEST_GUILESS_MAIN(TestTracking)
#include "tst_tracking.moc"
