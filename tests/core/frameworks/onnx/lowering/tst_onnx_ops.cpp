// Small models with ONNX Runtime's answers. OPSCOPE_ONNX_CASES names another file of them.
#include <fmt/core.h>

#include <QTest>
#include <cmath>
#include <set>

#include "core/catalog/catalog.hpp"
#include "core/formats/disk_folder.hpp"
#include "core/formats/npz.hpp"
#include "core/frameworks/onnx/dialect.hpp"
#include "core/lower/lower.hpp"
#include "core/runtime/executor.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/engine/backends.hpp"
#include "core/workbench/engine/engine.hpp"
#include "tests/support/tensors.hpp"

using namespace opscope;

namespace {

struct Case {
  Graph graph;
  std::vector<Feed> feeds;
  std::vector<Tensor> inputs;
  std::vector<TensorRef> fetches;
  std::vector<Tensor> answers;
};

Case caseOf(const Blob& model, const Npz& arrays) {
  Case result{.graph = readModel({.name = "case", .content = model})};
  for (const Endpoint& input : result.graph.inputs) {
    const Tensor& tensor = result.inputs.emplace_back(arrays.read(tensorName(result.graph, input.tensor)));
    result.feeds.push_back({input.tensor, tensor.dtype(), tensor.shape()});
  }
  for (const Endpoint& output : result.graph.outputs) {
    result.fetches.push_back(output.tensor);
    result.answers.push_back(arrays.read(tensorName(result.graph, output.tensor)));
  }
  return result;
}

std::map<std::string, Case> readCases() {
  const QString usual = qEnvironmentVariable("OPSCOPE_SOURCE_DIR", ".") + "/tests/data/onnx_ops.zip";
  const Blob file = readFile(qEnvironmentVariable("OPSCOPE_ONNX_CASES", usual).toStdString());
  std::vector<std::string> members;
  UnpackBudget budget(file.bytes.size());
  const auto note = [&](const std::string& name, size_t, const Blob&) { members.push_back(name); };
  const Archive archive({.name = "cases", .content = file}, budget, note, {});
  std::map<std::string, Case> cases;
  for (size_t i = 0; i + 1 < members.size(); i += 2) {
    const Blob model = archive.read(members[i]);
    cases.emplace(members[i], caseOf(model, Npz(archive.read(members[i + 1]))));
  }
  return cases;
}

/// ONNX Runtime's layers on bytes round in fixed point or through tables, so they may be a level off.
double toleranceOf(const std::string& name, const Tensor& answer) {
  if (!isFloating(answer.dtype())) return name.starts_with("ms.Q") || name.starts_with("QLinear") ? 1 : 0;
  double largest = 1;
  for (int64_t i = 0; i < answer.size(); ++i)
    largest = std::isfinite(answer.numberAt(i)) ? std::max(largest, std::abs(answer.numberAt(i))) : largest;
  return 2e-5 * largest;
}

std::string faultOf(const std::string& name, const Case& tried, Runner& runner) {
  runner.run(tried.inputs);  // a run must leave no state for the next
  const std::vector<Tensor> outputs = runner.run(tried.inputs).outputs;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const std::string fault = test::mismatch(outputs[i], tried.answers[i], toleranceOf(name, tried.answers[i]));
    if (!fault.empty()) return fmt::format("output {}: {}", i, fault);
  }
  return {};
}

/// Plans the model without knowing its inputs' sizes, or even their ranks.
std::unique_ptr<Runner> blindRunner(const Case& tried, bool knowsRanks) {
  std::vector<LowerInput> inputs = lowerInputsOf(tried.feeds);
  for (LowerInput& input : inputs) {
    input.shape = knowsRanks ? PartialShape(Shape(input.shape.value().size(), -1)) : std::nullopt;
  }
  Lowered lowered = lower(tried.graph, inputs, tried.fetches, constantEvaluator());
  if (!lowered.problems.empty()) throw Error(describeProblems(tried.graph, lowered.problems));
  return makeExecutor(std::move(lowered.program), {.backends = ownBackends()});
}

