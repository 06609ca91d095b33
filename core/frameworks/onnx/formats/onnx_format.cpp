#include "core/frameworks/onnx/formats/onnx_format.hpp"

#include <algorithm>

#include "core/formats/protobuf.hpp"
#include "core/formats/reading.hpp"
#include "core/frameworks/onnx/dialect.hpp"
#include "core/frameworks/onnx/formats/graph_reader.hpp"
#include "core/frameworks/onnx/nodes.hpp"
#include "core/tensor/text.hpp"

namespace opscope::onnx {
namespace {

constexpr int64_t kNewestIr = 13;

/// Before any node is parsed, so that too large a model is refused at once.
void checkSize(std::string_view bytes) {
  size_t count = 0;
  protobuf::forEachPart(bytes, schema::Model::kGraphFieldNumber, [&](std::string_view graph) {
    for (const int field : {schema::Graph::kNodesFieldNumber, schema::Graph::kWeightsFieldNumber})
      protobuf::forEachPart(graph, field, [&](std::string_view) { checkNodeCount(++count); });
  });
}

void describe(const schema::Model& model, Graph& graph) {
  auto& metadata = graph.metadata;
  if (!model.producer().empty()) metadata.emplace_back("producer", model.producer() + ' ' + model.producer_version());
  metadata.emplace_back("IR version", std::to_string(model.ir_version()));
  std::vector<std::string> sets;
  sets.reserve(graph.opSets.size());
  for (const auto& [domain, version] : graph.opSets)
    sets.push_back(fmt::format("{} {}", domain.empty() ? "ai.onnx" : domain, version));
  metadata.emplace_back("opsets", joined(sets));
  if (!model.description().empty()) metadata.emplace_back("description", model.description());
  for (const schema::Entry& entry : model.metadata()) metadata.emplace_back(entry.key(), entry.value());
  if (model.ir_version() > kNewestIr || opSetOf(graph, "") > kNewestOpSet) {
    graph.notes.push_back(fmt::format(
        "opscope knows ONNX up to IR {} and opset {}, and reads this newer file as those.", kNewestIr, kNewestOpSet));
  }
}

class OnnxFormat final : public Format {
 public:
  /// A small IR version, and then one of the fields that can come next.
  bool recognises(const Blob& content) const override {
    const std::string_view head = content.text();
    return head.size() > 3 && head[0] == '\x08' && head[1] > 0 &&
           std::string_view("\x12\x1A\x22\x28\x32\x3A\x42\x72").find(head[2]) != std::string_view::npos &&
           (head[1] > 2 || !protobuf::peek(head, schema::Model::kGraphFieldNumber).empty());
  }

  Graph read(const ModelFile& file) const override {
    checkSize(file.content.text());
    auto model = protobuf::parse<schema::Model>(file.content.text());
    // The imports follow the graph, so a file that was cut between two fields lacks them.
    if (!model.has_graph() || (model.op_sets().empty() && model.ir_version() >= 3))
      fail("it is truncated or damaged: it has no {}. Download or export it again",
           model.has_graph() ? "opset" : "graph");
    Graph graph = readGraph(model, file);
    if (graph.outputs.empty()) fail("its graph has no outputs. Export the model again");
    graph.dialect = &dialect();
    graph.fileType = &kFile;
    graph.producerVersion = static_cast<int32_t>(std::clamp<int64_t>(model.ir_version(), 0, 9999));
    describe(model, graph);
    model.clear_functions();
    graph.unparsed = protobuf::serialise(model);
    return graph;
  }

  std::string_view title() const override { return "ONNX"; }
  std::vector<std::string_view> endings() const override { return {".onnx"}; }
  Standing standingOf(std::string_view /*name*/, const Blob& /*head*/) const override { return Standing::Source; }

  std::optional<std::string> describeLookalike(const Blob& content) const override {
    if (content.text().size() < 8 || content.text().substr(4, 4) != "ORTM") return std::nullopt;
    return "a model in ONNX Runtime's own format (.ort). Open the .onnx file that it was made from";
  }
};

}  // namespace

const Format& format() {
  static const OnnxFormat kFormat;
  return kFormat;
}

}  // namespace opscope::onnx
