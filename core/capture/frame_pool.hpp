#pragma once

#include <memory>

#include "core/tensor/tensor.hpp"

namespace opscope {

/// Makes the tensors of frames. A buffer is used again once its last holder, on any thread, has let it go.
class FramePool {
 public:
  FramePool();
  Tensor acquire(int width, int height);

 private:
  struct Spares;
  std::shared_ptr<Spares> spares_;
};

}  // namespace opscope
