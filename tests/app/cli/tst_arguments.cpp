#include "tests/app/cli/check_support.hpp"

using namespace opscope;
using namespace opscope::test;

namespace {

QString dimensionsOf(const QList<int>& shape) {
  QString text;
  for (const int size : shape) text += QString("dim { size: %1 } ").arg(size);
  return text;
}

QString attribute(const QString& name, const QString& value) {
  return QString(R"(attr { key: "%1" value { %2 } } )").arg(name, value);
}

QString node(const QString& name, const QString& op, const QStringList& inputs, const QString& attributes = {}) {
  QString text = QString(R"(node { name: "%1" op: "%2" )").arg(name, op);
  for (const QString& input : inputs) text += QString(R"(input: "%1" )").arg(input);
  return text + attributes + "}\n";
}

QString input(const QString& name, const QList<int>& shape, const QString& type = "DT_FLOAT") {
  return node(name, "Placeholder", {},
              attribute("dtype", "type: " + type) + attribute("shape", "shape { " + dimensionsOf(shape) + "}"));
}

QString integer(const QString& name, int value) {
  const QString tensor = QString("tensor { dtype: DT_INT32 tensor_shape {} int_val: %1 }").arg(value);
  return node(name, "Const", {}, attribute("dtype", "type: DT_INT32") + attribute("value", tensor));
}

QString scan(int axis) { return input("x", {20, 30, 4}) + integer("axis", axis) + node("y", "Cumsum", {"x", "axis"}); }

QString sum(const QList<int>& shape) { return input("x", shape) + node("y", "AddV2", {"x", "x"}); }

QString pool(const QString& layout) {
  const QString window = layout == "NCHW" ? "list { i: [1, 1, 2, 2] }" : "list { i: [1, 2, 2, 1] }";
  return input("x", {1, 8, 8, 8}) +
         node("y", "AvgPool", {"x"},
              attribute("ksize", window) + attribute("strides", window) + attribute("padding", R"(s: "VALID")") +
                  attribute("data_format", QString(R"(s: "%1")").arg(layout)));
}

QString convolution(int channelsPerGroup) {
  return input("x", {1, 16, 16, 8}) + input("filter", {3, 3, channelsPerGroup, 8}) +
         node("y", "Conv2D", {"x", "filter"},
              attribute("strides", "list { i: [1, 1, 1, 1] }") + attribute("padding", R"(s: "SAME")"));
}

QString tanhWith(const QString& attributes) { return input("x", {40, 40}) + node("y", "Tanh", {"x"}, attributes); }

QString product(int factor) {
  return input("x", {40, 40}, "DT_INT32") + integer("factor", factor) + node("scaled", "Mul", {"x", "factor"});
}

}  // namespace

/// What `check` makes of a node's arguments, by the survey of TensorFlow.js and its known faults.
class ArgumentsTest : public QObject {
  Q_OBJECT

  QJsonObject report(const QString& graph, const QString& target) const {
    return checked({written(folder_, "graph.pbtxt", graph.toUtf8()), "--target", target});
  }

  QTemporaryDir folder_;

