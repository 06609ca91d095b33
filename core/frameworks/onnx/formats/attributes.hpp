#pragma once

#include "core/frameworks/onnx/formats/tensors.hpp"

namespace opscope::onnx {

/// The numbers in an attribute's `kind`.
enum class AttributeKind : int32_t {  // NOLINT(performance-enum-size): a file may hold any number
  Unstated = 0,
  Float = 1,
  Int = 2,
  String = 3,
  Tensor = 4,
  Graph = 5,
  Floats = 6,
  Ints = 7,
  Strings = 8,
  Tensors = 9,
  SparseTensor = 11,
};

/// Nothing for a subgraph, and for a kind that Attribute cannot hold.
std::optional<Attribute> readAttribute(schema::Attribute& stored, TensorReader& tensors);

/// The Const that a Constant node stands for, still without names. Nothing where the node has no value.
std::optional<Node> readConstantNode(schema::Node& stored, TensorReader& tensors);

}  // namespace opscope::onnx
