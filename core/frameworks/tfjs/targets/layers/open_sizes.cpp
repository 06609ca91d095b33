// TF.js leaves the -1 of a Reshape open while it builds the layers after it, where Keras works the size out.
#include <algorithm>
#include <set>

#include "core/frameworks/tfjs/targets/layers/layer_call.hpp"
#include "core/frameworks/tfjs/targets/layers/layer_check.hpp"
#include "core/tensor/error.hpp"
#include "core/tensor/text.hpp"

namespace opscope::tfjs {
namespace {

enum class OpenSize : uint8_t { None, Inner, Last };

OpenSize leftOpenBy(const Node& reshape) {
  const std::vector<int64_t> sizes = reshape.intsOr("target_shape");
  if (std::ranges::none_of(sizes, [](int64_t size) { return size < 0; })) return OpenSize::None;
  return sizes.back() < 0 ? OpenSize::Last : OpenSize::Inner;
}

/// These layers were seen to be built without the size. They leave it open in turn.
bool isBuiltWithout(OpenSize open, const std::string& op) {
  static const std::set<std::string> kNeedNoSize{"Activation", "Dropout", "ELU", "LeakyReLU", "ReLU", "Softmax"};
  const bool needsOnlyLast = op == "Dense" || op == "Conv1D" || isRecurrentLayer(op);
  return open == OpenSize::None || kNeedNoSize.contains(op) || (open == OpenSize::Inner && needsOnlyLast);
}

}  // namespace

std::optional<Finding> doubtAboutOpenSizes(const Graph& graph) {
  std::vector<OpenSize> open(graph.nodes.size());
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    const Node& layer = graph.node(id);
    if (layer.op == "Reshape") {
      open[id] = leftOpenBy(layer);
      continue;
    }
    for (const TensorRef input : layer.inputs) open[id] = std::max(open[id], open[input.node]);
    if (isBuiltWithout(open[id], layer.op)) continue;
    return Finding{.kind = FindingKind::Unverified,
                   .op = layer.op,
                   .cause = "open-size",
                   .reason = fmt::format("TF.js builds '{}' without the size that a Reshape before it gives as -1. If "
                                         "the layer needs that size, loadLayersModel throws.",
                                         printable(layer.name)),
                   .remedies = {"In model.json, replace the -1 in that Reshape's target_shape with the size itself."}};
  }
  return std::nullopt;
}

}  // namespace opscope::tfjs
