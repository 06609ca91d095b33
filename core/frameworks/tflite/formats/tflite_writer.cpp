#include "core/frameworks/tflite/formats/tflite_writer.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <map>

#include "core/formats/reading.hpp"
#include "core/frameworks/tflite/dialect.hpp"
#include "core/frameworks/tflite/formats/builtins.hpp"
#include "core/frameworks/tflite/formats/extras.hpp"
#include "core/frameworks/tflite/formats/file_part.hpp"
#include "core/frameworks/tflite/formats/flat_builder.hpp"
#include "core/frameworks/tflite/formats/kept_file.hpp"
#include "core/frameworks/tflite/formats/model_fields.hpp"
#include "core/graph/node_names.hpp"
#include "core/tensor/fact.hpp"

namespace opscope::tflite {
namespace {

constexpr int32_t kSchemaVersion = 3;
constexpr int kLastShortCode = 127;
/// A flatbuffer ends at 2 GB, and its tables need some of that.
constexpr size_t kMostBytes = size_t{1900} << 20U;
/// These name ops and tensors by their places in the file, which change.
constexpr auto kPlacedMetadata =
    std::to_array<std::string_view>({"OfflineMemoryAllocation", "debug_metadata", "model_control_dependencies"});

/// A count, the offset of each string and of the end, then the text.
std::string stringBytes(std::span<const std::string> strings) {
  std::vector<uint32_t> header{static_cast<uint32_t>(strings.size())};
  header.push_back(sizeof(uint32_t) * (strings.size() + 2));
  std::string text;
  for (const std::string& string : strings) {
    header.push_back(header.back() + string.size());
    text += string;
  }
  return std::string(Blob{std::as_bytes(std::span(header))}.text()) + text;
}

/// The first element goes into the lowest bits.
std::string narrowBytes(const Tensor& wide, int64_t bits) {
  std::string bytes((wide.size() * bits + 7) / 8, 0);
  for (int64_t i = 0; i < wide.size(); ++i) {
    const int level = std::to_integer<int>(wide.bytes()[i]) % (1 << bits);
    bytes[i * bits / 8] = static_cast<char>(bytes[i * bits / 8] | level << (i * bits % 8));
  }
  return bytes;
}

void requireWritable(const Node& node) {
  if (const std::string reason = node.stringOr("unreadable", ""); !reason.empty()) fail("{}", reason);
  if (node.isConstant() && node.attribute("block_size") != nullptr)
    fail("opscope does not write blockwise weights. Cut the model where it does not need them");
  const bool hasUnreadOptions = node.op.starts_with("STABLEHLO_") || node.op == "REDUCE_WINDOW";
  if (isOperator(node) && !node.isCustom && (hasUnreadOptions || !builtinCode(node.op)))
    fail("opscope does not know the options of {}, so it cannot write them. Cut the model before it", node.op);
}

/// What the subgraphs of one file share.
class ModelWriter {
 public:
  FlatBuilder flat;
  std::vector<FlatOffset> opCodes;
  std::vector<FlatOffset> buffers{flat.table({})};
  std::vector<FlatOffset> signatures;

  /// Equal bytes are stored once. They must outlive the writer.
  int32_t buffer(std::string_view bytes) {
    if (bytes.empty()) return 0;
    const auto [known, isNew] = bufferIndices_.try_emplace(bytes, buffers.size());
    if (!isNew) return known->second;
    if (flat.GetSize() + bytes.size() > kMostBytes) fail("the model is too large for one flatbuffer. Cut it in parts");
    buffers.push_back(flat.table({{BufferField::Data, flat.bytes(bytes)}}));
    return known->second;
  }

  int32_t bufferOf(const Node& constant) {
    const Tensor& value = constant.value;
    if (constant.boolOr("is_variable", false)) return 0;
    if (!value) fail("it has a type that opscope cannot write");
    if (value.dtype() == DType::String) return buffer(encoded_.emplace_back(stringBytes(value.strings())));
    if (const int64_t bits = constant.intOr("stored_bits", 0))
      return buffer(encoded_.emplace_back(narrowBytes(value, bits)));
    return buffer(Blob{{value.bytes(), value.byteSize()}}.text());
  }

