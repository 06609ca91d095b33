#pragma once

#include <flatbuffers/flatbuffers.h>

#include "core/frameworks/tflite/formats/flat_table.hpp"
#include "core/graph/graph.hpp"

// What TFLite's numbers stand for.
namespace opscope::tflite {

inline constexpr int kCustomOpCode = 32;

/// "CONV_2D", or "BUILTIN_300" for an op that is newer than this list.
std::string builtinName(int code);
/// Nothing for a name that is not in this list.
std::optional<int> builtinCode(std::string_view name);

struct TensorType {
  DType dtype = DType::Unknown;
  int packedBits = 0;  ///< for the integers that are stored several to a byte, and that we widen to `dtype`
};
TensorType tensorType(int code);
/// Throws for a type that TFLite lacks.
uint8_t typeCode(TensorType type);

/// One attribute for each field of an op's options, under the schema's name for the field. An enumeration is a String
/// such as "SAME", and a subgraph's index is a Function. `kind` says which options the table holds.
std::vector<Attribute> readOptions(int kind, const FlatTable& options, const std::vector<std::string>& subgraphNames);
/// Whether a field is set that `readOptions` does not know.
bool hasUnknownOptions(int kind, const FlatTable& options);

struct WrittenOptions {
  uint8_t kind = 0;
  flatbuffers::Offset<void> table;
};
/// The reverse of `readOptions`. A builtin with none of its options among its attributes gets no table.
WrittenOptions writeOptions(flatbuffers::FlatBufferBuilder& builder, const Graph& graph, const Node& node);

}  // namespace opscope::tflite
