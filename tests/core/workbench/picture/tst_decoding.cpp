#include <QTest>

#include "core/frameworks/tensorflow/dialect.hpp"
#include "core/workbench/engine/picture_input.hpp"
#include "core/workbench/picture/output_decoder.hpp"

using namespace opscope;

namespace {

struct Given {
  Tensor tensor;
  std::string name = "output";
  Quantization quantization;
};

Tensor floats(Shape shape, const std::vector<float>& values) { return Tensor::of<float>(std::move(shape), values); }

Tensor filled(const Shape& shape, const std::function<double(int64_t)>& valueAt) {
  Tensor tensor(DType::Float32, shape);
  for (int64_t i = 0; i < tensor.size(); ++i) tensor.data<float>()[i] = static_cast<float>(valueAt(i));
  return tensor;
}

DrawingChoices labelled(std::string_view text) {
  return {.labels = std::make_shared<const Labels>(parseLabels({std::as_bytes(std::span(text))}))};
}

/// As if a model with an input 200 wide and 100 high had given these.
DecodedOutputs decode(const std::vector<Given>& outputs, const DrawingChoices& choices = {},
                      const Shape& input = {1, 100, 200, 3}) {
  Graph graph{.dialect = &tensorflowDialect()};
  BoundRequest fed{.feeds = {{{graph.add(makePlaceholder("x", DType::Float32, input))}, DType::Float32, input}}};
  std::vector<Tensor> tensors;
  for (const Given& output : outputs) {
    fed.fetches.push_back(
        {graph.add({.name = output.name, .op = "Identity", .outputs = {{.quantization = output.quantization}}})});
    fed.fetchNames.push_back(output.name);
    tensors.push_back(output.tensor);
  }
  return OutputDecoder(std::make_shared<const Graph>(graph))
      .decode({"x", Tensor(DType::UInt8, {1, 4, 4, 3})}, fed, tensors, choices);
}

QString boxesOf(const DecodedOutputs& decoded) {
  QStringList boxes;
  for (const Detection& box : decoded.overlay.boxes) {
    boxes << QString::asprintf("%.2f %.2f %.2f %.2f #%d%s %.1f", box.left, box.top, box.right, box.bottom,
                               static_cast<int>(box.what.index), box.what.label.c_str(), box.what.score);
  }
  return boxes.join(", ");
}

QString pointOf(const DecodedOutputs& decoded, size_t index) {
  const Keypoint& point = decoded.overlay.figures.at(0).at(index);
  return QString::asprintf("%.3f %.3f", point.x, point.y);
}

/// Whether the first and the last place of the mask are tinted.
std::pair<bool, bool> cornersOf(const DecodedOutputs& decoded) {
  const std::span<const uint8_t> mask = decoded.overlay.mask.values<uint8_t>();
  return {mask[3] > 100, mask.back() > 100};
}

}  // namespace

class DecodingTest : public QObject {
  Q_OBJECT

 private slots:
  void classesComeFromProbabilitiesLogitsAndQuantisedScores() {
    for (const Given& given :
         {Given{floats({1, 3}, {0.25, 0.75, 0})}, Given{floats({1, 3, 1, 1}, {2, 2 + std::log(3.0F), -30})},
          Given{Tensor::of<int8_t>({1, 3}, {-64, 64, -128}), "output", {{1 / 256.0F}, {-128}}}}) {
      const DecodedOutputs decoded = decode({given}, labelled("cat\ndog\nowl"));
      QVERIFY2(decoded.account.starts_with("Guessed classes"), decoded.account.c_str());
      QCOMPARE(decoded.overlay.classes.at(0).label, "dog");
      QCOMPARE(static_cast<float>(decoded.overlay.classes[0].score), 0.75F);
      QVERIFY(decoded.notes.empty());
    }
  }

  void fiveLogitsAreNoBox() { QCOMPARE(decode({{floats({1, 5}, {-2, -1, 3, 1, 0.5})}}).kind, OutputKind::Classes); }

  void labelsThatDoNotFitAndNaNsAreTold() {
    QVERIFY(decode({{floats({1, 2}, {0.5, 0.5})}}, labelled("a\nb\nc\nd")).notes.at(0).find("4 labels") !=
            std::string::npos);
    const DecodedOutputs decoded = decode({{floats({1, 2}, {NAN, 0.5})}});
    QVERIFY(!decoded.kind && decoded.notes.at(0).find("NaN") != std::string::npos);
  }

  void separateBoxesAreFoundWhateverTheirOrderAndNames() {
    const Given boxes{floats({1, 3, 4}, {0.1F, 0.2F, 0.5F, 0.6F, 0, 0, 1, 1, 0, 0, 1, 1}), "a"};
    const Given scores{floats({1, 3}, {0.9F, 0.1F, 0.8F}), "b"};
    const Given anchors{floats({1, 3}, {700, 31, 5}), "c"};
    const Given count{floats({1}, {2}), "d"};
    const Tensor classes = floats({1, 3}, {1.99F, 1, 1});
    QCOMPARE(boxesOf(decode({anchors, scores, count, {classes}, boxes})), "0.20 0.10 0.60 0.50 #2 0.9");
    QCOMPARE(boxesOf(decode({boxes, scores, count, {classes, "detection_classes"}}, labelled("cat\ndog"))),
             "0.20 0.10 0.60 0.50 #2dog 0.9");
    QCOMPARE(decode({{Tensor(DType::Float32, {1, 0, 4})}, {floats({1}, {0}), "d"}}).kind, OutputKind::Boxes);
  }

