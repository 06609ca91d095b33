// Small models as Keras 2, Keras 3 and TensorFlow.js save them, with their answers. OPSCOPE_KERAS_CASES names other
// ones.
#include <fmt/core.h>

#include <QDir>
#include <QProcess>
#include <QTemporaryDir>
#include <QTest>
#include <set>

#include "core/catalog/catalog.hpp"
#include "core/formats/disk_folder.hpp"
#include "core/formats/npz.hpp"
#include "core/frameworks/keras/dialect.hpp"
#include "core/lower/lower.hpp"
#include "core/runtime/runner.hpp"
#include "core/tensor/text.hpp"
#include "core/workbench/engine/engine.hpp"
#include "tests/support/tensors.hpp"

using namespace opscope;

namespace {

std::string faultOf(const Graph& graph, const Npz& arrays) {
  std::vector<Feed> feeds;
  std::vector<Tensor> inputs;
  for (const Endpoint& input : graph.inputs) {
    inputs.push_back(arrays.read(fmt::format("in{}", inputs.size())));
    feeds.push_back({input.tensor, inputs.back().dtype(), inputs.back().shape()});
  }
  std::vector<TensorRef> fetches(graph.outputs.size());
  std::ranges::transform(graph.outputs, fetches.begin(), &Endpoint::tensor);
  if (inputs.size() + fetches.size() != arrays.names().size()) return "it has other inputs or outputs";
  const auto runner = makeRunner(graph, feeds, fetches, {});
  const std::vector<Tensor> outputs = runner->run(inputs).outputs;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const std::string fault = test::mismatch(outputs[i], arrays.read(fmt::format("out{}", i)), 2e-5);
    if (!fault.empty()) return fmt::format("output {}: {}", i, fault);
  }
  return joined(graph.notes);
}

}  // namespace

class TestKerasLayers : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;
  std::set<std::string> coveredOps_;

 private slots:
  void initTestCase() {
    const QString usual = qEnvironmentVariable("OPSCOPE_SOURCE_DIR", ".") + "/tests/data/keras_layers.tar.xz";
    QCOMPARE(QProcess::execute("tar", {"xf", qEnvironmentVariable("OPSCOPE_KERAS_CASES", usual), "-C", folder_.path()}),
             0);
  }

  void givesTheAnswersOfTheLibraryThatWroteTheFile() {
    std::vector<std::string> faults;
    for (const QFileInfo& answers : QDir(folder_.path()).entryInfoList({"*.npz"})) {
      std::string fault;
      const std::string error = test::errorOf([&] {
        const Graph graph = readModel(answers.filePath().chopped(4).toStdString());
        for (const Node& node : graph.nodes) coveredOps_.insert(node.op);
        fault = faultOf(graph, Npz(readFile(answers.filePath().toStdString())));
      });
      if (fault.empty() && error.empty()) continue;
      qWarning("%s: %s%s", qPrintable(answers.completeBaseName()), fault.c_str(), error.c_str());
      faults.push_back(answers.completeBaseName().toStdString());
    }
    QVERIFY2(faults.empty(), abridged(faults, 20).c_str());
  }

  void everyAdvertisedLayerHasACase() {
    // A function has several names, by library and kind of file, of which one case tries one.
    const auto isFunction = [](const std::string& op) {
      return op.starts_with("ops.") || op.starts_with("tf.") || op == "TrueDivide" || op == "NotEqual" ||
             op == "LogicalOr" || op == "Any";
    };
    std::vector<std::string> missing = knownOps(keras::dialect());
    std::erase_if(missing, [&](const std::string& op) { return coveredOps_.contains(op) || isFunction(op); });
    QVERIFY2(missing.empty(), ("Add models to tests/data/generate/keras_layers for " + joined(missing)).c_str());
  }
};

QTEST_GUILESS_MAIN(TestKerasLayers)
#include "tst_keras_layers.moc"
