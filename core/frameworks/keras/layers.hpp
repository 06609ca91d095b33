#pragma once

#include "core/graph/graph.hpp"

// How a Keras model lies in a Graph.
//
// - Each call of a layer is a node, whose op is the layer's class. A function that is used as a layer is "ops.Add" or
//   "tf.math.multiply". A nested model's name stands before those of its nodes, as in "base/conv".
// - The attributes are the layer's options. Those of an inner object have its key in front, as in "layer.units", and
//   those of the call have "call." in front. A null in a list is -1.
// - The inputs are the call's tensors, then the masks that Keras would pass along, and then the weights. `kOperands`
//   gives the role of each. A layer that makes a mask gives it as its output 1.
// - `Node::version` is the Library that wrote the file.
// - `Graph::unparsed` is the model's description as JSON, and a weight's `unparsed` is its name in the file.
namespace opscope::keras {

enum class Library : uint8_t { TensorFlowJs = 1, Keras2, Keras3 };

inline constexpr const char* kOperands = "operands";
inline constexpr const char* kInput = "input";  ///< the role of an argument without a name
inline constexpr const char* kMask = "mask";

/// A TimeDistributed model lies between two such nodes, which join the time to the batch and part them again.
inline constexpr const char* kJoinTime = "TimeDistributed.Join";
inline constexpr const char* kPartTime = "TimeDistributed.Part";

inline Library libraryOf(const Node& node) { return static_cast<Library>(node.version); }

}  // namespace opscope::keras
