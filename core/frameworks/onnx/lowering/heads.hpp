#pragma once

#include "core/frameworks/onnx/lowering/rule.hpp"

// What the attention ops share. Heads are [batch, heads, sequence, features].
namespace opscope::onnx {

/// From [batch, sequence, heads * features].
Expr splitHeads(const Expr& x, int64_t heads);
Expr joinHeads(const Expr& x);

/// The keys or values so far. The past may be omitted.
Expr afterPast(const Expr& past, const Expr& present);
/// With each head repeated, so that there are as many as the queries have.
Expr sharedAmong(const Expr& keys, const Expr& queries);
/// Queries times keys, times the node's `scale` or else the usual one.
Expr attentionScores(const Node& node, const Expr& queries, const Expr& keys);
/// Within the node's `softcap`, if it has one.
Expr capped(const Node& node, const Expr& scores);

/// Turns pairs of the first features by the angles, which have half as many. Pairs are neighbours, or a half apart.
Expr rotated(const Expr& x, const Expr& cosines, const Expr& sines, bool pairsNeighbours);

/// Of the ops of the com.microsoft domain.
void addFusedAttention(OpRules& rules);

}  // namespace opscope::onnx
