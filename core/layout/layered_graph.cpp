#include "core/layout/layered_graph.hpp"

#include <numeric>
#include <utility>

namespace opscope::layout {

Adjacency::Adjacency(size_t vertexCount, const std::vector<Link>& links)
    : starts_(vertexCount + 1), items_(links.size()) {
  for (const Link& link : links) ++starts_[link.from + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::vector<int32_t> next = starts_;
  for (const Link& link : links) items_[next[link.from]++] = link.to;
}

Adjacency Adjacency::reversed(size_t vertexCount, std::vector<Link> links) {
  for (Link& link : links) std::swap(link.from, link.to);
  return {vertexCount, links};
}

}  // namespace opscope::layout
