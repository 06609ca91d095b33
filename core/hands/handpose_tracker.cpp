#include <algorithm>

#include "core/hands/gesture.hpp"
#include "core/hands/model_outputs.hpp"

namespace opscope {
namespace {

using namespace hands;

/// A new box that overlaps the old one by more than this is ignored, which steadies the crop.
constexpr double kSteadyOverlap = 0.8;

/// The package's own measure, which is not quite intersection over union: nothing is clamped, and the old box's
/// height starts at the new box's top. It is kept so that a clip gives the package's landmarks.
double packageOverlap(const Region& fresh, const Region& old) {
  const auto shared = [&](double a, double b) {
    return std::min(a + fresh.side / 2, b + old.side / 2) - std::max(a - fresh.side / 2, b - old.side / 2);
  };
  const double both = shared(fresh.centre.x, old.centre.x) * shared(fresh.centre.y, old.centre.y);
  const double oldHeight = (old.centre.y + old.side / 2) - (fresh.centre.y - fresh.side / 2);
  return both / (fresh.side * fresh.side + old.side * oldHeight - both);
}

void store(Tensor& tensor, std::initializer_list<double> numbers) {
  std::ranges::transform(numbers, tensor.data<float>(), [](double number) { return static_cast<float>(number); });
}

/// The frame is turned by `angle` about `pivot`, and then the upright `box` is cut from it.
struct Cut {
  Vec pivot;
  double angle = 0;
  Region box;
};

class HandposeTracker final : public Tracker {
 public:
  HandposeTracker(const TrackerRecipe& recipe, const TrackerOptions& options, const TrackerStages& stages)
      : recipe_(recipe),
        frameSize_{static_cast<double>(options.width), static_cast<double>(options.height)},
        stages_(stages),
        decoder_(recipe),
        candidates_{Tensor(DType::Float32, {recipe.anchorCount(), 4}), decoder_.scores()},
        cropInputs_{Tensor(DType::UInt8, {1, options.height, options.width, 3}), Tensor(DType::Float32, {}),
                    Tensor(DType::Float32, {2}), Tensor(DType::Float32, {1, 4})} {}

  std::span<const Hand> track(const Tensor& frame, std::stop_token stop) override {
    const std::optional<Cut> cut = tracked_ ? tracked_ : search(frame, stop);
    hasCropped_ = cut.has_value();
    if (!cut) return {};
    cropped_ = {cut->pivot + Turn(cut->angle)(cut->box.centre - cut->pivot), cut->box.side, cut->angle};
    const LandmarkOutputs seen(recipe_, stages_.landmarks->run(crop(frame, *cut, stop), stop).outputs);
    if (seen.presence < recipe_.presenceThreshold) {
      tracked_.reset();
      return {};
    }
    project(seen, cropped_);
    follow();
    return {&hand_, 1};
  }

  // A tracked cut turns about its own centre, so a region says all of it.
  TrackingState state() const override {
    if (!tracked_) return {};
    return {{{tracked_->box.centre, tracked_->box.side, tracked_->angle}}};
  }
  void restore(const TrackingState& state) override {
    tracked_.reset();
    if (state.regions.empty()) return;
    const Region& region = state.regions.front();
    tracked_ = Cut{region.centre, region.angle, {region.centre, region.side}};
  }
  std::span<const Region> cropped() const override { return {&cropped_, hasCropped_ ? 1U : 0U}; }

 private:
  std::span<const float> palmNumbers(int64_t anchor) const {
    return decoder_.palms().values<float>().subspan(anchor * kPalmNumbers, kPalmNumbers);
  }

  std::optional<Palm> bestPalm(const Tensor& frame, std::stop_token stop) {
    decoder_.decode(stages_.palm->run(stages_.resize->run({&frame, 1}, stop).outputs, stop).outputs);
    float* boxes = candidates_[0].data<float>();
    for (int64_t i = 0; i < decoder_.scores().size(); ++i) std::copy_n(palmNumbers(i).begin(), 4, boxes + 4 * i);
    const Tensor& indices = stages_.select->run(candidates_, stop).outputs[0];
    if (indices.size() == 0) return std::nullopt;
    // Our own kernels pad an empty answer with index 0, so the score decides.
    const int64_t best = indices.integerAt(0);
    if (!(decoder_.scores().numberAt(best) > recipe_.palmThreshold)) return std::nullopt;
    return Palm::fromNumbers(palmNumbers(best)).mapped(frameSize_, {});
  }

  std::optional<Cut> search(const Tensor& frame, std::stop_token stop) {
    std::optional<Palm> palm = bestPalm(frame, stop);
    if (!palm) return std::nullopt;
    const Vec pivot = palm->box.centre;
    const double angle = palm->angle();
    for (Vec& point : palm->points) point = pivot + Turn(-angle)(point - pivot);
    return Cut{pivot, angle, grow(boundsOf(palm->points), 0, recipe_.fromPalm)};
  }

  const std::vector<Tensor>& crop(const Tensor& frame, const Cut& cut, std::stop_token stop) {
    const auto [width, height] = frameSize_;
    const Vec low = cut.box.toFrame({0, 0}, 1);
    const Vec high = cut.box.toFrame({1, 1}, 1);
    cropInputs_[0].shareElementsOf(frame);
    store(cropInputs_[1], {cut.angle});
    store(cropInputs_[2], {cut.pivot.x / width, cut.pivot.y / height});
    store(cropInputs_[3], {low.y / height, low.x / width, high.y / height, high.x / width});
    return stages_.crop->run(cropInputs_, stop).outputs;
  }

  void project(const LandmarkOutputs& seen, const Region& region) {
    hand_ = {.score = seen.presence, .gesture = gestureOf(seen.landmarks)};
    std::ranges::transform(seen.landmarks, hand_.landmarks.begin(), [&](const Point3& point) {
      return withDepth(region.toFrame(planar(point), recipe_.landmarkSize), point.z);
    });
  }

  void follow() {
    std::array<Vec, std::tuple_size_v<Landmarks>> points;
    std::ranges::transform(hand_.landmarks, points.begin(), planar);
    const Region box = grow(boundsOf(points), 0, recipe_.fromLandmarks);
    if (tracked_ && packageOverlap(box, tracked_->box) > kSteadyOverlap) return;
    tracked_ = Cut{box.centre, tilt(points[0], points[9]), box};
  }

  TrackerRecipe recipe_;
  Vec frameSize_;
  TrackerStages stages_;
  PalmDecoder decoder_;
  std::array<Tensor, 2> candidates_;
  std::array<Tensor, 4> cropInputs_;
  std::optional<Cut> tracked_;
  Region cropped_;
  bool hasCropped_ = false;
  Hand hand_;
};

}  // namespace

std::unique_ptr<Tracker> makeHandposeTracker(const TrackerRecipe& recipe, const TrackerOptions& options,
                                             const TrackerStages& stages) {
  return std::make_unique<HandposeTracker>(recipe, options, stages);
}

}  // namespace opscope
