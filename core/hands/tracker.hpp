#pragma once

#include <memory>

#include "core/hands/geometry.hpp"
#include "core/hands/hand.hpp"
#include "core/runtime/runner.hpp"

namespace opscope {

enum class TrackerKind : uint8_t { MediaPipe, Handpose };

struct AnchorGrid {
  int cells = 0;    ///< along each side
  int repeats = 0;  ///< anchors in each cell
};

/// The constants that fit a tracker to its two models.
struct TrackerRecipe {
  TrackerKind kind = TrackerKind::MediaPipe;
  int palmSize = 0;  ///< the side of each model's square input
  int landmarkSize = 0;
  std::vector<AnchorGrid> anchors;
  double palmThreshold = 0;
  double palmOverlap = 0;  ///< the intersection over union above which two boxes are one palm
  double presenceThreshold = 0;
  hands::Growth fromPalm;
  hands::Growth fromLandmarks;
  bool hasHandedness = false;
  bool hasWorld = false;

  int64_t anchorCount() const;
};

struct TrackerOptions {
  int width = 0;  ///< of every frame
  int height = 0;
  int maxHands = 2;
  bool mirrored = false;  ///< the frames are mirror images
  bool flip = false;      ///< the models see each frame flipped; the results are still in the frame's own pixels
  /// With some hands in view and room for more, look for more on one frame in this many.
  int searchInterval = 1;
};

/// The numbers of a palm: two corners of its box, and seven points.
inline constexpr int64_t kPalmNumbers = 18;

/// What a tracker runs. They must outlive it. Where the two trackers differ, MediaPipe's form is given first.
struct TrackerStages {
  /// (frame) to a frame. Needed only by MediaPipe's tracker, with `flip`.
  Runner* flip = nullptr;
  /// (frame, transform [1, 8]) or (frame), to the palm model's input.
  Runner* resize = nullptr;
  /// To (boxes, logits), or to one tensor whose rows start with the logit.
  Runner* palm = nullptr;
  /// (palms [anchors, 18], scores) to (palms, scores, count), or (boxes [anchors, 4], scores) to (indices).
  Runner* select = nullptr;
  /// (frame, transform [1, 8]) or (frame, radians, centre [2], box [1, 4]), to the landmark model's input.
  Runner* crop = nullptr;
  /// To (landmarks, presence), then handedness and world landmarks where the recipe has them.
  Runner* landmarks = nullptr;
};

/// All that a tracker carries from one frame to the next. The default is that of a first frame.
struct TrackingState {
  std::vector<hands::Region> regions;  ///< where hands are expected, in the frame as the models see it
  int framesUntilSearch = 0;           ///< for further hands
  /// By region, the sum of the model's opinions on handedness so far. Above 0 is a left hand in a mirror.
  std::vector<double> handednessVotes;
};

/// The most that a vote can lead by, so that a track that has passed to the other hand soon says so.
inline constexpr double kLargestVote = 12;

/// Follows hands from frame to frame. `track` allocates nothing.
class Tracker {
 public:
  virtual ~Tracker() = default;
  /// `frame` is uint8 RGB of shape [1, height, width, 3]. The hands hold until the next call.
  virtual std::span<const Hand> track(const Tensor& frame, std::stop_token stop) = 0;
  /// The next frame has nothing to do with the last.
  void forget() { restore({}); }
  virtual TrackingState state() const = 0;
  virtual void restore(const TrackingState& state) = 0;
  /// The squares of the last frame that the landmark model was shown, in order, as the models see the frame.
  virtual std::span<const hands::Region> cropped() const = 0;
};

std::unique_ptr<Tracker> makeMediaPipeTracker(const TrackerRecipe& recipe, const TrackerOptions& options,
                                              const TrackerStages& stages);
/// It follows one hand, as @tensorflow-models/handpose does.
std::unique_ptr<Tracker> makeHandposeTracker(const TrackerRecipe& recipe, const TrackerOptions& options,
                                             const TrackerStages& stages);

}  // namespace opscope