  int32_t opCode(const Node& node) {
    const auto [known, isNew] = codeIndices_.try_emplace({node.op, node.isCustom, node.version}, opCodes.size());
    if (!isNew) return known->second;
    const int32_t code = node.isCustom ? kCustomOpCode : builtinCode(node.op).value();
    opCodes.push_back(flat.table({{OpCodeField::ShortCode, static_cast<uint8_t>(std::min(code, kLastShortCode))},
                                  {OpCodeField::CustomName, node.isCustom ? flat.text(node.op) : FlatOffset()},
                                  {OpCodeField::Version, node.version},
                                  {OpCodeField::Code, code}}));
    return known->second;
  }

  /// An input or output of a signature, or an item of metadata.
  FlatOffset entry(std::string_view name, int32_t index) {
    return flat.table({{EntryField::Name, flat.text(name)}, {EntryField::Index, index}});
  }

 private:
  std::unordered_map<std::string_view, int32_t> bufferIndices_;
  std::deque<std::string> encoded_;
  std::map<std::tuple<std::string, bool, int32_t>, int32_t> codeIndices_;
};

struct Interface {
  std::string name;
  std::string signature;
  std::vector<Endpoint> inputs;
  std::vector<Endpoint> outputs;
};

Interface interfaceOf(const Function& function) {
  const std::vector<std::string> keys = signatureOf(function);
  Interface ends{function.name, keys.empty() ? "" : keys[0]};
  for (size_t i = 0; i < function.arguments.size(); ++i)
    ends.inputs.push_back({{function.arguments[i], 0}, keys.empty() ? "" : keys.at(i + 1)});
  for (size_t i = 0; i < function.results.size(); ++i)
    ends.outputs.push_back({function.results[i], keys.empty() ? "" : function.resultNames.at(i)});
  return ends;
}

class SubgraphWriter {
 public:
  SubgraphWriter(ModelWriter& model, const Graph& graph) : model_(model), flat_(model.flat), graph_(graph) {}

  FlatOffset write(int32_t function, const Interface& ends) {
    for (const Endpoint& input : ends.inputs) addTensor(input.tensor);
    std::vector<FlatOffset> operators;
    for (const NodeId id : operatorsInOrder(graph_, function))
      operators.push_back(within("the node", graph_.node(id).name, [&] { return writeOperator(id); }));
    const FlatOffset inputs = indicesOf(ends.inputs);
    const FlatOffset outputs = indicesOf(ends.outputs);
    if (!ends.signature.empty()) {
      model_.signatures.push_back(flat_.table({{SignatureField::Inputs, entriesOf(ends.inputs)},
                                               {SignatureField::Outputs, entriesOf(ends.outputs)},
                                               {SignatureField::Key, flat_.text(ends.signature)},
                                               {SignatureField::Subgraph, function + 1}}));
    }
    return flat_.table({{SubgraphField::Tensors, flat_.list(tensors_)},
                        {SubgraphField::Inputs, inputs},
                        {SubgraphField::Outputs, outputs},
                        {SubgraphField::Operators, flat_.list(operators)},
                        {SubgraphField::Name, flat_.text(ends.name)}});
  }

 private:
  FlatOffset quantizationOf(const Quantization& quantization) {
    if (!quantization) return {};
    return flat_.table({{QuantizationField::Scales, flat_.list(quantization.scales)},
                        {QuantizationField::ZeroPoints, flat_.list(quantization.zeroPoints)},
                        {QuantizationField::Axis, static_cast<int32_t>(quantization.axis)}});
  }

