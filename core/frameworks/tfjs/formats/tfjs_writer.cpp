#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/frameworks/tensorflow/formats/data_types.hpp"
#include "core/frameworks/tensorflow/formats/writing.hpp"
#include "core/frameworks/tfjs/dialect.hpp"
#include "core/frameworks/tfjs/formats/loadable.hpp"
#include "core/frameworks/tfjs/formats/tfjs_format.hpp"
#include "core/tensor/error.hpp"

namespace opscope {
namespace {

using Document = nlohmann::ordered_json;  // TF.js takes the order of inputs and outputs from the signature
using Kind = Attribute::Kind;
using tensorflow::nameOfDtype;

constexpr size_t kShardBytes = size_t{4} << 20U;

Document parsedLeftover(const std::string& unparsed) {
  return unparsed.empty() ? Document::object() : Document::parse(unparsed);
}

/// The member, or null. Anything but an object has no members.
const Document& at(const Document& object, const std::string& key) {
  static const Document kNull;
  const auto found = object.find(key);
  return found == object.end() ? kNull : *found;
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t start = 0; start < bytes.size(); start += 3) {
    const size_t count = std::min<size_t>(bytes.size() - start, 3);
    uint32_t group = 0;
    for (size_t i = 0; i < count; ++i) group |= uint32_t{static_cast<uint8_t>(bytes[start + i])} << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i) text += i <= count ? kDigits[(group >> (18 - 6 * i)) & 63U] : '=';
  }
  return text;
}

std::string_view rawBytes(const Tensor& tensor) {
  return {reinterpret_cast<const char*>(tensor.bytes()), tensor.byteSize()};
}

Document shapeJson(const DeclaredShape& shape) {
  Document json = Document::object();
  if (!shape) json["unknownRank"] = true;
  for (const int64_t size : shape.value_or(Shape{})) json["dim"].emplace_back()["size"] = std::to_string(size);
  return json;
}

Document tensorHeader(DType dtype, const DeclaredShape& shape) {
  return {{"dtype", nameOfDtype(dtype)}, {"tensorShape", shapeJson(shape)}};
}

Document tensorJson(const Tensor& tensor) {
  Document json = tensorHeader(tensor.dtype(), tensor.shape());
  if (tensor.dtype() == DType::String) {
    for (const std::string& text : tensor.strings()) json["stringVal"].push_back(base64(text));
  } else {
    json["tensorContent"] = base64(rawBytes(tensor));
  }
  return json;
}

Document realJson(double value) {
  if (std::isfinite(value)) return value;
  if (std::isnan(value)) return "NaN";
  return value > 0 ? "Infinity" : "-Infinity";
}

Document attributeJson(const Attribute& attribute) {
  Document fields = Document::object();
  const auto add = [&](const char* field, Document value) {
    (attribute.isList ? fields[field].emplace_back() : fields[field]) = std::move(value);
  };
  for (const int64_t value : attribute.ints) {
    if (attribute.kind == Kind::Bool) add("b", value != 0);
    if (attribute.kind == Kind::Int) add("i", std::to_string(value));
    if (attribute.kind == Kind::Type) add("type", nameOfDtype(static_cast<DType>(value)));
  }
  for (const std::string& text : attribute.strings) {
    if (attribute.kind == Kind::String) add("s", base64(text));
    if (attribute.kind == Kind::Function) add("func", {{"name", text}});
  }
  for (const double value : attribute.floats) add("f", realJson(value));
  for (const DeclaredShape& shape : attribute.shapes) add("shape", shapeJson(shape));
  for (const Tensor& tensor : attribute.tensors) add("tensor", tensorJson(tensor));
  return attribute.isList ? Document{{"list", fields}} : fields;
}

/// The entry of that name in a function's list of arguments or results, or a new one.
Document argumentJson(const Document& oldList, const std::string& name, DType dtype) {
  for (const Document& old : oldList) {
    if (at(old, "name") == name) return old;
  }
  Document json{{"name", name}};
  if (dtype != DType::Unknown) json["type"] = nameOfDtype(dtype);
  return json;
}

/// Where the file has the signature that TF.js uses, or is to have it.
Document::json_pointer signaturePlace(const Document& document) {
  const bool isInMetadata = !at(at(document, "userDefinedMetadata"), "signature").is_null();
  return Document::json_pointer(isInMetadata ? "/userDefinedMetadata/signature" : "/signature");
}

