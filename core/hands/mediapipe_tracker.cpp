#include <algorithm>

#include "core/hands/gesture.hpp"
#include "core/hands/model_outputs.hpp"

namespace opscope {
namespace {

using namespace hands;

constexpr double kSameRegionOverlap = 0.5;
/// Two results are one hand where their landmarks are, on average, closer than this part of the region's side.
constexpr double kSameHandDistance = 0.05;
/// The model gives depth in units of this part of a crop's pixel.
constexpr double kDepthUnit = 0.4;
/// The palm and the first joints: the fingertips move too much to steer by.
constexpr std::array kSteadyLandmarks{0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18};

Region regionAround(const Landmarks& landmarks, const Growth& growth) {
  const auto at = [&](int index) { return planar(landmarks[index]); };
  const double angle = tilt(at(0), (at(5) + at(13)) * 0.25 + at(9) * 0.5);
  const Turn upright(-angle);
  std::array<Vec, kSteadyLandmarks.size()> points;
  std::ranges::transform(kSteadyLandmarks, points.begin(), [&](int index) { return upright(at(index)); });
  const Box box = boundsOf(points);
  return grow({Turn(angle)(box.centre), box.size}, angle, growth);
}

double meanDistance(const Landmarks& a, const Landmarks& b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += std::hypot(a[i].x - b[i].x, a[i].y - b[i].y);
  return sum / static_cast<double>(a.size());
}

/// A sure opinion counts as one, and a doubtful one as next to nothing.
double voteWith(double vote, float leftInMirror) {
  return std::isnan(leftInMirror) ? vote : std::clamp(vote + 2.0 * leftInMirror - 1, -kLargestVote, kLargestVote);
}

void mirror(Hand& hand, int width) {
  for (Point3& point : hand.landmarks) point.x = static_cast<float>(width - 1) - point.x;
  if (!hand.world) return;
  for (Point3& point : *hand.world) point.x = -point.x;
}

class MediaPipeTracker final : public Tracker {
 public:
  MediaPipeTracker(const TrackerRecipe& recipe, const TrackerOptions& options, const TrackerStages& stages)
      : recipe_(recipe),
        options_(options),
        stages_(stages),
        decoder_(recipe),
        frameAndTransform_{Tensor(DType::UInt8, {1, options.height, options.width, 3}), Tensor(DType::Float32, {1, 8})},
        candidates_{decoder_.palms(), decoder_.scores()} {
    regions_.reserve(2 * static_cast<size_t>(options.maxHands));
    votes_.reserve(regions_.capacity());
    cropped_.reserve(regions_.capacity());
    hands_.reserve(options.maxHands);
    handVotes_.reserve(options.maxHands);
  }

  std::span<const Hand> track(const Tensor& frame, std::stop_token stop) override {
    frameAndTransform_[0].shareElementsOf(options_.flip ? stages_.flip->run({&frame, 1}, stop).outputs[0] : frame);
    if (shouldSearch()) search(stop);
    hands_.clear();
    handVotes_.clear();
    cropped_.clear();
    for (size_t i = 0; i < regions_.size() && std::ssize(hands_) < options_.maxHands; ++i)
      examine(regions_[i], votes_[i], stop);
    regions_.clear();
    votes_.clear();
    for (size_t i = 0; i < hands_.size(); ++i) {
      addRegion(regionAround(hands_[i].landmarks, recipe_.fromLandmarks), handVotes_[i]);
      if (options_.flip) mirror(hands_[i], options_.width);
    }
    return hands_;
  }

  TrackingState state() const override { return {regions_, framesUntilSearch_, votes_}; }
  void restore(const TrackingState& state) override {
    regions_.assign(state.regions.begin(), state.regions.end());
    framesUntilSearch_ = state.framesUntilSearch;
    votes_.assign(state.handednessVotes.begin(), state.handednessVotes.end());
    votes_.resize(regions_.size());
  }
  std::span<const Region> cropped() const override { return cropped_; }

