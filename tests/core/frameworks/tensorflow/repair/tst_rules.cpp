#include <fmt/core.h>

#include <QTest>
#include <cmath>

#include "core/frameworks/tensorflow/repair/rule.hpp"
#include "core/resources/data_paths.hpp"
#include "core/rewrite/repair.hpp"
#include "core/tensor/difference.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/checking/checking.hpp"
#include "core/workbench/engine/backends.hpp"
#include "core/workbench/engine/runtimes.hpp"
#include "tests/core/frameworks/tensorflow/repair/rule_cases.hpp"

using namespace opscope;
using test::OpCase;

namespace {

constexpr int kSeeds = 16;

std::vector<Tensor> resultsOf(const Graph& graph, const OpCase& c, const std::string& backend = "reference") {
  std::vector<TensorRef> fetches(graph.outputs.size());
  std::ranges::transform(graph.outputs, fetches.begin(), &Endpoint::tensor);
  return makeRunner(graph, c.feeds, fetches, {.backend = backend, .threads = 1})->run(c.tensors).outputs;
}

/// Empty where they are equal within float rounding.
std::string mismatch(const Tensor& actual, const Tensor& expected) {
  if (expected.dtype() == DType::Complex64) return differenceOf(expected, actual).agrees() ? "" : "the values differ";
  double largest = 1;
  for (int64_t i = 0; i < expected.size(); ++i) {
    if (std::isfinite(expected.numberAt(i))) largest = std::max(largest, std::abs(expected.numberAt(i)));
  }
  return test::mismatch(actual, expected, isFloating(expected.dtype()) ? 3e-6 * largest : 0);
}

/// Empty where the other graph gives the case's results.
std::string difference(const Graph& other, const OpCase& c, const std::string& backend = "reference") {
  std::string fault;
  const std::string error = test::errorOf([&] {
    const std::vector<Tensor> expected = resultsOf(c.graph, c);
    const std::vector<Tensor> actual = resultsOf(other, c, backend);
    for (size_t port = 0; port < expected.size(); ++port) fault += mismatch(actual.at(port), expected[port]);
  });
  return error + fault;
}

void forEachCase(int seeds, const std::function<void(const OpCase&, const std::shared_ptr<const Graph>&)>& visit,
                 const test::CaseMakers& makers = test::ruleCases()) {
  for (const auto& [op, make] : makers) {
    for (int seed = 0; seed < seeds; ++seed) {
      OpCase c(op, seed);
      make(c);
      visit(c, std::make_shared<const Graph>(c.graph));
    }
  }
}

}  // namespace

class TestRules : public QObject {
  Q_OBJECT

 private slots:
  void everyRuleKeepsTheResult() {
    const rewrite::Rules& rules = rewrite::repairRules();
    std::vector<int> uses(rules.size());
    std::vector<std::string> faults;
    const auto tryEachRule = [&](const OpCase& c, const std::shared_ptr<const Graph>& graph) {
      const rewrite::Knowledge known(graph, lowerInputsOf(c.feeds), constantEvaluator());
      if (const std::string& problem = known.likely.problems.back(); !problem.empty())
        faults.push_back(fmt::format("\n{}, seed {}: {}", c.op, c.seed, problem));
      for (size_t index = 0; index < rules.size(); ++index) {
        const auto patch = rules[index].propose(known, graph->outputs[0].tensor.node, constantEvaluator());
        if (!patch) continue;
        ++uses[index];
        rewrite::PatchedGraph patched(*graph);
        patched.apply(*patch);
        const std::string fault = difference(patched.take(), c);
        if (!fault.empty()) faults.push_back(fmt::format("\n{} {}, seed {}: {}", c.op, patch->label, c.seed, fault));
      }
    };
    forEachCase(kSeeds, tryEachRule);
    forEachCase(kSeeds, tryEachRule, test::casesOfLoneRules());
    for (size_t index = 0; index < rules.size(); ++index) {
      if (uses[index] == 0)
        faults.push_back(fmt::format("\nno case tried {} {}", joined(rules[index].ops), rules[index].label));
    }
    QVERIFY2(faults.empty(), abridged(faults, 30).c_str());
  }

