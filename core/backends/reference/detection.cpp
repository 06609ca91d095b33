#include "core/program/ops/detection.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/backends/reference/kernels.hpp"
#include "core/program/ops/image.hpp"

namespace opscope::reference {
namespace {

using Box = std::array<float, 4>;

struct Detection {
  int64_t box;
  int64_t label;
  float score;
};
using Detections = std::vector<Detection>;

std::vector<Box> decodeBoxes(const Tensor& offsets, const Tensor& anchors, const std::array<float, 4>& scales) {
  std::vector<Box> boxes(anchors.dim(0));
  for (int64_t i = 0; i < anchors.dim(0); ++i) {
    const float* offset = offsets.data<float>() + i * offsets.dim(2);
    const float* anchor = anchors.data<float>() + i * 4;
    for (size_t axis = 0; axis < 2; ++axis) {
      const float centre = offset[axis] / scales[axis] * anchor[axis + 2] + anchor[axis];
      const float half = std::exp(offset[axis + 2] / scales[axis + 2]) * anchor[axis + 2] / 2;
      boxes[i][axis] = centre - half;
      boxes[i][axis + 2] = centre + half;
    }
  }
  return boxes;
}

/// Best first, and of equals the earliest.
void keepBest(Detections& detections, int64_t most) {
  std::ranges::stable_sort(detections, std::greater(), &Detection::score);
  detections.resize(std::min(std::ssize(detections), most));
}

class Selector {
 public:
  Selector(const ops::DetectionSettings& settings, const std::vector<Box>& boxes, const Tensor& scores)
      : settings_(settings), boxes_(boxes), scores_(scores.data<float>()), stride_(scores.dim(2)) {}

  Detections byClass() const {
    Detections all;
    for (int64_t label = 0; label < settings_.classes; ++label) {
      const Detections kept = suppressed([&](int64_t box) { return scored(box, label); }, settings_.detectionsPerClass);
      all.insert(all.end(), kept.begin(), kept.end());
      keepBest(all, settings_.mostDetections);
    }
    return all;
  }

  Detections byBestScore() const {
    const auto best = [&](int64_t box) {
      Detection found = scored(box, 0);
      for (int64_t label = 1; label < settings_.classes; ++label) {
        if (scored(box, label).score > found.score) found = scored(box, label);
      }
      return found;
    };
    return suppressed(best, settings_.mostDetections);
  }

  Detections bestClassesOf(int64_t box) const {
    Detections all(settings_.classes);
    for (int64_t label = 0; label < settings_.classes; ++label) all[label] = scored(box, label);
    std::erase_if(all, [](const Detection& detection) { return std::isnan(detection.score); });
    keepBest(all, settings_.classesPerDetection);
    return all;
  }

 private:
  Detection scored(int64_t box, int64_t label) const {
    return {box, label, scores_[(box + 1) * stride_ - settings_.classes + label]};
  }

  Detections suppressed(const std::function<Detection(int64_t)>& candidateOf, int64_t most) const {
    Detections candidates;
    for (int64_t box = 0; box < std::ssize(boxes_); ++box) {
      if (const Detection found = candidateOf(box); found.score >= settings_.scoreThreshold)
        candidates.push_back(found);
    }
    keepBest(candidates, std::ssize(candidates));
    Detections kept;
    for (const Detection& candidate : candidates) {
      if (std::ssize(kept) == most) break;
      const auto covers = [&](const Detection& other) {
        return ops::boxOverlap(boxes_[candidate.box].data(), boxes_[other.box].data()) > settings_.overlapThreshold;
      };
      if (std::ranges::none_of(kept, covers)) kept.push_back(candidate);
    }
    return kept;
  }

  const ops::DetectionSettings& settings_;
  const std::vector<Box>& boxes_;
  const float* scores_;
  int64_t stride_;
};

void detect(const ops::DetectionPostProcess& op, Inputs inputs, Outputs outputs) {
  const ops::DetectionSettings& settings = op.settings;
  const std::vector<Box> boxes = decodeBoxes(inputs[0], inputs[2], settings.scales);
  const Selector selector(settings, boxes, inputs[1]);
  const Detections found = settings.suppressesByClass ? selector.byClass() : selector.byBestScore();
  for (Tensor& output : outputs) std::ranges::fill(output.values<float>(), 0.0F);
  for (int64_t i = 0; i < std::ssize(found); ++i) {
    int64_t row = settings.suppressesByClass ? i : i * settings.classesPerDetection;
    for (const Detection& one :
         settings.suppressesByClass ? Detections{found[i]} : selector.bestClassesOf(found[i].box)) {
      std::ranges::copy(boxes[one.box], outputs[0].data<float>() + row * 4);
      outputs[1].data<float>()[row] = static_cast<float>(one.label);
      outputs[2].data<float>()[row++] = one.score;
    }
  }
  outputs[3].data<float>()[0] = static_cast<float>(found.size());
}

}  // namespace

void addDetection(KernelTable& table) { table.add(detect); }

}  // namespace opscope::reference
