#include "core/frameworks/onnx/nodes.hpp"

#include <algorithm>

namespace opscope::onnx {
namespace {

constexpr std::string_view kDefaultDomain = "ai.onnx";

}  // namespace

std::string opName(std::string_view domain, std::string_view type) {
  if (!domain.empty() && domain != kDefaultDomain) return std::string(domain) + '.' + std::string(type);
  // Converters leave TensorFlow's ops in a model at times, and these two mean something else in a Graph.
  const bool needsDomain = type == "Const" || type == "Placeholder" || type.find('.') != std::string_view::npos;
  return (needsDomain ? std::string(kDefaultDomain) + '.' : "") + std::string(type);
}

std::string_view domainOf(std::string_view op) {
  const size_t dot = op.rfind('.');
  return dot == std::string_view::npos || op.substr(0, dot) == kDefaultDomain ? "" : op.substr(0, dot);
}

std::string_view typeOf(std::string_view op) { return op.substr(op.rfind('.') + 1); }

size_t ownInputCount(const Node& node) {
  return node.inputs.size() - std::min<size_t>(node.intOr(kCaptured, 0), node.inputs.size());
}

int64_t opSetOf(const Graph& graph, std::string_view domain) {
  const auto found = std::ranges::find_if(graph.opSets, [&](const auto& set) { return set.first == domain; });
  return found == graph.opSets.end() ? 0 : found->second;
}

}  // namespace opscope::onnx
