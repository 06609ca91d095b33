#pragma once

#include "core/convert/draft.hpp"
#include "core/lower/expression.hpp"
#include "core/targets/named_target.hpp"

namespace opscope::convert {

/// Writes a program in the ops of one dialect.
class Translator {
 public:
  virtual ~Translator() = default;

  /// Whether it has nodes for this op, with these settings, types and shapes, on this target. Any other op is rewritten
  /// into simpler ones, which are asked about in turn, or else refused. An Error that it throws means no.
  virtual bool writes(const OpView& op, const NamedTarget& target) const = 0;
  /// A way of its own to do without an op that it does not write, which is tried before those in simpler/. It gives
  /// the op's results, or none.
  virtual lowering::Exprs rewrite(const Op& /*op*/, const lowering::Exprs& /*operands*/,
                                  const NamedTarget& /*target*/) const {
    return {};
  }
  /// Fills the draft's graph, with its dialect and file type, from `draft.source()`. It is given only ops that it
  /// writes, in loops and branches too. The graph's inputs and outputs are the source's ports, in their order.
  virtual void write(Draft& draft, const NamedTarget& target) const = 0;
};

}  // namespace opscope::convert
