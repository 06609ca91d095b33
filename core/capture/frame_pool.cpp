#include "core/capture/frame_pool.hpp"

#include <mutex>

namespace opscope {

struct FramePool::Spares {
  static constexpr size_t kMost = 4;

  std::mutex mutex;
  std::vector<Tensor> buffers;

  Tensor take(const Shape& shape) {
    const std::lock_guard lock(mutex);
    std::erase_if(buffers, [&](const Tensor& buffer) { return buffer.shape() != shape; });
    if (buffers.empty()) return {DType::UInt8, shape};
    Tensor buffer = std::move(buffers.back());
    buffers.pop_back();
    return buffer;
  }

  void giveBack(const Tensor& buffer) {
    const std::lock_guard lock(mutex);
    if (buffers.size() < kMost) buffers.push_back(buffer);
  }
};

FramePool::FramePool() : spares_(std::make_shared<Spares>()) {}

Tensor FramePool::acquire(int width, int height) {
  const Tensor buffer = spares_->take({1, height, width, 3});
  const std::shared_ptr<const void> loan(buffer.bytes(),
                                         [spares = spares_, buffer](const void*) { spares->giveBack(buffer); });
  return Tensor::view(buffer.dtype(), buffer.shape(), buffer.bytes(), loan);
}

}  // namespace opscope