  void rowsOfBoxesAreToldApartByTheirValues() {
    for (std::vector<float> row : std::vector<std::vector<float>>{{40, 10, 120, 50, 0.9F, 2},
                                                                  {2, 0.9F, 40, 10, 120, 50},
                                                                  {0, 2, 0.9F, 0.2F, 0.1F, 0.6F, 0.5F},
                                                                  {0, 10, 40, 50, 120, 0.9F, 2}}) {
      const int64_t columns = std::ssize(row);
      row.resize(2 * row.size());
      QCOMPARE(boxesOf(decode({{floats({1, 2, columns}, row)}})), "0.20 0.10 0.60 0.50 #2 0.9");
    }
  }

  void overlappingCellsBecomeOneBox() {
    constexpr int64_t kCells = 400;
    const auto valueAt = [](int64_t i) {
      const auto [part, cell] = std::div(i, kCells);
      const double score = cell == 200 ? 0.9 : cell == 201 ? 0.8 : 0.01;
      return std::array{static_cast<double>(cell) / 2, 50.0, 40.0, 20.0, 0.01, score}.at(part);
    };
    QCOMPARE(boxesOf(decode({{filled({1, 6, kCells}, valueAt)}}, {}, {1, 3, 100, 200})), "0.40 0.40 0.60 0.60 #1 0.9");
  }

  void anchorsAreNotDecoded() {
    const auto noise = [](int64_t i) { return static_cast<double>(i * i * 7919 % 251) / 60 - 2; };
    for (const int64_t columns : {4, 18}) {
      const DecodedOutputs decoded =
          decode({{filled({1, 896, columns}, noise), "a"}, {filled({1, 896, 1}, [](int64_t) { return 0.4; }), "b"}});
      QVERIFY2(!decoded.kind && decoded.account.find("anchors") != std::string::npos, decoded.account.c_str());
    }
  }

  void masksComeInEitherLayout() {
    constexpr int64_t kPlaces = 200;
    const auto isLower = [](int64_t place) { return place >= kPlaces / 2 ? 1 : 0; };
    for (const Tensor& tensor :
         {filled({1, 10, 20, 1}, isLower), filled({1, 1, 10, 20}, [&](int64_t i) { return 12 * isLower(i) - 6; }),
          filled({1, 10, 20}, [&](int64_t i) { return 7 * isLower(i); }).converted(DType::Int64),
          filled({1, 10, 20, 2}, [&](int64_t i) { return i % 2 == isLower(i / 2) ? 4 : -4; }),
          filled({1, 21, 10, 20}, [&](int64_t i) { return i / kPlaces == 15L * isLower(i % kPlaces); })}) {
      const DecodedOutputs decoded = decode({{tensor}});
      QCOMPARE(decoded.kind, OutputKind::Mask);
      QCOMPARE(decoded.overlay.mask.shape(), (Shape{10, 20, 4}));
      QCOMPARE(cornersOf(decoded), std::pair(false, true));
      QCOMPARE(static_cast<float>(decoded.overlay.classes.at(0).score), 0.5F);
    }
  }

  void keypointsComeFromListsAndHeatMaps() {
    const auto repeating = [](std::array<double, 3> point) { return [point](int64_t i) { return point.at(i % 3); }; };
    QCOMPARE(pointOf(decode({{filled({1, 1, 17, 3}, repeating({0.25, 0.5, 0.9}))}}), 16), "0.500 0.250");
    QCOMPARE(pointOf(decode({{filled({1, 63}, repeating({100, 25, -3}))}}), 20), "0.500 0.250");
    const Tensor heat = filled({1, 14, 10, 20}, [](int64_t i) { return i % 200 == 2 * 20 + 10; });
    QCOMPARE(pointOf(decode({{heat}}), 13), "0.525 0.250");
    const Given fractions{filled({1, 12}, repeating({0.5, 0.25, 0}))};
    QCOMPARE(decode({fractions}).kind, OutputKind::Classes);
    QCOMPARE(pointOf(decode({fractions}, {OutputKind::Keypoints}), 3), "0.500 0.250");
    QVERIFY(decode({fractions}, {OutputKind::Mask}).account.find("cannot be drawn as mask") != std::string::npos);
  }

  void aGreyInputTakesAColourPhoto() {
    const Tensor red = Tensor::of<uint8_t>({1, 1, 1, 3}, {255, 0, 0});
    for (const Shape& shape :
         std::vector<Shape>{{1, 28, 28, 1}, {-1, 1, 28, 28}, {28, 28, 1}, {-1, 28, 28}, {-1, 784}}) {
      const Tensor grey = pictureTensor(red, DType::Float32, shape, {});
      QCOMPARE(grey.shape(), assumedShape(shape).value());
      QCOMPARE(grey.values<float>().back(), 0.299F);
    }
  }

  void thePictureInputIsFoundByItsShape() {
    Graph graph;
    for (const Shape& shape : std::vector<Shape>{{}, {1, 16000}, {1, 4, 4, 64}, {-1, 3, -1, -1}}) {
      QVERIFY(!pictureInput(graph));
      graph.inputs.push_back({{graph.add(makePlaceholder("x", DType::Float32, shape))}});
    }
    QCOMPARE(pictureInput(graph), 3U);
  }
};

QTEST_GUILESS_MAIN(DecodingTest)
#include "tst_decoding.moc"
