#include "core/frameworks/tflite/formats/tflite_format.hpp"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "core/formats/reading.hpp"
#include "core/frameworks/tflite/dialect.hpp"
#include "core/frameworks/tflite/formats/builtins.hpp"
#include "core/frameworks/tflite/formats/custom_options.hpp"
#include "core/frameworks/tflite/formats/extras.hpp"
#include "core/frameworks/tflite/formats/kept_file.hpp"
#include "core/frameworks/tflite/formats/model_fields.hpp"
#include "core/frameworks/tflite/formats/tensors.hpp"

namespace opscope::tflite {
namespace {

/// Hands out each name once, numbering repeats.
class UniqueNames {
 public:
  std::string claim(const std::string& wanted) {
    std::string name = wanted;
    while (!taken_.insert(name).second) name = fmt::format("{}_{}", wanted, ++repeats_);
    return name;
  }

 private:
  std::unordered_set<std::string> taken_;
  int repeats_ = 0;
};

/// The node opens, and running it is an error with this reason.
void markUnreadable(Node& node, std::string_view subject, std::string_view fault) {
  node.set(Attribute::ofString(
      "unreadable",
      fmt::format("{} {}, which opscope cannot read. Convert the model again without that", subject, fault)));
}

/// Packed integers are widened to bytes. That changes the result of an op that saturates or looks at the bits.
bool onlyMovesElements(std::string_view op) {
  constexpr auto kOps =
      std::to_array<std::string_view>({"DENSIFY", "EMBEDDING_LOOKUP", "EXPAND_DIMS", "GATHER", "GATHER_ND", "RESHAPE",
                                       "SLICE", "SQUEEZE", "STRIDED_SLICE", "TRANSPOSE"});
  return std::ranges::count(kOps, op) > 0;
}

/// What the subgraphs of one file share.
struct Model {
  explicit Model(const ModelFile& source)
      : file(source), flat(source.content.bytes), root(flat.root()), weights(source, flat, root) {}

  const ModelFile& file;
  FlatBuffer flat;
  FlatTable root;
  WeightStore weights;
  std::vector<FlatTable> opCodes = root.tables(ModelField::OpCodes);
  std::vector<FlatTable> signatures = root.tables(ModelField::Signatures);
  std::vector<std::string> subgraphNames;
  Extras extras;
  Graph graph;
};

class SubgraphReader {
 public:
  SubgraphReader(Model& model, const FlatTable& subgraph, int32_t index)
      : model_(model),
        subgraph_(subgraph),
        index_(index),
        tensors_(subgraph.tables(SubgraphField::Tensors)),
        sources_(tensors_.size()) {}

  /// Adds the subgraph's nodes to the graph. A signature, which may be absent, gives the keys.
  void read(const FlatTable& signature) {
    const std::vector<int64_t> inputs = subgraph_.ints(SubgraphField::Inputs);
    for (const int64_t tensor : inputs) {
      if (!sourceOf(tensor)) addPlaceholder(tensor);
    }
    const std::vector<FlatTable> operators = subgraph_.tables(SubgraphField::Operators);
    checkNodeCount(operators.size());
    for (const FlatTable& op : operators) addOperator(op);
    for (const LateInput& late : lateInputs_) {
      const TensorRef source = finalSource(late.tensor);
      model_.graph.nodes[late.node].inputs[late.slot] = source;
    }
    publish(endpoints(inputs, signature.tables(SignatureField::Inputs)),
            endpoints(subgraph_.ints(SubgraphField::Outputs), signature.tables(SignatureField::Outputs)), signature);
  }

 private:
  /// An operand that no earlier op has written.
  struct LateInput {
    NodeId node;
    size_t slot;
    int64_t tensor;
  };

  TensorRef& sourceOf(int64_t tensor) { return itemAt(sources_, tensor, "tensor"); }

  DeclaredTensor declare(int64_t tensor) {
    DeclaredTensor declared = declaredTensor(itemAt(tensors_, tensor, "tensor"));
    declared.name = names_.claim(declared.name.empty() ? fmt::format("tensor_{}", tensor) : declared.name);
    return declared;
  }

