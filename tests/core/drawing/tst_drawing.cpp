#include <QTest>
#include <QXmlStreamReader>
#include <random>

#include "core/drawing/painter.hpp"
#include "core/frameworks/tensorflow/dialect.hpp"
#include "core/frameworks/tensorflow/formats/endpoints.hpp"
#include "core/workbench/checking/checking.hpp"
#include "core/workbench/drawing/graph_drawing.hpp"
#include "tests/benchmarks/drawing/residual_network.hpp"

using namespace opscope;
using namespace opscope::drawing;

namespace {

constexpr Color kBlack = 0xff000000;
constexpr Color kRed = 0xffff0000;

std::shared_ptr<const Document> documentOf(Graph graph) {
  Document document{.title = "sample", .graph = std::make_shared<const Graph>(std::move(graph))};
  document.nodes = reportNodes(*document.graph);
  return std::make_shared<const Document>(std::move(document));
}

NodeId nodeNamed(const Document& document, const char* name) { return findTensor(*document.graph, name).node; }

Scene sceneOf(const std::shared_ptr<const Document>& document, const Folding& folding = {}) {
  return buildScene(drawingSourceOf(document), 0, folding);
}

Folding foldingOf(const Scene& scene, std::string_view path) {
  Folding folding;
  for (const Group& group : scene.grouping.groups) folding.setFolded(group, group.path == path);
  return folding;
}

/// The contents of all elements of that name; nothing where the SVG is not well-formed.
QStringList textsOf(const std::string& svg, const char* element = "text") {
  QStringList texts;
  QXmlStreamReader reader(QByteArray::fromStdString(svg));
  while (!reader.atEnd()) {
    if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == QString(element))
      texts << reader.readElementText();
  }
  return reader.hasError() ? QStringList() : texts;
}

struct CountingSurface : Surface {
  void box(const Rect& /*rect*/, double /*radius*/, Color fill, const Stroke& /*outline*/) override {
    fills.push_back(fill);
  }
  void line(const Path& /*path*/, const Stroke& /*stroke*/) override {}
  void triangle(const std::array<Point, 3>& /*corners*/, Color /*fill*/) override {}
  double label(const Rect& /*rect*/, std::string_view /*text*/, Font /*font*/, Color color, Align /*align*/) override {
    labels += color == kNoColor ? 0 : 1;
    return 0;
  }

  std::vector<Color> fills;
  int labels = 0;
};

}  // namespace

class DrawingTest : public QObject {
  Q_OBJECT

 private slots:
  void theIndexFindsWhatASearchOfAllBoxesDoes() {
    std::mt19937 random(1);
    const auto box = [&] {
      return Rect{1.0 * (random() % 900), 1.0 * (random() % 9000), 1.0 * (random() % 200), 1.0 * (random() % 300)};
    };
    std::vector<Rect> boxes(500);
    std::ranges::generate(boxes, box);
    const BoxIndex index(boxes);
    for (int round = 0; round < 50; ++round) {
      const Rect area = box();
      std::vector<int32_t> expected;
      for (int32_t at = 0; at < std::ssize(boxes); ++at) {
        if (boxes[at].intersects(area)) expected.push_back(at);
      }
      std::vector<int32_t> found = index.within(area);
      std::ranges::sort(found);
      QCOMPARE(found, expected);
    }
  }

  void theSvgHasOpsShapesConstantsTargetsAndTimes() {
    const auto document = documentOf(residualNetwork(1));
    const std::vector<StepInfo> steps{
        {"conv",
         "simd",
         {nodeNamed(*document, "stage_0/block_0/conv_1"), nodeNamed(*document, "stage_0/block_0/relu")}}};
    const std::vector<double> ms{1.5};
    const std::string svg = graphAsSvg(document, {{findTarget(targetFamilies(), "tfjs-wasm@3.3.0")}, steps, ms});
    const QStringList texts = textsOf(svg);
    QCOMPARE(texts.count("Conv2D"), 2);
    QCOMPARE(texts.count("✓ wasm 3.3.0"), 5);
    QCOMPARE(texts.count("1.50 ms"), 1);
    for (const char* text : {"1×16×16×4", "output  1×16×16×4", "const  ⟨3×3×4×4⟩", "↑ fused into Conv2D"})
      QVERIFY2(texts.contains(text), text);
    QVERIFY(textsOf(svg, "title").contains("stage_0/block_0/add"));
  }

