#pragma once

#include "core/frameworks/tensorflow/repair/rule.hpp"

// TensorFlow reads the places of a reserved list that were never written as zeros. TensorFlow.js starts it empty, so
// reading those places throws, or gives too few items.
namespace opscope::rewrite {

/// Whether the node reserves a list, and no plain counting loop is seen to write all of it.
bool mayStayUnfilled(const Subject& subject, NodeId id);

/// Whether the node reserves a list without places, which is to grow as it is written.
bool startsEmpty(const Subject& subject, NodeId id);

/// They start a list with zeros, where its items' shape is certain, or one that is to grow without a limit.
Rules listRules();

}  // namespace opscope::rewrite