  NodeId add(Node node) {
    checkStop(model_.file.stop);
    checkNodeCount(model_.graph.nodes.size() + 1);
    node.name = node.outputs.empty() ? names_.claim(node.op) : node.outputs[0].name;
    node.function = index_ == 0 ? kMainGraph : index_ - 1;
    return model_.graph.add(std::move(node));
  }

  void addPlaceholder(int64_t tensor) {
    Node node{.op = "Placeholder", .outputs = {declare(tensor)}};
    DeclaredShape& shape = node.outputs[0].shape;
    // Old files do not tell a scalar from an unknown rank. TFLite feeds the model's own inputs as scalars.
    if (!shape && index_ == 0) shape = Shape{};
    if (shape && !isFullyKnown(*shape)) node.set(Attribute::ofInts("default_shape", storedShape(tensors_[tensor])));
    sources_[tensor] = {add(std::move(node))};
  }

  /// The op that last wrote the tensor, or a Const node, which is added on first use. Otherwise nothing.
  TensorRef knownSource(int64_t index) {
    if (sourceOf(index)) return sources_[index];
    const FlatTable& tensor = tensors_[index];
    const Blob stored = model_.weights.bytesOf(tensor);
    const Shape shape = storedShape(tensor);
    const bool isEmpty = std::ranges::count(shape, 0) > 0;
    if (stored.bytes.empty() && !isVariable(tensor) && !isSparse(tensor) && !isEmpty) return {};
    Node node{.op = "Const", .outputs = {declare(index)}};
    node.outputs[0].shape = shape;
    within("tensor", node.outputs[0].name, [&] { readValue(node, tensor, stored); });
    if (isVariable(tensor)) node.set(Attribute::ofBool("is_variable", true));
    if (isSparse(tensor)) node.set(Attribute::ofBool("is_sparse", true));
    return sources_[index] = {add(std::move(node))};
  }

  void readValue(Node& constant, const FlatTable& tensor, const Blob& stored) {
    WeightStore& weights = model_.weights;
    if (const std::string fault = weights.unknownStorage(tensor); !fault.empty()) {
      markUnreadable(constant, "it", fault);
      model_.graph.notes.push_back(
          fmt::format("The weight '{}' {}, which opscope cannot read.", constant.outputs[0].name, fault));
      return;
    }
    constant.value = stored.bytes.empty() ? weights.initialValue(tensor) : weights.decode(tensor, stored);
    if (!constant.value) {
      model_.graph.notes.push_back(
          fmt::format("The weight '{}' has a type that opscope cannot read.", constant.outputs[0].name));
    }
    if (const int bits = packedBits(tensor); bits != 0) constant.set(Attribute::ofInt("stored_bits", bits));
    if (const auto blocks = weights.blockScales(tensor, tensors_)) setBlockScales(constant, *blocks);
  }

  /// Marks an op whose operands hold something that we would misread. A constant answers for itself.
  void checkOperands(Node& node, const std::vector<int64_t>& inputs, const std::vector<int64_t>& outputs) const {
    const auto check = [&](const char* role, size_t slot, int64_t index, bool isConstant, bool mayBePacked) {
      if (index == -1) return;
      std::string fault = isConstant ? "" : unknownEncoding(tensors_[index], false);
      if (const int bits = packedBits(tensors_[index]); bits != 0 && !mayBePacked)
        fault = fmt::format("has {}-bit integers", bits);
      if (!fault.empty()) markUnreadable(node, fmt::format("its {} {}", role, slot), fault);
    };
    for (size_t slot = 0; slot < inputs.size(); ++slot) {
      const bool isConstant = node.inputs[slot] && model_.graph.node(node.inputs[slot].node).isConstant();
      check("input", slot, inputs[slot], isConstant, node.op != "BITCAST");
    }
    for (size_t port = 0; port < outputs.size(); ++port)
      check("output", port, outputs[port], false, onlyMovesElements(node.op));
  }

