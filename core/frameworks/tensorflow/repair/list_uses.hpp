#pragma once

#include "core/frameworks/tensorflow/repair/rule.hpp"

// Where the lists of TensorFlow.js differ from TensorFlow's.
namespace opscope::rewrite {

/// Whether the node reserves a list, and no plain counting loop is seen to write all of it. TensorFlow
/// reads the other places as zeros. TF.js starts the list empty, so it throws, or gives too few items.
bool mayStayUnfilled(const Subject& subject, NodeId id);

/// Whether the node changes a list that another may read afterwards. TensorFlow changes a copy, and TF.js the list.
bool changesSharedList(const Graph& graph, NodeId id);

/// Whether the node reserves a list without places, which is to grow as it is written.
bool startsEmpty(const Subject& subject, NodeId id);

/// They start a list with zeros, where its items' shape is certain, or one that is to grow without a limit.
Rules listRules();

}  // namespace opscope::rewrite
