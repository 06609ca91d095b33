#pragma once

#include <cstdlib>
#include <map>

#include "core/capture/frame_source.hpp"
#include "core/hands/tracker.hpp"

namespace opscope {

/// The state that each frame of one source was tracked from, so that a frame that is seen again gets the same crops.
class TrackingHistory {
 public:
  /// The state to track this frame from. Unless `isStepping`, a new frame follows the last, wherever it is in the file.
  TrackingState arriveAt(const Frame& frame, bool isStepping) {
    if (frame.index == index_) return before_;
    const auto known = byPosition_.lower_bound(frame.position);
    // A frame that was dropped would have started from the state that the next tracked one did.
    const bool isRecalled = isStepping && known != byPosition_.end() && known->first - frame.position <= kLongestGap &&
                            (known->first == frame.position || frame.position < position_);
    const bool isJump = isStepping && std::abs(frame.position - position_) > kLongestGap;
    before_ = isRecalled ? known->second : isJump ? TrackingState{} : after_;
    index_ = frame.index;
    position_ = frame.position;
    byPosition_[position_] = before_;
    if (byPosition_.size() > kMostFrames) byPosition_.erase(byPosition_.begin());
    return before_;
  }

  void leave(TrackingState after) { after_ = std::move(after); }

 private:
  static constexpr size_t kMostFrames = 20'000;
  /// After a seek by more frames than this, the hands are looked for afresh.
  static constexpr int64_t kLongestGap = 30;

  std::map<int64_t, TrackingState> byPosition_;
  int64_t index_ = -1;
  int64_t position_ = 0;
  TrackingState before_;
  TrackingState after_;
};

}  // namespace opscope