  /// Once all ops are read: a tensor that still has no source becomes a placeholder, so that the model opens.
  TensorRef finalSource(int64_t tensor) {
    if (!knownSource(tensor)) {
      addPlaceholder(tensor);
      model_.graph.notes.push_back(
          fmt::format("The tensor '{}' is dangling: it is no input, has no data, and no op writes it.",
                      model_.graph.nodes.back().name));
    }
    return sources_[tensor];
  }

  Node operation(const FlatTable& op) {
    const FlatTable& opCode = itemAt(model_.opCodes, op.scalar<uint32_t>(OperatorField::OpCode), "op code");
    const int code =
        std::max<int>(opCode.scalar<int8_t>(OpCodeField::ShortCode), opCode.scalar<int32_t>(OpCodeField::Code));
    Node node{.version = opCode.scalar<int32_t>(OpCodeField::Version, 1), .isCustom = code == kCustomOpCode};
    node.op = node.isCustom ? opCode.string(OpCodeField::CustomName) : builtinName(code);
    // Those two names promise a value and a declared tensor.
    if (node.op.empty() || node.isConstant() || node.isPlaceholder()) node.op = "CUSTOM:" + node.op;
    const int kind = op.scalar<uint8_t>(OperatorField::OptionsKind);
    const FlatTable options = op.table(OperatorField::Options);
    node.attributes = readOptions(kind, options, model_.subgraphNames);
    if (kind != 0 && hasUnknownOptions(kind, options)) markUnreadable(node, "it", "has an option of a newer schema");
    const auto offset = op.scalar<uint64_t>(OperatorField::CustomOffset);
    const Blob custom{offset > 1 ? model_.flat.range(offset, op.scalar<uint64_t>(OperatorField::CustomSize))
                                 : op.bytes(OperatorField::Custom)};
    model_.flat.spend(custom.bytes.size());
    if (!custom.bytes.empty()) node.set(Attribute::ofString("custom_options", std::string(custom.text())));
    for (Attribute& option : readCustomOptions(node.op, custom.text())) node.set(std::move(option));
    return node;
  }

  void addOperator(const FlatTable& op) {
    Node node = operation(op);
    const std::vector<int64_t> inputs = op.ints(OperatorField::Inputs);
    const std::vector<int64_t> outputs = op.ints(OperatorField::Outputs);
    for (const int64_t tensor : inputs) node.inputs.push_back(tensor == -1 ? TensorRef{} : knownSource(tensor));
    for (const int64_t tensor : outputs) node.outputs.push_back(tensor == -1 ? DeclaredTensor{} : declare(tensor));
    std::vector<DeclaredTensor> intermediates;
    for (const int64_t tensor : op.ints(OperatorField::Intermediates))
      intermediates.push_back(declaredTensor(itemAt(tensors_, tensor, "tensor")));
    setIntermediates(node, intermediates);
    model_.flat.spend(node.unparsed.size());
    checkOperands(node, inputs, outputs);
    const NodeId id = add(std::move(node));
    for (size_t slot = 0; slot < inputs.size(); ++slot) {
      if (inputs[slot] != -1 && !sources_[inputs[slot]]) lateInputs_.push_back({id, slot, inputs[slot]});
    }
    for (int32_t port = 0; port < std::ssize(outputs); ++port) {
      if (outputs[port] != -1) sources_[outputs[port]] = {id, port};
    }
  }

  std::vector<Endpoint> endpoints(const std::vector<int64_t>& tensors, const std::vector<FlatTable>& entries) {
    std::map<int64_t, FlatTable> keys;
    for (const FlatTable& entry : entries) keys.emplace(entry.scalar<uint32_t>(EntryField::Index), entry);
    std::vector<Endpoint> result;
    result.reserve(tensors.size());
    for (const int64_t tensor : tensors) result.push_back({finalSource(tensor), keys[tensor].string(EntryField::Name)});
    return result;
  }

