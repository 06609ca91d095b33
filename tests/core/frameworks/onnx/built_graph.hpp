#pragma once

#include "core/frameworks/onnx/dialect.hpp"

namespace opscope::test {

/// An ONNX graph that is put together as a rewrite does it: no op declares an output.
struct BuiltGraph : Graph {
  explicit BuiltGraph(int32_t irVersion = 8, int64_t opSet = 17) {
    dialect = &onnx::dialect();
    fileType = &onnx::kFile;
    producerVersion = irVersion;
    opSets = {{"", opSet}};
  }

  TensorRef input(const std::string& name, DType dtype, const Shape& shape) {
    return inputs.emplace_back(Endpoint{{add(makePlaceholder(name, dtype, shape))}}).tensor;
  }
  TensorRef constant(const std::string& name, const Tensor& value) { return {add(makeConstant(name, value))}; }
  TensorRef op(const std::string& name, const std::string& type, const std::vector<TensorRef>& operands,
               const std::vector<Attribute>& attributes = {}) {
    return {add({.name = name, .op = type, .inputs = operands, .attributes = attributes})};
  }
  TensorRef output(TensorRef tensor, const std::string& key = {}) {
    return outputs.emplace_back(Endpoint{tensor, key}).tensor;
  }

  /// A function that applies one op to its one argument.
  void unaryFunction(const std::string& name, const std::string& type) {
    const TensorRef argument{add(makePlaceholder(name + " argument", DType::Unknown, {}))};
    const TensorRef result = op(name + " result", type, {argument});
    nodes[argument.node].function = nodes[result.node].function = static_cast<int32_t>(functions.size());
    functions.push_back({.name = name, .arguments = {argument.node}, .results = {result}});
  }
};

}  // namespace opscope::test
