#pragma once

#include <deque>

#include "core/passes/links.hpp"
#include "core/program/ops/elementwise.hpp"

namespace opscope::simd {

/// Walks a program's ops in order, for a pass that matches a pattern backward from its last op and changes that op.
/// The pattern's other ops are left, and go at the end unless something else reads them.
class Rewriter {
 public:
  /// Calls visit(rewriter, op) for each op that has one output, and whose tensors all have shapes and elements.
  template <typename Visit>
  static void run(Program& program, const Visit& visit) {
    Rewriter rewriter(program);
    for (Op& op : rewriter.old_) {
      if (op.operation && rewriter.isPlain(op)) visit(rewriter, op);
      if (op.operation) rewriter.append(op);
    }
    program.removeDeadOps();
  }

  const Program& program() const { return program_; }
  /// Adding a value moves the facts.
  const Fact& fact(ValueId value) const { return program_.values[value]; }
  DType dtype(ValueId value) const { return fact(value).dtype; }
  Shape shape(ValueId value) const { return *fact(value).shape; }
  int64_t size(ValueId value) const { return elementCount(*fact(value).shape); }
  /// Nothing unless it is a numeric constant of one element.
  std::optional<double> scalar(ValueId value) const;

  /// The plain op that makes a value, as it is now, or null. It lasts as long as the pass.
  const Op* producer(ValueId value) const;
  template <typename Kind>
  const Op* producerOf(ValueId value) const {
    const Op* op = producer(value);
    return op != nullptr && op->as<Kind>() != nullptr ? op : nullptr;
  }
  const Op* producerOf(ValueId value, ops::BinaryKind kind) const;
  /// The plain op, not yet visited, that alone reads a value; or null.
  Op* onlyReader(ValueId value);
  /// Values are made in the order of these.
  OpId placeOf(ValueId value) const { return value < std::ssize(producers_) ? producers_[value] : passes::kOutside; }

  ValueId constant(const Tensor& tensor) { return program_.addValue(Fact::of(tensor)); }
  /// Adds an op before the one that is being visited, and gives its outputs.
  std::vector<ValueId> insert(Op op, const std::vector<Fact>& outputs);
  /// `op` now does the work of those nodes too.
  static void credit(Op& op, const std::vector<int32_t>& nodes);
  /// `op` takes over the work and the output of its only reader.
  static void swallow(Op& op, Op& reader);

 private:
  explicit Rewriter(Program& program);
  bool isPlain(const Op& op) const;
  void append(const Op& op);

  Program& program_;
  passes::Links links_;  // as they were at the start
  std::vector<Op> old_;
  std::deque<Op> done_;
  std::vector<OpId> producers_;
};

}  // namespace opscope::simd
