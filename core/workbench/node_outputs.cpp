#include "core/workbench/node_outputs.hpp"

#include <algorithm>

namespace opscope {

std::vector<TensorType> outputTypes(const Document& document, NodeId node) {
  const std::vector<DeclaredTensor>& declared = document.graph->node(node).outputs;
  const std::vector<Fact>& facts = document.nodes[node].outputs;
  std::vector<TensorType> types(std::max(declared.size(), facts.size()));
  for (size_t port = 0; port < declared.size(); ++port) types[port] = {declared[port].dtype, declared[port].shape};
  for (size_t port = 0; port < facts.size(); ++port) {
    if (types[port].dtype == DType::Unknown) types[port].dtype = facts[port].dtype;
    if (facts[port].shape) types[port].shape = facts[port].shape;
  }
  return types;
}

}  // namespace opscope