class ModelWriter {
 public:
  explicit ModelWriter(const Graph& graph) : document_(parsedLeftover(graph.unparsed)) {
    const Document::json_pointer place = signaturePlace(document_);
    if (document_.contains(place)) signature_ = document_[place];
    std::set<std::string> oldKeys;
    for (const auto& entry : at(signature_, "outputs").items()) oldKeys.insert(entry.key());
    graph_ = tfjs::loadable(graph, oldKeys);
    listed_ = tensorflow::listedNodes(graph_);
  }

  std::vector<WrittenFile> write() {
    document_.emplace("format", "graph-model");
    if (graph_.unparsed.empty()) document_["convertedBy"] = "opscope";
    writeSignature();
    Document& topology = document_["modelTopology"];
    topology["node"] = nodesJson(kMainGraph);
    for (int32_t index = 0; index < std::ssize(graph_.functions); ++index) {
      topology["library"]["function"].push_back(functionJson(index));
    }
    if (!topology["versions"].is_object()) topology["versions"] = Document::object();  // TF.js needs it
    if (graph_.producerVersion != 0) topology["versions"]["producer"] = graph_.producerVersion;
    return files();
  }

 private:
  std::vector<WrittenFile> files() {
    std::vector<WrittenFile> files{{.name = "model.json"}};
    Document paths = Document::array();
    for (size_t shard = 0; shard < shards_.size(); ++shard) {
      files.push_back({fmt::format("group1-shard{}of{}.bin", shard + 1, shards_.size()), std::move(shards_[shard])});
      paths.push_back(files.back().name);
    }
    document_["weightsManifest"].push_back({{"paths", paths}, {"weights", weights_}});
    files[0].bytes = document_.dump(-1, ' ', false, Document::error_handler_t::replace);
    return files;
  }

  Document nodesJson(int32_t function) {
    Document nodes = Document::array();
    for (const NodeId id : listed_[function + 1]) nodes.push_back(nodeJson(graph_.node(id)));
    return nodes;
  }

  Document nodeJson(const Node& node) {
    const Document leftover = parsedLeftover(node.unparsed);
    Document json{{"name", node.name}, {"op", node.op}};
    for (const TensorRef input : node.inputs) json["input"].push_back(tensorflow::inputName(graph_, input));
    for (const NodeId awaited : node.controlInputs) json["input"].push_back("^" + graph_.node(awaited).name);
    for (const Attribute& attribute : tensorflow::attributesToWrite(node)) {
      const Document& whole = at(at(leftover, "attr"), attribute.name);
      json["attr"][attribute.name] = whole.is_null() ? attributeJson(attribute) : whole;
    }
    if (node.isConstant()) {
      const DeclaredTensor& declared = node.outputs.at(0);
      json["attr"]["value"]["tensor"] = tensorHeader(declared.dtype, declared.shape);
      if (node.value && weightNames_.insert(node.name).second) addWeight(node, at(leftover, kExactScale));
    }
    for (const auto& field : leftover.items()) {
      if (field.key() != kExactScale) json.emplace(field.key(), Document(field.value()));
    }
    return json;
  }

  void addWeight(const Node& node, const Document& exactScale) {
    const DeclaredTensor& declared = node.outputs[0];
    const DType stored = node.value.dtype();
    Document entry{{"name", node.name}, {"shape", node.value.shape()}, {"dtype", dtypeName(declared.dtype)}};
    const bool isQuantized = declared.quantization || (stored == DType::Float16 && declared.dtype == DType::Float32);
    if (isQuantized) {
      entry["quantization"] = {{"dtype", dtypeName(stored)}, {"original_dtype", dtypeName(declared.dtype)}};
    }
    if (declared.quantization) {
      const float scale = declared.quantization.scales[0];
      const bool isExact = exactScale.is_number() && exactScale.get<float>() == scale;
      entry["quantization"]["scale"] = isExact ? exactScale : Document(scale);
      entry["quantization"]["min"] = declared.quantization.offset;
    }
    weights_.push_back(std::move(entry));
    appendElements(isQuantized ? node.value : decodedValue(node));
  }

  void appendElements(const Tensor& value) {
    if (value.dtype() != DType::String) {
      appendBytes(rawBytes(value));
      return;
    }
    for (const std::string& text : value.strings()) {
      const auto length = static_cast<uint32_t>(text.size());
      appendBytes({reinterpret_cast<const char*>(&length), sizeof length});
      appendBytes(text);
    }
  }

