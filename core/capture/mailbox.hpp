#pragma once

#include <condition_variable>
#include <mutex>
#include <utility>

#include "core/capture/frame_source.hpp"

namespace opscope {

/// Hands frames from one thread to another. It keeps only the newest, so a slow reader never builds up lag.
class Mailbox {
 public:
  void put(Frame frame) {
    const std::lock_guard lock(mutex_);
    if (newest_) ++dropped_;
    newest_ = std::move(frame);
    changed_.notify_one();
  }

  /// Has `take` give the last frame once more, unless a newer one comes first.
  void repeat() {
    const std::lock_guard lock(mutex_);
    repeats_ = taken_.has_value();
    if (taken_) taken_->captured = std::chrono::steady_clock::now();
    changed_.notify_one();
  }

  /// Says that no frame will follow.
  void close() {
    const std::lock_guard lock(mutex_);
    isClosed_ = true;
    changed_.notify_all();
  }

  /// Waits for a frame. Gives nothing where none is left and it is closed or asked to stop.
  std::optional<Frame> take(std::stop_token stop) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, std::move(stop), [this] { return newest_ || repeats_ || isClosed_; });
    if (!std::exchange(repeats_, false) && !newest_) return std::nullopt;
    if (newest_) taken_ = std::exchange(newest_, std::nullopt);
    return taken_;
  }

  /// How many frames were replaced before anyone took them.
  int64_t dropped() const {
    const std::lock_guard lock(mutex_);
    return dropped_;
  }

 private:
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::optional<Frame> newest_;
  std::optional<Frame> taken_;
  bool repeats_ = false;
  int64_t dropped_ = 0;
  bool isClosed_ = false;
};

}  // namespace opscope
