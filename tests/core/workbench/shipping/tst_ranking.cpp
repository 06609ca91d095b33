#include <QTest>

#include "core/workbench/shipping/ship_text.hpp"

using namespace opscope;

class RankingTest : public QObject {
  Q_OBJECT

  ShipRow& row(const std::string& family) {
    return *std::ranges::find(rows_, family, [](const ShipRow& one) { return one.outlet.target.family->name(); });
  }
  std::string advice() {
    rank(rows_);
    return recommendation(rows_);
  }

  std::vector<ShipRow> rows_;

 private slots:
  void init() {
    rows_.clear();
    for (const Outlet& outlet : allOutlets()) rows_.push_back({.outlet = outlet, .isConverted = true});
  }

  void aModelAsItIsBeatsAConversion() {
    row("tfjs-webgl").isConverted = row("tfjs-tensorflow").isConverted = row("tfjs-cpu").isConverted = false;
    QCOMPARE(advice(), "Use tfjs-webgl in a browser, tfjs-tensorflow in Node and tflite-xnnpack on a phone.");
    QCOMPARE(rows_.back().outlet.target.family->name(), "tfjs-cpu");
  }

  void onlyARealTimeRanks() {
    row("tfjs-wasm").measurement = {.medianMs = 9};
    row("ort-wasm").measurement = {.medianMs = 12};
    row("tfjs-webgl").measurement = {.medianMs = 1, .isSoftware = true};
    QVERIFY(advice().starts_with("Use tfjs-wasm in"));
    row("tfjs-webgl").measurement = {.medianMs = 1};
    QVERIFY(advice().starts_with("Use tfjs-webgl in"));
  }

  void noSpeedMakesUpForAWorseVerdict() {
    row("ort-cpu").measurement = {.medianMs = 1};
    row("ort-cpu").verdict = Verdict::Suspect;
    row("tfjs-tensorflow").verdict = Verdict::Unknown;
    QVERIFY(advice().find("tfjs-tensorflow (try it first) in Node") != std::string::npos);
    row("tfjs-tensorflow").verdict = Verdict::Fails;
    QVERIFY(advice().find("nothing yet in Node") != std::string::npos);
  }
};

QTEST_APPLESS_MAIN(RankingTest)
#include "tst_ranking.moc"
