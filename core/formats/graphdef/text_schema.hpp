#pragma once

#include <cstdint>
#include <string_view>

// The names that TensorFlow's text files give to the fields that we read.
namespace opscope::graphdef {

/// What a field holds: a scalar, or from `Skipped` on a message.
enum class Holds : uint8_t {
  Bytes,
  Integer,
  Float,
  Double,
  DataType,
  Skipped,
  SavedModel,
  MetaGraph,
  MetaInfo,
  SignatureEntry,
  Signature,
  TensorInfoEntry,
  TensorInfo,
  Graph,
  Versions,
  Library,
  Function,
  FunctionSignature,
  Argument,
  StringEntry,
  Node,
  AttributeEntry,
  Attribute,
  List,
  NamedFunction,
  Tensor,
  Shape,
  Dim,
};

struct TextField {
  std::string_view name;
  uint8_t number = 0;  ///< 0 for a field that we skip
  Holds holds = Holds::Skipped;
};

TextField textFieldOf(Holds message, std::string_view name);

}  // namespace opscope::graphdef