  void chainsOfRulesSatisfyTheTarget_data() {
    QTest::addColumn<QString>("name");
    for (const char* name : {"tfjs-wasm@3.0.0", "tfjs-wasm@3.3.0", "tfjs-wasm@4.22.0", "tfjs-tensorflow@4.22.0"})
      QTest::newRow(name) << name;
  }
  void chainsOfRulesSatisfyTheTarget() {
    QFETCH(QString, name);
    const NamedTarget target = findTarget(targetFamilies(), name.toStdString());
    std::vector<std::string> faults;
    size_t changes = 0;
    forEachCase(1, [&](const OpCase& c, const std::shared_ptr<const Graph>& graph) {
      const rewrite::Rewritten repaired = rewrite::repair(graph, *target.target, {constantEvaluator()});
      changes += repaired.changes.size();
      const Subject after = makeSubject(std::make_shared<const Graph>(repaired.graph), {}, {}, constantEvaluator());
      const TargetReport report = checkSubject(after, target);
      const std::string fault =
          report.verdict >= Verdict::Suspect ? report.findings[0].reason : difference(repaired.graph, c);
      if (!fault.empty()) faults.push_back(fmt::format("\n{}: {}", c.op, fault));
    });
    QVERIFY2(faults.empty(), abridged(faults, 30).c_str());
    QVERIFY(changes > 0);
  }

  void repairsAreRightOnTheRealBackend() {
    qputenv("XDG_DATA_HOME", userCachePath("test-data").c_str());
    const std::string backend = installRuntime("tfjs-wasm@3.3.0");
    const auto target = findTarget(targetFamilies(), backend).target;
    // While one runner lives, the others share its Node process.
    OpCase first("Abs", 0);
    first.finish({first.feed(first.floats({1}))});
    const auto keeper =
        makeRunner(first.graph, first.feeds, {first.graph.outputs[0].tensor}, {.backend = backend, .threads = 1});
    std::vector<std::string> faults;
    int repairs = 0;
    forEachCase(2, [&](const OpCase& c, const std::shared_ptr<const Graph>& graph) {
      const rewrite::Rewritten repaired =
          rewrite::repair(graph, *target, {constantEvaluator(), lowerInputsOf(c.feeds)});
      if (repaired.changes.empty()) return;
      ++repairs;
      const std::string fault = difference(repaired.graph, c, backend);
      if (!fault.empty()) faults.push_back(fmt::format("\n{}, seed {}: {}", c.op, c.seed, fault));
    });
    QVERIFY2(faults.empty(), abridged(faults, 30).c_str());
    QVERIFY(repairs > 100);
  }

  void noTransposeReadsABareCast() {
    OpCase c("Transpose", 0);
    c.finish({c.feed(c.integers({14, 14, 10})), c.ints({2, 1, 0})});
    const auto target = findTarget(targetFamilies(), "tfjs-webgpu@4.22.0").target;
    const Graph repaired =
        rewrite::repair(std::make_shared<const Graph>(c.graph), *target, {constantEvaluator()}).graph;
    const auto transpose = std::ranges::find(repaired.nodes, "Transpose", &Node::op);
    QVERIFY(transpose != repaired.nodes.end());
    QCOMPARE(repaired.node(transpose->inputs[0].node).op, "Mul");
  }

  void aDynamicBatchStaysDynamic() {
    OpCase c("ResizeNearestNeighbor", 0);
    c.finish({c.feed(c.floats({3, 4, 5, 2})), c.ints({8, 7})});
    c.graph.nodes[c.feeds[0].tensor.node].outputs[0].shape = Shape{-1, 4, 5, 2};
    const auto target = findTarget(targetFamilies(), "tfjs-wasm@3.2.0").target;
    const rewrite::Rewritten repaired =
        rewrite::repair(std::make_shared<const Graph>(c.graph), *target, {constantEvaluator()});
    QCOMPARE(repaired.changes.size(), 1U);
    QCOMPARE(repaired.graph.node(c.graph.outputs[0].tensor.node).name, "result");
    QCOMPARE(difference(repaired.graph, c), "");
  }
};

QTEST_APPLESS_MAIN(TestRules)
#include "tst_rules.moc"
