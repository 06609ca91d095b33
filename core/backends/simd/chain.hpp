#pragma once

#include "core/backends/simd/layer.hpp"
#include "core/runtime/backend.hpp"

namespace opscope::simd {

/// Gathers the ops that one step will cover, following each op's only reader.
class Chain {
 public:
  /// `inputs` is how many of the first op's inputs the kernel is handed. A residual comes after them.
  Chain(const OpSite& first, std::string kernel, InstructionSet set, size_t inputs = 1);

  /// The op that reads the chain's result as its first input, and nothing else reads it.
  std::optional<OpSite> next() const;
  void take(const OpSite& site, std::string_view kernel);

  // Each of these takes what it finds at the end of the chain, and records it in the epilogue.
  void takeBiases(Epilogue& epilogue);
  void takeResidual(Epilogue& epilogue);
  void takeActivation(Epilogue& epilogue);
  void takeAll(Epilogue& epilogue);

  Offer offer(std::function<Kernel()> build) const;

 private:
  ValueId result() const { return last_.op().outputs[0]; }
  const Shape& shape() const { return *last_.output().shape; }
  /// Of an Add that reads the result, the other operand.
  std::optional<ValueId> addend(const OpSite& site) const;
  bool describeActivation(const OpSite& site, Epilogue& epilogue) const;

  OpSite last_;
  InstructionSet set_;
  Offer offer_;
};

}  // namespace opscope::simd
