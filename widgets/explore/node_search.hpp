#pragma once

#include "widgets/explore/snapshot.hpp"

namespace opscope {

/// The nodes that meet a query. Those that run come first, since weights often carry their reader's name. Throws with
/// the cause and the remedy for a bad query, or for a regular expression that takes too long.
std::vector<NodeId> findNodes(const Snapshot& snapshot, const QString& query, const std::stop_token& stop);

}  // namespace opscope
