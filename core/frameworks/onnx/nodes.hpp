#pragma once

#include "core/graph/graph.hpp"

// How an ONNX model lies in a Graph.
//
// - `Node::op` is "Conv" in the default domain, and "com.microsoft.Attention" in any other. `Node::version` is the
//   version at which its domain is imported, or 0 where it is not. `Graph::producerVersion` is the IR version.
// - `Node::outputs` has an entry for each output that the file lists. One that is left out has no name.
// - An initialiser and a Constant node are both a "Const".
// - A subgraph is a function, which an attribute names. The outer tensors that a node's subgraphs read come last among
//   the node's inputs, and last among the arguments of each of those functions.
// - A local function has the op of its callers as its name. It is read once for each set of attributes and of present
//   inputs with which it is called, so it refers to no attribute, and its callers omit no input.
// - `unparsed` holds the rest of the matching message. On a tensor that is the whole declaration, where it is of no
//   plain tensor.
namespace opscope::onnx {

/// The newest opset whose changes are known.
inline constexpr int64_t kNewestOpSet = 27;

/// Attributes of our own. No file's attribute can pass for one.
inline constexpr const char* kCaptured = "outer tensors";    ///< how many of a node's inputs its subgraphs capture
inline constexpr const char* kOverridable = "may be fed";    ///< on a Const that is also an input of the model
inline constexpr const char* kExternalFile = "stored in";    ///< on a Const: the file that holds its elements
inline constexpr const char* kUnreadable = "cannot be run";  ///< the reason; such a Const has no value

inline constexpr std::string_view kMicrosoft = "com.microsoft";
inline constexpr std::string_view kClassicalMl = "ai.onnx.ml";

/// The name of an op of that domain, where "" and "ai.onnx" are the default one.
std::string opName(std::string_view domain, std::string_view type);
/// Empty for the default domain.
std::string_view domainOf(std::string_view op);
/// The op's name within its domain.
std::string_view typeOf(std::string_view op);

/// The inputs that the file lists, without the captured ones.
size_t ownInputCount(const Node& node);
/// The version at which the model imports a domain, or 0 where it does not.
int64_t opSetOf(const Graph& graph, std::string_view domain);

}  // namespace opscope::onnx
