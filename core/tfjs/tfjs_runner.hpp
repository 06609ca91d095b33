#pragma once

#include "core/runtime/runner.hpp"
#include "core/tfjs/session.hpp"

namespace opscope::tfjs {

/// Gives a graph in Dialect::Tfjs, with the same inputs and outputs in the same order.
using Converter = std::function<Graph(const Graph&)>;

/// A runner on the session's TensorFlow.js, which is first called when it first runs. Any tensor of the main graph can
/// be fed or fetched. Its first step is the transfer to and from Node, and has no nodes.
std::unique_ptr<Runner> makeRunner(std::shared_ptr<Session> session, const Graph& graph,
                                   const std::vector<TensorRef>& feeds, const std::vector<TensorRef>& fetches,
                                   const Converter& convert);

}  // namespace opscope::tfjs
