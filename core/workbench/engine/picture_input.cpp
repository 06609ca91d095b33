#include "core/workbench/engine/picture_input.hpp"

namespace opscope {
namespace {

bool isPictureShape(Shape shape) {
  constexpr int64_t kSmallestSide = 8;
  const auto isOne = [](int64_t size) { return size == 1 || size < 0; };
  const auto isChannels = [&](int64_t size) { return isOne(size) || size == 3; };
  const auto isSide = [](int64_t size) { return size < 0 || size >= kSmallestSide; };
  if (shape.size() == 4 && isOne(shape[0])) shape.erase(shape.begin());
  if (shape.size() != 3 || !isSide(shape[1])) return false;
  return (isSide(shape[0]) && isChannels(shape[2])) || (isChannels(shape[0]) && isSide(shape[2]));
}

}  // namespace

std::optional<size_t> pictureInput(const Graph& graph) {
  std::optional<size_t> undeclared;
  for (size_t i = 0; i < graph.inputs.size(); ++i) {
    const TensorRef tensor = graph.inputs[i].tensor;
    const std::vector<DeclaredTensor>& outputs = graph.node(tensor.node).outputs;
    const DeclaredTensor declared = tensor.port < std::ssize(outputs) ? outputs[tensor.port] : DeclaredTensor{};
    if (declared.dtype == DType::String || declared.dtype == DType::Bool) continue;
    if (declared.shape && isPictureShape(*declared.shape)) return i;
    if (!declared.shape && !undeclared) undeclared = i;
  }
  return undeclared;
}

}  // namespace opscope
