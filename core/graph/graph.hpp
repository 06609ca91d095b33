#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/graph/attribute.hpp"
#include "core/tensor/quantization.hpp"

namespace opscope {

/// An index into Graph::nodes.
using NodeId = int32_t;
inline constexpr NodeId kNoNode = -1;
inline constexpr int32_t kMainGraph = -1;

class Dialect;

/// A kind of model file. Each has one object, so that kinds are compared by address and never by name.
struct FileType {
  std::string_view name;       ///< for people: "TFLite", "TF.js graph model"
  std::string_view extension;  ///< of its main file: ".pb"
  bool isOneFile = true;
};

/// One output of a node. An omitted optional operand has no node.
struct TensorRef {
  NodeId node = kNoNode;
  int32_t port = 0;

  explicit operator bool() const { return node != kNoNode; }
  auto operator<=>(const TensorRef&) const = default;
};

/// What the file says about one output of a node.
struct DeclaredTensor {
  std::string name;  ///< where the format names tensors rather than nodes
  DType dtype = DType::Unknown;
  DeclaredShape shape;
  Quantization quantization;
  std::vector<std::string> sizeNames;  ///< empty, or by axis: what the file calls a dynamic size
  std::string exactType;               ///< the file's name for a type that `dtype` only stands in for: "int4"
  std::string unparsed;
};

/// One op of the model, as its file has it. In every dialect a weight is a "Const" node, and an input of the model or
/// of a function is a "Placeholder" node. Both describe their tensor in `outputs[0]`.
struct Node {
  std::string name;
  std::string op;
  std::vector<TensorRef> inputs;
  std::vector<NodeId> controlInputs;
  std::vector<Attribute> attributes;
  std::vector<DeclaredTensor> outputs;  ///< may be empty: TensorFlow's files declare few tensors
  /// A constant's elements as they are stored. Where its type is not `outputs[0].dtype`, see `decodedValue`.
  Tensor value;
  int32_t function = kMainGraph;  ///< an index into Graph::functions
  int32_t version = 1;            ///< TFLite's op version, or the version of its set of ops in ONNX
  bool isCustom = false;          ///< a TFLite custom or Flex op
  std::string unparsed;           ///< fields that we do not model, in the file's own encoding, for writing back

  bool isConstant() const { return op == "Const"; }
  bool isPlaceholder() const { return op == "Placeholder"; }

  const Attribute* attribute(std::string_view key) const;
  void set(Attribute attribute);
  bool boolOr(std::string_view key, bool fallback) const;
  int64_t intOr(std::string_view key, int64_t fallback) const;
  double floatOr(std::string_view key, double fallback) const;
  /// Also reads the name of a function.
  std::string stringOr(std::string_view key, std::string_view fallback) const;
  DType typeOr(std::string_view key, DType fallback) const;
  std::vector<int64_t> intsOr(std::string_view key, std::vector<int64_t> fallback = {}) const;
  std::vector<std::string> strings(std::string_view key) const;
};

/// A function or a subgraph. Its nodes are those of the graph whose `function` is its index.
struct Function {
  std::string name;
  std::vector<NodeId> arguments;  ///< Placeholder nodes
  std::vector<TensorRef> results;
  std::vector<std::string> resultNames;
  std::string unparsed;
};

/// An input or output of the model.
struct Endpoint {
  TensorRef tensor;
  std::string key;  ///< its name in the signature, if it has one
};

/// A model as its file has it. It may hold cycles and ops that nothing can run. Every reference in it is valid.
struct Graph {
  const Dialect* dialect = nullptr;    ///< whose op names and meanings it uses. Whoever makes a graph must set it.
  const FileType* fileType = nullptr;  ///< null for a graph that is of no one file, such as a pipeline's
  std::vector<Node> nodes;
  std::vector<Function> functions;
  std::vector<Endpoint> inputs;
  std::vector<Endpoint> outputs;
  bool outputsAreGuessed = false;
  int32_t producerVersion = 0;                                ///< TensorFlow's GraphDef version, or ONNX's IR version
  std::vector<std::pair<std::string, int64_t>> opSets;        ///< the sets of ops that it imports, with their versions
  std::vector<std::pair<std::string, std::string>> metadata;  ///< for people
  std::vector<std::string> notes;                             ///< what the reader found odd, but could read
  std::string unparsed;

  std::string formatName() const { return std::string(fileType != nullptr ? fileType->name : "pipeline"); }
  NodeId add(Node node);
  const Node& node(NodeId id) const { return nodes.at(id); }
  const Function* function(std::string_view name) const;
};

Node makeConstant(std::string name, Tensor value);
Node makePlaceholder(std::string name, DType dtype, DeclaredShape shape);

/// A constant's elements in its declared type: weights that TF.js stores as float16 or quantised come back as floats.
/// A TFLite constant whose declared type is an integer stays an integer.
Tensor decodedValue(const Node& constant);

/// The name that users type for a tensor: its TFLite name, or "node:port".
std::string tensorName(const Graph& graph, TensorRef tensor);
/// Accepts "node", "node:0", a TFLite tensor name or a signature key. Throws with the nearest names.
TensorRef findTensor(const Graph& graph, std::string_view name);

}  // namespace opscope
