#include "core/drawing/op_kind.hpp"

#include <string>
#include <vector>

namespace opscope::drawing {

OpKind kindOf(std::string_view op) {
  static const std::vector<std::pair<OpKind, std::vector<std::string_view>>> kWords{
      {OpKind::Layer,
       {"conv", "matmul", "fully_connected", "lstm", "einsum", "gemm", "gru", "rnn", "attention", "dense",
        "treeensemble", ".linear"}},
      {OpKind::Activation, {"elu", "sigmoid", "logistic", "softmax", "tanh", "swish", "softplus", "clip", "mish"}},
      {OpKind::Pooling, {"pool", "mean", "sum", "norm", "reduce", "argm"}},
      {OpKind::Image, {"resize", "crop", "rotate", "flip", "transform", "suppression", "decode", "sample", "roialign"}},
      {OpKind::Control,
       {"switch", "merge", "while", "enter", "exit", "iteration", "loop", "call", "placeholder", "noop", "assert",
        "scan"}},
      {OpKind::Movement,
       {"shape", "pad", "concat", "slice", "split", "transpose", "squeeze", "expand", "pack", "gather", "identity",
        "tile", "cast", "quantize", "const", "flatten", "scatter"}},
  };
  std::string lowered(op);
  for (char& letter : lowered) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  if (lowered == "if") return OpKind::Control;
  for (const auto& [kind, words] : kWords) {
    for (const std::string_view word : words) {
      if (lowered.find(word) != std::string::npos) return kind;
    }
  }
  return OpKind::Arithmetic;
}

}  // namespace opscope::drawing