  void appendBytes(std::string_view bytes) {
    while (!bytes.empty()) {
      if (shards_.back().size() == kShardBytes) shards_.emplace_back().reserve(kShardBytes);
      const std::string_view piece = bytes.substr(0, kShardBytes - shards_.back().size());
      shards_.back() += piece;
      bytes.remove_prefix(piece.size());
    }
  }

  Document functionJson(int32_t index) {
    const Function& function = graph_.functions[index];
    Document json = parsedLeftover(function.unparsed);
    const Document old = at(json, "signature");
    json["ret"] = Document::object();
    json["nodeDef"] = nodesJson(index);
    Document arguments = Document::array();
    for (const NodeId id : function.arguments) {
      arguments.push_back(
          argumentJson(at(old, "inputArg"), graph_.node(id).name, tensorflow::statedType(graph_, {id})));
    }
    Document results = Document::array();
    for (size_t port = 0; port < function.results.size(); ++port) {
      const TensorRef result = function.results[port];
      const std::string& name = function.resultNames.at(port);
      results.push_back(argumentJson(at(old, "outputArg"), name, tensorflow::statedType(graph_, result)));
      json["ret"][name] = tensorflow::inputName(graph_, result);
    }
    json["signature"].update({{"name", function.name}, {"inputArg", arguments}, {"outputArg", results}});
    return json;
  }

  /// Whether TF.js finds the same inputs and outputs with no signature: the placeholders, and the nodes without
  /// readers.
  bool endpointsAreEvident() const {
    std::vector<bool> isRead(graph_.nodes.size());
    for (const Node& node : graph_.nodes) {
      for (const TensorRef input : node.inputs) isRead[input.node] = true;
      for (const NodeId awaited : node.controlInputs) isRead[awaited] = true;
    }
    std::vector<Endpoint> inputs;
    std::vector<Endpoint> outputs;
    for (const NodeId id : listed_[0]) {
      if (graph_.node(id).op.starts_with("Placeholder")) inputs.push_back({{id}});
      if (!isRead[id]) outputs.push_back({{id}});
    }
    const auto same = [](const Endpoint& a, const Endpoint& b) { return a.tensor == b.tensor && a.key == b.key; };
    return std::ranges::equal(inputs, graph_.inputs, same) && std::ranges::equal(outputs, graph_.outputs, same);
  }

  Document endpointsJson(const std::vector<Endpoint>& endpoints, const Document& oldEntries) const {
    Document entries = Document::object();
    for (const Endpoint& endpoint : endpoints) {
      const Node& node = graph_.node(endpoint.tensor.node);
      const std::string name = tensorName(graph_, endpoint.tensor);
      const std::string& key = endpoint.key.empty() ? name : endpoint.key;
      const Document& old = at(oldEntries, key);
      const bool isSame = at(old, "name") == name || at(old, "name") == tensorflow::inputName(graph_, endpoint.tensor);
      Document& entry = entries[key] = isSame ? old : Document{{"name", name}};
      if (const DType dtype = tensorflow::statedType(graph_, endpoint.tensor); dtype != DType::Unknown) {
        entry.emplace("dtype", nameOfDtype(dtype));
      }
      if (node.isPlaceholder() && node.outputs.at(0).shape) entry["tensorShape"] = shapeJson(node.outputs[0].shape);
    }
    return entries;
  }

  void writeSignature() {
    if (at(signature_, "inputs").empty() && at(signature_, "outputs").empty() && endpointsAreEvident()) return;
    Document signature = signature_.is_object() ? signature_ : Document::object();
    signature["inputs"] = endpointsJson(graph_.inputs, at(signature_, "inputs"));
    signature["outputs"] = endpointsJson(graph_.outputs, at(signature_, "outputs"));
    if (at(document_, "signature") == signature_ && !signature_.is_null()) document_["signature"] = signature;
    document_[signaturePlace(document_)] = std::move(signature);
  }

  Document document_;
  Document signature_;  ///< as the file had it
  Graph graph_;
  std::vector<std::vector<NodeId>> listed_;
  Document weights_ = Document::array();
  std::set<std::string> weightNames_;
  std::vector<std::string> shards_{""};
};

}  // namespace

std::vector<WrittenFile> writeTfjs(const Graph& graph) {
  if (graph.dialect != &tfjsDialect()) {
    fail("a {} model cannot be written for TF.js as it is. Start from its SavedModel or frozen graph",
         graph.formatName());
  }
  try {
    return ModelWriter(graph).write();
  } catch (const Document::exception&) {
    fail("the model's JSON has a member of the wrong type, so it cannot be written back. Export the model again");
  }
}

}  // namespace opscope
