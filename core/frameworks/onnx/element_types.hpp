#pragma once

#include <span>
#include <string_view>

#include "core/graph/graph.hpp"

namespace opscope::onnx {

/// One of ONNX's types of elements.
struct ElementType {
  int32_t number;
  std::string_view name;  ///< as ONNX Runtime's messages have it: "float", "double", "int4"
  DType dtype;            ///< what holds it here. Unknown where nothing can.
  int bits = 0;           ///< in a file, where `dtype` only stands in for it; otherwise 0
};

/// Each is null where there is no such type.
const ElementType* elementTypeNumbered(int64_t number);
const ElementType* elementTypeNamed(std::string_view name);
const ElementType* elementTypeOf(DType dtype);

/// The value that these bits stand for in a type that has a stand-in.
float narrowValue(const ElementType& type, uint8_t bits);

/// The type of the tensors in a declared sequence, or Unknown.
DType itemTypeOf(const DeclaredTensor& sequence);

}  // namespace opscope::onnx
