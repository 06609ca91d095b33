#include "core/frameworks/onnx/runtime/kernel_nodes.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "core/frameworks/onnx/nodes.hpp"

namespace opscope::onnx {
namespace {

/// What a convolution, a product or a normalisation can do to its result in the same kernel.
const std::set<std::string_view> kEpilogues{"Add",       "BatchNormalization", "Clip", "HardSigmoid", "HardSwish",
                                            "LeakyRelu", "QuantizeLinear",     "Mul",  "Relu",        "Sigmoid",
                                            "Tanh"};
/// The optimiser inserts these, at times under a name that it takes from a neighbour.
const std::set<std::string_view> kInserted{"Cast",          "MemcpyFromHost", "MemcpyToHost", "ReorderInput",
                                           "ReorderOutput", "Reshape",        "Transpose"};

struct Quotation {
  std::string_view opening;
  std::string_view closing;
};

/// How messages name a node, with the likeliest to name the innermost first.
constexpr std::array kQuotations = std::to_array<Quotation>({{"node with name '", "'"},
                                                             {"Name:'", "' Status"},
                                                             {"in node (", ")"},
                                                             {"Node (", ") "},
                                                             {"In Node, (\"", "\""},
                                                             {"(node:'", "'"},
                                                             {"(node ", ")"},
                                                             {"] ", "\" failed"}});

bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

NodeId lookUp(const std::unordered_map<std::string, NodeId>& nodes, std::string_view name) {
  const auto found = nodes.find(std::string(name));
  return found == nodes.end() ? kNoNode : found->second;
}

}  // namespace

KernelNodes::KernelNodes(const Graph& graph) : entries_(graph.nodes.size()) {
  std::vector<NodeId> open;
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    const Node& node = graph.node(id);
    if (node.isPlaceholder()) open.push_back(id);
    if (node.isPlaceholder() || node.isConstant()) continue;
    entries_[id].type = typeOf(node.op);
    byName_.emplace(node.name, id);
    for (const DeclaredTensor& output : node.outputs) byTensor_.emplace(output.name, id);
    for (const TensorRef input : node.inputs) {
      if (!input || std::ranges::count(entries_[id].sources, input.node) > 0) continue;
      entries_[id].sources.push_back(input.node);
      entries_[input.node].readers.push_back(id);
    }
  }
  while (!open.empty()) {
    const NodeId id = open.back();
    open.pop_back();
    for (const NodeId reader : entries_[id].readers) {
      if (entries_[reader].type != "Shape" && !std::exchange(entries_[reader].isComputed, true)) open.push_back(reader);
    }
  }
}

/// Such as "fused NODE", "NODE/MatMulAddFusion", "NODE_token_3" and "TENSOR_nchwc".
NodeId KernelNodes::namedIn(std::string_view name) const {
  if (const NodeId exact = lookUp(byName_, name); exact != kNoNode) return exact;
  if (name.starts_with("fused ")) name.remove_prefix(name.find(' ') + 1);
  const bool isAfterTensor = has(name, "_nchwc");
  for (size_t end = name.size(); end != std::string_view::npos && end > 0; end = name.find_last_of("_/", end - 1)) {
    // A bare number follows the name of an op that the optimiser has made, and of no node of ours.
    if (name.substr(end).find_first_not_of("_0123456789") == std::string_view::npos && end < name.size()) continue;
    const NodeId found = lookUp(isAfterTensor ? byTensor_ : byName_, name.substr(0, end));
    if (found != kNoNode) return found;
  }
  return kNoNode;
}

void KernelNodes::addEpilogue(std::vector<NodeId>& nodes, std::vector<bool>& isTaken) const {
  while (entries_[nodes.back()].readers.size() == 1) {
    const NodeId next = entries_[nodes.back()].readers.front();
    if (isTaken[next] || !kEpilogues.contains(entries_[next].type)) return;
    isTaken[next] = true;
    nodes.push_back(next);
  }
}

/// From the first node, back to the op after which the kernel is called.
void KernelNodes::addSources(std::string_view kernel, std::vector<NodeId>& nodes, std::vector<bool>& isTaken) const {
  const auto isInside = [&](NodeId id) { return std::ranges::count(nodes, id) > 0; };
  for (std::vector<NodeId> open{nodes.front()}; !open.empty();) {
    const Entry& entry = entries_[open.back()];
    open.pop_back();
    if (has(kernel, entry.type)) continue;
    for (const NodeId source : entry.sources) {
      if (isTaken[source] || !entries_[source].isComputed) continue;
      if (!std::ranges::all_of(entries_[source].readers, isInside)) continue;
      isTaken[source] = true;
      nodes.insert(nodes.begin(), source);
      open.push_back(source);
    }
  }
}

std::vector<std::vector<NodeId>> KernelNodes::nodesOf(const std::vector<hosts::KernelTime>& kernels) const {
  std::vector<std::vector<NodeId>> nodes(kernels.size());
  std::vector<bool> isTaken(entries_.size());
  for (size_t i = 0; i < kernels.size(); ++i) {
    const NodeId id = namedIn(kernels[i].place.node);
    if (id == kNoNode || (kInserted.contains(kernels[i].kernel) && entries_[id].type != kernels[i].kernel)) continue;
    nodes[i] = {id};
    isTaken[id] = true;
  }
  // A sum of two convolutions can only be part of the later one.
  for (size_t i = kernels.size(); i-- > 0;) {
    if (nodes[i].empty()) continue;
    const std::string& kernel = kernels[i].kernel;
    const bool isFused = kernel != entries_[nodes[i].front()].type;
    if (isFused || kernel == "Conv" || kernel == "Gemm") addEpilogue(nodes[i], isTaken);
    if (isFused) addSources(kernel, nodes[i], isTaken);
  }
  return nodes;
}

NodeId KernelNodes::blamedIn(std::string_view message) const {
  for (const auto& [opening, closing] : kQuotations) {
    const size_t start = message.rfind(opening);
    if (start == std::string_view::npos) continue;
    const std::string_view rest = message.substr(start + opening.size());
    if (const NodeId id = namedIn(rest.substr(0, rest.find(closing))); id != kNoNode) return id;
  }
  return kNoNode;
}

}  // namespace opscope::onnx
