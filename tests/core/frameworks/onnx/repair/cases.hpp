#pragma once

#include "tests/core/frameworks/onnx/repair/models.hpp"

namespace opscope::test {

/// One node, in one opset.
struct NodeCase {
  std::string op;
  int32_t opSet;
  std::vector<Operand> operands;
  std::vector<Attribute> attributes;
  int32_t outputs = 1;

  OnnxModel model() const;
};

/// Random numbers between the bounds, of that type.
Operand fed(const Shape& shape, DType dtype = DType::Float32, float low = -2, float high = 2);
Operand weights(const Shape& shape, DType dtype = DType::Float32, float low = -1, float high = 1);

/// Between them, these give each repair rule something to do.
std::vector<NodeCase> ruleCases();
/// Nodes that other opsets spell differently.
std::vector<NodeCase> opSetCases();

}  // namespace opscope::test
