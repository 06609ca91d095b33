#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/tensor/tensor.hpp"

namespace opscope {

/// A tensor that is known before the model runs. A large one is computed on first use, so that looking at a model
/// never decodes its weights. Safe to share between threads.
class Constant {
 public:
  Constant() = default;
  explicit Constant(Tensor tensor);
  /// `depth` is the length of the chain of deferred constants that `compute` pulls on, itself included.
  Constant(std::function<Tensor()> compute, int depth);

  explicit operator bool() const { return state_ != nullptr; }
  const Tensor& tensor() const;
  /// 0 for a constant that was never deferred.
  int depth() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// What is known about a tensor before the model runs.
struct Fact {
  DType dtype = DType::Unknown;
  std::optional<Shape> shape;  ///< wholly known, or not at all
  Constant constant;

  static Fact of(const Tensor& tensor) { return {tensor.dtype(), tensor.shape(), Constant(tensor)}; }
};

}  // namespace opscope
