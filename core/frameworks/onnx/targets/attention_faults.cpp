// What the CPU kernels of transformers refuse. Mostly, the standard lets an operand broadcast and the kernel does not.
#include <algorithm>
#include <array>

#include "core/frameworks/onnx/targets/faults.hpp"

namespace opscope::onnx {
namespace {

constexpr size_t kMask = 3;
constexpr size_t kPastKeys = 4;

/// For an operand whose size must be another's. A 1 beside a dynamic size was most likely meant to broadcast.
Holds isUnequal(int64_t size, int64_t wanted) {
  if (size < 0 || size == wanted) return Holds::No;
  if (wanted >= 0) return Holds::Yes;
  return size == 1 ? Holds::Maybe : Holds::No;
}

/// Without a kernel for its types, Attention is expanded into the body of its function.
bool isExpanded(const Question& question) {
  return question.inputType(0) == "double" || question.inputType(kMask).find("int") != std::string::npos;
}

bool expandsNumericMask(const Question& question) {
  return isExpanded(question) && question.hasInput(kMask) && question.inputType(kMask) != "bool";
}

Holds broadcastsMask(const Question& question) {
  if (isExpanded(question) || question.inputRank(kMask) < 0) return Holds::No;
  if (question.inputRank(kMask) < 2) return Holds::Yes;
  const int64_t past = question.hasInput(kPastKeys) ? question.inputSize(kPastKeys, -2) : 0;
  const int64_t keys = question.inputSize(1, -2);
  return std::max(isUnequal(question.inputSize(kMask, -2), question.inputSize(0, -2)),
                  isUnequal(question.inputSize(kMask, -1), past < 0 || keys < 0 ? -1 : past + keys));
}

bool isStandardRotary(const Question& question) { return question.node().op == "RotaryEmbedding"; }

Holds sharesPositions(const Question& question) {
  const size_t byBatch = isStandardRotary(question) && question.hasInput(3) ? 3 : 1;  // the positions, or the cosines
  if (question.inputRank(byBatch) < 2) return Holds::No;
  return isUnequal(question.inputSize(byBatch, 0), question.inputSize(0, 0));
}

Holds hasShortCache(const Question& question) {
  const size_t cosines = isStandardRotary(question) ? 1 : 2;
  const int64_t rows = question.inputRank(cosines) == 2 ? question.inputSize(cosines, 0) : -1;
  return holdsIf(rows >= 0 && rows < question.inputSize(0, -2));
}

Holds turnsPartWithoutHeads(const Question& question) {
  return holdsIf(question.node().intOr("rotary_embedding_dim", 0) > 0 && question.node().intOr("num_heads", 0) == 0);
}

/// Whether the scale or the bias has another count of elements than the axes that are normalised.
bool broadcastsScale(const Question& question) {
  const PartialShape shape = question.inputShape(0);
  const int64_t axis = question.node().intOr("axis", -1);
  if (!shape || axis < -std::ssize(*shape) || axis >= std::ssize(*shape)) return false;
  const Shape normalised((axis < 0 ? shape->end() : shape->begin()) + axis, shape->end());
  return isFullyKnown(normalised) && std::ranges::any_of(std::array{1, 2}, [&](size_t index) {
           const PartialShape own = question.inputShape(index);
           return own && (isFullyKnown(*own) ? elementCount(*own) != elementCount(normalised)
                                             : own->size() > normalised.size());
         });
}

/// The first broadcast that the kernel learnt: a whole row for each item or token, in the scale and the bias alike.
bool scalesByRow(const Question& question) {
  const int64_t axis = question.node().intOr("axis", -1);
  const bool isAlike = !question.hasInput(2) || question.inputShape(1) == question.inputShape(2);
  return question.inputRank(0) == 3 && question.inputRank(1) == 3 && (axis == -1 || axis == 2) && isAlike &&
         question.inputSize(1, 2) == question.inputSize(0, 2);
}

Holds broadcastsSkip(const Question& question) {
  return std::max(isUnequal(question.inputSize(1, -2), question.inputSize(0, -2)),
                  isUnequal(question.inputSize(1, -1), question.inputSize(0, -1)));
}

Holds hasOddHeadSize(const Question& question) {
  const int64_t heads = question.node().intOr("num_heads", 0);
  const int64_t packed = question.hasInput(1) ? 0 : question.node().intOr("kv_num_heads", 0);
  const int64_t features = question.inputSize(0, 2);
  if (heads <= 0 || heads > features || packed < 0 || packed > features) return Holds::No;
  return holdsIf(features / (heads + 2 * packed) % 8 != 0);
}

constexpr const char* kExpand = "Expand that input to the full shape before the node.";
constexpr const char* kBoolMask = "Give it a mask of bool, or compute it in float with a mask of float.";
constexpr const char* kMixedTypes =
    "The runtime spells this Attention out, and then adds a float to a mask of another type.";
constexpr const char* kNeedsHeads = "The kernel needs num_heads where rotary_embedding_dim is set.";
constexpr const char* kWholeScale = "The kernel wants one scale and one bias for each element that it normalises.";
constexpr const char* kScaleAfter = "Normalise with a scale of ones, and multiply and add after the node.";

}  // namespace

const std::vector<Fault>& attentionFaults() {
  using Q = const Question&;
  static const std::vector<Fault> kFaults{
      {"attention-mask-shape",
       {"Attention"},
       broadcastsMask,
       "The kernel wants a mask with a row for each query and a column for each key. It does not broadcast them.",
       kExpand},
      {"attention-expanded-mask",
       {"Attention"},
       [](Q q) { return holdsIf(expandsNumericMask(q) && !q.node().boolOr("is_causal", false)); },
       kMixedTypes,
       kBoolMask},
      {"attention-expanded-causal",
       {"Attention"},
       [](Q q) { return holdsIf(expandsNumericMask(q) && q.node().boolOr("is_causal", false)); },
       kMixedTypes,
       kBoolMask},
      {"attention-past-only",
       {"Attention"},
       [](Q q) { return holdsIf(!isExpanded(q) && q.hasInput(kPastKeys) && !q.hasOutput(1)); },
       "The kernel takes past keys only where it also gives the present ones.",
       "Give the node its second and third output."},
      {"attention-present-only",
       {"Attention"},
       [](Q q) { return holdsIf(!isExpanded(q) && !q.hasInput(kPastKeys) && q.hasOutput(1)); },
       "The kernel gives present keys only where it also takes past ones.",
       "Give the node past keys and values of length 0."},
      {"rotary-shared-positions",
       {"RotaryEmbedding", "com.microsoft.RotaryEmbedding"},
       sharesPositions,
       "The kernel wants positions for each item of the batch. It does not broadcast them.",
       kExpand},
      {"rotary-short-cache",
       {"RotaryEmbedding", "com.microsoft.RotaryEmbedding"},
       hasShortCache,
       "The kernel refuses more tokens than its cosines have rows.",
       "Export the model with a longer table of positions."},
      {"rotary-heads", {"RotaryEmbedding"}, turnsPartWithoutHeads, kNeedsHeads, "Set num_heads."},
      {"contrib-rotary-heads", {"com.microsoft.RotaryEmbedding"}, turnsPartWithoutHeads, kNeedsHeads, "Set num_heads."},
      {"norm-scale-by-row",
       {"LayerNormalization", "RMSNormalization"},
       [](Q q) { return holdsIf(broadcastsScale(q) && scalesByRow(q)); },
       kWholeScale,
       kScaleAfter},
      {"norm-scale-broadcast",
       {"LayerNormalization", "RMSNormalization"},
       [](Q q) { return holdsIf(broadcastsScale(q) && !scalesByRow(q)); },
       kWholeScale,
       kScaleAfter},
  };
  return kFaults;
}

const std::vector<Fault>& fusedTransformerFaults() {
  using Q = const Question&;
  static const std::vector<Fault> kFaults{
      {"skip-broadcast",
       {"com.microsoft.SkipLayerNormalization", "com.microsoft.SkipSimplifiedLayerNormalization"},
       broadcastsSkip,
       "The kernel broadcasts its second input only over the batch.",
       kExpand},
      {"skip-shared-by-batch",
       {"com.microsoft.SkipLayerNormalization"},
       [](Q q) {
         return q.inputRank(1) >= 0 && q.inputRank(1) < q.inputRank(0)
                    ? Holds::Yes
                    : isUnequal(q.inputSize(1, 0), q.inputSize(0, 0));
       },
       "The kernel wants its first two inputs of one shape.",
       kExpand},
      {"skip-of-matrix",
       {"com.microsoft.SkipLayerNormalization"},
       [](Q q) { return holdsIf(q.inputRank(0) == 2); },
       "The kernel takes only tensors of rank 3.",
       "Reshape around the node."},
      {"padding-mask-by-query",
       {"com.microsoft.MultiHeadAttention"},
       [](Q q) { return holdsIf(q.inputRank(4) == 3); },
       "The kernel takes only a padding mask that all queries share.",
       "Pass the mask as an attention bias."},
      {"bias-shared-by-heads",
       {"com.microsoft.MultiHeadAttention"},
       [](Q q) { return isUnequal(q.inputSize(5, 1), q.node().intOr("num_heads", 0)); },
       "The kernel wants an attention bias for each head.",
       kExpand},
      {"bias-shared-by-queries",
       {"com.microsoft.MultiHeadAttention"},
       [](Q q) { return isUnequal(q.inputSize(5, 2), q.inputSize(0, 1)); },
       "The kernel wants an attention bias with a row for each query.",
       kExpand},
      {"attention-without-bias",
       {"com.microsoft.Attention"},
       [](Q q) { return holdsIf(!q.hasInput(2)); },
       "The kernel crashes without a bias.",
       "Give the node a bias of zeros."},
      {"odd-head-size",
       {"com.microsoft.GroupQueryAttention"},
       hasOddHeadSize,
       "The kernel takes only heads whose size is a multiple of 8.",
       "Use the model as it was before its attention was fused."},
  };
  return kFaults;
}

}  // namespace opscope::onnx
