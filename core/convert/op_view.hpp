#pragma once

#include "core/program/program.hpp"

namespace opscope::convert {

/// One op of a program, with what is known about its operands.
struct OpView {
  const Program& program;
  const Op& op;

  template <typename T>
  const T* as() const {
    return op.as<T>();
  }
  size_t inputCount() const { return op.inputs.size(); }
  const Fact& input(size_t index) const { return program.values[op.inputs.at(index)]; }
  const Fact& output(size_t port = 0) const { return program.values[op.outputs.at(port)]; }

  bool isConstant(size_t index) const { return static_cast<bool>(input(index).constant); }
  /// Whether all the inputs but the first are constant.
  bool hasConstantSettings() const;

  // These throw an Error that says what is unknown, so that the op's nodes are refused.
  const Tensor& tensor(size_t index) const;
  std::vector<int64_t> integers(size_t index) const { return tensor(index).integers(); }
  /// With -1 for each size that is not known.
  const Shape& knownShape(size_t index) const;
  int64_t rank(size_t index) const { return std::ssize(knownShape(index)); }
};

}  // namespace opscope::convert