  int32_t declare(const DeclaredTensor& tensor, const Node& maker) {
    const Shape shape = tensor.shape.value_or(Shape());
    Shape stored = maker.intsOr("default_shape");
    if (!fitsPartialShape(stored, shape)) stored = shape;
    std::ranges::replace(stored, -1, 1);
    const TensorType type{tensor.dtype, static_cast<int>(maker.intOr("stored_bits", 0))};
    tensors_.push_back(
        flat_.table({{TensorField::Sizes, flat_.ints(stored)},
                     {TensorField::Type, typeCode(type)},
                     {TensorField::Buffer, maker.isConstant() ? model_.bufferOf(maker) : 0},
                     {TensorField::Name, flat_.text(names_.fresh(tensor.name.empty() ? maker.name : tensor.name))},
                     {TensorField::Quantization, quantizationOf(tensor.quantization)},
                     {TensorField::IsVariable, uint8_t{maker.boolOr("is_variable", false)}},
                     {TensorField::Signature, stored == shape ? FlatOffset() : flat_.ints(shape)},
                     {TensorField::HasRank, uint8_t{tensor.shape.has_value()}}}));
    return static_cast<int32_t>(tensors_.size()) - 1;
  }

  int32_t addTensor(TensorRef tensor) {
    const Node& maker = graph_.node(tensor.node);
    requireWritable(maker);
    return indices_[tensor] = declare(maker.outputs.at(tensor.port), maker);
  }

  int32_t indexOf(TensorRef tensor) {
    if (!tensor) return -1;
    if (const auto known = indices_.find(tensor); known != indices_.end()) return known->second;
    const Node& maker = graph_.node(tensor.node);
    if (maker.isPlaceholder()) fail("it needs '{}', which is no input. Make that one with --input", maker.name);
    if (!maker.isConstant()) fail("it is part of a cycle. Convert the model again");
    return within("the weight", maker.name, [&] { return addTensor(tensor); });
  }

  FlatOffset indicesOf(const std::vector<Endpoint>& ends) {
    std::vector<int32_t> indices(ends.size());
    std::ranges::transform(ends, indices.begin(), [&](const Endpoint& end) { return indexOf(end.tensor); });
    return flat_.list(indices);
  }

  FlatOffset entriesOf(const std::vector<Endpoint>& ends) {
    NodeNames keys;
    std::vector<FlatOffset> entries;
    for (const Endpoint& end : ends) {
      const std::string key = keys.fresh(end.key.empty() ? tensorName(graph_, end.tensor) : end.key);
      entries.push_back(model_.entry(key, indexOf(end.tensor)));
    }
    return flat_.list(entries);
  }

  FlatOffset writeOperator(NodeId id) {
    const Node& node = graph_.node(id);
    requireWritable(node);
    std::vector<int32_t> inputs(node.inputs.size());
    std::ranges::transform(node.inputs, inputs.begin(), [&](TensorRef input) { return indexOf(input); });
    std::vector<int32_t> outputs(node.outputs.size(), -1);
    for (int32_t port = 0; port < std::ssize(outputs); ++port) {
      if (node.outputs[port].dtype != DType::Unknown) outputs[port] = addTensor({id, port});
    }
    std::vector<int32_t> intermediates;
    for (const DeclaredTensor& tensor : intermediatesOf(node)) intermediates.push_back(declare(tensor, node));
    const WrittenOptions options = writeOptions(flat_, graph_, node);
    return flat_.table(
        {{OperatorField::OpCode, model_.opCode(node)},
         {OperatorField::Inputs, flat_.list(inputs)},
         {OperatorField::Outputs, flat_.list(outputs)},
         {OperatorField::OptionsKind, options.kind},
         {OperatorField::Options, options.table},
         {OperatorField::Custom, flat_.bytes(node.stringOr("custom_options", ""))},
         {OperatorField::Intermediates, intermediates.empty() ? FlatOffset() : flat_.list(intermediates)}});
  }