  void publish(std::vector<Endpoint> inputs, std::vector<Endpoint> outputs, const FlatTable& signature) {
    Graph& graph = model_.graph;
    for (const Endpoint& input : inputs) {
      if (!graph.node(input.tensor.node).isPlaceholder()) failDamaged("an op writes to an input of its subgraph");
    }
    if (index_ == 0) {
      graph.inputs = std::move(inputs);
      graph.outputs = std::move(outputs);
      if (signature) model_.extras.signature = signature.string(SignatureField::Key);
      return;
    }
    Function function{.name = model_.subgraphNames[index_]};
    for (const Endpoint& input : inputs) function.arguments.push_back(input.tensor.node);
    for (const Endpoint& output : outputs) {
      function.results.push_back(output.tensor);
      function.resultNames.push_back(output.key.empty() ? tensorName(graph, output.tensor) : output.key);
      model_.flat.spend(function.resultNames.back().size());
    }
    if (signature) setSignature(function, signature.string(SignatureField::Key), inputs);
    graph.functions.push_back(std::move(function));
  }

  Model& model_;
  FlatTable subgraph_;
  int32_t index_;
  std::vector<FlatTable> tensors_;
  std::vector<TensorRef> sources_;
  std::vector<LateInput> lateInputs_;
  UniqueNames names_;
};

void readMetadata(Model& model) {
  auto& metadata = model.graph.metadata;
  if (std::string text = model.root.string(ModelField::Description); !text.empty())
    metadata.emplace_back("description", std::move(text));
  for (const FlatTable& signature : model.signatures)
    metadata.emplace_back("signature", signature.string(SignatureField::Key));
  for (const FlatTable& entry : model.root.tables(ModelField::Metadata)) {
    const std::string_view bytes = model.weights.buffer(entry.scalar<uint32_t>(EntryField::Index)).text();
    model.flat.spend(bytes.size());
    model.extras.metadata.emplace_back(entry.string(EntryField::Name), bytes);
    const std::string_view text = bytes.substr(0, bytes.substr(0, 64).find('\0'));
    const bool isShortText = bytes.size() <= 64 && !text.empty() &&
                             std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; });
    metadata.emplace_back(entry.string(EntryField::Name),
                          isShortText ? std::string(text) : fmt::format("{} bytes", bytes.size()));
  }
}

class TfliteFormat final : public Format {
 public:
  bool recognises(const Blob& content) const override {
    return content.bytes.size() >= 8 && content.text().substr(4, 4) == "TFL3";
  }

  std::string_view title() const override { return "TFLite"; }
  std::vector<std::string_view> endings() const override { return {".tflite"}; }

  Graph read(const ModelFile& file) const override {
    Model model(file);
    model.graph.dialect = &tfliteDialect();
    model.graph.fileType = &kTfliteFile;
    const std::vector<FlatTable> subgraphs = model.root.tables(ModelField::Subgraphs);
    if (subgraphs.empty()) failDamaged("it has no subgraph");
    UniqueNames names;
    for (const FlatTable& subgraph : subgraphs) {
      const std::string name = subgraph.string(SubgraphField::Name);
      model.subgraphNames.push_back(
          names.claim(name.empty() ? fmt::format("subgraph_{}", model.subgraphNames.size()) : name));
    }
    std::map<int64_t, FlatTable> signatures;
    for (const FlatTable& signature : model.signatures)
      signatures.emplace(signature.scalar<uint32_t>(SignatureField::Subgraph), signature);
    for (int32_t index = 0; index < std::ssize(subgraphs); ++index) {
      SubgraphReader(model, subgraphs[index], index).read(signatures[index]);
    }
    readMetadata(model);
    model.extras.archive = archiveAtEndOf(file.content.text());
    setExtras(model.graph, model.extras);
    keepFile(model.graph, file.content);
    return std::move(model.graph);
  }
};

}  // namespace
}  // namespace opscope::tflite

const opscope::Format& opscope::tfliteFormat() {
  static const tflite::TfliteFormat format;
  return format;
}
