#pragma once

#include <climits>

/// A V4L2 camera behind /dev/video0, for the program that links this. Its frames are grey, each brighter than the last.
struct FakeCamera {
  int openError = 0;  ///< an errno
  bool isBusy = false;
  int framesUntilUnplugged = INT_MAX;
};

extern FakeCamera fakeCamera;
