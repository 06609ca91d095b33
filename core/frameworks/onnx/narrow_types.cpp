#include "core/frameworks/onnx/narrow_types.hpp"

#include <map>

namespace opscope::onnx {
namespace {

/// The ops that take narrow types, with the input whose type their result has.
const std::map<std::string_view, size_t> kTypeGivers{{"CastLike", 1}, {"Flatten", 0},        {"Identity", 0},
                                                     {"Pad", 0},      {"QuantizeLinear", 2}, {"Reshape", 0},
                                                     {"Squeeze", 0},  {"Transpose", 0},      {"Unsqueeze", 0}};

}  // namespace

const ElementType* narrowTypeOf(const Graph& graph, TensorRef tensor) {
  // The count ends a walk through a cycle.
  for (size_t steps = 0; tensor && steps < graph.nodes.size(); ++steps) {
    const Node& node = graph.node(tensor.node);
    const ElementType* type = elementTypeNumbered(node.intOr(node.op == "Cast" ? "to" : "output_dtype", 0));
    if (type == nullptr && tensor.port < std::ssize(node.outputs))
      type = elementTypeNamed(node.outputs[tensor.port].exactType);
    if (type != nullptr) return type->bits > 0 ? type : nullptr;
    const auto giver = kTypeGivers.find(node.op);
    if (giver == kTypeGivers.end() || giver->second >= node.inputs.size()) break;
    tensor = node.inputs[giver->second];
  }
  return nullptr;
}

}  // namespace opscope::onnx
