#pragma once

#include <atomic>
#include <climits>

/// A V4L2 camera behind /dev/video0, for the program that links this. Its frames are grey, each brighter than the last.
struct FakeCamera {
  std::atomic<int> openError = 0;  ///< an errno
  std::atomic<bool> isBusy = false;
  std::atomic<int> framesUntilUnplugged = INT_MAX;
  std::atomic<int> msPerFrame = 0;

  void plugIn() {
    openError = 0;
    isBusy = false;
    framesUntilUnplugged = INT_MAX;
  }
};

extern FakeCamera fakeCamera;
