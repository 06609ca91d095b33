#include "core/frameworks/tflite/formats/builtins.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "core/tensor/error.hpp"

namespace opscope::tflite {
namespace {

// An enumeration is a list of words, each followed by a space, in the order of their numbers.
constexpr std::string_view kBuiltins =
    "ADD AVERAGE_POOL_2D CONCATENATION CONV_2D DEPTHWISE_CONV_2D DEPTH_TO_SPACE DEQUANTIZE EMBEDDING_LOOKUP FLOOR "
    "FULLY_CONNECTED HASHTABLE_LOOKUP L2_NORMALIZATION L2_POOL_2D LOCAL_RESPONSE_NORMALIZATION LOGISTIC "
    "LSH_PROJECTION LSTM MAX_POOL_2D MUL RELU RELU_N1_TO_1 RELU6 RESHAPE RESIZE_BILINEAR RNN SOFTMAX SPACE_TO_DEPTH "
    "SVDF TANH CONCAT_EMBEDDINGS SKIP_GRAM CALL CUSTOM EMBEDDING_LOOKUP_SPARSE PAD UNIDIRECTIONAL_SEQUENCE_RNN "
    "GATHER BATCH_TO_SPACE_ND SPACE_TO_BATCH_ND TRANSPOSE MEAN SUB DIV SQUEEZE UNIDIRECTIONAL_SEQUENCE_LSTM "
    "STRIDED_SLICE BIDIRECTIONAL_SEQUENCE_RNN EXP TOPK_V2 SPLIT LOG_SOFTMAX DELEGATE BIDIRECTIONAL_SEQUENCE_LSTM "
    "CAST PRELU MAXIMUM ARG_MAX MINIMUM LESS NEG PADV2 GREATER GREATER_EQUAL LESS_EQUAL SELECT SLICE SIN "
    "TRANSPOSE_CONV SPARSE_TO_DENSE TILE EXPAND_DIMS EQUAL NOT_EQUAL LOG SUM SQRT RSQRT SHAPE POW ARG_MIN "
    "FAKE_QUANT REDUCE_PROD REDUCE_MAX PACK LOGICAL_OR ONE_HOT LOGICAL_AND LOGICAL_NOT UNPACK REDUCE_MIN FLOOR_DIV "
    "REDUCE_ANY SQUARE ZEROS_LIKE FILL FLOOR_MOD RANGE RESIZE_NEAREST_NEIGHBOR LEAKY_RELU SQUARED_DIFFERENCE "
    "MIRROR_PAD ABS SPLIT_V UNIQUE CEIL REVERSE_V2 ADD_N GATHER_ND COS WHERE RANK ELU REVERSE_SEQUENCE MATRIX_DIAG "
    "QUANTIZE MATRIX_SET_DIAG ROUND HARD_SWISH IF WHILE NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5 SCATTER_ND "
    "SELECT_V2 DENSIFY SEGMENT_SUM BATCH_MATMUL PLACEHOLDER_FOR_GREATER_OP_CODES CUMSUM CALL_ONCE BROADCAST_TO "
    "RFFT2D CONV_3D IMAG REAL COMPLEX_ABS HASHTABLE HASHTABLE_FIND HASHTABLE_IMPORT HASHTABLE_SIZE REDUCE_ALL "
    "CONV_3D_TRANSPOSE VAR_HANDLE READ_VARIABLE ASSIGN_VARIABLE BROADCAST_ARGS RANDOM_STANDARD_NORMAL BUCKETIZE "
    "RANDOM_UNIFORM MULTINOMIAL GELU DYNAMIC_UPDATE_SLICE RELU_0_TO_1 UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_MAX "
    "UNSORTED_SEGMENT_SUM ATAN2 UNSORTED_SEGMENT_MIN SIGN BITCAST BITWISE_XOR RIGHT_SHIFT STABLEHLO_LOGISTIC "
    "STABLEHLO_ADD STABLEHLO_DIVIDE STABLEHLO_MULTIPLY STABLEHLO_MAXIMUM STABLEHLO_RESHAPE STABLEHLO_CLAMP "
    "STABLEHLO_CONCATENATE STABLEHLO_BROADCAST_IN_DIM STABLEHLO_CONVOLUTION STABLEHLO_SLICE STABLEHLO_CUSTOM_CALL "
    "STABLEHLO_REDUCE STABLEHLO_ABS STABLEHLO_AND STABLEHLO_COSINE STABLEHLO_EXPONENTIAL STABLEHLO_FLOOR "
    "STABLEHLO_LOG STABLEHLO_MINIMUM STABLEHLO_NEGATE STABLEHLO_OR STABLEHLO_POWER STABLEHLO_REMAINDER "
    "STABLEHLO_RSQRT STABLEHLO_SELECT STABLEHLO_SUBTRACT STABLEHLO_TANH STABLEHLO_SCATTER STABLEHLO_COMPARE "
    "STABLEHLO_CONVERT STABLEHLO_DYNAMIC_SLICE STABLEHLO_DYNAMIC_UPDATE_SLICE STABLEHLO_PAD STABLEHLO_IOTA "
    "STABLEHLO_DOT_GENERAL STABLEHLO_REDUCE_WINDOW STABLEHLO_SORT STABLEHLO_WHILE STABLEHLO_GATHER "
    "STABLEHLO_TRANSPOSE DILATE STABLEHLO_RNG_BIT_GENERATOR REDUCE_WINDOW STABLEHLO_COMPOSITE STABLEHLO_SHIFT_LEFT "
    "STABLEHLO_CBRT STABLEHLO_CASE ";

std::string wordAt(std::string_view words, int index, std::string_view unknownPrefix = "") {
  for (int skipped = 0; skipped < index && !words.empty(); ++skipped) words.remove_prefix(words.find(' ') + 1);
  if (index < 0 || words.empty()) return std::string(unknownPrefix) + std::to_string(index);
  return std::string(words.substr(0, words.find(' ')));
}

std::optional<int> indexOfWord(std::string_view words, std::string_view word) {
  for (int index = 0; !words.empty(); ++index, words.remove_prefix(words.find(' ') + 1)) {
    if (words.substr(0, words.find(' ')) == word) return index;
  }
  return std::nullopt;
}

enum Encoding : uint8_t { Int, Long, Float, Bool, Ints, Floats, Text, Type, Word, Subgraph, Retired };

struct Field {
  const char* name;
  Encoding encoding = Int;
  int fallback = 0;
  std::string_view words = {};
};

constexpr Field kPadding{"padding", Word, 0, "SAME VALID "};
constexpr Field kActivation{"fused_activation_function", Word, 0, "NONE RELU RELU_N1_TO_1 RELU6 TANH SIGN_BIT "};
constexpr Field kStrideW{"stride_w"};
constexpr Field kStrideH{"stride_h"};
constexpr Field kDilationW{"dilation_w_factor", Int, 1};
constexpr Field kDilationH{"dilation_h_factor", Int, 1};
constexpr Field kAsymmetric{"asymmetric_quantize_inputs", Bool};
constexpr Field kCellClip{"cell_clip", Float};
constexpr Field kProjectionClip{"proj_clip", Float};
constexpr Field kTimeMajor{"time_major", Bool};
constexpr Field kMergeOutputs{"merge_outputs", Bool};
constexpr Field kPowerOfTwoScale{"pot_scale_int16", Bool, 1};
constexpr Field kAlignCorners{"align_corners", Bool};
constexpr Field kHalfPixelCenters{"half_pixel_centers", Bool};
constexpr Field kBiasType{"quantized_bias_type", Type};
constexpr Field kAxis{"axis"};
constexpr Field kRetired{"", Retired};

/// By the number of each kind of options, its fields in the order of their numbers. Kinds without fields are left out.
const std::map<int, std::vector<Field>> kOptions = {
    {1, {kPadding, kStrideW, kStrideH, kActivation, kDilationW, kDilationH, kBiasType}},
    {2, {kPadding, kStrideW, kStrideH, {"depth_multiplier"}, kActivation, kDilationW, kDilationH}},
    {3, {{"num_channels"}, {"num_columns_per_channel", Ints}, {"embedding_dim_per_channel", Ints}}},
    {4, {{"type", Word, 0, "UNKNOWN SPARSE DENSE "}}},
    {5, {kPadding, kStrideW, kStrideH, {"filter_width"}, {"filter_height"}, kActivation}},
    {6, {{"rank"}, kActivation, kAsymmetric}},
    {7, {kActivation, kAsymmetric}},
    {8,
     {kActivation,
      {"weights_format", Word, 0, "DEFAULT SHUFFLED4x16INT8 "},
      {"keep_num_dims", Bool},
      kAsymmetric,
      kBiasType}},
    {9, {{"beta", Float}}},
    {10, {kAxis, kActivation}},
    {11, {kActivation, kPowerOfTwoScale}},
    {12, {kActivation}},
    {13, {{"radius"}, {"bias", Float}, {"alpha", Float}, {"beta", Float}}},
    {14, {kActivation, kCellClip, kProjectionClip, {"kernel_type", Word, 0, "FULL BASIC "}, kAsymmetric}},
    {15, {kRetired, kRetired, kAlignCorners, kHalfPixelCenters}},
    {16, {{"subgraph", Subgraph}}},
    {17, {{"new_shape", Ints}}},
    {18, {{"ngram_size"}, {"max_skip_size"}, {"include_all_ngrams", Bool}}},
    {19, {{"block_size"}}},
    {20, {{"combiner", Word, 0, "SUM MEAN SQRTN "}}},
    {21, {kActivation}},
    {23, {kAxis, {"batch_dims"}}},
    {27, {{"keep_dims", Bool}}},
    {28, {kActivation, kPowerOfTwoScale}},
    {29, {kActivation}},
    {30, {{"squeeze_dims", Ints}}},
    {31, {kTimeMajor, kActivation, kAsymmetric}},
    {32, {{"begin_mask"}, {"end_mask"}, {"ellipsis_mask"}, {"new_axis_mask"}, {"shrink_axis_mask"}, {"offset", Bool}}},
    {35, {{"num_splits"}}},
    {37, {{"in_data_type", Type}, {"out_data_type", Type}}},
    {40, {{"output_type", Type}}},
    {49, {kPadding, kStrideW, kStrideH, kActivation, kBiasType}},
    {50, {{"validate_indices", Bool}}},
    {55, {{"out_type", Type}}},
    {57, {{"output_type", Type}}},
    {58, {{"min", Float}, {"max", Float}, {"num_bits"}, {"narrow_range", Bool}}},
    {59, {{"values_count"}, kAxis}},
    {61, {kAxis}},
    {64, {{"num"}, kAxis}},
    {69, {kActivation, kCellClip, kProjectionClip, kMergeOutputs, {"time_major", Bool, 1}, kAsymmetric}},
    {70, {kTimeMajor, kActivation, kMergeOutputs, kAsymmetric}},
    {71, {kActivation, kCellClip, kProjectionClip, kTimeMajor, kAsymmetric, {"diagonal_recurrent_tensors", Bool}}},
    {74, {kAlignCorners, kHalfPixelCenters}},
    {75, {{"alpha", Float}}},
    {77, {{"mode", Word, 0, "REFLECT SYMMETRIC "}}},
    {79, {{"num_splits"}}},
    {80, {{"idx_out_type", Type, 2}}},
    {87, {{"seq_dim"}, {"batch_dim"}}},
    {92, {{"then_subgraph_index", Subgraph}, {"else_subgraph_index", Subgraph}}},
    {93, {{"cond_subgraph_index", Subgraph}, {"body_subgraph_index", Subgraph}}},
    {94, {{"block_size"}}},
    {101, {{"adj_x", Bool}, {"adj_y", Bool}, kAsymmetric}},
    {102, {{"exclusive", Bool}, {"reverse", Bool}}},
    {103, {{"init_subgraph_index", Subgraph}}},
    {106,
     {kPadding, {"stride_d"}, kStrideW, kStrideH, kActivation, {"dilation_d_factor", Int, 1}, kDilationW, kDilationH}},
    {107, {{"table_id"}, {"key_dtype", Type}, {"value_dtype", Type}}},
    {111, {{"container", Text}, {"shared_name", Text}}},
    {114, {{"seed", Long}, {"seed2", Long}}},
    {115, {{"boundaries", Floats}}},
    {116, {{"approximate", Bool}}},
};

const std::map<std::string_view, uint8_t> kKindsOfOptions = {{"CONV_2D", 1},
                                                             {"DEPTHWISE_CONV_2D", 2},
                                                             {"CONCAT_EMBEDDINGS", 3},
                                                             {"LSH_PROJECTION", 4},
                                                             {"AVERAGE_POOL_2D", 5},
                                                             {"L2_POOL_2D", 5},
                                                             {"MAX_POOL_2D", 5},
                                                             {"SVDF", 6},
                                                             {"RNN", 7},
                                                             {"FULLY_CONNECTED", 8},
                                                             {"SOFTMAX", 9},
                                                             {"CONCATENATION", 10},
                                                             {"ADD", 11},
                                                             {"L2_NORMALIZATION", 12},
                                                             {"LOCAL_RESPONSE_NORMALIZATION", 13},
                                                             {"LSTM", 14},
                                                             {"RESIZE_BILINEAR", 15},
                                                             {"CALL", 16},
                                                             {"RESHAPE", 17},
                                                             {"SKIP_GRAM", 18},
                                                             {"SPACE_TO_DEPTH", 19},
                                                             {"EMBEDDING_LOOKUP_SPARSE", 20},
                                                             {"MUL", 21},
                                                             {"GATHER", 23},
                                                             {"MEAN", 27},
                                                             {"SUM", 27},
                                                             {"REDUCE_ALL", 27},
                                                             {"REDUCE_ANY", 27},
                                                             {"REDUCE_MAX", 27},
                                                             {"REDUCE_MIN", 27},
                                                             {"REDUCE_PROD", 27},
                                                             {"SUB", 28},
                                                             {"DIV", 29},
                                                             {"SQUEEZE", 30},
                                                             {"UNIDIRECTIONAL_SEQUENCE_RNN", 31},
                                                             {"STRIDED_SLICE", 32},
                                                             {"SPLIT", 35},
                                                             {"CAST", 37},
                                                             {"ARG_MAX", 40},
                                                             {"TRANSPOSE_CONV", 49},
                                                             {"SPARSE_TO_DENSE", 50},
                                                             {"SHAPE", 55},
                                                             {"ARG_MIN", 57},
                                                             {"FAKE_QUANT", 58},
                                                             {"PACK", 59},
                                                             {"ONE_HOT", 61},
                                                             {"UNPACK", 64},
                                                             {"BIDIRECTIONAL_SEQUENCE_LSTM", 69},
                                                             {"BIDIRECTIONAL_SEQUENCE_RNN", 70},
                                                             {"UNIDIRECTIONAL_SEQUENCE_LSTM", 71},
                                                             {"RESIZE_NEAREST_NEIGHBOR", 74},
                                                             {"LEAKY_RELU", 75},
                                                             {"MIRROR_PAD", 77},
                                                             {"SPLIT_V", 79},
                                                             {"UNIQUE", 80},
                                                             {"REVERSE_SEQUENCE", 87},
                                                             {"IF", 92},
                                                             {"WHILE", 93},
                                                             {"DEPTH_TO_SPACE", 94},
                                                             {"BATCH_MATMUL", 101},
                                                             {"CUMSUM", 102},
                                                             {"CALL_ONCE", 103},
                                                             {"CONV_3D", 106},
                                                             {"CONV_3D_TRANSPOSE", 106},
                                                             {"HASHTABLE", 107},
                                                             {"VAR_HANDLE", 111},
                                                             {"MULTINOMIAL", 114},
                                                             {"RANDOM_STANDARD_NORMAL", 114},
                                                             {"RANDOM_UNIFORM", 114},
                                                             {"BUCKETIZE", 115},
                                                             {"GELU", 116}};

Attribute readField(const Field& field, int number, const FlatTable& options,
                    const std::vector<std::string>& subgraphNames) {
  switch (field.encoding) {
    case Long: return Attribute::ofInt(field.name, options.scalar<int64_t>(number));
    case Float: return Attribute::ofFloat(field.name, options.scalar<float>(number));
    case Bool: return Attribute::ofBool(field.name, options.flag(number, field.fallback != 0));
    case Ints: return Attribute::ofInts(field.name, options.ints(number));
    case Floats: return Attribute::ofFloats(field.name, options.numbers<float, double>(number));
    case Text: return Attribute::ofString(field.name, options.string(number));
    case Type: return Attribute::ofType(field.name, tensorType(options.scalar<uint8_t>(number, field.fallback)).dtype);
    case Word: return Attribute::ofString(field.name, wordAt(field.words, options.scalar<uint8_t>(number)));
    case Subgraph:
      return Attribute::ofFunction(field.name, itemAt(subgraphNames, options.scalar<int32_t>(number), "subgraph"));
    default: return Attribute::ofInt(field.name, options.scalar<int32_t>(number, field.fallback));
  }
}

/// A table is built after all that it points at.
flatbuffers::Offset<void> writeTarget(flatbuffers::FlatBufferBuilder& builder, const Field& field,
                                      const Attribute& value) {
  if (field.encoding == Ints)
    return builder.CreateVector(std::vector<int32_t>(value.ints.begin(), value.ints.end())).Union();
  if (field.encoding == Floats)
    return builder.CreateVector(std::vector<float>(value.floats.begin(), value.floats.end())).Union();
  return field.encoding == Text ? builder.CreateString(value.strings.at(0)).Union() : flatbuffers::Offset<void>();
}

void writeScalar(flatbuffers::FlatBufferBuilder& builder, flatbuffers::voffset_t place, const Field& field,
                 const Graph& graph, const Attribute& value) {
  const auto addByte = [&](int64_t number) { builder.AddElement<uint8_t>(place, number, field.fallback); };
  switch (field.encoding) {
    case Int: builder.AddElement<int32_t>(place, value.ints.at(0), field.fallback); break;
    case Long: builder.AddElement<int64_t>(place, value.ints.at(0), 0); break;
    case Float: builder.AddElement<float>(place, value.floats.at(0), 0); break;
    case Bool: addByte(value.ints.at(0)); break;
    case Type: addByte(typeCode({static_cast<DType>(value.ints.at(0))})); break;
    case Word: {
      const std::optional<int> index = indexOfWord(field.words, value.strings.at(0));
      if (!index) fail("its {} is {}, which opscope does not know", field.name, value.strings[0]);
      addByte(*index);
      break;
    }
    case Subgraph: {
      const Function* called = graph.function(value.strings.at(0));
      if (called == nullptr) fail("it calls the main graph, or a subgraph that is missing");
      builder.AddElement<int32_t>(place, called - graph.functions.data() + 1, 0);
      break;
    }
    default: break;
  }
}

}  // namespace

std::optional<int> builtinCode(std::string_view name) { return indexOfWord(kBuiltins, name); }

std::string builtinName(int code) { return wordAt(kBuiltins, code, "BUILTIN_"); }

TensorType tensorType(int code) {
  using enum DType;
  static constexpr auto kTypes =
      std::to_array<TensorType>({{Float32}, {Float16},   {Int32},  {UInt8},   {Int64},    {String},  {Bool},
                                 {Int16},   {Complex64}, {Int8},   {Float64}, {Unknown},  {UInt64},  {Resource},
                                 {List},    {UInt32},    {UInt16}, {Int8, 4}, {BFloat16}, {Int8, 2}, {UInt8, 4}});
  return code >= 0 && code < std::ssize(kTypes) ? kTypes[code] : TensorType{};
}

uint8_t typeCode(TensorType type) {
  for (int code = 0; code <= UINT8_MAX && type.dtype != DType::Unknown; ++code) {
    if (tensorType(code).dtype == type.dtype && tensorType(code).packedBits == type.packedBits) return code;
  }
  fail("it has a type that opscope cannot write");
}

WrittenOptions writeOptions(flatbuffers::FlatBufferBuilder& builder, const Graph& graph, const Node& node) {
  const auto kind = kKindsOfOptions.find(node.op);
  if (node.isCustom || kind == kKindsOfOptions.end()) return {};
  const std::vector<Field>& fields = kOptions.at(kind->second);
  std::map<size_t, flatbuffers::Offset<void>> given;
  for (size_t number = 0; number < fields.size(); ++number) {
    if (const Attribute* value = node.attribute(fields[number].name))
      given[number] = writeTarget(builder, fields[number], *value);
  }
  if (given.empty()) return {};
  const flatbuffers::uoffset_t start = builder.StartTable();
  for (const auto& [number, target] : given) {
    const flatbuffers::voffset_t place = flatbuffers::FieldIndexToOffset(number);
    builder.AddOffset(place, target);
    writeScalar(builder, place, fields[number], graph, *node.attribute(fields[number].name));
  }
  return {kind->second, builder.EndTable(start)};
}

std::vector<Attribute> readOptions(int kind, const FlatTable& options, const std::vector<std::string>& subgraphNames) {
  std::vector<Attribute> attributes;
  const auto found = kOptions.find(kind);
  if (found == kOptions.end() || !options) return attributes;
  attributes.reserve(found->second.size());
  int number = 0;
  for (const Field& field : found->second) {
    if (field.encoding != Retired) attributes.push_back(readField(field, number, options, subgraphNames));
    ++number;
  }
  return attributes;
}

bool hasUnknownOptions(int kind, const FlatTable& options) {
  const auto found = kOptions.find(kind);
  return options.hasFieldsFrom(found == kOptions.end() ? 0 : static_cast<int>(found->second.size()));
}

}  // namespace opscope::tflite