 private slots:
  void verdicts_data() {
    QTest::addColumn<QString>("graph");
    QTest::addColumn<QString>("target");
    QTest::addColumn<QString>("verdict");
    QTest::addColumn<QString>("reason");
    const QList<int> rank7{2, 3, 2, 3, 2, 3, 8};
    QTest::newRow("an axis from the start") << scan(1) << "tfjs-cpu"
                                            << "runs"
                                            << "";
    QTest::newRow("an axis from the end") << scan(-2) << "tfjs-cpu"
                                          << "suspect"
                                          << "the axis sign is negative";
    QTest::newRow("rank 7 on cpu") << sum(rank7) << "tfjs-cpu"
                                   << "runs"
                                   << "";
    QTest::newRow("rank 7 on wasm") << sum(rank7) << "tfjs-wasm"
                                    << "suspect"
                                    << "is 7 or more";
    QTest::newRow("rank 7 on webgl") << sum(rank7) << "tfjs-webgl"
                                     << "fails"
                                     << "is 7 or more";
    QTest::newRow("a rank never tried") << sum({1, 1, 2, 2, 2, 2, 2, 2, 2}) << "tfjs-cpu"
                                        << "unknown"
                                        << "rank is 9";
    QTest::newRow("the usual layout") << pool("NHWC") << "tfjs-wasm"
                                      << "runs"
                                      << "";
    QTest::newRow("a dropped layout") << pool("NCHW") << "tfjs-wasm"
                                      << "suspect"
                                      << "drops the attribute data_format";
    QTest::newRow("one group") << convolution(8) << "tfjs-webgl"
                               << "runs"
                               << "";
    QTest::newRow("two groups") << convolution(4) << "tfjs-webgl"
                                << "fails"
                                << "no grouped convolutions";
    QTest::newRow("a new attribute, unset") << tanhWith(attribute("fast", "b: false")) << "tfjs-cpu"
                                            << "runs"
                                            << "";
    QTest::newRow("a new attribute, set") << tanhWith(attribute("fast", "b: true")) << "tfjs-cpu"
                                          << "unknown"
                                          << "fast is true";
    QTest::newRow("a backend that was not surveyed") << scan(-2) << "tfjs-tensorflow"
                                                     << "unknown"
                                                     << "not surveyed";
    const QString pair = attribute("value", "tensor { dtype: DT_COMPLEX64 tensor_shape {} scomplex_val: [1, 2] }");
    const QString weight = node("weight", "Const", {}, attribute("dtype", "type: DT_COMPLEX64") + pair);
    QTest::newRow("a complex weight") << weight + node("y", "Identity", {"weight"}) << "tfjs-wasm"
                                      << "fails"
                                      << "no kernel Complex";
    QTest::newRow("a large integer") << product(20'000'001) << "tfjs-webgl"
                                     << "suspect"
                                     << "2^24";
    QTest::newRow("a large integer on wasm") << product(20'000'001) << "tfjs-wasm"
                                             << "runs"
                                             << "";
  }

  void verdicts() {
    QFETCH(const QString, graph);
    QFETCH(const QString, target);
    QFETCH(const QString, reason);
    const QJsonObject answer = report(graph, target);
    QTEST(answer["verdict"].toString(), "verdict");
    const QJsonObject finding = answer["findings"][0].toObject();
    VERIFY_HAS(finding["reason"].toString(), reason);
    if (answer["verdict"] == "unknown") VERIFY_HAS(textOf(finding["remedies"]), "--run");
  }

  void aFaultInTheDataIsANoteOnItsNodes() {
    const QJsonObject onGpu = report(product(3), "tfjs-webgl");
    QCOMPARE(onGpu["verdict"], "runs");
    VERIFY_HAS(textOf(onGpu["notes"]), "these nodes meet any: scaled.");
    QVERIFY(!textOf(report(product(3), "tfjs-wasm")["notes"]).contains("2^24"));
    const QString best = input("x", {400}) + integer("k", 5) + node("best", "TopKV2", {"x", "k"});
    QCOMPARE(report(best, "tfjs-wasm@3.3.0")["verdict"], "runs");
    VERIFY_HAS(textOf(report(best, "tfjs-wasm@3.3.0")["notes"]), "these nodes meet any: best.");
    QVERIFY(!textOf(report(best, "tfjs-wasm@3.8.0")["notes"]).contains("equal values"));
  }

  void noBackendIsAdvisedThatSharesTheFault() {
    const auto advice = [&](const QString& graph, const QString& target) {
      return textOf(report(graph, target)["findings"][0]["remedies"]);
    };
    QVERIFY(!advice(pool("NCHW"), "tfjs-wasm").contains("another backend"));
    VERIFY_HAS(advice(sum({2, 3, 2, 3, 2, 3, 8}), "tfjs-wasm"), "this fault: cpu, ");
    QVERIFY(!advice(sum({2, 3, 2, 3, 2, 3, 8}), "tfjs-wasm").contains("webgl"));
  }
};

QTEST_GUILESS_MAIN(ArgumentsTest)
#include "tst_arguments.moc"
