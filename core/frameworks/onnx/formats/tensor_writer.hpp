#pragma once

#include <onnx.pb.h>

#include "core/graph/graph.hpp"

namespace opscope::onnx {

/// Whether a declaration of it would have a type.
bool hasType(const DeclaredTensor& declared);
/// The reverse of `declaredTensor`, under that name.
schema::Declaration declarationOf(const DeclaredTensor& declared, const std::string& name);

/// A Const's elements, in the narrow type that it declares if it does. Throws where it has none.
schema::Tensor storedConstant(const Node& constant);
/// Moves a tensor's elements to the end of `data`, the content of the external file of that name.
void moveOutside(schema::Tensor& stored, const std::string& fileName, std::string& data);

/// Not for a subgraph. A truth value and a type become numbers.
schema::Attribute storedAttribute(const Attribute& attribute);

}  // namespace opscope::onnx