  ModelWriter& model_;
  FlatBuilder& flat_;
  const Graph& graph_;
  std::vector<FlatOffset> tensors_;
  std::map<TensorRef, int32_t> indices_;
  NodeNames names_;
};

/// The reader has spread sparse weights out, and DENSIFY refuses dense ones.
void dropDensifying(Graph& graph) {
  for (Node& node : graph.nodes)
    std::erase_if(node.attributes, [](const Attribute& attribute) { return attribute.name == "is_sparse"; });
  for (Node& node : graph.nodes) {
    if (node.op != "DENSIFY" || node.inputs.empty() || !node.inputs[0] || node.outputs.empty()) continue;
    Node dense = graph.node(node.inputs[0].node);
    if (dense.outputs.size() != 1) continue;
    dense.name = node.name;
    dense.outputs[0].name = node.outputs[0].name;
    node = std::move(dense);
  }
}

class TfliteWriter final : public Writer {
 public:
  const FileType& fileType() const override { return kTfliteFile; }

  Graph prepare(const Graph& graph) const override {
    if (graph.dialect != &tfliteDialect()) {
      fail("a cut does not turn this format, {}, into TFLite. Convert it with `fix --target tflite`",
           graph.formatName());
    }
    Graph prepared = graph;
    prepared.fileType = &kTfliteFile;
    forgetFile(prepared);
    dropDensifying(prepared);
    return prepared;
  }

  std::vector<WrittenFile> write(const Graph& graph) const override { return {{"model.tflite", writtenBytes(graph)}}; }
};

}  // namespace

std::vector<NodeId> operatorsInOrder(const Graph& graph, int32_t function) {
  std::vector<NodeId> order;
  std::vector<bool> isSeen(graph.nodes.size());
  std::vector<std::pair<NodeId, size_t>> path;  // each with the next of its operands
  const auto enter = [&](NodeId id) {
    if (id == kNoNode || isSeen[id] || graph.node(id).function != function || !isOperator(graph.node(id))) return;
    isSeen[id] = true;
    path.emplace_back(id, 0);
  };
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    for (enter(id); !path.empty();) {
      const std::vector<TensorRef>& inputs = graph.node(path.back().first).inputs;
      if (path.back().second < inputs.size()) {
        enter(inputs[path.back().second++].node);
      } else {
        order.push_back(path.back().first);
        path.pop_back();
      }
    }
  }
  return order;
}

std::string writtenBytes(const Graph& graph) {
  const Extras extras = extrasOf(graph);
  ModelWriter model;
  FlatBuilder& flat = model.flat;
  std::vector<FlatOffset> subgraphs{
      SubgraphWriter(model, graph).write(kMainGraph, {"main", extras.signature, graph.inputs, graph.outputs})};
  for (int32_t index = 0; index < std::ssize(graph.functions); ++index)
    subgraphs.push_back(SubgraphWriter(model, graph).write(index, interfaceOf(graph.functions[index])));
  std::vector<FlatOffset> metadata;
  for (const auto& [name, bytes] : extras.metadata) {
    if (std::ranges::count(kPlacedMetadata, name) == 0) metadata.push_back(model.entry(name, model.buffer(bytes)));
  }
  const bool isDescribed = !graph.metadata.empty() && graph.metadata[0].first == "description";
  flat.Finish(flat.table({{ModelField::Version, kSchemaVersion},
                          {ModelField::OpCodes, flat.list(model.opCodes)},
                          {ModelField::Subgraphs, flat.list(subgraphs)},
                          {ModelField::Description, isDescribed ? flat.text(graph.metadata[0].second) : FlatOffset()},
                          {ModelField::Buffers, flat.list(model.buffers)},
                          {ModelField::Metadata, flat.list(metadata)},
                          {ModelField::Signatures, flat.list(model.signatures)}}),
              "TFL3");
  std::string bytes(reinterpret_cast<const char*>(flat.GetBufferPointer()), flat.GetSize());
  appendArchive(bytes, extras.archive);
  return bytes;
}

const Writer& writer() {
  static const TfliteWriter kWriter;
  return kWriter;
}

}  // namespace opscope::tflite
