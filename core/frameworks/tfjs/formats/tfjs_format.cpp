#include "core/frameworks/tfjs/formats/tfjs_format.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/formats/reading.hpp"
#include "core/formats/text.hpp"
#include "core/frameworks/tensorflow/formats/endpoints.hpp"
#include "core/frameworks/tensorflow/formats/linker.hpp"
#include "core/frameworks/tfjs/dialect.hpp"
#include "core/frameworks/tfjs/formats/attributes.hpp"
#include "core/frameworks/tfjs/formats/layers_model.hpp"
#include "core/frameworks/tfjs/formats/weights.hpp"
#include "core/tensor/text.hpp"

namespace opscope::tfjs {
namespace {

void requireGraphModel(const Json& document) {
  const Json& topology = member(document, "modelTopology");
  if (member(topology, "node").empty()) {
    fail(
        "it is JSON, but not a TF.js graph model: it has no nodes under \"modelTopology\". Open the model.json that "
        "tensorflowjs_converter wrote");
  }
}

/// Takes the document apart as it goes, so that what is left at the end is what we do not model.
class ModelReader {
 public:
  explicit ModelReader(const ModelFile& file) : file_(file), linker_(graph_) { parseJson(file, document_, order_); }

  Graph read() {
    if (isLayersModel(document_)) return readLayersModel(document_, file_);
    requireGraphModel(document_);
    graph_.dialect = &tfjsDialect();
    graph_.fileType = &kTfjsModelFile;
    weights_ = readWeights(take(document_, "weightsManifest"), file_);
    Json topology = take(document_, "modelTopology");
    readNodes(take(topology, "node"), kMainGraph);
    if (!member(topology, "library").is_null()) {
      for (Json& function : take(topology["library"], "function")) readFunction(function);
    }
    graph_.producerVersion = static_cast<int32_t>(integerOf(member(member(topology, "versions"), "producer")));
    document_["modelTopology"] = std::move(topology);
    keepSpareWeights();
    linker_.link();
    readSignature();
    for (const char* key : {"generatedBy", "convertedBy"}) {
      if (const Json& value = member(document_, key); value.is_string())
        graph_.metadata.emplace_back(key, textOf(value));
    }
    noteNames("These constants have no weight in the manifest, so TF.js cannot run them", weightless_);
    graph_.unparsed = leftoverText(document_);
    return std::move(graph_);
  }

 private:
  void noteNames(std::string_view what, const std::vector<std::string>& names) {
    if (!names.empty()) graph_.notes.push_back(fmt::format("{}: {}.", what, abridged(names, 5)));
  }

  void readNodes(Json nodes, int32_t function) {
    checkNodeCount(itemsOf(nodes).size());
    for (Json& slot : nodes) {
      checkStop(file_.stop);
      Json json = std::move(slot);
      Node node{.name = textOf(take(json, "name")), .op = textOf(take(json, "op")), .function = function};
      if (node.name.empty() || node.op.empty())
        fail("the node '{}' lacks a name or an op. Export the model again", node.name);
      std::vector<std::string> inputs;
      within("node", node.name, [&] {
        for (const Json& input : take(json, "input")) inputs.push_back(textOf(input));
        readAttributes(json, node);
      });
      node.unparsed = leftoverText(json);
      linker_.addNode(std::move(node), std::move(inputs));
    }
  }

  void readAttributes(Json& json, Node& node) {
    Json attributes = take(json, "attr");
    if (node.isConstant()) attachWeight(member(take(attributes, "value"), "tensor"), node, json);
    if (node.isPlaceholder() || node.op == "PlaceholderWithDefault") {
      const DType dtype = typeOf(member(member(attributes, "dtype"), "type"));
      node.outputs = {{.dtype = dtype == DType::Unknown && node.isPlaceholder() ? DType::Float32 : dtype,
                       .shape = shapeOf(member(member(attributes, "shape"), "shape"))}};
    }
    node.attributes.reserve(attributes.size());
    for (const auto& [name, value] : membersOf(attributes)) {
      node.attributes.push_back(readAttribute(name, value));
      if (!isModelledWhole(node.attributes.back(), value)) json["attr"][name] = value;
    }
  }

  void attachWeight(const Json& proto, Node& node, Json& leftover) {
    auto found = weights_.find(node.name);
    if (found == weights_.end() && node.function != kMainGraph) {
      found = weights_.find(graph_.functions[node.function].name + "/" + node.name);
    }
    if (found != weights_.end()) {
      found->second.isUsed = true;
      node.outputs = {found->second.declared};
      node.value = found->second.stored;
      if (node.outputs[0].quantization) leftover[kExactScale] = found->second.scale;
      return;
    }
    weightless_.push_back(node.name);
    node.outputs = {{.dtype = typeOf(member(proto, "dtype")), .shape = shapeOf(member(proto, "tensorShape"))}};
    node.value = inlineTensor(proto);
  }