Graph oneNode(Node node) {
  Graph graph{.dialect = &onnx::dialect()};
  node.inputs = {{graph.add(makePlaceholder("x", DType::Float32, Shape{100, 100})), 0}};
  node.outputs.resize(1);
  graph.outputs = {{{graph.add(std::move(node)), 0}}};
  return graph;
}

}  // namespace

class TestOnnxOps : public QObject {
  Q_OBJECT

  const std::map<std::string, Case> cases_ = readCases();

 private slots:
  void givesOnnxRuntimesAnswers_data() {
    QTest::addColumn<QString>("way");
    for (const char* way : {"auto", "opencv", "reference", "without sizes", "without ranks"}) QTest::newRow(way) << way;
  }
  void givesOnnxRuntimesAnswers() {
    QFETCH(QString, way);
    std::vector<std::string> faults;
    for (const auto& entry : cases_) {
      const Case& tried = entry.second;
      std::string fault;
      const std::string error = test::errorOf([&] {
        const auto runner = way.startsWith("without")
                                ? blindRunner(tried, way == "without sizes")
                                : makeRunner(tried.graph, tried.feeds, tried.fetches, {.backend = way.toStdString()});
        fault = faultOf(entry.first, tried, *runner);
      });
      if (!fault.empty() || !error.empty()) qWarning("%s: %s%s", entry.first.c_str(), fault.c_str(), error.c_str());
      if (!fault.empty() || !error.empty()) faults.push_back(entry.first);
    }
    QVERIFY2(faults.empty(), abridged(faults, 20).c_str());
  }

  void everyAdvertisedOpHasACase() {
    std::set<std::string> covered{"ai.onnx.ml.ZipMap"};  // its result is no array, and the reader's test has one
    for (const auto& entry : cases_) {
      for (const Node& node : entry.second.graph.nodes) covered.insert(node.op);
    }
    std::vector<std::string> missing;
    for (const std::string& op : knownOps(onnx::dialect())) {
      if (!covered.contains(op) && !onnx::dialect().isRandom({.op = op})) missing.push_back(op);
    }
    QVERIFY2(missing.empty(), ("Add cases to tests/data/generate/onnx_ops for " + joined(missing)).c_str());
  }

  void drawsNumbersAboutTheirMean() {
    const Attribute shape = Attribute::ofInts("shape", {100, 100});
    const std::vector<std::pair<Node, double>> draws{
        {{.op = "RandomNormal", .attributes = {shape, Attribute::ofFloat("mean", 3)}}, 3},
        {{.op = "RandomNormalLike"}, 0},
        {{.op = "RandomUniform", .attributes = {shape, Attribute::ofFloat("low", -2)}}, -0.5},
        {{.op = "RandomUniformLike", .attributes = {Attribute::ofFloat("high", 4)}}, 2},
        {{.op = "Bernoulli"}, 0.25},
        {{.op = "Multinomial", .attributes = {Attribute::ofInt("sample_size", 100)}}, 49.5}};
    const Tensor x = Tensor::of<float>({100, 100}, std::vector<float>(10'000, 0.25F));
    for (const auto& [node, mean] : draws) {
      const Graph graph = oneNode(node);
      const auto runner = makeRunner(graph, {{{0, 0}, DType::Float32, x.shape()}}, {graph.outputs[0].tensor}, {});
      const Tensor drawn = runner->run(std::vector{x}).outputs[0];
      double sum = 0;
      for (int64_t i = 0; i < drawn.size(); ++i) sum += drawn.numberAt(i);
      QVERIFY2(std::abs(sum / 10'000 - mean) < 0.08 * std::max(1.0, mean), node.op.c_str());
    }
  }
};

QTEST_APPLESS_MAIN(TestOnnxOps)
#include "tst_onnx_ops.moc"
