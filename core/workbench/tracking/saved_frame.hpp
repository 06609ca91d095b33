#pragma once

#include "core/workbench/tracking/pipeline_run.hpp"
#include "core/workbench/tracking/thresholds.hpp"

// A frame with all that decided its crops and results. docs/files.md has the format.
namespace opscope {

struct LiveFrame;

inline constexpr const char* kSavedFrameSuffix = ".opframe";

/// What came of tracking a frame.
struct FrameResults {
  std::vector<hands::Region> cropped;
  std::vector<Landmarks> hands;
};

struct SavedFrame {
  Frame frame;  ///< after any rotation
  std::string sourceName;
  std::string pipeline;   ///< a built-in's name, or the name of a file without its folder
  std::string modelsSum;  ///< tells whether the reader has the same weights
  TrackSettings settings;
  Thresholds thresholds;
  TrackingState state;
  FrameResults results;
};

FrameResults resultsOf(std::span<const hands::Region> cropped, std::span<const Hand> found);
/// These leave to `writeSavedFrame` what comes from the pipeline.
SavedFrame frameToSave(const LiveFrame& live);
SavedFrame frameToSave(const TrackedFrame& tracked);

std::string encodeSavedFrame(const SavedFrame& saved);
/// Throws with the cause and the remedy.
SavedFrame decodeSavedFrame(std::string_view bytes);

/// By its first bytes, or else by its suffix, so that a damaged one gets the right complaint.
bool isSavedFrame(const std::string& path);
SavedFrame readSavedFrame(const std::string& path);
/// Leaves out the folders of the pipeline and of a TensorFlow.js project, which are private.
void writeSavedFrame(const std::string& path, const SavedFrame& saved, const Pipeline& pipeline);

/// Sixteen hex digits that stand for the weights of both models.
std::string modelsSumOf(const Pipeline& pipeline);

}  // namespace opscope
