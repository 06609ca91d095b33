#include "core/frameworks/onnx/formats/file_faults.hpp"

#include <algorithm>
#include <unordered_set>

#include "core/frameworks/onnx/nodes.hpp"

namespace opscope::onnx {

std::vector<size_t> outerResults(const Node& owner, const Function& subgraph) {
  const auto captured =
      static_cast<int64_t>(std::min(owner.inputs.size() - ownInputCount(owner), subgraph.arguments.size()));
  const std::unordered_set<NodeId> outer(subgraph.arguments.end() - captured, subgraph.arguments.end());
  std::vector<size_t> places;
  for (size_t place = 0; place < subgraph.results.size(); ++place) {
    if (outer.contains(subgraph.results[place].node)) places.push_back(place);
  }
  return places;
}

}  // namespace opscope::onnx
