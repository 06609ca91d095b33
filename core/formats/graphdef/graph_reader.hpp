#pragma once

#include "core/formats/graphdef/tensor_proto.hpp"
#include "core/formats/graphdef/wire.hpp"
#include "core/formats/tensorflow/linker.hpp"

namespace opscope::graphdef {

/// VarHandleOp, VariableV2 or Variable. The reader describes the variable's value in `outputs[0]`.
bool isVariable(const Node& node);

/// Reads a binary GraphDef, with its functions, into a graph. Fields that we do not model go to `unparsed`.
class GraphReader {
 public:
  /// `owner` keeps the bytes alive.
  GraphReader(Graph& graph, std::shared_ptr<const void> owner, std::stop_token stop)
      : graph_(graph), linker_(graph), tensors_(std::move(owner)), stop_(std::move(stop)) {}

  void read(std::string_view graphDef);
  /// A tensor of the main graph, or nothing.
  TensorRef find(const std::string& name) const { return linker_.find(name); }

 private:
  void readLibrary(std::string_view library);
  void readFunction(std::string_view functionDef);
  void readNode(std::string_view nodeDef, int32_t function);
  void readAttribute(const wire::Field& entry, Node& node);
  bool appendValue(const wire::Field& field, Attribute& attribute);
  void declareOutput(Node& node) const;

  Graph& graph_;
  tensorflow::Linker linker_;
  TensorReader tensors_;
  std::stop_token stop_;
};

}  // namespace opscope::graphdef