  void anyNameStaysText() {
    Graph graph{.dialect = &tensorflowDialect()};
    graph.add({.name = "</title><script>alert(1)</script>&amp;é漢😀", .op = "<b>&"});
    graph.add({.name = std::string("a\0\x1b\xff\xed\xa0\x80\xef\xbf\xbf\xc3", 11),
               .op = std::string(100'000, 'W'),
               .inputs = {{0}}});
    const std::string svg = graphAsSvg(documentOf(graph));
    QVERIFY(textsOf(svg, "title").contains(QString::fromStdString(graph.nodes[0].name)));
    QVERIFY(textsOf(svg).contains("<b>&"));
    QVERIFY(svg.find("<script") == std::string::npos);
    QVERIFY(svg.size() < 10'000);
  }

  void anEmptyGraphIsStillAnSvg() {
    QCOMPARE(textsOf(graphAsSvg(documentOf({.dialect = &tensorflowDialect()})), "title"), QStringList("sample"));
  }

  void aFewIndicesShowTheirValues() {
    Graph graph{.dialect = &tensorflowDialect()};
    graph.add(makePlaceholder("x", DType::Float32, Shape{2, 3}));
    graph.add(makeConstant("order", Tensor::ofInts({1, 0})));
    graph.add({.name = "turn", .op = "Transpose", .inputs = {{0}, {1}}});
    guessEndpoints(graph);
    QCOMPARE(sceneOf(documentOf(graph)).cardFor(2)->detail, std::string("const  [1, 0]"));
  }

  void aFoldedScopeHasTheWorstAnswerAndTheTotalTime() {
    const auto document = documentOf(residualNetwork(3));
    const NodeId conv = nodeNamed(*document, "stage_0/block_1/conv_2");
    const NodeId add = nodeNamed(*document, "stage_0/block_1/add");
    const Scene scene = sceneOf(document, foldingOf(sceneOf(document), "stage_0/block_1"));
    QCOMPARE(scene.cards.size(), 12U);
    const Card& group = *scene.cardFor(conv);
    QCOMPARE(group.title, std::string("block_1"));
    QCOMPARE(group.shape, std::string("1×16×16×4"));
    QVERIFY(!scene.groupAround(group));  // stage_0 only wraps the whole model

    Annotations annotations{{{"target", "target", true, std::vector(document->nodes.size(), Answer::Yes)}}};
    annotations.columns[0].answers[conv] = Answer::Suspect;
    QCOMPARE(badgeOf(group, annotations, 0).answer, Answer::Suspect);
    annotations.columns[0].answers[add] = Answer::No;
    QCOMPARE(badgeOf(group, annotations, 0).answer, Answer::No);
    const std::vector<StepInfo> steps{
        {"", "", {conv}}, {"", "", {add}}, {"", "", {nodeNamed(*document, "stage_0/block_2/add")}}};
    annotateTimes(annotations, *document, steps, std::vector<double>{1, 2, 4});
    QCOMPARE(statusOf(scene, group, annotations).ms, 3.0);
    QCOMPARE(statusOf(scene, group, annotations).faults, 1);
  }

  void scopesFoldToADepth() {
    const auto document = documentOf(residualNetwork(20));
    QCOMPARE(textsOf(graphAsSvg(document, {.scopeDepth = 0})).filter("50 nodes").size(), 2);
    QCOMPARE(textsOf(graphAsSvg(document, {.scopeDepth = 1})).filter("5 nodes").size(), 20);
  }

  void onlyARealCycleIsALoop() {
    Graph graph{.dialect = &tensorflowDialect()};
    graph.add(makePlaceholder("x", DType::Float32, Shape{}));
    for (const char* name : {"a/1", "b", "a/2"})
      graph.add({.name = name, .op = "Relu", .inputs = {{NodeId(graph.nodes.size() - 1)}}});
    const auto chain = documentOf(graph);
    const Scene folded = sceneOf(chain, foldingOf(sceneOf(chain), "a"));
    QCOMPARE(folded.cards.size(), 3U);
    QCOMPARE(std::ranges::count(folded.edges, true, &Edge::isLoop), 0);
    graph.nodes[1].inputs.push_back({3});
    QCOMPARE(textsOf(graphAsSvg(documentOf(graph))).count("↻ loop"), 1);
  }

  void theWorkOfAFrameFollowsTheViewAndNotTheGraph() {
    const Scene scene = sceneOf(documentOf(residualNetwork(1000)));
    Annotations annotations{.marks = std::vector<Mark>(scene.cardOf.size())};
    annotations.marks[scene.cards[2500].node] = {"wrong", 1, true};
    const auto paint = [&](double zoom) {
      CountingSurface surface;
      paintScene({surface, scene, annotations, {.text = kBlack, .bad = kRed}}, {{0, 0, 800 / zoom, 600 / zoom}, zoom});
      return surface;
    };
    QVERIFY(paint(1).labels > 0 && paint(1).fills.size() < 100);
    const CountingSurface whole = paint(600 / scene.bounds.height);
    QCOMPARE(whole.labels, 0);
    QVERIFY(whole.fills.size() < 700);
    QCOMPARE(whole.fills.back(), kRed);
  }

  void fromAfarTheScopesThatFitAreNamed() {
    const Scene scene = sceneOf(documentOf(residualNetwork(40)));
    const auto namesAt = [&](double zoom) {
      CountingSurface surface;
      paintLandmarks({surface, scene, {}, {.text = kBlack}}, {{0, 0, 800 / zoom, 600 / zoom}, zoom});
      return surface.labels;
    };
    QCOMPARE(namesAt(600 / scene.bounds.height), 4);               // the stages
    QCOMPARE(namesAt(600 / scene.cards[15].box.bottom() / 2), 6);  // the first blocks
    QCOMPARE(namesAt(1), 0);
  }

  void ofTwoScopesSideBySideOnlyTheOuterIsNamed() {
    Graph graph{.dialect = &tensorflowDialect()};
    graph.add(makePlaceholder("x", DType::Float32, Shape{}));
    for (const std::string scope : {"a/", "b/"}) {
      graph.add({.name = scope + '2',
                 .op = "Relu",
                 .inputs = {{graph.add({.name = scope + '1', .op = "Relu", .inputs = {{0}}})}}});
    }
    const Scene scene = sceneOf(documentOf(graph));
    CountingSurface surface;
    paintLandmarks({surface, scene, {}, {.text = kBlack}}, {{0, 0, 8000, 6000}, 0.1});
    QCOMPARE(surface.labels, 1);
  }
};

QTEST_APPLESS_MAIN(DrawingTest)
#include "tst_drawing.moc"
