#include <QTest>
#include <cmath>

#include "core/frameworks/tensorflow/dialect.hpp"
#include "core/frameworks/tensorflow/formats/endpoints.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/repair/repairing.hpp"

using namespace opscope;

namespace {

/// x, times `scale`, then a node for each op. The last is named y.
Graph chainOf(const std::vector<std::string>& ops, float scale = 1) {
  Graph graph{.dialect = &tensorflowDialect()};
  const NodeId x = graph.add(makePlaceholder("x", DType::Float32, Shape{2, 8}));
  const NodeId factor = graph.add(makeConstant("scale", Tensor::scalar(scale)));
  NodeId last = graph.add({.name = "scaled", .op = "Mul", .inputs = {{x}, {factor}}});
  for (const std::string& op : ops)
    last = graph.add({.name = "n" + std::to_string(last), .op = op, .inputs = {{last}}});
  graph.nodes[last].name = "y";
  guessEndpoints(graph);
  return graph;
}

Proof proofOf(const Graph& original, const Graph& patched) { return prove({original, patched, patched, {}, {"y"}}); }

bool says(const Proof& proof, const char* words) { return joined(proof.lines()).find(words) != std::string::npos; }

}  // namespace

class TestProof : public QObject {
  Q_OBJECT

 private slots:
  void provesARightPatch() {
    QCOMPARE(proofOf(chainOf({"Abs"}), chainOf({"Square", "Sqrt"})).result(), Proof::Result::Proved);
  }

  void rejectsAWrongOpAndNamesItsNode() {
    const Proof proof = proofOf(chainOf({"Sin"}), chainOf({"Tanh"}));
    QCOMPARE(proof.result(), Proof::Result::Disproved);
    QVERIFY(says(proof, "at the changed nodes y"));
  }

  void rejectsAPatchThatIsWrongOnlyBelowZero() {
    const Proof proof = proofOf(chainOf({"Elu"}), chainOf({"Relu"}));
    QCOMPARE(proof.trials.front().outcome, Trial::Outcome::Agrees);
    QCOMPARE(proof.result(), Proof::Result::Disproved);
  }

  void rejectsAWrongPatchOfTinyNumbers() {
    QCOMPARE(proofOf(chainOf({"Abs"}, 1e-8F), chainOf({"Neg"}, 1e-8F)).result(), Proof::Result::Disproved);
  }

  void rejectsAPatchThatIsOnePercentOff() {
    QCOMPARE(proofOf(chainOf({"Abs"}), chainOf({"Abs"}, 1.01F)).result(), Proof::Result::Disproved);
  }

  /// The sine of a large number moves far with the last bit of that number.
  void tellsMagnifiedRoundingFromAFault() {
    const Graph original = chainOf({"Sin"}, 1e4F);
    const Proof rounded = proofOf(original, chainOf({"Sin"}, std::nextafter(1e4F, 0.F)));
    QCOMPARE(rounded.result(), Proof::Result::Proved);
    QVERIFY(rounded.largestDifference() > 1e-3);
    QCOMPARE(proofOf(original, chainOf({"Sin"}, 1.00001e4F)).result(), Proof::Result::Disproved);
  }

  void rejectsAChoiceThatAlwaysFallsTheOtherWay() {
    QCOMPARE(proofOf(chainOf({"Floor"}), chainOf({"Ceil"})).result(), Proof::Result::Disproved);
  }

  void rejectsAPatchThatDoesNotRun() {
    const Proof proof = proofOf(chainOf({"Abs"}), chainOf({"Nonesuch"}));
    QCOMPARE(proof.trials.front().outcome, Trial::Outcome::Fails);
    QCOMPARE(proof.result(), Proof::Result::Disproved);
  }

  void nanOnBothSidesProvesNothing() {
    const Graph nan = chainOf({"Exp", "Neg", "Log"});
    QCOMPARE(proofOf(nan, nan).result(), Proof::Result::Unproved);
  }

  void aRepairWhoseTrialsWereAllSkippedIsIncomplete() {
    const auto repair = repairModel(std::make_shared<const Graph>(chainOf({"Nonesuch"})), {});
    QCOMPARE(repair->proof.result(), Proof::Result::Unproved);
    QVERIFY(says(repair->proof, "unproved"));
    QVERIFY(!repair->isComplete);
    QVERIFY(!repair->files.empty());
  }
};

QTEST_APPLESS_MAIN(TestProof)
#include "tst_proof.moc"
