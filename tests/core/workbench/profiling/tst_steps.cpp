#include <QTest>
#include <numeric>
#include <set>

#include "core/resources/data_paths.hpp"
#include "core/workbench/engine/model_inputs.hpp"
#include "core/workbench/profiling/profile_exports.hpp"
#include "core/workbench/profiling/profile_file.hpp"
#include "core/workbench/profiling/step_names.hpp"

using namespace opscope;

namespace {

std::string nestedLoops() {
  return qEnvironmentVariable("OPSCOPE_SOURCE_DIR").toStdString() + "/tests/data/loops/nested.pb";
}
std::string landmarks() { return dataPath("models/hand_landmark_lite.tflite"); }

std::unique_ptr<Runner> runnerOf(const Document& document, const RunSettings& settings = {}) {
  const BoundRequest request = bindRequest(*document.graph, {});
  return makeRunner(*document.graph, request.feeds, request.fetches, settings);
}

Recording recorded(const std::string& path) {
  const auto document = openDocument(path);
  return recordingOf(*document, profileRunner(*runnerOf(*document), bindRequest(*document->graph, {}).tensors, 3), {});
}

const ProfileRow& rowNamed(const ProfileTable& table, const std::string& name) {
  return table.rows.at(std::ranges::find(table.rows, name, &ProfileRow::name) - table.rows.begin());
}

}  // namespace

class StepsTest : public QObject {
  Q_OBJECT

 private slots:
  void namesDifferAndAreShort() {
    for (const std::string& path : {landmarks(), dataPath("models/palm_detection_lite.tflite"), nestedLoops()}) {
      const auto document = openDocument(path);
      for (const RunSettings& settings : {RunSettings{}, {.fuse = false}, {.backend = "reference"}}) {
        const std::vector<std::string> names = nameSteps(*document, runnerOf(*document, settings)->steps());
        QCOMPARE(std::set(names.begin(), names.end()).size(), names.size());
        for (const std::string& name : names) QVERIFY2(QString::fromStdString(name).size() < 56, name.c_str());
      }
    }
  }

  void aNameHasItsStageBlockWorkAndShape() {
    Document document = *openDocument(landmarks());
    document.sections = {{.name = "landmarks", .nodeCount = static_cast<NodeId>(document.nodes.size())}};
    std::vector<StepInfo> steps = runnerOf(document, {.fuse = false})->steps();
    const std::vector<std::string> names = nameSteps(document, steps);
    QCOMPARE(names.front(), "landmarks · block 1 · conv 3×3 · 112×112×24");
    QCOMPARE(std::ranges::count(names, "landmarks · block 4 · depthwise 5×5 · 28×28×144"), 1);
    // Another runtime says only which node a step is for.
    for (StepInfo& step : steps) step = {.kernel = "Theirs", .nodes = step.nodes};
    QCOMPARE(nameSteps(document, steps).front(), names.front());
    QCOMPARE(nameSteps(document, {{.kernel = "transfer"}, {.kernel = "transfer"}}).back(), "transfer #2");
  }

  void theTimeInsideLoopsCountsOnce() {
    const Recording recording = recorded(nestedLoops());
    for (const auto& frame : recording.frames)
      QVERIFY(std::accumulate(frame->stepMs.begin(), frame->stepMs.end(), 0.0) <= frame->totalMs);
    const ProfileTable table = tabulate(parseProfile(encodeProfile(recording)), Grouping::Step);
    const ProfileRow& outer = rowNamed(table, "loop 1");
    const ProfileRow& inner = rowNamed(table, "loop 2");
    QCOMPARE(&table.rows[inner.parent], &outer);
    QCOMPARE(&table.rows[rowNamed(table, "loop 2 · mul").parent], &inner);
    QCOMPARE(cellText(outer, ProfileColumn::Runs), "4 turns");
    QCOMPARE(cellText(rowNamed(table, "loop 2 · mul"), ProfileColumn::Runs), "8 turns");
    double insideMs = 0;
    for (const int child : outer.children) insideMs += table.rows[child].now.ms;
    QCOMPARE(outer.now.ms, insideMs);
    QCOMPARE(std::ranges::count(csvOf(table), '\n'), std::ssize(recording.plan->steps) + 1);
  }
};

QTEST_GUILESS_MAIN(StepsTest)
#include "tst_steps.moc"
