// A small TFLite file is put together here, with metadata and packed labels as the converter's tools add them.
#include <flatbuffers/flatbuffers.h>

#include <QProcess>
#include <QTemporaryDir>
#include <QTest>

#include "core/workbench/engine/document.hpp"
#include "core/workbench/files/files.hpp"
#include "core/workbench/picture/output_decoder.hpp"

using namespace opscope;

namespace {

class Builder {
 public:
  using Item = flatbuffers::Offset<void>;
  using Field = std::pair<int, std::variant<Item, uint8_t, uint32_t>>;

  Item table(const std::vector<Field>& fields) {
    const auto start = flat_.StartTable();
    for (const auto& [number, value] : fields) {
      const auto slot = flatbuffers::FieldIndexToOffset(number);
      if (const auto* item = std::get_if<Item>(&value)) flat_.AddOffset(slot, *item);
      if (const auto* byte = std::get_if<uint8_t>(&value)) flat_.AddElement(slot, *byte);
      if (const auto* word = std::get_if<uint32_t>(&value)) flat_.AddElement(slot, *word);
    }
    return {flat_.EndTable(start)};
  }
  template <typename T = Item>
  Item list(const std::vector<T>& items) {
    return flat_.CreateVector(items).Union();
  }
  Item text(const std::string& bytes) { return flat_.CreateString(bytes).Union(); }
  std::string finish(Item root, const char* identifier) {
    flat_.Finish(root, identifier);
    return {reinterpret_cast<const char*>(flat_.GetBufferPointer()), flat_.GetSize()};
  }

 private:
  flatbuffers::FlatBufferBuilder flat_;
};

/// Pixels from -1 to 1; boxes as a centre and a size, y first; and labels for the classes.
std::string metadata() {
  Builder b;
  const auto normalisation = b.table({{0, b.list<float>({127.5})}, {1, b.list<float>({127.5})}});
  const auto image = b.table({{4, b.list({b.table({{0, uint8_t{1}}, {1, normalisation}})})}});
  const auto form = b.table({{0, b.list<uint32_t>({1, 0, 3, 2})}, {1, uint8_t{3}}});
  const auto boxes = b.table({{0, b.text("location")}, {3, b.table({{0, uint8_t{3}}, {1, form}})}});
  const auto classes = b.table({{6, b.list({b.table({{0, b.text("labels.txt")}, {2, uint8_t{3}}})})}});
  const auto scores = b.table({{0, b.text("score")}});
  return b.finish(b.table({{3, b.list({b.table({{2, b.list({image})}, {3, b.list({boxes, classes, scores})}})})}}),
                  "M001");
}

/// Its three outputs are constants.
std::string detector(const std::string& about) {
  Builder b;
  std::vector<Builder::Item> buffers{b.table({}), b.table({{0, b.text(about)}})};
  std::vector<Builder::Item> tensors{b.table({{0, b.list<int>({1, 8, 8, 3})}, {3, b.text("image")}})};
  const auto add = [&](const std::string& name, const std::vector<int>& shape, const std::vector<float>& values) {
    tensors.push_back(b.table({{0, b.list(shape)}, {2, static_cast<uint32_t>(buffers.size())}, {3, b.text(name)}}));
    buffers.push_back(b.table({{0, b.text({reinterpret_cast<const char*>(values.data()), 4 * values.size()})}}));
  };
  add("a", {1, 2, 4}, {0.5, 0.25, 0.5, 0.25, 0, 0, 0, 0});
  add("b", {1, 2}, {1, 0});
  add("c", {1, 2}, {1, 0});
  const auto subgraph = b.table({{0, b.list(tensors)}, {1, b.list<int>({0})}, {2, b.list<int>({1, 2, 3})}});
  const auto entry = b.table({{0, b.text("TFLITE_METADATA")}, {1, 1U}});
  return b.finish(b.table({{0, 3U}, {2, b.list({subgraph})}, {4, b.list(buffers)}, {6, b.list({entry})}}), "TFL3");
}

}  // namespace

class MetadataTest : public QObject {
  Q_OBJECT

  DecodedOutputs decode(const std::string& file) {
    const std::string path = folder_.filePath("model.tflite").toStdString();
    writeFileAtomically(path, file);
    const std::shared_ptr<const Graph> graph = openGraph(path);
    const RunRequest request{{{.name = "image", .picture = Tensor(DType::UInt8, {1, 8, 8, 3})}}};
    const BoundRequest fed = bindRequest(*graph, request);
    OutputDecoder decoder(graph);
    range_ = decoder.statedRange();
    return decoder.decode(fedPicture(request).value(), fed,
                          makeRunner(*graph, fed.feeds, fed.fetches, {})->run(fed.tensors).outputs, {});
  }

  std::string zippedLabels() const {
    writeFileAtomically(folder_.filePath("labels.txt").toStdString(), "cat\r\ndog\r\n");
    QProcess zip;
    zip.setWorkingDirectory(folder_.path());
    zip.start("cmake", {"-E", "tar", "cf", "labels.zip", "--format=zip", "labels.txt"});
    zip.waitForFinished();
    QFile file(folder_.filePath("labels.zip"));
    return file.open(QFile::ReadOnly) ? file.readAll().toStdString() : "";
  }

  QTemporaryDir folder_;
  std::optional<PixelRange> range_;

 private slots:
  void givesTheRangeTheFormOfBoxesAndTheLabels() {
    const DecodedOutputs decoded = decode(detector(metadata()) + zippedLabels());
    QVERIFY2(decoded.notes.empty(), decoded.notes.empty() ? "" : decoded.notes[0].c_str());
    QCOMPARE(range_, PixelRange::MinusOneToOne);
    QCOMPARE(decoded.overlay.boxes.size(), 1U);
    const Detection& box = decoded.overlay.boxes[0];
    QCOMPARE((std::array{box.left, box.top, box.right, box.bottom}), (std::array{0.125, 0.25, 0.375, 0.75}));
    QCOMPARE(box.what.label, "dog");
  }

  void damageIsToldAndTheRestIsDrawn() {
    const DecodedOutputs withoutZip = decode(detector(metadata()));
    QCOMPARE(withoutZip.overlay.boxes.size(), 1U);
    QVERIFY(withoutZip.notes.at(0).find("metadata cannot be read") != std::string::npos);
    QVERIFY(decode(detector(metadata().substr(0, 40))).notes.at(0).find("metadata cannot be read") !=
            std::string::npos);
  }
};

QTEST_GUILESS_MAIN(MetadataTest)
#include "tst_metadata.moc"