 private:
  bool shouldSearch() {
    const bool isDue = framesUntilSearch_ == 0;
    if (!isDue) --framesUntilSearch_;
    return regions_.empty() || (std::ssize(regions_) < options_.maxHands && isDue);
  }

  /// Those that came first win, so a tracked hand keeps its region and its place in the list.
  void addRegion(const Region& region, double vote = 0) {
    const auto covers = [&](const Region& known) { return overlap(known, region) > kSameRegionOverlap; };
    if (std::ranges::any_of(regions_, covers)) return;
    regions_.push_back(region);
    votes_.push_back(vote);
  }

  const std::vector<Tensor>& runOn(const Region& region, int size, Runner& crop, Runner& model, std::stop_token stop) {
    std::ranges::copy(region.transform(size), frameAndTransform_[1].data<float>());
    return model.run(crop.run(frameAndTransform_, stop).outputs, stop).outputs;
  }

  void search(std::stop_token stop) {
    framesUntilSearch_ = options_.searchInterval - 1;
    const Region letterbox{{options_.width / 2.0, options_.height / 2.0},
                           static_cast<double>(std::max(options_.width, options_.height))};
    decoder_.decode(runOn(letterbox, recipe_.palmSize, *stages_.resize, *stages_.palm, stop));
    const std::vector<Tensor>& selected = stages_.select->run(candidates_, stop).outputs;
    for (int64_t i = 0; i < selected[2].integerAt(0); ++i) {
      const Palm palm = Palm::fromNumbers(selected[0].values<float>().subspan(i * kPalmNumbers))
                            .mapped({letterbox.side, letterbox.side}, letterbox.toFrame({0, 0}, 1));
      addRegion(grow(palm.box, palm.angle(), recipe_.fromPalm));
    }
  }

  void examine(const Region& region, double vote, std::stop_token stop) {
    cropped_.push_back(region);
    const LandmarkOutputs seen(recipe_, runOn(region, recipe_.landmarkSize, *stages_.crop, *stages_.landmarks, stop));
    if (seen.presence <= recipe_.presenceThreshold) return;
    Hand hand = project(seen, region);
    const auto isSame = [&](const Hand& known) {
      return meanDistance(known.landmarks, hand.landmarks) < kSameHandDistance * region.side;
    };
    if (std::ranges::any_of(hands_, isSame)) return;
    if (seen.leftInMirror) {
      vote = voteWith(vote, *seen.leftInMirror);
      const bool modelSeesMirror = options_.mirrored != options_.flip;
      hand.handedness = (vote >= 0) == modelSeesMirror ? Handedness::Left : Handedness::Right;
    }
    hands_.push_back(hand);
    handVotes_.push_back(vote);
  }

  Hand project(const LandmarkOutputs& seen, const Region& region) const {
    Hand hand{.world = seen.world, .score = seen.presence};
    const int size = recipe_.landmarkSize;
    std::ranges::transform(seen.landmarks, hand.landmarks.begin(), [&](const Point3& point) {
      return withDepth(region.toFrame(planar(point), size), point.z * region.side / (size * kDepthUnit));
    });
    hand.gesture = gestureOf(hand.landmarks);
    if (hand.world) {
      const Turn turn(region.angle);
      for (Point3& point : *hand.world) point = withDepth(turn(planar(point)), point.z);
    }
    return hand;
  }

  TrackerRecipe recipe_;
  TrackerOptions options_;
  TrackerStages stages_;
  PalmDecoder decoder_;
  std::array<Tensor, 2> frameAndTransform_;
  std::array<Tensor, 2> candidates_;
  std::vector<Region> regions_;
  std::vector<double> votes_;  // by region
  std::vector<Hand> hands_;
  std::vector<double> handVotes_;  // by hand
  std::vector<Region> cropped_;
  int framesUntilSearch_ = 0;
};

}  // namespace

std::unique_ptr<Tracker> makeMediaPipeTracker(const TrackerRecipe& recipe, const TrackerOptions& options,
                                              const TrackerStages& stages) {
  return std::make_unique<MediaPipeTracker>(recipe, options, stages);
}

}  // namespace opscope
