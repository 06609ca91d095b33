#include "core/formats/graphdef/text_schema.hpp"

#include <algorithm>
#include <map>
#include <vector>

namespace opscope::graphdef {

TextField textFieldOf(Holds message, std::string_view name) {
  using enum Holds;
  static const std::map<Holds, std::vector<TextField>> kMessages = {
      {Skipped, {}},
      {SavedModel, {{"saved_model_schema_version", 1, Integer}, {"meta_graphs", 2, MetaGraph}}},
      {MetaGraph, {{"meta_info_def", 1, MetaInfo}, {"graph_def", 2, Graph}, {"signature_def", 5, SignatureEntry}}},
      {MetaInfo, {{"tags", 4, Bytes}, {"tensorflow_version", 5, Bytes}}},
      {SignatureEntry, {{"key", 1, Bytes}, {"value", 2, Signature}}},
      {Signature, {{"inputs", 1, TensorInfoEntry}, {"outputs", 2, TensorInfoEntry}}},
      {TensorInfoEntry, {{"key", 1, Bytes}, {"value", 2, TensorInfo}}},
      {TensorInfo, {{"name", 1, Bytes}, {"dtype", 2, DataType}, {"tensor_shape", 3, Shape}}},
      {Graph, {{"node", 1, Node}, {"library", 2, Library}, {"version", 3, Integer}, {"versions", 4, Versions}}},
      {Versions, {{"producer", 1, Integer}, {"min_consumer", 2, Integer}, {"bad_consumers", 3, Integer}}},
      {Library, {{"function", 1, Function}}},
      {Function,
       {{"signature", 1, FunctionSignature},
        {"node_def", 3, Node},
        {"ret", 4, StringEntry},
        {"attr", 5, AttributeEntry},
        {"control_ret", 6, StringEntry}}},
      {FunctionSignature,
       {{"name", 1, Bytes},
        {"input_arg", 2, Argument},
        {"output_arg", 3, Argument},
        {"is_stateful", 17, Integer},
        {"control_output", 20, Bytes}}},
      {Argument, {{"name", 1, Bytes}, {"type", 3, DataType}, {"type_attr", 4, Bytes}}},
      {StringEntry, {{"key", 1, Bytes}, {"value", 2, Bytes}}},
      {Node,
       {{"name", 1, Bytes}, {"op", 2, Bytes}, {"input", 3, Bytes}, {"device", 4, Bytes}, {"attr", 5, AttributeEntry}}},
      {AttributeEntry, {{"key", 1, Bytes}, {"value", 2, Attribute}}},
      {Attribute,
       {{"list", 1, List},
        {"s", 2, Bytes},
        {"i", 3, Integer},
        {"f", 4, Float},
        {"b", 5, Integer},
        {"type", 6, DataType},
        {"shape", 7, Shape},
        {"tensor", 8, Tensor},
        {"placeholder", 9, Bytes},
        {"func", 10, NamedFunction}}},
      {List,
       {{"s", 2, Bytes},
        {"i", 3, Integer},
        {"f", 4, Float},
        {"b", 5, Integer},
        {"type", 6, DataType},
        {"shape", 7, Shape},
        {"tensor", 8, Tensor},
        {"func", 9, NamedFunction}}},
      {NamedFunction, {{"name", 1, Bytes}, {"attr", 2, AttributeEntry}}},
      {Tensor,
       {{"dtype", 1, DataType},
        {"tensor_shape", 2, Shape},
        {"tensor_content", 4, Bytes},
        {"float_val", 5, Float},
        {"double_val", 6, Double},
        {"int_val", 7, Integer},
        {"string_val", 8, Bytes},
        {"scomplex_val", 9, Float},
        {"int64_val", 10, Integer},
        {"bool_val", 11, Integer},
        {"half_val", 13, Integer},
        {"uint32_val", 16, Integer},
        {"uint64_val", 17, Integer}}},
      {Shape, {{"dim", 2, Dim}, {"unknown_rank", 3, Integer}}},
      {Dim, {{"size", 1, Integer}, {"name", 2, Bytes}}},
  };
  const std::vector<TextField>& fields = kMessages.at(message);
  const auto found = std::ranges::find(fields, name, &TextField::name);
  return found == fields.end() ? TextField{.name = name} : *found;
}

}  // namespace opscope::graphdef
