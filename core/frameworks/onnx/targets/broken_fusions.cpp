#include <algorithm>

#include "core/frameworks/onnx/targets/faults.hpp"

namespace opscope::onnx {
namespace {

/// The optimiser fuses a node only into the one that alone reads it. Null where there is none.
const Node* soleReader(const Question& question) {
  const std::vector<NodeId>& readers = question.typed.readersOf(question.view.id);
  return readers.size() == 1 && !question.isReturned(0) ? &question.view.graph().node(readers[0]) : nullptr;
}

bool isDouble(const Question& question) { return question.inputType(0) == "double"; }

/// x * Sigmoid(x), or x * Sigmoid(x * constant).
Holds isDoubleSilu(const Question& question) {
  const Node* product = soleReader(question);
  if (!isDouble(question) || product == nullptr || product->op != "Mul") return Holds::No;
  const auto isFactor = [&](TensorRef tensor) { return std::ranges::count(product->inputs, tensor) > 0; };
  const Node& scaling = question.view.graph().node(question.node().inputs[0].node);
  if (isFactor(question.node().inputs[0])) return Holds::Yes;
  return scaling.op == "Mul" && std::ranges::any_of(scaling.inputs, isFactor) ? Holds::Maybe : Holds::No;
}

Holds isBeforeClipOfOtherType(const Question& question) {
  const Node* clip = soleReader(question);
  const std::string type = question.inputType(0);
  if (clip == nullptr || clip->op != "Clip" || type.empty() || type.find("float") != std::string::npos)
    return Holds::No;
  return holdsIf(clip->inputs.size() > 1 && question.view.subject.factOf(clip->inputs[1]).constant);
}

bool isReadBy(const Question& question, std::initializer_list<std::string_view> ops) {
  const Node* reader = soleReader(question);
  return reader != nullptr && std::ranges::count(ops, reader->op) > 0;
}

/// It is fused wherever it swaps the last two axes for a MatMul, whatever else reads it.
Holds isDoubleBeforeProduct(const Question& question) {
  const auto isProduct = [&](NodeId reader) { return question.view.graph().node(reader).op == "MatMul"; };
  if (!isDouble(question) || std::ranges::none_of(question.typed.readersOf(question.view.id), isProduct))
    return Holds::No;
  const std::vector<int64_t> order = question.node().intsOr("perm");
  if (!order.empty() && order.back() == std::ssize(order) - 1) return Holds::Maybe;
  const bool swapsLastTwo =
      order.size() > 1 && std::is_sorted(order.begin(), order.end() - 1) && order.back() == std::ssize(order) - 2;
  return swapsLastTwo && !question.view.input(0).constant ? Holds::Yes : Holds::Maybe;
}

Holds isDoubleBeforeActivation(const Question& question) {
  if (!isDouble(question)) return Holds::No;
  if (question.node().op == "Gemm") return holdsIf(isReadBy(question, {"Relu", "Sigmoid", "Tanh", "LeakyRelu"}));
  // A MatMul and an Add become a Gemm first, for some shapes.
  if (!isReadBy(question, {"Add"})) return Holds::No;
  const Question sum = question.about(question.typed.readersOf(question.view.id)[0]);
  return isReadBy(sum, {"Relu", "Sigmoid", "Tanh", "LeakyRelu"}) ? Holds::Maybe : Holds::No;
}

constexpr const char* kNoOptimising = "Set graphOptimizationLevel to 'disabled', or compute that part in float.";

}  // namespace

const std::vector<Fault>& brokenFusions() {
  static const std::vector<Fault> kFaults{
      {"fused-silu",
       {"Sigmoid"},
       isDoubleSilu,
       "The optimiser fuses x * Sigmoid(x) into QuickGelu, which has no kernel for double.",
       kNoOptimising},
      {"fused-relu-clip",
       {"Relu"},
       isBeforeClipOfOtherType,
       "The optimiser fuses Relu into the Clip after it, and throws for a lower bound of this type.",
       kNoOptimising},
      {"fused-transpose",
       {"Transpose"},
       isDoubleBeforeProduct,
       "The optimiser fuses a Transpose and a MatMul into FusedMatMul, which has no kernel for double.",
       kNoOptimising},
      {"fused-gemm",
       {"Gemm", "MatMul"},
       isDoubleBeforeActivation,
       "The optimiser fuses a Gemm and its activation into FusedGemm, which has no kernel for double.",
       kNoOptimising},
  };
  return kFaults;
}

}  // namespace opscope::onnx
