#include "core/convert/origins.hpp"

#include <set>

namespace opscope::convert {

std::vector<NodeId> Origins::of(const Node& written) const {
  for (std::string_view name = written.name;; name = name.substr(0, name.rfind('/'))) {
    if (const auto found = byName_.find(name); found != byName_.end()) return found->second;
    if (name.find('/') == std::string_view::npos) return {};
  }
}

std::vector<NodeId> Origins::of(const Graph& written, const std::vector<NodeId>& nodes) const {
  std::vector<NodeId> sources;
  std::set<NodeId> seen;
  for (const NodeId id : nodes) {
    for (const NodeId source : of(written.node(id))) {
      if (seen.insert(source).second) sources.push_back(source);
    }
  }
  return sources;
}

}  // namespace opscope::convert
