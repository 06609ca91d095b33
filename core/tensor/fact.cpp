#include "core/tensor/fact.hpp"

#include <mutex>

#include "core/tensor/error.hpp"

namespace opscope {

struct Constant::State {
  std::mutex mutex;
  std::function<Tensor()> compute;
  Tensor tensor;
  int depth = 0;
};

Constant::Constant(Tensor tensor) : state_(std::make_shared<State>()) { state_->tensor = std::move(tensor); }

Constant::Constant(std::function<Tensor()> compute, int depth) : state_(std::make_shared<State>()) {
  state_->compute = std::move(compute);
  state_->depth = depth;
}

const Tensor& Constant::tensor() const {
  if (!state_) fail("a value that must be constant is computed while the model runs");
  const std::scoped_lock lock(state_->mutex);
  if (state_->compute) {
    state_->tensor = state_->compute();
    state_->compute = nullptr;  // releases the constants that it was made from
  }
  return state_->tensor;
}

int Constant::depth() const { return state_ ? state_->depth : 0; }

}  // namespace opscope
