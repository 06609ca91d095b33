#pragma once

#include "core/targets/target.hpp"

// Faults that no graph of one op shows: those of the executor, and of the backend's package as a whole.
namespace opscope::tfjs {

/// Why the backend does not start, whatever the model.
std::optional<Finding> startingFault(std::string_view backend, Release release);

/// Whether the node only hands on a list. To TF.js that is a handle, for which it calls no kernel.
bool handsOnList(const NodeView& view);

/// Adds the faults that a node has through its place in the model. `target` is the name for `fix`.
void addExecutorFaults(NodeAnswer& answer, const NodeView& view, Release release, const std::string& target);

/// What the backend needs of the machine that it runs on, for people.
std::vector<std::string> hostNotes(std::string_view backend);

}  // namespace opscope::tfjs
