#pragma once

#include "core/graph/graph.hpp"

namespace opscope::test {

/// An operand of a node under test. One without a value is omitted.
struct Operand {
  Tensor value;
  bool isFed = false;
  std::string exactType;
};

/// A small ONNX model, with a value for each input.
class OnnxModel {
 public:
  explicit OnnxModel(int32_t opSet, int32_t irVersion = 8);

  TensorRef add(const Operand& operand, const std::string& name = "");
  /// Its outputs are named after it: "name", "name.1".
  TensorRef node(const std::string& op, const std::string& name, std::vector<TensorRef> inputs,
                 std::vector<Attribute> attributes = {}, int32_t outputs = 1);
  void output(TensorRef tensor) { graph.outputs.push_back({.tensor = tensor}); }
  /// A function of one argument, whose result is that op of it.
  void function(const std::string& name, const std::string& op, std::vector<Attribute> attributes = {});

  std::shared_ptr<const Graph> shared() const { return std::make_shared<const Graph>(graph); }
  /// Writes the other graph, reads it back and runs it. Empty where it gives this model's results under their names.
  std::string differenceOf(const Graph& other) const;

  Graph graph;

 private:
  std::vector<Tensor> resultsOf(const Graph& other) const;

  std::vector<Tensor> inputs_;
};

}  // namespace opscope::test
