#include <QRegularExpression>
#include <QTest>
#include <random>

#include "core/drawing/badges.hpp"
#include "core/drawing/wrapping.hpp"
#include "core/frameworks/tensorflow/dialect.hpp"
#include "core/resources/data_paths.hpp"
#include "core/workbench/checking/checking.hpp"
#include "core/workbench/drawing/graph_drawing.hpp"
#include "tests/benchmarks/drawing/residual_network.hpp"

using namespace opscope;
using namespace opscope::drawing;

namespace {

Scene sceneOf(Graph graph, int targetRows = 0) {
  Document document{.title = "sample", .graph = std::make_shared<const Graph>(std::move(graph))};
  document.nodes.resize(document.graph->nodes.size());
  return buildScene(drawingSourceOf(std::make_shared<const Document>(std::move(document))), targetRows);
}

/// A chain with skips of any length, a few loops, and up to three functions.
Graph randomGraph(std::mt19937& random) {
  Graph graph{.dialect = &tensorflowDialect()};
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  const int functions = below(4);
  for (int function = -1; function < functions; ++function) {
    if (function >= 0) graph.functions.push_back({"f" + std::to_string(function)});
    const auto first = static_cast<NodeId>(graph.nodes.size());
    const int count = 1 + below(120);
    for (int at = 0; at < count; ++at) {
      Node node{.name = "n" + std::to_string(first + at), .op = "Add", .function = function};
      if (at > 0) node.inputs.push_back({first + std::max(at - 1 - below(2), 0)});
      if (below(8) == 0) node.inputs.push_back({first + below(count)});
      graph.add(node);
    }
  }
  return graph;
}

bool crossesACard(const Scene& scene, const Edge& edge) {
  for (size_t i = 1; i < edge.points.size(); ++i) {
    for (const int32_t card : scene.cardIndex.within(Rect::between(edge.points[i - 1], edge.points[i]))) {
      if (scene.cards[card].box.grown(-1).intersects(Rect::between(edge.points[i - 1], edge.points[i]))) return true;
    }
  }
  return false;
}

QString overviewOf(const char* model, const std::vector<NamedTarget>& targets = {}) {
  return QString::fromStdString(graphAsSvg(openDocument(dataPath(model)), {.targets = targets, .isOverview = true}));
}

/// Of the last card, with our four backends and these targets.
QString badgeTexts(const std::vector<Answer>& targets) {
  const Scene scene = sceneOf(residualNetwork(1), targetRowsFor(targets.size()));
  Annotations annotations;
  const auto add = [&](const std::string& name, bool isTarget, Answer answer) {
    annotations.columns.push_back({name, name, isTarget, std::vector(scene.cardOf.size(), answer)});
  };
  for (const std::string& name : backendNames()) add(name, false, name == "eigen" ? Answer::No : Answer::Yes);
  for (const Answer answer : targets)
    add(std::string(1, static_cast<char>('a' + annotations.columns.size() - 4)), true, answer);
  QStringList texts;
  for (const ShownBadge& badge : badgesOf(scene, scene.cards.back(), annotations))
    texts << (scene.cards.back().box.contains(badge.box) ? QString::fromStdString(badge.text) : "outside");
  return texts.join(" | ");
}

}  // namespace

class OverviewTest : public QObject {
  Q_OBJECT

 private slots:
  void wrappingKeepsCardsApartAndEdgesAttached() {
    std::mt19937 random(5);
    for (int round = 0; round < 40; ++round) {
      const Scene plain = sceneOf(randomGraph(random));
      const Scene scene = wrapScene(plain, 0.5 + round % 3);
      for (const Card& card : scene.cards) {
        QVERIFY(scene.bounds.contains(card.box));
        QCOMPARE(scene.cardIndex.within(card.box).size(), 1U);
        const int32_t function = scene.source.graph->node(card.node).function;
        const auto holdsIt = [&](const Region& region) {
          return region.box.contains(card.box) && std::cmp_equal(region.number, function);
        };
        QCOMPARE(std::ranges::count_if(scene.regions, holdsIt), function < 0 ? 0 : 1);
      }
      for (const Edge& edge : scene.edges) {
        QVERIFY(scene.cards[edge.from].box.grown(1).contains(edge.points.front()));
        QVERIFY(scene.cards[edge.to].box.grown(1).contains(edge.points.back()));
        QVERIFY(!crossesACard(scene, edge));
      }
    }
  }

  void anOverviewHasTheShapeOfAScreen_data() {
    QTest::addColumn<QByteArray>("model");
    for (const char* name : {"hand_landmark_full.tflite", "palm_detection_lite.tflite", "nanodet.json"})
      QTest::newRow(name) << QByteArray("models/") + name;
  }
  void anOverviewHasTheShapeOfAScreen() {
    QFETCH(QByteArray, model);
    const auto box = QRegularExpression(R"re(viewBox="\S+ \S+ (\S+) (\S+)")re").match(overviewOf(model.constData()));
    const double aspect = box.captured(1).toDouble() / box.captured(2).toDouble();
    QVERIFY2(aspect > 1.2 && aspect < 2.2, qPrintable(QString::number(aspect)));
  }

  void aSmallGraphStaysInOneColumn() {
    const Scene plain = sceneOf(residualNetwork(1));
    QVERIFY(wrapScene(plain, 2).bounds.width <= plain.bounds.width + 1);
  }

  void anOverviewNamesEachCauseAndRefusalOnce() {
    const QString svg = overviewOf("models/nanodet.json", {findTarget(targetFamilies(), "tfjs-wasm@3.3.0"),
                                                           findTarget(targetFamilies(), "tflite")});
    QCOMPARE(svg.count("✗ SparseToDense ×6 fails on wasm 3.3.0"), 1);
    QCOMPARE(svg.count("✗ tflite"), 1);
  }

  void ofManyBadgesOnlyTheExceptionsAreNamed() {
    using enum Answer;
    QCOMPARE(badgeTexts({Yes, No}), "✓ a | ✗ b | simd | no eigen | opencv | reference");
    QCOMPARE(badgeTexts({Yes, Yes, Yes}), "✓ all 3 targets | no eigen | +3");
    QCOMPARE(badgeTexts({Yes, Suspect, Yes, Yes, No, Yes, Yes}), "✗ e | ! b | ✓ 5 more | no eigen | +3");
    QCOMPARE(badgeTexts({No, No, No}), "✗ a | ✗ b | ✗ 1 | no eigen | +3");
  }
};

QTEST_APPLESS_MAIN(OverviewTest)
#include "tst_overview.moc"