  void readFunction(Json& json) {
    Json nodes = take(json, "nodeDef");
    const Json returned = take(json, "ret");
    const Json& signature = member(json, "signature");
    Function function{.name = textOf(member(signature, "name")), .unparsed = leftoverText(json)};
    std::vector<std::string> results;
    for (const Json& output : itemsOf(member(signature, "outputArg"))) {
      function.resultNames.push_back(textOf(member(output, "name")));
      const auto result = returned.find(function.resultNames.back());
      results.push_back(result == returned.end() ? function.resultNames.back() : textOf(*result));
    }
    const int32_t index = linker_.addFunction(std::move(function), std::move(results));
    for (const Json& input : itemsOf(member(signature, "inputArg"))) {
      Node argument = makePlaceholder(textOf(member(input, "name")), typeOf(member(input, "type")), std::nullopt);
      argument.function = index;
      linker_.addArgument(std::move(argument));
    }
    readNodes(std::move(nodes), index);
  }

  /// The graph that fills lookup tables stays unparsed. Its weights become constants, so that a writer has them.
  void keepSpareWeights() {
    const bool hasInitializer = !member(document_, "modelInitializer").empty();
    std::vector<std::string> unused;
    for (const auto& [name, weight] : weights_) {
      if (weight.isUsed) continue;
      if (hasInitializer && !linker_.find(name)) {
        linker_.addNode({.name = name, .op = "Const", .outputs = {weight.declared}, .value = weight.stored}, {});
      } else {
        unused.push_back(name);
      }
    }
    noteNames("No constant uses these weights", unused);
    if (hasInitializer) graph_.notes.emplace_back("The graph that fills the model's lookup tables is not shown.");
  }

  void readSignature() {
    // TF.js prefers the older place.
    const Json& metadata = member(document_, "userDefinedMetadata");
    const Json& signature = metadata.contains("signature") && !metadata["signature"].is_null()
                                ? metadata["signature"]
                                : member(document_, "signature");
    std::vector<std::string> missing;
    graph_.inputs = readEndpoints(member(signature, "inputs"), missing);
    graph_.outputs = readEndpoints(member(signature, "outputs"), missing);
    // Freezing turns captured variables into constants, but leaves them in the signature.
    std::erase_if(graph_.inputs, [&](const Endpoint& input) { return graph_.node(input.tensor.node).isConstant(); });
    noteNames("The signature names tensors that the graph does not have", missing);
    guessEndpoints(graph_);
  }

  std::vector<Endpoint> readEndpoints(const Json& entries, std::vector<std::string>& missing) {
    std::map<size_t, Endpoint> ordered;
    for (const auto& [key, entry] : membersOf(entries)) {
      const std::string name = member(entry, "name").is_null() ? key : textOf(member(entry, "name"));
      const TensorRef tensor = linker_.find(name);
      if (!tensor) {
        missing.push_back(name);
        continue;
      }
      ordered[order_.at(&entry)] = {tensor, key};
      Node& node = graph_.nodes[tensor.node];
      if (node.isPlaceholder() && !node.outputs[0].shape) node.outputs[0].shape = shapeOf(member(entry, "tensorShape"));
    }
    std::vector<Endpoint> endpoints;
    endpoints.reserve(ordered.size());
    for (auto& [position, endpoint] : ordered) endpoints.push_back(std::move(endpoint));
    return endpoints;
  }

  static const Json::object_t& membersOf(const Json& object) {
    static const Json::object_t kNone;
    if (object.is_object()) return object.get_ref<const Json::object_t&>();
    if (!object.empty()) fail("there is a JSON {} where an object belongs. Export the model again", object.type_name());
    return kNone;
  }

  const ModelFile& file_;
  Json document_;
  MemberOrder order_;
  Weights weights_;
  std::vector<std::string> weightless_;
  Graph graph_;
  tensorflow::Linker linker_;
};

class TfjsFormat final : public Format {
 public:
  bool recognises(const Blob& content) const override {
    const std::string start = textStart(content);
    // A binary GraphDef may start with a line feed and a brace too, but soon has other control characters.
    const auto isBinary = [](unsigned char letter) {
      return letter < ' ' && letter != '\n' && letter != '\r' && letter != '\t';
    };
    return start.starts_with('{') && std::ranges::none_of(start, isBinary);
  }

  Graph read(const ModelFile& file) const override { return ModelReader(file).read(); }

  std::string_view title() const override { return "TF.js graph and Layers models"; }
  std::vector<std::string_view> endings() const override { return {"model.json"}; }
  Standing standingOf(std::string_view name, const Blob& head) const override {
    const Blob text = textHead(head);
    const auto holds = [&](std::string_view word) { return text.text().find(word) != std::string_view::npos; };
    if (!holds("\"modelTopology\"") && !holds("\"weightsManifest\""))
      return name.ends_with("model.json") ? Standing::Fallback : Standing::Unrelated;
    return Standing::Model;
  }
};

}  // namespace
}  // namespace opscope::tfjs

const opscope::Format& opscope::tfjsFormat() {
  static const tfjs::TfjsFormat format;
  return format;
}
